//! The longest time for which no one leader serves.
//!
//! A search of zones for the deadline `leader-in-time` gives the longest stretch, if that is within
//! the deadline. So the deadline is raised until it holds, or until the run that misses it shows
//! that it could miss any.

use super::Task;
use super::clocks::{runs_to_bounds, search_zones};
use crate::check::confirm::Confirmed;
use crate::check::continuation::Continuations;
use crate::check::worker::Worker;
use crate::check::{Search, WorstCase};
use crate::graph::{Failure, Findings, Goal, Witness};
use crate::meter::Meter;
use crate::network::{Arrangements, Cause, Move, Scenario, Symmetry, TimedMove};
use crate::protocol::Actors;
use crate::system::packed::{Deadline, Image, Pace, Tables, Walk};
use crate::system::{ActorSystem, TimedSystem};
use rustc_hash::FxHashMap;

/// The first deadline that is tried, the factor by which it is raised, and the last.
const FIRST_LIMIT: u64 = 1 << 10;
const FACTOR: u64 = 16;
const LAST_LIMIT: u64 = 1 << 42;

/// The longest stretch of one arrangement.
#[derive(Default)]
struct Longest {
    pips: u64,
    /// Whether the run that has it could go on so for ever.
    is_endless: bool,
    /// That run, which misses a deadline of one pip less.
    run: Option<Witness<TimedMove>>,
}

impl Search<'_> {
    /// The worst case of all arrangements.
    pub(in crate::check) fn worst_case(&self, actors: &Actors) -> Result<WorstCase, Cause> {
        let all = Arrangements::of(self.rules, self.base.clone(), Symmetry::None);
        let (meter, mut total) = (Meter::start(self.limits), Findings::default());
        let (mut worst, mut place) = (Longest::default(), self.base.clone());
        for scenario in (0..all.count()).map(|number| all.get(number)) {
            let within_one = (self.within_one.0, self.pool.threads());
            let search = Self { is_lone: all.count() == 1, within_one, ..self.clone() };
            let (longest, findings) = search
                .longest(actors, &scenario, &meter)
                .map_err(|why| self.blame(&scenario, why))?;
            total.join(findings);
            if (longest.is_endless, longest.pips) > (worst.is_endless, worst.pips) {
                (worst, place) = (longest, scenario);
            }
            if worst.is_endless || total.limit.is_some() {
                break;
            }
        }
        let tested = self.rules.test_key(self.base.n, Some(self.limits))?;
        total.limit = total.limit.or(tested.err());
        let mut run = None;
        if let Some(witness) = worst.run {
            let scenario = Scenario {
                deadline: Some(worst.pips - 1),
                ignores_boundary: witness.is_continued,
                ..place
            };
            let rules = self.rules.clone().with_deadline(scenario.deadline);
            let system = || {
                TimedSystem::new(
                    ActorSystem::new(actors, &rules.claims, &scenario),
                    1 << witness.property,
                )
            };
            let confirmed = Search { rules: &rules, ..self.clone() }.confirm(
                system,
                scenario.clone(),
                &witness,
                false,
            )?;
            run = if let Confirmed::Spelled(trace) = confirmed { Some(*trace) } else { None };
        }
        let is_complete = total.limit.is_none() && total.boundary.is_none() && !total.is_bounded;
        Ok(WorstCase {
            time: (!worst.is_endless).then_some(worst.pips),
            exact: worst.is_endless || is_complete && worst.pips <= LAST_LIMIT,
            limit: total.limit.filter(|_| !worst.is_endless),
            trace: None,
            run,
        })
    }

    fn longest(
        &self,
        actors: &Actors,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<(Longest, Findings<TimedMove>), Failure> {
        let (mut limit, mut known) = (FIRST_LIMIT, Longest::default());
        loop {
            let rules = self.rules.clone().with_deadline(Some(limit));
            let deadline = Deadline::of(&rules.claims, rules.claims.len() - 1);
            let goal = Goal { sought: 0, lasting: 0, ..self.goal.only(1 << deadline.property) };
            let search =
                Search { rules: &rules, goal, deadlines: goal.wanted, endless: 0, ..self.clone() };
            let mut worker = Worker::new(actors, &rules.claims, meter);
            let mut task = Task::new(&search, &mut worker, scenario, meter);
            let (mut findings, within) = search_once(&mut task, deadline)?;
            let Some(missed) = findings.witnesses.pop() else {
                return Ok((if within.pips > known.pips { within } else { known }, findings));
            };
            let is_endless = can_go_on(actors, scenario, &missed, (limit, meter));
            known = Longest { pips: limit + 1, is_endless, run: Some(missed) };
            if is_endless || limit >= LAST_LIMIT || findings.limit.is_some() {
                return Ok((known, findings));
            }
            limit *= FACTOR;
        }
    }
}

