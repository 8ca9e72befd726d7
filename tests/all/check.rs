//! `hustings check`, as scripts and CI systems see it.

use crate::command::{hustings, results};
use serde_json::Value;

fn verdicts(result: &Value) -> Vec<(&str, &str)> {
    let properties = result["properties"].as_array().unwrap().iter();
    properties
        .map(|property| (property["name"].as_str().unwrap(), property["verdict"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_bare_check_clears_the_seven_algorithms() {
    let results = results("check", 0);
    assert_eq!(results.len(), 7 * 4);
    assert!(
        results
            .iter()
            .all(|result| result["verdict"] == "holds" && result["states"].as_u64() > Some(0))
    );
}

#[test]
fn json_has_the_fields_that_scripts_read() {
    let result = &results("check algorithm-p -n 2 --fault loss", 1)[0];
    assert_eq!((&result["algorithm"], &result["n"]), (&"algorithm-p".into(), &2.into()));
    assert_eq!(result["verdict"], "violated");
    let expected = [
        ("at-most-one-leader", "holds"),
        ("one-leader-at-end", "violated"),
        ("largest-wins", "holds"),
        ("terminates", "holds"),
    ];
    assert_eq!(verdicts(result), expected);
    assert_eq!(result["properties"][1].get("trace"), Some(&Value::Null));
}

#[test]
fn a_property_can_be_checked_alone() {
    let result = &results("check algorithm-p -n 2 --fault loss --property Largest_Wins", 0)[0];
    assert_eq!(verdicts(result), [("largest-wins", "holds")]);
}

#[test]
fn threads_do_not_change_a_byte() {
    for (job, code) in [
        ("algorithm-p -n 5", 0),
        ("algorithm-d -n 4 --initiators 2 --no-reduce", 0),
        ("algorithm-p -n 4 --fault duplicate", 1),
        ("chang-roberts -n 7 --max-states 9000", 3),
    ] {
        let run = |threads| hustings(&format!("check {job} --format json --threads {threads}"));
        let (one, five) = (run(1), run(5));
        assert!(one.code == code && one.out.contains("\"verdict\""), "{job}: {}", one.err);
        assert_eq!((one.code, one.out), (five.code, five.out), "{job}");
    }
}

#[test]
fn every_limit_ends_inconclusive_and_names_its_flag() {
    for (job, flag, value) in [
        ("algorithm-p -n 6", "--max-states", "1000"),
        ("algorithm-p -n 12", "--timeout", "0.2"),
        ("algorithm-p -n 12 --engine stateright", "--timeout", "0.2"),
        ("algorithm-p -n 14 --no-reduce", "--max-memory", "60MB"),
        ("chang-roberts -n 1e7", "--max-memory", "100MB"),
        ("beep-ring -n 40", "--max-states", "1000"),
    ] {
        let result = &results(&format!("check {job} {flag} {value}"), 3)[0];
        assert!(verdicts(result).iter().all(|verdict| verdict.1 == "inconclusive"), "{job}");
        assert!(result["properties"][0]["note"].as_str().unwrap().contains(flag), "{result}");
    }
}

#[test]
fn a_violation_outranks_an_incomplete_search() {
    let results = results("check algorithm-p -n 2,6 --fault loss --max-states 500", 1);
    assert_eq!(verdicts(&results[1])[0].1, "inconclusive");
}

#[test]
fn an_expected_violation_must_be_found() {
    for (job, code) in [
        ("algorithm-p -n 1..2 --fault duplicate", 0),
        ("algorithm-p -n 3", 1),
        ("algorithm-p chang-roberts -n 2 --fault duplicate --property at-most-one-leader", 1),
        ("algorithm-p -n 5 --max-states 10", 3),
    ] {
        assert_eq!(hustings(&format!("check {job} --expect violated")).code, code, "{job}");
    }
}

#[test]
fn junit_tells_failures_from_incomplete_searches() {
    let count = |job: &str| {
        let xml = hustings(&format!("check algorithm-p {job} --format junit")).out;
        let report = roxmltree::Document::parse(&xml).unwrap();
        ["testcase", "failure", "error"]
            .map(|tag| report.descendants().filter(|element| element.has_tag_name(tag)).count())
    };
    assert_eq!(count("-n 2..3"), [8, 0, 0]);
    assert_eq!(count("-n 2 --fault loss"), [4, 1, 0]);
    assert_eq!(count("-n 4 --max-states 10"), [4, 0, 4]);
}

#[test]
fn junit_has_only_what_jenkins_allows_and_keeps_a_premise() {
    let xml = hustings("check beep-feedback -n 2 --format junit").out;
    let report = roxmltree::Document::parse(&xml).unwrap();
    let attributes =
        Vec::from_iter(report.root_element().attributes().map(|attribute| attribute.name()));
    assert_eq!(attributes, ["name", "tests", "failures", "errors"]);
    let premise = report.descendants().find(|element| element.has_tag_name("system-out")).unwrap();
    let result = &results("check beep-feedback -n 2", 0)[0];
    assert_eq!(premise.text(), result["properties"][2]["note"].as_str());
}

#[test]
fn csv_has_a_row_for_each_property() {
    let csv = hustings("check beep-fixed -n 2..3 --format csv").out;
    assert!(csv.starts_with("algorithm,n,property,verdict,states,"), "{csv}");
    assert_eq!(csv.lines().filter(|row| row.contains(",holds,")).count(), 6);
}

#[test]
fn the_complete_networks_are_searched_in_full_at_100_nodes() {
    assert_eq!(results("check beep-fixed beep-sweep beep-feedback -n 100", 0).len(), 3);
}

#[test]
fn flags_are_read_as_people_type_them() {
    let clean = hustings("check algorithm-p -n 2,3 --fault duplicate=1 --format json");
    let typed = hustings("check ' Algorithm_P' -n ' 2, 3,' --fault 'DUPLICATE = 1' --format JSON");
    assert_eq!((typed.code, typed.out), (1, clean.out));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (arguments, words) in [
        ("algoritm-p", "did you mean algorithm-p?"),
        ("algorithm-p --param p0=1", "p0 is not a parameter of algorithm-p"),
        ("algorithm-p -n 0", "nobody to elect"),
        ("algorithm-p -n -3", "not a whole number"),
        ("algorithm-p -n 5..2", "write 2..5"),
        ("algorithm-p -n 1,000", "write thousands as"),
        ("algorithm-p -n 2,1e8", "over the limit"),
        ("beep-fixed -n 2e12", "over the limit"),
        ("beep-fixed -n 1..10001", "10000 sizes"),
        ("algorithm-p --ids 3,1,3", "3 is repeated"),
        ("algorithm-p --ids 3,1,2 -n 4", "leave out -n"),
        ("beep-ring --ids 3,1,2", "use -n 3"),
        ("beep-ring --initiators 1", "does not apply"),
        ("algorithm-p -n 2 --initiators 3", "from 1 to 2"),
        ("beep-feedback --param p0=0", "p0=0: give"),
        ("beep-feedback --param p0=1.5", "p0=1.5: give"),
        ("beep-feedback --param p0=1e-320", "from 1e-300"),
        ("beep-feedback --param p0=NaN", "p0=nan: give"),
        ("beep-feedback --param f=nan", "f=nan: give n, random"),
        ("beep-fixed --fault loss", "choose from crash, missed-beep, phantom-beep"),
        ("algorithm-p --fault missed-beep", "does not apply"),
        ("algorithm-p --fault los", "did you mean loss?"),
        ("algorithm-p --fault loss=0.1", "a count, not a rate"),
        ("algorithm-p --fault loss --fault loss", "given twice"),
        ("beep-fixed --property largest-wins", "has no property"),
        ("algorithm-p --timeout nan", "seconds above 0"),
        ("algorithm-p --max-memory 500", "add a unit"),
        ("algorithm-p --shard 0/4", "numbered from 1"),
        ("beep-fixed -n 100 --engine stateright", "--engine packed"),
    ] {
        hustings(&format!("check {arguments}")).is_refused_with(words);
    }
}

#[test]
fn a_sweep_finds_the_margin_of_a_timeout_and_keeps_each_points_traces() {
    let folder = tempfile::tempdir().unwrap();
    let job = "check bully -n 3 --dead 2 --delay 1..5 --property at-most-one-live-leader --sweep timeout=9..12:1";
    let run = crate::command::hustings_in(folder.path(), &format!("{job} --traces all"));
    let margin = "violated for timeout = 9 to 10; holds for timeout = 11 to 12.";
    assert!(run.code == 1 && run.out.contains(margin), "{}{}", run.out, run.err);
    let saved = |point| std::fs::read_dir(folder.path().join("all").join(point)).unwrap().count();
    assert_eq!(["timeout=9", "timeout=10", "timeout=11"].map(saved), [1, 1, 0]);
    let points = crate::command::results("check algorithm-p -n 2 --sweep fault.duplicate=0,1", 1);
    let verdict = |property: &serde_json::Value| {
        format!("{} {}", property["point"]["fault.duplicate"], property["verdict"])
    };
    assert_eq!(Vec::from_iter(points.iter().map(verdict)), [r#""0" "holds""#, r#""1" "violated""#]);
}

#[test]
fn a_report_says_what_the_model_assumes_and_no_more() {
    let drifting = hustings("check bully -n 3 --dead 2 --drift 5%").out;
    assert!(drifting.contains("1..10 ms, as the model assumes; a drift of 5%\n"), "{drifting}");
    assert!(!drifting.contains("node 2 becomes"), "{drifting}");
    let swept =
        |flags| hustings(&format!("check bully -n 3 --dead 2 --sweep timeout=3,9 {flags}")).out;
    assert!(
        swept("").contains("shows no safety margin")
            && !swept("--delay 1..2").contains("no safety margin")
    );
}

#[test]
fn a_verdict_says_where_a_fault_does_less_than_its_name() {
    for (flags, words) in [
        ("--fault pause", "up to 1 pause, which changes nothing here"),
        ("--fault reorder", "up to 1 reorder\n"),
    ] {
        let out = hustings(&format!("check chang-roberts -n 2 {flags}")).out;
        assert!(out.contains(words), "{out}");
    }
}

#[test]
fn no_long_run_is_offered_for_beeping_nodes() {
    let run =
        hustings("check beep-ring -n 3 --max-depth 6 --fault crash=2 --property stable-leader");
    assert!(run.out.contains("reaches a bound") && !run.out.contains("--for"), "{}", run.out);
}

#[test]
fn a_parameter_that_would_be_rounded_to_one_is_refused() {
    for setting in ["f=1.0000000000000001", "p0=0.99999999999999999"] {
        hustings(&format!("check beep-feedback --param {setting}"))
            .is_refused_with("too close to 1");
    }
    results("check beep-feedback -n 2 --param p0=10.0e-1", 0);
}

#[test]
fn reductions_are_listed_on_request_and_a_premise_always() {
    let check = "check chang-roberts -n 3";
    assert!(!hustings(check).out.contains("partial order"));
    assert!(hustings(&format!("{check} --reductions")).out.contains("at n = 3: partial order"));
    assert_eq!(results(check, 0)[0]["reductions"][0]["what"], "partial order");

    let coarser = hustings("check raft -n 2 --param terms=1 --unreliable --fault restart=1").out;
    assert!(coarser.contains("n = 2: the verdict relies on a coarser question"), "{coarser}");
    assert!(!coarser.contains("reductions"), "{coarser}");
}

#[test]
fn a_suggested_command_gives_only_the_parameters_that_are_not_at_their_defaults() {
    let text = hustings("check beep-feedback -n 2 --param f=1 --property terminates").out;
    let explore = text.lines().find(|line| line.starts_with("explore:")).unwrap();
    assert!(explore.contains("--param f=1") && explore.matches("--param").count() == 1, "{text}");
}
