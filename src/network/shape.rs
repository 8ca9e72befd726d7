//! The graphs that a job can run on.

use super::connected;
use crate::protocol::{Graph, MAX_NODES};
use rand::RngCore;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

/// More edges than this would take gigabytes.
pub(crate) const MAX_EDGES: u64 = 25_000_000;

/// The shape of a network, which gives a graph for each number of nodes. Every named shape exists
/// for every n.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A path, in the order of the seats.
    Line,
    /// A line whose ends are joined.
    Ring,
    /// Seat 0 is joined to every other.
    Star,
    /// A binary tree, filled level by level from seat 0.
    Tree,
    /// Rows of ⌈√n⌉ nodes, of which the last may be short.
    Grid,
    /// A grid in which the ends of each row and of each column are joined.
    Torus,
    /// Seats that differ in one bit are joined. It is incomplete unless n is a power of two.
    Hypercube,
    /// Every two nodes are joined.
    Complete,
    /// A random tree, and random edges until the mean degree is reached or the graph is complete.
    Random {
        /// The mean degree, which is at least 2.
        degree: u32,
        /// The random seed. Together with n and the degree, it determines the graph.
        seed: u64,
    },
    /// Each connected graph once, up to isomorphism, for up to 8 nodes.
    All,
    /// One graph, which fixes n.
    Given(Graph),
}

/// Why there is no such graph, or no such ring.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Misfit {
    /// The algorithm is for a ring.
    Ring,
    /// It sends to every node.
    Complete,
    /// Only a two-way ring has a left and a right to swap.
    NoSides,
    /// A graph that stands for all that are isomorphic to it has no particular seats.
    NamesSeats,
    /// What is to be cut.
    NoEdge(u32, u32),
    Size {
        nodes: u64,
        n: u64,
    },
    TooManyGraphs(u64),
    TooManyNodes(u64),
    TooManyEdges(u64),
    Degree(u32),
}

/// Why some edges make no network. Nodes are known by their seats.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Defect {
    Loop(u32),
    /// No path leads there from seat 0.
    Disconnected(u32),
    Oversized,
}

impl From<Graph> for Shape {
    fn from(graph: Graph) -> Self {
        Self::Given(graph)
    }
}

impl Graph {
    /// The graph on the seats up to the highest that an edge names.
    pub(crate) fn vetted(edges: &[(u32, u32)]) -> Result<Self, Defect> {
        let n = edges.iter().map(|&(a, b)| u64::from(a.max(b))).max().unwrap_or(0) + 1;
        if n > MAX_NODES || edges.len() as u64 > MAX_EDGES {
            return Err(Defect::Oversized);
        } else if let Some(&(node, _)) = edges.iter().find(|(a, b)| a == b) {
            return Err(Defect::Loop(node));
        }
        let graph = Self::of(n as u32, edges.iter().copied(), false);
        graph.unreached().map_or(Ok(graph), |node| Err(Defect::Disconnected(node)))
    }
}

impl Shape {
    /// That of an algorithm for any graph, where the user names none.
    pub(crate) const USUAL: Self = Self::Ring;

