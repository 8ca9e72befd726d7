//! Which sizes to measure, and with how many trials.
//!
//! Both follow from the work that a few pilot runs count, never from a clock, so they are the same
//! on every machine.

use super::{Class, Cost, Estimate, MIN_SIZES};
use crate::compact::sort_by_key;
use crate::network::Shape;
use crate::protocol::Rules;
use crate::simulate::{self, MAX_TRIALS, Measurement, Sampler, SimulationJob, Trials};
use crate::work::ThreadPool;
use std::cell::RefCell;
use std::collections::BTreeMap;

/// The sizes, as doublings of the first. Powers of two hide the wobble of ⌊lg n⌋, and the steps
/// lengthen where only an algorithm that counts its nodes can follow.
const DOUBLINGS: [u32; 20] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 17, 20, 24, 28, 32, 36];
const FIRST_SIZE: u64 = 8;
/// So many sizes are measured whatever they cost.
const SURE_SIZES: usize = 6;
const MIN_TRIALS: u64 = 10;
/// The most by which the work is raised while noise leaves a class undecided.
const MAX_RAISE: u64 = 32;

/// How to measure one algorithm for an estimate.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// What to simulate, but for n. Its trials are used if they are a count.
    pub job: SimulationJob,
    /// The user's own sizes.
    pub sizes: Option<Vec<u64>>,
    /// About how much [work](Measurement::work) to do in all.
    pub work: u64,
    /// A size that is measured well, for its own sake; or a tenth of it, and so on, if runs cost
    /// too much there.
    pub extra_size: Option<u64>,
    /// The user's, to be tried beside the usual ones.
    pub classes: Vec<Class>,
}

/// Why there is no estimate.
#[derive(Debug)]
pub(crate) enum Failure {
    Effort(f64),
    FixedIdentities,
    /// The graph does not grow with n.
    FixedGraph,
    /// The user gave only so many sizes.
    FewSizesGiven(usize),
    /// Too few lie between the number of initiators and the limit on n.
    FewSizesPossible,
    /// A class is expected that no fit would try.
    Untried(Class),
    /// An expectation names a cost that is not among these.
    NoSuchCost(String, Vec<String>),
    Simulation(simulate::Failure),
}

impl From<simulate::Failure> for Failure {
    fn from(failure: simulate::Failure) -> Self {
        Self::Simulation(failure)
    }
}

/// What the pilot runs at one size showed.
#[derive(Clone, Copy)]
struct Pilot {
    n: u64,
    /// The work of one run.
    work: f64,
    /// Whether a run was cut off.
    is_cut: bool,
}

struct Measurer<'a> {
    plan: &'a Plan,
    rules: &'a Rules,
    sampler: &'a Sampler,
    pool: &'a ThreadPool,
    /// For each size, the measurement with the most trials so far.
    best: RefCell<BTreeMap<u64, Measurement>>,
}

/// The work of a run on `n` nodes, if it goes on rising as it did up to the last pilot.
fn extrapolate(pilots: &[Pilot], n: u64) -> f64 {
    let below = &pilots[..pilots.partition_point(|pilot| pilot.n < n)];
    let Some(last) = below.last() else { return 10.0 * n as f64 };
    // Three pilots back, so that one pilot's luck does not tilt the line.
    let earlier = below[below.len().saturating_sub(4)];
    let power = match earlier.n < last.n {
        true => libm::log(last.work / earlier.work) / libm::log(last.n as f64 / earlier.n as f64),
        false => 1.0,
    };
    last.work * libm::pow(n as f64 / last.n as f64, power.clamp(0.0, 4.0))
}

/// A count with two significant digits.
fn round(count: u64) -> u64 {
    let unit = 10u64.pow(count.ilog10().saturating_sub(1));
    count / unit * unit
}

impl Plan {
    /// An estimate's usual work: a few seconds on one core.
    const USUAL_WORK: u64 = 150_000_000;

    /// So many times the usual work.
    pub fn work(effort: f64) -> Result<u64, Failure> {
        if !(0.001..=10_000.0).contains(&effort) {
            return Err(Failure::Effort(effort));
        }
        Ok((effort * Self::USUAL_WORK as f64) as u64)
    }

    pub fn new(job: SimulationJob) -> Self {
        Self { job, sizes: None, work: Self::USUAL_WORK, extra_size: None, classes: Vec::new() }
    }

