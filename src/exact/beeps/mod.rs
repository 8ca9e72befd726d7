//! The costs of a beeping algorithm.

pub(super) mod binomial;
mod chain;
mod charges;
mod network;
pub(super) mod witness;

use super::kept::Export;
use super::process::{Measure, Process};
use super::solve::Solver;
use super::sums::Sums;
use super::totals::{Analysis, Totals};
use super::{ExactJob, Explored, Halt, Kept, Number, Schedule, Unfit};
use crate::compact::sort_by_key;
use crate::meter::{Limit, Limits, Meter};
use crate::network::{Arrangements, Symmetry};
use crate::protocol::{Beeper, Beepers, Medium, Spread};
use chain::Chain;
use dashu_ratio::RBig;
use network::Network;
use std::sync::Arc;

/// The chain grows until no more probability than this is cut off.
const MAX_CUT_OFF: f64 = 1e-15;
/// How unlikely the likeliest path to a state must be for it to be cut, in successive attempts.
const THRESHOLDS: [f64; 6] = [1e-14, 1e-20, 1e-40, 1e-80, 1e-160, 1e-300];
/// With more nodes than this, the unlikely counts of those that faults strike are cut off.
const MAX_NODES_IN_FULL: u64 = 32;
/// The outcomes of a chain that has every count of beepers, unless a limit says otherwise: for a
/// distribution, and for an export, which another tool must solve.
const USUAL_OUTCOMES: [u64; 2] = [2_000_000, 20_000];

/// One beeping algorithm at one size.
struct Problem<'a> {
    job: &'a ExactJob,
    beeper: Arc<dyn Beeper>,
    medium: Medium,
    /// The value that each distribution must reach.
    horizons: &'a [u64],
}

/// Whether the means, and whether the deviations, are the same to eleven digits.
fn agree(own: &Totals, other: &Totals) -> Result<(bool, bool), Halt> {
    let is_close = |a: f64, b: f64| a == b || (a - b).abs() <= a.min(b) * 1e-11;
    let (mut means, mut deviations) = (true, true);
    for (own, other) in
        own.costs.iter().chain(&own.finishing).zip(other.costs.iter().chain(&other.finishing))
    {
        let (own, other) = (own.cost()?, other.cost()?);
        means &= is_close(own.mean, other.mean);
        deviations &= is_close(own.sd.unwrap_or(f64::INFINITY), other.sd.unwrap_or(f64::INFINITY));
    }
    Ok((means, deviations))
}

/// Solves ever more of a chain, until next to nothing is cut off. Returns the last threshold too.
///
/// That alone says nothing of the mean, as the rarest runs may be the most expensive by far. So the
/// last runs to be added must also have left it as it was. Nor may the runs with a fault of the
/// `rarest` rate all be cut off.
fn solve_enough(
    rarest: f64,
    mut solve: impl FnMut(f64) -> Result<Totals, Halt>,
) -> Result<(Totals, f64), Halt> {
    let (mut totals, mut last) = (solve(THRESHOLDS[0])?, THRESHOLDS[0]);
    let (mut means, mut deviations) = (false, false);
    for &threshold in &THRESHOLDS[1..] {
        let earlier = std::mem::replace(&mut totals, solve(threshold)?);
        ((means, deviations), last) = (agree(&totals, &earlier)?, threshold);
        // A rare failure is worth one more attempt, and is otherwise given as a lower bound.
        let is_resolved = threshold < THRESHOLDS[1] * rarest
            || totals.resolves_failures() && totals.messages().cut_off() < 1e-6 * rarest;
        if means && deviations && is_resolved && totals.messages().cut_off() <= MAX_CUT_OFF {
            break;
        }
    }
    if !means && totals.messages().is_whole() {
        return Err(Halt::Unsettled);
    }
    let all = totals.costs.iter_mut().chain(&mut totals.finishing);
    all.filter(|_| !deviations).for_each(|sums| sums.square = None);
    Ok((totals, last))
}

