//! Costs and probabilities without sampling: the model's own handlers give a Markov chain or a
//! decision process, which is then solved.

mod answer;
mod any_schedule;
mod arrangements;
mod beeps;
mod charges;
mod cycles;
mod derived;
mod distribution;
mod dyadic;
mod eliminate;
mod ends;
mod extremes;
mod frontier;
mod halt;
mod kept;
mod number;
mod process;
mod results;
mod solve;
mod starts;
mod sums;
#[cfg(test)]
mod tests;
mod totals;
mod unit_schedule;
pub(crate) mod words;

pub(crate) use answer::{Answer, Costs};
pub(crate) use halt::{Failure, Halt, Unfit};
pub(crate) use kept::{Export, Kept};
pub(crate) use number::{Number, decimal};
pub(crate) use process::Measure;
#[cfg(feature = "cli")]
pub(crate) use process::{Mark, Process, Transition};
pub use results::{
    ExactCost, ExactCosts, ExactMass, ExactProbability, ExactRange, ExactStart, ExactViolation,
    ExactWitness,
};

use crate::compact::map_of;
use crate::meter::{Limit, Limits};
use crate::network::faults::Effect;
use crate::network::{Life, Scenario, Symmetry};
use crate::protocol::{Family, Fault, Rules};
use crate::system::MAX_TRACED_NODES;
use crate::trace::Run;
use crate::work::ThreadPool;
use dashu_ratio::RBig;
use std::collections::BTreeMap;
use std::time::Duration;
use totals::Totals;

/// With more probability than this cut off, a mean is only a lower bound, and no answer.
pub(crate) const NEGLIGIBLE: f64 = 1e-12;

/// Whether the runs that were cut off could change the first ten digits of a mean or a probability.
pub(crate) fn is_lower_bound(number: f64, cut_off: f64) -> bool {
    number.is_finite() && (cut_off > NEGLIGIBLE || cut_off > 1e-10 * number)
}

/// Who decides when a message arrives.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Schedule {
    /// Every message takes one unit of time (one pip, or 1 ms in a model with timers)
    Unit,
    /// The best and the worst case over all orders of delivery, for every cost except time
    Any,
}

/// What is wanted beyond the usual figures.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted {
    pub distribution: bool,
    /// Floating point, where fractions could be had.
    pub float: bool,
    pub witnesses: bool,
    /// The processes, with every order of delivery in them.
    pub export: bool,
}

/// One algorithm on one size of network.
#[derive(Clone)]
pub(crate) struct ExactJob {
    pub rules: Rules,
    /// It has no faults. Every arrangement of it is as likely as any other.
    pub scenario: Scenario,
    /// The probability with which each fault strikes, wherever it can.
    pub rates: BTreeMap<Fault, RBig>,
    pub wanted: Wanted,
    pub limits: Limits,
    pub pool: ThreadPool,
}

/// The answer to a [`ExactJob`].
pub(crate) struct Solved<C> {
    pub costs: C,
    pub states: u64,
    /// The arrangements that were taken to be the same, which has been verified.
    pub symmetry: Symmetry,
    pub caveats: Caveats,
    pub export: Export,
    pub witnesses: Vec<Witness>,
}

/// What a reader of the figures should know.
pub(crate) struct Caveats {
    /// A node can change its role after the clock has stopped.
    pub late_role: bool,
    /// A run can end with a timer set, as every node has finished.
    pub timers_left: bool,
    /// No run ends, so no property of the end was put to the test.
    pub never_ends: bool,
    /// In floating point, a bound on the relative error of every mean and probability.
    pub rounding: Option<f64>,
    /// The costs whose distribution was stopped by a limit.
    pub no_distribution: Vec<(Measure, Limit)>,
    /// How long all threads together computed with fractions.
    pub in_fractions: Duration,
}

/// A run with the fewest messages, or the most.
pub(crate) struct Witness {
    pub is_most_expensive: bool,
    pub messages: u64,
    pub scenario: Scenario,
    pub run: Run,
}

struct Explored {
    totals: Totals,
    states: u64,
    symmetry: Symmetry,
    export: Export,
    witnesses: Vec<Witness>,
}

impl ExactJob {
    /// All arrangements of `n` nodes, on every core and with the usual limits.
    pub fn new(rules: &Rules, n: u64) -> Self {
        let (rates, wanted, limits, pool) = Default::default();
        Self {
            rules: rules.clone(),
            scenario: Scenario { n, ..Scenario::default() },
            rates,
            wanted,
            limits,
            pool,
        }
    }

