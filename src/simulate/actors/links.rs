//! The links that are severed for a time, and the leader that serves across the others.

use super::network::Network;
use crate::network::{Life, Quorum};
use crate::protocol::{Side, Topology};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Severed {
    /// During a partition, each node's group.
    pub groups: Vec<bool>,
    pub isolated: BTreeSet<u32>,
    /// Each as its two seats, the lower first.
    pub cuts: BTreeSet<(u32, u32)>,
}

impl Severed {
    /// Whether a message between two nodes is lost as it arrives.
    #[inline]
    pub fn parts(&self, a: u32, b: u32) -> bool {
        a != b
            && (self.groups.get(a as usize) != self.groups.get(b as usize)
                || self.isolated.contains(&a)
                || self.isolated.contains(&b)
                || self.cuts.contains(&(a.min(b), a.max(b))))
    }
}

impl Network<'_> {
    /// The nodes that share a link with one.
    pub(super) fn neighbours(&self, node: u32) -> Vec<u32> {
        if let Some(graph) = self.graph {
            return graph.adjacent(node).to_vec();
        }
        let mut all: Vec<_> = match self.wiring.topology {
            Topology::Complete | Topology::Graph => (0..self.wiring.n).collect(),
            _ => [Side::Left, Side::Right].map(|side| self.seat(node).next_to(side)).into(),
        };
        all.dedup();
        all.retain(|&other| other != node);
        all
    }

    /// Whether neither a cut nor a fault keeps a link from carrying messages.
    pub(super) fn carries(&self, from: u32, to: u32) -> bool {
        !self.job.scenario.links.is_cut(from, to) && !self.outages.severed.parts(from, to)
    }

    /// Whether a node that leads also serves.
    pub(super) fn serves(&self, leader: u32) -> bool {
        let services = Vec::from_iter(self.services.iter().map(|service| service.0));
        let size = self.actors.handlers.quorum(self.wiring.n as usize);
        let quorum = Quorum { wiring: self.wiring, graph: self.graph, services: &services, size };
        let is_running = |node| self.life(node) == Life::Up;
        self.takes_part(leader)
            && quorum.serves(leader, is_running, |from, to| self.carries(from, to))
    }

    /// The serving leader that was elected last.
    pub(super) fn serving(&self) -> Option<u32> {
        let mut leaders = Vec::from_iter(self.leaders.keys().copied());
        leaders.sort_by_cached_key(|leader| self.leaders[leader]);
        leaders.into_iter().rfind(|&leader| self.serves(leader))
    }

    /// Takes in who serves as a pip ends.
    #[inline]
    pub(super) fn observe_leadership(&mut self) {
        if self.leadership.is_some() && std::mem::take(&mut self.outages.is_stale) {
            let serving = self.serving();
            self.leadership.iter_mut().for_each(|it| it.observe(self.now, serving));
        }
    }
}
