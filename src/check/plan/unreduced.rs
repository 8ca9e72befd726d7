//! The searches without clocks that leave out no state.

use super::{Outcome, Task};
use crate::check::{Hindrance, Technique};
use crate::graph::{Bounds, Failure, Findings, Goal};
use crate::network::Move;
use crate::system::Space;
use crate::system::packed::Reduction;

/// Keeps no edges, and so gives up at the first cycle.
pub(super) fn depth_first(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let has_cycle = task.hindrance(&Technique::PartialOrder) == Some(Hindrance::Behaviour);
    if has_cycle
        || goal.wanted & goal.lasting != 0
        || goal.bounds != Bounds::NONE
        || task.scenario.unreliable
    {
        return Ok(None);
    }
    let options = task.options(Reduction::None);
    match task.worker.depth_first(task.scenario, options, goal) {
        Err(Failure::Irreducible) => {
            Outcome::of(Findings::<Move>::abandoned(task.worker.space.size()), 0)
        }
        findings => {
            let findings = findings?;
            task.test_conditions(&findings)?;
            Outcome::of(findings, goal.wanted)
        }
    }
}

pub(super) fn breadth_first(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let (options, actors) = (task.options(Reduction::None), task.actors().clone());
    let findings = match task.worker.space.start(task.scenario, options) {
        Ok(()) => task.unfinished(&actors).explore(
            &mut task.worker.space,
            goal,
            task.lookout.as_deref(),
        )?,
        Err(stop) => Findings::unstarted(stop)?,
    };
    task.test_conditions(&findings)?;
    Outcome::of(findings, goal.wanted)
}
