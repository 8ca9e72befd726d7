//! Messages in flight, and when they arrive.

use super::wheel::Wheel;
use crate::network::Link;
use crate::network::faults::Effect;
use crate::network::timing::HELD_BACK;
use crate::protocol::{Channels, Fault, Topology};
use crate::simulate::{Delay, Job, rng::Rng};
use rustc_hash::FxHashMap;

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
    delay: Delay,
    /// Of the faults that strike a message, in the order in which they are tried.
    rates: Vec<(Fault, f64)>,
}

impl<M: Clone> InFlight<M> {
    pub fn new(job: &Job, topology: Topology, channels: Channels) -> Self {
        let (scenario, delay) = (&job.scenario, job.delay());
        let mut rates = Vec::from_iter(scenario.faults.clone());
        rates.retain(|rate| rate.0.strikes_messages());
        let is_whole = !scenario.links.has_cuts() && scenario.dead.is_empty();
        let is_plain = delay == Delay::Unit && rates.is_empty() && is_whole;
        let last = match topology {
            _ if delay == Delay::Unit || channels == Channels::Unordered => LastArrivals::Unordered,
            Topology::Complete | Topology::Graph => {
                LastArrivals::Complete { last: FxHashMap::default(), sweep_at: 0 }
            }
            _ => LastArrivals::Ring(vec![[0; 2]; scenario.n as usize]),
        };
        Self { is_plain, next: Vec::new(), later: Wheel::new(), last, delay, rates }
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
        (link, is_loopback): (Link, bool),
        message: &M,
        rng: &mut Rng,
    ) -> Option<Fault> {
        let applies = |rate: &&(Fault, f64)| !is_loopback || rate.0.effect() != Effect::Copies(0);
        let fault =
            self.rates.iter().filter(applies).find(|rate| rng.chance(rate.1)).map(|it| it.0);
        let effect = fault.map(Fault::effect);
        let copies = if let Some(Effect::Copies(copies)) = effect { copies } else { 1 };
        for _ in 0..copies {
            let mut arrival = now + self.draw(rng);
            if effect == Some(Effect::Reorder) {
                let delays = rng.between(*HELD_BACK.start(), *HELD_BACK.end());
                arrival += (0..delays).map(|_| self.draw(rng)).sum::<u64>();
            } else if let Some(last_arrival) = self.last_arrival(link, now) {
                arrival = arrival.max(*last_arrival);
                *last_arrival = arrival;
            }
            self.later.push(arrival, Envelope { link, message: message.clone() });
        }
        fault
    }

    #[inline]
    fn draw(&self, rng: &mut Rng) -> u64 {
        match self.delay {
            Delay::Unit => 1,
            Delay::Uniform(least, most) => rng.between(least, most),
            Delay::Exponential(mean) => {
                ((rng.exponential() * mean * self.delay.ticks() as f64 + 0.5) as u64).max(1)
            }
        }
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
