//! Raft's election, after Figure 2 of Ongaro and Ousterhout, "In search of an understandable
//! consensus algorithm" (2014). A follower that hears no leader for a random time becomes a
//! candidate in a new term, each server votes once a term, and a majority elects.
//!
//! The two options are from Ongaro's thesis. With `prevote` a server first asks whether it could
//! win, and raises no term unless a majority has lost the leader too (section 9.6). With
//! `check-quorum` a leader that no majority answers steps down (6.2), and a server that has a
//! leader ignores requests for votes (4.2.3). Etcd refuses a pre-vote for the sake of a recent leader
//! only under CheckQuorum, so `prevote` alone is stricter than etcd's.
//!
//! The input `Transfer` is an operator's order to hand the lead to another server (3.10). That server
//! starts an election at once, with no pre-vote, and is heard even by those that have a leader.
//!
//! Nothing is replicated: a log is its length, which never changes. A heartbeat is acknowledged only
//! under `check-quorum`, since nothing else would read the answer. Terms are unbounded, so a search
//! stops after the one that `terms` names.

use super::super::parts::settings::Pips;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Channels, Election, Property};
use hustings::{Role, Seat, Synchrony, Topology, View};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::num::NonZero;

type Term = u32;

/// One server of `raft`.
pub struct Raft {
    seat: Seat,
    settings: Settings,
}

/// What a server keeps.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct State {
    pub(crate) term: Term,
    pub(crate) vote: Option<Id>,
    pub(crate) office: Office,
}

/// What a server is in its term. Each set holds the server itself.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Office {
    /// A follower that knows of no leader.
    Waiting,
    /// A follower that has heard from the leader.
    Following,
    /// It asks about the next term, and these would vote for it.
    PreCandidate(BTreeSet<Id>),
    /// These have voted for it.
    Candidate(BTreeSet<Id>),
    /// These have answered since it last counted them.
    Leader(BTreeSet<Id>),
}

/// What survives a restart.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Saved {
    pub(crate) term: Term,
    pub(crate) vote: Option<Id>,
}

/// A message carries its sender's term, but the first two carry the term that is asked about.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    RequestPreVote {
        term: Term,
        log: u32,
    },
    PreVote {
        term: Term,
    },
    RequestVote {
        term: Term,
        log: u32,
    },
    Vote {
        term: Term,
    },
    Heartbeat {
        term: Term,
    },
    Ack {
        term: Term,
    },
    Refusal {
        term: Term,
    },
    /// The input.
    Transfer {
        to: Id,
    },
    TimeoutNow {
        term: Term,
    },
    /// A request for votes that the old leader has allowed.
    RequestTransferVote {
        term: Term,
        log: u32,
    },
}

/// A server's timers.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    /// It is set unless the server leads.
    Election,
    /// The least election timeout since the last heartbeat, which only the options need.
    LeaderSilent,
    Heartbeat,
    CheckQuorum,
}

impl Raft {
    fn log(&self, id: Id) -> u32 {
        self.settings.logs.get(usize::from(id)).copied().unwrap_or(0)
    }

    fn is_majority(&self, servers: &BTreeSet<Id>) -> bool {
        2 * servers.len() > self.seat.n()
    }

    fn broadcast(&self, msg: Msg, o: &mut Out<Self>) {
        self.seat.peers().for_each(|peer| o.send(peer, msg));
    }

    fn set(&self, timer: Timer, o: &mut Out<Self>) {
        let pips = match timer {
            Timer::Election => self.settings.timeout,
            Timer::Heartbeat => self.settings.heartbeat,
            Timer::LeaderSilent | Timer::CheckQuorum => Pips::exactly(self.settings.timeout.least),
        };
        o.set_timer(timer, pips.range());
    }

    /// Leaves one office for another, with the timers that went with it.
    fn take(&self, state: &mut State, office: Office, o: &mut Out<Self>) {
        match std::mem::replace(&mut state.office, office) {
            Office::Following if self.settings.has_option() => o.cancel_timer(Timer::LeaderSilent),
            Office::Leader(_) => {
                o.cancel_timer(Timer::Heartbeat);
                o.cancel_timer(Timer::CheckQuorum);
                self.set(Timer::Election, o);
            }
            _ => {}
        }
    }

