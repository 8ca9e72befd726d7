//! A small election by majority, in terms, with eight bugs. Each is where `self.has` names it.
//!
//! The first five give a term two leaders. The last three leave a cluster without one. They start
//! from the state that their report describes, in which seat 2 was the leader and is `--dead`.

use crate::{Fixed, pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Channels, Election, Property, Role, Seat, Synchrony, Topology, View};
use std::borrow::Cow;
use std::collections::HashSet;

pub const UNSAVED_VOTE: usize = 0;
pub const CLEARED_VOTE: usize = 1;
pub const STALE_VOTE: usize = 2;
pub const REPEATED_VOTE: usize = 3;
pub const STEP_DOWN: usize = 4;
pub const SILENT_PREVOTE: usize = 5;
pub const SILENT_LEARNER: usize = 6;
pub const STALE_HEARTBEAT: usize = 7;

const ABOUT: [About; 8] = [
    About::new("unsaved-vote", "a vote is not saved").source("seaweedfs/raft 9"),
    About::new("cleared-vote", "news of a leader clears the vote").source("camunda/camunda 5356"),
    About::new("stale-vote", "a vote of an earlier term counts")
        .source("andreev-io/little-raft 44"),
    About::new("repeated-vote", "votes are counted, not voters")
        .source("butaneprotocol/oracles 18"),
    About::new("step-down", "a leader that is asked to step down forgets its vote")
        .source("nats-io/nats-server 7698"),
    About::new("silent-prevote", "a pre-vote of a lower term gets no answer")
        .source("etcd-io/etcd 8501"),
    About::new("silent-learner", "a learner does not vote").source("etcd-io/etcd 10998"),
    About::new("stale-heartbeat", "an old term's heartbeat delays the election")
        .source("butaneprotocol/oracles 32"),
];

type Term = u32;

pub struct Server<const BUG: usize> {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct State {
    term: Term,
    vote: Option<Id>,
    office: Office,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
enum Office {
    Waiting,
    Following,
    PreCandidate(Vec<Id>),
    Candidate(Vec<Id>),
    Leader,
    /// It has led in this term.
    Resigned,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    RequestPreVote(Term),
    PreVote(Term),
    RequestVote(Term),
    Vote(Term),
    Heartbeat(Term),
    Outdated(Term),
    /// An operator's order, which is an input.
    StepDown,
}

/// The next heartbeat of a leader, and the next election of any other server.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Timeout;

impl<const BUG: usize> Server<BUG> {
    const IS_LIVENESS: bool = BUG >= SILENT_PREVOTE;
    const ASKS_FIRST: bool = matches!(BUG, SILENT_PREVOTE | SILENT_LEARNER);

    fn has(&self, bug: usize) -> bool {
        bug == BUG && !self.is_fixed
    }

    /// It has been promoted, and the entry that says so has not reached it.
    fn thinks_it_is_a_learner(&self) -> bool {
        BUG == SILENT_LEARNER && usize::from(self.seat.id()) == 1
    }

    fn would_vote_for(&self, candidate: Id) -> bool {
        let log = |id: Id| usize::from(BUG == SILENT_PREVOTE && usize::from(id) == 1);
        let abstains = self.has(SILENT_LEARNER) && self.thinks_it_is_a_learner();
        log(candidate) >= log(self.seat.id()) && !abstains
    }

    fn save(&self, state: &State, o: &mut Out<Self>) {
        o.save((state.term, state.vote.filter(|_| !self.has(UNSAVED_VOTE))));
    }

    fn put_off_election(&self, o: &mut Out<Self>) {
        if !self.thinks_it_is_a_learner() {
            o.set_timer(Timeout, pips(5, 7));
        }
    }

    fn broadcast(&self, msg: Msg, o: &mut Out<Self>) {
        self.seat.peers().for_each(|peer| o.send(peer, msg));
    }

    fn lead(&self, state: &mut State, o: &mut Out<Self>) {
        state.office = Office::Leader;
        self.broadcast(Msg::Heartbeat(state.term), o);
        o.set_timer(Timeout, pips(2, 2));
    }

    fn become_candidate(&self, state: &mut State, o: &mut Out<Self>) {
        let vote = Some(self.seat.id());
        *state = State { term: state.term + 1, vote, office: Office::Candidate(Vec::new()) };
        self.save(state, o);
        self.put_off_election(o);
        self.broadcast(Msg::RequestVote(state.term), o);
        self.count(state, self.seat.id(), o);
    }

    fn count(&self, state: &mut State, voter: Id, o: &mut Out<Self>) {
        let (Office::PreCandidate(votes) | Office::Candidate(votes)) = &mut state.office else {
            return;
        };
        if !votes.contains(&voter) || self.has(REPEATED_VOTE) {
            votes.push(voter);
            votes.sort();
        }
        match (2 * votes.len() > self.seat.n(), &state.office) {
            (true, Office::PreCandidate(_)) => self.become_candidate(state, o),
            (true, _) => self.lead(state, o),
            (false, _) => {}
        }
    }
}

impl<const BUG: usize> Actor for Server<BUG> {
    type Msg = Msg;
    type State = State;
    type Timer = Timeout;
    type Random = ();
    type Storage = (Term, Option<Id>);

