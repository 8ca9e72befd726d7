//! The values that one quantity took, added up in integers so that their order does not matter.

use crate::statistics::ranks_around_quantile;
use crate::stored::simulate as stored;
use dashu_int::IBig;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Quantiles tell values apart by this many leading bits.
const BITS_KEPT: u32 = 14;

/// Whether the quantile with this `value` may be off by more than the standard deviation `sd`. Above
/// the values that [`BITS_KEPT`] holds whole, it is right to a part in 8,000.
pub(crate) fn is_quantile_coarse(value: f64, sd: f64) -> bool {
    value > f64::from(1 << BITS_KEPT) && sd < value / 8_000.0
}

/// Student's interval needs more runs than this, even of a quantity without skew.
pub(super) const FEWEST_RUNS: u64 = 28;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(into = "stored::Sample", try_from = "stored::Sample")]
pub(super) struct Sample {
    pub count: u64,
    pub sum: IBig,
    pub squares: IBig,
    /// Shards of format 1 have none.
    pub cubes: Option<IBig>,
    pub max: i128,
    /// Whether each value has a bin of its own.
    pub is_exact: bool,
    bins: BTreeMap<i128, Bin>,
}

/// The values that share their leading bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bin {
    pub least: i128,
    pub count: u64,
    /// How many of those are only lower bounds.
    pub censored: u64,
}

/// One value of a distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mass {
    pub value: f64,
    pub count: u64,
    pub censored: u64,
    /// The probabilities of that value or less, and of more.
    pub at_most: f64,
    pub more: f64,
}

impl Sample {
    pub fn new(is_exact: bool) -> Self {
        let (sum, squares, bins) = Default::default();
        Self { count: 0, sum, squares, cubes: Some(IBig::ZERO), max: 0, is_exact, bins }
    }

    pub fn add(&mut self, value: i128) {
        self.observe(value, false);
    }

    /// Adds a value, which if it `is_censored` is only a lower bound.
    pub fn observe(&mut self, value: i128, is_censored: bool) {
        let big = IBig::from(value);
        let square = &big * &big;
        self.cubes.iter_mut().for_each(|cubes| *cubes += &square * &big);
        self.squares += square;
        self.sum += big;
        self.max = if self.count == 0 { value } else { self.max.max(value) };
        self.bin(Bin { least: value, count: 1, censored: is_censored.into() });
    }

    pub fn join(&mut self, other: &Self) {
        self.sum += &other.sum;
        self.squares += &other.squares;
        self.cubes = self.cubes.take().zip(other.cubes.as_ref()).map(|(own, other)| own + other);
        if other.count > 0 {
            self.max = if self.count == 0 { other.max } else { self.max.max(other.max) };
        }
        other.bins().for_each(|bin| self.bin(bin));
    }

    /// How many of a value's last bits its bin ignores.
    fn bits_dropped(&self, value: i128) -> u32 {
        let bits = u128::BITS - value.unsigned_abs().leading_zeros();
        if self.is_exact { 0 } else { bits.saturating_sub(BITS_KEPT) }
    }

    pub fn bin(&mut self, Bin { least, count, censored }: Bin) {
        let dropped = self.bits_dropped(least);
        let empty = Bin { least, count: 0, censored: 0 };
        let bin = self.bins.entry(least >> dropped << dropped).or_insert(empty);
        bin.least = bin.least.min(least);
        bin.count += count;
        bin.censored += censored;
        self.count += count;
    }

    /// By rising value.
    pub fn bins(&self) -> impl Iterator<Item = Bin> {
        self.bins.values().copied()
    }

    /// Kaplan and Meier's estimate of the distribution, where `unit` stands for 1: the weight of a
    /// censored value is shared among the greater ones. So it ends below 1 if the greatest is censored.
    pub fn distribution(&self, unit: u64) -> Vec<Mass> {
        let (total, mut above, mut weight, mut seen) = (self.count as f64, self.count, 1.0, 0.0);
        let mass = |Bin { least, count, censored }| {
            seen += weight * (count - censored) as f64;
            above -= count;
            let more = weight * (above + censored) as f64 / total;
            weight *= (above + censored) as f64 / above.max(1) as f64;
            Mass { value: least as f64 / unit as f64, count, censored, at_most: seen / total, more }
        };
        self.bins().map(mass).collect()
    }

