//! What a search has learned of one arrangement, and whether that still stands.

use super::super::Reduction;
use super::super::access::Access;
use super::super::enabled::EnabledMoves;
use super::super::step::{Layout, Stepper};
use super::super::store::Store;
use super::super::tables::{Effect, Tables};
use super::super::walk::{Act, Walk};
use super::dead::DeadMessages;
use super::forecast::Forecasts;
use super::orbits::Judge;
use super::successors::{Knowledge, Scratch};
use super::symmetry::{Conflict, Symmetry};
use crate::meter::{Limits, Meter};
use crate::network::{Scenario, TimedMove};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Claim, Kind, Mask, Observation};
use crate::system::{Space, Stop};
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use std::sync::atomic::Ordering::Relaxed;

/// Which reductions to learn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lessons {
    pub dead_messages: bool,
    pub states_before_forecasts: u64,
    pub symmetry: bool,
    /// Whether faults wait for the head of a FIFO channel, which needs no learning.
    pub postpones_faults: bool,
}

impl Lessons {
    pub fn learns(self) -> bool {
        self.dead_messages || self.symmetry
    }
}

/// Which image of a reduced state a real run should lead to.
pub(crate) enum Image<'a> {
    /// One in which this property is flagged. For a property about ends, the run goes on to its end.
    Flagging(usize),
    Random(&'a mut Pcg64Mcg),
    /// The state itself.
    Same,
}

/// Why a search does not stand.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Obstacle {
    /// It dropped a message that was not dead, or is to drop more by forecasts.
    Contradiction,
    /// It took these two seats for interchangeable.
    Conflict(u32, u32),
    ReadsMessages,
    /// It interchanged seats, and a condition asked which links are down.
    ReadsOutages,
}

/// A space whose reductions rest on what its learner has seen so far.
pub(crate) trait Learning<'a>: Space {
    fn learner(&mut self) -> &mut Learner<'a>;

    /// Forgets every state, keeps what has been learned, and makes the start state 0.
    fn begin(&mut self) -> Result<(), Stop>;
}

pub(crate) struct Learner<'a> {
    pub(in super::super) scenario: &'a Scenario,
    pub(in super::super) layout: Layout,
    pub(in super::super) knowledge: Knowledge,
    /// The states, without their clocks.
    pub(in super::super) store: Store,
    /// The unreduced start, and what each node does in it.
    pub(in super::super) start: Vec<u32>,
    pub(in super::super) starts: Vec<Effect>,
    /// One for each thread.
    pub(super) scratches: Vec<Scratch>,
    pub(in super::super) boundary: Option<String>,
    conflicts: Vec<Conflict>,
    /// How many states the search had when it was first contradicted.
    contradicted_at: Option<usize>,
    /// The unreduced system, once the search is over.
    walk: Option<Walk>,
}

impl<'a> Learner<'a> {
    /// `tables` may be those of other arrangements of the same scenario.
    pub fn new(
        mut tables: Tables,
        (claims, wanted): (&[Claim], Mask),
        scenario: &'a Scenario,
        (lessons, threads): (Lessons, usize),
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let layout = Layout::new(scenario, scenario.wiring(tables.actors.topology), meter);
        meter.has_room(4 * layout.width() as u64)?;
        let (mut start, mut starts) = (vec![0; layout.width()], Vec::new());
        let (mut judge, access) = (Judge::new(claims, wanted), Access::Exclusive(&mut tables));
        judge.largest = Stepper { layout: &layout, tables: access, draft: &mut start }
            .start(scenario, &mut starts)?;
        let (mut enabled, colouring) =
            (EnabledMoves::new(&tables, layout.wiring), Default::default());
        enabled.configure(scenario, Reduction::None, lessons.postpones_faults);
        let scratches = vec![Scratch { enabled, draft: start.clone(), colouring }; threads];
        let dead = lessons.dead_messages.then(|| DeadMessages::new(scenario));
        let symmetry = lessons
            .symmetry
            .then(|| Symmetry::new(&tables, &layout, scenario, &starts, &[]))
            .flatten();
        let forecasts = match lessons.dead_messages && scenario.has_clocks() {
            true => Forecasts::After(lessons.states_before_forecasts),
            false => Forecasts::Off,
        };
        let knowledge = Knowledge { tables, dead, forecasts, symmetry, judge };
        let (store, boundary, conflicts, contradicted_at, walk) = Default::default();
        Ok(Self {
            scenario,
            layout,
            knowledge,
            store,
            start,
            starts,
            scratches,
            boundary,
            conflicts,
            contradicted_at,
            walk,
        })
    }

