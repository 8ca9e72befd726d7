//! Graphs, and rings without a sense of direction.

use super::script::{Event::*, *};
use super::wild_actors::{is_small, wild};
use super::*;
use crate::check::{Applied, Technique};
use crate::models::{EchoExtinction, FloodMax};
use crate::network::{Arrangements, Initiators, Orientation, Symmetry};
use crate::{About, Election, Graph, Identity, Role, Seat, Shape, Side, Topology};
use proptest::prelude::*;
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::collections::HashSet;

fn shaped(shape: Shape) -> Job {
    on(Scenario { shape: Some(shape), ..Scenario::default() })
}

fn unoriented() -> Job {
    on(Scenario { orientation: Orientation::Any, ..Scenario::default() })
}

/// Chang-Roberts, on a ring or a graph that is said to be more than it needs.
struct Rightward<const IS_RING: bool>(Seat);

impl<const IS_RING: bool> Actor for Rightward<IS_RING> {
    type Msg = Identity;
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        o.send(self.0.neighbour(Side::Right), self.0.identity());
        if self.0.identity() as usize == self.0.n() { Role::Undecided } else { Role::Subordinate }
    }

    fn on_msg(&self, _: Id, role: &mut Cow<Role>, _: Id, other: Identity, o: &mut Out<Self>) {
        if other == self.0.identity() {
            *role.to_mut() = Role::Leader;
        } else if other > self.0.identity() {
            o.send(self.0.neighbour(Side::Right), other);
        }
    }
}

impl<const IS_RING: bool> Election for Rightward<IS_RING> {
    type Params = ();
    const ABOUT: About = About::new("rightward", "");
    const TOPOLOGY: Topology = if IS_RING { Topology::TwoWayRing } else { Topology::Graph };
    const ROTATABLE: bool = true;

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(role: &Role) -> Role {
        *role
    }
}

#[test]
fn a_model_that_always_sends_right_breaks_on_an_unoriented_ring() {
    let rightward = Algorithm::of::<Rightward<true>>();
    assert!(agreed(&rightward, 3, &Job::default()).violated().is_empty());
    let part = agreed(&rightward, 3, &unoriented());
    assert_eq!(part.violated(), ["terminates"]);
    let trace = part.traces().next().unwrap();
    assert!(matches!(&trace.network.orientation, Orientation::Swapped(seats) if seats.len() == 1));
}

#[test]
fn algorithms_p_and_d_need_no_sense_of_direction() {
    for name in ["algorithm-p", "algorithm-d"] {
        assert!(agreed(&built_in(name), 2, &unoriented()).violated().is_empty());
        let part = run(&built_in(name), 4, &unoriented()).unwrap();
        assert!(part.violated().is_empty() && part.scope.arrangements.is_multiple_of(16));
    }
}

#[test]
fn a_message_over_an_edge_that_is_not_there_is_misbehaviour_in_every_engine() {
    let rightward = Algorithm::of::<Rightward<false>>();
    assert!(agreed(&rightward, 3, &shaped(Shape::Ring)).violated().is_empty());
    for job in engines(&shaped(Shape::Line)) {
        let error = run(&rightward, 3, &job).unwrap_err().to_string();
        assert!(
            error.contains("0-1,1-2") && error.contains("node 2, starting, sends to"),
            "{error}"
        );
    }
}

#[test]
fn the_two_elections_hold_on_every_small_graph() {
    for algorithm in [Algorithm::of::<EchoExtinction>(), Algorithm::of::<FloodMax>()] {
        for n in 1..=3 {
            assert!(agreed(&algorithm, n, &shaped(Shape::All)).violated().is_empty());
        }
        assert!(run(&algorithm, 4, &shaped(Shape::Ring)).unwrap().violated().is_empty());
    }
}

#[test]
fn one_order_of_identities_stands_for_all_on_a_complete_graph() {
    let (echo, mut job) = (Algorithm::of::<EchoExtinction>(), shaped(Shape::Complete));
    let all = run(&echo, 4, &job).unwrap();
    job.scenario.ids = Some(vec![4, 3, 2, 1]);
    assert_eq!((all.verdict, all.states), (Verdict::Holds, run(&echo, 4, &job).unwrap().states));
    for technique in [Technique::Automorphisms, Technique::DeadMessages] {
        assert!(all.reductions.contains(&Applied::Used(technique)), "{:?}", all.reductions);
    }
}

