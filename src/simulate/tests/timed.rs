//! Every long run is a run of the reference system with clocks, step for step and pip for pip. So
//! it stays within the states that `check` searches under the same bounds.

use super::{actors, logged};
use crate::catalog::Configured;
use crate::check::tests::random_servers::{production, server};
use crate::models::{Bully, Lease, Raft};
use crate::network::{Aimed, Count, GroupDelay, Scenario, faults};
use crate::parse::sampling::event;
use crate::protocol::{Aim, Fault, Kind, Mask, mask_of, mask_where, members};
use crate::simulate::{Amount, Delay, Event, EventLog, SimulationJob};
use crate::system::{Action, ActorSystem, System, TimedSystem};
use crate::{Algorithm, simulate::rng::Rng};
use indexmap::IndexSet;
use stateright::Model;
use std::collections::BTreeSet;

type States = IndexSet<<TimedSystem as Model>::State>;

fn after(
    system: &TimedSystem,
    states: &States,
    pip: Option<u64>,
    wanted: impl Fn(&Action) -> bool,
) -> States {
    let successors = |state| {
        let moves = system.moves_at(state, pip.or(system.time(state))).into_iter();
        let moves = moves.filter(|step| wanted(&system.name(state, step)));
        Vec::from_iter(moves.filter_map(|step| system.next_state(state, step)))
    };
    states.iter().flat_map(successors).collect()
}

/// The reference system of the network in a log, and the faults that struck its messages. It has only
/// the job's faults, with their aims, unless the job has a script, which may strike any node.
fn network(
    algorithm: &Configured,
    job: &SimulationJob,
    log: &EventLog,
) -> (TimedSystem, Vec<Action>) {
    let Scenario { n, links, dead, drift, start, .. } = job.scenario.clone();
    let mut scenario = Scenario::<Count> { n, links, dead, drift, start, ..Scenario::default() };
    let mut struck = Vec::new();
    for entry in &log.entries {
        match &entry.event {
            Event::Starts { identity: Some(identity), .. }
            | Event::Waits { identity: Some(identity), .. } => {
                scenario.ids.get_or_insert_default().push(*identity)
            }
            Event::Happens(action @ (Action::Lose { .. } | Action::Duplicate { .. })) => {
                struck.push(action.clone())
            }
            _ => {}
        }
    }
    let losses = struck.iter().filter(|action| matches!(action, Action::Lose { .. })).count();
    for (fault, _) in job.scenario.all_faults() {
        let count = match fault.kind {
            Fault::Loss => losses as Count,
            Fault::Duplicate => (struck.len() - losses) as Count,
            _ => faults::ANY,
        };
        scenario.insert_fault(fault, count);
    }
    job.counts.iter().for_each(|(&fault, &count)| _ = scenario.insert_fault(fault, count as Count));
    let scripted = faults::all().filter(|kind| kind.can_be_counted() && scripts_faults(job));
    scenario.faults.extend(scripted.chain([Fault::Input]).map(|kind| (kind, faults::ANY)));
    let untimed = ActorSystem::new(
        actors(algorithm).unwrap(),
        &job.rules(&algorithm.rules).claims,
        &scenario,
    );
    (TimedSystem::new(untimed, Mask::MAX), struck)
}

fn scripts_faults(job: &SimulationJob) -> bool {
    job.script.iter().any(|event| event.1.input().is_none())
}

/// What the reference system makes of a run.
#[derive(Default)]
struct Followed {
    steps: usize,
    /// Whether the rest is certain: the run kept within the model's boundary, and no message was struck.
    is_certain: bool,
    /// The invariants that broke, and the `sometimes` that were seen.
    found: Mask,
    /// The deadlines that were missed by the run's last pip, and by its last step.
    missed_by_end: Mask,
    missed: Mask,
    /// For each liveness property, the last pip at which its condition was false.
    last_false: [Option<u64>; 32],
    last_disturbance: u64,
    /// Whether nothing but a fault could happen at the run's last pip.
    stands_still: bool,
}

