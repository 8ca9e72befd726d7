//! The properties that speak of time: deadlines, and liveness in a long run.
//!
//! Both ask only whether a condition is true now, and since when. A *disturbance* is the start or
//! end of a fault on a node or a link, an input, or a late start.

use super::setting::Setting;
use crate::protocol::{Claim, Kind, MAX_CLAIMS, Mask, mask_where, members};

pub(super) struct Timeline<'a> {
    claims: &'a [Claim],
    /// Those of a pip.
    ticks: u64,
    wanted_deadlines: Mask,
    /// Those of them that have not been missed.
    pub deadlines: Mask,
    /// The wanted `stable-leader` and `eventually_always`, in a long run. Any other run has them
    /// judged by its end.
    pub liveness: Mask,
    /// The built-in ones of either kind, which only a change of role, a fault or its end can affect.
    pub built_in: Mask,
    /// Those whose condition is false now.
    pub failing: Mask,
    /// For each property, the tick at which its condition last changed.
    since: [u64; MAX_CLAIMS],
}

impl<'a> Timeline<'a> {
    pub fn new(Setting { job, rules, wanted, .. }: &'a Setting) -> Self {
        let wanted_of = |kinds: fn(Kind) -> bool| wanted & mask_where(&rules.claims, kinds);
        Self {
            claims: &rules.claims,
            ticks: job.ticks(),
            wanted_deadlines: wanted_of(Kind::is_deadline),
            deadlines: wanted_of(Kind::is_deadline),
            liveness: if job.duration.is_some() { wanted_of(Kind::is_persistence) } else { 0 },
            built_in: wanted_of(|kind| matches!(kind, Kind::StableLeader | Kind::LeaderInTime)),
            failing: 0,
            since: [0; MAX_CLAIMS],
        }
    }

    /// Begins the next run.
    #[inline]
    pub fn reset(&mut self) {
        (self.deadlines, self.failing) = (self.wanted_deadlines, 0);
        members(self.watched()).for_each(|property| self.since[property] = 0);
    }

    /// The properties whose conditions it follows.
    #[inline]
    pub fn watched(&self) -> Mask {
        self.deadlines | self.liveness
    }

    #[inline]
    pub fn has_deadlines(&self) -> bool {
        self.deadlines != 0
    }

    /// Takes in which of the `evaluated` conditions are `failing` from `now` on.
    pub fn update(&mut self, evaluated: Mask, failing: Mask, now: u64) {
        let changed = (self.failing ^ failing) & evaluated;
        members(changed).for_each(|property| self.since[property] = now);
        self.failing ^= changed;
    }

    /// Of the deadlines whose condition is false, the one that falls due first.
    pub fn next_deadline(&self, last_disturbance: u64) -> Option<Deadline> {
        let deadline = |property: usize| {
            let start = self.since[property].max(last_disturbance);
            let last = start.saturating_add(self.claims[property].limit.saturating_mul(self.ticks));
            Deadline { property, start, last }
        };
        members(self.deadlines & self.failing).map(deadline).min_by_key(|deadline| deadline.last)
    }

    /// Those whose condition has changed after a tick.
    fn changed_after(&self, tick: u64) -> Mask {
        members(self.watched())
            .filter(|&property| self.since[property] > tick)
            .map(|property| 1 << property)
            .sum()
    }

    /// Forgets every deadline whose condition has been true at some time since a tick.
    pub fn keep_deadlines_running_since(&mut self, tick: u64) {
        self.deadlines &= self.failing & !self.changed_after(tick);
    }

    /// The liveness properties whose condition was false at some time after a tick.
    pub fn unsettled_after(&self, tick: u64) -> Mask {
        self.liveness & (self.failing | self.changed_after(tick))
    }
}

/// A deadline that is running. Its condition must become true from the tick `start` to the `last`.
#[derive(Clone, Copy)]
pub(super) struct Deadline {
    pub property: usize,
    pub start: u64,
    pub last: u64,
}
