//! All that is asked of a process, summed over equally likely arrangements.

use super::distribution::Distribution;
use super::process::{Events, Mark, Measure, Process};
use super::results::{ExactCosts, ExactProbability, ExactRange, ExactViolation};
use super::solve::{Objective, Solver};
use super::sums::{Likelihood, Sums};
use super::{Caveats, ExactJob, Halt, Kept, Number, Schedule, is_lower_bound};
use crate::meter::{Limit, Meter};
use crate::protocol::cost::Total;
use crate::protocol::{Kind, Rules};
use dashu_ratio::RBig;
use std::time::{Duration, Instant};

/// How many branches a distribution may follow, unless a limit on states says otherwise.
const USUAL_EFFORT: u64 = 50_000_000;

/// The cycles that a process may have, for its reduction to be sound.
#[derive(Clone, Copy)]
pub(super) enum Loops {
    None,
    /// Those that every scheduler leaves with probability 1.
    Left,
    Any,
}

/// How the processes of a job are solved.
#[derive(Clone, Copy)]
pub(super) struct Analysis<'a> {
    pub job: &'a ExactJob,
    pub schedule: Schedule,
    pub meter: &'a Meter,
    /// If distributions are wanted, the value that each measure's must reach. The rest reach 0.
    pub horizons: Option<&'a [u64]>,
}

pub(super) struct Totals {
    /// By measure.
    pub costs: Vec<Sums>,
    /// The time of the runs in which the clock stops, if there are any.
    pub finishing: Option<Sums>,
    /// The greatest mean time of one arrangement, and the number of the first that has it.
    pub slowest: (Sums, u64),
    /// By property.
    pub broken: Vec<Likelihood>,
    stalled: Likelihood,
    events: Events,
    has_end: bool,
    /// How long fractions were computed with.
    in_fractions: Duration,
}

