//! `hustings survey`.

use crate::command::{hustings, results};

#[test]
fn the_seven_are_checked_to_five_nodes_and_measured_to_ten_thousand() {
    let expected = [
        ("beep-ring", "n", "n"),
        ("beep-fixed", "1", "1"),
        ("beep-sweep", "log^2 n", "n log n"),
        ("beep-feedback", "log n", "n"),
        ("chang-roberts", "n", "n log n"),
        ("algorithm-p", "n", "n log n"),
        ("algorithm-d", "n", "n log n"),
    ];
    let profiles = results("survey", 0);
    assert_eq!(profiles.len(), expected.len());
    for (profile, (name, time, messages)) in profiles.iter().zip(expected) {
        assert_eq!(profile["algorithm"], name);
        assert!(profile["verdict"] == "holds" && profile["proved"] == true, "{name}");
        assert!(profile["checked_to"].as_u64().unwrap() >= 5, "{name}");
        assert!(
            profile["costs"].as_array().unwrap().iter().any(|measured| measured["n"] == 10_000),
            "{name}"
        );
        for (cost, growth) in [("time", time), ("messages", messages)] {
            let fit = &profile[cost];
            assert!(fit["growth"] == growth && fit["decided"] == true, "{name}, {cost}: {fit}");
        }
    }
}

#[test]
fn a_violation_is_told_and_ends_the_checked_sizes() {
    let run = hustings("survey beep-feedback --param f=1");
    assert_eq!(run.code, 1, "{}", run.out);
    assert!(run.out.contains("terminates is violated") && run.out.contains("n ≤ 1"), "{}", run.out);
}

#[test]
fn a_cost_that_moves_in_steps_is_decided() {
    let messages = &results("survey hirschberg-sinclair", 0)[0]["messages"];
    assert!(messages["growth"] == "n log n" && messages["decided"] == true, "{messages}");
}

#[test]
fn threads_do_not_change_a_survey() {
    let json = |threads| hustings(&format!("survey algorithm-d --threads {threads} --format json"));
    let alone = json(1);
    assert!(alone.code == 0 && alone.out == json(3).out);
}

#[test]
fn bad_input_is_refused() {
    hustings("survey algoritm-p").is_refused_with("did you mean algorithm-p");
    hustings("survey --all franklin").is_refused_with("--all");
    hustings("survey --param f=0").is_refused_with("of at least 1");
}

#[test]
fn a_verdict_that_rests_on_a_premise_names_it() {
    let out = hustings("survey beep-feedback --param f=4").out;
    assert!(out.contains("For beep-feedback, terminates holds\nassuming that"), "{out}");
    assert!(out.contains("n ≤ 10   S    "), "{out}");
}

#[test]
fn a_survey_on_another_network_claims_no_proof() {
    let line = &results("survey beep-fixed --graph line", 1)[0];
    assert!(line["verdict"] == "violated" && line["proved"] == false && line["checked_to"] == 2);
    hustings("survey chang-roberts --unoriented").is_refused_with("--unoriented");
}
