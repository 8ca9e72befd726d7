//! What judging one state, or many, has shown.

use super::{Mask, Reads};
use std::ops::BitOrAssign;

/// The outcome of judging a state. Those of several states are joined with `|=`.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Observation {
    /// Each safety property that the state breaks, each `sometimes` that it satisfies, and each
    /// persistence property whose condition is false in it.
    pub flagged: Mask,
    /// Whether some node leads, whether or not it is up.
    pub has_leader: bool,
    /// The conditions that asked for the leaders.
    pub read_leaders: Mask,
    /// The conditions that asked for the messages in flight.
    pub read_messages: Mask,
    /// The conditions that asked which links work, who is paused or who serves.
    pub read_outages: Mask,
}

impl Observation {
    /// Records what the condition of a `property` read, and passes on its answer.
    pub fn note(&mut self, property: usize, (holds, reads): (bool, Reads)) -> bool {
        self.read_leaders |= Mask::from(reads.leaders) << property;
        self.read_messages |= Mask::from(reads.messages) << property;
        self.read_outages |= Mask::from(reads.outages) << property;
        holds
    }

    /// The part that concerns the `wanted` properties.
    pub fn only(self, wanted: Mask) -> Self {
        Self {
            flagged: self.flagged & wanted,
            has_leader: self.has_leader,
            read_leaders: self.read_leaders & wanted,
            read_messages: self.read_messages & wanted,
            read_outages: self.read_outages & wanted,
        }
    }
}

impl BitOrAssign for Observation {
    fn bitor_assign(&mut self, other: Self) {
        self.flagged |= other.flagged;
        self.has_leader |= other.has_leader;
        self.read_leaders |= other.read_leaders;
        self.read_messages |= other.read_messages;
        self.read_outages |= other.read_outages;
    }
}
