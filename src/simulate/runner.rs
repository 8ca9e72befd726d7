//! One trial after another, by whichever simulator suits the algorithm.

use super::course::Steering;
use super::failure::{Failure, Obstacle};
use super::job::Trials;
use super::log::EventLog;
use super::rng::Rng;
use super::setting::{Abort, Setting, Simulator};
use super::trial::Trial;
use super::{actors, beeps};
use crate::protocol::{Beeping, Election};
use std::sync::Arc;

type Factory = dyn for<'a> Fn(&'a Setting) -> Box<dyn Simulator + 'a> + Send + Sync;

/// The simulation loop, compiled for one algorithm, with that algorithm's parameters.
#[derive(Clone)]
pub(crate) struct Sampler(Arc<Factory>);

impl Sampler {
    pub fn of<A: Election>(params: Arc<A::Params>) -> Self {
        Self(Arc::new(move |setting| Box::new(actors::Nodes::<A>::new(params.clone(), setting))))
    }

    #[cfg(test)]
    pub fn absent() -> Self {
        Self(Arc::new(|_| panic!("the test has asked for no simulator")))
    }

    pub fn beeping<B: Beeping>(params: Arc<B::Params>) -> Self {
        Self(Arc::new(move |setting| Box::new(beeps::Cohorts::<B>::new(params.clone(), setting))))
    }
}

/// A simulator, and the job that it runs.
pub(super) struct Runner<'a> {
    setting: &'a Setting,
    simulator: Box<dyn Simulator + 'a>,
}

impl<'a> Runner<'a> {
    pub fn new(setting: &'a Setting, sampler: &Sampler) -> Self {
        Self { setting, simulator: sampler.0(setting) }
    }

    /// The course of a job that has one.
    pub fn steering(&mut self) -> &mut Steering {
        self.simulator.steering().expect("only message-passing algorithms are steered")
    }

    pub fn run(&mut self, trial: u64, log: Option<&mut EventLog>) -> Result<Trial, Failure> {
        let Setting { job, rules, meter, .. } = self.setting;
        let (algorithm, n, seed) = (rules.name, job.scenario.n, job.seed);
        let rng = Rng::new(seed, algorithm, n, trial);
        let earlier = if let Trials::Only(_) = job.trials { 0 } else { trial - 1 };
        let allowed = meter.allows(0).map_err(Abort::from);
        let abort = match allowed.and_then(|()| self.simulator.run(rng.clone(), earlier, log)) {
            Ok(outcome) => return Ok(outcome),
            // Only a run that is logged keeps what its node was handling.
            Err(Abort::Misconduct { step, what }) if what.0.1.is_none() => {
                match self.simulator.run(rng, earlier, Some(&mut EventLog::of(step..=step))) {
                    Err(again @ Abort::Misconduct { .. }) => again,
                    _ => Abort::Misconduct { step, what },
                }
            }
            Err(abort) => abort,
        };
        Err(match abort {
            Abort::Misconduct { step, what } => {
                Failure::Misbehaves { algorithm, n, seed, trial, step, what }
            }
            Abort::Obstacle(obstacle) => Failure::Stopped(algorithm, n, obstacle),
        })
    }

    /// The first few trials, and a round number of trials that should take about `work`. A limit
    /// that stops it is left for the trials themselves to meet, so that these few are kept.
    pub fn pilot(&mut self, work: u64) -> Result<(Vec<Trial>, u64), Failure> {
        let (mut trials, mut spent) = (Vec::new(), 0);
        while trials.is_empty() || trials.len() < 50 && spent < work / 20 {
            let trial = match self.run(trials.len() as u64 + 1, None) {
                Err(Failure::Stopped(.., Obstacle::Limit(_))) if !trials.is_empty() => {
                    return Ok((trials, 10_000));
                }
                trial => trial?,
            };
            spent += trial.work.max(1);
            trials.push(trial);
        }
        let affordable = work.saturating_mul(trials.len() as u64) / spent;
        let round = [10_000, 5000, 2000, 1000, 500, 200, 100, 50, 20];
        Ok((trials, round.into_iter().find(|&count| count <= affordable).unwrap_or(10)))
    }

    /// What happened in one trial: the steps that led to its first violation, or else to its end.
    /// The last steps of a long run say nothing, so more of its faults and elections are listed.
    pub fn log(&mut self, number: u64) -> Result<EventLog, Failure> {
        const STEPS_LOGGED: u64 = 60;
        let trial = self.run(number, None)?;
        let mut log = EventLog::of(trial.focus.saturating_sub(STEPS_LOGGED)..=trial.focus);
        if trial.leadership.is_some() && trial.broken == 0 && trial.focus > STEPS_LOGGED {
            log.window = trial.focus..=trial.focus;
        }
        log.room *= if trial.leadership.is_some() { 5 } else { 1 };
        self.run(number, Some(&mut log))?;
        log.claims.clone_from(&self.setting.rules.claims);
        log.unit = self.setting.job.scenario.unit;
        Ok(log)
    }
}
