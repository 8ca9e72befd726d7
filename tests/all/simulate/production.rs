//! One-way links, wipes, aims, inputs, late starts and delays by link.

use super::long_runs::{deputies, deputy, story};
use crate::command::{hustings, results};
use hustings::{Aim, Delay, Fault, Simulation};

#[test]
fn a_one_way_cut_loses_only_the_messages_of_its_direction() {
    // Nobody hears node 0, so node 1 takes over in pip 136.
    assert_eq!(story(deputies("", 3, &[(105, "cut=0-to-all")])), [1, 31, 0, 31, 1, 0]);
    // Node 0 hears nobody, so it does not serve, and yet its beats keep the others from taking over.
    assert_eq!(story(deputies("", 3, &[(105, "cut=all-to-leader")])), [1, 895, 1, 895, 0, 0]);
    assert_eq!(
        story(deputies("", 3, &[(105, "cut=all-to-leader"), (205, "heal")])),
        [1, 100, 0, 100, 0, 0]
    );
    assert_eq!(story(deputies("", 3, &[]).cut_one_way(1, 0).cut_one_way(2, 0))[3], 1000);
}

#[test]
fn a_wipe_loses_what_was_saved() {
    // Each of the two nodes counts its starts in its storage.
    let starts = |script| deputies("", 2, script).run().unwrap().costs["starts"].mean;
    assert_eq!(starts(&[(5, "down=1"), (9, "up=1")]), 3.0);
    assert_eq!(starts(&[(5, "down=1"), (9, "up=1"), (20, "wipe=follower")]), 2.0);
    assert_eq!(starts(&[(5, "down=1"), (7, "wipe=1"), (9, "up=1")]), 2.0);
}

#[test]
fn a_paused_node_that_is_wiped_gets_the_messages_that_waited_for_it() {
    let load = |script| deputies("", 2, script).run().unwrap().costs["load"].mean;
    assert_eq!(load(&[(5, "pause=1"), (500, "wipe=1")]), load(&[]));
}

#[test]
fn an_aimed_fault_strikes_only_its_nodes() {
    let failovers = |simulation: Simulation| {
        simulation.trials(20).run().unwrap().long_runs.unwrap().failover.count
    };
    let five = || deputies("", 5, &[]);
    for (aim, expected) in
        [(Aim::Leader, 20), (Aim::Seat(0), 20), (Aim::Follower, 0), (Aim::Seat(3), 0)]
    {
        assert_eq!(failovers(five().counted(Fault::Crash, 1, aim)), expected, "{aim:?}");
    }
    assert_eq!(failovers(five().aimed_outage(Fault::Restart, 0.01, 5, Aim::Seat(2))), 0);
    assert!(failovers(five().aimed_outage(Fault::Isolate, 0.01, 5, Aim::Leader)) > 100);
    // No message goes to the leader, and one that reaches no follower leaves all five leading.
    let two_leaders =
        |aim| five().aimed(Fault::Loss, 1.0, aim).run().unwrap().two_leaders.count > 0;
    assert_eq!([Aim::Leader, Aim::Follower].map(two_leaders), [false, true]);
}

#[test]
fn a_fault_by_count_strikes_that_often_in_the_first_quarter_and_ends_by_the_half() {
    let crashes = deputies("", 9, &[]).counted(Fault::Crash, 9, Aim::Any).trials(20).run().unwrap();
    assert!(crashes.long_runs.unwrap().leaderless_share > 0.75 && crashes.no_leader.count == 20);
    let paused = deputies("", 1, &[]).counted(Fault::Pause, 1, Aim::Any).trials(300).run().unwrap();
    let failover = paused.long_runs.unwrap().failover;
    assert_eq!((failover.count, failover.censored), (300, 0));
    assert!((240.0..=250.0).contains(&failover.time.unwrap().max));
    // Outside a long run, 1 is a rate.
    assert_eq!(
        results("simulate chang-roberts -n 3 --fault crash=1 --trials 1", 1)[0]["faults"]["crash"],
        1.0
    );
}

