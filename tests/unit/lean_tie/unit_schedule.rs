//! The unit schedule of `exact` against the one that the theorems on Algorithm P's mean are about.

use super::listing::{Answer, Listing};
use crate::models::AlgorithmP;
use crate::{Algorithm, Exact, Identity};

fn algorithm_p(n: u64) -> Exact {
    Algorithm::of::<AlgorithmP>().exact(n)
}

/// Compares the distributions of time and of messages, as fractions. `question` words the request
/// to Lean for the cost of that name. Returns the number of values.
fn compare(exact: Exact, question: impl Fn(&str) -> String) -> Result<usize, String> {
    let costs = exact.distribution().run().unwrap();
    let mut values = 0;
    for (name, cost) in [("time", &costs.time), ("messages", &costs.messages)] {
        let lines = cost.distribution.iter().flatten().map(|mass| {
            format!("{}: {}", mass.value, mass.fraction.as_ref().expect("it is a fraction"))
        });
        values += Listing::from_iter(lines).compare(&Answer::to(question(name)))?;
    }
    Ok(values)
}

fn compare_all_arrangements(lean_name: &str, n: u64) -> Result<usize, String> {
    compare(algorithm_p(n), |cost| format!("{lean_name} unit all {cost} {n}"))
}

fn compare_one_ring(identities: &[Identity]) -> Result<usize, String> {
    let list = identities.iter().map(Identity::to_string).collect::<Vec<_>>().join(",");
    let exact = algorithm_p(identities.len() as u64).ids(identities.iter().copied());
    compare(exact, |cost| format!("algorithm-p unit ring {cost} {list}"))
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn the_unit_schedule_of_exact_is_that_of_lean() {
    let rings: [&[Identity]; 4] = [
        &[3, 1, 4, 2],
        &[6, 5, 4, 3, 2, 1],
        &[5, 2, 7, 1, 8, 3, 6, 4],
        &[4, 9, 1, 7, 3, 8, 2, 6, 5],
    ];
    let all = (1..=5).map(|n| compare_all_arrangements("algorithm-p", n));
    assert_eq!(all.sum::<Result<usize, _>>(), Ok(20));
    assert_eq!(rings.into_iter().map(compare_one_ring).sum::<Result<usize, _>>(), Ok(30));
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn exact_gives_the_mean_of_algorithm_p_that_lean_proves() {
    for n in 1..=7 {
        let mean = algorithm_p(n).run().unwrap().messages.fraction;
        let formula = Answer::to(format!("algorithm-p formula {n}"));
        assert_eq!(Listing::from_iter(mean).compare(&formula), Ok(1));
    }
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_wrong_order_of_ties_is_caught() {
    assert!(compare_all_arrangements("smaller-first", 3).is_err());
}
