//! When a run has ended, and what the built-in properties read.

use super::Life;
use crate::protocol::{Claim, Kind, Mask, Observation, Reads, Role, members};

/// How a run ends, once nothing but a fault can happen.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum End {
    /// Some node is live, and all that are have finished.
    Finished,
    Stalled,
}

impl End {
    pub fn of(all_finished: bool, any_live: bool) -> Self {
        if all_finished && any_live { Self::Finished } else { Self::Stalled }
    }
}

/// Whether a run whose cost is measured ends although timers are set. Heartbeats would otherwise
/// keep it going for ever. Until then every timer fires when it is due.
///
/// Such a state is no true end, since a timer could still change it. So a run never ends early in a
/// state that would break a property of the end.
#[inline]
pub(crate) fn ends_early(
    all_finished: bool,
    awaits_messages: bool,
    is_bad_end: impl FnOnce() -> bool,
) -> bool {
    all_finished && !awaits_messages && !is_bad_end()
}

/// What timers have done since every node finished.
///
/// Heartbeats that come faster than they arrive keep some message in flight for ever. They show as
/// timers that send and are set again. A run then waits only for the messages that are in flight
/// at the end of that pip, and afterwards may [end early](ends_early) where a timer would fire.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub(crate) struct AfterElection {
    pub timer_has_sent: bool,
    pub timer_was_set: bool,
    /// The time until the last message that the run waits for arrives.
    wait: Option<u64>,
}

impl AfterElection {
    /// Ends a pip. `last_arrival` gives the time until all that is in flight has arrived.
    #[inline]
    pub fn end_pip(&mut self, last_arrival: impl FnOnce() -> u64) {
        if self.timer_has_sent && self.timer_was_set {
            self.wait.get_or_insert_with(last_arrival);
        }
    }

    /// Lets some time pass.
    #[inline]
    pub fn pass(&mut self, time: u64) {
        self.wait = self.wait.map(|wait| wait.saturating_sub(time));
    }

    /// Whether the run no longer waits for what is in flight.
    #[inline]
    pub fn is_over(self) -> bool {
        self.wait == Some(0)
    }
}

/// All that the built-in properties read of a state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    pub leaders: u64,
    /// Leaders whose identity is not the largest.
    pub usurpers: u64,
    /// Undecided nodes that are up.
    pub undecided: u64,
    /// Leaders that are up.
    pub live_leaders: u64,
    /// Whether a panic has halted some node.
    pub has_panicked: bool,
}

impl Census {
    /// Counts `count` alike nodes in. A service is not to be counted.
    #[inline]
    pub fn add(&mut self, role: Role, count: u64, largest: bool, life: Life) {
        let count = count * u64::from(life != Life::Dead);
        self.live_leaders += count * u64::from(role == Role::Leader && life.is_up());
        self.leaders += count * u64::from(role == Role::Leader);
        self.usurpers += count * u64::from(role == Role::Leader && !largest);
        self.undecided += count * u64::from(role == Role::Undecided && life.is_up());
    }

    /// Takes out what a node `was` counted as, and counts it as it `is`.
    #[inline(always)]
    pub fn replace(&mut self, was: Self, is: Self) {
        self.leaders = self.leaders + is.leaders - was.leaders;
        self.usurpers = self.usurpers + is.usurpers - was.usurpers;
        self.undecided = self.undecided + is.undecided - was.undecided;
        self.live_leaders = self.live_leaders + is.live_leaders - was.live_leaders;
    }

    /// Those of the `wanted` properties on which a state bears: each that it breaks, each `sometimes`
    /// that it satisfies, and each persistence property or deadline whose condition is false.
    #[inline]
    pub fn judge(
        &self,
        claims: &[Claim],
        at_end: bool,
        wanted: Mask,
        mut holds: impl FnMut(usize) -> bool,
    ) -> Mask {
        let mut bears = |i: usize| match claims[i].kind {
            Kind::Sometimes => holds(i),
            Kind::StableLeader => self.live_leaders != 1,
            Kind::EventuallyAlways | Kind::Goal | Kind::Within | Kind::LeaderInTime => !holds(i),
            kind => self.breaks(kind, at_end, || holds(i)),
        };
        members(wanted).filter(|&i| bears(i)).map(|i| 1 << i).sum()
    }

    /// The same, with all else that a search must know of the state.
    #[inline]
    pub fn observe(
        &self,
        claims: &[Claim],
        at_end: bool,
        wanted: Mask,
        holds: impl Fn(usize) -> (bool, Reads),
    ) -> Observation {
        let mut seen = Observation { has_leader: self.leaders > 0, ..Observation::default() };
        let flagged = self.judge(claims, at_end, wanted, |i| seen.note(i, holds(i)));
        Observation { flagged, ..seen }
    }

    #[inline]
    fn breaks(&self, kind: Kind, at_end: bool, holds: impl FnOnce() -> bool) -> bool {
        match kind {
            Kind::AtMostOneLeader => self.leaders > 1,
            Kind::AtMostOneLiveLeader => self.live_leaders > 1,
            Kind::OneLeaderAtEnd => at_end && (self.leaders != 1 || self.undecided > 0),
            Kind::LargestWins => self.usurpers > 0,
            Kind::NoPanic => self.has_panicked,
            Kind::Always => !holds(),
            Kind::AtEnd => at_end && !holds(),
            _ => false,
        }
    }
}
