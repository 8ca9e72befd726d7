//! Bakhshi, Endrullis, Fokkink and Pang, "Fast leader election in anonymous rings with bounded
//! expected delay" (2011), as section 11.3 of Fokkink's "Distributed algorithms: an intuitive
//! approach" gives it. At each tick an idle node may become active and send a hop count. That makes
//! every idle node on its way passive, and the first active one idle again; a count of n elects.
//! The odds keep the whole ring at about one activation for each round trip.
//!
//! Assumes a one-way ring whose nodes know n, and a mean delay of one tick, which is one pip (unit
//! of time) here. Channels need not be FIFO. All nodes start idle, so there is no wake-up phase.
//! The announcement is an addition. A node's odds do not change while it is idle, so it tosses for
//! n ticks at once, which has the same law as a toss at each and saves a simulation n² steps.

use super::super::parts::announcement::{Msg, Outcome, State};
use super::super::parts::bits::{self, Encoded, Widths};
use super::super::parts::settings::Pips;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Channels, Cost, Election, Property, Role, Seat, Side, Topology, Weight};
use std::borrow::Cow;

/// One node of `bakhshi-expected-delay`.
pub struct BakhshiExpectedDelay(Seat);

/// What a node keeps.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Node {
    mode: Mode,
    /// The nearest node before it that is not passive is at least this far away.
    hops: u32,
}

/// A node's part in the election.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Mode {
    Idle,
    Active,
    Passive,
}

/// When an idle node becomes active, in ticks from now.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Wait {
    /// After more than the first number, and the second at most.
    Between(u64, u64),
    /// After more than n.
    Longer,
}

/// What an idle node does next.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    Activate,
    TossAgain,
}

impl BakhshiExpectedDelay {
    fn rest(&self, o: &mut Out<Self>) -> Mode {
        o.choose_random("", vec![Wait::Between(0, self.0.n() as u64), Wait::Longer]);
        Mode::Idle
    }

    fn receive(&self, node: &mut Node, hops: u32, o: &mut Out<Self>) -> Outcome {
        node.hops = node.hops.max(hops);
        match node.mode {
            Mode::Active if hops as usize == self.0.n() => return Outcome::Won,
            Mode::Active => node.mode = self.rest(o),
            Mode::Idle | Mode::Passive => {
                node.mode = Mode::Passive;
                o.cancel_timer(Timer::Activate);
                o.cancel_timer(Timer::TossAgain);
                // Only a fault can take the count past n.
                let hops = (node.hops + 1).min(self.0.n() as u32);
                o.send(self.0.neighbour(Side::Right), Msg::Token(hops));
            }
        }
        Outcome::Open
    }
}

impl Actor for BakhshiExpectedDelay {
    type Msg = Msg<u32>;
    type State = State<Node>;
    type Timer = Timer;
    type Random = Wait;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State<Node> {
        State::Electing(Node { mode: self.rest(o), hops: 1 })
    }

    fn on_random(&self, _: Id, state: &mut Cow<State<Node>>, wait: &Wait, o: &mut Out<Self>) {
        // Under stateright's own `ActorModel`, a message may have come while the coin was pending.
        let State::Electing(Node { mode: Mode::Idle, .. }) = **state else { return };
        match *wait {
            Wait::Longer => o.set_timer(Timer::TossAgain, Pips::exactly(self.0.n() as u64).range()),
            Wait::Between(over, most) if over + 1 == most => {
                o.set_timer(Timer::Activate, Pips::exactly(most).range());
            }
            Wait::Between(over, most) => {
                let half = over.midpoint(most);
                o.choose_random("", vec![Wait::Between(over, half), Wait::Between(half, most)]);
            }
        }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State<Node>>, timer: &Timer, o: &mut Out<Self>) {
        let State::Electing(node) = state.to_mut() else { return };
        node.mode = match timer {
            Timer::TossAgain => self.rest(o),
            Timer::Activate => {
                o.send(self.0.neighbour(Side::Right), Msg::Token(1));
                Mode::Active
            }
        };
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State<Node>>, _: Id, msg: Msg<u32>, o: &mut Out<Self>) {
        let onward = self.0.neighbour(Side::Right);
        state.to_mut().receive(msg, onward, o, |node, hops, o| self.receive(node, hops, o));
    }
}

impl Election for BakhshiExpectedDelay {
    type Params = ();
    const ABOUT: About = About::new(
        "bakhshi-expected-delay",
        "nodes wake so rarely that one message circles the ring alone",
    )
    .source("Bakhshi, Endrullis, Fokkink and Pang (2011)")
    .assumes("nodes know n; the mean delay is bounded");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = true;
    const ROTATABLE: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| msg.bits(Widths::of(node.0)))];

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(state: &State<Node>) -> Role {
        state.role()
    }

    fn finished(state: &State<Node>) -> bool {
        state.has_stopped()
    }

    /// An adversary that picks the delays can keep it from terminating, and random delays cannot.
    fn properties() -> Vec<Property<State<Node>>> {
        vec![Property::AT_MOST_ONE_LEADER, Property::ONE_LEADER_AT_END, Property::STABLE_LEADER]
    }

    /// A node stays idle through one tick with probability ((n − 1) / (n + 1))^(hops / n). That is
    /// about 2 hops / n² short of 1, so the weights keep three digits or more.
    fn weight(&self, state: &State<Node>, wait: &Wait) -> Weight {
        let State::Electing(node) = state else { return 1 };
        let n = self.0.n() as f64;
        let idle_through = |ticks: f64| {
            let chance = libm::pow((n - 1.0) / (n + 1.0), f64::from(node.hops) * ticks / n);
            (chance * 1000.0 * n * n).round() as Weight
        };
        match *wait {
            Wait::Between(over, most) => idle_through(over as f64) - idle_through(most as f64),
            Wait::Longer => idle_through(n),
        }
    }

    fn channels(_: &()) -> Channels {
        Channels::Unordered
    }
}
