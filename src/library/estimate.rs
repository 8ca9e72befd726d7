//! Growth rates from a user's own code.

use crate::catalog::{Algorithm, Configured};
use crate::error::{Error, refuse, spelling};
use crate::estimate::{Estimate, Expectation, Plan};
use crate::meter::supervise;
use crate::network::timing::millionths;
use crate::network::{Orientation, Shape};
use crate::protocol::{Fault, MAX_SIZES};
use crate::report::{Estimates, Outcome, Report};
use crate::simulate::{Delay, Job, Trials};
use crate::work::ThreadPool;
use anstream::adapter::strip_str;
use std::fmt;
use std::time::{Duration, Instant};

/// An estimate that is being set up. [`Algorithm::estimate`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is measured until `run` or `assert` is called"]
pub struct Estimation {
    algorithm: Algorithm,
    plan: Plan,
    effort: f64,
    /// As they were written.
    classes: Vec<String>,
    timeout: Option<Duration>,
    threads: Option<usize>,
}

impl Algorithm {
    /// Measures how time and messages grow with n.
    ///
    /// ```
    /// use hustings::{Algorithm, Growth, models::ChangRoberts};
    ///
    /// let estimation = Algorithm::of::<ChangRoberts>().estimate().effort(0.05);
    /// let estimate = estimation.assert("messages = n log n");
    /// assert_eq!(estimate.time.map(|fit| (fit.growth, fit.coefficient)), Some((Growth::Linear, 2.0)));
    /// ```
    pub fn estimate(&self) -> Estimation {
        Estimation {
            algorithm: self.clone(),
            plan: Plan::new(Job::new(0)),
            effort: 1.0,
            classes: Vec::new(),
            timeout: None,
            threads: None,
        }
    }
}

impl Estimation {
    /// The sizes, four or more. By default they are powers of two, as far as the runs stay quick.
    pub fn sizes(mut self, sizes: impl IntoIterator<Item = u64>) -> Self {
        // One more than the limit, so that an endless range is refused and not collected.
        self.plan.sizes = Some(sizes.into_iter().take(MAX_SIZES + 1).collect());
        self
    }

    /// How many runs to make at each size. By default it goes by what a run costs.
    pub fn trials(mut self, count: u64) -> Self {
        self.plan.job.trials = Trials::Count(count);
        self
    }

    /// Does this many times the usual work, which takes a few seconds in a release build.
    pub fn effort(mut self, factor: f64) -> Self {
        self.effort = factor;
        self
    }

