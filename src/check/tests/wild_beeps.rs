//! Random beeping protocols, on which counting the nodes must change nothing.

use super::wild_actors::{Seed, dice};
use super::*;
use crate::{About, Act, Beeping, Chance, Control, Luck, Medium, Role};
use proptest::prelude::*;

/// A seed, and one of five states, of which the last two are final.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Wild<const RING: bool>(u64, u64);

impl<const RING: bool> Control for Wild<RING> {
    fn act(&self) -> Act {
        [Act::Toss, Act::Toss, Act::Beep, Act::Listen][dice(self)(1 + 3 * self.1.min(1)) as usize]
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        // Half of the states forget whether they beeped once they hear a beep.
        let beeped = beeped && !(heard && dice(self)(2) == 0);
        Self(self.0, [0, 1, 1, 2, 2, 3, 3, 4][dice((self, beeped, heard))(8) as usize])
    }

    fn role(&self) -> Role {
        [Role::Undecided, Role::Subordinate, Role::Leader][self.1.saturating_sub(2) as usize]
    }
}

impl<const RING: bool> Beeping for Wild<RING> {
    type Params = Seed;
    type State = Self;
    type Odds = u64;
    const ABOUT: About = About::new("wild", "");
    const MEDIUM: Medium = if RING { Medium::Ring } else { Medium::Complete };

    fn new(seed: &Seed, _: u64) -> Self {
        Self(seed.0, 0)
    }

    fn start(&self) -> Self {
        self.clone()
    }

    fn first_odds(&self, _: &mut Luck) -> u64 {
        1
    }

    fn chance(&self, _: &Self, halves: &u64) -> Chance {
        Chance::ratio(*halves, 2)
    }

    fn adapt(&self, halves: &u64, _: bool, heard: bool, _: &mut Luck) -> u64 {
        [1, 1, 0, 2][dice((self.0, halves, heard))(4) as usize]
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_engine_gives_a_random_beeping_protocol_the_same_verdicts(
        ring: bool, seed: u64, n in 1..=3u64, fault in 0..5usize,
    ) {
        let wild = [Algorithm::beeping::<Wild<false>>, Algorithm::beeping::<Wild<true>>];
        let algorithm = wild[usize::from(ring)]().param("seed", seed);
        let faults = algorithm.configure().unwrap().rules.faults();
        agreed(&algorithm, n, &faults.get(fault).map_or_else(Job::default, |&kind| with_fault(kind)));
    }

    #[test]
    fn counting_nodes_changes_no_verdict(seed: u64, n in 4..=5u64, fault in 0..5usize) {
        let algorithm = Algorithm::beeping::<Wild<false>>().param("seed", seed);
        let faults = algorithm.configure().unwrap().rules.faults();
        let job = faults.get(fault).map_or_else(Job::default, |&kind| with_fault(kind));
        let [counted, listed, _] = engines(&job);
        let [counted, listed] = [counted, listed].map(|job| run(&algorithm, n, &job).unwrap());
        prop_assert_eq!(counted.verdicts(), listed.verdicts());
    }
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn and_so_they_do_on_all_graphs(seed: u64, fault in 0..5usize) {
        let algorithm = Algorithm::beeping::<Wild<false>>().param("seed", seed);
        let faults = algorithm.configure().unwrap().rules.faults();
        let mut job = faults.get(fault).map_or_else(Job::default, |&kind| with_fault(kind));
        let plain = run(&algorithm, 3, &job).unwrap();
        job.scenario.shape = Some(crate::Shape::Complete);
        prop_assert_eq!(run(&algorithm, 3, &job).unwrap().verdict, plain.verdict);
        job.scenario.shape = Some(crate::Shape::All);
        agreed(&algorithm, 3, &job);
    }
}
