//! The search of an unreliable network, and the coarser question, against searches without reduction.

use super::random_cycles::{READERS, SHOWN, cycler};
use super::script::{Event::*, *};
use super::*;
use crate::check::confirm::Confirmed;
use crate::check::plan::{self, REDUCED, coarser::PATIENCE};
use crate::check::tally::Tally;
use crate::check::worker::Worker;
use crate::check::{Admitted, Applied, Hindrance, Search, Technique};
use crate::graph::Goal;
use crate::meter::Meter;
use crate::network::faults::ANY;
use crate::network::{Aimed, Delay};
use crate::protocol::{Aim, Kind, Rules, mask_of};
use crate::{Role, Seat, Topology};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use stateright::actor::{Out, model_timeout};

/// The most states of any search of a random protocol.
const MAX_STATES: u64 = 250;

/// A random protocol, its size, and a scenario with up to two faults and perhaps a cut or a dead seat.
fn draw(rng: &mut Pcg64Mcg, is_unreliable: bool) -> (u64, u64, Job) {
    use Fault::*;
    let mut scenario = Scenario { unreliable: is_unreliable, ..Scenario::default() };
    let kinds = [Restart, Restart, Restart, Crash, Wipe, Input, Pause, Cut, Loss, Duplicate];
    for _ in 0..rng.random_range(0..=2) {
        let kind = *kinds.choose(rng).unwrap();
        let aims = [Aim::Any, Aim::Any, Aim::Any, Aim::Leader, Aim::Follower, Aim::Seat(1)];
        let aim = if kind == Input { Aim::Any } else { *aims.choose(rng).unwrap() };
        scenario.insert_fault(Aimed { kind, aim }, *[1, 1, 2, ANY].choose(rng).unwrap());
    }
    let n = *[2, 2, 2, 3].choose(rng).unwrap();
    match rng.random_range(0..10) {
        0 => scenario.links.cut_one_way(0, 1),
        1 if n == 3 => scenario.dead = [2].into(),
        _ => {}
    }
    if !is_unreliable && rng.random_bool(0.4) {
        scenario.links.delay = [Delay::Unit, Delay::Uniform(1, 2)].choose(rng).copied();
        let starts_late = !scenario.has_unit_schedule() && rng.random_bool(0.3);
        scenario.start = starts_late.then_some((0, 1));
    }
    (rng.random(), n, on(scenario))
}

fn asking(job: Job, properties: &[&str]) -> Job {
    Job { properties: properties.iter().map(|&name| name.to_owned()).collect(), ..job }
}

fn is_coarser(reductions: &[Applied]) -> bool {
    reductions.iter().any(|applied| matches!(applied, Applied::Used(Technique::Coarser { .. })))
}

fn is_closure(reductions: &[Applied]) -> bool {
    reductions.contains(&Applied::Used(Technique::SilentMoves))
}

/// Searches the one arrangement, unless that takes too many states. The reference system confirms
/// each run that is found, as it is found.
fn searched(rules: &Rules, n: u64, job: &Job) -> Option<Tally<()>> {
    let Admitted { job, rules, wanted, .. } = &job.admit(rules, n).unwrap();
    let (Family::Actors(actors), base) = (&rules.family, job.base(n)) else { unreachable!() };
    let goal =
        Goal { sought: mask_of(&rules.claims, Kind::Sometimes), ..Goal::EVERYTHING }.only(*wanted);
    let search = Search {
        rules,
        job,
        base: base.clone(),
        goal,
        endless: 0,
        limits: Limits { states: job.max_states, ..Limits::default() },
        pool: &ThreadPool::default(),
        deadlines: 0,
        continues: false,
        is_lone: true,
        within_one: (Shard::WHOLE, 1),
    };
    let meter = Meter::start(search.limits);
    let mut worker = Worker::new(actors, &rules.claims, &meter);
    let (findings, reductions) =
        plan::run(REDUCED, &search, &mut worker, (&base, goal), &meter).unwrap();
    let tally = findings
        .limit
        .is_none()
        .then(|| Tally { reductions, ..Tally::of(findings, &rules.claims) })?;
    // The reference system shows its states to every condition, wanted or not.
    let shown = SHOWN.take();
    let tally = tally.map(|witness, _| {
        assert!(matches!(
            search.confirm_timed(actors, base.clone(), witness, false),
            Ok(Confirmed::Spelled(_))
        ));
    });
    SHOWN.set(shown);
    Some(tally)
}

