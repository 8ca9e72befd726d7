//! Models on which a checker is known to go wrong.

use super::script::{Event::*, *};
use super::*;
use crate::{Property, Role, Seat, Side, Topology};
use stateright::actor::{Out, model_timeout};

fn check(algorithm: &Algorithm, n: u64) -> Part {
    agreed(algorithm, n, &Job::default())
}

#[test]
fn a_retry_that_succeeds_with_probability_1_holds() {
    let retry = script!(|seat, memory, event, o| match event {
        Drawn(1) => decide(seat, memory),
        _ => o.choose_random("", vec![(0, 999), (1, 1)]),
    });
    assert_eq!(check(&retry, 3).verdict, Verdict::Holds);
}

#[test]
fn a_livelock_whose_only_way_out_has_weight_zero_is_violated() {
    let stuck = script!(|seat, memory, event, o| match event {
        Drawn(1) => decide(seat, memory),
        _ => o.choose_random("", vec![(0, 1), (1, 0)]),
    });
    assert_eq!(check(&stuck, 2).violated(), ["terminates"]);
}

#[test]
fn a_token_that_circles_for_ever_is_a_lasso() {
    let circling = script!(|seat, memory, event, o| {
        decide(seat, memory);
        if event != Start || memory.role == Role::Leader {
            o.send(seat.neighbour(Side::Right), 0);
        }
    });
    let part = check(&circling, 3);
    assert_eq!(part.violated(), ["terminates"]);
    assert_eq!((part.traces().next().unwrap().stem, part.story().len()), (Some(0), 3));
}

