//! `hustings exact`.

use super::html::PagedOutput;
use super::options::{self, ExperimentFlags, MaxStates, Sweep};
use super::output::spare;
use crate::catalog::Catalog;
use crate::error::{Error, refuse};
use crate::exact::{Schedule, Wanted};
use crate::experiment::{Entry, Experiment, Solution, Solving};
use crate::files::Draft;
use crate::network::Scenario;
use crate::parse;
use crate::protocol::Fault;
use crate::report::{ExactReport, ExactReports, Outcome, Swept, write_drn};
use dashu_ratio::RBig;
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// If computing with fractions takes this long, a note suggests `--float`.
const SLOW: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, clap::ValueEnum)]
enum Expected {
    /// Exit with 1 if a property can be violated
    Holds,
}

/// Compute exact costs and failure probabilities, over all placements of identities and all random
/// choices
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings exact algorithm-p -n 2..6
  hustings exact algorithm-p chang-roberts -n 3..5 --format latex
  hustings exact algorithm-p -n 4 --schedule any --witness traces
  hustings exact leader-sync -n 4 --distribution
  hustings exact beep-fixed -n 2 --fault missed-beep=1/10
  hustings exact beep-feedback -n 100,1e6,1e12
  hustings exact beep-ring -n 6 --export ring.drn")]
pub(super) struct Exact {
    /// The algorithms to analyse; `list` shows them
    #[arg(required = true)]
    algorithms: Vec<String>,
    #[command(flatten)]
    flags: ExperimentFlags,
    /// When messages arrive [default: unit, if the model allows a delay of one unit of time]
    #[arg(long, ignore_case = true)]
    schedule: Option<Schedule>,
    /// Inject a fault with this probability, as `simulate` does; for example loss=0.01 or
    /// missed-beep=1/10
    #[arg(long = "fault", value_name = "KIND=RATE", value_parser = parse::exact_rate, value_delimiter = ',')]
    faults: Vec<(Fault, RBig)>,
    /// Show the whole distribution of each cost, with its quantiles and its tail
    #[arg(long)]
    distribution: bool,
    /// Compute in floating point, with a bound on the error; use it if exact fractions are too slow
    #[arg(long)]
    float: bool,
    /// Save a run with the fewest messages and one with the most, as traces in this folder
    #[arg(long, value_name = "DIR")]
    witness: Option<PathBuf>,
    /// The result that counts as success (exit code 0)
    #[arg(long, ignore_case = true)]
    expect: Option<Expected>,
    /// Also export the Markov chain or decision process of one size, for the Storm model checker
    #[arg(long, value_name = "FILE.drn")]
    export: Option<PathBuf>,
    /// Give up if one channel holds more than this many messages [default: 256, or 4n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u32::MAX.into()), allow_negative_numbers = true)]
    max_in_flight: Option<u64>,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    limit: MaxStates,
    #[command(flatten)]
    output: PagedOutput,
}

impl Exact {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let sweep =
            self.sweep.axes(&self.flags, self.faults.iter().map(|&(fault, _)| fault.into()))?;
        let experiment = self.flags.experiment(catalog, &self.algorithms, self.question()?)?;
        let mut experiment = Experiment { sweep, folder: self.witness.clone(), ..experiment };
        experiment.limits.states = self.limit.max_states;
        experiment.limits.in_flight = self.max_in_flight;
        let tasks = experiment.admit()?;
        let sizes = Vec::from_iter(tasks.questions().map(|task| task.scenario.n));
        if self.export.is_some() && experiment.sweep.iter().any(|axis| axis.values.len() > 1) {
            refuse!(
                "--export writes a single model, so it cannot be used with --sweep; leave out \
                 --sweep, and give one value"
            );
        } else if self.export.is_some() && experiment.algorithms.len() > 1 {
            refuse!("--export writes the model of one algorithm; name one");
        } else if self.export.is_some() && sizes.len() > 1 {
            refuse!("--export writes the model of one size; give one, as in -n {}", sizes[0]);
        }
        let outputs = [self.output.page(), ("--export", self.export.as_deref())];
        self.flags.network.spare(&outputs)?;
        spare(self.export.as_deref(), "--export writes", &[self.output.page()])?;
        let draft = self.export.as_deref().map(Draft::new).transpose()?;
        self.output.emit_until(|| {
            let results = options::run(tasks)?;
            let (stop, points) = (results.error(), results.points.into_iter());
            let reports = Vec::from_iter(points.map(|(point, sizes)| (point, self.reports(sizes))));
            let export = draft.zip(reports[0].1.0[0].answers.first());
            let unsaved =
                export.and_then(|(draft, answer)| draft.fill(|file| write_drn(answer, file)).err());
            Ok((Swept(reports), unsaved.map(Error::from).or(stop)))
        })
    }

    fn question(&self) -> Result<Solving, Error> {
        let mut rates = BTreeMap::new();
        for (fault, rate) in &self.faults {
            if rates.insert(*fault, rate.clone()).is_some_and(|other| other != *rate) {
                refuse!("--fault {fault} is given two rates; give one");
            }
        }
        let Self { distribution, float, .. } = *self;
        let (witnesses, export) = (self.witness.is_some(), self.export.is_some());
        Ok(Solving {
            scenario: self.flags.network.apply(Scenario::default()),
            rates,
            schedule: self.schedule,
            wanted: Wanted { distribution, float, witnesses, export },
            expects_holds: self.expect.is_some(),
        })
    }

    fn reports(&self, entries: Vec<Entry<Solution>>) -> ExactReports {
        let mut reports = IndexMap::new();
        for Entry { rules, n, attempt } in entries {
            let report = reports.entry(rules.name).or_insert_with(|| {
                let (answers, stops, cleared) = Default::default();
                ExactReport { rules, answers, stops, expects_holds: self.expect.is_some(), cleared }
            });
            let Some(Solution { answer, cleared }) = attempt.answer else {
                report.stops.extend(n.zip(attempt.error));
                continue;
            };
            report.cleared.extend(cleared.into_iter().map(|name| (answer.job.scenario.n, name)));
            report.answers.push(answer);
        }
        let answers = reports.values().flat_map(|report| &report.answers);
        let in_fractions = answers.map(|answer| answer.solved.caveats.in_fractions);
        if in_fractions.sum::<Duration>() > SLOW {
            super::warn(
                "computing with fractions was slow; --float is quicker, and bounds its error",
            );
        }
        ExactReports(reports.into_values().collect())
    }
}
