//! `hustings simulate`.

use super::html::PagedOutput;
use super::options::{self, Deadline, Sweep};
use super::output::spare;
use super::sampling::SamplingFlags;
use crate::catalog::Catalog;
use crate::error::{Error, refuse};
use crate::experiment::{Entry, Experiment, Results, Sampled, Sampling};
use crate::files::Draft;
use crate::numbers::time_within;
use crate::parse::{self, Timed, gate::gate, sampling::event};
use crate::report::{Outcome, Program, Simulations, Swept, write_samples};
use crate::simulate::{Gate, MAX_PIPS, MAX_TRIALS, Scripted, SimulationJob, Trials};
use crate::work::Shard;
use std::path::PathBuf;

/// Measure time and messages in random runs, and test the properties in each run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings simulate algorithm-p algorithm-d -n 1000 --trials 500
  hustings simulate beep-sweep -n 100,1e6,1e12
  hustings simulate algorithm-p -n 20 --sweep fault.duplicate=0..0.02:0.005
  hustings simulate raft -n 5 --delay 5..10 --for 10s --at 2s:crash=leader
  hustings simulate raft --delay 5..10 --for 10s --fault crash@leader --deadline 2s --expect 'failover.p90<=500'
  hustings simulate algorithm-p -n 1e5 --trials 400 --shard 3/8 --format json

Without -n the sizes are 10, 100, 1000 and 10000; with --for the size is 5, and for a model
with a goal (a self-stabilising one) they are 10 and 100.")]
pub(super) struct Simulate {
    /// The algorithms to run; `list` shows them [default: the same as for `survey`]
    algorithms: Vec<String>,
    #[command(flatten)]
    sampling: SamplingFlags,
    /// Keep each run going for this long, such as 10s, and measure failovers
    #[arg(long = "for", value_name = "TIME", value_parser = parse::timed(time_within(1, MAX_PIPS)), allow_negative_numbers = true)]
    duration: Option<Timed<u64>>,
    /// Make an event happen at a given time, as in 2s:crash=leader. The events are crash, down, up,
    /// wipe, pause, resume and isolate, each with =WHO, and cut=WHO-WHO, cut=WHO-to-WHO, heal and
    /// input=NAME@WHO. WHO is a node's number, leader, follower, random or all
    #[arg(long = "at", value_name = "TIME:EVENT", value_parser = event, value_delimiter = ',')]
    script: Vec<Timed<Scripted>>,
    #[command(flatten)]
    deadline: Deadline,
    /// Fail unless a statistic's 95% confidence interval is within a limit, as in
    /// 'failover.p99<=500'
    #[arg(long = "expect", value_name = "GATE", value_parser = gate)]
    gates: Vec<Gate>,
    #[command(flatten)]
    sweep: Sweep,
    /// Show the whole distribution of each cost
    #[arg(long)]
    distribution: bool,
    /// Also write a CSV file with a row for each trial
    #[arg(long, value_name = "FILE.csv")]
    samples: Option<PathBuf>,
    /// Run only the trial with this number, counted from 1, and print its steps
    #[arg(long, value_name = "NUMBER", value_parser = parse::within(1, MAX_TRIALS), allow_negative_numbers = true, conflicts_with_all = ["shard", "axes"])]
    trial: Option<u64>,
    /// Split the trials into K parts, and run only part I; `merge` joins the parts' JSON
    #[arg(long, value_name = "I/K", value_parser = parse::shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    output: PagedOutput,
}

impl Simulate {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        if self.shard.is_some() && !self.gates.is_empty() {
            refuse!(
                "--expect applies to all the trials, and a shard has only some; pass it to merge instead"
            );
        }
        let (flags, mut job) =
            (&self.sampling.flags, self.sampling.job(self.duration.map(|Timed(pips, _)| pips))?);
        job.duration = self.duration.map(|duration| duration.read_into(&mut job.scenario));
        self.deadline.apply(&mut job.scenario);
        let script = self.script.iter().map(|event| event.clone().read_into(&mut job.scenario));
        let job = SimulationJob {
            script: script.collect(),
            gates: self.gates.clone(),
            trials: self.trial.map_or(job.trials, Trials::Only),
            distribution: self.distribution,
            keeps_trials: self.samples.is_some(),
            ..job
        };
        let faults = job.scenario.all_faults().map(|(fault, _)| fault);
        let sweep = self.sweep.axes(flags, faults.chain(job.counts.keys().copied()))?;
        let experiment = flags.experiment(catalog, &self.algorithms, Sampling::from(job))?;
        let experiment = Experiment { sweep, shard: self.shard, ..experiment };
        let tasks = experiment.admit()?;
        flags.network.spare(&[self.output.page(), ("--samples", self.samples.as_deref())])?;
        spare(self.samples.as_deref(), "--samples writes", &[self.output.page()])?;
        let (draft, mut rows) = (self.samples.as_deref().map(Draft::new).transpose()?, Vec::new());
        let outcome = self.output.emit_until(|| {
            let Results { points, stop, .. } = options::run(tasks)?;
            let reports =
                points.into_iter().map(|(point, entries)| (point, self.report(catalog, entries)));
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

    fn report(&self, catalog: &Catalog, entries: Vec<Entry<Sampled>>) -> Simulations {
        let mut report =
            Simulations::new(Program::new(super::program(), catalog), self.shard.is_some());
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
