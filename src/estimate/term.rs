//! The terms of a fitted formula.

use serde::Serialize;
use std::fmt;

/// The power 1, in units that hold thousandths and thirds.
pub(crate) const UNIT: i32 = 3000;

/// A product of powers of n, ln n and ln ln n, each in [`UNIT`]s. The order is that of growth.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(into = "String")]
pub(crate) struct Term {
    pub power: i32,
    pub logs: i32,
    pub loglogs: i32,
}

impl Term {
    pub const ONE: Self = Self::new(0, 0);

    /// From twice the power of n, and the power of ln n.
    pub const fn new(halves: i32, logs: i32) -> Self {
        Self { power: halves * UNIT / 2, logs: logs * UNIT, loglogs: 0 }
    }

    pub fn powers(self) -> [i32; 3] {
        [self.power, self.logs, self.loglogs]
    }

    /// The smallest sizes are taken for larger ones where a logarithm would have no value.
    pub fn at(self, n: f64) -> f64 {
        let log = libm::log(if self.logs < 0 { n.max(2.0) } else { n });
        let bases = [n, log, libm::log(libm::log(n.max(4.0)))];
        let factor = |(base, power)| libm::pow(base, f64::from(power) / f64::from(UNIT));
        bases.into_iter().zip(self.powers()).map(factor).product()
    }

    /// Its value over that of the same term with lg n, the logarithm to base 2, in place of ln n.
    pub fn ln_per_lg(self) -> f64 {
        libm::pow(std::f64::consts::LN_2, f64::from(self.logs) / f64::from(UNIT))
    }

    /// The same term with one more logarithm.
    pub(super) fn faster(self) -> Self {
        Self { logs: self.logs + UNIT, ..self }
    }
}

/// As it follows a coefficient: `n ln n`, `ln^2 n`, `/ n`; and `1` for the constant. `{:#}` writes
/// `lg n` for `ln n`, to follow a coefficient that is multiplied by [`Term::ln_per_lg`].
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let log = if f.alternate() { "lg" } else { "ln" };
        let factor = |(at, power): (usize, i32)| {
            let raised = match power.abs() {
                UNIT => String::new(),
                power if power % 3 == 0 => format!("^{}", f64::from(power) / f64::from(UNIT)),
                power if power % 1000 == 0 => format!("^({}/3)", power / 1000),
                power => format!("^({power}/{UNIT})"),
            };
            match at {
                0 if 2 * power.abs() == UNIT => "sqrt n".to_owned(),
                0 => format!("n{raised}"),
                1 => format!("{log}{raised} n"),
                _ if raised.is_empty() => "ln ln n".to_owned(),
                _ => format!("(ln ln n){raised}"),
            }
        };
        let powers = || self.powers().into_iter().enumerate();
        let above = powers().filter(|power| power.1 > 0).map(factor);
        let below =
            powers().filter(|power| power.1 < 0).map(|power| format!("/ {}", factor(power)));
        let words: Vec<_> = above.chain(below).collect();
        if words.is_empty() { f.write_str("1") } else { f.write_str(&words.join(" ")) }
    }
}

impl From<Term> for String {
    fn from(term: Term) -> Self {
        let text = term.to_string();
        if text.starts_with('/') { format!("1 {text}") } else { text }
    }
}