    /// The sizes that may be measured, rising.
    pub(super) fn candidates(&self, rules: &Rules) -> Vec<u64> {
        let mut sizes = self.sizes.clone().unwrap_or_else(|| {
            // Until n is well above the initiators, the cost is that of all nodes starting.
            let least =
                self.job.scenario.initiators.count().map_or(0, |count| count.saturating_mul(4));
            let first = least.clamp(FIRST_SIZE, 1 << 24).next_power_of_two();
            let most = rules.max_nodes();
            let fits = |n| self.job.scenario.shape.iter().all(|shape| shape.misfit(n).is_none());
            let sizes = DOUBLINGS.iter().map(|times| first << times);
            sizes.filter(|&n| n <= most && (n == first || fits(n))).collect()
        });
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// Refuses, before any work, a plan that makes no sense for this algorithm.
    pub fn admit(&self, rules: &Rules) -> Result<(), Failure> {
        if self.job.scenario.ids.is_some() || !self.job.scenario.start_states.is_empty() {
            return Err(Failure::FixedIdentities);
        } else if matches!(self.job.scenario.shape, Some(Shape::Given(_) | Shape::All)) {
            return Err(Failure::FixedGraph);
        }
        let sizes = self.candidates(rules);
        sizes.iter().try_for_each(|&n| self.job.sized(n).admit(rules))?;
        match (sizes.len(), &self.sizes) {
            (MIN_SIZES.., _) => Ok(()),
            (count, Some(_)) => Err(Failure::FewSizesGiven(count)),
            (_, None) => Err(Failure::FewSizesPossible),
        }
    }

    /// Measures, and fits.
    pub fn run(
        &self,
        rules: &Rules,
        sampler: &Sampler,
        pool: &ThreadPool,
    ) -> Result<Estimate, Failure> {
        let (estimate, stop) = self.run_until(rules, sampler, pool)?;
        stop.map_or(Ok(estimate), Err)
    }

    /// The same, but if a limit stops the work, what was measured until then is fitted.
    pub fn run_until(
        &self,
        rules: &Rules,
        sampler: &Sampler,
        pool: &ThreadPool,
    ) -> Result<(Estimate, Option<Failure>), Failure> {
        self.admit(rules)?;
        let measurer = Measurer { plan: self, rules, sampler, pool, best: RefCell::default() };
        match (measurer.run(), Vec::from_iter(measurer.best.take().into_values())) {
            (Err(stop @ Failure::Simulation(simulate::Failure::Stopped(..))), best)
                if !best.is_empty() =>
            {
                Ok((measurer.fit(best), Some(stop)))
            }
            (estimate, _) => Ok((estimate?, None)),
        }
    }

    fn own_trials(&self) -> Option<u64> {
        if let Trials::Count(count) = self.job.trials { Some(count) } else { None }
    }
}

impl Measurer<'_> {
    fn run(&self) -> Result<Estimate, Failure> {
        let pilots = self.run_pilots()?;
        let extra_size = self.extra_size(&pilots)?;
        let mut estimate = self.refine(&pilots)?;
        if self.plan.sizes.is_none() && !estimate.costs.iter().any(Measurement::is_troubled) {
            // A cost with ⌈lg n⌉ in it is furthest from its curve just past a power of two.
            let below = &estimate.costs[estimate.costs.len() * 2 / 3];
            let between = self.simulate(below.n + 1, below.trials.min(100))?;
            if between.is_troubled() {
                estimate.costs.push(between);
                estimate = self.fit(estimate.costs);
            } else {
                estimate = Estimate { between: Some(between.into()), ..estimate }.refitted();
            }
        }
        if let Some(extra_size) = extra_size {
            // It is no power of two, and would bring the wobble of ⌊lg n⌋ into the fit.
            let is_troubled = extra_size.is_troubled();
            estimate.costs.push(extra_size);
            sort_by_key(&mut estimate.costs, |measured| measured.n);
            if is_troubled {
                return Ok(self.fit(estimate.costs));
            }
        }
        Ok(estimate)
    }

    fn fit(&self, costs: Vec<Measurement>) -> Estimate {
        Estimate::of(costs, &self.plan.classes)
    }

    fn simulate(&self, n: u64, trials: u64) -> Result<Measurement, Failure> {
        let job = SimulationJob { trials: Trials::Count(trials), ..self.plan.job.sized(n) };
        let job = job.without_failures_by_design(self.rules);
        let (measured, mut best) =
            (simulate::run(self.rules, self.sampler, &job, self.pool)?, self.best.borrow_mut());
        if best.get(&n).is_none_or(|known| known.trials < trials) {
            best.insert(n, measured.clone());
        }
        Ok(measured)
    }

