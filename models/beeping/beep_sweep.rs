//! Table 4 of Xu and Jeavons: stage x tries the probabilities 1, 1/2, ..., 1/2^x in turn.
//!
//! Assumes a complete network in lock step; nodes do not know n. This follows the pseudocode, in
//! which each stage starts again at 1, where the paper's text lists stages that start at 1/2.

use super::super::parts::bits;
use super::super::parts::power::power;
use super::super::parts::round::Round;
use hustings::{About, BeepCost, Beeping, Chance, Luck, Medium};

/// `beep-sweep`, which is the same for every size of network.
pub struct BeepSweep;

/// The counters of the two loops.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Odds {
    x: i32,
    i: i32,
}

impl Beeping for BeepSweep {
    type Params = ();
    type State = Round;
    type Odds = Odds;
    const ABOUT: About =
        About::new("beep-sweep", "beep with probability 1, 1/2, 1/4, ... in ever longer sweeps")
            .source("Xu and Jeavons, Table 4");
    const MEDIUM: Medium = Medium::Complete;
    const COSTS: &'static [BeepCost<Self>] = &[bits::of_beeps()];

    fn new(_: &(), _: u64) -> Self {
        Self
    }

    fn start(&self) -> Round {
        Round::Standing
    }

    fn first_odds(&self, _: &mut Luck) -> Odds {
        Odds { x: 1, i: 0 }
    }

    fn chance(&self, _: &Round, odds: &Odds) -> Chance {
        Chance::real(power(0.5, odds.i))
    }

    fn adapt(&self, &Odds { x, i }: &Odds, _: bool, _: bool, _: &mut Luck) -> Odds {
        if i < x { Odds { x, i: i + 1 } } else { Odds { x: x + 1, i: 0 } }
    }

    /// Every stage has a round with p = 1/2, which gives a lone beeper with the same probability.
    fn lone_beeper_is_certain(&self) -> bool {
        true
    }
}
