//! The flags that say which network and which properties a search is about.

use super::options::Network;
use super::{delay, parse, sweep};
use crate::check::{Job, Stated};
use crate::error::{Error, refuse, spelling};
use crate::graph::Bounds;
use crate::network::{Count, Delay, Links, Scenario, timing};
use crate::protocol::Fault;
use crate::sweep::Point;
use std::collections::BTreeMap;

/// What is missing from the network for a whole run.
#[derive(Clone, clap::Args)]
pub(super) struct Missing {
    /// Remove the link between two seats for the whole run; seats count from 0
    #[arg(long = "cut", value_name = "I-J", value_parser = link, value_delimiter = ',')]
    cuts: Vec<(u32, u32)>,
    /// Keep the node in this seat down from the first
    #[arg(long, value_name = "I", value_parser = seat, value_delimiter = ',', allow_negative_numbers = true)]
    dead: Vec<u32>,
}

impl Missing {
    pub fn from<A>(&self, mut scenario: Scenario<A>) -> Scenario<A> {
        self.cuts.iter().for_each(|&(a, b)| scenario.links.cut(a, b));
        Scenario { dead: self.dead.iter().copied().collect(), ..scenario }
    }
}

pub(super) fn seat(text: &str) -> Result<u32, String> {
    parse::within(0, u32::MAX.into())(text).map(|seat| seat as u32)
}

/// `I-J`, with the lower seat first.
pub(super) fn link(text: &str) -> Result<(u32, u32), String> {
    let (a, b) = text.split_once(['-', '–']).ok_or("write two seats, as in 0-1")?;
    let (a, b) = (seat(a)?, seat(b)?);
    Ok((a.min(b), a.max(b)))
}

/// `10%` or `0.1`, in millionths.
pub(super) fn drift(text: &str) -> Result<u32, String> {
    let share = parse::probability(text).map_err(|_| "write a share from 0% to 100%, as in 10%")?;
    Ok(timing::millionths(share))
}

#[derive(Clone, Copy, Eq, PartialEq, clap::ValueEnum)]
enum Schedule {
    /// A message may take any time, and a timer may fire at any moment
    Any,
    /// Every message takes one pip, with the ties of `exact` and `simulate`
    Unit,
}

/// The flags that `check` shares with `explore`.
#[derive(Clone, clap::Args)]
pub(super) struct Question {
    /// Let only this many nodes start, in every choice of seats; a message wakes the others
    #[arg(long, value_name = "COUNT", value_parser = parse::whole, allow_negative_numbers = true)]
    initiators: Option<u64>,
    /// Allow up to COUNT (by default 1, or `any`) of: loss, duplicate, reorder, crash, restart, partition, pause, missed-beep, phantom-beep
    #[arg(long = "fault", value_name = "KIND[=COUNT]", value_parser = parse::budget, value_delimiter = ',')]
    faults: Vec<(Fault, Count)>,
    #[command(flatten)]
    missing: Missing,
    /// Let a message, once sent, arrive any number of times, in any order, or never
    #[arg(long)]
    unreliable: bool,
    /// Keep clocks: a message takes from A to B pips (B may be inf), and a timer fires within its range
    #[arg(long, value_name = "A..B", value_parser = delay::bounds)]
    delay: Option<(u64, u64)>,
    /// Let every timer run this much fast or slow, such as 10%
    #[arg(long, value_name = "SHARE", value_parser = drift, allow_negative_numbers = true)]
    drift: Option<u32>,
    /// The timing, in place of --delay [default: what the model assumes, or else any]
    #[arg(long, ignore_case = true)]
    schedule: Option<Schedule>,
    /// Check this property, and not all: one of the model's own, or any built-in one
    #[arg(long = "property", value_name = "NAME", value_delimiter = ',')]
    properties: Vec<String>,
    /// Search only the runs of up to this many steps
    #[arg(long, value_name = "STEPS", value_parser = parse::whole, allow_negative_numbers = true)]
    max_depth: Option<u64>,
    /// Search only the runs in which no channel holds more than this many messages
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, 100_000), allow_negative_numbers = true)]
    max_in_flight: Option<u64>,
}

impl Question {
    /// The same question, with the faults of a point of a sweep.
    pub fn at(&self, point: &Point) -> Result<Self, Error> {
        let faults = [self.faults.clone(), sweep::faults(point, parse::budget)?].concat();
        Ok(Self { faults, ..self.clone() })
    }

    pub fn job(&self, network: &Network) -> Result<Job, Error> {
        let mut faults = BTreeMap::new();
        for &(fault, count) in &self.faults {
            if faults.insert(fault, count).is_some() {
                refuse!("--fault {fault} is given twice; give it once, as in {fault}=2");
            }
        }
        let (timing, stated) = match (self.delay, self.schedule) {
            (Some(_), Some(_)) => refuse!("--delay and --schedule both set the timing; give one"),
            (Some((least, most)), _) => (Some(Delay::Uniform(least, most)), Stated::InScenario),
            (_, Some(Schedule::Unit)) => (Some(Delay::Unit), Stated::InScenario),
            (_, Some(Schedule::Any)) if !self.unreliable => (None, Stated::Asynchronous),
            _ => (None, Stated::InScenario),
        };
        let mut properties: Vec<_> = self.properties.iter().map(|name| spelling(name)).collect();
        properties.sort();
        properties.dedup();
        let (ids, initiators) = (network.ids().map(<[_]>::to_vec), self.initiators.into());
        let (unreliable, drift) = (self.unreliable, self.drift.unwrap_or(0));
        let scenario = Scenario {
            ids,
            initiators,
            faults,
            unreliable,
            links: Links::delayed(timing),
            drift,
            ..Scenario::default()
        };
        let bounds = Bounds { depth: self.max_depth, in_flight: self.max_in_flight };
        Ok(Job {
            scenario: self.missing.from(network.layout.apply(scenario)),
            stated,
            properties,
            bounds,
            ..Job::default()
        })
    }
}
