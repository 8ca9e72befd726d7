//! The one test of every symmetry: a handler call, made again in the seat to which a permutation
//! moves its node, must do the image of what it did.
//!
//! If that holds of every call that a search made, then by induction on its length every run of the
//! permuted network is the image of a run that was searched.

use super::tables::{Call, Effect, Tables};
use crate::network::{Link, Wiring};
use stateright::actor::Id;

/// A permutation of the seats that keeps the wiring.
#[derive(Clone)]
pub(super) struct Permutation {
    pub wiring: Wiring,
    /// The seat to which each seat goes.
    pub seats: Vec<u32>,
    /// Whether it reflects a ring, and so swaps left and right.
    pub reflects: bool,
}

/// What must correspond for one effect to be the image of another.
pub(super) struct Correspondence {
    /// Each local state that the one effect leads to, and the other's.
    pub locals: Vec<(u32, u32)>,
    /// The same for the messages that they send.
    pub messages: Vec<(u32, u32)>,
    /// Whether both set and cancel the same timers, for the same times.
    pub has_same_timers: bool,
}

impl Permutation {
    #[inline]
    pub fn node(&self, node: u32) -> u32 {
        self.seats[node as usize]
    }

    pub fn link(&self, link: Link) -> Link {
        let node = self.node(link.node);
        if self.wiring.topology.is_ring() {
            return Link { node, port: link.port ^ u32::from(self.reflects) };
        }
        let sender = self.node(self.wiring.sender(link));
        self.wiring.link(sender, Id::from(node as usize)).expect("it is a seat")
    }

    /// Makes each of the `candidates` in the local state `twin`, until one does the image of `own`
    /// in a way that the caller `accepts`.
    pub fn find_image(
        &self,
        tables: &mut Tables,
        own: Effect,
        (twin, candidates): (u32, impl IntoIterator<Item = Call>),
        accepts: impl Fn(&Correspondence) -> bool,
    ) -> Option<(Call, Correspondence)> {
        candidates.into_iter().find_map(|call| {
            let other = tables.call(twin, call).ok()?;
            Some((call, self.correspondence(tables, own, other).filter(&accepts)?))
        })
    }

    /// What it takes for `other` to be the image of `own`, unless they differ in what a search sees.
    pub fn correspondence(
        &self,
        tables: &Tables,
        own: Effect,
        other: Effect,
    ) -> Option<Correspondence> {
        let visible = |effect: Effect| {
            let (local, sends) = (tables.local(effect.local), Tables::sends_of(effect).len());
            let status = &local.status;
            let counts =
                (local.timers.len(), local.coin.len(), status.inputs.len(), effect.aborts, sends);
            (status.role, status.finished, &status.beyond, status.service, local.life, counts)
        };
        let has_same_timers = tables.timers_of(own) == tables.timers_of(other);
        let mut found =
            Correspondence { locals: Vec::new(), messages: Vec::new(), has_same_timers };
        let aborts = tables.aborts(own).iter().zip(tables.aborts(other));
        for (&own, &other) in [(&own, &other)].into_iter().chain(aborts) {
            let sends = |effect| tables.sends[Tables::sends_of(effect)].iter().copied();
            let moved = sends(own).map(|(link, message)| (self.link(link), message));
            let mut both = [Vec::from_iter(moved), Vec::from_iter(sends(other))];
            both.iter_mut().for_each(|sends| sends.sort_by_key(|&(link, _)| link));
            let pairs = || both[0].iter().zip(&both[1]);
            if visible(own) != visible(other) || pairs().any(|(a, b)| a.0 != b.0) {
                return None;
            }
            found.locals.push((own.local, other.local));
            found.messages.extend(pairs().map(|(a, b)| (a.1, b.1)));
        }
        Some(found)
    }
}
