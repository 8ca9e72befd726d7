//! Election by a lease, as the `leaderelection` package of Kubernetes' client-go does it. Seat 0 is
//! a store that holds one record, and swaps it only for a client that names its present version.
//!
//! A client that does not lead reads the record every `retry` to 2.2 times `retry` ms, at random.
//! It writes its own name there if the record is empty, is its own, or has not changed for `lease`
//! ms by its own clock. A leader waits `retry` ms after each write, and then tries to write again
//! every `retry` ms. It stops leading after `renew` ms without success, and no sooner, even if it
//! has read a rival's name.
//!
//! Assumes a store that does not fail, and clocks that run at about the same rate. It departs from
//! client-go in these ways:
//!
//! - A client that has lost the lease stands by instead of exiting.
//! - A request that gets no answer does not hold up the next attempt.
//! - A new leader does not renew at once. That write would only repeat the first, a round trip later.
//! - A rival sees every write as a change. Client-go compares times in whole seconds.
//!
//! A lease alone does not keep a deposed leader from acting. With `writes`, a leader also sends the
//! store a write of its own data each time that it tries to renew. With `fencing`, that write carries a
//! fencing token, the version at which the leader last took or renewed the lease. The store refuses a
//! token from before the present holder took over. Client-go leaves both to the application.
//!
//! Versions are unbounded, so a search stops after the one that `versions` names.

use super::super::parts::settings::{Count, Pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Given, Parameter, Params, Property};
use hustings::{Role, Seat, Service, Synchrony, Topology};
use std::borrow::Cow;

const STORE: usize = 0;

/// The store or one client of `lease`.
pub struct Lease(Settings);

/// What the store holds.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Record {
    version: u32,
    holder: Option<Id>,
}

/// What the store knows of the leaders' data.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Data {
    /// The least token that it accepts.
    fence: u32,
    /// Whether it has accepted a write from a client that no longer held the lease. Only the property reads this.
    is_stale: bool,
}

/// What a seat keeps.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    Store(Record, Data),
    /// A client, with the last version that it has seen and whose that is.
    Client {
        seen: u32,
        holder: Holder,
        office: Office,
        /// Its fencing token, if there is fencing.
        token: u32,
    },
}

/// Who holds the lease, as far as a client knows.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Holder {
    Nobody,
    Itself,
    Rival,
    /// A rival whose lease ran out after the present attempt began, which is too late for that one.
    Lapsed,
}

/// What a client is.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Office {
    Candidate,
    Leading,
    /// It leads, and its deadline for a renewal is running.
    Renewing,
}

/// The requests to the store, each with its answers.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    Get,
    Is(Record),
    /// If this is the version, make the sender the holder.
    Swap(u32),
    /// The new version.
    Swapped(u32),
    Conflict,
    /// A write of data, with its fencing token.
    Write(u32),
}

/// A client's timers.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    Retry,
    RenewDeadline,
    LeaseExpiry,
}

impl Lease {
    /// Asks the store, and sets the time of the next attempt.
    fn attempt(&self, office: Office, request: Msg, o: &mut Out<Self>) {
        let wait = if office == Office::Candidate { self.0.jittered } else { self.0.retry };
        o.send(Id::from(STORE), request);
        o.set_timer(Timer::Retry, wait.range());
    }

    fn serve(&self, record: &mut Record, data: &mut Data, client: Id, request: Msg) -> Option<Msg> {
        let is_holder = record.holder == Some(client);
        Some(match request {
            Msg::Swap(version) if version == record.version => {
                *record = Record { version: version + 1, holder: Some(client) };
                if self.0.fencing && !is_holder {
                    data.fence = record.version;
                }
                Msg::Swapped(record.version)
            }
            Msg::Swap(_) => Msg::Conflict,
            Msg::Write(token) => {
                data.is_stale |= token >= data.fence && !is_holder;
                return None;
            }
            _ => Msg::Is(*record),
        })
    }
}

