//! Which run costs most?

use super::{Attempt, Context, Next, Question, sizes};
use crate::catalog::Configured;
use crate::error::Error;
use crate::estimate::Plan;
use crate::protocol::Rules;
use crate::simulate::SimulationJob;
use crate::worst::{WorstJob, WorstRun};

const USUAL_SIZES: &[u64] = &[30];

/// The question of `worst`.
#[derive(Clone, Debug)]
pub(crate) struct Maximising {
    pub job: SimulationJob,
    pub cost: String,
    /// A multiple of the usual work.
    pub effort: f64,
    pub saves_run: bool,
}

impl Maximising {
    pub fn new(job: SimulationJob) -> Self {
        Self { job, cost: "messages".to_owned(), effort: 1.0, saves_run: false }
    }

    fn search(&self) -> Result<WorstJob, Error> {
        Ok(WorstJob {
            runs: self.job.clone(),
            cost: self.cost.clone(),
            work: Plan::work(self.effort)?,
        })
    }
}

impl Question for Maximising {
    type Answer = WorstRun;

    fn set_fault(&mut self, _: &str) -> Result<(), String> {
        Err("the search for a worst case has no sweep".to_owned())
    }

    fn split(&self, rules: &Rules, given: Option<&[u64]>) -> Result<Vec<Self>, Error> {
        let task = |n| {
            let task = Self { job: self.job.sized(n), ..self.clone() };
            let search = task.search()?;
            search.admit(rules)?;
            self.saves_run.then(|| search.admit_trace()).transpose()?;
            Ok(task)
        };
        sizes(given, &self.job.scenario, USUAL_SIZES).into_iter().map(task).collect()
    }

    fn size(&self) -> Option<u64> {
        Some(self.job.scenario.n)
    }

    fn answer(mut self, context: Context) -> Result<Attempt<WorstRun>, Error> {
        let Context { algorithm: Configured { rules, sampler }, limits, pool, folder, .. } =
            context;
        self.job.limits = limits;
        let (found, error) = self.search()?.run(&rules, &sampler, &pool, folder.as_deref())?;
        Ok(Attempt { answer: Some(found), error, next: Next::All })
    }
}
