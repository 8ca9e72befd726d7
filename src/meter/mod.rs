//! Limits on states, memory and time, and the watch that enforces them.

mod memory;
mod watch;
mod words;

pub(crate) use watch::supervise;

use crate::protocol::conduct::channel_capacity;
use memory::{ALLOWANCE, Usage};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Stops every meter of the process, for good.
pub(crate) fn interrupt() {
    IS_INTERRUPTED.store(true, Relaxed);
}

pub(crate) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Relaxed)
}

/// How many threads to use by default: one for each core, unless address space is short. The
/// allocator reserves 64 MiB of it for each.
pub(crate) fn usual_threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (ALLOWANCE.mapped >> 29).clamp(1, cores as u64) as usize
}

/// The limit that stopped a search.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) enum Limit {
    States,
    Memory,
    Time,
    /// The user or a scheduler asked the process to stop.
    Interrupt,
    /// One channel holds more messages than the search allows.
    InFlight,
}

/// What a search may use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    /// States, for each algorithm and size.
    pub states: Option<u64>,
    /// Bytes, for the whole process; by default half of what the system allows it.
    pub memory: Option<u64>,
    pub deadline: Option<Instant>,
    /// Messages in one channel, in place of the usual capacity.
    pub in_flight: Option<u64>,
    /// Interrupts this search alone, once it is set.
    pub stop: Option<&'static AtomicBool>,
}

impl Limits {
    /// The same limits, with no more than `states` states.
    pub fn at_most(self, states: u64) -> Self {
        Self { states: Some(self.states.map_or(states, |own| own.min(states))), ..self }
    }

    fn bytes(&self) -> u64 {
        self.memory.unwrap_or(ALLOWANCE.resident / 2).min(ALLOWANCE.mapped / 2)
    }

    fn expired(&self) -> Option<Limit> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let is_stopped = is_interrupted() || self.stop.is_some_and(|stop| stop.load(Relaxed));
        is_stopped.then_some(Limit::Interrupt).or(is_late.then_some(Limit::Time))
    }

    /// Leaves headroom for a hash table that doubles between two readings of the memory. Such a
    /// table takes all its address space at once, and fills it gradually.
    fn is_full(&self, usage: Usage) -> bool {
        usage.resident > self.bytes() / 4 * 3
            || usage.mapped + 2 * usage.resident > ALLOWANCE.mapped
    }
}

/// Enforces the limits on one search. Polling it is cheap, as another thread reads the clock and
/// the memory.
#[derive(Clone)]
pub(crate) struct Meter {
    limits: Limits,
    /// States are numbered in 32 bits, whatever the limit.
    max_states: u64,
    tripped: Arc<OnceLock<Limit>>,
}

impl Meter {
    pub fn start(limits: Limits) -> Self {
        let tripped = Arc::new(limits.expired().map_or_else(OnceLock::new, OnceLock::from));
        watch::WATCH.send((limits, Arc::downgrade(&tripped))).expect("the watch never ends");
        let max_states = limits.states.unwrap_or(u64::MAX).min(u64::from(u32::MAX - 1));
        Self { limits, max_states, tripped }
    }

    /// Whether a search that holds `states` states may go on.
    #[inline]
    pub fn allows(&self, states: usize) -> Result<(), Limit> {
        if states as u64 > self.max_states {
            return Err(Limit::States);
        }
        self.tripped.get().map_or(Ok(()), |&limit| Err(limit))
    }

    /// The most messages that may wait in one channel during a search of `n` nodes.
    pub fn channel_capacity(&self, n: usize) -> usize {
        self.limits
            .in_flight
            .map_or(channel_capacity(n), |most| most.try_into().unwrap_or(usize::MAX))
    }

    /// Whether there is room for one allocation of `bytes`, which the watching thread would notice
    /// too late.
    pub fn has_room(&self, bytes: u64) -> Result<(), Limit> {
        if bytes > 1 << 20 && bytes > self.limits.bytes() / 8 { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Stops every thread that asks this meter, once their results are no longer wanted.
    pub fn cancel(&self) {
        self.tripped.get_or_init(|| Limit::Time);
    }
}
