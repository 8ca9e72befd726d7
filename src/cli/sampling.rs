//! The flags that `simulate` shares with `estimate`.

use super::options::{ExperimentFlags, Properties, Seed};
use crate::error::{Error, refuse};
use crate::parse::sampling::{Rate, rate};
use crate::parse::{self, delay::delay};
use crate::simulate::{Delay, Job, MAX_TRIALS, Trials};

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
    /// How many pips a message takes: unit, A..B or exp:MEAN [default: the range that the model
    /// declares, or else unit]
    #[arg(long, value_parser = delay)]
    delay: Option<Delay>,
    /// Let a fault strike with this probability: loss, duplicate or reorder for each message;
    /// crash, missed-beep or phantom-beep for each step of each node; restart, pause or partition
    /// in each pip, and then it lasts PIPS
    #[arg(long = "fault", value_name = "KIND=RATE[:PIPS]", value_parser = rate, value_delimiter = ',')]
    faults: Vec<Rate>,
    /// Let every timer run fast or slow by up to this share, such as 10%
    #[arg(long, value_name = "SHARE", value_parser = parse::drift, allow_negative_numbers = true)]
    drift: Option<u32>,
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
    /// The job that these flags describe, but for n. [`Job::admit`] says whom it suits.
    pub fn job(&self) -> Result<Job, Error> {
        let mut job = Job::new(0);
        job.scenario.links.delay = self.delay;
        for own @ &Rate(fault, rate, pips) in &self.faults {
            if self.faults.iter().any(|other| other.0 == fault && other != own) {
                refuse!("--fault {fault} is given two rates; give one");
            }
            job.set_fault(fault, rate, pips);
        }
        job.scenario.drift = self.drift.unwrap_or(0);
        Ok(Job {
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
