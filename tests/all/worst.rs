//! The search for worst cases, against `exact` and against the published ones.

use crate::command::{hustings, hustings_in, results};
use hustings::models::*;
use hustings::{Algorithm, Delay, Shape};
use serde_json::Value;

#[test]
fn it_finds_the_published_worst_cases() {
    let found = results("worst chang-roberts algorithm-p -n 100 --effort 0.01", 0);
    for result in found {
        assert!(
            result["cost"] == "messages"
                && result["value"] == 5150
                && result["exhaustive"] == false
        );
    }
    let d = Algorithm::of::<AlgorithmD>();
    let worst = d.worst(30).effort(0.02).run().unwrap();
    assert_eq!(worst.value, 316);
    assert_eq!(d.simulate(30).ids(worst.ids.unwrap()).trials(1).assert().messages.max, 316.0);
}

#[test]
fn where_it_tries_every_run_it_equals_exact() {
    let (p, gallager) = (Algorithm::of::<AlgorithmP>(), Algorithm::of::<Gallager>());
    let cases = [
        (p.worst(4), p.exact(4)),
        (p.worst(4).initiators(1), p.exact(4).initiators(1)),
        (p.worst(3).unoriented(), p.exact(3).unoriented()),
        (p.worst(4).ids([2, 4, 1, 3]), p.exact(4).ids([2, 4, 1, 3])),
        (gallager.worst(4).graph(Shape::All), gallager.exact(4).graph(Shape::All)),
    ];
    for (worst, exact) in cases {
        let exact = exact.run().unwrap();
        for (name, cost) in
            [("time", &exact.time), ("messages", &exact.messages), ("bits", &exact.costs["bits"])]
        {
            let found = worst.clone().cost(name).run().unwrap();
            assert_eq!((found.exhaustive, Some(found.value as u64)), (true, cost.max), "{found}");
        }
    }
}

#[test]
fn with_too_little_effort_to_try_every_run_it_still_equals_exact() {
    let rings = [
        Algorithm::of::<AlgorithmD>(),
        Algorithm::of::<HighamPrzytycka>(),
        Algorithm::of::<HirschbergSinclair>(),
        Algorithm::of::<Peterson>(),
    ];
    for ring in rings {
        let (found, exact) =
            (ring.worst(7).effort(0.002).run().unwrap(), ring.exact(7).run().unwrap());
        assert_eq!(
            (found.exhaustive, Some(found.value as u64)),
            (false, exact.messages.max),
            "{found}"
        );
    }
}

#[test]
fn delays_reach_the_worst_of_any_scheduler() {
    let echo = Algorithm::of::<EchoExtinction>();
    let (unit, any) = (echo.exact(3).run().unwrap(), echo.exact(3).run_any_schedule().unwrap());
    assert!(unit.messages.max < any.max);
    let found = echo.worst(3).delay(Delay::Uniform(1, 20)).effort(0.01).run().unwrap();
    assert_eq!(Some(found.value as u64), any.max);
}

#[test]
fn threads_do_not_change_what_is_found() {
    let search = Algorithm::of::<HighamPrzytycka>().worst(20).effort(0.003);
    assert_eq!(search.clone().threads(1).run().unwrap(), search.threads(3).run().unwrap());
}

#[test]
fn the_saved_run_is_replayed_with_the_same_messages() {
    let folder = tempfile::tempdir().unwrap();
    for job in [
        "algorithm-p -n 9 --initiators 3 --unoriented",
        "gallager -n 5 --delay 1..4",
        "franklin -n 6 --cost time",
    ] {
        let run = hustings_in(
            folder.path(),
            &format!("worst {job} --effort 0.001 --traces . --format json"),
        );
        let found = &serde_json::from_str::<Value>(&run.out).expect(&run.err)["results"][0];
        let replayed =
            hustings_in(folder.path(), &format!("replay {}", found["trace"].as_str().unwrap()));
        let messages =
            format!("has {} messages", found["run"]["messages"]["max"].as_f64().unwrap());
        assert!(replayed.code == 0 && replayed.out.contains(&messages), "{job}: {}", replayed.out);
    }
}

#[test]
fn a_run_without_end_or_with_a_violation_ends_the_search() {
    let endless = &results("worst itai-rodeh -n 3 --max-steps 500", 3)[0];
    assert!(endless["unfinished"] == true && endless["exhaustive"] == false);
    let broken = &results("worst flood-max -n 5 --graph line --param diameter=1", 1)[0];
    assert_eq!(broken["violated"][0], "at-most-one-leader");
}

#[test]
fn the_growth_of_worst_cases_is_fitted() {
    let fit = &results("estimate chang-roberts --worst -n 4,8,16,32,64,128 --effort 0.01", 0)[0];
    let text = hustings("estimate franklin --worst -n 3,4,5,6 --effort 0.001").out;
    assert!(text.contains("worst messages found") && !text.contains("trials"), "{text}");
    assert!(fit["messages"]["growth"] == "n^2" && fit["messages"]["decided"] == true, "{fit}");
    assert!((fit["messages"]["coefficient"].as_f64().unwrap() - 0.5).abs() < 0.01);
}

#[test]
fn simulate_names_the_ring_of_its_most_expensive_trial() {
    let runs = &results("simulate chang-roberts -n 12 --trials 50", 0)[0];
    let trial = &results(
        &format!("simulate chang-roberts -n 12 --trial {}", runs["most_messages_trial"]),
        0,
    )[0];
    assert_eq!(trial["messages"]["max"], runs["messages"]["max"]);
    let ids: Vec<u32> = serde_json::from_value(trial["arrangement"]["ids"].clone()).unwrap();
    let again = Algorithm::of::<ChangRoberts>().simulate(12).ids(ids).trials(1).assert();
    assert_eq!(again.messages.max, runs["messages"]["max"]);
}

#[test]
fn identities_are_read_from_a_file_as_people_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let run = |text: &str, more: &str| {
        std::fs::write(folder.path().join("ring.txt"), text).unwrap();
        hustings_in(folder.path(), &format!("exact chang-roberts --ids ring.txt {more}"))
    };
    let expected = hustings("exact chang-roberts --ids 3,7,1,5").out;
    for text in [
        "3,7,1,5",
        "3 7\t1 5\n",
        "\u{feff}id\r\n3\r\n7\r\n1\r\n5\r\n\r\n",
        "[3, 7,\n 1, 5]",
        "# a ring\n\"3\";\"7\";\"1\";\"5\";",
    ] {
        assert_eq!(run(text, "").out, expected, "{text:?}");
    }
    run("seat,id\n0,3\n1,7\n", "").is_refused_with("several columns");
    run("3\n7\nx\n", "").is_refused_with("line 3");
    run("", "").is_refused_with("no identities");
    run("3,7", "--html ring.txt").is_refused_with("would overwrite");
    hustings("exact chang-roberts --ids missing.txt").is_refused_with("cannot read missing.txt");
}

#[test]
fn bad_input_is_refused() {
    hustings("worst beep-fixed").is_refused_with("exact");
    hustings("worst franklin --cost mesages").is_refused_with("did you mean messages");
    hustings("worst franklin --delay exp:1").is_refused_with("upper bound");
    hustings("worst franklin -n 2000 --traces /nonexistent").is_refused_with("at most 1000 nodes");
    hustings("estimate franklin --worst --fault loss=0.1")
        .is_refused_with("does not support faults");
}
