//! The searches with clocks.
//!
//! A zone is a set of clock readings. Zones decide all that the reachable states decide, and
//! deadlines, and they show that every run ends if they have no cycle. Any other property about
//! cycles needs a state for each reading, or is left to sampling where those are too many.

use super::{Outcome, Task};
use crate::check::continuation::Unfinished;
use crate::check::lookout::Lookout;
use crate::check::{Explored, Hindrance, Technique};
use crate::graph::{BreadthFirst, Failure, Findings, Goal, Until, Witness};
use crate::network::Move;
use crate::network::TimedMove;
use crate::protocol::{Fault, Kind, Mask, members};
use crate::system::packed::{
    Covering, Deadline, Image, IntegerClocks, Learning, Lessons, Pace, Reduction, Zones,
};
use crate::system::{Label, Space};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

/// If the zones have more whole readings than about this, they are not searched one by one.
/// Where runs meet a bound the verdict rests on sampling anyway, and the limit is lower.
const MAX_READINGS: f64 = 5e6;
const MAX_READINGS_IF_BOUNDED: f64 = 2e5;

/// How a search of zones is reduced.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub lessons: Lessons,
    /// Whether no state may be reached later than it could be.
    pub keeps_depth: bool,
}

impl Task<'_> {
    /// The most that zones can be reduced by, unless that is nothing.
    pub(super) fn most_reduced(&mut self, goal: Goal) -> Option<Setup> {
        // The order of ties sees every message, and a message that is held back has no image.
        let has_reorder = self.scenario.budget().left(Fault::Reorder) > 0;
        if self.scenario.has_unit_schedule() || !self.search.suits_learning(self.actors()) {
            return None;
        }
        let lessons = self.lessons(goal);
        let lessons = Lessons { symmetry: lessons.symmetry && !has_reorder, ..lessons };
        lessons.learns().then_some(Setup { lessons, keeps_depth: goal.bounds.depth.is_some() })
    }

    pub(super) fn least_reduced(&self, keeps_depth: bool) -> Setup {
        Setup {
            lessons: Lessons { postpones_faults: self.postpones_faults, ..Lessons::default() },
            keeps_depth,
        }
    }
}

/// Zones, with dead messages dropped and seats interchanged.
pub(super) fn zones(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let setup = task.scenario.has_clocks().then(|| task.most_reduced(goal)).flatten();
    setup.map_or(Ok(None), |setup| by_zones(task, goal, setup))
}

pub(super) fn plain_zones(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    by_zones(task, goal, task.least_reduced(goal.bounds.depth.is_some()))
}

/// The same, where no state is reached later than it could be.
pub(super) fn shallow_zones(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    by_zones(task, goal, task.least_reduced(true))
}

/// Each deadline has a search of its own, and so have the persistence properties together.
fn by_zones(task: &mut Task, goal: Goal, setup: Setup) -> Result<Option<Outcome>, Failure> {
    let needs_integers = task.hindrance(&Technique::Zones) == Some(Hindrance::Components);
    if !task.scenario.has_clocks() || !task.search.job.reduces() || needs_integers {
        return Ok(None);
    }
    task.record(Technique::Zones, None);
    let (deadlines, persistence) =
        (goal.wanted & task.search.deadlines, goal.wanted & goal.lasting);
    let parts = [goal.wanted & !(deadlines | persistence)].into_iter();
    let parts = parts.chain(members(deadlines).map(|property| 1 << property));
    let mut total = Outcome { findings: Findings::default(), decided: 0 };
    let sampled = if task.search.continues { persistence } else { 0 };
    for wanted in parts.chain([sampled]).filter(|&part| part != 0) {
        let Some(Outcome { findings, decided }) =
            search_part(task, Goal { wanted, ..goal }, setup)?
        else {
            break;
        };
        total.decided |= decided;
        total.findings.join(findings);
        if total.findings.limit.is_some() || goal.is_over(total.findings.broken()) {
            break;
        }
    }
    Ok(Some(total))
}

/// Searches zones for a goal, unless it must give up, and `then` lets the caller look at them.
pub(super) fn search_zones<'a>(
    task: &mut Task<'a>,
    goal: Goal,
    (Setup { lessons, keeps_depth }, deadline): (Setup, Option<Deadline>),
    then: impl FnOnce(
        &mut Task<'a>,
        &mut Zones,
        &BreadthFirst,
        &mut Findings<TimedMove>,
    ) -> Result<(), Failure>,
) -> Result<Option<Findings<TimedMove>>, Failure> {
    let mut zones = match task.learner(goal.wanted, lessons) {
        Ok(learner) => Zones::new(
            learner,
            deadline,
            if keeps_depth { Covering::KeepsDepth } else { Covering::Drops },
        ),
        Err(stop) => return Findings::unstarted(stop).map(Some),
    };
    let keeps_edges = goal.wanted & task.search.endless != 0;
    let lookout = task.lookout.clone();
    let explore = |zones: &mut Zones| {
        let watch = &mut Lookout::watching(lookout.as_deref());
        let (graph, findings) = BreadthFirst::watched(zones, goal, keeps_edges, watch)?;
        Ok(Explored { graph, ..Explored::without_graph(findings) })
    };
    let mut findings = None;
    if let Some(explored) = task.learn(&mut zones, lessons, explore)? {
        let is_shortest = zones.is_shortest() && !lessons.learns();
        let realise = |Witness { property, moves, .. }: Witness<u32>| {
            let stretch = deadline.map(|deadline| deadline.limit + 1);
            let moves =
                zones.realise(moves[0], (stretch, Pace::Earliest), Image::Flagging(property))?;
            Some(Witness::new(property, moves, is_shortest))
        };
        findings = task.realise(explored.findings, lessons, realise);
        if let Some(findings) = &mut findings {
            then(task, &mut zones, &explored.graph, findings)?;
            if lessons.learns() {
                task.record_lessons(lessons, Ok(zones.learner()));
            }
        }
    }
    task.return_tables(zones.learner(), lessons);
    Ok(findings)
}

