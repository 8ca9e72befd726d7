//! Fits and means in words, for `estimate` and `survey` alike.

use super::text::{count, short, tinted};
use super::{Outcome, Program, title};
use crate::estimate::{Doubt, Estimate, Exponent, Fit, MIN_SIZES, Quantity, Term};
use crate::simulate::{Measurement, Summary};
use crate::stored::json::{Value, json};
use crate::trace::joined;
use std::collections::BTreeMap;

pub(super) const CAVEAT: &str = "A growth rate is a measurement, not a proof.";

const BEST: &str =
    "Those are only the best of the classes tried, and the true growth may be neither.";

/// The base of the logarithms in a formula.
#[derive(Clone, Copy)]
pub(super) enum Base {
    E,
    Two,
}

impl Base {
    /// A term's coefficient in this base, from that for natural logarithms.
    fn coefficient(self, natural: f64, term: Term) -> f64 {
        match self {
            Self::E => natural,
            Self::Two => natural * term.ln_per_lg(),
        }
    }

    /// As in `0.707 n ln n`, from the coefficient for natural logarithms.
    pub fn product(self, natural: f64, term: Term) -> String {
        let factor = short(self.coefficient(natural, term), 3);
        match self {
            _ if term == Term::ONE => factor,
            Self::E => format!("{factor} {term}"),
            Self::Two => format!("{factor} {term:#}"),
        }
    }
}

impl Fit {
    /// As in `0.707 n ln n`.
    pub(super) fn leading(&self) -> String {
        Base::E.product(self.coefficient, self.class.0)
    }

    /// As in `0.707 n ln n + 1.95 n`.
    pub(super) fn formula(&self, base: Base) -> String {
        let lower = self.terms[1..].iter().map(|summand| {
            let sign = if summand.coefficient < 0.0 { '-' } else { '+' };
            format!(" {sign} {}", base.product(summand.coefficient.abs(), summand.term))
        });
        base.product(self.coefficient, self.class.0) + &lower.collect::<String>()
    }

    /// The 95% interval of the leading coefficient.
    fn ends(&self, base: Base) -> [f64; 2] {
        self.ci95.map(|end| base.coefficient(end, self.class.0))
    }

    /// As in `1.09 ± 0.02`.
    pub(super) fn slope(&self) -> String {
        let Some(Exponent { value, ci95, .. }) = self.exponent else { return String::new() };
        let Some(margin) = ci95.map(|interval| interval[1] - value) else {
            return format!("{value:.2}");
        };
        let digits = if margin < 0.01 { 3 } else { 2 };
        format!("{value:.digits$} ± {margin:.digits$}")
    }

    /// With as many digits as it takes to tell the ends apart.
    pub(super) fn interval(&self, base: Base) -> String {
        let ends = |digits| self.ends(base).map(|end| short(end, digits));
        let width = (self.ci95[1] - self.ci95[0]) / self.coefficient.abs();
        let [low, high] =
            ends(if width > 0.0 { (2.0 - libm::log10(width)).clamp(3.0, 7.0) as i32 } else { 7 });
        format!("{low} to {high}")
    }
}

pub(super) fn undecided() -> String {
    tinted(Outcome::Inconclusive, "undecided")
}

/// A mean, and half its 95% interval as a share of it.
pub(super) fn mean_cells<'a>(
    measurement: &Measurement,
    cost: impl Into<Quantity<'a>>,
) -> [String; 2] {
    let cost = cost.into();
    let is_censored = cost.is_censored(measurement);
    let Some((&Summary { mean, ci95, .. }, _)) = cost.of(measurement) else {
        return ["none".to_owned(), String::new()];
    };
    let margin = match ci95.map(|[low, high]| 50.0 * (high - low) / mean) {
        _ if is_censored => String::new(),
        Some(percent) if percent >= 0.05 => format!("±{percent:.*}%", usize::from(percent < 9.95)),
        Some(percent) if percent > 0.0 => "<0.1%".to_owned(),
        _ => String::new(),
    };
    let bound = if is_censored { "≥ " } else { "" };
    [format!("{bound}{}", short(mean, 4)), margin]
}

impl Estimate {
    pub(super) fn title(&self) -> String {
        title(&self.algorithm, &self.settings())
    }

    /// The parameters, and whatever else sets these runs apart.
    pub(super) fn settings(&self) -> BTreeMap<String, String> {
        let (first, mut settings) = (&self.costs[0], self.params.clone());
        for (flag, value) in first.flags() {
            let (key, value) =
                value.split_once('=').filter(|_| flag == "fault").unwrap_or((flag, &value));
            let values = settings.entry(key.to_owned()).and_modify(|earlier| earlier.push(' '));
            *values.or_default() += value;
        }
        settings.extend(self.is_of_worst_cases().then(|| ("runs".to_owned(), "worst".to_owned())));
        settings
    }

