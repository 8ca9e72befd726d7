//! The experiments and theorems of the two papers, run again.

mod agreement;
pub(crate) mod anonymous;
mod claims;
mod compare;
mod contents;
mod deviations;
mod orders;
mod published;
pub(crate) mod rings;
mod runs;
mod term;
mod walks;

pub(crate) use agreement::Agreement;
pub(crate) use anonymous::Scaling;
pub(crate) use claims::Bound;
pub(crate) use compare::{Comparison, Row};
pub(crate) use contents::Status;
pub(crate) use published::{GrowthClaim, PAPERS, Paper, PublishedExperiment, Quantity, Relation};
pub(crate) use term::Term;

use crate::catalog::{Catalog, Configured};
use crate::error::Error;
use crate::estimate::{Estimate, Fit, Plan};
use crate::exact::{self, ExactCosts};
use crate::protocol::{Family, Medium, Rules};
use crate::simulate::{self, Delay, SimulationJob, Trials};
use crate::work::ThreadPool;
use compare::Observation;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// The largest ring of identities that is solved exactly, which takes every arrangement.
const MAX_SOLVED: u64 = 6;

/// One paper beside our own results.
pub(crate) struct Reproduction {
    pub paper: &'static Paper,
    pub trials: u64,
    pub replications: Vec<Replication>,
    pub rates: Vec<FittedRate>,
    pub deviations: Vec<deviations::Deviations>,
    pub anonymous: Vec<anonymous::AnonymousCosts>,
    pub rings: Vec<rings::RingCosts>,
    pub claims: Vec<claims::Tested>,
}

pub(crate) struct Replication {
    pub experiment: &'static PublishedExperiment,
    pub is_beeping: bool,
    pub comparisons: Vec<Comparison>,
}

pub(crate) struct FittedRate {
    pub law: &'static GrowthClaim,
    pub fit: Option<Fit>,
    pub agreement: Agreement,
}

/// The exact costs of what a job samples, where they are within reach.
fn solve(
    rules: &Rules,
    job: &SimulationJob,
    pool: &ThreadPool,
) -> Result<Option<ExactCosts>, Error> {
    // The ring's own chain has 2^n states. It tosses the coins of beep-fixed, and then takes n steps
    // and n beeps for each one of those.
    if rules.name == "beep-ring" {
        let mut costs =
            solve(&Catalog::built_in().find("beep-fixed")?.configure()?.rules, job, pool)?;
        for cost in
            costs.iter_mut().flat_map(|measured| [&mut measured.time, &mut measured.messages])
        {
            cost.mean *= job.scenario.n as f64;
            cost.sd = cost.sd.map(|sd| sd * job.scenario.n as f64);
        }
        return Ok(costs);
    }
    let mut chain =
        exact::ExactJob { pool: pool.clone(), ..exact::ExactJob::new(rules, job.scenario.n) };
    chain.scenario.initiators = job.scenario.initiators.clone();
    let is_small = matches!(rules.family, Family::Beepers(_)) || job.scenario.n <= MAX_SOLVED;
    // Odds that are drawn at random have no chain, and are not admitted.
    if is_small && job.delay() == Delay::Unit && chain.admit(exact::Schedule::Unit).is_ok() {
        return Ok(Some(chain.unit()?.costs));
    }
    Ok(None)
}

fn observe(
    experiment: &PublishedExperiment,
    extra_round: bool,
    trials: u64,
    seed: u64,
    pool: &ThreadPool,
) -> Result<Vec<Observation>, Error> {
    let PublishedExperiment { algorithm, params, delay, .. } = experiment;
    let Configured { rules, sampler, .. } = Catalog::built_in().restore(algorithm, params)?;
    let is_ring =
        matches!(&rules.family, Family::Beepers(anonymous) if anonymous.medium == Medium::Ring);
    let find = |(n, initiators)| {
        let job = SimulationJob {
            trials: Trials::Count(trials),
            seed,
            ..SimulationJob::new(n).delayed(*delay).initiated(initiators)
        };
        let round = if is_ring { 2.0 * n as f64 } else { 2.0 };
        Ok(Observation {
            measured: simulate::run(&rules, &sampler, &job, pool)?,
            exact: solve(&rules, &job, pool)?,
            extra_round: extra_round.then_some(round),
        })
    };
    experiment.networks().into_iter().map(find).collect()
}

