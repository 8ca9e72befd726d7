//! An answer in its stored form, and its witnesses as traces.

use super::{
    Answer, Costs, ExactCost, ExactMass, ExactProbability, ExactRange, ExactStart, ExactViolation,
    ExactWitness, Job, Witness,
};
use crate::error::Error;
use crate::network::Initiators;
use crate::stored::scenario::Conditions;
use crate::stored::{FORMAT, exact as stored};
use crate::trace::{Shows, Trace};
use std::path::Path;

impl From<&ExactMass> for stored::Mass {
    fn from(mass: &ExactMass) -> Self {
        let ExactMass { value, probability, fraction, at_most, at_most_fraction, tail } =
            mass.clone();
        Self { value, probability, fraction, at_most, at_most_fraction, tail }
    }
}

impl From<&ExactCost> for stored::Cost {
    fn from(cost: &ExactCost) -> Self {
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|it| cost.quantile(it));
        let masses = cost.distribution.as_ref().map(|all| all.iter().map(Into::into).collect());
        let distribution =
            masses.map(|distribution| stored::Distribution { p50, p90, p99, distribution });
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

impl From<&ExactRange> for stored::Cost {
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

impl From<&Answer> for stored::Entry {
    fn from(Answer { job, solved }: &Answer) -> Self {
        let (Job { rules, scenario, rates, .. }, costs) = (job, &solved.costs);
        let names = rules.costs.iter().map(|cost| cost.name);
        let (unit, messages, own) = match costs {
            Costs::Unit(it) => (
                Some(it),
                (&it.messages).into(),
                names.map(|name| (name, (&it.costs[name]).into())).collect(),
            ),
            Costs::Any(it) => {
                (None, (&**it).into(), names.map(|name| (name, (&it.costs[name]).into())).collect())
            }
        };
        let probability = |ExactProbability { probability, fraction }| stored::Probability {
            probability,
            fraction,
        };
        let violation = |ExactViolation { property, probability, fraction }| stored::Violation {
            property,
            probability,
            fraction,
        };
        let start = |ExactStart { time, fraction, states, numbers, ids }| stored::Start {
            time,
            fraction,
            states,
            numbers,
            ids,
        };
        let witness = |ExactWitness { extreme, messages, ids, initiators, trace }| {
            (
                extreme,
                stored::Witness {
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
            symmetry: solved.symmetry.into(),
            states: solved.states,
            time: unit.map(|it| (&it.time).into()),
            messages,
            costs: own,
            time_if_finished: unit.and_then(|it| it.time_if_finished.as_ref()).map(Into::into),
            stalled: unit.map(|it| probability(it.stalled.clone())),
            worst_start: unit.and_then(|costs| costs.worst_start.clone()).map(start),
            violated: costs.violated().iter().cloned().map(violation).collect(),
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
    pub fn save(&self, job: &Job, folder: &Path) -> Result<ExactWitness, Error> {
        let (extreme, shows) = if self.is_dearest {
            ("dearest", Shows::Dearest)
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
