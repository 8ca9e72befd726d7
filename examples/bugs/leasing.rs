//! A small election by a lease, with three bugs. Each is where `self.has` names it.
//!
//! Seat 0 is a store. A client that knows of no live lease asks it to swap the record, and any other
//! only reads it. Each bug needs a `--fault partition`, which keeps the leader from renewing.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property, Role, Seat, Service, Synchrony, Topology};
use std::borrow::Cow;

pub const OWN_LEASE: usize = 0;
pub const LEADS_ON: usize = 1;
pub const EARLY_RELEASE: usize = 2;

const ABOUT: [About; 3] = [
    About::new("own-lease", "a client judges expiry by its own lease length")
        .source("kubernetes/kubernetes 47671"),
    About::new("leads-on", "a leader whose renewal failed goes on leading")
        .source("kubernetes/kubernetes 44887"),
    About::new("early-release", "a leader releases the lease before it stops leading")
        .source("vmware/pinniped 800"),
];

const STORE: usize = 0;
const RETRY: u64 = 2000;
/// How long a client waits for the store to confirm a release.
const CALL_TIMEOUT: u64 = 100;

pub struct Client<const BUG: usize> {
    lease: u64,
    is_fixed: bool,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Record {
    version: u32,
    /// The holder, and the length of its lease.
    holder: Option<(Id, u64)>,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    Store(Record),
    Client { seen: u32, office: Office },
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Office {
    Candidate,
    Standby,
    Leading,
    /// It still leads, and waits for the store to confirm its release.
    Releasing,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    Get,
    Acquire { version: u32, lease: u64 },
    Release { version: u32 },
    Is(Record),
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    Retry,
    /// The end of a leader's time to renew, of a standby's wait, or of a release.
    Deadline,
}

impl<const BUG: usize> Client<BUG> {
    fn has(&self, bug: usize) -> bool {
        bug == BUG && !self.is_fixed
    }

    fn attempt(&self, version: u32, office: Office, o: &mut Out<Self>) {
        let request = match office {
            Office::Candidate | Office::Leading => Msg::Acquire { version, lease: self.lease },
            Office::Standby | Office::Releasing => Msg::Get,
        };
        o.send(Id::from(STORE), request);
        o.set_timer(Timer::Retry, pips(RETRY, RETRY));
    }

    fn wait(length: u64, office: Office, o: &mut Out<Self>) -> Office {
        o.set_timer(Timer::Deadline, pips(length, length));
        office
    }

    fn serve(record: &mut Record, client: Id, request: Msg) {
        let holder = match request {
            Msg::Acquire { version, lease } if version == record.version => Some((client, lease)),
            Msg::Release { version } if version == record.version => None,
            _ => return,
        };
        *record = Record { version: record.version + 1, holder };
    }

    /// What a client becomes when it sees a new version of the record.
    fn observe(&self, id: Id, record: Record, o: &mut Out<Self>) -> Office {
        match record.holder {
            Some((holder, lease)) if holder == id => Self::wait(lease * 2 / 3, Office::Leading, o),
            Some(_) if self.has(OWN_LEASE) => Self::wait(self.lease, Office::Standby, o),
            Some((_, lease)) => Self::wait(lease, Office::Standby, o),
            None => {
                o.cancel_timer(Timer::Deadline);
                o.send(
                    Id::from(STORE),
                    Msg::Acquire { version: record.version, lease: self.lease },
                );
                Office::Candidate
            }
        }
    }
}

impl<const BUG: usize> Actor for Client<BUG> {
    type Msg = Msg;
    type State = State;
    type Timer = Timer;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if usize::from(id) == STORE {
            return State::Store(Record { version: 0, holder: None });
        }
        self.attempt(0, Office::Candidate, o);
        State::Client { seen: 0, office: Office::Candidate }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &Timer, o: &mut Out<Self>) {
        let State::Client { seen, office } = state.to_mut() else { return };
        if *timer == Timer::Retry {
            return self.attempt(*seen, *office, o);
        }
        if BUG == EARLY_RELEASE && *office == Office::Leading {
            o.send(Id::from(STORE), Msg::Release { version: *seen });
        }
        *office = match *office {
            Office::Leading if self.has(LEADS_ON) => Office::Leading,
            Office::Leading if self.has(EARLY_RELEASE) => {
                Self::wait(CALL_TIMEOUT, Office::Releasing, o)
            }
            _ => Office::Candidate,
        };
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        match (state.to_mut(), msg) {
            (State::Store(record), _) => {
                let before = *record;
                Self::serve(record, src, msg);
                // A client must not take an old grant of its own for a renewal.
                let is_own = record.holder.is_some_and(|(holder, _)| holder == src);
                if *record != before || !is_own {
                    o.send(src, Msg::Is(*record));
                }
            }
            (State::Client { seen, office }, Msg::Is(record)) if record.version > *seen => {
                (*seen, *office) = (record.version, self.observe(id, record, o));
            }
            _ => {}
        }
    }
}

impl<const BUG: usize> Election for Client<BUG> {
    type Params = Fixed;
    const ABOUT: About = ABOUT[BUG];
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(&Fixed { fixed: is_fixed }: &Fixed, seat: Seat) -> Self {
        let is_long = BUG == OWN_LEASE && usize::from(seat.id()) == 1;
        Self { lease: if is_long { 15_000 } else { 6000 }, is_fixed }
    }

    fn service(_: &Fixed, seat: Seat) -> Option<Service> {
        (usize::from(seat.id()) == STORE).then_some(Service::Reliable)
    }

    fn role(state: &State) -> Role {
        match state {
            State::Client { office: Office::Candidate, .. } => Role::Undecided,
            State::Client { office: Office::Leading | Office::Releasing, .. } => Role::Leader,
            _ => Role::Subordinate,
        }
    }

    fn properties() -> Vec<Property<State>> {
        vec![Property::AT_MOST_ONE_LIVE_LEADER]
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        Synchrony::BoundedDelay(1, 10)
    }

    fn beyond(&self, state: &State) -> Option<String> {
        let State::Store(record) = state else { return None };
        let last = if BUG == EARLY_RELEASE { 3 } else { 2 };
        (record.version > last).then(|| format!("version {last}"))
    }
}
