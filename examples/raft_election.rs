//! Raft's election alone, after Ongaro and Ousterhout, "In search of an understandable consensus
//! algorithm" (2014): a model of your own with timers, a complete network and its own invariant.
//!
//! ```sh
//! cargo run --release --example raft_election -- check raft -n 1..3
//! cargo run --release --example raft_election -- check raft-votes-twice -n 3
//! cargo run --release --example raft_election -- simulate raft -n 5 --delay uniform:5..15 \
//!     --param terms=1000 --param timeout=150..300
//! ```
//!
//! There is no log, so every candidate is up to date. A leader sends one heartbeat, which stops the
//! timers of its followers. No election follows the last term, which makes the model finite. Times
//! are in milliseconds, but `check` lets a timer fire at any moment.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Algorithm, Catalog, Channels, Election, Given, Parameter, Params};
use hustings::{Property, Role, Seat, Topology};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::process::ExitCode;
use std::time::Duration;

type Term = u32;

/// One server. With `VOTES_TWICE` it forgets that it has voted for another in this term.
struct Server<const VOTES_TWICE: bool> {
    seat: Seat,
    settings: Settings,
}

type Raft = Server<false>;
type RaftVotesTwice = Server<true>;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct State {
    term: Term,
    office: Office,
    /// The terms that it has led, which the invariant reads even after it has stepped down.
    led: Vec<Term>,
    terms_left: Term,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
enum Office {
    /// A follower that knows of no leader in this term.
    Waiting {
        has_voted: bool,
    },
    Following,
    Candidate {
        voters: BTreeSet<Id>,
    },
    Leader,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Msg {
    RequestVote(Term),
    Vote(Term),
    Heartbeat(Term),
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
struct ElectionTimeout;

impl<const VOTES_TWICE: bool> Server<VOTES_TWICE> {
    /// Moves on to `term`, with a fresh timeout unless that term is the last.
    fn enter(&self, state: &mut State, term: Term, office: Office, o: &mut Out<Self>) {
        (state.term, state.terms_left, state.office) = (term, self.settings.terms - term, office);
        if state.terms_left > 0 {
            o.set_timer(ElectionTimeout, self.settings.timeout.clone());
        } else {
            o.cancel_timer(ElectionTimeout);
        }
    }

    fn broadcast(&self, msg: Msg, o: &mut Out<Self>) {
        self.seat.peers().for_each(|peer| o.send(peer, msg));
    }

    fn count_vote(&self, state: &mut State, voter: Id, o: &mut Out<Self>) {
        let Office::Candidate { voters } = &mut state.office else { return };
        voters.insert(voter);
        if 2 * voters.len() > self.seat.n() {
            state.office = Office::Leader;
            state.led.push(state.term);
            o.cancel_timer(ElectionTimeout);
            self.broadcast(Msg::Heartbeat(state.term), o);
        }
    }
}

impl<const VOTES_TWICE: bool> Actor for Server<VOTES_TWICE> {
    type Msg = Msg;
    type State = State;
    type Timer = ElectionTimeout;
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        o.set_timer(ElectionTimeout, self.settings.timeout.clone());
        let office = Office::Waiting { has_voted: false };
        State { term: 0, office, led: Vec::new(), terms_left: self.settings.terms }
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, _: &ElectionTimeout, o: &mut Out<Self>) {
        let state = state.to_mut();
        self.enter(state, state.term + 1, Office::Candidate { voters: BTreeSet::new() }, o);
        self.broadcast(Msg::RequestVote(state.term), o);
        self.count_vote(state, id, o);
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        let (Msg::RequestVote(term) | Msg::Vote(term) | Msg::Heartbeat(term)) = msg;
        if term > state.term {
            self.enter(state, term, Office::Waiting { has_voted: false }, o);
        }
        match (msg, &mut state.office) {
            _ if term < state.term => {}
            (Msg::RequestVote(_), Office::Waiting { has_voted }) if !*has_voted || VOTES_TWICE => {
                *has_voted = true;
                o.send(src, Msg::Vote(term));
            }
            (Msg::RequestVote(_), _) => {}
            (Msg::Vote(_), _) => self.count_vote(state, src, o),
            (Msg::Heartbeat(_), office) => {
                *office = Office::Following;
                o.cancel_timer(ElectionTimeout);
            }
        }
    }
}

impl<const VOTES_TWICE: bool> Election for Server<VOTES_TWICE> {
    type Params = Settings;
    const ABOUT: About = match VOTES_TWICE {
        false => About::new("raft", "become a candidate after a random timeout; a majority elects"),
        true => About::new(
            "raft-votes-twice",
            "Raft, but a follower votes for every candidate that asks",
        ),
    }
    .source("Ongaro and Ousterhout (2014), the election only")
    .assumes("nodes know n");
    const TOPOLOGY: Topology = Topology::Complete;
    // Servers have addresses, but nothing ranks them.
    const ANONYMOUS: bool = true;

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self { seat, settings: settings.clone() }
    }

    fn role(state: &State) -> Role {
        match state.office {
            Office::Waiting { .. } | Office::Candidate { .. } => Role::Undecided,
            Office::Following => Role::Subordinate,
            Office::Leader => Role::Leader,
        }
    }

    /// Two built-in properties do not fit: a deposed leader may not know it yet, and the votes of
    /// every term may split.
    fn properties() -> Vec<Property<State>> {
        vec![
            Property::always("one-leader-a-term", |states| {
                let mut terms = HashSet::new();
                states.iter().flat_map(|state| &state.led).all(|term| terms.insert(term))
            }),
            Property::at_end("elected-or-out-of-terms", |states| {
                let count = |office| states.iter().filter(|state| state.office == office).count();
                let is_settled = count(Office::Following) + 1 == states.len();
                let is_spent = states.iter().all(|state| state.terms_left == 0);
                if count(Office::Leader) == 0 { is_spent } else { is_settled }
            }),
            Property::TERMINATES,
        ]
    }

    fn channels(_: &Settings) -> Channels {
        Channels::Unordered
    }
}

#[derive(Clone)]
struct Settings {
    terms: Term,
    timeout: Range<Duration>,
}

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[
        Parameter::new("terms", "2", "the last term; raise it to simulate"),
        Parameter::new("timeout", "150..300", "the range of election timeouts, in milliseconds"),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        let text: String = given.get("timeout")?;
        let millis = |text: &str| text.trim().parse().ok().map(Duration::from_millis);
        let timeout = (text.split_once(".."))
            .and_then(|(least, end)| Some(millis(least)?..millis(end)?))
            .filter(|range| !range.is_empty())
            .ok_or(format!(
                "--param timeout={text}: give a range from low to high, such as 150..300"
            ))?;
        match given.get("terms")? {
            0 => Err("--param terms=0: give 1 or more".to_owned()),
            terms => Ok(Self { terms, timeout }),
        }
    }
}

