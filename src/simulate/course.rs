//! A run whose every choice is made in advance, in place of being drawn. `worst` searches these.

use crate::protocol::{Identity, Weight};

/// The most picks of one run that are listed.
pub(super) const MAX_PICKS: usize = 1 << 20;

/// All that a simulation would leave to chance, apart from faults.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Course {
    /// By seat.
    pub nodes: Vec<NodeChoices>,
    /// Its place among the graphs of the job's shape.
    pub graph: usize,
}

/// The part of a [`Course`] that concerns one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NodeChoices {
    /// 0 where nodes are anonymous.
    pub identity: Identity,
    pub is_initiator: bool,
    pub is_swapped: bool,
    /// The number of its start state.
    pub start: u32,
    /// By [`Source`].
    pub tapes: [Tape; 3],
}

/// What a node draws as it runs.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Source {
    /// The option of a coin.
    Coin,
    /// The pip at which a timer fires.
    Timer,
    /// The delay of a message that it sends.
    Delay,
}

/// The outcomes of one node's draws from one source, in turn. An outcome is the number of an option,
/// from 0, and any that is too large stands for the last.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tape {
    first: Vec<u64>,
    /// The outcome of every later draw.
    rest: u64,
}

/// One draw that had several options.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pick {
    pub node: u32,
    pub source: Source,
    /// Its place on the tape.
    position: u32,
    pub options: u64,
    pub taken: u64,
}

impl Source {
    pub const ALL: [Self; 3] = [Self::Coin, Self::Delay, Self::Timer];
}

impl Tape {
    pub const ALWAYS_FIRST: Self = Self { first: Vec::new(), rest: 0 };
    pub const ALWAYS_LAST: Self = Self { first: Vec::new(), rest: u64::MAX };
}

impl Course {
    /// Has a draw that some run made turn out otherwise.
    pub fn set(&mut self, pick: Pick, outcome: u64) {
        let Tape { first, rest } = &mut self.nodes[pick.node as usize].tapes[pick.source as usize];
        first.resize(first.len().max(pick.position as usize + 1), *rest);
        first[pick.position as usize] = outcome;
    }
}

/// A course that is being followed.
#[derive(Default)]
pub(super) struct Steering {
    pub course: Course,
    /// For each node and source, how many draws have been made.
    positions: Vec<[u32; 3]>,
    /// The draws so far, or the first [`MAX_PICKS`].
    pub picks: Vec<Pick>,
}

impl Steering {
    pub fn new(course: &Course) -> Self {
        Self { course: course.clone(), ..Self::default() }
    }

    pub fn rewind(&mut self) {
        self.positions.clear();
        self.positions.resize(self.course.nodes.len(), [0; 3]);
        self.picks.clear();
    }

    /// The place of the option on which a node's coin falls, given the `weights` of all, of which some
    /// is above zero.
    pub fn toss(&mut self, node: u32, weights: &mut dyn Iterator<Item = Weight>) -> usize {
        let possible = Vec::from_iter(
            weights.enumerate().filter_map(|(at, weight)| (weight > 0).then_some(at)),
        );
        possible[self.draw(node, Source::Coin, (0, possible.len() as u64 - 1)) as usize]
    }

    /// The number from `least` to `most` that a node draws.
    pub fn draw(&mut self, node: u32, source: Source, (least, most): (u64, u64)) -> u64 {
        if least == most {
            return least;
        }
        let Tape { first, rest } = &self.course.nodes[node as usize].tapes[source as usize];
        let position = &mut self.positions[node as usize][source as usize];
        let taken = *first.get(*position as usize).unwrap_or(rest).min(&(most - least));
        let pick = Pick { node, source, position: *position, options: most - least + 1, taken };
        self.picks.extend((self.picks.len() < MAX_PICKS).then_some(pick));
        *position = position.saturating_add(1);
        least + taken
    }
}
