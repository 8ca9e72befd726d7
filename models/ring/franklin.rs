//! Franklin, "On an improved algorithm for decentralized extrema finding in circular configurations
//! of processors" (1982). In each round an active node sends its identity to the nearest active
//! node on either side, and stays active if it beats both.
//!
//! Assumes a two-way ring with distinct identities and FIFO channels. An identity that comes a
//! round early waits in the node's inbox.

use super::super::parts::announcement::Outcome;
use super::super::parts::contest::{Contest, Contestant, Ring};
use super::super::parts::inbox::Inbox;
use hustings::{About, Identity, Side, Topology};

/// One node of `franklin`.
pub type Franklin = Contest<Node>;

/// What a node keeps.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Node {
    /// It waits for an identity from each side.
    Active(Inbox<Identity>),
    /// It passes everything on.
    Passive,
}

impl Contestant for Node {
    type Token = Identity;
    const ABOUT: About =
        About::new("franklin", "a node survives a round if it beats both neighbours")
            .source("Franklin (1982)");
    const TOPOLOGY: Topology = Topology::TwoWayRing;
    const LARGEST_WINS: bool = true;

    fn start(ring: &mut Ring<Self>) -> Self {
        ring.send_both_ways(ring.own_identity());
        Self::Active(Inbox::EMPTY)
    }

    #[inline]
    fn receive(&mut self, from: Side, other: Identity, ring: &mut Ring<Self>) -> Outcome {
        let Self::Active(inbox) = self else {
            ring.send(from.opposite(), other);
            return Outcome::Open;
        };
        inbox.push(from, other);
        let own = ring.own_identity();
        match inbox.pair(|_| true).map(|(left, right)| left.max(right)) {
            None => {}
            Some(rival) if rival == own => return Outcome::Won,
            Some(rival) if rival < own => ring.send_both_ways(own),
            Some(_) => {
                inbox.drain().for_each(|(from, early)| ring.send(from.opposite(), early));
                *self = Self::Passive;
            }
        }
        Outcome::Open
    }
}
