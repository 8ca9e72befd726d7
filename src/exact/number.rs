//! The two arithmetics in which a process is solved: exact fractions, and floating point.

use crate::protocol::Chance;
use dashu_ratio::RBig;
use std::ops::{Add, Div, Mul, Sub};

/// The probability of an event and that of its complement, so that neither is lost beside 1.
#[derive(Clone)]
pub(crate) struct Bias<N> {
    pub hit: N,
    pub miss: N,
}

impl<N: Number> Bias<N> {
    pub fn of(probability: &RBig) -> Self {
        Self { hit: N::nearest(probability), miss: N::nearest(&(RBig::ONE - probability)) }
    }
}

pub(crate) trait Number:
    Clone
    + PartialOrd
    + for<'a> Add<&'a Self, Output = Self>
    + for<'a> Sub<&'a Self, Output = Self>
    + for<'a> Mul<&'a Self, Output = Self>
    + for<'a> Div<&'a Self, Output = Self>
{
    const EXACT: bool;
    const ZERO: Self;
    const ONE: Self;

    fn whole(number: u64) -> Self;

    /// The nearest number to a fraction.
    fn nearest(fraction: &RBig) -> Self;

    /// A chance, unless this arithmetic would have to guess what it was rounded from.
    fn bias(chance: Chance) -> Option<Bias<Self>>;

    /// The probability that `count` tosses all miss.
    fn all_miss(bias: &Bias<Self>, count: u64) -> Self;

    /// Whether this is less than `other` by more than rounding accounts for.
    fn is_clearly_below(&self, other: &Self) -> bool;

    fn float(&self) -> f64;

    /// The fraction that this is equal to, unless it has overflowed.
    fn fraction(self) -> Option<RBig>;

    fn squared(self) -> Self {
        self.clone() * &self
    }

    /// The sum of a reward and what follows it.
    fn plus(self, rest: &Self) -> Self {
        self + rest
    }

    /// Adds `a` times `b`.
    fn add_product(&mut self, a: Self, b: &Self) {
        *self = a * b + &*self;
    }
}

impl Number for f64 {
    const EXACT: bool = false;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn whole(number: u64) -> Self {
        number as f64
    }

    fn nearest(fraction: &RBig) -> Self {
        fraction.float()
    }

    fn bias(chance: Chance) -> Option<Bias<Self>> {
        let miss = match chance.ratio {
            Some((above, below)) if chance.value > 0.5 => (below - above) as f64 / below as f64,
            _ => 1.0 - chance.value,
        };
        Some(Bias { hit: chance.value, miss })
    }

    /// The smaller of the two probabilities has the digits. libm gives the same bits on every platform.
    fn all_miss(Bias { hit, miss }: &Bias<Self>, count: u64) -> Self {
        libm::exp(count as f64 * if *hit > 0.5 { libm::log(*miss) } else { libm::log1p(-hit) })
    }

    fn is_clearly_below(&self, other: &Self) -> bool {
        *self < other * (1.0 - 1e-11)
    }

    fn float(&self) -> f64 {
        *self
    }

    fn fraction(self) -> Option<RBig> {
        RBig::try_from(self).ok().filter(|_| self.is_finite())
    }
}

impl Number for RBig {
    const EXACT: bool = true;
    const ZERO: Self = RBig::ZERO;
    const ONE: Self = RBig::ONE;

    fn whole(number: u64) -> Self {
        number.into()
    }

    fn nearest(fraction: &RBig) -> Self {
        fraction.clone()
    }

    fn bias(chance: Chance) -> Option<Bias<Self>> {
        chance.ratio.map(|(above, below)| Bias::of(&Self::from_parts(above.into(), below.into())))
    }

    fn all_miss(bias: &Bias<Self>, count: u64) -> Self {
        bias.miss.pow(count as _)
    }

    fn is_clearly_below(&self, other: &Self) -> bool {
        self < other
    }

    fn float(&self) -> f64 {
        self.to_f64().value()
    }

    fn fraction(self) -> Option<RBig> {
        Some(self)
    }

    fn squared(self) -> Self {
        self.sqr()
    }

    /// Most rewards are whole, and those leave a fraction in its lowest terms.
    fn plus(self, rest: &Self) -> Self {
        match self.is_int() {
            true if self.is_zero() => rest.clone(),
            true => rest + self.numerator(),
            false if rest.is_zero() => self,
            false => self + rest,
        }
    }

    fn add_product(&mut self, a: Self, b: &Self) {
        if !a.is_zero() && !b.is_zero() {
            *self = if a.is_one() { b.clone() } else { a * b }.plus(self);
        }
    }
}

/// The very number that a decimal such as `0.1` or `2.5e-12` spells, unless it is none or its
/// exponent is absurd.
pub(crate) fn decimal(text: &str) -> Option<RBig> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = Some(format!("{units}{decimals}"))
        .filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()))?;
    let shift = i64::from(exponent.parse::<i32>().ok()?) - decimals.len() as i64;
    let scale = (shift.abs() <= 1000).then(|| RBig::from(10).pow(shift.unsigned_abs() as _))?;
    let digits: RBig = digits.parse().ok()?;
    Some(if shift < 0 { digits / scale } else { digits * scale })
}
