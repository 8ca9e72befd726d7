//! The search with the reductions that are learned from the handlers: dead messages, symmetry and
//! saturation.

use super::{Outcome, Task, partial_order};
use crate::check::{Hindrance, Search, Technique};
use crate::graph::{Bounds, Failure, Findings, Goal, Witness};
use crate::meter::Meter;
use crate::network::{Budget, Move, Scenario};
use crate::protocol::{Actors, Topology};
use crate::system::Space;
use crate::system::packed::{Obstacle, PackedActors, ReducedActors};

/// A set of nodes is kept in the bits of a word.
const MAX_NODES: u64 = 32;

/// The most unreduced states that are searched for the loop that follows a run's stem.
const MAX_STATES_FOR_LOOP: u64 = 2_000_000;

impl Search<'_> {
    /// These reductions are learned anew for each arrangement, which pays only where those are large.
    pub(super) fn suits_learning(&self, actors: &Actors) -> bool {
        let is_large = !actors.topology.is_ring() || self.is_lone;
        self.job.reduces() && is_large && self.base.n <= MAX_NODES && !self.base.has_clocks()
    }

    /// Whether shards can share the runs of one arrangement by their first faults. A fault lies on no
    /// cycle, so each state and each component lies in the runs of some shard.
    pub(in crate::check) fn can_split(&self, actors: &Actors) -> bool {
        let search = Self { is_lone: true, ..self.clone() };
        search.suits_learning(actors)
            && partial_order::hindrance(self).is_some()
            && self.base.budget().without_messages() != Budget::default()
            && !self.base.is_unlimited()
            && self.goal.bounds.depth.is_none()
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
                self.explore(&mut real, self.goal.only(1 << property), false).ok()?.findings;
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

/// Notes which of the reductions were made. The seats fell into these `classes`.
fn record(
    task: &mut Task,
    hindrance: Option<Hindrance>,
    (classes, conflict): (Vec<Vec<u32>>, Option<(u32, u32)>),
) {
    let bounds =
        hindrance.or((task.search.goal.bounds != Bounds::NONE).then_some(Hindrance::Bounds));
    task.record(Technique::DeadMessages, bounds);
    if task.actors().topology == Topology::Complete {
        let seats = conflict.map_or(Hindrance::DistinctSeats, |(a, b)| Hindrance::Conflict(a, b));
        let seats = hindrance.or(classes.is_empty().then_some(seats));
        task.record(Technique::Symmetry(classes), seats);
    }
    if task.scenario.unreliable {
        task.record(Technique::Saturation, bounds);
    }
}

pub(super) fn search(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let (search, scenario, actors) = (task.search, task.scenario, &task.actors().clone());
    if !search.suits_learning(actors) {
        return Ok(None);
    }
    let (properties, is_bounded) =
        ((&search.rules.claims[..], goal.wanted), goal.bounds != Bounds::NONE);
    let mut space = match ReducedActors::new(
        actors,
        properties,
        scenario,
        is_bounded,
        search.within_one,
        task.meter,
    ) {
        Ok(space) => space,
        Err(stop) => return Ok(Outcome::untimed(Findings::unstarted(stop)?, 0)),
    };
    // Each time that an assumption proves false, the search starts again with what it has learned.
    let mut searched = 0;
    let findings = loop {
        let mut found = match space.begin() {
            Ok(()) => search.explore(&mut space, goal, false).map(|explored| explored.findings),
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
                record(task, Some(Hindrance::ReadsMessages), Default::default());
                return Ok(None);
            }
            (Ok(findings), _) if findings.limit.is_some() => {
                break Findings { states: searched, ..findings };
            }
            (_, Some(_)) => {}
            // The unreduced search tells in real seats how the model misbehaves.
            (Err(Failure::Breach { .. }), None) => return Ok(None),
            (found, None) => break found?,
        }
    };
    if findings.limit.is_none() {
        space.test_aliases(search.conditions()).map_err(Failure::Conflates)?;
    }
    let (mut witnesses, mut undecided) = (Vec::new(), Vec::new());
    for witness in &findings.witnesses {
        match search.realise(actors, scenario, &mut space, witness) {
            None if findings.limit.is_none() => {
                record(task, Some(Hindrance::Unrealised), Default::default());
                return Ok(None);
            }
            real => witnesses.extend(real),
        }
    }
    for &Witness { property, ref moves, .. } in &findings.undecided {
        let moves = space.realise(moves, property, search.rules.claims[property].kind);
        undecided.extend(moves.map(|moves| Witness::new(property, moves, false)));
    }
    let findings = findings.map(|witness| witness.map(|_| Vec::new()));
    record(task, None, space.classes());
    task.worker.learned = Some(space.into_tables());
    Ok(Outcome::untimed(Findings { witnesses, undecided, ..findings }, goal.wanted))
}
