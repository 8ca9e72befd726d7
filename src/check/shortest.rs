//! Breadth-first searches of one arrangement, for its shortest violations.

use super::Search;
use super::arrangements::Located;
use super::confirm::Confirmed;
use super::plan::{self, SHORTEST};
use super::worker::Worker;
use crate::graph::{Findings, Goal, Witness};
use crate::meter::{Limits, Meter};
use crate::network::{Cause, Scenario, TimedMove};
use crate::protocol::{Actors, Topology};
use crate::system::{ActorSystem, MAX_TRACED_NODES, TimedSystem};
use std::time::Duration;

/// The most states searched for a shorter trace than the one at hand. A state of a complete network
/// or with clocks costs ten times as much.
const MAX_STATES_FOR_SHORTEST: u64 = 2_000_000;

/// With clocks it takes no more states than the search that found the violation, or this many.
const MIN_ZONES_FOR_SHORTEST: u64 = 5_000;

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
        let mut worker = Worker::new(actors, &self.rules.claims, &meter);
        let search = Self { continues: false, ..self.clone() };
        Some(plan::run(SHORTEST, &search, &mut worker, (scenario, goal), &meter).ok()?.0)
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
        let deadline =
            self.limits.deadline.and_then(|instant| instant.checked_add(Duration::from_secs(1)));
        let limits = Limits { deadline, ..self.limits }.at_most(MAX_STATES_NEAR_START);
        self.widely(actors, scenario, goal, limits).unwrap_or_default().witnesses
    }

    /// Searches a failing arrangement again for its shortest run, and has that confirmed.
    pub(super) fn spell(
        &self,
        actors: &Actors,
        (scenario, mut witness): Located,
        searched: u64,
        is_suspect: bool,
    ) -> Result<Confirmed, Cause> {
        let is_dense = actors.topology == Topology::Complete || scenario.has_clocks();
        let states = MAX_STATES_FOR_SHORTEST / if is_dense { 10 } else { 1 };
        let states = if scenario.has_clocks() {
            searched.clamp(MIN_ZONES_FOR_SHORTEST, states)
        } else {
            states
        };
        let limits = self.limits.at_most(states);
        if !witness.is_shortest
            && !witness.is_continued
            && let Some(mut wide) =
                self.widely(actors, &scenario, self.goal.only(1 << witness.property), limits)
            && let Some(shorter) = wide.witnesses.pop()
        {
            witness = Witness { is_shortest: wide.limit.is_none(), ..shorter };
        }
        self.confirm_timed(actors, scenario, witness, is_suspect)
    }

    /// Has a run confirmed by the reference system that its scenario calls for.
    pub(super) fn confirm_timed(
        &self,
        actors: &Actors,
        scenario: Scenario,
        witness: Witness<TimedMove>,
        is_suspect: bool,
    ) -> Result<Confirmed, Cause> {
        let scenario = Scenario { ignores_boundary: witness.is_continued, ..scenario };
        let system = || ActorSystem::new(actors, &self.rules.claims, &scenario);
        if !scenario.has_clocks() {
            let witness = witness.map(|moves| moves.into_iter().map(|taken| taken.step).collect());
            self.confirm(system, scenario.clone(), &witness, is_suspect)
        } else {
            self.confirm(
                || TimedSystem::new(system(), 1 << witness.property),
                scenario.clone(),
                &witness,
                is_suspect,
            )
        }
    }
}
