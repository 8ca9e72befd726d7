//! Traces and their replays.

use super::command::Arguments;
#[cfg(feature = "cli")]
use super::diagram::{Captions, Layout};
use super::text::{bold, counted, tinted};
use super::{Case, Document, Finding, Outcome, Program, Report, command_line, title};
use crate::check::{Ending, Job, Replay, Stated};
use crate::network::Delay;
use crate::network::timing::FOR_EVER;
use crate::network::words::{amount, condition_flags};
use crate::protocol::{Fault, Property, Role};
use crate::stored::json::{Value, json};
use crate::system::Action;
use crate::trace::joined;
use crate::trace::{Run, Shows, Trace};
use crate::words::list;
use serde::Serialize;

pub(super) fn subject(trace: &Trace) -> String {
    format!("{}, {}", title(&trace.algorithm, &trace.params), trace.network)
}

/// What keeps `stable-leader` from holding, from the trace's loop or last state on.
fn instability(trace: &Trace) -> String {
    let live = |nodes: Vec<(Role, bool)>| {
        Vec::from_iter(
            (0..).zip(nodes).filter(|node| node.1 == (Role::Leader, true)).map(|node| node.0),
        )
    };
    let from = trace.stem.unwrap_or(trace.run.steps.len());
    let mut leaders: Vec<Vec<u32>> = trace.roles().skip(from).map(live).collect();
    leaders.dedup();
    match &leaders[..] {
        [none] if none.is_empty() => "no live node ever leads".to_owned(),
        [several] => format!("nodes {} all stay leaders", list(several)),
        all if all.iter().any(Vec::is_empty) => "again and again no live node leads".to_owned(),
        all if all.iter().any(|leaders| leaders.len() > 1) => {
            "again and again several nodes lead".to_owned()
        }
        _ => "the lead keeps changing hands".to_owned(),
    }
}

/// The name under which a run is stored for its cost, as a report gives it.
pub(super) fn cost_label(stored: &str) -> &str {
    if stored == "dearest" { "most expensive" } else { stored }
}

/// How a trace that shows what it should ends.
pub(super) fn upshot(trace: &Trace) -> String {
    let (property, last) = (&trace.property, trace.run.steps.len());
    match trace.stem {
        _ if trace.shows.is_cost() => {
            let effects =
                trace.run.steps.iter().map(|step| &step.effects).chain([&trace.run.start]);
            let beeps = trace.run.steps.iter().map(|step| {
                if let Action::Step { beep, .. } = &step.action { beep.len() } else { 0 }
            });
            let messages: usize = effects.map(|effect| effect.sends.len()).chain(beeps).sum();
            format!(
                "the run that was saved as {} has {}",
                cost_label(property),
                counted(messages as u64, "message")
            )
        }
        _ if trace.shows == Shows::Relapse => {
            format!("{property} is violated: it held before step {last}, and no longer does")
        }
        _ if trace.shows == Shows::Witness => {
            format!("{property} is satisfied after {}", counted(last as u64, "step"))
        }
        _ if trace.shows == Shows::Boundary => format!(
            "{property} is undecided: the run reaches a bound of the search after {}",
            counted(last as u64, "step")
        ),
        _ if trace.shows == Shows::Livelock => match trace.recovers_until {
            Some(step) => format!(
                "{property} may never come to hold: no run was seen to recover after step {}",
                step + 1
            ),
            None => format!("{property} may never come to hold: no run at all was seen to recover"),
        },
        stem if trace.shows == Shows::Recurrence => {
            let is_built_in = property == Property::<()>::STABLE_LEADER.claim.name;
            let wrong = if is_built_in {
                instability(trace)
            } else {
                "its condition keeps failing".to_owned()
            };
            let after = Some(stem.unwrap_or(last)).filter(|&steps| steps > 0);
            let when =
                after.map_or("from the start".to_owned(), |step| format!("after step {step}"));
            format!(
                "{property} is violated: {when}, in every continuation without a fault, {wrong}"
            )
        }
        Some(stem) if stem + 1 == last => {
            format!("{property} is violated: step {last} can repeat for ever")
        }
        Some(stem) => {
            format!("{property} is violated: steps {} to {last} can repeat for ever", stem + 1)
        }
        None if last == 0 => format!("{property} is violated at the start"),
        None => format!("{property} is violated at step {last}"),
    }
}

