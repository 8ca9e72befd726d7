//! `list`, and how algorithms are named.

use crate::command::{hustings, results};

#[test]
fn one_algorithm_is_shown_with_its_source_and_parameters() {
    let run = hustings("list beep-feedback");
    assert!(
        run.out.contains("Xu and Jeavons") && run.out.contains("p0=1: the initial"),
        "{}",
        run.out
    );
}

#[test]
fn models_with_timers_are_described_in_milliseconds_and_not_as_anonymous() {
    for name in ["raft", "bully", "lease"] {
        let text = hustings(&format!("list {name}")).out;
        assert!(text.contains("in ms") && !text.contains("pips"), "{text}");
        assert!(!text.contains("anonymous"), "{text}");
    }
    assert!(hustings("list itai-rodeh").out.contains("anonymous"));
}

#[test]
fn names_are_read_in_any_letter_case() {
    assert_eq!(results("list ' Chang_Roberts'", 0)[0]["algorithm"], "chang-roberts");
}

#[test]
fn a_near_miss_gets_a_suggestion() {
    hustings("list beep-swep").is_refused_with("did you mean beep-sweep?");
}

#[test]
fn completions_offer_the_algorithms() {
    assert!(hustings("completions bash").out.contains("algorithm-p"));
}
