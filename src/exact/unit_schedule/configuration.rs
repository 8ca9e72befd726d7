//! The network, part of the way through a pip.

use crate::network::{AfterElection, Link};
use crate::protocol::Token;
use crate::system::packed::Call;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// A channel, and the number of a message.
pub(super) type Envelope = (Link, u32);

/// A timer that is set. Its pip is not drawn in advance: at each pip of its range it fires with
/// the chance that is left, which is the same distribution in far fewer states.
#[derive(Clone, Eq, Hash, PartialEq)]
pub(super) struct Timer {
    pub node: u32,
    pub name: Token,
    /// The pips until it may fire.
    pub wait: u64,
    /// How many later pips it may fire at.
    pub slack: u64,
}

#[derive(Clone, Default, Eq, Hash, PartialEq)]
pub(super) struct Configuration {
    pub locals: Vec<u32>,
    /// The nodes with a pending coin. The last tosses first.
    pub tossing: Vec<u32>,
    /// A node and what it is about to handle, unless it crashes.
    pub handling: Option<(u32, Call)>,
    /// The messages still to be handled in this pip: by node, the last first; then by link and age.
    pub due: Vec<Envelope>,
    /// The messages that have been sent, and that a fault may yet strike.
    pub fresh: Vec<Envelope>,
    /// The messages that arrive in the next pip.
    pub sent: Vec<Envelope>,
    /// Those that a fault holds back, each with the pips until it arrives.
    pub held: Vec<(u64, Envelope)>,
    /// By node, and then by name.
    pub timers: Vec<Timer>,
    /// Whether a timer has fired in this pip, after which all that is sent comes from timers.
    pub timers_fired: bool,
    /// It is there if every node had finished as the last pip ended.
    pub after_election: Option<AfterElection>,
    /// Whether this is pip 0, and its messages count as sent in the order of their senders.
    pub is_opening: bool,
    /// Whether the clock has stopped.
    pub finished: bool,
    /// The pips since then, if it may start again.
    pub idle: u64,
}

impl Configuration {
    /// Becomes `other`, in the memory that it has.
    pub fn copy(&mut self, other: &Self) {
        let Self { locals, tossing, due, fresh, sent, held, timers, .. } = self;
        locals.clone_from(&other.locals);
        tossing.clone_from(&other.tossing);
        due.clone_from(&other.due);
        fresh.clone_from(&other.fresh);
        sent.clone_from(&other.sent);
        held.clone_from(&other.held);
        timers.clone_from(&other.timers);
        (self.handling, self.timers_fired, self.is_opening) =
            (other.handling, other.timers_fired, other.is_opening);
        (self.finished, self.idle, self.after_election) =
            (other.finished, other.idle, other.after_election);
    }

    /// Forgets the order of the messages on different links.
    pub fn normalise(&mut self) {
        self.fresh.sort_by_key(|envelope| envelope.0);
        self.sent.sort_by_key(|envelope| envelope.0);
        self.held.sort_by_key(|&(wait, envelope)| (wait, envelope.0));
    }

    /// Every message in flight. Those of one link are in the order of their arrival.
    pub fn in_flight(&self) -> impl Iterator<Item = Envelope> {
        let next = self.due.iter().chain(&self.sent).chain(&self.fresh).copied();
        next.chain(self.held.iter().map(|held| held.1))
    }

    /// The pips until messages arrive, once this pip's are handled.
    pub fn arrivals(&self) -> impl Iterator<Item = u64> {
        self.held.iter().map(|held| held.0).chain((!self.sent.is_empty()).then_some(1))
    }

    /// Makes the messages due that arrive after `pips`. Where nodes take turns `in_order`, a node's
    /// turn comes with the last message that was sent to it.
    pub fn arrive(&mut self, pips: u64, in_order: bool) {
        let Self { due, sent, held, .. } = self;
        held.retain_mut(|(wait, envelope)| {
            *wait -= pips;
            due.extend((*wait == 0).then_some(*envelope));
            *wait > 0
        });
        due.append(sent);
        if in_order {
            let last: FxHashMap<_, _> =
                due.iter().enumerate().map(|(at, delivery)| (delivery.0.node, at)).collect();
            due.sort_by_key(|envelope| (Reverse(last[&envelope.0.node]), envelope.0));
        } else {
            due.sort_by_key(|envelope| envelope.0);
        }
    }
}
