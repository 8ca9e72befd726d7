//! The memory that serves one thread for one arrangement after another.

use crate::graph::{DepthFirst, Failure, Findings, Goal};
use crate::meter::Meter;
use crate::network::{Cause, Move, Scenario, Symmetry};
use crate::protocol::{Actors, Claim, Rules};
use crate::system::packed::{Options, PackedActors, Tables};

/// What one thread keeps from one arrangement to the next.
pub(super) struct Worker {
    pub space: PackedActors,
    depth_first: DepthFirst,
    /// The tables of the last arrangement's searches that had their own.
    pub learned: Vec<Tables>,
}

impl Worker {
    pub fn new(actors: &Actors, claims: &[Claim], meter: &Meter) -> Self {
        let (depth_first, learned) = Default::default();
        Self { space: PackedActors::new(actors, claims, meter), depth_first, learned }
    }

    /// Starts afresh for each arrangement on a graph. What was learned of another might be of another
    /// graph, and would bear on which reductions are made.
    pub fn move_to(
        &mut self,
        scenario: &Scenario,
        rules: &Rules,
        meter: &Meter,
    ) -> Result<(), Cause> {
        if scenario.graph().is_some() {
            self.verify(rules, Symmetry::None)?;
            *self = Self::new(&self.space.tables.actors.on(scenario.graph()), &rules.claims, meter);
        }
        Ok(())
    }

    pub fn verify(&mut self, rules: &Rules, symmetry: Symmetry) -> Result<(), Cause> {
        let mut all = [&mut self.space.tables].into_iter().chain(&mut self.learned);
        all.try_for_each(|tables| tables.verify(rules.name, symmetry))
    }

    /// Searches depth-first from the first state that offers a choice, and puts the moves before
    /// that state back into what it finds.
    pub fn depth_first(
        &mut self,
        scenario: &Scenario,
        options: Options,
        goal: Goal,
    ) -> Result<Findings<Move>, Failure> {
        let searched = match self.space.start_at_fork(scenario, options) {
            Ok(()) => self.depth_first.search(&mut self.space, goal),
            Err(stop) => Findings::unstarted(stop),
        };
        let opening = self.space.opening();
        let mut findings = searched.map_err(|failure| match failure {
            Failure::Breach { step, what } => {
                Failure::Breach { step: step + opening.len() as u64, what }
            }
            other => other,
        })?;
        findings.states += opening.len() as u64;
        for witness in &mut findings.witnesses {
            witness.moves.splice(0..0, opening.iter().copied());
        }
        Ok(findings)
    }
}
