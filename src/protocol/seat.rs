//! A node's place in its network.

use serde::{Deserialize, Serialize};
use stateright::actor::Id;

/// A node's identity: distinct in a network that has them, and the only thing that ranks nodes.
pub type Identity = u32;

/// Who can send to whom.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Topology {
    /// Each node sends to its right and receives from its left.
    OneWayRing,
    /// Each node sends to and receives from both sides.
    TwoWayRing,
    /// Each node sends to and receives from every other node.
    Complete,
    /// Each node sends to and receives from its neighbours in any connected [`Graph`](crate::Graph).
    Graph,
}

impl Topology {
    /// Whether messages come from a side, and not from an address.
    #[inline]
    pub(crate) const fn is_ring(self) -> bool {
        matches!(self, Self::OneWayRing | Self::TwoWayRing)
    }
}

/// One of the two ways round a ring.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Towards the node with the next lower index.
    Left,
    /// Towards the node with the next higher index.
    Right,
}

impl Side {
    /// The other side.
    #[inline]
    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// A node's position in the network, and what it knows about itself and its neighbours.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Seat {
    pub(crate) index: u32,
    pub(crate) n: u32,
    pub(crate) identity: Identity,
    pub(crate) topology: Topology,
    pub(crate) initiator: bool,
    /// Whether its own left is the ring's right.
    pub(crate) swapped: bool,
    pub(crate) start: u32,
}

impl Seat {
    /// The number of nodes.
    #[inline]
    pub fn n(&self) -> usize {
        self.n as usize
    }

    /// The node's identity. It is 0 if the algorithm is [anonymous](crate::Election::ANONYMOUS).
    #[inline]
    pub fn identity(&self) -> Identity {
        self.identity
    }

    /// The node's own address, at which it can send to itself on a complete network.
    #[inline]
    pub fn id(&self) -> Id {
        Id::from(self.index as usize)
    }

    /// Whether the node starts by itself. One that does not waits for a message to wake it.
    #[inline]
    pub fn is_initiator(&self) -> bool {
        self.initiator
    }

    /// The number, from 0, of the [start state](crate::Election::start_states) that the node is to
    /// take. It is the same after a restart. In the seat of a beeping node it is always 0.
    #[inline]
    pub fn start_state(&self) -> u32 {
        self.start
    }

    /// The address of the neighbour on one side of a ring. On an unoriented ring, two nodes need not
    /// agree on which side is which.
    ///
    /// In a two-way ring of one or two nodes both sides lead to the same node. The left one then
    /// has an address of its own, that node's index plus n, so that the links stay apart.
    #[inline]
    pub fn neighbour(&self, side: Side) -> Id {
        let side = self.turned(side);
        // The common case comes first and does not branch on the side, which is hard to predict.
        let beside = (self.index + 2 * side as u32).wrapping_sub(1);
        if beside < self.n && self.n > 2 {
            return Id::from(beside as usize);
        }
        let alias = side == Side::Left && self.n <= 2 && self.topology == Topology::TwoWayRing;
        Id::from(self.next_to(side) as usize + if alias { self.n() } else { 0 })
    }

    /// The side of a two-way ring on which `neighbour`, such as a message's sender, sits.
    #[inline]
    pub fn side_of(&self, neighbour: Id) -> Side {
        let right = self.next_to(Side::Right) as usize;
        self.turned(if usize::from(neighbour) == right { Side::Right } else { Side::Left })
    }

    /// The addresses of all the other nodes of a complete network.
    pub fn peers(&self) -> impl Iterator<Item = Id> + use<> {
        let own = self.index as usize;
        (0..self.n()).filter(move |&index| index != own).map(Id::from)
    }

    /// A side of the node's as the ring has it, or the other way about.
    #[inline]
    fn turned(&self, side: Side) -> Side {
        if (side == Side::Right) != self.swapped { Side::Right } else { Side::Left }
    }

    /// The index of the next node on a side of the ring.
    #[inline]
    pub(crate) fn next_to(&self, side: Side) -> u32 {
        let left = if self.index == 0 { self.n - 1 } else { self.index - 1 };
        let right = if self.index + 1 == self.n { 0 } else { self.index + 1 };
        if side == Side::Left { left } else { right }
    }
}