    fn on_start(&self, id: Id, saved: &Option<Self::Storage>, o: &mut Out<Self>) -> State {
        let first_term = match (BUG, usize::from(id)) {
            (SILENT_PREVOTE, 0) => 3,
            (STALE_HEARTBEAT, 1) => 2,
            _ => Term::from(Self::IS_LIVENESS),
        };
        let (term, vote) = saved.unwrap_or((first_term, None));
        let mut state = State { term, vote, office: Office::Waiting };
        self.put_off_election(o);
        if (BUG, usize::from(id), *saved) == (STALE_HEARTBEAT, 0, None) {
            self.lead(&mut state, o);
        }
        state
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, _: &Timeout, o: &mut Out<Self>) {
        let state = state.to_mut();
        if state.office == Office::Leader {
            self.lead(state, o);
        } else if Self::ASKS_FIRST {
            state.office = Office::PreCandidate(Vec::new());
            self.put_off_election(o);
            self.broadcast(Msg::RequestPreVote(state.term + 1), o);
            self.count(state, id, o);
        } else {
            self.become_candidate(state, o);
        }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        if let Msg::RequestVote(term) | Msg::Heartbeat(term) | Msg::Outdated(term) = msg
            && term > state.term
        {
            *state = State { term, vote: None, office: Office::Waiting };
            self.save(state, o);
            self.put_off_election(o);
        }
        let own = state.term;
        match (msg, &state.office) {
            (Msg::RequestPreVote(term), _) if term <= own && !self.has(SILENT_PREVOTE) => {
                o.send(src, Msg::Outdated(own));
            }
            (Msg::RequestPreVote(term), _) if term > own && self.would_vote_for(src) => {
                o.send(src, Msg::PreVote(term));
            }
            (Msg::PreVote(term), Office::PreCandidate(_)) if term == own + 1 => {
                self.count(state, src, o);
            }
            (Msg::RequestVote(term), _)
                if term == own && state.vote.is_none() && self.would_vote_for(src) =>
            {
                state.vote = Some(src);
                self.save(state, o);
                o.send(src, Msg::Vote(term));
            }
            (Msg::Vote(term), Office::Candidate(_)) if term == own || self.has(STALE_VOTE) => {
                self.count(state, src, o);
            }
            (Msg::StepDown, _) => {
                state.office = Office::Resigned;
                state.vote = state.vote.filter(|_| !self.has(STEP_DOWN));
            }
            (Msg::Heartbeat(term), _) if term == own => {
                state.office = Office::Following;
                state.vote = state.vote.filter(|_| !self.has(CLEARED_VOTE));
                self.put_off_election(o);
            }
            (Msg::Heartbeat(_), _) if self.has(STALE_HEARTBEAT) => self.put_off_election(o),
            _ => {}
        }
    }
}

impl<const BUG: usize> Election for Server<BUG> {
    type Params = Fixed;
    const ABOUT: About = ABOUT[BUG];
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;
    const TAKES_INPUTS: bool = BUG == STEP_DOWN;

    fn new(settings: &Fixed, seat: Seat) -> Self {
        Self { seat, is_fixed: settings.fixed }
    }

    fn role(state: &State) -> Role {
        match state.office {
            Office::Leader => Role::Leader,
            Office::Following => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    fn inputs(&self, state: &State) -> Vec<Msg> {
        Vec::from_iter((state.office == Office::Leader).then_some(Msg::StepDown))
    }

    fn properties() -> Vec<Property<State>> {
        if !Self::IS_LIVENESS {
            return vec![Property::invariant("one-leader-a-term", |view: &View<State>| {
                let mut terms = HashSet::new();
                let seats = if BUG == STEP_DOWN { usize::MAX } else { 0 };
                let resigned =
                    view.nodes().take(seats).filter(|node| node.state.office == Office::Resigned);
                view.leaders().chain(resigned).all(|leader| terms.insert(leader.state.term))
            })];
        }
        let informed = Property::eventually_always("all-know-the-leader", |view| {
            view.nodes().all(|node| !node.up || Self::role(node.state) != Role::Undecided)
        });
        vec![Property::STABLE_LEADER, informed]
    }

    fn channels(_: &Fixed) -> Channels {
        Channels::Unordered
    }

    fn synchrony(_: &Fixed) -> Synchrony {
        if Self::IS_LIVENESS { Synchrony::BoundedDelay(1, 2) } else { Synchrony::Unreliable }
    }

    fn beyond(&self, state: &State) -> Option<String> {
        let last = if Self::IS_LIVENESS { 5 } else { 1 + Term::from(BUG == STALE_VOTE) };
        (state.term > last).then(|| format!("term {last}"))
    }
}
