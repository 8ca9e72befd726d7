//! Gates: what a user expects of a measurement, as in `failover.p99<=500`.

use crate::network::Unit;
use crate::protocol::Verdict;
use serde::Serialize;

/// The quantities that every run has a value of, beside the model's own costs.
const COSTS: [&str; 2] = ["time", "messages"];
const COSTS_OF_LONG_RUNS: [&str; 3] = ["failover", "leader_changes", "leaderless_share"];
/// What happens in some runs and not in others.
const SHARES: [&str; 6] =
    ["two_leaders", "ever_two_leaders", "no_leader", "any_violation", "stalled", "unfinished"];
const SHARES_OF_LONG_RUNS: [&str; 2] = ["no_serving_leader", "unelected"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gate {
    /// As it was written, without spaces.
    pub text: String,
    /// As in JSON.
    pub quantity: String,
    pub statistic: Statistic,
    /// Whether the statistic must be at most the limit, or else at least that.
    pub is_at_most: bool,
    pub limit: f64,
    /// What the limit was written in.
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Statistic {
    /// Of what happens in some runs, this is their share.
    Mean,
    Deviation,
    /// The value that this share of all values do not exceed.
    Quantile(f64),
    Least,
    Greatest,
    /// The number of runs, or of failovers.
    Count,
    /// The number of failovers that were still open.
    Censored,
}

/// Why a gate does not apply to some runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum GateFlaw {
    /// They have no such quantity, but these.
    Quantity(String, Vec<String>),
    /// Only long runs have it.
    NeedsLongRun,
    /// The quantity has no such statistic, but these.
    Statistic(&'static str),
    /// The limit has a unit, and is not compared with a time.
    NoTime,
    /// The limit has a unit, and the runs' times have none.
    NoUnit,
    /// The quantity is a share, and the limit is above 1.
    NoShare,
}

/// Whether a quantity, which a gate `names`, is the cost of this `name`.
pub(super) fn is_named(names: &str, name: &str) -> bool {
    names == name.to_lowercase().replace(['-', ' '], "_")
}

impl Gate {
    /// Whether it is about a number or a share of the runs.
    pub(super) fn is_on_runs(&self) -> bool {
        SHARES.iter().chain(&SHARES_OF_LONG_RUNS).any(|&name| name == self.quantity)
    }

    /// What is wrong with it, for runs that have these `costs` of the model's own.
    pub(super) fn flaw(&self, costs: &[&str], is_long: bool) -> Option<GateFlaw> {
        let (quantity, long) =
            (self.quantity.as_str(), [&COSTS_OF_LONG_RUNS[..], &SHARES_OF_LONG_RUNS].concat());
        let known = [&COSTS[..], costs, &SHARES, if is_long { &long[..] } else { &[] }].concat();
        let counts = matches!(self.statistic, Statistic::Count | Statistic::Censored);
        let is_share = !counts && (self.is_on_runs() || quantity == "leaderless_share");
        Some(if !known.iter().any(|name| is_named(quantity, name)) {
            match long.contains(&quantity) {
                true => GateFlaw::NeedsLongRun,
                false => GateFlaw::Quantity(
                    quantity.to_owned(),
                    known.into_iter().map(str::to_owned).collect(),
                ),
            }
        } else if self.is_on_runs() && !matches!(self.statistic, Statistic::Mean | Statistic::Count)
        {
            GateFlaw::Statistic("rate or count")
        } else if counts && !self.is_on_runs() && quantity != "failover" {
            GateFlaw::Statistic("mean, sd, min, max, or a percentile such as p99")
        } else if self.unit == Unit::Ms && (counts || !["time", "failover"].contains(&quantity)) {
            GateFlaw::NoTime
        } else if is_share && self.limit > 1.0 {
            GateFlaw::NoShare
        } else {
            return None;
        })
    }

    /// The verdict where the statistic lies between two ends. It holds or is violated only if all
    /// of that interval is on one side of the limit.
    pub(super) fn verdict(&self, [low, high]: [f64; 2]) -> Verdict {
        let is_met =
            |value| if self.is_at_most { value <= self.limit } else { value >= self.limit };
        match (is_met(low), is_met(high)) {
            (true, true) => Verdict::Holds,
            (false, false) => Verdict::Violated,
            _ => Verdict::Inconclusive,
        }
    }
}

/// The verdict on one [expectation](crate::Simulation::expect) of a simulation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GateVerdict {
    /// What was expected, as in `failover.p99<=500`.
    pub expect: String,
    /// The statistic in these runs, unless they have no value of it.
    pub value: Option<f64>,
    /// The 95% confidence interval on which the verdict is based. An unknown upper end is infinity
    /// here, and null in JSON.
    pub ci95: [f64; 2],
    /// The verdict, which is inconclusive if the limit lies inside the interval.
    pub verdict: Verdict,
    #[serde(skip)]
    pub(crate) doubt: Doubt,
}

/// What most keeps an interval from being narrower.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// The quantity never had a value.
    NoValues,
    /// Some values are only lower bounds.
    Censored,
    /// The interval has one end only, and takes at least so many runs to have two.
    TooFewRuns(u64),
    /// More runs would narrow it.
    Chance,
}
