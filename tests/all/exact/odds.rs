//! A user's odds that take values without end.

use super::assert_near;
use hustings::{About, Act, Algorithm, Beeping, Chance, Control, Error, Luck, Medium, Role};

/// A lone node's game: it waits for a beep, and then tosses a fair coin to stop or play on.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Game {
    Waiting,
    Deciding,
    Over,
}

impl Control for Game {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        match (self, beeped) {
            (Self::Waiting, true) => Self::Deciding,
            (_, true) => Self::Over,
            (_, false) => Self::Waiting,
        }
    }

    fn role(&self) -> Role {
        if *self == Self::Over { Role::Leader } else { Role::Undecided }
    }
}

/// Each wait is `PERCENT` of the one before, on average. Round `DRAWN` draws the next at random.
struct Petersburg<const PERCENT: u32, const DRAWN: i32>;

impl<const PERCENT: u32, const DRAWN: i32> Beeping for Petersburg<PERCENT, DRAWN> {
    type Params = ();
    type State = Game;
    /// Twice the round, and one more while the node is deciding.
    type Odds = i32;
    const ABOUT: About = About::new("petersburg", "");
    const MEDIUM: Medium = Medium::Complete;

    fn new(_: &(), _: u64) -> Self {
        Self
    }

    fn start(&self) -> Game {
        Game::Waiting
    }

    fn first_odds(&self, _: &mut Luck) -> i32 {
        0
    }

    fn chance(&self, _: &Game, odds: &i32) -> Chance {
        Chance::real(if odds % 2 == 1 { 0.5 } else { (100.0 / f64::from(PERCENT)).powi(odds / 2) })
    }

    fn adapt(&self, &odds: &i32, beeped: bool, _: bool, luck: &mut Luck) -> i32 {
        let skips = odds / 2 == DRAWN && luck.uniform() < 0.25;
        odds + i32::from(beeped || odds % 2 == 1) + 2 * i32::from(skips)
    }
}

fn play<const PERCENT: u32, const DRAWN: i32>() -> Result<hustings::ExactCost, Error> {
    Algorithm::beeping::<Petersburg<PERCENT, DRAWN>>().exact(1).run().map(|costs| costs.time)
}

#[test]
fn runs_that_are_rare_but_dear_are_followed_until_the_mean_has_its_digits() {
    // Round k is reached with the probability 1/2^k, and takes 1.8^k + 1 steps.
    let time = play::<180, -1>().unwrap();
    assert_near(time.mean, 1.0 / (1.0 - 0.9) + 2.0, 1e-10);
    // The squares of the waits grow faster than their chances shrink.
    assert_eq!(time.sd, None);
    assert!(play::<130, -1>().unwrap().sd.is_some());
}

#[test]
fn a_game_that_always_ends_but_has_an_infinite_mean_gets_no_number() {
    let Err(Error::OutOfReach(why)) = play::<200, -1>() else { panic!("it has a mean") };
    assert!(why.contains("may be infinite"), "{why}");
}

#[test]
fn odds_that_are_first_drawn_late_in_a_run_are_refused_too() {
    let Err(Error::Input(why)) = play::<180, 200>() else { panic!("it has a mean") };
    assert!(why.contains("draws its probabilities at random"), "{why}");
}

/// A lone node whose toss ends in a beep with the chance `NEARLY_ALWAYS` or 1e-320, and which stops
/// on the rare outcome.
struct Rare<const NEARLY_ALWAYS: bool>;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Awaiting(Option<bool>);

impl Control for Awaiting {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        Self(self.0.filter(|&rare| rare != beeped))
    }

    fn role(&self) -> Role {
        if self.0.is_none() { Role::Leader } else { Role::Undecided }
    }
}

impl<const NEARLY_ALWAYS: bool> Beeping for Rare<NEARLY_ALWAYS> {
    type Params = ();
    type State = Awaiting;
    type Odds = ();
    const ABOUT: About = About::new("rare", "");
    const MEDIUM: Medium = Medium::Complete;

    fn new(_: &(), _: u64) -> Self {
        Self
    }

    fn start(&self) -> Awaiting {
        Awaiting(Some(!NEARLY_ALWAYS))
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Awaiting, _: &()) -> Chance {
        if NEARLY_ALWAYS { Chance::ratio((1 << 54) - 1, 1 << 54) } else { Chance::real(1e-320) }
    }
}

#[test]
fn rounding_makes_no_toss_certain() {
    let nearly = Algorithm::beeping::<Rare<true>>();
    nearly.check([1]).assert_holds();
    assert_eq!(nearly.exact(1).run().unwrap().time.fraction, Some((1u64 << 54).to_string()));
    assert_near(nearly.exact(1).float().run().unwrap().time.mean, 2f64.powi(54), 10.0);
    for n in 1..=3 {
        let error = Algorithm::beeping::<Rare<false>>().exact(n).run().unwrap_err();
        assert!(error.to_string().contains("finite, but over 1e308"), "{error}");
    }
}

/// Counts its steps where `Eq` does not look, and leads after `LEADS_AT` of them or on its second beep.
#[derive(Clone, Debug)]
struct Counting<const LEADS_AT: u8> {
    steps: u8,
    beeps: u8,
}

impl<const LEADS_AT: u8> PartialEq for Counting<LEADS_AT> {
    fn eq(&self, other: &Self) -> bool {
        self.beeps == other.beeps
    }
}

impl<const LEADS_AT: u8> Eq for Counting<LEADS_AT> {}

impl<const LEADS_AT: u8> std::hash::Hash for Counting<LEADS_AT> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.beeps.hash(hasher);
    }
}

impl<const LEADS_AT: u8> Control for Counting<LEADS_AT> {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        let beeps = if self.steps == LEADS_AT { 2 } else { self.beeps + u8::from(beeped) };
        Self { steps: (self.steps + 1).min(9), beeps }
    }

    fn role(&self) -> Role {
        if self.beeps == 2 { Role::Leader } else { Role::Undecided }
    }
}

impl<const LEADS_AT: u8> Beeping for Counting<LEADS_AT> {
    type Params = ();
    type State = Self;
    type Odds = ();
    const ABOUT: About = About::new("counting", "");
    const MEDIUM: Medium = Medium::Complete;

    fn new(_: &(), _: u64) -> Self {
        Self { steps: 0, beeps: 0 }
    }

    fn start(&self) -> Self {
        self.clone()
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Self, _: &()) -> Chance {
        Chance::ratio(1, 2)
    }
}

#[test]
fn a_beeping_state_whose_eq_hides_what_matters_gets_no_number_and_no_verdict() {
    let hiding = Algorithm::beeping::<Counting<5>>();
    for error in [hiding.exact(1).run().unwrap_err(), hiding.check([1]).run().unwrap_err()] {
        let Error::Misbehaviour(why) = error else { panic!("{error}") };
        assert!(
            why.contains("steps: 5") && why.contains("which are equal according to Eq"),
            "{why}"
        );
    }
    assert_eq!(Algorithm::beeping::<Counting<10>>().exact(1).run().unwrap().time.mean, 4.0);
}
