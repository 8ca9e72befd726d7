//! Korach, Rotem and Santoro (1984), known as "stages with feedback". Candidates exchange
//! identities as in Franklin's algorithm. Each then sends feedback to the larger of its two
//! neighbours, if that beats it too, and only a candidate with feedback from both sides survives:
//! one in three at most, for 3n messages a stage.
//!
//! Assumes a two-way ring with distinct identities and FIFO channels. Negative feedback is never
//! sent: an identity of the next stage, where feedback should have come first, stands for it. The
//! largest wins here, not the smallest.

use super::super::parts::announcement::Outcome;
use super::super::parts::bits::{Encoded, Widths};
use super::super::parts::contest::{Contest, Contestant, Ring};
use super::super::parts::inbox::Inbox;
use hustings::{About, Identity, Side, Topology};

/// One node of `korach-rotem-santoro`.
pub type KorachRotemSantoro = Contest<Node>;

/// A node's place in the stage.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Node {
    /// It waits for an identity from each side.
    Comparing(Inbox<Token>),
    /// It beat both, and waits for their feedback.
    Hoping(Inbox<Token>),
    /// It passes on everything but its own feedback.
    Defeated,
}

/// A message of the election.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Token {
    /// A candidate's identity.
    Stand(Identity),
    /// Positive feedback for this candidate.
    Feedback(Identity),
}

fn relay(from: Side, token: Token, ring: &mut Ring<Node>) {
    if token != Token::Feedback(ring.own_identity()) {
        ring.send(from.opposite(), token);
    }
}

fn defeat(inbox: &mut Inbox<Token>, ring: &mut Ring<Node>) -> Node {
    inbox.drain().for_each(|(from, token)| relay(from, token, ring));
    Node::Defeated
}

impl Encoded for Token {
    const KINDS: u32 = 2;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        let (Self::Stand(identity) | Self::Feedback(identity)) = *self;
        widths.identity(identity)
    }
}

impl Contestant for Node {
    type Token = Token;
    const ABOUT: About = About::new(
        "korach-rotem-santoro",
        "a candidate survives if both neighbours send it feedback",
    )
    .source("Korach, Rotem and Santoro (1984)");
    const TOPOLOGY: Topology = Topology::TwoWayRing;
    const LARGEST_WINS: bool = true;

    fn start(ring: &mut Ring<Self>) -> Self {
        ring.send_both_ways(Token::Stand(ring.own_identity()));
        Self::Comparing(Inbox::EMPTY)
    }

    #[inline]
    fn receive(&mut self, from: Side, token: Token, ring: &mut Ring<Self>) -> Outcome {
        match self {
            Self::Comparing(inbox) | Self::Hoping(inbox) => inbox.push(from, token),
            Self::Defeated => relay(from, token, ring),
        }
        let (own, is_candidate) =
            (ring.own_identity(), |token: &Token| matches!(token, Token::Stand(_)));
        if let Self::Comparing(inbox) = self
            && let Some((Token::Stand(left), Token::Stand(right))) = inbox.pair(is_candidate)
        {
            let rival = left.max(right);
            if rival == own {
                return Outcome::Won;
            } else if rival < own {
                *self = Self::Hoping(inbox.clone());
            } else {
                // With two candidates left, the rival is on both sides.
                for (side, neighbour) in [(Side::Left, left), (Side::Right, right)] {
                    if neighbour == rival {
                        ring.send(side, Token::Feedback(rival));
                    }
                }
                *self = defeat(inbox, ring);
            }
        }
        if let Self::Hoping(inbox) = self {
            if inbox.oldest().any(is_candidate) {
                *self = defeat(inbox, ring);
            } else if inbox.pair(|token| !is_candidate(token)).is_some() {
                ring.send_both_ways(Token::Stand(own));
                *self = Self::Comparing(inbox.clone());
            }
        }
        Outcome::Open
    }
}
