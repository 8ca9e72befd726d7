//! The successors that one thread has found, until the search numbers them in its own order.

use super::super::store::Store;
use super::super::tables::Tables;
use super::successors::{Expander, Scratch};
use crate::network::Move;
use crate::system::{Edge, Stop};
use std::collections::VecDeque;

/// The successors of some states in a row.
#[derive(Default)]
pub(super) struct Chunk {
    /// For each state, how many edges it has and whether it is an end, unless it could not be expanded.
    pub states: VecDeque<Option<(usize, bool)>>,
    /// Each with the sum of its successor, if that has no number yet.
    edges: VecDeque<(Edge, Option<u64>)>,
    /// The words of those successors, and how many have been taken.
    words: Vec<u32>,
    taken: usize,
}

impl Chunk {
    /// Adds a state's successors.
    pub fn fill(
        &mut self,
        expander: &mut Expander,
        store: &Store,
        words: &[u32],
        is_taken: impl Fn(&Tables, Move) -> bool,
    ) -> Result<bool, Stop> {
        let (edges, successors) = (self.edges.len(), self.words.len());
        let at_end = expander.expand(words, is_taken, |step, Scratch { draft, .. }| {
            let sum = store.sum(draft);
            let known = store.find(draft, sum);
            self.edges
                .push_back((Edge::of(step, known.unwrap_or(0)), known.is_none().then_some(sum)));
            self.words.extend_from_slice(if known.is_none() { draft } else { &[] });
        });
        self.states
            .push_back(at_end.as_ref().ok().map(|&at_end| (self.edges.len() - edges, at_end)));
        if at_end.is_err() {
            self.edges.truncate(edges);
            self.words.truncate(successors);
        }
        at_end
    }

    /// Forgets the successors of its first state.
    pub fn skip(&mut self, width: usize) {
        let count = self.states.pop_front().flatten().map_or(0, |state| state.0);
        self.taken += width * self.edges.drain(..count).filter(|edge| edge.1.is_some()).count();
    }

    /// Numbers the successors of its first state, and tells whether that is an end.
    pub fn drain(
        &mut self,
        store: &mut Store,
        width: usize,
        edges: &mut Vec<Edge>,
    ) -> Option<bool> {
        let (count, at_end) = self.states.pop_front()??;
        for (mut edge, sum) in self.edges.drain(..count) {
            if let Some(sum) = sum {
                edge.to = store.insert(&self.words[self.taken..][..width], sum);
                self.taken += width;
            }
            edges.push(edge);
        }
        Some(at_end)
    }
}
