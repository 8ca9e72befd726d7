//! The timers that are set, and the order in which they fire.

use crate::protocol::total_order;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::hash::Hash;

/// Setting a timer again restarts it. `Eq` alone tells timers apart, and `Ord` only breaks ties.
pub(super) struct Timers<T> {
    n: usize,
    /// Each node's timers with their times. Empty until the first is set.
    by_node: Vec<Vec<(u64, T)>>,
    /// The earliest time of each node that has a timer and is not paused.
    queue: BTreeSet<(u64, u32)>,
}

impl<T: Debug + Hash + Ord> Timers<T> {
    pub fn new() -> Self {
        Self { n: 0, by_node: Vec::new(), queue: BTreeSet::new() }
    }

    pub fn reset(&mut self, n: usize) {
        self.by_node.iter_mut().for_each(Vec::clear);
        self.queue.clear();
        self.n = n;
    }

    fn entry(&self, node: u32) -> Option<(u64, u32)> {
        self.by_node.get(node as usize)?.iter().map(|timer| (timer.0, node)).min()
    }

    fn change<R>(&mut self, node: u32, change: impl FnOnce(&mut Vec<(u64, T)>) -> R) -> R {
        self.by_node.resize_with(self.n, Vec::new);
        let (before, result) = (self.entry(node), change(&mut self.by_node[node as usize]));
        let after = self.entry(node);
        if before != after {
            before.map(|entry| self.queue.remove(&entry));
            self.queue.extend(after);
        }
        result
    }

    /// Sets a timer for a time, or for `None` cancels it.
    pub fn set(&mut self, node: u32, timer: T, time: Option<u64>) {
        self.change(node, |own| {
            own.retain(|other| other.1 != timer);
            own.extend(time.map(|time| (time, timer)));
        });
    }

    pub fn cancel_all(&mut self, node: u32) {
        self.change(node, Vec::clear);
    }

    /// Keeps a node's timers from firing, while their clocks run on.
    pub fn pause(&mut self, node: u32) {
        self.entry(node).map(|entry| self.queue.remove(&entry));
    }

    /// What has fallen due meanwhile is due `now`, and so fires in the timers' own order.
    pub fn resume(&mut self, node: u32, now: u64) {
        for (time, _) in self.by_node.get_mut(node as usize).into_iter().flatten() {
            *time = now.max(*time);
        }
        self.queue.extend(self.entry(node));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    #[inline]
    pub fn earliest(&self) -> Option<u64> {
        if self.is_empty() { None } else { self.queue.first().map(|entry| entry.0) }
    }

    /// Takes the first timer: by time, by node, and in the timers' own order.
    #[inline]
    pub fn take_first(&mut self) -> Option<(u32, T)> {
        let &(_, node) = self.queue.first()?;
        self.change(node, |own| {
            let order =
                |a: &(u64, T), b: &(u64, T)| a.0.cmp(&b.0).then_with(|| total_order(&a.1, &b.1));
            let first = (0..own.len()).min_by(|&a, &b| order(&own[a], &own[b]))?;
            Some((node, own.remove(first).1))
        })
    }
}
