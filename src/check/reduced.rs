//! The search of one arrangement with dead messages dropped, symmetry and saturation.

use super::actors::Worker;
use super::{Applied, Hindrance, Search, Technique};
use crate::graph::{Bounds, Failure, Findings, Witness};
use crate::meter::Meter;
use crate::network::{Budget, Move, Scenario, Timing};
use crate::protocol::{Actors, Topology};
use crate::system::Space;
use crate::system::packed::{Obstacle, PackedActors, Plan, ReducedActors};

/// A set of nodes is kept in the bits of a word.
const MAX_NODES: u64 = 32;

/// The most unreduced states that are searched for the loop that follows a run's stem.
const MAX_STATES_FOR_LOOP: u64 = 2_000_000;

/// What a reduced search found, unless it does not stand, and which reductions it could make.
type Attempt = (Option<Findings<Move>>, Vec<Applied>);

impl Search<'_> {
    /// These reductions are learned anew for each arrangement, which pays only where those are large.
    pub(super) fn suits_reduced(&self, actors: &Actors) -> bool {
        let is_large = !actors.topology.is_ring() || self.is_lone;
        self.job.reduces()
            && is_large
            && self.base.n <= MAX_NODES
            && self.base.timing == Timing::Any
    }

    /// Whether shards can share the runs of one arrangement by their first faults. A fault lies on no
    /// cycle, so each state and each component lies in the runs of some shard.
    pub(super) fn can_split(&self, actors: &Actors) -> bool {
        let search = Self { is_lone: true, ..self.clone() };
        search.suits_reduced(actors)
            && self.against_partial_order().is_some()
            && self.base.budget().without_messages() != Budget::default()
            && !self.base.is_unlimited()
            && self.goal.bounds.depth.is_none()
    }

    pub(super) fn reduced(
        &self,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Attempt, Failure> {
        let actors = &worker.space.tables.actors;
        let is_bounded = self.goal.bounds != Bounds::NONE;
        let (sorts, saturates) =
            (actors.topology == Topology::Complete, scenario.unreliable && !is_bounded);
        let plan =
            Plan { drops_dead: !is_bounded, sorts, saturates, postpones_faults: !is_bounded };
        let applied = |hindrance: Option<Hindrance>,
                       (classes, conflict): (Vec<_>, Option<(u32, u32)>)| {
            let bounds = hindrance.or(is_bounded.then_some(Hindrance::Bounds));
            let seats =
                conflict.map_or(Hindrance::DistinctSeats, |(a, b)| Hindrance::Conflict(a, b));
            let seats = hindrance.or(classes.is_empty().then_some(seats));
            let mut all = vec![Applied::unless(Technique::DeadMessages, bounds)];
            all.extend(sorts.then(|| Applied::unless(Technique::Symmetry(classes), seats)));
            all.extend(scenario.unreliable.then(|| Applied::unless(Technique::Saturation, bounds)));
            all
        };
        let properties = (&self.rules.claims[..], self.goal.wanted);
        let mut space =
            match ReducedActors::new(actors, properties, scenario, plan, self.within_one, meter) {
                Ok(space) => space,
                Err(stop) => return Ok((Some(Findings::unstarted(stop)?), Vec::new())),
            };
        let mut searched = 0;
        let findings = loop {
            let mut found = match space.begin() {
                Ok(()) => self.survey(&mut space, self.goal, false).map(|survey| survey.findings),
                Err(stop) => Findings::unstarted(stop),
            };
            searched = searched.max(space.size() as u64);
            if let (Ok(findings @ Findings { limit: None, .. }), Err(stop)) =
                (&mut found, space.validate())
            {
                findings.limit = Failure::sift(stop, 0).ok();
            }
            match (found, space.obstacle()) {
                (_, Some(Obstacle::ReadsMessages)) => {
                    return Ok((None, applied(Some(Hindrance::ReadsMessages), Default::default())));
                }
                (Ok(findings), _) if findings.limit.is_some() => {
                    break Findings { states: searched, ..findings };
                }
                (_, Some(_)) => {}
                // The unreduced search tells in real seats how the model misbehaves.
                (Err(Failure::Breach { .. }), None) => return Ok((None, Vec::new())),
                (found, None) => break found?,
            }
        };
        if findings.limit.is_none() {
            space.test_aliases(self.conditions()).map_err(Failure::Conflates)?;
        }
        let (mut witnesses, mut undecided) = (Vec::new(), Vec::new());
        for witness in &findings.witnesses {
            match self.realise(actors, scenario, &mut space, witness) {
                None if findings.limit.is_none() => {
                    return Ok((None, applied(Some(Hindrance::Unrealised), Default::default())));
                }
                real => witnesses.extend(real),
            }
        }
        for Witness { property, moves, .. } in &findings.undecided {
            undecided.extend(
                space
                    .realise(moves, *property, self.rules.claims[*property].kind)
                    .map(|it| Witness::new(*property, it, false)),
            );
        }
        let findings = findings.map(|witness| witness.map(|_| Vec::new()));
        let applied = applied(None, space.classes());
        worker.learned = Some(space.into_tables());
        Ok((Some(Findings { witnesses, undecided, ..findings }), applied))
    }

    /// A reduced run as a real one. A loop is looked for anew from the end of its stem, as a reduced
    /// one may close only up to symmetry and dead messages.
    fn realise(
        &self,
        actors: &Actors,
        scenario: &Scenario,
        space: &mut ReducedActors,
        witness: &Witness<(u32, usize)>,
    ) -> Option<Witness<Move>> {
        let (property, path) =
            (witness.property, &witness.moves[..witness.stem.unwrap_or(witness.moves.len())]);
        let moves = space.realise(path, property, self.rules.claims[property].kind)?;
        if (self.endless | self.goal.lasting) >> property & 1 == 0 {
            let is_shortest = moves.len() == path.len() && self.within_one.0.of == 1;
            return Some(Witness::new(property, moves, is_shortest));
        }
        let sizes = std::iter::successors(Some(2_000), |size| Some(size * 10));
        for size in sizes.take_while(|&size| size <= MAX_STATES_FOR_LOOP) {
            let meter = Meter::start(self.limits.at_most(size));
            let mut real = PackedActors::new(actors, &self.rules.claims, &meter);
            real.start_after(scenario, &moves).ok()?;
            let mut findings =
                self.survey(&mut real, self.goal.only(1 << property), false).ok()?.findings;
            if let Some(rest) = findings.witnesses.pop() {
                let stem = rest.stem.map(|stem| moves.len() + stem);
                return Some(Witness {
                    stem,
                    ..Witness::new(property, [moves, rest.moves].concat(), false)
                });
            }
            findings.limit?;
        }
        None
    }
}
