//! Algorithm D, Fig. 2 of Lavault's average-case analysis of election on two-way rings: only local
//! maxima become candidates, and each sends its identity towards its smaller neighbour.
//!
//! Assumes a two-way ring with distinct identities and FIFO channels. The paper is silent on three
//! things that this does: messages are tagged by stage, a stage-2 message that arrives before both
//! stage-1 messages is held back, and a repeated stage-1 message is ignored. A node that has won
//! waits for its inauguration alone.

use super::super::parts::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Identity, Property, Role, Seat, Side, Topology};
use std::borrow::Cow;
use std::fmt;

/// One node of `algorithm-d`.
pub struct AlgorithmD(Seat);

/// A node's progress.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It waits for a message to wake it.
    Asleep,
    /// Stage 1*: it waits for both neighbours' identities.
    Greeting {
        /// The identity that came first, and its side.
        first: Option<(Side, Identity)>,
        /// Messages of later stages that came too early, oldest first.
        held: Vec<(Side, Msg)>,
    },
    /// Stage 2*.
    Electing {
        /// MAX, the largest identity that it has seen.
        max: Identity,
    },
    /// Stage 3: it has won, and its inauguration is under way.
    Elected,
    /// It has stopped.
    Stopped(Role),
}

/// A message.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    /// A neighbour's identity in stage 1*, written `<*3>`.
    Greet(Identity),
    /// A candidate's identity in stage 2*, written `<3>`.
    Elect(Identity),
    /// The end of the election, written `<!>`.
    Inaugurate,
}

impl Encoded for Msg {
    const KINDS: u32 = 3;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        match *self {
            Self::Greet(identity) | Self::Elect(identity) => widths.identity(identity),
            Self::Inaugurate => 0,
        }
    }
}

impl fmt::Debug for Msg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Greet(identity) => write!(f, "<*{identity}>"),
            Self::Elect(identity) => write!(f, "<{identity}>"),
            Self::Inaugurate => write!(f, "<!>"),
        }
    }
}

impl AlgorithmD {
    fn greet(&self, o: &mut Out<Self>) -> State {
        for side in [Side::Left, Side::Right] {
            o.send(self.0.neighbour(side), Msg::Greet(self.0.identity()));
        }
        State::Greeting { first: None, held: Vec::new() }
    }

    fn begin_stage_two(&self, left: Identity, right: Identity, o: &mut Out<Self>) -> State {
        let max = self.0.identity().max(left).max(right);
        if max == self.0.identity() {
            let smaller = if left < right { Side::Left } else { Side::Right };
            o.send(self.0.neighbour(smaller), Msg::Elect(max));
        }
        State::Electing { max }
    }

    fn receive(&self, state: &mut State, from: Side, msg: Msg, o: &mut Out<Self>) {
        let onward = self.0.neighbour(from.opposite());
        match (&mut *state, msg) {
            (State::Greeting { first, held }, Msg::Greet(other)) => match *first {
                None => *first = Some((from, other)),
                Some((side, _)) if side == from => {}
                Some((side, one)) => {
                    let held = std::mem::take(held);
                    let (left, right) =
                        if side == Side::Left { (one, other) } else { (other, one) };
                    *state = self.begin_stage_two(left, right, o);
                    for (from, msg) in held {
                        self.receive(state, from, msg, o);
                    }
                }
            },
            (State::Greeting { held, .. }, _) => held.push((from, msg)),
            (State::Electing { max }, Msg::Elect(other)) if other >= *max => {
                if other == self.0.identity() {
                    *state = State::Elected;
                    o.send(onward, Msg::Inaugurate);
                } else {
                    *max = other;
                    o.send(onward, msg);
                }
            }
            (State::Electing { .. }, Msg::Inaugurate) => {
                *state = State::Stopped(Role::Subordinate);
                o.send(onward, msg);
            }
            (State::Elected, Msg::Inaugurate) => *state = State::Stopped(Role::Leader),
            _ => {}
        }
    }
}

impl Actor for AlgorithmD {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if self.0.is_initiator() { self.greet(o) } else { State::Asleep }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        if matches!(state, State::Asleep) {
            *state = self.greet(o);
        }
        self.receive(state, self.0.side_of(src), msg, o);
    }
}

impl Election for AlgorithmD {
    type Params = ();
    const ABOUT: About =
        About::new("algorithm-d", "local maxima send their identity towards the smaller neighbour")
            .source("Lavault, Fig. 2; due to Bodlaender and van Leeuwen (1986)");
    const TOPOLOGY: Topology = Topology::TwoWayRing;
    const ROTATABLE: bool = true;
    const REVERSIBLE: bool = true;
    const WAKES: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| msg.bits(Widths::of(node.0)))];

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(state: &State) -> Role {
        match *state {
            State::Elected => Role::Leader,
            State::Stopped(role) => role,
            _ => Role::Undecided,
        }
    }

    fn finished(state: &State) -> bool {
        matches!(state, State::Stopped(_))
    }

    fn properties() -> Vec<Property<State>> {
        Property::extrema_finding()
    }
}
