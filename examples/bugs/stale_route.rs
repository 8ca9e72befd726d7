//! Traffic that goes to the wrong router. Seat 0 is a switch, which sends traffic to the router that
//! last claimed it. Of the routers, the lowest seat should be master. It advertises every second,
//! and a backup that hears nothing for three takes over.
//!
//! The bug is that a second master steps down in silence once the link between them is back. In the
//! fix it advertises once more, which makes the true master claim the traffic again.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property, Role, Seat, Service, Synchrony, Topology, View};
use std::borrow::Cow;

const SWITCH: usize = 0;

pub struct Router {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// With the router that gets the traffic.
    Switch(Option<Id>),
    Backup,
    Master,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    Advertisement,
    Claim,
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Timeout;

impl Router {
    fn advertise(&self, o: &mut Out<Self>) {
        let routers = self.seat.peers().filter(|&peer| usize::from(peer) != SWITCH);
        routers.for_each(|router| o.send(router, Msg::Advertisement));
    }

    fn stand_by(&self, o: &mut Out<Self>) -> State {
        let patience = 3000 + 200 * usize::from(self.seat.id()) as u64;
        o.set_timer(Timeout, pips(patience, patience));
        State::Backup
    }
}

impl Actor for Router {
    type Msg = Msg;
    type State = State;
    type Timer = Timeout;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if usize::from(id) == SWITCH { State::Switch(None) } else { self.stand_by(o) }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, _: &Timeout, o: &mut Out<Self>) {
        if std::mem::replace(state.to_mut(), State::Master) == State::Backup {
            o.send(Id::from(SWITCH), Msg::Claim);
        }
        self.advertise(o);
        o.set_timer(Timeout, pips(1000, 1000));
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, _: Msg, o: &mut Out<Self>) {
        match **state {
            State::Switch(_) => *state.to_mut() = State::Switch(Some(src)),
            State::Master if id < src => o.send(Id::from(SWITCH), Msg::Claim),
            State::Backup if id < src => {}
            role => {
                if role == State::Master && self.is_fixed {
                    self.advertise(o);
                }
                *state.to_mut() = self.stand_by(o);
            }
        }
    }
}

impl Election for Router {
    type Params = Fixed;
    const ABOUT: About =
        About::new("stale-route", "a second master steps down without telling its followers")
            .source("acassen/keepalived 542");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Fixed, seat: Seat) -> Self {
        Self { seat, is_fixed: settings.fixed }
    }

    fn service(_: &Fixed, seat: Seat) -> Option<Service> {
        (usize::from(seat.id()) == SWITCH).then_some(Service::Reliable)
    }

    fn role(state: &State) -> Role {
        if *state == State::Master { Role::Leader } else { Role::Subordinate }
    }

    fn properties() -> Vec<Property<State>> {
        let is_routed =
            Property::eventually_always("traffic-reaches-master", |view: &View<State>| {
                view.leaders()
                    .any(|master| *view.node(SWITCH).state == State::Switch(Some(master.seat.id())))
            });
        vec![Property::STABLE_LEADER, is_routed]
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        Synchrony::BoundedDelay(1, 10)
    }
}
