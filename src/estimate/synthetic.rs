//! The fitter, held to seeded data whose growth is known.

use super::{Class, Doubt, Fit, Growth, Sample, points};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use std::f64::consts::LN_2;

type Curve = fn(f64) -> f64;

/// Sizes, each with its number of runs.
type Design = Vec<(u64, u64)>;

/// What `estimate` would pick for a ring.
fn ample() -> Design {
    (3..=17).map(|power| (1 << power, (1 << 20 >> power).clamp(10, 50_000))).collect()
}

/// What users pick: few sizes, few runs, a short range, or sizes in even steps.
fn thin() -> Vec<Design> {
    let with = |sizes: &[u64], runs| sizes.iter().map(|&n| (n, runs)).collect();
    vec![
        with(&[10, 100, 1000, 10_000], 200),
        with(&[10, 20, 30, 40], 5),
        with(&[10, 30, 100, 300, 1000, 3000], 3),
        with(&[8, 16, 32, 64, 128, 256, 512, 1024], 10),
        with(&(1..=20).map(|step| 10 * step).collect::<Vec<_>>(), 100),
    ]
}

/// Fits runs that are skewed, as an election's are, and whose deviation is `spread` of their mean.
fn fit(design: &Design, truth: impl Fn(f64) -> f64, spread: f64, rng: &mut Pcg64) -> Fit {
    fit_with(&[], design, truth, spread, rng)
}

fn fit_with(
    own: &[Class],
    design: &Design,
    truth: impl Fn(f64) -> f64,
    spread: f64,
    rng: &mut Pcg64,
) -> Fit {
    let sample = |&(n, runs): &(u64, u64)| {
        // Past 30 runs, fewer with a smaller deviation give a mean that is as noisy.
        let drawn = runs.min(30);
        let shrink = (drawn as f64 / runs as f64).sqrt();
        let mut luck = || -libm::log(1.0 - rng.random::<f64>()) - 1.0;
        let lucks: Vec<_> = (0..drawn).map(|_| luck()).collect();
        let middle = lucks.iter().sum::<f64>() / drawn as f64;
        let squares: f64 = lucks.iter().map(|luck| (luck - middle) * (luck - middle)).sum();
        let deviation = if runs > drawn { 1.0 } else { (squares / (drawn - 1) as f64).sqrt() };
        let mean = truth(n as f64);
        let sd = Some(mean * spread * deviation);
        Sample { n, runs, mean: mean * (1.0 + spread * shrink * middle), sd }
    };
    Fit::of(&points(&design.iter().map(sample).collect::<Vec<_>>()), own).unwrap()
}

/// A cost of one class with random lower terms, one of which the usual model leaves out; and its
/// leading coefficient.
fn cost(growth: Growth, rng: &mut Pcg64) -> (impl Fn(f64) -> f64 + use<>, f64) {
    let (leading, possible) = (rng.random_range(0.5..3.0), Class::from(growth).possible());
    let further = possible[rng.random_range(0..possible.len())];
    let mut terms =
        vec![(growth.leading(), leading), (further, rng.random_range(0.0..0.5) * leading)];
    terms.extend(
        Class::from(growth).usual()[1..]
            .iter()
            .map(|&term| (term, rng.random_range(-0.3..3.0) * leading)),
    );
    (move |n| terms.iter().map(|(term, coefficient)| coefficient * term.at(n)).sum(), leading)
}

#[derive(Debug, Default)]
struct Score {
    fits: u32,
    right: u32,
    wrong: u32,
    covered: u32,
}

impl Score {
    fn add(&mut self, fit: &Fit, growth: Growth, leading: f64) {
        let is_right = fit.decided && fit.growth == growth;
        let slack = 1e-6 * leading;
        self.fits += 1;
        self.right += u32::from(is_right);
        self.wrong += u32::from(fit.decided && !is_right);
        self.covered +=
            u32::from(is_right && (fit.ci95[0] - slack..=fit.ci95[1] + slack).contains(&leading));
        assert_eq!(fit.decided, fit.doubt.is_none());
    }

