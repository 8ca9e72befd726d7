//! The flags that say which network and which properties a search is about.

use super::delay::OnLinks;
use super::options::Network;
use super::parse::Timed;
use super::{delay, parse, sweep};
use crate::check::{Job, Stated};
use crate::error::{Error, refuse, spelling};
use crate::graph::Bounds;
use crate::network::{ALL_SEATS, Aimed, Count, Delay, MAX_DELAY, Scenario, timing};
use crate::protocol::Fault;
use crate::sweep::Point;

/// What is missing from the network for a whole run.
#[derive(Clone, clap::Args)]
pub(super) struct Missing {
    /// Remove the link between two seats for the whole run, or with I-to-J one direction of it; seats count from 0, and one end may be `all`
    #[arg(long = "cut", value_name = "I-J", value_parser = cut, value_delimiter = ',')]
    cuts: Vec<Cut>,
    /// Keep the node in this seat down from the first
    #[arg(long, value_name = "I", value_parser = parse::seat, value_delimiter = ',', allow_negative_numbers = true)]
    dead: Vec<u32>,
}

impl Missing {
    pub fn from<A>(&self, mut scenario: Scenario<A>) -> Scenario<A> {
        for &Cut { from, to, is_one_way } in &self.cuts {
            if is_one_way {
                scenario.links.cut_one_way(from, to)
            } else {
                scenario.links.cut(from, to)
            }
        }
        Scenario { dead: self.dead.iter().copied().collect(), ..scenario }
    }
}

#[derive(Clone, Copy)]
struct Cut {
    from: u32,
    to: u32,
    is_one_way: bool,
}

/// `I-J` or `I-to-J`.
fn cut(text: &str) -> Result<Cut, String> {
    let (from, to, is_one_way) =
        parse::ends(text).ok_or("write two seats, as in 0-1, or 0-to-1 for one direction")?;
    let end = |text| if spelling(text) == "all" { Ok(ALL_SEATS) } else { parse::seat(text) };
    match (end(from)?, end(to)?) {
        (ALL_SEATS, ALL_SEATS) => {
            Err("that would leave no link at all; name a seat at one end".to_owned())
        }
        (from, to) => Ok(Cut { from, to, is_one_way }),
    }
}

/// The times at which a node may start.
pub(super) fn start(text: &str) -> Result<(u64, u64), String> {
    match parse::times(text)? {
        (first, last) if first > last => {
            Err(format!("the range runs backward; write {last}..{first}"))
        }
        (_, last) if last > MAX_DELAY => {
            Err(format!("that is past the limit; keep it to {MAX_DELAY:e} pips"))
        }
        range => Ok(range),
    }
}

pub(super) fn deadline(text: &str) -> Result<u64, String> {
    Some(parse::time(text)?)
        .filter(|&limit| limit <= MAX_DELAY)
        .ok_or(format!("that is past the limit; keep it to {MAX_DELAY:e} pips"))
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
    /// Allow up to COUNT (by default 1, or `any`) of: loss, duplicate, reorder, crash, restart, wipe, pause, partition, cut, isolate, missed-beep, phantom-beep. WHO aims it at a seat, a leader or a follower
    #[arg(long = "fault", value_name = "KIND[=COUNT][@WHO]", value_parser = parse::budget, value_delimiter = ',')]
    faults: Vec<(Aimed, Count)>,
    /// Let a partition, cut or isolation last for good
    #[arg(long)]
    lasting: bool,
    /// Allow up to COUNT (or `any`) of the inputs from outside that the model lists
    #[arg(long, value_name = "COUNT", value_parser = parse::count, allow_negative_numbers = true)]
    inputs: Option<Count>,
    #[command(flatten)]
    missing: Missing,
    /// Let a message, once sent, arrive any number of times, in any order, or never
    #[arg(long)]
    unreliable: bool,
    /// Keep clocks: a message takes from A to B (which may be inf), and a timer fires within its range. Repeat it as SEATS-SEATS=A..B for the links between two groups, as in 0,1-2=40..60
    #[arg(long = "delay", value_name = "A..B", value_parser = parse::timed(delay::on_links(delay::bounds)))]
    delays: Vec<Timed<OnLinks<(u64, u64)>>>,
    /// Let each node start at a time of its own in this range
    #[arg(long, value_name = "A..B", value_parser = parse::timed(start))]
    start: Option<Timed<(u64, u64)>>,
    /// Add the property leader-in-time: no longer than this passes without exactly one serving leader
    #[arg(long, value_name = "TIME", value_parser = parse::timed(deadline), allow_negative_numbers = true)]
    deadline: Option<Timed<u64>>,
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
        let units = self.delays.iter().map(|delay| delay.1).chain(self.start.map(|start| start.1));
        let unit = units.chain(self.deadline.map(|deadline| deadline.1)).max().unwrap_or_default();
        let mut properties: Vec<_> = self.properties.iter().map(|name| spelling(name)).collect();
        properties.sort();
        properties.dedup();
        let (ids, initiators) = (network.ids().map(<[_]>::to_vec), self.initiators.into());
        let (unreliable, drift) = (self.unreliable, self.drift.unwrap_or(0));
        let mut scenario = Scenario {
            ids,
            initiators,
            unreliable,
            links,
            drift,
            unit,
            lasting: self.lasting,
            start: self.start.map(|start| start.0),
            deadline: self.deadline.map(|deadline| deadline.0),
            ..Scenario::default()
        };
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
            scenario: self.missing.from(network.layout.apply(scenario)),
            stated,
            properties,
            bounds,
            ..Job::default()
        })
    }
}
