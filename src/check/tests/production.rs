//! The engines agree on random protocols under one-way cuts, aimed and lasting faults, lost storage,
//! inputs, unequal delays and late starts. The reductions hide no state from a condition there.

use super::networks::{size, timings};
use super::random_servers::*;
use super::*;
use crate::Aim;
use crate::check::plan::coarser::PATIENCE;
use crate::check::{Applied, Technique};
use crate::network::{ALL_SEATS, Aimed, Delay, GroupDelay};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use std::cell::Cell;

/// Up to two faults, each perhaps aimed, on links that may be uneven.
pub(super) fn scenarios() -> impl Strategy<Value = Scenario> {
    use Fault::*;
    let kinds = subsequence(
        vec![Loss, Reorder, Crash, Restart, Partition, Pause, Cut, Isolate, Wipe, Input],
        0..=2,
    );
    let aim =
        || select(&[Aim::Any, Aim::Any, Aim::Seat(0), Aim::Seat(1), Aim::Leader, Aim::Follower]);
    let cuts = select(vec![
        vec![],
        vec![],
        vec![],
        vec![(0, 1)],
        vec![(1, ALL_SEATS)],
        vec![(ALL_SEATS, 0)],
    ]);
    (kinds, [aim(), aim()], cuts, any::<bool>()).prop_map(|(kinds, aims, cuts, lasts)| {
        let lasting = lasts && kinds.iter().any(|kind| kind.strikes_links());
        let mut scenario = Scenario { lasting, ..Scenario::default() };
        for (kind, aim) in kinds.into_iter().zip(aims) {
            let aim = if matches!(kind, Partition | Input) { Aim::Any } else { aim };
            scenario.insert_fault(Aimed { kind, aim }, 1);
        }
        cuts.into_iter().for_each(|(from, to)| scenario.links.cut_one_way(from, to));
        scenario
    })
}

/// The same with clocks, and perhaps with one slower link or late starts.
pub(super) fn timed_scenarios() -> impl Strategy<Value = Scenario> {
    (scenarios(), timings(), 0..5u8).prop_map(|(mut scenario, (delay, drift), unevenness)| {
        (scenario.links.delay, scenario.drift) = (delay, drift);
        let slow = GroupDelay { between: [[0].into(), [1].into()], delay: Delay::Uniform(3, 4) };
        match unevenness {
            _ if delay == Some(Delay::Unit) => {}
            0 | 1 => scenario.links.by_group.push(slow),
            2 => scenario.start = Some((0, 2)),
            _ => {}
        }
        scenario
    })
}

/// A search, reduced or not, shows a condition the same views.
fn assert_same_views(seed: u64, n: u64, scenario: Scenario) -> Result<(), TestCaseError> {
    let seed = production(seed) & !READS_MESSAGES;
    let job = Job { properties: vec!["recorded".into()], max_states: Some(1500), ..on(scenario) };
    let shown = |no_reduce| {
        SHOWN.take();
        HAS_STARTED_AGAIN.set(false);
        let part = run(&server(seed), n, &Job { no_reduce, ..job.clone() }).unwrap();
        (SHOWN.take(), matches!(part.properties[0].note, Some(Note::Stopped(_))))
    };
    prop_assume!(size(&server(seed), n, &job, 700).is_some());
    let [(plain, false), (reduced, false)] = [true, false].map(shown) else {
        return Err(TestCaseError::reject("too large"));
    };
    prop_assert!(
        !plain.is_empty()
            && (plain == reduced || HAS_STARTED_AGAIN.get() && plain.is_subset(&reduced)),
        "{} views, and {} reduced: {job:?}",
        plain.len(),
        reduced.len()
    );
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 100_000, ..seeded(60) })]

    #[test]
    fn the_engines_agree_under_the_faults_of_production(seed: u64, n in 2..=3u64, scenario in scenarios(), unreliable in prop::bool::weighted(0.2)) {
        let (algorithm, job) = (server(production(seed)), on(Scenario { unreliable, ..scenario }));
        prop_assume!(size(&algorithm, n, &job, 300).is_some_and(|states| states > 10));
        agreed(&algorithm, n, &job);
    }

    #[test]
    fn they_agree_with_clocks_too(seed: u64, n in 2..=3u64, scenario in timed_scenarios(), deadline in prop::option::of(0..8u64)) {
        let (algorithm, job) = (server(production(seed)), on(Scenario { deadline, ..scenario }));
        prop_assume!(size(&algorithm, n, &job, 200).is_some_and(|states| states > 10));
        agreed(&algorithm, n, &job);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 100_000, ..seeded(1000) })]

    #[test]
    fn reductions_without_clocks_hide_no_view(seed: u64, n in select(&[2, 3, 3]), scenario in scenarios()) {
        assert_same_views(seed, n, scenario)?;
    }
}

#[test]
fn hulls_hide_no_view_and_change_no_verdict() {
    let config = ProptestConfig { max_global_rejects: 100_000, ..seeded(1000) };
    let merged = Cell::new(0);
    let properties = ["recorded", "seldom-broken", "at-most-one-live-leader", "seldom-seen"];
    proptest!(config, |(seed: u64, n in select(&[2, 3, 3]), scenario in timed_scenarios(), count in 1..=4usize)| {
        let algorithm = server(production(seed));
        let job = Job { properties: properties[..count].iter().map(|&name| name.into()).collect(), max_states: Some(500), ..on(scenario) };
        prop_assume!(size(&algorithm, n, &job, 250).is_some());
        let shown = |no_reduce| {
            SHOWN.take();
            (run(&algorithm, n, &Job { no_reduce, ..job.clone() }).unwrap(), SHOWN.take())
        };
        PATIENCE.set(0);
        let [(plain, all), (reduced, shown)] = [true, false].map(shown);
        prop_assert_eq!((plain.verdicts(), plain.bounded), (reduced.verdicts(), reduced.bounded));
        if reduced.reductions.contains(&Applied::Used(Technique::Hulls)) && count == 1 {
            prop_assert!(all.is_subset(&shown), "{job:?}");
        }
        merged.set(merged.get() + u32::from(reduced.reductions.contains(&Applied::Used(Technique::Hulls))));
    });
    assert!(merged.get() > 50, "{merged:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 100_000, ..seeded(2000) })]

    #[test]
    fn zones_hide_no_view_and_add_none(seed: u64, n in select(&[2, 3, 3]), scenario in timed_scenarios()) {
        assert_same_views(seed, n, scenario)?;
    }
}
