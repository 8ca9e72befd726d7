//! Random protocols of the kind that people ship: on a complete network, with terms, storage, timers
//! with ranges, messages to oneself and addresses in states and messages.

use super::wild_actors::{Seed, dice};
use crate::{About, Algorithm, Channels, Election, Property, Role, Seat, Service, Topology, View};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

// The low bits of a seed say which of these a protocol has.
const COINS: u64 = 1;
const UNORDERED: u64 = 2;
/// A timer that is set again for ever.
const PERIODIC: u64 = 4;
/// A message of an old term is answered, and not just ignored.
const REFUSALS: u64 = 8;
const BOUNDARY: u64 = 16;
const SERVICE: u64 = 32;
/// In a few calls, a handler reads its seat or compares addresses.
pub(super) const ASYMMETRIC: u64 = 64;
/// In a few states, a message of an old term matters after all.
pub(super) const REVIVES: u64 = 128;
/// A condition reads the order of the seats, and one reads the messages in flight.
pub(super) const READS_SEATS: u64 = 256;
pub(crate) const READS_MESSAGES: u64 = 512;

/// A seed that begins with this byte also has storage to start with, a deadline, a condition that
/// records each view that it is shown, and perhaps conditions that read the links.
const PRODUCTION: u64 = 0xa5 << 56;
pub(super) const READS_LINKS: u64 = 1024;

pub(crate) fn production(seed: u64) -> u64 {
    seed << 8 >> 8 | PRODUCTION
}

fn is_production(seed: u64) -> bool {
    seed == production(seed)
}

thread_local! {
    /// A hash of each view that the recording condition has been shown.
    pub(in crate::check) static SHOWN: RefCell<BTreeSet<u64>> = RefCell::default();
}

/// For each node whether it is paused and serves, and which of its links work; if the seed lets
/// conditions read that.
fn connections(seed: u64, view: &View<State>) -> Vec<(bool, bool, Vec<bool>)> {
    let seats =
        0..if is_production(seed) && seed & READS_LINKS != 0 { view.nodes().count() } else { 0 };
    let links =
        |from| seats.clone().filter(|&to| to != from).map(|to| view.link_works(from, to)).collect();
    seats.clone().map(|seat| (view.is_paused(seat), view.serves(seat), links(seat))).collect()
}

pub(super) struct Server(u64, Seat);

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) struct State {
    term: u8,
    phase: u8,
    /// How many more times it may act of its own accord.
    fuel: u8,
    peer: Option<Id>,
    role: Role,
}

/// A term, a kind, and perhaps the address of a third node.
type Msg = (u8, u8, Option<Id>);

const REFUSAL: u8 = 2;

#[derive(Clone, Copy, Hash, PartialEq)]
enum Cause {
    Start,
    Message(u8, u8),
    Timer(u8),
    Coin(u8),
}

impl Server {
    fn has(&self, feature: u64) -> bool {
        self.0 & feature != 0
    }

    fn act(&self, state: &mut State, cause: Cause, others: [Option<Id>; 2], o: &mut Out<Self>) {
        let (&Self(seed, seat), [from, named]) = (self, others);
        let is = |a: Option<Id>| (a.is_some(), a == Some(seat.id()), a == state.peer, a == from);
        let seen = (seed, state.term, state.phase, state.fuel, state.role, cause);
        let seen = (seen, [from, named, state.peer].map(is), Self::service(&Seed(seed), seat));
        let is_biased = self.has(ASYMMETRIC) && dice(seen)(6) == 0;
        let mut roll =
            dice((seen, is_biased.then_some((seat.id() < from.unwrap_or(Id::from(1)),))));
        if let Cause::Message(term, kind) = cause {
            let revives = self.has(REVIVES) && roll(6) == 0;
            if term < state.term && !revives {
                let is_refused = self.has(REFUSALS) && kind != REFUSAL;
                from.filter(|_| is_refused)
                    .into_iter()
                    .for_each(|to| o.send(to, (state.term, REFUSAL, None)));
                return;
            } else if term == state.term && (kind == REFUSAL || roll(3) == 0) {
                return;
            }
            state.term = state.term.max(term);
        }
        if cause == Cause::Timer(1) && self.has(PERIODIC) {
            o.set_timer(1, Duration::from_millis(2)..Duration::from_millis(3 + roll(2)));
        }
        if cause != Cause::Start {
            state.phase = roll(2) as u8;
            state.peer = [state.peer, state.peer, from, named][roll(4) as usize];
            state.role = match roll(8) {
                0 | 1 => Role::Leader,
                2 | 3 => Role::Subordinate,
                _ => state.role,
            };
        }
        let Some(fuel) = state.fuel.checked_sub(1) else { return };
        state.fuel = fuel;
        state.term = 2.min(state.term + u8::from(matches!(cause, Cause::Timer(_))));
        for _ in 0..2 + roll(2) {
            let message = (state.term, roll(2) as u8, state.peer.filter(|_| roll(2) == 0));
            let least = 1 + roll(3);
            let pips = Duration::from_millis(least)..Duration::from_millis(least + 1 + roll(2));
            match if cause == Cause::Start && roll(2) == 0 { 4 } else { roll(9) } {
                0 if cause != Cause::Start => seat.peers().for_each(|to| o.send(to, message)),
                1 | 7 => from.or(state.peer).into_iter().for_each(|to| o.send(to, message)),
                2 => o.send(named.unwrap_or(seat.id()), message),
                3 => o.save((state.term, state.peer)),
                4 => o.set_timer(roll(2) as u8, pips),
                5 => o.cancel_timer(roll(2) as u8),
                6 if self.has(COINS) => o.choose_random("", vec![0, 1]),
                8 if cause != Cause::Start => seat.peers().for_each(|to| o.send(to, message)),
                _ => {}
            }
        }
    }
}

