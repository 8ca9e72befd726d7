//! Side conditions of the reductions that random protocols seldom meet, each with a model that needs it.

use super::script::{Event::*, *};
use super::*;
use crate::check::{Applied, Hindrance, Technique};
use crate::{Role, Seat, Side, Topology};
use stateright::actor::{Id, Out, model_timeout};

const CONFLICT: Applied =
    Applied::Unused(Technique::Symmetry(Vec::new()), Hindrance::Conflict(0, 1));

/// Its first property rules out partial-order reduction, which would otherwise be tried first.
fn asking(property: &str, scenario: Scenario) -> Job {
    Job { properties: vec!["at-most-one-live-leader".into(), property.into()], ..on(scenario) }
}

#[test]
fn a_message_is_live_if_it_matters_after_a_restart_between_two_saves() {
    let torn = script!(
        |seat, memory, event, o| match (seat.identity(), event, memory.count) {
            (2, Start, _) => {
                memory.role = Role::Leader;
                o.send(seat.peers().next().unwrap(), 0);
            }
            (1, Start, 0) => o.set_timer(0, model_timeout()),
            (1, Timeout(_), _) => [1, 2].into_iter().for_each(|count| o.save(count)),
            (1, Message(..), 1) => memory.role = Role::Leader,
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    let job = asking("at-most-one-leader", with_fault(Fault::Restart).scenario);
    assert_eq!(agreed(&torn, 2, &job).violated().len(), 2);
}

#[test]
fn replies_that_draw_each_other_for_ever_are_not_dead() {
    let echoing = script!(
        |seat, memory, event, o| {
            decide(seat, memory);
            if event != Start || memory.role == Role::Leader {
                o.send(seat.peers().next().unwrap(), 0);
            }
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    let job = asking("terminates", Scenario::default());
    assert_eq!(agreed(&echoing, 2, &job).violated(), ["terminates"]);
}

#[test]
fn a_dead_seat_is_not_interchanged_with_a_live_one() {
    let greeting = script!(
        |seat, memory, event, o| match event {
            Start => seat.peers().for_each(|to| o.send(to, 0)),
            _ => memory.count += 1,
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;
    );
    let job = asking("terminates", Scenario { dead: [1].into(), ..Scenario::default() });
    let used = Applied::Used(Technique::Symmetry(vec![vec![0, 2]]));
    assert!(agreed(&greeting, 3, &job).reductions.contains(&used));
}

#[test]
fn seats_are_not_interchanged_if_messages_go_to_one_by_name() {
    let reporting = script!(
        |_, memory, event, o| match event {
            Start => o.set_timer(0, model_timeout()),
            Timeout(_) => o.send(Id::from(0), 0),
            _ => memory.role = Role::Leader,
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;
    );
    let part = agreed(&reporting, 2, &asking("terminates", Scenario::default()));
    assert!(part.verdict == Verdict::Holds && part.reductions.contains(&CONFLICT), "{part:?}");
}

/// If one node took both of its messages before the other took any, one partition could not lose
/// just the first of each.
#[test]
fn a_partition_orders_the_moves_of_different_nodes() {
    let racing = script!(|seat, memory, event, o| match event {
        Start =>
            [1, 2].into_iter().for_each(|message| o.send(seat.neighbour(Side::Right), message)),
        _ if memory.role != Role::Undecided => {}
        Message(_, 2) => memory.role = Role::Leader,
        _ => memory.role = Role::Subordinate,
    });
    let job = Job { properties: vec!["at-most-one-leader".into()], ..with_fault(Fault::Partition) };
    assert_eq!(agreed(&racing, 2, &job).verdict, Verdict::Violated);
}

#[test]
fn seats_are_not_interchanged_if_only_one_passes_the_boundary() {
    let bounded = script!(
        |seat, memory, event, o| match event {
            Start => o.set_timer(0, model_timeout()),
            _ => memory.count = if seat.id() == Id::from(0) { BEYOND } else { 1 },
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;
    );
    let part = agreed(&bounded, 2, &asking("terminates", Scenario::default()));
    assert!(part.reductions.contains(&CONFLICT), "{part:?}");
}

#[test]
fn no_reply_is_drawn_from_a_node_whose_coin_is_pending() {
    let tossing = script!(
        |seat, memory, event, o| match (seat.identity(), event) {
            (1, Start) => o.send(seat.peers().next().unwrap(), 0),
            (1, _) | (2, Drawn(_)) => memory.role = Role::Leader,
            (_, Message(from, _)) if memory.role == Role::Undecided => {
                o.send(from, 1);
                o.choose_random("", vec![(0, 1)]);
            }
            (_, Start) => o.choose_random("", vec![(0, 1)]),
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    let job = asking("at-most-one-leader", Scenario { unreliable: true, ..Scenario::default() });
    let part = agreed(&tossing, 2, &job);
    assert!(
        part.verdict == Verdict::Holds
            && part.reductions.contains(&Applied::Used(Technique::SilentMoves))
    );
}
