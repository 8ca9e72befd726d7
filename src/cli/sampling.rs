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
    /// Runs for each algorithm and size [default: from 10 to 10000, by what a run costs]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, MAX_TRIALS), allow_negative_numbers = true)]
    pub trials: Option<u64>,
    #[command(flatten)]
    seed: Seed,
    /// How long a message takes: unit, A..B, exp:MEAN or lognormal:P50:P99. Repeat it as
    /// SEATS-SEATS=DELAY for the links between two groups, as in 0,1-2=40..60 [default: the range
    /// that the model declares, or else unit]
    #[arg(long, value_parser = parse::timed(on_links(delay)))]
    delay: Vec<Timed<OnLinks<Delay>>>,
    /// Let a fault strike with this probability: loss, duplicate or reorder for each message;
    /// crash, missed-beep or phantom-beep for each step of each node; restart, wipe, pause,
    /// partition, cut or isolate in each pip, and then it lasts TIME. With --for, a fault on nodes
    /// or links may have a count in place of a rate: crash=2. WHO aims it at a seat, a leader or a
    /// follower
    #[arg(long = "fault", value_name = "KIND=RATE[:TIME][@WHO]", value_parser = parse::timed(rate), value_delimiter = ',')]
    faults: Vec<Timed<(Aimed, Amount)>>,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    properties: Properties,
    /// Cut a run off after this many handler calls, or lock steps [default: grows with n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u64::MAX), allow_negative_numbers = true)]
    max_steps: Option<u64>,
    /// Cut a run off with more messages than this in the whole network [default: grows with n]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u64::MAX), allow_negative_numbers = true)]
    max_in_flight: Option<u64>,
}

impl SamplingFlags {
    /// The job that these flags describe, but for n, with runs of a `duration` if they are long.
    /// [`SimulationJob::admit`] says whom it suits.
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
