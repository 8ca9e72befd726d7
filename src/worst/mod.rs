//! The search for a worst case: the arrangement, coins, timeouts and delays that cost most.
//!
//! Every candidate is a run of the simulator, so what is found can really happen, and is a lower
//! bound on the worst case. The search solves networks of n/2, n/4 and so on first, and grows the
//! worst of each into starts for the next.

mod freedom;
mod search;
mod starts;
mod trace;

use crate::error::{Error, refuse, spelling, suggest};
use crate::meter::Limits;
use crate::network::{Delay, Scenario};
use crate::protocol::{Family, Identity, Rules};
use crate::simulate::{
    self, Course, Failure, Measurement, Sampler, Setting, SimulationJob, Source, Trials,
};
use crate::system::MAX_TRACED_NODES;
use crate::work::ThreadPool;
use search::Search;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// No smaller network than this is solved on the way to a larger one.
const SMALLEST_STEP: u64 = 4;
/// Each candidate keeps all its nodes' choices, and there are dozens at a time.
const MAX_NODES: u64 = 100_000;

/// The search for one algorithm's worst case at one size.
#[derive(Clone, Debug)]
pub(crate) struct WorstJob {
    /// The runs among which to search. Its trials are not read.
    pub runs: SimulationJob,
    /// `time`, `messages`, or one of the model's own.
    pub cost: String,
    /// About how much [work](Measurement::work) to do.
    pub work: u64,
}

/// The most expensive run that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WorstRun {
    /// The algorithm's name.
    pub algorithm: String,
    pub(crate) params: BTreeMap<String, String>,
    /// The number of nodes.
    pub n: u64,
    /// The name of the cost.
    pub cost: String,
    /// What the run costs. Unless the search was `exhaustive`, another run may cost more.
    pub value: u128,
    /// Whether every run was tried, so that none costs more.
    pub exhaustive: bool,
    /// The identities by seat, unless nodes are anonymous.
    pub ids: Option<Vec<Identity>>,
    /// The seats of the nodes that start by themselves, unless all do.
    pub initiators: Option<Vec<u32>>,
    /// On an unoriented ring, the seats whose left and right are swapped.
    pub swapped: Option<Vec<u32>>,
    /// The number of each seat's start state, if nodes have several.
    pub start_states: Option<Vec<u32>>,
    /// Whether the run was cut off, so that `value` is only what it cost until then.
    pub unfinished: bool,
    /// The properties that the run violates. The search ends at the first such run.
    pub violated: Vec<String>,
    /// How many runs of this size were tried.
    pub runs: u64,
    /// The file in which the run was saved.
    pub trace: Option<PathBuf>,
    /// The run's other costs, and the settings.
    #[serde(rename = "run")]
    pub(crate) measured: Measurement,
    #[serde(skip)]
    pub(crate) arrangement: Scenario,
    /// What the run drew as it went, which only its trace records.
    #[serde(skip)]
    pub(crate) sources: Vec<Source>,
}

impl WorstJob {
    /// Refuses, before any work, a search that makes no sense. Returns the place of the cost among
    /// time, messages and the model's own.
    pub fn admit(&self, rules: &Rules) -> Result<usize, Error> {
        let (name, scenario) = (rules.name, &self.runs.scenario);
        let known = Vec::from_iter(
            ["time", "messages"].into_iter().chain(rules.costs.iter().map(|cost| cost.name)),
        );
        let is_unbounded = |delay| !matches!(delay, Delay::Unit | Delay::Uniform(..));
        if matches!(rules.family, Family::Beepers(_)) {
            refuse!(
                "{name} is a beeping algorithm, so it has no identities or delays to search; use \
                 exact for its most expensive run and its worst start, or simulate for the tail \
                 of its costs"
            );
        } else if scenario.n > MAX_NODES {
            refuse!(
                "n = {} is over the limit for a worst-case search; use -n {MAX_NODES:e} or less",
                scenario.n
            );
        }
        self.runs.admit(rules)?;
        if scenario.all_faults().next().is_some()
            || !self.runs.counts.is_empty()
            || scenario.start.is_some()
        {
            refuse!(
                "a worst-case search does not support faults or late starts; leave them out, or \
                 use check --worst-case"
            );
        } else if scenario.links.delays().any(is_unbounded) {
            refuse!(
                "a delay without an upper bound has no worst case; give a range, as in --delay 1..10"
            );
        }
        let cost = known.iter().position(|known| spelling(known) == spelling(&self.cost));
        cost.ok_or_else(|| {
            Error::Input(format!(
                "{name} has no cost {:?}; {}",
                self.cost,
                suggest(&self.cost, known)
            ))
        })
    }

