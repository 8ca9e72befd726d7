//! Growth rates: which sizes to simulate, and what class and coefficient the samples show.

mod exponent;
mod fit;
mod growth;
mod notation;
mod plan;
mod regression;
mod sample;
#[cfg(test)]
mod synthetic;
mod term;
mod words;
mod worst;

pub use exponent::Exponent;
pub use fit::Fit;
pub(crate) use fit::{Doubt, MIN_SIZES};
pub(crate) use growth::Class;
pub use growth::Growth;
pub(crate) use plan::{Failure, Plan};
pub(crate) use term::{Term, UNIT};

use crate::compact::{map_of, sort_by_key};
use crate::protocol::Verdict;
use crate::simulate::{Measurement, Summary};
use sample::{Sample, points};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

/// One of the two costs of an election.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cost {
    Time,
    Messages,
}

impl Cost {
    pub const BOTH: [Self; 2] = [Self::Time, Self::Messages];

    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Messages => "messages",
        }
    }

    /// This cost's distribution, and the number of runs in it.
    pub fn of(self, measurement: &Measurement) -> Option<(&Summary, u64)> {
        Quantity::from(self).of(measurement)
    }
}

/// What can be fitted: the mean or the standard deviation of time, messages or a model's own cost.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Quantity<'a> {
    pub cost: &'a str,
    pub is_deviation: bool,
}

impl From<Cost> for Quantity<'_> {
    fn from(cost: Cost) -> Self {
        Self::mean(cost.name())
    }
}

impl<'a> Quantity<'a> {
    pub fn mean(cost: &'a str) -> Self {
        Self { cost, is_deviation: false }
    }

    /// The distribution of its cost, and the number of runs in that.
    pub fn of(self, measurement: &Measurement) -> Option<(&Summary, u64)> {
        let Measurement { time, messages, costs, trials, stalled, .. } = measurement;
        match self.cost {
            "time" => Some((time.as_ref()?, trials.saturating_sub(*stalled).max(1))),
            "messages" => Some((messages, *trials)),
            name => Some((costs.get(name)?, *trials)),
        }
    }

    /// Whether some runs gave only a lower bound of it.
    pub fn is_censored(self, measurement: &Measurement) -> bool {
        measurement.unfinished > 0 || self.cost == "time" && measurement.unelected() > 0
    }

    /// Its value at one size. A lower bound is no value.
    fn sample(self, given: &Measurement) -> Option<Sample> {
        let (&Summary { mean, sd, .. }, runs) =
            self.of(given).filter(|_| !self.is_censored(given))?;
        // A deviation is taken to be as noisy as that of an exponential law, whose kurtosis is 9.
        // The fit widens the errors of one that is noisier.
        let (mean, sd) =
            if self.is_deviation { (sd?, sd.map(|sd| sd * SQRT_2)) } else { (mean, sd) };
        Some(Sample { n: given.n, mean, sd, runs })
    }
}

impl Measurement {
    /// Whether a run broke a property or was cut off, or none elected anyone, or a long one did not.
    pub(crate) fn is_troubled(&self) -> bool {
        self.verdict() != Verdict::Holds || self.unelected() > 0
    }

    pub(crate) fn unelected(&self) -> u64 {
        self.long_runs.map_or(0, |runs| runs.unelected)
    }
}

/// How the costs of one algorithm grow with n.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The algorithm's name.
    pub algorithm: String,
    pub(crate) params: BTreeMap<String, String>,
    /// The growth of the time. It is `None` if there are too few sizes at which the runs finished.
    pub time: Option<Fit>,
    /// The growth of the number of messages. It is `None` if there are too few sizes at which the
    /// runs finished.
    pub messages: Option<Fit>,
    /// The measurement at each size, in increasing order of n.
    pub costs: Vec<Measurement>,
    /// The growth of each of the model's own costs that could be fitted, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub own_costs: BTreeMap<String, Fit>,
    /// The growth of each cost's standard deviation, by the cost's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sd: BTreeMap<String, Fit>,
    /// The user's, which were tried beside the usual ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) classes: Vec<Class>,
    /// A size between those that were fitted, to which the fits are held.
    #[serde(skip)]
    between: Option<Box<Measurement>>,
}

