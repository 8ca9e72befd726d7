//! An answer in its stored form, and its witnesses as traces.

use super::{
    Answer, Costs, ExactCost, ExactJob, ExactMass, ExactProbability, ExactRange, ExactStart,
    ExactViolation, ExactWitness, Witness,
};
use crate::error::Error;
use crate::network::{Initiators, Symmetry};
use crate::protocol::Identity;
use crate::stored::scenario::Conditions;
use crate::stored::{FORMAT, is_default};
use crate::trace::{Shows, Trace};
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

/// One algorithm at one size.
#[derive(Serialize)]
pub(crate) struct ExactRecord {
    algorithm: &'static str,
    params: BTreeMap<String, String>,
    n: u64,
    ids: Option<Vec<Identity>>,
    initiators: Option<u64>,
    schedule: &'static str,
    symmetry: Symmetry,
    states: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Cost>,
    messages: Cost,
    costs: IndexMap<&'static str, Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_if_finished: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stalled: Option<ExactProbability>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_start: Option<ExactStart>,
    violated: Vec<ExactViolation>,
    roles_change_late: bool,
    timers_left: bool,
    /// Each rate as a fraction.
    #[serde(skip_serializing_if = "is_default")]
    faults: BTreeMap<&'static str, String>,
    #[serde(flatten)]
    conditions: Conditions,
    /// The cheapest run and the most expensive one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    witnesses: BTreeMap<&'static str, SavedWitness>,
}

/// One cost, under either schedule.
#[derive(Serialize)]
#[serde(untagged)]
enum Cost {
    Unit {
        mean: f64,
        fraction: Option<String>,
        infinite: bool,
        cut_off: f64,
        error: Option<f64>,
        sd: Option<f64>,
        variance_fraction: Option<String>,
        min: Option<u64>,
        max: Option<u64>,
        #[serde(flatten)]
        distribution: Option<Distribution>,
    },
    Any {
        best_mean: f64,
        worst_mean: f64,
        best_fraction: Option<String>,
        worst_fraction: Option<String>,
        best_infinite: bool,
        worst_infinite: bool,
        may_stall: bool,
        cut_off: f64,
        min: Option<u64>,
        max: Option<u64>,
        error: Option<f64>,
    },
}

#[derive(Serialize)]
struct Distribution {
    p50: Option<u64>,
    p90: Option<u64>,
    p99: Option<u64>,
    distribution: Vec<ExactMass>,
}

#[derive(Serialize)]
struct SavedWitness {
    messages: u64,
    ids: Option<Vec<Identity>>,
    initiators: Option<Vec<u32>>,
    trace: String,
}

impl From<&ExactCost> for Cost {
    fn from(cost: &ExactCost) -> Self {
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|level| cost.quantile(level));
        let masses = cost.distribution.clone();
        let distribution = masses.map(|distribution| Distribution { p50, p90, p99, distribution });
        let ExactCost { mean, infinite, cut_off, error, sd, min, max, .. } = *cost;
        let (fraction, variance_fraction) = (cost.fraction.clone(), cost.variance_fraction.clone());
        Self::Unit {
            mean,
            fraction,
            infinite,
            cut_off,
            error,
            sd,
            variance_fraction,
            min,
            max,
            distribution,
        }
    }
}

impl From<&ExactRange> for Cost {
    fn from(range: &ExactRange) -> Self {
        Self::Any {
            best_mean: range.best_mean,
            worst_mean: range.worst_mean,
            best_fraction: range.best_fraction.clone(),
            worst_fraction: range.worst_fraction.clone(),
            best_infinite: range.best_infinite,
            worst_infinite: range.worst_infinite,
            may_stall: range.may_stall,
            cut_off: range.cut_off,
            min: range.min,
            max: range.max,
            error: range.error,
        }
    }
}

impl From<&Answer> for ExactRecord {
    fn from(Answer { job, solved }: &Answer) -> Self {
        let (ExactJob { rules, scenario, rates, .. }, costs) = (job, &solved.costs);
        let names = rules.costs.iter().map(|cost| cost.name);
        let (unit, messages, own) = match costs {
            Costs::Unit(recorded) => (
                Some(recorded),
                (&recorded.messages).into(),
                names.map(|name| (name, (&recorded.costs[name]).into())).collect(),
            ),
            Costs::Any(recorded) => (
                None,
                (&**recorded).into(),
                names.map(|name| (name, (&recorded.costs[name]).into())).collect(),
            ),
        };
        let witness = |ExactWitness { extreme, messages, ids, initiators, trace }| {
            (
                extreme,
                SavedWitness {
                    messages,
                    ids,
                    initiators,
                    trace: trace.to_string_lossy().into_owned(),
                },
            )
        };
        Self {
            algorithm: rules.name,
            params: rules.params.clone(),
            n: scenario.n,
            ids: scenario.ids.clone(),
            initiators: scenario.initiators.count(),
            schedule: if unit.is_some() { "unit" } else { "any" },
            symmetry: solved.symmetry,
            states: solved.states,
            time: unit.map(|costs| (&costs.time).into()),
            messages,
            costs: own,
            time_if_finished: unit
                .and_then(|costs| costs.time_if_finished.as_ref())
                .map(Into::into),
            stalled: unit.map(|costs| costs.stalled.clone()),
            worst_start: unit.and_then(|costs| costs.worst_start.clone()),
            violated: costs.violated().to_vec(),
            roles_change_late: solved.caveats.late_role,
            timers_left: solved.caveats.timers_left,
            faults: rates.iter().map(|(fault, rate)| (fault.name(), rate.to_string())).collect(),
            conditions: Conditions::of(scenario),
            witnesses: costs.witnesses().iter().cloned().map(witness).collect(),
        }
    }
}

impl Witness {
    /// Saves the run in a prepared `folder`.
    pub fn save(&self, job: &ExactJob, folder: &Path) -> Result<ExactWitness, Error> {
        let (extreme, shows) = if self.is_most_expensive {
            ("dearest", Shows::MostExpensive)
        } else {
            ("cheapest", Shows::Cheapest)
        };
        let trace = Trace {
            format: FORMAT,
            algorithm: job.rules.name.to_owned(),
            params: job.rules.params.clone(),
            property: extreme.to_owned(),
            shows,
            network: self.scenario.clone(),
            shortest: false,
            stem: None,
            recovers_until: None,
            length: Some(self.run.steps.len()),
            run: self.run.clone(),
        };
        let initiators = if let Initiators::At(seats) = &self.scenario.initiators {
            Some(seats.clone())
        } else {
            None
        };
        let (messages, ids) = (self.messages, self.scenario.ids.clone());
        Ok(ExactWitness { extreme, messages, ids, initiators, trace: trace.save(folder)?.into() })
    }
}
