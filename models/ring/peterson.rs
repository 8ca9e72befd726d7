//! Peterson, "An O(n log n) unidirectional algorithm for the circular extrema problem" (1982), the
//! basic algorithm. In each phase an active node learns the values of the two active nodes before
//! it, and stays active, with the nearer value, if that is the largest of the three.
//!
//! Assumes a one-way ring with distinct identities and FIFO channels. A node wins when its initial
//! identity reaches it, which only the largest does. The announcement is an addition.

use super::super::parts::announcement::Outcome;
use super::super::parts::contest::{Contest, Contestant, Ring};
use hustings::{About, Identity, Side, Topology};

/// One node of `peterson`.
pub type Peterson = Contest<Node>;

/// A node's place in the phase.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Node {
    /// It has sent its value, and waits for that of the active node before it.
    First {
        /// Its temporary identity.
        tid: Identity,
    },
    /// It waits for the larger value of the two active nodes before it.
    Second {
        /// Its temporary identity.
        tid: Identity,
        /// That of the active node before it.
        ntid: Identity,
    },
    /// It passes everything on.
    Relay,
}

impl Node {
    fn new_phase(tid: Identity, ring: &mut Ring<Self>) -> Self {
        ring.send(Side::Right, tid);
        Self::First { tid }
    }
}

impl Contestant for Node {
    type Token = Identity;
    const ABOUT: About = About::new("peterson", "a value survives if it beats both its neighbours")
        .source("Peterson (1982)");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const LARGEST_WINS: bool = true;

    fn start(ring: &mut Ring<Self>) -> Self {
        Self::new_phase(ring.own_identity(), ring)
    }

    #[inline]
    fn receive(&mut self, _: Side, value: Identity, ring: &mut Ring<Self>) -> Outcome {
        match *self {
            _ if value == ring.own_identity() => return Outcome::Won,
            Self::First { tid } => {
                ring.send(Side::Right, tid.max(value));
                *self = Self::Second { tid, ntid: value };
            }
            Self::Second { tid, ntid } if ntid >= tid && ntid >= value => {
                *self = Self::new_phase(ntid, ring);
            }
            Self::Second { .. } => *self = Self::Relay,
            Self::Relay => ring.send(Side::Right, value),
        }
        Outcome::Open
    }
}