/// Each is right where the identities fall from seat to seat, which is the order that is searched first.
#[test]
fn a_model_that_reads_addresses_is_searched_in_every_order() {
    let by_seat = script!(
        |seat, memory, _, _| {
            decide(seat, memory);
            memory.role = if seat.id() == Id::from(0) { Role::Leader } else { memory.role };
        },
        const TOPOLOGY: Topology = Topology::Graph;
    );
    let by_sender = script!(
        |seat, memory, event, o| match event {
            Message(from, 3) if from > seat.id() => memory.role = Role::Leader,
            Start => {
                decide(seat, memory);
                let others = (0..3).map(Id::from).filter(|&other| other != seat.id());
                others.for_each(|to| o.send(to, seat.identity() as u8));
            }
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Graph;
    );
    for property in ["at-most-one-leader", "at-most-one-live-leader"] {
        let job = Job { properties: vec![property.into()], ..shaped(Shape::Complete) };
        for algorithm in [&by_seat, &by_sender] {
            assert_eq!(run(algorithm, 3, &job).unwrap().violated(), [property]);
        }
    }
}

#[test]
fn flood_max_with_too_small_a_diameter_fails_on_the_path_alone() {
    let hasty = Algorithm::of::<FloodMax>().param("diameter", 1);
    assert!(agreed(&hasty, 3, &shaped(Shape::Complete)).violated().is_empty());
    let part = agreed(&hasty, 3, &shaped(Shape::All));
    assert!(part.violated().contains(&"at-most-one-leader"));
    assert_eq!(part.traces().next().unwrap().network.graph().unwrap().edge_count(), 2);
}

#[test]
fn beeping_nodes_that_cannot_hear_each_other_both_lead() {
    let fixed = built_in("beep-fixed");
    assert!(agreed(&fixed, 3, &shaped(Shape::Complete)).violated().is_empty());
    let part = agreed(&fixed, 3, &shaped(Shape::Line));
    assert!(part.story()[0].starts_with("nodes 0 and 2 beep"), "{:?}", part.story());
}

#[test]
fn every_graph_order_and_choice_of_sides_is_searched_once() {
    for (job, count) in [(shaped(Shape::All), 6 * 24), (unoriented(), 16 * 24)] {
        let all = Arrangements::new(job.base(4), true, Symmetry::None);
        let spelled: HashSet<_> =
            (0..all.count()).map(|number| format!("{:?}", all.get(number))).collect();
        assert_eq!((spelled.len(), all.count()), (count, count as u64));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn automorphisms_change_no_verdict(
        seed: u64, model in 0..4usize, number in 0..5usize, variation in 0..10usize,
    ) {
        let graphs: Vec<Graph> = [3, 4].into_iter().flat_map(|n| Shape::All.graphs(n)).collect();
        let (n, mut job) = (graphs[number].n() as u64, shaped(graphs[number].clone().into()));
        let algorithm = match model {
            0 => Algorithm::of::<FloodMax>().param("diameter", 1 + seed % 2),
            1 => {
                job.scenario.initiators = Initiators::Any(1 + seed % 2);
                Algorithm::of::<EchoExtinction>()
            }
            _ => wild(4, seed),
        };
        let faults = algorithm.configure().unwrap().rules.faults();
        job.scenario.faults.extend(faults.get(variation).map(|&fault| (fault, 1)));
        let [fast, plain, _] = engines(&job);
        let plain = run(&algorithm, n, &Job { max_states: Some(10_000), ..plain }).unwrap();
        prop_assume!(plain.states < 10_000 && plain.verdicts().iter().all(|verdict| verdict.1 != Verdict::Inconclusive));
        let fast = run(&algorithm, n, &fast).unwrap();
        prop_assert_eq!(fast.verdicts(), plain.verdicts());
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn every_engine_gives_a_random_protocol_on_a_graph_the_same_verdicts(
        seed: u64, number in 0..5usize, variation in 0..10usize,
    ) {
        let algorithm = wild(4, seed);
        let graphs: Vec<Graph> = [3, 4].into_iter().flat_map(|n| Shape::All.graphs(n)).collect();
        let n = graphs[number].n() as u32;
        let mut job = with_ids(1..=n);
        job.scenario.shape = Some(graphs[number].clone().into());
        let faults = algorithm.configure().unwrap().rules.faults();
        job.scenario.faults.extend(faults.get(variation).map(|&fault| (fault, 1)));
        prop_assume!(is_small(&algorithm, n.into(), &job));
        agreed(&algorithm, n.into(), &job);
    }

    #[test]
    fn and_so_it_does_on_an_unoriented_ring(shape in 1..=2usize, seed: u64, n in 2..=3u64) {
        let algorithm = wild(shape, seed);
        let job = if n == 2 { unoriented() } else { Job { max_states: Some(8000), ..unoriented() } };
        let [reduced, plain, _] = engines(&job);
        if n == 2 {
            prop_assume!(is_small(&algorithm, n, &job));
            agreed(&algorithm, n, &job);
        } else {
            let plain = run(&algorithm, n, &plain).unwrap();
            prop_assume!(plain.verdicts().iter().all(|verdict| verdict.1 != Verdict::Inconclusive));
            let reduced = run(&algorithm, n, &reduced).unwrap();
            prop_assert!(reduced.scope.symmetry != Symmetry::None);
            prop_assert_eq!(reduced.verdicts(), plain.verdicts());
        }
    }
}
