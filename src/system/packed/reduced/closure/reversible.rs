//! Makes the reversible moves at once.
//!
//! A move is **reversible** if the node can come back to its entry afterwards, and neither way spends
//! any budget. The round trip is a real run that leaves nothing behind but more messages, so the
//! state after it can do all that the state before it could, and there is no need to keep both. No
//! move of a round trip passes the boundary, since a node that has passed it has no moves.
//!
//! All moves between the local states of those round trips are then silent, so any of them will do
//! as the entry.

use super::super::super::channels::EMPTY;
use super::super::super::step::Layout;
use super::super::super::store::Store;
use super::super::super::walk::Act;
use super::super::successors::{Knowledge, MAX_CHAIN};
use super::super::symmetry::Symmetry;
use super::Closure;
use super::bundles::{Bundle, NOTHING};
use super::region::Arc;
use crate::network::Link;
use crate::system::Stop;
use rustc_hash::{FxHashMap, FxHashSet};

/// What is kept of a region.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    pub number: u32,
    /// The entry that stands for all those that the node can go to and come back from.
    entry: u32,
    /// What its reversible moves send, and what all its moves do.
    reversible: Bundle,
    pub possible: Bundle,
}

#[derive(Default)]
pub(super) struct Outlooks {
    /// What decides a region: the entry, and the channels into the node.
    keys: Store,
    key: Vec<u32>,
    all: Vec<Outlook>,
    /// By local state, the size of its orbit and the first local state in that.
    ranks: FxHashMap<u32, (usize, u32)>,
    /// A channel without its dead messages, by that channel, its port and the entries at its ends.
    live: FxHashMap<[u32; 4], u32>,
}

impl Outlooks {
    pub fn new(layout: &Layout) -> Self {
        let mut outlooks = Self::default();
        outlooks.keys.reset(layout.ports + 1);
        outlooks
    }

    /// Forgets what rests on dead messages and on symmetry.
    pub fn forget_assumptions(&mut self) {
        self.ranks.clear();
        self.live.clear();
    }

    /// Orders local states in a way that no permutation of the seats changes.
    fn rank(&mut self, symmetry: Option<&Symmetry>, local: u32) -> (usize, u32) {
        let Some(symmetry) = symmetry else { return (1, local) };
        if !self.ranks.contains_key(&local) {
            let (mut orbit, mut unseen) = (FxHashSet::from_iter([local]), vec![local]);
            while let Some(member) = unseen.pop() {
                let images = symmetry.swaps.iter().map(|swap| swap.locals.of(member));
                unseen.extend(images.filter(|&image| orbit.insert(image)));
            }
            let rank = (orbit.len(), orbit.iter().copied().fold(local, u32::min));
            self.ranks.extend(orbit.into_iter().map(|member| (member, rank)));
        }
        self.ranks[&local]
    }
}