/// One sentence on what goes wrong in a counterexample, and on the faults that lead there.
pub(super) fn explanation(trace: &Trace) -> String {
    const MAX_NAMED: usize = 3;
    let last = (0..).zip(trace.roles().last().unwrap_or_default());
    let leaders = last
        .filter(|(seat, (role, _))| *role == Role::Leader && !trace.network.dead.contains(seat));
    let leaders = Vec::from_iter(
        leaders.map(|(seat, (_, is_up))| format!("{seat}{}", if is_up { "" } else { " (down)" })),
    );
    let ending = match &leaders[..] {
        _ if trace.stem.is_some() || trace.shows != Shows::Violation => String::new(),
        [] => ": no node leads".to_owned(),
        [only] => format!(": node {only} leads"),
        [_, _] => format!(": nodes {} both lead", joined(&leaders)),
        _ => format!(": nodes {} all lead", joined(&leaders)),
    };
    let mut faults = (1..).zip(&trace.run.steps).filter(|(_, step)| step.action.is_fault());
    let named = faults.by_ref().take(MAX_NAMED);
    let mut causes =
        Vec::from_iter(named.map(|(number, step)| format!("{} (step {number})", step.words())));
    if let more @ 1.. = faults.count() {
        causes.push(counted(more as u64, "more fault"));
    }
    let cause = match causes[..] {
        [] => "with no fault during the run".to_owned(),
        _ => format!("after {}", joined(causes)),
    };
    let services = match &trace.run.services[..] {
        [] => String::new(),
        [only] => format!(" Node {only} is a service, which takes no part in the election."),
        all => format!(" Nodes {} are services, which take no part in the election.", joined(all)),
    };
    format!("{}{ending}, {cause}.{services}", upshot(trace))
}

/// A trace's steps, with its faults marked, and its last step or its loop if it `violates`.
pub(crate) fn story(trace: &Trace, violates: bool) -> String {
    let steps = &trace.run.steps;
    let mut text = if violates {
        format!("{}\n", tinted(Outcome::Failed, &upshot(trace)))
    } else {
        String::new()
    };
    let length = match (violates, trace.shortest) {
        (true, true) => "a shortest run",
        (true, false) => "a run, perhaps not the shortest,",
        (false, _) => "a run",
    };
    text += &format!("in {length} of {}:\n", subject(trace));
    let opening = trace.run.start.opening(&trace.network.dead);
    text.extend((!opening.is_empty()).then(|| format!("  start  {opening}\n")));
    let width = steps.last().and_then(|step| step.at).unwrap_or(0).to_string().len();
    for (number, step) in (1..).zip(steps) {
        let marks = [
            (step.action.is_fault(), "fault"),
            (trace.stem == Some(number - 1), "loop starts"),
            (trace.recovers_until == Some(number - 1), "no recovery seen from here on"),
            (
                violates && number == steps.len(),
                if trace.stem.is_some() { "loop ends" } else { "violation" },
            ),
        ];
        let marks = marks
            .iter()
            .filter(|mark| mark.0)
            .map(|mark| tinted(Outcome::Failed, &format!("  [{}]", mark.1)));
        text += &format!(
            "{}{}\n",
            step.line(number, trace.network.unit, width),
            marks.collect::<String>()
        );
    }
    text
}

