//! What a search may choose, and the small changes by which it moves from one course to the next.

use crate::compact::sort_by_key;
use crate::network::{Orientation, Scenario};
use crate::protocol::{Identity, Topology};
use crate::simulate::{Course, NodeChoices, Pick, Rng, Setting, Tape};

/// The choices that a scenario leaves open.
#[derive(Clone)]
pub(super) struct Freedom {
    pub n: usize,
    /// The identities by seat, unless they are 1 to n in any order. Anonymous nodes have 0.
    fixed_ids: Option<Vec<Identity>>,
    initiators: usize,
    has_sides: bool,
    /// The start states by seat, unless each node may have any of `starts`.
    fixed_starts: Vec<u32>,
    starts: u32,
    graphs: usize,
}

/// One kind of change.
#[derive(Clone, Copy)]
enum Change {
    SwapSeats,
    MoveSeats,
    ReverseSeats,
    Rerank,
    MoveInitiator,
    SwapSides,
    Start,
    Graph,
    Pick,
    Tapes,
}

impl Freedom {
    pub fn of(Setting { job, rules, graphs, .. }: &Setting) -> Self {
        let (scenario, n) = (&job.scenario, job.scenario.n as usize);
        Self {
            n,
            fixed_ids: scenario.ids.clone().or((!rules.is_named()).then(|| vec![0; n])),
            initiators: scenario.initiators.count().map_or(n, |count| count as usize),
            has_sides: scenario.orientation == Orientation::Any,
            fixed_starts: scenario.start_states.clone(),
            starts: if scenario.start_states.is_empty() {
                rules.start_states(scenario.n)
            } else {
                1
            },
            graphs: graphs.len(),
        }
    }

    /// The course of an arrangement, on the graph of this number, in which every draw takes its
    /// first option.
    pub fn course_of(arrangement: &Scenario, graph: usize) -> Course {
        let nodes = arrangement.seats(Topology::Complete).map(|seat| NodeChoices {
            identity: seat.identity,
            is_initiator: seat.initiator,
            is_swapped: seat.swapped,
            start: seat.start,
            ..NodeChoices::default()
        });
        Course { nodes: nodes.collect(), graph }
    }

    /// The allowed course that is most like some `nodes`, whose identities rank as their keys do.
    pub fn admit(&self, nodes: Vec<(u64, NodeChoices)>, graph: usize) -> Course {
        let mut by_rank = Vec::from_iter(0..self.n);
        by_rank.sort_unstable_by_key(|&seat| (nodes[seat].0, seat));
        let mut nodes = Vec::from_iter(nodes.into_iter().map(|(_, node)| node));
        for (rank, &seat) in (1..).zip(&by_rank) {
            let node = &mut nodes[seat];
            node.identity = self.fixed_ids.as_ref().map_or(rank, |ids| ids[seat]);
            node.start = *self.fixed_starts.get(seat).unwrap_or(&node.start.min(self.starts - 1));
            node.is_swapped &= self.has_sides;
        }
        // Those that ask to be initiators come first, and then the smallest identities.
        sort_by_key(&mut by_rank, |&seat| !nodes[seat].is_initiator);
        for (place, seat) in by_rank.into_iter().enumerate() {
            nodes[seat].is_initiator = place < self.initiators;
        }
        Course { nodes, graph: graph.min(self.graphs.saturating_sub(1)) }
    }

