//! One trial's random numbers.
//!
//! A seed must mean the same on every platform and in every release. So draws are made from PCG's
//! raw output, which is fixed, with `libm`'s logarithms, and not by `rand`'s samplers, which change.
//! The binomial with a large mean is `rand_distr`'s, and a stored result pins it.

use crate::network::{Delay, MAX_DELAY};
use rand::RngCore;
use rand_distr::{Binomial, Distribution};
use rand_pcg::Pcg64Mcg;

#[derive(Clone)]
pub(crate) struct Rng(Pcg64Mcg);

/// SplitMix64's step: a bijection in which every bit of the input moves every bit of the output.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

impl Rng {
    pub fn new(seed: u64, algorithm: &str, n: u64, trial: u64) -> Self {
        let words = algorithm.bytes().map(u64::from).chain([n]);
        let job = words.fold(mix(seed), |hash, word| mix(hash ^ word));
        let high = mix(job ^ mix(trial));
        Self(Pcg64Mcg::new(u128::from(high) << 64 | u128::from(mix(high.wrapping_add(job)))))
    }

    /// A second stream, which takes nothing from this one.
    pub fn fork(&self) -> Self {
        let mut copy = self.0.clone();
        let [high, low] = [(); 2].map(|()| u128::from(mix(copy.next_u64())));
        Self(Pcg64Mcg::new(high << 64 | low))
    }

    /// Uniform on `0..bound`, without bias, by Lemire's multiplication.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// Uniform on `least..=most`.
    #[inline]
    pub fn between(&mut self, least: u64, most: u64) -> u64 {
        if least == most { least } else { least + self.below(most - least + 1) }
    }

    /// Uniform on (0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// True with probability `p`. It draws nothing for a `p` of 0.
    #[inline]
    pub fn chance(&mut self, p: f64) -> bool {
        p > 0.0 && self.uniform() < p
    }

    /// Exponential with mean 1.
    #[inline]
    pub fn exponential(&mut self) -> f64 {
        -libm::log(self.uniform())
    }

    /// Normal with mean 0 and deviation 1, by Box and Muller's method.
    fn normal(&mut self) -> f64 {
        (2.0 * self.exponential()).sqrt() * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    /// How long one message takes, on a clock with so many `ticks` in a pip.
    #[inline]
    pub fn delay(&mut self, delay: Delay, ticks: u64) -> u64 {
        /// The 99th percentile of the standard normal distribution.
        const Z99: f64 = 2.326_347_874_040_841;
        let pips = match delay {
            Delay::Unit => return ticks,
            Delay::Uniform(least, most) => return self.between(least, most) * ticks,
            Delay::Exponential(mean) => self.exponential() * mean,
            Delay::LogNormal(p50, p99) => {
                (p50 * libm::pow(p99 / p50, self.normal() / Z99)).min(MAX_DELAY as f64)
            }
        };
        ((pips * ticks as f64 + 0.5) as u64).max(1)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// The failures before the first success, in tries that each succeed with probability `p`.
    pub fn failures(&mut self, p: f64) -> u64 {
        (self.exponential() / -libm::log1p(-p)) as u64
    }

    /// The successes among `count` tries that each succeed with probability `p`.
    pub fn binomial(&mut self, count: u64, p: f64) -> u64 {
        if p == 0.0 {
            return 0;
        } else if p > 0.5 {
            return count - self.binomial(count, 1.0 - p);
        } else if count <= 8 {
            return (0..count).map(|_| u64::from(self.chance(p))).sum();
        } else if count as f64 * p >= 10.0 {
            return Binomial::new(count, p).expect("p is a probability").sample(&mut self.0);
        }
        // Inversion. `rand_distr`'s forms 1 - p, which loses most of a p near 1e-12.
        let (none, odds) = (libm::exp(count as f64 * libm::log1p(-p)), p / (1.0 - p));
        loop {
            let (mut left, mut mass) = (self.uniform(), none);
            for successes in 0..=count.min(110) {
                if left < mass {
                    return successes;
                }
                left -= mass;
                mass *= odds * (count - successes) as f64 / (successes + 1) as f64;
            }
        }
    }
}
