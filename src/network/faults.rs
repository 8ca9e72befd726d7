//! The table of faults: what each is called, where it applies and what it does.

use super::{Link, Move, Wiring};
use crate::protocol::{BeepNode, Family, Fault, Rules, Service};
use std::fmt;
use std::ops::Range;

/// What a fault does. Engines know these, and no fault by name.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Effect {
    /// A message arrives this many times.
    Copies(u8),
    /// A message changes its place in a FIFO channel.
    Reorder,
    /// A node is put in this state.
    Outage(Life),
    /// The nodes split into two groups.
    Split,
    /// A beeping node hears this, where the truth is the opposite.
    Hears(bool),
}

/// In the order of [`Fault`], which is also the order in which a simulation draws them.
const TABLE: &[(Fault, &str, Effect)] = &[
    (Fault::Loss, "loss", Effect::Copies(0)),
    (Fault::Duplicate, "duplicate", Effect::Copies(2)),
    (Fault::Reorder, "reorder", Effect::Reorder),
    (Fault::Crash, "crash", Effect::Outage(Life::Crashed)),
    (Fault::MissedBeep, "missed-beep", Effect::Hears(false)),
    (Fault::PhantomBeep, "phantom-beep", Effect::Hears(true)),
    (Fault::Restart, "restart", Effect::Outage(Life::Down)),
    (Fault::Partition, "partition", Effect::Split),
    (Fault::Pause, "pause", Effect::Outage(Life::Paused)),
];

/// Every fault.
pub(crate) fn all() -> impl Iterator<Item = Fault> + Clone {
    TABLE.iter().map(|row| row.0)
}

impl Rules {
    /// The faults that can befall this algorithm.
    pub fn faults(&self) -> Vec<Fault> {
        let applies = |fault: &Fault| match (&self.family, fault.effect()) {
            (_, Effect::Outage(Life::Crashed)) => true,
            (Family::Beepers(_), effect) => matches!(effect, Effect::Hears(_)),
            (Family::Actors(_), effect) => !matches!(effect, Effect::Hears(_)),
        };
        all().filter(applies).collect()
    }
}

/// The fault by which a beeping node is wrong about what it `heard`.
#[inline]
pub(crate) fn mishearing(heard: bool) -> Fault {
    if heard { Fault::MissedBeep } else { Fault::PhantomBeep }
}

impl Fault {
    pub(crate) fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    #[inline]
    pub(crate) fn effect(self) -> Effect {
        TABLE[self as usize].2
    }

    pub(crate) fn strikes_messages(self) -> bool {
        matches!(self.effect(), Effect::Copies(_) | Effect::Reorder)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Whether a node takes steps.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Life {
    #[default]
    Up,
    /// It has stopped for good. Its timers and coin are gone, and its messages are dropped.
    Crashed,
    /// The same, until it comes back through `on_start`. A message that arrives meanwhile is lost.
    Down,
    /// It stands still. What falls due meanwhile waits for it.
    Paused,
    /// It has been down from the first, and built-in properties ignore it.
    Dead,
    /// It has the state that `on_start` returns, whose commands are not carried out yet. This is
    /// where a fault can strike inside the first `on_start`.
    Starting,
}

impl Life {
    /// Whether properties take the node to be up.
    #[inline]
    pub fn is_up(self) -> bool {
        matches!(self, Self::Up | Self::Paused | Self::Starting)
    }

    /// Whether the node will never take a step again.
    #[inline]
    pub fn is_final(self) -> bool {
        matches!(self, Self::Crashed | Self::Dead)
    }

    /// Whether a fault can put a node that is in this state into the `next`.
    pub fn can_become(self, next: Self) -> bool {
        matches!(
            (self, next),
            (Self::Up, _)
                | (Self::Paused, Self::Down | Self::Crashed)
                | (Self::Down, Self::Crashed)
        )
    }
}

impl BeepNode {
    pub fn life(&self) -> Life {
        if self.crashed { Life::Crashed } else { Life::Up }
    }
}

/// How many faults of one kind a search allows: up to 255, or [`ANY`].
pub(crate) type Count = u16;

/// Any finite number.
pub(crate) const ANY: Count = Count::MAX;

/// The most nodes that a search can split in every way.
pub(crate) const MAX_PARTITIONED: u64 = 16;

/// How many faults of each kind may still happen.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct Budget([Count; TABLE.len()]);

/// All of a state that belongs to no node and no channel.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct Environment {
    pub budget: Budget,
    /// A bit for each node that a partition parts from node 0.
    pub split: u32,
}

impl Environment {
    /// Whether a message that arrives now over `link` is lost to a partition.
    #[inline]
    pub fn parts(self, wiring: Wiring, link: Link) -> bool {
        self.split != 0 && (self.split >> link.node ^ self.split >> wiring.sender(link)) & 1 == 1
    }

