//! Moments in fixed-point arithmetic, which needs no gcd. It is exact where a process has no cycle,
//! whole rewards, and chances whose denominators are powers of two, as those of fair coins are.

use super::Number;
use super::process::{Branch, Measure, Transition};
use super::solve::{Objective, Solver};
use dashu_ratio::RBig;

const ONE: u128 = 1 << 64;

/// A mean and a second moment, each times [`ONE`].
type Moments = [u128; 2];

/// A transition whose chance is `weight` over 2 to the `exponent`.
struct Step {
    weight: u64,
    exponent: u32,
    reward: u32,
}

impl Step {
    fn of<N: Number>(transition: &Transition<N>, measure: Measure) -> Option<Self> {
        let (chance, reward) = (transition.chance.clone().fraction()?, transition.reward(measure));
        let total = u64::try_from(chance.denominator())
            .ok()
            .filter(|denominator| denominator.is_power_of_two())?;
        Some(Self {
            weight: chance.numerator().try_into().ok()?,
            exponent: total.ilog2(),
            reward: u32::try_from(reward.least).ok().filter(|_| reward.least == reward.most)?,
        })
    }

    /// Adds its share to a `sum`, given the moments of what follows it, unless a digit would be lost.
    #[inline]
    fn add(&self, sum: Moments, [mean, square]: Moments) -> Option<Moments> {
        let share = |number: u128| {
            (number.trailing_zeros() >= self.exponent)
                .then(|| (number >> self.exponent) * u128::from(self.weight))
        };
        let total = mean.checked_add(u128::from(self.reward) * ONE)?;
        let square =
            square.checked_add(total.checked_add(mean)?.checked_mul(self.reward.into())?)?;
        Some([sum[0].checked_add(share(total)?)?, sum[1].checked_add(share(square)?)?])
    }
}

impl<N: Number> Solver<'_, N> {
    /// The mean of a cost from the start, and its second moment under a scheduler that has that mean;
    /// unless fixed point cannot hold them.
    pub fn dyadic_moments(&self, measure: Measure, objective: Objective) -> Option<[RBig; 2]> {
        if !N::EXACT || self.has_cycle() {
            return None;
        }
        let steps = self.process.steps().iter().map(|step| Step::of(step, measure));
        let (steps, mut all) =
            (steps.collect::<Option<Vec<_>>>()?, vec![[0; 2]; self.process.size()]);
        for &state in self.components().flatten() {
            if measure.stops_at(self.process.mark(state)) {
                continue;
            }
            let add = |sum, branch: &Branch| {
                steps[branch.weight as usize].add(sum, all[branch.to as usize])
            };
            let mut each =
                self.process.choices(state).map(|choice| choice.iter().try_fold([0; 2], add));
            let better = if objective == Objective::Min { Moments::min } else { Moments::max };
            let first = each.next()??;
            all[state as usize] = each.try_fold(first, |old, new| Some(better(old, new?)))?;
        }
        let moments = all[0].map(|moment| RBig::from_parts(moment.into(), ONE.into()));
        #[cfg(test)]
        self.assert_moments(measure, objective, &moments);
        Some(moments)
    }

    /// Every process that a test solves holds fixed point to fractions.
    #[cfg(test)]
    fn assert_moments(&self, measure: Measure, objective: Objective, [mean, square]: &[RBig; 2]) {
        let Ok(means) = self.means(measure, objective) else { return };
        assert_eq!(means[0].clone().and_then(N::fraction).as_ref(), Some(mean));
        if let (false, Ok(variance)) = (self.process.has_choice(), self.variance(measure, &means)) {
            assert_eq!(variance.and_then(N::fraction), Some(square - mean.sqr()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digit_that_would_be_lost_gives_no_answer() {
        let half = Step { weight: 1, exponent: 1, reward: 3 };
        assert_eq!(half.add([0; 2], [ONE, ONE]), Some([2 * ONE, 8 * ONE]));
        assert_eq!(half.add([0; 2], [1, 0]), None);
        assert_eq!(half.add([0; 2], [0, u128::MAX - 1]), None);
    }
}
