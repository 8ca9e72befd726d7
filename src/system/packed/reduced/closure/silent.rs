//! A node's **silent set**, which is all that it reaches from its entry by silent moves, and its
//! **exits**: the moves from there that send something new or spend some budget.
//!
//! Where the boundary ends a run, a move past it is no exit, as nothing follows it. The local state
//! that it leads to is still judged, with the silent sets of the others, who could have moved before.

use super::Closure;
use super::bundles::{Bundle, NOTHING};
use super::conditions::Set;
use super::region::Arc;
use crate::system::Stop;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

#[derive(Clone, Copy)]
pub(super) struct Exit {
    /// The local state that it is taken in, and the number of the move.
    pub from: u32,
    pub number: u32,
    /// What it sends that is new.
    pub news: Bundle,
}

pub(super) struct SilentSet {
    /// The local states in which the run goes on, and those in which it has ended.
    pub going: Set,
    pub ended: Option<Set>,
    /// Of all those that lie beyond a boundary, one with the least.
    pub least_beyond: Option<u32>,
    pub exits: Box<[Exit]>,
}

#[derive(Default)]
pub(super) struct SilentSets {
    all: Vec<SilentSet>,
    /// By the region, the messages of it that are new, and the budget.
    numbers: FxHashMap<(u32, Bundle, u32), u32>,
}

impl SilentSets {
    pub fn get(&self, number: u32) -> &SilentSet {
        &self.all[number as usize]
    }
}

impl Closure<'_> {
    /// The number of the silent set of a node in the draft.
    pub(super) fn silent_set(&mut self, node: u32) -> Result<u32, Stop> {
        let outlook = self.outlook(node)?;
        let news = self.news(outlook.possible)?;
        let key = (outlook.number, news, self.scratch.draft[self.learner.layout.width() - 1]);
        if let Some(&number) = self.silent_sets.numbers.get(&key) {
            return Ok(number);
        }
        self.explore(node)?;
        let (set, number) = (self.silent_set_of_region(news), self.silent_sets.all.len() as u32);
        self.silent_sets.all.push(set);
        self.silent_sets.numbers.insert(key, number);
        Ok(number)
    }

    /// Whether the draft has the budget for an arc.
    pub(super) fn affords(&self, arc: &Arc) -> bool {
        let budget = self.learner.knowledge.tables.environment(&self.scratch.draft).budget;
        self.moves.spend(budget, arc.step).is_some()
    }

    fn silent_set_of_region(&mut self, all_news: Bundle) -> SilentSet {
        let queues = &mut self.learner.knowledge.tables.queues;
        let new_part = |arc: &Arc| self.bundles.intersection(queues, arc.step.sends, all_news);
        let news = Vec::from_iter(self.region.arcs.iter().map(new_part));
        let (region, tables) = (&self.region, &self.learner.knowledge.tables);
        let arcs = &region.arcs;
        let is_silent = |arc: usize| arcs[arc].step.is_free() && news[arc] == NOTHING;
        let mut marks = vec![false; region.members.len()];
        let going = region.flood(0, &mut marks, |arc| is_silent(arc) && !arcs[arc].step.ends_run);
        let (mut ended, mut exits) = (Vec::new(), Vec::new());
        for arc in going.iter().flat_map(|&member| region.arcs_of(member)) {
            if arcs[arc].step.ends_run {
                ended.extend(self.affords(&arcs[arc]).then_some(arcs[arc].step.to));
            } else if !is_silent(arc) && self.affords(&arcs[arc]) {
                exits.push(arc);
            }
        }
        // Of two exits with one cost and the same news, one is needless if the node can go on
        // silently from the other to where it leads. So those that lead to the top come first.
        let kind = |&arc: &usize| (arcs[arc].step.cost, news[arc]);
        exits.sort_by_key(|arc| (kind(arc), Reverse(region.components[arcs[*arc].to as usize])));
        let mut needed = Vec::new();
        for alike in exits.chunk_by(|a, b| kind(a) == kind(b)) {
            let sent = news[alike[0]];
            let follows =
                |arc: usize| is_silent(arc) || arcs[arc].step.is_free() && news[arc] == sent;
            marks.fill(false);
            for &Arc { from, to, number, .. } in alike.iter().map(|&arc| &arcs[arc]) {
                if !marks[to as usize] {
                    region.flood(to, &mut marks, |arc| alike.len() > 1 && follows(arc));
                    needed.push(Exit { from: region.members[from as usize], number, news: sent });
                }
            }
        }
        let going = Vec::from_iter(going.iter().map(|&member| region.members[member as usize]));
        let beyond = going.iter().chain(&ended).copied().filter(|&local| tables.is_beyond(local));
        SilentSet {
            least_beyond: beyond.min_by_key(|&local| &tables.local(local).status.beyond),
            going: self.products.set_of(going),
            ended: (!ended.is_empty()).then(|| self.products.set_of(ended)),
            exits: needed.into(),
        }
    }
}
