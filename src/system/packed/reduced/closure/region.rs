//! A node's **region**: all that it can come to from its entry, by itself, with the messages that
//! have been sent to it so far, and without spending any budget.

use super::Closure;
use super::moves::{LocalMove, OWN};
use crate::components::strong_components;
use crate::network::Link;
use crate::system::Stop;
use std::ops::Range;

/// A larger region is taken to have no end, as that of a counter without a boundary has none. The
/// search then gives way to one that takes a step at a time, and so finds any violation at last.
const MAX_LOCALS: usize = 1 << 16;

const ABSENT: u32 = u32::MAX;

/// A move between two members of a region, each given by its index.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: u32,
    pub to: u32,
    pub step: LocalMove,
    /// The number of that move.
    pub number: u32,
    pub needs_message: bool,
}

/// One region at a time.
#[derive(Default)]
pub(super) struct Region {
    /// The local states, of which the entry is first. One that only a move with a cost leads to is
    /// here too, but has no arcs.
    pub members: Vec<u32>,
    /// Those of one member stand together.
    pub arcs: Vec<Arc>,
    /// By member, the number of its strongly connected component. No free arc leads to a higher one.
    pub components: Vec<u32>,
    /// By member, where its arcs stand, once it has been reached for free.
    spans: Vec<Option<Range<usize>>>,
    /// By local state, its index.
    indices: Vec<u32>,
}

impl Region {
    /// The indices of a member's arcs.
    #[inline]
    pub fn arcs_of(&self, member: u32) -> Range<usize> {
        self.spans[member as usize].clone().unwrap_or_default()
    }

    /// Whether the node can take an arc for free, and then come back to its entry.
    #[inline]
    pub fn is_reversible(&self, arc: &Arc) -> bool {
        arc.step.is_free() && self.components[arc.to as usize] == self.components[0]
    }

    /// The strongly connected components under the arcs that are `usable`.
    pub fn components_by(&self, usable: impl Fn(&Arc) -> bool) -> Vec<u32> {
        let arcs = |member| self.arcs[self.arcs_of(member)].iter().filter(|arc| usable(arc));
        strong_components(self.members.len(), |member| arcs(member).map(|arc| arc.to))
    }

    /// Marks all that can be reached from a member by the arcs whose indices are `usable`, and
    /// returns those that had no mark before.
    pub fn flood(
        &self,
        first: u32,
        marks: &mut [bool],
        usable: impl Fn(usize) -> bool,
    ) -> Vec<u32> {
        let mut mark = |member: &u32| !std::mem::replace(&mut marks[*member as usize], true);
        let (mut reached, mut done) = (Vec::from_iter(Some(first).filter(&mut mark)), 0);
        while let Some(&member) = reached.get(done) {
            done += 1;
            let arcs = self.arcs_of(member).filter(|&arc| usable(arc));
            reached.extend(arcs.map(|arc| self.arcs[arc].to).filter(&mut mark));
        }
        reached
    }

    /// A shortest path between two members, by `usable` arcs.
    pub fn path(&self, from: u32, to: u32, usable: impl Fn(&Arc) -> bool) -> Option<Vec<Arc>> {
        let (mut reached_by, mut queue) = (vec![None; self.members.len()], vec![from]);
        let mut done = 0;
        while from != to && reached_by[to as usize].is_none() {
            for arc in self.arcs[self.arcs_of(*queue.get(done)?)].iter().filter(|arc| usable(arc)) {
                if arc.to != from && reached_by[arc.to as usize].is_none() {
                    reached_by[arc.to as usize] = Some(*arc);
                    queue.push(arc.to);
                }
            }
            done += 1;
        }
        let before = |arc: &Arc| reached_by[arc.from as usize];
        let mut path = Vec::from_iter(std::iter::successors(reached_by[to as usize], before));
        path.reverse();
        Some(path)
    }

    /// The index of a local state, which is a new one if it had none.
    #[inline]
    pub fn index(&mut self, local: u32) -> u32 {
        if self.indices.len() <= local as usize {
            self.indices.resize(local as usize + 1, ABSENT);
        }
        if self.indices[local as usize] == ABSENT {
            self.indices[local as usize] = self.members.len() as u32;
            self.members.push(local);
            self.spans.push(None);
        }
        self.indices[local as usize]
    }
}

impl Closure<'_> {
    /// Makes [`Self::region`] that of a node in the draft.
    pub(super) fn explore(&mut self, node: u32) -> Result<(), Stop> {
        let Self { learner, bundles, moves, region, scratch, .. } = self;
        let mut slots = vec![OWN];
        for port in 0..learner.layout.ports as u32 {
            let channel = scratch.draft[learner.layout.place(Link { node, port })];
            let messages = learner.knowledge.tables.queues.contents(channel);
            slots.extend(messages.map(|message| moves.slot(node, (port, message))));
        }
        region.members.drain(..).for_each(|local| region.indices[local as usize] = ABSENT);
        region.spans.clear();
        region.arcs.clear();
        let (mut queue, mut done) = (vec![region.index(scratch.draft[node as usize])], 0);
        while let Some(&from) = queue.get(done) {
            done += 1;
            learner.layout.meter.allows(0)?;
            if done > MAX_LOCALS {
                return Err(Stop::Irreducible);
            }
            let (local, first) = (region.members[from as usize], region.arcs.len());
            region.spans[from as usize] = Some(0..0);
            for &slot in &slots {
                for number in moves.of(learner, bundles, (local, slot))? {
                    let step = moves.get(number);
                    let to = region.index(step.to);
                    region.arcs.push(Arc { from, to, step, number, needs_message: slot != OWN });
                    if step.is_free() && region.spans[to as usize].is_none() {
                        region.spans[to as usize] = Some(0..0);
                        queue.push(to);
                    }
                }
            }
            region.spans[from as usize] = Some(first..region.arcs.len());
        }
        region.components = region.components_by(|arc| arc.step.is_free());
        Ok(())
    }
}
