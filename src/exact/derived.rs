//! Processes that are made from another, so that a question becomes one of a sum of rewards.

use super::Number;
use super::frontier::Frontier;
use super::process::{Branch, Mark, Measure, Process, Reward, Transition};
use super::solve::Solver;
use crate::meter::Limit;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

impl<N: Number> Solver<'_, N> {
    /// The process in which the model's own `cost`, of the busiest node, is a reward; and whether
    /// all of it was explored.
    ///
    /// A state also holds how far each node lags behind the busiest. Round a cycle that may grow
    /// without bound, so only the likeliest states are then kept: `budget`, or a usual number.
    pub fn with_busiest(
        &self,
        cost: usize,
        budget: Option<u64>,
    ) -> Result<(Process<N>, bool), Limit> {
        let (base, measure) = (self.process, Measure::own(cost));
        let usual = 8 * base.size() + 20_000;
        let budget = if self.has_cycle() {
            budget.map_or(usual, |bytes| bytes as usize / 2)
        } else {
            usize::MAX
        };
        let n = base.steps().first().map_or(0, |step| step.loads.len() / (step.rewards.len() - 2));
        let mut lags = IndexSet::<Vec<u64>, FxBuildHasher>::from_iter([vec![0; n]]);
        // For a step of the base and the lags before it: the new step, and the lags after it.
        let mut steps = FxHashMap::<(u32, u32), (u32, u32)>::default();
        let mut states = IndexSet::<(u32, u32), FxBuildHasher>::from_iter([(0, 0)]);
        let (mut process, mut frontier) = (Process::new(Vec::new()), Frontier::default());
        process.roundings = base.roundings;
        frontier.push(process.add(Mark::Cut) as usize, 1.0);
        while let Some((place, reach)) = frontier.pop(0.0) {
            self.meter.allows(process.size())?;
            if process.size() > budget {
                return Ok((process, false));
            }
            let (state, before) = states[place];
            process.set_mark(place as u32, base.mark(state));
            for branch in base.branches(state) {
                let step = base.step(branch);
                let (weight, after) = *steps.entry((branch.weight, before)).or_insert_with(|| {
                    let charges = step.loads[cost * n..].iter().zip(&lags[before as usize]);
                    let gain =
                        charges.clone().map(|(charge, &lag)| charge.saturating_sub(lag)).max();
                    let gain = gain.unwrap_or(0);
                    let after =
                        charges.map(|(charge, lag)| lag.saturating_add(gain) - charge).collect();
                    let mut step = step.clone();
                    step.rewards[measure.0] = Reward::fixed(gain);
                    (process.add_step(step), lags.insert_full(after).0 as u32)
                });
                let is_end = base.branches(branch.to).is_empty();
                let (to, is_new) = states.insert_full((branch.to, if is_end { 0 } else { after }));
                if is_new && is_end {
                    process.add(base.mark(branch.to));
                } else if is_new {
                    frontier.push(process.add(Mark::Cut) as usize, reach * step.chance.float());
                }
                process.push(place as u32, Branch { to: to as u32, weight, ..*branch });
            }
        }
        Ok((process, true))
    }

    /// The probability that a chain's clock stops, and the chain of the runs in which it does; unless
    /// there are none. Each chance is weighed by that of stopping afterwards (Doob's h-transform).
    pub fn given_finish(&self) -> Result<Option<(N, Process<N>)>, Limit> {
        let base = self.process;
        let stops = |state| Measure::TIME.stops_at(base.mark(state));
        let finishing = self.reach(&|branch| stops(branch.to))?;
        let after =
            |state: u32| if stops(state) { N::ONE } else { finishing[state as usize].clone() };
        if finishing[0] == N::ZERO {
            return Ok(None);
        }
        let (mut states, mut process) =
            (IndexSet::<u32, FxBuildHasher>::from_iter([0]), Process::new(Vec::new()));
        process.roundings = f64::INFINITY;
        let mut from = process.add(base.mark(0));
        while let Some(&state) = states.get_index(from as usize) {
            self.meter.allows(0)?;
            for branch in base
                .branches(state)
                .iter()
                .filter(|branch| !stops(state) && after(branch.to) != N::ZERO)
            {
                let (step, (to, is_new)) = (base.step(branch), states.insert_full(branch.to));
                if is_new {
                    process.add(base.mark(branch.to));
                }
                let weight = process.add_step(Transition {
                    chance: after(branch.to) / &after(state) * &step.chance,
                    rewards: vec![step.reward(Measure::TIME).clone()],
                    loads: Vec::new(),
                    events: step.events,
                });
                process.push(from, Branch { to: to as u32, opens: false, weight });
            }
            from += 1;
        }
        Ok(Some((after(0), process)))
    }
}