    /// Pilots one size after another, for as long as the next can be afforded.
    fn run_pilots(&self) -> Result<Vec<Pilot>, Failure> {
        let (plan, mut pilots) = (self.plan, Vec::<Pilot>::new());
        let (budget, sizes) = (plan.work as f64, plan.candidates(self.rules));
        // A user who asks for many trials is ready to wait longer.
        let max_work = match plan.own_trials() {
            Some(count) => budget / (count as f64 / 2.0).max(4.0 * MIN_TRIALS as f64),
            None => budget / (4 * MIN_TRIALS) as f64,
        };
        for &n in &sizes {
            let expected = extrapolate(&pilots, n);
            if plan.sizes.is_none() && pilots.len() >= SURE_SIZES && expected > max_work {
                break;
            } else if plan.sizes.is_some() && plan.own_trials().is_some() {
                pilots.push(Pilot { n, work: expected, is_cut: false });
                continue;
            }
            let trials = ((budget / 20.0 / sizes.len() as f64 / expected) as u64).clamp(1, 20);
            let pilot = self.simulate(n, trials)?;
            let work = pilot.work.max(1) as f64 / trials as f64;
            pilots.push(Pilot { n, work, is_cut: pilot.unfinished > 0 });
            // Larger networks would only be cut off at greater expense.
            if plan.sizes.is_none() && pilot.unfinished > 0 {
                break;
            }
        }
        Ok(pilots)
    }

    fn extra_size(&self, pilots: &[Pilot]) -> Result<Option<Measurement>, Failure> {
        /// The standard error that is good enough, as a share of the mean.
        const PRECISION: f64 = 0.005;
        let budget = 6.0 * self.plan.work as f64;
        let sizes = std::iter::successors(self.plan.extra_size, |n| (*n >= 100).then_some(n / 10));
        let mut affordable =
            sizes.filter(|&n| extrapolate(pilots, n) * MIN_TRIALS as f64 <= budget);
        let Some(n) = affordable.next().filter(|_| pilots.iter().all(|pilot| !pilot.is_cut)) else {
            return Ok(None);
        };
        let pilot = self.simulate(n, MIN_TRIALS)?;
        let wanted = |cost: Cost| {
            let (summary, _) = cost.of(&pilot)?;
            let ratio = summary.sd? / summary.mean / PRECISION;
            Some((ratio * ratio) as u64)
        };
        let wanted = Cost::BOTH.into_iter().filter_map(wanted).max().unwrap_or(0);
        let trials = wanted.min(budget as u64 * MIN_TRIALS / pilot.work.max(1));
        if trials < 2 * MIN_TRIALS {
            return Ok(Some(pilot));
        }
        self.simulate(n, round(trials)).map(Some)
    }

    /// Measures and fits, with more work for as long as that may decide a class.
    fn refine(&self, pilots: &[Pilot]) -> Result<Estimate, Failure> {
        let (work, mut raise) = (self.plan.work, 1);
        let mut estimate = self.fit(self.measure(pilots, work)?);
        if self.plan.own_trials().is_some() {
            return Ok(estimate);
        }
        // A few unlucky means look like a wobble that more trials would not remove, until they are
        // run again.
        if estimate.trials_wanted().is_none() && estimate.rivalries().next().is_some() {
            raise = 4;
            estimate = self.fit(self.measure(pilots, raise * work)?);
        }
        // Noise is cheapest to lower at the smaller sizes, so the largest keep their runs.
        let cheap = (2 * pilots.len()).div_ceil(3);
        while let Some(more) = estimate.trials_wanted().filter(|_| raise < MAX_RAISE) {
            raise = (raise * more.clamp(4, 8)).min(MAX_RAISE);
            let again = self.measure(&pilots[..cheap], raise * work * 2 / 3)?;
            estimate = self.fit([&again, &estimate.costs[cheap..]].concat());
        }
        Ok(estimate)
    }

    /// Shares `work` among the sizes. Expensive sizes get more of it, since they say most about
    /// growth, yet fewer trials.
    fn measure(&self, pilots: &[Pilot], work: u64) -> Result<Vec<Measurement>, Failure> {
        let weight = |pilot: &Pilot| pilot.work.sqrt().sqrt().sqrt();
        let unit = work as f64 / pilots.iter().map(weight).sum::<f64>();
        // A short run costs more than it counts, for being set up and tallied.
        let most = (work / 2000).clamp(MIN_TRIALS, MAX_TRIALS);
        let trials = |pilot: &Pilot| match pilot.is_cut {
            true => MIN_TRIALS,
            false => round(((unit * weight(pilot) / pilot.work) as u64).clamp(MIN_TRIALS, most)),
        };
        let own = self.plan.own_trials();
        pilots.iter().map(|pilot| self.simulate(pilot.n, own.unwrap_or(trials(pilot)))).collect()
    }
}
