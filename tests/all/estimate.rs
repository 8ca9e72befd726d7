//! `hustings estimate`, and the library's.

use crate::command::{hustings, hustings_in, results};
use hustings::models::{AlgorithmP, LeLann};
use hustings::{Algorithm, Growth};
use serde_json::json;
use std::f64::consts::{E, FRAC_1_SQRT_2};

const QUICK: &str = "estimate chang-roberts -n 8,16,32,64,128,256,512,1024 --trials 300";

#[test]
fn the_intervals_of_a_light_estimate_hold_the_papers_coefficients() {
    let expected = [
        ("beep-ring", "time", "n", 2.0 * E),
        ("beep-fixed", "time", "1", 2.0 * E),
        ("beep-fixed", "messages", "1", E + 1.0),
        ("chang-roberts", "messages", "n log n", 1.0),
        ("algorithm-p", "messages", "n log n", FRAC_1_SQRT_2),
        ("algorithm-d", "messages", "n log n", FRAC_1_SQRT_2),
        ("algorithm-d", "time", "n", 2.0),
    ];
    let names = "beep-ring beep-fixed chang-roberts algorithm-p algorithm-d";
    let estimates = results(&format!("estimate {names} --effort 0.08"), 0);
    for (name, cost, growth, coefficient) in expected {
        let fit = &estimates.iter().find(|estimate| estimate["algorithm"] == name).unwrap()[cost];
        assert!(fit["growth"] == growth && fit["decided"] == true, "{name}: {fit}");
        // Half as wide again makes a 95% interval one of three standard errors.
        let [low, high] = [0, 1].map(|end| fit["ci95"][end].as_f64().unwrap());
        assert!((coefficient - low.midpoint(high)).abs() <= 0.75 * (high - low), "{name}: {fit}");
    }
}

#[test]
fn an_expectation_sets_the_exit_code() {
    let code = |flags: &str| hustings(&format!("{QUICK} {flags}")).code;
    assert_eq!(code("--expect 'messages=n log n' --expect 'Time = O(n²)'"), 0);
    assert_eq!(code("--expect 'messages=n log n' --expect time=n^2"), 1);
    assert_eq!(code("--expect 'messages=O(n)'"), 1);
}

#[test]
fn thin_data_are_undecided_and_say_what_would_settle_it() {
    let thin = "estimate algorithm-p -n 10,20,30,40 --trials 5";
    let run = hustings(thin);
    assert_eq!(run.code, 0);
    for words in ["undecided", "Use six or more", "a measurement, not a proof"] {
        assert!(run.out.contains(words), "{}", run.out);
    }
    assert_eq!(hustings(&format!("{thin} --expect 'messages=n log n'")).code, 3);
}

#[test]
fn runs_that_break_a_property_decide_nothing() {
    let fit = &results(&format!("{QUICK} --fault loss=0.001 --expect time=n"), 1)[0]["messages"];
    assert_eq!(fit["decided"], false);
}

#[test]
fn threads_do_not_change_an_estimate() {
    let flags = "beep-sweep algorithm-p --effort 0.01 --format json";
    let json = |threads| hustings(&format!("estimate {flags} --threads {threads}"));
    let alone = json(1);
    assert!(alone.code == 0 && alone.out == json(3).out);
}

#[test]
fn a_saved_result_gives_the_same_estimate_however_windows_saved_it() {
    let folder = tempfile::tempdir().unwrap();
    let direct = hustings(&format!("{QUICK} --format json")).out;
    let saved = hustings(&format!("{} --format json", QUICK.replace("estimate", "simulate"))).out;
    let windows = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.as_bytes(), windows.as_bytes(), &utf16, direct.as_bytes()] {
        std::fs::write(folder.path().join("saved.json"), bytes).unwrap();
        let run = hustings_in(folder.path(), "estimate --from saved.json --format json");
        assert_eq!(run.out, direct, "{}", run.err);
    }
}

#[test]
fn a_file_with_only_the_documented_fields_is_fitted() {
    let folder = tempfile::tempdir().unwrap();
    let cost = |x| json!({ "mean": x, "sd": 0, "min": x, "max": x, "p50": x, "p99": x });
    let result = |n: u64| {
        json!({ "algorithm": "theirs", "n": n, "trials": 9, "seed": 0, "unfinished": 0,
                "violations": 0, "time": cost(3 * n), "messages": cost(n * n + n) })
    };
    let file = json!({ "format": 1, "results": ([5, 10, 50, 100, 500, 1000].map(result)) });
    std::fs::write(folder.path().join("theirs.json"), file.to_string()).unwrap();
    let run = hustings_in(folder.path(), "estimate --from theirs.json");
    assert!(run.out.contains("messages ≈ 1 n^2 + 1 n"), "{}{}", run.out, run.err);
}

