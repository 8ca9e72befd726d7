//! Herman, "Probabilistic self-stabilization" (1990), as PRISM's benchmark suite has it. Every node
//! has a bit, and holds a token if that equals the bit of the node before it. In each round such a
//! node tosses for a new bit, and any other copies its neighbour's. So tokens stay or move on at
//! random, and two that meet vanish. From any bits at all, one token is left with probability 1.
//!
//! No node ever learns that, and none keeps a role, so the model has a goal. A round takes one pip
//! (unit of time), in which each node sends its bit to the right.
//!
//! The paper assumes an odd number of nodes, which makes the number of tokens odd. Ours is the same
//! there. On an even ring we have seat 0 send the opposite of its bit, which has that effect too.

use super::super::parts::bits;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Property, Role, Seat, Side, Synchrony, Topology, View};
use std::borrow::Cow;

/// One node of `herman`.
pub struct Herman {
    seat: Seat,
    inverts: bool,
}

/// A node's bit, which is 0 or 1.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It has sent the bit on, and waits for its neighbour's.
    Bit(u8),
    /// It holds a token, and is tossing for its next bit.
    Tossing(u8),
}

hustings::params! {
    /// The parameters of `herman`.
    pub struct Settings {
        twist: bool = "on", "if on and n is even, node 0 sends the opposite of its bit, so that a token survives";
    }
}

impl Settings {
    fn inverts(&self, seat: Seat) -> bool {
        self.twist && seat.n().is_multiple_of(2) && seat.id() == Id::from(0)
    }
}

impl Herman {
    fn take(&self, bit: u8, o: &mut Out<Self>) -> State {
        o.send(self.seat.neighbour(Side::Right), bit ^ u8::from(self.inverts));
        State::Bit(bit)
    }
}

/// Counts the tokens, also while some nodes are further on than others. A token on its way to a node
/// shows as two equal bits in a row, among that node's own and those that it has yet to read. With
/// nothing to read, it shows as a bit other than the last that the node was sent.
fn tokens(view: &View<State>) -> usize {
    let bit = |state: &State| match *state {
        State::Bit(bit) | State::Tossing(bit) => bit,
    };
    let (mut unread, mut count) = (view.in_flight::<u8>().peekable(), 0);
    for node in view.nodes() {
        let (mut last, mut has_unread) = (bit(node.state), false);
        while let Some(envelope) = unread.next_if(|envelope| envelope.dst == node.seat.id()) {
            count += usize::from(*envelope.msg == last);
            (last, has_unread) = (*envelope.msg, true);
        }
        let left = view.node(node.seat.neighbour(Side::Left).into());
        let sent = bit(left.state) ^ u8::from(view.params::<Settings>().inverts(left.seat));
        count += usize::from(!has_unread && sent != last);
        count += usize::from(matches!(node.state, State::Tossing(_)));
    }
    count
}

impl Actor for Herman {
    type Msg = u8;
    type State = State;
    type Timer = ();
    type Random = u8;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        self.take(self.seat.start_state() as u8, o)
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, left: u8, o: &mut Out<Self>) {
        if **state == State::Bit(left) {
            o.choose_random("", vec![0, 1]);
            *state.to_mut() = State::Tossing(left);
        } else {
            *state.to_mut() = self.take(left, o);
        }
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, &bit: &u8, o: &mut Out<Self>) {
        *state.to_mut() = self.take(bit, o);
    }
}

impl Election for Herman {
    type Params = Settings;
    const ABOUT: About =
        About::new("herman", "tokens walk at random, and vanish in pairs until one is left")
            .source("Herman (1990), as in PRISM's benchmark suite")
            .assumes("n is odd, or one node behaves differently");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = true;
    const COSTS: &'static [Cost<Self>] = &[Cost::<Self>::per_message("bits", bits::HELP, |_, _| 1)];

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self { seat, inverts: settings.inverts(seat) }
    }

    fn start_states(_: &Settings, _: usize) -> u32 {
        2
    }

    fn role(_: &State) -> Role {
        Role::Undecided
    }

    fn properties() -> Vec<Property<State>> {
        vec![Property::goal("one-token", |view| tokens(view) == 1)]
    }

    fn synchrony(_: &Settings) -> Synchrony {
        Synchrony::Synchronous
    }
}
