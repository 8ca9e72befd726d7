//! The echo algorithm with extinction, in the form in which it is usually taught, as in Tel's
//! "Introduction to distributed algorithms". The book was not at hand.
//!
//! Assumes a connected graph with distinct identities. Each node starts a wave, takes part in the
//! largest that it has met, and lets the others die. Only the largest wave comes home. The winner's
//! inauguration is then flooded. A node woken by a message starts before it handles that message.

use super::super::parts::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Graph, Identity, Property, Role, Seat, Topology};
use std::borrow::Cow;

/// One node of `echo-extinction`.
pub struct EchoExtinction {
    seat: Seat,
    graph: Graph,
}

/// A node's progress.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It waits for a message to wake it.
    Asleep,
    /// It takes part in a wave.
    Electing {
        /// The identity of the node that started the wave.
        wave: Identity,
        /// The neighbour that brought it, unless it is the node's own.
        parent: Option<Id>,
        /// How many neighbours have sent it.
        heard: u32,
    },
    /// It has stopped.
    Stopped(Role),
}

/// A message.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    /// The wave of this identity, on its way out or as an echo.
    Wave(Identity),
    /// The end of the election.
    Inaugurate,
}

impl Encoded for Msg {
    const KINDS: u32 = 2;

    fn fields(&self, widths: Widths) -> u64 {
        if let Self::Wave(identity) = *self { widths.identity(identity) } else { 0 }
    }
}

impl EchoExtinction {
    fn flood(&self, id: Id, msg: Msg, except: Option<Id>, o: &mut Out<Self>) {
        self.graph.neighbours(id).filter(|&to| Some(to) != except).for_each(|to| o.send(to, msg));
    }

    fn join(&self, id: Id, wave: Identity, parent: Option<Id>, o: &mut Out<Self>) -> State {
        self.flood(id, Msg::Wave(wave), parent, o);
        self.count(id, wave, parent, u32::from(parent.is_some()), o)
    }

    /// Once every neighbour has sent the wave, the node echoes it, or has won if it is its own.
    fn count(
        &self,
        id: Id,
        wave: Identity,
        parent: Option<Id>,
        heard: u32,
        o: &mut Out<Self>,
    ) -> State {
        if heard as usize == self.graph.neighbours(id).len() {
            let Some(parent) = parent else {
                self.flood(id, Msg::Inaugurate, None, o);
                return State::Stopped(Role::Leader);
            };
            o.send(parent, Msg::Wave(wave));
        }
        State::Electing { wave, parent, heard }
    }
}

impl Actor for EchoExtinction {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        match self.seat.is_initiator() {
            true => self.join(id, self.seat.identity(), None, o),
            false => State::Asleep,
        }
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        if *state == State::Asleep {
            *state = self.join(id, self.seat.identity(), None, o);
        }
        let State::Electing { wave, parent, heard } = *state else { return };
        *state = match msg {
            Msg::Wave(other) if other > wave => self.join(id, other, Some(src), o),
            Msg::Wave(other) if other == wave => self.count(id, wave, parent, heard + 1, o),
            Msg::Wave(_) => return,
            Msg::Inaugurate => {
                self.flood(id, msg, Some(src), o);
                State::Stopped(Role::Subordinate)
            }
        };
    }
}

impl Election for EchoExtinction {
    type Params = ();
    const ABOUT: About =
        About::new("echo-extinction", "every node starts a wave; only the largest one returns")
            .source("the textbooks, after Chang's echo algorithm (1982)");
    const TOPOLOGY: Topology = Topology::Graph;
    const WAKES: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| {
            msg.bits(Widths::of(node.seat))
        })];

    fn new(_: &(), seat: Seat) -> Self {
        Self::on_graph(&(), seat, &Graph::complete(seat.n()))
    }

    fn on_graph(_: &(), seat: Seat, graph: &Graph) -> Self {
        Self { seat, graph: graph.clone() }
    }

    fn role(state: &State) -> Role {
        if let State::Stopped(role) = *state { role } else { Role::Undecided }
    }

    fn properties() -> Vec<Property<State>> {
        Property::extrema_finding()
    }
}
