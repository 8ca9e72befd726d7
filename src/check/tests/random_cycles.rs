//! Random protocols whose nodes go round in cycles within a term, so that many of their moves are
//! silent or reversible. Some of their conditions record what they are shown.

use super::wild_actors::{Seed, dice};
use crate::{About, Algorithm, Channels, Election, Node, Property, Role, Seat, Topology, View};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

// The low bits of a seed say which of these a protocol has.
const COINS: u64 = 1;
const UNORDERED: u64 = 2;
/// The second term lies beyond the boundary, in one phase or in all.
const BOUNDARY: u64 = 4;
const WHOLE_TERM: u64 = 8;
/// A node remembers an address, and sends to it.
const ADDRESSES: u64 = 16;
/// One seat alone starts with a timer.
const ONE_STARTS: u64 = 32;
/// A message of an old term is answered.
const REFUSALS: u64 = 64;

/// A node that a condition has read: its seat, its state as numbers, and whether it is up.
type Read = (usize, [u8; 3], Option<Id>, bool);

thread_local! {
    /// What the recording conditions have read on this thread, in each state that they were shown.
    pub(super) static SHOWN: RefCell<BTreeSet<Vec<Read>>> = const { RefCell::new(BTreeSet::new()) };
}

/// The ways in which a recording condition reads. Each has a `sometimes` that is never satisfied,
/// and an invariant that is never broken.
pub(super) const READERS: [[&str; 2]; 5] = [
    ["seeks-all", "keeps-all"],
    ["seeks-leaders", "keeps-leaders"],
    ["seeks-next", "keeps-next"],
    ["seeks-serving", "keeps-serving"],
    ["seeks-links", "keeps-links"],
];

pub(super) struct Cycler(u64, Seat);

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) struct State {
    term: u8,
    phase: u8,
    peer: Option<Id>,
    leads: bool,
}

/// A term and a kind.
type Msg = (u8, u8);

const REFUSAL: u8 = 2;
const INPUT: u8 = 3;

#[derive(Clone, Copy, Hash, PartialEq)]
enum Cause {
    Message(Msg),
    Timer,
    Coin(u8),
}

impl Cycler {
    fn has(&self, feature: u64) -> bool {
        self.0 & feature != 0
    }

    fn set_timer(o: &mut Out<Self>) {
        o.set_timer((), Duration::from_millis(2)..Duration::from_millis(3));
    }

    fn act(&self, state: &mut State, cause: Cause, from: Option<Id>, o: &mut Out<Self>) {
        let State { term, phase, peer, leads } = *state;
        let mut roll = dice((self.0, term, phase, leads, peer.is_some(), peer == from, cause));
        let answer =
            |message, o: &mut Out<Self>| from.into_iter().for_each(|to| o.send(to, message));
        match cause {
            Cause::Message((_, INPUT)) | Cause::Timer | Cause::Coin(_) => {}
            Cause::Message((old, kind)) if old < term => {
                if self.has(REFUSALS) && kind != REFUSAL {
                    answer((term, REFUSAL), o);
                }
                return;
            }
            Cause::Message((new, _)) if new > term => state.term = new,
            Cause::Message((_, kind)) if kind == REFUSAL || roll(4) == 0 => return,
            Cause::Message(_) => {}
        }
        state.phase = roll(3) as u8;
        state.leads = [state.leads, false, false, true][roll(4) as usize];
        state.term = state.term.max(u8::from(roll(5) == 0));
        if self.has(ADDRESSES) && roll(3) == 0 {
            state.peer = from.filter(|&from| from != self.1.id());
        }
        if cause == Cause::Timer && roll(3) > 0 {
            Self::set_timer(o);
        }
        for _ in 0..2 {
            let message = (state.term, (roll(3) / 2) as u8);
            match roll(10) {
                0 | 1 if from.is_none() => self.1.peers().for_each(|to| o.send(to, message)),
                0..=2 => answer(message, o),
                3 => state.peer.into_iter().for_each(|to| o.send(to, message)),
                4 | 5 => o.save((state.term, state.phase % 2)),
                6 => Self::set_timer(o),
                7 if self.has(COINS) => o.choose_random("", vec![0, 1]),
                8 if roll(2) == 0 => self.1.peers().for_each(|to| o.send(to, message)),
                _ => {}
            }
        }
    }
}

