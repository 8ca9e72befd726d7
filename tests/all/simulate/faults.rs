//! Fault rates, on networks so small that the probabilities are known.

use super::{assert_mean, assert_rate};
use hustings::models::{AlgorithmP, BeepFixed, ChangRoberts};
use hustings::{Algorithm, Fault, Measurement};

const TRIALS: u64 = 20_000;

fn under(algorithm: Algorithm, n: u64, fault: Fault, rate: f64) -> Measurement {
    algorithm.simulate(n).fault(fault, rate).trials(TRIALS).run().unwrap()
}

#[test]
fn a_ring_has_no_leader_if_a_hop_of_the_largest_identity_is_lost() {
    let measured = under(Algorithm::of::<ChangRoberts>(), 3, Fault::Loss, 0.1);
    assert_rate(&measured.no_leader, TRIALS, 1.0 - 0.9f64.powi(3));
    // The last hop of the inauguration finishes the leader, and decides nobody's role.
    assert_rate(&measured.any_violation, TRIALS, 1.0 - 0.9f64.powi(5));
    assert!(
        measured.stalled > measured.violations
            && measured.violated[0].property == "one-leader-at-end"
    );
    assert_eq!((measured.two_leaders.count, measured.time.unwrap().mean), (0, 6.0));
}

#[test]
fn runs_that_all_stall_have_no_time() {
    let measured = under(Algorithm::of::<ChangRoberts>(), 3, Fault::Loss, 1.0);
    assert_eq!((measured.time, measured.stalled, measured.messages.mean), (None, TRIALS, 3.0));
}

#[test]
fn a_duplicate_elects_two_leaders_in_algorithm_p_but_not_in_chang_roberts() {
    let measured = under(Algorithm::of::<AlgorithmP>(), 2, Fault::Duplicate, 0.1);
    assert_rate(&measured.two_leaders, TRIALS, 0.1);
    let measured = under(Algorithm::of::<ChangRoberts>(), 2, Fault::Duplicate, 0.1);
    assert_eq!((measured.violations, measured.two_leaders.ci95[0]), (0, 0.0));
    assert!((measured.two_leaders.ci95[1] * TRIALS as f64 - 3.689).abs() < 0.001);
}

#[test]
fn copies_that_breed_cut_a_run_off_and_are_not_blamed_on_the_model() {
    let simulation = Algorithm::of::<ChangRoberts>().simulate(50).fault(Fault::Duplicate, 0.9);
    assert_eq!(simulation.max_steps(u64::MAX).trials(2).run().unwrap().unfinished, 2);
}

#[test]
fn a_reordered_message_takes_four_delays_on_average_and_does_the_rings_no_harm() {
    let measured = under(Algorithm::of::<ChangRoberts>(), 4, Fault::Reorder, 0.25);
    assert_mean(&measured.time.unwrap(), TRIALS, 8.0 * 1.75);
    assert_eq!(
        measured.violations
            + under(Algorithm::of::<AlgorithmP>(), 4, Fault::Reorder, 0.25).violations,
        0
    );
}

#[test]
fn a_node_may_crash_before_each_step_and_a_crashed_leader_counts() {
    let measured = under(Algorithm::of::<ChangRoberts>(), 1, Fault::Crash, 0.2);
    assert_rate(&measured.no_leader, TRIALS, 0.2);
    let measured = under(Algorithm::beeping::<BeepFixed>(), 1, Fault::Crash, 0.2);
    assert_rate(&measured.no_leader, TRIALS, 1.0 - 0.8 * 0.8);
}

#[test]
fn missed_beeps_elect_two_leaders() {
    // A round of two nodes ends the election if one beeps, or both do and one or both miss it.
    let (miss, hear) = (0.2, 0.8);
    let (one_wins, both_win) = (0.5 + 0.25 * 2.0 * miss * hear, 0.25 * miss * miss);
    // A node that misses the announcement goes on alone, and wins too.
    let p = (both_win + one_wins * miss) / (both_win + one_wins);
    let measured = under(Algorithm::beeping::<BeepFixed>(), 2, Fault::MissedBeep, miss);
    assert_rate(&measured.two_leaders, TRIALS, p);
    assert_eq!(measured.no_leader.count, 0);
}

#[test]
fn a_phantom_beep_leaves_no_leader() {
    // A lone node must hear one phantom to give up its round, and another to give up for good.
    let measured = under(Algorithm::beeping::<BeepFixed>(), 1, Fault::PhantomBeep, 0.5);
    assert_rate(&measured.no_leader, TRIALS, 0.25 / 0.75);
}

#[test]
fn runs_that_were_cut_off_may_all_have_ended_without_a_leader() {
    let measured =
        Algorithm::of::<ChangRoberts>().simulate(50).max_steps(10).trials(100).run().unwrap();
    assert_eq!(
        (measured.unfinished, measured.no_leader.count, measured.no_leader.ci95),
        (100, 0, [0.0, 1.0])
    );
}
