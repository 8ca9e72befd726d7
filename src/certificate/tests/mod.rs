//! The table and the conditions against `check`, and the boxes against single states. The tests that
//! need the checker are in `lean_tie.rs`.

mod lean_tie;

use super::checker::Batch;
use super::file::{self, Cover};
use super::find::{certify, list_states};
use super::pass::{each_product, judge_cover, pass, subject_of};
use super::table::Table;
use super::{Certificate, Subject, find};
use crate::check::tests::random_servers::{READS_MESSAGES, production, server};
use crate::check::tests::wild_actors::{dice, wild};
use crate::check::{self, Job};
use crate::graph::Bounds;
use crate::meter::{Limits, Meter};
use crate::network::faults::ANY;
use crate::network::{Aimed, Scenario, Shape};
use crate::protocol::{Rules, Verdict};
use crate::work::{Shard, ThreadPool};
use crate::{Aim, Catalog, Fault};
use std::collections::HashSet;

fn unlimited() -> Meter {
    Meter::start(Limits::default())
}

/// A random protocol on one small network, which asks only that no handler panics.
fn random_question(number: u64) -> (Rules, Job) {
    let mut roll = dice(number);
    let mut scenario = Scenario { n: 2 + roll(2), unreliable: roll(2) == 0, ..Scenario::default() };
    let seed = production(roll(u64::MAX));
    let algorithm = if roll(3) == 0 {
        let shape = roll(5) as usize;
        scenario.ids = Some((1..=scenario.n as u32).collect());
        scenario.shape = (shape == 4).then_some(Shape::Random { degree: 2, seed: 1 });
        wild(shape, seed)
    } else {
        match roll(8) {
            0 => scenario.links.cut_one_way(0, 1),
            1 => scenario.dead = [1].into(),
            2 | 3 => scenario.faults = [(Fault::Input, 1)].into(),
            _ => {}
        }
        server(if scenario.unreliable { seed & !READS_MESSAGES } else { seed })
    };
    if let Some(&kind) = [Fault::Crash, Fault::Restart, Fault::Wipe].get(roll(5) as usize) {
        let aim = [Aim::Any, Aim::Any, Aim::Leader, Aim::Follower, Aim::Seat(0)][roll(5) as usize];
        scenario.insert_fault(Aimed { kind, aim }, [1, 1, 2, ANY][roll(4) as usize]);
    }
    let bounds = match roll(8) {
        0 => Bounds { depth: Some(1 + roll(5)), in_flight: None },
        1 => Bounds { depth: None, in_flight: Some(1 + roll(2)) },
        _ => Bounds::NONE,
    };
    let job = Job { scenario, bounds, properties: vec!["no-panic".into()], ..Job::default() };
    (algorithm.configure().unwrap().rules, job)
}

/// A random question with all its states.
struct Small {
    rules: Rules,
    job: Job,
    table: Table,
    states: Cover,
}

fn small_questions() -> impl Iterator<Item = Small> {
    (0..).map(random_question).filter_map(|(rules, job)| {
        job.admit(&rules, job.scenario.n).ok()?;
        let subject = Subject::new(&rules, &job).unwrap();
        let mut table = Table::new(&subject, subject.arrangements().get(0));
        let states = Cover::States(list_states(&mut table, 400, &unlimited()).ok()?);
        Some(Small { rules, job, table, states })
    })
}

impl Small {
    /// Each property that a certificate could cover, and whether it holds in all the states.
    fn verdicts(&self) -> Vec<(String, bool)> {
        let judged = |name: &str| {
            let job = Job { properties: vec![name.to_owned()], ..self.job.clone() };
            let subject = Subject::new(&self.rules, &job).ok()?;
            Some((name.to_owned(), judge_cover(&subject, &self.table, &self.states).is_ok()))
        };
        self.rules.claims.iter().filter_map(|claim| judged(claim.name)).collect()
    }
}

#[test]
fn the_table_and_the_conditions_agree_with_the_unreduced_check() {
    let (pool, mut seen) = (ThreadPool { threads: Some(1), progress: None }, HashSet::new());
    for small in small_questions().take(200) {
        let (verdicts, Small { rules, job, states: Cover::States(states), .. }) =
            (small.verdicts(), small)
        else {
            unreachable!()
        };
        let properties = verdicts.iter().map(|(name, _)| name.clone()).collect();
        let job = Job { properties, no_reduce: true, ..job };
        let part = check::run(&rules, job.scenario.n, &job, Shard::WHOLE, Limits::default(), &pool);
        let (part, case) = (part.unwrap(), format!("{} {:?} {job:?}", rules.name, rules.params));
        let theirs = part.properties.iter();
        let theirs =
            theirs.map(|judged| (judged.name.clone(), judged.verdict != Verdict::Violated));
        assert_eq!(verdicts, Vec::from_iter(theirs), "{case}");
        // Past a boundary of the unreliable network, and past a depth, the two keep other states.
        if job.bounds.depth.is_none()
            && !(job.scenario.unreliable && part.verdict != Verdict::Holds)
        {
            assert_eq!(states.len() as u64, part.states, "{case}");
        }
        seen.extend(verdicts);
    }
    for name in ["at-most-one-leader", "largest-wins", "often-broken", "good-end"] {
        assert!([true, false].iter().all(|&holds| seen.contains(&(name.into(), holds))), "{name}");
    }
}

