//! Persistence properties: what must come to hold for good.
//!
//! Once faults have stopped, a run under random timing reaches a bottom strongly connected component
//! with probability 1, and then visits each of its states and edges for ever.

use super::{BreadthFirst, Findings, Witness, strong_components};
use crate::protocol::{Mask, members};
use crate::system::{Edge, Label, Space};

impl BreadthFirst {
    /// A state's edges that are no faults, with their indices.
    fn ordinary(&self, state: u32) -> impl Iterator<Item = (usize, Edge)> {
        self.edges(state).iter().copied().enumerate().filter(|it| it.1.weight != Label::Fault)
    }

    /// Judges the `wanted` persistence properties in every bottom component that touches no bound.
    /// Those in `one_leader` are also broken by a move that changes who leads.
    pub fn persistence<S: Space>(
        &self,
        space: &mut S,
        wanted: Mask,
        one_leader: Mask,
        findings: &mut Findings<S::Move>,
    ) {
        let component =
            strong_components(self.size(), |state| self.ordinary(state).map(|it| it.1.to));
        let of = |state: u32| component[state as usize] as usize;
        let (mut is_left, mut is_cut) = (vec![false; self.size()], vec![false; self.size()]);
        let states = 0..self.size() as u32;
        for state in states.clone() {
            is_left[of(state)] |= self.ordinary(state).any(|(_, edge)| of(edge.to) != of(state));
            is_cut[of(state)] |= state as usize >= self.expanded
                || self.overfull.binary_search(&state).is_ok()
                || space.is_beyond(state);
        }
        let mut open = wanted;
        for state in states.clone().filter(|&state| !is_left[of(state)] && !is_cut[of(state)]) {
            findings.settles = true;
            let hands_over = |edge: &Edge| space.leader(edge.to) != space.leader(state);
            let handover = self.ordinary(state).find(|it| hands_over(&it.1)).map(|it| it.0);
            let seen = space.judge(state, false, open);
            findings.seen |= seen;
            let failing = seen.flagged;
            for property in
                members(failing | if handover.is_some() { open & one_leader } else { 0 })
            {
                let first = handover.filter(|_| failing >> property & 1 == 0);
                let allowed = |from| {
                    let is_first = |index| from != state || first.is_none_or(|it| it == index);
                    self.ordinary(from).filter(|it| is_first(it.0)).collect()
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
        // A run on which the property still fails at the bound says the most.
        let bounded = || states.clone().filter(|&state| is_cut[of(state)]);
        // A state that a limit left unexpanded has met no bound.
        for property in members(if findings.limit.is_none() { open } else { 0 }) {
            let fails = |&state: &u32| space.judge(state, false, 1 << property).flagged != 0;
            if let Some(state) = bounded().find(fails).or_else(|| bounded().next()) {
                findings.undecided.push(Witness::new(
                    property,
                    space.route(&self.path_to(state)),
                    false,
                ));
            }
        }
    }
}
