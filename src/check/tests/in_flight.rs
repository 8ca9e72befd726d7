//! Runs that only a fault behind the head of a channel makes, and conditions that read the messages.

use super::script::{Event::*, *};
use super::*;
use crate::network::{Delay, Links};
use crate::{Property, Role, Seat, Topology, View};
use stateright::actor::{Id, Out};

fn asking(property: &str, faults: &[Fault], timing: Option<Delay>) -> Job {
    let faults = faults.iter().map(|&fault| (fault, 1)).collect();
    let scenario = Scenario { faults, links: Links::delayed(timing), ..Scenario::default() };
    Job { properties: vec![property.into()], ..on(scenario) }
}

fn in_flight(view: &View<Memory>) -> Vec<u8> {
    view.in_flight::<u8>().map(|envelope| *envelope.msg).collect()
}

/// Seat 0 sends 1 to 4, and seat 1 keeps what comes as the digits of its count.
fn counting() -> Algorithm {
    script!(
        |seat, memory, event, o| match event {
            Start if seat.id() == Id::from(0) =>
                (1..=4).for_each(|message| o.send(Id::from(1), message)),
            Message(_, digit) => memory.count = 10 * memory.count + u32::from(digit),
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        fn properties() -> Vec<Property<Memory>> {
            vec![
                Property::always("never-212", |all: &[&Memory]| all[1].count != 212),
                Property::always("never-34212", |all: &[&Memory]| all[1].count != 34212),
                Property::invariant("never-134", |view| in_flight(view) != [1, 3, 4]),
                Property::invariant("never-1324", |view| in_flight(view) != [1, 3, 2, 4]),
            ]
        }
    )
}

#[test]
fn a_copy_of_a_message_that_waits_can_overtake() {
    for timing in [None, Some(Delay::Uniform(1, 2))] {
        let job = asking("never-212", &[Fault::Duplicate, Fault::Reorder], timing);
        let part = agreed(&counting(), 2, &job);
        assert_eq!((part.verdict, part.story().len()), (Verdict::Violated, 5));
        for alone in [Fault::Duplicate, Fault::Reorder] {
            let part = agreed(&counting(), 2, &asking("never-212", &[alone], timing));
            assert_eq!(part.verdict, Verdict::Holds);
        }
    }
}

#[test]
fn a_message_can_be_moved_before_it_is_copied() {
    let mut job = asking("never-34212", &[Fault::Duplicate], None);
    job.scenario.faults.insert(Fault::Reorder, 2);
    assert_eq!(agreed(&counting(), 2, &job).verdict, Verdict::Violated);
}

/// Seat 2 counts to 3 only if the first message is lost, which draws nothing but replies. Those matter
/// only once a later message has been lost too.
#[test]
fn a_message_that_is_dead_in_one_shards_runs_is_still_lost_in_some_shard() {
    let relaying = script!(
        |seat, memory, event, o| {
            let input = match event {
                Message(_, message) => message,
                _ => b'0' + usize::from(seat.id()) as u8,
            };
            let (sends, count): (&[(usize, u8)], _) = match (input, memory.count) {
                (b'0', _) => (&[(1, b'm'), (1, b'y')], 0),
                (b'1', _) => (&[(2, b'w')], 0),
                (b'm', count) => (&[(2, b'r'), (2, b'r')], count),
                (b'y', 0) => (&[(0, b'x'), (0, b'z'), (2, b'v')], 7),
                (b'z', 0) => (&[(2, b'g')], 8),
                (b'x', 0) | (b'w', 0) | (b'r', 2) => (&[], 9),
                (b'g', count @ 0) | (b'w', count @ 1) | (b'v', count @ 2) => (&[], count + 1),
                (_, count) => (&[], count),
            };
            sends.iter().for_each(|&(to, message)| o.send(Id::from(to), message));
            memory.count = count;
            memory.role = if count == 7 { Role::Leader } else { Role::Undecided };
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        fn properties() -> Vec<Property<Memory>> {
            vec![Property::always("never-3", |all: &[&Memory]| all[2].count != 3)]
        }
    );
    let rules = relaying.configure().unwrap().rules;
    for (crashes, of) in [(0, 2), (0, 3), (1, 2), (1, 3)] {
        let faults = [(Fault::Loss, 2), (Fault::Crash, crashes)].into();
        let job = on(Scenario { faults, ..Scenario::default() });
        let shard = |index| {
            let (shard, pool) = (Shard { index, of }, ThreadPool::default());
            crate::check::run(&rules, 3, &job, shard, Limits::default(), &pool).unwrap()
        };
        let whole = crate::check::join((1..=of).map(shard).collect()).unwrap();
        assert_eq!(whole.verdict, Verdict::Violated, "{crashes} {of}");
    }
}

/// `simulate` takes such messages away as their pip begins.
#[test]
fn under_the_unit_schedule_a_message_is_lost_to_a_partition_out_of_its_turn() {
    let converging = script!(
        |seat, _, event, o| if event == Start && seat.id() != Id::from(0) {
            o.send(Id::from(0), usize::from(seat.id()) as u8)
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        fn properties() -> Vec<Property<Memory>> {
            vec![Property::invariant("never-2", |view| in_flight(view) != [2])]
        }
    );
    for (faults, verdict) in [(&[][..], Verdict::Holds), (&[Fault::Partition], Verdict::Violated)] {
        assert_eq!(
            agreed(&converging, 3, &asking("never-2", faults, Some(Delay::Unit))).verdict,
            verdict
        );
    }
}

#[test]
fn a_condition_on_the_messages_sees_a_fault_behind_the_head() {
    for timing in [None, Some(Delay::Uniform(1, 2))] {
        for (property, fault) in [("never-134", Fault::Loss), ("never-1324", Fault::Reorder)] {
            let part = agreed(&counting(), 2, &asking(property, &[fault], timing));
            assert_eq!((part.verdict, part.story().len()), (Verdict::Violated, 1), "{property}");
        }
    }
}

#[test]
fn a_dead_message_is_seen_by_a_condition_that_looks_only_once_all_else_is_done() {
    fn has_straggler(view: &View<Memory>) -> bool {
        view.node(1).state.role == Role::Subordinate && !in_flight(view).is_empty()
    }
    let repeating = script!(
        |seat, memory, event, o| match event {
            Start if seat.id() == Id::from(0) => (0..2).for_each(|_| o.send(Id::from(1), 0)),
            Message(..) => memory.role = Role::Subordinate,
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        fn properties() -> Vec<Property<Memory>> {
            vec![
                Property::invariant("quiet", |view| !has_straggler(view)),
                Property::sometimes("straggler", has_straggler),
            ]
        }
    );
    for (property, verdict) in [("quiet", Verdict::Violated), ("straggler", Verdict::Holds)] {
        assert_eq!(agreed(&repeating, 2, &asking(property, &[], None)).verdict, verdict);
    }
}
