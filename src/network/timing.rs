//! Which of the enabled moves may happen now.
//!
//! Where moves have times, all nodes start in pip 0, and handlers and coins take no time. In each
//! pip messages come first, and then timers, by node and in the timers' own order.

use crate::protocol::conduct::ANY_TIME;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeInclusive;

/// For how many more delays a fault with a rate holds a message back. Two let even a message of the
/// next pip overtake it. Their number varies, so that messages which are all held back still change
/// places.
pub(crate) const HELD_BACK: RangeInclusive<u64> = 2..=4;

/// The upper bound on a delay that has none.
pub(crate) const FOR_EVER: u64 = u64::MAX;

/// The drift of a clock that may stop or run twice as fast.
pub(crate) const FULL_DRIFT: u32 = 1_000_000;

/// A drift given as a share, rounded up so that no run is lost. One that is no share is too large.
pub(crate) fn millionths(share: f64) -> u32 {
    if share >= 0.0 { (share * f64::from(FULL_DRIFT) - 1e-6).ceil() as u32 } else { u32::MAX }
}

/// A timer's `pips`, widened by a drift in millionths and rounded outwards.
#[inline]
pub(crate) fn drifted(pips: RangeInclusive<u64>, drift: u32) -> RangeInclusive<u64> {
    if pips == ANY_TIME {
        return pips;
    }
    let slack = |pips: u64| (pips * u64::from(drift)).div_ceil(FULL_DRIFT.into());
    let (first, last) = pips.into_inner();
    (first - slack(first)).max(1)..=last + slack(last)
}

/// The pips from which `simulate` and `exact` draw a timer. One that may fire at any time has no
/// distribution, and takes one pip.
#[inline]
pub(crate) fn drawn(pips: RangeInclusive<u64>) -> RangeInclusive<u64> {
    if pips == ANY_TIME { 1..=1 } else { pips }
}

/// Of the `heads` of the channels on which messages reach one node together, given in the order of
/// their ports, the one that it handles first: the least by `order`, and of equals the earliest.
#[inline]
pub(crate) fn first_arrival<T>(
    heads: impl Iterator<Item = T>,
    mut order: impl FnMut(&T, &T) -> Ordering,
) -> Option<T> {
    heads.reduce(|first, head| if order(&head, &first).is_lt() { head } else { first })
}

/// What times are given in. Either way they are kept as whole pips.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unit {
    /// A pip has no length of its own.
    #[default]
    Pips,
    /// A pip is a millisecond.
    Ms,
}

impl Unit {
    /// "pip 150" or "150 ms".
    pub fn time(self, pip: u64) -> String {
        match self {
            Self::Pips => format!("pip {pip}"),
            Self::Ms => format!("{pip} ms"),
        }
    }

    /// "at pip 150" or "at 150 ms", with the number padded to a `width`.
    pub fn at(self, pip: u64, width: usize) -> String {
        match self {
            Self::Pips => format!("at pip {pip:>width$}"),
            Self::Ms => format!("at {pip:>width$} ms"),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Ms { "ms" } else { "pips" })
    }
}

/// How long a message takes to cross a link, in [pips](crate::Election::pips).
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Delay {
    /// One pip.
    #[default]
    Unit,
    /// A whole number of pips, drawn uniformly from the first to the second, both included.
    Uniform(u64, u64),
    /// An exponentially distributed time with this mean.
    Exponential(f64),
    /// A log-normally distributed time with this median and this 99th percentile.
    LogNormal(f64, f64),
}

impl Delay {
    /// The least and the most pips that a message takes in a search.
    pub(crate) fn bounds(self) -> (u64, u64) {
        match self {
            Self::Unit => (1, 1),
            Self::Uniform(least, most) => (least, most),
            Self::Exponential(_) | Self::LogNormal(..) => (0, FOR_EVER),
        }
    }

    /// How many ticks of the simulation's clock make a pip.
    pub(crate) fn ticks(self) -> u64 {
        if matches!(self, Self::Exponential(_) | Self::LogNormal(..)) { 1 << 20 } else { 1 }
    }

    /// What keeps a clock from keeping this delay, if anything does.
    pub(crate) fn flaw(self) -> Option<DelayFlaw> {
        match self {
            Self::Uniform(least, most) if least > most => Some(DelayFlaw::Backward(least, most)),
            Self::Uniform(0, most) => Some(DelayFlaw::Instant(most)),
            Self::Uniform(least, u64::MAX) if least <= MAX_DELAY => Some(DelayFlaw::Endless),
            Self::Uniform(_, most) if most > MAX_DELAY => Some(DelayFlaw::TooLong),
            Self::Exponential(mean) if !(0.001..=10_000.0).contains(&mean) => {
                Some(DelayFlaw::Mean(mean))
            }
            Self::LogNormal(p50, p99) if !(0.001 <= p50 && p50 <= p99 && p99 <= 1e6) => {
                Some(DelayFlaw::Percentiles)
            }
            _ => None,
        }
    }
}

const MAX_DELAY: u64 = 1_000_000_000;

/// What is wrong with a delay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DelayFlaw {
    Backward(u64, u64),
    /// It is from no pips to this many.
    Instant(u64),
    /// It has no upper bound, which only a search can do without.
    Endless,
    TooLong,
    Mean(f64),
    /// Those of a log-normal delay are out of order or out of range.
    Percentiles,
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unit => write!(f, "unit"),
            Self::Uniform(least, most) => write!(f, "uniform:{least}..{most}"),
            Self::Exponential(mean) => write!(f, "exp:{mean}"),
            Self::LogNormal(p50, p99) => write!(f, "lognormal:{p50}:{p99}"),
        }
    }
}

impl From<Delay> for String {
    fn from(delay: Delay) -> Self {
        delay.to_string()
    }
}
