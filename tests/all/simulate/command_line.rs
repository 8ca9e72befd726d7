//! Flags, formats and exit codes.

use crate::command::{hustings, results};
use hustings::Measurement;
use hustings::Summary;
use serde_json::Value;
use std::process::{Command, Stdio};

#[test]
fn the_same_seed_gives_the_same_json_on_any_number_of_threads() {
    for job in [
        "-n 1,20 --trials 300",
        "algorithm-p -n 4",
        "algorithm-d -n 30 --trials 300 --delay exp:2 --fault loss=0.002,crash=0.001",
    ] {
        let json = |flags| hustings(&format!("simulate {job} {flags} --format json")).out;
        let alone = json("--threads 1");
        assert_eq!([json("--threads 2"), json("--threads 7 --seed 1")], [alone.as_str(); 2]);
        assert_ne!(json("--seed 2").replace("\"seed\": 2", "\"seed\": 1"), alone);
    }
}

#[test]
fn a_result_does_not_depend_on_what_else_is_simulated() {
    let alone = results("simulate algorithm-p -n 9 --trials 50", 0);
    assert_eq!(results("simulate beep-ring algorithm-p -n 4,9 --trials 50", 0)[3], alone[0]);
}

#[test]
fn a_stored_result_is_read_and_its_seed_still_gives_it() {
    let stored: Value =
        serde_json::from_str(include_str!("../../samples/simulate-result.json")).unwrap();
    let read = |results| serde_json::from_value::<Vec<Measurement>>(results).unwrap();
    let cost = |own: Summary| (own.mean, own.sd, own.ci95, own.min, own.p50, own.p99, own.max);
    let figures = |measured: Measurement| {
        (measured.time.map(cost), cost(measured.messages), measured.no_leader, measured.violated)
    };
    let today =
        results("simulate algorithm-p beep-sweep -n 200 --trials 20 --fault crash=0.0005", 1);
    let [stored, today] = [stored["results"].clone(), today.into()]
        .map(|results| read(results).into_iter().map(figures).collect::<Vec<_>>());
    assert_eq!(stored, today);
}

#[test]
fn the_table_has_units_the_cost_per_node_and_the_seed() {
    let run = hustings("simulate chang-roberts beep-fixed -n 2 --trials 10");
    let words = run.out.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in ["time, pips 4 ± 0", "messages 5 ± 0 0 5 5 5 5 2.500", "time, steps", "Seed 1."] {
        assert!(words.contains(part), "{part} is not in\n{}", run.out);
    }
    assert!(!run.out.contains('\x1b') && run.err.is_empty());
}

/// The arguments of the first command that a report offers.
pub fn offered(report: &str) -> String {
    let line = report.lines().find(|line| line.contains("see the first:")).expect(report);
    line[line.find(" simulate ").unwrap()..].to_owned()
}

#[test]
fn the_offered_command_reruns_the_first_violating_trial() {
    for job in [
        "algorithm-p -n 9 --fault duplicate=0.1% --delay exp:1.5 --initiators 4 --seed 77",
        "algorithm-d --ids 5,3,8 --fault loss=0.002 --fault crash=0.002 --delay uniform:1..9",
        "beep-feedback -n 50 --param p0=1/n --param f=random --fault missed-beep=3e-4",
        "beep-sweep -n 1e9 --fault missed-beep=1e-11",
    ] {
        let job = format!("simulate {job} --trials");
        let broken = &results(&format!("{job} 600"), 1)[0]["violated"][0];
        let (first, rerun) = (
            broken["first_trial"].as_u64().unwrap(),
            offered(&hustings(&format!("{job} 600")).out),
        );
        let told = hustings(&rerun);
        assert_eq!(told.code, 1);
        assert!(told.out.contains("fault: ") && told.out.contains("violated: "), "{}", told.out);
        // The trial is what the first so many have, and those before it have not.
        let total = |arguments: &str, code| {
            let measured = &results(arguments, code)[0];
            measured["messages"]["mean"].as_f64().unwrap() * measured["trials"].as_f64().unwrap()
        };
        let added = total(&format!("{job} {first}"), 1) - total(&format!("{job} {}", first - 1), 0);
        assert!((total(&rerun, 1) - added).abs() < 0.01, "{rerun}");
    }
}

