//! The packed system for message passing under the reductions that keep every reachable tuple of
//! node states: dead messages, learned symmetry, and saturation. It is for a breadth-first search.
//!
//! States are expanded in batches. Threads share a batch and only read what is known; a state that
//! needs more is expanded again, in its turn, by the one thread that may add to it. Batches do not
//! depend on the number of threads, and so neither does any number of a state.

mod chunk;
mod dead;
mod images;
mod orbits;
mod share;
mod successors;
mod symmetry;
mod transposition;
mod witness;

use super::access::Access;
use super::enabled::EnabledMoves;
use super::step::{Layout, Stepper};
use super::store::Store;
use super::tables::{Effect, Tables};
use crate::meter::Meter;
use crate::network::Scenario;
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Actors, Claim, Fault, Mask, Observation, Topology};
use crate::system::{Edge, Space, Stop};
use crate::work::Shard;
use chunk::Chunk;
use dead::DeadMessages;
use orbits::Judge;
use share::Share;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use successors::{Expander, Knowledge, Scratch};
use symmetry::{Conflict, Symmetry};

/// The states that a thread takes at a time, and the most such chunks in a batch.
const CHUNK: usize = 128;
const MAX_CHUNKS: usize = 128;

/// Why a search does not stand.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Obstacle {
    /// It dropped a message that was not dead.
    Contradiction,
    /// It took these two seats for interchangeable.
    Conflict(u32, u32),
    ReadsMessages,
}

pub(crate) struct ReducedActors<'a> {
    scenario: &'a Scenario,
    layout: Layout,
    knowledge: Knowledge,
    judge: Judge,
    share: Share,
    store: Store,
    /// The unreduced start.
    start: Vec<u32>,
    starts: Vec<Effect>,
    conflicts: Vec<Conflict>,
    /// One for each thread.
    scratches: Vec<Scratch>,
    /// What is left of the batch.
    chunks: VecDeque<Chunk>,
    /// The first state of those.
    expanded: u32,
    boundary: Option<String>,
    /// How many states the search had when it was first contradicted.
    contradicted_at: Option<usize>,
}

impl<'a> ReducedActors<'a> {
    /// A search that `is_bounded` in depth or in messages keeps every message. With a `shard`, the
    /// budget must be finite.
    pub fn new(
        actors: &Actors,
        (claims, wanted): (&[Claim], Mask),
        scenario: &'a Scenario,
        is_bounded: bool,
        (shard, threads): (Shard, usize),
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let layout = Layout::new(scenario, scenario.wiring(actors.topology), meter);
        let (mut tables, mut start, mut starts) =
            (Tables::new(&actors.on(scenario.graph())), vec![0; layout.width()], Vec::new());
        let (mut judge, access) = (Judge::new(claims, wanted), Access::Exclusive(&mut tables));
        judge.largest = Stepper { layout: &layout, tables: access, draft: &mut start }
            .start(scenario, &mut starts)?;
        let (mut enabled, colouring) =
            (EnabledMoves::new(&tables, layout.wiring), Default::default());
        enabled.postpones_faults = !is_bounded;
        let scratches =
            vec![Scratch { enabled, draft: start.clone(), colouring, acts: None }; threads];
        let dead =
            (!is_bounded).then(|| DeadMessages::new(scenario.budget().left(Fault::Restart) > 0));
        let symmetry = (actors.topology == Topology::Complete)
            .then(|| Symmetry::new(&tables, &layout, scenario, &starts, &[]))
            .flatten();
        let knowledge =
            Knowledge { tables, dead, symmetry, saturates: scenario.unreliable && !is_bounded };
        let (store, conflicts, chunks, expanded, boundary, contradicted_at) = Default::default();
        let share = Share(shard);
        Ok(Self {
            scenario,
            layout,
            knowledge,
            judge,
            share,
            store,
            start,
            starts,
            conflicts,
            scratches,
            chunks,
            expanded,
            boundary,
            contradicted_at,
        })
    }

    /// Forgets every state, keeps what has been learned, and makes the start state 0.
    pub fn begin(&mut self) -> Result<(), Stop> {
        let Knowledge { tables, dead, symmetry, .. } = &mut self.knowledge;
        if let Some(conflict) = symmetry.as_ref().and_then(|it| it.conflict) {
            self.conflicts.push(conflict);
            *symmetry =
                Symmetry::new(tables, &self.layout, self.scenario, &self.starts, &self.conflicts);
            self.judge.forget();
        }
        dead.iter_mut().for_each(DeadMessages::begin);
        self.store.reset(self.layout.width());
        (self.chunks, self.expanded, self.boundary, self.contradicted_at) = Default::default();
        let scratch = &mut self.scratches[0];
        scratch.draft.copy_from_slice(&self.start);
        scratch.colouring.swaps.clear();
        Expander {
            layout: &self.layout,
            knowledge: Access::Exclusive(&mut self.knowledge),
            scratch,
        }
        .reduce(&[])?;
        self.store.insert(&scratch.draft, self.store.sum(&scratch.draft));
        Ok(())
    }

    /// Holds every reduction to all the calls that have been made.
    pub fn validate(&mut self) -> Result<(), Stop> {
        let Knowledge { tables, dead, symmetry, .. } = &mut self.knowledge;
        loop {
            let made = tables.calls().len();
            dead.iter_mut().for_each(|it| it.absorb(tables, &self.layout));
            symmetry.iter_mut().try_for_each(|it| it.learn(tables, &self.layout))?;
            if tables.calls().len() == made {
                // An orbit that the meter cut short has not been judged.
                return Ok(self.layout.meter.allows(0)?);
            }
        }
    }

