//! The flags that say which network and which properties a search is about.

use super::options::{ClockFlags, Deadline, NetworkFlags, Properties};
use crate::check::{Job, Stated};
use crate::error::{Error, refuse};
use crate::graph::Bounds;
use crate::network::{Aimed, Count, Delay, Scenario};
use crate::parse::delay::{self, OnLinks};
use crate::parse::{self, Timed};
use crate::protocol::Fault;

#[derive(Clone, Copy, Eq, PartialEq, clap::ValueEnum)]
enum Schedule {
    /// A message may take any time, and a timer may fire at any moment
    Any,
    /// Every message takes one unit of time; simultaneous events are ordered as in `exact` and
    /// `simulate`
    Unit,
}

/// The flags that `check` shares with `explore`.
#[derive(Clone, clap::Args)]
pub(super) struct SearchFlags {
    /// Allow up to COUNT faults of this kind in each run; COUNT is a number (by default 1) or
    /// `any`. The kinds are loss, duplicate, reorder, crash, restart, wipe, pause, partition, cut,
    /// isolate, missed-beep and phantom-beep. WHO picks the target: a node's number, leader or
    /// follower
    #[arg(long = "fault", value_name = "KIND[=COUNT][@WHO]", value_parser = parse::budget, value_delimiter = ',')]
    faults: Vec<(Aimed, Count)>,
    /// Allow a partition, cut or isolation never to heal
    #[arg(long)]
    lasting: bool,
    /// Allow up to COUNT (or `any`) external inputs in each run, of those that the model lists
    #[arg(long, value_name = "COUNT", value_parser = parse::count, allow_negative_numbers = true)]
    inputs: Option<Count>,
    /// Let a message, once sent, arrive any number of times, in any order, or never
    #[arg(long)]
    unreliable: bool,
    /// Track time: a message takes from A to B (B may be inf), and a timer fires within its range.
    /// Times are in ms for a model with timers, and otherwise in abstract units called pips. Repeat
    /// it as NODES-NODES=A..B for the links between two groups, as in 0,1-2=40..60
    #[arg(long = "delay", value_name = "A..B", value_parser = parse::timed(delay::on_links(delay::bounds)))]
    delays: Vec<Timed<OnLinks<(u64, u64)>>>,
    #[command(flatten)]
    deadline: Deadline,
    #[command(flatten)]
    clocks: ClockFlags,
    /// The timing of messages, as an alternative to --delay [default: what the model assumes, or
    /// else any]
    #[arg(long, ignore_case = true)]
    schedule: Option<Schedule>,
    #[command(flatten)]
    properties: Properties,
    /// Search only the runs of up to this many steps
    #[arg(long, value_name = "STEPS", value_parser = parse::whole, allow_negative_numbers = true)]
    max_depth: Option<u64>,
    /// Search only the runs in which no channel holds more than this many messages
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, 100_000), allow_negative_numbers = true)]
    max_in_flight: Option<u64>,
}

impl SearchFlags {
    pub fn job(&self, network: &NetworkFlags) -> Result<Job, Error> {
        let uniform = |Timed((groups, (least, most)), _): Timed<OnLinks<_>>| {
            (groups, Delay::Uniform(least, most))
        };
        let mut links = delay::links(self.delays.iter().cloned().map(uniform))?;
        let stated = match self.schedule {
            Some(_) if !self.delays.is_empty() => {
                refuse!("--delay and --schedule both set the timing; give one")
            }
            Some(Schedule::Any) if !self.unreliable => Stated::Asynchronous,
            _ => Stated::InScenario,
        };
        links.delay =
            links.delay.or((self.schedule == Some(Schedule::Unit)).then_some(Delay::Unit));
        let unit = self.delays.iter().map(|delay| delay.1).max().unwrap_or_default();
        let Self { unreliable, lasting, .. } = *self;
        let mut scenario = Scenario { unreliable, links, unit, lasting, ..Scenario::default() };
        self.clocks.apply(&mut scenario);
        self.deadline.apply(&mut scenario);
        let inputs = self.inputs.map(|count| (Fault::Input.into(), count));
        for (fault, count) in self.faults.iter().copied().chain(inputs) {
            if scenario.insert_fault(fault, count).is_some() {
                refuse!(
                    "--fault {} is given twice; give it once, as in {}",
                    fault.kind,
                    fault.spelled(2)
                );
            }
        }
        let bounds = Bounds { depth: self.max_depth, in_flight: self.max_in_flight };
        Ok(Job {
            scenario: network.apply(scenario),
            stated,
            properties: self.properties.names(),
            bounds,
            ..Job::default()
        })
    }
}
