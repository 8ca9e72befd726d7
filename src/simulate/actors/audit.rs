//! Tests that a run's first calls do what they would in a search.
//!
//! A run that depends on anything but its seed could not be made again, and state that hides in an
//! actor would make `simulate` and `check` speak of two algorithms.

use super::network::Network;
use super::{Flow, Input, Nodes};
use crate::network::Link;
use crate::protocol::conduct::{Breach, Doing};
use crate::protocol::{self, Election, Request, Token, Value};
use stateright::actor::{Command, Id};

#[derive(Clone, Copy)]
enum Handler {
    Start,
    Message,
    Timer,
    Coin,
}

/// For each handler, how many more calls and commands are to be tested.
#[derive(Default)]
pub(super) struct Audit([usize; 4]);

impl Audit {
    pub fn new(is_on: bool) -> Self {
        Self([if is_on { 300 } else { 0 }; 4])
    }

    /// It ends with the last message that is tested, so that the rest of a run may be fast.
    pub fn is_on(&self) -> bool {
        self.0[Handler::Message as usize] > 0
    }
}

/// The state before a handler, and its input.
pub(super) struct Call(Handler, Value, Token, Id);

impl<A: Election> Nodes<'_, A> {
    pub(super) fn call_to_audit(&self, node: u32, input: &Input<A>) -> Option<Call> {
        let wants = |handler| self.audit.is_on() && self.audit.0[handler as usize] > 0;
        let (handler, token, port) = match input {
            Input::Message(port, it) if wants(Handler::Message) => {
                (Handler::Message, Token::new(it.clone()), *port)
            }
            Input::Timer(it) if wants(Handler::Timer) => {
                (Handler::Timer, Token::new(it.clone()), 0)
            }
            Input::Coin(it) if wants(Handler::Coin) => (Handler::Coin, Token::new(it.clone()), 0),
            _ => return None,
        };
        let state = Value::new(A::State::clone(&self.nodes[node as usize].state));
        Some(Call(handler, state, token, self.wiring().source(Link { node, port })))
    }

    /// Holds the `call` that a node has just made, or for `None` its start, to that of a fresh actor.
    pub(super) fn audit(&mut self, node: u32, call: Option<Call>) -> Flow {
        let left = &mut self.audit.0[call.as_ref().map_or(Handler::Start, |it| it.0) as usize];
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
        if let Err((doing, breach)) = self.net.compare(node, call, &state, sends) {
            self.doing = doing;
            Err(breach)?;
        }
        Ok(())
    }
}

impl Network<'_> {
    /// Makes a call on a fresh actor. Unless that has the same `state` and `sends`, tells what the
    /// call was and which rule it broke.
    fn compare(
        &self,
        node: u32,
        call: Option<Call>,
        state: &Value,
        mut sends: Vec<(Id, Token)>,
    ) -> Result<(), (Option<Doing>, Breach)> {
        let call = &call.map_or_else(Request::first_start, |Call(handler, state, token, from)| {
            let input = match handler {
                Handler::Timer => protocol::Input::Timer(token),
                Handler::Coin => protocol::Input::Coin(token),
                _ => protocol::Input::Message { port: 0, message: token },
            };
            Request::new(&state, input, |_| from)
        });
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