#[test]
fn runs_that_are_cut_off_are_counted_and_their_mean_says_so() {
    let job = "simulate beep-fixed -n 100 --trials 1000 --max-steps 4";
    let measured = &results(job, 3)[0];
    // Two rounds fail with the probability (1 - 0.99^99)^2 = 0.397.
    assert!((335..460).contains(&measured["unfinished"].as_u64().unwrap()), "{measured}");
    assert!(
        measured["time"]["max"] == 4.0
            && measured["no_leader"]["count"] == 0
            && measured["violations"] == 0
    );
    let text = hustings(job).out;
    assert!(text.contains("≥ 3.") && text.contains("lower bounds; raise --max-steps"), "{text}");
    assert!(!text.contains("No run violated"));
    assert_eq!(hustings(&offered(&text)).code, 3);
    assert_eq!(
        results("simulate algorithm-p -n 50 --trials 9 --max-steps 99", 3)[0]["unfinished"],
        9
    );
}

#[test]
fn an_election_that_never_ends_is_inconclusive_by_default() {
    assert_eq!(
        results("simulate beep-feedback -n 2 --param f=1 --trials 2", 3)[0]["unfinished"],
        2
    );
}

#[test]
fn a_violation_outranks_a_run_that_is_cut_off() {
    let measured = &results("simulate beep-fixed -n 3 --fault missed-beep=0.3 --max-steps 6", 1)[0];
    assert_ne!(measured["unfinished"], 0);
}

#[test]
fn csv_has_the_same_columns_whichever_figures_exist() {
    let table = |job| {
        let text = hustings(&format!("simulate chang-roberts -n 2 {job} --format csv")).out;
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let (names, row) =
            (reader.headers().unwrap().clone(), reader.records().next().unwrap().unwrap());
        names.iter().zip(&row).map(|(name, cell)| format!("{name}={cell}")).collect::<Vec<_>>()
    };
    let (usual, stalled) = (table("--trials 5"), table("--trials 1 --fault loss=1"));
    for (row, cells) in [
        (&usual, ["n=2", "time_mean=4.0", "messages_ci95_low=5.0", "violated="]),
        (&stalled, ["time_mean=", "time_ci95_high=", "messages_sd=", "violated=one-leader-at-end"]),
    ] {
        assert!(cells.iter().all(|cell| row.contains(&cell.to_string())), "{row:?}");
    }
    assert_eq!(usual.len() + 1, stalled.len(), "only the rate has a column of its own");
}

