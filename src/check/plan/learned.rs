//! The search with the reductions that are learned from the handlers: dead messages and symmetry.

use super::{Outcome, Task, partial_order};
use crate::check::Explored;
use crate::check::{Hindrance, Search, Technique};
use crate::graph::{Bounds, Failure, Findings, Goal, Witness};
use crate::meter::Meter;
use crate::network::{Budget, Move, Scenario, TimedMove};
use crate::protocol::{Actors, Mask, Topology, members};
use crate::system::Stop;
use crate::system::packed::{
    Image, Learner, Learning, Lessons, Obstacle, PackedActors, ReducedActors, Tables,
};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

/// A set of nodes is kept in the bits of a word.
const MAX_NODES: u64 = 32;

/// The most unreduced states that are searched for the loop that follows a run's stem.
const MAX_STATES_FOR_LOOP: u64 = 2_000_000;

impl Search<'_> {
    /// These reductions are learned anew for each arrangement, which pays only where those are large.
    pub(in crate::check) fn suits_learning(&self, actors: &Actors) -> bool {
        let is_large = !actors.topology.is_ring() || self.is_lone;
        self.job.reduces()
            && self.wanted_goal(self.goal).is_none()
            && is_large
            && self.base.n <= MAX_NODES
    }

    /// Whether shards can share the runs of one arrangement by their first faults. A fault lies on no
    /// cycle, so each state and each component lies in the runs of some shard.
    pub(in crate::check) fn can_split(&self, actors: &Actors) -> bool {
        let search = Self { is_lone: true, ..self.clone() };
        search.suits_learning(actors)
            && !self.base.has_clocks()
            && !self.base.unreliable
            && partial_order::hindrance(self).is_some()
            && self.base.budget().without_messages() != Budget::default()
            && !self.base.is_unlimited()
            && self.goal.bounds.depth.is_none()
    }
}

impl<'a> Task<'a> {
    /// The reductions that suit the arrangement, whichever space makes them.
    pub(super) fn lessons(&self, goal: Goal) -> Lessons {
        Lessons {
            dead_messages: goal.bounds == Bounds::NONE,
            states_before_forecasts: super::coarser::PATIENCE.get(),
            symmetry: self.actors().topology == Topology::Complete,
            postpones_faults: self.postpones_faults,
        }
    }

    /// A learner for the properties in `wanted`. One that has something to learn starts with tables
    /// of its own, and any other borrows the worker's, until [`Self::return_tables`].
    pub(super) fn learner(&mut self, wanted: Mask, lessons: Lessons) -> Result<Learner<'a>, Stop> {
        let mut tables = Tables::new(&self.scenario.place(self.actors()));
        if !lessons.learns() {
            std::mem::swap(&mut tables, &mut self.worker.space.tables);
        }
        let (search, threads) = (self.search, self.search.within_one.1);
        Learner::new(
            tables,
            (&search.rules.claims, wanted),
            self.scenario,
            (lessons, threads),
            self.meter,
        )
    }

    /// Leaves a learner's tables with the worker, which holds them to the arrangement's symmetries.
    pub(super) fn return_tables(&mut self, learner: &mut Learner, lessons: Lessons) {
        match lessons.learns() {
            true => self.worker.learned.push(learner.take_tables()),
            false => self.worker.space.tables = learner.take_tables(),
        }
    }

    /// Notes which of the `lessons` were learned, or what kept them all from it.
    pub(super) fn record_lessons(
        &mut self,
        lessons: Lessons,
        learner: Result<&Learner, Hindrance>,
    ) {
        let hindrance = learner.err();
        let bounds = hindrance.or((!lessons.dead_messages).then_some(Hindrance::Bounds));
        self.record(Technique::DeadMessages, bounds);
        if self.actors().topology == Topology::Complete {
            let (classes, conflict) = learner.map(Learner::classes).unwrap_or_default();
            let why = match conflict {
                Some((a, b)) => Hindrance::Conflict(a, b),
                None if !lessons.symmetry || learner.is_ok_and(Learner::reads_outages) => {
                    Hindrance::ReadsSeats
                }
                None => Hindrance::DistinctSeats,
            };
            let seats = hindrance.or(classes.is_empty().then_some(why));
            self.record(Technique::Symmetry(classes), seats);
        }
    }

    /// Searches a space until all that its learner assumes has stood to the end. Each time that an
    /// assumption proves false, the search starts again with what it has learned. It gives nothing
    /// if a search without these reductions is needed.
    pub(super) fn learn<S: Learning<'a>>(
        &mut self,
        space: &mut S,
        lessons: Lessons,
        mut explore: impl FnMut(&mut S) -> Result<Explored<S::Move>, Failure>,
    ) -> Result<Option<Explored<S::Move>>, Failure> {
        let mut searched = 0;
        let explored = loop {
            let mut found = match space.begin() {
                Ok(()) => explore(space),
                Err(stop) => Findings::unstarted(stop).map(Explored::without_graph),
            };
            searched = searched.max(space.size() as u64);
            if let (Ok(Explored { findings, .. }), Err(stop)) =
                (&mut found, space.learner().validate())
            {
                findings.limit = findings.limit.or(Failure::sift(stop, 0).ok());
            }
            match (found, space.learner().obstacle()) {
                (_, Some(Obstacle::ReadsMessages)) => {
                    self.record_lessons(lessons, Err(Hindrance::ReadsMessages));
                    return Ok(None);
                }
                (Ok(mut explored), _) if explored.findings.limit.is_some() => {
                    explored.findings.states = searched;
                    break explored;
                }
                (_, Some(_)) => {
                    #[cfg(test)]
                    crate::check::tests::HAS_STARTED_AGAIN.set(true);
                }
                // A search without them tells in real seats how the model misbehaves. A panic
                // gets a search of its own, whose run is made in real seats.
                (Err(Failure::Breach { what, .. }), None)
                    if lessons.learns() && !what.is_panic() =>
                {
                    return Ok(None);
                }
                (found, None) => break found?,
            }
        };
        if explored.findings.limit.is_none() {
            space.learner().test_aliases(self.search.conditions()).map_err(Failure::Conflates)?;
        }
        space.learner().end_search();
        Ok(Some(explored))
    }

    /// The same findings with real runs. There are none if a complete search has found a run that
    /// cannot be made without its reductions.
    pub(super) fn realise<M>(
        &mut self,
        findings: Findings<M>,
        lessons: Lessons,
        realise: impl FnMut(Witness<M>) -> Option<Witness<TimedMove>>,
    ) -> Option<Findings<TimedMove>> {
        let (broken, real) = (findings.broken(), findings.filter_map(realise));
        if real.broken() != broken && real.limit.is_none() {
            self.record_lessons(lessons, Err(Hindrance::Unrealised));
            return None;
        }
        Some(real)
    }
}