impl Followed {
    /// Lets time pass in a state up to a `pip`, in a run whose last pip is `end`.
    fn wait(&mut self, system: &TimedSystem, states: &States, pip: u64, end: u64) {
        let (state, claims) = (&states[0], system.claims());
        let now = system.time(state).unwrap();
        for pip in now + 1..=pip {
            let waited = after(system, &States::from([state.clone()]), Some(pip), |action| {
                *action == Action::Wait
            });
            let missed = waited.first().map_or(0, |state| system.judge(state).flagged);
            self.missed |= missed & mask_where(claims, Kind::is_deadline);
            self.missed_by_end |= if pip <= end { self.missed } else { 0 };
        }
        if now <= end {
            let failing = system.judge(state).flagged & mask_where(claims, Kind::is_persistence);
            let until = if pip > end { u64::MAX } else { pip };
            members(failing).for_each(|property| self.last_false[property] = Some(until));
            self.stands_still =
                pip > end && system.moves(state).iter().all(|timed| timed.step.is_optional());
        }
    }
}

/// Takes a log's steps at their pips, up to the model's boundary.
fn follow(algorithm: &Configured, job: &SimulationJob, log: &EventLog) -> Result<Followed, String> {
    let ((system, struck), end) = (network(algorithm, job, log), job.duration.unwrap());
    let mut states = States::from([system.start()]);
    let is_start =
        |action: &Action| job.scenario.start.is_none() && matches!(action, Action::Start { .. });
    while let Some(started) = after(&system, &states, None, is_start).pop() {
        states = States::from([started]);
    }
    let news = |states: &States| {
        system.judge(&states[0]).flagged & mask_where(system.claims(), Kind::is_reachability)
    };
    let mut followed = Followed { found: news(&states), ..Followed::default() };
    for entry in &log.entries {
        let pip = entry.time as u64;
        let (action, state) = match &entry.event {
            Event::Handles { node, action, state, .. } => (action, Some((*node as usize, state))),
            Event::Happens(action) if !struck.contains(action) => (action, None),
            Event::Misses { .. } => {
                followed.wait(&system, &states, pip, end);
                continue;
            }
            _ => continue,
        };
        followed.wait(&system, &states, pip, end);
        // The simulator strikes a message as it is sent, and the reference once it is at the head.
        for _ in &struck {
            states.extend(after(&system, &states, None, |taken| struck.contains(taken)));
        }
        states = after(&system, &states, Some(pip), |taken| taken == action);
        states.retain(|candidate| {
            state.is_none_or(|(node, state)| system.views(candidate)[node].state == *state)
        });
        let first = states.first().ok_or(format!("the reference has no {entry:?}"))?;
        if system.boundary(first).is_some() {
            return Ok(followed);
        }
        (followed.steps, followed.found) = (followed.steps + 1, followed.found | news(&states));
        let is_routine = matches!(
            action,
            Action::Receive { .. }
                | Action::Timeout { .. }
                | Action::Toss { .. }
                | Action::Miss { .. }
        );
        followed.last_disturbance = if is_routine { followed.last_disturbance } else { pip };
    }
    followed.wait(&system, &states, end + 1, end);
    Ok(Followed { is_certain: struck.is_empty(), ..followed })
}

/// How much some runs have put to the test.
#[derive(Default)]
struct Coverage {
    steps: usize,
    /// The kinds of step that they took.
    actions: BTreeSet<String>,
    /// How often a deadline was kept and missed, and a liveness property held and was violated.
    deadlines: [u32; 2],
    liveness: [u32; 2],
}

