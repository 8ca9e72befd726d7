//! `hustings check`.

use super::html::PagedOutput;
use super::options::{self, ExperimentFlags, MaxStates, Sweep};
use super::search::SearchFlags;
use crate::catalog::Catalog;
use crate::check::{Engine, Job};
use crate::error::{Error, refuse};
use crate::experiment::Experiment;
use crate::files::is_same;
use crate::parse;
use crate::report::{Checks, Expected, Outcome, Program, Swept};
use crate::work::Shard;
use std::path::PathBuf;

/// Search every arrangement of identities, coin and order of delivery, on small networks
#[derive(clap::Args)]
#[command(after_help = "\
Without -n, the sizes are 1..4, or with clocks 1..3.

Examples:
  hustings check algorithm-p -n 1..6
  hustings check algorithm-p -n 2 --fault duplicate --traces traces
  hustings check raft -n 3 --unreliable --fault restart=1 --expect bounded
  hustings check bully -n 3 --fault crash@leader --deadline 100ms --worst-case
  hustings check beep-feedback -n 2 --param f=1 --property terminates --expect violated")]
pub(super) struct Check {
    /// The algorithms to check [default: those that `survey` takes]
    algorithms: Vec<String>,
    #[command(flatten)]
    flags: ExperimentFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    sweep: Sweep,
    /// Also find the longest time without exactly one serving leader, and the run that takes it
    #[arg(long)]
    worst_case: bool,
    /// Who searches
    #[arg(long, default_value = "packed", ignore_case = true)]
    engine: Engine,
    /// Search every state of every arrangement, with no reduction, and with integer clocks
    #[arg(long)]
    no_reduce: bool,
    /// List the reductions, which let the search skip states, and why any could not be used
    #[arg(long)]
    reductions: bool,
    #[command(flatten)]
    limit: MaxStates,
    /// Save each counterexample in this folder, for `replay` and `explore --trace`
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,
    /// If every property holds, save evidence of that in this file, for `verify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// What makes the command succeed
    #[arg(long, default_value = "holds", ignore_case = true)]
    expect: Expected,
    /// Search the I-th of K parts of the arrangements; `merge` joins their JSON
    #[arg(long, value_name = "I/K", value_parser = parse::shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    output: PagedOutput,
}

impl Check {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let (page, file) = (self.output.page(), self.certificate.as_deref());
        self.flags.network.spare(&[page, ("--certificate", file)])?;
        if page.1.zip(file).is_some_and(|(page, file)| is_same(page, file)) {
            refuse!("--html and --certificate name the same file; give each its own");
        } else if file.is_some() && self.expect == Expected::Violated {
            refuse!(
                "a certificate is for properties that hold; save a violation with --traces DIR"
            );
        }
        let Self { engine, no_reduce, worst_case, expect: expected, shard, .. } = self;
        let job = Job { engine, no_reduce, worst_case, ..self.search.job(&self.flags.network)? };
        let sweep =
            self.sweep.axes(&self.flags, job.scenario.all_faults().map(|(fault, _)| fault))?;
        let experiment = self.flags.experiment(catalog, &self.algorithms, job)?;
        let mut experiment = Experiment { sweep, shard, folder: self.traces, ..experiment };
        experiment.limits.states = self.limit.max_states;
        let tasks = experiment.admit()?;
        if expected == Expected::Violated && shard.is_some() {
            refuse!(
                "a violation may lie in any shard, so --expect violated does not apply to one; give it to merge"
            );
        } else if worst_case && shard.is_some() {
            refuse!(
                "the worst case is that of the whole search; leave out --shard or --worst-case"
            );
        }
        let certifier = file.map(|file| tasks.certifier(file)).transpose()?;
        self.output.emit_until(|| {
            let results = options::run(tasks)?;
            let saved = certifier.map(|certifier| certifier.save(&results));
            if let Some(Ok(false)) = saved {
                super::warn("no certificate is saved, as not every property was shown to hold");
            }
            let stop = results.error().or(saved.and_then(Result::err));
            let checks = |parts| Checks {
                parts,
                expected,
                program: Some(Program::new(super::program(), catalog)),
                lists_reductions: self.reductions,
            };
            Ok((
                Swept(results.by_point().map(|(point, parts)| (point, checks(parts))).collect()),
                stop,
            ))
        })
    }
}
