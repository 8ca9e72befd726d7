//! Covers the unreliable network with boxes.
//!
//! There the set of sent messages only grows. A move is **silent** if it costs nothing and sends nothing
//! new, and a box holds all that each node can reach silently from one local state, its **entry**. Any
//! other move leads to another box. Four things keep the boxes few:
//!
//! - What a node sends on a cycle through its entry is sent at once.
//! - A message is **dead** if its receiver will ignore it for good. A box lists those as sent, whether
//!   they were or not, so that they tell no boxes apart.
//! - Seats are exchanged until no swap makes the entries smaller.
//! - No box is kept that lies within another.

use super::super::Subject;
use super::super::conditions::judge;
use super::super::file::{Cover, Hint, Move, StateBox, Swap};
use super::super::table::Table;
use super::SideCondition::*;
use super::{Failure, spend, swaps};
use crate::meter::{Limit, Meter};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;
use std::rc::Rc;

type Set = BTreeSet<u32>;
type Visited = IndexSet<u32, FxBuildHasher>;

/// What a box is made from.
#[derive(Clone)]
struct Seed {
    entries: Vec<u32>,
    /// The messages, by receiver.
    inboxes: Vec<Set>,
    budget: Vec<u32>,
}

struct Found {
    seed: Seed,
    nodes: Vec<Vec<u32>>,
    exits: Vec<Vec<Hint>>,
}

struct Search<'a> {
    subject: &'a Subject,
    table: &'a mut Table,
    is_complete: bool,
    meter: &'a Meter,
    swaps: Vec<Swap>,
    /// For each local state of a complete table, the least of its renamings.
    orbits: Vec<u32>,
    dead: FxHashMap<u32, Set>,
    /// What [`Self::cycles`] gave for an entry and an inbox.
    cycles: FxHashMap<(u32, Set), Rc<(u32, Set)>>,
    found: Vec<Found>,
    /// For each local state, the boxes that hold it.
    holders: FxHashMap<u32, Vec<u32>>,
}

pub(super) fn search(
    subject: &Subject,
    table: &mut Table,
    is_complete: bool,
    meter: &Meter,
) -> Result<Cover, Failure> {
    let swaps = if is_complete { swaps::learn(table) } else { Vec::new() };
    let mut orbits = Vec::from_iter(0..table.locals.len() as u32);
    for swap in swaps.iter().cycle().take(swaps.len() * table.nodes.len()) {
        for (state, &image) in swap.states.iter().enumerate() {
            orbits[state] = orbits[state].min(orbits[image as usize]);
        }
    }
    let first = table.first.clone();
    let (dead, cycles, found, holders) = Default::default();
    let mut search =
        Search { subject, table, is_complete, meter, swaps, orbits, dead, cycles, found, holders };
    let inboxes = vec![Set::new(); first.nodes.len()];
    let seats = (0..first.nodes.len() as u32).collect();
    let seed = Seed { entries: first.nodes, inboxes, budget: first.budget };
    let start = search.place(seed, &first.messages, seats)?;
    let mut expanded = 0;
    while expanded < search.found.len() {
        if search.largest_around(expanded as u32) == expanded as u32 {
            search.found[expanded].exits = search.exits(expanded)?;
        }
        expanded += 1;
    }
    Ok(search.cover(start))
}