/// Node 1 ends the run if its two timers fire in the order that a coin names. A scheduler that
/// waits for the coin can always fire them in the other order.
#[test]
fn a_livelock_that_needs_the_scheduler_to_see_a_coin_is_found() {
    let guessing = script!(
        |seat, memory, event, o| {
            decide(seat, memory);
            let other = seat.peers().next().unwrap();
            match (memory.role, event) {
                (Role::Leader, Start | Message(..)) => o.set_timer(9, model_timeout()),
                (Role::Leader, Timeout(_)) => o.choose_random("", vec![(1, 1), (2, 1)]),
                (Role::Leader, Drawn(side)) => o.send(other, side),
                (_, Timeout(guess)) => {
                    o.cancel_timer(3 - guess);
                    memory.count += u32::from(guess);
                }
                (_, Message(_, side)) => memory.count += 10 * u32::from(side),
                _ => {}
            }
            let is_missed = matches!(memory.count, 12 | 21);
            if memory.role == Role::Subordinate && (event == Start || is_missed) {
                memory.count = 0;
                [1, 2].into_iter().for_each(|guess| o.set_timer(guess, model_timeout()));
                (0..u8::from(is_missed)).for_each(|_| o.send(other, 0));
            }
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    assert_eq!(check(&guessing, 2).violated(), ["terminates"]);
}

#[test]
fn a_node_that_spins_does_not_hide_two_leaders_elsewhere() {
    let spinning = script!(|seat, memory, event, o| match event {
        _ if seat.identity() == 3 => o.choose_random("", vec![(0, 1)]),
        Start => o.set_timer(0, model_timeout()),
        _ => memory.role = Role::Leader,
    });
    assert_eq!(check(&spinning, 3).violated(), ["at-most-one-leader", "terminates"]);
}

#[test]
fn a_second_leader_that_steps_down_again_is_seen() {
    let fickle = script!(|seat, memory, event, o| match event {
        Start => o.choose_random("", vec![(0, 1)]),
        Drawn(0) => {
            memory.role = Role::Leader;
            o.choose_random("", vec![(1, 1)]);
        }
        _ if seat.identity() == 1 => memory.role = Role::Leader,
        _ => memory.role = Role::Subordinate,
    });
    assert_eq!(check(&fickle, 3).violated(), ["at-most-one-leader"]);
}

#[test]
fn an_invariant_of_the_users_sees_every_interleaving() {
    let counting = script!(
        |seat, memory, _, o| {
            decide(seat, memory);
            memory.count += 1;
            if memory.count < 3 {
                o.choose_random("", vec![(0, 1)]);
            }
        },
        fn properties() -> Vec<Property<Memory>> {
            vec![
                Property::always("apart", |nodes| nodes.iter().any(|node| node.count != 2)),
                Property::always("bounded", |nodes| nodes.iter().all(|node| node.count <= 3)),
                Property::at_end("seat-0-leads", |nodes| nodes[0].role == Role::Leader),
            ]
        },
        const ROTATABLE: bool = true;
    );
    assert_eq!(check(&counting, 3).violated(), ["apart", "seat-0-leads"]);
}

#[test]
fn of_two_actions_with_one_successor_a_trace_names_the_one_that_was_taken() {
    // The message changes nothing, so to receive it and to lose it differ only in the budget.
    let twins = script!(|seat, memory, event, o| match event {
        Start => o.choose_random("", vec![(7, 0), (8, 1), (9, 1)]),
        Drawn(_) => o.send(seat.neighbour(Side::Right), 5),
        _ => memory.count = 0,
    });
    let words = ["node 0 draws (8, 1) and sends 5 to the right", "node 0 receives 5 from the left"];
    assert_eq!(agreed(&twins, 1, &with_fault(Fault::Loss)).story(), words);
}

#[test]
fn states_that_differ_only_in_a_pending_coin_or_timer_stay_apart() {
    let by_coin = script!(|seat, memory, event, o| match event {
        Start => o.choose_random("", vec![(0, 1), (1, 1)]),
        Drawn(first @ 0..2) => o.choose_random("", vec![(2 + first, 1)]),
        Drawn(2) => decide(seat, memory),
        _ => memory.role = Role::Leader,
    });
    let by_timer = script!(|seat, memory, event, o| match event {
        Start => o.choose_random("", vec![(0, 1), (1, 1)]),
        Drawn(first) => o.set_timer(first, model_timeout()),
        Timeout(0) => decide(seat, memory),
        _ => memory.role = Role::Leader,
    });
    for algorithm in [by_coin, by_timer] {
        assert_eq!(check(&algorithm, 2).violated(), ["at-most-one-leader", "one-leader-at-end"]);
    }
}

#[test]
fn a_model_that_elects_nobody_does_not_pass() {
    let idle = script!(|_, memory, _, _| memory.count = 0);
    let meek = script!(|_, memory, _, _| memory.role = Role::Subordinate);
    for algorithm in [idle, meek] {
        assert_eq!(check(&algorithm, 2).violated(), ["one-leader-at-end"]);
    }
}

#[test]
fn a_leader_that_is_not_the_largest_breaks_largest_wins_alone() {
    let smallest = script!(
        |seat, memory, _, _| {
            memory.role = if seat.identity() == 1 { Role::Leader } else { Role::Subordinate }
        },
        fn properties() -> Vec<Property<Memory>> {
            Property::extrema_finding()
        }
    );
    assert_eq!(check(&smallest, 3).violated(), ["largest-wins"]);
}

#[test]
fn the_two_links_of_a_ring_of_two_do_not_share_an_order() {
    let racing = script!(
        |seat, memory, event, o| match event {
            Start => {
                o.send(seat.neighbour(Side::Left), 1);
                o.send(seat.neighbour(Side::Right), 2);
            }
            Message(_, 1) if memory.role == Role::Undecided => decide(seat, memory),
            _ if memory.role == Role::Undecided => memory.role = Role::Leader,
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::TwoWayRing;
    );
    assert_eq!(check(&racing, 2).violated()[0], "at-most-one-leader");
}

#[test]
fn a_state_beyond_the_boundary_is_no_end_and_nothing_holds() {
    let bounded = script!(|seat, memory, event, o| match event {
        Start => o.choose_random("", vec![(0, 1), (1, 1)]),
        Drawn(0) => decide(seat, memory),
        _ => memory.count = BEYOND,
    });
    for judgement in check(&bounded, 2).properties {
        assert_eq!(judgement.verdict, Verdict::Inconclusive);
        assert!(judgement.words().unwrap().contains("up to round 2"));
    }
}

#[test]
fn an_endless_count_does_not_hide_a_violation_near_the_start() {
    let counting = script!(|seat, memory, event, o| match event {
        Start => o.set_timer(0, model_timeout()),
        _ if seat.identity() == 3 => {
            memory.count += 1;
            o.choose_random("", vec![(0, 1)]);
        }
        _ => memory.role = Role::Leader,
    });
    let job = Job { max_states: Some(20_000), ..with_ids([3, 2, 1]) };
    for job in engines(&job) {
        let verdicts = run(&counting, 3, &job).unwrap();
        let verdicts: Vec<_> = verdicts.properties.iter().map(|judged| judged.verdict).collect();
        assert_eq!(verdicts, [Verdict::Violated, Verdict::Inconclusive, Verdict::Inconclusive]);
    }
}

/// Its one way out is at the start, so the states must be cleared one after another.
#[test]
fn a_long_random_walk_terminates() {
    let walk = script!(|_, memory, event, o| {
        memory.count = match event {
            Drawn(0) => memory.count - 1,
            _ => (memory.count + 1).min(50_000),
        };
        match memory.count {
            0 => memory.role = Role::Leader,
            _ => o.choose_random("", vec![(0, 1), (1, 1)]),
        }
    });
    assert_eq!(run(&walk, 1, &Job::default()).unwrap().verdict, Verdict::Holds);
}