impl Analysis<'_> {
    pub fn totals<N: Number>(&self, solver: &Solver<N>) -> Result<Totals, Halt> {
        let started = N::EXACT.then(Instant::now);
        let totals = self.solve(solver).map_err(|halt| match halt {
            Halt::Limit(limit) if N::EXACT && limit != Limit::States => Halt::SlowFractions(limit),
            other => other,
        })?;
        Ok(Totals {
            in_fractions: started.map_or(Duration::ZERO, |start| start.elapsed()),
            ..totals
        })
    }

    /// Solves a process in the arithmetic that is wanted. Fractions would say no more of one that is
    /// not whole.
    pub fn solve_kept(
        &self,
        process: Process<RBig>,
        is_whole: bool,
        loops: Loops,
    ) -> Result<(Totals, Kept), Halt> {
        let kept = Kept::new(process, is_whole && !self.job.wanted.float);
        let totals = match &kept {
            Kept::Exact(process) => self.totals_within(process, loops),
            Kept::Rounded(process) => self.totals_within(process, loops),
        };
        Ok((totals?, kept))
    }

    fn totals_within<N: Number>(&self, process: &Process<N>, loops: Loops) -> Result<Totals, Halt> {
        let solver = Solver::new(process, self.meter);
        match loops {
            Loops::None if solver.has_cycle() => Err(Halt::Irreducible),
            Loops::Left if solver.traps().contains(&true) => Err(Halt::Irreducible),
            _ => self.totals(&solver),
        }
    }

    pub fn broken_in(&self, kept: &Kept) -> Result<Vec<Likelihood>, Halt> {
        match kept {
            Kept::Exact(process) => self.broken(&Solver::new(process, self.meter)),
            Kept::Rounded(process) => self.broken(&Solver::new(process, self.meter)),
        }
    }

    fn solve<N: Number>(&self, solver: &Solver<N>) -> Result<Totals, Halt> {
        let process = solver.process;
        let cut_off = Likelihood::of(solver.reach_mark(Mark::Cut)?)?;
        let (stalled, broken) =
            (Likelihood::of(solver.reach_mark(Mark::Stalled)?)?, self.broken(solver)?);
        let mut costs = Vec::<Sums>::new();
        for measure in (0..2 + self.job.rules.costs.len()).map(Measure) {
            let own = measure.0.checked_sub(2);
            let factor = own.and_then(|_| process.factor(measure, Measure::MESSAGES));
            costs.push(match own.filter(|&own| self.job.rules.costs[own].total == Total::Max) {
                Some(own) => self.busiest(solver, own)?,
                None if self.schedule == Schedule::Any && measure == Measure::TIME => {
                    Sums::unused()
                }
                None if factor == Some(1) => costs[Measure::MESSAGES.0].clone(),
                None => {
                    let direct = || Sums::of(solver, measure, self.schedule, cut_off.clone());
                    let scaled =
                        factor.and_then(|multiple| costs[Measure::MESSAGES.0].times(multiple));
                    // Every process that a test solves holds the scaled sums to the direct ones.
                    #[cfg(test)]
                    if N::EXACT
                        && let Some(scaled) = &scaled
                        && let Ok(direct) = direct()
                    {
                        scaled.assert_same(&direct);
                    }
                    let sums = scaled.map_or_else(direct, Ok)?;
                    Sums { distribution: self.distribution(solver, measure), ..sums }
                }
            });
        }
        let finishing = match &costs[Measure::TIME.0] {
            _ if self.schedule == Schedule::Any => None,
            time if time.worst.is_some() => Some(Sums { distribution: None, ..time.clone() }),
            _ => solver
                .given_finish()?
                .map(|conditional| self.given_finish(conditional))
                .transpose()?,
        };
        let mut events = Events::default();
        process.steps().iter().for_each(|step| events.add(step.events));
        let has_end = process.has(Mark::Done) || process.has(Mark::Stalled);
        Ok(Totals {
            slowest: (Sums { distribution: None, ..costs[Measure::TIME.0].clone() }, 0),
            costs,
            finishing,
            broken,
            stalled,
            events,
            has_end,
            in_fractions: Duration::ZERO,
        })
    }

    fn given_finish<N: Number>(&self, (share, chain): (N, Process<N>)) -> Result<Sums, Halt> {
        let sums = Sums::alone(&Solver::new(&chain, self.meter), Measure::TIME, self.schedule)?;
        Ok(sums.weighed(share.fraction().ok_or(Halt::Overflow)?))
    }

    fn busiest<N: Number>(&self, solver: &Solver<N>, cost: usize) -> Result<Sums, Halt> {
        match solver.with_busiest(cost, self.job.limits.states)? {
            (whole, true) => self.alone(&whole, Measure::own(cost)),
            (part, false) => self.alone(&part.rounded(), Measure::own(cost)),
        }
    }

    fn alone<N: Number>(&self, process: &Process<N>, measure: Measure) -> Result<Sums, Halt> {
        let solver = Solver::new(process, self.meter);
        let sums = Sums::alone(&solver, measure, self.schedule)?;
        Ok(Sums { distribution: self.distribution(&solver, measure), ..sums })
    }

    /// The distribution, if it is wanted.
    pub fn distribution<N: Number>(
        &self,
        solver: &Solver<N>,
        measure: Measure,
    ) -> Option<Result<Distribution, Limit>> {
        let horizon = self.horizons?.get(measure.0).copied().unwrap_or(0);
        Some(solver.distribution(measure, horizon, self.job.limits.states.unwrap_or(USUAL_EFFORT)))
    }

    /// The greatest probability that each property breaks.
    fn broken<N: Number>(&self, solver: &Solver<N>) -> Result<Vec<Likelihood>, Halt> {
        let process = solver.process;
        let seen = process.steps().iter().fold(0, |seen, step| seen | step.events.broken);
        let claims = self.job.rules.claims.iter().enumerate();
        let likelihoods = claims.map(|(property, claim)| {
            let traps = if matches!(claim.kind, Kind::Terminates | Kind::Goal) && solver.has_cycle()
            {
                solver.traps()
            } else {
                Vec::new()
            };
            let stalls = claim.kind == Kind::Goal && process.has(Mark::Stalled);
            let is_lost = |state: u32| {
                traps.get(state as usize) == Some(&true)
                    || stalls && process.mark(state) == Mark::Stalled
            };
            let from_each = if is_lost(0) {
                vec![N::ONE]
            } else if stalls || traps.contains(&true) {
                solver.reach(&|branch| is_lost(branch.to))?
            } else if seen >> property & 1 == 1 {
                solver.reach(&|branch| process.step(branch).events.broken >> property & 1 == 1)?
            } else {
                Vec::new()
            };
            Likelihood::of(from_each.into_iter().next())
        });
        likelihoods.collect()
    }
}

