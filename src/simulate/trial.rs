//! What one run came to.

use super::Part;
use super::leadership::Leadership;
use crate::network::End;
use crate::protocol::{Mask, members};
use std::collections::BTreeMap;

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
    fn mean_failover(&self, ticks: u64) -> Option<i128> {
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
        !matches!(self.ending, Ending::Reached(_))
    }

    /// Whether it stopped before its election was over.
    pub fn is_time_open(&self) -> bool {
        self.leadership.as_ref().map_or(self.is_cut(), |it| it.first.is_none())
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
        let long = self.leadership.iter().flat_map(move |it| {
            let failover = it.mean_failover(ticks).map(|mean| (mean, is_cut || it.is_censored));
            [failover, Some((it.leaderless_share(), is_cut)), whole(it.changes.into())]
        });
        let time = Some(time).filter(|_| !self.is_stalled());
        let usual = [time, whole(self.messages), whole((self.broken != 0).into())];
        usual.into_iter().chain(self.costs.iter().copied().map(whole)).chain(long)
    }
}

/// One simulated run. [`Simulation::samples`](crate::Simulation::samples) gives them all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// Its number, from 1.
    pub trial: u64,
    /// Whether a limit cut it off, so that its costs are lower bounds.
    pub unfinished: bool,
    /// Its time, unless it stalled.
    pub time: Option<f64>,
    /// The messages or beeps that it sent.
    pub messages: u128,
    /// The model's own costs, by name.
    pub costs: BTreeMap<String, u128>,
    /// How many nodes led as it stopped.
    pub leaders: u64,
    /// The properties that it broke.
    pub violated: Vec<String>,
    /// For a long run, by name: its `failovers`, their mean `failover` if it had any, how many were
    /// `censored`, its `leaderless_share` and its `leader_changes`.
    pub leadership: BTreeMap<&'static str, f64>,
}

impl Part {
    /// The runs that were kept.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let (ticks, real) = (self.job.delay.ticks(), |parts: i128| parts as f64 / ONE as f64);
        let leadership = move |it: &Leadership| {
            let figures = [
                ("failovers", Some(it.failovers.count as f64)),
                ("failover", it.mean_failover(ticks).map(real)),
                ("censored", Some(f64::from(it.is_censored))),
                ("leaderless_share", Some(real(it.leaderless_share()))),
                ("leader_changes", Some(it.changes as f64)),
            ];
            figures.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
        };
        let names = || self.tally.costs.iter().map(|cost| cost.0.clone());
        self.kept.iter().map(move |(number, it)| Run {
            trial: *number,
            unfinished: it.is_cut(),
            time: (!it.is_stalled()).then(|| it.time as f64 / ticks as f64),
            messages: it.messages,
            costs: names().zip(it.costs.iter().copied()).collect(),
            leaders: it.leaders,
            violated: members(it.broken).map(|at| self.claims[at].clone()).collect(),
            leadership: it.leadership.as_deref().map(leadership).unwrap_or_default(),
        })
    }
}
