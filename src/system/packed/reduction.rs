//! Partial-order reduction: which nodes need to move from a state.
//!
//! Moves of different nodes commute: each changes its own node, takes from the heads of that node's
//! channels, and adds to the tails of others. So the moves of a set of nodes are a persistent set
//! if no other node can give a member a new move, which takes a message into an empty (or unordered)
//! channel of a member without a pending coin. Searching persistent sets alone keeps every state in
//! which nothing can happen, and keeps some endless run if there is one (Valmari; Godefroid).
//!
//! If the reduced graph has no end component, then from each of its states a run stops, and every
//! run of the full system is the start of such a run, with its moves in another order. A second or
//! a wrong leader is there to the end, as long as roles never change once decided. The search
//! checks both conditions, and falls back to less reduction where one fails.
//!
//! While faults remain, those that strike a member or its channels join the set. In any run to an
//! end, the first move of the set commutes to the front: the run then spends the same budget, and
//! no order is lost to a fault that took it. A channel that can still be reordered counts as unordered.

use super::channels::EMPTY;
use super::tables::{Brief, Tables};
use crate::network::Life;

/// How much is left out, from nothing to the most.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Reduction {
    None,
    /// A pending coin is tossed first. That only shows the scheduler more, so it keeps the best
    /// and worst of every cost too.
    Coins,
    /// Or a node that has one move, which nothing can add to, makes it. The scheduler loses no
    /// choice, so termination with probability 1 is kept.
    Singletons,
    /// Or the persistent set of nodes with the fewest moves. The scheduler then chooses before it has
    /// seen later coins, which can hide a livelock: this is for graphs without cycles alone.
    PersistentSets,
}

/// The nodes whose moves are taken.
#[derive(Clone, Copy)]
pub(crate) enum Movers {
    All,
    One(u32),
    /// Bit i for node i.
    Set(u64),
}

impl Movers {
    #[inline]
    pub(super) fn include(self, node: u32) -> bool {
        match self {
            Self::All => true,
            Self::One(one) => one == node,
            Self::Set(set) => set >> node & 1 == 1,
        }
    }
}

impl Reduction {
    /// Picks from a state's `locals` and `channels`; `senders` has the node that feeds each channel,
    /// and `fifo` tells that only a channel's head can be delivered next, whatever is sent.
    #[inline]
    pub(super) fn movers(
        self,
        tables: &Tables,
        locals: &[u32],
        channels: &[u32],
        senders: &[u32],
        fifo: bool,
    ) -> Movers {
        if self == Self::None {
            return Movers::All;
        }
        let is_forced = |brief: Brief| brief.options > 0 || brief.life == Life::Starting;
        if let Some(node) = locals.iter().position(|&local| is_forced(tables.brief(local))) {
            return Movers::One(node as u32);
        }
        if self == Self::Coins {
            return Movers::All;
        }
        let n = locals.len();
        let ports = channels.len() / n;
        // For each node, how many moves it has, and the nodes that could give it another.
        let (mut moves, mut feeders, mut busy) = ([0u16; 16], [0u16; 16], 0u16);
        // From the right, so that on a one-way ring a message goes on before others queue behind it.
        for (node, &local) in locals.iter().enumerate().rev() {
            let brief = tables.brief(local);
            let (mut count, mut open, mut is_closed) = (brief.timers, 0, true);
            for link in node * ports..(node + 1) * ports {
                let waiting = channels[link] != EMPTY;
                count +=
                    if fifo { waiting.into() } else { tables.queues.get(channels[link]).length };
                let is_open = !(fifo && waiting || brief.halted || senders[link] as usize == node);
                open |= u16::from(is_open) << (senders[link] % 16);
                is_closed &= !is_open;
            }
            if count == 1 && is_closed {
                return Movers::One(node as u32);
            }
            (moves[node % 16], feeders[node % 16]) = (count as u16, open);
            busy |= u16::from(count > 0) << (node % 16);
        }
        if self == Self::Singletons || n > 16 {
            return Movers::All;
        }
        let (mut best, mut fewest, mut seeds) = (busy, u32::MAX, busy);
        while seeds != 0 && fewest > 1 {
            let (mut set, mut fresh, mut count) = (0, seeds & seeds.wrapping_neg(), 0);
            seeds ^= fresh;
            while fresh != 0 && count < fewest {
                let node = fresh.trailing_zeros() as usize % 16;
                set |= 1 << node;
                count += u32::from(moves[node]);
                fresh = (fresh | feeders[node]) & !set;
            }
            if count < fewest {
                (best, fewest) = (set & busy, count);
            }
        }
        Movers::Set(best.into())
    }
}
