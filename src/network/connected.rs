//! Every connected graph on a few nodes, once up to isomorphism.

use crate::compact::sort_by_key;
use crate::protocol::Graph;
use std::collections::BTreeSet;

/// There are 11,117 graphs on this many nodes, and 261,080 on one more.
pub(crate) const MAX_LISTED: u64 = 8;

/// A graph, as the set of each node's earlier neighbours.
type Rows = Vec<u8>;

/// Sparsest first. A connected graph has a node without which it stays connected, so each comes
/// from a smaller one by a node with at least one edge.
pub(super) fn graphs(n: u32) -> Vec<Graph> {
    let grow = |smaller: BTreeSet<Rows>, size: u32| {
        let grown = |rows: Rows| (1..1u8 << size).map(move |row| [&rows[..], &[row]].concat());
        smaller.into_iter().flat_map(grown).map(|rows| canonical(&rows)).collect()
    };
    let graph = |rows: Rows| {
        let pairs = (0..n).flat_map(|b| (0..b).map(move |a| (a, b)));
        Graph::of(n, pairs.filter(|&(a, b)| rows[b as usize] >> a & 1 == 1), false)
    };
    let mut graphs: Vec<_> =
        (1..n).fold(BTreeSet::from([vec![0]]), grow).into_iter().map(graph).collect();
    sort_by_key(&mut graphs, Graph::edge_count);
    graphs
}

/// The rows of the order of the nodes that is greatest by row and then by degree, place by place.
/// Only orders whose beginning is the greatest are continued.
fn canonical(rows: &[u8]) -> Rows {
    let n = rows.len();
    let joins = |a: usize, b: usize| rows[a.max(b)] >> a.min(b) & 1;
    let degrees: Vec<u8> = (0..n).map(|a| (0..n).map(|b| joins(a, b)).sum()).collect();
    let (mut orders, mut greatest) = (vec![[0; MAX_LISTED as usize]], Rows::new());
    for place in 0..n {
        let (mut best, mut longer) = ((0, 0), Vec::new());
        for mut order in orders {
            for (node, &degree) in degrees.iter().enumerate() {
                if order[..place].contains(&node) {
                    continue;
                }
                let row =
                    order[..place].iter().rfold(0, |row, &earlier| row << 1 | joins(node, earlier));
                if (row, degree) > best {
                    best = (row, degree);
                    longer.clear();
                }
                order[place] = node;
                longer.extend(((row, degree) == best).then_some(order));
            }
        }
        greatest.push(best.0);
        orders = longer;
    }
    greatest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sequence A001349 of the On-Line Encyclopedia of Integer Sequences.
    #[test]
    fn the_connected_graphs_are_as_many_as_are_known() {
        assert_eq!([1, 2, 3, 4, 5, 6, 7].map(|n| graphs(n).len()), [1, 1, 2, 6, 21, 112, 853]);
        assert!(graphs(6).iter().all(|graph| graph.unreached().is_none()));
    }
}
