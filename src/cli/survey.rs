//! `hustings survey`.

use super::graph::Layout;
use super::html::PagedOutput;
use super::options::{Seed, Settings, Threads};
use crate::catalog::Catalog;
use crate::compact::sort_by;
use crate::error::Error;
use crate::meter::is_interrupted;
use crate::report::{Outcome, Profiles, Program};
use crate::simulate::SimulationJob;
use crate::survey::Profile;

/// Check small networks, measure large ones, and print one table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings survey
  hustings survey algorithm-p peterson franklin
  hustings survey --all --html survey.html")]
pub(super) struct Survey {
    /// The algorithms to survey; `list` shows them [default: the catalog's main ones, which for the
    /// built-in catalog are the first seven]
    algorithms: Vec<String>,
    /// Survey every algorithm, and rank them by the number of messages
    #[arg(long, conflicts_with = "algorithms")]
    all: bool,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: PagedOutput,
}

impl Survey {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        self.layout.spare(&[self.output.page()])?;
        self.output.emit_until(|| self.profiles(catalog))
    }

    fn profiles(&self, catalog: &Catalog) -> Result<(Profiles, Option<Error>), Error> {
        let all = catalog.algorithms.iter().map(|algorithm| algorithm.about.name.to_owned());
        let names = if self.all { all.collect() } else { self.algorithms.clone() };
        let algorithms = self.settings.select(catalog, &names)?;
        let (pool, mut job) =
            (self.threads.pool(), SimulationJob { seed: self.seed.seed, ..SimulationJob::new(0) });
        job.scenario = self.layout.apply(job.scenario);
        let plan = Profile::plan(job);
        for algorithm in &algorithms {
            plan.admit(&algorithm.configure()?.rules)?;
        }
        let (mut profiles, mut stop) = (Vec::new(), None);
        for algorithm in &algorithms {
            match Profile::of(algorithm, &plan, &pool) {
                Ok(profile) => profiles.push(profile),
                Err(limit @ Error::OutOfReach(_)) if !profiles.is_empty() => stop = Some(limit),
                Err(error) => return Err(error),
            }
            if stop.is_some() || is_interrupted() {
                break;
            }
        }
        if self.all {
            sort_by(&mut profiles, |a, b| a.messages().total_cmp(&b.messages()));
        }
        Ok((
            Profiles {
                profiles,
                is_ranked: self.all,
                program: Program::new(super::program(), catalog),
            },
            stop,
        ))
    }
}
