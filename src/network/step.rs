//! The moves of a message-passing network, and what a handler's commands do.
//!
//! A node resolves a pending coin before it handles anything else.

use super::Link;
use crate::protocol::conduct::{Breach, Coin, timer_pips};
use crate::protocol::{Election, Fault};
use stateright::actor::{Command, Id};
use std::ops::RangeInclusive;

/// One step. Positions count from the head of a channel, which is kept sorted where it is
/// unordered; a node's timers are sorted too.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Move {
    Deliver {
        link: Link,
        position: u32,
    },
    Toss {
        node: u32,
        option: u32,
    },
    Timeout {
        node: u32,
        timer: u32,
    },
    /// A fault strikes the message at `position`, and what is left of it stands at `to`.
    Tamper {
        fault: Fault,
        link: Link,
        position: u32,
        to: u32,
    },
    /// Where there are clocks, a `reorder` holds back the message at `position` for any time.
    Delay {
        link: Link,
        position: u32,
    },
    /// A fault strikes a node.
    Fail {
        fault: Fault,
        node: u32,
    },
    /// A node that is starting, down or paused takes steps again.
    Recover {
        node: u32,
    },
    /// A crash or a restart strikes a node inside the handler for `input`. The [`AbortPoints`] of
    /// a call are numbered from 0.
    Abort {
        fault: Fault,
        node: u32,
        input: Trigger,
        point: u32,
    },
    /// The nodes whose bits are set are parted from the others, among which is node 0.
    Split {
        group: u32,
    },
    Heal,
}

/// Where in a handler's sends and saves a node can go down.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum AbortPoints {
    #[default]
    None,
    /// Just before each save. That covers an unreliable network, which can lose any send anyway.
    BeforeSaves,
    /// Also between any send or save and the next send.
    All,
}

/// A move, and the pips that pass before it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct TimedMove {
    pub wait: u64,
    pub step: Move,
}

/// What makes a node call a handler.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Trigger {
    Message { port: u32, position: u32 },
    Coin(u32),
    Timer(u32),
    Start,
}

impl Trigger {
    /// The move in which `node` handles it to the end.
    pub fn of(self, node: u32) -> Move {
        match self {
            Self::Message { port, position } => {
                Move::Deliver { link: Link { node, port }, position }
            }
            Self::Coin(option) => Move::Toss { node, option },
            Self::Timer(timer) => Move::Timeout { node, timer },
            Self::Start => Move::Recover { node },
        }
    }
}

impl Move {
    /// The delivery of a channel's first message.
    #[inline]
    pub fn head_of(link: Link) -> Self {
        Self::Deliver { link, position: 0 }
    }

    #[inline]
    pub fn fault(self) -> Option<Fault> {
        match self {
            Self::Tamper { fault, .. } | Self::Fail { fault, .. } | Self::Abort { fault, .. } => {
                Some(fault)
            }
            Self::Delay { .. } => Some(Fault::Reorder),
            Self::Split { .. } => Some(Fault::Partition),
            _ => None,
        }
    }

    /// The node that is given something to handle, and what.
    #[inline]
    pub fn trigger(self) -> Option<(u32, Trigger)> {
        Some(match self {
            Self::Deliver { link, position } => {
                (link.node, Trigger::Message { port: link.port, position })
            }
            Self::Toss { node, option } => (node, Trigger::Coin(option)),
            Self::Timeout { node, timer } => (node, Trigger::Timer(timer)),
            Self::Recover { node } => (node, Trigger::Start),
            Self::Abort { node, input, .. } => (node, input),
            _ => return None,
        })
    }
}

/// What the commands of one node act on.
pub(crate) trait Effects<A: Election> {
    type Error: From<Breach>;

    fn send(&mut self, to: Id, message: A::Msg) -> Result<(), Self::Error>;

    /// Starts a timer afresh, to fire after some of these pips, or for `None` cancels it.
    fn set_timer(&mut self, timer: A::Timer, pips: Option<RangeInclusive<u64>>);

    /// Replaces what the node will be given if it restarts.
    fn save(&mut self, storage: A::Storage);
}

/// Carries out one command of a handler. `coin` is left with the one that is pending after it.
#[inline(always)]
pub(crate) fn carry_out<A: Election, E: Effects<A>>(
    command: Command<A::Msg, A::Timer, A::Random, A::Storage>,
    coin: &mut Coin<A::Random>,
    effects: &mut E,
) -> Result<(), E::Error> {
    match command {
        Command::Send(to, message) => effects.send(to, message)?,
        Command::SetTimer(timer, range) => effects.set_timer(timer, Some(timer_pips::<A>(&range)?)),
        Command::CancelTimer(timer) => effects.set_timer(timer, None),
        Command::ChooseRandom(key, options) => coin.choose(key, options)?,
        Command::Save(storage) => effects.save(storage),
    }
    Ok(())
}
