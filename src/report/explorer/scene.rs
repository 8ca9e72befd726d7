//! One network of the explorer, and what the page shows of a run in it.

use super::model::Election;
use crate::explore::{Upstream, Walk};
use crate::network::Unit;
use crate::network::{Cause, Scenario};
use crate::protocol::Mask;
use crate::protocol::{Claim, Kind, Rules, members};
use crate::report::diagram::{Captions, Layout};
use crate::report::title;
use crate::report::trace::upshot;
use crate::system::{Reference, System};
use crate::trace::{Run, Shows, Step, Trace};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A recorded run, and whether it still shows in today's model what it was recorded for.
pub(crate) struct Recorded {
    pub trace: Trace,
    pub is_current: bool,
}

impl Recorded {
    pub(super) fn violates(&self) -> bool {
        self.is_current
            && matches!(self.trace.shows, Shows::Violation | Shows::Recurrence | Shows::Relapse)
    }
}

pub(super) struct Scene<S> {
    pub system: S,
    pub claims: Vec<Claim>,
    title: String,
    params: BTreeMap<String, String>,
    pub scenario: Scenario,
    recorded: Option<Recorded>,
}

/// What the page asks for.
pub(super) struct Request {
    /// The number of each move.
    pub path: Vec<usize>,
    /// How many steps before the path's end the selected state is.
    pub offset: usize,
    /// The most moves to list from there.
    pub listed: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    title: String,
    /// The start, and each step that could be taken.
    path: Vec<Entry>,
    selected: usize,
    /// The first of the moves from the selected state, and how many there are in all.
    moves: Vec<Entry>,
    move_count: usize,
    state: String,
    svg: String,
    properties: Vec<Standing>,
    /// What is wrong with the selected state, and what else there is to say of it.
    verdict: String,
    remark: String,
}

/// A step, with the state that it leads to.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    action: String,
    icons: &'static str,
    is_selected_state: bool,
}

/// How a property stands, in one state or in all.
#[derive(Serialize)]
pub(super) struct Standing {
    pub name: String,
    pub icon: &'static str,
    pub summary: &'static str,
}

pub(super) const GOOD: &str = "✓";
pub(super) const BAD: &str = "⚠️";
pub(super) const OPEN: &str = "–";

/// A [`Scene`] of any system.
pub(super) trait AnyScene: Send + Sync {
    fn title(&self) -> &str;

    /// The numbers of the recorded run's moves.
    fn recorded_path(&self) -> Vec<usize>;

    fn view(&self, request: &Request) -> View;

    fn start_upstream(self: Arc<Self>) -> std::io::Result<Upstream>;
}

pub(super) fn scene(
    rules: &Rules,
    scenario: &Scenario,
    recorded: Option<Recorded>,
) -> Result<Arc<dyn AnyScene>, Cause> {
    let title = format!("{}, {scenario}", title(rules.name, &rules.params));
    let params = rules.params.clone();
    let (claims, reference, scenario) =
        (rules.claims.clone(), Reference::new(rules, scenario, Mask::MAX)?, scenario.clone());
    Ok(match reference {
        Reference::Actors(system) => {
            Arc::new(Scene { system, claims, title, params, scenario, recorded })
        }
        Reference::Timed(system) => {
            Arc::new(Scene { system, claims, title, params, scenario, recorded })
        }
        Reference::Beeps(system) => {
            Arc::new(Scene { system, claims, title, params, scenario, recorded })
        }
    })
}

pub(super) fn told(step: &Step, unit: Unit) -> String {
    let time = step.at.map_or(String::new(), |at| format!("{}, ", unit.at(at, 0)));
    format!("{}{time}{}", if step.action.is_fault() { "FAULT: " } else { "" }, step.words())
}

