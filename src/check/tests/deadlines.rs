//! Deadlines, worst cases, and liveness that is judged by sampling.

use super::networks::size;
use super::production::timed_scenarios;
use super::random_servers::{production, server};
use super::*;
use proptest::prelude::*;

impl Judgement {
    fn was_sampled(&self) -> bool {
        self.counterexample.as_ref().is_some_and(|trace| trace.network.ignores_boundary)
    }
}

/// The verdict of integer clocks on one deadline.
fn by_integers(algorithm: &Algorithm, n: u64, job: &Job, deadline: u64) -> Verdict {
    let scenario = Scenario { deadline: Some(deadline), ..job.scenario.clone() };
    let job = Job {
        scenario,
        properties: vec!["leader-in-time".into()],
        no_reduce: true,
        skips_sampling: true,
        ..Job::default()
    };
    run(algorithm, n, &job).unwrap().verdict
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 100_000, ..seeded(200) })]

    #[test]
    fn the_worst_case_by_zones_is_the_shortest_deadline_that_integer_clocks_meet(
        seed: u64, n in 1..=3u64, scenario in timed_scenarios(),
    ) {
        let algorithm = server(production(seed));
        let job = Job { worst_case: true, properties: vec!["recorded".into()], ..on(scenario) };
        prop_assume!(job.admit(&algorithm.configure().unwrap().rules, n).is_ok());
        prop_assume!(size(&algorithm, n, &job, 300).is_some());
        let worst = run(&algorithm, n, &job).unwrap().worst_case.unwrap();
        let longest = worst.time.unwrap_or(30);
        // A run that was continued at random need not be found again.
        let is_searched = worst.run.as_ref().is_some_and(|run| !run.network.ignores_boundary);
        if longest > 0 && is_searched {
            prop_assert_eq!(by_integers(&algorithm, n, &job, longest - 1), Verdict::Violated);
        }
        if worst.exact && worst.time.is_some() {
            prop_assert!(longest == 0 || is_searched);
            prop_assert_eq!(by_integers(&algorithm, n, &job, longest), Verdict::Holds);
        }
    }
}

/// docs/liveness.md quotes these counts.
#[test]
fn sampling_past_an_artificial_bound_seldom_errs() {
    // By whether the property holds, and whether sampling lets it pass.
    let mut counts = [[0; 2]; 2];
    for seed in (0..600).map(|seed| seed * 1031) {
        let (algorithm, n) = (server(seed), 2 + seed % 2);
        let whole = Job {
            properties: vec!["stable-leader".into(), "good-for-good".into()],
            ..with_fault(Fault::Loss)
        };
        if size(&algorithm, n, &whole, 1000).is_none() {
            continue;
        }
        let mut cut_short = whole.clone();
        cut_short.bounds.depth = Some(3);
        let [exact, sampled] = [&whole, &cut_short].map(|job| run(&algorithm, n, job).unwrap());
        for (exact, sampled) in exact.properties.iter().zip(&sampled.properties) {
            let was_searched = sampled.verdict != Verdict::Inconclusive && !sampled.was_sampled();
            if exact.verdict != Verdict::Inconclusive && !exact.was_sampled() && !was_searched {
                counts[usize::from(exact.verdict == Verdict::Holds)]
                    [usize::from(sampled.holds_within_bounds())] += 1;
            }
        }
    }
    assert_eq!(counts, [[287, 6], [0, 80]]);
}
