//! Messages in flight, and when they arrive.

use super::wheel::Wheel;
use crate::network::faults::Effect;
use crate::network::timing::HELD_BACK;
use crate::network::{Aimed, Delay, Link, Links, Victim};
use crate::protocol::{Aim, Channels, Fault, Topology};
use crate::simulate::course::{Source, Steering};
use crate::simulate::job::SimulationJob;
use crate::simulate::rng::Rng;
use rustc_hash::FxHashMap;

/// The way that a message takes.
pub(super) struct Route {
    pub sender: u32,
    pub link: Link,
    pub is_loopback: bool,
    /// The node at its end, if some fault on messages is aimed.
    pub receiver: Option<Victim>,
}

pub(super) struct Envelope<M> {
    pub link: Link,
    pub message: M,
}

/// When the last message of each FIFO link arrives. No later one may arrive before it.
enum LastArrivals {
    Unordered,
    Ring(Vec<[u64; 2]>),
    /// Of the n² links, those that were used since the last sweep.
    Complete {
        last: FxHashMap<Link, u64>,
        sweep_at: usize,
    },
}

/// The messages in flight.
pub(super) struct InFlight<M> {
    /// Whether every message takes one pip and none is struck, so that all go through `next`.
    pub is_plain: bool,
    pub next: Vec<Envelope<M>>,
    later: Wheel<Envelope<M>>,
    last: LastArrivals,
    links: Links,
    /// Those of a pip.
    ticks: u64,
    pub has_aimed_faults: bool,
    /// Of the faults that strike a message, in the order in which they are tried.
    rates: Vec<(Aimed, f64)>,
}

impl<M: Clone> InFlight<M> {
    pub fn new(job: &SimulationJob, topology: Topology, channels: Channels) -> Self {
        let (scenario, links) = (&job.scenario, job.scenario.links.clone());
        let mut rates = Vec::from_iter(scenario.all_faults().map(|(fault, &rate)| (fault, rate)));
        rates.retain(|(fault, _)| fault.kind.strikes_messages());
        rates.sort_by_cached_key(|&(fault, _)| fault);
        let has_aimed_faults = rates.iter().any(|(fault, _)| fault.aim != Aim::Any);
        let takes_one_pip = links.delays().all(|delay| delay == Delay::Unit);
        let is_plain =
            takes_one_pip && rates.is_empty() && !links.has_cuts() && scenario.dead.is_empty();
        let last = match topology {
            _ if takes_one_pip || channels == Channels::Unordered => LastArrivals::Unordered,
            Topology::Complete | Topology::Graph => {
                LastArrivals::Complete { last: FxHashMap::default(), sweep_at: 0 }
            }
            _ => LastArrivals::Ring(vec![[0; 2]; scenario.n as usize]),
        };
        Self {
            is_plain,
            next: Vec::new(),
            later: Wheel::new(),
            last,
            links,
            ticks: job.ticks(),
            has_aimed_faults,
            rates,
        }
    }

    pub fn reset(&mut self) {
        self.next.clear();
        self.later.reset();
        match &mut self.last {
            LastArrivals::Unordered => {}
            LastArrivals::Ring(last) => last.fill([0; 2]),
            LastArrivals::Complete { last, .. } => last.clear(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.next.len() + self.later.len()
    }

    /// Moves the earliest messages to `due` and returns their time, unless that is after `limit`,
    /// which is after `now`.
    #[inline]
    pub fn take(&mut self, now: u64, limit: u64, due: &mut Vec<Envelope<M>>) -> Option<u64> {
        if self.next.is_empty() {
            return self.later.take(limit, due);
        }
        std::mem::swap(due, &mut self.next);
        Some(now + 1)
    }

    /// The time from `now` until all of them have arrived.
    pub fn time_to_last(&self, now: u64) -> u64 {
        self.later.last_time().map_or(u64::from(!self.next.is_empty()), |time| time - now)
    }

    /// All of them, with those of each link in the order of their arrival.
    pub fn iter(&self) -> impl Iterator<Item = &Envelope<M>> {
        self.next.iter().chain(self.later.sorted())
    }

    /// Sends a message that is not plain, and returns the fault that struck it.
    pub fn send(
        &mut self,
        now: u64,
        Route { sender, link, is_loopback, receiver }: Route,
        message: &M,
        (rng, mut steering): (&mut Rng, Option<&mut Steering>),
    ) -> Option<Fault> {
        let applies = |(fault, _): &&(Aimed, f64)| {
            (!is_loopback || fault.kind.effect() != Effect::Copies(0))
                && receiver.is_none_or(|receiver| receiver.is_hit_by(fault.aim))
        };
        let mut rates = self.rates.iter().filter(applies);
        let fault = rates.find(|(_, rate)| rng.chance(*rate)).map(|(fault, _)| fault.kind);
        let delay = self.links.delay_of(sender, link.node).unwrap_or_default();
        let effect = fault.map(Fault::effect);
        let copies = if let Some(Effect::Copies(copies)) = effect { copies } else { 1 };
        for _ in 0..copies {
            let mut arrival = now
                + match &mut steering {
                    Some(steering) => steering.draw(sender, Source::Delay, delay.bounds()),
                    None => rng.delay(delay, self.ticks),
                };
            if effect == Some(Effect::Reorder) {
                let delays = rng.between(*HELD_BACK.start(), *HELD_BACK.end());
                arrival += (0..delays).map(|_| rng.delay(delay, self.ticks)).sum::<u64>();
            } else if let Some(last_arrival) = self.last_arrival(link, now) {
                arrival = arrival.max(*last_arrival);
                *last_arrival = arrival;
            }
            self.later.push(arrival, Envelope { link, message: message.clone() });
        }
        fault
    }

    #[inline]
    fn last_arrival(&mut self, link: Link, now: u64) -> Option<&mut u64> {
        match &mut self.last {
            LastArrivals::Unordered => None,
            LastArrivals::Ring(last) => Some(&mut last[link.node as usize][link.port as usize]),
            LastArrivals::Complete { last, sweep_at } => {
                if last.len() > *sweep_at {
                    last.retain(|_, last_arrival| *last_arrival > now);
                    *sweep_at = 1024 + 2 * last.len();
                }
                Some(last.entry(link).or_default())
            }
        }
    }
}
