//! Which class a cost belongs to, and whether the data can tell.
//!
//! A class fits any slower cost too, and nearly fits a cost that is a little faster. So it is not
//! enough that a class fits. It is decided when its leading coefficient is well above zero, and a
//! probe, the leading term times ln n, is shown to add next to nothing.

use super::exponent::{Exponent, power};
use super::growth::{Class, Growth};
use super::regression::Regression;
use super::sample::Point;
use super::term::Term;
use crate::compact::sort_by_key;
use crate::statistics::{Z95, Z999, rounded};
use serde::Serialize;

/// The fewest sizes that can be fitted.
pub(crate) const MIN_SIZES: usize = 4;
/// The least ratio of the largest size to the smallest that can decide a class. Between two powers
/// of two, n⌊lg n⌋ is linear.
const MIN_SPAN: u64 = 16;
/// The most that the probe may add to the leading term, or take from it, at the largest size.
const MAX_PROBE: f64 = 0.2;
/// A probe that adds less is put down to the terms left out, however clear it is.
const NEGLIGIBLE_PROBE: f64 = 0.01;
/// How far the leading coefficient's interval may reach, as a share of it.
const MAX_MARGIN: f64 = 0.3;
/// The most scatter that is taken for a wobble about the right curve.
const MAX_SCATTER: f64 = 0.15;
/// What a term must take off chi-squared: it would by chance about one time in twenty.
const TERM_PENALTY: f64 = 4.0;

/// The measured growth of one cost. It is a statistical fit, not a proof.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The best of the classes that were tried. Unless it is `decided`, this is only a guess.
    #[serde(skip)]
    pub growth: Growth,
    #[serde(rename = "growth")]
    pub(crate) class: Class,
    /// The coefficient of the leading term, such as 0.7 in 0.7 n ln n. Logarithms are natural.
    pub coefficient: f64,
    /// A 95% confidence interval for the coefficient, which allows for lower terms that were not
    /// fitted.
    pub ci95: [f64; 2],
    /// Whether the data rule out the other classes that were tried.
    pub decided: bool,
    /// The whole formula, from the leading term down.
    pub(crate) terms: Vec<Summand>,
    /// The smallest and the largest size that were fitted.
    pub(crate) range: [u64; 2],
    pub(crate) doubt: Option<Doubt>,
    /// The slope at the largest sizes, which does not depend on the class. It is `None` if a mean
    /// there is 0.
    pub exponent: Option<Exponent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Summand {
    pub term: Term,
    pub coefficient: f64,
}

/// Why a class is undecided.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub(crate) enum Doubt {
    /// The sizes are too few, or too close together.
    Narrow,
    /// The data allow `rival` too. If noise is the cause, `more` times the trials should settle it.
    Rival { rival: Class, more: Option<u64> },
    /// No class fits. Over the larger sizes the cost grows as n to this `power`.
    NoClass { power: f64 },
    /// Some runs broke a property or were cut off.
    Trouble,
}

/// One class, held to the data.
struct ClassTest {
    fit: Fit,
    /// Whether nothing in the data speaks against the class.
    is_plausible: bool,
    /// Whether the sizes reach to where the leading term leads.
    leads: bool,
    /// The closest bound on the probe, and the reach of the interval, each as a share of the most
    /// that is allowed. The probe has no bound if there are too few sizes.
    probe: Option<f64>,
    margin: f64,
    is_noisy: bool,
    /// Chi-squared with a charge for each term, by which classes are compared.
    score: f64,
    /// Whether the class fits, with a leading term that is clearly there.
    is_evident: bool,
    /// Whether the next faster class is evident, and explains the data better.
    is_beaten: bool,
}

/// Seven significant digits, so that a cost of exactly 2n has the coefficient 2.
fn round_7(number: f64) -> f64 {
    rounded(number, 7)
}

/// The points without the given share of their range, in ln n, at the small end.
fn without_smallest(points: &[Point], share: f64) -> &[Point] {
    let (first, last) = (points[0].n as f64, points[points.len() - 1].n as f64);
    let from = first * libm::pow(last / first, share) * 0.999;
    &points[points.partition_point(|point| (point.n as f64) < from)..]
}