/// Searches for one deadline. If no run misses it, this also gives the longest stretch.
fn search_once(
    task: &mut Task,
    deadline: Deadline,
) -> Result<(Findings<TimedMove>, Longest), Failure> {
    let (goal, actors, mut longest) = (task.search.goal, task.actors().clone(), Longest::default());
    let setups = [task.most_reduced(goal), Some(task.least_reduced(goal.bounds.depth.is_some()))];
    for setup in setups.into_iter().flatten() {
        let findings =
            search_zones(task, goal, (setup, Some(deadline)), |task, zones, graph, findings| {
                let stretches = zones
                    .uncovered()
                    .into_iter()
                    .filter_map(|zone| Some((zones.stretch(zone)?, !zone)));
                let Some((pips, zone)) =
                    stretches.max().filter(|&(pips, _)| (1..=deadline.limit).contains(&pips))
                else {
                    return Ok(());
                };
                let moves = zones.realise(!zone, (Some(pips), Pace::Earliest), Image::Same);
                longest = Longest {
                    pips,
                    is_endless: false,
                    run: moves.map(|moves| Witness::new(deadline.property, moves, false)),
                };
                let claims = (&task.search.rules.claims[..], deadline.property);
                if findings.limit.is_none()
                    && findings.witnesses.is_empty()
                    && let Ok(mut continuations) =
                        Continuations::new(&actors, claims, task.scenario, task.meter)
                {
                    continuations.judge(&mut runs_to_bounds(zones, graph), findings);
                    if let Some((left, moves)) =
                        continuations.closest.filter(|(left, _)| deadline.limit + 1 - left > pips)
                    {
                        longest = Longest {
                            pips: deadline.limit + 1 - left,
                            is_endless: false,
                            run: Some(cut_short(deadline.property, moves)),
                        };
                    }
                }
                Ok(())
            })?;
        if let Some(findings) = findings {
            return Ok((findings, longest));
        }
    }
    Err(Failure::Irreducible)
}

/// A continued run without its last move, which ends the stretch, but with the wait before that.
fn cut_short(property: usize, mut moves: Vec<TimedMove>) -> Witness<TimedMove> {
    let wait = moves.pop().map_or(0, |last| last.wait);
    moves.extend((wait > 0).then_some(TimedMove { wait, step: Move::Wait }));
    Witness { is_continued: true, ..Witness::new(property, moves, false) }
}

/// Whether a run that has `missed` a deadline could miss any: at its end nothing need happen, or its
/// last stretch comes back to a state after some time.
fn can_go_on(
    actors: &Actors,
    scenario: &Scenario,
    missed: &Witness<TimedMove>,
    (limit, meter): (u64, &Meter),
) -> bool {
    let scenario = Scenario { ignores_boundary: missed.is_continued, ..scenario.clone() };
    let mut tables = Tables::new(&scenario.place(actors));
    let Ok(mut walk) = Walk::new(&mut tables, &scenario, None, meter) else { return false };
    let end: u64 = missed.moves.iter().map(|timed| timed.wait).sum();
    let (mut moment, mut seen) = (walk.start(), FxHashMap::default());
    for &step in &missed.moves {
        if walk.make(&mut tables, &mut moment, step).is_none() {
            return false;
        }
        let is_in_stretch = moment.now + limit >= end && step.step != Move::Wait;
        if is_in_stretch && *seen.entry(moment.fingerprint()).or_insert(moment.now) < moment.now {
            return true;
        }
    }
    walk.can_idle(&tables, &moment)
}
