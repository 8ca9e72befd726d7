//! Judges the properties on a product of silent sets, and on its images under the symmetry.
//!
//! Most conditions read only the nodes that lead, and the built-in properties read only those and the
//! ones that have panicked. A condition is a function of what it reads, so while it reads no other
//! node, one local state can stand in for all the others of its node. The first time that it does
//! read one, that seat and those that are interchangeable with it are **opened**, and are tried in
//! full from then on.
//!
//! Conditions are only ever shown combinations that a real run reaches.

use super::super::super::conditions::Scene;
use super::super::super::store::Store;
use super::super::super::tables::Tables;
use super::super::learner::Learner;
use super::super::transposition::Transposition;
use super::silent::SilentSet;
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Kind, Mask, Observation, Role, mask_where, members};
use crate::system::Stop;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::Cell;
use std::collections::VecDeque;

/// The number of a set of local states of one node.
pub(super) type Set = u32;

/// In a set, this stands for all the local states that neither lead nor have panicked.
const UNREAD: u32 = u32::MAX;

/// The most combinations that are remembered as judged. Forgetting them costs time alone.
const MAX_REMEMBERED: usize = 1 << 23;

/// The most combinations in which aliases are tried.
const MAX_TESTED: usize = 1 << 18;

/// Where a property was flagged.
#[derive(Clone)]
pub(super) struct Flag {
    pub state: u32,
    /// A combination that the state stands for.
    pub locals: Vec<u32>,
    /// The swaps that lead from that to the image in which it was flagged.
    pub swaps: Vec<usize>,
}

/// An image of a product of sets.
#[derive(Clone)]
struct Product {
    state: u32,
    sets: Vec<Set>,
    /// By seat, a member of its set that is shown for [`UNREAD`].
    stand_ins: Vec<u32>,
    swaps: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Products {
    /// Each is sorted.
    sets: IndexSet<Vec<u32>, FxBuildHasher>,
    /// A set with [`UNREAD`] in place of those members, and one of them.
    narrowed: FxHashMap<Set, (Set, u32)>,
    images: FxHashMap<(usize, Set), Set>,
    /// The wanted properties that have not been flagged.
    unflagged: Mask,
    pub flags: FxHashMap<usize, Flag>,
    /// A bit for each seat that has been opened.
    opened: u64,
    /// The products that have been judged.
    judged: Store,
    /// The combinations that have been judged, as a tree: each prefix is a shorter one and a member.
    prefixes: IndexSet<(u32, u32), FxBuildHasher>,
    /// Each prefix, with the sets after it whose whole product has been judged with it.
    completed: FxHashSet<(u32, u32)>,
    suffixes: IndexSet<(Set, u32), FxBuildHasher>,
    /// The first combinations that were judged, end to end.
    tested: Vec<u32>,
    /// How many more may be judged.
    left: u64,
    seen: Observation,
}

/// The empty prefix or suffix.
const ROOT: u32 = u32::MAX;

impl Products {
    pub fn new(max_judged: u64) -> Self {
        Self { left: max_judged, ..Self::default() }
    }

    pub fn begin(&mut self, wanted: Mask, n: usize) {
        (self.unflagged, self.opened) = (wanted, 0);
        self.flags.clear();
        self.images.clear();
        self.tested.clear();
        self.forget(n);
    }

    fn forget(&mut self, n: usize) {
        self.judged.reset(n);
        self.prefixes.clear();
        self.completed.clear();
        self.suffixes.clear();
    }

    pub fn set_of(&mut self, mut locals: Vec<u32>) -> Set {
        locals.sort_unstable();
        locals.dedup();
        self.sets.insert_full(locals).0 as Set
    }

    /// What a state with these silent sets shows that no state before it has.
    pub fn judge(
        &mut self,
        learner: &Learner,
        state: u32,
        sets: &[&SilentSet],
    ) -> Result<Observation, Stop> {
        self.seen = Observation::default();
        let going = Vec::from_iter(sets.iter().map(|set| set.going));
        // A run ends with the first node that passes the boundary, so no combination has two.
        let ended = sets.iter().enumerate().filter_map(|(seat, set)| {
            let mut product = going.clone();
            product[seat] = set.ended?;
            Some(product)
        });
        for product in std::iter::once(going.clone()).chain(ended) {
            while !self.judge_images(learner, state, &product)? {
                self.forget(sets.len());
            }
        }
        // What was opened may have been for the sake of a property that is now settled.
        if self.seen.flagged != 0 || self.prefixes.len() + self.completed.len() > MAX_REMEMBERED {
            self.opened = 0;
            self.forget(sets.len());
        }
        Ok(self.seen)
    }

    /// Judges a product and its images. This and the next two give `false` if they opened a seat,
    /// and must start again.
    fn judge_images(&mut self, learner: &Learner, state: u32, sets: &[Set]) -> Result<bool, Stop> {
        let knowledge = &learner.knowledge;
        let (sets, stand_ins) =
            (0..).zip(sets).map(|(seat, &set)| self.narrow(&knowledge.tables, seat, set)).unzip();
        // Built-in properties cannot tell interchangeable seats apart.
        let has_conditions =
            self.unflagged & mask_where(&knowledge.judge.claims, Kind::has_condition) != 0;
        let symmetry = knowledge.symmetry.as_ref().filter(|_| has_conditions);
        let swaps = symmetry.map_or(&[][..], |symmetry| &symmetry.swaps);
        let mut queue = VecDeque::from([Product { state, sets, stand_ins, swaps: Vec::new() }]);
        while let Some(product) = queue.pop_front() {
            let known = self.judged.size();
            if (self.judged.insert(&product.sets, self.judged.sum(&product.sets)) as usize) < known
            {
                continue;
            }
            let mut suffixes = vec![ROOT; product.sets.len() + 1];
            for (seat, &set) in product.sets.iter().enumerate().rev() {
                suffixes[seat] = self.suffixes.insert_full((set, suffixes[seat + 1])).0 as u32;
            }
            if !self.judge_after(learner, (&product, &suffixes), ROOT, &mut Vec::new())? {
                return Ok(false);
            }
            queue.extend(swaps.iter().enumerate().map(|swap| self.image(&product, swap)));
        }
        Ok(true)
    }

