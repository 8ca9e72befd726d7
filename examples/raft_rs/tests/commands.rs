//! What `docs/machines.md` claims of the two libraries.

use assert_cmd::cargo::cargo_bin_cmd;

/// Runs a command line, which must exit with `code` and print all of the `words`.
#[track_caller]
fn shows(line: &str, code: i32, words: &[&str]) -> String {
    let output = cargo_bin_cmd!("hustings-raft-rs").args(line.split(' ')).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    assert!(words.iter().all(|word| text.contains(word)), "{text}");
    text
}

#[test]
fn a_rejected_pre_vote_panics_in_term_0_and_the_trace_replays() {
    let folder = tempfile::tempdir().unwrap();
    let job = "check raft-rs -n 3 --param prevote=on --param priority=0/0/5";
    let panic = "and panics: term should be set when sending MsgRequestPreVoteResponse";
    shows(&format!("{job} --traces {}", folder.path().display()), 1, &[panic]);
    let trace = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    shows(&format!("replay {}", trace.display()), 1, &[panic, "still violates no-panic"]);
}

#[test]
fn restarts_do_no_harm_unless_the_glue_sends_before_it_saves() {
    let job = "check raft-rs --param terms=1 --fault restart";
    shows(&format!("{job} -n 3 --expect bounded"), 0, &["given that equal keys behave alike"]);
    shows(&format!("{job} -n 2 --param flaw=send-first"), 1, &["goes down before it saves"]);
}

#[test]
fn a_priority_can_leave_two_connected_servers_without_a_leader() {
    let job = "simulate raft-rs -n 3 --param prevote=on --param check-quorum=on --param first-term=1 \
        --delay 1..10 --for 5s --at 190:isolate=1 --at 1000:crash=2 --at 2000:heal --trials 300 \
        --property stable-leader";
    shows(&format!("{job} --param priority=0/5/0"), 1, &["stable-leader is violated"]);
    shows(job, 0, &[]);
}

#[test]
fn each_bad_key_is_caught() {
    for flaw in ["no-votes", "no-elapsed", "no-progress"] {
        let job = format!("check raft-rs -n 3 --param terms=1 --param flaw={flaw}");
        shows(&job, 2, &["add that state in Machine::key", "they differ on"]);
    }
}

#[test]
fn settings_that_raft_rs_would_reject_are_refused() {
    shows("check raft-rs --param election-tick=1", 2, &["heartbeat-tick < election-tick"]);
}

#[test]
fn omnipaxos_has_no_key_and_is_searched_to_a_depth() {
    shows("check omnipaxos -n 2", 2, &["--max-depth"]);
    let job = "check omnipaxos -n 2 --max-depth 7";
    shows(&format!("{job} --expect bounded"), 0, &["no violation within --max-depth 7"]);
    shows("simulate omnipaxos -n 3 --for 5000 --trials 5 --property stable-leader", 0, &[]);
}