impl Estimate {
    /// Fits the time and the messages of one algorithm, measured at one or more distinct sizes.
    pub(crate) fn of(mut costs: Vec<Measurement>, classes: &[Class]) -> Self {
        sort_by_key(&mut costs, |measured| measured.n);
        let (algorithm, params) = (costs[0].algorithm.clone(), costs[0].params.clone());
        let (time, messages, own_costs, sd, between) = Default::default();
        let classes = classes.to_vec();
        Self { algorithm, params, time, messages, costs, own_costs, sd, classes, between }
            .refitted()
    }

    fn refitted(self) -> Self {
        let [time, messages] = Cost::BOTH.map(|cost| self.fitted(cost.into()));
        Self { time, messages, ..self }
    }

    /// The same, with the fits of the model's own costs and of each standard deviation.
    pub(crate) fn completed(self) -> Self {
        let fit = |quantity: Quantity| Some((quantity.cost.to_owned(), self.fitted(quantity)?));
        let own_costs = map_of(self.means().skip(Cost::BOTH.len()).filter_map(fit));
        let sd = map_of(
            self.means().filter_map(|quantity| fit(Quantity { is_deviation: true, ..quantity })),
        );
        Self { own_costs, sd, ..self }
    }

    /// Time, messages, and the model's own costs.
    pub(crate) fn means(&self) -> impl Iterator<Item = Quantity<'_>> {
        let own = self.costs[0].costs.keys().map(|name| Quantity::mean(name));
        Cost::BOTH.map(Quantity::from).into_iter().chain(own)
    }

    /// A run that broke a property or was cut off leaves the class undecided.
    fn fitted(&self, quantity: Quantity) -> Option<Fit> {
        let samples: Vec<_> =
            self.costs.iter().filter_map(|measured| quantity.sample(measured)).collect();
        let mut fit = Fit::of(&points(&samples), &self.classes)?;
        if let Some(given) = self.between.as_ref().and_then(|measured| quantity.sample(measured)) {
            let error = given.sd.unwrap_or(f64::INFINITY) / (given.runs as f64).sqrt();
            fit.allow_for(given.n as f64, given.mean, error);
        }
        Some(match self.costs.iter().any(Measurement::is_troubled) {
            true => Fit { decided: false, doubt: Some(Doubt::Trouble), ..fit },
            false => fit,
        })
    }

    /// For each cost that may be in either of two classes, how many times the trials should tell.
    fn rivalries(&self) -> impl Iterator<Item = Option<u64>> {
        Cost::BOTH.into_iter().filter_map(|cost| match self.fit(cost)?.doubt? {
            Doubt::Rival { more, .. } => Some(more),
            _ => None,
        })
    }

    fn trials_wanted(&self) -> Option<u64> {
        self.rivalries().flatten().max()
    }

    pub(crate) fn fit<'a>(&self, quantity: impl Into<Quantity<'a>>) -> Option<&Fit> {
        match quantity.into() {
            Quantity { cost, is_deviation: true } => self.sd.get(cost),
            Quantity { cost: "time", .. } => self.time.as_ref(),
            Quantity { cost: "messages", .. } => self.messages.as_ref(),
            Quantity { cost, .. } => self.own_costs.get(cost),
        }
    }
}

/// A class that a cost should have.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Expectation {
    pub cost: String,
    pub is_deviation: bool,
    pub class: Class,
    /// Whether a slower class will do, as it does for `O(n)` and `<=`.
    pub is_bound: bool,
}

impl Expectation {
    pub fn quantity(&self) -> Quantity<'_> {
        Quantity { cost: &self.cost, is_deviation: self.is_deviation }
    }

    /// Refuses a class that is not among the usual and the user's `own`, or a cost that is not
    /// time, messages or one of an algorithm's `costs`.
    pub fn admit<'a>(
        &self,
        own: &[Class],
        costs: impl Iterator<Item = &'a str>,
    ) -> Result<(), Failure> {
        let known: Vec<_> = Cost::BOTH
            .into_iter()
            .map(|builtin| builtin.name())
            .chain(costs)
            .map(str::to_owned)
            .collect();
        if !Class::all(own).contains(&self.class) {
            Err(Failure::Untried(self.class))
        } else if !known.contains(&self.cost) {
            Err(Failure::NoSuchCost(self.cost.clone(), known))
        } else {
            Ok(())
        }
    }

    /// Whether it is met, unless the class is undecided.
    pub fn is_met(&self, estimate: &Estimate) -> Option<bool> {
        let found = estimate.fit(self.quantity()).filter(|fit| fit.decided)?.class;
        Some(found == self.class || self.is_bound && found < self.class)
    }
}