/// The sums of terms that are fitted for a class: the usual terms, then with each further term in
/// turn, then with all.
fn models(class: Class, sizes: usize) -> Vec<Vec<Term>> {
    let (usual, possible) = (&class.usual()[..], class.possible());
    // With few sizes, leave room for the probe and for a test of the fit.
    let shorter = (class.needed()..usual.len()).filter(|terms| terms + 2 >= sizes);
    let further = possible.iter().map(|term| [usual, &[*term]].concat());
    let all = [usual, &possible].concat();
    (shorter.map(|terms| usual[..terms].to_vec()))
        .chain([usual.to_vec()])
        .chain(further)
        .chain([all])
        .collect()
}

/// The fit without those lower terms that make no difference.
fn pruned(points: &[Point], fit: &Regression, needed: usize) -> Regression {
    let mut best = fit.clone();
    for at in (1..fit.terms.len()).rev() {
        let mut terms: Vec<_> = best.terms.iter().map(|&(term, _)| term).collect();
        terms.remove(at);
        // Without its fellow powers of ln n, the leading term would take up their share.
        let penalty = if at < needed { TERM_PENALTY / 100.0 } else { TERM_PENALTY };
        let is_as_good = |less: &Regression| {
            less.misfit < best.misfit + penalty || at >= needed && less.scatter < best.scatter
        };
        best = Regression::of(points, &terms).filter(is_as_good).unwrap_or(best);
    }
    best
}

/// The fit's terms, without those that only bend a noisy curve by less than a plot would show.
fn plain(points: &[Point], fit: &Regression) -> Vec<(Term, f64)> {
    let value = |terms: &[(Term, f64)], n| {
        terms.iter().map(|summand| summand.1 * summand.0.at(n as f64)).sum::<f64>()
    };
    let is_near = |a: f64, b: f64, share: f64| (a - b).abs() <= share * b.abs();
    let mut terms = fit.terms.clone();
    for at in (1..terms.len()).rev().filter(|_| points.iter().any(|point| point.noise > 0.0)) {
        let mut fewer: Vec<_> = terms.iter().map(|&(term, _)| term).collect();
        fewer.remove(at);
        if let Some(less) = Regression::of(points, &fewer)
            && is_near(less.coefficient(), fit.coefficient(), 5e-4)
            && points
                .iter()
                .all(|point| is_near(value(&less.terms, point.n), value(&fit.terms, point.n), 5e-3))
        {
            terms = [&fit.terms[..1], &less.terms[1..]].concat();
        }
    }
    terms
}

