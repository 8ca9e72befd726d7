//! The simulator against the reference systems, against plain loops, and against known numbers.

mod exerciser;
mod numbers;
mod plain_actors;
mod plain_beeps;
mod replay;
mod timed;

use super::trial::Trial;
use super::{Delay, EventLog, Runner, Setting, SimulationJob};
use crate::catalog::{Catalog, Configured};
use crate::network::Shape;
use crate::protocol::{Actors, Family, Fault, Synchrony, Topology};

/// Every algorithm of the catalog that assumes no timing, and the exerciser on each topology.
fn algorithms() -> Vec<Configured> {
    let all = Catalog::built_in().algorithms.into_iter().chain(exerciser::algorithms());
    let is_untimed = |algorithm: &Configured| {
        actors(algorithm).is_none_or(|rules| rules.synchrony == Synchrony::Asynchronous)
    };
    all.map(|algorithm| algorithm.configure().unwrap()).filter(is_untimed).collect()
}

fn actors(algorithm: &Configured) -> Option<&Actors> {
    match &algorithm.rules.family {
        Family::Actors(actors) => Some(actors),
        Family::Beepers(_) => None,
    }
}

/// The job on a graph with cycles and unequal degrees, if the algorithm is for any graph.
fn placed(actors: &Actors, job: &SimulationJob) -> SimulationJob {
    let (mut job, shape) = (job.clone(), Shape::Random { degree: 3, seed: 1 });
    let graph =
        (actors.topology == Topology::Graph).then(|| shape.graphs(job.scenario.n).remove(0));
    job.scenario.shape = graph.map(Shape::Given);
    job
}

/// One trial, and every step of it.
fn logged(algorithm: &Configured, job: &SimulationJob, trial: u64) -> (Trial, EventLog) {
    let mut log = EventLog::of(0..=u64::MAX);
    let setting = Setting::new(&algorithm.rules, job).unwrap();
    let mut runner = Runner::new(&setting, &algorithm.sampler);
    (runner.run(trial, Some(&mut log)).unwrap(), log)
}

/// A job whose runs are cut off after `max_steps`.
fn faulty(n: u64, delay: Delay, faults: &[(Fault, f64)], max_steps: u64) -> SimulationJob {
    let mut job =
        SimulationJob { max_steps: Some(max_steps), ..SimulationJob::new(n).delayed(delay) };
    job.scenario.faults.extend(faults.iter().copied());
    job
}