pub(super) fn search(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let (search, actors) = (task.search, &task.actors().clone());
    if !search.suits_learning(actors) || task.scenario.has_clocks() {
        return Ok(None);
    }
    let (lessons, lookout) = (task.lessons(goal), task.lookout.clone());
    let mut space = match task.learner(goal.wanted, lessons) {
        Ok(learner) => ReducedActors::new(learner, search.within_one.0),
        Err(stop) => return Outcome::of(Findings::<Move>::unstarted(stop)?, 0),
    };
    let explored = task.learn(&mut space, lessons, |space| {
        search.explore_watched(space, goal, false, lookout.as_deref())
    })?;
    let Some(Explored { graph, findings, frontier, .. }) = explored else { return Ok(None) };
    let scenario = task.scenario;
    let Some(mut findings) = task.realise(findings, lessons, |witness| {
        realise(search, (actors, scenario), &mut space, &witness)
    }) else {
        return Ok(None);
    };
    // A run is continued from one image of its state, and a condition may tell the others apart.
    let has_images = !space.learner().classes().0.is_empty();
    let mut images = Pcg64Mcg::seed_from_u64(1);
    for property in members(findings.unsettled) {
        let copies = if has_images && search.rules.claims[property].kind.has_condition() {
            scenario.n
        } else {
            1
        };
        let states = frontier.iter().flat_map(|&state| (0..copies).map(move |_| state));
        let mut runs =
            states.map(|state| space.realise(&graph.path_to(state), Image::Random(&mut images)));
        task.unfinished(actors).judge(property, &mut runs, &mut findings)?;
    }
    task.record_lessons(lessons, Ok(space.learner()));
    task.return_tables(space.learner(), lessons);
    Ok(Some(Outcome { findings, decided: goal.wanted }))
}

/// A reduced run as a real one. A loop is looked for anew from the end of its stem, as a reduced one
/// may close only up to symmetry and dead messages.
fn realise(
    search: &Search,
    (actors, scenario): (&Actors, &Scenario),
    space: &mut ReducedActors,
    witness: &Witness<(u32, usize)>,
) -> Option<Witness<TimedMove>> {
    let (property, path) =
        (witness.property, &witness.moves[..witness.stem.unwrap_or(witness.moves.len())]);
    let moves = space.realise(path, Image::Flagging(property))?;
    if (search.endless | search.goal.lasting) >> property & 1 == 0 {
        let is_shortest = moves.len() == path.len() && search.within_one.0.of == 1;
        return Some(Witness::new(property, moves, is_shortest));
    }
    let sizes = std::iter::successors(Some(2_000), |size| Some(size * 10));
    for size in sizes.take_while(|&size| size <= MAX_STATES_FOR_LOOP) {
        let meter = Meter::start(search.limits.at_most(size));
        let mut real = PackedActors::new(actors, &search.rules.claims, &meter);
        real.start_after(scenario, &Vec::from_iter(moves.iter().map(|timed| timed.step))).ok()?;
        let mut findings = search
            .explore(&mut real, search.goal.only(1 << property), false)
            .ok()?
            .findings
            .timed();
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
