//! The local exponent of a cost.

use super::sample::Point;
use crate::statistics::{Z95, rounded};
use serde::Serialize;

/// The least ratio of the two sizes that are compared, where there are such.
const SPAN: u64 = 8;

/// The exponent k for which a cost grows like n^k over the largest sizes. It is the slope on a
/// log-log plot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Exponent {
    /// The slope.
    pub value: f64,
    /// Its 95% interval, from the standard errors of the two means. Single runs give none.
    pub ci95: Option<[f64; 2]>,
    /// The two sizes between which the slope was measured.
    pub range: [u64; 2],
}

/// The slope of a cost between two sizes, on logarithmic axes.
pub(super) fn power([from, to]: [f64; 2], [low, high]: [f64; 2]) -> f64 {
    libm::log(high.max(1e-9) / low.max(1e-9)) / libm::log(to / from)
}

impl Exponent {
    /// That of two or more points that rise in n, unless a mean is 0.
    pub(super) fn of(points: &[Point]) -> Option<Self> {
        let to = points[points.len() - 1];
        let from = *points.iter().rfind(|point| point.n <= to.n / SPAN).unwrap_or(&points[0]);
        let sizes = [from.n as f64, to.n as f64];
        let value = power(sizes, [from.mean, to.mean]);
        let margin = Z95 * libm::hypot(from.noise, to.noise) / libm::log(sizes[1] / sizes[0]);
        let [value, low, high] =
            [value, value - margin, value + margin].map(|number| rounded(number, 7));
        let ci95 = (from.is_noise_known && to.is_noise_known).then_some([low, high]);
        (from.mean > 0.0 && to.mean > 0.0).then_some(Self { value, ci95, range: [from.n, to.n] })
    }
}
