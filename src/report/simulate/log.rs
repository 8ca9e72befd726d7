//! One simulated run, in words.

use crate::protocol::{Claim, Role, members};
use crate::report::render::terminal::aligned;
use crate::report::text::{count, counted, figure, tinted};
use crate::report::{Outcome, Table};
use crate::simulate::{Cohort, Event, EventLog};
use crate::system::Action;
use crate::trace::{Change, Effects, Step};

/// The most cohorts that are listed after one step.
const MAX_LISTED: usize = 6;

fn cohorts_in_words(cohorts: &[Cohort]) -> String {
    let words = |it: &Cohort| {
        format!("{} × {}{}", count(it.count), it.state, if it.crashed { " (crashed)" } else { "" })
    };
    let mut listed: Vec<_> = cohorts.iter().take(MAX_LISTED).map(words).collect();
    let others: u64 = cohorts.iter().skip(MAX_LISTED).map(|cohort| cohort.count).sum();
    listed.extend((others > 0).then(|| counted(others, "other")));
    listed.join(", ")
}

/// A step in the words of a trace, with the node that takes a new role in it.
fn as_in_a_trace(action: &Action, becomes: Option<(u32, Role)>) -> String {
    let roles = becomes.into_iter().map(|(node, role)| Change { node, role }).collect();
    let effects = Effects { roles, sends: Vec::new(), saves: None, panic: None };
    Step { at: None, action: action.clone(), nth: 0, effects }.words()
}

/// What happens, and the state that it leaves.
fn in_words(event: &Event, claims: &[Claim]) -> [String; 2] {
    let fault = |words: String| tinted(Outcome::Inconclusive, &format!("fault: {words}"));
    let alone = |words: String| [words, String::new()];
    match event {
        Event::Starts { node, identity, state, becomes } => {
            let identity = identity.map_or(String::new(), |it| format!(" with identity {it}"));
            let becomes = becomes.map_or(String::new(), |it| format!(" and becomes {}", it.word()));
            [format!("node {node} starts{identity}{becomes}"), state.clone()]
        }
        Event::Handles { node, action, state, becomes } => {
            [as_in_a_trace(action, becomes.map(|role| (*node, role))), state.clone()]
        }
        Event::Happens(action) if action.is_fault() => alone(fault(as_in_a_trace(action, None))),
        Event::Happens(action) => alone(as_in_a_trace(action, None)),
        Event::HeldBack { node, from, message } => {
            alone(fault(format!("{message}, on its way to node {node} from {from}, is held back")))
        }
        Event::Cut(a, b) => alone(fault(format!("the link {a}-{b} is cut"))),
        Event::Isolated(node) => alone(fault(format!("node {node} is isolated"))),
        Event::Skipped(event) => alone(format!("{event} is skipped")),
        Event::Beeps { beeps, faults, cohorts } => {
            let struck = faults
                .iter()
                .map(|&(kind, some)| fault(format!("{kind} at {}", counted(some, "node"))));
            let words: Vec<_> = [counted(*beeps, "beep")].into_iter().chain(struck).collect();
            [words.join("; "), cohorts_in_words(cohorts)]
        }
        Event::Breaks(broken) => {
            let names: Vec<_> = members(*broken).map(|at| claims[at].name).collect();
            [tinted(Outcome::Failed, &format!("violated: {}", names.join(", "))), String::new()]
        }
    }
}

/// A table of a log's events, with a row of dots wherever steps are left out.
pub(super) fn events(log: &EventLog) -> Table {
    let (mut rows, mut last) = (Vec::new(), 0);
    for entry in &log.entries {
        if entry.step > last + 1 {
            rows.push(vec!["...".to_owned()]);
        }
        last = entry.step;
        let is_whole = entry.time.fract() == 0.0;
        let time = if is_whole { count(entry.time as u64) } else { figure(entry.time, 6) };
        let [mut what, state] = in_words(&entry.event, &log.claims);
        if entry.step == 0 && matches!(entry.event, Event::Beeps { .. }) {
            what = "all nodes start".to_owned();
        }
        rows.push(vec![count(entry.step), time, what, state]);
    }
    Table::new([">step", ">time", "event", "state afterwards"], rows)
}

/// The same, for a terminal.
pub(crate) fn narrate(log: &EventLog) -> String {
    aligned(&events(log)) + "\n"
}
