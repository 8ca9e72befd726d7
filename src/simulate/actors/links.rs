//! The links that are severed for a time, and the leader that serves across the others.

use super::agenda::Broken;
use super::cluster::Cluster;
use crate::network::{Life, Outage, Quorum};
use crate::protocol::{Side, Topology};
use crate::simulate::log::Event;
use crate::system::Action;

impl Cluster<'_> {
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

    /// The cut of the link from one node to another, and unless `is_one_way` of the link back, if the
    /// network has such a link and that cut is not open yet.
    pub(super) fn cut(&self, from: u32, to: u32, is_one_way: bool) -> Option<Outage> {
        let has_link = |from, to| self.wiring.has_link(self.graph, from, to);
        let cut = match (has_link(from, to), !is_one_way && has_link(to, from)) {
            (true, true) => Outage::Cut(from.min(to), from.max(to)),
            (true, false) => Outage::OneWayCut(from, to),
            (false, true) => Outage::OneWayCut(to, from),
            (false, false) => return None,
        };
        (!self.agenda.has(Broken::Links(cut))).then_some(cut)
    }

    pub(super) fn split(&mut self, groups: Vec<bool>, until: u64) {
        let group =
            || (0..).zip(&groups).filter(|&(_, &is_in)| is_in).map(|(seat, _)| seat).collect();
        self.note(true, &|| Event::Happens(Action::Partition { group: group() }));
        self.agenda.open(Broken::Partition, Some(until));
        self.agenda.groups = groups;
    }

    pub(super) fn sever(&mut self, outage: Outage, until: Option<u64>) {
        self.agenda.open(Broken::Links(outage), until);
        self.note(true, &|| {
            Event::Happens(match outage {
                Outage::OneWayCut(from, to) => Action::Cut { from, to, one_way: true },
                Outage::Cut(from, to) => Action::Cut { from, to, one_way: false },
                Outage::Isolation(node) => Action::Isolate { node },
                Outage::Partition(_) => unreachable!("a partition has groups of any size"),
            })
        });
    }

    /// Ends a fault on links.
    pub(super) fn mend(&mut self, broken: Broken) {
        self.agenda.close(broken);
        let action = match broken {
            Broken::Links(Outage::OneWayCut(from, to)) => {
                Action::Repair { from, to, one_way: true }
            }
            Broken::Links(Outage::Cut(from, to)) => Action::Repair { from, to, one_way: false },
            Broken::Links(Outage::Isolation(node)) => Action::Reconnect { node },
            _ => {
                self.agenda.groups.clear();
                Action::Heal
            }
        };
        self.note(true, &|| Event::Happens(action.clone()));
    }

    /// Whether neither a cut nor a fault keeps a link from carrying messages.
    pub(super) fn carries(&self, from: u32, to: u32) -> bool {
        !self.job.scenario.links.is_cut(from, to) && !self.agenda.severs(from, to)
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
        if self.leadership.is_some() && std::mem::take(&mut self.is_serving_stale) {
            let serving = self.serving();
            self.leadership.iter_mut().for_each(|leadership| leadership.observe(self.now, serving));
        }
    }
}
