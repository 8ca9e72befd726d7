//! What a measurement's numbers do not show: its settings, and what went wrong or untested.

use crate::network::Scenario;
use crate::protocol::Fault;
use crate::report::text::{count, counted, short, tinted};
use crate::report::{Finding, Outcome, command_line};
use crate::simulate::{Delay, Measurement};

pub(super) fn percent(share: f64) -> String {
    format!("{}%", short(100.0 * share, 3))
}

impl Measurement {
    pub(crate) fn outcome(&self) -> Outcome {
        self.verdict().outcome()
    }

    /// What these runs show where nothing went wrong, as the words after "no run broke".
    pub(super) fn unbroken(&self) -> String {
        let named = &self.options.properties;
        let what = if named.is_empty() { "a property".to_owned() } else { named.join(" or ") };
        what + if self.timers_set > 0 { " before every node had finished" } else { "" }
    }

    pub(in crate::report) fn findings(&self, subject: &str) -> Vec<Finding> {
        let finding = |clause: String| Finding::new(subject, self.outcome(), &clause).at(self.n);
        let clauses = match self.outcome() {
            Outcome::Held => vec![format!("no run broke {}", self.unbroken())],
            Outcome::Inconclusive => vec!["the runs are inconclusive".to_owned()],
            Outcome::Failed => Vec::from_iter(
                self.violated.iter().map(|broken| format!("{} is violated", broken.property)),
            ),
        };
        clauses.into_iter().map(finding).collect()
    }

    pub(super) fn heading(&self) -> String {
        format!("{}, n = {}", self.algorithm, count(self.n))
    }

    /// The flags that set these runs apart, each without its hyphens, beyond n and the parameters.
    pub(in crate::report) fn flags(&self) -> Vec<(&'static str, String)> {
        let (options, mut flags) = (&self.options, Vec::new());
        let rate = |(fault, rate): (&Fault, &f64)| match options.outages.get(fault) {
            Some(pips) => format!("{fault}={rate:?}:{pips}"),
            None => format!("{fault}={rate:?}"),
        };
        flags.extend(options.layout.clone().apply(Scenario::<f64>::default()).layout_flags());
        let names_delay = self.delay != Delay::Unit || options.declared_delay.is_some();
        flags.extend(names_delay.then(|| ("delay", self.delay.to_string())));
        flags.extend(self.initiators.map(|count| ("initiators", count.to_string())));
        flags.extend(self.faults.iter().map(|it| ("fault", rate(it))));
        flags.extend(options.cuts.iter().map(|(a, b)| ("cut", format!("{a}-{b}"))));
        flags.extend(options.dead.iter().map(|seat| ("dead", seat.to_string())));
        flags.extend((options.drift > 0.0).then(|| ("drift", options.drift.to_string())));
        flags.extend(options.duration.map(|pips| ("for", pips.to_string())));
        flags.extend(options.script.iter().map(|event| ("at", event.clone())));
        flags.extend(options.properties.iter().map(|name| ("property", name.clone())));
        flags
    }

    /// The command that runs one of these trials again.
    fn rerun(&self, program: &str, trial: u64) -> String {
        let mut words = [program, "simulate", &self.algorithm].map(str::to_owned).to_vec();
        let mut flag = |name: &str, value: String| {
            words.extend([name.to_owned(), value].into_iter().filter(|it| !it.is_empty()))
        };
        match &self.ids {
            Some(ids) => flag("--ids", crate::words::list(ids)),
            None => flag("-n", self.n.to_string()),
        }
        self.params.iter().for_each(|(key, value)| flag("--param", format!("{key}={value}")));
        self.flags().into_iter().for_each(|(name, value)| flag(&format!("--{name}"), value));
        self.options.max_in_flight.iter().for_each(|it| flag("--max-in-flight", it.to_string()));
        flag("--max-steps", self.max_steps.to_string());
        flag("--seed", self.seed.to_string());
        flag("--trial", trial.to_string());
        command_line(words)
    }