impl Actor for Server {
    type Msg = Msg;
    type State = State;
    type Timer = u8;
    type Random = u8;
    type Storage = (u8, Option<Id>);

    fn on_start(&self, _: Id, saved: &Option<Self::Storage>, o: &mut Out<Self>) -> State {
        let (term, peer) = saved.unwrap_or_default();
        let fuel = if self.1.n() < 3 && saved.is_none() { 3 } else { 2 };
        let mut state = State { term, phase: 0, fuel, peer, role: Role::Undecided };
        self.act(&mut state, Cause::Start, [None; 2], o);
        state
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, from: Id, message: Msg, o: &mut Out<Self>) {
        self.act(state.to_mut(), Cause::Message(message.0, message.1), [Some(from), message.2], o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &u8, o: &mut Out<Self>) {
        self.act(state.to_mut(), Cause::Timer(*timer), [None; 2], o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, option: &u8, o: &mut Out<Self>) {
        self.act(state.to_mut(), Cause::Coin(*option), [None; 2], o);
    }
}

/// A condition that is true of one view in `odds`, and reads all that the seed lets it.
fn rarely(seed: u64, odds: u64) -> impl Fn(&View<State>) -> bool + Send + Sync {
    move |view| {
        let own = |server: crate::Node<State>| {
            let State { term, phase, fuel, peer, role } = *server.state;
            (
                term,
                phase,
                fuel,
                role,
                server.up,
                peer.map(|peer| view.node(peer.into()).state.phase),
            )
        };
        let mut nodes: Vec<_> = view.nodes().map(own).collect();
        if seed & READS_SEATS == 0 {
            nodes.sort();
        }
        let messages =
            (seed & READS_MESSAGES != 0 && odds > 100).then(|| view.in_flight::<Msg>().count());
        match connections(seed, view) {
            links if links.is_empty() => dice((seed, odds, nodes, messages))(odds) == 0,
            links => dice((seed, odds, nodes, messages, links))(odds) == 0,
        }
    }
}

impl Election for Server {
    type Params = Seed;
    const ABOUT: About = About::new("server", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;
    const TAKES_INPUTS: bool = true;

    fn new(seed: &Seed, seat: Seat) -> Self {
        Self(seed.0, seat)
    }

    fn role(state: &State) -> Role {
        state.role
    }

    fn properties_for(&Seed(seed): &Seed) -> Vec<Property<State>> {
        let never = |odds| {
            let condition = rarely(seed, odds);
            move |view: &View<State>| !condition(view)
        };
        let mut properties = Property::standard();
        properties.extend([
            Property::AT_MOST_ONE_LIVE_LEADER,
            Property::STABLE_LEADER,
            Property::invariant("seldom-broken", never(300)),
            Property::invariant("often-broken", never(40)),
            Property::sometimes("seldom-seen", rarely(seed, 200)),
            Property::sometimes("often-seen", rarely(seed, 30)),
            Property::finally("good-end", never(8)),
            Property::eventually_always("good-for-good", never(9)),
        ]);
        if is_production(seed) {
            let limit = Duration::from_millis(1 + dice(seed)(6));
            properties.push(Property::within("good-in-time", limit, never(2)));
            properties.push(Property::invariant("recorded", move |view| {
                let nodes = Vec::from_iter(view.nodes().map(|node| (*node.state, node.up)));
                let hash = dice((nodes, connections(seed, view)))(u64::MAX);
                SHOWN.with_borrow_mut(|shown| shown.insert(hash));
                true
            }));
        }
        properties
    }

    fn inputs(&self, state: &State) -> Vec<Msg> {
        (0..state.phase + u8::from(state.role == Role::Leader))
            .map(|kind| (state.term, kind, None))
            .collect()
    }

    fn first_storage(&self) -> Option<Self::Storage> {
        (is_production(self.0) && self.0 >> 21 & 1 == 1).then_some((1, None))
    }

    fn service(seed: &Seed, seat: Seat) -> Option<Service> {
        let kind = [Service::Reliable, Service::Fallible][dice(seed.0)(2) as usize];
        (seed.0 & SERVICE != 0 && seed.0 >> 20 & 1 == 0 && seat.id() == Id::from(0)).then_some(kind)
    }

    fn channels(seed: &Seed) -> Channels {
        if seed.0 & UNORDERED == 0 { Channels::Fifo } else { Channels::Unordered }
    }

    fn beyond(&self, state: &State) -> Option<String> {
        (self.has(BOUNDARY) && state.term == 2 && state.phase == 1).then(|| "term 2".to_owned())
    }
}

pub(crate) fn server(seed: u64) -> Algorithm {
    Algorithm::of::<Server>().param("seed", seed)
}
