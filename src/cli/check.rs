//! `hustings check`.

use super::html::PagedOutput;
use super::options::{Bounds, Network, Settings, Threads};
use super::output::until_stopped;
use super::parse;
use super::question::Question;
use super::sweep::{self, Sweep};
use crate::catalog::{Catalog, Configured};
use crate::check::{self, Engine, Job};
use crate::error::{Error, refuse};
use crate::meter::{Limits, supervise};
use crate::protocol::Rules;
use crate::report::{Checks, Expected, Outcome, Swept};
use crate::sweep::Point;
use crate::trace::Trace;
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
    network: Network,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    settings: Settings,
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
    #[command(flatten)]
    bounds: Bounds,
    /// Save each counterexample in this folder, for `replay` and `explore --trace`
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,
    /// What makes the command succeed
    #[arg(long, default_value = "holds", ignore_case = true)]
    expect: Expected,
    /// Search the I-th of K parts of the arrangements; `merge` joins their JSON
    #[arg(long, value_name = "I/K", value_parser = parse::shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: PagedOutput,
}

/// What is searched at one point of a sweep.
struct Work {
    point: Point,
    job: Job,
    /// Each with its sizes.
    algorithms: Vec<(Rules, Vec<u64>)>,
}

impl Work {
    fn searches(&self) -> impl Iterator<Item = (&Rules, u64)> {
        self.algorithms.iter().flat_map(|(rules, sizes)| sizes.iter().map(move |&n| (rules, n)))
    }
}

impl Check {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        self.network.layout.spare(&[self.output.page()])?;
        self.output.emit_until(|| {
            let limits = self.bounds.start();
            let points = self.sweep.points()?.into_iter();
            let points = points.map(|point| self.work(catalog, point, limits));
            let points = points.collect::<Result<Vec<_>, _>>()?;
            let mut stop = None;
            let (reports, last) = until_stopped(points.into_iter().map_while(|work| {
                let checks = stop.is_none().then(|| self.checks(&work, limits))?;
                Some(checks.map(|(checks, why)| {
                    stop = why;
                    (work.point, checks)
                }))
            }))?;
            Ok((Swept(reports), stop.or(last)))
        })
    }

    /// Refuses, before any search, what makes no sense at a point.
    fn work(&self, catalog: &Catalog, point: Point, limits: Limits) -> Result<Work, Error> {
        let job = Job {
            engine: self.engine,
            no_reduce: self.no_reduce,
            worst_case: self.worst_case,
            max_states: limits.states,
            ..self.question.at(&point)?.job(&self.network)?
        };
        let least = job.scenario.initiators.count().unwrap_or(1).max(1);
        let sized = |Configured { rules, .. }| {
            let most = if job.has_clocks(&rules) { 3 } else { 4 };
            (rules, self.network.sizes(&Vec::from_iter(least..=least.max(most))))
        };
        let algorithms = self.settings.at(&point).configure(catalog, &self.algorithms)?;
        let algorithms = algorithms.into_iter().map(sized).collect();
        let work = Work { point, job, algorithms };
        work.searches().try_for_each(|(rules, n)| work.job.admit(rules, n).map(drop))?;
        if self.expect == Expected::Violated && self.shard.is_some() {
            refuse!(
                "a violation may lie in any shard, so --expect violated does not apply to one; give it to merge"
            );
        }
        if self.worst_case && self.shard.is_some() {
            refuse!(
                "the worst case is that of the whole search; leave out --shard or --worst-case"
            );
        }
        Ok(work)
    }

    /// The results, and what stopped them short, if anything did.
    fn checks(&self, work: &Work, limits: Limits) -> Result<(Checks, Option<Error>), Error> {
        let traces = self.traces.as_deref().map(|folder| sweep::folder(folder, &work.point));
        traces.as_deref().map(Trace::prepare).transpose()?;
        let (pool, shard) = (self.threads.pool(), self.shard.unwrap_or(Shard::WHOLE));
        let mut unsaved = None;
        let (parts, stop) = until_stopped(work.searches().map(|(rules, n)| {
            let has_larger_size =
                work.searches().any(|(other, m)| other.name == rules.name && m > n);
            let job = Job { has_larger_size, ..work.job.clone() };
            let (name, rules, pool) = (rules.name, rules.clone(), pool.clone());
            let search = move || check::run(&rules, n, &job, shard, limits, &pool);
            let mut part = supervise(limits, search).map_err(|it| it.outlasted(name, n))??;
            let saved = traces.as_deref().map(|folder| part.save_traces(folder));
            unsaved = unsaved.take().or(saved.and_then(Result::err));
            Ok(part)
        }))?;
        let checks = Checks { parts, expected: self.expect, program: Some(super::program()) };
        Ok((checks, unsaved.or(stop)))
    }
}
