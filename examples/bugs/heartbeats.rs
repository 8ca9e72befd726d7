//! Two ways in which a leader that can do no work keeps its followers loyal, so that nobody
//! replaces it. Seat 0 of three leads at the start. In each fix the leader notices, and falls silent.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property, Role, Seat, Synchrony, Topology, View};
use std::borrow::Cow;

/// The leader's messages arrive, and none reaches it.
pub const DEAF_LEADER: usize = 0;
/// The leader's disk stops answering, which is an input.
pub const HUNG_DISK: usize = 1;

const ABOUT: [About; 2] = [
    About::new("deaf-leader", "a leader that hears from no quorum keeps leading")
        .source("cockroachdb/cockroach 79699"),
    About::new("hung-disk", "a leader whose disk hangs keeps leading").source("hashicorp/raft 503"),
];

pub struct Server<const BUG: usize> {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct State {
    term: u32,
    office: Office,
    has_disk: bool,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Office {
    Follower,
    Candidate,
    Leader,
    /// A leader that has noticed, and takes no further part.
    Retired,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    RequestVote(u32),
    Vote(u32),
    Heartbeat(u32),
    Ack,
    DiskHangs,
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    /// A leader's next heartbeat, and any other server's next election.
    Next,
    /// The fix: a leader has had no answer for a second.
    Watchdog,
}

impl<const BUG: usize> Server<BUG> {
    fn take(&self, state: &mut State, (term, office): (u32, Office), o: &mut Out<Self>) {
        match office {
            Office::Leader if state.office != office => self.reset_watchdog(o),
            Office::Leader => {}
            _ => o.cancel_timer(Timer::Watchdog),
        }
        (state.term, state.office) = (term, office);
        let (wait, news) = match office {
            Office::Leader => (pips(100, 100), Some(Msg::Heartbeat(term))),
            _ => {
                (pips(1000, 2000), (office == Office::Candidate).then_some(Msg::RequestVote(term)))
            }
        };
        o.set_timer(Timer::Next, wait);
        news.into_iter().for_each(|news| self.seat.peers().for_each(|peer| o.send(peer, news)));
    }

    fn reset_watchdog(&self, o: &mut Out<Self>) {
        if self.is_fixed {
            o.set_timer(Timer::Watchdog, pips(1000, 1000));
        }
    }
}

impl<const BUG: usize> Actor for Server<BUG> {
    type Msg = Msg;
    type State = State;
    type Timer = Timer;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let mut state = State { term: 1, office: Office::Follower, has_disk: true };
        let office = if usize::from(id) == 0 { Office::Leader } else { Office::Follower };
        self.take(&mut state, (1, office), o);
        state
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &Timer, o: &mut Out<Self>) {
        let state = state.to_mut();
        match (timer, state.office) {
            (Timer::Watchdog, _) => {
                state.office = Office::Retired;
                o.cancel_timer(Timer::Next);
            }
            (Timer::Next, Office::Leader) => self.take(state, (state.term, Office::Leader), o),
            (Timer::Next, _) => self.take(state, (state.term + 1, Office::Candidate), o),
        }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        match (msg, state.office) {
            // Each of these would have to be written to the disk.
            _ if !state.has_disk || state.office == Office::Retired => {}
            (Msg::DiskHangs, _) => state.has_disk = false,
            (Msg::RequestVote(term), _) if term > state.term => {
                self.take(state, (term, Office::Follower), o);
                o.send(src, Msg::Vote(term));
            }
            (Msg::Vote(term), Office::Candidate) if term == state.term => {
                self.take(state, (term, Office::Leader), o)
            }
            (Msg::Heartbeat(term), _) if term >= state.term => {
                self.take(state, (term, Office::Follower), o);
                o.send(src, Msg::Ack);
            }
            (Msg::Ack, Office::Leader) => self.reset_watchdog(o),
            _ => {}
        }
    }
}

impl<const BUG: usize> Election for Server<BUG> {
    type Params = Fixed;
    const ABOUT: About = ABOUT[BUG];
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;
    const TAKES_INPUTS: bool = BUG == HUNG_DISK;

    fn new(settings: &Fixed, seat: Seat) -> Self {
        Self { seat, is_fixed: settings.fixed }
    }

    fn role(state: &State) -> Role {
        match state.office {
            Office::Leader => Role::Leader,
            Office::Follower => Role::Subordinate,
            Office::Candidate | Office::Retired => Role::Undecided,
        }
    }

    fn inputs(&self, state: &State) -> Vec<Msg> {
        Vec::from_iter((state.office == Office::Leader && state.has_disk).then_some(Msg::DiskHangs))
    }

    fn properties() -> Vec<Property<State>> {
        vec![Property::eventually_always("a-leader-can-work", |view: &View<State>| {
            view.leaders()
                .any(|leader| leader.state.has_disk && view.serves(leader.seat.id().into()))
        })]
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        Synchrony::BoundedDelay(1, 10)
    }

    fn beyond(&self, state: &State) -> Option<String> {
        (state.term > 2).then(|| "term 2".to_owned())
    }
}
