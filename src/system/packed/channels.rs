//! Messages and the contents of channels, each known by a number.

use crate::network::{Order, faults};
use crate::protocol::{Fault, Token};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The number of the empty channel.
pub(crate) const EMPTY: u32 = 0;

/// A channel's first message, and the channel that is left without it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Queue {
    pub head: u32,
    pub rest: u32,
    pub length: u32,
}

/// A change to a channel.
#[derive(Clone, Copy)]
pub(crate) enum Edit {
    Push(u32),
    /// The message at this position arrives.
    Arrive(u32),
    Remove(u32),
    /// The message at this position is held back.
    Delay(u32),
    /// See `Move::Tamper`.
    Tamper(Fault, u32, u32),
}

impl Edit {
    /// A channel has fewer than 2^28 messages, as each place in it takes memory.
    #[inline(always)]
    fn pack(self) -> u64 {
        match self {
            Self::Push(message) => message.into(),
            Self::Arrive(position) | Self::Remove(position) => 1 << 60 | u64::from(position),
            Self::Delay(position) => 3 << 60 | u64::from(position),
            Self::Tamper(fault, position, to) => {
                2 << 60 | (fault as u64) << 56 | u64::from(position) << 28 | u64::from(to)
            }
        }
    }
}

/// Every channel content met so far. Equal contents have one number; unordered ones are sorted.
pub(crate) struct Queues {
    /// It must not change once a message has been sent.
    pub order: Order,
    pub messages: IndexSet<Token, FxBuildHasher>,
    /// Whether any of them is held back.
    pub has_late: bool,
    /// For each message, the channel that holds it alone.
    alone: Vec<u32>,
    queues: Vec<Queue>,
    /// (head, rest) to channel.
    joined: FxHashMap<(u32, u32), u32>,
    /// A channel and an edit, to the channel that results.
    edited: FxHashMap<(u32, u64), u32>,
}

impl Queues {
    pub fn new(order: Order) -> Self {
        let (messages, alone, joined, edited) = Default::default();
        Self {
            order,
            messages,
            has_late: false,
            alone,
            queues: vec![Queue::default()],
            joined,
            edited,
        }
    }

    #[inline]
    pub fn is_fifo(&self) -> bool {
        self.order == Order::Fifo
    }

    pub fn intern(&mut self, message: Token) -> u32 {
        let (number, new) = self.messages.insert_full(message);
        if new {
            let alone = self.pack(&[number as u32]);
            self.alone.push(alone);
        }
        number as u32
    }

    #[inline]
    pub fn get(&self, channel: u32) -> Queue {
        self.queues[channel as usize]
    }

    pub fn contents(&self, channel: u32) -> impl Iterator<Item = u32> {
        let queues =
            std::iter::successors(Some(self.get(channel)), |queue| Some(self.get(queue.rest)));
        queues.take_while(|queue| queue.length > 0).map(|queue| queue.head)
    }

    #[inline]
    pub fn is_late(&self, message: u32) -> bool {
        self.has_late && self.messages[message as usize].is_late
    }

    /// The positions from which a message may be delivered: one for each distinct message of an
    /// unordered channel, or else the first that is on time and all that are held back.
    pub fn ready(&self, channel: u32) -> impl Iterator<Item = u32> {
        let depth = if self.is_fifo() && !self.has_late { 1 } else { usize::MAX };
        let (mut last, mut is_blocked) = (None, false);
        let is_ready = move |&(_, message): &(u32, u32)| match self.is_fifo() {
            true => self.is_late(message) || !std::mem::replace(&mut is_blocked, true),
            false => last.replace(message) != Some(message),
        };
        (0..).zip(self.contents(channel)).take(depth).filter(is_ready).map(|(position, _)| position)
    }

    fn pack(&mut self, messages: &[u32]) -> u32 {
        messages.iter().rfold(EMPTY, |rest, &head| {
            *self.joined.entry((head, rest)).or_insert_with(|| {
                self.queues.push(Queue {
                    head,
                    rest,
                    length: self.queues[rest as usize].length + 1,
                });
                self.queues.len() as u32 - 1
            })
        })
    }

    /// The number of the channel that holds these messages.
    pub fn of(&mut self, mut messages: Vec<u32>) -> u32 {
        if !self.is_fifo() {
            messages.sort_by_key(|&message| &self.messages[message as usize]);
        }
        self.pack(&messages)
    }

    #[inline]
    pub fn at(&self, channel: u32, position: u32) -> u32 {
        self.get((0..position).fold(channel, |channel, _| self.get(channel).rest)).head
    }

    /// The channel that results from an edit, if that needs no work.
    #[inline(always)]
    pub fn known(&self, channel: u32, edit: Edit) -> Option<u32> {
        match edit {
            Edit::Push(message) if channel == EMPTY => Some(self.alone[message as usize]),
            Edit::Arrive(_) if self.order == Order::Set => Some(channel),
            Edit::Arrive(0) | Edit::Remove(0) => Some(self.get(channel).rest),
            _ => self.edited.get(&(channel, edit.pack())).copied(),
        }
    }

    /// The same for one that does, unless it would hold more than `capacity` messages.
    pub fn edit(&mut self, channel: u32, edit: Edit, capacity: usize) -> Option<u32> {
        let mut messages: Vec<_> = self.contents(channel).collect();
        match edit {
            Edit::Push(message) if self.order == Order::Set && messages.contains(&message) => {}
            Edit::Push(message) => messages.push(message),
            Edit::Arrive(position) | Edit::Remove(position) => {
                _ = messages.remove(position as usize)
            }
            Edit::Delay(position) => {
                let message = &mut messages[position as usize];
                *message = self.intern(self.messages[*message as usize].late());
                self.has_late = true;
            }
            Edit::Tamper(fault, position, to) => faults::tamper(fault, position, to, &mut messages),
        }
        let edited = (messages.len() <= capacity).then(|| self.of(messages))?;
        self.edited.insert((channel, edit.pack()), edited);
        Some(edited)
    }
}
