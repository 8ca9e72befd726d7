//! Whether a leader comes and how soon, at real timeouts and under the faults of production.

use crate::command::{hustings, hustings_in, results};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Algorithm, Election, Property, Role, Seat, Topology, Verdict};
use serde_json::json;
use std::borrow::Cow;
use std::time::Duration;

const RAFT: &str = "check raft -n 3 --delay 5..10 --expect bounded";

#[test]
fn raft_recovers_from_one_crash_and_not_from_two() {
    let stable =
        |flags, code| results(&format!("{RAFT} --property stable-leader {flags}"), code).remove(0);
    assert_eq!(stable("--fault crash", 0)["properties"][0].get("suspected_livelock"), None);
    assert_eq!(stable("--fault crash=2", 3)["properties"][0]["suspected_livelock"], true);
    results(&format!("{RAFT} --fault crash --deadline 5s"), 0);
    results(&format!("{RAFT} --fault crash=2 --deadline 1min"), 1);
}

#[test]
fn a_majority_beside_an_isolated_node_whose_term_rises_for_ever_passes() {
    results(&format!("{RAFT} --fault isolate@follower --lasting --property stable-leader"), 0);
}

#[test]
fn the_long_run_that_is_offered_shows_the_livelock() {
    for (fault, event) in
        [("crash", ":crash="), ("partition --lasting", ":cut="), ("isolate --lasting", ":isolate=")]
    {
        let text = hustings(&format!(
            "check raft -n 2 --delay 5..10 --fault {fault} --property stable-leader"
        ))
        .out;
        let offered =
            text.lines().find_map(|line| Some(line.split_once(" simulate ")?.1)).expect(&text);
        assert!(offered.contains(event) && text.contains("suspected livelock"), "{text}");
        results(&format!("simulate {offered} --trials 1"), 1);
    }
}

/// docs/liveness.md derives both times.
#[test]
fn the_worst_cases_of_bully_and_lease_are_those_derived_by_hand() {
    let bully = "check bully -n 3 --param probe=30 --fault crash@leader";
    let lease = "check lease -n 3 --fault crash@leader";
    for (job, time, exact) in
        [(bully, 10 + 30 + 21 + 21, true), (lease, 9 + 4400 + 20 + 15_000 + 4400 + 40, false)]
    {
        let job = format!("{job} --expect bounded --property at-most-one-live-leader");
        let worst = &results(&format!("{job} --worst-case"), 0)[0]["worst_case"];
        assert_eq!((&worst["time"], &worst["exact"]), (&json!(time), &json!(exact)));
        results(&format!("{job} --deadline {time}"), 0);
        results(&format!("{job} --deadline {}", time - 1), 1);
    }
    let endless =
        &results("check bully -n 3 --fault crash@leader --worst-case", 1)[0]["worst_case"];
    assert_eq!((&endless["time"], &endless["exact"]), (&json!(null), &json!(true)));
}

#[test]
fn a_bound_that_is_met_while_the_clock_is_stopped_lets_no_deadline_pass() {
    let job = "check bully -n 3 --dead 2 --start 500..600 --deadline 5 --max-depth 0";
    for method in ["", "--no-reduce"] {
        results(&format!("{job} --property leader-in-time --expect bounded {method}"), 1);
    }
}

/// Counts pips. After 1,500, which is more than one continuation lasts, it leads in one run of four.
struct LateCoin;

const LEADS: u32 = u32::MAX;
const PIP: std::ops::Range<Duration> = Duration::from_millis(1)..Duration::from_millis(1);

impl Actor for LateCoin {
    type Msg = ();
    type State = u32;
    type Timer = ();
    type Random = u8;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> u32 {
        o.set_timer((), PIP);
        0
    }

    fn on_timeout(&self, _: Id, pips: &mut Cow<u32>, (): &(), o: &mut Out<Self>) {
        *pips.to_mut() += 1;
        match **pips {
            1500 => o.choose_random("", vec![0, 1, 2, 3]),
            _ => o.set_timer((), PIP),
        }
    }

    fn on_random(&self, _: Id, pips: &mut Cow<u32>, &coin: &u8, o: &mut Out<Self>) {
        match coin {
            0 => *pips.to_mut() = LEADS,
            _ => o.set_timer((), PIP),
        }
    }
}

