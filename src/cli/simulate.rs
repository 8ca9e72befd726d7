//! `hustings simulate`.

use super::html::PagedOutput;
use super::options::{self, Sweep};
use super::sampling::SamplingFlags;
use crate::catalog::Catalog;
use crate::error::Error;
use crate::experiment::{Entry, Experiment, Results, Sampled, Sampling};
use crate::files::Draft;
use crate::parse::{self, sampling::event};
use crate::report::{Outcome, Simulations, Swept, write_samples};
use crate::simulate::{Job, MAX_PIPS, MAX_TRIALS, Scripted, Trials};
use crate::work::Shard;
use std::path::PathBuf;

/// Measure time and messages by Monte Carlo, checking the properties in every run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings simulate algorithm-p algorithm-d -n 1000 --trials 500
  hustings simulate beep-sweep -n 100,1e6,1e12
  hustings simulate algorithm-p -n 20 --sweep fault.duplicate=0..0.02:0.005
  hustings simulate raft -n 5 --delay 5..10 --for 10000 --at 2000:crash=leader
  hustings simulate algorithm-p -n 1e5 --trials 400 --shard 3/8 --format json

Without -n the sizes are 10, 100, 1000 and 10000; with --for the size is 5.")]
pub(super) struct Simulate {
    /// The algorithms to run [default: the usual ones]
    algorithms: Vec<String>,
    #[command(flatten)]
    sampling: SamplingFlags,
    /// Keep timers going until this pip, and measure failovers
    #[arg(long = "for", value_name = "PIPS", value_parser = parse::within(1, MAX_PIPS), allow_negative_numbers = true)]
    duration: Option<u64>,
    /// Script a fault: crash, down, up, pause, resume or isolate=WHO, cut=WHO-WHO, or heal. WHO is
    /// a seat, leader, random or all
    #[arg(long = "at", value_name = "PIP:EVENT", value_parser = event, value_delimiter = ',')]
    script: Vec<Scripted>,
    #[command(flatten)]
    sweep: Sweep,
    /// Give each cost's whole distribution
    #[arg(long)]
    distribution: bool,
    /// Also write a CSV file with a row for each trial
    #[arg(long, value_name = "FILE.csv")]
    samples: Option<PathBuf>,
    /// Run only the trial with this number, from 1, and tell what happens in it
    #[arg(long, value_name = "NUMBER", value_parser = parse::within(1, MAX_TRIALS), allow_negative_numbers = true, conflicts_with_all = ["shard", "axes"])]
    trial: Option<u64>,
    /// Run the I-th of K parts of the trials; `merge` joins their JSON
    #[arg(long, value_name = "I/K", value_parser = parse::shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    output: PagedOutput,
}

impl Simulate {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let (flags, job) = (&self.sampling.flags, self.sampling.job()?);
        let job = Job {
            duration: self.duration,
            script: self.script.clone(),
            trials: self.trial.map_or(job.trials, Trials::Only),
            distribution: self.distribution,
            keeps_trials: self.samples.is_some(),
            ..job
        };
        let sweep = self.sweep.axes(flags, job.scenario.all_faults().map(|(fault, _)| fault))?;
        let experiment = flags.experiment(catalog, &self.algorithms, Sampling::from(job))?;
        let experiment = Experiment { sweep, shard: self.shard, ..experiment };
        let tasks = experiment.admit()?;
        flags
            .network
            .layout
            .spare(&[self.output.page(), ("--samples", self.samples.as_deref())])?;
        self.samples.iter().try_for_each(|path| self.output.spare(path, "--samples writes"))?;
        let (draft, mut rows) = (self.samples.as_deref().map(Draft::new).transpose()?, Vec::new());
        let outcome = self.output.emit_until(|| {
            let Results { points, stop, .. } = options::run(tasks)?;
            let reports = points.into_iter().map(|(point, entries)| (point, self.report(entries)));
            let reports = Vec::from_iter(reports);
            rows.extend(
                reports.iter().map(|(point, report)| (point.clone(), report.parts.clone())),
            );
            Ok((Swept(reports), stop))
        });
        if let Some(draft) = draft.filter(|_| !rows.is_empty()) {
            draft.fill(|file| write_samples(&rows, file))?;
        }
        outcome
    }

    fn report(&self, entries: Vec<Entry<Sampled>>) -> Simulations {
        let mut report = Simulations::new(super::program(), self.shard.is_some());
        for Entry { rules, n, attempt } in entries {
            if let Some(Sampled { part, log }) = attempt.answer {
                report.add(part, log);
            }
            if let Some((n, why)) = n.zip(attempt.error) {
                super::complain(&why);
                report.stops.push((rules.name, n, why.to_string()));
            }
        }
        report
    }
}
