//! Higham and Przytycka, "A simple, efficient algorithm for maximum finding on rings" (1996), as
//! Jakub Migdał summarises it in the distributed-framework course repository.
//!
//! Each identity travels in an envelope, and a node remembers the last envelope that it sent on.
//! Of two neighbouring envelopes the smaller survives an odd round, and the larger an even one. An
//! envelope is promoted to its next round early where it can, which saves part of each round's n
//! messages and leaves fewer than 1.271 n lg n + O(n).
//!
//! Assumes a one-way ring with distinct identities and FIFO channels. A node wins when the envelope
//! that it sent last comes back in the same round. The announcement is an addition.

use super::super::parts::announcement::Outcome;
use super::super::parts::bits::{self, Encoded, Widths};
use super::super::parts::contest::{Contest, Contestant, Ring};
use hustings::{About, Identity, Side, Topology};
use std::fmt;

/// One node of `higham-przytycka`.
pub type HighamPrzytycka = Contest<LastSent>;

/// The label and the round of the last envelope that a node sent.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct LastSent {
    label: Identity,
    round: u32,
}

/// An identity on its way round the ring.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Envelope {
    label: Identity,
    round: u32,
    /// In an odd round, the hops after this one that will earn it a promotion. Otherwise 0.
    hops_left: u32,
}

impl Envelope {
    /// An envelope as it enters a round. Odd round r lasts at most F(r + 2) hops, where F(1) and F(2)
    /// are the first two of Fibonacci's numbers.
    fn entering(round: u32, label: Identity) -> Self {
        let next = |(a, b): (u32, u32), _| (b, a.saturating_add(b));
        let hops_left = if round % 2 == 1 { (0..round).fold((1, 1), next).1 - 1 } else { 0 };
        Self { label, round, hops_left }
    }

    fn send(self, ring: &mut Ring<LastSent>) -> LastSent {
        ring.send(Side::Right, self);
        LastSent { label: self.label, round: self.round }
    }
}

impl Encoded for Envelope {
    const KINDS: u32 = 1;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        let count = if self.round % 2 == 1 { widths.count(self.hops_left) } else { 0 };
        widths.identity(self.label) + bits::width(self.round + 1) + count
    }
}

impl fmt::Debug for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, round {}", self.label, self.round)?;
        if self.round % 2 == 1 { write!(f, ", {} to go", self.hops_left) } else { Ok(()) }
    }
}

impl Contestant for LastSent {
    type Token = Envelope;
    const ABOUT: About = About::new(
        "higham-przytycka",
        "the smaller and the larger survive in turn; rounds end early",
    )
    .source("Higham and Przytycka (1996)");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const LARGEST_WINS: bool = false;

    fn start(ring: &mut Ring<Self>) -> Self {
        Envelope::entering(1, ring.own_identity()).send(ring)
    }

    #[inline]
    fn receive(&mut self, _: Side, envelope: Envelope, ring: &mut Ring<Self>) -> Outcome {
        let Envelope { label, round, hops_left } = envelope;
        let (is_odd, meets_rival) = (round % 2 == 1, round == self.round);
        if meets_rival && label == self.label {
            return Outcome::Won;
        } else if meets_rival && (label > self.label) == is_odd {
            return Outcome::Open;
        }
        let is_promoted = match is_odd {
            true => meets_rival || hops_left == 0,
            // This node is a witness that the rival ahead is smaller.
            false => self.round + 1 == round && label > self.label,
        };
        *self = match is_promoted {
            true => Envelope::entering(round + 1, label),
            false => Envelope { hops_left: hops_left.saturating_sub(1), ..envelope },
        }
        .send(ring);
        Outcome::Open
    }
}
