//! What the commands say is proved.

use crate::command::{hustings, results};
use serde_json::json;

const THEOREMS: &str = include_str!("../../proofs/Hustings/Theorems.lean");

fn is_theorem(name: &str) -> bool {
    THEOREMS.contains(&format!("\ntheorem {name} ").replace('-', "_"))
}

#[test]
fn list_names_a_proof_exactly_if_its_theorems_stand() {
    for entry in results("list", 0) {
        let has =
            |claim: &str| is_theorem(&format!("{}-{claim}", entry["algorithm"].as_str().unwrap()));
        let properties =
            entry["properties"].as_array().unwrap().iter().flat_map(|property| property.as_str());
        let is_safe =
            properties.filter(|&property| property != "terminates").all(has) && has("can-elect");
        let kinds = [
            ("safety", is_safe),
            ("termination", has("terminates")),
            ("cost", has("cost-at-most") || has("cost-on-average")),
        ];
        let proved = Vec::from_iter(kinds.iter().filter(|kind| kind.1).map(|kind| kind.0));
        assert_eq!(
            (&entry["proofs"], &entry["proved"]),
            (&json!(proved), &json!(is_safe)),
            "{entry}"
        );
    }
}

#[test]
fn check_cites_a_theorem_at_the_default_parameters_and_without_faults_alone() {
    let note = |arguments: &str| {
        let part = &results(&format!("check {arguments} -n 3 --property terminates"), 0)[0];
        part["properties"][0]["note"].as_str().unwrap().to_owned()
    };
    for (arguments, theorem) in [
        ("beep-sweep", "beep_sweep_terminates"),
        ("beep-feedback", "beep_feedback_terminates"),
        ("beep-feedback --param f=2", "beep_feedback_terminates"),
    ] {
        assert!(note(arguments).ends_with(theorem) && is_theorem(theorem), "{arguments}");
    }
    for arguments in [
        "beep-feedback --param f=3",
        "beep-feedback --param p0=0.5",
        "beep-sweep --fault phantom-beep",
    ] {
        assert!(note(arguments).starts_with("assuming that"), "{arguments}");
    }
}

#[test]
fn list_says_in_words_what_is_proved() {
    assert!(hustings("list algorithm-d").out.contains("safety, termination, cost: in Lean"));
    assert!(
        hustings("list beep-feedback")
            .out
            .contains("only safety is proved for parameters other than")
    );
}
