//! Each reduction changes no verdict on random protocols, and is really made.

use super::networks::{faults, size, varied};
use super::random_servers::*;
use super::wild_actors::wild;
use super::*;
use crate::check::{Applied, Hindrance, Stated, Technique, join};
use proptest::prelude::*;
use proptest::sample::select;

/// The reduced result, once the unreduced one agrees with it; unless that is too large.
#[track_caller]
fn compared(algorithm: &Algorithm, n: u64, job: &Job) -> Option<(Part, u64)> {
    let count = size(algorithm, n, job, 1200)?;
    let job = &Job { skips_sampling: true, ..job.clone() };
    let plain = Job { no_reduce: true, ..job.clone() };
    let [plain, fast] = [&plain, job].map(|job| run(algorithm, n, job).unwrap());
    assert_eq!((fast.verdicts(), fast.bounded), (plain.verdicts(), plain.bounded), "{job:?}");
    for (own, shortest) in
        fast.traces().zip(plain.traces()).filter(|pair| pair.0.shortest && pair.0.stem.is_none())
    {
        assert!(
            own.network != shortest.network || own.run.steps.len() == shortest.run.steps.len(),
            "{own:?}"
        );
    }
    Some((fast, count))
}

proptest! {
    #![proptest_config(seeded(1200))]

    /// A seed's bits choose among symmetric protocols, nearly symmetric ones, ones in which a stale
    /// message comes to life, and conditions that read seats or messages.
    #[test]
    fn dead_messages_and_symmetry_change_no_verdict(
        seed: u64, features in select(&[0, 0, ASYMMETRIC, REVIVES, REVIVES, READS_SEATS, READS_SEATS, READS_MESSAGES]),
        n in select(&[2, 3, 3, 3, 4]), faults in faults(), is_calm: bool, variation in 0..9u8,
    ) {
        let seed = seed & !(ASYMMETRIC | REVIVES | READS_SEATS | READS_MESSAGES) | features;
        let job = varied(seed, if is_calm { Vec::new() } else { faults }, variation);
        prop_assume!(compared(&server(seed), n, &job).is_some());
    }

    #[test]
    fn partial_order_under_faults_changes_no_verdict(
        shape in 0..4usize, seed: u64, n in 2..=4u32, depth in select(&[None, None, None, Some(6)]),
        kinds in select(vec![vec![0], vec![1], vec![2], vec![3], vec![4], vec![5], vec![0, 2], vec![1, 3]]),
    ) {
        let algorithm = wild(shape, seed & !20);
        let known = algorithm.configure().unwrap().rules.faults();
        let mut job = with_ids(1..=n);
        job.bounds.depth = depth;
        job.scenario.faults.extend(kinds.iter().map(|&at| (known[at.min(known.len() - 1)], 1)));
        prop_assume!(compared(&algorithm, n.into(), &job).is_some());
    }
}

#[test]
fn the_random_protocols_meet_each_reduction_and_each_hindrance() {
    let (mut seen, mut reduced, mut unreduced) = (Vec::new(), 0, 0);
    for seed in (0..128).map(|seed| seed * 1031) {
        let Some((fast, states)) =
            compared(&server(seed), 3, &varied(seed, Vec::new(), 5 + seed as u8 % 2))
        else {
            continue;
        };
        (reduced, unreduced) = (reduced + fast.states, unreduced + states);
        seen.extend(fast.reductions);
    }
    let unsorted = |why| Applied::Unused(Technique::Symmetry(Vec::new()), why);
    assert!(seen.contains(&Applied::Used(Technique::Symmetry(vec![vec![0, 1, 2]]))));
    assert!(seen.contains(&Applied::Used(Technique::Symmetry(vec![vec![1, 2]]))));
    assert!(seen.contains(&Applied::Used(Technique::SilentMoves)));
    assert!(seen.contains(&unsorted(Hindrance::Conflict(0, 1))));
    assert!(seen.contains(&unsorted(Hindrance::ReadsMessages)));
    assert!(4 * reduced < 3 * unreduced, "{reduced} of {unreduced}");
}

fn raft(threads: usize, shard: Shard) -> Part {
    let rules = built_in("raft").param("terms", 2).configure().unwrap().rules;
    // No coarser question can decide `terminates`.
    let (properties, stated) =
        (vec!["one-leader-a-term".into(), "terminates".into()], Stated::Asynchronous);
    let job = Job { max_states: Some(5000), properties, stated, ..with_fault(Fault::Restart) };
    let pool = ThreadPool { threads: Some(threads), progress: None };
    crate::check::run(&rules, 5, &job, shard, Limits::default(), &pool).unwrap()
}

#[test]
fn one_arrangement_has_the_same_result_on_any_number_of_threads() {
    let alone = raft(1, Shard::WHOLE);
    assert!(alone.states > 3000, "no batch is shared: {}", alone.states);
    assert_eq!(raft(3, Shard::WHOLE), alone);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn shards_of_one_arrangement_join_to_its_verdicts(seed: u64, faults in faults()) {
        let (rules, job) = (server(seed).configure().unwrap().rules, Job { skips_sampling: true, ..varied(seed, faults, 6) });
        let Some((whole, _)) = compared(&server(seed), 3, &job) else { return Err(TestCaseError::reject("it is too large")) };
        let shard = |index| crate::check::run(&rules, 3, &job, Shard { index, of: 3 }, Limits::default(), &ThreadPool::default());
        let joined = join((1..=3).map(|index| shard(index).unwrap()).collect()).unwrap();
        prop_assert_eq!(joined.verdicts(), whole.verdicts());
    }
}
