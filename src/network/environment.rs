//! The part of a search's state that belongs to no node and no channel.

use super::faults::Effect;
use super::{Budget, Link, Move, Victim, Wiring};

/// A fault on links that is open. A message that arrives over one of its links is lost.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Outage {
    /// The nodes whose bits are set are parted from the others, among which is node 0.
    Partition(u32),
    /// The link from the first seat to the second is down, and the one back works.
    OneWayCut(u32, u32),
    /// The link between two seats is down both ways. The lower seat is first.
    Cut(u32, u32),
    /// All links of this node are down.
    Isolation(u32),
}

impl Outage {
    /// Whether it takes down the link from one seat to another.
    #[inline]
    pub fn severs(self, from: u32, to: u32) -> bool {
        match self {
            Self::Partition(group) => (group >> from ^ group >> to) & 1 == 1,
            Self::OneWayCut(a, b) => (a, b) == (from, to),
            Self::Cut(a, b) => (a, b) == (from, to) || (b, a) == (from, to),
            Self::Isolation(node) => (node == from) != (node == to),
        }
    }

    /// The same outage once each of `n` nodes has moved to the seat that `permutation` gives.
    pub fn permuted(self, n: u32, permutation: impl Fn(u32) -> u32) -> Self {
        match self {
            Self::Partition(group) => {
                let image: u32 = (0..n).map(|node| (group >> node & 1) << permutation(node)).sum();
                Self::Partition(if image & 1 == 0 { image } else { image ^ ((1 << n) - 1) })
            }
            Self::OneWayCut(a, b) => Self::OneWayCut(permutation(a), permutation(b)),
            Self::Cut(a, b) => {
                let (a, b) = (permutation(a), permutation(b));
                Self::Cut(a.min(b), a.max(b))
            }
            Self::Isolation(node) => Self::Isolation(permutation(node)),
        }
    }
}

/// The faults that are left, and those on links that are open.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct Environment {
    pub budget: Budget,
    /// In rising order.
    pub outages: Vec<Outage>,
}

impl Environment {
    /// Whether no fault is left or open.
    #[inline]
    pub fn is_calm(&self) -> bool {
        self.budget.faults().next().is_none() && self.outages.is_empty()
    }

    /// Whether an outage takes down the link from one seat to another.
    #[inline]
    pub fn severs(&self, from: u32, to: u32) -> bool {
        self.outages.iter().any(|outage| outage.severs(from, to))
    }

    /// Whether a message that arrives now on a channel is lost to an outage.
    #[inline]
    pub fn parts(&self, wiring: Wiring, link: Link) -> bool {
        !self.outages.is_empty() && self.severs(wiring.sender(link), link.node)
    }

    /// Lists the outages that can begin among these `nodes`, where `has_link` tells who can send to
    /// whom. One partition is open at a time, and no outage is open twice.
    pub fn on_links(
        &self,
        nodes: impl ExactSizeIterator<Item = Victim> + Clone,
        has_link: impl Fn(u32, u32) -> bool,
        moves: &mut Vec<Move>,
    ) {
        for (fault, _) in self.budget.faults().filter(|(fault, _)| fault.kind.strikes_links()) {
            let mut begin = |outage| {
                moves.extend(
                    (!self.outages.contains(&outage)).then_some(Move::Sever { fault, outage }),
                )
            };
            match fault.kind.effect() {
                Effect::Split if matches!(self.outages[..], [Outage::Partition(_), ..]) => {}
                Effect::Split => (1..1 << (nodes.len() - 1))
                    .for_each(|others| begin(Outage::Partition(others << 1))),
                Effect::Isolate => {
                    let victims = nodes.clone().filter(|node| node.is_hit_by(fault.aim));
                    victims.for_each(|node| begin(Outage::Isolation(node.seat)))
                }
                _ => {
                    let pairs = nodes.clone().flat_map(|a| nodes.clone().map(move |b| (a, b)));
                    for (a, b) in
                        pairs.filter(|(a, b)| a.is_hit_by(fault.aim) || b.is_hit_by(fault.aim))
                    {
                        let (a, b) = (a.seat, b.seat);
                        if has_link(a, b) {
                            begin(Outage::OneWayCut(a, b));
                        }
                        if a < b && has_link(a, b) && has_link(b, a) {
                            begin(Outage::Cut(a, b));
                        }
                    }
                }
            }
        }
    }

    /// What it is after a move.
    #[inline]
    pub fn after(&self, step: Move) -> Self {
        let (mut budget, mut outages) = (self.budget, self.outages.clone());
        for fault in step.spends() {
            budget.deduct(fault, 1).expect("only affordable faults are listed");
        }
        match step {
            Move::Sever { outage, .. } => {
                outages.insert(outages.partition_point(|&open| open < outage), outage)
            }
            Move::Heal { outage, .. } => outages.retain(|&open| open != outage),
            _ => {}
        }
        Self { budget, outages }
    }
}
