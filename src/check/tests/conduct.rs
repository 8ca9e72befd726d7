//! Models that break the rules get a message that names the node and the step, and no verdict.

use super::script::{Event::*, *};
use super::*;
use crate::{Role, Seat, Side, Topology};
use stateright::actor::{Id, Out, model_timeout};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[track_caller]
pub(super) fn is_blamed(algorithm: &Algorithm, words: &[&str]) {
    for job in engines(&with_ids([3, 2, 1])) {
        let Err(Error::Misbehaviour(message)) = run(algorithm, 3, &job) else {
            panic!("{job:?} raises no objection")
        };
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn a_message_to_a_non_neighbour_is_reported() {
    let backward = script!(|seat, _, _, o| o.send(seat.neighbour(Side::Left), 0));
    is_blamed(&backward, &["step 0", "node 0, starting, sends to Id(2)"]);
    let far = script!(
        |_, _, _, o| o.send(Id::from(7), 0),
        const TOPOLOGY: Topology = Topology::Complete;
    );
    is_blamed(&far, &["Id(7), which is not its neighbour"]);
}

#[test]
fn a_panic_is_a_violation_whose_trace_replays() {
    let fragile = script!(|seat, _, event, o| match event {
        Start if seat.identity() == 3 => o.send(seat.neighbour(Side::Right), 4),
        Message(_, message) => panic!("no rule for {message}"),
        _ => {}
    });
    let job = with_ids([3, 2, 1]);
    let mut timed = job.clone();
    timed.scenario.links.delay = Some(crate::Delay::Uniform(1, 2));
    let by_name = Job { properties: vec!["no-panic".into()], ..job.clone() };
    for job in [job, timed, by_name] {
        let part = agreed(&fragile, 3, &job);
        let (last, others) = part.properties.split_last().unwrap();
        assert_eq!((last.name.as_str(), last.verdict), ("no-panic", Verdict::Violated));
        assert!(others.iter().all(|other| other.note == Some(Note::Panicked)), "{others:?}");
        assert_eq!(part.story(), ["node 1 receives 4 from the left and panics: no rule for 4"]);
    }
}

#[test]
fn a_panic_at_the_start_is_a_violation_without_steps() {
    let stillborn = script!(|seat, _, _, _| assert!(seat.identity() != 2, "not {}", 2));
    let part = agreed(&stillborn, 3, &with_ids([3, 2, 1]));
    let trace = part.traces().next().unwrap();
    assert_eq!(trace.run.start.opening(&trace.network.dead), "node 1 panics: not 2");
}

#[test]
fn no_panic_is_listed_only_if_it_is_violated_or_asked_for() {
    let (ring, job) = (built_in("chang-roberts"), Job::default());
    assert!(run(&ring, 3, &job).unwrap().verdicts().iter().all(|(name, _)| *name != "no-panic"));
    let by_name = Job { properties: vec!["no-panic".into()], ..job };
    assert_eq!(agreed(&ring, 3, &by_name).verdicts(), [("no-panic", Verdict::Holds)]);
}

#[test]
fn shards_that_meet_a_panic_join_those_that_do_not() {
    let fragile = script!(|seat, memory, event, o| match event {
        Start => o.send(seat.neighbour(Side::Right), seat.identity() as u8),
        Message(_, 3) if seat.identity() == 2 && seat.id() == Id::from(0) => panic!("unlucky"),
        _ => decide(seat, memory),
    });
    let (rules, pool) =
        (fragile.configure().unwrap().rules, ThreadPool { threads: Some(1), progress: None });
    let shard = |index| {
        let shard = Shard { index, of: 6 };
        crate::check::run(&rules, 3, &Job::default(), shard, Limits::default(), &pool).unwrap()
    };
    let shards = Vec::from_iter((1..=6).map(shard));
    assert_eq!(shards.iter().filter(|part| part.verdict == Verdict::Violated).count(), 1);
    let whole = run(&fragile, 3, &Job::default()).unwrap();
    assert_eq!(crate::check::join(shards).unwrap().verdicts(), whole.verdicts());
}

#[test]
fn a_node_that_never_stops_sending_meets_a_limit_that_names_itself() {
    let flooding = script!(|seat, _, _, o| {
        if seat.identity() == 3 {
            o.send(seat.neighbour(Side::Right), 0);
            o.choose_random("", vec![(0, 1)]);
        }
    });
    let part = run(&flooding, 3, &with_ids([3, 2, 1])).unwrap();
    assert_eq!((part.properties[0].verdict, part.bounded), (Verdict::Inconclusive, false));
    assert!(part.properties[0].words().unwrap().contains("--max-in-flight"));
}

#[test]
fn the_limit_on_a_channel_can_be_raised() {
    let burst = script!(|seat, memory, event, o| {
        decide(seat, memory);
        (0..300).filter(|_| event == Start).for_each(|_| o.send(seat.neighbour(Side::Right), 0));
    });
    assert_eq!(burst.check([1]).run().unwrap().overall(), Verdict::Inconclusive);
    burst.check([1]).max_in_flight(300).assert_holds();
    let bounded = |property| burst.check([1]).max_in_flight(299).property(property).run().unwrap();
    assert!(bounded("at-most-one-leader").is_bounded());
    assert!(!bounded("terminates").is_bounded(), "no run ends within the bound");
}

#[test]
fn what_stateright_offers_beyond_this_is_refused_by_name() {
    let two_coins = script!(|_, _, _, o| {
        o.choose_random("a", vec![(0, 1)]);
        o.choose_random("b", vec![(0, 1)]);
    });
    is_blamed(&two_coins, &["Out::choose_random under two keys"]);
}

#[test]
fn weights_that_are_no_odds_are_reported() {
    let negative = script!(|_, _, _, o| o.choose_random("", vec![(0, 2), (1, -1)]));
    is_blamed(&negative, &["negative weight -1"]);
    is_blamed(&script!(|_, _, _, o| o.choose_random("", vec![(0, 0)])), &["sum to zero"]);
}

/// Each is right in the arrangements that its symmetry would leave to search, and wrong in others.
#[test]
fn a_false_claim_of_symmetry_never_gives_holds() {
    let by_seat = script!(
        |seat, memory, _, _| {
            decide(seat, memory);
            if seat.neighbour(Side::Right) == Id::from(1) {
                memory.role = Role::Leader;
            }
        },
        const ROTATABLE: bool = true;
    );
    let by_side = script!(
        |seat, memory, event, o| match event {
            Start => o.send(seat.neighbour(Side::Right), seat.identity() as u8),
            Message(_, 3) if seat.identity() == 1 => memory.role = Role::Leader,
            _ => decide(seat, memory),
        },
        const TOPOLOGY: Topology = Topology::TwoWayRing;,
        const ROTATABLE: bool = true;,
        const REVERSIBLE: bool = true;
    );
    // The one arrangement of a reversible ring of three is then searched without its dead messages.
    let live = Job { properties: vec!["at-most-one-live-leader".into()], ..Job::default() };
    for (algorithm, claim, job) in [
        (&by_seat, "ROTATABLE", Job::default()),
        (&by_side, "REVERSIBLE", Job::default()),
        (&by_side, "REVERSIBLE", live),
    ] {
        let [fast, plain, _] = engines(&job).map(|job| run(algorithm, 3, &job));
        assert!(fast.unwrap_err().to_string().contains(&format!("set {claim} to false")));
        assert_eq!(plain.unwrap().verdict, Verdict::Violated);
    }
}

#[test]
fn a_side_that_is_drawn_now_and_used_later_is_reversible() {
    let later = script!(
        |seat, memory, event, o| match event {
            Start => o.choose_random("", vec![(0, 1), (1, 1)]),
            Drawn(side) => {
                memory.count = side.into();
                o.set_timer(0, model_timeout());
            }
            Timeout(_) => {
                decide(seat, memory);
                o.send(seat.neighbour([Side::Left, Side::Right][memory.count as usize]), 0);
            }
            Message(..) => {}
        },
        const TOPOLOGY: Topology = Topology::TwoWayRing;,
        const ROTATABLE: bool = true;,
        const REVERSIBLE: bool = true;
    );
    assert_eq!(agreed(&later, 3, &Job::default()).verdict, Verdict::Holds);
}

#[test]
fn a_handler_that_is_not_pure_is_reported() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let counting = script!(|_, memory, _, _| memory.count = CALLS.fetch_add(1, Relaxed) % 5 / 4);
    is_blamed(&counting, &["node 0, starting, is not deterministic"]);
}

#[test]
fn a_flood_does_not_hide_a_violation_that_comes_before_it() {
    let heartbeat = script!(|seat, memory, event, o| {
        if let Timeout(_) = event {
            memory.role = Role::Leader;
            o.send(seat.neighbour(Side::Right), 0);
        }
        o.set_timer(0, model_timeout());
    });
    let part = run(&heartbeat, 2, &Job::default()).unwrap();
    assert_eq!(part.verdicts()[0], ("at-most-one-leader", Verdict::Violated));
    assert!(part.properties.iter().all(|judged| judged.verdict != Verdict::Holds));
    assert!(part.properties[1].words().unwrap().contains("wait in one channel"));
}
