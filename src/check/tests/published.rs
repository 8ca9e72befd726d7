//! The papers' algorithms, under faults and with known mistakes.

use super::*;
use crate::mistakes::{DeafWhileBeeping, DropsEarly, HandlesEarly, WrongRing};

const RINGS: [&str; 3] = ["chang-roberts", "algorithm-p", "algorithm-d"];
const BEEPERS: [&str; 4] = ["beep-ring", "beep-fixed", "beep-sweep", "beep-feedback"];
const NONE: [&str; 0] = [];

fn leaders(trace: &Trace) -> usize {
    let changes = trace.run.steps.iter().flat_map(|step| &step.effects.roles);
    changes.filter(|change| change.role == crate::Role::Leader).count()
}

#[test]
fn the_seven_algorithms_hold_under_every_engine() {
    for name in RINGS.into_iter().chain(BEEPERS) {
        for n in 1..=4 {
            assert_eq!(agreed(&built_in(name), n, &Job::default()).violated(), NONE, "{name} {n}");
        }
    }
}

#[test]
fn they_hold_for_every_choice_of_initiators() {
    for name in RINGS {
        for (n, count) in [(1, 1), (2, 1), (3, 1), (3, 2)] {
            let job = on(Scenario { initiators: Some(count).into(), ..Scenario::default() });
            assert_eq!(agreed(&built_in(name), n, &job).violated(), NONE, "{name} {n} {count}");
        }
    }
}

#[test]
fn every_setting_of_table_6_holds() {
    for p0 in ["1", "1/n", "random"] {
        for f in ["2", "n", "random"] {
            let algorithm = built_in("beep-feedback").param("p0", p0).param("f", f);
            for n in 1..=3 {
                assert_eq!(agreed(&algorithm, n, &Job::default()).violated(), NONE, "{p0} {f} {n}");
            }
        }
    }
}

#[test]
fn the_engines_agree_under_every_fault() {
    for name in RINGS.into_iter().chain(BEEPERS) {
        let algorithm = built_in(name);
        let mut faults = algorithm.configure().unwrap().rules.faults();
        // The others are tried on random protocols.
        faults.retain(|&fault| fault <= Fault::Pause);
        for &fault in &faults {
            agreed(&algorithm, 1, &with_fault(fault));
            agreed(
                &algorithm,
                2,
                &on(Scenario { faults: [(fault, 2)].into(), ..Scenario::default() }),
            );
            agreed(&algorithm, 3, &with_fault(fault));
        }
        for together in faults.chunks(4) {
            let faults = together.iter().map(|&fault| (fault, 1)).collect();
            agreed(&algorithm, 2, &on(Scenario { faults, ..Scenario::default() }));
        }
    }
}

#[test]
fn a_duplicated_message_elects_two_leaders_in_p_alone() {
    let two = |name| {
        let part = agreed(&built_in(name), 2, &with_fault(Fault::Duplicate));
        part.violated().contains(&"at-most-one-leader")
    };
    assert_eq!(RINGS.map(two), [false, true, false]);
}

#[test]
fn a_lost_message_leaves_no_leader_and_a_reordered_one_no_second() {
    for name in RINGS {
        let lossy = agreed(&built_in(name), 3, &with_fault(Fault::Loss));
        assert_eq!(lossy.violated(), ["one-leader-at-end"], "{name}");
        let shuffled = agreed(&built_in(name), 3, &with_fault(Fault::Reorder));
        assert!(!shuffled.violated().contains(&"at-most-one-leader"), "{name}");
    }
}

#[test]
fn a_missed_beep_elects_two_leaders() {
    for name in BEEPERS {
        let part = agreed(&built_in(name), 2, &with_fault(Fault::MissedBeep));
        assert_eq!(part.violated()[0], "at-most-one-leader", "{name}");
    }
}

#[test]
fn a_trace_has_no_step_of_probability_zero() {
    for name in ["beep-sweep", "beep-feedback"] {
        let part = agreed(&built_in(name), 2, &with_fault(Fault::MissedBeep));
        assert!(part.story()[0].starts_with("nodes 0 and 1 beep"), "p is 1 at first in {name}");
    }
}

#[test]
fn feedback_without_a_factor_never_ends() {
    let part = agreed(&built_in("beep-feedback").param("f", 1), 2, &Job::default());
    assert_eq!(part.violated(), ["terminates"]);
    assert_eq!(part.story(), ["nodes 0 and 1 beep", "nobody beeps"]);
}

#[test]
fn each_known_mistake_is_caught_at_its_smallest_size() {
    let mistakes = [
        (Algorithm::of::<DropsEarly>(), 2, "one-leader-at-end", 0),
        (Algorithm::of::<HandlesEarly>(), 4, "at-most-one-leader", 2),
        (Algorithm::beeping::<WrongRing<0, true>>(), 2, "one-leader-at-end", 0),
        (Algorithm::beeping::<WrongRing<-1, false>>(), 2, "at-most-one-leader", 2),
        (Algorithm::beeping::<WrongRing<1, false>>(), 2, "terminates", 0),
        (Algorithm::beeping::<DeafWhileBeeping>(), 2, "at-most-one-leader", 2),
    ];
    for (algorithm, n, property, elected) in mistakes {
        let part = agreed(&algorithm, n, &Job::default());
        let trace = part.traces().next().expect(property);
        assert_eq!((trace.property.as_str(), leaders(trace)), (property, elected), "{algorithm:?}");
        if n > 2 {
            assert!(!agreed(&algorithm, n - 1, &Job::default()).violated().contains(&property));
        }
    }
}

#[test]
fn a_search_that_a_limit_cuts_off_does_not_pass() {
    for name in ["algorithm-p", "beep-ring", "beep-sweep"] {
        for job in engines(&Job::default()) {
            let states = run(&built_in(name), 3, &job).unwrap().states;
            let within = |most| Job { max_states: Some(most), ..job.clone() };
            let cut = run(&built_in(name), 3, &within(states - 1)).unwrap();
            assert!(
                cut.properties.iter().all(|judged| judged.verdict == Verdict::Inconclusive),
                "{cut:?}"
            );
            assert_eq!(run(&built_in(name), 3, &within(states)).unwrap().verdict, Verdict::Holds);
        }
    }
}

#[test]
fn a_replay_says_where_a_mended_model_parts_from_the_trace() {
    let part = run(&Algorithm::of::<DropsEarly>(), 2, &Job::default()).unwrap();
    let trace = part.traces().next().unwrap();
    let replay = Replay::of(&built_in("algorithm-d").configure().unwrap().rules, trace).unwrap();
    let at = replay.parts_at.unwrap();
    assert_eq!(replay.ending, Ending::Passes);
    assert_eq!(replay.trace.run.steps[..at - 1], trace.run.steps[..at - 1]);
    assert!(replay.trace.run.steps[at - 1].words().contains("sends <2>"));
}
