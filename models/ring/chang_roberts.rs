//! Chang and Roberts, "An improved algorithm for decentralized extrema-finding in circular
//! configurations of processes" (1979): the one-way base of Lavault's Algorithms P and D.
//!
//! Assumes a one-way ring with distinct identities. As in Lavault's paper, the winner sends an
//! inauguration once round the ring, and a node woken by a message starts before it handles it.

use super::super::parts::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Identity, Property, Role, Seat, Side, Topology};
use std::borrow::Cow;
use std::fmt;

/// One node of `chang-roberts`.
pub struct ChangRoberts(Seat);

/// A node's progress.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It waits for a message to wake it.
    Asleep,
    /// It has sent its identity, and passes on larger ones.
    Electing,
    /// Its identity came back, and its inauguration is under way.
    Elected,
    /// It has stopped.
    Stopped(Role),
}

/// A message.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    /// A candidate's identity, written `<3>`.
    Elect(Identity),
    /// The end of the election, written `<!>`.
    Inaugurate,
}

impl Encoded for Msg {
    const KINDS: u32 = 2;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        if let Self::Elect(identity) = *self { widths.identity(identity) } else { 0 }
    }
}

impl fmt::Debug for Msg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Elect(identity) => write!(f, "<{identity}>"),
            Self::Inaugurate => write!(f, "<!>"),
        }
    }
}

impl ChangRoberts {
    fn start(&self, o: &mut Out<Self>) -> State {
        o.send(self.0.neighbour(Side::Right), Msg::Elect(self.0.identity()));
        State::Electing
    }
}

impl Actor for ChangRoberts {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if self.0.is_initiator() { self.start(o) } else { State::Asleep }
    }

    #[inline(always)]
    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, msg: Msg, o: &mut Out<Self>) {
        let (state, next) = (state.to_mut(), self.0.neighbour(Side::Right));
        if *state == State::Asleep {
            *state = self.start(o);
        }
        match (*state, msg) {
            (State::Electing, Msg::Elect(other)) if other > self.0.identity() => o.send(next, msg),
            (State::Electing, Msg::Elect(other)) if other == self.0.identity() => {
                *state = State::Elected;
                o.send(next, Msg::Inaugurate);
            }
            (State::Electing, Msg::Inaugurate) => {
                *state = State::Stopped(Role::Subordinate);
                o.send(next, msg);
            }
            (State::Elected, Msg::Inaugurate) => *state = State::Stopped(Role::Leader),
            _ => {}
        }
    }
}

impl Election for ChangRoberts {
    type Params = ();
    const ABOUT: About =
        About::new("chang-roberts", "identities travel until they meet a larger one")
            .source("Chang and Roberts (1979)");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ROTATABLE: bool = true;
    const WAKES: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| msg.bits(Widths::of(node.0)))];

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(state: &State) -> Role {
        match *state {
            State::Asleep | State::Electing => Role::Undecided,
            State::Elected => Role::Leader,
            State::Stopped(role) => role,
        }
    }

    fn finished(state: &State) -> bool {
        matches!(state, State::Stopped(_))
    }

    fn properties() -> Vec<Property<State>> {
        Property::extrema_finding()
    }
}