    /// The seed, which by default is 1. The same seed gives the same results.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.job.seed = seed;
        self
    }

    /// Runs on a graph of this shape at each size.
    pub fn graph(mut self, shape: impl Into<Shape>) -> Self {
        self.plan.job.scenario.shape = Some(shape.into());
        self
    }

    /// Swaps the left and right of each node of a two-way ring with probability 1/2.
    pub fn unoriented(mut self) -> Self {
        self.plan.job.scenario.orientation = Orientation::Any;
        self
    }

    /// How long a message takes. By default it is one pip.
    pub fn delay(mut self, delay: Delay) -> Self {
        self.plan.job = self.plan.job.delayed(delay);
        self
    }

    /// Starts only this many nodes, drawn at random in each run.
    pub fn initiators(mut self, count: u64) -> Self {
        self.plan.job = self.plan.job.initiated(Some(count));
        self
    }

    /// Lets a fault strike each message, or each step of each node, with this probability.
    pub fn fault(mut self, fault: Fault, rate: f64) -> Self {
        self.plan.job.scenario.faults.insert(fault, rate);
        self
    }

    /// Lets a restart, a pause or a partition strike in each pip with this probability, and last for
    /// so many `pips`.
    pub fn outage(mut self, fault: Fault, rate: f64, pips: u64) -> Self {
        self.plan.job.outages.insert(fault, pips);
        self.fault(fault, rate)
    }

    /// Removes the link between two seats for the whole run.
    pub fn cut(mut self, a: u32, b: u32) -> Self {
        self.plan.job.scenario.links.cut(a, b);
        self
    }

    /// Keeps the node in a seat down from the first.
    pub fn dead(mut self, seat: u32) -> Self {
        self.plan.job.scenario.dead.insert(seat);
        self
    }

    /// Lets every timer run fast or slow by this share, from 0 to 1.
    pub fn drift(mut self, share: f64) -> Self {
        self.plan.job.scenario.drift = millionths(share);
        self
    }

    /// Cuts a run off with more messages than this in the whole network. The default grows with n.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.plan.job.max_in_flight = Some(count);
        self
    }

    /// Cuts a run off after this many handler calls, or lock steps. The default grows with n.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.plan.job.max_steps = Some(steps);
        self
    }

    /// Also tries this class, written as for `--class`: `"sqrt(n) log(n)^1.5"`, or `"log log n"`.
    pub fn class(mut self, class: &str) -> Self {
        self.classes.push(class.to_owned());
        self
    }

    /// Holds the runs to this property, and to any other that is named so, in place of all.
    pub fn property(mut self, name: &str) -> Self {
        self.plan.job.properties.push(spelling(name));
        self
    }

    /// Gives up before the process uses this many bytes.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.plan.job.limits.memory = Some(bytes);
        self
    }

    /// Gives up after this long.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// How many threads to use, which never changes a result. By default it is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Some(count);
        self
    }

    /// Measures and fits. Runs that break a property or are cut off leave the classes undecided.
    pub fn run(&self) -> Result<Estimate, Error> {
        self.run_for(&[])
    }

    fn run_for(&self, expectations: &[Expectation]) -> Result<Estimate, Error> {
        if self.plan.sizes.as_ref().is_some_and(|sizes| sizes.len() > MAX_SIZES) {
            refuse!("that is past the limit of {MAX_SIZES} sizes; give fewer");
        }
        let Configured { rules, sampler, .. } = self.algorithm.configure()?;
        let class = |text: &String| {
            text.parse()
                .map_err(|why| Error::Input(format!("cannot read the class {text:?}: {why}")))
        };
        let classes = self.classes.iter().map(class).collect::<Result<Vec<_>, _>>()?;
        let costs = || rules.costs.iter().map(|cost| cost.name);
        expectations.iter().try_for_each(|it| it.admit(&classes, costs()))?;
        let mut plan = Plan { work: Plan::work(self.effort)?, classes, ..self.plan.clone() };
        plan.job.limits.deadline = self.timeout.and_then(|it| Instant::now().checked_add(it));
        let (name, limits) = (rules.name, plan.job.limits);
        let pool = ThreadPool { threads: self.threads, progress: None };
        let work = move || plan.run(&rules, &sampler, &pool);
        let estimate = match self.timeout {
            Some(_) => supervise(limits, work).map_err(|limit| limit.outlasted_by(name))?,
            None => work(),
        };
        Ok(estimate?.completed())
    }

    /// Measures and fits, for a test. The `expectation` is written as for `--expect`:
    /// `"messages = n log n"`, or `"time = O(n)"`.
    ///
    /// # Panics
    ///
    /// On an error, or unless the class is decided and as expected, with all that was measured.
    #[track_caller]
    pub fn assert(&self, expectation: &str) -> Estimate {
        let expectations = match expectation.parse() {
            Ok(read) => vec![read],
            Err(why) => panic!("cannot read the expectation {expectation:?}: {why}"),
        };
        let estimate = match self.run_for(&expectations) {
            Ok(estimate) => estimate,
            Err(error) => panic!("{error}"),
        };
        let report = report(&estimate, expectations);
        assert!(report.outcome() == Outcome::Held, "\n{}", strip_str(&report.text()));
        estimate
    }
}

fn report(estimate: &Estimate, expectations: Vec<Expectation>) -> Estimates {
    Estimates { estimates: vec![estimate.clone()], expectations, program: "hustings".to_owned() }
}

/// As the command line prints it.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        strip_str(&report(self, Vec::new()).text()).fmt(f)
    }
}
