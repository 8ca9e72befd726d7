//! The two-step round that Tables 3, 4 and 5 of Xu and Jeavons share. They differ only in the odds.
//!
//! A node that beeps still hears the others.

use hustings::{Act, Control, Role};

/// A node's place in the round.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Round {
    /// The first step: it becomes a candidate, with some probability.
    Standing,
    /// The second step, for a candidate that heard no other: it announces that it leads.
    Announcing,
    /// The second step, for any other node: it listens for an announcement.
    Listening,
    /// It has terminated.
    Terminated(Role),
}

impl Control for Round {
    fn act(&self) -> Act {
        match self {
            Self::Standing => Act::Toss,
            Self::Announcing => Act::Beep,
            Self::Listening | Self::Terminated(_) => Act::Listen,
        }
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        match self {
            Self::Standing if beeped && !heard => Self::Announcing,
            Self::Standing => Self::Listening,
            Self::Announcing => Self::Terminated(Role::Leader),
            Self::Listening if heard => Self::Terminated(Role::Subordinate),
            Self::Listening => Self::Standing,
            Self::Terminated(_) => *self,
        }
    }

    fn role(&self) -> Role {
        match *self {
            Self::Terminated(role) => role,
            _ => Role::Undecided,
        }
    }
}
