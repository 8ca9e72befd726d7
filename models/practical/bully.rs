//! Garcia-Molina, "Elections in a distributed computing system" (1982), in the textbooks' form. A
//! node sends an election message to every higher one. If none answers in time it tells the lower
//! ones that it leads; if one does, that one takes over.
//!
//! Assumes that all nodes know each other's ranks, which are their seats here, and that `timeout`
//! is longer than any round trip. Every node holds an election when it starts or restarts. The
//! textbooks leave open how a node notices that the coordinator has failed: here it asks every
//! `probe` ms, if that is set. The paper's own algorithm also halts and reorganises the lower
//! nodes.

use super::super::parts::settings::Pips;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property};
use hustings::{Role, Seat, Synchrony, Topology};
use std::borrow::Cow;

/// One node of `bully`.
pub struct Bully {
    n: usize,
    settings: Settings,
}

/// A node's part in the election. Its one timer ends each wait.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It has called on the higher nodes, and waits for an OK.
    Electing,
    /// It has an OK, and waits for a coordinator.
    Answered,
    Following(Id),
    /// It waits for an OK from its coordinator.
    Probing(Id),
    Coordinator,
}

/// Of those that arrive together, the last of these is handled first.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    Coordinator,
    Ok,
    Election,
    AreYouUp,
}

/// A node's timer.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Timeout;

impl Bully {
    fn hold_election(&self, id: Id, o: &mut Out<Self>) -> State {
        let higher = usize::from(id) + 1..self.n;
        if higher.is_empty() {
            return self.take_over(id, o);
        }
        higher.for_each(|seat| o.send(Id::from(seat), Msg::Election));
        o.set_timer(Timeout, self.settings.timeout.range());
        State::Electing
    }

    fn take_over(&self, id: Id, o: &mut Out<Self>) -> State {
        (0..usize::from(id)).for_each(|seat| o.send(Id::from(seat), Msg::Coordinator));
        State::Coordinator
    }

    fn follow(&self, coordinator: Id, o: &mut Out<Self>) -> State {
        match self.settings.probe {
            Some(pips) => o.set_timer(Timeout, pips.range()),
            None => o.cancel_timer(Timeout),
        }
        State::Following(coordinator)
    }
}

impl Actor for Bully {
    type Msg = Msg;
    type State = State;
    type Timer = Timeout;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        self.hold_election(id, o)
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, _: &Timeout, o: &mut Out<Self>) {
        *state.to_mut() = match **state {
            State::Electing => self.take_over(id, o),
            State::Following(coordinator) => {
                o.send(coordinator, Msg::AreYouUp);
                o.set_timer(Timeout, self.settings.timeout.range());
                State::Probing(coordinator)
            }
            State::Answered | State::Probing(_) | State::Coordinator => self.hold_election(id, o),
        };
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        if matches!(msg, Msg::Election | Msg::AreYouUp) {
            o.send(src, Msg::Ok);
        }
        *state.to_mut() = match (msg, **state) {
            (Msg::Election, State::Following(_) | State::Probing(_) | State::Coordinator) => {
                self.hold_election(id, o)
            }
            (Msg::Ok, State::Electing) => {
                // The higher node may have a timeout of its own to sit out.
                o.set_timer(Timeout, Pips::exactly(2 * self.settings.timeout.least).range());
                State::Answered
            }
            (Msg::Ok, State::Probing(coordinator)) if src == coordinator => self.follow(src, o),
            (Msg::Coordinator, _) => self.follow(src, o),
            _ => return,
        };
    }
}

impl Election for Bully {
    type Params = Settings;
    const ABOUT: About =
        About::new("bully", "the highest-numbered node that answers in time leads")
            .source("Garcia-Molina (1982), in the textbooks' form")
            .assumes("a node's number is its rank, and a round trip is shorter than the timeout");
    const TOPOLOGY: Topology = Topology::Complete;
    // A node must know the others' ranks, and it knows only their addresses.
    const ANONYMOUS: bool = true;

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self { n: seat.n(), settings: *settings }
    }

    fn role(state: &State) -> Role {
        match state {
            State::Electing | State::Answered => Role::Undecided,
            State::Following(_) | State::Probing(_) => Role::Subordinate,
            State::Coordinator => Role::Leader,
        }
    }

    fn properties_for(settings: &Settings) -> Vec<Property<State>> {
        let highest_leads = Property::finally("highest-live-node-leads", |view| {
            let mut live = Vec::from_iter(view.nodes().filter(|node| node.up));
            live.pop().is_none_or(|highest| {
                *highest.state == State::Coordinator
                    && live.iter().all(|node| *node.state == State::Following(highest.seat.id()))
            })
        });
        match settings.probe {
            None => vec![Property::AT_MOST_ONE_LIVE_LEADER, highest_leads, Property::TERMINATES],
            Some(_) => vec![Property::AT_MOST_ONE_LIVE_LEADER, Property::STABLE_LEADER],
        }
    }

    /// A coordinator needs nobody's consent.
    fn quorum(_: &Settings, _: usize) -> Option<usize> {
        Some(1)
    }

    /// The longest delays that the timeout allows for.
    fn synchrony(settings: &Settings) -> Synchrony {
        Synchrony::BoundedDelay(1, ((settings.timeout.least - 1) / 2).max(1))
    }
}

hustings::params! {
    /// The parameters of `bully`.
    #[derive(Clone, Copy)]
    pub struct Settings {
        timeout: Pips = "21", "how long a node waits for an OK, in ms";
        probe: Option<Pips> = "off", "how often a follower probes its leader, in ms, or off";
    }
}
