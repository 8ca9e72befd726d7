//! The packed system without clocks under the learned reductions. It is for a breadth-first search.

use super::super::access::Access;
use super::super::walk::Act;
use super::batch::Batch;
use super::learner::{Image, Learner, Learning};
use super::share::Share;
use super::successors::{Expander, Scratch};
use crate::network::TimedMove;
use crate::protocol::{Mask, Observation};
use crate::shard::Shard;
use crate::system::{Edge, Space, Stop};

/// The successors of one state.
#[derive(Default)]
struct Expansion {
    /// Each with whether its successor has no number yet.
    edges: Vec<(Edge, bool)>,
    /// The words of those successors.
    words: Vec<u32>,
    at_end: bool,
}

pub(crate) struct ReducedActors<'a> {
    learner: Learner<'a>,
    share: Share,
    batch: Batch<Expansion>,
}

impl<'a> ReducedActors<'a> {
    /// With a `shard`, the budget must be finite.
    pub fn new(learner: Learner<'a>, shard: Shard) -> Self {
        Self { share: Share::new(shard, learner.scenario), learner, batch: Batch::default() }
    }

    fn expander<'s>(&'s mut self, scratch: &'s mut Scratch) -> Expander<'s> {
        let Learner { layout, knowledge, .. } = &mut self.learner;
        Expander { layout, knowledge: Access::Exclusive(knowledge), scratch }
    }

    /// A real run along a path, to some `image` of its last state.
    pub fn realise(&mut self, path: &[(u32, usize)], image: Image) -> Option<Vec<TimedMove>> {
        let (draft, share) = (self.learner.start.clone(), self.share);
        let mut last = Scratch { draft, ..self.learner.scratch() };
        self.expander(&mut last).reduce(&[]).ok()?;
        let mut acts = Vec::new();
        for &(state, edge) in path {
            let (words, mut count, mut taken) = (self.learner.store.get(state).to_vec(), 0.., None);
            let visit = |step, scratch: &mut Scratch| {
                if count.next() == Some(edge) {
                    taken = Some((step, scratch.clone()));
                }
            };
            self.expander(&mut last)
                .expand(&words, |tables, step| share.takes(tables, &words, step), visit)
                .ok()?;
            let step;
            (step, last) = taken?;
            acts.push(Act::of(&self.learner.knowledge.tables, &self.learner.layout, &words, step));
            self.learner.rename(&mut acts, &last.colouring.swaps);
        }
        self.learner.finish(acts, &last.draft, image)
    }
}

impl<'a> Learning<'a> for ReducedActors<'a> {
    fn learner(&mut self) -> &mut Learner<'a> {
        &mut self.learner
    }

    fn begin(&mut self) -> Result<(), Stop> {
        self.learner.begin();
        self.batch = Batch::default();
        let mut scratch = Scratch { draft: self.learner.start.clone(), ..self.learner.scratch() };
        self.expander(&mut scratch).reduce(&[])?;
        self.learner.keep(&scratch.draft);
        Ok(())
    }
}

impl Space for ReducedActors<'_> {
    /// A state, and the index of the edge taken from it: see [`Self::realise`].
    type Move = (u32, usize);

    fn size(&self) -> usize {
        self.learner.store.size()
    }

    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        let (place, share) = ((state, self.size()), self.share);
        let expansion =
            self.batch.take(&mut self.learner, place, |mut expander, store, state| {
                let (words, mut expansion) = (store.get(state), Expansion::default());
                let visit = |step, Scratch { draft, .. }: &mut Scratch| {
                    let known = store.find(draft, store.sum(draft));
                    expansion.edges.push((Edge::of(step, known.unwrap_or(0)), known.is_none()));
                    expansion.words.extend_from_slice(if known.is_none() { draft } else { &[] });
                };
                let at_end = expander.expand(
                    words,
                    |tables, step| share.takes(tables, words, step),
                    visit,
                )?;
                let Expander { layout, knowledge, .. } = &expander;
                if knowledge.symmetry.is_some() {
                    // The judge remembers, so this is where the threads share its work.
                    knowledge.judge.judge(knowledge, layout, words, at_end);
                }
                Ok(Expansion { at_end, ..expansion })
            })?;
        let mut successors = expansion.words.chunks(self.learner.layout.width());
        for (mut edge, is_new) in expansion.edges {
            if is_new {
                edge.to =
                    self.learner.keep(successors.next().expect("each new successor has its words"));
            }
            edges.push(edge);
        }
        self.learner.layout.meter.allows(self.size())?;
        Ok(expansion.at_end)
    }

    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation {
        self.learner.judge(self.learner.store.get(state), at_end).only(wanted)
    }

    fn is_beyond(&self, state: u32) -> bool {
        self.learner.is_beyond(self.learner.store.get(state))
    }

    fn longest_channel(&self, state: u32) -> usize {
        let Learner { knowledge, layout, store, .. } = &self.learner;
        knowledge.tables.longest(layout.channels(store.get(state)))
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<(u32, usize)> {
        path.to_vec()
    }

    fn boundary(&self) -> Option<String> {
        self.learner.boundary.clone()
    }
}
