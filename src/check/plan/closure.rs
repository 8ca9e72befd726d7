//! The search of an unreliable network that does not branch on silent moves.
//! `system/packed/reduced/closure` has the argument for it.

use super::{Outcome, Task};
use crate::check::Technique;
use crate::check::lookout::Lookout;
use crate::graph::{Bounds, Failure, Findings, Goal, Witness};
use crate::protocol::{Kind, mask_where};
use crate::system::packed::{Beyond, Closure, Learning};
use std::cell::RefCell;

impl<'a> Task<'a> {
    /// Whether the reachable local states decide the goal, and may be found by any means.
    pub(super) fn suits_closure(&self, goal: Goal) -> bool {
        self.search.suits_learning(self.actors())
            && goal.bounds == Bounds::NONE
            && goal.wanted & !mask_where(&self.search.rules.claims, Kind::is_reachability) == 0
    }

    /// Searches, unless the search gives up.
    pub(super) fn by_closure(
        &mut self,
        goal: Goal,
        (beyond, max_judged): (Beyond, u64),
        lookout: Option<&RefCell<Lookout>>,
    ) -> Result<Option<(Closure<'a>, Findings<()>)>, Failure> {
        let (search, lessons) = (self.search, self.lessons(goal));
        let Ok(learner) = self.learner(goal.wanted, lessons) else { return Ok(None) };
        let mut space = Closure::new(learner, goal.wanted, beyond, max_judged);
        let explore = |space: &mut Closure| search.explore_watched(space, goal, false, lookout);
        let findings = match self.learn(&mut space, lessons, explore) {
            Ok(Some(explored)) => explored.findings,
            Ok(None) | Err(Failure::Irreducible) => return Ok(None),
            Err(failure) => return Err(failure),
        };
        if findings.limit.is_none() {
            space.test_conditions(self.search.conditions()).map_err(Failure::Conflates)?;
        }
        Ok(Some((space, findings)))
    }

    /// Notes the reductions of a search whose findings stand, and leaves its tables with the worker.
    pub(super) fn adopt_closure(&mut self, goal: Goal, space: &mut Closure<'a>) {
        let lessons = self.lessons(goal);
        self.record_lessons(lessons, Ok(space.learner()));
        self.record(Technique::SilentMoves, None);
        self.return_tables(space.learner(), lessons);
    }
}

pub(super) fn search(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    // A fault on links belongs to no node. It is only here if a condition has asked about links.
    let has_outages = task.scenario.budget().has(|fault| fault.kind.strikes_links());
    if !task.scenario.unreliable
        || task.scenario.has_clocks()
        || has_outages
        || !task.suits_closure(goal)
    {
        return Ok(None);
    }
    let lookout = task.lookout.clone();
    let Some((mut space, findings)) =
        task.by_closure(goal, (Beyond::EndsRun, u64::MAX), lookout.as_deref())?
    else {
        return Ok(None);
    };
    let realise =
        |Witness { property, .. }| Some(Witness::new(property, space.realise(property)?, false));
    let Some(findings) = task.realise(findings, task.lessons(goal), realise) else {
        return Ok(None);
    };
    task.adopt_closure(goal, &mut space);
    Outcome::of(findings, goal.wanted)
}
