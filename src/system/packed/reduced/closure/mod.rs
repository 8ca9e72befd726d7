//! The search of an unreliable network, in which one state stands for a product of local states.
//!
//! A message that has been sent may arrive any number of times or never, so the set of sent
//! messages only grows, and more of them take no run away. A move is **silent** if it spends no
//! budget, and all that it sends has been sent before or is dead. No other node can tell that it
//! was made, and it stays possible whatever the others do.
//!
//! A state therefore has one **entry** for each node, and stands for every combination of the local
//! states that the nodes reach silently from their entries. Each of those combinations is reached by
//! a real run. In the other direction, by induction on its length, every real run ends in a
//! combination that some state stands for, with no more messages and no more budget than that state
//! has: a silent move stays within the state, and any other move is one of its exits.
//!
//! | file | its part |
//! | --- | --- |
//! | `moves.rs`, `region.rs` | What one node can do by itself. |
//! | `silent.rs` | Its silent set, and the exits from that. Only exits are branched on. |
//! | `reversible.rs` | Moves that the node can undo are made at once. |
//! | `subsumption.rs` | A state is dropped if another can do all that it can. |
//! | `conditions.rs` | Properties are judged on the product, as far as they read it. |
//! | `runs.rs` | A real run to a combination that was flagged. |

mod bundles;
mod conditions;
mod moves;
mod region;
mod reversible;
mod runs;
mod silent;
mod subsumption;

use super::super::access::Access;
use super::super::tables::Tables;
use super::super::walk::Act;
use super::learner::{Learner, Learning};
use super::successors::{Expander, Knowledge, Scratch};
use crate::network::{Budget, Environment};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Mask, Observation};
use crate::system::{Edge, Label, Space, Stop};
use bundles::Bundles;
use conditions::Products;
use moves::LocalMoves;
use region::Region;
use reversible::Outlooks;
use silent::{Exit, SilentSets};
use std::sync::atomic::Ordering::Relaxed;
use subsumption::Maximal;

/// What happens when a node passes the model's boundary.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Beyond {
    /// The run ends, as it does under `--unreliable`.
    EndsRun,
    /// That node halts and the others go on, as they do on every other network.
    HaltsNode,
}

pub(crate) struct Closure<'a> {
    learner: Learner<'a>,
    wanted: Mask,
    /// Its draft is the state that is being looked at, or built.
    scratch: Scratch,
    bundles: Bundles,
    moves: LocalMoves,
    region: Region,
    outlooks: Outlooks,
    silent_sets: SilentSets,
    maximal: Maximal,
    products: Products,
    /// For each state but the first, its parent and the exit that was taken from that.
    origins: Vec<(u32, Exit)>,
    /// What the state that was expanded last has shown.
    seen: Observation,
}

/// The last word of a state that has this budget left.
fn number_of(tables: &mut Tables, budget: Budget) -> u32 {
    tables.environments.insert_full(Environment { budget, outages: Vec::new() }).0 as u32
}

impl<'a> Closure<'a> {
    /// The learner's scenario must be unreliable, without clocks, and without faults on links. The
    /// search gives up once it has judged `max_judged` combinations of local states.
    pub fn new(learner: Learner<'a>, wanted: Mask, beyond: Beyond, max_judged: u64) -> Self {
        Self {
            wanted,
            scratch: learner.scratch(),
            bundles: Bundles::new(),
            moves: LocalMoves::new(&learner.layout, beyond),
            region: Region::default(),
            outlooks: Outlooks::new(&learner.layout),
            silent_sets: SilentSets::default(),
            maximal: Maximal::default(),
            products: Products::new(max_judged),
            origins: Vec::new(),
            seen: Observation::default(),
            learner,
        }
    }

    /// Refuses a model whose `conditions` tell equal values apart in what they were shown.
    pub fn test_conditions(&self, conditions: Mask) -> Result<(), Misconduct> {
        self.products.test(&self.learner, conditions)
    }

    /// Begins a search with only some of the faults, and with all that is known of the handlers.
    pub fn begin_with(&mut self, budget: Budget) -> Result<(), Stop> {
        let Learner { layout, knowledge, start, .. } = &mut self.learner;
        start[layout.width() - 1] = number_of(&mut knowledge.tables, budget);
        self.moves = LocalMoves::new(layout, self.moves.beyond);
        (self.outlooks, self.silent_sets) = (Outlooks::new(layout), SilentSets::default());
        self.begin()
    }

