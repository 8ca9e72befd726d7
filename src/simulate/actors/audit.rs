//! Tests that a run's first calls do what they would in a search.
//!
//! A run that depends on anything but its seed could not be made again, and state that hides in an
//! actor would make `simulate` and `check` speak of two algorithms.

use super::cluster::Cluster;
use super::{Flow, Nodes, TypedInput};
use crate::network::Link;
use crate::protocol::conduct::{Breach, Doing};
use crate::protocol::{Election, Input, Request, Token, Value};
use stateright::actor::{Command, Id};

/// For each handler, how many more calls and commands are to be tested.
#[derive(Default)]
pub(super) struct Audit {
    starts: usize,
    messages: usize,
    timers: usize,
    coins: usize,
}

impl Audit {
    pub fn new(is_on: bool) -> Self {
        let left = if is_on { 300 } else { 0 };
        Self { starts: left, messages: left, timers: left, coins: left }
    }

    /// It ends with the last message that is tested, so that the rest of a run may be fast.
    pub fn is_on(&self) -> bool {
        self.messages > 0
    }

    fn left_for<M, T, C>(&mut self, input: &Input<M, T, C>) -> &mut usize {
        match input {
            Input::Start => &mut self.starts,
            Input::Message { .. } | Input::Outside(_) => &mut self.messages,
            Input::Timer(_) => &mut self.timers,
            Input::Coin(_) => &mut self.coins,
        }
    }
}

impl<A: Election> Nodes<'_, A> {
    /// The call that a node is about to make, if it is to be tested.
    pub(super) fn call_to_audit(
        &mut self,
        node: u32,
        input: &TypedInput<A>,
    ) -> Option<Box<Request>> {
        if !self.audit.is_on() || *self.audit.left_for(input) == 0 {
            return None;
        }
        let input = input.map_each(
            |message| Token::new(message.clone()),
            |timer| Token::new(timer.clone()),
            |option| Token::new(option.clone()),
        );
        let state = Value::new(A::State::clone(&self.nodes[node as usize].state));
        Some(Box::new(Request::new(&state, input, |port| {
            self.wiring().source(Link { node, port })
        })))
    }

    /// Holds the `call` that a node has just made, or for `None` its start, to that of a fresh actor.
    pub(super) fn audit(&mut self, node: u32, call: Option<Box<Request>>) -> Flow {
        let left = self.audit.left_for(call.as_ref().map_or(&Input::Start, |call| &call.input));
        let is_affordable = *left > self.out.len();
        *left = left.saturating_sub(1 + self.out.len());
        self.settle_observation();
        if !is_affordable {
            return Ok(());
        }
        let mut sends = Vec::new();
        for command in self.out.iter() {
            if let Command::Send(to, message) = command {
                sends.push((*to, Token::new(message.clone())));
            }
        }
        let state = Value::new(A::State::clone(&self.nodes[node as usize].state));
        if let Err((doing, breach)) = self.cluster.compare(node, call, &state, sends) {
            self.doing = doing;
            Err(breach)?;
        }
        Ok(())
    }
}

impl Cluster<'_> {
    /// Makes a call on a fresh actor. Unless that has the same `state` and `sends`, tells what the
    /// call was and which rule it broke.
    fn compare(
        &self,
        node: u32,
        call: Option<Box<Request>>,
        state: &Value,
        mut sends: Vec<(Id, Token)>,
    ) -> Result<(), (Option<Doing>, Breach)> {
        let call = &call.map_or_else(Request::first_start, |call| *call);
        let breach = match self.actors.on(self.graph).handlers.react(self.seat(node), call) {
            Ok(mut fresh) => {
                for sends in [&mut fresh.sends, &mut sends] {
                    sends.sort_by_cached_key(|send| send.0);
                }
                if fresh.status.state == *state && fresh.sends == sends {
                    return Ok(());
                }
                Breach::Impure
            }
            Err(breach @ (Breach::Impure | Breach::Misordered(..))) => breach,
            // The run itself meets any other breach.
            Err(_) => return Ok(()),
        };
        let (_, doing, breach) = *call.blame(self.seat(node), breach).0;
        Err((doing, breach))
    }
}
