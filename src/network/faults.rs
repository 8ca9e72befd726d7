//! The table of faults: what each is called, where it applies and what it does.

use crate::protocol::{BeepNode, Family, Fault, Rules};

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
    /// One link fails.
    Cut,
    /// All links of one node fail.
    Isolate,
    /// A node is given a message from outside.
    Input,
    /// A beeping node hears this, where the truth is the opposite.
    Hears(bool),
}

/// In the order of [`Fault`], which is also the order in which a simulation draws them.
pub(super) const TABLE: &[(Fault, &str, Effect)] = &[
    (Fault::Loss, "loss", Effect::Copies(0)),
    (Fault::Duplicate, "duplicate", Effect::Copies(2)),
    (Fault::Reorder, "reorder", Effect::Reorder),
    (Fault::Crash, "crash", Effect::Outage(Life::Crashed)),
    (Fault::MissedBeep, "missed-beep", Effect::Hears(false)),
    (Fault::PhantomBeep, "phantom-beep", Effect::Hears(true)),
    (Fault::Restart, "restart", Effect::Outage(Life::Down)),
    (Fault::Partition, "partition", Effect::Split),
    (Fault::Pause, "pause", Effect::Outage(Life::Paused)),
    (Fault::Cut, "cut", Effect::Cut),
    (Fault::Isolate, "isolate", Effect::Isolate),
    (Fault::Wipe, "wipe", Effect::Outage(Life::Wiped)),
    (Fault::Input, "input", Effect::Input),
];

/// Every fault.
pub(crate) fn all() -> impl Iterator<Item = Fault> + Clone {
    TABLE.iter().map(|row| row.0)
}

impl Rules {
    /// The faults that apply to this algorithm.
    pub fn faults(&self) -> Vec<Fault> {
        let applies = |fault: &Fault| match (&self.family, fault.effect()) {
            (_, Effect::Outage(Life::Crashed)) => true,
            (Family::Beepers(_), effect) => matches!(effect, Effect::Hears(_)),
            (Family::Actors(actors), Effect::Input) => actors.takes_inputs,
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

    pub(crate) fn strikes_links(self) -> bool {
        matches!(self.effect(), Effect::Split | Effect::Cut | Effect::Isolate)
    }

    /// Whether it strikes a node or a link for a time.
    pub(crate) fn ends(self) -> bool {
        self.strikes_links() || matches!(self.effect(), Effect::Outage(life) if !life.is_final())
    }

    /// Whether a simulation can be given a number of these, in place of a rate.
    pub(crate) fn can_be_counted(self) -> bool {
        self.ends() || self == Self::Crash
    }

    pub(crate) fn strikes_messages(self) -> bool {
        matches!(self.effect(), Effect::Copies(_) | Effect::Reorder)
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
    /// It takes no steps. Messages and timers that become due wait until it resumes.
    Paused,
    /// It has been down since the start, and built-in properties ignore it.
    Dead,
    /// It has the state that `on_start` returns, whose commands are not carried out yet. This is
    /// where a fault can strike inside the first `on_start`.
    Starting,
    /// Its first start is yet to come. Until then it is down, and has decided nothing.
    Unstarted,
    /// What a `wipe` puts it in. No node stays in it: it is [`Self::Down`], with nothing saved.
    Wiped,
}

impl Life {
    /// Whether properties take the node to be up.
    #[inline]
    pub fn is_up(self) -> bool {
        matches!(self, Self::Up | Self::Paused | Self::Starting)
    }

    /// Whether a message that arrives now is lost, although the node will take steps later.
    #[inline]
    pub fn is_away(self) -> bool {
        matches!(self, Self::Down | Self::Unstarted)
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
                | (Self::Paused, Self::Down | Self::Wiped | Self::Crashed)
                | (Self::Down | Self::Unstarted, Self::Crashed)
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

/// Does to a channel's messages what a [`Move::Tamper`] does.
pub(crate) fn tamper<T: Clone>(fault: Fault, position: u32, to: u32, channel: &mut Vec<T>) {
    let copies = if let Effect::Copies(copies) = fault.effect() { copies } else { 1 };
    let message = channel.remove(position as usize);
    channel.splice(to as usize..to as usize, vec![message; copies.into()]);
}
