//! How many faults a run of a search may still have, and the moves by which they strike.

use super::faults::{ANY, Count, Effect, Life, TABLE};
use super::{Link, Move};
use crate::protocol::{Aim, Fault, Role, Service, members};
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// The most aimed faults in one scenario.
pub(crate) const MAX_AIMED: usize = 6;

/// A kind of fault, and the nodes that it may strike. Each has a budget of its own.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Aimed {
    pub kind: Fault,
    pub aim: Aim,
}

impl From<Fault> for Aimed {
    fn from(kind: Fault) -> Self {
        Self { kind, aim: Aim::Any }
    }
}

/// A node, as a fault that is aimed sees it.
#[derive(Clone, Copy)]
pub(crate) struct Victim {
    pub seat: u32,
    pub role: Role,
    pub life: Life,
    pub service: Option<Service>,
}

impl Victim {
    pub fn is_hit_by(self, aim: Aim) -> bool {
        let leads = self.role == Role::Leader && self.life.is_up();
        match aim {
            Aim::Any => true,
            Aim::Seat(seat) => seat == self.seat,
            Aim::Leader => self.service.is_none() && leads,
            Aim::Follower => self.service.is_none() && !leads,
        }
    }
}

/// How many faults of each kind may still happen.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Budget {
    /// Those that may strike any node, by kind.
    anywhere: [Count; TABLE.len()],
    /// An entry is removed when it is used up, so that all empty budgets are equal.
    aimed: [Option<(Aimed, Count)>; MAX_AIMED],
    /// A bit for each entry of `anywhere`, and then of `aimed`, that is not used up. A search lists
    /// the faults that are left in every state, and these bits let it skip the empty entries.
    unspent: u32,
}

impl Hash for Budget {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.unspent);
        self.faults().for_each(|(_, count)| count.hash(hasher));
    }
}

impl<F: Into<Aimed>> FromIterator<(F, Count)> for Budget {
    fn from_iter<I: IntoIterator<Item = (F, Count)>>(counts: I) -> Self {
        let (mut budget, mut slots) = (Self::default(), 0..MAX_AIMED);
        for (fault, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            let fault = fault.into();
            if fault.aim == Aim::Any {
                budget.anywhere[fault.kind as usize] = count;
                budget.unspent |= 1 << fault.kind as usize;
            } else if let Some(slot) = slots.next() {
                budget.aimed[slot] = Some((fault, count));
                budget.unspent |= 1 << (TABLE.len() + slot);
            }
        }
        budget
    }
}

impl Budget {
    /// Each fault that is left, with its count.
    #[inline]
    pub fn faults(&self) -> impl Iterator<Item = (Aimed, Count)> {
        members(self.unspent).map(|entry| match entry.checked_sub(TABLE.len()) {
            None => (TABLE[entry].0.into(), self.anywhere[entry]),
            Some(slot) => self.aimed[slot].expect("it is not used up"),
        })
    }

    /// How many faults of one kind are left, whatever they are aimed at.
    #[inline]
    pub fn left(&self, kind: Fault) -> u64 {
        let aimed = members(self.unspent >> TABLE.len()).filter_map(|slot| self.aimed[slot]);
        aimed
            .filter(|(fault, _)| fault.kind == kind)
            .map(|(_, count)| u64::from(count))
            .sum::<u64>()
            + u64::from(self.anywhere[kind as usize])
    }

    /// Whether some fault that is left is `wanted`.
    #[inline]
    pub fn has(&self, wanted: impl Fn(Aimed) -> bool) -> bool {
        self.faults().any(|(fault, _)| wanted(fault))
    }

    /// Whether a node can still go down and come back.
    pub fn has_restarts(&self) -> bool {
        self.left(Fault::Restart) + self.left(Fault::Wipe) > 0
    }

    /// The budget after `count` more of one fault, if it allows them.
    pub fn spend(mut self, fault: impl Into<Aimed>, count: u64) -> Option<Self> {
        self.deduct(fault.into(), count).map(|()| self)
    }