impl Actor for Cycler {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = u8;
    type Storage = (u8, u8);

    fn on_start(&self, id: Id, saved: &Option<(u8, u8)>, o: &mut Out<Self>) -> State {
        let ((term, phase), mut roll) = (saved.unwrap_or_default(), dice((self.0, saved)));
        if !self.has(ONE_STARTS) || id == Id::from(0) {
            Self::set_timer(o);
        }
        if roll(6) == 0 {
            o.save((term, 1));
        }
        if roll(6) == 0 {
            self.1.peers().for_each(|to| o.send(to, (term, 0)));
        }
        State { term, phase, peer: None, leads: false }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, from: Id, message: Msg, o: &mut Out<Self>) {
        self.act(state.to_mut(), Cause::Message(message), Some(from), o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, _: &(), o: &mut Out<Self>) {
        self.act(state.to_mut(), Cause::Timer, None, o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, option: &u8, o: &mut Out<Self>) {
        self.act(state.to_mut(), Cause::Coin(*option), None, o);
    }
}

/// What one of the [`READERS`] reads.
fn read(reader: usize, view: &View<State>) -> Vec<Read> {
    let seat = |node: &Node<State>| usize::from(node.seat.id());
    let nodes: Vec<_> = match reader {
        0 => view.nodes().collect(),
        1 => view.leaders().collect(),
        2 => view
            .leaders()
            .take(1)
            .map(|leader| view.node((seat(&leader) + 1) % leader.seat.n()))
            .collect(),
        3 => view.leaders().filter(|leader| view.serves(seat(leader))).collect(),
        _ => view.leaders().filter(|_| view.link_works(0, 1)).collect(),
    };
    let spelled = |node: &Node<State>| {
        let State { term, phase, peer, leads } = *node.state;
        (seat(node), [term, phase, leads.into()], peer, node.up)
    };
    nodes.iter().map(spelled).collect()
}

impl Election for Cycler {
    type Params = Seed;
    const ABOUT: About = About::new("cycler", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;
    const TAKES_INPUTS: bool = true;

    fn new(seed: &Seed, seat: Seat) -> Self {
        Self(seed.0, seat)
    }

    fn role(state: &State) -> Role {
        if state.leads { Role::Leader } else { Role::Undecided }
    }

    fn inputs(&self, state: &State) -> Vec<Msg> {
        Vec::from_iter((state.phase != 1).then_some((0, INPUT)))
    }

    fn properties_for(&Seed(seed): &Seed) -> Vec<Property<State>> {
        let rarely = move |reader, odds| {
            move |view: &View<State>| dice((seed, read(reader, view)))(odds) == 0
        };
        let mut properties = vec![
            Property::invariant("seldom-broken", move |view| !rarely(0, 150)(view)),
            Property::invariant("leaders-agree", move |view| !rarely(1, 40)(view)),
            Property::invariant("no-link-fails", |view| {
                view.leaders().count() < 2 || view.link_works(1, 0)
            }),
            Property::invariant("few-in-flight", |view| view.in_flight::<Msg>().count() < 3),
            Property::sometimes("seldom-seen", rarely(2, 15)),
        ];
        for (reader, [sought, kept]) in READERS.into_iter().enumerate() {
            let record = move |view: &View<State>| {
                SHOWN.with_borrow_mut(|shown| shown.insert(read(reader, view)));
                true
            };
            properties.push(Property::sometimes(sought, move |view| !record(view)));
            properties.push(Property::invariant(kept, record));
        }
        properties
    }

    fn channels(seed: &Seed) -> Channels {
        if seed.0 & UNORDERED == 0 { Channels::Fifo } else { Channels::Unordered }
    }

    fn beyond(&self, state: &State) -> Option<String> {
        let is_beyond = state.term == 1 && (self.has(WHOLE_TERM) || state.phase == 2);
        (self.has(BOUNDARY) && is_beyond).then(|| format!("phase {}", state.phase))
    }
}

pub(super) fn cycler(seed: u64) -> Algorithm {
    Algorithm::for_search::<Cycler>().param("seed", seed)
}
