//! Table 3 of Xu and Jeavons, "Simple algorithms for distributed leader election in anonymous
//! synchronous rings and complete networks": each node becomes a candidate with probability 1/n.
//!
//! Assumes a complete network in lock step, whose nodes know n.

use super::super::parts::bits;
use super::super::parts::round::Round;
use hustings::{About, BeepCost, Beeping, Chance, Luck, Medium};

/// `beep-fixed` for one size of network.
pub struct BeepFixed {
    n: u64,
}

impl Beeping for BeepFixed {
    type Params = ();
    type State = Round;
    type Odds = ();
    const ABOUT: About =
        About::new("beep-fixed", "beep with probability 1/n until one node beeps alone")
            .source("Xu and Jeavons, Table 3")
            .assumes("nodes know n");
    const MEDIUM: Medium = Medium::Complete;
    const COSTS: &'static [BeepCost<Self>] = &[bits::of_beeps()];

    fn new(_: &(), n: u64) -> Self {
        Self { n }
    }

    fn start(&self) -> Round {
        Round::Standing
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Round, _: &()) -> Chance {
        Chance::ratio(1, self.n)
    }
}
