//! Sets of messages, each known by a number. Those on one link are a channel of [`Queues`], and those
//! on several links are a bundle.

use super::super::super::channels::{EMPTY, Queues};
use crate::network::Link;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) type Bundle = u32;

/// The bundle without a message.
pub(super) const NOTHING: Bundle = 0;

/// The most channels that are joined two at a time, which is remembered but takes quadratic space.
const MAX_JOINED_IN_TURN: usize = 32;

pub(super) struct Bundles {
    /// Each lists its links in rising order, with the channel on each, which is not empty.
    all: IndexSet<Vec<(Link, u32)>, FxBuildHasher>,
    unions: FxHashMap<(u32, u32), u32>,
    differences: FxHashMap<(u32, u32), u32>,
    intersections: FxHashMap<(Bundle, Bundle), Bundle>,
    /// For each bundle, the last call of [`Self::join`] that was given it.
    joined_in: Vec<u64>,
    joins: u64,
}

/// Whether the channel `whole` has every message of the channel `part`.
#[inline]
pub(super) fn includes(queues: &Queues, whole: u32, part: u32) -> bool {
    // All channels list their messages in one order.
    let is_subsequence = || {
        let mut rest = queues.contents(whole);
        queues.contents(part).all(|message| rest.any(|other| other == message))
    };
    whole == part || queues.get(whole).length > queues.get(part).length && is_subsequence()
}

fn union_of(queues: &mut Queues, channels: impl Iterator<Item = u32>) -> u32 {
    let mut messages = Vec::from_iter(channels.flat_map(|channel| queues.contents(channel)));
    messages.sort_unstable();
    messages.dedup();
    queues.of(messages)
}

impl Bundles {
    pub fn new() -> Self {
        let (unions, differences, intersections, joined_in, joins) = Default::default();
        let all = IndexSet::from_iter([Vec::new()]);
        Self { all, unions, differences, intersections, joined_in, joins }
    }

    #[inline]
    pub fn parts(&self, bundle: Bundle) -> &[(Link, u32)] {
        &self.all[bundle as usize]
    }

    /// The bundle of these channels, of which several may be on one link.
    pub fn of(&mut self, queues: &mut Queues, mut parts: Vec<(Link, u32)>) -> Bundle {
        parts.retain(|&(_, channel)| channel != EMPTY);
        if parts.is_empty() {
            return NOTHING;
        }
        parts.sort_unstable();
        let mut joined = Vec::new();
        for alike in parts.chunk_by(|a, b| a.0 == b.0) {
            let channels = alike.iter().map(|&(_, channel)| channel);
            let channel = match alike.len() {
                ..=MAX_JOINED_IN_TURN => {
                    channels.fold(EMPTY, |sum, channel| self.union(queues, sum, channel))
                }
                _ => union_of(queues, channels),
            };
            joined.push((alike[0].0, channel));
        }
        self.all.insert_full(joined).0 as Bundle
    }

    /// The union of some bundles.
    pub fn join(&mut self, queues: &mut Queues, bundles: impl Iterator<Item = Bundle>) -> Bundle {
        self.joins += 1;
        self.joined_in.resize(self.all.len(), 0);
        let mut parts = Vec::new();
        for bundle in bundles {
            if std::mem::replace(&mut self.joined_in[bundle as usize], self.joins) != self.joins {
                parts.extend_from_slice(self.parts(bundle));
            }
        }
        self.of(queues, parts)
    }

    /// The messages that are in both bundles.
    #[inline]
    pub fn intersection(&mut self, queues: &mut Queues, a: Bundle, b: Bundle) -> Bundle {
        if a == NOTHING || b == NOTHING {
            return NOTHING;
        } else if let Some(&known) = self.intersections.get(&(a, b)) {
            return known;
        }
        let mut parts = self.parts(a).to_vec();
        for (link, channel) in &mut parts {
            let other = self.parts(b).iter().find(|part| part.0 == *link);
            let own = self.difference(queues, *channel, other.map_or(EMPTY, |part| part.1));
            *channel = self.difference(queues, *channel, own);
        }
        let both = self.of(queues, parts);
        self.intersections.insert((a, b), both);
        both
    }

    /// The channel with the messages of two channels.
    #[inline]
    pub fn union(&mut self, queues: &mut Queues, a: u32, b: u32) -> u32 {
        if a == EMPTY || b == EMPTY || a == b {
            return a.max(b);
        }
        *self.unions.entry((a, b)).or_insert_with(|| union_of(queues, [a, b].into_iter()))
    }

    /// The channel with the messages that are in `a` and not in `b`.
    #[inline]
    pub fn difference(&mut self, queues: &mut Queues, a: u32, b: u32) -> u32 {
        if a == EMPTY || b == EMPTY {
            return a;
        }
        *self.differences.entry((a, b)).or_insert_with(|| {
            let is_own = |&message: &u32| queues.contents(b).all(|other| other != message);
            let messages = queues.contents(a).filter(is_own).collect();
            queues.of(messages)
        })
    }
}
