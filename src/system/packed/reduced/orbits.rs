//! The properties of a state that stands for its whole orbit.
//!
//! A user's condition may tell seats apart, so it is evaluated on every image of the state.

use super::super::conditions::Scene;
use super::super::step::Layout;
use super::images::Images;
use super::successors::Knowledge;
use crate::protocol::conduct::Misconduct;
use crate::protocol::{
    Claim, Identity, Kind, Mask, Observation, Reads, mask_of, mask_where, members,
};
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The most images in which aliases are tried.
const MAX_TESTED: usize = 1 << 16;

pub(crate) struct Judge {
    pub claims: Vec<Claim>,
    wanted: Mask,
    pub largest: Identity,
    /// The verdicts on each tuple of local states: where a run goes on, and where it ends.
    known: [Mutex<FxHashMap<Box<[u32]>, Observation>>; 2],
    /// Whether a condition has read the messages in flight, which the reductions do not keep.
    pub reads_messages: AtomicBool,
    /// Whether one has asked which links work, which the images of a state do not show.
    pub reads_outages: AtomicBool,
}

impl Judge {
    pub fn new(claims: &[Claim], wanted: Mask) -> Self {
        let (largest, known, reads_messages, reads_outages) = Default::default();
        Self { claims: claims.to_vec(), wanted, largest, known, reads_messages, reads_outages }
    }

    pub fn forget(&mut self) {
        self.known = Default::default();
    }

    /// The wanted properties on which some image of a state bears.
    pub fn judge(
        &self,
        knowledge: &Knowledge,
        layout: &Layout,
        words: &[u32],
        at_end: bool,
    ) -> Observation {
        let locals = &words[..layout.n];
        let Some(symmetry) = &knowledge.symmetry else {
            return self.whole(knowledge, layout, words, at_end, self.wanted);
        };
        let asks = |kind: Kind| {
            kind.has_condition() && !kind.is_deadline() && (at_end || !kind.is_at_end())
        };
        let conditions = self.wanted & mask_where(&self.claims, asks);
        let built_in = || self.whole(knowledge, layout, words, at_end, self.wanted & !conditions);
        if conditions == 0 {
            return built_in();
        }
        let mut seen = built_in();
        seen |= self.remembered(locals, at_end, || {
            let mut images = Images::of(symmetry, &knowledge.tables, layout, locals);
            #[cfg(test)]
            images.assert_whole();
            self.remembered(&images.image.clone(), at_end, || {
                let mut verdicts = Observation::default();
                // The meter that gives up here ends the search too.
                images.find(&mut |image| {
                    verdicts |= self.one(knowledge, image, at_end, conditions & !verdicts.flagged);
                    conditions & !verdicts.flagged == 0 || layout.meter.allows(0).is_err()
                });
                verdicts
            })
        });
        seen
    }

    fn remembered(
        &self,
        locals: &[u32],
        at_end: bool,
        judge: impl FnOnce() -> Observation,
    ) -> Observation {
        let known =
            || self.known[usize::from(at_end)].lock().expect("it is never held across a panic");
        let remembered = known().get(locals).copied();
        remembered.unwrap_or_else(|| {
            let verdicts = judge();
            known().insert(locals.into(), verdicts);
            verdicts
        })
    }

    /// Refuses a condition that tells equal values apart in an image of a state that was judged.
    pub fn test_images(
        &self,
        Knowledge { tables, symmetry, .. }: &Knowledge,
        layout: &Layout,
        conditions: Mask,
    ) -> Result<(), Misconduct> {
        let Some(symmetry) = symmetry.as_ref().filter(|_| tables.has_merged_states()) else {
            return Ok(());
        };
        let known = self
            .known
            .each_ref()
            .map(|known| known.lock().expect("it is never held across a panic"));
        let known = known.iter().flat_map(|known| known.keys());
        let (mut tuples, mut left, mut result) = (Vec::from_iter(known), MAX_TESTED, Ok(()));
        tuples.sort_unstable();
        tuples.into_iter().any(|locals| {
            Images::of(symmetry, tables, layout, locals).find(&mut |image| {
                left -= 1;
                result = members(conditions).try_for_each(|condition| {
                    tables.test_condition(condition, Scene::of(image)).map(drop)
                });
                result.is_err() || left == 0
            })
        });
        result
    }

    /// The swaps that lead from a state to an image of it on which `property` bears.
    pub fn swaps(
        &self,
        knowledge: &Knowledge,
        layout: &Layout,
        words: &[u32],
        at_end: bool,
        property: usize,
    ) -> Vec<usize> {
        let has_images = |_: &&_| !self.claims[property].kind.is_deadline();
        let Some(symmetry) = knowledge.symmetry.as_ref().filter(has_images) else {
            return Vec::new();
        };
        let bears = |image: &[u32]| self.one(knowledge, image, at_end, 1 << property).flagged != 0;
        let mut images = Images::of(symmetry, &knowledge.tables, layout, &words[..layout.n]);
        let is_found = !bears(&words[..layout.n])
            && images.find(&mut |image| bears(image) || layout.meter.allows(0).is_err());
        if is_found { images.path } else { Vec::new() }
    }

    /// Judges one state as it is.
    pub fn whole(
        &self,
        knowledge: &Knowledge,
        layout: &Layout,
        words: &[u32],
        at_end: bool,
        wanted: Mask,
    ) -> Observation {
        let holds = |property| knowledge.tables.holds(property, layout.n, words);
        self.observe(knowledge, &words[..layout.n], at_end, wanted, holds)
    }

    /// Judges a tuple of local states, with no message in flight and no link down.
    fn one(
        &self,
        knowledge: &Knowledge,
        locals: &[u32],
        at_end: bool,
        wanted: Mask,
    ) -> Observation {
        let holds = |property| knowledge.tables.holds_in(property, Scene::of(locals));
        self.observe(knowledge, locals, at_end, wanted, holds)
    }

    fn observe(
        &self,
        knowledge: &Knowledge,
        locals: &[u32],
        at_end: bool,
        wanted: Mask,
        holds: impl Fn(usize) -> (bool, Reads),
    ) -> Observation {
        let seen = knowledge.tables.census(locals, self.largest).observe(
            &self.claims,
            at_end,
            wanted,
            holds,
        );
        // At a true end no message is in flight. Other conditions also see the states before that one.
        if seen.read_messages != 0
            && seen.read_messages & !mask_where(&self.claims, Kind::is_at_end) != 0
        {
            self.reads_messages.store(true, Relaxed);
        }
        // Who serves does not depend on how the seats are numbered.
        if seen.read_outages != 0
            && seen.read_outages & !mask_of(&self.claims, Kind::LeaderInTime) != 0
        {
            self.reads_outages.store(true, Relaxed);
        }
        seen
    }
}
