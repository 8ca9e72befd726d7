//! One simulated run, in words.

use crate::protocol::NO_PANIC;
use crate::protocol::{Kind, Role, members};
use crate::report::render::terminal::aligned;
use crate::report::text::{count, counted, figure, tinted};
use crate::report::{Outcome, Table};
use crate::simulate::{Cohort, Event, EventLog};
use crate::system::Action;
use crate::trace::{Change, Effects, Step};

/// The most cohorts that are listed after one step.
const MAX_LISTED: usize = 6;

fn cohorts_in_words(cohorts: &[Cohort]) -> String {
    let words = |cohort: &Cohort| {
        format!(
            "{} × {}{}",
            count(cohort.count),
            cohort.state,
            if cohort.crashed { " (crashed)" } else { "" }
        )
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
fn in_words(event: &Event, EventLog { claims, unit, .. }: &EventLog) -> [String; 2] {
    let fault = |words: String| tinted(Outcome::Inconclusive, &format!("fault: {words}"));
    let alone = |words: String| [words, String::new()];
    let violated = |words: String| alone(tinted(Outcome::Failed, &format!("violated: {words}")));
    let names =
        |properties| Vec::from_iter(members(properties).map(|at| claims[at].name)).join(", ");
    match event {
        Event::Starts { node, identity, state, becomes } => {
            let identity =
                identity.map_or(String::new(), |number| format!(" with identity {number}"));
            let becomes =
                becomes.map_or(String::new(), |role| format!(" and becomes {}", role.word()));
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
        Event::Waits { node, identity } => {
            let identity =
                identity.map_or(String::new(), |identity| format!(", with identity {identity},"));
            alone(format!("node {node}{identity} has yet to start"))
        }
        Event::Misses { property, since } => {
            let (claim, since) = (claims[*property], moment(*since));
            let what = if claim.kind == Kind::LeaderInTime {
                "without exactly one serving leader"
            } else {
                "false"
            };
            violated(format!(
                "{}, {what} for over {} {unit} from {since} on",
                claim.name,
                count(claim.limit)
            ))
        }
        Event::Unsettled { properties, from } => {
            violated(format!("{}, which had to hold from {} on", names(*properties), moment(*from)))
        }
        Event::Skipped(event) => alone(format!("{event} is skipped")),
        Event::Beeps { beeps, faults, cohorts } => {
            let struck = faults
                .iter()
                .map(|&(kind, some)| fault(format!("{kind} at {}", counted(some, "node"))));
            let words: Vec<_> = [counted(*beeps, "beep")].into_iter().chain(struck).collect();
            [words.join("; "), cohorts_in_words(cohorts)]
        }
        Event::Panics(what) => violated(format!("{NO_PANIC}, as {what}")),
        Event::Breaks(broken) => violated(names(*broken)),
    }
}

fn moment(time: f64) -> String {
    if time.fract() == 0.0 { count(time as u64) } else { figure(time, 6) }
}

/// A table of a log's events, with a row of dots wherever steps are left out.
pub(in crate::report) fn events(log: &EventLog) -> Table {
    let (mut rows, mut last) = (Vec::new(), 0);
    for entry in &log.entries {
        if entry.step > last + 1 {
            rows.push(vec!["...".to_owned()]);
        }
        last = entry.step;
        let [mut what, state] = in_words(&entry.event, log);
        if entry.step == 0 && matches!(entry.event, Event::Beeps { .. }) {
            what = "all nodes start".to_owned();
        }
        rows.push(vec![count(entry.step), moment(entry.time), what, state]);
    }
    Table::new([">step", ">time", "event", "state afterwards"], rows)
}

/// The same, for a terminal.
pub(crate) fn narrate(log: &EventLog) -> String {
    aligned(&events(log)) + "\n"
}
