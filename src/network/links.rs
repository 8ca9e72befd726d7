//! The links between nodes: for each direction, whether it is cut and how long it takes.

use super::Delay;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// As one end of a cut, this stands for every other seat.
pub(crate) const ALL_SEATS: u32 = u32::MAX;

/// What holds of each link for a whole run. A link leads from one seat to another.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Links {
    /// The links that carry nothing, each as its sender and its receiver.
    cuts: BTreeSet<(u32, u32)>,
    /// How long a message takes. Without it there are no clocks: a message may take any time, and a
    /// timer may fire at any moment.
    pub delay: Option<Delay>,
    /// The links that take another time. Where two of these name one link, the later counts.
    pub by_group: Vec<GroupDelay>,
}

/// The delay of the links between two groups of seats, in both directions.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct GroupDelay {
    pub between: [BTreeSet<u32>; 2],
    pub delay: Delay,
}

impl Links {
    /// Whole links that all have this delay.
    #[cfg(test)]
    pub fn delayed(delay: Option<Delay>) -> Self {
        Self { delay, ..Self::default() }
    }

    /// Cuts the link between two seats, in both directions.
    pub fn cut(&mut self, a: u32, b: u32) {
        self.cuts.extend([(a, b), (b, a)]);
    }

    /// Cuts the link from one seat to another, and leaves the one back.
    pub fn cut_one_way(&mut self, from: u32, to: u32) {
        self.cuts.insert((from, to));
    }

    /// How long a message takes from one seat to another, if there are clocks.
    #[inline]
    pub fn delay_of(&self, from: u32, to: u32) -> Option<Delay> {
        let joins = |GroupDelay { between: [a, b], .. }: &&GroupDelay| {
            from != to
                && (a.contains(&from) && b.contains(&to) || a.contains(&to) && b.contains(&from))
        };
        self.by_group.iter().rfind(joins).map(|group| group.delay).or(self.delay)
    }

    /// Every delay that some link may have.
    pub fn delays(&self) -> impl Iterator<Item = Delay> {
        self.delay.into_iter().chain(self.by_group.iter().map(|group| group.delay))
    }

    /// The seats that have links with a delay of their own.
    pub fn grouped_seats(&self) -> impl Iterator<Item = u32> {
        self.by_group.iter().flat_map(|group| group.between.iter().flatten().copied())
    }

    /// Each link that is cut, as its sender and its receiver.
    pub fn cuts(&self) -> impl Iterator<Item = (u32, u32)> {
        self.cuts.iter().copied()
    }

    /// Those of them whose link back is whole.
    pub fn one_way_cuts(&self) -> impl Iterator<Item = (u32, u32)> {
        self.cuts().filter(|&(from, to)| !self.cuts.contains(&(to, from)))
    }

    #[inline]
    pub fn is_cut(&self, from: u32, to: u32) -> bool {
        !self.cuts.is_empty()
            && from != to
            && [(from, to), (from, ALL_SEATS), (ALL_SEATS, to)]
                .iter()
                .any(|cut| self.cuts.contains(cut))
    }

    pub fn has_cuts(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// Each pair of seats whose link is cut in both directions, the lower seat first.
    pub fn two_way_cuts(&self) -> impl Iterator<Item = (u32, u32)> {
        self.cuts.iter().copied().filter(|&(a, b)| a <= b && self.cuts.contains(&(b, a)))
    }

    /// Whether every link is like every other.
    pub fn are_uniform(&self) -> bool {
        self.cuts.is_empty() && self.by_group.is_empty()
    }

    /// Whether each link is like the one to which a `permutation` of the seats moves it.
    pub fn is_invariant_under(&self, permutation: impl Fn(u32) -> u32) -> bool {
        let seats = BTreeSet::from_iter(self.grouped_seats());
        let keeps_delay = |(from, to)| {
            self.delay_of(from, to) == self.delay_of(permutation(from), permutation(to))
        };
        let mut grouped = seats.iter().flat_map(|&from| seats.iter().map(move |&to| (from, to)));
        let moved = |end| if end == ALL_SEATS { end } else { permutation(end) };
        self.cuts().all(|(from, to)| self.cuts.contains(&(moved(from), moved(to))))
            && grouped.all(keeps_delay)
    }
}
