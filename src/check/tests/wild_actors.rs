//! Random protocols, with coins, timers and cycles, on which every reduction must change nothing.

use super::*;
use crate::check::{Applied, Hindrance, Technique};
use crate::graph::{BreadthFirst, Goal, Graph};
use crate::meter::Meter;
use crate::network::{Arrangements, Symmetry};
use crate::system::packed::{PackedActors, Reduction};
use crate::system::{Edge, Label, Space};
use crate::{About, Channels, Election, Given, Parameter, Params, Property};
use crate::{Role, Seat, Shape, Side, Topology, Weight};
use proptest::prelude::*;
use stateright::actor::{Actor, Id, Out, model_timeout};
use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// It fixes every handler. Its low bits say which of these a protocol has.
#[derive(Clone, Copy)]
pub(super) struct Seed(pub u64);

const COINS: u64 = 1;
const TIMERS: u64 = 2;
const CYCLES: u64 = 4;
const UNORDERED: u64 = 8;
const CHANGES_DECISION: u64 = 16;

impl Params for Seed {
    const DECLARED: &'static [Parameter] = &[Parameter::new("seed", "0", "")];

    fn read(given: &Given) -> Result<Self, String> {
        given.get("seed").map(Self)
    }
}

/// Dice whose rolls depend on `input` alone.
pub(crate) fn dice(input: impl Hash) -> impl FnMut(u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    move |sides| {
        sides.hash(&mut hasher);
        hasher.finish() % sides
    }
}

const ONE_WAY: u8 = 0;
const TWO_WAY: u8 = 1;
const MIRRORED: u8 = 2;
const COMPLETE: u8 = 3;
const ANY_GRAPH: u8 = 4;

/// On a graph, it has its neighbours too.
struct Wild<const SHAPE: u8>(Seed, Seat, Vec<Id>);

/// What a node remembers, how many more times it may add to the traffic, and its role.
type State = (u8, u8, Role);

#[derive(Clone, Copy, Hash, PartialEq)]
enum Cause {
    Start,
    Message(u8),
    Timer,
    Coin(u8),
}

impl<const SHAPE: u8> Wild<SHAPE> {
    fn act(&self, state: State, cause: Cause, from: Option<Id>, o: &mut Out<Self>) -> State {
        let (Seed(seed), seat, (_, mut fuel, mut role)) = (self.0, self.1, state);
        let side = from.map(|from| seat.side_of(from));
        let seen = (side.filter(|_| SHAPE == TWO_WAY), from.filter(|_| SHAPE >= COMPLETE));
        let mut roll = dice((seed, seat.identity(), seat.is_initiator(), state, cause, seen));
        let is_free = seed & CYCLES != 0 && cause != Cause::Start && roll(3) > 0;
        if !is_free && fuel == 0 {
            return (roll(3) as u8, fuel, role);
        }
        fuel -= u8::from(!is_free);
        // A free step passes on one message, one coin or one timer, so the space stays finite.
        let mut does = |kind: u64| match cause {
            Cause::Message(_) if is_free => kind == 0,
            Cause::Timer if is_free => kind == TIMERS,
            Cause::Coin(_) if is_free => kind == COINS,
            _ => seed & kind == kind && roll(3) > u64::from(kind != 0),
        };
        let (sends, tosses, waits) = (does(0), does(COINS), does(TIMERS));
        let sides = [Side::Left, Side::Right];
        let targets = match (SHAPE, side) {
            (ONE_WAY, _) => vec![seat.neighbour(Side::Right)],
            (MIRRORED, None) => sides.map(|side| seat.neighbour(side)).into(),
            (MIRRORED, Some(side)) => {
                vec![seat.neighbour([side, side.opposite()][roll(2) as usize])]
            }
            (TWO_WAY, _) => vec![seat.neighbour(sides[roll(2) as usize])],
            (ANY_GRAPH, _) => vec![self.2[roll(self.2.len() as u64) as usize]],
            _ => seat.peers().skip(roll(2) as usize % (seat.n() - 1)).take(1).collect(),
        };
        if sends {
            o.broadcast(&targets, &(roll(2) as u8));
        }
        if tosses {
            o.choose_random("", vec![0, 1, 2]);
        }
        if waits {
            o.set_timer((), model_timeout());
        }
        if role == Role::Undecided && cause != Cause::Start
            || seed & CHANGES_DECISION != 0 && roll(4) == 0
        {
            role = match roll(12) {
                0 => Role::Leader,
                1..5 => Role::Subordinate,
                _ => Role::Undecided,
            };
        }
        (roll(3) as u8, fuel, role)
    }
}

