//! The moves of one node, by its local state and the message that it is given.
//!
//! On an unreliable network every move belongs to one node, and depends on no other: a delivery, a
//! timer, a coin, an input, a start, and a fault between or inside handlers, aimed or not. They are
//! listed and made as in the unreduced search, and then remembered.

use super::super::super::access::Access;
use super::super::super::channels::{EMPTY, Edit, Queues};
use super::super::super::step::{Layout, Stepper};
use super::super::super::tables::{Call, Tables};
use super::super::super::walk::Act;
use super::super::dead::Arrival;
use super::super::learner::Learner;
use super::Beyond;
use super::bundles::{Bundle, Bundles, NOTHING};
use crate::network::{Aimed, Budget, Input, Life, Link, Move};
use crate::system::Stop;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::ops::Range;

/// What a node is given: nothing for [`OWN`], and otherwise one of its arrivals.
pub(super) type Slot = u32;

/// The slot of the moves that need no message.
pub(super) const OWN: Slot = 0;

const UNKNOWN: Range<u32> = u32::MAX..u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct LocalMove {
    /// The node's next local state.
    pub to: u32,
    pub sends: Bundle,
    /// The number of what it spends, unless that is nothing or faults that may strike any number of times.
    pub cost: Option<u8>,
    /// Whether the run ends with it, as the node passes the boundary.
    pub ends_run: bool,
}

impl LocalMove {
    /// Whether it spends no budget.
    #[inline]
    pub fn is_free(self) -> bool {
        self.cost.is_none()
    }
}

pub(super) struct LocalMoves {
    pub beyond: Beyond,
    all: Vec<LocalMove>,
    /// By local state and slot, where its moves stand in `all`.
    rows: Vec<Vec<Range<u32>>>,
    /// By node, the arrival of each slot after [`OWN`].
    arrivals: Vec<IndexSet<Arrival, FxBuildHasher>>,
    costs: IndexSet<Vec<Aimed>, FxBuildHasher>,
}

fn alone(queues: &Queues, message: u32) -> u32 {
    queues.known(EMPTY, Edit::Push(message)).expect("every message has a channel of its own")
}

impl LocalMoves {
    pub fn new(layout: &Layout, beyond: Beyond) -> Self {
        let (all, rows, costs) = Default::default();
        Self { beyond, all, rows, arrivals: vec![IndexSet::default(); layout.n], costs }
    }

    #[inline]
    pub fn get(&self, number: u32) -> LocalMove {
        self.all[number as usize]
    }

    /// What is left of a budget after a move, if it can be afforded.
    pub fn spend(&self, budget: Budget, step: LocalMove) -> Option<Budget> {
        let mut spent = step.cost.iter().flat_map(|&cost| &self.costs[usize::from(cost)]);
        spent.try_fold(budget, |budget, &fault| budget.spend(fault, 1))
    }

    pub fn slot(&mut self, node: u32, arrival: Arrival) -> Slot {
        self.arrivals[node as usize].insert_full(arrival).0 as Slot + 1
    }

    /// The numbers of the moves in a slot of a local state, but for those that do nothing.
    #[inline]
    pub fn of(
        &mut self,
        learner: &mut Learner,
        bundles: &mut Bundles,
        (local, slot): (u32, Slot),
    ) -> Result<Range<u32>, Stop> {
        match self.rows.get(local as usize).and_then(|row| row.get(slot as usize)) {
            Some(numbers) if *numbers != UNKNOWN => Ok(numbers.clone()),
            _ => self.learn(learner, bundles, (local, slot)),
        }
    }

    #[cold]
    fn learn(
        &mut self,
        learner: &mut Learner,
        bundles: &mut Bundles,
        (local, slot): (u32, Slot),
    ) -> Result<Range<u32>, Stop> {
        let (first, made) = (self.all.len() as u32, self.make(learner, bundles, (local, slot))?);
        self.all.extend(made.into_iter().map(|(_, step)| step));
        self.rows.resize(self.rows.len().max(local as usize + 1), Vec::new());
        let row = &mut self.rows[local as usize];
        row.resize(row.len().max(slot as usize + 1), UNKNOWN);
        row[slot as usize] = first..self.all.len() as u32;
        Ok(row[slot as usize].clone())
    }

    /// The move of this `number` from a local state, as a part of a run.
    pub fn act(
        &mut self,
        learner: &mut Learner,
        bundles: &mut Bundles,
        (local, number): (u32, u32),
    ) -> Result<Act, Stop> {
        let mut slots = (0..).zip(&self.rows[local as usize]);
        let found = slots.find(|(_, numbers)| numbers.contains(&number));
        let (slot, first) =
            found.map(|(slot, numbers)| (slot, numbers.start)).expect("it is known");
        Ok(self.make(learner, bundles, (local, slot))?[(number - first) as usize].0)
    }

    /// Makes the moves in the start state, with this local state and no message but that of the slot.
    fn make(
        &mut self,
        Learner { layout, knowledge, start, scratches, .. }: &mut Learner,
        bundles: &mut Bundles,
        (local, slot): (u32, Slot),
    ) -> Result<Vec<(Act, LocalMove)>, Stop> {
        let tables = &mut knowledge.tables;
        let (node, brief) = (tables.local(local).seat.index, tables.brief(local));
        let arrival = slot.checked_sub(1).map(|at| self.arrivals[node as usize][at as usize]);
        if brief.halted || arrival.is_some() && (brief.life != Life::Up || brief.options > 0) {
            return Ok(Vec::new());
        } else if let Some((port, message)) = arrival {
            let call = Call::Handle(Input::Message { port, message });
            let effect = tables.call(local, call).map_err(Stop::Breach)?;
            if effect.local == local && effect.aborts == 0 && Tables::sends_of(effect).is_empty() {
                return Ok(Vec::new());
            }
        }
        let (mut words, last) = (start.clone(), layout.width() - 1);
        words[layout.n..last].fill(EMPTY);
        words[node as usize] = local;
        let mut steps = Vec::new();
        if let Some((port, message)) = arrival {
            words[layout.place(Link { node, port })] = alone(&tables.queues, message);
            steps.push(Move::head_of(Link { node, port }));
        } else {
            scratches[0].enabled.list(tables, &words);
            steps
                .extend(scratches[0].enabled.moves.iter().filter(|step| step.node() == Some(node)));
        }
        let (mut made, mut draft, mut done) = (Vec::new(), words.clone(), 0);
        while let Some(&step) = steps.get(done) {
            done += 1;
            draft.copy_from_slice(&words);
            let access = Access::Exclusive(&mut *tables);
            let mut stepper = Stepper { layout, tables: access, draft: &mut draft };
            stepper.aborts(step, &mut steps)?;
            let effect = stepper.apply(step)?.expect("the move is this node's");
            let cost = (draft[last] != words[last])
                .then(|| self.costs.insert_full(step.spends().collect()).0 as u8);
            let ends_run = self.beyond == Beyond::EndsRun && tables.is_beyond(effect.local);
            let sent = tables.sends[Tables::sends_of(effect)].iter();
            let sent =
                sent.map(|&(link, message)| (link, alone(&tables.queues, message))).collect();
            let sends = if ends_run { NOTHING } else { bundles.of(&mut tables.queues, sent) };
            if effect.local != local || sends != NOTHING {
                let act = Act::of(tables, layout, &words, step);
                made.push((act, LocalMove { to: effect.local, sends, cost, ends_run }));
            }
        }
        Ok(made)
    }
}
