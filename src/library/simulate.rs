//! Monte Carlo from a user's own code.

use crate::catalog::{Algorithm, Configured};
use crate::cli::sampling::{Rate, incident, swept_rates};
use crate::error::{Error, spelling};
use crate::meter::supervise;
use crate::network::timing::millionths;
use crate::network::{Orientation, Shape};
use crate::protocol::{Fault, Identity};
use crate::report::Outcome;
use crate::simulate::{self, Delay, Job, Measurement, Part, Run, Scripted, Trials};
use crate::sweep::Point;
use crate::work::{Shard, ThreadPool};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A simulation that is being set up. [`Algorithm::simulate`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is simulated until `run` is called"]
pub struct Simulation {
    algorithm: Algorithm,
    job: Job,
    /// Each event as it was written.
    script: Vec<(u64, String)>,
    timeout: Option<Duration>,
    threads: Option<usize>,
}

impl Algorithm {
    /// Measures time and messages on `n` nodes by Monte Carlo, checking the properties in each run.
    ///
    /// ```
    /// use hustings::{Algorithm, models::ChangRoberts};
    ///
    /// let costs = Algorithm::of::<ChangRoberts>().simulate(100).trials(500).run()?;
    /// assert_eq!((costs.violations, costs.unfinished), (0, 0));
    /// assert!((600.0..640.0).contains(&costs.messages.mean));
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn simulate(&self, n: u64) -> Simulation {
        Simulation {
            algorithm: self.clone(),
            job: Job::new(n),
            script: Vec::new(),
            timeout: None,
            threads: None,
        }
    }
}

fn measured(part: &Part) -> Measurement {
    part.measurement().expect("a whole job has a trial")
}

impl Simulation {
    /// How many runs to make. By default it is from 10 to 10,000, by what a run costs.
    pub fn trials(mut self, count: u64) -> Self {
        self.job.trials = Trials::Count(count);
        self
    }

    /// The seed, which by default is 1. The same seed gives the same results.
    pub fn seed(mut self, seed: u64) -> Self {
        self.job.seed = seed;
        self
    }

    /// How long a message takes. By default it is one pip.
    pub fn delay(mut self, delay: Delay) -> Self {
        self.job = self.job.delayed(delay);
        self
    }

    /// Fixes the identities, by seat. By default each run shuffles 1 to n.
    pub fn ids(mut self, ids: impl IntoIterator<Item = Identity>) -> Self {
        self.job.scenario.ids = Some(ids.into_iter().collect());
        self
    }

    /// Starts only this many nodes, drawn at random in each run.
    pub fn initiators(mut self, count: u64) -> Self {
        self.job = self.job.initiated(Some(count));
        self
    }

    /// Lets a fault strike each message, or each step of each node, with this probability.
    pub fn fault(mut self, fault: Fault, rate: f64) -> Self {
        self.job.scenario.faults.insert(fault, rate);
        self
    }

    /// Lets a restart, a pause or a partition strike in each pip with this probability, and last for
    /// so many `pips`.
    pub fn outage(mut self, fault: Fault, rate: f64, pips: u64) -> Self {
        self.job.outages.insert(fault, pips);
        self.fault(fault, rate)
    }

    /// Removes the link between two seats for the whole run.
    pub fn cut(mut self, a: u32, b: u32) -> Self {
        self.job.scenario.links.cut(a, b);
        self
    }

    /// Runs on a graph, or in each trial on any one of [`Shape::All`].
    pub fn graph(mut self, shape: impl Into<Shape>) -> Self {
        self.job.scenario.shape = Some(shape.into());
        self
    }

    /// Swaps the left and right of each node of a two-way ring with probability 1/2.
    pub fn unoriented(mut self) -> Self {
        self.job.scenario.orientation = Orientation::Any;
        self
    }

    /// Keeps the node in a seat down from the first.
    pub fn dead(mut self, seat: u32) -> Self {
        self.job.scenario.dead.insert(seat);
        self
    }

    /// Lets every timer run fast or slow by this share, from 0 to 1.
    pub fn drift(mut self, share: f64) -> Self {
        self.job.scenario.drift = millionths(share);
        self
    }

    /// Keeps timers going until this pip, whoever has finished, and measures
    /// [how the leadership fares](Measurement::long_runs).
    pub fn duration(mut self, pips: u64) -> Self {
        self.job.duration = Some(pips);
        self
    }

    /// Scripts a fault of a long run. The `event` is written as for `--at`: `"crash=leader"`.
    pub fn at(mut self, pip: u64, event: &str) -> Self {
        self.script.push((pip, event.to_owned()));
        self
    }

    /// Holds the runs to this property, and to any other that is named so, in place of all.
    pub fn property(mut self, name: &str) -> Self {
        self.job.properties.push(spelling(name));
        self
    }

    /// Counts every value of each cost, for [`Measurement::distributions`].
    pub fn distribution(mut self) -> Self {
        self.job.distribution = true;
        self
    }

    /// Cuts a run off with more messages than this in the whole network. The default grows with n.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.job.max_in_flight = Some(count);
        self
    }

    /// Stops before the process uses this many bytes, with a [partial](Measurement::partial) result.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.job.limits.memory = Some(bytes);
        self
    }

    /// Stops after this long, with a [partial](Measurement::partial) result.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Cuts a run off after this many handler calls, or lock steps. The default grows with n.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.job.max_steps = Some(steps);
        self
    }

    /// How many threads to use, which never changes a result. By default it is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Some(count);
        self
    }

    /// Runs the trials. Runs that break a property or are cut off are counted, and are no error.
    pub fn run(&self) -> Result<Measurement, Error> {
        Ok(measured(&self.part(&Point::default(), self.job()?, None)?))
    }

    /// Runs the trials, and gives each by itself. It is an error if a limit leaves some out.
    pub fn samples(&self) -> Result<Vec<Run>, Error> {
        let part = self.part(&Point::default(), Job { keeps_trials: true, ..self.job()? }, None)?;
        part.stop.clone().map_or_else(|| Ok(part.runs().collect()), |stop| Err(stop.into()))
    }

    /// Runs the same trials at each value of a parameter or a rate, written as for `--sweep`. Each
    /// later measurement has its [differences](Measurement::differences) from the first.
    ///
    /// ```
    /// use hustings::{Algorithm, models::ChangRoberts};
    ///
    /// let ring = Algorithm::of::<ChangRoberts>().simulate(10).trials(200);
    /// let points = ring.sweep("fault.reorder=0,0.1")?;
    /// assert!(points[1].differences["time"].mean > 0.0);
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn sweep(&self, values: &str) -> Result<Vec<Measurement>, Error> {
        let (job, mut parts) = (self.job()?, Vec::<Arc<Part>>::new());
        for point in super::points(values)? {
            let job = Job { keeps_trials: parts.is_empty(), ..job.clone() };
            parts.push(self.part(&point, job, parts.first().cloned())?.into());
        }
        Ok(parts.iter().map(|part| measured(part)).collect())
    }

    /// The whole job, with its clock started now.
    fn job(&self) -> Result<Job, Error> {
        let mut job = self.job.clone();
        for (pip, text) in &self.script {
            let wrong = |why| Error::Input(format!("cannot read the event {text:?}: {why}"));
            job.script.push(Scripted(*pip, incident(text).map_err(wrong)?));
        }
        job.limits.deadline = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Ok(job)
    }

    fn part(&self, point: &Point, mut job: Job, first: Option<Arc<Part>>) -> Result<Part, Error> {
        let algorithm = self.algorithm.clone().at(point);
        let Configured { rules, sampler, .. } = algorithm.configure()?;
        swept_rates(point)?
            .into_iter()
            .for_each(|Rate(it, rate, pips)| job.set_fault(it, rate, pips));
        let (name, n, limits) = (rules.name, job.scenario.n, job.limits);
        let pool = ThreadPool { threads: self.threads, progress: None };
        let work = move || {
            simulate::run_shard(&rules, &sampler, &job, Shard::WHOLE, first.as_deref(), &pool)
        };
        if self.timeout.is_none() {
            return Ok(work()?);
        }
        Ok(supervise(limits, work).map_err(|limit| limit.outlasted(name, n))??)
    }

    /// Runs the trials, for a test.
    ///
    /// # Panics
    ///
    /// On an error, if a run breaks a property or is cut off, or if no run elects anyone; with the
    /// steps of the first such run.
    #[track_caller]
    pub fn assert(&self) -> Measurement {
        let measurement = self.run().unwrap_or_else(|error| panic!("{error}"));
        if measurement.outcome() != Outcome::Held {
            let text = self.explain(measurement).unwrap_or_else(|error| error.to_string());
            panic!("{}", anstream::adapter::strip_str(&text));
        }
        measurement
    }

    fn explain(&self, measurement: Measurement) -> Result<String, Error> {
        let violating = measurement.violated.iter().map(|broken| broken.first_trial).min();
        let trial = violating.or(measurement.first_unfinished).unwrap_or(1);
        let algorithm = self.algorithm.configure()?;
        let log = simulate::log(&algorithm.rules, &algorithm.sampler, &self.job()?, trial)?;
        // With the trial named, no command is offered: a test's crate may have no command line.
        let troubles = Measurement { trial: Some(trial), ..measurement }.troubles("");
        let (seed, steps) = (self.job.seed, crate::report::narrate(&log));
        Ok(format!("{troubles}\nTrial {trial} of seed {seed}:\n{steps}"))
    }
}
