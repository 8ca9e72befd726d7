//! The figures of one cost, summed over arrangements. The sums are exact, so their order does not
//! matter.

use super::distribution::Distribution;
use super::extremes::Least;
use super::process::{Mark, Measure};
use super::results::{ExactCost, ExactMass, ExactRange};
use super::solve::{Objective, Solver, Value};
use super::{Halt, NEGLIGIBLE, Number, Schedule};
use crate::meter::Limit;
use dashu_ratio::RBig;

/// The probability of something, unless it cannot happen; or a sum of such.
#[derive(Clone, Default)]
pub(super) struct Likelihood(Option<RBig>);

impl Likelihood {
    pub fn of<N: Number>(probability: Option<N>) -> Result<Self, Halt> {
        probability.map(|number| number.fraction().ok_or(Halt::Overflow)).transpose().map(Self)
    }

    pub fn add(&mut self, other: Self) {
        self.0 = self.0.take().into_iter().chain(other.0).reduce(|a, b| a + b);
    }

    pub fn is_possible(&self) -> bool {
        self.0.is_some()
    }

    pub fn fraction(&self, count: &RBig) -> RBig {
        self.0.as_ref().map_or(RBig::ZERO, |sum| sum / count)
    }

    /// It is above zero for whatever can happen, however unlikely that is.
    pub fn float(&self, count: &RBig) -> f64 {
        let floor = if self.is_possible() { f64::MIN_POSITIVE } else { 0.0 };
        self.fraction(count).float().clamp(floor, 1.0)
    }
}

#[derive(Clone)]
pub(super) struct Sums {
    /// How many processes there are, each weighed by the probability of the runs that count.
    pub weight: RBig,
    /// The least and the greatest mean of any scheduler.
    pub best: Value<RBig>,
    pub worst: Value<RBig>,
    /// The second moment, for chains.
    pub square: Value<RBig>,
    /// Each with the number of the first arrangement that has it.
    pub least: (Least, u64),
    pub most: Option<(u64, u64)>,
    pub cut_off: Likelihood,
    /// A bound on the relative error of floating point, which is zero for fractions.
    pub error: f64,
    pub distribution: Option<Result<Distribution, Limit>>,
}

impl Sums {
    /// Those of time, where there is no clock.
    pub fn unused() -> Self {
        let (weight, best, worst, square, most, cut_off, error, distribution) = Default::default();
        Self {
            weight,
            best,
            worst,
            square,
            least: (Least::NEVER, 0),
            most,
            cut_off,
            error,
            distribution,
        }
    }

    /// Those of one process.
    pub fn of<N: Number>(
        solver: &Solver<N>,
        measure: Measure,
        schedule: Schedule,
        cut_off: Likelihood,
    ) -> Result<Self, Halt> {
        let exactly = |mean: &Value<N>| {
            mean.clone().map(|number| number.fraction().ok_or(Halt::Overflow)).transpose()
        };
        if solver.process.steps().iter().any(|step| step.reward(measure).most == u64::MAX) {
            return Err(Halt::CostOverflow);
        }
        let (least, mut most) = (solver.least(measure), solver.most(measure));
        let (mut best, mut variance) = (None, None);
        let worst = if schedule == Schedule::Any {
            let mean = |objective| match solver.dyadic_moments(measure, objective) {
                Some([mean, _]) => Ok(Some(mean)),
                None => exactly(&solver.means(measure, objective)?[0]),
            };
            best = mean(Objective::Min)?;
            let worst =
                if solver.process.has_choice() { mean(Objective::Max)? } else { best.clone() };
            most = most.filter(|_| worst.is_some());
            worst
        } else if let Some(cost) = most.filter(|_| most == least.known()) {
            variance = Some(RBig::ZERO);
            Some(RBig::from(cost))
        } else if let Some([mean, square]) = solver.dyadic_moments(measure, Objective::Max) {
            variance = Some(square - mean.sqr());
            Some(mean)
        } else {
            let means = solver.means(measure, Objective::Max)?;
            let mean = exactly(&means[0])?;
            if mean.is_some() {
                variance = solver.variance(measure, &means)?.and_then(N::fraction);
            }
            mean
        };
        let square = variance.zip(worst.as_ref()).map(|(variance, mean)| variance + mean.sqr());
        let (least, most, error) = ((least, 0), most.map(|most| (most, 0)), solver.error());
        Ok(Self {
            weight: RBig::ONE,
            best,
            worst,
            square,
            least,
            most,
            cut_off,
            error,
            distribution: None,
        })
    }

    /// The same, in a process that may be cut.
    pub fn alone<N: Number>(
        solver: &Solver<N>,
        measure: Measure,
        schedule: Schedule,
    ) -> Result<Self, Halt> {
        Self::of(solver, measure, schedule, Likelihood::of(solver.reach_mark(Mark::Cut)?)?)
    }

