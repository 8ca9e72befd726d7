//! `hustings exact`.

use super::html::PagedOutput;
use super::options::{Bounds, Network, Settings, Threads};
use super::parse;
use super::question::Missing;
use super::sweep::{self, Sweep};
use crate::catalog::Catalog;
use crate::check;
use crate::error::{Error, refuse};
use crate::exact::{Answer, Job, Schedule, Wanted, decimal};
use crate::files::Draft;
use crate::meter::{Limits, is_interrupted, supervise};
use crate::network::Scenario;
use crate::protocol::{Family, Fault, MAX_NODES, Medium, Verdict};
use crate::report::{ExactReport, Outcome, Swept, write_drn};
use crate::sweep::Point;
use crate::trace::Trace;
use crate::work::{Shard, ThreadPool};
use dashu_ratio::RBig;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// After this long with fractions, a user is told of floating point.
const SLOW: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scheduler {
    /// Every hop takes one pip
    Unit,
    /// The best and the worst of all schedulers, for every cost but time
    Any,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Expected {
    /// Exit 1 if a property can break
    Holds,
}

/// Compute costs and the probability of failure exactly, over all arrangements and coins
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings exact algorithm-p -n 2..6
  hustings exact algorithm-p -n 4 --schedule any --witness traces
  hustings exact leader-sync -n 4 --distribution
  hustings exact beep-fixed -n 2 --fault missed-beep=1/10
  hustings exact beep-feedback -n 100,1e6,1e12
  hustings exact beep-ring -n 6 --export ring.drn")]
pub(super) struct Exact {
    /// The algorithm; `list` shows them
    algorithm: String,
    #[command(flatten)]
    network: Network,
    /// Who decides when a message arrives
    #[arg(long, default_value = "unit", ignore_case = true)]
    schedule: Scheduler,
    /// Let only this many nodes start by themselves; every choice of them is equally likely
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, MAX_NODES), allow_negative_numbers = true)]
    initiators: Option<u64>,
    /// Let a fault strike with this probability, such as 0.01 or 1/10, as it does in simulate
    #[arg(long = "fault", value_name = "KIND=RATE", value_parser = rate, value_delimiter = ',')]
    faults: Vec<(Fault, RBig)>,
    #[command(flatten)]
    missing: Missing,
    /// Give the whole distribution of each cost, with its quantiles and its tail
    #[arg(long)]
    distribution: bool,
    /// Compute in floating point, with a bound on the error, where fractions are too slow
    #[arg(long)]
    float: bool,
    /// Save a run with the fewest messages and one with the most, as traces in this folder
    #[arg(long, value_name = "DIR")]
    witness: Option<PathBuf>,
    /// What the properties should do
    #[arg(long, ignore_case = true)]
    expect: Option<Expected>,
    /// Also write the chain or decision process of one size, for the Storm model checker
    #[arg(long, value_name = "FILE.drn")]
    export: Option<PathBuf>,
    /// Give up when more messages than this wait in one channel [default: 256, or 4n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u32::MAX.into()), allow_negative_numbers = true)]
    max_in_flight: Option<u64>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    bounds: Bounds,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: PagedOutput,
}

/// `KIND=RATE`, where the rate is a decimal, a percentage or a fraction, read without rounding.
pub(crate) fn rate(text: &str) -> Result<(Fault, RBig), String> {
    let (fault, rate) = parse::fault(text)?;
    let rate = rate.ok_or(format!("here a fault takes a rate; write {fault}=1/10"))?.trim();
    let number = |text: &str| {
        parse::real(text)
            .and_then(|_| decimal(text.trim().trim_start_matches('+').replace('_', "").as_str()))
    };
    let (above, below) = rate
        .strip_suffix('%')
        .map(|it| (it, "100"))
        .or(rate.split_once('/'))
        .unwrap_or((rate, "1"));
    let share = number(above)
        .zip(number(below).filter(|it| *it != RBig::ZERO))
        .map(|(above, below)| above / below);
    let why = || {
        format!("{rate:?} is not a probability from 0 to 1; write one such as 0.01, 1e-12 or 1/10")
    };
    Ok((fault, share.filter(|it| *it <= RBig::ONE).ok_or_else(why)?))
}

/// The properties that hold in the runs that were cut off too. Odds without a bound always leave some,
/// and a check covers them.
fn cleared(answer: &Answer, pool: &ThreadPool) -> Result<Vec<String>, Error> {
    let Job { rules, scenario, rates, limits, .. } = &answer.job;
    if answer.cut_off() == 0.0 || !rates.is_empty() || matches!(rules.family, Family::Actors(_)) {
        return Ok(Vec::new());
    }
    let job =
        check::Job { scenario: scenario.clone(), max_states: limits.states, ..Default::default() };
    let part = check::run(rules, scenario.n, &job, Shard::WHOLE, *limits, pool)?;
    Ok(part
        .properties
        .into_iter()
        .filter(|it| it.verdict == Verdict::Holds)
        .map(|it| it.name)
        .collect())
}