fn fit_rates(
    laws: &'static [GrowthClaim],
    effort: f64,
    seed: u64,
    pool: &ThreadPool,
) -> Result<Vec<FittedRate>, Error> {
    let mut estimates = BTreeMap::<_, Estimate>::new();
    let fit = |law: &'static GrowthClaim| {
        let estimate = match estimates.entry((&law.algorithm, law.initiators)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let algorithm = Catalog::built_in().find(&law.algorithm)?.configure()?;
                let job = SimulationJob { seed, ..SimulationJob::new(0).initiated(law.initiators) };
                let plan = Plan { work: Plan::work(effort)?, ..Plan::new(job) };
                place.insert(plan.run(&algorithm.rules, &algorithm.sampler, pool)?)
            }
        };
        let fit = estimate.fit(law.cost);
        Ok(FittedRate { law, agreement: law.judge(fit), fit: fit.cloned() })
    };
    laws.iter().map(fit).collect()
}

impl Reproduction {
    /// Makes `trials` runs for each figure, and works on the growth rates in proportion.
    pub fn of(
        paper: &'static Paper,
        trials: Option<u64>,
        seed: u64,
        pool: &ThreadPool,
    ) -> Result<Self, Error> {
        let trials = trials.unwrap_or(paper.ours.trials);
        let repeat = |experiment: &'static PublishedExperiment| {
            let found = observe(experiment, paper.ours.extra_round, trials, seed, pool)?;
            let compare = |printed| Comparison::of(experiment, printed, &found);
            let comparisons = experiment.series.iter().map(compare).collect();
            Ok(Replication { experiment, is_beeping: found[0].measured.beeping, comparisons })
        };
        let replications = paper.experiments.iter().map(repeat).collect::<Result<_, Error>>()?;
        let rates = fit_rates(&paper.laws, trials as f64 / paper.ours.trials as f64, seed, pool)?;
        let (runs, mut deviations) = (&runs::Runs { trials, seed, pool }, Vec::new());
        for experiment in &paper.experiments {
            deviations.extend(deviations::compare(experiment, runs)?);
        }
        Ok(Self {
            paper,
            trials,
            replications,
            rates,
            deviations,
            anonymous: paper
                .anonymous
                .iter()
                .map(|entry| entry.measure(runs))
                .collect::<Result<_, _>>()?,
            rings: paper.rings.iter().map(|entry| entry.measure(runs)).collect::<Result<_, _>>()?,
            claims: paper.claims.iter().map(|claim| claim.test(runs)).collect::<Result<_, _>>()?,
        })
    }

    /// What became of each numbered item of the paper.
    pub fn contents(&self) -> impl Iterator<Item = (&'static contents::Item, Status)> {
        let series = self.replications.iter().flat_map(|replication| &replication.comparisons);
        let mut all = Vec::from_iter(
            series.map(|comparison| (&*comparison.printed.exhibit, comparison.agreement)),
        );
        all.extend(self.rates.iter().map(|rate| (&*rate.law.exhibit, rate.agreement)));
        all.extend(
            self.deviations
                .iter()
                .map(|deviation| (&*deviation.series.exhibit, deviation.agreement)),
        );
        all.extend(self.claims.iter().map(|tested| (&*tested.claim.exhibit, tested.agreement)));
        all.extend(self.rings.iter().map(|ring| (&*ring.entry.exhibit, ring.agreement)));
        for anonymous in &self.anonymous {
            all.extend(
                [&anonymous.time, &anonymous.messages]
                    .map(|cost| (&*anonymous.entry.exhibit, cost.agreement)),
            );
        }
        self.paper.contents.iter().map(move |item| (item, item.status(&all)))
    }
}

/// By how much the printed mean times among `comparisons` lie above ours, and its standard error.
pub(crate) fn excess_time<'a>(
    comparisons: impl Iterator<Item = &'a Comparison>,
) -> Option<[f64; 2]> {
    let times = comparisons.filter(|comparison| {
        comparison.printed.quantity == Quantity::Time && comparison.printed.curve.is_none()
    });
    let (mut sum, mut weight) = (0.0, 0.0);
    for row in times.flat_map(|comparison| &comparison.rows) {
        let precision = (row.standard_error * row.standard_error).recip();
        (sum, weight) = (sum + row.excess()? * precision, weight + precision);
    }
    (weight > 0.0).then(|| [sum / weight, weight.sqrt().recip()])
}
