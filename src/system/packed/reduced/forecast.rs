//! Messages that are dead because of what the other nodes can still send.
//!
//! [`DeadMessages`](super::dead::DeadMessages) looks at the receiver alone, so it keeps a message that
//! would matter after any other. Bully's announcements matter after each call for an election, and pile
//! up in the channels long after the last call has arrived.
//!
//! A forecast starts from the nodes and messages of one state, and lets every message arrive any number
//! of times, in any order. That gives each node a set of local states and of arrivals which includes
//! all that a real run has. A FIFO channel is then read from its head, with only the other channels'
//! arrivals in between, for the local states in which each message can be handled. A message that does
//! nothing in any of them is dead.
//!
//! There are two conditions. No fault may be left or open, which is tested in each state. And no timer
//! may fire, as when every timeout is longer than the wait that it guards. That is assumed until the
//! search fires one. Up to its first timeout a real run is forecast rightly, so the search does reach
//! that timeout. It then starts again without forecasts.

use super::super::access::Access;
use super::super::channels::EMPTY;
use super::super::tables::{Call, Effect, Tables};
use super::dead::Arrival;
use super::successors::{Expander, Knowledge};
use crate::network::{Input, Life, Link};
use crate::system::Stop;

/// Forecasts are given up once one has more local states or arrivals than this for a node, as happens
/// if the node has a counter.
const MAX_FOR_A_NODE: usize = 32;

/// Whether a search makes forecasts. That changes only as it starts again, because its paths are
/// followed a second time to make real runs.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Forecasts {
    Off,
    /// Off until the search has this many states. Most fire a timer or end long before.
    After(u64),
    /// Off, and the search is to start again with them.
    Due,
    On,
    /// On, and the search must start again without them.
    Refuted,
}

impl Forecasts {
    /// Those of a search that starts, or starts again.
    pub fn begun(self) -> Self {
        match self {
            Self::Due | Self::After(0) => Self::On,
            Self::Refuted => Self::Off,
            _ => self,
        }
    }

    /// Those of a search that has this many `states`.
    pub fn grown(self, states: u64) -> Self {
        if matches!(self, Self::After(enough) if states > enough) { Self::Due } else { self }
    }

    pub fn need_a_fresh_start(self) -> bool {
        matches!(self, Self::Due | Self::Refuted)
    }

    fn are_made(self) -> bool {
        matches!(self, Self::On | Self::Refuted)
    }
}

/// The forecast of one state.
struct Forecast<'a> {
    knowledge: Access<'a, Knowledge>,
    /// By node, the messages that can still reach it.
    arrivals: Vec<Vec<Arrival>>,
    /// Whether it met a call in which the model misbehaves, or too many local states.
    has_failed: bool,
}

/// Adds a member to a small set, and tells whether it is new.
fn add<T: PartialEq>(set: &mut Vec<T>, member: T) -> bool {
    let is_new = !set.contains(&member);
    set.extend(is_new.then_some(member));
    is_new
}

