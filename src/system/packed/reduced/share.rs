//! How shards divide the runs of one arrangement among themselves.

use super::super::tables::Tables;
use crate::network::{Aimed, Budget, Move, Scenario};
use crate::shard::Shard;
use std::hash::BuildHasher;

/// The runs that one shard searches: those without a fault, and those whose first falls to it.
///
/// Every shard takes all faults on messages, which do not count as first. A message may be dead in one
/// shard's runs alone, and that shard would never strike it.
#[derive(Clone, Copy)]
pub(super) struct Share(Shard, Budget);

impl Share {
    pub fn new(shard: Shard, scenario: &Scenario) -> Self {
        Self(shard, scenario.budget().without_messages())
    }

    /// A fault falls to a shard by what no reduction changes, since shards may learn different ones.
    #[inline]
    pub fn takes(&self, tables: &Tables, words: &[u32], step: Move) -> bool {
        let left = |words| tables.environment(words).budget.without_messages();
        let is_first = |fault: &Aimed| {
            self.0.of > 1 && !fault.kind.strikes_messages() && left(words) == self.1
        };
        let Some(fault) = step.fault().filter(is_first) else { return true };
        let traits = |&local: &u32| {
            let local = tables.local(local);
            (
                local.status.role,
                local.status.finished,
                local.timers.len() as u64,
                local.storage.is_some(),
            )
        };
        let mut nodes: Vec<_> =
            words[..tables.local(words[0]).seat.n()].iter().map(traits).collect();
        nodes.sort_unstable();
        let key = rustc_hash::FxBuildHasher.hash_one((fault, nodes));
        key % u64::from(self.0.of) + 1 == u64::from(self.0.index)
    }
}