/// The values of `--at` that give a simulation the inputs of a run of `n` nodes, and its faults on
/// nodes and links.
fn script(n: u32, run: &Run) -> Vec<String> {
    let cut = |from, to, one_way| format!("cut={from}-{}{to}", if one_way { "to-" } else { "" });
    let (mut script, mut open) = (Vec::new(), Vec::<(Action, Vec<String>)>::new());
    for (number, step) in (0..).zip(&run.steps) {
        let mut ends = |is_ended: &dyn Fn(&Action) -> bool| {
            open.retain(|(fault, _)| !is_ended(fault));
            // A script heals every link at once, so the other faults begin again.
            Vec::from_iter(
                ["heal".to_owned()]
                    .into_iter()
                    .chain(open.iter().flat_map(|(_, events)| events.clone())),
            )
        };
        let events = match &step.action {
            Action::Crash { node } | Action::Abort { node, crashes: true, .. } => {
                vec![format!("crash={node}")]
            }
            Action::Wipe { node } | Action::Abort { node, wipes: true, .. } => {
                vec![format!("down={node}"), format!("wipe={node}")]
            }
            Action::Down { node } | Action::Abort { node, .. } => vec![format!("down={node}")],
            Action::Back { node, .. } => vec![format!("up={node}")],
            Action::Pause { node } => vec![format!("pause={node}")],
            Action::Resume { node } => vec![format!("resume={node}")],
            Action::Input { node, message } => vec![format!(
                "input={}@{node}",
                message.replace(|c: char| !c.is_alphanumeric(), "")
            )],
            Action::Isolate { node } => vec![format!("isolate={node}")],
            &Action::Cut { from, to, one_way } => vec![cut(from, to, one_way)],
            Action::Partition { group } => {
                let others = (0..n).filter(|seat| !group.contains(seat));
                others
                    .flat_map(|other| group.iter().map(move |&seat| cut(seat, other, false)))
                    .collect()
            }
            Action::Heal => ends(&|fault| matches!(fault, Action::Partition { .. })),
            &Action::Repair { from, to, one_way } => {
                ends(&|fault| *fault == Action::Cut { from, to, one_way })
            }
            &Action::Reconnect { node } => ends(&|fault| *fault == Action::Isolate { node }),
            _ => continue,
        };
        script.extend(events.iter().map(|event| format!("{}:{event}", step.at.unwrap_or(number))));
        if matches!(
            step.action,
            Action::Isolate { .. } | Action::Cut { .. } | Action::Partition { .. }
        ) {
            open.push((step.action.clone(), events));
        }
    }
    script
}

/// The command that simulates a trace's network for a long time, with its faults as a script.
pub(super) fn long_run(
    program: &Program,
    Trace { algorithm, params, property, network, run, .. }: &Trace,
) -> Option<String> {
    // Beeping nodes have no long runs, and take no other steps than these.
    run.steps
        .iter()
        .find(|step| !matches!(step.action, Action::Step { .. } | Action::Crash { .. }))?;
    let mut network = network.clone();
    network
        .links
        .delay
        .take_if(|delay| !matches!(delay, Delay::Uniform(_, most) if *most != FOR_EVER));
    let last = run.steps.last().and_then(|step| step.at).unwrap_or(0);
    let arguments = Arguments::new(algorithm, network.n, network.identities())
        .flag("--for", [last + 100_000])
        .params(program, params)
        .flag("--property", [property])
        .flag("--at", script(network.n as u32, run))
        .words(condition_flags(&network));
    Some(arguments.line(program, "simulate"))
}

/// The commands that replay and explore a trace, after one that saves it unless it is `saved`.
pub(crate) fn commands(program: &Program, trace: &Trace, job: &Job, saved: Option<&str>) -> String {
    let line = |label: &str, command| format!("{} {command}\n", bold(&format!("{label:<8}")));
    let replay = |file: &str| line("replay:", command_line([&program.name, "replay", file]));
    if let Some(file) = saved {
        let file = if file.starts_with('-') { format!("./{file}") } else { file.to_owned() };
        return replay(&file)
            + &line("explore:", command_line([&program.name, "explore", "--trace", &file]));
    }
    let network = &trace.network;
    let faults = network.all_faults().flat_map(|(fault, &count)| match fault.kind {
        Fault::Input => ["--inputs".to_owned(), amount(count)],
        _ => ["--fault".to_owned(), fault.spelled(amount(count))],
    });
    let arguments = Arguments::new(&trace.algorithm, network.n, network.identities())
        .flag("--initiators", network.initiators.count())
        .words(faults)
        .params(program, &trace.params)
        .flag("--property", [&trace.property])
        .flag("--schedule", (job.stated == Stated::Asynchronous).then_some("any"))
        .flag("--max-depth", job.bounds.depth)
        .flag("--max-in-flight", job.bounds.in_flight)
        .words(condition_flags(network))
        .flag("--lasting", network.lasting.then_some(""));
    line("explore:", arguments.line(program, "explore"))
        + &line("save:", arguments.flag("--traces", ["traces"]).line(program, "check"))
        + &replay(&format!("traces/{}", trace.file_name()))
}

/// The result of `replay`.
pub(crate) struct Replayed {
    pub saved: Trace,
    pub replay: Replay,
}