fn assert_is_followed(algorithm: &Algorithm, job: &SimulationJob, coverage: &mut Coverage) {
    let algorithm = algorithm.configure().unwrap();
    let (trial, log) = logged(&algorithm, job, 1);
    let what = format!("{:?}, {job:?}", algorithm.rules.params);
    let followed = follow(&algorithm, job, &log).unwrap_or_else(|why| panic!("{why}: {what}"));
    coverage.steps += followed.steps;
    for entry in &log.entries {
        if let Event::Handles { action, .. } | Event::Happens(action) = &entry.event {
            coverage.actions.extend(format!("{action:?}").split(' ').next().map(str::to_owned));
        }
    }
    if !followed.is_certain {
        return;
    }
    let claims = &job.rules(&algorithm.rules).claims;
    let own = trial.broken & mask_where(claims, Kind::is_reachability)
        | mask_of(claims, Kind::Sometimes) & !trial.untested;
    assert_eq!(followed.found, own, "{what}");
    // A scripted fault counts as lasting, and the reference has none of that kind.
    if scripts_faults(job) {
        return;
    }
    for property in members(mask_where(claims, Kind::is_deadline)) {
        let [surely, simulated, perhaps] = [followed.missed_by_end, trial.broken, followed.missed]
            .map(|mask| mask >> property & 1);
        assert!(surely <= simulated && simulated <= perhaps, "{}: {what}", claims[property].name);
        coverage.deadlines[simulated as usize] += 1;
    }
    let end = job.duration.unwrap();
    let quiet = end - followed.last_disturbance;
    for property in members(mask_where(claims, Kind::is_persistence) & !trial.untested) {
        assert!(followed.stands_still || 4 * quiet >= end, "{what}");
        let from = if followed.stands_still { end } else { end - quiet / 4 };
        let is_violated = followed.last_false[property] > Some(from);
        assert_eq!(
            trial.broken >> property & 1 == 1,
            is_violated,
            "{}: {what}",
            claims[property].name
        );
        coverage.liveness[usize::from(is_violated)] += 1;
    }
}

/// A long run of three nodes under some of the faults, which strike about once in `pips`.
fn stormy(seed: u64, pips: u64, most: u64) -> SimulationJob {
    let mut rng = Rng::new(seed, "stormy", 0, 0);
    let delay = Delay::Uniform(rng.between(1, 2), rng.between(2, most));
    let mut job =
        SimulationJob { seed, duration: Some(pips), ..SimulationJob::new(3).delayed(delay) };
    for fault in [Fault::Restart, Fault::Pause, Fault::Partition] {
        job.set_fault(
            fault,
            Amount::Rate(rng.below(2) as f64 / pips as f64, Some(rng.between(1, pips / 3))),
        );
    }
    for fault in [Fault::Crash, Fault::Loss, Fault::Duplicate] {
        job.set_fault(fault, Amount::Rate(if rng.below(4) == 0 { 0.02 } else { 0.0 }, None));
    }
    if rng.chance(0.2) {
        job.scenario.links.cut(1, 2);
    }
    job.scenario.dead.extend(rng.chance(0.2).then_some(2));
    job.scenario.drift = [0, 300_000][rng.below(2) as usize];
    job
}