    /// Why the search so far does not stand, if it does not.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let Knowledge { dead, symmetry, .. } = &self.knowledge;
        if let Some((a, b)) = symmetry.as_ref().and_then(|it| it.conflict) {
            Some(Obstacle::Conflict(a, b))
        } else if self.judge.reads_messages.load(Relaxed) {
            Some(Obstacle::ReadsMessages)
        } else {
            dead.as_ref().is_some_and(|it| it.is_contradicted).then_some(Obstacle::Contradiction)
        }
    }

    /// The classes of interchangeable seats, and the first two seats that proved not to be.
    pub fn classes(&self) -> (Vec<Vec<u32>>, Option<Conflict>) {
        let classes = self.knowledge.symmetry.as_ref().map(|it| it.classes.clone());
        (classes.unwrap_or_default(), self.conflicts.first().copied())
    }

    pub fn into_tables(self) -> Tables {
        self.knowledge.tables
    }

    /// Refuses a model that tells equal values apart in its handlers or by one of these conditions.
    pub fn test_aliases(&mut self, conditions: Mask) -> Result<(), Misconduct> {
        self.knowledge.tables.test_aliases()?;
        self.knowledge.tables.test_conditions(conditions, &self.layout, &self.store)?;
        self.judge.test_images(&self.knowledge, &self.layout, conditions)
    }

    /// Expands the next batch, which starts at `first`, as far as what is known allows.
    fn prefetch(&mut self, first: usize) -> Result<(), Stop> {
        self.validate()?;
        // A search that goes on a while after a contradiction finds others, and saves fresh starts.
        let is_hopeless = match self.obstacle() {
            Some(Obstacle::Contradiction) => {
                self.size() > 2 * *self.contradicted_at.get_or_insert(self.store.size()) + CHUNK
            }
            obstacle => obstacle.is_some(),
        };
        if is_hopeless {
            return Err(Stop::Irreducible);
        }
        // Early states often need what is not yet known, so batches start small.
        let end = self.size().min(first + (first / 8).clamp(1, CHUNK * MAX_CHUNKS));
        let count = (end - first).div_ceil(CHUNK);
        self.chunks.resize_with(count, Chunk::default);
        let Self { layout, knowledge, judge, share, store, start, scratches, chunks, .. } = self;
        let work = Mutex::new((first..).step_by(CHUNK).zip(chunks));
        let labour = |scratch: &mut Scratch| {
            let mut expander = Expander { layout, knowledge: Access::Shared(knowledge), scratch };
            let next = || work.lock().expect("it is never held across a panic").next();
            while let Some((from, chunk)) = next() {
                for words in (from..end.min(from + CHUNK)).map(|state| store.get(state as u32)) {
                    let at_end = chunk.fill(&mut expander, store, words, |it, step| {
                        share.takes(it, start, words, step)
                    });
                    if let (Ok(at_end), Some(_)) = (at_end, &knowledge.symmetry) {
                        // The judge remembers, so this is where the threads share its work.
                        judge.judge(knowledge, layout, words, at_end);
                    }
                }
            }
        };
        std::thread::scope(|scope| {
            let (own, others) = scratches.split_first_mut().expect("there is a thread");
            others.iter_mut().take(count - 1).for_each(|it| _ = scope.spawn(|| labour(it)));
            labour(own);
        });
        Ok(())
    }
}

impl Space for ReducedActors<'_> {
    /// A state, and the index of the edge taken from it: see [`Self::realise`].
    type Move = (u32, usize);

    fn size(&self) -> usize {
        self.store.size()
    }

    /// States must be expanded in the order of their numbers, though some may be passed over.
    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        while self.expanded < state && !self.chunks.is_empty() {
            self.chunks[0].skip(self.layout.width());
            self.chunks.retain(|chunk| !chunk.states.is_empty());
            self.expanded += 1;
        }
        self.expanded = state + 1;
        if self.chunks.is_empty() {
            self.prefetch(state as usize)?;
        }
        let Self { layout, knowledge, share, store, start, scratches, chunks, boundary, .. } = self;
        let known = store.size() as u32;
        let prefetched = chunks[0].drain(store, layout.width(), edges);
        if chunks[0].states.is_empty() {
            chunks.pop_front();
        }
        let at_end = match prefetched {
            Some(at_end) => at_end,
            None => {
                let (mut chunk, words) = (Chunk::default(), store.get(state));
                let mut expander = Expander {
                    layout,
                    knowledge: Access::Exclusive(knowledge),
                    scratch: &mut scratches[0],
                };
                let at_end = chunk.fill(&mut expander, store, words, |it, step| {
                    share.takes(it, start, words, step)
                })?;
                chunk.drain(store, layout.width(), edges);
                at_end
            }
        };
        for state in (known..store.size() as u32).chain((state == 0).then_some(0)) {
            let beyond =
                store.get(state)[..layout.n].iter().filter(|&&it| knowledge.tables.is_beyond(it));
            beyond.for_each(|&local| knowledge.tables.note_boundary(local, boundary));
        }
        layout.meter.allows(store.size())?;
        Ok(at_end)
    }

    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation {
        self.judge.judge(&self.knowledge, &self.layout, self.store.get(state), at_end).only(wanted)
    }

    fn is_beyond(&self, state: u32) -> bool {
        self.store.get(state)[..self.layout.n].iter().any(|&it| self.knowledge.tables.is_beyond(it))
    }

    fn longest_channel(&self, state: u32) -> usize {
        self.knowledge.tables.longest(self.layout.channels(self.store.get(state)))
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<(u32, usize)> {
        path.to_vec()
    }

    fn boundary(&self) -> Option<String> {
        self.boundary.clone()
    }
}
