//! Who can send to whom, who hears a beep, and which networks look alike.

use crate::protocol::conduct::Breach;
use crate::protocol::{Actors, Election, Graph, Medium, Rules, Seat, Side, Topology};
use serde::{Deserialize, Serialize};
use stateright::actor::Id;

/// The receiving end of a channel. On a ring, port 0 is from the left and port 1 from the right. On a
/// complete network the ports are those of the other nodes in order, and then the node's own. A
/// graph has the same ports, and [`reach`] keeps those empty that have no edge.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Link {
    pub node: u32,
    pub port: u32,
}

/// The channels of one network. Where its topology is a constant, inlining leaves no branch on it.
#[derive(Clone, Copy)]
pub(crate) struct Wiring {
    pub topology: Topology,
    pub n: u32,
}

impl Wiring {
    /// That of the network in which `seat` is.
    #[inline]
    pub fn of(seat: Seat) -> Self {
        Self { topology: seat.topology, n: seat.n }
    }

    /// How many channels lead into each node. They are its ports, numbered from 0.
    #[inline]
    pub fn ports(self) -> usize {
        match self.topology {
            Topology::OneWayRing => 1,
            Topology::TwoWayRing => 2,
            Topology::Complete | Topology::Graph => self.n as usize,
        }
    }

    /// Every channel, by receiver and then by port.
    pub fn links(self) -> impl Iterator<Item = Link> {
        let ports = self.ports() as u32;
        (0..self.n).flat_map(move |node| (0..ports).map(move |port| Link { node, port }))
    }

    /// The seat of an initiator without an identity, whose sides are the ring's.
    #[inline]
    pub fn seat(self, index: u32) -> Seat {
        let Self { topology, n } = self;
        Seat { index, n, identity: 0, topology, initiator: true, swapped: false, start: 0 }
    }

    /// The channel that a message from `sender` to `address` takes.
    #[inline]
    pub fn link(self, sender: u32, address: Id) -> Result<Link, Breach> {
        let (node, own) = (usize::from(address), sender as usize);
        let is_seated = node < self.n as usize;
        if !self.topology.is_ring() {
            let port = if node == own { self.n - 1 } else { sender - u32::from(own > node) };
            let link = Link { node: node as u32, port };
            return only_if(is_seated, link, address);
        }
        // The common case comes first: in a ring of three or more, an index that is one off.
        let is_two_way = self.topology == Topology::TwoWayRing;
        let is_beside = match is_two_way {
            true => node.wrapping_add(1).wrapping_sub(own) & !2 == 0,
            false => node == own + 1,
        };
        if is_beside && is_seated && self.n > 2 {
            return Ok(Link { node: node as u32, port: u32::from(node < own) });
        }
        let seat = self.seat(sender);
        let side = seat.side_of(address);
        let exists = address == seat.neighbour(side) && (is_two_way || side == Side::Right);
        let link = Link { node: seat.next_to(side), port: u32::from(side == Side::Left) };
        only_if(exists, link, address)
    }

    /// The address from which the messages of a channel come.
    #[inline]
    pub fn source(self, Link { node, port }: Link) -> Id {
        match self.topology.is_ring() {
            true => self.seat(node).neighbour(if port == 0 { Side::Left } else { Side::Right }),
            false if port + 1 == self.n => Id::from(node as usize),
            false => Id::from((port + u32::from(port >= node)) as usize),
        }
    }

    /// Whether a channel carries a node's messages to itself, which no loss, cut or partition touches.
    #[inline]
    pub fn is_loopback(self, link: Link) -> bool {
        !self.topology.is_ring() && link.port + 1 == self.n
    }

    /// Whether one node can send to another, on a `graph` if there is one.
    pub fn has_link(self, graph: Option<&Graph>, from: u32, to: u32) -> bool {
        let feeds = |port| self.sender(Link { node: to, port }) == from;
        from != to
            && from.max(to) < self.n
            && (!self.topology.is_ring() || (0..self.ports() as u32).any(feeds))
            && graph.is_none_or(|graph| graph.adjacent(from).binary_search(&to).is_ok())
    }

    /// The node that sends on a channel.
    pub fn sender(self, link: Link) -> u32 {
        usize::from(self.source(link)) as u32 % self.n
    }
}

/// Refuses a message for which `graph`, if there is one, has no edge. A node always reaches itself.
#[inline]
pub(crate) fn reach(graph: Option<&Graph>, sender: u32, link: Link) -> Result<Link, Breach> {
    let joins = |graph: &Graph| graph.adjacent(sender).binary_search(&link.node).is_ok();
    let exists = link.node == sender || graph.is_none_or(joins);
    only_if(exists, link, Id::from(link.node as usize))
}

/// Every simulated message passes here, and `ok_or` would build and drop a breach for each.
#[inline]
fn only_if(exists: bool, link: Link, address: Id) -> Result<Link, Breach> {
    if exists { Ok(link) } else { Err(Breach::NotANeighbour(address)) }
}

/// The actor for a seat, which is shown the graph if there is one.
#[inline]
pub(crate) fn actor_in<A: Election>(params: &A::Params, seat: Seat, graph: Option<&Graph>) -> A {
    match graph.filter(|_| A::TOPOLOGY == Topology::Graph) {
        Some(graph) => A::on_graph(params, seat, graph),
        None => A::new(params, seat),
    }
}

/// Whether a node of a graph hears a beep, given which nodes beep.
#[inline]
pub(crate) fn hears_on(graph: &Graph, node: usize, beeps: impl Fn(usize) -> bool) -> bool {
    graph.adjacent(node as u32).iter().any(|&other| beeps(other as usize))
}

/// Whether a node hears a beep, in a step in which `beepers` nodes beep in all.
#[inline]
pub(crate) fn hears(medium: Medium, beeped: bool, left_beeped: bool, beepers: u64) -> bool {
    match medium {
        Medium::Ring => left_beeped,
        Medium::Complete => beepers > u64::from(beeped),
    }
}

/// Which arrangements count as the same.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Symmetry {
    #[default]
    None,
    Rotation,
    RotationAndReflection,
}

impl Symmetry {
    /// The most that an algorithm declares, unless a property of the user's could read seats.
    pub fn declared(rules: &Rules, actors: &Actors) -> Self {
        let reads_seats = rules.claims.iter().any(|claim| claim.kind.has_condition());
        match (actors.rotatable && !reads_seats, actors.reversible) {
            (false, _) => Self::None,
            (true, false) => Self::Rotation,
            (true, true) => Self::RotationAndReflection,
        }
    }
}
