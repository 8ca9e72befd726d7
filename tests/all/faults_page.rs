//! Keeps the manual's tables of algorithms against faults true.

use crate::command::{hustings, results};
use serde_json::Value;
use std::collections::BTreeSet;

const PAGE: &str = include_str!("../../docs/faults.md");

/// What one fault breaks, each with the smallest n that shows it.
fn cell(algorithm: &str, fault: &str) -> String {
    let run = hustings(&format!("check {algorithm} -n 1..3 --fault {fault} --format json"));
    if run.err.contains("does not apply") {
        return "n/a".to_owned();
    }
    let document: Value = serde_json::from_str(&run.out).expect(&run.err);
    let results = document["results"].as_array().unwrap();
    let words = [
        ("at-most-one-leader", "**two leaders**"),
        ("largest-wins", "wrong leader"),
        ("one-leader-at-end", "bad end"),
        ("terminates", "endless"),
        ("stable-leader", "no stable leader"),
        ("one-token", "not one token"),
    ];
    let broken = words.map(|(property, word)| {
        let is_it = |judged: &Value| judged["name"] == property && judged["verdict"] == "violated";
        let breaks = |result: &&Value| result["properties"].as_array().unwrap().iter().any(is_it);
        Some(format!("{word} {}", results.iter().find(breaks)?["n"]))
    });
    match run.code {
        0 => "holds".to_owned(),
        3 => "none found".to_owned(),
        _ => Vec::from_iter(broken.into_iter().flatten()).join(", "),
    }
}

#[test]
fn the_tables_give_the_checkers_verdicts() {
    let mut rows = String::new();
    let is_ring_or_beeps = |entry: &Value| {
        ["ring", "beeps"].iter().any(|word| entry["network"].as_str().unwrap().contains(word))
    };
    for algorithm in results("list", 0).into_iter().filter(is_ring_or_beeps) {
        let name = algorithm["algorithm"].as_str().unwrap();
        let faults = if algorithm["faults"].as_array().unwrap().contains(&"loss".into()) {
            ["loss", "duplicate", "reorder", "crash"].as_slice()
        } else {
            &["missed-beep", "phantom-beep", "crash"]
        };
        let cells = Vec::from_iter(faults.iter().map(|fault| cell(name, fault)));
        rows += &format!("| `{name}` | {} |\n", cells.join(" | "));
    }
    // The two must match row for row, so that the test cannot pass by comparing nothing.
    let catalog = results("list", 0);
    let is_of_an_algorithm = |line: &&str| {
        let names = catalog.iter().map(|entry| entry["algorithm"].as_str().unwrap());
        names.into_iter().any(|name| line.starts_with(&format!("| `{name}` |")))
    };
    let on_page = BTreeSet::from_iter(PAGE.lines().filter(is_of_an_algorithm));
    assert!(!on_page.is_empty());
    assert!(on_page == rows.lines().collect(), "docs/faults.md should have:\n{rows}");
}
