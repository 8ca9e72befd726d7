//! `--expect`, which holds a statistic to a limit by its interval.

use super::long_runs::deputies;
use crate::command::{hustings, results};
use hustings::Verdict::{self, Holds, Inconclusive, Violated};
use hustings::models::ChangRoberts;
use hustings::{Aim, Algorithm, Delay, Fault, Simulation};

#[track_caller]
fn assert_verdicts(simulation: Simulation, expected: &[(&str, Verdict)]) {
    let gated = expected.iter().fold(simulation, |simulation, (gate, _)| simulation.expect(gate));
    let found = gated.run().unwrap().expectations;
    assert_eq!(found.len(), expected.len());
    for (found, (_, verdict)) in found.iter().zip(expected) {
        assert_eq!(found.verdict, *verdict, "{found:?}");
    }
}

/// Runs of one failover each, which takes from 1 to 250 pips with equal odds.
fn paused(trials: u64) -> Simulation {
    deputies("", 1, &[]).counted(Fault::Pause, 1, Aim::Any).trials(trials)
}

#[test]
fn a_gate_is_decided_only_where_the_whole_interval_is_on_one_side() {
    assert_verdicts(
        paused(400),
        &[
            ("failover.p90<=240", Holds),
            ("failover.p90<=225", Inconclusive),
            ("failover.p90<=210", Violated),
            ("failover.p90>=210", Holds),
            ("failover.p99<=0.25s", Holds),
            ("failover.p99.9<=1e6", Inconclusive),
            ("failover<=140", Holds),
            ("failover.mean<=125.5", Inconclusive),
            ("failover.mean>=140", Violated),
            ("failover.sd<=80", Holds),
            ("failover.sd<=72.17", Inconclusive),
            ("failover.sd<=65", Violated),
            ("failover.max<=250", Holds),
            ("failover.min>=10", Violated),
            ("failover.count>=400", Holds),
            ("leaderless_share<=15%", Holds),
            ("no_serving_leader<=1%", Holds),
            ("no_serving_leader<=0", Inconclusive),
            ("no_serving_leader.count<=0", Holds),
            ("costs.starts.mean<=1", Holds),
        ],
    );
}

#[test]
fn too_few_runs_decide_nothing() {
    assert_verdicts(
        paused(367),
        &[("failover.p99<=1e6", Inconclusive), ("failover.p99<=100", Violated)],
    );
    assert_verdicts(
        paused(1),
        &[("failover.mean<=1e6", Inconclusive), ("failover.sd<=1e6", Inconclusive)],
    );
    assert_verdicts(
        paused(5),
        &[("starts.mean<=1", Inconclusive), ("failover.p50<=1e6", Inconclusive)],
    );
    assert_verdicts(deputies("", 1, &[]).trials(50), &[("failover.p50<=1e6", Inconclusive)]);
    // The thousand failovers of 20 runs may be as alike as 20.
    let many = deputies("", 1, &[]).outage(Fault::Pause, 0.1, 10).trials(20);
    assert_verdicts(
        many,
        &[
            ("failover.count>=900", Holds),
            ("failover.p99<=1e6", Inconclusive),
            ("failover.p50<=10", Holds),
        ],
    );
}

#[test]
fn a_value_that_is_only_a_lower_bound_can_fail_a_gate_and_cannot_pass_one() {
    assert_verdicts(
        deputies("", 3, &[(990, "crash=0")]).trials(50),
        &[
            ("failover.p50<=1e6", Inconclusive),
            ("failover.mean<=1e6", Inconclusive),
            ("failover.max<=1e6", Inconclusive),
            ("failover.sd<=1e6", Inconclusive),
            ("failover.p50<=9", Violated),
            ("failover.p50>=10", Holds),
            ("failover.censored<=0", Violated),
        ],
    );
    let ring =
        || Algorithm::of::<ChangRoberts>().simulate(3).delay(Delay::Uniform(1, 2)).trials(400);
    // About a quarter of these runs stall, and have no time.
    assert_verdicts(
        ring().fault(Fault::Loss, 0.05),
        &[
            ("time.p50<=12", Holds),
            ("time.p90<=1e6", Inconclusive),
            ("time.mean<=1e6", Inconclusive),
            ("time.max<=1e6", Inconclusive),
        ],
    );
    assert_verdicts(
        ring().max_steps(2),
        &[("messages.p50<=1e6", Inconclusive), ("messages.mean<=1", Violated)],
    );
}

#[test]
fn assert_panics_unless_every_gate_holds() {
    paused(50).expect("failover.p50<=200").assert();
    for (gate, words) in [
        ("failover.p50<=50", "is violated"),
        ("failover.p99<=500", "368 runs"),
        ("p99", "cannot read"),
    ] {
        let asserted = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            paused(50).expect(gate).assert()
        }));
        assert!(asserted.unwrap_err().downcast_ref::<String>().unwrap().contains(words), "{gate}");
    }
}

const RAFT: &str = "simulate raft -n 3 --delay 5..10 --for 2500 --at 800:crash=leader --trials 40";

#[test]
fn a_gate_sets_the_exit_code_and_is_in_the_results() {
    for (gate, code, verdict) in
        [("p50<=500ms", 0, "holds"), ("p99<=5s", 3, "inconclusive"), ("p50<=100", 1, "violated")]
    {
        let result = &results(&format!("{RAFT} --expect 'failover.{gate}'"), code)[0];
        assert_eq!(result["expectations"][0]["verdict"], verdict);
        assert_eq!(
            result["expectations"][0]["ci95"],
            result["failover"][format!("{}_ci95", &gate[..3])]
        );
    }
}

#[test]
fn a_gate_that_makes_no_sense_is_refused() {
    for (flags, words) in [
        ("--expect 'failover.p99<=500'", "add --for"),
        ("--for 1s --expect 'failovr.p99<=500'", "did you mean failover?"),
        ("--expect 'time.p999<=500'", "p99.9"),
        ("--expect 'time<500'", "<=LIMIT"),
        ("--expect 'messages<=5s'", "not a time"),
        ("--expect 'two_leaders.p99<=1'", "rate or count"),
        ("--expect 'two_leaders<=5'", "is a proportion"),
        ("--expect 'time<=5' --shard 1/2", "pass it to merge"),
    ] {
        hustings(&format!("simulate raft -n 3 {flags}")).is_refused_with(words);
    }
}