    /// Forgets every state, and gives up the symmetries that have proved false.
    pub(in super::super) fn begin(&mut self) {
        let obstacle = self.obstacle();
        let Knowledge { tables, dead, forecasts, symmetry, judge } = &mut self.knowledge;
        match obstacle {
            Some(Obstacle::Conflict(a, b)) => {
                self.conflicts.push((a, b));
                *symmetry = Symmetry::new(
                    tables,
                    &self.layout,
                    self.scenario,
                    &self.starts,
                    &self.conflicts,
                );
                judge.forget();
            }
            Some(Obstacle::ReadsOutages) => *symmetry = None,
            _ => {}
        }
        dead.iter_mut().for_each(DeadMessages::begin);
        *forecasts = forecasts.begun();
        self.store.reset(self.layout.width());
        (self.boundary, self.contradicted_at) = Default::default();
        self.scratches.iter_mut().for_each(|scratch| scratch.colouring.swaps.clear());
    }

    /// Holds every reduction to all the calls that have been made.
    pub fn validate(&mut self) -> Result<(), Stop> {
        let Knowledge { tables, dead, symmetry, .. } = &mut self.knowledge;
        loop {
            let made = tables.calls().len();
            dead.iter_mut().for_each(|dead| dead.absorb(tables, &self.layout));
            symmetry.iter_mut().try_for_each(|symmetry| symmetry.learn(tables, &self.layout))?;
            if tables.calls().len() == made {
                // An orbit that the meter cut short has not been judged.
                return Ok(self.layout.meter.allows(0)?);
            }
        }
    }

    /// The same in a search that has this many `states`, which stops if it does not stand. One that
    /// goes on a while after a contradiction finds others, and saves fresh starts.
    pub(in super::super) fn review(&mut self, states: usize) -> Result<(), Stop> {
        self.validate()?;
        self.knowledge.forecasts = self.knowledge.forecasts.grown(states as u64);
        let is_hopeless = match self.obstacle() {
            Some(Obstacle::Contradiction) => {
                states > 2 * *self.contradicted_at.get_or_insert(states) + 128
            }
            obstacle => obstacle.is_some(),
        };
        if is_hopeless { Err(Stop::Irreducible) } else { Ok(()) }
    }

