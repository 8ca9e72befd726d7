//! Expands the states of a breadth-first search in batches, on several threads.
//!
//! Threads only read what is known. A state that needs more is expanded again, in its turn, by the
//! one thread that may add to it. Batches do not depend on the number of threads, and so neither
//! does the number of any state.

use super::super::access::Access;
use super::super::store::Store;
use super::learner::Learner;
use super::successors::{Expander, Scratch};
use crate::system::Stop;
use std::collections::VecDeque;
use std::sync::Mutex;

/// The states that a thread takes at a time, and the most in a batch.
const CHUNK: usize = 32;
const MAX_BATCH: usize = 8192;

/// What is left of a batch: the expansion of each state from `first` on, unless that needs more.
pub(crate) struct Batch<T> {
    first: u32,
    expansions: VecDeque<Option<T>>,
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { first: 0, expansions: VecDeque::new() }
    }
}

impl<T: Send> Batch<T> {
    /// Whether no batch so far has had this state.
    pub fn has_yet_to_take(&self, state: u32) -> bool {
        state as usize >= self.first as usize + self.expansions.len()
    }

    /// The expansion of a `state`, in a space of this `size`. States must be taken in the order of
    /// their numbers, though some may be passed over.
    pub fn take(
        &mut self,
        learner: &mut Learner,
        (state, size): (u32, usize),
        expand: impl Fn(Expander, &Store, u32) -> Result<T, Stop> + Sync,
    ) -> Result<T, Stop> {
        self.expansions.drain(..self.expansions.len().min((state - self.first) as usize));
        self.first = state + 1;
        if self.expansions.is_empty() {
            learner.review(size)?;
            // Early states often need what is not yet known, so batches start small.
            let count = (state as usize / 8).clamp(1, MAX_BATCH).min(size - state as usize);
            self.expansions.resize_with(count, || None);
            let Learner { layout, knowledge, store, scratches, .. } = &mut *learner;
            let work = Mutex::new(
                (state..).step_by(CHUNK).zip(self.expansions.make_contiguous().chunks_mut(CHUNK)),
            );
            let labour = |scratch: &mut Scratch| {
                let next = || work.lock().expect("it is never held across a panic").next();
                while let Some((first, chunk)) = next() {
                    for (state, slot) in (first..).zip(chunk) {
                        let knowledge = Access::Shared(&*knowledge);
                        *slot = expand(Expander { layout, knowledge, scratch }, store, state).ok();
                    }
                }
            };
            std::thread::scope(|scope| {
                let (own, others) = scratches.split_first_mut().expect("there is a thread");
                for scratch in others.iter_mut().take(count.div_ceil(CHUNK) - 1) {
                    scope.spawn(|| labour(scratch));
                }
                labour(own);
            });
        }
        let Learner { layout, knowledge, store, scratches, .. } = learner;
        let expander = Expander {
            layout,
            knowledge: Access::Exclusive(knowledge),
            scratch: &mut scratches[0],
        };
        self.expansions.pop_front().flatten().map_or_else(|| expand(expander, store, state), Ok)
    }
}