    fn become_candidate(&self, id: Id, state: &mut State, o: &mut Out<Self>) {
        self.campaign(id, state, |term, log| Msg::RequestVote { term, log }, o);
    }

    /// Becomes a candidate in the next term, and asks for votes by this `request`.
    fn campaign(
        &self,
        id: Id,
        state: &mut State,
        request: fn(Term, u32) -> Msg,
        o: &mut Out<Self>,
    ) {
        (state.term, state.vote) = (state.term + 1, Some(id));
        o.save(state.saved());
        self.take(state, Office::Candidate([id].into()), o);
        self.set(Timer::Election, o);
        self.broadcast(request(state.term, self.log(id)), o);
        self.count_votes(id, state, o);
    }

    fn count_votes(&self, id: Id, state: &mut State, o: &mut Out<Self>) {
        match &state.office {
            Office::PreCandidate(votes) if self.is_majority(votes) => {
                self.become_candidate(id, state, o)
            }
            Office::Candidate(votes) if self.is_majority(votes) => {
                state.office = Office::Leader([id].into());
                o.cancel_timer(Timer::Election);
                self.beat(state, o);
                if self.settings.check_quorum {
                    self.set(Timer::CheckQuorum, o);
                }
            }
            _ => {}
        }
    }

    fn beat(&self, state: &State, o: &mut Out<Self>) {
        self.broadcast(Msg::Heartbeat { term: state.term }, o);
        self.set(Timer::Heartbeat, o);
    }

    /// Handles a message whose term is not after the server's own, and returns the answer.
    fn receive(
        &self,
        id: Id,
        state: &mut State,
        src: Id,
        msg: Msg,
        o: &mut Out<Self>,
    ) -> Option<Msg> {
        let own = state.term;
        match (msg, &mut state.office) {
            (Msg::RequestPreVote { term, log }, office)
                if term > own && log >= self.log(id) && !office.has_leader() =>
            {
                return Some(Msg::PreVote { term });
            }
            (Msg::RequestVote { term, log }, _)
                if term == own
                    && log >= self.log(id)
                    && state.vote.is_none_or(|candidate| candidate == src) =>
            {
                state.vote = Some(src);
                self.set(Timer::Election, o);
                return Some(Msg::Vote { term });
            }
            (Msg::Heartbeat { term }, _) if term == own => {
                self.take(state, Office::Following, o);
                self.set(Timer::Election, o);
                if self.settings.has_option() {
                    self.set(Timer::LeaderSilent, o);
                }
                return self.settings.check_quorum.then_some(Msg::Ack { term });
            }
            (Msg::RequestPreVote { .. } | Msg::RequestVote { .. } | Msg::Heartbeat { .. }, _) => {
                return Some(Msg::Refusal { term: own });
            }
            (Msg::PreVote { term }, Office::PreCandidate(servers)) if term == own + 1 => {
                servers.insert(src);
            }
            (Msg::Vote { term }, Office::Candidate(servers))
            | (Msg::Ack { term }, Office::Leader(servers))
                if term == own =>
            {
                servers.insert(src);
            }
            _ => {}
        }
        self.count_votes(id, state, o);
        None
    }
}

impl Actor for Raft {
    type Msg = Msg;
    type State = State;
    type Timer = Timer;
    type Random = ();
    type Storage = Saved;

