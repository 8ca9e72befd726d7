//! End components: where a scheduler can keep a run for ever.

use super::Graph;
use crate::components::strong_components;
use crate::system::{Edge, Label};

impl Graph {
    /// For each state, the maximal end component that it lies in: a set of states that a scheduler
    /// can stay in for ever, however the coins fall. Every run ends with probability 1 under every
    /// scheduler exactly if there is none.
    pub fn end_components(&self) -> Vec<Option<u32>> {
        let mut component = vec![Some(0); self.size()];
        let mut kept = usize::MAX;
        loop {
            let staying = |state| self.staying(state, &component).map(|(_, edge)| edge.to);
            let strong = strong_components(self.size(), staying);
            let still = |(old, new): (&Option<u32>, u32)| old.map(|_| new);
            component = component.iter().zip(strong).map(still).collect();
            let edges = self.prune(&mut component);
            if edges == 0 || std::mem::replace(&mut kept, edges) == edges {
                return component;
            }
        }
    }

    /// Drops each state that has no choice that stays in its component, and then those that thereby
    /// lose theirs. Returns how many edges stay.
    fn prune(&self, component: &mut [Option<u32>]) -> usize {
        let states = 0..self.size() as u32;
        let backward = |from| self.staying(from, component).map(move |(_, edge)| (edge.to, from));
        let mut backward: Vec<_> = states.clone().flat_map(backward).collect();
        backward.sort_unstable();
        let mut doubted = Vec::new();
        for state in states.clone() {
            doubted.push(state);
            while let Some(state) = doubted.pop() {
                if self.staying(state, component).next().is_none()
                    && component[state as usize].take().is_some()
                {
                    let into = &backward[backward.partition_point(|edge| edge.0 < state)..];
                    doubted
                        .extend(into.iter().take_while(|edge| edge.0 == state).map(|edge| edge.1));
                }
            }
        }
        states.map(|state| self.staying(state, component).count()).sum()
    }

    /// The edges, with their indices, of those choices of a state whose every outcome stays in its
    /// component.
    pub(super) fn staying<'a>(
        &'a self,
        state: u32,
        component: &'a [Option<u32>],
    ) -> impl Iterator<Item = (usize, Edge)> + 'a {
        let own = component[state as usize];
        let edges = if own.is_some() { self.edges(state) } else { &[] };
        let is_real = |edge: &Edge| edge.weight != Label::Fault;
        let choices = edges.chunk_by(|_, next| !next.opens).scan(0, |first, choice| {
            Some((std::mem::replace(first, *first + choice.len()), choice))
        });
        choices
            .filter(move |(_, choice)| {
                choice.iter().all(|edge| !is_real(edge) || component[edge.to as usize] == own)
            })
            .flat_map(|(first, choice)| (first..).zip(choice.iter().copied()))
            .filter(move |(_, edge)| is_real(edge))
    }

    /// Whether some cycle has an edge that `on` accepts, and only edges that `within` accepts.
    pub fn has_cycle(&self, within: impl Fn(Label) -> bool, on: impl Fn(Label) -> bool) -> bool {
        let allowed = |state| self.edges(state).iter().filter(|edge| within(edge.weight));
        let strong = strong_components(self.size(), |state| allowed(state).map(|edge| edge.to));
        (0..self.size() as u32).any(|state| {
            allowed(state)
                .any(|edge| on(edge.weight) && strong[edge.to as usize] == strong[state as usize])
        })
    }
}
