//! The distributions of `exact` against those that Lean works out from the theorems' definitions.

use super::listing::{Answer, Listing};
use crate::models::{AlgorithmD, BeepFeedback, BeepFixed, BeepRing, BeepSweep, ChangRoberts};
use crate::{Algorithm, ExactCost, ExactMass};
use dashu_ratio::RBig;
use std::collections::HashMap;

fn masses(cost: &ExactCost) -> impl Iterator<Item = &ExactMass> {
    cost.distribution.iter().flatten()
}

fn line(mass: &ExactMass) -> String {
    format!("{}: {}", mass.value, mass.fraction.as_ref().expect("it is a fraction"))
}

/// Compares the messages over all arrangements, as fractions. Returns the number of values.
fn compare_ring(algorithm: &Algorithm, lean_name: &str, n: u64) -> Result<usize, String> {
    let costs = algorithm.exact(n).distribution().run().unwrap();
    Listing::from_iter(masses(&costs.messages).map(line))
        .compare(&Answer::to(format!("{lean_name} messages {n}")))
}

/// The probability of each cost among the runs that end within `t` steps, and that of all others.
fn lean_law(question: String) -> (HashMap<u64, RBig>, RBig) {
    let (mut ended, mut running) = (HashMap::new(), RBig::ZERO);
    for line in Answer::to(question).lines {
        let (value, probability) = line.split_once(": ").expect("a value and its probability");
        let probability = probability.parse().expect("a fraction");
        match value.parse() {
            Ok(value) => drop(ended.insert(value, probability)),
            Err(_) => running = probability,
        }
    }
    (ended, running)
}

/// Compares the time up to `t` steps, as fractions wherever `exact` has them. A run of few beeps may
/// be long, so for the beeps the runs that have not ended by then are a margin. Returns the number of
/// fractions compared.
fn compare_beeping(
    algorithm: &Algorithm,
    lean_name: &str,
    n: u64,
    t: u64,
) -> Result<usize, String> {
    const ROUNDING: f64 = 1e-11;
    let (costs, mut fractions) = (algorithm.exact(n).distribution().run().unwrap(), 0);
    for (name, cost) in [("time", &costs.time), ("messages", &costs.messages)] {
        let question = format!("{lean_name} {name} {n} {t}");
        let (mut lean, running) = lean_law(question.clone());
        let is_whole = |mass: &ExactMass| name == "time" && mass.value <= t;
        for mass in masses(cost) {
            let ended = lean.remove(&mass.value).unwrap_or_default();
            let margin = if is_whole(mass) { 0.0 } else { running.to_f64().value() };
            let excess = mass.probability - ended.to_f64().value();
            let fraction = mass.fraction.as_ref().filter(|_| is_whole(mass));
            fractions += usize::from(fraction.is_some());
            if fraction.is_some_and(|spelled| *spelled != ended.to_string())
                || !(-ROUNDING..=margin + ROUNDING).contains(&excess)
            {
                return Err(format!("{question}: Lean has {ended}, and Rust {mass:?}"));
            }
        }
        if let Some((value, _)) = lean.iter().find(|(_, chance)| chance.to_f64().value() > ROUNDING)
        {
            return Err(format!("{question}: only Lean has {value}"));
        }
    }
    Ok(fractions)
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn exact_gives_the_distributions_of_the_lean_models() {
    let ring = (1..=7).map(|n| compare_ring(&Algorithm::of::<ChangRoberts>(), "chang-roberts", n));
    let beeping = [
        (Algorithm::beeping::<BeepRing>(), 72),
        (Algorithm::beeping::<BeepFixed>(), 24),
        (Algorithm::beeping::<BeepSweep>(), 24),
        (Algorithm::beeping::<BeepFeedback>(), 24),
    ]
    .map(|(algorithm, t)| {
        (1..=3).map(|n| compare_beeping(&algorithm, algorithm.about.name, n, t)).sum()
    });
    assert_eq!((ring.sum(), beeping), (Ok(42), [31, 25, 1, 1].map(Ok)));
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_distribution_that_is_wrong_on_one_side_is_caught() {
    let feedback = |f, lean_name| {
        compare_beeping(&Algorithm::beeping::<BeepFeedback>().param("f", f), lean_name, 3, 20)
            .is_ok()
    };
    let beeping =
        [feedback(4, "beep-feedback"), feedback(2, "quartering"), feedback(4, "quartering")];
    assert_eq!(beeping, [false, false, true]);
    assert!(compare_ring(&Algorithm::of::<AlgorithmD>(), "chang-roberts", 4).is_err());
    assert!(compare_ring(&Algorithm::of::<ChangRoberts>(), "algorithm-d", 4).is_err());
}
