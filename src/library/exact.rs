//! Exact costs, from a test.

use crate::catalog::Algorithm;
use crate::cli::{exact::rate, sweep};
use crate::error::Error;
use crate::exact::{Costs, ExactCosts, ExactRange, Job, Schedule, Wanted, decimal};
use crate::meter::Limits;
use crate::network::{Orientation, Scenario, Shape};
use crate::protocol::{Fault, Identity};
use crate::sweep::Point;
use crate::trace::Trace;
use crate::work::ThreadPool;
use dashu_ratio::RBig;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The exact costs of an algorithm on one size of network, yet to be computed.
/// [`Algorithm::exact`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until `run` is called"]
pub struct Exact {
    algorithm: Algorithm,
    scenario: Scenario,
    rates: BTreeMap<Fault, RBig>,
    wanted: Wanted,
    witnesses: Option<PathBuf>,
    limits: Limits,
}

impl Algorithm {
    /// The expected costs on `n` nodes, over all arrangements of identities and all coins.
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
        let (rates, wanted, witnesses, limits) = Default::default();
        let scenario = Scenario { n, ..Scenario::default() };
        Exact { algorithm: self.clone(), scenario, rates, wanted, witnesses, limits }
    }
}

impl Exact {
    /// Fixes the identities, by seat. There must be n of them.
    pub fn ids(mut self, ids: impl IntoIterator<Item = Identity>) -> Self {
        self.scenario.ids = Some(ids.into_iter().collect());
        self
    }

    /// Lets only `count` nodes start by themselves. Every choice of them is equally likely.
    pub fn initiators(mut self, count: u64) -> Self {
        self.scenario.initiators = Some(count).into();
        self
    }

    /// Lets a fault strike with this probability, as it does in a simulation. The rate is taken to be
    /// the decimal that it prints as, so 0.1 is 1/10.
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

    /// The same, for a rate of `numerator / denominator`.
    pub fn fault_ratio(self, fault: Fault, numerator: u64, denominator: u64) -> Self {
        self.rate(
            fault,
            (denominator > 0).then(|| RBig::from_parts(numerator.into(), denominator.into())),
        )
    }

    /// What is no number is refused with the rates that are no probability.
    fn rate(mut self, fault: Fault, rate: Option<RBig>) -> Self {
        self.rates.insert(fault, rate.unwrap_or(RBig::NEG_ONE));
        self
    }

    /// Runs on a graph, or on any one of [`Shape::All`], which are equally likely.
    pub fn graph(mut self, shape: impl Into<Shape>) -> Self {
        self.scenario.shape = Some(shape.into());
        self
    }

    /// Swaps the left and right of each node of a two-way ring with probability 1/2.
    pub fn unoriented(mut self) -> Self {
        self.scenario.orientation = Orientation::Any;
        self
    }

    /// Removes the link between two seats for the whole run.
    pub fn cut(mut self, a: u32, b: u32) -> Self {
        self.scenario.links.cut(a, b);
        self
    }

    /// Keeps the node in a seat down from the first.
    pub fn dead(mut self, seat: u32) -> Self {
        self.scenario.dead.insert(seat);
        self
    }

    /// Computes the [distribution](crate::ExactCost::distribution) of each cost too.
    pub fn distribution(mut self) -> Self {
        self.wanted.distribution = true;
        self
    }

    /// Computes in floating point, with a bound on the [error](crate::ExactCost::error).
    pub fn float(mut self) -> Self {
        self.wanted.float = true;
        self
    }

    /// Saves a run with the fewest messages and one with the most, as traces in this folder.
    pub fn witness(mut self, folder: impl Into<PathBuf>) -> Self {
        (self.wanted.witnesses, self.witnesses) = (true, Some(folder.into()));
        self
    }

    /// Gives up when more messages than this wait in one channel. By default that is 256, or 4n.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.limits.in_flight = Some(count);
        self
    }

    /// Gives up after this many states. In any case it does before half the machine's memory is used.
    pub fn max_states(self, states: u64) -> Self {
        Self { limits: Limits { states: Some(states), ..self.limits }, ..self }
    }

    /// Computes the costs, and the probability that each property breaks, when every hop takes one pip.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfReach`] at a limit, [`Error::Misbehaviour`] if the model breaks a rule, and
    /// [`Error::Input`] for a network that the algorithm cannot have, or odds drawn at random.
    pub fn run(&self) -> Result<ExactCosts, Error> {
        match self.solve(Schedule::Unit)? {
            Costs::Unit(costs) => Ok(*costs),
            Costs::Any(_) => unreachable!("the costs are those of the schedule"),
        }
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
        let at = |point: &Point| {
            let mut exact = self.clone();
            exact.algorithm = exact.algorithm.at(point);
            exact.rates.extend(sweep::faults(point, rate)?);
            exact.witnesses = exact.witnesses.map(|folder| sweep::folder(&folder, point));
            exact.run()
        };
        super::points(values)?.iter().map(at).collect()
    }

    /// Computes the messages over all schedulers. It fails as [`run`](Self::run) does, and for a
    /// beeping algorithm, which has no scheduler.
    ///
    /// ```
    /// use hustings::{Algorithm, models::AlgorithmP};
    ///
    /// let messages = Algorithm::of::<AlgorithmP>().exact(3).run_any_schedule()?;
    /// assert_eq!((messages.best_mean, messages.worst_mean), (8.25, 8.5));
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn run_any_schedule(&self) -> Result<ExactRange, Error> {
        match self.solve(Schedule::Any)? {
            Costs::Any(range) => Ok(*range),
            Costs::Unit(_) => unreachable!("the costs are those of the schedule"),
        }
    }

    fn solve(&self, schedule: Schedule) -> Result<Costs, Error> {
        let Self { algorithm, scenario, rates, wanted, witnesses, limits } = self.clone();
        let rules = algorithm.configure()?.rules;
        witnesses.as_deref().map(Trace::prepare).transpose()?;
        let job = Job { rules, scenario, rates, wanted, limits, pool: ThreadPool::default() };
        let mut answer = job.answer(schedule)?;
        witnesses.map(|folder| answer.save_witnesses(&folder)).transpose()?;
        Ok(answer.solved.costs)
    }
}