impl Totals {
    /// Adds those of the arrangement of this `number`, which is above all so far.
    pub fn add(&mut self, other: Self, number: u64) {
        if Objective::Max.prefers(&other.slowest.0.worst, &self.slowest.0.worst, RBig::lt) {
            self.slowest = (other.slowest.0, number);
        }
        self.costs.iter_mut().zip(other.costs).for_each(|(sums, term)| sums.add(term, number));
        match (&mut self.finishing, other.finishing) {
            (Some(sums), Some(term)) => sums.add(term, number),
            (none @ None, term) => *none = term,
            (Some(_), None) => {}
        }
        self.broken.iter_mut().zip(other.broken).for_each(|(sum, term)| sum.add(term));
        self.stalled.add(other.stalled);
        self.events.add(other.events);
        self.has_end |= other.has_end;
        self.in_fractions += other.in_fractions;
    }

    pub fn messages(&self) -> &Sums {
        &self.costs[Measure::MESSAGES.0]
    }

    /// Whether what was cut off is next to nothing beside each probability of failure.
    pub fn resolves_failures(&self) -> bool {
        let messages = self.messages();
        let mut failures =
            self.broken.iter().chain([&self.stalled]).filter(|failure| failure.is_possible());
        failures.all(|failure| !is_lower_bound(failure.float(&messages.weight), messages.cut_off()))
    }

    /// The value that each distribution must reach, if some arrangement's stops short of it.
    pub fn lacking(&self) -> Option<Vec<u64>> {
        let lacking =
            |sums: &Sums| sums.distribution.as_ref()?.as_ref().ok()?.lacking(&sums.weight);
        let horizons: Vec<_> = self.costs.iter().map(|sums| lacking(sums).unwrap_or(0)).collect();
        horizons.iter().any(|&horizon| horizon > 0).then_some(horizons)
    }

    pub fn caveats(&self) -> Caveats {
        let stopped = |(measure, sums): (usize, &Sums)| {
            Some((Measure(measure), *sums.distribution.as_ref()?.as_ref().err()?))
        };
        let error = self.messages().error;
        Caveats {
            late_role: self.events.late_role,
            timers_left: self.events.timers_left,
            never_ends: !self.has_end,
            rounding: (error > 0.0)
                .then(|| self.costs.iter().map(|sums| sums.error).fold(error, f64::max)),
            no_distribution: self.costs.iter().enumerate().filter_map(stopped).collect(),
            in_fractions: self.in_fractions,
        }
    }

    fn probability(&self, likelihood: &Likelihood) -> ExactProbability {
        let count: &RBig = &self.messages().weight;
        let fraction = self.messages().spelled(&likelihood.fraction(count));
        ExactProbability { probability: likelihood.float(count), fraction }
    }

    fn violated(&self, rules: &Rules) -> Vec<ExactViolation> {
        let possible = rules.claims.iter().zip(&self.broken).filter(|pair| pair.1.is_possible());
        let violations = possible.map(|(claim, likelihood)| {
            let ExactProbability { probability, fraction } = self.probability(likelihood);
            ExactViolation { property: claim.name.to_owned(), probability, fraction }
        });
        violations.collect()
    }

    fn own<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = (String, &'a Sums)> {
        rules.costs.iter().map(|cost| cost.name.to_owned()).zip(&self.costs[Measure::own(0).0..])
    }

    pub fn costs(&self, rules: &Rules) -> Result<ExactCosts, Halt> {
        let time = self.costs[Measure::TIME.0].cost()?;
        let finishing = self.finishing.as_ref().filter(|_| time.infinite);
        Ok(ExactCosts {
            time_if_finished: finishing.map(Sums::cost).transpose()?,
            time,
            messages: self.messages().cost()?,
            costs: self
                .own(rules)
                .map(|(name, sums)| Ok((name, sums.cost()?)))
                .collect::<Result<_, Halt>>()?,
            violated: self.violated(rules),
            stalled: self.probability(&self.stalled),
            roles_change_late: self.events.late_role,
            timers_left: self.events.timers_left,
            witnesses: Vec::new(),
            worst_start: None,
        })
    }

    pub fn range(&self, rules: &Rules) -> Result<ExactRange, Halt> {
        let may_stall = self.stalled.is_possible();
        let costs = self.own(rules).map(|(name, sums)| Ok((name, sums.range(may_stall)?)));
        let costs = costs.collect::<Result<_, Halt>>()?;
        Ok(ExactRange {
            costs,
            violated: self.violated(rules),
            ..self.messages().range(may_stall)?
        })
    }
}
