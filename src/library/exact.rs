//! Exact costs, from a test.

use crate::catalog::Algorithm;
use crate::error::Error;
use crate::exact::{Costs, ExactCosts, ExactRange, Schedule, decimal};
use crate::experiment::{Experiment, Solving};
use crate::network::Scenario;
use crate::protocol::Fault;
use dashu_ratio::RBig;
use std::path::PathBuf;

/// An exact computation that is being set up, for one size of network. [`Algorithm::exact`] makes
/// one.
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until `run` is called"]
pub struct Exact(pub(super) Experiment<Solving>);

impl Algorithm {
    /// Prepares to compute the expected costs on `n` nodes, over all arrangements of identities and
    /// all random choices.
    ///
    /// ```
    /// use hustings::{Algorithm, models::AlgorithmP};
    ///
    /// let costs = Algorithm::of::<AlgorithmP>().exact(3).run()?;
    /// assert_eq!(costs.messages.fraction.as_deref(), Some("33/4"));
    /// assert_eq!(costs.time.mean, 6.0);
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn exact(&self, n: u64) -> Exact {
        Exact(Experiment::of(self, [n], Solving::default()))
    }
}

impl Exact {
    pub(super) fn scenario(&mut self) -> &mut Scenario {
        &mut self.0.question.scenario
    }

    /// Makes every message take one [pip](crate::Election::pips), even if the model declares that
    /// it takes longer.
    pub fn synchronous(mut self) -> Self {
        self.0.question.schedule = Some(Schedule::Unit);
        self
    }

    /// Injects a fault with this probability, as a simulation does. The rate is taken to be the
    /// decimal that it prints as, so 0.1 is 1/10.
    ///
    /// ```
    /// use hustings::{Algorithm, Fault, models::BeepFixed};
    ///
    /// let costs = Algorithm::beeping::<BeepFixed>().exact(2).fault(Fault::MissedBeep, 0.1).run()?;
    /// assert_eq!(costs.violated[0].property, "at-most-one-leader");
    /// assert_eq!(costs.violated[0].fraction.as_deref(), Some("38/365"));
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn fault(self, fault: Fault, rate: f64) -> Self {
        self.rate(fault, decimal(&format!("{rate:e}")))
    }

    /// Like [`fault`](Self::fault), with a rate of `numerator / denominator`.
    pub fn fault_ratio(self, fault: Fault, numerator: u64, denominator: u64) -> Self {
        self.rate(
            fault,
            (denominator > 0).then(|| RBig::from_parts(numerator.into(), denominator.into())),
        )
    }

    /// What is no number is refused with the rates that are no probability.
    fn rate(mut self, fault: Fault, rate: Option<RBig>) -> Self {
        self.0.question.rates.insert(fault, rate.unwrap_or(RBig::NEG_ONE));
        self
    }

    /// Computes the [distribution](crate::ExactCost::distribution) of each cost too.
    pub fn distribution(mut self) -> Self {
        self.0.question.wanted.distribution = true;
        self
    }

    /// Computes in floating point, with a bound on the [error](crate::ExactCost::error).
    pub fn float(mut self) -> Self {
        self.0.question.wanted.float = true;
        self
    }

    /// Saves a run with the fewest messages and one with the most, as traces in this folder.
    pub fn witness(mut self, folder: impl Into<PathBuf>) -> Self {
        (self.0.question.wanted.witnesses, self.0.folder) = (true, Some(folder.into()));
        self
    }

    /// Gives up when more messages than this wait in one channel. By default that is 256, or 4n.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.0.limits.in_flight = Some(count);
        self
    }

    /// Computes the costs, and the probability that each property is violated, when every message
    /// takes one pip.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfReach`] at a limit, [`Error::Misbehaviour`] if the model breaks a rule, and
    /// [`Error::Input`] for a network that the algorithm cannot have, or probabilities that are
    /// drawn at random.
    pub fn run(&self) -> Result<ExactCosts, Error> {
        Ok(unit_costs(&self.0)?.remove(0))
    }

    /// Computes the same at each value of a parameter or a rate, written as for `--sweep`.
    ///
    /// ```
    /// use hustings::{Algorithm, models::BeepFixed};
    ///
    /// let points = Algorithm::beeping::<BeepFixed>().exact(2).sweep("fault.missed-beep=0,1/10")?;
    /// assert!(points[0].violated.is_empty());
    /// assert_eq!(points[1].violated[0].fraction.as_deref(), Some("38/365"));
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn sweep(&self, values: &str) -> Result<Vec<ExactCosts>, Error> {
        unit_costs(&self.0.swept(values))
    }

    /// Computes the best and the worst number of messages over all schedulers. It fails as
    /// [`run`](Self::run) does, and for a beeping algorithm, which has no scheduler.
    ///
    /// ```
    /// use hustings::{Algorithm, models::AlgorithmP};
    ///
    /// let messages = Algorithm::of::<AlgorithmP>().exact(3).run_any_schedule()?;
    /// assert_eq!((messages.best_mean, messages.worst_mean), (8.25, 8.5));
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn run_any_schedule(&self) -> Result<ExactRange, Error> {
        let mut experiment = self.0.clone();
        experiment.question.schedule = Some(Schedule::Any);
        match solve(&experiment)?.next() {
            Some(Costs::Any(range)) => Ok(*range),
            _ => unreachable!("the costs are those of the schedule"),
        }
    }
}

fn solve(experiment: &Experiment<Solving>) -> Result<impl Iterator<Item = Costs>, Error> {
    let tasks = experiment.admit()?;
    tasks.prepare_folders()?;
    Ok(tasks.run(None)?.complete()?.into_iter().map(|solution| solution.answer.solved.costs))
}

fn unit_costs(experiment: &Experiment<Solving>) -> Result<Vec<ExactCosts>, Error> {
    Ok(solve(experiment)?.filter_map(|costs| costs.unit().cloned()).collect())
}
