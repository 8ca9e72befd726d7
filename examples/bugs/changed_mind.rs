//! A leader that comes far too late. Each of three servers supports the highest server that it has
//! heard of. After 200 ms with no news of a better one, it joins that server. One that has chosen
//! itself waits up to 20 s for the others to join. Seat 2 is the best, and starts late.
//!
//! The bug is that a server goes on waiting although its supporter has turned to seat 2. The model
//! stands for a cluster in which the rest have no quorum without that server, so a leader here
//! needs all three.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property, Role, Seat, Synchrony, Topology};
use std::borrow::Cow;
use std::collections::BTreeSet;

pub struct Server {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct State {
    /// The highest server that it has heard of.
    choice: Id,
    phase: Phase,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
enum Phase {
    Booting,
    Looking,
    /// It was chosen, and these have joined it.
    Gathering(BTreeSet<Id>),
    Joining,
    Leading,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    Backs(Id),
    Join,
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    Boot,
    Decide,
    GiveUp,
}

impl Server {
    fn back(&self, state: &mut State, choice: Id, o: &mut Out<Self>) {
        *state = State { choice, phase: Phase::Looking };
        o.cancel_timer(Timer::GiveUp);
        o.set_timer(Timer::Decide, pips(200, 200));
        self.seat.peers().for_each(|peer| o.send(peer, Msg::Backs(choice)));
    }
}

impl Actor for Server {
    type Msg = Msg;
    type State = State;
    type Timer = Timer;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let mut state = State { choice: id, phase: Phase::Booting };
        if usize::from(id) + 1 == self.seat.n() {
            o.set_timer(Timer::Boot, pips(150, 250));
        } else {
            self.back(&mut state, id, o);
        }
        state
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, timer: &Timer, o: &mut Out<Self>) {
        let state = state.to_mut();
        match timer {
            Timer::Boot | Timer::GiveUp => self.back(state, state.choice, o),
            Timer::Decide if state.choice == id => {
                state.phase = Phase::Gathering([id].into());
                o.set_timer(Timer::GiveUp, pips(20_000, 20_000));
                self.seat.peers().for_each(|peer| o.send(peer, Msg::Backs(id)));
            }
            Timer::Decide => {
                state.phase = Phase::Joining;
                o.send(state.choice, Msg::Join);
            }
        }
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        match (msg, &mut state.phase) {
            (Msg::Backs(better), Phase::Gathering(_))
                if better > state.choice && !self.is_fixed =>
            {
                state.choice = better;
            }
            (Msg::Backs(better), Phase::Looking | Phase::Joining | Phase::Gathering(_))
                if better > state.choice =>
            {
                self.back(state, better, o);
            }
            (Msg::Backs(_), Phase::Joining) if src == state.choice => o.send(src, Msg::Join),
            (Msg::Join, Phase::Gathering(joined)) if state.choice == id => {
                joined.insert(src);
                if joined.len() == self.seat.n() {
                    state.phase = Phase::Leading;
                    o.cancel_timer(Timer::GiveUp);
                }
            }
            _ => {}
        }
    }
}

impl Election for Server {
    type Params = Fixed;
    const ABOUT: About =
        About::new("changed-mind", "a chosen server waits for a supporter that has left")
            .source("apache/zookeeper 588");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Fixed, seat: Seat) -> Self {
        Self { seat, is_fixed: settings.fixed }
    }

    fn role(state: &State) -> Role {
        match state.phase {
            Phase::Leading => Role::Leader,
            Phase::Joining => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    fn properties() -> Vec<Property<State>> {
        vec![Property::STABLE_LEADER]
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        Synchrony::BoundedDelay(1, 10)
    }
}
