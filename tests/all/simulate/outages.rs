//! Three elections that leave a cluster without a leader, for good or for too long, and their fixes.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

hustings::params! {
    struct Version {
        fixed: bool = "off", "whether the bug is fixed";
    }
}

/// From the first to the last millisecond, both included.
fn ms(first: u64, last: u64) -> Range<Duration> {
    Duration::from_millis(first)..Duration::from_millis(last + 1)
}

/// Majority voting in terms, with one of two mistakes in its timers.
///
/// Without `BACKS_OFF`, timeouts differ by seat at boot and are all the same afterwards. So once the
/// leader is gone, the others split the vote in every term. The fix draws each timeout from a range.
///
/// With it, a winner needs a second to take office, and candidates wait longer after each try. A
/// winner forgets its tries too early, and so soon disrupts the next winner, as in Elasticsearch's
/// report 97909. The fix forgets them only once some node has taken office.
struct Voter<const BACKS_OFF: bool> {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
enum Stage {
    Waiting,
    Candidate(BTreeSet<Id>),
    TakingOffice,
    Leading,
    Following,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Voting {
    term: u32,
    tries: u64,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Ballot {
    Request(u32),
    Grant(u32),
    Heartbeat(u32),
}

impl<const BACKS_OFF: bool> Voter<BACKS_OFF> {
    fn timeout(&self, tries: u64) -> Range<Duration> {
        match (BACKS_OFF, self.is_fixed) {
            (true, _) => ms(1, 100 * (tries + 1)),
            (false, true) => ms(20, 40),
            (false, false) => ms(20, 20),
        }
    }

    fn broadcast(&self, message: Ballot, o: &mut Out<Self>) {
        self.seat.peers().for_each(|peer| o.send(peer, message));
    }

    fn lead(&self, state: &mut Voting, o: &mut Out<Self>) {
        (state.stage, state.tries) = (Stage::Leading, 0);
        self.broadcast(Ballot::Heartbeat(state.term), o);
        if !BACKS_OFF {
            o.set_timer((), ms(5, 5));
        }
    }
}

impl<const BACKS_OFF: bool> Actor for Voter<BACKS_OFF> {
    type Msg = Ballot;
    type State = Voting;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> Voting {
        let staggered = 20 + 10 * usize::from(id) as u64;
        o.set_timer((), if BACKS_OFF { self.timeout(0) } else { ms(staggered, staggered) });
        Voting { term: 0, tries: 0, stage: Stage::Waiting }
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<Voting>, (): &(), o: &mut Out<Self>) {
        let state = state.to_mut();
        if matches!(state.stage, Stage::TakingOffice | Stage::Leading) {
            return self.lead(state, o);
        }
        let stage = Stage::Candidate([id].into());
        *state = Voting { term: state.term + 1, tries: state.tries + 1, stage };
        self.broadcast(Ballot::Request(state.term), o);
        o.set_timer((), self.timeout(state.tries));
    }

    fn on_msg(&self, _: Id, state: &mut Cow<Voting>, from: Id, ballot: Ballot, o: &mut Out<Self>) {
        let state = state.to_mut();
        match (ballot, &mut state.stage) {
            (Ballot::Request(term), stage) if term > state.term => {
                if !BACKS_OFF || !matches!(stage, Stage::Waiting | Stage::Candidate(_)) {
                    o.set_timer((), self.timeout(state.tries));
                }
                (state.term, state.stage) = (term, Stage::Waiting);
                o.send(from, Ballot::Grant(term));
            }
            (Ballot::Grant(term), Stage::Candidate(votes)) if term == state.term => {
                votes.insert(from);
                if 2 * votes.len() > self.seat.n() && BACKS_OFF {
                    state.stage = Stage::TakingOffice;
                    state.tries = if self.is_fixed { state.tries } else { 0 };
                    o.set_timer((), ms(1000, 1000));
                } else if 2 * votes.len() > self.seat.n() {
                    self.lead(state, o);
                }
            }
            (Ballot::Heartbeat(term), _) if term >= state.term => {
                *state = Voting { term, tries: 0, stage: Stage::Following };
                if BACKS_OFF { o.cancel_timer(()) } else { o.set_timer((), self.timeout(0)) }
            }
            _ => {}
        }
    }
}

impl<const BACKS_OFF: bool> Election for Voter<BACKS_OFF> {
    type Params = Version;
    const ABOUT: About = About::new("voter", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(version: &Version, seat: Seat) -> Self {
        Self { seat, is_fixed: version.fixed }
    }

    fn role(state: &Voting) -> Role {
        match state.stage {
            Stage::Leading => Role::Leader,
            Stage::Following => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    fn properties() -> Vec<Property<Voting>> {
        vec![Property::STABLE_LEADER]
    }
}

/// Each node backs the highest seat that it has heard of, and 200 ms later joins that one, which leads
/// once a majority has joined. A node that is chosen waits 20 s for them, even if they have since
/// turned to a higher seat that started late, and meanwhile that one lacks its vote. ZooKeeper's
/// ZOOKEEPER-3109 is such a wait. The fix gives up on seeing a backer turn away.
struct Chooser {
    seat: Seat,
    is_fixed: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Choosing {
    choice: Id,
    /// Whether it waits for the others to join it, and so hears of no other choice.
    is_gathering: bool,
    joined: BTreeSet<Id>,
    role: Role,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Word {
    Backs(Id),
    Joins,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Wait {
    Settle,
    GiveUp,
}

impl Chooser {
    fn back(&self, choice: Id, o: &mut Out<Self>) -> Choosing {
        self.seat.peers().for_each(|peer| o.send(peer, Word::Backs(choice)));
        o.cancel_timer(Wait::GiveUp);
        o.set_timer(Wait::Settle, ms(200, 200));
        Choosing { choice, is_gathering: false, joined: BTreeSet::new(), role: Role::Undecided }
    }
}

impl Actor for Chooser {
    type Msg = Word;
    type State = Choosing;
    type Timer = Wait;
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> Choosing {
        self.back(id, o)
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<Choosing>, wait: &Wait, o: &mut Out<Self>) {
        let state = state.to_mut();
        match wait {
            Wait::GiveUp => *state = self.back(id, o),
            Wait::Settle if state.choice != id => o.send(state.choice, Word::Joins),
            Wait::Settle if state.role == Role::Leader => {}
            Wait::Settle => {
                state.is_gathering = true;
                o.set_timer(Wait::GiveUp, ms(20_000, 20_000));
            }
        }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<Choosing>, from: Id, word: Word, o: &mut Out<Self>) {
        let state = state.to_mut();
        match word {
            Word::Backs(_) if state.is_gathering && !self.is_fixed => {}
            Word::Backs(choice) if choice > state.choice => *state = self.back(choice, o),
            Word::Backs(choice) if choice < state.choice => o.send(from, Word::Backs(state.choice)),
            Word::Backs(_) => {}
            Word::Joins => {
                state.joined.insert(from);
                if state.choice == self.seat.id() && 2 * (state.joined.len() + 1) > self.seat.n() {
                    (state.role, state.is_gathering) = (Role::Leader, false);
                    o.cancel_timer(Wait::GiveUp);
                }
            }
        }
    }
}

impl Election for Chooser {
    type Params = Version;
    const ABOUT: About = About::new("chooser", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(version: &Version, seat: Seat) -> Self {
        Self { seat, is_fixed: version.fixed }
    }

    fn role(state: &Choosing) -> Role {
        state.role
    }

    fn properties() -> Vec<Property<Choosing>> {
        vec![Property::STABLE_LEADER]
    }
}

/// For the bug and then for its fix: each property that some runs broke, and how many.
fn broken<A: Election>(simulate: fn(Algorithm) -> Simulation) -> [Vec<(String, u64)>; 2] {
    ["off", "on"].map(|fixed| {
        let measurement = simulate(Algorithm::of::<A>().param("fixed", fixed)).run().unwrap();
        assert!(measurement.untested.is_empty() && measurement.unfinished == 0, "{measurement:?}");
        measurement.violated.into_iter().map(|broken| (broken.property, broken.count)).collect()
    })
}

#[test]
fn votes_that_split_for_ever_violate_stable_leader() {
    let [bug, fix] = broken::<Voter<false>>(|voter| {
        voter.simulate(3).duration(2000).at(100, "crash=leader").trials(10)
    });
    assert_eq!((bug, fix), (vec![("stable-leader".to_owned(), 10)], vec![]));
}

#[test]
fn a_back_off_that_is_forgotten_too_early_elects_nobody_in_300_seconds() {
    let [bug, fix] = broken::<Voter<true>>(|voter| {
        voter.simulate(5).dead(4).delay(Delay::Uniform(1, 10)).duration(300_000).trials(4)
    });
    assert_eq!((bug, fix), (vec![("stable-leader".to_owned(), 4)], vec![]));
}

#[test]
fn a_wait_for_backers_who_have_turned_away_misses_a_deadline_although_a_leader_comes() {
    let [bug, fix] = broken::<Chooser>(|chooser| {
        let cluster = chooser.simulate(4).dead(0).delay(Delay::Uniform(1, 10)).start(0, 400);
        cluster.duration(60_000).deadline(5000).trials(100)
    });
    let runs =
        |property| bug.iter().find(|(name, _)| name == property).map_or(0, |&(_, runs)| runs);
    assert!(runs("leader-in-time") >= runs("stable-leader") + 10, "{bug:?}");
    assert_eq!(fix, []);
}
