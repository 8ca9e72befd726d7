//! Every simulated run is a run of the reference system, so the checker reaches each of its states.

use super::{actors, algorithms, faulty, logged, placed};
use crate::catalog::Configured;
use crate::network::Scenario;
use crate::protocol::{Actors, Family, Fault, Medium};
use crate::simulate::trial::{Ending, Trial};
use crate::simulate::{Cohort, Delay, Event, EventLog, SimulationJob};
use crate::system::{Action, ActorSystem, BeepMove, BeepSystem, System};
use crate::{Graph, Shape};
use indexmap::IndexSet;

fn events(log: &EventLog) -> impl Iterator<Item = &Event> {
    log.entries.iter().map(|entry| &entry.event)
}

/// The states that the `wanted` moves lead to.
fn after<S: System>(
    system: &S,
    states: &IndexSet<S::State>,
    wanted: impl Fn(&S::State, &S::Action) -> bool,
) -> IndexSet<S::State> {
    let mut next = IndexSet::new();
    for state in states {
        let moves = system.moves(state).into_iter().filter(|step| wanted(state, step));
        next.extend(moves.filter_map(|step| system.next_state(state, step)));
    }
    next
}

/// The reference system of the network in a log, with a budget for its faults.
fn network(
    algorithm: &Configured,
    actors: &Actors,
    job: &SimulationJob,
    log: &EventLog,
) -> ActorSystem {
    let (mut scenario, mut starts) = (
        Scenario { n: job.scenario.n, shape: job.scenario.shape.clone(), ..Scenario::default() },
        Vec::new(),
    );
    // A simulation starts every node before any fault.
    scenario.started = (0..job.scenario.n as u32).collect();
    for event in events(log) {
        match event {
            Event::Starts { identity, state, .. } => {
                identity.inspect(|&number| scenario.ids.get_or_insert_default().push(number));
                starts.push(state.clone());
            }
            // A message that is held back may be overtaken several times.
            Event::HeldBack { .. } => _ = scenario.faults.insert(Fault::Reorder, 3),
            Event::Happens(action) => {
                let fault = match action {
                    Action::Lose { .. } => Fault::Loss,
                    Action::Duplicate { .. } => Fault::Duplicate,
                    _ => Fault::Crash,
                };
                *scenario.faults.entry(fault).or_default() += 1;
            }
            _ => {}
        }
    }
    let sets = (0u32..1 << job.scenario.n).filter(|set| {
        job.scenario.initiators.count().unwrap_or(job.scenario.n) == u64::from(set.count_ones())
    });
    let mut systems = sets.map(|set| {
        let initiators = crate::network::Initiators::At(
            (0..job.scenario.n as u32).filter(|seat| set >> seat & 1 == 1).collect(),
        );
        ActorSystem::new(
            actors,
            &algorithm.rules.claims,
            &Scenario { initiators, ..scenario.clone() },
        )
    });
    let starts_so = |system: &ActorSystem| {
        system.views(&system.start()).iter().map(|node| &node.state).eq(&starts)
    };
    systems.find(starts_so).expect("some set of initiators starts as the log does")
}

/// Takes a log's steps in the reference system, whose FIFO channels offer only their heads. The
/// simulator strikes a message as it is sent and the reference when it is due, so any time is tried.
fn follow_actors(system: &ActorSystem, trial: &Trial, log: &EventLog) -> Result<(), String> {
    let channel = |action: &Action| match action {
        Action::Lose { node, from, .. }
        | Action::Duplicate { node, from, .. }
        | Action::Reorder { node, from, .. } => Some((*node, *from)),
        _ => None,
    };
    let struck = Vec::from_iter(events(log).filter_map(|event| match event {
        Event::HeldBack { node, from, .. } => Some((*node, *from)),
        Event::Happens(action) => channel(action),
        _ => None,
    }));
    let strikes = |state: &_, step: &_| {
        let action = system.name(state, step);
        // An overtaking can wait for the head of its channel, and trying the others is slow.
        !matches!(action, Action::Reorder { position: 1.., to: 1.., .. })
            && channel(&action).is_some_and(|link| struck.contains(&link))
    };
    let strike = |mut states: IndexSet<_>| {
        let mut new = if struck.is_empty() { IndexSet::new() } else { states.clone() };
        while !new.is_empty() {
            new = after(system, &new, strikes);
            new.retain(|state| states.insert(state.clone()));
        }
        states
    };
    let mut states = IndexSet::from([system.start()]);
    let mut broken = system.broken(&states[0]);
    for event in events(log) {
        let (action, becomes) = match event {
            Event::Handles { action, node, state, .. } => {
                (action.clone(), Some((*node as usize, state)))
            }
            Event::Happens(action @ Action::Crash { .. }) => (action.clone(), None),
            _ => continue,
        };
        states = after(system, &strike(states), |state, step| system.name(state, step) == action);
        states.retain(|candidate| {
            becomes.is_none_or(|(node, state)| system.views(candidate)[node].state == *state)
        });
        let all = states.iter().map(|state| system.broken(state)).reduce(|a, b| a & b);
        broken |= all.ok_or(format!("the reference has no {event:?}"))?;
    }
    let is_end = |state: &_| system.moves(state).iter().all(|step| step.fault().is_some());
    let end = strike(states).into_iter().find(is_end).ok_or("the run stops before an end")?;
    // An end is a bottom component, so a persistence property that fails in it is broken.
    broken |= system.judge(&end).flagged;
    if broken == trial.broken { Ok(()) } else { Err(format!("the reference breaks {broken:b}")) }
}