impl Search<'_> {
    /// The moves from a local state, but for those that change nothing.
    fn moves(&mut self, state: u32, inbox: &Set) -> Result<Vec<Move>, Limit> {
        self.meter.allows(self.found.len())?;
        let mut moves = Vec::new();
        for message in [None].into_iter().chain(inbox.iter().copied().map(Some)) {
            let row = self.table.row(state, message);
            moves.extend(row.iter().filter(|step| !is_idle(state, step)).cloned());
        }
        Ok(moves)
    }

    fn is_silent(&self, step: &Move, seed: &Seed) -> bool {
        let is_old = |sent: &u32| seed.inboxes[self.table.link(*sent).node as usize].contains(sent);
        step.faults.is_empty() && SilentMoveSendsNothingNew.is_met(step.sends.iter().all(is_old))
    }

    /// The messages that do nothing in any local state that can follow this one.
    fn dead(&mut self, entry: u32) -> &Set {
        let (table, is_complete) = (&*self.table, self.is_complete);
        self.dead.entry(entry).or_insert_with(|| {
            if !is_complete {
                return Set::new();
            }
            let is_own = |&sent: &u32| table.link(sent).node == table.local(entry).seat;
            let all = Vec::from_iter((0..table.messages.len() as u32).filter(is_own));
            let (mut dead, mut later) = (Set::from_iter(all.clone()), Visited::from_iter([entry]));
            let mut visited = 0;
            while let Some(&state) = later.get_index(visited) {
                for message in [None].into_iter().chain(all.iter().copied().map(Some)) {
                    for step in
                        table.rows[&(state, message)].iter().filter(|step| !is_idle(state, step))
                    {
                        later.insert(step.target);
                        message.map(|live| dead.remove(&live));
                    }
                }
                visited += 1;
            }
            dead
        })
    }

    /// Of the cycles through an entry that cost nothing: their least local state, and all they send.
    fn cycles(&mut self, entry: u32, inbox: &Set) -> Result<Rc<(u32, Set)>, Limit> {
        let key = (entry, inbox.clone());
        if let Some(known) = self.cycles.get(&key) {
            return Ok(known.clone());
        }
        let (mut later, mut visited) = (Visited::from_iter([entry]), 0);
        let mut moves_into = FxHashMap::<u32, Vec<(u32, Vec<u32>)>>::default();
        while let Some(&state) = later.get_index(visited) {
            for step in self.moves(state, inbox)?.into_iter().filter(|step| step.faults.is_empty())
            {
                later.insert(step.target);
                moves_into.entry(step.target).or_default().push((state, step.sends));
            }
            visited += 1;
        }
        let (mut returning, mut pending, mut sent) = (Set::from([entry]), vec![entry], Set::new());
        while let Some(state) = pending.pop() {
            for (source, sends) in moves_into.remove(&state).unwrap_or_default() {
                sent.extend(sends);
                pending.extend(returning.insert(source).then_some(source));
            }
        }
        let least = returning.into_iter().min_by_key(|&state| self.orbits.get(state as usize));
        let cycles = Rc::new((least.unwrap_or(entry), sent));
        self.cycles.insert(key, cycles.clone());
        Ok(cycles)
    }

    /// Finds or makes the box for a seed whose `changed` seats have new entries, and which `sends`.
    fn place(&mut self, mut seed: Seed, sends: &[u32], mut changed: Set) -> Result<Hint, Failure> {
        for &seat in &changed {
            seed.inboxes[seat as usize].extend(self.dead(seed.entries[seat as usize]));
        }
        let mut sends = sends.to_vec();
        loop {
            for sent in sends {
                let receiver = self.table.link(sent).node;
                changed.extend(seed.inboxes[receiver as usize].insert(sent).then_some(receiver));
            }
            let Some(seat) = changed.pop_first().map(|seat| seat as usize) else { break };
            let (entry, sent) = &*self.cycles(seed.entries[seat], &seed.inboxes[seat])?;
            (seed.entries[seat], sends) = (*entry, sent.iter().copied().collect());
        }
        let (seed, swaps) = self.sorted(seed);
        let number = match self.last_holder(&seed) {
            Some(number) => number,
            None => self.add(seed)?,
        };
        Ok(Hint { number, swaps })
    }

    /// The seed after the swaps that make it smaller, and those swaps.
    fn sorted(&self, mut seed: Seed) -> (Seed, Vec<u32>) {
        let sizes = seed.inboxes.iter().map(BTreeSet::len);
        let (mut key, mut made) = ((seed.entries, Vec::from_iter(sizes)), Vec::new());
        loop {
            let images = self.swaps.iter().map(|Swap { seats, states, .. }| {
                let seats = seats.iter().map(|&seat| seat as usize);
                seats.map(|seat| (states[key.0[seat] as usize], key.1[seat])).unzip()
            });
            match images.zip(0..).min() {
                Some((image, swap)) if image < key => {
                    key = image;
                    made.push(swap);
                }
                _ => break,
            }
        }
        let rename = |sent: u32| {
            made.iter()
                .fold(sent, |sent, &swap: &u32| self.swaps[swap as usize].messages[sent as usize])
        };
        let mut inboxes = vec![Vec::new(); key.0.len()];
        for sent in seed.inboxes.into_iter().flatten().map(rename) {
            inboxes[self.table.link(sent).node as usize].push(sent);
        }
        (seed.entries, seed.inboxes) = (key.0, inboxes.into_iter().map(Set::from_iter).collect());
        (seed, made)
    }

    /// The newest box that holds all that a seed would give.
    fn last_holder(&self, seed: &Seed) -> Option<u32> {
        let holds = |&&number: &&u32| {
            let Found { seed: own, nodes, .. } = &self.found[number as usize];
            let mut inboxes = seed.inboxes.iter().zip(&own.inboxes);
            nodes.iter().zip(&seed.entries).all(|(set, entry)| set.binary_search(entry).is_ok())
                && LargerBoxHasTheMessages
                    .is_met(inboxes.all(|(small, large)| small.is_subset(large)))
                && spend(&own.budget, &seed.budget).is_some()
        };
        let lists = seed.entries.iter().map(|entry| self.holders.get(entry));
        lists.min_by_key(|list| list.map(Vec::len))??.iter().rfind(holds).copied()
    }

    /// The number of a box that holds this one, and that no newer one holds.
    fn largest_around(&self, number: u32) -> u32 {
        self.last_holder(&self.found[number as usize].seed).unwrap_or(number)
    }

    fn add(&mut self, seed: Seed) -> Result<u32, Failure> {
        let (number, mut nodes) = (self.found.len() as u32, Vec::new());
        for (&entry, inbox) in seed.entries.iter().zip(&seed.inboxes) {
            let (mut set, mut visited) = (Visited::from_iter([entry]), 0);
            while let Some(&state) = set.get_index(visited) {
                let moves = self.moves(state, inbox)?.into_iter();
                set.extend(
                    moves.filter(|step| self.is_silent(step, &seed)).map(|step| step.target),
                );
                self.holders.entry(state).or_default().push(number);
                visited += 1;
            }
            set.sort_unstable();
            nodes.push(Vec::from_iter(set));
        }
        judge(self.subject, self.table, &nodes, None).map_err(Failure::Unsafe)?;
        self.found.push(Found { seed, nodes, exits: Vec::new() });
        Ok(number)
    }

    fn exits(&mut self, number: usize) -> Result<Vec<Vec<Hint>>, Failure> {
        let (seed, nodes) = (self.found[number].seed.clone(), self.found[number].nodes.clone());
        let mut exits = vec![Vec::new(); nodes.len()];
        for (seat, set) in nodes.into_iter().enumerate() {
            let mut leaving = IndexSet::<_, FxBuildHasher>::default();
            for state in set {
                let moves = self.moves(state, &seed.inboxes[seat])?.into_iter();
                leaving.extend(moves.filter(|step| !self.is_silent(step, &seed)));
            }
            for step in leaving {
                let Some(budget) = spend(&seed.budget, &step.faults) else { continue };
                let mut next = Seed { budget, ..seed.clone() };
                next.entries[seat] = step.target;
                exits[seat].push(self.place(next, &step.sends, [seat as u32].into())?);
            }
        }
        Ok(exits)
    }

    /// The largest boxes that the exits lead to from the start.
    fn cover(self, start: Hint) -> Cover {
        let largest =
            Vec::from_iter((0..self.found.len() as u32).map(|at| self.largest_around(at)));
        let renumber = |kept: &mut Visited, hint: &Hint| Hint {
            number: kept.insert_full(largest[hint.number as usize]).0 as u32,
            swaps: hint.swaps.clone(),
        };
        let (mut kept, mut boxes) = (Visited::default(), Vec::new());
        let start = renumber(&mut kept, &start);
        while let Some(&number) = kept.get_index(boxes.len()) {
            let Found { seed, nodes, exits } = &self.found[number as usize];
            let exits = exits.iter().map(|hints| {
                let hints = hints.iter().map(|hint| renumber(&mut kept, hint));
                IndexSet::<_, FxBuildHasher>::from_iter(hints).into_iter().collect()
            });
            boxes.push(StateBox {
                nodes: nodes.clone(),
                messages: seed.inboxes.iter().flatten().copied().collect(),
                budget: seed.budget.clone(),
                exits: exits.collect(),
            });
        }
        Cover::Boxes { boxes, swaps: self.swaps, start }
    }
}

fn is_idle(state: u32, step: &Move) -> bool {
    step.target == state && step.sends.is_empty()
}
