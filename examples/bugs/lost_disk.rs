//! A committed entry that is lost. Seats 0 and 1 have stored it, which is a majority of three, and
//! a server votes only for a log that is as long as its own. So every leader should have the entry.
//!
//! The bug is that a server which has lost its disk votes like any other. The fix counts such a vote
//! only if the election is unanimous, and lets no such server be a candidate.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property, Role, Seat, Synchrony, Topology, View};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The length of a log that has the entry.
const COMPLETE: u8 = 2;

pub struct Server {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Disk {
    term: u32,
    log: u8,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct State {
    disk: Disk,
    /// A candidate's voters, each with the length of its log.
    voters: BTreeMap<Id, u8>,
    leads: bool,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    RequestVote { term: u32, log: u8 },
    Vote { term: u32, log: u8 },
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Timeout;

fn follower(disk: Disk, o: &mut Out<Server>) -> State {
    o.save(disk);
    o.set_timer(Timeout, pips(4000, 9000));
    State { disk, voters: BTreeMap::new(), leads: false }
}

impl Actor for Server {
    type Msg = Msg;
    type State = State;
    type Timer = Timeout;
    type Random = ();
    type Storage = Disk;

    fn on_start(&self, _: Id, disk: &Option<Disk>, o: &mut Out<Self>) -> State {
        follower(disk.unwrap_or_default(), o)
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, _: &Timeout, o: &mut Out<Self>) {
        let (term, log) = (state.disk.term + 1, state.disk.log);
        if log > 0 || !self.is_fixed {
            *state.to_mut() =
                State { voters: [(id, log)].into(), ..follower(Disk { term, log }, o) };
            self.seat.peers().for_each(|peer| o.send(peer, Msg::RequestVote { term, log }));
        }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let (own, state) = (state.disk, state.to_mut());
        match msg {
            Msg::RequestVote { term, log } if term > own.term => {
                *state = follower(Disk { term, ..own }, o);
                if log >= own.log {
                    o.send(src, Msg::Vote { term, log: own.log });
                }
            }
            Msg::Vote { term, log } if term == own.term && !state.voters.is_empty() => {
                state.voters.insert(src, log);
                let counted =
                    state.voters.values().filter(|&&log| log > 0 || !self.is_fixed).count();
                state.leads |= 2 * counted > self.seat.n() || state.voters.len() == self.seat.n();
            }
            _ => {}
        }
    }
}

impl Election for Server {
    type Params = Fixed;
    const ABOUT: About = About::new("empty-vote", "a server that has lost its disk votes")
        .source("nats-io/nats-server 7038");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Fixed, seat: Seat) -> Self {
        Self { seat, is_fixed: settings.fixed }
    }

    fn role(state: &State) -> Role {
        if state.leads { Role::Leader } else { Role::Undecided }
    }

    fn first_storage(&self) -> Option<Disk> {
        let is_behind = 2 * usize::from(self.seat.id()) > self.seat.n();
        Some(Disk { term: 1, log: COMPLETE - u8::from(is_behind) })
    }

    fn properties() -> Vec<Property<State>> {
        vec![Property::invariant("leader-has-the-entry", |view: &View<State>| {
            view.leaders().all(|leader| leader.state.disk.log == COMPLETE)
        })]
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        Synchrony::Unreliable
    }

    fn beyond(&self, state: &State) -> Option<String> {
        (state.disk.term > 2).then(|| "term 2".to_owned())
    }
}
