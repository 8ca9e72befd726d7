//! `--help`, and command lines that are refused before any command runs.

use crate::command::hustings;

#[test]
fn help_groups_the_flags() {
    let help = hustings("check --help").out;
    let order = [
        "Network:",
        "-n <",
        "Faults:",
        "--fault <",
        "Limits:",
        "--timeout <",
        "Output:",
        "--html <",
    ];
    assert!(
        order.map(|words| help.find(words).unwrap()).is_sorted() && !help.contains("Options:"),
        "{help}"
    );
}

#[test]
fn a_refused_combination_says_what_to_type() {
    for (arguments, advice) in [
        ("explore --trace a.json -n 3", "type `explore --trace FILE` alone"),
        ("explore --trace a.json --delay 1..2", "type `explore --trace FILE` alone"),
        ("explore --trace a.json --dead 1", "type `explore --trace FILE` alone"),
        ("survey le-lann --all", "type `survey --all`"),
        ("estimate --trials 5 --from a.json", "give the other flag to `simulate --format json`"),
        ("simulate le-lann --shard 1/2 --trial 1", "leave it out to run them all"),
        ("check -n 2 -n 3", "give -n once"),
        ("check --trials 5", "see `simulate --help`"),
    ] {
        hustings(arguments).is_refused_with(advice);
    }
}
