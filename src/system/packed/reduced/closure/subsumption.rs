//! Keeps only the states that no other subsumes.
//!
//! One state **subsumes** another if it has the same entries, all of its messages, and no less of any
//! budget. It can then make every move that the other can, and subsumes the result.

use super::super::super::store::Store;
use super::super::learner::Learner;
use super::bundles::includes;

#[derive(Default)]
pub(super) struct Maximal {
    entries: Store,
    /// By the number of a tuple of entries, the states that have it and that none subsumes.
    states: Vec<Vec<u32>>,
    is_subsumed: Vec<bool>,
}

fn subsumes(Learner { layout, knowledge, .. }: &Learner, more: &[u32], less: &[u32]) -> bool {
    let mut channels = layout.channels(more).iter().zip(layout.channels(less));
    let has_budget = || {
        let [own, other] = [more, less].map(|words| &knowledge.tables.environment(words).budget);
        other.faults().all(|(fault, count)| own.spend(fault, count.into()).is_some())
    };
    channels.all(|(&whole, &part)| includes(&knowledge.tables.queues, whole, part))
        && (more.last() == less.last() || has_budget())
}

impl Maximal {
    pub fn reset(&mut self, n: usize) {
        self.entries.reset(n);
        self.states.clear();
        self.is_subsumed.clear();
    }

    /// Whether a later state has made this one needless.
    pub fn is_subsumed(&self, state: u32) -> bool {
        self.is_subsumed[state as usize]
    }

    /// Stores a state and gives its number, unless a known one subsumes it.
    pub fn keep(&mut self, learner: &mut Learner, words: &[u32]) -> Option<u32> {
        if learner.store.find(words, learner.store.sum(words)).is_some() {
            return None;
        }
        let entries = &words[..learner.layout.n];
        let number = self.entries.insert(entries, self.entries.sum(entries)) as usize;
        self.states.resize(self.entries.size(), Vec::new());
        let rivals = &mut self.states[number];
        if rivals.iter().rev().any(|&rival| subsumes(learner, learner.store.get(rival), words)) {
            return None;
        }
        rivals.retain(|&rival| {
            self.is_subsumed[rival as usize] = subsumes(learner, words, learner.store.get(rival));
            !self.is_subsumed[rival as usize]
        });
        let state = learner.keep(words);
        rivals.push(state);
        self.is_subsumed.push(false);
        Some(state)
    }
}
