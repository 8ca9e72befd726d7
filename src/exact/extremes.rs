//! The least and the most that one run can cost.

use super::Number;
use super::process::{Branch, Mark, Measure};
use super::solve::Solver;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// The cheapest way in which a run stops costing.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Least {
    pub cost: u64,
    /// Whether the run is cut there, or never ends. Either leaves no least cost to tell.
    is_open: bool,
}

impl Least {
    pub const NEVER: Self = Self { cost: u64::MAX, is_open: true };

    pub fn known(self) -> Option<u64> {
        (!self.is_open).then_some(self.cost)
    }
}

/// A run, as each state and the index of the branch that is taken in it.
pub(super) type Path = Vec<(u32, usize)>;

impl<N: Number> Solver<'_, N> {
    pub fn least(&self, measure: Measure) -> Least {
        if self.has_cycle() {
            return self.distances(measure).0;
        }
        let mut least = vec![Least::NEVER; self.process.size()];
        for &state in self.components().flatten() {
            let mark = self.process.mark(state);
            let by = |branch: &Branch| {
                let (rest, step) = (least[branch.to as usize], self.process.step(branch));
                Least { cost: rest.cost.saturating_add(step.reward(measure).least), ..rest }
            };
            least[state as usize] = match measure.stops_at(mark) {
                true => Least { cost: 0, is_open: mark == Mark::Cut },
                false => self.process.branches(state).iter().map(by).fold(Least::NEVER, Least::min),
            };
        }
        // Every process that a test solves holds this to the general way.
        #[cfg(test)]
        assert_eq!(least[0].known(), self.distances(measure).0.known());
        least[0]
    }

    /// The least cost, and that of coming to each state that a cheapest run passes, by Dijkstra's
    /// algorithm.
    fn distances(&self, measure: Measure) -> (Least, Vec<u64>) {
        let (mut least, mut best) = (Least::NEVER, vec![u64::MAX; self.process.size()]);
        best[0] = 0;
        let mut queue = BinaryHeap::from([(Reverse(0), 0)]);
        while let Some((Reverse(cost), state)) = queue.pop().filter(|entry| entry.0.0 <= least.cost)
        {
            let mark = self.process.mark(state);
            if measure.stops_at(mark) {
                least = least.min(Least { cost, is_open: mark == Mark::Cut });
            } else if cost <= best[state as usize] {
                for branch in self.process.branches(state) {
                    let cost = cost.saturating_add(self.process.step(branch).reward(measure).least);
                    if cost < best[branch.to as usize] {
                        best[branch.to as usize] = cost;
                        queue.push((Reverse(cost), branch.to));
                    }
                }
            }
        }
        (least, best)
    }

    /// `None` if a run can be cut, can go round a cycle that costs, or can no longer end.
    pub fn most(&self, measure: Measure) -> Option<u64> {
        Some(self.most_by_component(measure)?[self.component[0] as usize])
    }

    fn most_by_component(&self, measure: Measure) -> Option<Vec<u64>> {
        let mut most: Vec<u64> = Vec::with_capacity(self.process.size());
        for members in self.components() {
            let mark = self.process.mark(members[0]);
            if measure.stops_at(mark) {
                most.push((mark != Mark::Cut).then_some(0)?);
                continue;
            }
            let mut greatest = None;
            for branch in members.iter().flat_map(|&state| self.process.branches(state)) {
                let reward = self.process.step(branch).reward(measure).most;
                match most.get(self.component[branch.to as usize] as usize) {
                    Some(rest) => greatest = greatest.max(Some(rest.checked_add(reward)?)),
                    None if reward > 0 => return None,
                    None => {}
                }
            }
            most.push(greatest?);
        }
        Some(most)
    }

    pub fn cheapest_run(&self, measure: Measure) -> Option<Path> {
        let (least, best) = self.distances(measure);
        let least = least.known()?;
        let is_tight = |state: u32, branch: &Branch| {
            let reward = self.process.step(branch).reward(measure).least;
            let cost = best[state as usize].saturating_add(reward);
            cost == best[branch.to as usize] && cost <= least
        };
        self.run_along(measure, is_tight)
    }

    pub fn most_expensive_run(&self, measure: Measure) -> Option<Path> {
        let most = self.most_by_component(measure)?;
        let rest = |state: u32| most[self.component[state as usize] as usize];
        let reward = |branch: &Branch| self.process.step(branch).reward(measure).most;
        self.run_along(measure, |state, branch| reward(branch) + rest(branch.to) == rest(state))
    }

    /// A shortest run to an end that takes only the branches that are `allowed`.
    fn run_along(&self, measure: Measure, allowed: impl Fn(u32, &Branch) -> bool) -> Option<Path> {
        let (mut came, mut queue) = (vec![None; self.process.size()], VecDeque::from([0]));
        while let Some(state) = queue.pop_front() {
            let mark = self.process.mark(state);
            if measure.stops_at(mark) && mark != Mark::Cut {
                let before = |step: &(u32, usize)| came[step.0 as usize];
                let mut path: Path = std::iter::successors(came[state as usize], before).collect();
                path.reverse();
                return Some(path);
            }
            for (index, branch) in self.process.branches(state).iter().enumerate() {
                if branch.to != 0 && came[branch.to as usize].is_none() && allowed(state, branch) {
                    came[branch.to as usize] = Some((state, index));
                    queue.push_back(branch.to);
                }
            }
        }
        None
    }
}