impl Problem<'_> {
    fn chain<'a, N: Number>(&'a self, lumps: bool, meter: &'a Meter) -> Result<Chain<'a, N>, Halt> {
        Chain::new(
            Network::new(self.job, &self.beeper, self.medium, lumps, meter),
            self.job.scenario.n,
            meter,
        )
    }

    fn solve<N: Number>(
        &self,
        in_full: bool,
        keep: fn(Process<N>) -> Kept,
    ) -> Result<Explored, Halt> {
        let (job, meter) = (self.job, &Meter::start(self.job.limits));
        let analysis = Analysis { job, schedule: Schedule::Unit, meter, horizons: None };
        let mut chain = self.chain::<N>(true, meter)?;
        let mut solve = |threshold| {
            chain.grow(threshold)?;
            analysis.totals(&Solver::new(&chain.process, meter))
        };
        let rarest =
            job.rates.values().map(Number::float).filter(|&rate| rate > 0.0).fold(1.0, f64::min);
        let (mut totals, threshold) =
            if in_full { (solve(0.0)?, 0.0) } else { solve_enough(rarest, solve)? };
        chain.network.table.test_conditions(self.medium).map_err(Halt::Conflates)?;
        let (states, lumped) = (chain.states(), chain.process);

        // A distribution needs each count of beepers, and so does a reader of the export.
        let is_lumped = |measure| lumped.is_lumped(Measure(measure));
        let is_needed = (job.wanted.distribution || job.wanted.export)
            && (0..totals.costs.len()).any(is_lumped);
        let counted = match is_needed.then(|| self.counted::<N>(threshold)) {
            Some(Err(Halt::Limit(limit))) => Some(Err(limit)),
            other => other.transpose()?.map(Ok),
        };
        let analysis = Analysis { horizons: Some(self.horizons), ..analysis };
        for (measure, sums) in
            totals.costs.iter_mut().enumerate().filter(|_| job.wanted.distribution)
        {
            let process =
                counted.as_ref().filter(|_| is_lumped(measure)).map_or(Ok(&lumped), Result::as_ref);
            let of =
                |process| analysis.distribution(&Solver::new(process, meter), Measure(measure));
            sums.distribution = process.map_or_else(|&limit| Some(Err(limit)), of);
        }
        let witnesses = if job.wanted.witnesses {
            job.beep_witnesses(totals.messages(), meter)?
        } else {
            Vec::new()
        };
        let processes =
            job.wanted.export.then(|| keep(counted.and_then(Result::ok).unwrap_or(lumped)));
        let export = Export { processes: Vec::from_iter(processes), left_out: Vec::new() };
        Ok(Explored { totals, states, symmetry: Symmetry::None, export, witnesses })
    }

    fn counted<N: Number>(&self, threshold: f64) -> Result<Process<N>, Halt> {
        let states = self
            .job
            .limits
            .states
            .or(Some(USUAL_OUTCOMES[usize::from(!self.job.wanted.distribution)]));
        let meter = Meter::start(Limits { states, ..self.job.limits });
        let mut chain = self.chain(false, &meter)?;
        chain.grow(threshold).map(|()| chain.process)
    }
}

impl Explored {
    /// With the arrangement of this `number` too.
    fn and(mut self, other: Self, number: u64) -> Self {
        self.totals.add(other.totals, number);
        self.states += other.states;
        self.export.processes.extend(other.export.processes);
        self.witnesses.extend(other.witnesses);
        let Sums { least, most, .. } = self.totals.messages();
        let extreme = |is_most_expensive| {
            if is_most_expensive { most.map(|extreme| extreme.0) } else { least.0.known() }
        };
        self.witnesses
            .retain(|witness| Some(witness.messages) == extreme(witness.is_most_expensive));
        sort_by_key(&mut self.witnesses, |witness| witness.is_most_expensive);
        self.witnesses.dedup_by_key(|witness| witness.is_most_expensive);
        self
    }
}

impl ExactJob {
    /// The algorithm for this size, and whether its odds are unbounded. Refuses random odds.
    pub(super) fn beeper(&self, beepers: &Beepers) -> Result<(Arc<dyn Beeper>, bool), Halt> {
        let beeper = self.rules.sized(beepers, self.scenario.n).map_err(Halt::Shared)?;
        let blame = |breach| Halt::Shared(self.rules.fails_to_start(self.scenario.n, breach));
        match beeper.spread().map_err(blame)? {
            spread if spread.is_drawn() => Err(Halt::Unfit(Unfit::RandomOdds)),
            spread => Ok((beeper, spread == Spread::Unbounded)),
        }
    }

    /// Each arrangement is solved alone, and all are equally likely.
    pub(super) fn beeps(&self, beepers: &Beepers) -> Result<Explored, Halt> {
        let all = Arrangements::of(&self.rules, self.scenario.clone(), Symmetry::None);
        Meter::start(self.limits).allows(all.count().try_into().unwrap_or(usize::MAX))?;
        let sum = |horizons: &[u64]| {
            let solve = |number| {
                Self { scenario: all.get(number), ..self.clone() }.beeps_on(beepers, horizons)
            };
            (1..all.count()).try_fold(solve(0)?, |sum, number| Ok(sum.and(solve(number)?, number)))
        };
        let explored = sum(&[])?;
        match explored.totals.lacking().filter(|_| all.count() > 1) {
            Some(horizons) => sum(&horizons),
            None => Ok(explored),
        }
    }

    fn beeps_on(&self, beepers: &Beepers, horizons: &[u64]) -> Result<Explored, Halt> {
        let (beeper, is_unbounded) = self.beeper(beepers)?;
        let problem = Problem { job: self, beeper, medium: beepers.medium, horizons };
        let in_full =
            !is_unbounded && (self.rates.is_empty() || self.scenario.n <= MAX_NODES_IN_FULL);
        let in_fractions = (!self.wanted.float).then(|| problem.solve::<RBig>(true, Kept::Exact));
        let explored = match in_fractions.unwrap_or(Err(Halt::Inexact)) {
            Err(Halt::Inexact) => problem.solve(in_full, Kept::Rounded),
            Err(Halt::Limit(Limit::States)) if !in_full => problem.solve(in_full, Kept::Rounded),
            explored => explored,
        };
        explored.map_err(|halt| self.placed(halt, self.scenario.clone()))
    }
}