fn test(class: Class, points: &[Point]) -> ClassTest {
    let models = models(class, points.len());
    let mut fits: Vec<_> =
        models.iter().filter_map(|model| Regression::of(points, model)).collect();
    let least = |fits: &[Regression]| {
        fits.iter().map(|regression| regression.scatter).fold(f64::MAX, f64::min)
    };
    // The model with every term says little, so it speaks only where the others clearly fail.
    if fits.len() == models.len()
        && let Some((all, others)) = fits.split_last()
        && 2.0 * all.scatter >= least(others)
    {
        fits.pop();
    }
    let scatter = least(&fits);
    fits.retain(|regression| regression.scatter <= 2.0 * scatter);
    let best = pruned(points, &fits[0], class.needed());
    let coefficient = best.coefficient();

    let terms: Vec<_> = fits[0].terms.iter().map(|&(term, _)| term).collect();
    let upper = Some(without_smallest(points, 0.2)).filter(|upper| upper.len() > terms.len() + 2);
    fits.extend(upper.and_then(|upper| Regression::of(upper, &terms)));
    let ends = |regression: &Regression| {
        [-1.0, 1.0].map(|side| regression.coefficient() + side * regression.margin(Z95))
    };
    let [low, high] =
        fits.iter().map(ends).fold(ends(&best), |a, b| [a[0].min(b[0]), a[1].max(b[1])]);

    let range = [points[0].n, points[points.len() - 1].n];
    let share = libm::log(range[1] as f64) / coefficient.abs();
    let probed =
        |model: &Vec<_>| Regression::of(points, &[&[class.0.faster()], &model[..]].concat());
    let mut probes: Vec<_> = models.iter().filter_map(probed).collect();
    // A wobble drowns the small terms, and fitting them would only blunt the probe.
    if scatter > 0.0 {
        probes.extend(probed(&class.usual()[..class.needed()].to_vec()));
    }
    let is_absent = |regression: &&Regression| {
        (regression.coefficient().abs() - regression.margin(Z999)) * share <= NEGLIGIBLE_PROBE
    };
    let bound = |regression: &Regression| {
        (regression.coefficient().abs() + regression.margin(Z95)) * share / MAX_PROBE
    };
    let closest = probes.iter().filter(is_absent).min_by(|a, b| bound(a).total_cmp(&bound(b)));

    let summand = |&(term, coefficient): &_| Summand { term, coefficient: round_7(coefficient) };
    let mut terms: Vec<_> = plain(points, &best).iter().map(summand).collect();
    sort_by_key(&mut terms, |summand| std::cmp::Reverse(summand.term));
    // Terms that cancel can mimic anything, so the leading one must carry the cost, unless the
    // formula is exact.
    let values: Vec<_> = terms
        .iter()
        .map(|summand| summand.coefficient * summand.term.at(range[1] as f64))
        .collect();
    let lower = |sign: f64| values[1..].iter().map(|value| (sign * value).max(0.0)).sum::<f64>();
    let is_exact = scatter == 0.0 && points.iter().all(|point| point.noise == 0.0);
    ClassTest {
        leads: is_exact || lower(1.0) <= 3.0 * values[0] && lower(-1.0) <= 0.6 * values[0],
        is_plausible: coefficient > 0.0
            && scatter <= MAX_SCATTER
            && (probes.is_empty() || closest.is_some()),
        probe: closest.map(bound),
        margin: (high - coefficient).max(coefficient - low) / coefficient.abs() / MAX_MARGIN,
        is_noisy: closest.unwrap_or(&best).is_noisy(),
        score: best.misfit + TERM_PENALTY * best.terms.len() as f64,
        is_evident: best.scatter == 0.0
            && (coefficient - best.margin(Z999)) * class.0.at(range[1] as f64)
                > NEGLIGIBLE_PROBE * points[points.len() - 1].mean,
        is_beaten: false,
        fit: Fit {
            growth: class.growth(),
            class,
            exponent: Exponent::of(points),
            coefficient: round_7(coefficient),
            ci95: [round_7(low), round_7(high)],
            decided: false,
            terms,
            range,
            doubt: None,
        },
    }
}

/// Enough lower terms can mimic a faint faster one, and so hide it from the probe. So each class is
/// also held to the next.
fn test_all(points: &[Point], classes: &[Class]) -> Vec<ClassTest> {
    let mut all: Vec<_> = classes.iter().map(|&class| test(class, points)).collect();
    for at in 1..all.len() {
        all[at - 1].is_beaten = all[at].is_evident && all[at].score < all[at - 1].score;
    }
    all
}

impl ClassTest {
    fn decides(&self) -> bool {
        let is_sharp = self.margin <= 1.0 && self.probe.is_some_and(|probe| probe <= 1.0);
        self.is_candidate() && is_sharp && !self.is_beaten
    }

    fn is_candidate(&self) -> bool {
        self.is_plausible && self.leads
    }

    /// How many times the trials should decide this class, if it is right and noise is in the way.
    fn more(&self) -> Option<u64> {
        // Errors fall as the square root of the trials; twice that leaves room for bad luck.
        let excess = self.probe?.max(self.margin);
        let more = ((2.0 * excess * excess).ceil() as u64).checked_next_power_of_two()?;
        (self.is_noisy && excess > 1.0 && more <= 1024).then_some(more)
    }

    fn doubt(&self, all: &[Self]) -> Doubt {
        let Some(probe) = self.probe else { return Doubt::Narrow };
        let at = all.partition_point(|test| test.fit.class < self.fit.class);
        let is_faster = at == 0 || self.is_beaten || probe > self.margin && at + 1 < all.len();
        let rival = &all[if is_faster { at + 1 } else { at - 1 }];
        // The trials must be enough whichever of the two is right.
        let theirs = rival.more().filter(|_| rival.is_candidate()).unwrap_or(0);
        Doubt::Rival { rival: rival.fit.class, more: self.more().map(|own| own.max(theirs)) }
    }
}

fn is_wide(points: &[Point]) -> bool {
    points.len() >= MIN_SIZES && points[points.len() - 1].n / points[0].n >= MIN_SPAN
}

