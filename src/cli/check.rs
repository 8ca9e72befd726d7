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

/// Check an algorithm on small networks, for every order of messages, random choice and placement
/// of identities
#[derive(clap::Args)]
#[command(after_help = "\
Without -n, the sizes are 1..4, or 1..3 if the search tracks time, as it does with --delay.

Examples:
  hustings check algorithm-p -n 1..6
  hustings check algorithm-p -n 2 --fault duplicate --traces traces
  hustings check raft -n 3 --unreliable --fault restart=1 --expect bounded
  hustings check bully -n 3 --fault crash@leader --deadline 100ms --worst-case
  hustings check beep-feedback -n 2 --param f=1 --property terminates --expect violated")]
pub(super) struct Check {
    /// The algorithms to check; `list` shows them [default: the same as for `survey`]
    algorithms: Vec<String>,
    #[command(flatten)]
    flags: ExperimentFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    sweep: Sweep,
    /// Also find the longest time without exactly one serving leader, and show that run. A leader
    /// serves while it is up, is not paused and can reach a quorum
    #[arg(long)]
    worst_case: bool,
    /// Which model checker runs the search
    #[arg(long, default_value = "packed", ignore_case = true)]
    engine: Engine,
    /// Turn off all reductions: visit every state, and every whole-number reading of the clocks
    #[arg(long)]
    no_reduce: bool,
    /// List the reductions that let the search skip states, and say why any could not be used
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
    /// The result that counts as success (exit code 0)
    #[arg(long, default_value = "holds", ignore_case = true)]
    expect: Expected,
    /// Split the search into K parts, and run only part I; `merge` joins the parts' JSON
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
                "a certificate is only for properties that hold; to save a violation, use --traces DIR"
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
                "--expect violated does not apply to one shard, as the violation may be in \
                 another; pass it to merge instead"
            );
        } else if worst_case && shard.is_some() {
            refuse!(
                "--worst-case needs the whole search, not one shard; leave out --shard or --worst-case"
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
