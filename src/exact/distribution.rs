//! The whole distribution of a chain's cost.
//!
//! Probability flows forward from the start, one value of the cost at a time. Within one value it
//! moves along the branches that cost nothing, whose cycles have been eliminated beforehand.

use super::process::{Mark, Measure};
use super::solve::Solver;
use super::{NEGLIGIBLE, Number};
use crate::compact::map_of;
use crate::components::strong_components;
use crate::meter::Limit;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The distribution of a cost, or the sum of several.
#[derive(Clone)]
pub(super) struct Distribution {
    masses: BTreeMap<u64, RBig>,
    /// The probability of the runs that were still going when next to none were.
    open: RBig,
    /// That of the runs that never stop, or are cut off.
    lost: RBig,
    /// No open run costs this or less.
    complete_to: u64,
}

/// A value, and the probabilities that the cost is equal to it, at most it, and above it.
pub(super) type Row = (u64, [RBig; 3]);

impl Distribution {
    pub fn add(&mut self, other: Self) {
        for (value, mass) in other.masses {
            *self.masses.entry(value).or_default() += mass;
        }
        self.open += other.open;
        self.lost += other.lost;
        self.complete_to = self.complete_to.min(other.complete_to);
    }

    /// The mean of the `count` distributions in this sum, until next to nothing is left.
    pub fn rows(&self, count: &RBig) -> Vec<Row> {
        let mut left = self.masses.values().fold(self.open.clone(), |sum, mass| sum + mass);
        let (mut rows, mut at_most) = (Vec::new(), RBig::ZERO);
        for (&value, mass) in &self.masses {
            if (&left / count).float() < NEGLIGIBLE {
                break;
            }
            left -= mass;
            at_most += mass;
            rows.push((value, [mass / count, &at_most / count, (&left + &self.lost) / count]));
        }
        rows
    }

    /// The last value of the rows, if some term of the sum stops short of it.
    pub fn lacking(&self, count: &RBig) -> Option<u64> {
        let last = || self.rows(count).last().map(|row| row.0);
        (self.complete_to < u64::MAX).then(last)?.filter(|&last| last > self.complete_to)
    }
}

/// Where a state's probability goes: by cost and by the rank of the target.
type Outflow<N> = BTreeMap<(u64, u32), N>;

/// The states of a chain, ranked so that no branch that costs nothing leads back.
struct Flow<'a, N> {
    solver: &'a Solver<'a, N>,
    measure: Measure,
    states: Vec<u32>,
    rank: Vec<u32>,
    /// By rank, in place of the branches of the states that had one that did lead back.
    replaced: FxHashMap<u32, Outflow<N>>,
}

impl<'a, N: Number> Flow<'a, N> {
    fn new(solver: &'a Solver<N>, measure: Measure) -> Result<Self, Limit> {
        let process = solver.process;
        let free = |state| {
            let branches = process.branches(state).iter();
            branches
                .filter(move |branch| process.step(branch).reward(measure).most == 0)
                .map(|branch| branch.to)
        };
        let component = strong_components(process.size(), free);
        let mut states: Vec<_> = (0..process.size() as u32).collect();
        states.sort_unstable_by_key(|&state| (Reverse(component[state as usize]), state));
        let mut rank = vec![0; states.len()];
        (0..).zip(&states).for_each(|(at, &state)| rank[state as usize] = at);
        let mut flow = Self { solver, measure, states, rank, replaced: FxHashMap::default() };
        for at in 0..process.size() as u32 {
            let state = flow.states[at as usize];
            if !measure.stops_at(process.mark(state))
                && free(state).any(|to| flow.rank[to as usize] <= at)
            {
                let onward = flow.without_cycles(at)?;
                flow.replaced.insert(at, onward);
            }
        }
        Ok(flow)
    }

    /// Shows `visit` the cost, the target's rank and the chance of each way out of a state.
    fn each_branch(&self, rank: u32, mut visit: impl FnMut(u64, u32, &N)) {
        if let Some(onward) = self.replaced.get(&rank) {
            return onward.iter().for_each(|(&(cost, to), chance)| visit(cost, to, chance));
        }
        for branch in self.solver.process.branches(self.states[rank as usize]) {
            let step = self.solver.process.step(branch);
            visit(step.reward(self.measure).most, self.rank[branch.to as usize], &step.chance);
        }
    }