impl<S: System> Scene<S> {
    fn walk(&self, path: &[usize]) -> Walk<'_, S> {
        let mut walk = Walk::new(
            &self.system,
            self.recorded.as_ref().map(|recorded| &recorded.trace.run.steps[..]),
        );
        path.iter().try_for_each(|&number| walk.take(number));
        walk
    }

    /// What is wrong with a state, if anything is.
    pub fn verdict(&self, state: &S::State) -> String {
        let broken = Vec::from_iter(
            members(self.system.broken(state)).map(|property| self.claims[property].name),
        );
        match self.system.breach(state) {
            Some(what) => format!("MISBEHAVES: {what}"),
            None if broken.is_empty() => String::new(),
            None => format!("VIOLATES {}", broken.join(", ")),
        }
    }

    pub fn describe(&self, state: &S::State) -> String {
        let mut lines =
            Vec::from_iter(Some(self.verdict(state)).filter(|verdict| !verdict.is_empty()));
        lines.extend(
            self.system
                .boundary(state)
                .map(|bound| format!("beyond {bound}, where the model bounds the search")),
        );
        let services = self.system.services(state);
        for (node, view) in self.system.views(state).into_iter().enumerate() {
            let identity = self.scenario.identities().get(node);
            let identity = identity.map_or(String::new(), |id| format!(" (identity {id})"));
            if self.scenario.dead.contains(&(node as u32)) {
                lines.push(format!("node {node}{identity} is dead"));
                continue;
            }
            let role =
                if services.contains(&(node as u32)) { "a service" } else { view.role.word() };
            lines.push(format!("node {node}{identity} is {role}: {}", view.state));
            lines.extend(view.pending.iter().map(|pending| format!("    {pending}")));
        }
        lines.join("\n")
    }

    pub fn draw(&self, run: &Run, verdict: &str, stem: Option<usize>) -> String {
        let captions = Captions { title: &self.title, verdict, stem, layout: Layout::Wide };
        run.diagram(&self.scenario, &captions)
    }

    /// The recorded run, if the walk is just that.
    fn shown(&self, walk: &Walk<S>) -> Option<&Recorded> {
        self.recorded.as_ref().filter(|_| walk.is_recorded())
    }

    /// The recorded run and the length of its stem, if it ends in a loop and the walk began with it.
    fn lasso(&self, walk: &Walk<S>) -> Option<(&Recorded, usize)> {
        let recorded = self.recorded.as_ref().filter(|run| run.is_current && walk.has_followed)?;
        let stem = recorded.trace.stem.filter(|&stem| stem < recorded.trace.run.steps.len())?;
        Some((recorded, stem))
    }

    /// The recorded run, if it shows a violation that no one state can, and the walk is that run or
    /// goes on round its loop.
    fn bad_run(&self, walk: &Walk<S>) -> Option<&Trace> {
        let keeps_to_loop = |&(recorded, stem): &(&Recorded, usize)| {
            let later = &walk.states[recorded.trace.run.steps.len()..];
            later.iter().zip(&walk.states[stem..]).all(|(state, lap_before)| state == lap_before)
        };
        let lapped = || Some(self.lasso(walk).filter(keeps_to_loop)?.0);
        let trace = &self.shown(walk).or_else(lapped).filter(|run| run.violates())?.trace;
        (trace.shows != Shows::Violation || trace.stem.is_some()).then_some(trace)
    }

    /// Says that a state is past the model's bound, and how to raise that. A bound such as "term 2"
    /// is taken to come from the parameter of that name and value, `terms=2`.
    fn past_bound(&self, bound: &str) -> String {
        let sets_bound = |(name, value): &(&String, &String)| {
            bound == format!("{} {value}", name.trim_end_matches('s'))
        };
        let cure = match self.params.iter().find(sets_bound) {
            Some((name, value)) => format!("Raise --param {name}={value} to go further."),
            None => "The model sets that bound in its method `beyond`.".to_owned(),
        };
        format!("A node is past {bound}, the model's bound, and takes no further step. {cure}")
    }

    fn standings(&self, walk: &Walk<S>, has_ended: bool) -> Vec<Standing> {
        let (flagged, bad_run) = (self.system.judge(walk.state()).flagged, self.bad_run(walk));
        let misbehaves = self.system.breach(walk.state()).is_some();
        let standing = |(at, &Claim { name, kind, .. }): (usize, &Claim)| {
            let (icon, summary) = match kind {
                _ if misbehaves => (OPEN, "Not judged, as the model misbehaves:"),
                _ if (kind.is_safety() || kind.is_deadline()) && flagged >> at & 1 == 1 => {
                    (BAD, "Violated here:")
                }
                _ if bad_run.is_some_and(|run| run.property == name) => {
                    (BAD, "Violated by this run:")
                }
                Kind::Sometimes if flagged >> at & 1 == 1 => (GOOD, "Satisfied here:"),
                Kind::Sometimes => (OPEN, "Not satisfied here:"),
                _ if !kind.is_safety() => (OPEN, "Judged on whole runs:"),
                _ if kind.is_at_end() && !has_ended => (OPEN, "Judged where a run ends:"),
                _ => (GOOD, "Holds here:"),
            };
            Standing { name: name.to_owned(), icon, summary }
        };
        self.claims.iter().enumerate().map(standing).collect()
    }
}

