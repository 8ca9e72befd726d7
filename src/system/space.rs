//! A state space as the graph algorithms see it: numbered states and the edges between them.

use super::System;
use crate::meter::{Limit, Meter};
use crate::network::{Input, Move};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Mask, Observation};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// What kind of move an edge stands for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Label {
    Plain,
    /// It is a fault, or another move that a run need never make. A run has finitely many, so no
    /// run without end needs one in its loop.
    Fault,
    /// A step in which nodes toss, and none or several beep.
    Toss,
    /// A step in which nodes toss, and exactly one beeps.
    LoneToss,
}

impl Label {
    /// The label of a beeping step without a fault.
    pub fn of_step(tosses: bool, beepers: u64) -> Self {
        match (tosses, beepers) {
            (false, _) => Self::Plain,
            (true, 1) => Self::LoneToss,
            (true, _) => Self::Toss,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge<W = Label> {
    pub to: u32,
    /// Whether it opens a new choice of the scheduler's. If not, it is another outcome, of
    /// probability above zero, of the same choice as the edge before.
    pub opens: bool,
    /// The kind of move in a check, and its probability and costs in `exact`.
    pub weight: W,
}

impl Edge {
    /// That of a move in a message-passing network. A coin's outcomes are one choice.
    #[inline(always)]
    pub fn of(step: Move, to: u32) -> Self {
        let weight = if step.is_optional() { Label::Fault } else { Label::Plain };
        Self { to, opens: !matches!(step, Move::Handle { input: Input::Coin(1..), .. }), weight }
    }
}

/// Why a search cannot go on.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Limit(Limit),
    Breach(Misconduct),
    /// The reduction in use does not suit this model; search again with less.
    Irreducible,
    /// A thread that shares the tables needs what is not in them. No search is told of this.
    Unknown,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// States numbered in the order of their discovery. The start is 0.
pub(crate) trait Space {
    type Move;

    /// How many states have been discovered.
    fn size(&self) -> usize;

    /// Appends a state's edges, always in the same order, and tells whether the state is an end:
    /// one in which nothing but a fault can happen.
    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop>;

    /// What a state shows of the `wanted` properties.
    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation;

    /// The seat of a live leader, in a space where one move can hand that role over. Where a move
    /// changes one node, the role cannot pass on without a state that has two live leaders or none.
    fn leader(&self, _state: u32) -> Option<u32> {
        None
    }

    /// Whether a node of a state lies beyond the model's boundary.
    fn is_beyond(&self, _state: u32) -> bool {
        false
    }

    /// The most messages that wait in one channel.
    fn longest_channel(&self, _state: u32) -> usize {
        0
    }

    /// The moves along a path from the start, given as each state and the index of the edge taken.
    fn route(&mut self, path: &[(u32, usize)]) -> Vec<Self::Move>;

    /// Whether a move that is not labelled a fault ends one, or is a late start. Such a move may make
    /// a goal false. Only the spaces in which goals are judged say so.
    fn is_disturbance(_step: &Self::Move) -> bool {
        false
    }

    /// The search boundary that some state met so far lies beyond.
    fn boundary(&self) -> Option<String> {
        None
    }

    /// Whether a broken property stays broken, so that it is enough to look where runs stop.
    fn violations_are_stable(&self) -> bool {
        false
    }
}

/// The unreduced space of a reference system, with whole states.
pub(crate) struct Plain<S: System> {
    system: S,
    pub states: IndexSet<S::State, FxBuildHasher>,
    meter: Meter,
    capacity: usize,
}

impl<S: System> Plain<S> {
    pub fn new(system: &S, start: S::State, meter: &Meter) -> Result<Self, Stop> {
        system.breach(&start).map_or(Ok(()), |what| Err(Stop::Breach(what)))?;
        let capacity = meter.channel_capacity(system.roles(&start).len());
        Ok(Self {
            system: system.clone(),
            states: IndexSet::from_iter([start]),
            meter: meter.clone(),
            capacity,
        })
    }
}

impl<S: System> Space for Plain<S> {
    type Move = S::Action;

    fn size(&self) -> usize {
        self.states.len()
    }

    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        let state = self.states[state as usize].clone();
        if self.system.longest_channel(&state) > self.capacity {
            return Err(Limit::InFlight.into());
        }
        let (moves, mut at_end) =
            (self.system.moves(&state), self.system.boundary(&state).is_none());
        for (i, step) in moves.iter().enumerate() {
            let next = self.system.next_state(&state, step.clone()).expect("the move is enabled");
            self.system.breach(&next).map_or(Ok(()), |what| Err(Stop::Breach(what)))?;
            let to = self.states.insert_full(next).0 as u32;
            self.meter.allows(self.states.len())?;
            let label = self.system.label(&state, step);
            at_end &= label == Label::Fault;
            edges.push(Edge {
                to,
                opens: i == 0 || !S::is_one_choice(&moves[i - 1], step),
                weight: label,
            });
        }
        Ok(at_end)
    }

    fn judge(&self, state: u32, _: bool, wanted: Mask) -> Observation {
        self.system.judge(&self.states[state as usize]).only(wanted)
    }

    fn leader(&self, state: u32) -> Option<u32> {
        self.system.leader(&self.states[state as usize])
    }

    fn is_beyond(&self, state: u32) -> bool {
        self.system.boundary(&self.states[state as usize]).is_some()
    }

    fn longest_channel(&self, state: u32) -> usize {
        self.system.longest_channel(&self.states[state as usize])
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<S::Action> {
        let taken = |&(state, edge): &(u32, usize)| {
            self.system.moves(&self.states[state as usize]).swap_remove(edge)
        };
        path.iter().map(taken).collect()
    }

    fn is_disturbance(step: &S::Action) -> bool {
        S::is_disturbance(step)
    }

    fn boundary(&self) -> Option<String> {
        self.states.iter().filter_map(|state| self.system.boundary(state)).min()
    }
}
