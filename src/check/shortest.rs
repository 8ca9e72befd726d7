//! Breadth-first searches of one arrangement, for its shortest violations.

use super::Search;
use super::actors::at_once;
use super::confirm::Confirmed;
use crate::graph::{Findings, Goal, Witness};
use crate::meter::{Limits, Meter};
use crate::network::{Cause, Scenario, TimedMove, Timing};
use crate::protocol::{Actors, Kind, Topology, mask_where};
use crate::system::packed::{PackedActors, Reduction};
use crate::system::{ActorSystem, MAX_TRACED_NODES, TimedSystem};
use std::time::Duration;

/// The most states searched for a shorter trace than the one at hand. A state of a complete network
/// or with clocks costs ten times as much.
const MAX_STATES_FOR_SHORTEST: u64 = 2_000_000;

const MAX_STATES_NEAR_START: u64 = 20_000;

impl Search<'_> {
    /// Searches one arrangement breadth-first and unreduced, within `limits` for each 16 nodes.
    fn widely(
        &self,
        actors: &Actors,
        scenario: &Scenario,
        goal: Goal,
        limits: Limits,
    ) -> Option<Findings<TimedMove>> {
        let states = limits.states.map(|states| states / scenario.n.div_ceil(16));
        let meter = Meter::start(Limits { states, ..limits });
        let mut space = PackedActors::new(actors, &self.rules.claims, &meter);
        let sees_no_message = |kind: Kind| kind.is_at_end() || !kind.has_condition();
        space.postpones_faults = self.may_postpone_faults(actors)
            && goal.wanted & !mask_where(&self.rules.claims, sees_no_message) == 0;
        if scenario.timing != Timing::Any {
            return self.timed(&mut space, scenario, goal, true, &meter).ok().map(|it| it.0);
        }
        space.start(scenario, Reduction::None).ok()?;
        Some(at_once(self.survey(&mut space, goal, false).ok()?.findings))
    }

    /// The violations that a brief search finds. It may go a second past the limit on time.
    pub(super) fn near_start(
        &self,
        actors: &Actors,
        scenario: &Scenario,
        goal: Goal,
    ) -> Vec<Witness<TimedMove>> {
        if scenario.n > MAX_TRACED_NODES {
            return Vec::new();
        }
        let deadline = self.limits.deadline.and_then(|it| it.checked_add(Duration::from_secs(1)));
        let limits = Limits { deadline, ..self.limits }.at_most(MAX_STATES_NEAR_START);
        self.widely(actors, scenario, goal, limits).unwrap_or_default().witnesses
    }

    /// Searches a failing arrangement again for its shortest run, and has that confirmed.
    pub(super) fn spell(
        &self,
        actors: &Actors,
        scenario: Scenario,
        mut witness: Witness<TimedMove>,
        is_undecided: bool,
    ) -> Result<Confirmed, Cause> {
        let is_dense = actors.topology == Topology::Complete || scenario.timing != Timing::Any;
        let states = MAX_STATES_FOR_SHORTEST / if is_dense { 10 } else { 1 };
        let limits = self.limits.at_most(states);
        if !witness.is_shortest
            && !is_undecided
            && let Some(mut wide) =
                self.widely(actors, &scenario, self.goal.only(1 << witness.property), limits)
            && let Some(shorter) = wide.witnesses.pop()
        {
            witness = Witness { is_shortest: wide.limit.is_none(), ..shorter };
        }
        let system = || ActorSystem::new(actors, &self.rules.claims, &scenario);
        if scenario.timing == Timing::Any {
            let witness = witness.map(|moves| moves.into_iter().map(|it| it.step).collect());
            self.confirm(system, scenario.clone(), &witness, is_undecided)
        } else {
            self.confirm(|| TimedSystem::new(system()), scenario.clone(), &witness, is_undecided)
        }
    }
}
