//! Draws and intervals against values that are known.

use crate::network::Delay;
use crate::simulate::rng::Rng;
use crate::simulate::sample::Sample;
use crate::simulate::{Frequency, Summary};
use crate::statistics::{ranks_around_quantile, runs_to_bound_quantile};

fn summary(values: impl IntoIterator<Item = i128>) -> Summary {
    let mut sample = Sample::new(false);
    values.into_iter().for_each(|value| sample.add(value));
    Summary::of(&sample, 1).unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, share: f64) {
    assert!((value - expected).abs() <= share * expected.abs(), "{value} is not {expected}");
}

#[test]
fn binomials_have_their_mean_and_variance_at_any_size() {
    const DRAWS: f64 = 100_000.0;
    const HUGE: u64 = 1_000_000_000_000;
    let mut rng = Rng::new(1, "binomial", 0, 0);
    let small = [(5, 0.3), (9, 0.5), (30, 0.9), (1000, 0.0099), (1000, 0.3)];
    for (count, p) in small.into_iter().chain([1e-13, 1e-12, 9e-12, 2e-11, 0.5].map(|p| (HUGE, p)))
    {
        let (mean, variance) = (count as f64 * p, count as f64 * p * (1.0 - p));
        let offs: Vec<_> =
            (0..DRAWS as u32).map(|_| rng.binomial(count, p) as f64 - mean).collect();
        let moment = |power| offs.iter().map(|off| off.powi(power)).sum::<f64>() / DRAWS;
        assert!(moment(1).abs() < 4.0 * (variance / DRAWS).sqrt(), "{count}, {p}");
        let error = ((moment(4) - variance * variance) / DRAWS).sqrt();
        assert!((moment(2) - variance).abs() < 4.0 * error, "{count}, {p}");
    }
}

/// In doubles 1 - 5e-17 is 1, and 1 - 7e-17 is 1 - 11e-17.
#[test]
fn a_chance_below_the_precision_of_one_is_not_rounded() {
    let mut rng = Rng::new(1, "binomial", 0, 0);
    for p in [5e-17, 7e-17] {
        let hits: u64 = (0..40_000).map(|_| rng.binomial(10u64.pow(16), p)).sum();
        let expected = 40_000.0 * 1e16 * p;
        assert_near(hits as f64, expected, 4.0 / f64::sqrt(expected));
    }
}

/// The chance of `most` hits or fewer, from each count's weight against that of `most`.
fn at_most(most: u64, trials: u64, p: f64) -> f64 {
    let rise = |k: u64| (trials - k) as f64 / (k + 1) as f64 * p / (1.0 - p);
    let sum = |factors: &mut dyn Iterator<Item = f64>| {
        let weights = factors.scan(1.0, |weight, factor| {
            *weight *= factor;
            (*weight > 1e-20).then_some(*weight)
        });
        weights.sum::<f64>()
    };
    let below = 1.0 + sum(&mut (0..most).rev().map(|k| 1.0 / rise(k)));
    below / (below + sum(&mut (most..trials).map(rise)))
}

#[test]
fn the_interval_of_a_frequency_is_clopper_and_pearsons() {
    const MOST: u64 = 1_000_000_000;
    for trials in [1, 10, 1000, MOST] {
        let bound = -(0.025f64.ln() / trials as f64).exp_m1();
        assert_eq!(Frequency::among(0, trials, 0).ci95[0], 0.0);
        assert_near(Frequency::among(0, trials, 0).ci95[1], bound, 1e-4);
        assert_near(Frequency::among(trials, trials, 0).ci95[0], 1.0 - bound, 1e-9);
        assert_eq!(Frequency::among(trials, trials, 0).ci95[1], 1.0);
    }
    // At each end, a binomial tail holds 2.5%.
    let few = [(1, 10), (5, 100), (40, 50), (999, 2000), (1500, 3000), (1001, 20_000)];
    let many = [3, 999, 1002, 1_000_000, MOST / 2, MOST - 999].map(|count| (count, MOST));
    for (count, trials) in few.into_iter().chain(many) {
        let [low, high] = Frequency::among(count, trials, 0).ci95;
        assert_near(at_most(count, trials, high), 0.025, 2e-4);
        assert_near(1.0 - at_most(count - 1, trials, low), 0.025, 2e-4);
    }
}