#[test]
fn junit_has_a_case_for_each_algorithm_and_size() {
    let job = "algorithm-p -n 1,2,200 --fault duplicate=0.2 --max-steps 50 --trials 40";
    let xml = hustings(&format!("simulate {job} --format junit")).out;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let trouble = |case: roxmltree::Node| {
        case.first_element_child().map(|child| child.tag_name().name().to_owned())
    };
    assert_eq!(
        cases.map(trouble).collect::<Vec<_>>(),
        [None, Some("failure".into()), Some("error".into())]
    );
    assert!(xml.contains("--trial "));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_hustings"));
    command.args(["simulate", "-n", "3", "--trials", "2"]).stdout(writer).stderr(Stdio::piped());
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_usual_sizes_leave_room_for_the_initiators() {
    for (initiators, n) in [(5000, 10_000), (10_001, 10_001)] {
        let all = results(&format!("simulate algorithm-p --initiators {initiators} --trials 1"), 0);
        assert!(all.len() == 1 && all[0]["n"] == n);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause_before_any_work() {
    for (arguments, words) in [
        ("algorithm-q", "did you mean"),
        ("beep-feedback --param g=2", "g is not a parameter"),
        ("beep-feedback --param p0=1.5", "p0"),
        ("beep-feedback --param f=nan", "f=nan"),
        ("-n 0", "nobody to elect"),
        ("-n 9..3", "runs backward"),
        ("-n 1..20000", "10000 sizes"),
        ("beep-fixed -n 2e12", "over the limit"),
        ("algorithm-p -n 1e7,2e7 --trials 1e9", "use -n 1e7 or less"),
        ("beep-ring -n 1e8", "use -n 1e7 or less"),
        ("beep-feedback --param f=random -n 1e8", "use -n 1e7 or less"),
        ("algorithm-p --ids 1,2,1", "identity 1 is repeated"),
        ("beep-ring --ids 1,2", "has no identities"),
        ("algorithm-p --ids 1,2 -n 3", "leave out -n"),
        ("algorithm-p -n 3 --initiators 4", "from 1 to 3"),
        ("beep-fixed --initiators 1", "--initiators does not apply"),
        ("--trials 0", "1 or more"),
        ("--trials 2e9", "over the limit"),
        ("--seed -1", "not a whole number"),
        ("--max-steps 0", "1 or more"),
        ("--threads 0", "1 or more"),
        ("--trial 2 --shard 1/2", "cannot be used with"),
        ("beep-fixed --delay exp:1", "--delay does not apply"),
        ("--delay uniform:5..2", "write uniform:2..5"),
        ("--delay uniform:0..2", "at least one unit of time"),
        ("--delay uniform:1.5..2", "not a whole number"),
        ("--delay exp:NaN", "out of range"),
        ("--delay exp:0_5", "exp:MEAN"),
        ("--delay normal:3", "uniform:A..B"),
        ("--fault loss", "takes a rate"),
        ("--fault los=0.1", "did you mean loss?"),
        ("--fault loss=0", "not a probability"),
        ("--fault loss=1.5", "not a probability"),
        ("--fault loss=NaN", "not a probability"),
        ("algorithm-p --fault loss=0.1 --fault loss=0.2", "two rates"),
        (
            "algorithm-p beep-fixed -n 1e6 --trials 1e9 --fault loss=0.1",
            "does not apply to beep-fixed",
        ),
        ("algorithm-p --fault missed-beep=0.1", "does not apply to algorithm-p"),
    ] {
        hustings(&format!("simulate {arguments}")).is_refused_with(words);
    }
}

#[test]
fn a_sweep_tells_how_many_runs_stalled_at_each_point() {
    let job = "simulate chang-roberts -n 10 --trials 500 --property at-most-one-leader";
    let stalled = results(&format!("{job} --fault loss=0.2"), 0)[0]["stalled"].as_f64().unwrap();
    let text = hustings(&format!("{job} --sweep fault.loss=0,0.01,0.2")).out;
    let row = text.lines().skip_while(|line| !line.contains("share stalled")).nth(2).unwrap();
    let share = row.split_whitespace().nth(2).unwrap().trim_end_matches('%').parse::<f64>();
    assert!((share.unwrap() - stalled / 5.0).abs() < 0.1, "{text}");
}

#[test]
fn a_page_never_takes_the_place_of_another_output() {
    for job in ["simulate algorithm-p -n 3 --samples", "exact algorithm-p -n 3 --export"] {
        hustings(&format!("{job} ./both --html both")).is_refused_with("would overwrite ./both");
    }
}

#[test]
fn a_percentile_shows_no_digit_that_its_rounding_has_lost() {
    let rounded = |job: &str| hustings(job).out.contains("about 2.000e12");
    assert!(rounded("simulate beep-feedback -n 1e12 --trials 20"));
    assert!(!rounded("simulate beep-feedback -n 1e12 --trials 20 --distribution"));
}