/// What a reduced search found of one protocol.
struct Compared {
    reductions: Vec<Applied>,
    has_witness: bool,
    /// Whether it showed the recording conditions more than the unreduced one.
    shows_more: bool,
}

/// Holds a search to the same one without reduction, unless that is too large. Both must have found
/// all that a verdict is drawn from, and the reduced one must show the conditions no less.
fn compared((seed, n, job): (u64, u64, Job)) -> Option<Compared> {
    PATIENCE.set(0);
    let rules = cycler(seed).configure().unwrap().rules;
    let job = Job { max_states: Some(MAX_STATES), ..job };
    let search = |job: &Job| {
        let (tally, shown) = (searched(&rules, n, job), SHOWN.take());
        Some((tally?, shown))
    };
    let ((plain, all), (fast, shown)) =
        (search(&Job { no_reduce: true, ..job.clone() })?, search(&job)?);
    let grounds = |tally: &Tally<()>| {
        let is_complete = tally.found.len() < job.properties.len();
        let needs_leader = (!tally.has_leader).then_some(tally.need_leader & !tally.broken());
        (tally.broken(), is_complete.then(|| (tally.boundary.clone(), needs_leader)))
    };
    assert_eq!(grounds(&fast), grounds(&plain), "seed {seed}, n = {n}, {job:?}");
    assert_eq!(all.difference(&shown).next(), None, "seed {seed}, n = {n}, {job:?}");
    Some(Compared {
        has_witness: fast.broken() != 0,
        reductions: fast.reductions,
        shows_more: shown != all,
    })
}

/// The first `count` comparisons that are small enough.
fn comparisons(count: usize, case: impl Fn(&mut Pcg64Mcg) -> (u64, u64, Job)) -> Vec<Compared> {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    std::iter::repeat_with(|| compared(case(&mut rng))).flatten().take(count).collect()
}

fn reader(rng: &mut Pcg64Mcg) -> [&'static str; 2] {
    READERS[*[0, 0, 0, 1, 2, 2, 3, 4].choose(rng).unwrap()]
}

/// A `sometimes` alone is never put to a coarser question.
#[test]
fn silent_sets_show_conditions_exactly_the_reachable_states() {
    let all = comparisons(2000, |rng| {
        let (seed, n, job) = draw(rng, true);
        (seed, n, asking(job, &[reader(rng)[0]]))
    });
    assert_eq!(all.iter().position(|compared| compared.shows_more), None);
    assert!(all.iter().filter(|compared| is_closure(&compared.reductions)).count() > 1800);
}

#[test]
fn a_coarser_question_shows_conditions_every_reachable_state() {
    let all = comparisons(2000, |rng| {
        let is_unreliable = rng.random_bool(0.3);
        let (seed, n, job) = draw(rng, is_unreliable);
        (seed, n, asking(job, &[reader(rng)[1]]))
    });
    assert!(all.iter().filter(|compared| is_coarser(&compared.reductions)).count() > 500);
}

#[test]
fn neither_changes_a_verdict() {
    let invariants = [
        "seldom-broken",
        "leaders-agree",
        "at-most-one-live-leader",
        "no-link-fails",
        "few-in-flight",
    ];
    let all = comparisons(1000, |rng| {
        let is_unreliable = rng.random_bool(0.5);
        let (seed, n, job) = draw(rng, is_unreliable);
        (seed, n, asking(job, &[invariants.choose(rng).unwrap(), "seldom-seen"]))
    });
    assert!(all.iter().filter(|compared| is_coarser(&compared.reductions)).count() > 50);
    assert!(
        all.iter()
            .filter(|compared| is_closure(&compared.reductions) && compared.has_witness)
            .count()
            > 50
    );
    let is_unrealised =
        |applied: &Applied| matches!(applied, Applied::Unused(_, Hindrance::Unrealised));
    assert!(!all.iter().any(|compared| compared.reductions.iter().any(is_unrealised)));
}

