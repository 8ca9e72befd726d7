//! What `exact` finds.

use super::NEGLIGIBLE;
use crate::protocol::Identity;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The exact costs of an election in which every message takes one pip (unit of time).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactCosts {
    /// The time until every node has finished or the [goal](crate::Property::goal) holds. It is in
    /// pips, or in steps for a beeping algorithm.
    pub time: ExactCost,
    /// Messages, or beeps, of all the nodes together.
    pub messages: ExactCost,
    /// The model's own costs, by name.
    pub costs: BTreeMap<String, ExactCost>,
    /// If the mean time is infinite, the time of only those runs that finish. It is `None` if none
    /// does.
    pub time_if_finished: Option<ExactCost>,
    /// The probability that a run stops before every live node has finished, or with all nodes
    /// crashed.
    pub stalled: ExactProbability,
    /// Whether a node can change its role after every node has finished, which is when the time
    /// stops being counted.
    pub roles_change_late: bool,
    /// Whether a run can end with a timer still set, because every node has finished.
    pub timers_left: bool,
    /// The properties that some run violates. Runs are followed only until every node has finished,
    /// so only [`Algorithm::check`](crate::Algorithm::check) can show that a property always holds.
    pub violated: Vec<ExactViolation>,
    /// A run with the fewest messages and one with the most, if they were asked for and exist.
    pub witnesses: Vec<ExactWitness>,
    /// If nodes have several start states, the combination with the greatest mean time.
    pub worst_start: Option<ExactStart>,
}

/// One combination of start states, and the mean time from it. If the identities, initiators or
/// graph also vary, this is the mean for the worst choice of those.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactStart {
    /// The mean time, which is infinite if the election may never end. Where runs were cut off it is
    /// a lower bound.
    pub time: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
    /// Each node's state, formatted with `Debug`.
    pub states: Vec<String>,
    /// The numbers of those states, as `--start-states` takes them.
    pub numbers: Vec<u32>,
    /// The identities by seat, unless nodes are anonymous.
    pub ids: Option<Vec<Identity>>,
}

/// The statistics of one cost, over all arrangements of identities and all random choices.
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
    /// The minimum over all runs. It is `None` if no run ends, or if a run that was cut off might
    /// cost less.
    pub min: Option<u64>,
    /// The maximum over all runs. It is `None` if the cost is unbounded, or if runs were cut off.
    pub max: Option<u64>,
    /// Each value with its probability, in increasing order, until the remaining probability is
    /// under 1e-12. It is `None` unless it was asked for and no limit stopped it.
    pub distribution: Option<Vec<ExactMass>>,
}

impl ExactCost {
    /// The quantile: the smallest value that the cost stays at or below with at least this
    /// `probability`. It is `None` if the distribution was not computed, if the quantile is
    /// infinite, or if runs were cut off.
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
    /// The probability of a greater value. That includes the runs that never finish, or were cut
    /// off.
    pub tail: f64,
}

/// The probability of an event.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactProbability {
    /// The probability. It is above zero for any event that can happen, however unlikely.
    pub probability: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
}

/// A property that some run violates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactViolation {
    /// Its name.
    pub property: String,
    /// The probability that a run violates it. Over all schedulers, this is the greatest such
    /// probability. If runs were cut off, it is a lower bound.
    pub probability: f64,
    /// The same as a fraction, where it is known exactly.
    pub fraction: Option<String>,
}

/// A run that was saved as a trace.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExactWitness {
    /// `"cheapest"` for the run with the fewest messages, or `"dearest"` for the one with the most.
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

/// The range of a cost, such as the number of messages, over all schedulers. A scheduler picks the
/// order of deliveries and timeouts, and knows the identities and every random choice made so far.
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
    /// The greatest probability, under any scheduler, of passing the bound that
    /// [`Election::beyond`](crate::Election::beyond) sets. If it is above zero, both means are
    /// lower bounds.
    pub cut_off: f64,
    /// The minimum over all runs. It is `None` if no run ends, or if a run that was cut off might
    /// cost less.
    pub min: Option<u64>,
    /// The maximum over all runs. It is `None` if the cost is unbounded, or if runs were cut off.
    pub max: Option<u64>,
    /// A bound on the error of each finite mean, where one is known.
    pub error: Option<f64>,
    /// The ranges of the model's own costs, by name. In those ranges, this field and the next two
    /// are empty.
    pub costs: BTreeMap<String, ExactRange>,
    /// The properties that some run violates. Runs are followed only until every node has finished,
    /// so only [`Algorithm::check`](crate::Algorithm::check) can show that a property always holds.
    pub violated: Vec<ExactViolation>,
    /// A run with the fewest messages and one with the most, if they were asked for and exist.
    pub witnesses: Vec<ExactWitness>,
}
