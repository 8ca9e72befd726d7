//! Hirschberg and Sinclair, "Decentralized extrema-finding in circular configurations of
//! processors" (1980). In phase k a candidate probes 2^k nodes on either side, and goes on to the
//! next phase if both probes meet no larger identity.
//!
//! Assumes a two-way ring with distinct identities. As in the textbooks' form of the algorithm, a
//! larger node swallows a probe and sends no refusal. The announcement is an addition.

use super::super::parts::announcement::Outcome;
use super::super::parts::bits::{Encoded, Widths};
use super::super::parts::contest::{Contest, Contestant, Ring};
use hustings::{About, Identity, Side, Topology};

/// One node of `hirschberg-sinclair`.
pub type HirschbergSinclair = Contest<Node>;

/// What a node keeps. One that has lost waits for a reply that never comes.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Node {
    /// How far its probes go in this phase.
    reach: u32,
    /// The side that has replied in this phase.
    replied: Option<Side>,
}

/// A message of the election.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Token {
    /// A candidate on its way out, and how many nodes it has yet to visit.
    Probe(Identity, u32),
    /// A candidate on its way back.
    Reply(Identity),
}

impl Node {
    fn new_phase(reach: u32, ring: &mut Ring<Self>) -> Self {
        ring.send_both_ways(Token::Probe(ring.own_identity(), reach));
        Self { reach, replied: None }
    }
}

impl Encoded for Token {
    const KINDS: u32 = 2;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        match *self {
            Self::Probe(identity, hops) => widths.identity(identity) + widths.count(hops),
            Self::Reply(identity) => widths.identity(identity),
        }
    }
}

impl Contestant for Node {
    type Token = Token;
    const ABOUT: About =
        About::new("hirschberg-sinclair", "probe both ways, twice as far each time")
            .source("Hirschberg and Sinclair (1980)");
    const TOPOLOGY: Topology = Topology::TwoWayRing;
    const LARGEST_WINS: bool = true;

    fn start(ring: &mut Ring<Self>) -> Self {
        Self::new_phase(1, ring)
    }

    #[inline]
    fn receive(&mut self, from: Side, token: Token, ring: &mut Ring<Self>) -> Outcome {
        let (own, onward) = (ring.own_identity(), from.opposite());
        match token {
            Token::Probe(other, _) if other == own => return Outcome::Won,
            Token::Probe(other, _) if other < own => {}
            Token::Probe(other, 1) => ring.send(from, Token::Reply(other)),
            Token::Probe(other, hops) => ring.send(onward, Token::Probe(other, hops - 1)),
            Token::Reply(other) if other != own => ring.send(onward, token),
            Token::Reply(_) if self.replied == Some(onward) => {
                *self = Self::new_phase(self.reach.saturating_mul(2), ring);
            }
            Token::Reply(_) => self.replied = Some(from),
        }
        Outcome::Open
    }
}
