//! The faults of one run that are open, and the changes that are planned.

use crate::network::{Aimed, Outage};
use crate::simulate::rng::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// A run is cut off before its clock can overflow.
pub(super) const MAX_TIME: u64 = 1 << 62;

/// What an open fault has taken out.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Broken {
    /// This node is down or paused, or has yet to start.
    Node(u32),
    /// The links between the [groups](Agenda::groups) of a partition.
    Partition,
    /// A cut or an isolation.
    Links(Outage),
}

/// In the order in which they happen within a pip.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Change {
    End(Broken),
    /// The script's event of this number.
    Scripted(usize),
    /// A fault strikes this node by its rate. A partition names node 0.
    ByRate(Aimed, u32),
    /// One of the faults that are given by count, with its number.
    ByCount(Aimed, u64),
}

pub(super) struct Agenda {
    /// Apart from the nodes' own, so that faults come at the same times whatever the nodes do.
    pub rng: Rng,
    planned: BTreeSet<(u64, Change)>,
    /// Each open fault with the time at which it ends. A scripted one has none, and counts as lasting.
    open: BTreeMap<Broken, Option<u64>>,
    /// How many of those have an end.
    must_end: usize,
    /// During a partition, each node's group.
    pub groups: Vec<bool>,
    /// When a fault on a node or a link last began or ended, an input came, or a node started late.
    pub last_disturbance: u64,
}

impl Agenda {
    pub fn new(rng: Rng) -> Self {
        let (planned, open, groups) = Default::default();
        Self { rng, planned, open, must_end: 0, groups, last_disturbance: 0 }
    }

    pub fn plan(&mut self, time: u64, change: Change) {
        self.planned.extend((time <= MAX_TIME).then_some((time, change)));
    }

    /// Drops every change that is planned.
    pub fn cancel(&mut self) {
        self.planned.clear();
    }

    /// The time of the next change.
    #[inline]
    pub fn next(&self) -> u64 {
        self.planned.first().map_or(u64::MAX, |&(time, _)| time)
    }

    /// Takes the next change, if it is due by `now`.
    pub fn take(&mut self, now: u64) -> Option<Change> {
        (self.next() <= now).then(|| self.planned.pop_first())?.map(|(_, change)| change)
    }

    /// Records a fault, and plans its end. That replaces any earlier fault of the same thing.
    pub fn open(&mut self, broken: Broken, until: Option<u64>) {
        self.close(broken);
        self.open.insert(broken, until);
        self.must_end += usize::from(until.is_some());
        self.planned.extend(until.map(|time| (time, Change::End(broken))));
    }

    pub fn close(&mut self, broken: Broken) {
        if let Some(Some(time)) = self.open.remove(&broken) {
            self.planned.remove(&(time, Change::End(broken)));
            self.must_end -= 1;
        }
    }

    pub fn has(&self, broken: Broken) -> bool {
        self.open.contains_key(&broken)
    }

    /// When an open fault ends, if it must.
    pub fn end_of(&self, broken: Broken) -> Option<u64> {
        *self.open.get(&broken)?
    }

    /// The open faults on links.
    pub fn on_links(&self) -> impl Iterator<Item = Broken> {
        self.open.range(Broken::Partition..).map(|(&broken, _)| broken)
    }

    /// Whether a fault is open that must end. No deadline runs meanwhile.
    #[inline]
    pub fn awaits_an_end(&self) -> bool {
        self.must_end > 0
    }

    /// Whether that is so, or a node is down or paused. No run comes to an end meanwhile.
    #[inline]
    pub fn is_unsettled(&self) -> bool {
        !self.open.is_empty()
            && (self.awaits_an_end() || self.open.range(..Broken::Partition).next().is_some())
    }

    /// Whether a message from one node to another is lost as it arrives.
    #[inline]
    pub fn severs(&self, from: u32, to: u32) -> bool {
        let outages = [
            Outage::Isolation(from),
            Outage::Isolation(to),
            Outage::OneWayCut(from, to),
            Outage::Cut(from.min(to), from.max(to)),
        ];
        !self.open.is_empty()
            && from != to
            && (self.groups.get(from as usize) != self.groups.get(to as usize)
                || outages.into_iter().any(|outage| self.has(Broken::Links(outage))))
    }
}
