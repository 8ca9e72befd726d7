//! The successors of a state, each rid of its dead messages and sorted.

use super::super::access::Access;
use super::super::channels::{EMPTY, Edit};
use super::super::enabled::EnabledMoves;
use super::super::step::{Layout, Stepper};
use super::super::tables::Tables;
use super::dead::{DeadMessages, LIVE};
use super::forecast::Forecasts;
use super::orbits::Judge;
use super::symmetry::{Colouring, Symmetry};
use crate::network::{Link, Move};
use crate::system::Stop;

/// The longest chain of replies that is followed. A circular one is longer.
pub(super) const MAX_CHAIN: u8 = 3;

/// All that a search has learned of the model.
pub(crate) struct Knowledge {
    pub tables: Tables,
    pub dead: Option<DeadMessages>,
    pub forecasts: Forecasts,
    pub symmetry: Option<Symmetry>,
    pub judge: Judge,
}

/// Memory that one thread uses for one state after another.
#[derive(Clone)]
pub(crate) struct Scratch {
    pub enabled: EnabledMoves,
    pub draft: Vec<u32>,
    pub colouring: Colouring,
}

pub(crate) struct Expander<'a> {
    pub layout: &'a Layout,
    pub knowledge: Access<'a, Knowledge>,
    pub scratch: &'a mut Scratch,
}

impl Expander<'_> {
    #[inline(always)]
    pub fn stepper(&mut self) -> Stepper<'_, Vec<u32>> {
        let tables = self.knowledge.part(|known| &known.tables, |known| &mut known.tables);
        Stepper { layout: self.layout, tables, draft: &mut self.scratch.draft }
    }

    /// Shows `visit` each move from a state, with its successor in the draft, and tells whether the
    /// state is an end. Moves that `is_taken` refuses are left out.
    pub fn expand(
        &mut self,
        words: &[u32],
        is_taken: impl Fn(&Tables, Move) -> bool,
        mut visit: impl FnMut(Move, &mut Scratch),
    ) -> Result<bool, Stop> {
        let is_still = self.scratch.enabled.list(&self.knowledge.tables, words);
        let (mut moves, mut done) = (std::mem::take(&mut self.scratch.enabled.moves), 0);
        let can_abort = self.knowledge.tables.environment(words).budget.can_abort();
        self.scratch.draft.copy_from_slice(words);
        while let Some(&step) = moves.get(done) {
            done += 1;
            if can_abort {
                self.stepper().aborts(step, &mut moves)?;
            }
            if !is_taken(&self.knowledge.tables, step) {
                continue;
            }
            self.stepper().apply(step)?;
            self.reduce(words)?;
            visit(step, self.scratch);
            self.scratch.draft.copy_from_slice(words);
        }
        self.scratch.enabled.moves = moves;
        Ok(is_still
            && !words[..self.layout.n].iter().any(|&local| self.knowledge.tables.is_beyond(local)))
    }

    /// Reduces the draft, given a reduced state that it was made from, or one without any word.
    pub fn reduce(&mut self, before: &[u32]) -> Result<(), Stop> {
        if self.knowledge.dead.is_some() {
            self.drop_dead(before)?;
        }
        if self.knowledge.symmetry.is_some() { self.sort() } else { Ok(()) }
    }

    /// A bit for each node whose local state differs from that `before`.
    #[inline]
    fn moved(&self, before: &[u32]) -> u64 {
        let nodes =
            (0..self.layout.n).filter(|&node| before.get(node) != Some(&self.scratch.draft[node]));
        nodes.map(|node| 1 << node).sum()
    }

    fn drop_dead(&mut self, before: &[u32]) -> Result<(), Stop> {
        let (layout, mut moved) = (self.layout, self.moved(before));
        if moved != 0 && self.knowledge.dead.as_ref().is_some_and(|dead| dead.has_third_parties) {
            moved = u64::MAX;
        }
        for (place, link) in (layout.n..).zip(layout.wiring.links()) {
            let mut rest = self.scratch.draft[place];
            let is_touched = || (moved >> link.node | moved >> layout.wiring.sender(link)) & 1 == 1;
            if rest == EMPTY || before.get(place) == Some(&rest) && !is_touched() {
                continue;
            }
            let mut position = 0;
            while rest != EMPTY {
                let queue = self.knowledge.tables.queues.get(rest);
                if self.is_dead(link, queue.head, MAX_CHAIN)? {
                    self.stepper().edit(link, Edit::Remove(position))?;
                } else {
                    position += 1;
                }
                rest = queue.rest;
            }
        }
        Ok(())
    }

    /// Whether a message can never change its receiver, and draws only replies that are dead too.
    pub fn is_dead(&mut self, link: Link, message: u32, chain: u8) -> Result<bool, Stop> {
        let (local, arrival) = (self.scratch.draft[link.node as usize], (link.port, message));
        let fate = match self.knowledge.dead.as_ref().and_then(|dead| dead.known(local, arrival)) {
            Some(fate) => fate,
            None => {
                let Knowledge { tables, dead, .. } = self.knowledge.exclusive()?;
                dead.as_mut().map_or(LIVE, |dead| dead.assume(tables, self.layout, local, arrival))
            }
        };
        if fate == LIVE {
            return Ok(false);
        }
        for at in 0.. {
            let Knowledge { tables, dead, .. } = &*self.knowledge;
            let Some(&(link, reply)) = dead.as_ref().and_then(|dead| dead.replies(fate).get(at))
            else {
                break;
            };
            if !self.layout.drops(tables, &self.scratch.draft, link)
                && (chain == 0 || !self.is_dead(link, reply, chain - 1)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn sort(&mut self) -> Result<(), Stop> {
        let Scratch { draft, colouring, .. } = self.scratch;
        if self
            .knowledge
            .symmetry
            .as_ref()
            .is_some_and(|learned| !learned.is_current(&self.knowledge.tables))
        {
            let Knowledge { tables, symmetry, .. } = self.knowledge.exclusive()?;
            symmetry.iter_mut().try_for_each(|learned| learned.learn(tables, self.layout))?;
        }
        self.knowledge
            .symmetry
            .iter()
            .for_each(|learned| learned.sort(&self.knowledge.tables, draft, colouring));
        self.permute()
    }

    /// Makes the swaps of the colouring in the draft.
    pub fn permute(&mut self) -> Result<(), Stop> {
        let Scratch { draft, colouring, .. } = self.scratch;
        for &swap in &colouring.swaps {
            while self
                .knowledge
                .symmetry
                .as_ref()
                .is_some_and(|learned| !learned.swaps[swap].permute(&self.knowledge.tables, draft))
            {
                let Knowledge { tables, symmetry, .. } = self.knowledge.exclusive()?;
                symmetry.iter_mut().for_each(|learned| learned.swaps[swap].prepare(tables, draft));
            }
        }
        Ok(())
    }
}