    /// Judges the combinations of a product that begin with the `chosen` members, which are a `prefix`.
    fn judge_after(
        &mut self,
        learner: &Learner,
        (product, suffixes): (&Product, &[u32]),
        prefix: u32,
        chosen: &mut Vec<u32>,
    ) -> Result<bool, Stop> {
        if self.unflagged == 0 || !self.completed.insert((prefix, suffixes[chosen.len()])) {
            return Ok(true);
        }
        let set = product.sets[chosen.len()] as usize;
        for index in 0..self.sets[set].len() {
            let member = self.sets[set][index];
            let (longer, is_new) = self.prefixes.insert_full((prefix, member));
            chosen.push(member);
            let goes_on = match chosen.len() == product.sets.len() {
                true => !is_new || self.judge_one(learner, product, chosen)?,
                false => self.judge_after(learner, (product, suffixes), longer as u32, chosen)?,
            };
            chosen.pop();
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn judge_one(
        &mut self,
        learner: &Learner,
        product: &Product,
        chosen: &[u32],
    ) -> Result<bool, Stop> {
        let (knowledge, nodes_read) = (&learner.knowledge, Cell::new(0));
        learner.layout.meter.allows(0)?;
        self.left = self.left.checked_sub(1).ok_or(Stop::Irreducible)?;
        let shown = |(&member, &stand_in): (&u32, &u32)| {
            if member == UNREAD { stand_in } else { member }
        };
        let mut locals = Vec::from_iter(chosen.iter().zip(&product.stand_ins).map(shown));
        let holds = |property| {
            let (holds, reads) = knowledge.tables.holds_in(property, Scene::of(&locals));
            nodes_read.set(nodes_read.get() | reads.nodes);
            (holds, reads)
        };
        let census = knowledge.tables.census(&locals, knowledge.judge.largest);
        let seen = census.observe(&knowledge.judge.claims, false, self.unflagged, holds);
        self.seen |= seen;
        if self.tested.len() < MAX_TESTED * locals.len() {
            self.tested.extend(&locals);
        }
        if seen.flagged != 0 {
            if let Some(symmetry) = &knowledge.symmetry {
                product
                    .swaps
                    .iter()
                    .rev()
                    .for_each(|&swap| symmetry.swaps[swap].permute_locals(&mut locals));
            }
            let flag = Flag { state: product.state, locals, swaps: product.swaps.clone() };
            self.flags.extend(members(seen.flagged).map(|property| (property, flag.clone())));
            self.unflagged &= !seen.flagged;
        }
        let hidden = (0..chosen.len()).filter(|&seat| chosen[seat] == UNREAD);
        let opened = nodes_read.get() & hidden.map(|seat| 1 << seat).sum::<u64>();
        self.opened |= opened;
        for class in
            knowledge.symmetry.iter().filter(|_| opened != 0).flat_map(|symmetry| &symmetry.classes)
        {
            let seats: u64 = class.iter().map(|seat| 1 << seat).sum();
            self.opened |= if opened & seats == 0 { 0 } else { seats };
        }
        Ok(opened == 0)
    }

    /// What is tried of a set in a seat, and its stand-in.
    fn narrow(&mut self, tables: &Tables, seat: u32, set: Set) -> (Set, u32) {
        let locals = &self.sets[set as usize];
        if self.opened >> seat & 1 == 1 {
            return (set, locals[0]);
        } else if let Some(&known) = self.narrowed.get(&set) {
            return known;
        }
        let is_read = |local: u32| {
            let status = &tables.local(local).status;
            status.role == Role::Leader || status.panic.is_some()
        };
        let stand_in = locals.iter().copied().find(|&local| !is_read(local)).unwrap_or(locals[0]);
        let narrow =
            locals.iter().map(|&local| if is_read(local) { local } else { UNREAD }).collect();
        let narrow = self.set_of(narrow);
        self.narrowed.insert(set, (narrow, stand_in));
        (narrow, stand_in)
    }

    /// A swap keeps roles and panics, so it maps the unread local states to each other.
    fn image(&mut self, product: &Product, (number, swap): (usize, &Transposition)) -> Product {
        let mut image = product.clone();
        for set in &mut image.sets {
            if !self.images.contains_key(&(number, *set)) {
                let image_of =
                    |&local: &u32| if local == UNREAD { local } else { swap.locals.of(local) };
                let swapped = self.sets[*set as usize].iter().map(image_of).collect();
                let swapped = self.set_of(swapped);
                self.images.insert((number, *set), swapped);
            }
            *set = self.images[&(number, *set)];
        }
        image.sets.swap(swap.seats.0 as usize, swap.seats.1 as usize);
        swap.permute_locals(&mut image.stand_ins);
        image.swaps.push(number);
        image
    }

    /// Refuses one of the `conditions` that tells equal values apart in a combination that was judged.
    pub fn test(&self, learner: &Learner, conditions: Mask) -> Result<(), Misconduct> {
        let tables = &learner.knowledge.tables;
        let mut tested =
            self.tested.chunks(learner.layout.n).filter(|_| tables.has_merged_states());
        tested.try_for_each(|locals| {
            members(conditions).try_for_each(|property| {
                tables.test_condition(property, Scene::of(locals)).map(drop)
            })
        })
    }
}