    /// Where a run goes from a state once it pays something or comes to a higher rank.
    fn without_cycles(&self, rank: u32) -> Result<Outflow<N>, Limit> {
        let mut onward = map_of([((0, rank), N::ONE)]);
        let mut next = onward.pop_first();
        while let Some(((_, via), mass)) = next {
            self.solver.meter.allows(0)?;
            self.each_branch(via, |cost, to, chance| {
                onward.entry((cost, to)).or_insert(N::ZERO).add_product(mass.clone(), chance);
            });
            next = onward
                .first_entry()
                .filter(|entry| *entry.key() < (0, rank))
                .map(|entry| entry.remove_entry());
        }
        onward.remove(&(0, rank));
        let leaving = onward.values().fold(N::ZERO, |sum, chance| sum + chance);
        onward.values_mut().for_each(|chance| *chance = chance.clone() / &leaving);
        Ok(onward)
    }
}

/// The runs that have cost one amount so far.
struct Level<N> {
    by_rank: BTreeMap<u32, N>,
    total: f64,
}

impl<N: Number> Solver<'_, N> {
    /// For each component, whether a run can come from it to where `measure` stops.
    pub fn can_stop(&self, measure: Measure) -> Vec<bool> {
        let mut can_stop = Vec::new();
        for members in self.components() {
            let mut branches = members.iter().flat_map(|&state| self.process.branches(state));
            let leads_on = branches.any(|branch| {
                can_stop.get(self.component[branch.to as usize] as usize) == Some(&true)
            });
            can_stop.push(leads_on || measure.stops_at(self.process.mark(members[0])));
        }
        can_stop
    }

    /// The distribution of a measure that no branch lumps, at least up to `horizon`. It may follow
    /// `effort` branches.
    pub fn distribution(
        &self,
        measure: Measure,
        horizon: u64,
        effort: u64,
    ) -> Result<Distribution, Limit> {
        let (flow, can_stop) = (Flow::new(self, measure)?, self.can_stop(measure));
        let horizon = if self.has_cycle() { horizon } else { u64::MAX };
        let exactly = |mass: N| mass.fraction().unwrap_or_default();
        let start = Level { by_rank: map_of([(flow.rank[0], N::ONE)]), total: 1.0 };
        let (mut levels, mut masses) = (map_of([(0u64, start)]), BTreeMap::new());
        let (mut lost, mut followed) = (N::ZERO, 0);
        while let Some((value, mut level)) = levels.pop_first() {
            while let Some((rank, mass)) = level.by_rank.pop_first() {
                self.meter.allows(0)?;
                let state = flow.states[rank as usize];
                let mark = self.process.mark(state);
                if mark == Mark::Cut || !can_stop[self.component[state as usize] as usize] {
                    lost = lost + &mass;
                } else if measure.stops_at(mark) {
                    *masses.entry(value).or_default() += exactly(mass);
                } else {
                    flow.each_branch(rank, |cost, to, chance| {
                        let empty = || Level { by_rank: BTreeMap::new(), total: 0.0 };
                        let level = match cost {
                            0 => &mut level,
                            _ => levels.entry(value.saturating_add(cost)).or_insert_with(empty),
                        };
                        let part = mass.clone() * chance;
                        level.total += if cost == 0 { 0.0 } else { part.float() };
                        let sum = level.by_rank.entry(to).or_insert(N::ZERO);
                        *sum = part + &*sum;
                        followed += 1;
                    });
                    (followed <= effort).then_some(()).ok_or(Limit::States)?;
                }
            }
            let little = |sum: f64, level: &Level<N>| {
                Some(sum + level.total).filter(|&left| left < NEGLIGIBLE / 2.0)
            };
            if value >= horizon && levels.values().try_fold(0.0, little).is_some() {
                break;
            }
        }
        let complete_to = levels.keys().next().map_or(u64::MAX, |next| next - 1);
        let open = levels
            .values()
            .flat_map(|level| level.by_rank.values())
            .fold(N::ZERO, |sum, mass| sum + mass);
        Ok(Distribution { masses, open: exactly(open), lost: exactly(lost), complete_to })
    }
}
