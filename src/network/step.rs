//! The moves of a message-passing network, and what a handler's commands do.
//!
//! A node resolves a pending coin before it handles anything else.

use super::{Aimed, Link, Outage};
use crate::protocol::conduct::{Breach, Coin, timer_pips};
use crate::protocol::{Election, Fault, Input};
use stateright::actor::{Command, Id};
use std::ops::RangeInclusive;

/// One step. Positions count from the head of a channel, which is kept sorted where it is
/// unordered; a node's timers are sorted too.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Move {
    /// A node is given an input: a message, timer or option by its position. A message that
    /// reaches a node which is down, or that crosses a partition, is lost instead.
    Handle { node: u32, input: Input },
    /// A fault strikes the message at `position`, and the message or its copy ends up at `to`.
    Tamper { fault: Aimed, link: Link, position: u32, to: u32 },
    /// Where there are clocks, a `reorder` holds back the message at `position` for any time.
    Delay { fault: Aimed, link: Link, position: u32 },
    /// A fault strikes a node.
    Fail { fault: Aimed, node: u32 },
    /// A crash or a restart strikes a node inside the handler for `input`. The [`AbortPoints`] of
    /// a call are numbered from 0.
    Abort { fault: Aimed, node: u32, input: Input, point: u32 },
    /// A fault takes down some links.
    Sever { fault: Aimed, outage: Outage },
    /// They work again. Under `--lasting` that need not happen, and so counts as a fault does.
    Heal { outage: Outage, is_optional: bool },
    /// Nothing happens, while time passes a deadline.
    Wait,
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

impl From<Move> for TimedMove {
    fn from(step: Move) -> Self {
        Self { wait: 0, step }
    }
}

impl Move {
    /// The arrival of the message at a `position` of a channel.
    #[inline]
    pub fn deliver(link: Link, position: u32) -> Self {
        Self::Handle {
            node: link.node,
            input: Input::Message { port: link.port, message: position },
        }
    }

    /// The delivery of a channel's first message.
    #[inline]
    pub fn head_of(link: Link) -> Self {
        Self::deliver(link, 0)
    }

    /// The fault that it spends, beside an input from outside.
    #[inline]
    pub fn fault(self) -> Option<Aimed> {
        match self {
            Self::Tamper { fault, .. }
            | Self::Delay { fault, .. }
            | Self::Fail { fault, .. }
            | Self::Abort { fault, .. }
            | Self::Sever { fault, .. } => Some(fault),
            Self::Handle { .. } | Self::Heal { .. } | Self::Wait => None,
        }
    }

    /// All that it takes from the budget. A node can go down while it handles an input.
    #[inline]
    pub fn spends(self) -> impl Iterator<Item = Aimed> {
        let is_input = matches!(self.input(), Some((_, Input::Outside(_))));
        self.fault().into_iter().chain(is_input.then_some(Fault::Input.into()))
    }

    /// Whether a run need never make it, as is so of every fault. A run may end although such
    /// moves are left, and no liveness property may rest on one.
    #[inline]
    pub fn is_optional(self) -> bool {
        match self {
            Self::Handle { input, .. } => matches!(input, Input::Outside(_)),
            Self::Heal { is_optional, .. } => is_optional,
            _ => true,
        }
    }

    /// Whether it begins or ends a fault on a node or a link, or is an input or a late start. The
    /// time to a deadline is counted from the last such move.
    pub fn is_disturbance(self) -> bool {
        match self {
            Self::Handle { input, .. } => matches!(input, Input::Outside(_) | Input::Start),
            Self::Tamper { .. } | Self::Delay { .. } | Self::Wait => false,
            _ => true,
        }
    }

    /// The node that is given something to handle, and what.
    #[inline]
    pub fn input(self) -> Option<(u32, Input)> {
        match self {
            Self::Handle { node, input } | Self::Abort { node, input, .. } => Some((node, input)),
            _ => None,
        }
    }

    /// The node that makes it, or that it stops.
    pub fn node(self) -> Option<u32> {
        match self {
            Self::Handle { node, .. } | Self::Abort { node, .. } | Self::Fail { node, .. } => {
                Some(node)
            }
            _ => None,
        }
    }

    /// The channel from which it takes a message, and that message's position.
    #[inline]
    pub fn arrival(self) -> Option<(Link, u32)> {
        let (node, Input::Message { port, message }) = self.input()? else { return None };
        Some((Link { node, port }, message))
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
