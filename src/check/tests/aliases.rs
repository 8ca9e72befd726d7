//! Conditions that read what `Eq` hides.

use super::earned::Partly;
use super::wild_actors::Seed;
use super::*;
use crate::{About, Act, Beeping, Chance, Control, Election, Luck, Medium, Property, Role};
use crate::{Seat, Topology, View};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;

#[track_caller]
fn is_conflated(error: Option<Error>) {
    let words = error.expect("the model is refused").to_string();
    assert!(
        words.contains("Partly(0, 1)") && words.contains("which are equal according to Eq"),
        "{words}"
    );
}

/// Each node tosses a bit, which it hides in its state and in a message to itself.
struct Marking;

impl Actor for Marking {
    type Msg = Partly;
    type State = (Partly, bool);
    type Timer = ();
    type Random = u32;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Self::State {
        o.choose_random("", vec![0, 1]);
        (Partly(0, 0), false)
    }

    fn on_random(&self, id: Id, state: &mut Cow<Self::State>, &bit: &u32, o: &mut Out<Self>) {
        *state.to_mut() = (Partly(0, bit), true);
        o.send(id, Partly(0, bit));
    }
}

impl Election for Marking {
    type Params = Seed;
    const ABOUT: About = About::new("marking", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(_: &Seed, _: Seat) -> Self {
        Self
    }

    fn role(_: &Self::State) -> Role {
        Role::Undecided
    }

    fn properties_for(&Seed(variant): &Seed) -> Vec<Property<Self::State>> {
        let holds = move |view: &View<Self::State>| {
            let (a, b) = (view.node(0).state, view.node(1).state);
            match variant {
                0 => a.0.1 + b.0.1 < 2,
                1 => view.in_flight::<Partly>().all(|envelope| envelope.msg.1 == 0),
                // Of these two, a sorted state shows only one.
                2 => a.0.1 == 0 || b.1,
                _ => b.0.1 == 0 || a.1,
            }
        };
        vec![Property::invariant("unmarked", holds)]
    }
}

#[test]
fn a_condition_is_tried_on_several_aliases_at_once_on_messages_and_in_each_image() {
    for variant in 0..4 {
        for job in engines(&Job::default()) {
            match run(&Algorithm::for_search::<Marking>().param("seed", variant), 2, &job) {
                Ok(part) => assert_eq!(part.verdict, Verdict::Violated, "{variant} {job:?}"),
                Err(error) => is_conflated(Some(error)),
            }
        }
    }
}

#[test]
fn exact_tries_a_condition_on_the_aliases_of_states_and_of_messages() {
    for variant in 0..2 {
        let exact = Algorithm::for_search::<Marking>().param("seed", variant).exact(2);
        is_conflated(exact.run().err());
        is_conflated(exact.run_any_schedule().err());
    }
}

/// Tosses once, and hides how that fell.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Secret(Partly, Role);

impl Control for Secret {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        Self(Partly(0, beeped.into()), Role::Subordinate)
    }

    fn role(&self) -> Role {
        self.1
    }
}

impl Beeping for Secret {
    type Params = ();
    type State = Self;
    type Odds = ();
    const ABOUT: About = About::new("secret", "");
    const MEDIUM: Medium = Medium::Complete;

    fn new((): &(), _: u64) -> Self {
        Self(Partly(0, 0), Role::Undecided)
    }

    fn start(&self) -> Self {
        self.clone()
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Self, (): &()) -> Chance {
        Chance::ratio(1, 2)
    }

    fn adapt(&self, (): &(), _: bool, _: bool, _: &mut Luck) {}

    fn properties() -> Vec<Property<Self>> {
        vec![Property::always("none-or-all", |all| all[0].0.1 == all[1].0.1)]
    }
}

#[test]
fn a_beeping_condition_is_tried_on_aliases() {
    let secret = Algorithm::beeping::<Secret>();
    engines(&Job::default()).iter().for_each(|job| is_conflated(run(&secret, 2, job).err()));
    is_conflated(secret.exact(2).run().err());
}