impl Replayed {
    /// Where the current model diverges from the trace, if it does.
    pub fn parting(&self) -> Option<String> {
        let (saved, today, at) = (&self.saved.run, &self.replay.trace.run, self.replay.parts_at?);
        let (place, was, is) = match at.checked_sub(1) {
            None => {
                let dead = &self.saved.network.dead;
                ("the start".to_owned(), saved.start.opening(dead), Some(today.start.opening(dead)))
            }
            Some(index) => (
                format!("step {at}"),
                saved.steps[index].words(),
                today.steps.get(index).map(|step| step.words()),
            ),
        };
        let cannot = if self.replay.ending == Ending::Violates {
            "the property is already violated"
        } else {
            "that cannot happen"
        };
        let or_nothing =
            |words: String| if words.is_empty() { "nothing happens".to_owned() } else { words };
        let (was, is) = (or_nothing(was), is.map_or(cannot.to_owned(), or_nothing));
        Some(format!(
            "The model diverges from the trace at {place}:\n  saved  {was}\n  today  {is}\n"
        ))
    }

    fn conclusion(&self) -> (Outcome, String) {
        let (property, steps) =
            (&self.saved.property, counted(self.replay.trace.run.steps.len() as u64, "step"));
        match self.replay.ending {
            Ending::Violates => (Outcome::Failed, format!("The trace still violates {property}.")),
            Ending::Shows => (Outcome::Held, format!("As before, {}.", upshot(&self.replay.trace))),
            Ending::Suspect => {
                (Outcome::Inconclusive, format!("As before, {}.", upshot(&self.replay.trace)))
            }
            Ending::Passes if self.saved.shows == Shows::Livelock => (
                Outcome::Held,
                format!(
                    "After {steps} the trace is no longer a suspected livelock. Other runs may be: use check."
                ),
            ),
            Ending::Passes if self.saved.shows.is_cost() => (
                Outcome::Inconclusive,
                format!(
                    "The model can no longer produce the run that was saved as {}; find a new one \
                     with exact --witness, or worst.",
                    cost_label(property)
                ),
            ),
            Ending::Passes if matches!(self.saved.shows, Shows::Witness | Shows::Boundary) => (
                Outcome::Inconclusive,
                format!(
                    "After {steps} the trace no longer says anything about {property}; use check."
                ),
            ),
            Ending::Passes => (
                Outcome::Held,
                format!(
                    "After {steps} the trace no longer violates {property}. Other runs may: use check."
                ),
            ),
            Ending::Unknown => (
                Outcome::Inconclusive,
                "It is not known whether the trace can go on for ever, as not all its \
                 continuations could be searched."
                    .to_owned(),
            ),
        }
    }

    fn record(&self) -> Value {
        let Replay { trace, parts_at, ending } = &self.replay;
        json!({
            "algorithm": trace.algorithm, "n": trace.network.n, "property": trace.property,
            "violates": (!matches!(ending, Ending::Unknown | Ending::Suspect)).then_some(*ending == Ending::Violates),
            "steps": trace.run.steps.len(), "parts_at": parts_at,
        })
    }

    #[cfg(feature = "cli")]
    pub fn diagram(&self) -> String {
        let trace = &self.replay.trace;
        let verdict =
            if self.replay.ending == Ending::Violates { explanation(trace) } else { String::new() };
        let captions = Captions {
            title: &subject(trace),
            verdict: &verdict,
            stem: trace.stem,
            layout: Layout::File,
        };
        trace.run.diagram(&trace.network, &captions)
    }
}

impl Report for Replayed {
    const COMMAND: &'static str = "replay";

    fn results(&self) -> impl Serialize {
        [self.record()]
    }

    fn document(&self) -> Document {
        let (saved, (outcome, conclusion)) = (&self.saved, self.conclusion());
        let shortest = saved.shortest && self.replay.parts_at.is_none();
        let trace = Trace { shortest, ..self.replay.trace.clone() };
        let story = story(&trace, outcome == Outcome::Failed);
        let story = if outcome == Outcome::Failed { story } else { format!("Replayed {story}") };
        let steps = story + &self.parting().unwrap_or_default();
        let mut document = Document::new("A replay");
        document.body.verbatim(&steps).paragraph(&tinted(outcome, &conclusion));
        document.findings.push(Finding::new(&subject(&trace), outcome, &conclusion));
        document.cases.push(Case::new(
            &title(&saved.algorithm, &saved.params),
            &format!("n={} {}", saved.network.n, saved.property),
            outcome,
            &format!("{conclusion}\n{steps}{conclusion}\n"),
        ));
        document.records.push(self.record());
        document
    }
}
