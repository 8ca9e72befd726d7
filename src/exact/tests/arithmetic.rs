//! The solver against a trial of every policy, and floating point against fractions.

use super::assert_close;
use crate::exact::Number;
use crate::exact::beeps::binomial::{each_count, none_one_many};
use crate::exact::number::Bias;
use crate::exact::process::{Branch, Events, FixedRewards, Mark, Measure, Probability, Process};
use crate::exact::solve::{Objective, Solver, Value};
use crate::meter::{Limits, Meter};
use dashu_ratio::RBig;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// A small process with loops, free branches, dead ends and cuts, in which every state is reached.
fn random<N: Number>(seed: u64, most_choices: u32) -> Process<N> {
    let (mut rng, mut process) = (Pcg64::seed_from_u64(seed), Process::new(Vec::new()));
    let (mut state, most) = (process.add(Mark::Running), rng.random_range(3..9));
    while (state as usize) < process.size() {
        let is_last = state as usize + 1 == process.size() && process.size() < most;
        let roll = if state == 0 || is_last { 9 } else { rng.random_range(0..10) };
        if roll < 4 {
            process.set_mark(state, [Mark::Done, Mark::Done, Mark::Cut, Mark::Running][roll]);
        }
        for _ in 0..if roll < 4 { 0 } else { rng.random_range(1..=most_choices) } {
            let weights: Vec<u64> =
                (0..rng.random_range(1..4)).map(|_| rng.random_range(1..5)).collect();
            for (at, &weight) in weights.iter().enumerate() {
                let to = match process.size() < most && rng.random_bool(0.5) {
                    true => process.add(Mark::Running),
                    false => rng.random_range(0..process.size() as u32),
                };
                let amounts = vec![1, rng.random_range(0..5u64).saturating_sub(2)];
                let events =
                    Events { broken: u32::from(rng.random_bool(0.1)), ..Events::default() };
                let rewards = FixedRewards { amounts, events, ..FixedRewards::default() };
                process.link(
                    (state, to),
                    at == 0,
                    Probability::Ratio(weight, weights.iter().sum()),
                    &rewards,
                );
            }
        }
        state += 1;
    }
    process
}

/// Each state's choice, under every policy.
fn policies(process: &Process<RBig>) -> Vec<Vec<&[Branch]>> {
    (0..process.size() as u32).fold(vec![Vec::new()], |policies, state| {
        let mut choices: Vec<_> = process.choices(state).collect();
        choices.resize(choices.len().max(1), &[]);
        let longer =
            |policy: &[_]| choices.iter().map(|&choice| [policy, &[choice]].concat()).collect();
        policies.iter().flat_map(|policy| -> Vec<_> { longer(policy) }).collect()
    })
}

fn reached(policy: &[&[Branch]], from: usize) -> Vec<usize> {
    let (mut seen, mut next) = (vec![from], 0);
    while let Some(&state) = seen.get(next) {
        for branch in policy[state] {
            seen.extend((!seen.contains(&(branch.to as usize))).then_some(branch.to as usize));
        }
        next += 1;
    }
    seen
}

fn may_end(process: &Process<RBig>, policy: &[&[Branch]], from: usize) -> bool {
    reached(policy, from).iter().any(|&state| process.mark(state as u32) != Mark::Running)
}

/// The expected total rewards. A state that cannot end is worth nothing.
fn totals(
    process: &Process<RBig>,
    policy: &[&[Branch]],
    reward: impl Fn(&Branch) -> RBig,
) -> Vec<RBig> {
    let size = policy.len();
    let mut rows = vec![vec![RBig::ZERO; size + 1]; size];
    for (state, row) in rows.iter_mut().enumerate() {
        row[state] = RBig::ONE;
        for branch in policy[state].iter().filter(|_| may_end(process, policy, state)) {
            row[branch.to as usize] -= &process.step(branch).chance;
            row[size] += reward(branch) * &process.step(branch).chance;
        }
    }
    gauss_jordan(rows)
}

/// The probability of taking a branch that `is_goal` accepts.
fn reach(process: &Process<RBig>, policy: &[&[Branch]], is_goal: impl Fn(&Branch) -> bool) -> RBig {
    let size = policy.len();
    let mut rows = vec![vec![RBig::ZERO; size + 1]; size];
    for (state, row) in rows.iter_mut().enumerate() {
        row[state] = RBig::ONE;
        let has_hope =
            reached(policy, state).iter().any(|&reachable| policy[reachable].iter().any(&is_goal));
        for branch in policy[state].iter().filter(|_| has_hope) {
            match is_goal(branch) {
                true => row[size] += &process.step(branch).chance,
                false => row[branch.to as usize] -= &process.step(branch).chance,
            }
        }
    }
    gauss_jordan(rows).remove(0)
}

