//! The engines, as the claims and the tables of algorithms call them.

use crate::catalog::{Catalog, Configured};
use crate::error::Error;
use crate::estimate::Cost;
use crate::exact::{self, ExactCosts};
use crate::network::{Orientation, Scenario};
use crate::protocol::Identity;
use crate::simulate::{self, Measurement, SimulationJob, Trials};
use crate::work::ThreadPool;
use crate::worst::WorstJob;
use serde::Deserialize;
use std::collections::BTreeMap;

/// An algorithm of the catalog on one size of network, where every hop takes one pip.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Setup {
    pub algorithm: String,
    pub params: BTreeMap<String, String>,
    pub n: u64,
    pub ids: Option<Vec<Identity>>,
    pub initiators: Option<u64>,
    pub is_unoriented: bool,
}

impl Setup {
    pub fn of(algorithm: &str, n: u64) -> Self {
        Self { algorithm: algorithm.to_owned(), n, ..Self::default() }
    }

    fn describe<A>(&self, scenario: &mut Scenario<A>) {
        (scenario.ids, scenario.initiators) = (self.ids.clone(), self.initiators.into());
        scenario.orientation =
            if self.is_unoriented { Orientation::Any } else { Orientation::Shared };
    }

    fn configure(&self) -> Result<Configured, Error> {
        Catalog::built_in().restore(&self.algorithm, &self.params)
    }
}

/// What all our runs for one paper share.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    /// Those for each published figure. Other counts are in proportion.
    pub trials: u64,
    pub seed: u64,
    pub pool: &'a ThreadPool,
}

impl Runs<'_> {
    pub fn sample(&self, network: &Setup, trials: u64) -> Result<Measurement, Error> {
        let Configured { rules, sampler, .. } = network.configure()?;
        let mut job = SimulationJob {
            trials: Trials::Count(trials),
            seed: self.seed,
            ..SimulationJob::new(network.n)
        };
        network.describe(&mut job.scenario);
        Ok(simulate::run(&rules, &sampler, &job, self.pool)?)
    }

    /// The run with the most messages that a search of so much `work` finds.
    pub fn worst(&self, network: &Setup, work: u64) -> Result<Measurement, Error> {
        let Configured { rules, sampler, .. } = network.configure()?;
        let mut runs = SimulationJob { seed: self.seed, ..SimulationJob::new(network.n) };
        network.describe(&mut runs.scenario);
        let search = WorstJob { runs, cost: "messages".to_owned(), work };
        let (found, stop) = search.run(&rules, &sampler, self.pool, None)?;
        stop.map_or(Ok(found.measured), Err)
    }

    pub fn solve(&self, network: &Setup) -> Result<ExactCosts, Error> {
        let rules = network.configure()?.rules;
        let mut job =
            exact::ExactJob { pool: self.pool.clone(), ..exact::ExactJob::new(&rules, network.n) };
        network.describe(&mut job.scenario);
        Ok(job.unit()?.costs)
    }

    /// A cost's mean, and the standard error of that.
    pub fn mean(cost: Cost, measured: &Measurement) -> (f64, f64) {
        cost.of(measured).map_or((f64::NAN, f64::NAN), |(summary, runs)| {
            (summary.mean, summary.sd.unwrap_or(f64::NAN) / (runs as f64).sqrt())
        })
    }
}
