//! Shows on standard error how a long command is getting on: as a bar on a terminal, and as a line
//! now and then in a log.

use crate::trace::Trace;
use crate::work::{Progress, Update};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::HashSet;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// When a log gets its first line, and the time between the later ones.
const FIRST_LINE: Duration = Duration::from_secs(10);
const BETWEEN_LINES: Duration = Duration::from_secs(30);

/// A note is held back for this long, so that a quick command prints it only in its report.
const REMARK_DELAY: Duration = Duration::from_secs(1);

struct Status {
    bar: ProgressBar,
    label: String,
    states: Option<u64>,
    next_line: Duration,
    topics: HashSet<String>,
    remarks: Vec<(Instant, String)>,
}

impl Status {
    fn update(&mut self, update: Update) {
        match update {
            Update::Pieces(label, done, total) => {
                if self.label != label {
                    (self.label, self.states) = (label.to_owned(), None);
                    self.bar.set_message(self.label.clone());
                }
                self.bar.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
            }
            Update::States(states) => self.states = Some(states),
            Update::Remark { topic, text } => self.remark(topic, text),
            Update::Counterexample(Trace { algorithm, property, network, run, .. }) => {
                let mut lines = vec![format!(
                    "{algorithm}, {network}: {property} is violated; the check continues for the \
            other properties. The run:"
                )];
                lines
                    .extend((1..).zip(&run.steps).map(|(at, step)| step.line(at, network.unit, 0)));
                self.remark(format!("{algorithm}\n{property}"), lines.join("\n"));
            }
        }
    }

    fn remark(&mut self, topic: String, text: String) {
        self.remarks.extend(self.topics.insert(topic).then(|| (Instant::now(), text)));
    }

    /// The lines that are due.
    fn news(&mut self) -> Vec<String> {
        let is_due = |(made, _): &mut (Instant, _)| made.elapsed() >= REMARK_DELAY;
        let mut lines = Vec::from_iter(self.remarks.extract_if(.., is_due).map(|(_, text)| text));
        let states = self.states.map(|states| format!(", {} states", HumanCount(states)));
        let doing = format!("{}{}", self.label, states.unwrap_or_default());
        let (elapsed, total) = (self.bar.elapsed(), self.bar.length().unwrap_or(0));
        if !self.bar.is_hidden() {
            self.bar.set_message(doing);
        } else if elapsed >= self.next_line && !self.label.is_empty() {
            self.next_line = elapsed + BETWEEN_LINES;
            let share = (total > 1).then(|| {
                format!(", {}% done", u128::from(self.bar.position()) * 100 / u128::from(total))
            });
            lines.push(format!(
                "after {} s: {doing}{}",
                elapsed.as_secs(),
                share.unwrap_or_default()
            ));
        }
        lines
    }
}

/// A watcher that displays progress until it is dropped, which clears the bar.
pub(super) fn watcher() -> Progress {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("it is well formed");
    let status = Arc::new(Mutex::new(Status {
        bar: ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear),
        label: String::new(),
        states: None,
        next_line: FIRST_LINE,
        topics: HashSet::new(),
        remarks: Vec::new(),
    }));
    let watched = Arc::downgrade(&status);
    // If no thread can be spawned, the command still runs, with less progress output.
    let _ = std::thread::Builder::new().spawn(move || {
        loop {
            std::thread::sleep(REMARK_DELAY / 4);
            let Some(status) = watched.upgrade() else { return };
            let mut status = status.lock().unwrap_or_else(PoisonError::into_inner);
            for line in status.news() {
                status.bar.suspend(|| writeln!(std::io::stderr(), "{line}").ok());
            }
        }
    });
    Arc::new(move |update| status.lock().unwrap_or_else(PoisonError::into_inner).update(update))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_gets_a_line_when_it_is_due_and_each_remark_once() {
        let (bar, label, topics, remarks) =
            (ProgressBar::hidden(), String::new(), HashSet::new(), Vec::new());
        let mut status =
            Status { bar, label, states: None, next_line: Duration::ZERO, topics, remarks };
        status.update(Update::Pieces("checking", 1, 4));
        status.update(Update::States(12_345));
        for text in ["first", "second"] {
            status.update(Update::Remark { topic: "same".into(), text: text.into() });
        }
        status.remarks.iter_mut().for_each(|(made, _)| *made -= REMARK_DELAY);
        let lines = status.news();
        assert!(lines.len() == 2 && lines[0] == "first", "{lines:?}");
        assert!(lines[1].ends_with("s: checking, 12,345 states, 25% done"), "{lines:?}");
        assert_eq!(status.news(), [""; 0]);
    }
}