fn gauss_jordan(mut rows: Vec<Vec<RBig>>) -> Vec<RBig> {
    let size = rows.len();
    for pivot in 0..size {
        let unit: Vec<_> = rows[pivot].iter().map(|entry| entry / &rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot].clone();
            row.iter_mut().zip(&unit).for_each(|(entry, unit)| *entry -= &factor * unit);
        }
        rows[pivot] = unit;
    }
    rows.into_iter().map(|mut row| row.swap_remove(size)).collect()
}

fn mean(process: &Process<RBig>, policy: &[&[Branch]]) -> Value<RBig> {
    let ends = reached(policy, 0).iter().all(|&state| may_end(process, policy, state));
    ends.then(|| {
        totals(process, policy, |branch| {
            process.step(branch).reward(Measure::MESSAGES).mean.clone()
        })
        .remove(0)
    })
}

#[test]
fn policy_iteration_finds_the_best_and_the_worst_of_all_policies() {
    let (meter, mut kinds) = (Meter::start(Limits::default()), [0; 3]);
    for seed in 0..600 {
        let process = random::<RBig>(seed, 3);
        let (solver, policies) = (Solver::new(&process, &meter), policies(&process));
        let mut means: Vec<_> = policies.iter().map(|policy| mean(&process, policy)).collect();
        means.sort_by_key(|mean| (mean.is_none(), mean.clone()));
        let (best, worst) = (&means[0], &means[means.len() - 1]);
        assert_eq!(
            &solver.means(Measure::MESSAGES, Objective::Min).unwrap()[0],
            best,
            "seed {seed}"
        );
        assert_eq!(
            &solver.means(Measure::MESSAGES, Objective::Max).unwrap()[0],
            worst,
            "seed {seed}"
        );
        let is_cut = |branch: &Branch| u8::from(process.mark(branch.to) == Mark::Cut).into();
        let cuts = policies.iter().map(|policy| totals(&process, policy, is_cut).remove(0));
        assert_eq!(
            solver.reach_mark(Mark::Cut).unwrap().or(Some(RBig::ZERO)),
            cuts.max(),
            "seed {seed}"
        );
        kinds[usize::from(best.is_none()) + usize::from(worst.is_none())] += 1;
    }
    assert!(kinds.iter().all(|&count| count > 30), "{kinds:?}");
}

#[test]
fn the_greatest_probability_of_a_violation_or_of_no_end_is_that_of_some_policy() {
    let meter = Meter::start(Limits::default());
    for seed in 0..100 {
        let process = random::<RBig>(seed, 2);
        let (solver, policies) = (Solver::new(&process, &meter), policies(&process));
        let breaks = |branch: &Branch| process.step(branch).events.broken != 0;
        let greatest = policies.iter().map(|policy| reach(&process, policy, breaks)).max();
        assert_eq!(solver.reach(&breaks).unwrap().into_iter().next(), greatest, "seed {seed}");
        let (traps, is_end) =
            (solver.traps(), |branch: &Branch| process.branches(branch.to).is_empty());
        let least = policies.iter().map(|policy| reach(&process, policy, is_end)).min();
        let endless = solver.reach(&|branch| traps[branch.to as usize]).unwrap().remove(0);
        assert_eq!(Some(RBig::ONE - endless), least, "seed {seed}");
    }
}

#[test]
fn the_variance_is_the_second_moment_less_the_squared_mean_in_both_arithmetics() {
    let (meter, mut finite) = (Meter::start(Limits::default()), 0);
    for seed in 0..600 {
        let (process, rounded) = (random::<RBig>(seed, 1), random::<f64>(seed, 1));
        let policy = &policies(&process)[0];
        let Some(mean) = mean(&process, policy) else { continue };
        let cost = |branch: &Branch| process.step(branch).reward(Measure::MESSAGES).mean.clone();
        let means = totals(&process, policy, cost);
        let cross = |branch: &Branch| {
            cost(branch) * (cost(branch) + &means[branch.to as usize] * RBig::from(2))
        };
        let variance = totals(&process, policy, cross).remove(0) - mean.sqr();

        let solver = Solver::new(&process, &meter);
        let means = solver.means(Measure::MESSAGES, Objective::Max).unwrap();
        assert_eq!(solver.variance(Measure::MESSAGES, &means).unwrap().unwrap(), variance);
        let solver = Solver::new(&rounded, &meter);
        let means = solver.means(Measure::MESSAGES, Objective::Max).unwrap();
        assert_close(means[0].unwrap(), &mean, 14);
        let error = (means[0].unwrap().fraction().unwrap() - &mean).float().abs();
        assert!(error <= solver.error() * mean.float() && solver.error() < 1e-12, "seed {seed}");
        let found = solver.variance(Measure::MESSAGES, &means).unwrap().unwrap();
        assert_close(found + 1.0, &(variance + RBig::ONE), 13);
        finite += 1;
    }
    assert!(finite > 100);
}