    /// No wrong class, and a coverage within three standard errors of 95% or above it.
    #[track_caller]
    fn assert_honest(&self, what: impl std::fmt::Debug) {
        let right = f64::from(self.right);
        let least = 0.95 * right - 3.0 * (0.95 * 0.05 * right).sqrt();
        assert!(self.wrong == 0 && f64::from(self.covered) >= least, "{what:?}: {self:?}");
    }
}

#[test]
fn every_class_is_decided_and_its_interval_covers_the_coefficient() {
    let rng = &mut Pcg64::seed_from_u64(1);
    for growth in Growth::ALL {
        let mut score = Score::default();
        for _ in 0..40 {
            let (truth, leading) = cost(growth, rng);
            score.add(&fit(&ample(), truth, 0.03, rng), growth, leading);
        }
        score.assert_honest(growth);
        assert!(20 * score.right >= 19 * score.fits, "{growth}: {score:?}");
    }
}

#[test]
fn a_cost_without_noise_gets_its_very_formula() {
    let rng = &mut Pcg64::seed_from_u64(2);
    let formula = |fit: Fit| {
        assert!(fit.decided && fit.ci95 == [fit.coefficient; 2], "{fit:?}");
        let summands =
            fit.terms.iter().map(|summand| format!("{} {}", summand.coefficient, summand.term));
        summands.collect::<Vec<_>>().join(" + ")
    };
    assert_eq!(formula(fit(&ample(), |n| 2.0 * n, 0.0, rng)), "2 n");
    assert_eq!(formula(fit(&ample(), |n| 2.0 * n + 1.0, 0.0, rng)), "2 n + 1 1");
    assert_eq!(formula(fit(&ample(), |n| n * n / 1e6 + n, 0.0, rng)), "0.000001 n^2 + 1 n");
    assert_eq!(formula(fit(&thin()[0], |_| 0.0, 0.0, rng)), "0 1");
}

#[test]
fn thin_data_are_undecided_rather_than_wrong() {
    let rng = &mut Pcg64::seed_from_u64(3);
    for design in thin() {
        let mut score = Score::default();
        for spread in [0.01, 0.05, 0.8] {
            for growth in Growth::ALL.repeat(4) {
                let (truth, leading) = cost(growth, rng);
                score.add(&fit(&design, truth, spread, rng), growth, leading);
            }
        }
        score.assert_honest(&design);
    }
}

#[test]
fn the_trials_that_a_doubt_asks_for_mostly_settle_it() {
    let rng = &mut Pcg64::seed_from_u64(4);
    let (design, truth) = (&thin()[3], |n: f64| 0.7 * n * n.ln() + 2.0 * n);
    let mut score = Score::default();
    while score.fits < 30 {
        if let Some(Doubt::Rival { more: Some(more), .. }) = fit(design, truth, 0.1, rng).doubt {
            let larger = design.iter().map(|&(n, runs)| (n, runs * more)).collect();
            score.add(&fit(&larger, truth, 0.1, rng), Growth::NLog, 0.7);
        }
    }
    assert!(score.right > 20 && score.wrong == 0, "{score:?}");
}

#[test]
fn a_cost_in_no_class_is_never_decided() {
    let rng = &mut Pcg64::seed_from_u64(5);
    let strangers: [(&str, Curve); 8] = [
        ("n^1.5", |n| n * n.sqrt() + n),
        ("n^3", |n| n * n * n + n),
        ("log log n", |n| 1.0 + n.ln().ln()),
        ("sqrt(n) log n", |n| n.sqrt() * n.ln() + 3.0),
        ("n log log n", |n| n * n.ln().ln() + n),
        ("n^2 log n", |n| n * n * n.ln()),
        ("n / log n", |n| n / n.ln()),
        ("log^3 n", |n| n.ln().powi(3)),
    ];
    for (name, truth) in strangers {
        for design in thin().into_iter().chain([ample()]) {
            for spread in [0.0, 0.01, 0.05, 0.3, 0.8] {
                let fit = fit(&design, truth, spread, rng);
                assert!(!fit.decided, "{name}, {design:?}, {spread}: {fit:?}");
            }
        }
    }
    let doubt = fit(&ample(), |n| n * n.sqrt(), 0.0, rng).doubt;
    assert_eq!(doubt, Some(Doubt::NoClass { power: 1.5 }));
}

