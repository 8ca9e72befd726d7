//! Distributions, samples, sweeps, and what a sample does not show.

use crate::command::{hustings, hustings_in, results};
use hustings::models::{AlgorithmP, ChangRoberts};
use hustings::{Algorithm, Fault};
use std::collections::BTreeMap;
use std::time::Duration;

#[test]
fn a_distribution_counts_the_rows_of_the_samples() {
    let folder = tempfile::tempdir().unwrap();
    let job = "simulate algorithm-p -n 3,3000 --trials 12 --distribution --samples runs.csv --html page.html --format json";
    let json: serde_json::Value =
        serde_json::from_str(&hustings_in(folder.path(), job).out).unwrap();
    let mut reader = csv::Reader::from_path(folder.path().join("runs.csv")).unwrap();
    let rows: Vec<BTreeMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    for (result, rows) in json["results"].as_array().unwrap().iter().zip(rows.chunks(12)) {
        let mut counts = BTreeMap::<u64, u64>::new();
        rows.iter()
            .for_each(|row| *counts.entry(row["messages"].parse().unwrap()).or_default() += 1);
        let listed = result["messages"]["distribution"].as_array().unwrap().iter();
        let listed =
            listed.map(|mass| (mass["value"].as_u64().unwrap(), mass["count"].as_u64().unwrap()));
        assert_eq!(
            (Vec::from_iter(listed), rows[11]["trial"].as_str()),
            (Vec::from_iter(counts), "12")
        );
    }
    assert!(
        std::fs::read_to_string(folder.path().join("page.html"))
            .unwrap()
            .contains("Distribution: messages")
    );
}

#[test]
fn three_nodes_of_algorithm_p_send_nine_messages_a_quarter_of_the_time() {
    let measured = Algorithm::of::<AlgorithmP>().simulate(3).trials(4000).distribution().assert();
    let [(8.0, _), (9.0, nine)] = measured.distributions["messages"][..] else {
        panic!("{measured:?}")
    };
    assert!(nine.abs_diff(1000) < 110, "{nine}");
}

#[test]
fn an_interval_either_covers_a_skewed_mean_or_is_said_to_be_unsupported() {
    // One run in a hundred has a message held back, for three more pips on average.
    let ring = Algorithm::of::<ChangRoberts>().simulate(1).fault(Fault::Reorder, 0.005).threads(1);
    for (trials, seeds, is_supported) in [(100, 60, false), (6000, 5, true)] {
        let all: Vec<_> =
            (0..seeds).map(|seed| ring.clone().trials(trials).seed(seed).assert()).collect();
        assert!(
            all.iter()
                .all(|measured| measured.unsupported.contains(&"time".to_owned()) != is_supported)
        );
        let intervals = all.iter().map(|measured| measured.time.unwrap().ci95.unwrap());
        let covered = intervals.filter(|[low, high]| (low..=high).contains(&&2.03)).count();
        assert_eq!(covered as f64 >= 0.8 * seeds as f64, is_supported, "{covered}");
    }
    let text = hustings("simulate chang-roberts -n 1 --trials 100 --fault reorder=0.03").out;
    assert!(text.contains("? marks an interval") && text.contains("up to 3.62% of runs"), "{text}");
}

#[test]
fn runs_that_all_stall_are_inconclusive() {
    let run = hustings("simulate chang-roberts -n 3 --fault loss=1 --property at-most-one-leader");
    assert!(run.code == 3 && !run.out.contains("No run violated"), "{}", run.out);
}

