//! Table 2 of Xu and Jeavons: each node becomes a candidate with probability 1/n, and signals are
//! relayed round the ring for n steps. A candidate that hears no other announces itself in the next
//! n steps.
//!
//! Assumes a one-way ring in lock step, whose nodes know n. A signal sent in one step is relayed in
//! the next, and the last relay of each phase is discarded: it is a candidate's own signal coming
//! home. The order of the paper's section 3.1, taken literally, elects two leaders.

use super::super::parts::bits;
use hustings::{About, Act, BeepCost, Beeping, Chance, Control, Luck, Medium, Role};

/// `beep-ring` for one size of ring.
pub struct BeepRing {
    n: u64,
}

/// A node's place in the round.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// Lines 2 to 9: it may become a candidate in step 0, and relays signals in the other steps.
    Standing {
        /// The number of steps in a phase, which is the size of the ring.
        n: u32,
        /// The step of the phase, from 0.
        step: u32,
        /// Whether it became a candidate, and has heard no other node since.
        candidate: bool,
        /// Whether it heard a signal in the last step.
        relay: bool,
    },
    /// Lines 13 to 15: it listens for an announcement.
    Listening {
        /// The number of steps in a phase.
        n: u32,
        /// The step of the phase, from 0.
        step: u32,
    },
    /// Lines 11 and 16: it sends or relays the announcement, and then terminates in this role.
    Announcing(Role),
    /// It has terminated.
    Terminated(Role),
}

impl State {
    fn new_round(n: u32) -> Self {
        Self::Standing { n, step: 0, candidate: false, relay: false }
    }
}

impl Control for State {
    fn act(&self) -> Act {
        match self {
            Self::Standing { step: 0, .. } => Act::Toss,
            Self::Standing { relay: true, .. } | Self::Announcing(_) => Act::Beep,
            _ => Act::Listen,
        }
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        match *self {
            Self::Standing { n, step, candidate, .. } => {
                let candidate = if step == 0 { beeped } else { candidate };
                if step + 1 < n {
                    Self::Standing {
                        n,
                        step: step + 1,
                        candidate: candidate && !heard,
                        relay: heard,
                    }
                } else if candidate {
                    Self::Announcing(Role::Leader)
                } else {
                    Self::Listening { n, step: 0 }
                }
            }
            Self::Listening { n, step } if step + 1 >= n => Self::new_round(n),
            Self::Listening { .. } if heard => Self::Announcing(Role::Subordinate),
            Self::Listening { n, step } => Self::Listening { n, step: step + 1 },
            Self::Announcing(role) | Self::Terminated(role) => Self::Terminated(role),
        }
    }

    fn role(&self) -> Role {
        match *self {
            Self::Terminated(role) => role,
            _ => Role::Undecided,
        }
    }
}

impl Beeping for BeepRing {
    type Params = ();
    type State = State;
    type Odds = ();
    const ABOUT: About =
        About::new("beep-ring", "be a candidate with probability 1/n; relay beeps for n steps")
            .source("Xu and Jeavons, Table 2")
            .assumes("nodes know n");
    const MEDIUM: Medium = Medium::Ring;
    const COSTS: &'static [BeepCost<Self>] = &[bits::of_beeps()];

    fn new(_: &(), n: u64) -> Self {
        Self { n }
    }

    fn start(&self) -> State {
        State::new_round(self.n as u32)
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &State, _: &()) -> Chance {
        Chance::ratio(1, self.n)
    }
}