#[test]
fn bad_input_is_refused() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let from = |flags: &str| hustings_in(&samples, &format!("estimate --from {flags}"));
    from("simulate-result.json").is_refused_with("too few sizes");
    from("simulate-shard-1.json").is_refused_with("`merge`");
    from("check-result.json").is_refused_with("not a result of simulate");
    from("simulate-result.json --trials 5").is_refused_with("--trials");
    from("check-result.json --html ./check-result.json").is_refused_with("would overwrite");
    from("missing.json").is_refused_with("cannot read");
    hustings("estimate algorithm-p -n 10,100,100,1000").is_refused_with("too few sizes");
    hustings("estimate algorithm-p --ids 1,2,3").is_refused_with("leave them out");
    hustings("estimate algorithm-p --expect messages=n^3").is_refused_with("choose from");
    hustings("estimate algorithm-p --effort nan").is_refused_with("--effort");
    hustings("estimate algorithm-p --effort 0").is_refused_with("--effort");
    hustings("estimate beep-fixed --delay exp:1").is_refused_with("lock step");
}

#[test]
fn few_initiators_make_the_messages_linear() {
    Algorithm::of::<AlgorithmP>().estimate().initiators(2).effort(0.05).assert("messages = n");
}

#[test]
#[should_panic(expected = "is not met: the class is n^2")]
fn a_test_fails_on_a_cost_that_grows_too_fast() {
    let estimation = Algorithm::of::<LeLann>().estimate().effort(0.01);
    assert_eq!(estimation.run().unwrap().messages.unwrap().growth, Growth::Quadratic);
    estimation.assert("messages = O(n log n)");
}

#[test]
fn an_interval_allows_for_the_sizes_between_powers_of_two() {
    let time = &results("estimate hirschberg-sinclair --effort 0.02", 0)[0]["time"];
    assert_eq!(time["ci95"][0], 4.0);
    assert!((5.9..=6.0).contains(&time["ci95"][1].as_f64().unwrap()), "{time}");
}

#[test]
fn estimates_and_surveys_of_format_1_are_still_read_whole() {
    for (name, stored) in [
        ("estimate", include_str!("../samples/estimate-result.json")),
        ("survey", include_str!("../samples/survey-result.json")),
    ] {
        let stored: serde_json::Value = serde_json::from_str(stored).unwrap();
        let file = format!("{}/tests/samples/{name}-result.json", env!("CARGO_MANIFEST_DIR"));
        let mut read = results(&format!("estimate --from '{file}'"), 0).remove(0);
        // That format has no intervals for quantiles, so they are blank.
        for costs in read["costs"].as_array_mut().unwrap() {
            let summaries = costs.as_object_mut().unwrap().values_mut();
            for summary in summaries.filter_map(|value| value.as_object_mut()) {
                summary.retain(|key, value| !(key.ends_with("_ci95") && value.is_null()));
            }
        }
        assert_eq!(read["costs"], stored["results"][0]["costs"], "{name}");
    }
}

#[test]
fn own_costs_and_deviations_are_fitted_and_a_class_can_be_added() {
    let folder = tempfile::tempdir().unwrap();
    let cost =
        |x: f64, sd: f64| json!({ "mean": x, "sd": sd, "min": x, "max": x, "p50": x, "p99": x });
    let result = |power: i32| {
        let n = 2f64.powi(power);
        json!({ "algorithm": "theirs", "n": n as u64, "trials": 100_000, "seed": 0, "unfinished": 0,
                "violations": 0, "time": cost(3.0 * n, 0.0), "messages": cost(n * n, 0.5 * n),
                "costs": { "bits": cost(4.0 * n.sqrt() * n.ln().powf(1.5), 0.0) } })
    };
    let file = json!({ "format": 1, "results": Vec::from_iter((3..=17).map(result)) });
    std::fs::write(folder.path().join("theirs.json"), file.to_string()).unwrap();
    let fit =
        |flags: &str| hustings_in(folder.path(), &format!("estimate --from theirs.json {flags}"));
    let run =
        fit("--class 'sqrt(n) log(n)^1.5' --expect 'bits=√n ln^1.5 n' --expect 'sd(messages)=n'");
    let shown = ["bits ≈ 4 sqrt n ln^1.5 n", "sd(messages) ≈ 0.500 n", "2.000 ± 0.000"];
    assert!(
        run.code == 0 && shown.iter().all(|words| run.out.contains(words)),
        "{}{}",
        run.out,
        run.err
    );
    assert_eq!(fit("--expect 'bits=O(n)'").code, 3);
    fit("--expect bats=n").is_refused_with("did you mean bits?");
    assert_eq!(hustings(&format!("{QUICK} --class n^1.5 --expect 'time=n sqrt(n)'")).code, 1);
}

#[test]
fn a_limit_keeps_the_sizes_that_were_measured() {
    let run = hustings("estimate chang-roberts -n 8,32,128,512,1e7 --trials 5 --max-memory 200MB");
    assert!(
        run.code == 3 && run.out.contains("time ≈ 2 n") && run.err.contains("--max-memory"),
        "{}{}",
        run.out,
        run.err
    );
}

#[test]
fn single_runs_give_the_local_exponent_no_interval() {
    let job = "estimate chang-roberts --trials 1 -n 8,32,128,512,2048 --format json";
    let document: serde_json::Value = serde_json::from_str(&hustings(job).out).unwrap();
    let exponent = &document["results"][0]["messages"]["exponent"];
    assert!(exponent["value"].as_f64() > Some(1.0) && exponent["ci95"].is_null(), "{exponent}");
}
