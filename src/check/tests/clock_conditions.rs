//! Conditions of the reductions with clocks that random protocols seldom meet, each with a model that
//! needs it. In most, node 0 leads from the start and node 1 can come to lead as well.

use super::script::{Event::*, *};
use super::*;
use crate::check::plan::coarser::PATIENCE;
use crate::network::Delay;
use crate::{Property, Role, Seat, Topology, View};
use stateright::actor::{Id, Out};
use std::ops::Range;
use std::time::Duration;

const ONE_LEADER: &str = "at-most-one-live-leader";

macro_rules! cluster {
    (|$node:ident, $memory:ident, $event:ident, $o:ident| $body:expr $(, $item:item)*) => {
        script!(
            |seat, $memory, $event, $o| {
                let $node = usize::from(seat.id());
                if ($node, $event) == (0, Start) {
                    $memory.role = Role::Leader;
                }
                $body
            },
            const TOPOLOGY: Topology = Topology::Complete;,
            const ANONYMOUS: bool = true;
            $(, $item)*
        )
    };
}

fn exactly(milliseconds: u64) -> Range<Duration> {
    Duration::from_millis(milliseconds)..Duration::from_millis(milliseconds)
}

/// With delays of 1 to `most` pips, and every reduction at once.
fn checked(algorithm: &Algorithm, n: u64, most: u64, mut job: Job, properties: &[&str]) -> Part {
    PATIENCE.set(0);
    job.scenario.links.delay = Some(Delay::Uniform(1, most));
    job.properties = properties.iter().map(|&name| name.into()).collect();
    agreed(algorithm, n, &job)
}

#[test]
fn a_message_that_only_shortens_a_timer_is_not_dead() {
    let hurried = cluster!(|node, memory, event, o| match (node, event, memory.count) {
        (0, Start, _) => [1, 2].into_iter().for_each(|message| o.send(Id::from(1), message)),
        (1, Start, _) => o.set_timer(0, exactly(10)),
        (1, Message(_, 1), 0) => o.set_timer(0, exactly(1)),
        (1, Message(_, 2), _) => {
            memory.count = 1;
            o.cancel_timer(0);
        }
        (1, Timeout(_), _) => *memory = Memory { count: 1, role: Role::Leader },
        _ => {}
    });
    assert_eq!(checked(&hurried, 2, 3, Job::default(), &[ONE_LEADER]).violated(), [ONE_LEADER]);
}

#[test]
fn no_forecast_is_made_while_a_node_is_down() {
    let revived = cluster!(|node, memory, event, o| match (node, event, memory.count) {
        (0, Start, _) => o.send(Id::from(1), 1),
        (2, Start, 0) => o.save(1),
        (2, Start, _) => o.send(Id::from(1), 2),
        (1, Message(_, 2), _) => memory.count = 1,
        (1, Message(_, 1), 1) => memory.role = Role::Leader,
        _ => {}
    });
    let part = checked(&revived, 3, 2, with_fault(Fault::Restart), &[ONE_LEADER]);
    assert_eq!(part.violated(), [ONE_LEADER]);
}

#[test]
fn no_forecast_is_made_while_a_message_is_held_back() {
    let overtaken = cluster!(|node, memory, event, o| match (node, event, memory.count) {
        (0, Start, _) => [1, 0].into_iter().for_each(|to| o.send(Id::from(to), 1)),
        (0, Message(..), _) => o.send(Id::from(1), 2),
        (1, Message(_, 2), _) => memory.count = 1,
        (1, Message(_, 1), 1) => memory.role = Role::Leader,
        _ => {}
    });
    let part = checked(&overtaken, 2, 1, with_fault(Fault::Reorder), &[ONE_LEADER]);
    assert_eq!(part.violated(), [ONE_LEADER]);
}

/// Node 1 comes to the count 4 at once or after 6 ms. Only then does its long timer beat the last one.
#[test]
fn a_hull_that_grows_is_expanded_again() {
    let dawdling = cluster!(|node, memory, event, o| match (node, event, memory.count) {
        (1, Start, _) => {
            o.set_timer(0, exactly(10));
            o.choose_random("", vec![(4, 1), (1, 1)]);
        }
        (_, Timeout(0), _) => memory.role = Role::Leader,
        (_, Timeout(_), 4) => o.cancel_timer(0),
        (_, Drawn(_) | Timeout(_), count) => {
            memory.count = if let Drawn(first) = event { first.into() } else { count + 1 };
            o.set_timer(1, exactly(if memory.count == 4 { 5 } else { 2 }));
        }
        _ => {}
    });
    assert_eq!(checked(&dawdling, 2, 2, Job::default(), &[ONE_LEADER]).violated(), [ONE_LEADER]);
}

#[test]
fn hulls_do_not_decide_that_runs_end() {
    let ticking = cluster!(|node, memory, event, o| o.set_timer(0, exactly(2)));
    let part = checked(&ticking, 2, 2, Job::default(), &[ONE_LEADER, "terminates"]);
    assert_eq!(part.violated(), ["terminates"]);
}

#[test]
fn a_boundary_that_random_runs_do_not_reach_is_left_to_the_zones() {
    let counting = cluster!(|node, memory, event, o| if node == 1 {
        memory.count = if memory.count == 200 { BEYOND } else { memory.count + 1 };
        o.set_timer(0, exactly(1));
    });
    assert!(checked(&counting, 2, 2, Job::default(), &[ONE_LEADER]).bounded);
}

#[test]
fn seats_are_not_interchanged_under_a_deadline_that_tells_them_apart() {
    let racing = script!(
        |_, memory, event, o| match event {
            Start => o.set_timer(0, Duration::from_millis(1)..Duration::from_millis(9)),
            _ => memory.count = 1,
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        fn properties() -> Vec<Property<Memory>> {
            let is_not_ahead = |seat: usize| {
                move |view: &View<Memory>| {
                    view.node(seat).state.count <= view.node(1 - seat).state.count
                }
            };
            let limit = Duration::from_millis(3);
            vec![
                Property::within("zero", limit, is_not_ahead(0)),
                Property::within("one", limit, is_not_ahead(1)),
            ]
        }
    );
    assert_eq!(checked(&racing, 2, 2, Job::default(), &[]).violated(), ["zero", "one"]);
}
