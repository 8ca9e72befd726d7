//! The links between nodes: for each direction, whether it is cut and how long it takes.

use super::Delay;
use std::collections::BTreeSet;

/// What holds of each link for a whole run. A link leads from one seat to another.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Links {
    /// The links that carry nothing, each as its sender and its receiver.
    cuts: BTreeSet<(u32, u32)>,
    /// How long a message takes. Without it there are no clocks: a message may take any time, and a
    /// timer may fire at any moment.
    pub delay: Option<Delay>,
}

impl Links {
    /// Whole links that all have this delay.
    pub fn delayed(delay: Option<Delay>) -> Self {
        Self { delay, ..Self::default() }
    }

    /// Cuts the link between two seats, in both directions.
    pub fn cut(&mut self, a: u32, b: u32) {
        self.cuts.extend([(a, b), (b, a)]);
    }

    #[inline]
    pub fn is_cut(&self, from: u32, to: u32) -> bool {
        !self.cuts.is_empty() && self.cuts.contains(&(from, to))
    }

    pub fn has_cuts(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// Each pair of seats whose link is cut in both directions, the lower seat first.
    pub fn two_way_cuts(&self) -> impl Iterator<Item = (u32, u32)> {
        self.cuts.iter().copied().filter(|&(a, b)| a <= b && self.is_cut(b, a))
    }

    /// Whether every link is like every other.
    pub fn are_uniform(&self) -> bool {
        self.cuts.is_empty()
    }

    /// Whether each link is like the one to which a `permutation` of the seats moves it.
    pub fn is_invariant_under(&self, permutation: impl Fn(u32) -> u32) -> bool {
        self.cuts.iter().all(|&(from, to)| self.is_cut(permutation(from), permutation(to)))
    }
}
