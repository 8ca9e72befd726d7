//! Asks a coarser question with clocks: each state keeps one zone, the convex hull of all its zones.
//!
//! Nodes that poll give a state thousands of zones, which differ in the phases of their timers. The
//! hull forgets those, and keeps each bound on the difference of two clocks that is true of them all.
//! That is what a lease rests on. Every real state is reached, so an invariant that is not broken here
//! holds. As with [the other coarser question](super::coarser), nothing that is reached carries over.
//! That one goes first, and answers a real question that turns out to be small.

use super::coarser::{sample, shows_as_much};
use super::{Outcome, Task};
use crate::check::lookout::Lookout;
use crate::check::{Explored, Technique};
use crate::graph::{BreadthFirst, Failure, Findings, Goal, Milestone, Until};
use crate::meter::Limit;
use crate::network::TimedMove;
use crate::system::packed::{Covering, Learning, Zones};

/// A hull may let a node send faster than it can. The attempt gives up at a channel with more messages
/// than this, or after so many states.
const MAX_IN_FLIGHT: usize = 16;
const MAX_STATES: u64 = 20_000_000;

pub(super) fn search(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let suits =
        task.scenario.has_clocks() && task.suits_closure(goal) && goal.wanted & !goal.sought != 0;
    let Some(lessons) = suits.then(|| task.most_reduced(goal)).flatten().map(|setup| setup.lessons)
    else {
        return Ok(None);
    };
    let Ok(learner) = task.learner(goal.wanted, lessons) else { return Ok(None) };
    let (mut hulls, lookout) = (Zones::new(learner, None, Covering::Merges), task.lookout.clone());
    let explore = |hulls: &mut Zones| {
        let mut lookout = Lookout::watching(lookout.as_deref());
        let watch = &mut |milestone: Milestone| {
            let is_hopeless =
                milestone.longest_channel > MAX_IN_FLIGHT || milestone.states > MAX_STATES;
            if is_hopeless { Err(Limit::States) } else { lookout(milestone) }
        };
        let first = Goal { until: Until::AnyBroken, ..goal };
        Ok(Explored::without_graph(BreadthFirst::watched(hulls, first, false, watch)?.1))
    };
    // A model that misbehaves here need not do so in a real run.
    let Ok(Some(explored)) = task.learn(&mut hulls, lessons, explore) else { return Ok(None) };
    let found = explored.findings.filter_map(|witness| Some(witness.map(|_| Vec::new())));
    if found.limit.is_some() || found.broken() & !goal.sought != 0 {
        return Outcome::of(Findings::<TimedMove>::abandoned(found.states as usize), 0);
    }
    let shown = sample(task, (task.scenario, goal), &found);
    let Some(mut shown) = shown.ok().filter(|shown| shows_as_much(shown, &found)) else {
        return Ok(None);
    };
    shown.seen.read_messages |= found.seen.read_messages;
    task.record(Technique::Hulls, None);
    task.record_lessons(lessons, Ok(hulls.learner()));
    task.return_tables(hulls.learner(), lessons);
    Outcome::of(Findings { states: found.states, ..shown }, goal.wanted & !found.broken())
}