impl Closure<'_> {
    /// That of a node in the draft.
    pub(super) fn outlook(&mut self, node: u32) -> Result<Outlook, Stop> {
        let (Outlooks { keys, key, all, .. }, layout) = (&mut self.outlooks, &self.learner.layout);
        key.clear();
        key.push(self.scratch.draft[node as usize]);
        key.extend(&self.scratch.draft[layout.place(Link { node, port: 0 })..][..layout.ports]);
        let sum = keys.sum(key);
        if let Some(number) = keys.find(key, sum) {
            return Ok(all[number as usize]);
        }
        self.explore(node)?;
        let entry = self.plainest_entry()?;
        let (queues, region) = (&mut self.learner.knowledge.tables.queues, &self.region);
        let reversible = region.arcs.iter().filter(|arc| region.is_reversible(arc));
        let reversible = self.bundles.join(queues, reversible.map(|arc| arc.step.sends));
        let possible = self.bundles.join(queues, region.arcs.iter().map(|arc| arc.step.sends));
        let number = self.outlooks.keys.insert(&self.outlooks.key, sum);
        self.outlooks.all.push(Outlook { number, entry, reversible, possible });
        Ok(self.outlooks.all[number as usize])
    }

    /// Chooses among the local states of the region's round trips. Subsumption needs equal entries,
    /// so the choice should not change with the messages or the seats. It falls on one that the
    /// node keeps coming back to when it gets no message, such as the one that it restarts in.
    fn plainest_entry(&mut self) -> Result<u32, Stop> {
        let Knowledge { tables, symmetry, .. } = &mut self.learner.knowledge;
        if let Some(symmetry) = symmetry.as_mut().filter(|symmetry| !symmetry.is_current(tables)) {
            symmetry.learn(tables, &self.learner.layout)?;
        }
        let region = &self.region;
        let is_own = |arc: &Arc| !arc.needs_message && region.is_reversible(arc);
        let components = region.components_by(is_own);
        let mut is_left = vec![false; components.len()];
        for arc in region.arcs.iter().filter(|arc| is_own(arc)) {
            let [from, to] = [arc.from, arc.to].map(|member| components[member as usize]);
            is_left[from as usize] |= from != to;
        }
        let is_plain = |&member: &usize| {
            region.components[member] == region.components[0]
                && !is_left[components[member] as usize]
        };
        let locals = (0..components.len()).filter(is_plain).map(|member| region.members[member]);
        let plainest =
            locals.min_by_key(|&local| (self.outlooks.rank(symmetry.as_ref(), local), local));
        Ok(plainest.expect("some component is never left"))
    }

    /// Makes the reversible moves of the `pending` nodes, and of all that thereby get a new message.
    pub(super) fn make_reversible_moves(
        &mut self,
        mut pending: u64,
        acts: &mut Option<Vec<Act>>,
    ) -> Result<(), Stop> {
        while pending != 0 {
            for node in 0..self.learner.layout.n as u32 {
                if pending >> node & 1 == 0 {
                    continue;
                }
                pending ^= 1 << node;
                let outlook = self.outlook(node)?;
                if let Some(acts) = acts {
                    pending |= self.make_round_trips(node, outlook.entry, acts)?;
                }
                pending |= self.send(outlook.reversible)?;
                self.scratch.draft[node as usize] = outlook.entry;
            }
        }
        Ok(())
    }

    /// Adds the live messages of a bundle to the draft. Returns a bit for each node that gets a new one.
    pub(super) fn send(&mut self, bundle: Bundle) -> Result<u64, Stop> {
        let mut receivers = 0;
        for part in 0..self.bundles.parts(bundle).len() {
            let (link, channel) = self.bundles.parts(bundle)[part];
            let (live, layout) = (self.live(link, channel)?, &self.learner.layout);
            let (queues, sent) = (
                &mut self.learner.knowledge.tables.queues,
                &mut self.scratch.draft[layout.place(link)],
            );
            let all = self.bundles.union(queues, *sent, live);
            // Replies can draw new replies without end, which is for another search to report.
            if queues.get(all).length as usize > layout.meter.channel_capacity(layout.n) {
                return Err(Stop::Irreducible);
            }
            receivers |= u64::from(std::mem::replace(sent, all) != all) << link.node;
        }
        Ok(receivers)
    }

    /// The messages of a bundle that are live, and not yet in the draft.
    pub(super) fn news(&mut self, bundle: Bundle) -> Result<Bundle, Stop> {
        if bundle == NOTHING {
            return Ok(NOTHING);
        }
        let mut parts = self.bundles.parts(bundle).to_vec();
        for (link, channel) in &mut parts {
            let live = self.live(*link, *channel)?;
            let sent = self.scratch.draft[self.learner.layout.place(*link)];
            *channel =
                self.bundles.difference(&mut self.learner.knowledge.tables.queues, live, sent);
        }
        Ok(self.bundles.of(&mut self.learner.knowledge.tables.queues, parts))
    }

    fn has_third_parties(&self) -> bool {
        self.learner.knowledge.dead.as_ref().is_some_and(|dead| dead.has_third_parties)
    }

    /// Drops the messages that have died since the nodes with a bit in `moved` did so.
    pub(super) fn drop_dead(&mut self, moved: u64) -> Result<(), Stop> {
        let (wiring, n) = (self.learner.layout.wiring, self.learner.layout.n);
        let moved = if self.has_third_parties() { u64::MAX } else { moved };
        for (place, link) in (n..).zip(wiring.links()) {
            if (moved >> link.node | moved >> wiring.sender(link)) & 1 == 1 {
                self.scratch.draft[place] = self.live(link, self.scratch.draft[place])?;
            }
        }
        Ok(())
    }

    /// What is left of a channel on a link of the draft without its dead messages. A message that is
    /// dead at the entries is so in all that follows them, and hence in their silent sets.
    #[inline]
    fn live(&mut self, link: Link, channel: u32) -> Result<u32, Stop> {
        let (layout, draft) = (&self.learner.layout, &self.scratch.draft);
        if channel == EMPTY || layout.drops(&self.learner.knowledge.tables, draft, link) {
            return Ok(EMPTY);
        }
        let [from, to] = [layout.wiring.sender(link), link.node].map(|node| draft[node as usize]);
        let key = [channel, link.port, from, to];
        if let Some(&live) = self.outlooks.live.get(&key).filter(|_| !self.has_third_parties()) {
            return Ok(live);
        }
        let (mut expander, mut rest) = (self.expander(), channel);
        let length = expander.knowledge.tables.queues.get(channel).length as usize;
        let mut messages = Vec::with_capacity(length);
        while rest != EMPTY {
            let queue = expander.knowledge.tables.queues.get(rest);
            messages
                .extend((!expander.is_dead(link, queue.head, MAX_CHAIN)?).then_some(queue.head));
            rest = queue.rest;
        }
        let queues = &mut self.learner.knowledge.tables.queues;
        let live = if messages.len() == length { channel } else { queues.of(messages) };
        self.outlooks.live.insert(key, live);
        Ok(live)
    }
}
