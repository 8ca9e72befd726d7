//! A long search finds its violations early, announces them, and says when it may never end.

use super::*;
use crate::work::Update;
use std::sync::{Arc, Mutex};

/// The result of a check, and each remark that came before its last count of states.
fn watched(algorithm: &Algorithm, n: u64, job: &Job) -> (Part, Vec<String>) {
    let log = Arc::new(Mutex::new((Vec::new(), 0)));
    let shared = log.clone();
    let progress = move |update: Update| {
        let (remarks, early) = &mut *shared.lock().unwrap();
        match update {
            Update::Remark { text, .. } => remarks.push(text),
            Update::Counterexample(trace) => {
                remarks.push(format!("{} is violated", trace.property))
            }
            Update::States(_) => *early = remarks.len(),
            Update::Pieces(..) => {}
        }
    };
    let pool = ThreadPool { threads: Some(1), progress: Some(Arc::new(progress)) };
    let rules = algorithm.configure().unwrap().rules;
    let part = crate::check::run(&rules, n, job, Shard::WHOLE, Limits::default(), &pool).unwrap();
    let (remarks, early) = &*log.lock().unwrap();
    (part, remarks[..*early].to_vec())
}

#[test]
fn a_search_without_end_announces_its_violation_and_names_the_bound_that_it_needs() {
    let job = Job {
        stated: crate::check::Stated::Asynchronous,
        max_states: Some(200_000),
        ..Job::default()
    };
    let (part, remarks) = watched(&built_in("bully"), 3, &job);
    let says = |words| remarks.iter().any(|remark| remark.contains(words));
    assert!(says("at-most-one-live-leader is violated") && says("--max-in-flight"), "{remarks:?}");
    assert_eq!(part, run(&built_in("bully"), 3, &job).unwrap());
}

#[test]
fn a_counter_without_a_boundary_is_named() {
    let mut job = Job { max_states: Some(8000), ..Job::default() };
    job.scenario.links.delay = Some(crate::Delay::Uniform(1, 2));
    job.scenario.links.cut(0, 1);
    let (_, remarks) = watched(&built_in("raft").param("terms", 1_000_000), 2, &job);
    assert!(remarks.iter().any(|remark| remark.contains("Election::beyond")), "{remarks:?}");
}

#[test]
fn random_runs_find_a_violation_that_lies_too_deep_for_the_search() {
    let job = Job { max_states: Some(20_000), ..with_fault(Fault::Pause) };
    assert_eq!(run(&built_in("lease"), 5, &job).unwrap().violated(), ["at-most-one-live-leader"]);
}
