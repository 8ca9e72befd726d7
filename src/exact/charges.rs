//! What the steps of a message-passing algorithm cost.

use super::Halt;
use super::process::{FixedRewards, Measure};
use crate::network::Symmetry;
use crate::protocol::conduct::{Breach, Misconduct, guard};
use crate::protocol::cost::{Event, Heading, Total};
use crate::protocol::{Seat, Token, Value};
use crate::system::packed::{Call, Effect, Tables};
use rustc_hash::FxHashMap;

/// The charges of a model's own costs, each asked for once.
pub(super) struct Charges {
    costs: Vec<Heading>,
    reads_state: bool,
    /// Whether arrangements are taken up to symmetry, so that every seat must charge alike.
    is_symmetric: bool,
    /// For each of the tables' sends.
    by_send: Vec<Option<Vec<u64>>>,
    /// For a local state and what it handles, or for `None` the end of the run.
    by_state: FxHashMap<(u32, Option<Call>), Vec<u64>>,
}

fn ask(
    tables: &Tables,
    seat: Seat,
    event: Event<Value, Token, Token, Token>,
) -> Result<Vec<u64>, Halt> {
    let charges = || tables.actors.handlers.charges(seat, event);
    let steady =
        guard(|| Some(charges()).filter(|first| *first == charges()).ok_or(Breach::Impure));
    steady.map_err(|breach| Halt::Breach(0, Misconduct::new(Some(seat.index), None, breach)))
}

fn book(costs: &[Heading], seat: Seat, charges: &[u64], rewards: &mut FixedRewards) {
    for (cost, (heading, &charge)) in costs.iter().zip(charges).enumerate() {
        match heading.total {
            Total::Sum => rewards.add(Measure::own(cost), charge),
            Total::Max => {
                let loads = rewards.loads.as_mut().expect("such a cost has loads");
                let load = &mut loads[cost * seat.n() + seat.index as usize];
                *load = load.saturating_add(charge);
            }
        }
    }
}

impl Charges {
    pub fn new(costs: &[Heading], symmetry: Symmetry) -> Self {
        let (by_send, by_state) = Default::default();
        let (reads_state, is_symmetric) =
            (costs.iter().any(|cost| cost.reads_state), symmetry != Symmetry::None);
        Self { costs: costs.to_vec(), reads_state, is_symmetric, by_send, by_state }
    }

    /// No rewards yet, in a network of `n` nodes.
    pub fn blank(&self, n: u64) -> FixedRewards {
        let has_loads = self.costs.iter().any(|cost| cost.total == Total::Max);
        let loads = has_loads.then(|| vec![0; self.costs.len() * n as usize]);
        FixedRewards { amounts: vec![0; 2 + self.costs.len()], loads, ..FixedRewards::default() }
    }

    /// Charges for the messages of an effect.
    #[inline]
    pub fn sends(
        &mut self,
        tables: &Tables,
        effect: Effect,
        rewards: &mut FixedRewards,
    ) -> Result<(), Halt> {
        let sends = Tables::sends_of(effect);
        rewards.add(Measure::MESSAGES, sends.len() as u64);
        for send in if self.costs.is_empty() { 0..0 } else { sends } {
            let seat = tables.local(effect.local).seat;
            if self.by_send.get(send).is_none_or(Option::is_none) {
                self.learn(tables, seat, send)?;
            }
            book(&self.costs, seat, self.by_send[send].as_deref().unwrap_or_default(), rewards);
        }
        Ok(())
    }

    #[cold]
    fn learn(&mut self, tables: &Tables, seat: Seat, send: usize) -> Result<(), Halt> {
        let event = Event::Send(&tables.queues.messages[tables.sends[send].1 as usize]);
        let charges = ask(tables, seat, event)?;
        let is_alike = |index| {
            ask(tables, Seat { index, ..seat }, event).is_ok_and(|swapped| swapped == charges)
        };
        if self.is_symmetric && !(0..seat.n).all(is_alike) {
            return Err(Halt::Asymmetric);
        }
        self.by_send.resize(tables.sends.len(), None);
        self.by_send[send] = Some(charges);
        Ok(())
    }

    /// Charges a node for a call in a local state, or for `None` for ending in it.
    #[inline]
    pub fn state(
        &mut self,
        tables: &Tables,
        local: u32,
        call: Option<Call>,
        rewards: &mut FixedRewards,
    ) -> Result<(), Halt> {
        if !self.reads_state {
            return Ok(());
        }
        let node = tables.local(local);
        if let Some(known) = self.by_state.get(&(local, call)) {
            book(&self.costs, node.seat, known, rewards);
            return Ok(());
        }
        let event = match call {
            Some(call) => node.event(call, tables.message_of(call)),
            None => Some(Event::End(&node.status.state)),
        };
        let Some(event) = event else { return Ok(()) };
        let charges = ask(tables, node.seat, event)?;
        book(&self.costs, node.seat, &charges, rewards);
        self.by_state.insert((local, call), charges);
        Ok(())
    }
}
