//! The odds of the beeping algorithms against Lean's, as fractions: for one node, and for a network.

use super::listing::{Answer, Listing, nodes};
use super::params;
use crate::models::{BeepFeedback, BeepFixed, BeepRing, BeepSweep};
use crate::network::Scenario;
use crate::protocol::{Beepers, Beeping, Chance, Luck};
use crate::system::{BeepMove, BeepSystem, System};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;
use stateright::Model;
use std::sync::Arc;

type Given<'a> = &'a [(&'a str, &'a str)];

fn fraction(chance: Chance) -> RBig {
    match chance.ratio {
        Some((above, below)) => RBig::from_parts(above.into(), below.into()),
        None => RBig::try_from(chance.value).expect("a chance is finite"),
    }
}

/// Compares all that a node's odds can become, until its chance is under 2^-60.
fn compare_schedules<B: Beeping>(given: Given, lean_name: &str, n: u64) -> Result<usize, String> {
    let algorithm = B::new(&params(given), n);
    let chance = |odds: &B::Odds| algorithm.chance(&algorithm.start(), odds);
    let no_draw = || panic!("Lean's odds are not drawn");
    let edges = |odds: &B::Odds| {
        let inputs = [(false, false), (false, true), (true, false), (true, true)];
        let edge = |(beeped, heard)| {
            let next = Luck::lend(no_draw, |luck| algorithm.adapt(odds, beeped, heard, luck)).0;
            (format!("{beeped} {heard}"), next)
        };
        inputs.into_iter().filter(|_| chance(odds).value >= 0.5f64.powi(60)).map(edge).collect()
    };
    let first = Luck::lend(no_draw, |luck| algorithm.first_odds(luck)).0;
    let name = |odds: &B::Odds| format!("{odds:?} {}", fraction(chance(odds)));
    let rust = Listing::of_graph(name, vec![(String::new(), first)], edges);
    rust.compare(&Answer::to(format!("{lean_name} odds {n}")))
}

/// One way in which the first steps of a run can have gone.
struct Outcome {
    nodes: String,
    is_running: bool,
    steps: usize,
    beeps: usize,
    probability: RBig,
}

/// The outcomes of the reference system after `t` steps.
fn outcomes<B: Beeping>(given: Given, n: u64, t: usize) -> Vec<Outcome> {
    let beepers = Beepers::of::<B>(Arc::new(params(given)));
    let (beeper, scenario) =
        (beepers.sized(n).expect("it behaves"), Scenario { n, ..Scenario::default() });
    let system = BeepSystem::new(beeper.clone(), beepers.medium, &[], &scenario, true);
    let mut law = FxHashMap::from_iter([((system.start(), 0, 0), RBig::ONE)]);
    for _ in 0..t {
        for ((state, steps, beeps), before) in std::mem::take(&mut law) {
            let moves = system.moves(&state);
            if moves.is_empty() {
                *law.entry((state.clone(), steps, beeps)).or_default() += &before;
            }
            for step in moves {
                let BeepMove::Step { beep, .. } = &step else { unreachable!("there is no fault") };
                let tosses = BeepSystem::nodes(&state).filter_map(|(seat, node)| {
                    let p = fraction(beeper.chance(node)?);
                    Some(if beep.contains(&seat) { p } else { RBig::ONE - p })
                });
                let (share, beeps) =
                    (tosses.fold(before.clone(), |a, b| a * b), beeps + beep.len());
                let next = system.next_state(&state, step).expect("the move is possible");
                *law.entry((next, steps + 1, beeps)).or_default() += share;
            }
        }
    }
    let outcome = |((state, steps, beeps), probability)| Outcome {
        nodes: nodes(&system, &state),
        is_running: !system.moves(&state).is_empty(),
        steps,
        beeps,
        probability,
    };
    law.into_iter().map(outcome).collect()
}

/// Compares the joint law of the nodes' states, the steps and the beeps.
fn compare_laws<B: Beeping>(
    given: Given,
    lean_name: &str,
    n: u64,
    t: usize,
) -> Result<usize, String> {
    let mut law = FxHashMap::<_, RBig>::default();
    for Outcome { nodes, steps, beeps, probability, .. } in outcomes::<B>(given, n, t) {
        *law.entry(format!("{nodes} {steps} {beeps}")).or_default() += probability;
    }
    let rust = Listing::from_iter(law.iter().map(|(outcome, p)| format!("{outcome}: {p}")));
    rust.compare(&Answer::to(format!("{lean_name} law {n} {t}")))
}

/// Compares the three numbers that the theorems speak of. Lean lists 2^(nt) outcomes for them.
fn compare_means<B: Beeping>(
    given: Given,
    lean_name: &str,
    n: u64,
    t: usize,
) -> Result<usize, String> {
    let outcomes = outcomes::<B>(given, n, t);
    let mean = |of: fn(&Outcome) -> usize| {
        outcomes
            .iter()
            .fold(RBig::ZERO, |sum, outcome| sum + &outcome.probability * RBig::from(of(outcome)))
    };
    let means = [
        mean(|outcome| outcome.is_running.into()),
        mean(|outcome| outcome.steps),
        mean(|outcome| outcome.beeps),
    ];
    let rust = Listing::from_iter([means.map(|mean| mean.to_string()).join(" ")]);
    rust.compare(&Answer::to(format!("{lean_name} means {n} {t}")))
}

/// The numbers of lines of schedules, of laws and of means on which both sides agree.
fn compare<B: Beeping>(given: Given, lean_name: &str) -> [Result<usize, String>; 3] {
    let sizes = (1..=4).flat_map(|n| [3, 8, 17].map(|t| (n, t)));
    [
        [1, 2, 3, 10, 1_000_003]
            .into_iter()
            .map(|n| compare_schedules::<B>(given, lean_name, n))
            .sum(),
        sizes.map(|(n, t)| compare_laws::<B>(given, lean_name, n, t)).sum(),
        [(1, 3), (2, 5), (3, 4)]
            .into_iter()
            .map(|(n, t)| compare_means::<B>(given, lean_name, n, t))
            .sum(),
    ]
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn the_beeping_algorithms_have_the_odds_of_their_lean_models() {
    let lines = [
        compare::<BeepRing>(&[], "beep-ring"),
        compare::<BeepFixed>(&[], "beep-fixed"),
        compare::<BeepSweep>(&[], "beep-sweep"),
        compare::<BeepFeedback>(&[], "beep-feedback"),
    ];
    let pinned = [[25, 300, 3], [25, 1_338, 3], [39_025, 549, 3], [1_225, 738, 3]];
    assert_eq!(lines, pinned.map(|line| line.map(Ok)));
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn odds_that_are_wrong_on_one_side_are_caught() {
    let agree = |f, lean_name| {
        compare::<BeepFeedback>(&[("f", f)], lean_name).map(|compared| compared.is_ok())
    };
    assert_eq!(agree("4", "beep-feedback"), [false; 3]);
    assert_eq!(agree("2", "quartering"), [false; 3]);
    assert_eq!(agree("4", "quartering"), [true; 3]);
}
