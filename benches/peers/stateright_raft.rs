//! The election of `examples/raft_election.rs` as a plain stateright actor model.
//!
//! As it is, the model has the example's states. Symmetric, it has stateright's symmetry reduction.
//! Tuned, its handler is also written so that stateright never delivers a message that it ignores.
use stateright::actor::{Actor, ActorModel, ActorModelState, Id, Network, Out, model_timeout};
use stateright::{Checker, Expectation, HasDiscoveries, Model, Rewrite, RewritePlan};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Kind {
    RequestVote,
    Vote,
    Heartbeat,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
struct Msg {
    kind: Kind,
    term: u8,
}

#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Office {
    #[default]
    Waiting,
    Voted,
    Candidate,
    Following,
    Leader,
}

/// `voters` is a set of seats and `led` one of terms, as bits. Symmetry reduction sorts servers by
/// this order, so what names no seat comes first.
#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
struct State {
    term: u8,
    office: Office,
    led: u8,
    votes: u8,
    voters: u8,
}

#[derive(Clone, Copy)]
struct Server {
    n: usize,
    terms: u8,
    votes_twice: bool,
    is_tuned: bool,
}

impl Server {
    fn heeds(&self, state: &State, msg: Msg) -> bool {
        let acts = match (msg.kind, state.office) {
            (Kind::RequestVote, Office::Voted) => self.votes_twice,
            (Kind::RequestVote, office) => office == Office::Waiting,
            (Kind::Vote, office) => office == Office::Candidate,
            (Kind::Heartbeat, office) => office != Office::Following,
        };
        msg.term > state.term || (msg.term == state.term && acts)
    }

    fn enter(&self, state: &mut State, term: u8, office: Office, o: &mut Out<Self>) {
        *state = State { term, office, led: state.led, ..State::default() };
        match term < self.terms && office <= Office::Candidate {
            true => o.set_timer((), model_timeout()),
            false => o.cancel_timer(()),
        }
    }

    fn tell_all(&self, id: Id, msg: Msg, o: &mut Out<Self>) {
        (0..self.n).map(Id::from).filter(|&to| to != id).for_each(|to| o.send(to, msg));
    }

    fn tally(&self, id: Id, state: &mut State, voter: Id, o: &mut Out<Self>) {
        state.voters |= 1 << usize::from(voter);
        state.votes += 1;
        if 2 * usize::from(state.votes) > self.n {
            state.led |= 1 << state.term;
            self.enter(state, state.term, Office::Leader, o);
            self.tell_all(id, Msg { kind: Kind::Heartbeat, term: state.term }, o);
        }
    }
}

impl Actor for Server {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        o.set_timer((), model_timeout());
        State::default()
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, _: &(), o: &mut Out<Self>) {
        let (term, state) = (state.term + 1, state.to_mut());
        self.enter(state, term, Office::Candidate, o);
        self.tell_all(id, Msg { kind: Kind::RequestVote, term }, o);
        self.tally(id, state, id, o);
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        if !self.heeds(state, msg) {
            // stateright leaves a message in flight unless its handler takes the state to write.
            if !self.is_tuned {
                state.to_mut();
            }
            return;
        }
        let (term, state) = (msg.term, state.to_mut());
        if term > state.term {
            self.enter(state, term, Office::Waiting, o);
        }
        match msg.kind {
            Kind::RequestVote => {
                state.office = Office::Voted;
                o.send(src, Msg { kind: Kind::Vote, term });
            }
            Kind::Vote => self.tally(id, state, src, o),
            Kind::Heartbeat => self.enter(state, term, Office::Following, o),
        }
    }
}

impl Rewrite<Id> for Msg {
    fn rewrite<S>(&self, _: &RewritePlan<Id, S>) -> Self {
        *self
    }
}

impl Rewrite<Id> for State {
    fn rewrite<S>(&self, plan: &RewritePlan<Id, S>) -> Self {
        let seats = (0..8).filter(|seat| self.voters >> seat & 1 == 1);
        let voters = seats.map(|seat| 1 << usize::from(plan.rewrite(&Id::from(seat)))).sum();
        Self { voters, ..*self }
    }
}

type Raft = ActorModel<Server, Server>;

fn one_leader_a_term(_: &Raft, all: &ActorModelState<Server>) -> bool {
    let join = |seen: u8, led: u8| (seen & led == 0).then_some(seen | led);
    all.actor_states.iter().map(|state| state.led).try_fold(0, join).is_some()
}

fn elected_or_out_of_terms(raft: &Raft, all: &ActorModelState<Server>) -> bool {
    let (server, states) = (raft.cfg, &all.actor_states);
    let count = |office| states.iter().filter(|state| state.office == office).count();
    let is_fine = match count(Office::Leader) {
        0 => states.iter().all(|state| state.term == server.terms),
        _ => count(Office::Following) + 1 == server.n,
    };
    // Only an end counts: no timer is set, and no message will be delivered.
    is_fine
        || all.timers_set.iter().any(|timers| timers.iter().next().is_some())
        || (all.network.iter_deliverable()).any(|envelope| {
            !server.is_tuned || server.heeds(&states[usize::from(envelope.dst)], *envelope.msg)
        })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usage = "usage: raft|raft-votes-twice N TERMS as-is|symmetric|tuned, N to 8, TERMS to 7";
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [model @ ("raft" | "raft-votes-twice"), n, terms, mode @ ("as-is" | "symmetric" | "tuned")] =
        args.iter().map(String::as_str).collect::<Vec<_>>()[..]
    else {
        return Err(usage.into());
    };
    let (n, terms) = (n.parse()?, terms.parse()?);
    if !(1..=8).contains(&n) || !(1..=7).contains(&terms) {
        return Err(usage.into());
    }
    let server = Server { n, terms, votes_twice: model != "raft", is_tuned: mode == "tuned" };
    let checker = Raft::new(server, ())
        .actors(vec![server; n])
        .init_network(Network::new_unordered_nonduplicating([]))
        .property(Expectation::Always, "one-leader-a-term", one_leader_a_term)
        .property(Expectation::Always, "elected-or-out-of-terms", elected_or_out_of_terms)
        .checker()
        .threads(1)
        .finish_when(HasDiscoveries::AnyOf(["one-leader-a-term"].into()));
    // Depth first is the faster of its checkers, and the only one that reduces by symmetry.
    let checker = if mode == "as-is" { checker } else { checker.symmetry() }.spawn_dfs().join();
    let [two_leaders, bad_end] = ["one-leader-a-term", "elected-or-out-of-terms"]
        .map(|property| u8::from(checker.discovery(property).is_some()));
    println!("states={} two_leaders={two_leaders} bad_end={bad_end}", checker.unique_state_count());
    Ok(())
}
