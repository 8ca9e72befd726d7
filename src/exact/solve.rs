//! Expected costs and probabilities, one strongly connected component at a time, from the ends back
//! to the start.

use super::Number;
use super::process::{Branch, Mark, Measure, Process};
use crate::components::strong_components;
use crate::meter::{Limit, Meter};
use std::cell::Cell;

/// What the scheduler does to the cost. In a chain it makes no difference.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Objective {
    Min,
    Max,
}

impl Objective {
    pub fn prefers<N>(self, new: &Value<N>, old: &Value<N>, is_below: fn(&N, &N) -> bool) -> bool {
        let (low, high) = if self == Self::Min { (new, old) } else { (old, new) };
        low.as_ref().is_some_and(|low| high.as_ref().is_none_or(|high| is_below(low, high)))
    }
}

/// An expected cost, or `None` for infinity.
pub(super) type Value<N> = Option<N>;

pub(super) enum Target<'a> {
    /// The sum of the rewards until this measure stops.
    Total(Measure),
    /// The probability of taking such a branch. There are no rewards.
    Reach(&'a dyn Fn(&Branch) -> bool),
}

pub(super) struct Query<'a, R> {
    pub target: Target<'a>,
    pub objective: Objective,
    /// What a branch of a state earns. It is never negative.
    pub reward: R,
}

impl<R> Query<'_, R> {
    pub fn is_hit_by(&self, branch: &Branch) -> bool {
        matches!(self.target, Target::Reach(is_goal) if is_goal(branch))
    }
}

pub(super) struct Solver<'a, N> {
    pub process: &'a Process<N>,
    pub meter: &'a Meter,
    /// Each state's component.
    pub component: Vec<u32>,
    /// The states, by component and then by number. No branch leads to a later component.
    order: Vec<u32>,
    has_cycle: bool,
    /// How many roundings bound the relative error of every mean and probability so far. No term is
    /// negative, so errors add up along a path and nothing cancels.
    roundings: Cell<f64>,
}

impl<'a, N: Number> Solver<'a, N> {
    pub fn new(process: &'a Process<N>, meter: &'a Meter) -> Self {
        let successors = |state| process.branches(state).iter().map(|branch| branch.to);
        let component = strong_components(process.size(), successors);
        let mut order =
            Vec::from_iter((0..).zip(&component).map(|(at, &number)| u64::from(number) << 32 | at));
        order.sort_unstable();
        let order = order.into_iter().map(|key| key as u32).collect();
        let stays = |state: u32| {
            successors(state).any(|to| component[to as usize] == component[state as usize])
        };
        let has_cycle = (0..process.size() as u32).any(stays);
        Self { process, meter, component, order, has_cycle, roundings: Cell::new(0.0) }
    }

    /// The components, each after all that it leads to.
    pub fn components(&self) -> impl Iterator<Item = &[u32]> {
        self.order.chunk_by(|&a, &b| self.component[a as usize] == self.component[b as usize])
    }

    pub fn is_cyclic(&self, members: &[u32]) -> bool {
        let loops = || self.process.branches(members[0]).iter().any(|b| b.to == members[0]);
        self.has_cycle && (members.len() > 1 || loops())
    }

    pub fn has_cycle(&self) -> bool {
        self.has_cycle
    }

    /// A bound on the relative error of every mean and probability so far, unless one underflowed.
    pub fn error(&self) -> f64 {
        // Each rounding is at most half of EPSILON, and the other half covers their products.
        let error = if N::EXACT { 0.0 } else { (self.roundings.get() + 1.0) * f64::EPSILON };
        if error < 0.01 { error } else { f64::INFINITY }
    }

    /// Each state's expected cost.
    pub fn means(&self, measure: Measure, objective: Objective) -> Result<Vec<Value<N>>, Limit> {
        let reward = |_, branch: &Branch| self.process.step(branch).reward(measure).mean.clone();
        self.answer(&Query { target: Target::Total(measure), objective, reward })
    }