/// The same chain with the cost so far in its states, up to `most`.
fn unrolled(process: &Process<RBig>, most: u64) -> Process<RBig> {
    let (mut all, size) = (
        Process::new(process.steps().iter().map(|step| step.chance.clone()).collect()),
        process.size() as u32,
    );
    (0..size * (most as u32 + 2)).for_each(|_| _ = all.add(Mark::Running));
    for (cost, state) in (0..=most).flat_map(|cost| (0..size).map(move |state| (cost, state))) {
        for branch in process.branches(state) {
            let next = (cost + process.step(branch).reward(Measure::MESSAGES).most).min(most + 1);
            let ends = (cost as u32 * size + state, next as u32 * size + branch.to);
            all.link(
                ends,
                false,
                Probability::Listed(branch.weight as usize),
                &FixedRewards::default(),
            );
        }
    }
    all
}

#[test]
fn a_distribution_is_that_of_the_chain_with_the_cost_in_its_states() {
    let (meter, mut values) = (Meter::start(Limits::default()), 0);
    for seed in 0..100 {
        let process = random::<RBig>(seed, 1);
        let found =
            Solver::new(&process, &meter).distribution(Measure::MESSAGES, 4, u64::MAX).unwrap();
        let (rows, plain, size) =
            (found.rows(&RBig::ONE), unrolled(&process, 4), process.size() as u32);
        for value in 0..=4 {
            let is_it = |branch: &Branch| {
                u64::from(branch.to / size) == value && process.mark(branch.to % size) == Mark::Done
            };
            let wanted = Solver::new(&plain, &meter).reach(&is_it).unwrap().remove(0);
            let row = rows.iter().find(|row| row.0 == value);
            assert_eq!(row.map_or(RBig::ZERO, |row| row.1[0].clone()), wanted, "seed {seed}");
            values += usize::from(row.is_some());
        }
        assert!(
            rows.iter().all(|(_, [_, at_most, above])| at_most + above == RBig::ONE),
            "seed {seed}"
        );
    }
    assert!(values > 20, "{values}");
}

#[test]
fn many_beepers_have_the_moments_of_their_counts() {
    let meter = Meter::start(Limits::default());
    for n in [3, 4, 10, 64] {
        for (above, below) in [(1, 1 << 40), (1, 128), (1, 64), (5, 16), (1, 2), (1023, 1024)] {
            let p = RBig::whole(above) / RBig::whole(below);
            let (p, float) = (Bias::<RBig>::of(&p), Bias::<f64>::of(&p));
            let counts = each_count(n, &p, &meter).unwrap();
            let mut by_count = vec![RBig::ZERO; n as usize + 1];
            for (exact, outcome) in counts.iter().zip(each_count(n, &float, &meter).unwrap()) {
                by_count[exact.count.as_ref().unwrap().least as usize] = exact.chance.clone();
                assert_close(outcome.chance + 1e-300, &(exact.chance.float() + 1e-300), 13);
            }
            let moment = |power| -> RBig {
                let term = |k: u64| RBig::from(k.pow(power)) * &by_count[k as usize];
                (2..=n).map(term).fold(RBig::ZERO, |sum, term| sum + term)
            };
            let mean = moment(1) / moment(0);
            let variance = moment(2) / moment(0) - mean.sqr();
            let (exact, rounded) = (none_one_many(n, &p), none_one_many(n, &float));
            for (at, chance) in [&by_count[0], &by_count[1], &moment(0)].into_iter().enumerate() {
                assert_eq!(&exact[at].chance, chance);
                assert_close(rounded[at].chance, chance, 12);
            }
            let (exact, rounded) =
                (exact[2].count.clone().unwrap(), rounded[2].count.clone().unwrap());
            assert_close(rounded.mean, &mean, 13);
            assert_close(rounded.variance, &variance, 12);
            assert_eq!((exact.mean, exact.variance), (mean, variance));
        }
    }
}
