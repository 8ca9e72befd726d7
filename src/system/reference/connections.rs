//! Which links of the reference system work, and who serves across them.

use super::actors::{ActorSystem, State, life, status};
use crate::network::Life;
use crate::protocol::{Connections, Graph, Role, Topology};
use std::collections::BTreeSet;

/// One state of a system.
pub(super) struct Between<'a>(pub &'a ActorSystem, pub &'a State);

impl Between<'_> {
    fn is_running(&self, node: usize) -> bool {
        matches!(life(self.1, node as u32), Life::Up | Life::Starting)
    }

    /// The running nodes to which messages from `leader` get, by the links that `works` allows.
    fn reach(&self, leader: usize, works: impl Fn(usize, usize) -> bool) -> BTreeSet<usize> {
        let n = self.0.n() as usize;
        let hops = if self.0.actors.topology == Topology::Complete { 1 } else { n };
        (0..hops).fold(BTreeSet::from([leader]), |reached, _| {
            let is_next =
                |&to: &usize| self.is_running(to) && reached.iter().any(|&from| works(from, to));
            (0..n).filter(is_next).chain(reached.iter().copied()).collect()
        })
    }
}

impl Connections for Between<'_> {
    fn is_paused(&self, index: usize) -> bool {
        life(self.1, index as u32) == Life::Paused
    }

    fn link_works(&self, from: usize, to: usize) -> bool {
        let (Self(system, state), from, to) = (self, from as u32, to as u32);
        from < system.n()
            && system.has_link(from, to)
            && !system.scenario.links.is_cut(from, to)
            && !ActorSystem::is_severed(state, from, to)
    }

    fn serves(&self, index: usize) -> bool {
        let (Self(system, state), n) = (self, self.0.n() as usize);
        let is_service =
            |&node: &usize| status(state, node as u32).is_some_and(|own| own.service.is_some());
        let services = Vec::from_iter((0..n).filter(is_service));
        let members = if services.is_empty() { (0..n).collect() } else { services };
        let quorum = system.actors.handlers.quorum(n).unwrap_or(members.len() / 2 + 1);
        let hear = self.reach(index, |from, to| self.link_works(from, to));
        let are_heard = self.reach(index, |to, from| self.link_works(from, to));
        let in_touch =
            members.iter().filter(|&node| hear.contains(node) && are_heard.contains(node));
        status(state, index as u32)
            .is_some_and(|own| own.role == Role::Leader && own.service.is_none())
            && self.is_running(index)
            && in_touch.count() >= quorum
    }

    fn graph(&self) -> Option<&Graph> {
        self.0.scenario.graph()
    }
}