#[test]
fn a_wobble_of_whole_logarithms_does_not_mislead() {
    let rng = &mut Pcg64::seed_from_u64(6);
    let wobbly: [(Growth, f64, Curve); 2] = [
        (Growth::NLog, 2.0 / LN_2, |n| 2.0 * n * n.log2().floor() + n),
        (Growth::Log, 1.0 / LN_2, |n| n.log2().ceil() + 2.0),
    ];
    for (growth, leading, truth) in wobbly {
        let mut score = Score::default();
        score.add(&fit(&ample(), truth, 0.0, rng), growth, leading);
        assert_eq!(score.covered, 1);
        for (ratio, sizes) in [(1.1, 6), (1.3, 14), (1.3, 70), (3.0, 6), (3.0, 20)].repeat(4) {
            let first = rng.random_range(30.0..130.0);
            let size = |step| (first * f64::powi(ratio, step)) as u64;
            let design = (0..sizes).map(|step| (size(step), 100)).collect();
            score.add(&fit(&design, truth, 0.02, rng), growth, leading);
        }
        score.assert_honest(growth);
        assert!(score.right > 4, "{score:?}");
    }
}

#[test]
fn a_faint_faster_term_is_seldom_explained_away_by_lower_ones() {
    let rng = &mut Pcg64::seed_from_u64(9);
    let fits = (0..100).map(|_| fit(&ample(), |n| 20.0 * n + 0.3 * n * n.ln(), 0.06, rng));
    // The classes are told apart at about the level of a 95% interval.
    assert!(fits.filter(|fit| fit.decided && fit.growth != Growth::NLog).count() <= 5);
}

#[test]
fn a_class_of_the_users_is_decided_where_it_is_right_and_nowhere_else() {
    let rng = &mut Pcg64::seed_from_u64(7);
    let curves: [(&str, Curve); 5] = [
        ("log log n", |n| 1.0 + 2.0 * n.ln().ln()),
        ("sqrt n log^1.5 n", |n| 2.0 * n.sqrt() * n.ln().powf(1.5) + 5.0),
        ("n / log n", |n| 2.0 * n / n.ln()),
        ("n log log n", |n| 2.0 * n * n.ln().ln() + n),
        ("n^1.5", |n| 2.0 * n * n.sqrt() + n),
    ];
    let own = curves.map(|(name, _)| name.parse::<Class>().unwrap());
    for (name, truth) in curves {
        let mut score = Score::default();
        for _ in 0..6 {
            let fit = fit_with(&own, &ample(), truth, 0.01, rng);
            assert!(!fit.decided || fit.class() == name, "{name}: {fit:?}");
            score.add(&fit, Growth::Own, 2.0);
        }
        assert!(score.covered >= 5, "{name}: {score:?}");
    }
    for growth in Growth::ALL.repeat(3) {
        let fit = fit_with(&own, &ample(), cost(growth, rng).0, 0.03, rng);
        assert!(!fit.decided || fit.growth == growth, "{growth}: {fit:?}");
    }
    let near = ["n^1.002".parse().unwrap()];
    assert!(!fit_with(&near, &thin()[3], |n| 3.0 * n, 0.02, rng).decided);
}

#[test]
fn the_interval_of_the_local_exponent_covers_the_slope() {
    let rng = &mut Pcg64::seed_from_u64(8);
    let design = [10, 100, 1000, 10_000].map(|n| (n, 200)).into();
    let intervals =
        (0..100).map(|_| fit(&design, |n| n.powf(1.3), 0.3, rng).exponent.unwrap().ci95.unwrap());
    // Three standard errors below 95 in 100.
    let covering = intervals.filter(|&[low, high]| low < 1.3 && 1.3 < high && high - low < 0.06);
    assert!(covering.count() >= 88);
}
