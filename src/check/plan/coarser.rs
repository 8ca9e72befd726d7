//! Asks a coarser question first: one that has every run of the real question, and is cheaper to search.
//!
//! Its network is unreliable and has no clocks, so it can do all that delays, order, pauses and faults
//! on messages or links can. Its nodes restart any number of times, and crash so too if they can at
//! all, which makes those moves silent. Conditions are then shown every combination of local states that the
//! real question has, so one that reads nothing else, and is never flagged there, is not so here.
//!
//! Nothing that the coarser question does reach carries over. A violation is left to the real
//! question. That some node leads, that a run meets the boundary, and each `sometimes`, are shown by
//! real runs.

use super::super::worker::Worker;
use super::{COARSER, Outcome, REDUCED, Task, partial_order, run};
use crate::check::{Applied, Technique};
use crate::graph::{Failure, Findings, Goal, Until, Witness};
use crate::meter::{Limit, Meter};
use crate::network::faults::{self, ANY};
use crate::network::{Scenario, TimedMove};
use crate::protocol::{Aim, Fault, members};
use crate::system::packed::{Beyond, Closure, Odds, Tables, Walk};
use crate::system::{Space, Stop};
use std::cell::Cell;

/// The most states of the coarser question: where the real network is unreliable too, so that the
/// real question seldom has fewer, and where it is not.
const MAX_STATES: u64 = 1_000_000;
const MAX_STATES_ON_OTHER_NETWORK: u64 = 100_000;

/// For each of those states, how many combinations of local states may be judged.
const JUDGED_A_STATE: u64 = 16;

/// The most states of a real search for what the coarser one has reached.
const MAX_STATES_FOR_EVIDENCE: usize = 20_000;

/// The most random runs for the same, in all and for each coarse state, and their steps for each
/// pair of nodes.
const MAX_RUNS: u64 = 1_000;
const RUNS_A_STATE: u64 = 10;
const STEPS_A_PAIR: u64 = 20;

thread_local! {
    /// A search with no more states than this needs no coarser question and no forecasts. Tests lower it.
    pub(in crate::check) static PATIENCE: Cell<u64> = const { Cell::new(2_000) };
}

/// Whether a coarser question allows a fault any number of times. A wipe or an input would too often
/// break an invariant that a budget keeps.
fn is_widened(kind: Fault) -> bool {
    matches!(kind, Fault::Restart | Fault::Crash)
}

/// The coarser question, which may be the real one, and what it makes of the boundary.
fn coarsen(real: &Scenario) -> (Scenario, Beyond) {
    let mut coarse = Scenario { unreliable: true, deadline: None, ..real.clone() };
    coarse.links.delay = None;
    coarse.links.by_group.clear();
    coarse.faults.clear();
    coarse.aimed.clear();
    for (mut fault, &count) in real.all_faults() {
        // On other networks a node also goes down between two sends. Here it finishes the handler
        // first and the rest is lost, but by then it may have another role.
        if !real.unreliable && matches!(fault.aim, Aim::Leader | Aim::Follower) {
            fault.aim = Aim::Any;
        }
        if !coarse.adds_no_run(fault.kind) && count > 0 {
            let before = coarse.insert_fault(fault, 0).unwrap_or(0);
            coarse.insert_fault(
                fault,
                if is_widened(fault.kind) { ANY } else { count.saturating_add(before) },
            );
        }
    }
    (coarse, if real.unreliable { Beyond::EndsRun } else { Beyond::HaltsNode })
}

pub(super) fn search(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let real = task.scenario;
    if !task.suits_closure(goal)
        || goal.wanted & !goal.sought == 0
        || !real.has_clocks() && partial_order::hindrance(task.search).is_none()
    {
        return Ok(None);
    }
    let (scenario, beyond) = coarsen(real);
    let has_restarts = real.budget().left(Fault::Restart) > 0;
    // Restarts make many moves reversible, so they are tried even where none was asked for. But a
    // machine's key need only be right for the faults that were.
    let mut restarting = scenario.clone();
    restarting.faults.insert(Fault::Restart, ANY);
    let restarting = (!has_restarts && task.actors().foreign.is_none()).then_some(restarting);
    let is_coarser = !real.unreliable || scenario.budget() != real.budget();
    let questions = Vec::from_iter(restarting.into_iter().chain(is_coarser.then_some(scenario)));
    let is_surely_cheaper = real.unreliable && has_restarts;
    if !questions.is_empty() && !is_surely_cheaper {
        let findings = briefly(task, goal)?;
        if findings.limit.is_none() {
            return Outcome::of(findings, goal.wanted);
        } else if findings.broken() & !goal.sought != 0 {
            return Ok(None);
        }
    }
    questions
        .iter()
        .find_map(|scenario| ask(task, goal, (scenario, beyond)).transpose())
        .transpose()
}