    /// Makes one random change to a course whose run made these `picks`.
    pub fn change(&self, course: &mut Course, picks: &[Pick], rng: &mut Rng) {
        let can_move = self.n > 1 && self.fixed_starts.is_empty();
        let is_anonymous = course.nodes.iter().take(2).all(|node| node.identity == 0);
        let can_move = can_move && (self.fixed_ids.is_none() || is_anonymous);
        let can_rank = self.n > 1 && self.fixed_ids.is_none();
        let weighted = [
            (Change::SwapSeats, u64::from(can_move)),
            (Change::MoveSeats, 2 * u64::from(can_move)),
            (Change::ReverseSeats, u64::from(can_move)),
            (Change::Rerank, 3 * u64::from(can_rank)),
            (Change::MoveInitiator, u64::from(self.initiators < self.n)),
            (Change::SwapSides, 2 * u64::from(self.has_sides)),
            (Change::Start, 3 * u64::from(self.starts > 1)),
            (Change::Graph, u64::from(self.graphs > 1)),
            (Change::Pick, 4 * u64::from(!picks.is_empty())),
            (Change::Tapes, 2 * u64::from(!picks.is_empty())),
        ];
        let (drawn, mut sum) =
            (rng.below(weighted.iter().map(|(_, weight)| weight).sum::<u64>().max(1)), 0);
        let reaches = |(_, weight): &(Change, u64)| {
            sum += weight;
            sum > drawn
        };
        if let Some((change, _)) = weighted.into_iter().find(reaches) {
            self.make(change, course, picks, rng);
        }
    }

    fn make(&self, change: Change, course: &mut Course, picks: &[Pick], rng: &mut Rng) {
        let (n, nodes) = (self.n, &mut course.nodes);
        // Two places from 0 to n − 1, whose distance is as likely to be of one magnitude as of another.
        let distance = short(n.saturating_sub(1), rng).min(n - 1);
        let low = rng.below((n - distance) as u64) as usize;
        let (high, is_up) = (low + distance, rng.below(2) == 0);
        let seat = if is_up { low } else { high };
        match change {
            Change::SwapSeats => nodes.swap(low, high),
            Change::MoveSeats if is_up => nodes[low..=high].rotate_left(short(distance, rng)),
            Change::MoveSeats => nodes[low..=high].rotate_right(short(distance, rng)),
            Change::ReverseSeats => nodes[low..=high].reverse(),
            Change::Rerank => {
                let (low, length) = (low as Identity + 1, distance as Identity + 1);
                let shift = if is_up { 1 } else { length - 1 };
                for node in
                    nodes.iter_mut().filter(|node| (low..low + length).contains(&node.identity))
                {
                    node.identity = low + (node.identity - low + shift) % length;
                }
            }
            Change::MoveInitiator => {
                let is_unlike =
                    |&other: &usize| nodes[other].is_initiator != nodes[seat].is_initiator;
                let others = Vec::from_iter((0..n).filter(is_unlike));
                for seat in [seat, others[rng.below(others.len() as u64) as usize]] {
                    nodes[seat].is_initiator ^= true;
                }
            }
            Change::SwapSides => nodes[seat].is_swapped ^= true,
            Change::Start => nodes[seat].start = rng.below(self.starts.into()) as u32,
            Change::Graph => course.graph = rng.below(self.graphs as u64) as usize,
            Change::Pick => {
                let pick = picks[rng.below(picks.len() as u64) as usize];
                let extreme = if pick.taken == 0 { pick.options - 1 } else { 0 };
                let other = (pick.taken + 1 + rng.below(pick.options - 1)) % pick.options;
                course.set(pick, if is_up { extreme } else { other });
            }
            Change::Tapes => {
                let Pick { node, source, taken, .. } =
                    picks[rng.below(picks.len() as u64) as usize];
                let tape = if taken == 0 { Tape::ALWAYS_LAST } else { Tape::ALWAYS_FIRST };
                let stretch =
                    nodes[node as usize..].iter_mut().take(if is_up { 1 } else { distance });
                stretch.for_each(|node| node.tapes[source as usize] = tape.clone());
            }
        }
    }
}

/// A number from 1 to `most`, or 1, whose length in bits is uniform.
fn short(most: usize, rng: &mut Rng) -> usize {
    let most = most.max(1) as u64;
    let least = 1 << rng.below(u64::from(most.ilog2()) + 1);
    rng.between(least, most.min(2 * least - 1)) as usize
}
