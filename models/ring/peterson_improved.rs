//! Peterson, "An O(n log n) unidirectional algorithm for the circular extrema problem" (1982), the
//! improved algorithm. A phase costs n messages, and compares each value with one neighbour: the
//! one before it and the one after it in turn. The values left shrink as Fibonacci's numbers do.
//!
//! Assumes a one-way ring with distinct identities and FIFO channels. A node wins when the value
//! that it carries comes back to it. That value is the largest, but the node need not be the one
//! that started with it. The announcement is an addition.

use super::super::parts::announcement::Outcome;
use super::super::parts::contest::{Contest, Contestant, Ring};
use hustings::{About, Identity, Side, Topology};

/// One node of `peterson-improved`.
pub type PetersonImproved = Contest<Node>;

/// A node's phase, with the temporary identity that it has sent in it.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Node {
    /// Its value survives if it beats the one before it.
    Odd(Identity),
    /// The value before it survives, and moves here, if it beats this one.
    Even(Identity),
    /// It passes everything on.
    Relay,
}

impl Contestant for Node {
    type Token = Identity;
    const ABOUT: About =
        About::new("peterson-improved", "compare with the left and the right neighbour in turn")
            .source("Peterson (1982)");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const LARGEST_WINS: bool = false;

    fn start(ring: &mut Ring<Self>) -> Self {
        ring.send(Side::Right, ring.own_identity());
        Self::Odd(ring.own_identity())
    }

    #[inline]
    fn receive(&mut self, _: Side, ntid: Identity, ring: &mut Ring<Self>) -> Outcome {
        match *self {
            Self::Odd(tid) | Self::Even(tid) if ntid == tid => return Outcome::Won,
            Self::Odd(tid) if tid > ntid => {
                ring.send(Side::Right, tid);
                *self = Self::Even(tid);
            }
            Self::Even(tid) if ntid > tid => {
                ring.send(Side::Right, ntid);
                *self = Self::Odd(ntid);
            }
            Self::Odd(_) | Self::Even(_) => *self = Self::Relay,
            Self::Relay => ring.send(Side::Right, ntid),
        }
        Outcome::Open
    }
}
