//! Itai and Rodeh, "Symmetry breaking in distributed networks" (1990), the synchronous algorithm
//! that Lavault and Louchard analyse. Each of the a active nodes becomes a candidate with
//! probability 1/a and sends a pebble round the ring. Counting the pebbles tells every node how
//! many candidates there are. A single one is the leader. Several are the next round's active
//! nodes. With none, the round is repeated.
//!
//! Assumes a one-way ring in lock step, whose nodes know n. A pebble is a beep, and a round is n
//! steps. Passive nodes count too, so all learn the result together, without an announcement.

use super::super::parts::bits;
use hustings::{About, Act, BeepCost, Beeping, Chance, Control, Luck, Medium, Role};

/// `itai-rodeh-sync` for one size of ring.
pub struct ItaiRodehSync {
    n: u32,
}

/// A node's progress.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It is in a round.
    Counting(Round),
    /// It has terminated.
    Terminated(Role),
}

/// What a node keeps during a round.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Round {
    n: u32,
    /// How many nodes are active.
    active: u32,
    is_active: bool,
    /// The step of the round, from 0.
    step: u32,
    stood: bool,
    /// The pebbles that have come, of which a candidate's own is the last.
    pebbles: u32,
    /// Whether one came in the last step.
    relay: bool,
}

impl State {
    fn new_round(n: u32, active: u32, is_active: bool) -> Self {
        let (step, stood, pebbles, relay) = (0, false, 0, false);
        Self::Counting(Round { n, active, is_active, step, stood, pebbles, relay })
    }
}

impl Control for State {
    fn act(&self) -> Act {
        match self {
            Self::Counting(Round { step: 0, is_active: true, .. }) => Act::Toss,
            Self::Counting(Round { relay: true, .. }) => Act::Beep,
            _ => Act::Listen,
        }
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        let Self::Counting(round @ Round { n, step, .. }) = *self else { return *self };
        let stood = if step == 0 { beeped } else { round.stood };
        match round.pebbles + u32::from(heard) {
            pebbles if step + 1 < n => {
                Self::Counting(Round { step: step + 1, stood, pebbles, relay: heard, ..round })
            }
            0 => Self::new_round(n, round.active, round.is_active),
            1 if stood => Self::Terminated(Role::Leader),
            1 => Self::Terminated(Role::Subordinate),
            candidates => Self::new_round(n, candidates, stood),
        }
    }

    fn role(&self) -> Role {
        if let Self::Terminated(role) = *self { role } else { Role::Undecided }
    }
}

impl Beeping for ItaiRodehSync {
    type Params = ();
    type State = State;
    type Odds = ();
    const ABOUT: About =
        About::new("itai-rodeh-sync", "count the candidates; only they enter the next round")
            .source("Itai and Rodeh (1990), the synchronous algorithm")
            .assumes("nodes know n");
    const MEDIUM: Medium = Medium::Ring;
    const COSTS: &'static [BeepCost<Self>] = &[bits::of_beeps()];

    fn new(_: &(), n: u64) -> Self {
        Self { n: n as u32 }
    }

    fn start(&self) -> State {
        State::new_round(self.n, self.n, true)
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, state: &State, _: &()) -> Chance {
        let State::Counting(round) = state else { unreachable!("only an active node tosses") };
        Chance::ratio(1, round.active.into())
    }
}
