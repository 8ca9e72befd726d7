//! Every engine gives a random protocol the same verdicts, on every kind of network.

use super::random_servers::server;
use super::*;
use crate::graph::{Bounds, BreadthFirst, Goal};
use crate::meter::Meter;
use crate::network::faults::ANY;
use crate::network::timing::FOR_EVER;
use crate::network::{Count, Delay};
use crate::system::packed::{IntegerClocks, PackedActors, Reduction};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use std::collections::BTreeSet;

pub(super) fn faults() -> impl Strategy<Value = Vec<(Fault, Count)>> {
    use Fault::*;
    let kinds = vec![Loss, Duplicate, Reorder, Crash, Restart, Partition, Pause];
    let counts = select(&[1, 1, 1, 2, ANY]);
    (subsequence(kinds, 0..=2), any::<bool>(), counts).prop_map(|(mut kinds, restarts, count)| {
        kinds.truncate(2 - usize::from(restarts));
        kinds.extend(restarts.then_some(Restart));
        let count = |at: usize, fault| if at == 0 && fault != Duplicate { count } else { 1 };
        kinds.into_iter().enumerate().map(|(at, fault)| (fault, count(at, fault))).collect()
    })
}

/// A job with these faults, and with something missing or bounded for some values of `variation`.
pub(super) fn varied(seed: u64, mut faults: Vec<(Fault, Count)>, variation: u8) -> Job {
    let known = server(seed).configure().unwrap().rules.faults();
    faults.retain(|fault| known.contains(&fault.0));
    let mut job = on(Scenario { faults: faults.into_iter().collect(), ..Scenario::default() });
    match variation {
        0 => job.scenario.links.cut(0, 1),
        1 => job.scenario.dead = [1].into(),
        2 => job.bounds = Bounds { depth: Some(5), in_flight: None },
        3 => job.bounds = Bounds { depth: None, in_flight: Some(1) },
        4 | 5 => job.scenario.unreliable = true,
        7 => (job.scenario.unreliable, job.bounds.depth) = (true, Some(4)),
        _ => {}
    }
    job
}

/// The states of the job's first arrangement without reduction, if there are at most `max`.
pub(super) fn size(algorithm: &Algorithm, n: u64, job: &Job, max: u64) -> Option<u64> {
    let (rules, scenario) = (algorithm.configure().unwrap().rules, job.base(n));
    // A random fault may be aimed at a service that cannot fail.
    scenario.admit(&rules).ok()?;
    let Family::Actors(actors) = &rules.family else { unreachable!() };
    let meter = Meter::start(Limits::default().at_most(max));
    let mut space = PackedActors::new(actors, &[], &meter);
    let goal = Goal { bounds: job.bounds, ..Goal::EVERYTHING };
    let (states, limit) = if !scenario.has_clocks() {
        space.start(&scenario, Reduction::None).unwrap();
        BreadthFirst::run(&mut space, goal, false)
            .map(|search| (search.1.states, search.1.limit))
            .unwrap()
    } else {
        let mut space =
            IntegerClocks::start(&mut space, &scenario, Reduction::None.into(), None).unwrap();
        BreadthFirst::run(&mut space, goal, false)
            .map(|search| (search.1.states, search.1.limit))
            .unwrap()
    };
    limit.is_none().then_some(states)
}

pub(super) fn timings() -> impl Strategy<Value = (Option<Delay>, u32)> {
    let delays = [(1, 1), (1, 2), (2, 3), (1, 3), (2, FOR_EVER)];
    let timings = delays.map(|(least, most)| Some(Delay::Uniform(least, most))).into_iter();
    (select(Vec::from_iter(timings.chain([Some(Delay::Unit); 2]))), select(&[0, 0, 0, 300_000]))
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn the_engines_agree_without_clocks(seed: u64, n in 2..=3u64, faults in faults(), variation in 0..9u8) {
        let (algorithm, job) = (server(seed), varied(seed, faults, variation));
        prop_assume!(size(&algorithm, n, &job, 400).is_some_and(|states| states > 20));
        agreed(&algorithm, n, &job);
    }

    #[test]
    fn the_engines_agree_with_clocks(
        seed: u64, n in 2..=3u64, faults in faults(), variation in select(&[0, 1, 2, 3, 6, 6, 6, 6]),
        (timing, drift) in timings(),
    ) {
        let (algorithm, mut job) = (server(seed), varied(seed, faults, variation));
        (job.scenario.links.delay, job.scenario.drift) = (timing, drift);
        prop_assume!(size(&algorithm, n, &job, 300).is_some_and(|states| states > 20));
        agreed(&algorithm, n, &job);
    }
}

#[test]
fn random_protocols_get_both_verdicts_on_every_property() {
    let mut seen = BTreeSet::new();
    for seed in 0..64 {
        let part =
            run(&server(seed * 1031), 2, &Job { max_states: Some(500), ..Job::default() }).unwrap();
        seen.extend(part.properties.into_iter().map(|judged| (judged.name, judged.verdict)));
    }
    for claim in server(0).configure().unwrap().rules.claims {
        let has = |verdict| seen.contains(&(claim.name.to_owned(), verdict));
        assert!(has(Verdict::Holds) && has(Verdict::Violated), "{}", claim.name);
    }
}