    /// Refuses a job that makes no sense, without doing any of it.
    pub fn admit(&self, schedule: Schedule) -> Result<(), Failure> {
        self.vet(schedule).map_err(|halt| self.failure(halt))
    }

    fn vet(&self, schedule: Schedule) -> Result<(), Halt> {
        let (n, is_any) = (self.scenario.n, schedule == Schedule::Any);
        let mut max_traced = MAX_TRACED_NODES;
        if let Family::Beepers(beepers) = &self.rules.family {
            max_traced = beeps::witness::MAX_NODES;
            (!is_any).then_some(()).ok_or(Halt::Unfit(Unfit::LockStep))?;
            // Random odds come first: a smaller n would not help.
            if n > 0 {
                self.beeper(beepers)?;
            }
        }
        let faults = map_of(self.rates.keys().map(|&fault| (fault, 1)));
        Scenario { faults, ..self.scenario.clone() }.admit(&self.rules).map_err(Halt::Shared)?;
        let lasts = |fault: &&Fault| match fault.effect() {
            Effect::Outage(life) => life != Life::Crashed,
            effect => fault.strikes_links() || effect == Effect::Input,
        };
        let is_rate = |rate: &RBig| (RBig::ZERO..=RBig::ONE).contains(rate);
        Err(Halt::Unfit(if let Some(&fault) = self.rates.keys().find(lasts) {
            Unfit::Lasting(fault)
        } else if let Some((&fault, _)) = self.rates.iter().find(|entry| !is_rate(entry.1)) {
            Unfit::Rate(fault)
        } else if is_any && !self.rates.is_empty() {
            Unfit::RatesWithoutClock
        } else if is_any && self.wanted.distribution {
            Unfit::DistributionWithoutClock
        } else if self.wanted.witnesses && !self.rates.is_empty() {
            Unfit::WitnessWithRates
        } else if self.wanted.witnesses && n > max_traced {
            Unfit::WitnessTooLarge(max_traced)
        } else {
            return Ok(());
        }))
    }

    /// The costs when every hop takes one pip.
    pub fn unit(&self) -> Result<Solved<ExactCosts>, Failure> {
        self.solve(Schedule::Unit, Self::unit_costs).map_err(|halt| self.failure(halt))
    }

    /// The costs under either schedule.
    pub fn answer(mut self, schedule: Schedule) -> Result<Answer, Failure> {
        self.scenario.settle(&self.rules);
        let solved = match schedule {
            Schedule::Unit => self
                .solve(schedule, |job, explored| Ok(Costs::Unit(job.unit_costs(explored)?.into()))),
            Schedule::Any => self.solve(schedule, |job, explored| {
                Ok(Costs::Any(explored.totals.range(&job.rules)?.into()))
            }),
        };
        let solved = solved.map_err(|halt| self.failure(halt))?;
        Ok(Answer { job: Self { pool: ThreadPool::default(), ..self }, solved })
    }

    fn solve<C>(
        &self,
        schedule: Schedule,
        read: fn(&Self, &Explored) -> Result<C, Halt>,
    ) -> Result<Solved<C>, Halt> {
        self.vet(schedule)?;
        let mut job = self.clone();
        job.scenario.settle(&self.rules);
        job.rates.retain(|_, rate| *rate != RBig::ZERO);
        let explored = match &self.rules.family {
            Family::Actors(actors) => job.arrangements(actors, schedule)?,
            Family::Beepers(beepers) => job.beeps(beepers)?,
        };
        self.rules.test_key(self.scenario.n, Some(self.limits)).map_err(Halt::Shared)??;
        let costs = read(&job, &explored)?;
        let Explored { totals, states, symmetry, export, witnesses } = explored;
        Ok(Solved { costs, states, symmetry, caveats: totals.caveats(), export, witnesses })
    }

    fn unit_costs(&self, explored: &Explored) -> Result<ExactCosts, Halt> {
        Ok(ExactCosts {
            worst_start: self.worst_start(explored)?,
            ..explored.totals.costs(&self.rules)?
        })
    }

    fn failure(&self, halt: Halt) -> Failure {
        Failure(Box::new((Self { pool: ThreadPool::default(), ..self.clone() }, halt)))
    }
}