impl Election for LateCoin {
    type Params = ();
    const ABOUT: About = About::new("late-coin", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new((): &(), _: Seat) -> Self {
        Self
    }

    fn role(&pips: &u32) -> Role {
        if pips == LEADS { Role::Leader } else { Role::Subordinate }
    }

    fn properties() -> Vec<Property<u32>> {
        vec![Property::AT_MOST_ONE_LEADER]
    }

    fn beyond(&self, &pips: &u32) -> Option<String> {
        (pips > 2).then(|| "pip 2".to_owned())
    }
}

#[test]
fn a_deadline_that_one_retry_misses_is_violated_although_another_recovers() {
    let check = Algorithm::of::<LateCoin>().check([1]).delay(1, 1).deadline(1800);
    assert_eq!(check.run().unwrap().of("leader-in-time"), Verdict::Violated);
}

#[test]
fn a_sweep_and_a_table_give_each_worst_case() {
    let job = "check bully -n 3 --dead 2 --delay 1..10 --worst-case --sweep timeout=25ms,1s";
    let (text, table) = (hustings(job).out, hustings(&format!("{job} --format csv")).out);
    assert!(text.contains("25 ms") && text.contains("1,000 ms"), "{text}");
    assert!(table.contains("worst_case_time") && table.contains(",1000,"), "{table}");
}

#[test]
fn a_file_of_identities_with_an_empty_cell_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ring.csv"), "3,,1,5\n").unwrap();
    hustings_in(folder.path(), "check chang-roberts --ids ring.csv").is_refused_with("empty cell");
}

#[test]
fn a_search_without_reductions_reports_its_livelock_too() {
    let job = "check raft -n 2 --schedule any --cut 0-1 --property stable-leader --no-reduce";
    assert_eq!(results(job, 3)[0]["properties"][0]["suspected_livelock"], true);
}

#[test]
fn a_missed_deadline_a_worst_case_and_a_livelock_are_saved_and_replay() {
    let folder = tempfile::tempdir().unwrap();
    for (job, code) in [
        ("bully -n 3 --dead 2 --deadline 20ms", 1),
        ("bully -n 3 --dead 2 --worst-case", 1),
        ("raft -n 2 --delay 5..10 --fault crash --property stable-leader", 3),
    ] {
        let out = hustings_in(folder.path(), &format!("check {job} --traces traces")).out;
        let file = out.lines().find_map(|line| Some(line.split_once(" replay ")?.1)).expect(&out);
        let replayed = hustings_in(folder.path(), &format!("replay {file}"));
        assert_eq!(replayed.code, code, "{job}\n{}{}", replayed.out, replayed.err);
    }
}

#[test]
fn a_lost_disk_gives_raft_two_leaders_in_a_term_and_a_transfer_does_not() {
    results("check raft -n 3 --fault wipe", 1);
    results("check raft -n 3 --inputs 2 --fault restart --expect bounded", 0);
}

#[test]
fn only_fencing_keeps_a_paused_leaders_write_out() {
    let job = "check lease -n 3 --fault pause --expect bounded --param";
    results(&format!("{job} writes=on"), 1);
    results(&format!("{job} fencing=on"), 0);
}

#[test]
fn a_printed_command_asks_the_same_question() {
    let flags = "--delay 1..2 --delay 0,1-2=3..4 --cut 2-to-0 --start 0..1 --fault isolate@2 --lasting --deadline 9";
    let first = hustings(&format!("check bully -n 3 --property leader-in-time {flags}")).out;
    let again = first.lines().find_map(|line| Some(line.split_once(" check ")?.1)).expect(&first);
    let second = hustings(&format!("check {}", again.trim_end_matches("--traces traces"))).out;
    assert_eq!(first, second);
}

#[test]
fn times_are_read_with_and_without_units() {
    let job = |flags| results(&format!("check bully -n 2 {flags}"), 0)[0]["job"].clone();
    let plain = job("--delay 1..10 --start 0..2 --deadline 1500");
    assert_eq!(job("--delay '1ms .. 10 MS' --start 0..2ms --deadline 1.5s"), plain);
    assert_eq!(job("--delay 1..10ms --start 0s..0.002s --deadline 0.025min"), plain);
}

#[test]
fn a_flag_that_cannot_apply_is_refused_with_advice() {
    for (flags, words) in [
        ("raft --deadline 5s", "--delay"),
        ("raft --worst-case", "--delay"),
        ("bully --deadline 0.5ms", "150ms"),
        ("bully --worst-case --shard 1/2", "--shard"),
        ("bully --lasting", "--fault partition"),
        ("bully --inputs 1", "input"),
        ("bully -n 3 --fault partition@leader", "cannot be aimed"),
        ("bully -n 3 --fault crash@3", "there is no node 3"),
        ("bully -n 3 --fault crash@boss", "leader or follower"),
        ("bully -n 3 --cut all-to-all", "give a node's number"),
        ("bully -n 3 --cut 3-to-all", "there is no node 3"),
        ("bully -n 3 --delay 1..2 --delay 0-3=4..5", "there is no node 3"),
        ("bully --delay 1..2 --delay 1..3", "twice"),
        ("bully --start 5..1", "1..5"),
        ("lease -n 3 --fault crash@0", "never fails"),
        ("chang-roberts -n 4 --delay 1..2 --delay 0-2=50..90", "no link between them"),
        ("beep-fixed --deadline 5ms", "no unit"),
    ] {
        hustings(&format!("check {flags}")).is_refused_with(words);
    }
}
