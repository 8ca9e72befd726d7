//! What `exact` finds.

use super::NEGLIGIBLE;
use crate::protocol::Identity;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The costs of an election, when every hop takes one pip.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactCosts {
    /// Pips, or steps of a beeping algorithm, until every node has finished or the
    /// [goal](crate::Property::goal) holds.
    pub time: ExactCost,
    /// Messages, or beeps, of all the nodes together.
    pub messages: ExactCost,
    /// The model's own costs, by name.
    pub costs: BTreeMap<String, ExactCost>,
    /// Where the mean time is infinite, the time of the runs that do finish, if there are any.
    pub time_if_finished: Option<ExactCost>,
    /// The probability that a run stops before every live node has finished, or with none alive.
    pub stalled: ExactProbability,
    /// Whether a node can change its role after the clock has stopped.
    pub roles_change_late: bool,
    /// Whether a run can end with a timer set, as every node has finished.
    pub timers_left: bool,
    /// The properties that can break. A run ends once every node has finished, so only
    /// [`Algorithm::check`](crate::Algorithm::check) shows that none can.
    pub violated: Vec<ExactViolation>,
    /// A run with the fewest messages and one with the most, if they were asked for and exist.
    pub witnesses: Vec<ExactWitness>,
    /// Where nodes have several start states, the start with the greatest mean time.
    pub worst_start: Option<ExactStart>,
}

/// One combination of start states, and the mean time from it. Where identities, initiators or the
/// graph are open too, it is that of the worst choice of those.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactStart {
    /// The mean time, which is infinite if the election may never end. Where runs were cut off it is
    /// a lower bound.
    pub time: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
    /// Each node's state, as it prints.
    pub states: Vec<String>,
    /// The numbers of those states, as `--start-states` takes them.
    pub numbers: Vec<u32>,
    /// The identities by seat, unless nodes are anonymous.
    pub ids: Option<Vec<Identity>>,
}

/// One cost, over all arrangements and coins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactCost {
    /// The mean, which is infinite if the election may never end. A run that is cut off counts with
    /// what it had cost until then, which makes this a lower bound.
    pub mean: f64,
    /// The mean as a fraction, such as `33/4` or `5`, where it is known exactly.
    pub fraction: Option<String>,
    /// JSON has no infinity, and holds null for such a mean.
    pub(crate) infinite: bool,
    /// The probability of the runs that were not followed to their end.
    pub cut_off: f64,
    /// A bound on the error of the mean, where one is known.
    pub error: Option<f64>,
    /// The standard deviation, unless it is infinite, unknown, or too large for an `f64`.
    pub sd: Option<f64>,
    /// The variance as a fraction, where it is known exactly.
    pub variance_fraction: Option<String>,
    /// The least of any run, unless none ends, or one that was cut off might cost less.
    pub min: Option<u64>,
    /// The most of any run, unless it is unbounded or runs were cut off.
    pub max: Option<u64>,
    /// Each value in rising order, until under 1e-12 is left; if it was asked for, and no limit
    /// stopped it.
    pub distribution: Option<Vec<ExactMass>>,
}

impl ExactCost {
    /// The least value that the cost is at most with this `probability` or more. It needs the
    /// distribution, and is `None` too where it is infinite or runs were cut off.
    pub fn quantile(&self, probability: f64) -> Option<u64> {
        let masses = self.distribution.as_ref().filter(|_| self.cut_off <= NEGLIGIBLE)?;
        // A tie, such as a probability of 1/2 just at the median, must not be lost to rounding.
        let slack = if self.fraction.is_some() { 0.0 } else { 1e-13 };
        masses.iter().find(|mass| mass.at_most >= probability - slack).map(|mass| mass.value)
    }
}

/// One value that a cost can take.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactMass {
    /// The value.
    pub value: u64,
    /// The probability of that value.
    pub probability: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
    /// The probability of that value or less.
    pub at_most: f64,
    /// The same as a fraction, where it is known exactly.
    pub at_most_fraction: Option<String>,
    /// The probability of more. That takes in the runs that never finish, or were cut off.
    pub tail: f64,
}

/// The probability of something.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactProbability {
    /// It is above zero for whatever can happen.
    pub probability: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
}

/// A property that can break.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactViolation {
    /// Its name.
    pub property: String,
    /// The probability that a run breaks it; over all schedulers, the greatest. Where runs were cut
    /// off it is a lower bound.
    pub probability: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
}

/// A run that was saved as a trace.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactWitness {
    /// `cheapest` or `dearest`.
    pub extreme: &'static str,
    /// The messages that it sends.
    pub messages: u64,
    /// The identities by seat, unless nodes are anonymous.
    pub ids: Option<Vec<Identity>>,
    /// The seats of the nodes that start by themselves, unless all do.
    pub initiators: Option<Vec<u32>>,
    /// The trace's file.
    pub trace: PathBuf,
}

/// The messages of an election, over all schedulers that see the identities and every coin so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactRange {
    /// The least mean of any scheduler, which is infinite if none makes sure that the election ends.
    pub best_mean: f64,
    /// The greatest mean, which is infinite if some scheduler may keep the election from ending.
    pub worst_mean: f64,
    /// The best mean as a fraction, unless it is infinite or runs were cut off.
    pub best_fraction: Option<String>,
    /// The worst mean as a fraction, unless it is infinite or runs were cut off.
    pub worst_fraction: Option<String>,
    pub(crate) best_infinite: bool,
    pub(crate) worst_infinite: bool,
    /// Whether some run stops before every node has finished.
    pub(crate) may_stall: bool,
    /// The greatest probability, under any scheduler, of passing
    /// [`Election::beyond`](crate::Election::beyond). Above zero, both means are lower bounds.
    pub cut_off: f64,
    /// The least of any run, unless none ends, or one that was cut off might cost less.
    pub min: Option<u64>,
    /// The most of any run, unless it is unbounded or runs were cut off.
    pub max: Option<u64>,
    /// A bound on the error of each finite mean, where one is known.
    pub error: Option<f64>,
    /// The ranges of the model's own costs, by name. In those, this and the next two are empty.
    pub costs: BTreeMap<String, ExactRange>,
    /// The properties that can break. A run ends once every node has finished, so only
    /// [`Algorithm::check`](crate::Algorithm::check) shows that none can.
    pub violated: Vec<ExactViolation>,
    /// A run with the fewest messages and one with the most, if they were asked for and exist.
    pub witnesses: Vec<ExactWitness>,
}
