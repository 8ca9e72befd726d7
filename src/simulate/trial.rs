//! What one run came to.

use super::leadership::Leadership;
use crate::network::End;
use crate::protocol::Mask;

/// What stands for 1 where a quantity need not be whole.
pub(super) const ONE: i128 = 1_000_000_000_000;

/// How a run stopped.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Ending {
    /// A long run that lasts to its last pip has finished.
    Reached(End),
    /// It reached the limit on steps.
    CutOff,
    /// More than so many messages were in flight.
    Flooded(u64),
    /// The model panicked, which violates `no-panic`.
    Panicked,
}

impl Ending {
    /// Whether a limit or a panic cut the run off.
    pub fn is_cut(self) -> bool {
        !matches!(self, Self::Reached(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trial {
    pub ending: Ending,
    /// Whether it ended, with timers still set.
    pub has_timers: bool,
    /// In ticks: see [`Delay::ticks`](crate::network::Delay::ticks).
    pub time: u64,
    pub messages: u128,
    /// The model's own.
    pub costs: Vec<u128>,
    /// As it stopped, and the most at any one time. A long run counts those that are up.
    pub leaders: u64,
    pub most_leaders: u64,
    pub broken: Mask,
    /// The properties that were wanted, and that it did not put to the test.
    pub untested: Mask,
    /// The step that first broke a property, or else the last one.
    pub focus: u64,
    /// See [`Measurement::work`](super::Measurement::work).
    pub work: u64,
    pub leadership: Option<Box<Leadership>>,
}

/// A cost as a sample holds it. No run comes near the bound.
pub(super) fn signed(cost: u128) -> i128 {
    cost.try_into().unwrap_or(i128::MAX)
}

impl Leadership {
    /// In parts of [`ONE`].
    pub(super) fn leaderless_share(&self) -> i128 {
        i128::from(self.leaderless) * ONE / i128::from(self.duration)
    }

    /// In parts of [`ONE`] pip.
    pub(super) fn mean_failover(&self, ticks: u64) -> Option<i128> {
        let sum = i128::try_from(&self.failovers.sum).ok()?;
        (sum * ONE).checked_div(i128::from(self.failovers.count) * i128::from(ticks))
    }
}

impl Trial {
    pub fn is_stalled(&self) -> bool {
        self.ending == Ending::Reached(End::Stalled)
    }

    /// Whether a limit cut it off.
    pub fn is_cut(&self) -> bool {
        self.ending.is_cut()
    }

    /// Whether it stopped before its election was over.
    pub fn is_time_open(&self) -> bool {
        self.leadership.as_ref().map_or(self.is_cut(), |led| led.first.is_none())
    }

    /// The names of the [`quantities`](Self::quantities) of a job with these `costs`.
    pub fn names(costs: impl Iterator<Item = &'static str>, is_long: bool) -> Vec<&'static str> {
        let long = ["failover", "leaderless_share", "leader_changes"].into_iter();
        let usual = ["time", "messages", "any_violation"].into_iter();
        usual.chain(costs).chain(long.filter(|_| is_long)).collect()
    }

    /// What two runs are compared in, in parts of [`ONE`], and whether each is only a lower bound.
    pub fn quantities(&self, ticks: u64) -> impl Iterator<Item = Option<(i128, bool)>> {
        let is_cut = self.is_cut();
        let whole = move |cost: u128| Some((signed(cost).saturating_mul(ONE), is_cut));
        let time = (i128::from(self.time) * ONE / i128::from(ticks), self.is_time_open());
        let long = self.leadership.iter().flat_map(move |led| {
            let failover = led.mean_failover(ticks).map(|mean| (mean, is_cut || led.is_censored));
            [failover, Some((led.leaderless_share(), is_cut)), whole(led.changes.into())]
        });
        let time = Some(time).filter(|_| !self.is_stalled());
        let usual = [time, whole(self.messages), whole((self.broken != 0).into())];
        usual.into_iter().chain(self.costs.iter().copied().map(whole)).chain(long)
    }
}