/// The runs to the zones that meet a bound while a deadline's condition is false, with as much of the
/// deadline used up as can be. Its clock may be stopped there, by a fault that has yet to end.
pub(super) fn runs_to_bounds<'z>(
    zones: &'z mut Zones,
    graph: &BreadthFirst,
) -> impl Iterator<Item = Option<Vec<TimedMove>>> + 'z {
    let mut bounded = zones.uncovered();
    bounded.retain(|&zone| graph.meets_bound(zones, zone) && zones.is_condition_false(zone));
    bounded.into_iter().map(|zone| {
        let stretch = zones.stretch(zone).filter(|_| zones.is_beyond(zone));
        let mut moves = zones.realise(zone, (stretch, Pace::Earliest), Image::Same)?;
        moves.pop_if(|last| last.step == Move::Wait);
        Some(moves)
    })
}

fn search_part(task: &mut Task, goal: Goal, mut setup: Setup) -> Result<Option<Outcome>, Failure> {
    let (claims, actors) = (&task.search.rules.claims, &task.actors().clone());
    let first = goal.wanted.trailing_zeros() as usize;
    let deadline = claims[first].kind.is_deadline().then(|| Deadline::of(claims, first));
    // Whether a deadline is running must be the same in every image of a state.
    setup.lessons.symmetry &= claims[first].kind != Kind::Within;
    let (persistence, mut undecided) = (goal.wanted & goal.lasting, 0);
    let until = if persistence == 0 { goal.until } else { Until::Exhausted };
    let findings = search_zones(
        task,
        Goal { until, ..goal },
        (setup, deadline),
        |task, zones, graph, findings| {
            let endless = goal.wanted & task.search.endless;
            if findings.limit.is_some() {
                Ok(())
            } else if deadline.is_some() {
                let mut runs = runs_to_bounds(zones, graph).peekable();
                let unfinished = runs.peek().map(|_| task.unfinished(actors));
                unfinished.map_or(Ok(()), |unfinished| unfinished.judge(first, &mut runs, findings))
            } else if persistence != 0
                && task.search.wanted_goal(goal).is_none()
                && zones.readings()
                    > if findings.boundary.is_some() {
                        MAX_READINGS_IF_BOUNDED
                    } else {
                        MAX_READINGS
                    }
            {
                sample(task.unfinished(actors), zones, persistence, findings)
            } else {
                let loops =
                    endless != 0 && graph.has_cycle(|label| label != Label::Fault, |_| true);
                undecided = if loops { endless } else { persistence };
                Ok(())
            }
        },
    )?;
    if findings.is_some() && undecided != 0 && undecided == goal.wanted {
        task.record(Technique::Zones, Some(Hindrance::Components));
    }
    Ok(findings.map(|findings| Outcome { findings, decided: goal.wanted & !undecided }))
}

/// Continues the run to each zone: at its earliest timing, at its latest, and at a random one.
fn sample(
    unfinished: Unfinished,
    zones: &mut Zones,
    persistence: Mask,
    findings: &mut Findings<TimedMove>,
) -> Result<(), Failure> {
    let (uncovered, mut rngs) = (zones.uncovered(), [1, 2].map(Pcg64Mcg::seed_from_u64));
    for property in members(persistence) {
        findings.unsettled |= 1 << property;
        let samples = uncovered.iter().flat_map(|&zone| (0..3).map(move |pace| (zone, pace)));
        let mut runs = samples.map(|(zone, pace)| {
            let [times, images] = &mut rngs;
            let pace = [Pace::Earliest, Pace::Latest, Pace::Random(times)].into_iter().nth(pace)?;
            zones.realise(zone, (None, pace), Image::Random(images))
        });
        unfinished.judge(property, &mut runs, findings)?;
    }
    Ok(())
}

/// A state for each reading of the clocks.
pub(super) fn integers(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    if !task.scenario.has_clocks() {
        return Ok(None);
    }
    task.reductions.clear();
    task.record(Technique::Zones, Some(Hindrance::Components));
    let (options, actors, deadlines) =
        (task.options(Reduction::None), task.actors().clone(), goal.wanted & task.search.deadlines);
    let parts = [(goal.wanted & !deadlines, None)].into_iter().filter(|&(wanted, _)| wanted != 0);
    let timed = members(deadlines)
        .map(|property| (1 << property, Some(Deadline::of(&task.search.rules.claims, property))));
    let (unfinished, mut total) = (task.unfinished(&actors), Findings::default());
    for (wanted, deadline) in Vec::from_iter(parts.chain(timed)) {
        let findings =
            match IntegerClocks::start(&mut task.worker.space, task.scenario, options, deadline) {
                Ok(mut space) => unfinished.explore(
                    &mut space,
                    Goal { wanted, ..goal },
                    task.lookout.as_deref(),
                )?,
                Err(stop) => Findings::unstarted(stop)?,
            };
        task.test_conditions(&findings)?;
        total.join(findings);
        if total.limit.is_some() || goal.is_over(total.broken()) {
            break;
        }
    }
    Ok(Some(Outcome { findings: total, decided: goal.wanted }))
}