#[test]
fn links_between_groups_take_their_own_time() {
    // Node 1 hears no beat before pip 50, and leads from 35.
    let far = |delay| deputies("", 3, &[]).delay_between(&[0], &[1], delay).run().unwrap();
    assert!(far(Delay::Uniform(50, 50)).ever_two_leaders.is_some());
    assert!(far(Delay::Uniform(30, 30)).ever_two_leaders.is_none());
    // Each of three hops, twice round the ring, on a clock that one of them makes finer.
    let job = "simulate chang-roberts --ids 1,2,3 --delay 2 --delay 0-1=10 --delay 1-2=lognormal:0.5:0.5 --trials 1";
    assert_eq!(results(job, 0)[0]["time"]["mean"], 25.0);
}

#[test]
fn a_node_is_down_until_its_start() {
    let time = deputies("", 3, &[]).start(100, 200).trials(200).run().unwrap().time.unwrap();
    assert!(time.min >= 100.0 && time.max <= 200.0 && time.max - time.min > 70.0, "{time:?}");
    let late = deputies("", 1, &[]).start(500, 500).run().unwrap();
    assert_eq!(
        (late.time.unwrap().mean, late.costs["starts"].mean, late.costs["timeouts"].mean),
        (500.0, 1.0, 50.0)
    );
}

#[test]
fn conditions_see_links_and_pauses_at_once() {
    let broken = |script| {
        let violated = deputies("connected", 3, script).run().unwrap().violated;
        Vec::from_iter(violated.into_iter().map(|broken| broken.property)).join(" ")
    };
    assert_eq!(broken(&[(5, "cut=2-to-1")]), "");
    assert_eq!(broken(&[(5, "cut=1-to-2"), (5, "heal")]), "1-reaches-2");
    assert_eq!(broken(&[(5, "pause=2"), (5, "resume=2")]), "none-is-paused");
}

#[test]
fn an_event_that_is_skipped_in_every_run_tests_nothing() {
    let job = "simulate raft -n 3 --delay 5..10 --trials 10";
    for (flags, event) in [
        ("--for 2s --at 5:crash=leader --at 1s:crash=leader", "5:crash=leader"),
        ("--for 2s --at 1s:up=0", "1000:up=0"),
        ("--for 500 --fault crash=1@leader", "crash@leader"),
    ] {
        let skipped = &results(&format!("{job} {flags}"), 3)[0]["events_always_skipped"];
        assert_eq!(*skipped, serde_json::json!([event]));
        let text = hustings(&format!("{job} {flags}")).out;
        assert!(text.contains(&format!("{event} was skipped in every run")), "{text}");
    }
    // At this time only some runs have a leader.
    let skipped =
        &results(&format!("{job} --for 2s --at 200:crash=leader"), 0)[0]["skipped_events"];
    assert!((1..10).contains(&skipped.as_u64().unwrap()), "{skipped}");
}

#[test]
fn an_input_is_given_by_name_and_one_that_never_is_tests_nothing() {
    let job = "simulate raft -n 3 --delay 5..10 --for 2s --trials 10 --at 1s:input=";
    assert_eq!(results(&format!("{job}Transfer@leader"), 0)[0]["leader_changes"]["min"], 1.0);
    for wrong in ["trasnfer@leader", "transfer@follower"] {
        let run = hustings(&format!("{job}{wrong}"));
        assert!(
            run.code == 3 && run.out.contains("nodes offered at that time: Transfer."),
            "{}",
            run.out
        );
    }
}

#[test]
fn times_take_units_and_a_model_with_timers_is_reported_in_ms() {
    let job = "simulate raft -n 3 --trials 3";
    let run = hustings(&format!(
        "{job} --delay exp:5ms --for 1.5s --at 1s:crash=0 --fault pause=1e-3:0.1s"
    ));
    assert_eq!(
        run.out,
        hustings(&format!(
            "{job} --delay exp:5 --for 1500 --at 1000:crash=0 --fault pause=1e-3:100"
        ))
        .out
    );
    assert!(run.out.contains("failover, ms") && !run.out.contains("pip"), "{}", run.out);
}

#[test]
fn exact_sees_a_one_way_cut_and_does_not_take_a_deadline_for_an_invariant() {
    let broken =
        |from, to| deputy("connected").exact(3).cut_one_way(from, to).run().unwrap().violated.len();
    assert_eq!((broken(1, 2), broken(2, 1)), (1, 0));
    assert!(deputy("timely").exact(3).run().unwrap().violated.is_empty());
}
