//! Whether a leader serves, which is whether it can do a leader's work.
//!
//! A leader serves while it is running, which means up and not paused, and can exchange messages
//! with a quorum of running nodes. For example, a Raft leader of three servers stops serving when
//! both followers crash, although it still believes that it leads.

use super::Wiring;
use crate::protocol::{Graph, Side, Topology};

/// The nodes that a leader must be in touch with, and the network between them.
pub(crate) struct Quorum<'a> {
    pub wiring: Wiring,
    pub graph: Option<&'a Graph>,
    /// The seats of the services. If there are any, they alone are members. Otherwise every node is
    /// a member, the leader too.
    pub services: &'a [u32],
    /// How many members make a quorum, if not a majority. See `Election::quorum`.
    pub size: Option<usize>,
}

impl Quorum<'_> {
    /// Whether `leader` serves. `link_works(from, to)` is asked only about links that the network
    /// has, and tells whether messages get through in that direction.
    ///
    /// On a complete network a member needs a link to the leader each way. Elsewhere it needs a
    /// path each way, through running nodes.
    pub fn serves(
        &self,
        leader: u32,
        is_running: impl Fn(u32) -> bool,
        link_works: impl Fn(u32, u32) -> bool,
    ) -> bool {
        if !is_running(leader) {
            false
        } else if self.wiring.topology == Topology::Complete {
            self.is_met(|seat| {
                seat == leader
                    || is_running(seat) && link_works(leader, seat) && link_works(seat, leader)
            })
        } else {
            let hears_leader =
                self.reach(leader, Side::Right, |from, to| is_running(to) && link_works(from, to));
            let is_heard =
                self.reach(leader, Side::Left, |to, from| is_running(from) && link_works(from, to));
            self.is_met(|seat| hears_leader[seat as usize] && is_heard[seat as usize])
        }
    }

    /// Whether the members that are `in_touch` make a quorum.
    fn is_met(&self, in_touch: impl Fn(u32) -> bool) -> bool {
        let nodes = 0..if self.services.is_empty() { self.wiring.n } else { 0 };
        let majority = (nodes.len() + self.services.len()) / 2 + 1;
        let members = nodes.chain(self.services.iter().copied());
        let size = self.size.unwrap_or(majority);
        members.filter(|&seat| in_touch(seat)).take(size).count() == size
    }

    /// For each node, whether steps to a neighbour that `can_step` allows lead there from `start`.
    /// On a one-way ring they all go to the given `side`.
    fn reach(&self, start: u32, side: Side, can_step: impl Fn(u32, u32) -> bool) -> Vec<bool> {
        let (mut reached, mut frontier) = (vec![false; self.wiring.n as usize], vec![start]);
        reached[start as usize] = true;
        while let Some(node) = frontier.pop() {
            let beside = [side, side.opposite()].map(|side| self.wiring.seat(node).next_to(side));
            let neighbours = match self.graph {
                Some(graph) => graph.adjacent(node),
                None if self.wiring.topology == Topology::OneWayRing => &beside[..1],
                None => &beside,
            };
            for &next in neighbours {
                if !reached[next as usize] && can_step(node, next) {
                    reached[next as usize] = true;
                    frontier.push(next);
                }
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn majority(topology: Topology, n: u32) -> Quorum<'static> {
        Quorum { wiring: Wiring { topology, n }, graph: None, services: &[], size: None }
    }

    /// Whether node 0 serves while some nodes are `stopped` and some directed links are `cut`.
    fn serves(quorum: &Quorum, stopped: &[u32], cut: &[(u32, u32)]) -> bool {
        quorum.serves(0, |node| !stopped.contains(&node), |from, to| !cut.contains(&(from, to)))
    }

    #[test]
    fn on_a_complete_network_a_member_must_run_and_have_a_link_each_way() {
        let three = majority(Topology::Complete, 3);
        assert!(serves(&three, &[1], &[]) && serves(&three, &[], &[(0, 1), (1, 0)]));
        assert!(!serves(&three, &[0], &[]) && !serves(&three, &[1, 2], &[]));
        assert!(!serves(&three, &[], &[(0, 1), (2, 0)]));
        assert!(!serves(&majority(Topology::Complete, 4), &[2, 3], &[]));
    }

    #[test]
    fn elsewhere_it_needs_a_path_each_way_through_running_nodes() {
        let ring = majority(Topology::TwoWayRing, 5);
        assert!(serves(&ring, &[1], &[]) && serves(&ring, &[], &[(0, 1), (4, 0)]));
        assert!(!serves(&ring, &[1, 4], &[]) && !serves(&ring, &[], &[(1, 0), (4, 0)]));

        let one_way = majority(Topology::OneWayRing, 5);
        assert!(serves(&one_way, &[], &[(1, 0)]) && !serves(&one_way, &[], &[(2, 3)]));

        let line = Graph::of(5, (0..4).map(|node| (node, node + 1)), false);
        let line = Quorum { graph: Some(&line), ..majority(Topology::Graph, 5) };
        assert!(serves(&line, &[3], &[]) && !serves(&line, &[2], &[]));
    }

    #[test]
    fn services_alone_are_members_and_a_model_can_name_the_size() {
        let stores = Quorum { services: &[2, 3, 4], ..majority(Topology::Complete, 5) };
        assert!(serves(&stores, &[1, 2], &[]) && !serves(&stores, &[2, 3], &[]));
        let alone = Quorum { size: Some(1), ..majority(Topology::Complete, 3) };
        assert!(serves(&alone, &[1, 2], &[]));
    }
}