    fn on_start(&self, _: Id, saved: &Option<Saved>, o: &mut Out<Self>) -> State {
        let Saved { term, vote } = saved.unwrap_or_default();
        self.set(Timer::Election, o);
        State { term, vote, office: Office::Waiting }
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, timer: &Timer, o: &mut Out<Self>) {
        let state = state.to_mut();
        match (timer, &mut state.office) {
            (Timer::Election, _) if self.settings.prevote => {
                self.take(state, Office::PreCandidate([id].into()), o);
                self.set(Timer::Election, o);
                self.broadcast(Msg::RequestPreVote { term: state.term + 1, log: self.log(id) }, o);
                self.count_votes(id, state, o);
            }
            (Timer::Election, _) => self.become_candidate(id, state, o),
            (Timer::Heartbeat, _) => self.beat(state, o),
            (Timer::CheckQuorum, Office::Leader(answered)) if self.is_majority(answered) => {
                *answered = [id].into();
                self.set(Timer::CheckQuorum, o);
            }
            (Timer::CheckQuorum | Timer::LeaderSilent, _) => self.take(state, Office::Waiting, o),
        }
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let (before, state) = (state.saved(), state.to_mut());
        let is_loyal = self.settings.check_quorum && state.office.has_leader();
        let (msg, is_loyal) = match msg {
            Msg::RequestTransferVote { term, log } => (Msg::RequestVote { term, log }, false),
            _ => (msg, is_loyal),
        };
        match msg {
            Msg::Transfer { to } => return o.send(to, Msg::TimeoutNow { term: state.term }),
            Msg::TimeoutNow { term } if term == state.term => {
                return self.campaign(
                    id,
                    state,
                    |term, log| Msg::RequestTransferVote { term, log },
                    o,
                );
            }
            Msg::TimeoutNow { .. } | Msg::RequestTransferVote { .. } => return,
            Msg::RequestPreVote { .. } | Msg::PreVote { .. } => {}
            Msg::RequestVote { term, .. } if term > state.term && is_loyal => return,
            Msg::RequestVote { term, .. }
            | Msg::Vote { term }
            | Msg::Heartbeat { term }
            | Msg::Ack { term }
            | Msg::Refusal { term } => {
                if term > state.term {
                    (state.term, state.vote) = (term, None);
                    self.take(state, Office::Waiting, o);
                }
            }
        }
        let answer = self.receive(id, state, src, msg, o);
        // A pre-vote changes these only through `become_candidate`, which has saved them.
        if state.saved() != before && !matches!(msg, Msg::PreVote { .. }) {
            o.save(state.saved());
        }
        answer.into_iter().for_each(|answer| o.send(src, answer));
    }
}

impl State {
    fn saved(&self) -> Saved {
        Saved { term: self.term, vote: self.vote }
    }
}

impl Office {
    fn has_leader(&self) -> bool {
        matches!(self, Self::Following | Self::Leader(_))
    }
}

impl Election for Raft {
    type Params = Settings;
    const ABOUT: About = About::new(
        "raft",
        "become a candidate after a random timeout; a majority elects",
    )
    .source("Ongaro and Ousterhout (2014), the election only; the options are from Ongaro's thesis")
    .assumes("nodes know n, and what they save survives a restart");
    const TOPOLOGY: Topology = Topology::Complete;
    // Servers have addresses, but nothing ranks them.
    const ANONYMOUS: bool = true;
    const TAKES_INPUTS: bool = true;

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self { seat, settings: settings.clone() }
    }

    fn role(state: &State) -> Role {
        match state.office {
            Office::Leader(_) => Role::Leader,
            Office::Following => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    /// A leader can hand over to a server whose log is as long as its own.
    fn inputs(&self, state: &State) -> Vec<Msg> {
        let Office::Leader(_) = state.office else { return Vec::new() };
        let is_fit = |&peer: &Id| self.log(peer) >= self.log(self.seat.id());
        self.seat.peers().filter(is_fit).map(|to| Msg::Transfer { to }).collect()
    }

    /// Two servers may lead at once, since a deposed leader may not know it yet.
    fn properties() -> Vec<Property<State>> {
        vec![Property::invariant("one-leader-a-term", |view: &View<State>| {
            let mut terms = HashSet::new();
            view.leaders().all(|leader| terms.insert(leader.state.term))
        })]
    }

    fn channels(_: &Settings) -> Channels {
        Channels::Unordered
    }

    fn synchrony(_: &Settings) -> Synchrony {
        Synchrony::Unreliable
    }

    fn beyond(&self, state: &State) -> Option<String> {
        (state.term > self.settings.terms.get()).then(|| format!("term {}", self.settings.terms))
    }
}

hustings::params! {
    /// The parameters of `raft`.
    #[derive(Clone)]
    pub struct Settings {
        prevote: bool = "off", "if on, a node asks whether it could win before it raises its term";
        check_quorum: bool = "off", "if on, a leader that loses contact with a majority steps down";
        terms: NonZero<Term> = "2", "the last term that a search explores; at least 1";
        timeout: Pips = "150..300", "the election timeout, in ms";
        heartbeat: Pips = "50", "the time between heartbeats, in ms";
        logs: Vec<u32> = "0", "the length of each node's log, as in 2/2/1; the remaining nodes' logs are empty";
    }
}

impl Settings {
    fn has_option(&self) -> bool {
        self.prevote || self.check_quorum
    }
}
