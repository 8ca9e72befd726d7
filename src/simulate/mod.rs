//! Monte Carlo: many timed runs of an algorithm, each held to its properties.
//!
//! A trial's random numbers depend on the seed, the algorithm's name, n and the trial's number
//! alone, and trials are added up in integers. So neither threads nor shards can change a result.

mod actors;
mod batch;
mod beeps;
mod course;
mod failure;
mod gate;
mod gating;
mod job;
mod judge;
mod leadership;
mod log;
mod measurement;
mod rng;
mod runner;
mod sample;
mod saved;
mod script;
mod setting;
mod steered;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod trial;
mod words;

pub(crate) use crate::network::Delay;
pub(crate) use batch::Batch;
pub use batch::Run;
pub(crate) use course::{Course, NodeChoices, Pick, Source, Tape};
pub(crate) use failure::{Failure, Obstacle};
pub use gate::GateVerdict;
pub(crate) use gate::{Doubt, Gate, Statistic};
#[cfg(feature = "cli")]
pub(crate) use job::USUAL_SEED;
pub(crate) use job::{Amount, MAX_COUNT, MAX_PIPS, MAX_TRIALS, SimulationJob, Trials};
pub(crate) use log::{Cohort, Event, EventLog};
pub use measurement::{LongRuns, Measurement, Violation};
pub(crate) use rng::Rng;
pub(crate) use runner::Sampler;
#[cfg(feature = "cli")]
pub(crate) use sample::{Mass, is_quantile_coarse};
pub(crate) use script::{Incident, Scripted, Target};
pub(crate) use setting::Setting;
pub(crate) use steered::{Outcome, Steered};
pub use summary::{Difference, Failover, Frequency, Summary};

use crate::protocol::{Family, Kind, Rules, mask_where};
use crate::stored::simulate as stored;
use crate::work::{Shard, ThreadPool};
use runner::Runner;
use std::ops::{ControlFlow, Range};
use tally::Tally;

/// Runs a whole job.
pub(crate) fn run(
    rules: &Rules,
    sampler: &Sampler,
    job: &SimulationJob,
    pool: &ThreadPool,
) -> Result<Measurement, Failure> {
    let mut part = run_shard(rules, sampler, job, Shard::WHOLE, None, pool)?;
    part.stop.take().map_or(Ok(()), Err)?;
    Ok(part.measurement().expect("an admitted job has a trial"))
}

/// Runs one shard's stretch of a job's trials. At a later point of a sweep, `first` is the same
/// shard of the first point with its trials kept: this point runs the same ones, and is compared.
pub(crate) fn run_shard(
    rules: &Rules,
    sampler: &Sampler,
    job: &SimulationJob,
    shard: Shard,
    first: Option<&Batch>,
    pool: &ThreadPool,
) -> Result<Batch, Failure> {
    let (mut setting, mut piloted) = (Setting::new(rules, job)?, Vec::new());
    if let Some(stored::Trials::Count(count)) = first.map(|first| first.job.trials) {
        setting.job.trials = Trials::Count(count);
    } else if let Trials::Worth(work) = job.trials {
        let (trials, count) = Runner::new(&setting, sampler).pilot(work)?;
        (piloted, setting.job.trials) = (trials, Trials::Count(count));
    }
    let Setting { job, rules, .. } = &setting;
    let (numbers, empty) = (job.trials.numbers(shard), Tally::new(job, rules, first.is_some()));
    let start = numbers.start;
    let stretch = |(): &mut (), mut numbers: Range<u64>| {
        let (mut runner, mut tally, mut kept) =
            (Runner::new(&setting, sampler), empty.clone(), Vec::new());
        let result = numbers.try_for_each(|number| {
            let known = piloted.get(number as usize - 1).cloned();
            let trial = known.map_or_else(|| runner.run(number, None), Ok)?;
            tally.add(number, &trial);
            if let Some((_, first)) =
                first.and_then(|batch| batch.kept.get((number - start) as usize))
            {
                tally.compare(&trial, first, job.ticks());
            }
            kept.extend(job.keeps_trials.then_some((number, trial)));
            Ok(())
        });
        (tally, kept, result.err())
    };
    let mut part = Batch {
        algorithm: rules.name.to_owned(),
        params: rules.params.clone(),
        job: job.record(rules),
        shard,
        claims: rules.claims.iter().map(|claim| claim.name.to_owned()).collect(),
        beeping: matches!(rules.family, Family::Beepers(_)),
        liveness: mask_where(&rules.claims, |kind| kind.is_persistence() && kind != Kind::Goal),
        deadlines: mask_where(&rules.claims, Kind::is_deadline),
        gates: job.gates.clone(),
        unit: job.scenario.unit,
        tally: empty.clone(),
        kept: Vec::new(),
        stop: None,
    };
    let label = format!("{}, n = {}", rules.name, job.scenario.n);
    pool.fold(
        &label,
        numbers,
        || (),
        stretch,
        |(tally, kept, failure)| {
            part.tally.join(&tally);
            part.kept.extend(kept);
            part.stop = failure;
            if part.stop.is_none() {
                return ControlFlow::Continue(());
            }
            setting.meter.cancel();
            ControlFlow::Break(())
        },
    );
    let is_partial = |stop: &mut Failure| {
        matches!(stop, Failure::Stopped(.., Obstacle::Limit(_))) && part.tally.trials > 0
    };
    part.stop.take_if(|stop| !is_partial(stop)).map_or(Ok(part), Err)
}

/// The unsharded part, from all the shards of one job.
pub(crate) fn join(parts: Vec<Batch>) -> Option<Batch> {
    parts.into_iter().reduce(|mut whole, part| {
        whole.tally.join(&part.tally);
        Batch { shard: Shard::WHOLE, unit: whole.unit.max(part.unit), ..whole }
    })
}

/// What happened in one trial.
pub(crate) fn log(
    rules: &Rules,
    sampler: &Sampler,
    job: &SimulationJob,
    trial: u64,
) -> Result<EventLog, Failure> {
    Runner::new(&Setting::new(rules, job)?, sampler).log(trial)
}

/// Every event of a job's first trial.
pub(crate) fn whole_log(
    rules: &Rules,
    sampler: &Sampler,
    job: &SimulationJob,
) -> Result<EventLog, Failure> {
    let mut log = EventLog::of(0..=u64::MAX);
    Runner::new(&Setting::new(rules, job)?, sampler).run(1, Some(&mut log))?;
    Ok(log)
}