#[test]
fn the_interval_of_a_mean_is_students() {
    for (count, t) in [(2, 12.706_205), (10, 2.262_157), (1001, 1.962_339), (10_001, 1.960_201)] {
        let (found, runs) = (summary(1..=count), count as f64);
        let sd = (runs * (runs + 1.0) / 12.0).sqrt();
        assert_eq!((found.mean, found.min, found.max), ((runs + 1.0) / 2.0, 1.0, runs));
        assert_eq!((found.p50, found.p99), ((runs / 2.0).ceil(), (runs * 0.99).ceil()));
        assert_near(found.sd.unwrap(), sd, 1e-12);
        assert_near(found.ci95.unwrap()[1] - found.mean, t * sd / runs.sqrt(), 1e-6);
    }
    assert_eq!((summary([7]).sd, summary([7]).ci95), (None, None));
}

#[test]
fn huge_values_keep_their_spread_and_their_quantiles() {
    assert_eq!(summary([1, 2, 3].map(|value| value + (1 << 100))).sd, Some(1.0));
    let found = summary((1..=100_000).map(|value| value * 1_000_003));
    assert_near(found.p50, 50_000.0 * 1_000_003.0, 1.0 / 8000.0);
    assert_near(found.p99, 99_000.0 * 1_000_003.0, 1.0 / 8000.0);
}

#[test]
fn the_ranks_around_a_quantile_are_those_of_the_binomial_tables() {
    assert_eq!(ranks_around_quantile(100, 0.5), [Some(40), Some(61)]);
    assert_eq!(ranks_around_quantile(10, 0.5), [Some(2), Some(9)]);
    assert_eq!(ranks_around_quantile(5, 0.5), [None, None]);
    assert_eq!(ranks_around_quantile(0, 0.5), [None, None]);
    assert_eq!(runs_to_bound_quantile(0.99), 368);
    assert_eq!([367, 368].map(|runs| ranks_around_quantile(runs, 0.99)[1]), [None, Some(368)]);
    // By the normal approximation, the ends are 1.96 times 15,811 ranks from the middle.
    let [low, high] = ranks_around_quantile(1_000_000_000, 0.5).map(Option::unwrap);
    assert!(low.abs_diff(499_969_010) <= 1 && high.abs_diff(500_030_991) <= 1, "{low} {high}");
}

#[test]
fn the_interval_of_a_quantile_covers_it_under_a_heavy_tail_with_censoring_or_clusters() {
    const SAMPLES: u32 = 400;
    let mut rng = Rng::new(1, "quantiles", 0, 0);
    // The 90th percentile of 1e6 / U is 1e7.
    for (censored_from, copies) in [(i128::MAX, 1), (8_000_000, 1), (i128::MAX, 3)] {
        let covers = |_: &u32| {
            let mut sample = Sample::new(false);
            for value in (0..60).map(|_| (1e6 / rng.uniform()) as i128) {
                (0..copies)
                    .for_each(|_| sample.observe(value.min(censored_from), value > censored_from));
            }
            let [low, high] = sample.quantile_interval(0.9, 60);
            assert!(low > 1e6 && (high.is_finite() || censored_from < i128::MAX));
            (low..=high).contains(&1e7)
        };
        assert!((0..SAMPLES).filter(covers).count() >= 378);
    }
}

#[test]
fn a_log_normal_delay_has_the_percentiles_that_it_is_given() {
    let (mut rng, delay) = (Rng::new(1, "lognormal", 0, 0), Delay::LogNormal(5.0, 40.0));
    let drawn = summary((0..40_000).map(|_| rng.delay(delay, 1000).into()));
    assert_near(drawn.p50, 5000.0, 0.02);
    assert_near(drawn.p99, 40_000.0, 0.06);
}
