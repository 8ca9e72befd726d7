//! A verdict answers the question that was asked, and no easier one.

use super::script::{Event::*, *};
use super::*;
use crate::graph::Bounds;
use crate::network::{Delay, Links};
use crate::{Channels, Property, Role, Seat, Synchrony, Topology, View};
use stateright::actor::{Id, Out, model_timeout};
use std::ops::Range;
use std::time::Duration;

fn micros(range: Range<u64>) -> Range<Duration> {
    Duration::from_micros(range.start)..Duration::from_micros(range.end)
}

fn timed(least: u64, most: u64, faults: &[Fault]) -> Job {
    let faults = faults.iter().map(|&fault| (fault, 1)).collect();
    on(Scenario {
        links: Links::delayed(Some(Delay::Uniform(least, most))),
        faults,
        ..Scenario::default()
    })
}

/// Node 0 leads. Node 1 leads too once it has had node 0's one message twice.
fn counts_repeats() -> Algorithm {
    script!(
        |seat, memory, event, o| match (seat.index, event) {
            (0, Start) => {
                memory.role = Role::Leader;
                o.send(Id::from(1), 0);
            }
            (_, Message(..)) if memory.count == 1 => memory.role = Role::Leader,
            (_, Message(..)) => memory.count = 1,
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        const SYNCHRONY: Synchrony = Synchrony::Unreliable;,
        fn properties() -> Vec<Property<Memory>> {
            let is_kept = |view: &View<Memory>| {
                view.node(1).state.count > 0 || view.in_flight::<u8>().count() > 0
            };
            let kept = Property::invariant("kept", is_kept);
            let few = Property::always("few", |states: &[&Memory]| states[1].count < 2);
            vec![Property::AT_MOST_ONE_LEADER, Property::TERMINATES, kept, few]
        }
    )
}

fn asking(names: &[&str]) -> Job {
    Job { properties: names.iter().map(|&name| name.to_owned()).collect(), ..Job::default() }
}

#[test]
fn no_other_flag_changes_the_network_that_a_model_declares() {
    let bounded = |depth, in_flight| Job { bounds: Bounds { depth, in_flight }, ..Job::default() };
    let both = asking(&["at-most-one-leader", "terminates"]);
    for job in [Job::default(), bounded(Some(1000), None), bounded(None, Some(100)), both] {
        let part = agreed(&counts_repeats(), 2, &job);
        assert_eq!(part.verdicts()[0], ("at-most-one-leader", Verdict::Violated));
    }
    let named = counts_repeats().check([2]).asynchronous().run().unwrap();
    assert_eq!(named.overall(), Verdict::Holds);
}

#[test]
fn a_listed_property_that_the_network_cannot_decide_is_inconclusive() {
    let part = agreed(&counts_repeats(), 2, &asking(&["few", "terminates"]));
    assert_eq!(part.verdicts(), [("terminates", Verdict::Inconclusive), ("few", Verdict::Holds)]);
    assert_eq!(part.properties[0].note, Some(Note::Undecidable));
    assert!(!part.bounded && !part.properties[0].holds_within_bounds());
    let refusal = run(&counts_repeats(), 2, &asking(&["terminates"])).unwrap_err().to_string();
    assert!(refusal.contains("add --delay A..B or --schedule any"), "{refusal}");
}

#[test]
fn a_condition_on_messages_does_not_hold_on_a_network_that_keeps_them_all() {
    let part = agreed(&counts_repeats(), 2, &asking(&["kept"]));
    assert_eq!(part.properties[0].note, Some(Note::ReadsMessages));
    let lossy = counts_repeats().check([2]).asynchronous().fault(Fault::Loss, 1).property("kept");
    assert_eq!(lossy.run().unwrap().overall(), Verdict::Violated);
}

#[test]
fn a_property_about_leaders_is_untested_where_the_largest_network_has_none() {
    let only_pairs_elect = script!(
        |seat, memory, _, _| if seat.n() == 2 {
            decide(seat, memory)
        },
        fn properties() -> Vec<Property<Memory>> {
            let few = Property::invariant("few", |view| view.leaders().count() < 2);
            let other = Property::always("other", |_| true);
            vec![Property::AT_MOST_ONE_LEADER, Property::LARGEST_WINS, few, other]
        }
    );
    let part = agreed(&only_pairs_elect, 3, &Job::default());
    let notes = Vec::from_iter(part.properties.into_iter().map(|judged| judged.note));
    assert_eq!(notes, [Some(Note::NoLeader), Some(Note::NoLeader), Some(Note::NoLeader), None]);
    assert!(!only_pairs_elect.check(1..=3).run().unwrap().is_bounded());
    only_pairs_elect.check(1..=2).assert_holds();
    assert!(!built_in("raft").check([3]).max_depth(0).run().unwrap().is_bounded());
    let hasty = built_in("raft").param("heartbeat", 2).param("timeout", "4..5");
    assert!(!hasty.check([3]).delay(1, 1).run().unwrap().is_bounded());
}

/// Node 0 leads until its timer fires, from `FROM` to `TO` microseconds. Node 1 leads from `AT`.
fn handover<const FROM: u64, const TO: u64, const AT: u64>() -> Verdict {
    struct Handover<const FROM: u64, const TO: u64, const AT: u64>;
    impl<const FROM: u64, const TO: u64, const AT: u64> Script for Handover<FROM, TO, AT> {
        const ANONYMOUS: bool = true;

        fn step(seat: Seat, memory: &mut Memory, event: Event, o: &mut Out<Scripted<Self>>) {
            let (leads_first, is_start) = (seat.index == 0, event == Start);
            memory.role = if leads_first == is_start { Role::Leader } else { Role::Subordinate };
            if is_start {
                o.set_timer(0, micros(if leads_first { FROM..TO } else { AT..AT }));
            }
        }

        fn properties() -> Vec<Property<Memory>> {
            vec![Property::AT_MOST_ONE_LEADER]
        }
    }
    agreed(&Handover::<FROM, TO, AT>::algorithm(), 2, &timed(1, 1, &[])).verdict
}

#[test]
fn a_timer_fires_at_each_whole_pip_of_its_range() {
    assert_eq!(handover::<5000, 7500, 7000>(), Verdict::Violated);
    assert_eq!(handover::<5000, 7000, 7000>(), Verdict::Holds);
    let pips = |range| crate::protocol::conduct::timer_pips::<crate::models::Raft>(&micros(range));
    assert_eq!([1500..2900, 7500..7500, 200..300].map(pips), [Ok(2..=2), Ok(7..=8), Ok(1..=1)]);
}

#[test]
fn a_timer_without_a_duration_may_fire_at_any_time() {
    assert_eq!(model_timeout(), micros(0..0));
    assert_eq!(handover::<0, 0, 50_000>(), Verdict::Violated);
}

/// Node 0 saves, and then writes once to each other node. Those lead until they hear of it.
fn saves_then_sends() -> Algorithm {
    script!(
        |seat, memory, event, o| match (seat.index, event) {
            (0, Start) if memory.count == 0 => {
                o.save(1);
                seat.peers().for_each(|peer| o.send(peer, 0));
            }
            (_, Message(..)) => memory.count = 1,
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;,
        const ANONYMOUS: bool = true;,
        fn properties() -> Vec<Property<Memory>> {
            let told = |view: &View<Memory>, seat| view.node(seat).state.count > 0;
            let (restarted, crashed) = (
                move |view: &View<Memory>| !told(view, 0) || told(view, 1),
                move |view: &View<Memory>| view.node(0).up || told(view, 1) == told(view, 2),
            );
            vec![Property::finally("resent", restarted), Property::finally("all-or-none", crashed)]
        }
    )
}

#[test]
fn a_node_can_go_down_after_any_send_or_save() {
    for (fault, words) in [
        (Fault::Restart, "node 0 starts and saves 1, but goes down before it sends 0 to node 1"),
        (Fault::Crash, "sends 0 to node 1, but crashes before it sends 0 to node 2"),
    ] {
        for job in [with_fault(fault), timed(1, 2, &[fault])] {
            let story = agreed(&saves_then_sends(), 3, &job).story();
            assert!(story[0].ends_with(words), "{story:?}");
        }
    }
}

/// Node 0 leads, and writes to node 1, which leads too unless it hears within five pips.
fn impatient<const IS_FIFO: bool>() -> Algorithm {
    struct Impatient<const IS_FIFO: bool>;
    impl<const IS_FIFO: bool> Script for Impatient<IS_FIFO> {
        const ANONYMOUS: bool = true;
        const CHANNELS: Channels = if IS_FIFO { Channels::Fifo } else { Channels::Unordered };

        fn step(seat: Seat, memory: &mut Memory, event: Event, o: &mut Out<Scripted<Self>>) {
            match (seat.index, event) {
                (0, _) => {
                    memory.role = Role::Leader;
                    o.send(Id::from(1), 0);
                }
                (_, Start) => o.set_timer(0, micros(5000..5000)),
                (_, Timeout(_)) => memory.role = Role::Leader,
                _ => o.cancel_timer(0),
            }
        }

        fn properties() -> Vec<Property<Memory>> {
            vec![Property::AT_MOST_ONE_LEADER]
        }
    }
    Impatient::<IS_FIFO>::algorithm()
}

#[test]
fn with_clocks_a_reordered_message_may_be_late_by_any_amount() {
    for algorithm in [impatient::<true>(), impatient::<false>()] {
        assert_eq!(agreed(&algorithm, 2, &timed(1, 2, &[])).verdict, Verdict::Holds);
        let story = agreed(&algorithm, 2, &timed(1, 2, &[Fault::Reorder])).story();
        assert_eq!(story[0], "0, on its way to node 1 from the left, is held back");
    }
}

#[test]
fn a_limit_is_not_taken_for_the_models_bound() {
    let job = Job { max_states: Some(50), ..timed(1, 10, &[]) };
    let job = Job { properties: vec!["stable-leader".to_owned()], ..job };
    let judged = run(&built_in("raft"), 3, &job).unwrap().properties.remove(0);
    assert_eq!(
        (judged.note, judged.example),
        (Some(Note::Stopped(crate::meter::Limit::States)), None)
    );
}

#[test]
fn a_limit_on_states_never_makes_a_pure_model_look_impure() {
    use super::random_servers::{REVIVES, server};
    let faults = [(Fault::Crash, 1), (Fault::Partition, 1)].into();
    let job = on(Scenario { faults, ..Scenario::default() });
    for seed in 0..60 {
        let job = Job { max_states: Some(20 + 7 * seed), ..job.clone() };
        run(&server(seed << 10 | REVIVES | (seed % 32)), 3, &job).unwrap();
    }
}
