//! The flags that `simulate` shares with `estimate`.

use super::options::{ClockFlags, ExperimentFlags, Properties, Seed};
use crate::error::{Error, refuse};
use crate::network::Aimed;
use crate::parse::delay::{OnLinks, delay, links, on_links};
use crate::parse::sampling::rate;
use crate::parse::{self, Timed};
use crate::simulate::{Amount, Delay, MAX_TRIALS, SimulationJob, Trials};

/// The flags that say what to simulate.
#[derive(clap::Args)]
pub(super) struct SamplingFlags {
    #[command(flatten)]
    pub flags: ExperimentFlags,
    /// The number of runs for each algorithm and size [default: 10 to 10000, fewer where runs are
    /// slow]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, MAX_TRIALS), allow_negative_numbers = true)]
    pub trials: Option<u64>,
    #[command(flatten)]
    seed: Seed,
    /// How long a message takes: unit (always 1), A..B (uniform), exp:MEAN or lognormal:P50:P99.
    /// Times are in ms for a model with timers, and otherwise in abstract units called pips. Repeat
    /// it as NODES-NODES=DELAY for the links between two groups, as in 0,1-2=40..60 [default: the
    /// range that the model declares, or else unit]
    #[arg(long, value_parser = parse::timed(on_links(delay)))]
    delay: Vec<Timed<OnLinks<Delay>>>,
    /// Inject a fault at random, with probability RATE. For loss, duplicate and reorder the rate is
    /// per message. For crash, missed-beep and phantom-beep it is per step of each node. For
    /// restart, wipe, pause, partition, cut and isolate it is per unit of time, and the fault lasts
    /// for TIME. With --for, a fault on nodes or links may have a count instead of a rate, as in
    /// crash=2. WHO picks the target: a node's number, leader or follower
    #[arg(long = "fault", value_name = "KIND=RATE[:TIME][@WHO]", value_parser = parse::timed(rate), value_delimiter = ',')]
    faults: Vec<Timed<(Aimed, Amount)>>,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    properties: Properties,
    /// Cut a run off after this many handler calls, or steps of beeping [default: grows with n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u64::MAX), allow_negative_numbers = true)]
    max_steps: Option<u64>,
    /// Cut a run off if the whole network holds more than this many messages [default: grows with
    /// n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u64::MAX), allow_negative_numbers = true)]
    max_in_flight: Option<u64>,
}

impl SamplingFlags {
    /// The job that these flags describe, except for n. With a `duration` the runs are long runs.
    /// [`SimulationJob::admit`] checks that it applies to an algorithm.
    pub fn job(&self, duration: Option<u64>) -> Result<SimulationJob, Error> {
        let mut job = SimulationJob { duration, ..SimulationJob::new(0) };
        job.scenario.links = links(self.delay.iter().map(|Timed(delay, _)| delay.clone()))?;
        for &Timed((fault, amount), _) in &self.faults {
            if self.faults.iter().any(|&Timed((other, its), _)| other == fault && its != amount) {
                refuse!("--fault {fault} is given two rates; give one");
            }
            job.set_fault(fault, amount);
        }
        let units = self.delay.iter().map(|delay| delay.1);
        job.scenario.unit =
            units.chain(self.faults.iter().map(|fault| fault.1)).max().unwrap_or_default();
        self.clocks.apply(&mut job.scenario);
        Ok(SimulationJob {
            scenario: self.flags.network.apply(job.scenario),
            properties: self.properties.names(),
            trials: self.trials.map_or(Trials::USUAL, Trials::Count),
            seed: self.seed.seed,
            max_steps: self.max_steps,
            max_in_flight: self.max_in_flight,
            ..job
        })
    }
}
