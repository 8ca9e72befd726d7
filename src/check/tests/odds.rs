//! Beeping protocols whose odds the checker cannot enumerate.

use super::*;
use crate::models::parts::round::Round;
use crate::{About, Act, Beeping, Chance, Control, Luck, Medium, Role};

/// A beeping [`Algorithm`] from its first state and odds, its chance, and how it adapts.
macro_rules! beeping {
    ($control:ty = $start:expr, $odds:ty = $first:expr, $chance:expr, $adapt:expr $(,)?) => {{
        struct Anon;
        impl Beeping for Anon {
            type Params = ();
            type State = $control;
            type Odds = $odds;
            const ABOUT: About = About::new("odd", "");
            const MEDIUM: Medium = Medium::Complete;

            fn new(_: &(), _: u64) -> Self {
                Self
            }

            fn start(&self) -> $control {
                $start
            }

            fn first_odds(&self, _: &mut Luck) -> $odds {
                $first
            }

            fn chance(&self, _: &$control, odds: &$odds) -> Chance {
                let chance: fn($odds) -> (u64, u64) = $chance;
                Chance::ratio(chance(*odds).0, chance(*odds).1)
            }

            fn adapt(&self, odds: &$odds, _: bool, heard: bool, luck: &mut Luck) -> $odds {
                let adapt: fn($odds, bool, &mut Luck) -> $odds = $adapt;
                adapt(*odds, heard, luck)
            }
        }
        Algorithm::beeping::<Anon>()
    }};
}

/// The usual round, with a chance that depends on its number alone.
macro_rules! counting {
    ($chance:expr) => {
        beeping!(Round = Round::Standing, u64 = 2, $chance, |k, _, _| k + 1)
    };
}

/// Tosses so many more times, and leads if the last is a beep.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Tosses(u32, Role);

impl Control for Tosses {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        match self.0 {
            1 => Self(0, if beeped { Role::Leader } else { Role::Subordinate }),
            left => Self(left - 1, Role::Undecided),
        }
    }

    fn role(&self) -> Role {
        self.1
    }
}

fn verdicts(algorithm: &Algorithm, job: Job) -> Vec<Verdict> {
    let part = run(algorithm, 2, &Job { max_states: Some(5000), ..job }).unwrap();
    part.properties.iter().map(|judged| judged.verdict).collect()
}

#[test]
fn unbounded_odds_without_a_premise_leave_termination_open() {
    let fading = counting!(|k| (1, k * k));
    let part = run(&fading, 2, &Job { max_states: Some(5000), ..Job::default() }).unwrap();
    let verdicts: Vec<_> = part.properties.iter().map(|judged| judged.verdict).collect();
    assert_eq!(verdicts, [Verdict::Holds, Verdict::Holds, Verdict::Inconclusive]);
    assert!(part.properties[2].words().unwrap().contains("lone_beeper_is_certain"));
}

#[test]
fn a_violation_of_probability_zero_is_not_reported() {
    let first = |algorithm| verdicts(&algorithm, with_fault(Fault::MissedBeep))[0];
    assert_eq!(first(counting!(|_| (0, 1))), Verdict::Inconclusive);
    assert_eq!(first(counting!(|_| (1, 2))), Verdict::Violated);
}

#[test]
fn a_chance_that_grows_past_1_is_reported() {
    let error = run(&counting!(|k| (k, 4)), 2, &Job::default()).unwrap_err();
    assert!(error.to_string().contains("probability 1.25"), "{error}");
}

/// A node leads at once if nobody answers its first toss, which at p = 1 cannot happen. Otherwise
/// all give up a step later.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct RollCall(u32, Role);

impl Control for RollCall {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, _: bool, heard: bool) -> Self {
        match self {
            Self(0, _) if !heard => Self(1, Role::Leader),
            Self(2, Role::Undecided) => Self(3, Role::Subordinate),
            Self(step, role) => Self(step + 1, *role),
        }
    }

    fn role(&self) -> Role {
        self.1
    }

    fn finished(&self) -> bool {
        self.0 == 3
    }
}

#[test]
fn a_violation_that_cannot_happen_does_not_hide_one_that_can() {
    let roll_call =
        beeping!(RollCall = RollCall(0, Role::Undecided), u64 = 1, |k| (1, k), |k, _, _| k + 1);
    let job = Job { stops_at_first: true, ..Job::default() };
    assert_eq!(verdicts(&roll_call, job)[1], Verdict::Violated);
}

#[test]
fn nodes_that_draw_their_own_backoff_are_not_caught_in_a_loop_of_equal_draws() {
    let backoff = beeping!(
        Round = Round::Standing,
        u8 = 0,
        |wait| ((wait == 0).into(), 1),
        |wait, _, luck| { wait.checked_sub(1).unwrap_or_else(|| (luck.uniform() * 4.0) as u8) }
    );
    // Only equal draws are followed, so no run is seen to end either.
    for job in engines(&Job::default()) {
        assert_eq!(
            verdicts(&backoff, job),
            [Verdict::Holds, Verdict::Inconclusive, Verdict::Inconclusive]
        );
    }
}

#[test]
fn a_draw_that_comes_late_does_not_pass_for_every_draw() {
    let late = beeping!(
        Tosses = Tosses(302, Role::Undecided),
        (u32, bool) = (0, false),
        |(_, is_eager)| (is_eager.into(), 1),
        |(k, _), _, luck| (k + 1, k == 300 && luck.uniform() < 0.3),
    );
    assert_eq!(verdicts(&late, Job::default())[0], Verdict::Inconclusive);
}

#[test]
fn odds_that_no_run_reaches_may_panic() {
    let countdown =
        beeping!(Tosses = Tosses(3, Role::Undecided), u64 = 3, |left| (1, left), |left, _, _| {
            left.checked_sub(1).unwrap()
        });
    assert_eq!(verdicts(&countdown, Job::default())[0], Verdict::Violated);
}

#[test]
fn a_beeping_node_that_panics_violates_no_panic() {
    let countdown =
        beeping!(Tosses = Tosses(3, Role::Undecided), u64 = 1, |_| (1, 2), |left, _, _| {
            left.checked_sub(1).expect("none left")
        });
    let part = run(&countdown, 2, &Job::default()).unwrap();
    assert_eq!(part.verdicts().last(), Some(&("no-panic", Verdict::Violated)));
    assert!(part.story()[1].ends_with("node 0 panics: none left"), "{:?}", part.story());
    let replay = Replay::of(&countdown.configure().unwrap().rules, part.traces().next().unwrap());
    assert_eq!(replay.unwrap().ending, Ending::Violates);
}

#[test]
fn only_a_run_with_the_real_odds_puts_an_end_to_the_test() {
    assert_eq!(verdicts(&counting!(|_| (0, 1)), Job::default())[1], Verdict::Inconclusive);
    // This one ends after more steps than a search by levels is given.
    let slow =
        beeping!(Tosses = Tosses(3000, Role::Undecided), u64 = 0, |_| (1, 1), |k, _, _| k + 1);
    assert_eq!(run(&slow, 1, &Job::default()).unwrap().verdict, Verdict::Holds);
}

#[test]
fn a_leader_that_has_finished_can_still_crash() {
    let job = Job { properties: vec!["stable-leader".into()], ..with_fault(Fault::Crash) };
    assert_eq!(agreed(&built_in("beep-fixed"), 2, &job).violated(), ["stable-leader"]);
}