    /// Lists the ways in which `n` nodes can split. One partition is open at a time.
    pub fn splits(self, n: u32, moves: &mut Vec<Move>) {
        let groups = || (1..1 << (n - 1)).map(|others| Move::Split { group: others << 1 });
        self.budget.each(|it| it == Effect::Split && self.split == 0, |_| moves.extend(groups()));
    }

    /// What it is after a move.
    pub fn after(self, step: Move) -> Self {
        let left = step.fault().map_or(Some(self.budget), |fault| self.budget.spend(fault, 1));
        let split = match step {
            Move::Split { group } => group,
            Move::Heal => 0,
            _ => self.split,
        };
        Self { budget: left.expect("only affordable faults are listed"), split }
    }
}

impl FromIterator<(Fault, Count)> for Budget {
    fn from_iter<I: IntoIterator<Item = (Fault, Count)>>(counts: I) -> Self {
        let mut budget = Self::default();
        counts.into_iter().for_each(|(fault, count)| budget.0[fault as usize] = count);
        budget
    }
}

impl Budget {
    pub fn left(self, fault: Fault) -> u64 {
        self.0[fault as usize].into()
    }

    /// The budget after `count` more faults of one kind, if it allows them.
    pub fn spend(mut self, fault: Fault, count: u64) -> Option<Self> {
        if self.0[fault as usize] != ANY {
            self.0[fault as usize] = self.left(fault).checked_sub(count)? as Count;
        }
        Some(self)
    }

    /// Shows `visit` each fault that is left and has a `wanted` effect. Inlined, the table folds away.
    #[inline(always)]
    fn each(self, wanted: impl Fn(Effect) -> bool, visit: impl FnMut(Fault)) {
        all().filter(|&fault| wanted(fault.effect()) && self.left(fault) > 0).for_each(visit)
    }

    /// Lists the faults that can strike a channel's messages. Those at `ready` could be delivered next,
    /// and the `waiting` stand behind the head of a FIFO channel.
    ///
    /// With `postpones`, a fault waits until a message that it concerns is at the head. Every node can
    /// then still do all that it could, though other messages are in flight meanwhile. But none waits
    /// while both a copy and a reorder are left, as it matters which of those comes first.
    pub fn on_channel(
        self,
        (link, is_loopback): (Link, bool),
        (ready, waiting): (impl Iterator<Item = u32>, Range<u32>),
        postpones: bool,
        moves: &mut Vec<Move>,
    ) {
        let mut strike =
            |fault, position, to| moves.push(Move::Tamper { fault, link, position, to });
        let postpones =
            postpones && self.left(Fault::Duplicate).min(self.left(Fault::Reorder)) == 0;
        for position in ready.chain(waiting.clone().take_while(|_| !postpones)) {
            let copies =
                |effect| matches!(effect, Effect::Copies(it) if it >= u8::from(is_loopback));
            self.each(copies, |fault| strike(fault, position, position));
        }
        let reorder = |fault| {
            for first in 0..if postpones { 1 } else { waiting.end } {
                (first + 1..waiting.end).for_each(|from| strike(fault, from, first));
                (first + 2..waiting.end).for_each(|to| strike(fault, first, to));
            }
        };
        self.each(|effect| effect == Effect::Reorder, reorder);
    }

    /// The part for the faults that strike no message.
    pub fn without_messages(self) -> Self {
        all()
            .filter(|fault| !fault.strikes_messages())
            .map(|it| (it, self.0[it as usize]))
            .collect()
    }

    /// Lists the faults that can strike a node.
    pub fn on_node(self, node: u32, life: Life, service: Option<Service>, moves: &mut Vec<Move>) {
        let strikes = |effect| matches!(effect, Effect::Outage(next) if life.can_become(next));
        if service != Some(Service::Reliable) {
            self.each(strikes, |fault| moves.push(Move::Fail { fault, node }));
        }
    }

    /// The faults that are left, and that can strike a node inside a handler.
    pub fn aborts(self, service: Option<Service>) -> impl Iterator<Item = Fault> {
        let strikes =
            move |&fault: &Fault| self.left(fault) > 0 && service != Some(Service::Reliable);
        [Fault::Crash, Fault::Restart].into_iter().filter(strikes)
    }
}

/// Does to a channel's messages what a [`Move::Tamper`] does.
pub(crate) fn tamper<T: Clone>(fault: Fault, position: u32, to: u32, channel: &mut Vec<T>) {
    let copies = if let Effect::Copies(copies) = fault.effect() { copies } else { 1 };
    let message = channel.remove(position as usize);
    channel.splice(to as usize..to as usize, vec![message; copies.into()]);
}
