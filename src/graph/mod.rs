//! Searches of a state space: a quick one for graphs without cycles, and one that keeps the graph
//! for shortest paths and end components.

mod breadth;
mod components;
mod depth;
mod persistence;
mod weighted;

pub(crate) use breadth::{BreadthFirst, Milestone};
pub(crate) use depth::DepthFirst;
pub(crate) use weighted::Graph;

use crate::meter::Limit;
use crate::network::TimedMove;
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Mask, Observation};
use crate::system::Stop;
use std::collections::BTreeMap;

/// The properties that a search looks at, and when it may stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub wanted: Mask,
    pub until: Until,
    /// The properties that are a `sometimes`, whose witness is no violation.
    pub sought: Mask,
    /// The persistence properties, which no single state breaks.
    pub lasting: Mask,
    pub bounds: Bounds,
}

/// The runs that a user limits a search to.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Bounds {
    pub depth: Option<u64>,
    /// For each channel.
    pub in_flight: Option<u64>,
}

impl Bounds {
    pub const NONE: Self = Self { depth: None, in_flight: None };
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Until {
    AnyBroken,
    AllBroken,
    /// The count of states then does not depend on the order of the search.
    Exhausted,
}

impl Goal {
    /// Every state, and no property.
    pub const EVERYTHING: Self =
        Self { wanted: 0, until: Until::Exhausted, sought: 0, lasting: 0, bounds: Bounds::NONE };

    /// A like search for the properties in `wanted`, which stops once each has a witness.
    pub fn only(self, wanted: Mask) -> Self {
        Self { wanted, until: Until::AllBroken, ..self }
    }

    pub fn is_over(self, broken: Mask) -> bool {
        match self.until {
            Until::AnyBroken => broken & !self.sought != 0 || self.wanted & !broken == 0,
            Until::AllBroken => self.wanted & !broken == 0,
            Until::Exhausted => false,
        }
    }
}

/// A run that breaks a property, or satisfies a `sometimes`.
#[derive(Clone, Debug)]
pub(crate) struct Witness<M> {
    pub property: usize,
    pub moves: Vec<M>,
    /// For a run without end, how many moves come before the loop.
    pub stem: Option<usize>,
    /// Whether no run of the unreduced system is shorter.
    pub is_shortest: bool,
    /// Whether it goes on past the model's boundary.
    pub is_continued: bool,
}

impl<M> Witness<M> {
    /// A run without a loop.
    pub fn new(property: usize, moves: Vec<M>, is_shortest: bool) -> Self {
        Self { property, moves, stem: None, is_shortest, is_continued: false }
    }

    pub fn map<N>(self, change: impl FnOnce(Vec<M>) -> Vec<N>) -> Witness<N> {
        let Self { property, moves, stem, is_shortest, is_continued } = self;
        Witness { property, moves: change(moves), stem, is_shortest, is_continued }
    }
}

/// What one search found.
#[derive(Clone, Debug)]
pub(crate) struct Findings<M> {
    pub states: u64,
    pub witnesses: Vec<Witness<M>>,
    /// The limit that cut the search short.
    pub limit: Option<Limit>,
    /// The model's own boundary, if a node passed it.
    pub boundary: Option<String>,
    /// Whether some run passed the [`Bounds`].
    pub is_bounded: bool,
    /// All that the states which were judged have shown.
    pub seen: Observation,
    /// Whether some run ends.
    pub ends: bool,
    /// The liveness properties for which some state has not been shown to recover.
    pub unsettled: Mask,
    /// For some of those, a run after which no continuation recovered. Its `stem` is the last step
    /// after which one did.
    pub suspects: Vec<Witness<M>>,
    /// By property, from how many runs a random continuation was seen to recover.
    pub sampled: BTreeMap<usize, u64>,
}

impl<M> Default for Findings<M> {
    fn default() -> Self {
        Self {
            states: 0,
            witnesses: Vec::new(),
            limit: None,
            boundary: None,
            is_bounded: false,
            seen: Observation::default(),
            ends: false,
            unsettled: 0,
            suspects: Vec::new(),
            sampled: BTreeMap::new(),
        }
    }
}

impl<M> Findings<M> {
    /// Those of a search that stopped before it had a first state.
    pub fn unstarted(stop: Stop) -> Result<Self, Failure> {
        Ok(Self { limit: Some(Failure::sift(stop, 0)?), ..Self::default() })
    }

    /// Those of a search that was given up after this many states.
    pub fn abandoned(states: usize) -> Self {
        Self { states: states as u64, ..Self::default() }
    }

    /// Takes in a search of the same network for other properties.
    pub fn join(&mut self, other: Self) {
        self.states = self.states.max(other.states);
        self.limit = self.limit.or(other.limit);
        self.boundary = self.boundary.take().into_iter().chain(other.boundary).min();
        self.is_bounded |= other.is_bounded;
        self.seen |= other.seen;
        self.ends |= other.ends;
        self.unsettled |= other.unsettled;
        self.suspects.extend(other.suspects);
        self.sampled.extend(other.sampled);
        self.adopt(other.witnesses);
    }

    /// The same with other witnesses, which `change` may fail to make. It has no suspects yet.
    pub fn filter_map<N>(
        self,
        change: impl FnMut(Witness<M>) -> Option<Witness<N>>,
    ) -> Findings<N> {
        let Self { states, limit, boundary, is_bounded, seen, ends, unsettled, .. } = self;
        let witnesses = self.witnesses.into_iter().filter_map(change).collect();
        Findings {
            states,
            witnesses,
            limit,
            boundary,
            is_bounded,
            seen,
            ends,
            unsettled,
            ..Findings::default()
        }
    }

    /// Takes in another search's witnesses, for the properties that have none.
    pub fn adopt(&mut self, witnesses: Vec<Witness<M>>) {
        let known = self.broken();
        self.witnesses
            .extend(witnesses.into_iter().filter(|witness| known >> witness.property & 1 == 0));
    }

    pub fn broken(&self) -> Mask {
        self.witnesses.iter().fold(0, |mask, witness| mask | 1 << witness.property)
    }
}

impl<M: Into<TimedMove>> Findings<M> {
    /// The same as runs with clocks. Without clocks, no move waits.
    pub fn timed(mut self) -> Findings<TimedMove> {
        let time =
            |witness: Witness<M>| witness.map(|moves| moves.into_iter().map(M::into).collect());
        let suspects = std::mem::take(&mut self.suspects).into_iter().map(time).collect();
        let sampled = std::mem::take(&mut self.sampled);
        Findings { suspects, sampled, ..self.filter_map(|witness| Some(time(witness))) }
    }
}

/// Why a search has no findings.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// The model misbehaved at this step of some run; step 0 is the start.
    Breach { step: u64, what: Misconduct },
    /// It tells two values apart that `Eq` calls equal.
    Conflates(Misconduct),
    /// Search again with less reduction.
    Irreducible,
}

impl Failure {
    /// Sorts a stop at a `step` into a limit, which leaves findings, and a failure.
    pub fn sift(stop: Stop, step: usize) -> Result<Limit, Self> {
        match stop {
            Stop::Limit(limit) => Ok(limit),
            Stop::Breach(what) => Err(Self::Breach { step: step as u64, what }),
            Stop::Irreducible | Stop::Unknown => Err(Self::Irreducible),
        }
    }
}
