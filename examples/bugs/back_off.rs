//! A livelock with rising terms. The winner of a vote needs a second to publish its state, and only
//! then leads. The others keep calling elections meanwhile, each at a random time within a window
//! that widens with every attempt. Wide enough windows would give some winner its second.
//!
//! The bug is that a node narrows its window again as soon as it wins a vote.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Election, Property, Role, Seat, Synchrony, Topology};
use std::borrow::Cow;
use std::collections::BTreeSet;

const PUBLICATION: u64 = 1000;
const WINDOW_STEP: u64 = 100;
const WIDEST_WINDOW: u64 = 10_000;

pub struct Node {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct State {
    term: u32,
    /// The longest wait for its next election.
    window: u64,
    phase: Phase,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
enum Phase {
    Waiting,
    Counting(BTreeSet<Id>),
    Publishing,
    Leading,
    Following,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    RequestVote(u32),
    Vote(u32),
    Published(u32),
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Timeout;

impl Actor for Node {
    type Msg = Msg;
    type State = State;
    type Timer = Timeout;
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        o.set_timer(Timeout, pips(1, WINDOW_STEP));
        State { term: 0, window: WINDOW_STEP, phase: Phase::Waiting }
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, _: &Timeout, o: &mut Out<Self>) {
        let state = state.to_mut();
        let news = if state.phase == Phase::Publishing {
            (state.phase, state.window) = (Phase::Leading, WINDOW_STEP);
            Msg::Published(state.term)
        } else {
            state.term += 1;
            state.window = WIDEST_WINDOW.min(state.window + WINDOW_STEP);
            state.phase = Phase::Counting([id].into());
            o.set_timer(Timeout, pips(1, state.window));
            Msg::RequestVote(state.term)
        };
        self.seat.peers().for_each(|peer| o.send(peer, news));
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let State { term: own, window, phase } = state.to_mut();
        match (msg, &mut *phase) {
            (Msg::RequestVote(term), _) if term > *own => {
                if !matches!(phase, Phase::Waiting | Phase::Counting(_)) {
                    o.set_timer(Timeout, pips(1, *window));
                }
                (*own, *phase) = (term, Phase::Waiting);
                o.send(src, Msg::Vote(term));
            }
            (Msg::Vote(term), Phase::Counting(voters)) if term == *own => {
                voters.insert(src);
                if 2 * voters.len() > self.seat.n() {
                    *phase = Phase::Publishing;
                    *window = if self.is_fixed { *window } else { WINDOW_STEP };
                    o.set_timer(Timeout, pips(PUBLICATION, PUBLICATION));
                }
            }
            (Msg::Published(term), _) if term >= *own => {
                (*own, *window, *phase) = (term, WINDOW_STEP, Phase::Following);
                o.cancel_timer(Timeout);
            }
            _ => {}
        }
    }
}

impl Election for Node {
    type Params = Fixed;
    const ABOUT: About = About::new("early-reset", "the back-off is reset before a winner leads")
        .source("elastic/elasticsearch 97909");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Fixed, seat: Seat) -> Self {
        Self { seat, is_fixed: settings.fixed }
    }

    fn role(state: &State) -> Role {
        match state.phase {
            Phase::Leading => Role::Leader,
            Phase::Following => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    fn properties() -> Vec<Property<State>> {
        vec![Property::STABLE_LEADER]
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        Synchrony::BoundedDelay(1, 10)
    }

    fn beyond(&self, state: &State) -> Option<String> {
        (state.term > 1).then(|| "term 1".to_owned())
    }
}