/// Searches one coarser question. It gives nothing if another may do better.
fn ask(
    task: &mut Task,
    goal: Goal,
    (scenario, beyond): (&Scenario, Beyond),
) -> Result<Option<Outcome>, Failure> {
    let (search, real) = (task.search, task.scenario);
    let max_states = if real.unreliable { MAX_STATES } else { MAX_STATES_ON_OTHER_NETWORK };
    let max_states = search.limits.states.map_or(max_states, |limit| limit.min(max_states));
    let meter = Meter::start(search.limits.at_most(max_states));
    // The lookout's random runs are those of the real question.
    let lookout = task.lookout.clone();
    let mut coarse = Task::new(search, task.worker, scenario, &meter);
    let first = Goal { until: Until::AnyBroken, ..goal };
    // A model that misbehaves here need not do so in the real question.
    let Ok(Some((mut space, found))) =
        coarse.by_closure(first, (beyond, max_states * JUDGED_A_STATE), lookout.as_deref())
    else {
        return Ok(None);
    };
    let reads_network = found.seen.read_outages != 0;
    if found.limit.is_some_and(|limit| limit != Limit::States) {
        return Outcome::of(Findings::<TimedMove>::abandoned(found.states as usize), 0);
    } else if found.limit.is_some() || found.broken() & !goal.sought != 0 || reads_network {
        return Ok(None);
    }
    let shown = match real.unreliable {
        true => search_for_evidence(&mut space, (real, task.meter), &found),
        false => sample(&coarse, (real, goal), &found),
    };
    let Some(shown) = shown.ok().filter(|shown| shows_as_much(shown, &found)) else {
        return Ok(None);
    };
    coarse.adopt_closure(goal, &mut space);
    task.reductions = coarse.reductions;
    let has_more =
        |&kind: &Fault| is_widened(kind) && scenario.budget().left(kind) > real.budget().left(kind);
    let widened = faults::all().filter(has_more).collect();
    let technique = Technique::Coarser { network: !real.unreliable, widened };
    task.reductions.insert(0, Applied::Used(technique));
    Outcome::of(Findings { states: found.states, ..shown }, goal.wanted & !found.broken())
}

/// Searches the real question for a few states. If those are all, the search counts as the task's.
fn briefly(task: &mut Task, goal: Goal) -> Result<Findings<TimedMove>, Failure> {
    let meter = Meter::start(task.search.limits.at_most(PATIENCE.get()));
    let mut worker = Worker::new(task.actors(), &task.search.rules.claims, &meter);
    let (findings, reductions) =
        run(&REDUCED[COARSER..], task.search, &mut worker, (task.scenario, goal), &meter)?;
    if findings.limit.is_none() {
        task.reductions = reductions;
        task.worker.learned.extend(worker.learned.into_iter().chain([worker.space.tables]));
    }
    Ok(findings)
}

/// Whether real runs have shown all of the coarser question's that bears on the verdict of an invariant.
pub(super) fn shows_as_much<M>(real: &Findings<M>, coarse: &Findings<()>) -> bool {
    let (seen, wanted) = (real.seen, coarse.seen);
    real.boundary == coarse.boundary
        && (seen.has_leader || !wanted.has_leader && seen.read_leaders == wanted.read_leaders)
}

/// Searches an unreliable network again without its restarts and crashes, until it shows as much.
/// Each `sometimes` is left to the real question, which stops once all are satisfied.
fn search_for_evidence(
    space: &mut Closure,
    (real, meter): (&Scenario, &Meter),
    coarse: &Findings<()>,
) -> Result<Findings<TimedMove>, Stop> {
    let budget = real.budget().faults().filter(|(fault, _)| !is_widened(fault.kind)).collect();
    space.begin_with(budget)?;
    let (mut findings, mut state) = (Findings::default(), 0);
    while !shows_as_much(&findings, coarse)
        && (state as usize) < space.size().min(MAX_STATES_FOR_EVIDENCE)
    {
        meter.allows(0)?;
        space.expand(state, &mut Vec::new())?;
        findings.seen |= space.judge(state, false, !coarse.broken());
        (findings.boundary, state) = (space.boundary(), state + 1);
    }
    Ok(findings)
}

/// Makes random runs of the `real` question, until they show as much and satisfy each `sometimes`
/// that the coarser one does.
pub(super) fn sample(
    task: &Task,
    (real, goal): (&Scenario, Goal),
    coarse: &Findings<()>,
) -> Result<Findings<TimedMove>, Stop> {
    let mut tables = Tables::new(&real.place(task.actors()));
    let mut walk = Walk::new(&mut tables, real, None, task.meter)?;
    let mut odds = Odds::default();
    let mut findings = Findings::default();
    for run in 0..MAX_RUNS.min(RUNS_A_STATE * coarse.states) {
        let (mut moment, mut moves) = (walk.start(), Vec::new());
        for _ in 0..STEPS_A_PAIR * real.n * real.n {
            task.meter.allows(0)?;
            let seen = walk.judge(
                &tables,
                &task.search.rules.claims,
                &moment,
                false,
                goal.wanted & !findings.broken(),
            );
            findings.seen |= seen;
            findings.witnesses.extend(
                members(seen.flagged).map(|property| Witness::new(property, moves.clone(), false)),
            );
            walk.note_boundary(&tables, &moment, &mut findings.boundary);
            if shows_as_much(&findings, coarse) && coarse.broken() & !findings.broken() == 0 {
                return Ok(findings);
            }
            // Ties make for split votes, and faults for new elections.
            let period =
                if real.has_clocks() { moment.longest_window.max(1) } else { real.n * real.n };
            (odds.is_extreme, odds.outage, odds.fault_gap) =
                (run % 4 != 3, period, (run % 2 == 1).then_some(period));
            let Some(next) = walk.choose(&mut tables, &mut moment, &mut odds)? else { break };
            walk.apply(&mut tables, &mut moment, next)?;
            moves.push(next);
        }
    }
    Ok(findings)
}