    /// Refuses a search whose run could not be saved.
    pub fn admit_trace(&self) -> Result<(), Error> {
        if self.runs.scenario.n > MAX_TRACED_NODES {
            refuse!(
                "a trace has at most {MAX_TRACED_NODES} nodes; use a smaller n, or leave out --traces"
            );
        }
        Ok(())
    }

    /// Searches, and saves the run in a prepared `folder`. An error beside the run says why the search
    /// was stopped early, or why the run is not saved.
    pub fn run(
        &self,
        rules: &Rules,
        sampler: &Sampler,
        pool: &ThreadPool,
        folder: Option<&Path>,
    ) -> Result<(WorstRun, Option<Error>), Error> {
        let (cost, n) = (self.admit(rules)?, self.runs.scenario.n);
        let (mut smaller, mut left) = (None::<Course>, self.work);
        for job in self.smaller_jobs(rules) {
            let (share, setting) = (job.scenario.n as f64 / n as f64, Setting::new(rules, &job)?);
            let mut search = Search::new(&setting, sampler, pool, cost);
            search.run(smaller.as_ref(), (self.work as f64 * share * share * 0.7) as u64)?;
            left = left.saturating_sub(search.work).max(self.work / 2);
            smaller =
                search.worst.filter(|worst| !worst.outcome.is_troubled).map(|worst| worst.course);
        }
        let setting = Setting::new(rules, &self.steered(rules, n))?;
        let mut search = Search::new(&setting, sampler, pool, cost);
        let (exhaustive, stop) = match search.run(smaller.as_ref(), left) {
            Err(stop @ Failure::Stopped(..)) if search.worst.is_some() => {
                (false, Some(stop.into()))
            }
            result => (result?, None),
        };
        let worst = search.worst.expect("a search tries some run");

        // The run is made again with the tests of the model's purity, and whatever the limits.
        let job = SimulationJob {
            course: Some(Arc::new(worst.course)),
            limits: Limits::default(),
            ..setting.job.clone()
        };
        let measured = simulate::run(rules, sampler, &job, pool)?;
        let arrangement = simulate::log(rules, sampler, &job, 1)?.arrangement;
        let is_drawn =
            |source: &Source| worst.outcome.picks.iter().any(|pick| pick.source == *source);
        let mut found = WorstRun {
            algorithm: rules.name.to_owned(),
            params: rules.params.clone(),
            n,
            cost: cost
                .checked_sub(2)
                .map_or_else(|| ["time", "messages"][cost], |own| rules.costs[own].name)
                .to_owned(),
            value: worst.value,
            exhaustive,
            ids: arrangement.ids.clone(),
            initiators: arrangement.initiators.seats().cloned(),
            swapped: arrangement.orientation.seats().cloned(),
            start_states: Some(arrangement.start_states.clone())
                .filter(|numbers| !numbers.is_empty()),
            unfinished: measured.unfinished > 0,
            violated: measured.violated.iter().map(|broken| broken.property.clone()).collect(),
            runs: search.runs,
            trace: None,
            sources: Source::ALL.into_iter().filter(is_drawn).collect(),
            measured,
            arrangement,
        };
        let saved = folder
            .map(|folder| found.spelled(rules, sampler, &job, worst.outcome.steps)?.save(folder));
        found.trace = saved.clone().and_then(Result::ok).map(PathBuf::from);
        Ok((found, saved.and_then(Result::err).or(stop)))
    }

    /// The runs of `n` nodes, which follow whatever course they are given. A run that fails by design
    /// is one of the algorithm's runs, and its costs count.
    fn steered(&self, rules: &Rules, n: u64) -> SimulationJob {
        let job = self.runs.sized(n).without_failures_by_design(rules);
        SimulationJob { trials: Trials::Count(1), course: Some(Arc::default()), ..job }
    }

    /// The same runs on smaller networks, from the smallest up, unless the job singles out seats.
    fn smaller_jobs(&self, rules: &Rules) -> Vec<SimulationJob> {
        let Scenario { n, initiators, .. } = &self.runs.scenario;
        // Many patterns pair the nodes up, so a size is odd only if n is.
        let half = |&size: &u64| {
            Some(size.div_ceil(2) + (size.div_ceil(2) + n) % 2).filter(|&half| half < size)
        };
        let sizes = std::iter::successors(half(n), half);
        let job = |size: u64| {
            let mut job = self.steered(rules, size);
            job.scenario.initiators =
                initiators.count().map(|count| (count * size).div_ceil(*n)).into();
            job
        };
        let jobs = sizes.take_while(|&size| size >= SMALLEST_STEP).map(job);
        let mut jobs = Vec::from_iter(
            jobs.take_while(|job| job.scenario.is_uniform() && job.admit(rules).is_ok()),
        );
        jobs.reverse();
        jobs
    }
}
