//! `hustings worst`.

use super::html::PagedOutput;
use super::options::{self, ExperimentFlags, Seed};
use crate::catalog::Catalog;
use crate::error::Error;
use crate::experiment::{Experiment, Maximising};
use crate::parse::{self, delay::delay};
use crate::report::{Outcome, Program, WorstRuns};
use crate::simulate::{Delay, SimulationJob};
use std::path::PathBuf;

/// Search for the most expensive run, by varying identities, random choices, initiators and delays;
/// this gives a lower bound on the worst case
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings worst chang-roberts algorithm-p algorithm-d -n 100
  hustings worst franklin -n 16 --cost time --initiators 1 --traces traces
  hustings worst gallager -n 64 --graph torus --delay 1..10 --effort 10

Without -n the size is 30. To fit the growth of worst cases, use estimate --worst.")]
pub(super) struct Worst {
    /// The algorithms to search
    #[arg(required = true)]
    algorithms: Vec<String>,
    #[command(flatten)]
    flags: ExperimentFlags,
    /// The cost to maximise: messages, time, or one of the model's own
    #[arg(long, value_name = "NAME", default_value = "messages")]
    cost: String,
    /// Also vary how long each message takes, from A to B [default: the range that the model
    /// declares, or else one unit of time]
    #[arg(long, value_name = "A..B", value_parser = delay)]
    delay: Option<Delay>,
    /// Multiply the default number of runs to try by this factor
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, allow_negative_numbers = true)]
    effort: f64,
    #[command(flatten)]
    seed: Seed,
    /// Cut a run off after this many handler calls [default: grows with n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u64::MAX), allow_negative_numbers = true)]
    max_steps: Option<u64>,
    /// Save each run that is found as a trace in this folder, for replay and explore
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    output: PagedOutput,
}

impl Worst {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let mut job = SimulationJob {
            seed: self.seed.seed,
            max_steps: self.max_steps,
            ..SimulationJob::new(0)
        };
        job.scenario = self.flags.network.apply(job.scenario);
        job.scenario.links.delay = self.delay;
        let question = Maximising {
            job,
            cost: self.cost,
            effort: self.effort,
            saves_run: self.traces.is_some(),
        };
        let experiment = self.flags.experiment(catalog, &self.algorithms, question)?;
        let experiment = Experiment { folder: self.traces, ..experiment };
        let tasks = experiment.admit()?;
        self.flags.network.spare(&[self.output.page()])?;
        self.output.emit_until(|| {
            let results = options::run(tasks)?;
            let (stop, found) = (results.error(), results.by_point().flat_map(|(_, found)| found));
            Ok((
                WorstRuns {
                    found: found.collect(),
                    program: Program::new(super::program(), catalog),
                },
                stop,
            ))
        })
    }
}