/// Every combination of local states that a cover holds, by what conditions see of each.
fn combinations(table: &Table, cover: &Cover) -> HashSet<Vec<String>> {
    let mut all = HashSet::new();
    let mut add = |nodes: &[Vec<u32>], _: Option<&[u32]>| {
        let tuples = nodes.iter().fold(vec![Vec::new()], |tuples, set| {
            let longer = |tuple: &Vec<String>, state: u32| {
                let local = table.local(state);
                [&tuple[..], &[format!("{:?} {:?}", local.status.state, local.life)]].concat()
            };
            let tuples = tuples.iter();
            tuples.flat_map(|tuple| set.iter().map(move |&state| longer(tuple, state))).collect()
        });
        all.extend(tuples);
        Ok(())
    };
    each_product(table, cover, &mut add).unwrap();
    all
}

#[test]
fn boxes_hold_the_reachable_combinations_and_no_others_and_get_the_same_verdicts() {
    let has_boxes =
        |small: &Small| small.job.scenario.unreliable && small.job.bounds == Bounds::NONE;
    let mut symmetric = 0;
    for small in small_questions().filter(has_boxes).take(80) {
        let case = format!("{} {:?} {:?}", small.rules.name, small.rules.params, small.job);
        let subject = Subject::new(&small.rules, &small.job).unwrap();
        let evidence = certify(&subject, false, &unlimited()).ok().unwrap().arrangements.remove(0);
        let mut table = Table::new(&subject, subject.arrangements().get(0));
        evidence.rows.iter().for_each(|row| drop(table.row(row.state, row.message)));
        let plain = combinations(&small.table, &small.states);
        assert_eq!(combinations(&table, &evidence.cover), plain, "{case}");
        symmetric +=
            u32::from(matches!(&evidence.cover, Cover::Boxes { swaps, .. } if !swaps.is_empty()));
        let verdicts = small.verdicts();
        assert_eq!(Small { table, states: evidence.cover, ..small }.verdicts(), verdicts, "{case}");
    }
    assert!(symmetric > 3, "{symmetric}");
}

fn built_in(name: &str, params: &[(&str, &str)]) -> Rules {
    let params = params.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    Catalog::built_in().restore(name, &params).unwrap().rules
}

fn certificate(rules: &Rules, n: u64, properties: &[&str]) -> Certificate {
    let properties = properties.iter().map(|&name| name.to_owned()).collect();
    let job = Job { scenario: Scenario { n, ..Scenario::default() }, properties, ..Job::default() };
    find(&Subject::new(rules, &job).unwrap(), true, 0, Limits::default()).unwrap()
}

/// A certificate of single states.
fn ring() -> (Rules, Certificate) {
    let rules = built_in("chang-roberts", &[]);
    let certificate = certificate(&rules, 3, &["at-most-one-leader", "one-leader-at-end"]);
    (rules, certificate)
}

/// One of boxes.
fn raft() -> (Rules, Certificate) {
    let rules = built_in("raft", &[("terms", "1")]);
    let certificate = certificate(&rules, 3, &[]);
    (rules, certificate)
}

fn rust_pass(rules: &Rules, certificate: &Certificate) -> Result<(), String> {
    pass(&subject_of(rules, certificate).unwrap(), certificate, &mut Batch::default())
}

#[test]
fn the_rust_pass_rejects_what_is_not_true_of_the_model() {
    type Change = fn(&mut Certificate);
    let changes: [(_, Change, _); 8] = [
        (ring(), |own| own.arrangements[2].rows[5].moves.push(Default::default()), "row 6"),
        (raft(), |own| own.arrangements[0].rows[0].moves[0].sends.clear(), "row 1"),
        (raft(), |own| own.arrangements[0].rows[0].state = u32::MAX, "row 1"),
        (ring(), |own| own.arrangements.truncate(5), "5 of 6 arrangements"),
        (ring(), |own| own.arrangements[0].rows.truncate(1), "does not fit"),
        (raft(), |own| own.boundary = None, "the bound that it names"),
        (raft(), |own| own.network.faults.clear(), "row 1"),
        (ring(), |own| own.network.faults = [(Fault::Crash, 1)].into(), "row 1"),
    ];
    for ((rules, mut certificate), change, expected) in changes {
        assert_eq!(rust_pass(&rules, &certificate), Ok(()));
        change(&mut certificate);
        let why = rust_pass(&rules, &certificate).unwrap_err();
        assert!(why.contains(expected), "{why}");
    }
}

#[test]
fn a_certificate_for_a_model_that_has_changed_is_rejected() {
    let changed = built_in("raft", &[("terms", "1"), ("check-quorum", "on")]);
    assert!(rust_pass(&changed, &raft().1).unwrap_err().contains("has changed"));
}

#[test]
fn a_box_that_holds_a_violation_is_rejected() {
    let (rules, mut certificate) = raft();
    let Cover::Boxes { boxes, .. } = &mut certificate.arrangements[0].cover else { unreachable!() };
    for other in boxes.clone() {
        boxes[0].nodes.iter_mut().zip(other.nodes).for_each(|(set, more)| set.extend(more));
    }
    let why = rust_pass(&rules, &certificate).unwrap_err();
    assert_eq!(why, "one-leader-a-term is false in a state that the certificate covers");
}

fn samples() -> Vec<(Rules, Certificate)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let files = ["certificate-states.json", "certificate-boxes.json"];
    let saved = files.into_iter().flat_map(|name| file::load(&folder.join(name)).unwrap());
    let rules = |saved: &Certificate| Catalog::built_in().restore(&saved.algorithm, &saved.params);
    saved.map(|saved| (rules(&saved).unwrap().rules, saved)).collect()
}

#[test]
fn the_samples_still_fit_their_models() {
    samples().iter().for_each(|(rules, saved)| assert_eq!(rust_pass(rules, saved), Ok(())));
}