impl Exact {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let (limits, points) = (self.bounds.start(), self.sweep.points()?);
        if self.export.is_some() && points.len() > 1 {
            refuse!(
                "--export writes the model of one point; leave out --sweep, and give one value"
            );
        }
        let jobs = points.iter().map(|point| self.jobs(catalog, point, limits));
        let jobs = jobs.collect::<Result<Vec<_>, _>>()?;
        self.network.layout.spare(&[self.output.page(), ("--export", self.export.as_deref())])?;
        self.export.iter().try_for_each(|path| self.output.spare(path, "--export writes"))?;
        let draft = self.export.as_deref().map(Draft::new).transpose()?;
        let folder = |point| self.witness.as_deref().map(|all| sweep::folder(all, point));
        let folders: Vec<_> = points.iter().map(folder).collect();
        folders.iter().flatten().try_for_each(|folder| Trace::prepare(folder))?;
        self.output.emit_until(|| {
            let (mut reports, mut stop) = (Vec::new(), None);
            for ((point, jobs), folder) in points.into_iter().zip(jobs).zip(folders) {
                let (report, why) = self.report(jobs, folder)?;
                reports.push((point, report));
                stop = stop.or(why);
            }
            let export = draft.zip(reports[0].1.answers.first());
            let unsaved =
                export.and_then(|(draft, answer)| draft.fill(|file| write_drn(answer, file)).err());
            Ok((Swept(reports), unsaved.map(Error::from).or(stop)))
        })
    }

    fn schedule(&self) -> Schedule {
        match self.schedule {
            Scheduler::Unit => Schedule::Unit,
            Scheduler::Any => Schedule::Any,
        }
    }

    /// One for each size, all admitted.
    fn jobs(&self, catalog: &Catalog, point: &Point, limits: Limits) -> Result<Vec<Job>, Error> {
        let faults = [self.faults.clone(), sweep::faults(point, rate)?].concat();
        let chosen =
            self.settings.at(point).select(catalog, std::slice::from_ref(&self.algorithm))?;
        let rules = chosen[0].configure()?.rules;
        let sizes = self.network.sizes(match &rules.family {
            Family::Actors(_) if rules.is_named() && faults.is_empty() => &[2, 3, 4, 5],
            Family::Beepers(_) if self.network.layout.has_graph() => &[2, 3, 4],
            Family::Beepers(beepers) if faults.is_empty() => match beepers.medium {
                Medium::Ring => &[2, 5, 10],
                _ => &[10, 100, 1_000_000],
            },
            _ => &[2, 3],
        });
        if self.export.is_some() && sizes.len() > 1 {
            refuse!("--export writes the model of one size; give one, as in -n {}", sizes[0]);
        }
        let mut rates = BTreeMap::new();
        for (fault, rate) in &faults {
            if rates.insert(*fault, rate.clone()).is_some_and(|other| other != *rate) {
                refuse!("--fault {fault} is given two rates; give one");
            }
        }
        let Self { distribution, float, .. } = *self;
        let wanted = Wanted {
            distribution,
            float,
            witnesses: self.witness.is_some(),
            export: self.export.is_some(),
        };
        let limits = Limits { in_flight: self.max_in_flight, ..limits };
        let job = |n| {
            let (ids, initiators) = (self.network.ids().map(<[_]>::to_vec), self.initiators.into());
            let scenario =
                self.missing.from(Scenario { n, ids, initiators, ..Scenario::default() });
            let scenario = self.network.layout.apply(scenario);
            let job = Job { scenario, rates: rates.clone(), wanted, limits, ..Job::new(&rules, n) };
            Ok(job.admit(self.schedule()).map(|()| job)?)
        };
        sizes.into_iter().map(job).collect()
    }

    /// The answers, and why some are missing.
    fn report(
        &self,
        jobs: Vec<Job>,
        witnesses: Option<PathBuf>,
    ) -> Result<(ExactReport, Option<Error>), Error> {
        let (rules, expects_holds) = (jobs[0].rules.clone(), self.expect.is_some());
        let mut report = ExactReport {
            rules,
            answers: Vec::new(),
            stops: Vec::new(),
            expects_holds,
            cleared: Vec::new(),
        };
        let (pool, schedule, mut unsaved) = (self.threads.pool(), self.schedule(), None);
        for job in jobs {
            let (name, n, limits) = (job.rules.name, job.scenario.n, job.limits);
            // Smaller sizes may still be within reach.
            if let Some((_, why)) = report.stops.iter().find(|stop| n > stop.0 || is_interrupted())
            {
                report.stops.push((n, why.clone()));
                continue;
            }
            let job = Job { pool: pool.clone(), ..job };
            let answer = supervise(limits, move || job.answer(schedule).map_err(Error::from));
            match answer.unwrap_or_else(|limit| Err(limit.outlasted(name, n))) {
                Ok(mut answer) => {
                    let saved = witnesses.as_deref().map(|folder| answer.save_witnesses(folder));
                    unsaved = unsaved.or(saved.and_then(Result::err));
                    if expects_holds {
                        report
                            .cleared
                            .extend(cleared(&answer, &pool)?.into_iter().map(|it| (n, it)));
                    }
                    report.answers.push(answer);
                }
                Err(why @ Error::OutOfReach(_)) => report.stops.push((n, why)),
                Err(error) => return Err(error),
            }
        }
        drop(pool);
        if report.answers.iter().map(|it| it.solved.caveats.in_fractions).sum::<Duration>() > SLOW {
            super::warn(
                "computing with fractions was slow; --float is quicker, and bounds its error",
            );
        }
        let least = report.stops.iter().min_by_key(|stop| stop.0);
        let stop = unsaved.or(least.map(|stop| stop.1.clone()));
        Ok((report, stop))
    }
}