    /// The variance of a chain's cost, given `means` that are finite.
    ///
    /// The expected total, in the light of the run so far, jumps at each branch. The jumps are
    /// uncorrelated, so their second moments add up. Unlike E[X²] − E[X]², this keeps its digits
    /// where the deviation is a millionth of the mean.
    pub fn variance(&self, measure: Measure, means: &[Value<N>]) -> Result<Value<N>, Limit> {
        let mean = |state: u32| means[state as usize].as_ref().expect("the start leads to it");
        let reward = |state, branch: &Branch| {
            let reward = self.process.step(branch).reward(measure);
            match reward.mean.clone().plus(mean(branch.to)) {
                after if after == *mean(state) => reward.variance.clone(),
                after => reward.variance.clone().plus(&(after - mean(state)).squared()),
            }
        };
        let query = Query { target: Target::Total(measure), objective: Objective::Max, reward };
        Ok(self.answer(&query)?.swap_remove(0))
    }

    /// Each state's probability of taking a branch that `is_goal` accepts, under the scheduler that
    /// makes it largest.
    pub fn reach(&self, is_goal: &dyn Fn(&Branch) -> bool) -> Result<Vec<N>, Limit> {
        let reward = |_, _: &Branch| N::ZERO;
        let query = Query { target: Target::Reach(is_goal), objective: Objective::Max, reward };
        let values = self.answer(&query)?.into_iter();
        Ok(values.map(|value| value.expect("no probability is infinite")).collect())
    }

    /// The greatest probability of coming to a state with this mark, if there is one.
    pub fn reach_mark(&self, mark: Mark) -> Result<Option<N>, Limit> {
        let reach = || self.reach(&|branch| self.process.mark(branch.to) == mark);
        Ok(self.process.has(mark).then(reach).transpose()?.map(|mut all| all.swap_remove(0)))
    }

    fn answer<R: Fn(u32, &Branch) -> N>(&self, query: &Query<R>) -> Result<Vec<Value<N>>, Limit> {
        let (mut values, mut roundings) = (vec![None; self.process.size()], Vec::new());
        for members in self.components() {
            self.meter.allows(0)?;
            let (state, mut own) = (members[0], 0.0);
            // A mark that stops a measure is never left, so a component's states agree on it.
            let stops = match query.target {
                Target::Total(measure) => measure.stops_at(self.process.mark(state)),
                Target::Reach(_) => self.process.branches(state).is_empty(),
            };
            if stops {
                members.iter().for_each(|&state| values[state as usize] = Some(N::ZERO));
            } else if self.is_cyclic(members) {
                own = self.solve_cycles(members, query, &mut values)?;
            } else {
                let choices = self.process.choices(state);
                let worths = choices.map(|choice| self.choice_value(state, choice, query, &values));
                let better =
                    |old, new| if query.objective.prefers(&new, &old, N::lt) { new } else { old };
                values[state as usize] = worths.reduce(better).flatten();
            }
            if !N::EXACT {
                roundings.push(own + self.roundings_into(members, &roundings));
            }
        }
        self.roundings.set(roundings.into_iter().fold(self.roundings.get(), f64::max));
        Ok(values)
    }

    /// The roundings in the equations of a component, given those of the `earlier` ones.
    fn roundings_into(&self, members: &[u32], earlier: &[f64]) -> f64 {
        let rows = || members.iter().map(|&state| self.process.branches(state));
        let inherited = rows()
            .flatten()
            .flat_map(|branch| earlier.get(self.component[branch.to as usize] as usize));
        let own = rows().map(|row| 2.0 * (row.len() as f64 + 3.0 + self.process.roundings));
        inherited.copied().fold(0.0, f64::max) + own.sum::<f64>()
    }

    /// The value of making a choice in a state.
    pub fn choice_value<R: Fn(u32, &Branch) -> N>(
        &self,
        state: u32,
        choice: &[Branch],
        query: &Query<R>,
        values: &[Value<N>],
    ) -> Value<N> {
        let onward = |branch: &Branch| match query.is_hit_by(branch) {
            true => Some(N::ONE),
            false => {
                let rest = values[branch.to as usize].as_ref()?;
                Some((query.reward)(state, branch).plus(rest))
            }
        };
        let chance = |branch| &self.process.step(branch).chance;
        match choice {
            [only] => onward(only),
            // A uniform draw is the usual case, and each operation on fractions costs a gcd.
            [first, rest @ ..]
                if N::EXACT && rest.iter().all(|branch| chance(branch) == chance(first)) =>
            {
                let sum = rest
                    .iter()
                    .try_fold(onward(first)?, |sum, branch| Some(onward(branch)?.plus(&sum)))?;
                Some(sum * chance(first))
            }
            _ => (choice.iter())
                .try_fold(N::ZERO, |sum, branch| Some(onward(branch)? * chance(branch) + &sum)),
        }
    }
}