    pub(super) fn is_of_worst_cases(&self) -> bool {
        self.costs[0].options.worst
    }

    pub(super) fn decided<'a>(&self, cost: impl Into<Quantity<'a>>) -> Option<&Fit> {
        self.fit(cost).filter(|fit| fit.decided)
    }

    /// Why a cost is undecided, and what would settle it.
    pub(super) fn doubt(&self, cost: Quantity) -> Option<String> {
        let Some(Fit { class: growth, doubt, range: [_, most], .. }) = self.fit(cost) else {
            return Some(format!(
                "a fit needs {MIN_SIZES} sizes at which every run finished, and there are fewer."
            ));
        };
        let larger = format!("sizes well above {}", count(*most));
        Some(match (*doubt)? {
            Doubt::Narrow => "the sizes are too few or too close together. Use six or more, with \
                the largest at least 100 times the smallest."
                .to_owned(),
            Doubt::Rival { rival, .. } if self.is_of_worst_cases() => format!(
                "the data cannot tell {growth} from {rival}. {BEST} Try {larger}, or more --effort."
            ),
            Doubt::Rival { rival, more: Some(more) } => format!(
                "the data cannot tell {growth} from {rival}. {BEST} About {more} times the trials \
                 should settle it, or {larger}."
            ),
            Doubt::Rival { rival, more: None } => format!(
                "the data cannot tell {growth} from {rival}. {BEST} More trials at {larger} \
                 should settle it; use powers of two if the cost rises in jumps."
            ),
            Doubt::NoClass { power } => format!(
                "none of the classes tried fits; over the larger sizes it grows like \
                 n^{power:.2}. Add a class with --class, or try {larger}."
            ),
            Doubt::Trouble => {
                "some runs violated a property or were cut off, or none elected a leader, so \
                 these are not the costs of an election."
                    .to_owned()
            }
        })
    }

    /// A line for each undecided mean, or one for all that have the same doubt.
    pub(super) fn doubts<'a>(&self, means: impl IntoIterator<Item = Quantity<'a>>) -> String {
        let mut doubts = indexmap::IndexMap::<_, Vec<_>>::new();
        for mean in means {
            self.doubt(mean)
                .into_iter()
                .for_each(|why| doubts.entry(why).or_default().push(mean.cost));
        }
        let line = |(why, costs): (String, Vec<_>)| {
            format!("{}, {} {}: {why}\n", self.title(), joined(costs), undecided())
        };
        doubts.into_iter().map(line).collect()
    }

    /// What went wrong at the smallest size that had each kind of trouble.
    pub(super) fn troubles(&self, program: &Program) -> String {
        let kinds: [fn(&Measurement) -> u64; 6] = [
            Measurement::unelected,
            |measured| measured.violations,
            |measured| measured.unfinished,
            |measured| measured.stalled,
            |measured| measured.timers_set,
            |measured| measured.vacuous.into(),
        ];
        let first = |kind: fn(&Measurement) -> u64| {
            self.costs.iter().position(|measured| kind(measured) > 0)
        };
        let printed: std::collections::BTreeSet<_> = kinds.into_iter().filter_map(first).collect();
        printed.into_iter().map(|at| self.costs[at].troubles(program)).collect()
    }

    /// The further columns that give a cost's fit with lg n in place of ln n.
    pub(super) fn lg_columns(&self, cost: Quantity) -> Value {
        let fit = self.fit(cost);
        json!({
            "coefficient": fit.map(|fit| Base::Two.coefficient(fit.coefficient, fit.class.0)),
            "ci95": ([0, 1].map(|end| fit.map(|fit| fit.ends(Base::Two)[end]))),
            "formula": fit.map(|fit| fit.formula(Base::Two)),
        })
    }

    /// A cost's columns in CSV, which are the same whether or not it was fitted.
    pub(super) fn columns<'a>(&self, cost: impl Into<Quantity<'a>> + Copy) -> Value {
        let fit = self.fit(cost);
        json!({
            "growth": fit.map(|found| found.class),
            "coefficient": fit.map(|found| found.coefficient),
            "ci95": ([0, 1].map(|end| fit.map(|found| found.ci95[end]))),
            "decided": self.decided(cost).is_some(),
            "formula": fit.map(|fit| fit.formula(Base::E)),
            "exponent": fit.and_then(|found| Some(found.exponent?.value)),
            "exponent_ci95": ([0, 1].map(|end| fit.and_then(|found| Some(found.exponent?.ci95?[end])))),
        })
    }
}