#[test]
fn a_point_of_a_sweep_is_the_same_job_alone_and_its_difference_is_run_for_run() {
    let ring = Algorithm::of::<ChangRoberts>().simulate(30).trials(300);
    let points = ring.sweep("fault.duplicate=0,0.001").unwrap();
    let alone = [ring.clone(), ring.fault(Fault::Duplicate, 0.001)];
    assert_eq!(points[1].messages, alone[1].run().unwrap().messages);
    let [first, second] = alone.map(|simulation| simulation.samples().unwrap());
    let gaps: Vec<_> =
        first.iter().zip(&second).map(|(a, b)| b.messages as f64 - a.messages as f64).collect();
    let mean = gaps.iter().sum::<f64>() / 300.0;
    let error = (gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / 299.0 / 300.0).sqrt();
    let (difference, own) = (points[1].differences["messages"], points[1].messages.ci95.unwrap());
    let [low, high] = difference.ci95.unwrap();
    assert!(
        (difference.mean - mean).abs() < 1e-9 && (high - mean - 1.968 * error).abs() < 1e-3 * error
    );
    assert!(points[0].differences.is_empty() && high - low < own[1] - own[0]);
}

#[test]
fn a_repeated_sweep_makes_a_grid_whose_points_have_the_same_trials() {
    let all = results(
        "simulate beep-feedback -n 9 --trials 20 --sweep f=2,3 --sweep p0=0.25..0.5:0.25",
        0,
    );
    let point = |result: &serde_json::Value| {
        format!("{} {}", result["point"]["f"], result["params"]["p0"]).replace('"', "")
    };
    assert_eq!(Vec::from_iter(all.iter().map(point)), ["2 0.25", "2 0.5", "3 0.25", "3 0.5"]);
    for (flags, words) in [
        ("--sweep g=1,2", "g is not a parameter"),
        ("--sweep f=2,x", "f=x"),
        ("--sweep f=2 --sweep f=3", "given twice"),
        ("--sweep f=2,3 --param f=2", "given twice"),
        ("--sweep fault.crash=0,2", "a count of crash"),
        ("--sweep fault.loss=0,0.1", "does not apply"),
        ("--sweep f=2..200:1 --sweep p0=0..1:0.01", "10000 points"),
    ] {
        hustings(&format!("simulate beep-feedback -n 9 --trials 1e9 {flags}"))
            .is_refused_with(words);
    }
}

#[test]
fn a_timeout_keeps_the_first_trials_and_stops_a_single_long_one() {
    let ring = Algorithm::of::<ChangRoberts>().simulate(20).timeout(Duration::from_millis(300));
    // On a busy machine no trial may finish in time.
    if let Ok(measured) = ring.clone().trials(1_000_000_000).run() {
        let again = ring.timeout(Duration::MAX).trials(measured.trials).assert();
        assert!(measured.partial && measured.messages == again.messages);
    }
    let run = hustings("simulate raft --for 1e12 --trials 1 --timeout 0.1");
    assert!(run.code == 3 && run.err.contains("stopped by --timeout"), "{}", run.err);
    let run = hustings("simulate chang-roberts -n 3,1e7 --trials 1 --max-memory 200MB");
    assert!(
        run.code == 3 && run.out.contains("messages") && run.err.contains("--max-memory"),
        "{}",
        run.err
    );
}

#[test]
fn a_censored_mean_has_no_upper_end_and_no_deviation() {
    use crate::command::results;
    for (job, code, quantity, is_censored) in [
        ("algorithm-p -n 20 --max-steps 110", 3, "messages", true),
        ("algorithm-p -n 20 --max-steps 110", 3, "time", true),
        ("raft --for 1200 --at 1000:crash=leader", 0, "failover", true),
        ("raft --for 1200 --at 1000:crash=leader", 0, "time", false),
        ("raft --for 170", 0, "time", true),
    ] {
        let summary = &results(&format!("simulate {job} --trials 50"), code)[0][quantity];
        let (mean, [low, high]) = (&summary["mean"], [0, 1].map(|end| &summary["ci95"][end]));
        assert!(low.as_f64().unwrap() < mean.as_f64().unwrap(), "{job}: {summary}");
        assert_eq!([high.is_null(), summary["sd"].is_null()], [is_censored; 2], "{job}: {summary}");
    }
}