impl Fit {
    /// The class as it is printed, such as `n log n`.
    pub fn class(&self) -> String {
        self.class.to_string()
    }

    /// Fits points that rise in n, unless they are too few, with the usual classes and `own` ones.
    pub(super) fn of(points: &[Point], own: &[Class]) -> Option<Self> {
        if points.len() < MIN_SIZES {
            return None;
        } else if points.iter().all(|point| point.mean == 0.0) {
            let ones: Vec<_> = points.iter().map(|point| Point { mean: 1.0, ..*point }).collect();
            let terms = vec![Summand { term: Growth::Constant.leading(), coefficient: 0.0 }];
            return Self::of(&ones, &[]).map(|constant| Self {
                coefficient: 0.0,
                ci95: [0.0; 2],
                exponent: None,
                terms,
                ..constant
            });
        }

        let decide = |tests: &[ClassTest]| {
            let mut deciding = tests.iter().filter(|test| test.decides()).map(|test| &test.fit);
            let fit = deciding.next_back()?;
            // The usual classes lie far apart, but a user's may be too near another to tell.
            let is_near = |other: &&Fit| [other.growth, fit.growth].contains(&Growth::Own);
            let ends = [points[0].n as f64, points[points.len() - 1].n as f64];
            let exponent = |other: &Fit| power(ends, ends.map(|n| other.class.0.at(n)));
            let is_alike = |other: &&Fit| {
                other.class != fit.class && (exponent(other) - exponent(fit)).abs() < 0.01
            };
            let alike =
                tests.iter().filter(|test| !test.is_beaten).map(|test| &test.fit).filter(is_alike);
            let rival = deciding.rev().chain(alike).find(is_near);
            let doubt = rival.map(|other| Doubt::Rival { rival: other.class, more: None });
            Some(Self { decided: doubt.is_none(), doubt, ..fit.clone() })
        };
        let classes = Class::all(own);
        let tests = test_all(points, &classes);
        // The smallest networks often do not follow the asymptotic law.
        let upper = Some(without_smallest(points, 0.25))
            .filter(|upper| upper.len() >= 2 * MIN_SIZES && is_wide(upper));
        let decided = decide(&tests)
            .or_else(|| decide(&test_all(upper?, &classes)))
            .filter(|fit| !tests.iter().any(|test| test.fit.class == fit.class && test.is_beaten));
        if let Some(fit) = decided.filter(|_| is_wide(points)) {
            return Some(fit);
        }

        let (middle, last) = (points[(points.len() - 1) / 2], points[points.len() - 1]);
        let sizes = [middle.n as f64, last.n as f64];
        let seen = power(sizes, [middle.mean, last.mean]);
        let distance =
            |test: &&ClassTest| (power(sizes, sizes.map(|n| test.fit.class.0.at(n))) - seen).abs();
        let nearest = |a: &&ClassTest, b: &&ClassTest| distance(a).total_cmp(&distance(b));
        let shortfall = |test: &&ClassTest| test.probe.unwrap_or(f64::MAX).max(test.margin);
        let plausible = tests.iter().filter(|test| test.is_candidate());
        let (guess, doubt) = match plausible.min_by(|a, b| shortfall(a).total_cmp(&shortfall(b))) {
            Some(guess) => (guess, guess.doubt(&tests)),
            None => (tests.iter().min_by(nearest)?, Doubt::NoClass { power: round_7(seen) }),
        };
        let doubt = if is_wide(points) { doubt } else { Doubt::Narrow };
        Some(Self { doubt: Some(doubt), ..guess.fit.clone() })
    }

    /// Widens the interval to take in a size that was not fitted, if the formula clearly misses it.
    pub(super) fn allow_for(&mut self, n: f64, mean: f64, error: f64) {
        let miss = mean - self.at(n);
        if miss.abs() > Z999 * error + NEGLIGIBLE_PROBE * mean {
            let implied = round_7(self.coefficient + miss / self.class.0.at(n));
            self.ci95 = [self.ci95[0].min(implied), self.ci95[1].max(implied)];
        }
    }

    /// The fitted cost on `n` nodes.
    pub(crate) fn at(&self, n: f64) -> f64 {
        self.terms.iter().map(|summand| summand.coefficient * summand.term.at(n)).sum()
    }
}
