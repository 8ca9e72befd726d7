//! A job with its figures, under either schedule.

use super::Witness;
use super::{
    ExactCost, ExactCosts, ExactJob, ExactRange, ExactViolation, ExactWitness, Measure, Solved,
};
use crate::error::Error;
use crate::trace::{Shows, Trace};
use std::path::Path;

pub(crate) enum Costs {
    Unit(Box<ExactCosts>),
    Any(Box<ExactRange>),
}

impl Costs {
    pub fn unit(&self) -> Option<&ExactCosts> {
        if let Self::Unit(costs) = self { Some(costs) } else { None }
    }

    pub fn violated(&self) -> &[ExactViolation] {
        match self {
            Self::Unit(costs) => &costs.violated,
            Self::Any(range) => &range.violated,
        }
    }

    pub fn violation(&self, property: &str) -> Option<&ExactViolation> {
        self.violated().iter().find(|violation| violation.property == property)
    }

    pub fn witnesses(&self) -> &[ExactWitness] {
        match self {
            Self::Unit(costs) => &costs.witnesses,
            Self::Any(range) => &range.witnesses,
        }
    }

    /// The probability of the runs that were not followed to their end.
    pub fn cut_off(&self) -> f64 {
        match self {
            Self::Unit(costs) => costs.messages.cut_off,
            Self::Any(range) => range.cut_off,
        }
    }
}

pub(crate) struct Answer {
    pub job: ExactJob,
    pub solved: Solved<Costs>,
}

impl Answer {
    pub fn name(&self, measure: Measure) -> &'static str {
        let own = || self.job.rules.costs[measure.0 - 2].name;
        ["time", "messages"].get(measure.0).copied().unwrap_or_else(own)
    }

    /// Every cost by name, under the unit schedule; or else nothing.
    pub fn unit_costs(&self) -> Vec<(&'static str, &ExactCost)> {
        let Some(costs) = self.solved.costs.unit() else { return Vec::new() };
        let finishing = costs.time_if_finished.as_ref().map(|cost| ("time if finished", cost));
        let own = self.job.rules.costs.iter().map(|cost| (cost.name, &costs.costs[cost.name]));
        [("time", &costs.time)]
            .into_iter()
            .chain(finishing)
            .chain([("messages", &costs.messages)])
            .chain(own)
            .collect()
    }

    /// Every cost by name, over all schedulers; or else nothing.
    pub fn ranges(&self) -> Vec<(&'static str, &ExactRange)> {
        let Costs::Any(range) = &self.solved.costs else { return Vec::new() };
        let own = self.job.rules.costs.iter().map(|cost| (cost.name, &range.costs[cost.name]));
        [("messages", &**range)].into_iter().chain(own).collect()
    }

    /// The most that was cut off for any cost.
    pub fn cut_off(&self) -> f64 {
        let unit = self.unit_costs().into_iter().map(|named| named.1.cut_off);
        unit.chain(self.ranges().into_iter().map(|named| named.1.cut_off)).fold(0.0, f64::max)
    }

    /// Saves the witnesses in a prepared `folder`, and lists them with the costs.
    pub fn save_witnesses(&mut self, folder: &Path) -> Result<(), Error> {
        let listed = match &mut self.solved.costs {
            Costs::Unit(costs) => &mut costs.witnesses,
            Costs::Any(range) => &mut range.witnesses,
        };
        for Witness { is_most_expensive, messages, scenario, run } in &self.solved.witnesses {
            let (extreme, shows) = if *is_most_expensive {
                ("dearest", Shows::MostExpensive)
            } else {
                ("cheapest", Shows::Cheapest)
            };
            let trace = Trace::new(&self.job.rules, extreme, shows, scenario.clone(), run.clone());
            listed.push(ExactWitness {
                extreme,
                messages: *messages,
                ids: scenario.ids.clone(),
                initiators: scenario.initiators.seats().cloned(),
                trace: trace.save(folder)?.into(),
            });
        }
        Ok(())
    }
}