    /// Why the search so far does not stand, if it does not.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let Knowledge { dead, forecasts, symmetry, judge, .. } = &self.knowledge;
        let has_outages = || self.scenario.budget().has(|fault| fault.kind.strikes_links());
        if let Some((a, b)) = symmetry.as_ref().and_then(|symmetry| symmetry.conflict) {
            Some(Obstacle::Conflict(a, b))
        } else if judge.reads_messages.load(Relaxed) && (dead.is_some() || symmetry.is_some()) {
            Some(Obstacle::ReadsMessages)
        } else if symmetry.is_some() && self.reads_outages() && has_outages() {
            Some(Obstacle::ReadsOutages)
        } else {
            let is_contradicted = dead.as_ref().is_some_and(|dead| dead.is_contradicted)
                || forecasts.need_a_fresh_start();
            is_contradicted.then_some(Obstacle::Contradiction)
        }
    }

    /// Whether a condition has asked which links are down.
    pub fn reads_outages(&self) -> bool {
        self.knowledge.judge.reads_outages.load(Relaxed)
    }

    /// The classes of interchangeable seats, and the first two seats that proved not to be.
    pub fn classes(&self) -> (Vec<Vec<u32>>, Option<Conflict>) {
        let classes = self.knowledge.symmetry.as_ref().map(|symmetry| symmetry.classes.clone());
        (classes.unwrap_or_default(), self.conflicts.first().copied())
    }

    /// Takes out the tables, and leaves empty ones.
    pub fn take_tables(&mut self) -> Tables {
        let empty = Tables::new(&self.knowledge.tables.actors);
        std::mem::replace(&mut self.knowledge.tables, empty)
    }

    /// Refuses a model that tells equal values apart in its handlers or by one of these conditions.
    pub fn test_aliases(&mut self, conditions: Mask) -> Result<(), Misconduct> {
        self.knowledge.tables.test_aliases()?;
        self.knowledge.tables.test_conditions(conditions, &self.layout, &self.store)?;
        self.knowledge.judge.test_images(&self.knowledge, &self.layout, conditions)
    }

    pub(in super::super) fn scratch(&self) -> Scratch {
        self.scratches[0].clone()
    }

    /// The number of a state, which is a new one if it had none.
    #[inline]
    pub(in super::super) fn keep(&mut self, words: &[u32]) -> u32 {
        let tables = &self.knowledge.tables;
        for &local in words[..self.layout.n].iter().filter(|&&local| tables.is_beyond(local)) {
            tables.note_boundary(local, &mut self.boundary);
        }
        self.store.insert(words, self.store.sum(words))
    }

    /// What the images of a state show of the wanted properties.
    pub(in super::super) fn judge(&self, words: &[u32], at_end: bool) -> Observation {
        self.knowledge.judge.judge(&self.knowledge, &self.layout, words, at_end)
    }

    pub(in super::super) fn is_beyond(&self, words: &[u32]) -> bool {
        words[..self.layout.n].iter().any(|&local| self.knowledge.tables.is_beyond(local))
    }

    /// Lifts the limits of a search that is over. One that ended it must not lose what it found.
    pub fn end_search(&mut self) {
        self.layout.meter = Meter::start(Limits::default());
    }

    /// Turns some `acts` into their images under these `swaps`, and gives the seats of each.
    pub(in super::super) fn rename(
        &self,
        acts: &mut [Act],
        swaps: &[usize],
    ) -> std::vec::IntoIter<(u32, u32)> {
        let symmetry = self.knowledge.symmetry.iter();
        let swaps = Vec::from_iter(
            symmetry.flat_map(|symmetry| swaps.iter().map(|&swap| &symmetry.swaps[swap])),
        );
        swaps.iter().for_each(|swap| acts.iter_mut().for_each(|act| *act = act.swapped(swap)));
        Vec::from_iter(swaps.iter().map(|swap| swap.seats)).into_iter()
    }

    /// Turns the `acts` that lead to the reduced state `last` into a run of the unreduced system.
    ///
    /// The run leads to some `image` of that state. There is no run if a dead message is in
    /// the way and cannot be delivered, or if a limit kept the search from refuting an assumption.
    pub(in super::super) fn finish(
        &mut self,
        mut acts: Vec<Act>,
        last: &[u32],
        image: Image,
    ) -> Option<Vec<TimedMove>> {
        let property = if let Image::Flagging(property) = image { Some(property) } else { None };
        let (judge, mut locals) = (&self.knowledge.judge, last[..self.layout.n].to_vec());
        let kind = property.map(|property| judge.claims[property].kind);
        let at_end = kind.is_some_and(Kind::is_at_end);
        let count = self.knowledge.symmetry.as_ref().map_or(0, |symmetry| symmetry.swaps.len());
        let swaps = match image {
            Image::Flagging(property) => {
                judge.swaps(&self.knowledge, &self.layout, last, at_end, property)
            }
            Image::Random(rng) => (0..count * count + rng.random_range(0..=count))
                .map(|_| rng.random_range(0..count))
                .collect(),
            Image::Same => Vec::new(),
        };
        self.rename(&mut acts, &swaps);
        if let Some(symmetry) = &self.knowledge.symmetry {
            swaps.iter().for_each(|&swap| symmetry.swaps[swap].permute_locals(&mut locals));
        }
        let tables = &mut self.knowledge.tables;
        if self.walk.is_none() {
            self.walk = Walk::new(tables, self.scenario, None, &self.layout.meter).ok();
        }
        let walk = self.walk.as_mut()?;
        let (mut moment, mut moves) = walk.follow(tables, acts.iter())?;
        if moment.words[..self.layout.n] != *locals {
            return None;
        } else if at_end {
            walk.drain(tables, &mut moment, &mut moves)?;
        }
        let is_about_runs =
            kind.is_none_or(|kind| kind.is_persistence() || kind == Kind::Terminates);
        let wanted = property.filter(|_| !is_about_runs).map_or(0, |property| 1 << property);
        let seen = self.knowledge.judge.whole(
            &self.knowledge,
            &self.layout,
            &moment.words,
            at_end,
            wanted,
        );
        (seen.flagged == wanted).then_some(moves)
    }
}