    /// The same in place.
    #[inline]
    pub(super) fn deduct(&mut self, fault: Aimed, count: u64) -> Option<()> {
        let less = |left: Count| match left {
            ANY => Some(ANY),
            _ => Some(u64::from(left).checked_sub(count)? as Count),
        };
        let (entry, left) = match fault {
            Aimed { kind, aim: Aim::Any } => {
                self.anywhere[kind as usize] = less(self.anywhere[kind as usize])?;
                (kind as usize, self.anywhere[kind as usize])
            }
            fault => {
                let is_own =
                    |entry: &Option<(Aimed, Count)>| entry.is_some_and(|(own, _)| own == fault);
                let slot = self.aimed.iter().position(is_own)?;
                let left = less(self.aimed[slot]?.1)?;
                self.aimed[slot] = (left > 0).then_some((fault, left));
                (TABLE.len() + slot, left)
            }
        };
        self.unspent &= !(u32::from(left == 0) << entry);
        Some(())
    }

    /// The part for the faults that strike no message.
    pub fn without_messages(&self) -> Self {
        self.faults().filter(|(fault, _)| !fault.kind.strikes_messages()).collect()
    }

    /// The faults that are left, have a `wanted` effect and may strike a `victim`.
    #[inline(always)]
    pub fn against(
        &self,
        victim: Victim,
        wanted: impl Fn(Effect) -> bool,
    ) -> impl Iterator<Item = Aimed> {
        let strikes =
            move |fault: &Aimed| wanted(fault.kind.effect()) && victim.is_hit_by(fault.aim);
        self.faults().map(|(fault, _)| fault).filter(strikes)
    }

    /// Lists the faults that can strike the messages in a channel to a `receiver`. Those at `ready`
    /// could be delivered next, and the `waiting` are behind the head of a FIFO channel.
    ///
    /// With `postpones`, a fault waits until a message that it concerns is at the head. Every node can
    /// then still do all that it could, though other messages are in flight meanwhile. But none waits
    /// while both a copy and a reorder are left, as it matters which of those comes first.
    #[inline]
    pub fn on_channel(
        &self,
        (link, is_loopback, receiver): (Link, bool, Victim),
        (ready, waiting): (impl Iterator<Item = u32>, Range<u32>),
        postpones: bool,
        moves: &mut Vec<Move>,
    ) {
        let mut strike =
            |fault, position, to| moves.push(Move::Tamper { fault, link, position, to });
        let postpones =
            postpones && self.left(Fault::Duplicate).min(self.left(Fault::Reorder)) == 0;
        for position in ready.chain(waiting.clone().take_while(|_| !postpones)) {
            let copies = |effect| matches!(effect, Effect::Copies(copies) if copies >= u8::from(is_loopback));
            for fault in self.against(receiver, copies) {
                strike(fault, position, position);
            }
        }
        for fault in self.against(receiver, |effect| effect == Effect::Reorder) {
            for first in 0..if postpones { 1 } else { waiting.end } {
                (first + 1..waiting.end).for_each(|from| strike(fault, from, first));
                (first + 2..waiting.end).for_each(|to| strike(fault, first, to));
            }
        }
    }

    /// The faults that can stop a node between two of its steps.
    pub fn stops(&self, node: Victim) -> impl Iterator<Item = Aimed> {
        self.against(node, move |effect| {
            matches!(effect, Effect::Outage(next) if node.life.can_become(next))
                && node.service != Some(Service::Reliable)
        })
    }

    /// Those that can stop it inside a handler.
    pub fn aborts(&self, node: Victim) -> impl Iterator<Item = Aimed> {
        self.against(node, move |effect| {
            effect.can_abort() && node.service != Some(Service::Reliable)
        })
    }

    /// Whether some fault can stop some node inside a handler.
    #[inline]
    pub fn can_abort(&self) -> bool {
        self.has(|fault| fault.kind.effect().can_abort())
    }
}

impl Effect {
    fn can_abort(self) -> bool {
        matches!(self, Self::Outage(life) if life != Life::Paused)
    }
}
