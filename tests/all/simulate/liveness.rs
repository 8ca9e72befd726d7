//! Deadlines and liveness in long runs, on the deputies, whose every time can be worked out by hand.

use super::command_line::offered;
use super::long_runs::deputies;
use crate::command::{hustings, results};
use hustings::{Fault, Simulation};

/// The properties that a run breaks, and those that it does not test.
fn verdicts(simulation: Simulation) -> [String; 2] {
    let measurement = simulation.trials(1).run().unwrap();
    let violated = Vec::from_iter(measurement.violated.into_iter().map(|broken| broken.property));
    [violated.join(" "), measurement.untested.join(" ")]
}

#[test]
fn a_deadline_is_missed_by_one_pip() {
    for (script, longest) in [
        // The last beat arrives in pip 101, so node 1 leads from 136.
        (&[(105, "crash=leader")][..], 31),
        // A scripted fault counts as lasting, healed or not.
        (&[(105, "isolate=leader"), (500, "heal")], 31),
        (&[(105, "pause=leader"), (500, "resume=0")], 31),
        // Each disturbance starts the stretch anew, and an event that is skipped is none.
        (&[(105, "crash=leader"), (115, "wipe=2")], 21),
        (&[(105, "crash=leader"), (115, "up=2")], 31),
        // The run goes on past its end for as long as a deadline is running.
        (&[(995, "crash=leader")], 31),
    ] {
        let under = |limit| verdicts(deputies("", 3, script).deadline(limit));
        assert_eq!(
            [under(longest - 1), under(longest)],
            [["leader-in-time", ""], ["", ""]],
            "{script:?}"
        );
    }
}

#[test]
fn going_on_for_a_deadline_changes_no_figure() {
    let simulation = deputies("", 3, &[(995, "crash=leader")]);
    let [plain, timed] =
        [simulation.clone(), simulation.deadline(100)].map(|own| own.run().unwrap());
    assert_eq!(
        (plain.messages, plain.costs, plain.long_runs),
        (timed.messages, timed.costs, timed.long_runs)
    );
}

#[test]
fn a_run_in_which_nothing_more_can_happen_misses_every_deadline() {
    assert_eq!(
        verdicts(deputies("", 3, &[(5, "crash=all")]).deadline(1_000_000_000))[0],
        "leader-in-time"
    );
    let stalled =
        results("simulate chang-roberts -n 3 --fault loss=1 --deadline 1e6 --trials 2", 1);
    assert_eq!(stalled[0]["violated"][1]["property"], "leader-in-time");
    // The largest identity takes three hops to come back.
    for (limit, code) in [(2, 1), (3, 0)] {
        results(&format!("simulate chang-roberts -n 3 --deadline {limit} --trials 2"), code);
    }
}

#[test]
fn no_deadline_runs_while_a_fault_is_open_that_must_end() {
    let paused =
        deputies("", 1, &[]).outage(Fault::Pause, 0.01, 200).deadline(0).trials(20).assert();
    assert!(paused.long_runs.unwrap().leaderless_share > 0.5);
    assert_eq!(
        verdicts(deputies("", 3, &[]).start(2000, 2000).deadline(5)),
        ["", "leader-in-time"]
    );
}

#[test]
fn a_models_own_deadline_and_liveness_are_judged() {
    assert_eq!(verdicts(deputies("timely", 3, &[])), ["", ""]);
    // Node 1 decides after 35 pips of silence.
    assert_eq!(verdicts(deputies("timely", 3, &[]).cut_one_way(0, 1))[0], "all-decide");
    assert_eq!(verdicts(deputies("timely", 3, &[(100, "cut=all-to-0")]))[0], "seat-0-serves");
}

#[test]
fn liveness_must_hold_through_the_last_quarter_of_the_quiet_time() {
    let crashed = |end| {
        verdicts(deputies("", 3, &[(5, "crash=leader")]).duration(end).property("stable-leader"))
    };
    // Node 1 leads from pip 36, and the last quarter of 5..46 begins there.
    assert_eq!([crashed(45), crashed(46)], [["stable-leader", ""], ["", ""]]);
    let quiet_from =
        |pip| verdicts(deputies("", 3, &[(pip, "crash=leader")]).property("stable-leader"));
    assert_eq!([quiet_from(750), quiet_from(751)], [["", ""], ["", "stable-leader"]]);
    // An isolated leader is live, although it does not serve.
    assert_eq!(
        verdicts(deputies("", 3, &[(5, "isolate=0")]).property("stable-leader"))[0],
        "stable-leader"
    );
}

const RAFT: &str = "simulate raft -n 3 --delay 5..10 --trials 10";

#[test]
fn the_summary_says_how_runs_ended_whatever_the_properties() {
    for (script, words) in [
        ("1s:crash=1,1s:crash=2", "10 of 10 runs ended with no serving leader, and 0 with two"),
        ("1s:isolate=leader", "0 of 10 runs ended with no serving leader, and 10 with two"),
    ] {
        let run = hustings(&format!("{RAFT} --for 3s --at {script}"));
        assert!(run.code == 0 && run.out.contains(words), "{}", run.out);
    }
}

#[test]
fn the_advice_on_untested_liveness_leads_to_a_run_that_tests_it() {
    for (flags, code, words) in [
        ("", 3, "add --for TIME"),
        ("--for 4s --fault partition=0.1:100", 3, "give faults by count"),
        ("--for 4s --fault partition", 0, "No run violated stable-leader"),
        ("--for 4s --fault crash=2@follower --fault crash@leader", 1, "stable-leader is violated"),
    ] {
        let run = hustings(&format!("{RAFT} --property stable-leader {flags}"));
        assert!(
            run.code == code && run.out.contains(words) && !run.out.contains("use check to decide"),
            "{}",
            run.out
        );
    }
}

#[test]
fn the_offered_command_shows_a_missed_deadline_under_every_new_flag() {
    let flags = "--delay 0-1,2=lognormal:20ms:0.1s --start 0..0.2s --cut 1-to-2 --for 3s --fault wipe@follower \
        --fault cut=1e-4:50ms@0 --fault loss=1%@leader --at 1.5s:cut=all-to-leader --deadline 0.3s";
    let report = hustings(&format!("{RAFT} {flags}")).out;
    let shown = hustings(&offered(&report));
    assert!(
        shown.code == 1 && shown.out.contains("serving leader for over 300 ms"),
        "{}",
        shown.out
    );
    let trial = offered(&report).rsplit(' ').next().unwrap().to_owned();
    assert_eq!(shown.out, hustings(&format!("{RAFT} {flags} --trial {trial}")).out);
}

#[test]
fn a_deadline_that_is_running_as_a_goal_is_reached_is_still_decided() {
    // On a one-way ring that is cut, no leader ever serves.
    let job = "simulate herman -n 3 --trials 20 --timeout 20 --deadline 50";
    assert_eq!(results(&format!("{job} --cut 0-1"), 1)[0]["unfinished"], 0);
}