    /// The bin of the value with this `rank`, from 1, where each bin `holds` so many values.
    fn bin_at(&self, rank: u64, holds: fn(&Bin) -> u64) -> Option<Bin> {
        let mut seen = 0;
        self.bins().find(|bin| {
            seen += holds(bin);
            seen >= rank
        })
    }

    /// The least value that this `share` of the sample do not exceed, or one that was seen and is
    /// below it by less than a part in 8,000. For a share of 0 that is the least value itself.
    pub fn quantile(&self, share: f64) -> i128 {
        const BILLION: u128 = 1_000_000_000;
        let rank =
            (u128::from(self.count) * (share * BILLION as f64).round() as u128).div_ceil(BILLION);
        self.bin_at(rank as u64, |bin| bin.count).map_or(0, |bin| bin.least)
    }

    /// The most that the value of this `rank` can be, where a censored value may be any amount larger.
    pub fn ceiling_at(&self, rank: u64) -> f64 {
        let top = |Bin { least, .. }| {
            (least | ((1 << self.bits_dropped(least)) - 1)).min(self.max) as f64
        };
        self.bin_at(rank, |bin| bin.count - bin.censored).map_or(f64::INFINITY, top)
    }

    /// A 95% interval for a [quantile](Self::quantile) of a quantity that is never negative, whatever
    /// its distribution. The values are worth so many `independent` ones. A censored value counts as it
    /// is for the lower end, and as infinite for the upper one.
    pub fn quantile_interval(&self, share: f64, independent: u64) -> [f64; 2] {
        let [low, high] = ranks_around_quantile(independent, share);
        let (count, independent) = (u128::from(self.count), u128::from(independent));
        let low = low.map(|rank| (u128::from(rank - 1) * count / independent) as u64 + 1);
        let high = high.map(|rank| (u128::from(rank) * count).div_ceil(independent) as u64);
        [
            low.and_then(|rank| self.bin_at(rank, |bin| bin.count))
                .map_or(0.0, |bin| bin.least as f64),
            high.map_or(f64::INFINITY, |rank| self.ceiling_at(rank)),
        ]
    }

    /// The fourth central moment over the square of the second, as far as the bins tell.
    pub fn kurtosis(&self) -> f64 {
        let count = self.count as f64;
        let mean = self.sum.to_f64().value() / count;
        let moment = |power| {
            let terms =
                self.bins().map(|bin| bin.count as f64 * (bin.least as f64 - mean).powi(power));
            terms.sum::<f64>() / count
        };
        moment(4) / moment(2).powi(2)
    }

    /// The count times the sum of squared deviations.
    pub fn spread(&self) -> f64 {
        (&self.squares * self.count - &self.sum * &self.sum).to_f64().value()
    }

    /// Whether so many independent `runs` are too few for Student's interval, given how skewed the
    /// sample is. This is Cochran's rule as Sugden, Smith and Jones (2000) amend it. A sample
    /// without spread shows nothing of the tails, and supports no interval.
    pub fn is_too_small(&self, runs: u64) -> bool {
        let Some(cubes) = &self.cubes else { return false };
        let (count, sum, spread) = (IBig::from(self.count), &self.sum, self.spread());
        let third = cubes * &count * &count - sum * &self.squares * &count * 3u8 + sum.pow(3) * 2u8;
        let skewness = third.to_f64().value() / spread / spread.sqrt();
        spread == 0.0 || runs as f64 <= FEWEST_RUNS as f64 + 25.0 * skewness * skewness
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_censored_value_passes_its_weight_to_the_greater_ones() {
        let mut sample = Sample::new(true);
        for (value, is_censored) in [(1, false), (2, true), (3, false), (4, true)] {
            sample.observe(value, is_censored);
        }
        let shares =
            Vec::from_iter(sample.distribution(1).iter().map(|mass| [mass.at_most, mass.more]));
        assert_eq!(shares, [[0.25, 0.75], [0.25, 0.75], [0.625, 0.375], [0.625, 0.375]]);
    }
}
