//! Tests that the order of a model's messages and timers agrees with their equality.

use super::conduct::Breach;
use super::{Reaction, Token};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

/// The messages and the timers that handlers have used, each by its hash.
///
/// A search keeps one of several equal values, and a simulation keeps them all. If `Ord` told them
/// apart, the two would handle messages that arrive together in different orders. The opposite
/// disagreement does harm only where [`total_order`](super::total_order) cannot break the tie.
/// In both cases the two values have the same hash.
#[derive(Default)]
pub(crate) struct OrderTest(Mutex<[FxHashMap<u64, Vec<Token>>; 2]>);

impl OrderTest {
    /// Compares what a handler has sent or set with all that came before.
    pub fn admit(&self, reaction: &Reaction) -> Result<(), Breach> {
        let [messages, timers] = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reaction.sends.iter().try_for_each(|(_, message)| admit(messages, message))?;
        reaction.timers.iter().try_for_each(|(timer, _)| admit(timers, timer))
    }
}

fn admit(seen: &mut FxHashMap<u64, Vec<Token>>, new: &Token) -> Result<(), Breach> {
    let alike = seen.entry(FxBuildHasher.hash_one(new)).or_default();
    if let Some(old) = alike.iter().find(|&old| (old == new) != old.cmp(new).is_eq()) {
        return Err(Breach::Misordered(format!("{old:?}"), format!("{new:?}")));
    } else if !alike.contains(new) {
        alike.push(new.clone());
    }
    Ok(())
}