/// Replays the `jobs` that suit each algorithm, and counts the trials that `counts`.
fn replay_actors(jobs: &[SimulationJob], trials: u64, counts: impl Fn(&EventLog) -> bool) -> usize {
    let mut replayed = 0;
    for algorithm in &algorithms() {
        let Some(actors) = actors(algorithm) else { continue };
        for job in jobs.iter().filter(|job| job.admit(&algorithm.rules).is_ok()) {
            let job = &placed(actors, job);
            for number in 1..=trials {
                let (trial, log) = logged(algorithm, job, number);
                if matches!(trial.ending, Ending::Reached(_)) && !trial.has_timers && counts(&log) {
                    let followed =
                        follow_actors(&network(algorithm, actors, job, &log), &trial, &log);
                    assert_eq!(
                        followed,
                        Ok(()),
                        "{}, trial {number} of {job:?}",
                        algorithm.rules.name
                    );
                    replayed += 1;
                }
            }
        }
    }
    replayed
}

#[test]
fn actors_visit_only_states_that_the_checker_reaches_and_every_delay_keeps_fifo() {
    let delays =
        [Delay::Unit, Delay::Uniform(1, 2), Delay::Uniform(1, 100), Delay::Exponential(3.0)];
    let jobs = delays.map(|delay| {
        [(1, None), (2, None), (4, None), (4, Some(2))]
            .map(|(n, initiators)| SimulationJob::new(n).delayed(delay).initiated(initiators))
    });
    assert!(replay_actors(jobs.as_flattened(), 4, |_| true) > 400);
}

#[test]
fn actors_under_faults_visit_only_states_that_the_checker_reaches() {
    let is_fault = |event: &&Event| matches!(event, Event::HeldBack { .. } | Event::Happens(_));
    let is_small =
        |log: &EventLog| events(log).filter(is_fault).count() == 1 && log.entries.len() < 60;
    for fault in [Fault::Loss, Fault::Duplicate, Fault::Reorder, Fault::Crash] {
        let jobs =
            [Delay::Unit, Delay::Uniform(1, 9)].map(|delay| faulty(3, delay, &[(fault, 0.06)], 60));
        assert!(replay_actors(&jobs, 5, is_small) > 20, "{fault}");
    }
}

/// Each node's state and whether it has crashed: by seat as on a ring, and otherwise sorted.
fn census(medium: Medium, nodes: impl Iterator<Item = (String, bool)>) -> Vec<(String, bool)> {
    let mut nodes: Vec<_> = nodes.collect();
    if medium == Medium::Complete {
        nodes.sort();
    }
    nodes
}

fn follow_beeps(system: &BeepSystem, medium: Medium, trial: &Trial, log: &EventLog) {
    let (mut states, mut broken) = (IndexSet::from([system.start()]), 0);
    for entry in &log.entries {
        let Event::Beeps { beeps, faults, cohorts } = &entry.event else { continue };
        let struck = |fault| {
            faults.iter().find(|budget| budget.0 == fault).map_or(0, |budget| budget.1 as usize)
        };
        for _ in 0..struck(Fault::Crash) {
            states = after(system, &states, |_, step| matches!(step, BeepMove::Crash { .. }));
        }
        let counts = [*beeps as usize, struck(Fault::MissedBeep), struck(Fault::PhantomBeep)];
        let (over, live): (IndexSet<_>, _) =
            states.into_iter().partition(|state| entry.step == 0 || system.moves(state).is_empty());
        states = after(system, &live, |_, step| {
            matches!(step, BeepMove::Step { beep, missed, phantom }
                if [beep, missed, phantom].map(Vec::len) == counts)
        });
        states.extend(over);
        let members =
            |cohort: &Cohort| vec![(cohort.state.clone(), cohort.crashed); cohort.count as usize];
        let expected = census(medium, cohorts.iter().flat_map(members));
        states.retain(|state| {
            let nodes = BeepSystem::nodes(state)
                .map(|(_, beeper)| (format!("{:?}", beeper.control), beeper.crashed));
            census(medium, nodes) == expected
        });
        assert!(!states.is_empty(), "the reference has no {entry:?}");
        broken |= system.broken(&states[0]);
    }
    assert_eq!(system.moves(&states[0]).is_empty(), trial.ending != Ending::CutOff);
    assert_eq!(broken, trial.broken);
}

#[test]
fn beeping_nodes_visit_only_states_that_the_checker_reaches() {
    let faults = [Fault::Crash, Fault::MissedBeep, Fault::PhantomBeep];
    for algorithm in &algorithms() {
        let (rules, Family::Beepers(beepers)) = (&algorithm.rules, &algorithm.rules.family) else {
            continue;
        };
        let kite = Graph::vetted(&[(0, 1), (1, 2), (2, 0), (2, 3)]).ok().map(Shape::Given);
        let kite = kite.filter(|_| beepers.medium == Medium::Complete);
        let plain = [(1, &[][..]), (2, &faults), (3, &faults), (4, &[])].map(|case| (case, None));
        for ((n, faults), shape) in plain.into_iter().chain([((4, &[][..]), kite)]) {
            let rates: Vec<_> = faults.iter().map(|&fault| (fault, 0.04)).collect();
            let mut job = faulty(n, Delay::Unit, &rates, 60);
            job.scenario.shape.clone_from(&shape);
            let medium = if shape.is_some() { Medium::Ring } else { beepers.medium };
            let scenario = Scenario {
                n,
                shape,
                faults: faults.iter().map(|&fault| (fault, 255)).collect(),
                ..Scenario::default()
            };
            let beeper = beepers.sized(n).unwrap();
            let system = BeepSystem::new(beeper, beepers.medium, &rules.claims, &scenario, true);
            for number in 1..=12 {
                let (trial, log) = logged(algorithm, &job, number);
                follow_beeps(&system, medium, &trial, &log);
            }
        }
    }
}
