//! The asynchronous election of Itai and Rodeh (1990) as PRISM's case studies have it, under the
//! name `leader_async`. In each round an active node tosses a bit and sends it to the next active
//! node. One that has 0 and gets 1 becomes inactive, and only relays from then on. Each other sends
//! a counter of hops, and wins if the one that it gets has come all the way round.
//!
//! Assumes a one-way ring with FIFO channels, whose nodes know n. PRISM's nodes hand each message
//! over in a handshake; here it waits in a channel. There is no announcement, so a node is a
//! subordinate once it is inactive.

use super::super::parts::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Role, Seat, Side, Topology};
use std::borrow::Cow;

/// One node of `leader-async`.
pub struct LeaderAsync(Seat);

/// A node's progress.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It is tossing its bit.
    Tossing,
    /// It has sent this bit, and waits for that of the active node before it.
    Comparing(bool),
    /// It stays active, and waits for a counter.
    Counting,
    /// It only relays.
    Inactive,
    /// It was the only active node.
    Leader,
}

/// A message.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    /// An active node's bit.
    Bit(bool),
    /// The hops since the last active node.
    Counter(u32),
}

impl Encoded for Msg {
    const KINDS: u32 = 2;

    fn fields(&self, widths: Widths) -> u64 {
        if let Self::Counter(hops) = *self { widths.count(hops) } else { 1 }
    }
}

fn toss(o: &mut Out<LeaderAsync>) -> State {
    o.choose_random("", vec![false, true]);
    State::Tossing
}

impl Actor for LeaderAsync {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = bool;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        toss(o)
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, &bit: &bool, o: &mut Out<Self>) {
        o.send(self.0.neighbour(Side::Right), Msg::Bit(bit));
        *state.to_mut() = State::Comparing(bit);
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, msg: Msg, o: &mut Out<Self>) {
        let (next, n) = (self.0.neighbour(Side::Right), self.0.n() as u32);
        match (**state, msg) {
            (State::Comparing(false), Msg::Bit(true)) => *state.to_mut() = State::Inactive,
            (State::Comparing(_), Msg::Bit(_)) => {
                o.send(next, Msg::Counter(1));
                *state.to_mut() = State::Counting;
            }
            (State::Counting, Msg::Counter(hops)) => {
                *state.to_mut() = if hops == n { State::Leader } else { toss(o) }
            }
            (State::Inactive, Msg::Bit(_)) => o.send(next, msg),
            (State::Inactive, Msg::Counter(hops)) if hops < n => {
                o.send(next, Msg::Counter(hops + 1))
            }
            _ => {}
        }
    }
}

impl Election for LeaderAsync {
    type Params = ();
    const ABOUT: About =
        About::new("leader-async", "drop out on tossing 0 and receiving 1; count who is left")
            .source("Itai and Rodeh (1990), as in PRISM's case studies")
            .assumes("nodes know n");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = true;
    const ROTATABLE: bool = true;
    const COSTS: &'static [Cost<Self>] = &[
        Cost::<Self>::per_message(
            "rounds",
            "the hop counters that a node sends, one in each round",
            |_, msg| matches!(msg, Msg::Counter(_)).into(),
        )
        .of_busiest_node(),
        Cost::<Self>::per_message("bits", bits::HELP, |node, msg| msg.bits(Widths::of(node.0))),
    ];

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(state: &State) -> Role {
        match state {
            State::Leader => Role::Leader,
            State::Inactive => Role::Subordinate,
            _ => Role::Undecided,
        }
    }
}
