//! A network of any shape.

use stateright::actor::Id;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A connected, undirected graph on the seats from 0 to n − 1. A clone is cheap.
#[derive(Clone)]
pub struct Graph(Arc<Adjacency>);

struct Adjacency {
    /// Where each node's neighbours begin in `adjacent`, and where the last one's end.
    starts: Vec<usize>,
    adjacent: Vec<u32>,
    /// Whether the graph is known to look the same from every node.
    is_transitive: bool,
    diameter: OnceLock<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Graph {
    /// The graph in which each of `n` nodes is joined to every other.
    pub fn complete(n: usize) -> Self {
        Self::of(n as u32, (0..n as u32).flat_map(|b| (0..b).map(move |a| (a, b))), true)
    }

    /// The number of nodes.
    pub fn n(&self) -> usize {
        self.0.starts.len() - 1
    }

    /// The addresses of a node's neighbours, in increasing order.
    pub fn neighbours(&self, node: Id) -> impl ExactSizeIterator<Item = Id> + '_ {
        self.adjacent(usize::from(node) as u32).iter().map(|&other| Id::from(other as usize))
    }

    /// Each edge once, with its lower seat first, in increasing order.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        let from = |a: u32| self.adjacent(a).iter().filter(move |&&b| a < b).map(move |&b| (a, b));
        (0..self.n() as u32).flat_map(from)
    }

    /// The greatest distance between two nodes, in hops. It is computed on first use, which on a
    /// random graph takes time proportional to nodes times edges.
    pub fn diameter(&self) -> u32 {
        *self.0.diameter.get_or_init(|| self.bound_eccentricities())
    }

    /// Drops loops and repeated edges. Whoever calls this sees to it that the graph is connected.
    pub(crate) fn of(
        n: u32,
        edges: impl IntoIterator<Item = (u32, u32)>,
        is_transitive: bool,
    ) -> Self {
        let proper = edges.into_iter().filter(|(a, b)| a != b);
        let mut arcs: Vec<_> = proper.flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        arcs.sort_unstable();
        arcs.dedup();
        let starts = (0..=n).map(|node| arcs.partition_point(|arc| arc.0 < node)).collect();
        let adjacent = arcs.iter().map(|arc| arc.1).collect();
        Self(Arc::new(Adjacency { starts, adjacent, is_transitive, diameter: OnceLock::new() }))
    }

    #[inline]
    pub(crate) fn adjacent(&self, node: u32) -> &[u32] {
        &self.0.adjacent[self.0.starts[node as usize]..self.0.starts[node as usize + 1]]
    }

    pub(crate) fn edge_count(&self) -> u64 {
        self.0.adjacent.len() as u64 / 2
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.0.adjacent.len() == self.n() * (self.n() - 1)
    }

    /// The lowest seat to which no path leads from seat 0.
    pub(crate) fn unreached(&self) -> Option<u32> {
        self.distances(0).iter().position(|&hops| hops == UNREACHED).map(|node| node as u32)
    }

    fn distances(&self, source: u32) -> Vec<u32> {
        let (mut hops, mut queue, mut head) = (vec![UNREACHED; self.n()], vec![source], 0);
        hops[source as usize] = 0;
        while let Some(&node) = queue.get(head) {
            for &other in self.adjacent(node) {
                if hops[other as usize] == UNREACHED {
                    hops[other as usize] = hops[node as usize] + 1;
                    queue.push(other);
                }
            }
            head += 1;
        }
        hops
    }

    /// After Takes and Kosters: each search bounds every node's eccentricity. Searches start in turn
    /// from the node that may lie furthest out and from the most central one.
    fn bound_eccentricities(&self) -> u32 {
        let mut bounds = vec![(0, u32::MAX); self.n()];
        let (mut source, mut diameter) = (0, 0);
        for searches in 0.. {
            let hops = self.distances(source as u32);
            let eccentricity = hops.iter().copied().max().unwrap_or(0);
            diameter = diameter.max(eccentricity);
            for ((lower, upper), hops) in bounds.iter_mut().zip(hops) {
                *lower = hops.max(eccentricity - hops).max(*lower);
                *upper = (eccentricity + hops).min(*upper);
            }
            let open = || (0..self.n()).filter(|&node| bounds[node].0 < bounds[node].1);
            let outermost = (0..self.n()).max_by_key(|&node| bounds[node].1).unwrap_or(0);
            if self.0.is_transitive || bounds[outermost].1 <= diameter {
                return diameter;
            }
            // Where the bounds do not close, as on a random graph, the graph is likely to be shallow.
            if searches >= 8 && diameter < u128::BITS {
                break;
            }
            let central = open().min_by_key(|&node| bounds[node].0).filter(|_| searches % 2 == 1);
            source = central.unwrap_or(outermost);
        }
        let sources = Vec::from_iter((0..self.n()).filter(|&node| bounds[node].1 > diameter));
        sources
            .chunks(u128::BITS as usize)
            .map(|chunk| self.furthest(chunk))
            .fold(diameter, u32::max)
    }

    /// The greatest eccentricity among some sources, searched from together with a bit for each.
    fn furthest(&self, sources: &[usize]) -> u32 {
        let (mut reached, mut hops) = (vec![0u128; self.n()], 0);
        sources.iter().enumerate().for_each(|(bit, &source)| reached[source] = 1 << bit);
        while reached.iter().any(|bits| bits.count_ones() < sources.len() as u32) {
            let widened = |(node, own): (u32, &u128)| {
                self.adjacent(node).iter().fold(*own, |bits, &other| bits | reached[other as usize])
            };
            (reached, hops) = ((0..).zip(&reached).map(widened).collect(), hops + 1);
        }
        hops
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.starts == other.0.starts && self.0.adjacent == other.0.adjacent
    }
}

impl Eq for Graph {}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.edges()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn the_diameter_is_the_greatest_distance(
            parents in prop::collection::vec(0..30u32, 0..30),
            chords in prop::collection::vec((0..30u32, 0..30u32), 0..12),
        ) {
            let n = parents.len() as u32 + 1;
            let tree = (1..).zip(parents).map(|(node, back)| (node, node - 1 - back % node.min(4)));
            let graph = Graph::of(n, tree.chain(chords.iter().map(|chord| (chord.0 % n, chord.1 % n))), false);
            let plain = (0..n).flat_map(|node| graph.distances(node)).max();
            prop_assert_eq!(Some(graph.diameter()), plain);
            prop_assert_eq!(Some(graph.furthest(&Vec::from_iter(0..n as usize))), plain);
        }
    }
}
