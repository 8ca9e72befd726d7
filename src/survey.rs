//! One algorithm, checked on small networks and measured on large ones.
//!
//! How far each goes follows from counts of states and of work, so every machine stops at the same
//! place.

use crate::catalog::{Algorithm, Configured};
use crate::check::{self, Judgement, Note, Part};
use crate::error::Error;
use crate::estimate::{Estimate, Plan};
use crate::meter::{Limit, Limits};
use crate::network::{Delay, Scenario};
use crate::protocol::{Family, Proof, Rules, Synchrony, Verdict};
use crate::simulate::{self, Measurement};
use crate::work::{Shard, ThreadPool};
use serde::Serialize;

/// The size at which the algorithms' costs are compared.
pub(crate) const REFERENCE_SIZE: u64 = 10_000;
const MAX_CHECKED: u64 = 10;
/// For each size. A state of an unreliable network or with clocks costs over ten times as much.
const MAX_STATES: u64 = 500_000;
const MAX_EXPENSIVE_STATES: u64 = 20_000;
const WORK: u64 = 12_000_000;

/// All that a survey found of one algorithm.
#[derive(Serialize)]
pub(crate) struct Profile {
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The worst of the searches and the simulations.
    pub verdict: Verdict,
    /// Every size up to this one was searched in full.
    pub checked_to: u64,
    /// Why the verdict is not `holds`, if the model itself says so.
    pub caveat: Option<Caveat>,
    /// Up to this size, the searches left nothing in doubt but the caveat.
    pub searched_to: u64,
    /// Whether `proofs` has safety.
    pub proved: bool,
    pub proofs: Vec<Proof>,
    pub checks: Vec<Part>,
}

/// What a model declares that keeps it from a verdict of `holds`.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Caveat {
    /// Its searches end at its own boundary.
    Bounded,
    /// It keeps some properties only with high probability.
    FailsByDesign,
}

/// Whether a search was complete within its bounds, and broke only what may fail.
fn is_as_declared(part: &Part, may_fail: &[&str]) -> bool {
    part.properties.iter().all(|judged| {
        judged.holds_within_bounds()
            || judged.verdict == Verdict::Violated && may_fail.contains(&&*judged.name)
    })
}

/// Checks n = 1, 2 and so on, up to a violation or to the survey's own bound.
///
/// A search that this bound cut short is dropped: it claims nothing, and `checked_to` says where the
/// claim ends. Only if it is the first, which leaves no claim at all, is it kept.
fn search(rules: &Rules, scenario: Scenario, pool: &ThreadPool) -> Result<Vec<Part>, Error> {
    let may_fail = rules.may_fail;
    let job = check::Job { scenario, stops_at_first: may_fail.is_empty(), ..Default::default() };
    let is_expensive = job.has_clocks(rules)
        || matches!(&rules.family, Family::Actors(actors) if actors.synchrony == Synchrony::Unreliable);
    let max_states = if is_expensive { MAX_EXPENSIVE_STATES } else { MAX_STATES };
    let job = check::Job { max_states: Some(max_states), ..job };
    let mut parts = Vec::<Part>::new();
    for n in 1..=MAX_CHECKED {
        // The first sizes are too irregular to foretell the next.
        if let [_, _, .., before, last] = &parts[..]
            && last.states * last.states / before.states.max(1) > max_states
        {
            break;
        }
        let part = check::run(rules, n, &job, Shard::WHOLE, Limits::default(), pool)?;
        let is_broken = |judged: &Judgement| {
            judged.verdict == Verdict::Violated && !may_fail.contains(&&*judged.name)
        };
        let is_broken = part.properties.iter().any(is_broken);
        let is_stopped = |judged: &Judgement| judged.note == Some(Note::Stopped(Limit::States));
        let is_cut = !is_broken && part.properties.iter().any(is_stopped);
        let is_last = is_cut || is_broken;
        if !is_cut || parts.is_empty() {
            parts.push(part);
        }
        if is_last {
            break;
        }
    }
    // Only now is it known which size is the largest, and so must have a leader.
    let smaller = check::Job { has_larger_size: true, ..job };
    for part in parts.iter_mut().rev().skip(1) {
        if part.properties.iter().any(|judged| judged.note == Some(Note::NoLeader)) {
            *part = check::run(rules, part.n, &smaller, Shard::WHOLE, Limits::default(), pool)?;
        }
    }
    Ok(parts)
}

impl Profile {
    /// How a survey measures a job.
    pub fn plan(job: simulate::SimulationJob) -> Plan {
        Plan { work: WORK, extra_size: Some(REFERENCE_SIZE), ..Plan::new(job) }
    }

    /// The searches take the plan's graph and orientation.
    pub fn of(algorithm: &Algorithm, plan: &Plan, pool: &ThreadPool) -> Result<Self, Error> {
        let Configured { mut rules, sampler, .. } = algorithm.configure()?;
        let Scenario { shape, orientation, .. } = plan.job.scenario.clone();
        let scenario = Scenario { shape, orientation, ..Scenario::default() };
        // The theorems know of no other network.
        rules.proofs.retain(|_| scenario == Scenario::default());
        let checks = search(&rules, scenario, pool)?;
        let mut plan = plan.clone();
        // The table compares algorithms at one pip a hop, unless a model rules that out.
        if matches!(&rules.family, Family::Actors(actors) if matches!(actors.synchrony, Synchrony::BoundedDelay(1, _)))
        {
            plan.job.scenario.links.delay = Some(Delay::Unit);
        }
        let estimate = plan.run(&rules, &sampler, pool)?;
        let verdicts = checks
            .iter()
            .map(|part| part.verdict)
            .chain(estimate.costs.iter().map(Measurement::verdict));
        let verdict = verdicts.max().unwrap_or(Verdict::Inconclusive);
        let searched_to =
            checks.iter().take_while(|part| is_as_declared(part, rules.may_fail)).count();
        let caveat = match verdict {
            _ if searched_to < checks.len() => None,
            _ if estimate.costs.iter().any(Measurement::is_troubled) => None,
            Verdict::Holds => None,
            Verdict::Inconclusive => Some(Caveat::Bounded),
            Verdict::Violated => Some(Caveat::FailsByDesign),
        };
        Ok(Self {
            verdict,
            caveat,
            searched_to: searched_to as u64,
            checked_to: checks.iter().take_while(|part| part.verdict == Verdict::Holds).count()
                as u64,
            proved: rules.proofs.contains(&Proof::Safety),
            proofs: rules.proofs,
            estimate,
            checks,
        })
    }

    /// The costs at the reference size, or else at the size that had to stand in for it.
    pub fn at_reference_size(&self) -> &Measurement {
        let costs = &self.estimate.costs;
        let round = costs.iter().rfind(|measured| 10u64.pow(measured.n.ilog10()) == measured.n);
        round.unwrap_or(&costs[costs.len() - 1])
    }

    /// The messages at the reference size, by the fitted curve if they were not measured there.
    pub fn messages(&self) -> f64 {
        match (self.at_reference_size(), &self.estimate.messages) {
            (costs, _) if costs.n == REFERENCE_SIZE => costs.messages.mean,
            (_, Some(fit)) if fit.decided => fit.at(REFERENCE_SIZE as f64),
            _ => f64::INFINITY,
        }
    }
}