/// A long run of three nodes with a deadline, under some of the faults, links and inputs of production.
fn operated(seed: u64, pips: u64, inputs: [&str; 2]) -> SimulationJob {
    let mut rng = Rng::new(seed, "operated", 0, 0);
    let mut job = SimulationJob::new(3).delayed(Delay::Uniform(1, rng.between(1, 3)));
    (job.seed, job.duration, job.scenario.deadline) =
        (seed, Some(pips), Some(rng.between(1, pips)));
    let kinds =
        Vec::from_iter(faults::all().filter(|kind| kind.can_be_counted()).chain([Fault::Loss]));
    for _ in 0..rng.below(4) {
        let kind = kinds[rng.below(kinds.len() as u64) as usize];
        let aims = [Aim::Any, Aim::Seat(1), Aim::Leader, Aim::Follower];
        let aim = aims[rng.below(if kind == Fault::Partition { 1 } else { 4 }) as usize];
        let amount = match kind.can_be_counted() && rng.chance(0.5) {
            true => Amount::Count(rng.between(1, 2)),
            false => Amount::Rate(1.0 / pips as f64, kind.ends().then(|| rng.between(1, pips / 3))),
        };
        job.set_fault(Aimed { kind, aim }, amount);
    }
    let inputs = inputs.map(|name| format!("input={name}@random"));
    let faults = [
        "cut=0-to-all",
        "cut=follower-random",
        "isolate=random",
        "heal",
        "pause=follower",
        "crash=2",
    ];
    // A node that is down can be wiped by a script, and not in a search, which wipes it as it goes down.
    let may_be_down =
        job.has_rate(Fault::Restart) || job.has_rate(Fault::Wipe) || !job.counts.is_empty();
    let mut events = Vec::from_iter(inputs.iter().map(String::as_str));
    if rng.chance(0.3) {
        events.extend(faults.into_iter().chain((!may_be_down).then_some("wipe=random")));
    }
    for text in events {
        let scripted = event(&format!("{}:{text}", rng.between(0, pips / 2))).unwrap().0;
        job.script.extend(rng.chance(0.5).then_some(scripted));
    }
    if rng.chance(0.2) {
        job.scenario.links.cut_one_way(0, 2);
    }
    let far = GroupDelay { between: [[0].into(), [1, 2].into()], delay: Delay::Uniform(4, 5) };
    job.scenario.links.by_group.extend(rng.chance(0.3).then_some(far));
    job.scenario.start = rng.chance(0.3).then(|| (rng.below(2), 4));
    job
}

#[test]
fn long_runs_of_random_protocols_stay_within_the_checked_states() {
    let (mut rng, mut coverage) = (Rng::new(1, "servers", 0, 0), Coverage::default());
    for seed in 0..150 {
        assert_is_followed(&server(rng.below(1 << 30)), &stormy(seed, 15, 4), &mut coverage);
    }
    assert!(coverage.steps > 1500);
}

#[test]
fn so_do_those_under_the_faults_of_production_and_they_miss_the_same_deadlines() {
    let (mut rng, mut coverage) = (Rng::new(2, "servers", 0, 0), Coverage::default());
    for seed in 0..250 {
        let job = operated(seed, 16, ["(0, 0, none)", "(1, 0, none)"]);
        assert_is_followed(&server(production(rng.below(1 << 30))), &job, &mut coverage);
    }
    for action in ["Cut", "Repair", "Isolate", "Reconnect", "Wipe", "Input", "Start", "Partition"] {
        assert!(coverage.actions.contains(action), "no run has a step {action}");
    }
    let Coverage { deadlines, liveness, .. } = coverage;
    assert!(
        deadlines.iter().chain(&liveness).all(|&runs| runs >= 15),
        "{deadlines:?} {liveness:?}"
    );
}

#[test]
fn long_runs_of_the_catalog_stay_within_the_checked_states() {
    let raft =
        Algorithm::of::<Raft>().param("timeout", "10..20").param("heartbeat", 6).param("terms", 9);
    let lease = Algorithm::of::<Lease>()
        .param("lease", 30)
        .param("renew", 20)
        .param("retry", 8)
        .param("versions", 99);
    for algorithm in [
        raft.clone(),
        raft.clone().param("prevote", "on").param("check-quorum", "on"),
        lease,
        Algorithm::of::<Bully>(),
    ] {
        let mut coverage = Coverage::default();
        (0..8).for_each(|seed| assert_is_followed(&algorithm, &stormy(seed, 60, 3), &mut coverage));
        assert!(coverage.steps > 50, "{}", algorithm.about.name);
    }
    let mut coverage = Coverage::default();
    (0..16).for_each(|seed| {
        assert_is_followed(&raft, &operated(seed, 60, ["transfer"; 2]), &mut coverage)
    });
    assert!(coverage.actions.contains("Input") && coverage.deadlines.iter().all(|&runs| runs > 0));
}
