//! The encoding in which the catalog counts `bits`.
//!
//! A message is a tag and its fields. The tag tells k kinds of message apart in ⌈lg k⌉ bits. An
//! identity or a count of hops takes ⌈lg n⌉ bits, an identity drawn from 1 to k takes ⌈lg k⌉, and
//! a flag takes one. A number that has no bound, or lies past its range, takes what its value needs.
//! No message takes less than one bit, and a beep is one.

use hustings::{BeepCost, Beeping, Identity, Seat};

/// What `bits` counts.
pub const HELP: &str =
    "each message costs a tag for its kind, and log2 n for each identity or count in it";

/// The bits of a beeping algorithm.
pub const fn of_beeps<B: Beeping>() -> BeepCost<B> {
    BeepCost::per_step("bits", "one for each beep", |_, _, beeped| beeped.into())
}

/// The bits that tell `values` values apart.
#[inline]
pub fn width(values: u32) -> u64 {
    (u32::BITS - values.saturating_sub(1).leading_zeros()).into()
}

/// The ranges of the numbers in the messages of one network.
#[derive(Clone, Copy)]
pub struct Widths {
    n: u32,
    identities: u32,
}

impl Widths {
    #[inline]
    pub fn of(seat: Seat) -> Self {
        Self::drawing(seat, seat.n() as u32)
    }

    /// Where nodes draw from so many `identities`.
    #[inline]
    pub fn drawing(seat: Seat, identities: u32) -> Self {
        Self { n: seat.n() as u32, identities }
    }

    #[inline]
    pub fn identity(self, identity: Identity) -> u64 {
        width(self.identities.max(identity))
    }

    #[inline]
    pub fn count(self, count: u32) -> u64 {
        width(self.n.max(count))
    }
}

/// A message, or the part of one that an algorithm chooses.
pub trait Encoded {
    /// How many kinds there are.
    const KINDS: u32;

    /// The bits that follow the tag.
    fn fields(&self, widths: Widths) -> u64;

    #[inline]
    fn bits(&self, widths: Widths) -> u64 {
        (width(Self::KINDS) + self.fields(widths)).max(1)
    }
}

impl Encoded for Identity {
    const KINDS: u32 = 1;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        widths.identity(*self)
    }
}