impl<S: System> AnyScene for Scene<S> {
    fn title(&self) -> &str {
        &self.title
    }

    fn recorded_path(&self) -> Vec<usize> {
        self.walk(&[]).follow()
    }

    fn view(&self, request: &Request) -> View {
        let whole = self.walk(&request.path);
        let selected = whole.run.steps.len().saturating_sub(request.offset);
        let earlier = (request.offset > 0).then(|| self.walk(&request.path[..selected]));
        let walk = earlier.as_ref().unwrap_or(&whole);
        let (state, moves) = (walk.state(), walk.moves());

        let lasso = self.lasso(&whole).map(|(run, stem)| (run, stem, run.trace.run.steps.len()));
        let bad_loop = match lasso {
            Some((run, stem, end)) if run.violates() => &whole.states[stem..=end],
            _ => &[],
        };
        let entry = |action, after: &S::State| Entry {
            action,
            icons: if self.verdict(after).is_empty() && !bad_loop.contains(after) {
                GOOD
            } else {
                BAD
            },
            is_selected_state: after == state,
        };
        let start = format!("start: {}", whole.run.start.opening(&self.scenario.dead));
        let actions = [start.trim_end_matches(": ").to_owned()]
            .into_iter()
            .chain(whole.run.steps.iter().map(|step| told(step, self.scenario.unit)));
        let mut path =
            Vec::from_iter(actions.zip(&whole.states).map(|(action, after)| entry(action, after)));
        if self.bad_run(&whole).is_some() {
            path[whole.run.steps.len()].icons = BAD;
        }
        if let Some((_, stem, end)) = lasso {
            path[stem + 1].action += " [the loop starts]";
            path[end].action += " [the loop ends]";
        }
        let bound = self.system.boundary(state);
        let choice = |(step, next): (Step, S::State)| {
            let crossed = self.system.boundary(&next).filter(|_| bound.is_none());
            let mark = crossed.map(|bound| format!(" [goes past {bound}, the model's bound]"));
            entry(told(&step, self.scenario.unit) + &mark.unwrap_or_default(), &next)
        };
        let listed =
            moves.iter().take(request.listed).map(|step| Step::show(&self.system, state, step));

        let can_go_on = moves.iter().any(|step| !self.system.name(state, step).is_fault());
        let is_cut_off = bound.is_some() || self.system.breach(state).is_some();
        let cut_off = bound.as_ref().map(|bound| self.past_bound(bound));
        let remark = match (is_cut_off, can_go_on, moves.is_empty()) {
            (true, ..) => cut_off.as_deref().unwrap_or("The model has broken one of its rules."),
            (_, true, _) => "",
            (_, _, true) => "The run has ended: nothing more can happen.",
            (_, _, false) => "The run has ended, unless a fault strikes.",
        };
        let remark = match self.shown(walk).filter(|trace| !trace.violates()) {
            Some(Recorded { trace, is_current: true }) => format!("{}. {remark}", upshot(trace)),
            Some(found) => format!(
                "In today's model, the trace is not known to violate {}. {remark}",
                found.trace.property
            ),
            None => remark.to_owned(),
        };
        let bad_run = self.bad_run(walk);
        let verdicts = [self.verdict(state)].into_iter().chain(bad_run.map(upshot));
        let verdict = Vec::from_iter(verdicts.filter(|words| !words.is_empty())).join("; ");
        View {
            title: self.title.clone(),
            path,
            selected,
            moves: listed.map(choice).collect(),
            move_count: moves.len(),
            state: self.describe(state),
            svg: self.draw(&walk.run, &verdict, bad_run.and_then(|run| run.stem)),
            properties: self.standings(walk, !is_cut_off && !can_go_on),
            verdict,
            remark,
        }
    }

    fn start_upstream(self: Arc<Self>) -> std::io::Result<Upstream> {
        Upstream::start(Election { scene: self, visited: 0.into() })
    }
}