    fn expander(&mut self) -> Expander<'_> {
        let Learner { layout, knowledge, .. } = &mut self.learner;
        Expander { layout, knowledge: Access::Exclusive(knowledge), scratch: &mut self.scratch }
    }

    /// Makes the draft the first state. This and the next add the moves that they make to any `acts`.
    fn start(&mut self, acts: &mut Option<Vec<Act>>) -> Result<(), Stop> {
        self.scratch.draft.clone_from(&self.learner.start);
        // Such a start has no moves, or none that `LocalMoves` could list.
        if self.learner.is_beyond(&self.scratch.draft) {
            return Err(Stop::Irreducible);
        }
        let all = (1 << self.learner.layout.n) - 1;
        self.drop_dead(all)?;
        self.make_reversible_moves(all, acts)?;
        self.sort(acts)
    }

    /// Takes an exit from the draft.
    fn take(&mut self, exit: Exit, acts: &mut Option<Vec<Act>>) -> Result<(), Stop> {
        let (step, tables) = (self.moves.get(exit.number), &mut self.learner.knowledge.tables);
        let (node, draft) = (tables.local(step.to).seat.index, &mut self.scratch.draft);
        draft[node as usize] = step.to;
        if !step.is_free() {
            let budget = self.moves.spend(tables.environment(draft).budget, step);
            let budget = budget.expect("only affordable exits are listed");
            draft[self.learner.layout.width() - 1] = number_of(tables, budget);
        }
        self.drop_dead(1 << node)?;
        let receivers = self.send(exit.news)?;
        self.make_reversible_moves(receivers | 1 << node, acts)?;
        self.sort(acts)
    }

    /// Sorts the draft by all that it holds, and then by its entries, which keeps that order among
    /// equal entries. States that differ in their messages alone thus get the same entries.
    fn sort(&mut self, acts: &mut Option<Vec<Act>>) -> Result<(), Stop> {
        if self.learner.knowledge.symmetry.is_none() {
            return Ok(());
        }
        self.scratch.colouring.ties.clear();
        self.expander().sort()?;
        self.rename(acts);
        let (Learner { layout, knowledge, .. }, Scratch { draft, colouring, .. }) =
            (&self.learner, &mut self.scratch);
        let Knowledge { tables, symmetry, .. } = knowledge;
        colouring.ties.resize(layout.n, 0);
        for (link, &channel) in layout.wiring.links().zip(layout.channels(draft)) {
            let messages = i64::from(tables.queues.get(channel).length);
            colouring.ties[link.node as usize] += messages;
            colouring.ties[layout.wiring.sender(link) as usize] += messages;
        }
        let mut entries = draft[..layout.n].to_vec();
        entries.resize(layout.width(), 0);
        symmetry.iter().for_each(|symmetry| symmetry.sort(tables, &entries, colouring));
        self.expander().permute()?;
        self.rename(acts);
        Ok(())
    }

    fn rename(&self, acts: &mut Option<Vec<Act>>) {
        if let Some(acts) = acts {
            self.learner.rename(acts, &self.scratch.colouring.swaps);
        }
    }
}

impl<'a> Learning<'a> for Closure<'a> {
    fn learner(&mut self) -> &mut Learner<'a> {
        &mut self.learner
    }

    fn begin(&mut self) -> Result<(), Stop> {
        self.learner.begin();
        self.outlooks.forget_assumptions();
        self.maximal.reset(self.learner.layout.n);
        self.products.begin(self.wanted, self.learner.layout.n);
        self.origins.clear();
        self.start(&mut None)?;
        self.maximal.keep(&mut self.learner, &self.scratch.draft);
        Ok(())
    }
}

impl Space for Closure<'_> {
    /// A run is made by [`Self::realise`], which needs only the property.
    type Move = ();

    fn size(&self) -> usize {
        self.learner.store.size()
    }

    /// Only the edges to new states are listed.
    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        self.seen = Observation::default();
        if self.maximal.is_subsumed(state) {
            return Ok(false);
        }
        self.learner.review(self.size())?;
        let words = self.learner.store.get(state).to_vec();
        self.scratch.draft.copy_from_slice(&words);
        let nodes = 0..self.learner.layout.n as u32;
        let numbers = nodes.map(|node| self.silent_set(node)).collect::<Result<Vec<_>, _>>()?;
        let sets = Vec::from_iter(numbers.iter().map(|&number| self.silent_sets.get(number)));
        for beyond in sets.iter().filter_map(|set| set.least_beyond) {
            self.learner.knowledge.tables.note_boundary(beyond, &mut self.learner.boundary);
        }
        self.seen = self.products.judge(&self.learner, state, &sets)?;
        if self.seen.read_messages != 0 {
            self.learner.knowledge.judge.reads_messages.store(true, Relaxed);
            return Err(Stop::Irreducible);
        }
        for exit in Vec::from_iter(sets.iter().flat_map(|set| &set.exits).copied()) {
            self.scratch.draft.copy_from_slice(&words);
            self.take(exit, &mut None)?;
            if let Some(to) = self.maximal.keep(&mut self.learner, &self.scratch.draft) {
                self.origins.push((state, exit));
                edges.push(Edge { to, opens: true, weight: Label::Plain });
            }
        }
        // A limit must not lose what this state has shown, and will stop the next.
        if self.seen.flagged == 0 {
            self.learner.layout.meter.allows(self.size())?;
        }
        Ok(false)
    }

    /// The state must be the one that was expanded last.
    fn judge(&self, _: u32, _: bool, wanted: Mask) -> Observation {
        self.seen.only(wanted)
    }

    fn route(&mut self, _: &[(u32, usize)]) -> Vec<()> {
        Vec::new()
    }

    fn boundary(&self) -> Option<String> {
        self.learner.boundary.clone()
    }
}
