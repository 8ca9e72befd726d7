//! The courses from which a search starts: regular patterns, and larger copies of the worst course
//! of a smaller network. None of them knows any algorithm.

use super::freedom::Freedom;
use crate::simulate::{Course, NodeChoices, Rng};

/// Orders of identities, each as the key by which the node in a seat of `n` is ranked.
const PATTERNS: [fn(u64, u64) -> u64; 8] = [
    // Sorted.
    |seat, _| seat,
    // Two sorted sequences, interleaved: every other node beats both its neighbours.
    |seat, n| seat % 2 * n + seat,
    |seat, n| if seat % 2 == 1 { n + seat } else { n - seat },
    // Rising to the middle, and then falling.
    |seat, n| (2 * seat).min(2 * (n - seat) - 1),
    // The marks of a ruler: one in two, or one in three, of the largest beat the largest beside them.
    |seat, _| !seat.reverse_bits(),
    |seat, _| (0..40).fold((0, seat), |(key, rest), _| (3 * key + 2 - rest % 3, rest / 3)).0,
    // Multiples of the golden ratio, and of the square root of 2, which are spread evenly at every scale.
    |seat, _| seat.wrapping_mul(0x9e37_79b9_7f4a_7c15),
    |seat, _| seat.wrapping_mul(0x6a09_e667_f3bc_c908),
];

/// Where a newcomer ranks, given the rank of the node that it copies, its own seat, and n. The old
/// nodes have the keys 4n + 2 rank.
const NEWCOMERS: [fn(u64, u64, u64) -> u64; 6] = [
    // Just above that node, or just below.
    |rank, _, n| 4 * n + 2 * rank + 1,
    |rank, _, n| 4 * n + 2 * rank - 1,
    // Below all the old nodes, or above them: in their order, or sorted.
    |rank, _, _| rank,
    |rank, _, n| 8 * n + rank,
    |_, seat, _| seat,
    |_, seat, n| 8 * n + seat,
];

/// The stretches of nodes that are repeated, each as whether the copies of its nodes rise in rank.
const MOTIFS: [&[bool]; 8] = [
    &[true],
    &[false],
    &[true, true],
    &[false, false],
    &[true, false],
    &[false, true],
    &[true; 3],
    &[false; 3],
];

/// At how many places of a smaller network a stretch is repeated.
const PUMPED_PLACES: usize = 4;

impl Freedom {
    /// Each pattern either way round, and a random order. The plainest comes first.
    pub fn patterns(&self, rng: &mut Rng) -> Vec<Course> {
        let n = self.n as u64;
        let node = |key, start| (key, NodeChoices { start, ..NodeChoices::default() });
        let mut all = Vec::new();
        for pattern in PATTERNS {
            all.push(self.admit((0..n).map(|seat| node(pattern(seat, n), 0)).collect(), 0));
            let mirrored = (0..n).rev().map(|seat| node(pattern(seat, n), seat as u32 % 2));
            all.push(self.admit(mirrored.collect(), usize::MAX));
        }
        let random = (0..n).map(|_| node(rng.below(u64::MAX), rng.below(2) as u32));
        all.push(self.admit(random.collect(), 0));
        all
    }

    /// A `smaller` course, of at least half the size, grown in many ways.
    pub fn grown(&self, smaller: &Course) -> Vec<Course> {
        let old = smaller.nodes.len();
        let mut all = self.doubled(smaller);
        for first in (0..old).step_by(old.div_ceil(PUMPED_PLACES)) {
            for rises in MOTIFS {
                all.push(self.pumped(smaller, first, rises));
            }
        }
        all
    }

    /// Repeats the few nodes from seat `first` on, until the network is full. For each of those nodes,
    /// `rises` tells whether its copies rank ever higher or ever lower.
    fn pumped(&self, smaller: &Course, first: usize, rises: &[bool]) -> Course {
        let (n, old) = (self.n as u64, smaller.nodes.len());
        // The motif is turned to the end, and its copies follow it.
        let original = |seat: usize| {
            let node = smaller.nodes[(first + rises.len() + seat) % old].clone();
            (2 * n * u64::from(node.identity) + n, node)
        };
        let copy = |seat: usize| {
            let (place, turn) = (seat % rises.len(), 1 + (seat / rises.len()) as u64);
            let (key, node) = original(old - rises.len() + place);
            let key = if rises[place] { key + turn } else { key - turn };
            (key, NodeChoices { is_initiator: false, ..node })
        };
        self.admit(
            (0..old).map(original).chain((0..self.n - old).map(copy)).collect(),
            smaller.graph,
        )
    }

    /// Copies each node once, as far as there is room. Each copy sits beside its original, or all sit
    /// together at the end.
    fn doubled(&self, smaller: &Course) -> Vec<Course> {
        let (n, old) = (self.n as u64, smaller.nodes.len());
        let mut all = Vec::new();
        for (newcomer, is_beside) in
            NEWCOMERS.into_iter().flat_map(|rule| [(rule, true), (rule, false)])
        {
            let originals = (0..old).map(|seat| (seat, false));
            let mut seats =
                Vec::from_iter(originals.chain((0..self.n - old).map(|seat| (seat, true))));
            if is_beside {
                seats.sort_unstable();
            }
            let nodes = (0..).zip(seats).map(|(seat, (original, is_copy))| {
                let node = smaller.nodes[original].clone();
                let rank = u64::from(node.identity);
                let key = if is_copy { newcomer(rank, seat, n) } else { 4 * n + 2 * rank };
                (key, NodeChoices { is_initiator: node.is_initiator && !is_copy, ..node })
            });
            all.push(self.admit(nodes.collect(), smaller.graph));
        }
        all
    }
}