#[test]
fn a_node_that_goes_down_while_it_handles_an_input_has_used_that_input() {
    let all = comparisons(100, |rng| {
        let faults = [(Fault::Restart, ANY), (Fault::Input, 1)].into();
        let job = on(Scenario { faults, unreliable: true, ..Scenario::default() });
        (rng.random(), 1, asking(job, &[READERS[0][0]]))
    });
    assert_eq!(all.iter().position(|compared| compared.shows_more), None);
}

/// A cut is no node's move, so a silent set would never show a condition that a link is down.
#[test]
fn a_condition_that_reads_links_is_shown_their_cuts() {
    let all = comparisons(60, |rng| {
        let faults = [(Fault::Cut, 1)].into();
        let job = on(Scenario { faults, unreliable: true, ..Scenario::default() });
        (rng.random(), 2, asking(job, &["no-link-fails"]))
    });
    assert!(all.iter().filter(|compared| compared.has_witness).count() > 5);
}

#[test]
fn a_counter_without_a_boundary_is_left_to_a_search_by_single_steps() {
    let counting = script!(
        |_, memory, event, o| {
            memory.count += u32::from(event != Start);
            memory.role = if memory.count > 3 { Role::Leader } else { Role::Undecided };
            o.set_timer(0, model_timeout());
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    let job = on(Scenario { unreliable: true, ..Scenario::default() });
    let part = run(&counting, 2, &asking(job, &["at-most-one-leader"])).unwrap();
    assert_eq!((part.story().len(), is_closure(&part.reductions)), (8, false));
}

#[test]
fn a_panic_is_seen_among_the_nodes_that_no_property_reads() {
    let failing = script!(
        |seat, memory, event, o| match event {
            Start => o.set_timer(0, model_timeout()),
            Timeout(_) => seat.peers().for_each(|to| o.send(to, 0)),
            Message(..) if memory.count == 2 => panic!("a third message"),
            _ => memory.count += 1,
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    let job = on(Scenario { unreliable: true, ..with_ids([1, 2]).scenario });
    let part = run(&failing, 2, &asking(job, &["no-panic"])).unwrap();
    assert!(part.story().len() == 4 && is_closure(&part.reductions), "{part:?}");
}

fn raft(n: u64, terms: u32, options: &str, scenario: Scenario) -> Part {
    let raft = built_in("raft").param("terms", terms).param("prevote", options);
    let job = asking(on(scenario), &["one-leader-a-term"]);
    run(&raft.param("check-quorum", options), n, &job).unwrap()
}

#[test]
fn five_raft_servers_with_both_options_take_few_states() {
    PATIENCE.set(0);
    for job in [with_fault(Fault::Restart), Job::default()] {
        let part = raft(5, 1, "on", job.scenario);
        assert!(part.bounded && is_coarser(&part.reductions) && part.states < 500, "{part:?}");
    }
}

#[test]
fn raft_with_clocks_is_decided_without_them() {
    let mut scenario = Scenario::default();
    scenario.links.delay = Some(Delay::Uniform(5, 10));
    let part = raft(4, 2, "off", scenario);
    assert!(part.bounded && is_coarser(&part.reductions), "{part:?}");
}

/// A deposed leader may not know it. The run lies too deep for a search without reduction.
#[test]
fn a_run_among_four_raft_servers_is_short() {
    let raft = built_in("raft").param("prevote", "on").param("check-quorum", "on");
    let job = on(Scenario { faults: [(Fault::Restart, ANY)].into(), ..Scenario::default() });
    let job = Job { max_states: Some(5000), ..job };
    let part = run(&raft, 4, &asking(job, &["at-most-one-live-leader"])).unwrap();
    // Each election takes a timeout, and two requests and two answers in each of its two rounds.
    assert!((18..=22).contains(&part.story().len()), "{:#?}", part.story());
}