    /// The settings that the table does not show.
    pub(super) fn conditions(&self) -> Vec<String> {
        let mut words = vec![format!("Seed {}", self.seed)];
        words.extend(self.trial.map(|trial| format!("trial {trial}")));
        words.extend(self.ids.as_ref().map(|_| "fixed identities".to_owned()));
        words.extend(self.flags().into_iter().map(|(name, value)| match name {
            "fault" => value,
            "unoriented" => name.to_owned(),
            "initiators" => counted(self.initiators.unwrap_or(0), "initiator"),
            "for" => format!("for {value} pips"),
            _ => format!("{name} {value}"),
        }));
        words
    }

    fn share(&self, some: u64) -> String {
        format!("{} of {}", count(some), counted(self.trials, "run"))
    }

    /// Each way in which runs were cut off, with its cure.
    fn cuts(&self) -> Vec<String> {
        let ((flooded, most), cut) = (self.flooded, tinted(Outcome::Inconclusive, "cut off"));
        let copies =
            if self.faults.contains_key(&Fault::Duplicate) { ", or lower the rate" } else { "" };
        let line = |some: u64, why: String, flag: &str| {
            (some > 0).then(|| {
                format!(
                    "{} {cut} {why}, so the costs are lower bounds; raise {flag}{copies}.",
                    self.share(some)
                )
            })
        };
        let steps = format!("after {}", counted(self.max_steps, "step"));
        let flood = format!("with over {} in flight", counted(most, "message"));
        let lines = [
            line(self.unfinished.saturating_sub(flooded), steps, "--max-steps"),
            line(flooded, flood, "--max-in-flight if the nodes do stop sending"),
        ];
        lines.into_iter().flatten().collect()
    }

    /// What went wrong or untested, with the `program`'s commands that show it; nothing if all went
    /// well.
    pub(crate) fn troubles(&self, program: &str) -> String {
        let see = |trial| match self.trial {
            Some(_) => String::new(),
            None => format!("\n  see the first: {}", self.rerun(program, trial)),
        };
        let doubtful = |words| tinted(Outcome::Inconclusive, words);
        let mut lines = Vec::new();
        for broken in &self.violated {
            let what = tinted(Outcome::Failed, &format!("{} is violated", broken.property));
            lines.push(format!(
                "{what} in {}.{}",
                self.share(broken.count),
                see(broken.first_trial)
            ));
        }
        lines.extend(self.cuts());
        if let Some((last, first)) = lines.last_mut().zip(self.first_unfinished) {
            *last += &see(first);
        }
        let unelected = self.unelected();
        let fate = match (self.time, self.violations) {
            (None, 0) => format!(
                "there is no time, and the result is {}.{}",
                doubtful("inconclusive"),
                see(1)
            ),
            _ if unelected > 0 => "the time is a lower bound.".to_owned(),
            _ => "the time leaves them out.".to_owned(),
        };
        if self.stalled > 0 {
            lines.push(format!(
                "{} stalled before every node had finished; {fate}",
                self.share(self.stalled)
            ));
        } else if unelected > 0 {
            lines.push(format!("in {} no leader ever served; {fate}", self.share(unelected)));
        }
        if self.partial {
            let runs = counted(self.trials, "run");
            lines.push(format!("only the first {runs} had finished at the {}.", doubtful("stop")));
        }
        lines.extend(self.omissions());
        lines.iter().map(|line| format!("{}: {line}\n", self.heading())).collect()
    }

    /// What the runs did not do, although nothing went wrong.
    fn omissions(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.timers_set > 0 {
            lines.push(format!(
                "{} ended with timers still set, as every node had finished; add --for PIPS to test \
                 what they do.",
                self.share(self.timers_set)
            ));
        }
        if !self.untested.is_empty() && (self.vacuous || self.unfinished < self.trials) {
            let verdict = tinted(Outcome::Inconclusive, "inconclusive");
            lines.push(format!(
                "no run put {} to the test{}; check can decide that.",
                self.untested.join(" or "),
                if self.vacuous && self.violations == 0 {
                    format!(", so the result is {verdict}")
                } else {
                    String::new()
                }
            ));
        }
        if let Some(skipped @ 1..) = self.long_runs.map(|it| it.skipped_events) {
            lines.push(format!(
                "{} skipped in all, with no node to happen to; `leader` means one that is serving.",
                counted(skipped, "scripted event")
            ));
        }
        lines
    }
}
