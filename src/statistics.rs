//! Percentiles of the distributions behind every interval. Each is named by the standard normal
//! deviate that has the same tail.

use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};
use statrs::function::beta::beta_reg;
use std::iter::successors;

/// The normal deviates of two-sided 95% and 99.9% intervals.
pub(crate) const Z95: f64 = 1.959_963_984_540_054;
pub(crate) const Z999: f64 = 3.290_526_731_491_926;

/// Twelve hide the last bits, in which platforms' logarithms differ.
const PORTABLE_DIGITS: usize = 12;

/// A number with so many significant digits.
pub(crate) fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().expect("a float reads back")
}

/// Chi-squared, by Wilson and Hilferty's cube root.
pub(crate) fn chi_squared_limit(freedom: f64, deviate: f64) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    freedom * libm::pow(1.0 - variance + deviate * variance.sqrt(), 3.0)
}

/// Student's t, for a positive deviate `z`.
pub(crate) fn student(freedom: f64, z: f64) -> f64 {
    // Fisher's expansion. It is good to 1e-7 where the incomplete beta function loses digits.
    let (z3, z5) = (z * z * z, z * z * z * z * z);
    let mut x = z + ((z3 + z) / 4.0 + (5.0 * z5 + 16.0 * z3 + 3.0 * z) / 96.0 / freedom) / freedom;
    let Some(t) = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| freedom <= 1000.0) else {
        return x;
    };
    // Newton's method. The tail is convex, so steps from below never overshoot.
    let tail = libm::erfc(z / std::f64::consts::SQRT_2) / 2.0;
    loop {
        let step = (t.sf(x) - tail) / t.pdf(x);
        x += step;
        if step < 1e-8 * x {
            return rounded(x, PORTABLE_DIGITS);
        }
    }
}

/// Clopper and Pearson's 95% interval for a probability.
pub(crate) fn clopper_pearson(count: u64, trials: u64) -> [f64; 2] {
    let (hits, misses) = (count as f64, (trials - count) as f64);
    let low = if count == 0 { 0.0 } else { beta(hits, misses + 1.0, -Z95) };
    [low, if count == trials { 1.0 } else { beta(hits + 1.0, misses, Z95) }]
}

/// Among `count` independent values in rising order, the ranks, from 1, of the two that bound their
/// distribution's quantile of this `share` with 95% confidence. An end is `None` if the values are too
/// few for it. This holds whatever the distribution, since the number of values below the quantile
/// is binomial.
pub(crate) fn ranks_around_quantile(count: u64, share: f64) -> [Option<u64>; 2] {
    let (mode, odds) = ((((count + 1) as f64 * share) as u64).min(count), share / (1.0 - share));
    // Each number of values below the quantile with its probability, relative to the likeliest.
    let matters = |&(_, weight): &(u64, f64)| weight > 1e-18;
    let fewer = |&(below, weight): &(u64, f64)| {
        (below > 0).then(|| (below - 1, weight * below as f64 / (count - below + 1) as f64 / odds))
    };
    let more = |&(below, weight): &(u64, f64)| {
        (below < count)
            .then(|| (below + 1, weight * (count - below) as f64 / (below + 1) as f64 * odds))
    };
    let mut weights = Vec::from_iter(successors(Some((mode, 1.0)), fewer).take_while(matters));
    weights.reverse();
    weights.extend(successors(Some((mode, 1.0)), more).skip(1).take_while(matters));
    let tail = 0.025 * weights.iter().map(|(_, weight)| weight).sum::<f64>();
    let first_past_tail = |weights: &mut dyn Iterator<Item = &(u64, f64)>| {
        let mut sum = 0.0;
        let mut past = weights.skip_while(|(_, weight)| {
            sum += weight;
            sum <= tail
        });
        past.next().map_or(mode, |&(below, _)| below)
    };
    let (fewest, most) =
        (first_past_tail(&mut weights.iter()), first_past_tail(&mut weights.iter().rev()));
    [(fewest > 0).then_some(fewest), (most < count).then_some(most + 1)]
}

/// The fewest values for which [`ranks_around_quantile`] has both ends: 368 for the 99th percentile.
pub(crate) fn runs_to_bound_quantile(share: f64) -> u64 {
    (libm::log(0.025) / libm::log(share.max(1.0 - share))).ceil() as u64
}

/// The beta distribution, for a `z` of ±[`Z95`].
fn beta(a: f64, b: f64, z: f64) -> f64 {
    if a.min(b) <= 1000.0 {
        let level = if z < 0.0 { 0.025 } else { 0.975 };
        let halve = |(low, high): (f64, f64), _| {
            let middle = f64::midpoint(low, high);
            if beta_reg(a, b, middle) < level { (middle, high) } else { (low, middle) }
        };
        return rounded((0..80).fold((0.0, 1.0), halve).1, PORTABLE_DIGITS);
    }
    // Cornish and Fisher's expansion, good to 1e-5 deviations here, where the continued fraction
    // of the incomplete beta function may stop before it has converged.
    let (sum, z3) = (a + b, z * z * z);
    let deviation = (a * b / (sum + 1.0)).sqrt() / sum;
    let skew = 2.0 * (b - a) / ((sum + 2.0) * sum * deviation);
    let excess = (1.5 * skew * skew * (sum + 2.0) - 6.0) / (sum + 3.0);
    let second = excess * (z3 - 3.0 * z) / 24.0 - skew * skew * (2.0 * z3 - 5.0 * z) / 36.0;
    rounded(a / sum + deviation * (z + skew * (z * z - 1.0) / 6.0 + second), PORTABLE_DIGITS)
}
