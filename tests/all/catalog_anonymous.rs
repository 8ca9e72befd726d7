//! The randomised ring algorithms: their verdicts, their published means and their known failures.

use crate::command::{hustings, results};
use hustings::models::{FokkinkPang, ItaiRodeh, ItaiRodehSync, ProbabilisticFranklin};
use hustings::{Algorithm, Delay, Measurement, Summary, Verdict};

/// Asserts that a sample mean is within four standard errors of `expected`.
#[track_caller]
fn assert_near(cost: Summary, runs: &Measurement, expected: f64) {
    let error = cost.sd.unwrap() / (runs.trials as f64).sqrt();
    assert!((cost.mean - expected).abs() < 4.0 * error, "{} is not {expected}", cost.mean);
}

/// Asserts that the mean messages lie between a·n ln n and a·n ln n + b·n, at two sizes.
#[track_caller]
fn assert_n_log_n(algorithm: &Algorithm, a: f64, b: f64) {
    for (n, trials) in [(30, 300), (1000, 30)] {
        let runs = algorithm.simulate(n).delay(Delay::Uniform(1, 10)).trials(trials).assert();
        let rest = runs.messages.ci95.unwrap().map(|end| end / n as f64 - a * (n as f64).ln());
        assert!(0.0 < rest[0] && rest[1] < b, "{rest:?} at n = {n}");
    }
}

#[test]
fn the_finite_ones_elect_one_leader_on_every_small_ring() {
    Algorithm::beeping::<ItaiRodehSync>().check(1..=6).assert_holds();
    Algorithm::of::<FokkinkPang>().check(1..=4).assert_holds();
    Algorithm::of::<ProbabilisticFranklin>().param("identities", 3).check(1..=3).assert_holds();
}

#[test]
fn itai_rodeh_is_searched_to_a_round_and_not_said_to_hold() {
    let run = hustings("check itai-rodeh -n 3 --param rounds=2");
    assert_eq!(run.code, 3, "{}{}", run.out, run.err);
    assert!(run.out.contains("no violation up to round 2"), "{}", run.out);
    assert!(!run.out.contains("holds"), "{}", run.out);
}

#[test]
fn without_round_numbers_unordered_channels_fail_at_three_nodes_and_three_identities() {
    let verdicts = |n, identities| {
        let algorithm = Algorithm::of::<FokkinkPang>().param("channels", "unordered");
        algorithm.param("identities", identities).check([n]).run().unwrap()
    };
    assert_eq!(verdicts(3, 3).of("one-leader-at-end"), Verdict::Violated);
    assert_eq!(verdicts(3, 3).of("not-all-passive"), Verdict::Violated);
    assert_eq!(verdicts(3, 2).overall(), Verdict::Holds);
    // Two nodes can drop each other's tokens and wait for ever, but one of them stays active.
    assert_eq!(verdicts(2, 3).of("one-leader-at-end"), Verdict::Violated);
    assert_eq!(verdicts(2, 3).of("not-all-passive"), Verdict::Holds);
}

#[test]
fn without_its_round_bit_probabilistic_franklin_can_leave_all_of_three_nodes_passive() {
    let check = "check probabilistic-franklin -n 3 --param identities=3 --property not-all-passive";
    assert_eq!(results(&format!("{check} --param round-bit=off"), 1)[0]["verdict"], "violated");
    results(&format!("{check} --param round-bit=off --param channels=fifo"), 0);
    results(check, 0);
}

#[test]
fn itai_rodeh_sync_takes_2_and_13_6_and_65_29_rounds_of_n_steps() {
    for (n, steps) in [(1, "1"), (2, "4"), (3, "13/2"), (4, "260/29")] {
        let costs = Algorithm::beeping::<ItaiRodehSync>().exact(n).run().unwrap();
        assert_eq!(costs.time.fraction.as_deref(), Some(steps));
        assert_eq!(costs.messages.fraction.as_deref(), Some(steps));
    }
}

/// The mean rounds by Lavault and Louchard's recurrence on the number of active nodes.
fn mean_rounds(n: usize) -> f64 {
    let mut means = vec![0.0, 0.0];
    for active in (2..=n.min(30)).chain((n > 30).then_some(n)) {
        let a = active as f64;
        let none = (1.0 - 1.0 / a).powf(a);
        let (mut chance, mut rounds) = (none, 1.0);
        for (k, mean) in means.iter().enumerate().skip(1) {
            chance *= (a + 1.0 - k as f64) / k as f64 / (a - 1.0);
            rounds += chance * mean;
        }
        means.push(rounds / (1.0 - none - a.powf(-a)));
    }
    means[means.len() - 1]
}

#[test]
fn itai_rodeh_sync_tends_to_2_4417_rounds() {
    assert!((mean_rounds(10_000_000) - 2.441716).abs() < 1e-6);
    let sync = Algorithm::beeping::<ItaiRodehSync>();
    assert!((sync.exact(6).run().unwrap().time.mean - 6.0 * mean_rounds(6)).abs() < 1e-9);
    let runs = sync.simulate(200).trials(4000).assert();
    assert_near(runs.time.unwrap(), &runs, 200.0 * mean_rounds(200));
}

#[test]
fn itai_rodeh_and_fokkink_pang_send_n_ln_n_plus_at_most_5n() {
    assert_n_log_n(&Algorithm::of::<ItaiRodeh>(), 1.0, 5.0);
    assert_n_log_n(&Algorithm::of::<FokkinkPang>(), 1.0, 5.0);
}

#[test]
fn round_numbers_save_no_message_on_fifo_channels() {
    let numbered = Algorithm::of::<ItaiRodeh>().param("channels", "fifo").param("rounds", 30);
    let numbered = numbered.exact(3).run_any_schedule().unwrap();
    let plain = Algorithm::of::<FokkinkPang>().exact(3).run_any_schedule().unwrap();
    assert_eq!(plain.worst_fraction.as_deref(), Some("211/16"));
    assert!((numbered.worst_mean - plain.worst_mean).abs() < 1e-6);
}

/// A round costs 2n. With two identities 5/8 of the nodes survive it, and with many a third.
#[test]
fn probabilistic_franklin_sends_n_log_n() {
    let franklin = Algorithm::of::<ProbabilisticFranklin>();
    assert_n_log_n(&franklin, 2.0 / 1.6_f64.ln(), 5.0);
    assert_n_log_n(&franklin.param("identities", "n"), 2.0 / 3.0_f64.ln(), 5.0);
}

/// Two nodes clash with probability 1/k, which costs 4 messages; the last round and the
/// announcement cost 5. At k = 35 the draw takes two tosses, and its parts differ in size.
#[test]
fn an_identity_drawn_in_several_tosses_is_uniform() {
    let costs = Algorithm::of::<FokkinkPang>().param("identities", 35).exact(2).run().unwrap();
    assert_eq!(costs.messages.fraction.as_deref(), Some("87/17"));
}

#[test]
fn a_bad_parameter_is_refused_with_its_cure() {
    for (arguments, cure) in [
        ("fokkink-pang --param identities=0", "give n, or a whole number"),
        ("fokkink-pang --param channels=lifo", "give fifo or unordered"),
        ("itai-rodeh --param rounds=0", "give a whole number from 1 to"),
        ("probabilistic-franklin --param round-bit=2", "give on or off"),
    ] {
        hustings(&format!("check {arguments}")).is_refused_with(cure);
    }
}