impl<const SHAPE: u8> Actor for Wild<SHAPE> {
    type Msg = u8;
    type State = State;
    type Timer = ();
    type Random = u8;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let fuel = if self.1.n() < 3 { 3 } else { 2 };
        self.act((0, fuel, Role::Undecided), Cause::Start, None, o)
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, from: Id, message: u8, o: &mut Out<Self>) {
        *state.to_mut() = self.act(**state, Cause::Message(message), Some(from), o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, _: &(), o: &mut Out<Self>) {
        *state.to_mut() = self.act(**state, Cause::Timer, None, o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, option: &u8, o: &mut Out<Self>) {
        *state.to_mut() = self.act(**state, Cause::Coin(*option), None, o);
    }
}

impl<const SHAPE: u8> Election for Wild<SHAPE> {
    type Params = Seed;
    const ABOUT: About =
        About::new(["one-way", "two-way", "mirrored", "complete", "graph"][SHAPE as usize], "");
    const TOPOLOGY: Topology = match SHAPE {
        ONE_WAY => Topology::OneWayRing,
        COMPLETE => Topology::Complete,
        ANY_GRAPH => Topology::Graph,
        _ => Topology::TwoWayRing,
    };
    const ROTATABLE: bool = true;
    const REVERSIBLE: bool = SHAPE == MIRRORED;
    const WAKES: bool = true;

    fn new(seed: &Seed, seat: Seat) -> Self {
        Self(*seed, seat, Vec::new())
    }

    fn on_graph(seed: &Seed, seat: Seat, graph: &crate::Graph) -> Self {
        Self(*seed, seat, graph.neighbours(seat.id()).collect())
    }

    fn role(state: &State) -> Role {
        state.2
    }

    fn properties() -> Vec<Property<State>> {
        let rare = Property::at_end("rare-end", |states| dice(states)(16) > 0);
        Property::extrema_finding().into_iter().chain((SHAPE == COMPLETE).then_some(rare)).collect()
    }

    fn weight(&self, state: &State, option: &u8) -> Weight {
        ((state.0 + option) % 3).into()
    }

    fn channels(seed: &Seed) -> Channels {
        if seed.0 & UNORDERED == 0 { Channels::Fifo } else { Channels::Unordered }
    }
}

pub(crate) fn wild(shape: usize, seed: u64) -> Algorithm {
    let shapes = [
        Algorithm::for_search::<Wild<ONE_WAY>>,
        Algorithm::for_search::<Wild<TWO_WAY>>,
        Algorithm::for_search::<Wild<MIRRORED>>,
        Algorithm::for_search::<Wild<COMPLETE>>,
        Algorithm::for_search::<Wild<ANY_GRAPH>>,
    ];
    shapes[shape]().param("seed", seed)
}

/// The unreduced or reduced graph of one network, unless it has over `most` states.
fn search(
    algorithm: &Algorithm,
    scenario: &Scenario,
    reduction: Reduction,
    most: u64,
) -> Option<(BreadthFirst, PackedActors)> {
    let rules = algorithm.configure().unwrap().rules;
    let Family::Actors(actors) = &rules.family else { unreachable!() };
    let meter = Meter::start(Limits::default().at_most(most));
    let mut space = PackedActors::new(actors, &rules.claims, &meter);
    space.start(scenario, reduction).unwrap();

    let (graph, findings) = BreadthFirst::search(&mut space, Goal::EVERYTHING).unwrap();
    findings.limit.is_none().then_some((graph, space))
}

pub(super) fn is_small(algorithm: &Algorithm, n: u64, job: &Job) -> bool {
    let all = Arrangements::new(job.base(n), true, Symmetry::None);
    let fits = |number| search(algorithm, &all.get(number), Reduction::None, 2000 / all.count());
    (0..all.count()).all(|number| fits(number).is_some())
}

/// One arrangement, which is a tree and a chord where the algorithm takes a graph.
fn in_order(algorithm: &Algorithm, n: u32) -> Job {
    let mut job = with_ids(1..=n);
    job.scenario.shape =
        (algorithm.about.name == "graph").then_some(Shape::Random { degree: 2, seed: 1 });
    job
}

/// One ring's whole graph, and the nodes' states at each of its ends, unless it is too large.
fn explore(
    algorithm: &Algorithm,
    n: u32,
    reduction: Reduction,
) -> Option<(BreadthFirst, HashSet<String>)> {
    let scenario =
        Arrangements::new(in_order(algorithm, n).base(n.into()), true, Symmetry::None).get(0);
    let (graph, space) = search(algorithm, &scenario, reduction, 5000)?;
    let ends = (0..space.size() as u32).filter(|&state| graph.edges(state).is_empty());
    let states = |end| space.locals(end).iter().map(|&local| &space.tables.local(local).status);
    let ends = ends.map(|end| format!("{:?}", Vec::from_iter(states(end)))).collect();
    Some((graph, ends))
}

/// Whether a scheduler can stay away from every end for sure, from some state: a greatest fixed point.
fn has_trap(graph: &Graph) -> bool {
    let mut trap: HashSet<_> = (0..graph.size() as u32).collect();
    loop {
        let stays = |choice: &[Edge]| {
            choice.iter().all(|edge| edge.weight != Label::Fault && trap.contains(&edge.to))
        };
        let can_stay = |&state: &u32| graph.edges(state).chunk_by(|_, next| !next.opens).any(stays);
        let kept: HashSet<_> = trap.iter().copied().filter(can_stay).collect();
        if kept.len() == trap.len() {
            return !trap.is_empty();
        }
        trap = kept;
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_engine_gives_a_random_protocol_the_same_verdicts(
        shape in 0..4usize, seed: u64, n in 2..=3u64, variation in 0..10usize,
    ) {
        let algorithm = wild(shape, seed);
        let job = match algorithm.configure().unwrap().rules.faults().get(variation) {
            Some(&fault) => with_fault(fault),
            None => on(Scenario { initiators: (variation == 9).then_some(1).into(), ..Scenario::default() }),
        };
        prop_assume!(is_small(&algorithm, n, &job));
        agreed(&algorithm, n, &job);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn each_reduction_keeps_every_end_and_every_livelock(shape in 0..5usize, seed: u64, n in 2..=5u32) {
        let algorithm = wild(shape, seed & !CHANGES_DECISION);
        let Some((full, ends)) = explore(&algorithm, n, Reduction::None) else {
            return Err(TestCaseError::reject("it is too large"));
        };
        prop_assert_eq!(full.lasso().is_some(), has_trap(&full));
        let loops = |graph: &Graph| graph.has_cycle(|_| true, |_| true);
        for reduction in [Reduction::Coins, Reduction::Singletons, Reduction::PersistentSets] {
            let (reduced, kept) = explore(&algorithm, n, reduction).unwrap();
            prop_assert_eq!(&kept, &ends);
            prop_assert_eq!(loops(&reduced), loops(&full));
            if reduction < Reduction::PersistentSets {
                prop_assert_eq!(has_trap(&reduced), has_trap(&full));
            } else if !loops(&full) {
                let job = Job { properties: vec!["terminates".into()], ..in_order(&algorithm, n) };
                let part = run(&algorithm, n.into(), &job).unwrap();
                let gave_way = Applied::Unused(Technique::PartialOrder, Hindrance::Density);
                if !part.reductions.contains(&gave_way) {
                    prop_assert_eq!(part.states, reduced.size() as u64, "the opening skips no state");
                }
            }
        }
    }
}

#[test]
fn random_protocols_get_both_verdicts_on_every_property_but_the_strictest() {
    let mut seen = HashSet::new();
    for seed in 0..64 {
        let part = run(&wild(1, seed), 2, &Job::default()).unwrap();
        seen.extend(part.properties.into_iter().map(|judged| (judged.name, judged.verdict)));
    }
    for name in ["at-most-one-leader", "largest-wins", "terminates"] {
        let has = |verdict| seen.contains(&(name.to_owned(), verdict));
        assert!(has(Verdict::Holds) && has(Verdict::Violated), "{name}");
    }
}