    /// Those of a cost that is `factor` times this one, without a distribution, unless it overflows.
    pub fn times(&self, factor: u64) -> Option<Self> {
        let scaled =
            |sum: &Value<RBig>, by: u64| sum.as_ref().map(|number| number * RBig::from(by));
        let fits = |cost: u64| cost.checked_mul(factor).filter(|&product| product < u64::MAX);
        let (mut least, mut most) = (self.least, self.most);
        for cost in most.iter_mut().map(|extreme| &mut extreme.0).chain([&mut least.0.cost]) {
            *cost = fits(*cost)?;
        }
        Some(Self {
            weight: self.weight.clone(),
            best: scaled(&self.best, factor),
            worst: scaled(&self.worst, factor),
            square: scaled(&self.square, factor.checked_mul(factor)?),
            least,
            most,
            cut_off: self.cut_off.clone(),
            error: self.error,
            distribution: None,
        })
    }

    #[cfg(test)]
    pub fn assert_same(&self, other: &Self) {
        assert_eq!(
            [&self.best, &self.worst, &self.square],
            [&other.best, &other.worst, &other.square]
        );
        assert_eq!((self.least, self.most), (other.least, other.most));
    }

    pub fn weighed(mut self, weight: RBig) -> Self {
        for sum in [&mut self.worst, &mut self.square, &mut self.cut_off.0].into_iter().flatten() {
            *sum *= &weight;
        }
        Self { weight, ..self }
    }

    /// Adds those of the arrangement of this `number`, which is above all so far.
    pub fn add(&mut self, other: Self, number: u64) {
        let add = |sum: &mut Value<RBig>, term: Value<RBig>| {
            *sum = sum.take().zip(term).map(|(sum, term)| sum + term);
        };
        self.weight += other.weight;
        add(&mut self.best, other.best);
        add(&mut self.worst, other.worst);
        add(&mut self.square, other.square);
        self.least = self.least.min((other.least.0, number));
        self.most = self
            .most
            .zip(other.most)
            .map(|(own, new)| if new.0 > own.0 { (new.0, number) } else { own });
        self.cut_off.add(other.cut_off);
        self.error = self.error.max(other.error);
        match (&mut self.distribution, other.distribution) {
            (Some(Ok(sum)), Some(Ok(term))) => sum.add(term),
            (Some(Ok(_)), failed) => self.distribution = failed,
            _ => {}
        }
    }

    pub fn cut_off(&self) -> f64 {
        self.cut_off.float(&self.weight)
    }

    fn average(&self, sum: &Value<RBig>) -> Value<RBig> {
        sum.as_ref().map(|sum| sum / &self.weight)
    }

    /// A figure as a fraction, if it is known exactly.
    pub fn spelled(&self, number: &RBig) -> Option<String> {
        (!self.cut_off.is_possible() && self.error == 0.0).then(|| number.to_string())
    }

    fn error_of(&self, mean: f64) -> Option<f64> {
        Some(mean * self.error).filter(|error| error.is_finite() && !self.cut_off.is_possible())
    }

    pub fn cost(&self) -> Result<ExactCost, Halt> {
        let mean = self.average(&self.worst);
        let variance = self.average(&self.square).zip(mean.as_ref());
        let variance = variance.map(|(square, mean)| square - mean.sqr());
        let mass = |(value, [equal, at_most, above]): (u64, [RBig; 3])| ExactMass {
            value,
            probability: equal.float(),
            fraction: self.spelled(&equal),
            at_most: at_most.float().min(1.0),
            at_most_fraction: self.spelled(&at_most),
            tail: above.float().min(1.0),
        };
        let distribution = self.distribution.iter().flatten().next();
        Ok(ExactCost {
            mean: rounded(&mean)?,
            fraction: mean.as_ref().and_then(|exact| self.spelled(exact)),
            infinite: mean.is_none(),
            cut_off: self.cut_off(),
            error: self.error_of(rounded(&mean)?),
            sd: variance.as_ref().map(|exact| exact.float().sqrt()).filter(|sd| sd.is_finite()),
            variance_fraction: variance.and_then(|exact| self.spelled(&exact)),
            min: self.least.0.known(),
            max: self.most.map(|most| most.0),
            distribution: distribution
                .map(|masses| masses.rows(&self.weight).into_iter().map(mass).collect()),
        })
    }

    pub fn range(&self, may_stall: bool) -> Result<ExactRange, Halt> {
        let (best, worst) = (self.average(&self.best), self.average(&self.worst));
        let (best_mean, worst_mean) = (rounded(&best)?, rounded(&worst)?);
        let (costs, violated, witnesses) = Default::default();
        Ok(ExactRange {
            best_mean,
            worst_mean,
            best_fraction: best.as_ref().and_then(|exact| self.spelled(exact)),
            worst_fraction: worst.as_ref().and_then(|exact| self.spelled(exact)),
            best_infinite: best.is_none(),
            worst_infinite: worst.is_none(),
            may_stall,
            cut_off: self.cut_off(),
            min: self.least.0.known(),
            max: self.most.map(|most| most.0),
            error: self.error_of(if worst.is_some() { worst_mean } else { best_mean }),
            costs,
            violated,
            witnesses,
        })
    }

    /// Whether next to nothing was cut off.
    pub fn is_whole(&self) -> bool {
        self.cut_off() <= NEGLIGIBLE
    }
}

fn rounded(mean: &Value<RBig>) -> Result<f64, Halt> {
    match mean.as_ref().map(RBig::float) {
        Some(float) if float.is_infinite() => Err(Halt::Overflow),
        float => Ok(float.unwrap_or(f64::INFINITY)),
    }
}
