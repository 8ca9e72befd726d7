//! Measured means against exact ones.

use super::assert_mean;
use hustings::models::{
    AlgorithmD, AlgorithmP, BeepFeedback, BeepFixed, BeepRing, BeepSweep, ChangRoberts,
};
use hustings::{Algorithm, Delay};

/// For n = 1 to 6: the mean, least and most messages.
fn assert_ring_costs(algorithm: &Algorithm, extra_pips: f64, costs: [(f64, f64, f64); 6]) {
    for (n, (mean, least, most)) in (1..).zip(costs) {
        let measured = algorithm.simulate(n).trials(20_000).assert();
        assert_mean(&measured.messages, measured.trials, mean);
        assert_eq!((measured.messages.min, measured.messages.max), (least, most), "n = {n}");
        let (time, pips) = (measured.time.unwrap(), 2.0 * n as f64 + extra_pips);
        assert_eq!((time.min, time.max), (pips, pips));
    }
}

#[test]
fn chang_roberts_and_algorithm_p_have_their_exact_costs() {
    let costs = |[three, four, five, six]: [f64; 4]| {
        [
            (2., 2., 2.),
            (5., 5., 5.),
            (three, 8., 9.),
            (four, 11., 14.),
            (five, 14., 20.),
            (six, 17., 27.),
        ]
    };
    let means = [17. / 2., 37. / 3., 197. / 12., 207. / 10.];
    assert_ring_costs(&Algorithm::of::<ChangRoberts>(), 0.0, costs(means));
    let means = [33. / 4., 71. / 6., 745. / 48., 1553. / 80.];
    assert_ring_costs(&Algorithm::of::<AlgorithmP>(), 0.0, costs(means));
}

#[test]
fn algorithm_d_has_its_exact_costs() {
    let (four, five, six) = ((49. / 3., 16., 17.), (251. / 12., 20., 22.), (767. / 30., 24., 28.));
    let costs = [(4., 4., 4.), (8., 8., 8.), (12., 12., 12.), four, five, six];
    assert_ring_costs(&Algorithm::of::<AlgorithmD>(), 1.0, costs);
}

#[test]
fn chang_roberts_sends_n_hn_plus_n_messages_under_any_delay() {
    let harmonic: f64 = (1..=200).map(|k| 1.0 / f64::from(k)).sum();
    for delay in [Delay::Unit, Delay::Uniform(1, 100), Delay::Exponential(1.0)] {
        let measured =
            Algorithm::of::<ChangRoberts>().simulate(200).delay(delay).trials(300).assert();
        assert_mean(&measured.messages, measured.trials, 200.0 * (harmonic + 1.0));
    }
}

#[test]
fn fixed_identities_give_the_best_and_the_worst_case() {
    for (ids, messages) in [([1, 2, 3, 4, 5], 14.0), ([50, 40, 30, 20, 0], 20.0)] {
        let measured = Algorithm::of::<ChangRoberts>().simulate(5).ids(ids).trials(5).assert();
        assert_eq!((measured.messages.min, measured.messages.max), (messages, messages));
    }
}

#[test]
fn a_hop_takes_as_long_as_its_delay_says() {
    // A lone node sends itself two messages, one after the other.
    for (delay, mean, variance) in [
        (Delay::Uniform(3, 8), 5.5, 35.0 / 12.0),
        (Delay::Exponential(0.25), 0.25, 0.0625),
        (Delay::Exponential(5000.0), 5000.0, 25e6),
    ] {
        let measured =
            Algorithm::of::<ChangRoberts>().simulate(1).delay(delay).trials(20_000).assert();
        let time = measured.time.unwrap();
        assert_mean(&time, measured.trials, 2.0 * mean);
        assert!((time.sd.unwrap().powi(2) / (2.0 * variance) - 1.0).abs() < 0.07, "{time:?}");
    }
}

#[test]
fn few_initiators_make_algorithm_p_cheaper() {
    for (initiators, per_node) in [(1, 3.75), (10, 4.81), (100, 6.34), (1000, 7.66)] {
        let simulation = Algorithm::of::<AlgorithmP>().simulate(10_000).initiators(initiators);
        let measured = simulation.trials(30).assert();
        assert_mean(&measured.messages, measured.trials, 10_000.0 * per_node);
    }
}

#[test]
fn the_beeping_algorithms_have_their_exact_costs() {
    let (ring, fixed) = (Algorithm::beeping::<BeepRing>(), Algorithm::beeping::<BeepFixed>());
    let (sweep, feedback) =
        (Algorithm::beeping::<BeepSweep>(), Algorithm::beeping::<BeepFeedback>());
    let e = std::f64::consts::E;
    for (algorithm, n, trials, time, per_node) in [
        (&fixed, 10, 20_000, 5.162_349_583_4, 0.358_117_479_2),
        (&fixed, 100, 20_000, 5.409_358_072_3, 0.037_046_790_4),
        (&fixed, 1_000_000_000_000, 20_000, 2.0 * e, (e + 1.0) / 1e12),
        (&ring, 10, 5000, 51.623_495_834_3, 3.581_174_791_7),
        (&ring, 100, 1000, 540.935_807_23, 3.704_679_04),
        (&sweep, 10, 10_000, 21.018_842_149_5, 5.879_276_456_4),
        (&sweep, 100, 5000, 62.478_135_628_5, 12.145_945_957_6),
        (&sweep, 1_000_000, 1000, 452.799_171_918_3, 38.678_325_164),
        (&feedback, 10, 10_000, 10.994_181_457_7, 2.206_313_567),
        (&feedback, 100, 10_000, 17.650_388_905_7, 2.023_216_995_8),
    ] {
        let measured = algorithm.simulate(n).trials(trials).assert();
        assert_mean(&measured.time.unwrap(), trials, time);
        assert_mean(&measured.messages, trials, per_node * n as f64);
    }
    for (n, time) in [(1_000_000, 44.227_051_418_3), (1_000_000_000_000, 84.090_307_768_1)] {
        let measured = feedback.simulate(n).trials(3000).assert();
        assert_mean(&measured.time.unwrap(), measured.trials, time);
        assert!((measured.messages.mean / n as f64 - 2.0).abs() < 0.001);
    }
    for algorithm in [ring, fixed, sweep, feedback] {
        let measured = algorithm.simulate(1).trials(5).assert();
        assert_eq!((measured.time.unwrap().mean, measured.messages.mean), (2.0, 2.0));
    }
}