impl Actor for Lease {
    type Msg = Msg;
    type State = State;
    type Timer = Timer;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if usize::from(id) == STORE {
            return State::Store(Record { version: 0, holder: None }, Data::default());
        }
        self.attempt(Office::Candidate, Msg::Get, o);
        State::Client { seen: 0, holder: Holder::Nobody, office: Office::Candidate, token: 0 }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &Timer, o: &mut Out<Self>) {
        let State::Client { seen, holder, office, token } = state.to_mut() else { return };
        match timer {
            Timer::RenewDeadline => *office = Office::Candidate,
            Timer::LeaseExpiry => *holder = Holder::Lapsed,
            Timer::Retry => {
                if *holder == Holder::Lapsed {
                    *holder = Holder::Nobody;
                }
                if *office == Office::Leading {
                    *office = Office::Renewing;
                    o.set_timer(Timer::RenewDeadline, self.0.renew.range());
                }
                if *office == Office::Renewing && self.0.writes {
                    o.send(Id::from(STORE), Msg::Write(*token));
                }
                // A leader writes without reading first, and reads only after a conflict.
                let writes = (*office, *holder) == (Office::Renewing, Holder::Itself);
                self.attempt(*office, if writes { Msg::Swap(*seen) } else { Msg::Get }, o);
            }
        }
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let (seen, holder, office, token) = match state.to_mut() {
            State::Store(record, data) => {
                return self
                    .serve(record, data, src, msg)
                    .into_iter()
                    .for_each(|answer| o.send(src, answer));
            }
            State::Client { seen, holder, office, token } => (seen, holder, office, token),
        };
        match msg {
            Msg::Is(record) if record.version > *seen && record.holder != Some(id) => {
                (*seen, *holder) = (record.version, Holder::Rival);
                o.set_timer(Timer::LeaseExpiry, self.0.lease.range());
            }
            Msg::Is(record) if record.version >= *seen => {
                if record.holder == Some(id) {
                    (*seen, *holder) = (record.version, Holder::Itself);
                    o.cancel_timer(Timer::LeaseExpiry);
                }
                if matches!(holder, Holder::Nobody | Holder::Itself) {
                    o.send(src, Msg::Swap(record.version));
                }
            }
            Msg::Swapped(version) if version >= *seen => {
                (*seen, *holder, *office) = (version, Holder::Itself, Office::Leading);
                *token = if self.0.fencing { version } else { 0 };
                o.cancel_timer(Timer::RenewDeadline);
                o.cancel_timer(Timer::LeaseExpiry);
                o.set_timer(Timer::Retry, self.0.retry.range());
            }
            Msg::Conflict if *office == Office::Renewing => o.send(src, Msg::Get),
            _ => {}
        }
    }
}

impl Election for Lease {
    type Params = Settings;
    const ABOUT: About =
        About::new("lease", "clients compete for a record in a store by compare-and-swap")
            .source("Kubernetes, the leaderelection package of client-go")
            .assumes("node 0 is a store that does not fail; clocks run at about the same rate");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Settings, _: Seat) -> Self {
        Self(*settings)
    }

    fn service(_: &Settings, seat: Seat) -> Option<Service> {
        (usize::from(seat.id()) == STORE).then_some(Service::Reliable)
    }

    fn role(state: &State) -> Role {
        match state {
            State::Client { office: Office::Leading | Office::Renewing, .. } => Role::Leader,
            State::Client { holder: Holder::Rival, .. } => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    /// Fencing is for where two clients may lead at once, so with writes that is not asked.
    fn properties_for(settings: &Settings) -> Vec<Property<State>> {
        let no_stale_write = Property::invariant("no-write-by-deposed-leader", |view| {
            !matches!(view.node(STORE).state, State::Store(_, Data { is_stale: true, .. }))
        });
        vec![if settings.writes { no_stale_write } else { Property::AT_MOST_ONE_LIVE_LEADER }]
    }

    fn synchrony(_: &Settings) -> Synchrony {
        Synchrony::BoundedDelay(1, 10)
    }

    fn beyond(&self, state: &State) -> Option<String> {
        let State::Store(record, _) = state else { return None };
        (record.version > self.0.versions).then(|| format!("version {}", self.0.versions))
    }
}

/// The parameters of `lease`.
#[derive(Clone, Copy)]
pub struct Settings {
    lease: Pips,
    renew: Pips,
    retry: Pips,
    /// The wait between the attempts of a client that does not lead.
    jittered: Pips,
    versions: u32,
    writes: bool,
    fencing: bool,
}

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[
        Parameter::new(
            "lease",
            "15000",
            "how long a client waits for the record to change before \
            it takes over, in ms",
        ),
        Parameter::new(
            "renew",
            "10000",
            "how long a leader tries to renew before it steps down, in ms",
        ),
        Parameter::new("retry", "2000", "the time between attempts, before jitter, in ms"),
        Parameter::new(
            "versions",
            "3",
            "the last version of the record that a search explores; at least 1",
        ),
        Parameter::new("writes", "off", "if on, a leader also writes data to the store"),
        Parameter::new(
            "fencing",
            "off",
            "if on, a leader writes data with a fencing token, which \
            the store checks",
        ),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        let (lease, retry) = (given.get::<Pips>("lease")?, given.get::<Pips>("retry")?);
        // The record holds the lease in whole seconds. One under a second is a scaled-down model.
        let as_recorded = |pips: u64| if pips < 1000 { pips } else { pips - pips % 1000 };
        let fencing = given.value("fencing")?;
        Ok(Self {
            fencing,
            writes: given.value::<bool>("writes")? || fencing,
            lease: Pips::between(as_recorded(lease.least), as_recorded(lease.most())),
            renew: given.get("renew")?,
            retry,
            // Client-go adds up to its JitterFactor, 1.2, times the period.
            jittered: Pips::between(retry.least, retry.most() * 11 / 5),
            versions: given.get::<Count>("versions")?.0,
        })
    }
}
