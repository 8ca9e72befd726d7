//! How do the costs grow with n?

use super::{Attempt, Context, Next, Question};
use crate::catalog::Configured;
use crate::error::Error;
use crate::estimate::{Class, Estimate, Expectation, Plan};
use crate::protocol::Rules;
use crate::simulate::SimulationJob;

/// The question of `estimate`. All the sizes of an algorithm are one task.
#[derive(Clone, Debug)]
pub(crate) struct Fitting {
    pub job: SimulationJob,
    /// A multiple of the usual work.
    pub effort: f64,
    /// The user's, to be tried beside the usual ones.
    pub classes: Vec<Class>,
    pub expectations: Vec<Expectation>,
    /// Whether worst cases are fitted, in place of means.
    pub worst: bool,
    sizes: Option<Vec<u64>>,
}

impl Fitting {
    pub fn new(job: SimulationJob) -> Self {
        Self {
            job,
            effort: 1.0,
            classes: Vec::new(),
            expectations: Vec::new(),
            worst: false,
            sizes: None,
        }
    }

    fn plan(&self) -> Result<Plan, Error> {
        let Self { job, effort, classes, sizes, .. } = self.clone();
        Ok(Plan { sizes, work: Plan::work(effort)?, classes, ..Plan::new(job) })
    }
}

impl Question for Fitting {
    type Answer = Estimate;

    fn set_fault(&mut self, _: &str) -> Result<(), String> {
        Err("an estimate has no sweep".to_owned())
    }

    fn split(&self, rules: &Rules, sizes: Option<&[u64]>) -> Result<Vec<Self>, Error> {
        let task = Self { sizes: sizes.map(<[_]>::to_vec), ..self.clone() };
        match self.worst {
            true => task.plan()?.admit_worst(rules)?,
            false => task.plan()?.admit(rules)?,
        }
        for expectation in &self.expectations {
            expectation.admit(&self.classes, rules.costs.iter().map(|cost| cost.name))?;
        }
        Ok(vec![task])
    }

    fn size(&self) -> Option<u64> {
        None
    }

    fn answer(mut self, context: Context) -> Result<Attempt<Estimate>, Error> {
        let Context { algorithm: Configured { rules, sampler }, limits, pool, .. } = context;
        self.job.limits = limits;
        let (estimate, error) = if self.worst {
            self.plan()?.run_worst(&rules, &sampler, &pool)?
        } else {
            let (estimate, stop) = self.plan()?.run_until(&rules, &sampler, &pool)?;
            (estimate, stop.map(Error::from))
        };
        Ok(Attempt { answer: Some(estimate.completed()), error, next: Next::All })
    }
}