fn main() -> ExitCode {
    let (raft, broken) = (Algorithm::of::<Raft>(), Algorithm::of::<RaftVotesTwice>());
    hustings::cli::run(Catalog::new().with(raft).with(broken))
}

#[cfg(test)]
mod tests {
    use super::*;
    use hustings::{Delay, Fault, Verdict};

    #[test]
    fn raft_has_one_leader_a_term() {
        Algorithm::of::<Raft>().check(1..=3).assert_holds();
    }

    #[test]
    fn no_lost_or_repeated_message_gives_a_term_two_leaders() {
        let check = Algorithm::of::<Raft>().param("terms", 1).check([3]);
        let check = check.fault(Fault::Loss, 1).fault(Fault::Duplicate, 1);
        check.property("one-leader-a-term").assert_holds();
    }

    #[test]
    fn voting_twice_gives_a_term_two_leaders_from_three_servers_up() {
        let broken = Algorithm::of::<RaftVotesTwice>().param("terms", 1);
        let verdict = |n| broken.check([n]).run().unwrap().of("one-leader-a-term");
        assert_eq!([verdict(2), verdict(3)], [Verdict::Holds, Verdict::Violated]);
    }

    /// A narrow range splits the vote again and again, and a wide one is long in coming.
    #[test]
    fn a_middling_timeout_range_elects_soonest() {
        let [narrow, middling, wide] = ["150..152", "150..300", "150..3000"].map(|timeout| {
            let raft = Algorithm::of::<Raft>().param("terms", 1000).param("timeout", timeout);
            let runs = raft.simulate(5).delay(Delay::Uniform(5, 15)).trials(200).assert();
            runs.time.unwrap().ci95.unwrap()
        });
        assert!(middling[1] < narrow[0].min(wide[0]), "{narrow:?} {middling:?} {wide:?}");
    }

    #[test]
    fn a_lone_server_leads_at_its_first_timeout() {
        let time = Algorithm::of::<Raft>().simulate(1).trials(2000).assert().time.unwrap();
        assert_eq!((time.min, time.max), (150.0, 299.0));
    }
}
