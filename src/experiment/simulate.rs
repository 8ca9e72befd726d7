//! What does an election cost, by Monte Carlo?

use super::{Attempt, Context, Next, Question, sizes};
use crate::catalog::Configured;
use crate::error::Error;
use crate::meter::Limit;
use crate::parse::{Timed, sampling::swept_rate, timed};
use crate::protocol::Rules;
use crate::simulate::{self, Batch, EventLog, Failure, Obstacle, SimulationJob, Trials};
use crate::work::Shard;
use std::sync::Arc;

const USUAL_SIZES: &[u64] = &[10, 100, 1000, 10_000];
const USUAL_SIZES_WITH_GOAL: &[u64] = &[10, 100];
const USUAL_SIZES_OF_LONG_RUNS: &[u64] = &[5];

/// The question of `simulate`.
#[derive(Clone, Debug)]
pub(crate) struct Sampling {
    pub job: SimulationJob,
    /// At a later point of a sweep, the trials of the first. The same ones are run, and compared.
    first: Option<Arc<Batch>>,
}

pub(crate) struct Sampled {
    pub part: Arc<Batch>,
    /// What happened, if one trial was asked for.
    pub log: Option<EventLog>,
}

impl From<SimulationJob> for Sampling {
    fn from(job: SimulationJob) -> Self {
        Self { job, first: None }
    }
}

impl Question for Sampling {
    type Answer = Sampled;

    fn set_fault(&mut self, text: &str) -> Result<(), String> {
        let Timed((fault, amount), unit) = timed(swept_rate)(text)?;
        self.job.scenario.unit = self.job.scenario.unit.max(unit);
        self.job.set_fault(fault, amount);
        Ok(())
    }

    fn split(&self, rules: &Rules, given: Option<&[u64]>) -> Result<Vec<Self>, Error> {
        // Sizes that nobody asked for must not clash with the number of initiators.
        let least = self.job.scenario.initiators.count().unwrap_or(1);
        let usual = match (self.job.duration, rules.goal()) {
            (Some(_), _) => USUAL_SIZES_OF_LONG_RUNS,
            (None, Some(_)) => USUAL_SIZES_WITH_GOAL,
            (None, None) => USUAL_SIZES,
        };
        let usual: Vec<_> = usual.iter().copied().filter(|&n| n >= least).collect();
        let usual = if usual.is_empty() { vec![least] } else { usual };
        let task = |n| {
            let job = self.job.sized(n);
            job.admit(rules)?;
            Ok(job.into())
        };
        sizes(given, &self.job.scenario, &usual).into_iter().map(task).collect()
    }

    fn size(&self) -> Option<u64> {
        Some(self.job.scenario.n)
    }

    fn compare_with(&mut self, first: Option<&Sampled>) {
        self.job.keeps_trials |= first.is_none();
        self.first = first.map(|first| first.part.clone());
    }

    fn answer(self, context: Context) -> Result<Attempt<Sampled>, Error> {
        let Context { algorithm: Configured { rules, sampler }, limits, pool, shard, .. } = context;
        let (job, own) = (SimulationJob { limits, ..self.job }, shard.unwrap_or(Shard::WHOLE));
        let sample = || {
            let part =
                simulate::run_shard(&rules, &sampler, &job, own, self.first.as_deref(), &pool)?;
            let log = match job.trials {
                Trials::Only(trial) => Some(simulate::log(&rules, &sampler, &job, trial)?),
                _ => None,
            };
            Ok(Sampled { part: part.into(), log })
        };
        let (failure, answer) = match sample() {
            Ok(sampled) => (sampled.part.stop.clone(), Some(sampled)),
            Err(failure) => (Some(failure), None),
        };
        let next = match failure {
            None => Next::All,
            Some(Failure::Stopped(.., Obstacle::Limit(Limit::Time | Limit::Interrupt))) => {
                Next::Stop
            }
            // Other sizes may be within reach, but must not make a shard look whole.
            Some(Failure::Stopped(..)) if shard.is_some() => Next::Stop,
            Some(Failure::Stopped(..)) => Next::All,
            Some(failure) => return Err(failure.into()),
        };
        Ok(Attempt { answer, error: failure.map(Error::from), next })
    }
}
