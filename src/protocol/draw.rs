//! A uniform draw from a range that is too large to list as the options of one coin.

use super::Weight;
use stateright::actor::{Actor, Out};
use std::fmt;
use std::ops::Range;

/// The most options of one toss.
const PARTS: u64 = 16;

/// A uniform random draw from a range that is too large to list as the options of one coin (one
/// call of `choose_random`). A value of this type is a part of that range.
///
/// Each toss picks one of a few parts of the range, by its size, until one number is left. So a
/// draw from 2^64 numbers takes 16 tosses, and every number is exactly as likely as any other.
///
/// Call [`toss`](Self::toss) in any handler, and [`settle`](Self::settle) in `on_random` with the
/// part that was picked. [`Election::weight`](super::Election::weight) must return each part's
/// [`weight`](Self::weight). `check` and `exact` follow every number, so give them a small range.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Draw {
    first: u64,
    size: u64,
}

impl Draw {
    /// A draw from the whole of `range`.
    ///
    /// # Panics
    ///
    /// If it is empty.
    pub fn of(range: Range<u64>) -> Self {
        assert!(!range.is_empty(), "there is nothing to draw from in {range:?}");
        Self { first: range.start, size: range.end - range.start }
    }

    /// Starts a random choice among a few parts of this range.
    pub fn toss<A: Actor<Random: From<Self>>>(self, o: &mut Out<A>) {
        let most = self.size.div_ceil(PARTS);
        let part = |skip| Self { first: self.first + skip, size: most.min(self.size - skip) };
        let parts = (0..self.size.div_ceil(most)).map(|index| part(index * most).into());
        o.choose_random("", parts.collect());
    }

    /// Returns the drawn number if only one is left. Otherwise it starts a further toss, and
    /// returns `None`.
    pub fn settle<A: Actor<Random: From<Self>>>(self, o: &mut Out<A>) -> Option<u64> {
        if self.size > 1 {
            self.toss(o);
        }
        (self.size == 1).then_some(self.first)
    }

    /// The weight of this part, relative to the other parts in its toss.
    pub fn weight(self) -> Weight {
        Weight::try_from(self.size).unwrap_or(Weight::MAX)
    }
}

impl fmt::Debug for Draw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.size - 1 {
            0 => write!(f, "{}", self.first),
            more => write!(f, "{} to {}", self.first, self.first + more),
        }
    }
}
