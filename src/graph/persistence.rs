//! Persistence properties: what must come to hold for good.
//!
//! Once faults have stopped, a run under random timing reaches a bottom strongly connected component
//! with probability 1, and then visits each of its states and edges for ever.

use super::{BreadthFirst, Findings, Witness};
use crate::components::strong_components;
use crate::protocol::{Mask, members};
use crate::system::{Edge, Label, Space};

impl BreadthFirst {
    /// A state's edges that are no faults, with their indices.
    fn ordinary(&self, state: u32) -> impl Iterator<Item = (usize, Edge)> {
        self.edges(state).iter().copied().enumerate().filter(|edge| edge.1.weight != Label::Fault)
    }

    /// Looks for a shortest run whose last step makes the condition of a `goal` false, and neither
    /// begins nor ends a fault. Tells whether it found one.
    pub fn relapse<S: Space>(
        &self,
        space: &mut S,
        goal: usize,
        findings: &mut Findings<S::Move>,
    ) -> bool {
        let holds = |state| {
            let seen = space.judge(state, false, 1 << goal);
            findings.seen |= seen;
            seen.flagged == 0
        };
        let holds = Vec::from_iter((0..space.size() as u32).map(holds));
        for state in (0..self.size() as u32).filter(|&state| holds[state as usize]) {
            for (index, _) in self.ordinary(state).filter(|(_, edge)| !holds[edge.to as usize]) {
                let moves = space.route(&[self.path_to(state), vec![(state, index)]].concat());
                if !moves.last().is_some_and(S::is_disturbance) {
                    findings.witnesses.push(Witness::new(goal, moves, true));
                    return true;
                }
            }
        }
        false
    }

    /// Judges the `wanted` persistence properties in every bottom component that touches no bound.
    /// Those in `one_leader` are also broken by a move that changes who leads.
    ///
    /// Returns a state of each other bottom component. Every state leads to some bottom component,
    /// so if runs recover from these too, they recover from all.
    pub fn persistence<S: Space>(
        &self,
        space: &mut S,
        wanted: Mask,
        one_leader: Mask,
        findings: &mut Findings<S::Move>,
    ) -> Vec<u32> {
        let component =
            strong_components(self.size(), |state| self.ordinary(state).map(|edge| edge.1.to));
        let of = |state: u32| component[state as usize] as usize;
        let (mut is_left, mut is_cut) = (vec![false; self.size()], vec![false; self.size()]);
        let states = 0..self.size() as u32;
        for state in states.clone() {
            is_left[of(state)] |= self.ordinary(state).any(|(_, edge)| of(edge.to) != of(state));
            is_cut[of(state)] |= self.meets_bound(space, state);
        }
        let mut open = wanted;
        for state in states.clone().filter(|&state| !is_left[of(state)] && !is_cut[of(state)]) {
            let hands_over = |edge: &Edge| space.leader(edge.to) != space.leader(state);
            let handover = self.ordinary(state).find(|edge| hands_over(&edge.1)).map(|edge| edge.0);
            let seen = space.judge(state, false, open);
            findings.seen |= seen;
            let failing = seen.flagged;
            for property in
                members(failing | if handover.is_some() { open & one_leader } else { 0 })
            {
                let first = handover.filter(|_| failing >> property & 1 == 0);
                let allowed = |from| {
                    let is_first = |index| from != state || first.is_none_or(|only| only == index);
                    self.ordinary(from).filter(|edge| is_first(edge.0)).collect()
                };
                let (path, stem) = if self.ordinary(state).next().is_some() {
                    let (path, stem) = self.lasso_at(state, allowed);
                    (path, Some(stem))
                } else {
                    (self.path_to(state), None)
                };
                findings
                    .witnesses
                    .push(Witness { stem, ..Witness::new(property, space.route(&path), true) });
                open ^= 1 << property;
            }
        }
        let is_first_cut =
            |&state: &u32| !is_left[of(state)] && std::mem::take(&mut is_cut[of(state)]);
        let frontier = Vec::from_iter(states.filter(is_first_cut));
        findings.unsettled |= if frontier.is_empty() { 0 } else { open };
        frontier
    }
}
