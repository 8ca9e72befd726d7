//! A model that keeps stateright's own sets, which hash end to end and print in any order.

use super::*;
use crate::{About, Election, Role, Seat, Side, Topology};
use stateright::actor::{Actor, Id, Out};
use stateright::util::HashableHashSet;
use std::borrow::Cow;

type Set = HashableHashSet<u32>;

/// Votes yes or no by a coin. One that voted no takes the lead, beside the largest.
struct Voter<const BOUNDED: bool>(Seat);

impl<const BOUNDED: bool> Actor for Voter<BOUNDED> {
    type Msg = Set;
    /// Its role, and the votes for and against.
    type State = (Role, Set, Set);
    type Timer = ();
    type Random = bool;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Self::State {
        o.choose_random("", vec![true, false]);
        (Role::Undecided, Set::new(), Set::new())
    }

    fn on_random(&self, _: Id, state: &mut Cow<Self::State>, &agrees: &bool, o: &mut Out<Self>) {
        let (_, yes, no) = state.to_mut();
        if agrees { yes } else { no }.insert(1);
        o.send(self.0.neighbour(Side::Right), (1..=6).collect());
    }

    fn on_msg(&self, _: Id, state: &mut Cow<Self::State>, _: Id, _: Set, _: &mut Out<Self>) {
        let leads = self.0.identity() as usize == self.0.n() || !state.2.is_empty();
        state.to_mut().0 = if leads { Role::Leader } else { Role::Subordinate };
    }
}

impl<const BOUNDED: bool> Election for Voter<BOUNDED> {
    type Params = ();
    const ABOUT: About = About::new("voter", "");
    const TOPOLOGY: Topology = Topology::OneWayRing;

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(state: &Self::State) -> Role {
        state.0
    }

    fn beyond(&self, (role, _, no): &Self::State) -> Option<String> {
        (BOUNDED && *role == Role::Leader && !no.is_empty()).then(|| "a no".to_owned())
    }
}

#[test]
fn states_that_hash_alike_stay_apart_and_their_trace_replays() {
    let voter = Algorithm::for_search::<Voter<false>>();
    for job in engines(&Job { properties: vec!["at-most-one-leader".into()], ..Job::default() }) {
        let part = run(&voter, 2, &job).unwrap();
        let trace = part.traces().next().expect("there are two leaders");
        let replay = Replay::of(&voter.configure().unwrap().rules, trace).unwrap();
        assert_eq!(replay.ending, Ending::Violates);
        let captions = Captions { title: "", verdict: "", stem: None, layout: Layout::File };
        assert!(trace.run.diagram(&trace.network, &captions).contains("leader"));
    }
}

#[test]
fn a_boundary_behind_a_state_that_hashes_like_another_is_seen() {
    for job in engines(&Job { properties: vec!["terminates".into()], ..Job::default() }) {
        let part = run(&Algorithm::for_search::<Voter<true>>(), 1, &job).unwrap();
        assert_eq!(part.verdict, Verdict::Inconclusive, "{job:?}");
    }
}
