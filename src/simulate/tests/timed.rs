//! Every long run is a run of the reference system with clocks, step for step and pip for pip. So
//! it stays within the states that `check` searches under the same bounds.

use super::{actors, logged};
use crate::catalog::Configured;
use crate::check::tests::random_servers::server;
use crate::models::{Bully, Lease, Raft};
use crate::network::{Count, Scenario, faults};
use crate::protocol::{Fault, Kind, Mask, mask_of, mask_where};
use crate::simulate::{Amount, Delay, Event, EventLog, SimulationJob};
use crate::system::{Action, ActorSystem, System, TimedSystem};
use crate::{Algorithm, simulate::rng::Rng};
use indexmap::IndexSet;
use stateright::Model;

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

/// The reference system of the network in a log, and the faults that struck its messages.
fn network(
    algorithm: &Configured,
    job: &SimulationJob,
    log: &EventLog,
) -> (TimedSystem, Vec<Action>) {
    let Delay::Uniform(least, most) = job.delay() else { unreachable!("delays have bounds") };
    let Scenario { n, mut links, dead, drift, .. } = job.scenario.clone();
    let outages = [Fault::Crash, Fault::Restart, Fault::Pause, Fault::Partition];
    let faults = outages.map(|outage| (outage, faults::ANY)).into();
    links.delay = Some(Delay::Uniform(least, most));
    let (mut scenario, mut struck) =
        (Scenario { n, links, dead, drift, faults, ..Scenario::<Count>::default() }, Vec::new());
    for entry in &log.entries {
        match &entry.event {
            Event::Starts { identity: Some(it), .. } => {
                scenario.ids.get_or_insert_default().push(*it)
            }
            Event::Happens(action @ (Action::Lose { .. } | Action::Duplicate { .. })) => {
                let fault =
                    if let Action::Lose { .. } = action { Fault::Loss } else { Fault::Duplicate };
                *scenario.faults.entry(fault).or_default() += 1;
                struck.push(action.clone());
            }
            _ => {}
        }
    }
    let untimed = ActorSystem::new(actors(algorithm).unwrap(), &algorithm.rules.claims, &scenario);
    (TimedSystem::new(untimed, Mask::MAX), struck)
}

/// Takes a log's steps at their pips, up to the model's boundary. Returns how many it took, and if
/// that is certain, the invariants that broke and the `sometimes` that were seen.
fn follow(
    algorithm: &Configured,
    job: &SimulationJob,
    log: &EventLog,
) -> Result<(usize, Option<Mask>), String> {
    let ((system, struck), claims) = (network(algorithm, job, log), &algorithm.rules.claims);
    let mut states = States::from([system.start()]);
    let is_start = |action: &Action| matches!(action, Action::Start { .. });
    while let Some(started) = after(&system, &states, None, is_start).pop() {
        states = States::from([started]);
    }
    let news = |states: &States| {
        system.judge(&states[0]).flagged & mask_where(claims, Kind::is_reachability)
    };
    let (mut taken, mut found) = (0, news(&states));
    for entry in &log.entries {
        let (action, state) = match &entry.event {
            Event::Handles { node, action, state, .. } => (action, Some((*node as usize, state))),
            Event::Happens(action) if !struck.contains(action) => (action, None),
            _ => continue,
        };
        // The simulator strikes a message as it is sent, and the reference once it is at the head.
        for _ in &struck {
            states.extend(after(&system, &states, None, |it| struck.contains(it)));
        }
        states = after(&system, &states, Some(entry.time as u64), |it| it == action);
        states
            .retain(|it| state.is_none_or(|(node, state)| system.views(it)[node].state == *state));
        let first = states.first().ok_or(format!("the reference has no {entry:?}"))?;
        if system.boundary(first).is_some() {
            return Ok((taken, None));
        }
        (taken, found) = (taken + 1, found | news(&states));
    }
    Ok((taken, struck.is_empty().then_some(found)))
}

fn assert_is_followed(algorithm: &Algorithm, job: &SimulationJob) -> usize {
    let algorithm = algorithm.configure().unwrap();
    let (trial, log) = logged(&algorithm, job, 1);
    let what = format!("{:?}, {job:?}", algorithm.rules.params);
    let (taken, found) =
        follow(&algorithm, job, &log).unwrap_or_else(|why| panic!("{why}: {what}"));
    let claims = &algorithm.rules.claims;
    let own = trial.broken & mask_where(claims, Kind::is_reachability)
        | mask_of(claims, Kind::Sometimes) & !trial.untested;
    assert!(found.is_none_or(|found| found == own), "{found:?} is not {own}: {what}");
    taken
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

#[test]
fn long_runs_of_random_protocols_stay_within_the_checked_states() {
    let mut rng = Rng::new(1, "servers", 0, 0);
    let steps =
        (0..150).map(|seed| assert_is_followed(&server(rng.below(1 << 30)), &stormy(seed, 15, 4)));
    assert!(steps.sum::<usize>() > 1500);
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
        raft.param("prevote", "on").param("check-quorum", "on"),
        lease,
        Algorithm::of::<Bully>(),
    ] {
        let steps = (0..8).map(|seed| assert_is_followed(&algorithm, &stormy(seed, 60, 3)));
        assert!(steps.sum::<usize>() > 50, "{}", algorithm.about.name);
    }
}
