//! Dolev, Klawe and Rodeh, "An O(n log n) unidirectional distributed algorithm for extrema finding
//! in a circle" (1982), the basic algorithm and not its refinements. An active node judges the
//! value of the active node before it, and takes that value over if it is a local maximum.
//!
//! Assumes a one-way ring with distinct identities and FIFO channels. A node wins when the value
//! that it carries comes back to it. That value is the largest, but the node need not be the one
//! that started with it. The announcement is an addition.

use super::super::parts::announcement::Outcome;
use super::super::parts::bits::{Encoded, Widths};
use super::super::parts::contest::{Contest, Contestant, Ring};
use hustings::{About, Identity, Side, Topology};

/// One node of `dolev-klawe-rodeh`.
pub type DolevKlaweRodeh = Contest<Node>;

/// What a node keeps.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Node {
    /// It carries a value.
    Active {
        /// The value.
        max: Identity,
        /// That of the active node before it, once it has come in this phase.
        left: Option<Identity>,
    },
    /// It passes everything on.
    Passive,
}

/// A message of the election.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Token {
    /// The value of the nearest active node.
    One(Identity),
    /// The value of the one before that.
    Two(Identity),
}

impl Node {
    fn new_phase(max: Identity, ring: &mut Ring<Self>) -> Self {
        ring.send(Side::Right, Token::One(max));
        Self::Active { max, left: None }
    }
}

impl Encoded for Token {
    const KINDS: u32 = 2;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        let (Self::One(value) | Self::Two(value)) = *self;
        widths.identity(value)
    }
}

impl Contestant for Node {
    type Token = Token;
    const ABOUT: About = About::new("dolev-klawe-rodeh", "Franklin's rounds on a one-way ring")
        .source("Dolev, Klawe and Rodeh (1982), the basic algorithm");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const LARGEST_WINS: bool = false;

    fn start(ring: &mut Ring<Self>) -> Self {
        Self::new_phase(ring.own_identity(), ring)
    }

    #[inline]
    fn receive(&mut self, _: Side, token: Token, ring: &mut Ring<Self>) -> Outcome {
        match (*self, token) {
            (Self::Active { max, .. }, Token::One(i)) if i == max => return Outcome::Won,
            (Self::Active { max, .. }, Token::One(i)) => {
                ring.send(Side::Right, Token::Two(i));
                *self = Self::Active { max, left: Some(i) };
            }
            (Self::Active { max, left: Some(left) }, Token::Two(j)) if left > max && left > j => {
                *self = Self::new_phase(left, ring);
            }
            (Self::Active { .. }, Token::Two(_)) => *self = Self::Passive,
            (Self::Passive, _) => ring.send(Side::Right, token),
        }
        Outcome::Open
    }
}
