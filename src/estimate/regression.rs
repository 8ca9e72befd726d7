//! Weighted least squares, with an allowance for scatter that sampling does not explain.
//!
//! It uses only IEEE arithmetic, `libm` and rounded percentiles, so all machines get the same bits.

use super::sample::Point;
use super::term::Term;
use crate::statistics::{Z95, chi_squared_limit, student};

/// The relative error of a mean that has no sampling error, which keeps its weight finite.
const ROUNDING: f64 = 1e-10;

/// A sum of terms, fitted to some points.
#[derive(Clone, Debug)]
pub(super) struct Regression {
    /// Each term with its coefficient. The first is the one under study.
    pub terms: Vec<(Term, f64)>,
    /// By what share of their value the means stray from the curve, beyond their standard errors.
    /// It is 0 unless a chi-squared test finds that they do.
    pub scatter: f64,
    /// Chi-squared, by the standard errors alone.
    pub misfit: f64,
    /// The first coefficient's variance from sampling, and that from the scatter.
    variances: [f64; 2],
    /// The degrees of freedom with which the scatter is known.
    freedom: f64,
}

/// One solution, for given errors.
struct Solution {
    coefficients: Vec<f64>,
    chi_squared: f64,
    /// How much the first coefficient moves with each mean.
    influence: Vec<f64>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Gram-Schmidt, done twice, as weights can differ by many powers of ten. The first column is taken
/// last, so that what is left of it is what only that term can explain.
fn solve(columns: &[Vec<f64>], means: &[f64], errors: &[f64]) -> Solution {
    let weigh = |values: &[f64]| values.iter().zip(errors).map(|(x, e)| x / e).collect::<Vec<_>>();
    let (mut basis, mut shares) = (Vec::<(Vec<f64>, f64)>::new(), Vec::new());
    for column in columns.iter().rev().map(Vec::as_slice).chain([means]) {
        let (mut rest, mut share) = (weigh(column), vec![0.0; basis.len()]);
        for _ in 0..2 {
            for ((axis, square), share) in basis.iter().zip(&mut share) {
                let along = dot(&rest, axis) / square;
                rest.iter_mut().zip(axis).for_each(|(x, axis)| *x -= along * axis);
                *share += along;
            }
        }
        let square = dot(&rest, &rest).max(f64::MIN_POSITIVE);
        basis.push((rest, square));
        shares.push(share);
    }
    let count = columns.len();
    let mut coefficients = shares[count].clone();
    for at in (0..count).rev() {
        (0..at).for_each(|below| coefficients[below] -= coefficients[at] * shares[at][below]);
    }
    coefficients.reverse();
    let (own, square) = &basis[count - 1];
    let influence = weigh(own).iter().map(|x| x / square).collect();
    Solution { coefficients, chi_squared: basis[count].1, influence }
}

impl Regression {
    /// Fits `terms` to `points`, which rise in n. It takes more points than terms.
    pub fn of(points: &[Point], terms: &[Term]) -> Option<Self> {
        let freedom = points.len().checked_sub(terms.len()).filter(|&spare| spare > 0)? as f64;
        let column = |term: &Term| points.iter().map(|point| term.at(point.n as f64)).collect();
        let columns: Vec<Vec<f64>> = terms.iter().map(column).collect();
        let means: Vec<_> = points.iter().map(|point| point.mean).collect();
        let errors = |scales: &[f64], scatter: f64| -> Vec<f64> {
            let error = |(point, scale): (&Point, &f64)| {
                scale * (point.noise * point.noise + scatter * scatter + ROUNDING * ROUNDING).sqrt()
            };
            points.iter().zip(scales).map(error).collect()
        };

        // A mean that came out low would weigh too much if its error were scaled by itself, so it
        // is scaled by a first fit, as far as that is within the mean's own noise.
        let least = means.iter().copied().filter(|&mean| mean > 0.0).fold(f64::MAX, f64::min);
        let own: Vec<_> = means.iter().map(|mean| mean.max(least)).collect();
        let first = solve(&columns, &means, &errors(&own, 0.0)).coefficients;
        let rescale = |(at, own): (usize, &f64)| {
            let fitted: f64 = columns.iter().zip(&first).map(|(column, c)| column[at] * c).sum();
            let reach = 1.0 + 4.0 * points[at].noise;
            fitted.max(own / reach).min(own * reach)
        };
        let scales: Vec<_> = own.iter().enumerate().map(rescale).collect();
        let with = |scatter| solve(&columns, &means, &errors(&scales, scatter));

        let (mut solution, mut scatter) = (with(0.0), 0.0);
        let misfit = solution.chi_squared;
        if misfit > chi_squared_limit(freedom, Z95) {
            // Paule and Mandel's estimate: the scatter that makes chi-squared what it should be.
            let (mut low, mut high) = (ROUNDING, 10.0);
            for _ in 0..12 {
                scatter = (low * high).sqrt();
                solution = with(scatter);
                *(if solution.chi_squared > freedom { &mut low } else { &mut high }) = scatter;
            }
        }

        let sampling = errors(&scales, 0.0);
        let noise = solution.influence.iter().zip(&sampling).map(|(h, e)| (h * e) * (h * e)).sum();
        // Sizes within a factor of two stray together, as where a cost has ⌊lg n⌋ in it, so more of
        // them do not average the scatter away.
        let mut octaves = [0.0; 64];
        for ((point, influence), scale) in points.iter().zip(&solution.influence).zip(&scales) {
            octaves[point.n.ilog2() as usize] += (influence * scale * scatter).abs();
        }
        let spanned = (points[points.len() - 1].n.ilog2() - points[0].n.ilog2()) as f64;
        Some(Self {
            terms: terms.iter().copied().zip(solution.coefficients).collect(),
            scatter,
            misfit,
            variances: [noise, dot(&octaves, &octaves)],
            freedom: freedom.min(spanned.max(1.0)),
        })
    }

    /// The first term's coefficient.
    pub fn coefficient(&self) -> f64 {
        self.terms[0].1
    }

    /// Half the width of that coefficient's interval, at the level of a normal `deviate`.
    pub fn margin(&self, deviate: f64) -> f64 {
        let [noise, scatter] = self.variances;
        let variance = noise + scatter;
        // Satterthwaite's degrees of freedom, with the sampling error taken as known.
        let freedom = self.freedom * (variance / scatter) * (variance / scatter);
        variance.sqrt() * if freedom < 1e4 { student(freedom, deviate) } else { deviate }
    }

    /// Whether more trials would do much to narrow the interval.
    pub fn is_noisy(&self) -> bool {
        self.variances[0] > self.variances[1]
    }
}