impl Forecast<'_> {
    /// What an input does, if the node takes it in this local state.
    fn effect(&mut self, local: u32, input: Input) -> Result<Option<Effect>, Stop> {
        let brief = self.knowledge.tables.brief(local);
        if brief.halted || brief.options > 0 && !matches!(input, Input::Coin(_)) {
            return Ok(None);
        }
        let effect = match self.knowledge.tables.known(local, Call::Handle(input)) {
            None => self.knowledge.exclusive()?.tables.call(local, Call::Handle(input)).ok(),
            known => known,
        };
        self.has_failed |= effect.is_none();
        Ok(effect)
    }

    /// Adds to a node's `locals` all that its coins and its arrivals lead to, apart from the arrivals
    /// on one `port`. Tells whether the node then sends something that was not forecast.
    fn close(
        &mut self,
        node: usize,
        locals: &mut Vec<u32>,
        port: Option<u32>,
    ) -> Result<bool, Stop> {
        let (mut sends_more, mut done) = (false, 0);
        while let Some(&local) = locals.get(done).filter(|_| !self.has_failed) {
            done += 1;
            let options = self.knowledge.tables.brief(local).options as usize;
            for index in 0..options + self.arrivals[node].len() {
                let input = match index.checked_sub(options).map(|at| self.arrivals[node][at]) {
                    None => Input::Coin(index as u32),
                    Some((from, _)) if Some(from) == port => continue,
                    Some((port, message)) => Input::Message { port, message },
                };
                let Some(effect) = self.effect(local, input)? else { continue };
                add(locals, effect.local);
                for &(link, message) in &self.knowledge.tables.sends[Tables::sends_of(effect)] {
                    sends_more |= add(&mut self.arrivals[link.node as usize], (link.port, message));
                }
            }
            self.has_failed |= locals.len().max(self.arrivals[node].len()) > MAX_FOR_A_NODE;
        }
        Ok(sends_more)
    }

    /// Tells of each message in a `channel` whether it is dead, if the receiver is in a `local` state.
    fn read(
        &mut self,
        link: Link,
        local: u32,
        channel: u32,
        dead: &mut Vec<bool>,
    ) -> Result<(), Stop> {
        let (mut locals, mut rest) = (vec![local], channel);
        let is_fifo = self.knowledge.tables.queues.is_fifo();
        while rest != EMPTY {
            self.close(link.node as usize, &mut locals, is_fifo.then_some(link.port))?;
            let (queue, mut is_dead) = (self.knowledge.tables.queues.get(rest), true);
            let mut next = Vec::new();
            for &local in &locals {
                let input = Input::Message { port: link.port, message: queue.head };
                let Some(effect) = self.effect(local, input)? else { continue };
                let timers = self.knowledge.tables.timers_of(effect);
                is_dead &= effect.local == local
                    && Tables::sends_of(effect).is_empty()
                    && timers.iter().all(|(_, pips)| pips.is_none());
                add(&mut next, effect.local);
            }
            dead.push(is_dead);
            (locals, rest) = (if is_fifo { next } else { locals }, queue.rest);
        }
        Ok(())
    }
}

impl Expander<'_> {
    pub fn give_up_forecasts(&mut self) -> Result<(), Stop> {
        let next =
            if self.knowledge.forecasts.are_made() { Forecasts::Refuted } else { Forecasts::Off };
        if self.knowledge.forecasts != next {
            self.knowledge.exclusive()?.forecasts = next;
        }
        Ok(())
    }

    /// Tells of each message in the draft, channel by channel, whether a forecast shows it to be
    /// dead. The list is empty where no forecast is made.
    pub fn forecast(&mut self) -> Result<Vec<bool>, Stop> {
        let (layout, words, tables) = (self.layout, &self.scratch.draft, &self.knowledge.tables);
        let is_calm = || {
            let is_settled = |life: Life| life == Life::Up || life.is_final();
            tables.environment(words).is_calm()
                && words[..layout.n].iter().all(|&local| is_settled(tables.brief(local).life))
        };
        if !self.knowledge.forecasts.are_made() || !is_calm() {
            return Ok(Vec::new());
        }
        let channels = || layout.wiring.links().zip(layout.channels(words));
        let mut arrivals = vec![Vec::new(); layout.n];
        for (link, &channel) in channels() {
            for message in tables.queues.contents(channel) {
                if tables.queues.is_late(message) {
                    return Ok(Vec::new());
                }
                add(&mut arrivals[link.node as usize], (link.port, message));
            }
        }
        let knowledge = self.knowledge.part(|all| all, |all| all);
        let (mut forecast, mut dead) =
            (Forecast { knowledge, arrivals, has_failed: false }, Vec::new());
        let mut sends_more = true;
        while std::mem::take(&mut sends_more) && !forecast.has_failed {
            for (node, &local) in words[..layout.n].iter().enumerate() {
                sends_more |= forecast.close(node, &mut vec![local], None)?;
            }
        }
        for (link, &channel) in channels().filter(|&(_, &channel)| channel != EMPTY) {
            forecast.read(link, words[link.node as usize], channel, &mut dead)?;
        }
        if forecast.has_failed {
            self.give_up_forecasts()?;
            dead.clear();
        }
        Ok(dead)
    }
}