    /// The shapes that a word alone names.
    pub(crate) const NAMED: [(&'static str, Self); 9] = [
        ("line", Self::Line),
        ("ring", Self::Ring),
        ("star", Self::Star),
        ("tree", Self::Tree),
        ("grid", Self::Grid),
        ("torus", Self::Torus),
        ("hypercube", Self::Hypercube),
        ("complete", Self::Complete),
        ("all", Self::All),
    ];

    /// The shape that is spelled so, as in `line`, `random:4` or `random:4:7`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let Some(numbers) = name.strip_prefix("random:") else {
            return Self::NAMED.into_iter().find(|named| named.0 == name).map(|named| named.1);
        };
        let (degree, seed) = numbers.split_once(':').unwrap_or((numbers, "1"));
        Some(Self::Random { degree: degree.parse().ok()?, seed: seed.parse().ok()? })
    }

    /// Its spelling, which a given graph does not have.
    pub(crate) fn name(&self) -> Option<String> {
        match self {
            Self::Random { degree, seed: 1 } => Some(format!("random:{degree}")),
            Self::Random { degree, seed } => Some(format!("random:{degree}:{seed}")),
            _ => Self::NAMED.iter().find(|named| named.1 == *self).map(|named| named.0.to_owned()),
        }
    }

    /// Why `n` nodes cannot have this shape, without building it.
    pub(crate) fn misfit(&self, n: u64) -> Option<Misfit> {
        match *self {
            Self::Given(ref graph) => {
                let nodes = graph.n() as u64;
                (nodes != n).then_some(Misfit::Size { nodes, n })
            }
            Self::All if n > connected::MAX_LISTED => Some(Misfit::TooManyGraphs(n)),
            _ if n > MAX_NODES => Some(Misfit::TooManyNodes(n)),
            Self::Random { degree: degree @ ..2, .. } => Some(Misfit::Degree(degree)),
            _ => Some(self.most_edges(n))
                .filter(|&edges| edges > MAX_EDGES)
                .map(Misfit::TooManyEdges),
        }
    }

    /// None of its graphs on `n` nodes has more edges.
    pub(crate) fn most_edges(&self, n: u64) -> u64 {
        match *self {
            Self::Given(ref graph) => graph.edge_count(),
            Self::Random { degree, .. } => random_edges(n, degree).max(n),
            Self::Complete | Self::All => n * n.saturating_sub(1) / 2,
            Self::Hypercube => (0..n).map(|node| u64::from(node.count_ones())).sum(),
            _ => 2 * n,
        }
    }

    /// The graphs on `n` nodes, which must fit: one, unless this is [`Self::All`].
    pub(crate) fn graphs(&self, n: u64) -> Vec<Graph> {
        let n = n as u32;
        let joined = |parent: fn(u32) -> u32| (1..n).map(move |node| (parent(node), node));
        vec![match *self {
            Self::Line => Graph::of(n, joined(|node| node - 1), false),
            Self::Ring => Graph::of(n, joined(|node| node - 1).chain([(0, n - 1)]), true),
            Self::Star => Graph::of(n, joined(|_| 0), false),
            Self::Tree => Graph::of(n, joined(|node| (node - 1) / 2), false),
            Self::Grid => lattice(n, false),
            Self::Torus => lattice(n, true),
            Self::Hypercube => {
                let below = |node: u32| (0..32).map(move |bit| (node & !(1 << bit), node));
                Graph::of(n, (0..n).flat_map(below), n.is_power_of_two())
            }
            Self::Complete => Graph::complete(n as usize),
            Self::Random { degree, seed } => random(n, degree, seed),
            Self::All => return connected::graphs(n),
            Self::Given(ref graph) => graph.clone(),
        }]
    }
}

fn lattice(n: u32, wraps: bool) -> Graph {
    let width = (n - 1).isqrt() + 1;
    let edges = |node: u32| {
        let right = Some(node + 1).filter(|&next| next < n && next % width != 0);
        let below = Some(node + width).filter(|&next| next < n);
        let firsts = [node - node % width, node % width].map(|first| wraps.then_some(first));
        [right.or(firsts[0]), below.or(firsts[1])].into_iter().flatten().map(move |to| (node, to))
    };
    Graph::of(n, (0..n).flat_map(edges), wraps && n.is_multiple_of(width))
}

fn random_edges(n: u64, degree: u32) -> u64 {
    n * u64::from(degree).min(n.saturating_sub(1)) / 2
}

/// Draws are made from PCG's raw output, so that a seed means the same graph in every release.
fn random(n: u32, degree: u32, seed: u64) -> Graph {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let key = u128::from(seed) << 64 | u128::from(n) << 33 | u128::from(degree) << 1 | 1;
    let mut source = Pcg64Mcg::new(key.wrapping_mul(ODD));
    let mut below = |bound: u32| ((u128::from(source.next_u64()) * u128::from(bound)) >> 64) as u32;
    let mut edges: FxHashSet<_> = (1..n).map(|node| (below(node), node)).collect();
    while (edges.len() as u64) < random_edges(n.into(), degree) {
        let (a, b) = (below(n), below(n));
        if a != b {
            edges.insert((a.min(b), a.max(b)));
        }
    }
    Graph::of(n, edges, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_has_its_textbook_edges_and_diameter() {
        let expected = [(15, 15), (16, 8), (15, 2), (15, 7), (24, 6), (32, 4), (32, 4), (120, 1)];
        for ((name, shape), expected) in Shape::NAMED.iter().zip(expected) {
            let graph = &shape.graphs(16)[0];
            assert_eq!((graph.edge_count(), graph.diameter()), expected, "{name}");
        }
    }

    #[test]
    fn every_shape_is_connected_at_every_size_and_its_diameter_needs_no_promise() {
        let named =
            Shape::NAMED.into_iter().map(|named| named.1).filter(|shape| *shape != Shape::All);
        for shape in named.chain([2, 3, 50].map(|degree| Shape::Random { degree, seed: 1 })) {
            for n in 1..40 {
                let graph = &shape.graphs(n)[0];
                let plain = Graph::vetted(&Vec::from_iter(graph.edges())).unwrap();
                assert_eq!(
                    (plain.n() as u64, plain.diameter()),
                    (n, graph.diameter()),
                    "{shape:?}"
                );
            }
        }
    }

    #[test]
    fn a_random_graph_has_its_mean_degree_and_is_fixed_by_its_seed() {
        let graph = |n, seed| Shape::Random { degree: 3, seed }.graphs(n).remove(0);
        assert_eq!(graph(1000, 1).edge_count(), 1500);
        assert!(graph(1000, 1) == graph(1000, 1) && graph(1000, 1) != graph(1000, 2));
    }
}
