//! Distributions, a model's own costs, floating point and witnesses.

use super::assert_near;
use crate::command::{hustings, hustings_in, results};
use hustings::models::{AlgorithmP, BeepFixed, LeaderAsync, LeaderSync};
use hustings::{Algorithm, ExactCost};
use serde_json::{Value, json};

fn law(cost: &ExactCost) -> Vec<(u64, &str)> {
    cost.distribution
        .iter()
        .flatten()
        .map(|mass| (mass.value, mass.fraction.as_deref().unwrap()))
        .collect()
}

#[test]
fn algorithm_p_sends_8_messages_three_times_in_four() {
    let costs = |n| Algorithm::of::<AlgorithmP>().exact(n).distribution().run().unwrap();
    assert_eq!(law(&costs(3).messages), [(8, "3/4"), (9, "1/4")]);
    assert_eq!([0.75, 0.76].map(|level| costs(3).messages.quantile(level)), [Some(8), Some(9)]);
    assert_eq!(
        [3, 4, 5].map(|n| costs(n).messages.variance_fraction.unwrap()),
        ["3/16", "23/36", "3047/2304"]
    );
    // Five or six identities of two bits, and a tag of one bit on each message.
    assert_eq!(law(&costs(3).costs["bits"]), [(18, "3/4"), (21, "1/4")]);
}

#[test]
fn prisms_variants_take_the_rounds_that_prism_finds() {
    let sync =
        |n| Algorithm::of::<LeaderSync>().param("k", 2).exact(n).distribution().run().unwrap();
    assert_eq!(
        [3, 4, 5].map(|n| sync(n).costs["rounds"].fraction.clone().unwrap()),
        ["4/3", "2", "16/5"]
    );
    let rounds = sync(4).costs["rounds"].distribution.clone().unwrap();
    assert_eq!(
        (rounds[1].value, rounds[1].at_most_fraction.as_deref(), rounds[1].tail),
        (2, Some("3/4"), 0.25)
    );
    // 2^-40 is the first power of two under 1e-12.
    assert_eq!(rounds.len(), 40);
    for (n, mean) in [(3, "10/3"), (4, "30/7")] {
        let exact = Algorithm::of::<LeaderAsync>().exact(n);
        let (unit, any) = (exact.run().unwrap(), exact.run_any_schedule().unwrap());
        let (unit, any) = (&unit.costs["rounds"], &any.costs["rounds"]);
        assert_eq!(
            [&unit.fraction, &any.best_fraction, &any.worst_fraction].map(Option::as_deref),
            [Some(mean); 3]
        );
    }
    Algorithm::of::<LeaderSync>().check(1..=4).assert_holds();
    Algorithm::of::<LeaderAsync>().check(1..=5).assert_holds();
}

#[test]
fn a_distribution_has_the_mean_and_the_deviation_that_are_solved_for() {
    for job in [
        "beep-fixed -n 10",
        "beep-fixed -n 1e12",
        "beep-feedback -n 20",
        "beep-ring -n 4",
        "fokkink-pang -n 3",
    ] {
        let result = &results(&format!("exact {job} --distribution"), 0)[0];
        for cost in [&result["time"], &result["messages"], &result["costs"]["bits"]] {
            let number = |value: &Value| value.as_f64().unwrap();
            let masses = cost["distribution"].as_array().unwrap();
            let sum = |of: &dyn Fn(f64) -> f64| {
                masses
                    .iter()
                    .map(|mass| number(&mass["probability"]) * of(number(&mass["value"])))
                    .sum::<f64>()
            };
            let (mean, sd) = (number(&cost["mean"]), number(&cost["sd"]));
            assert_near(sum(&|value| value), mean, mean * 1e-9);
            assert_near(sum(&|value| (value - mean).powi(2)).sqrt(), sd, sd * 1e-7);
            assert!(number(&masses[masses.len() - 1]["tail"]) < 1.01e-12, "{job}");
        }
    }
}

#[test]
fn a_distribution_that_is_too_long_leaves_the_other_figures() {
    let result = &results("exact beep-fixed -n 100 --distribution --max-states 2000", 3)[0];
    assert!(
        result["time"]["distribution"].is_array() && result["messages"]["distribution"].is_null()
    );
    assert_near(result["messages"]["mean"].as_f64().unwrap(), 3.70467904, 1e-8);
}

#[test]
fn floating_point_keeps_within_its_bound() {
    let exacts = [
        Algorithm::of::<LeaderAsync>().exact(5),
        Algorithm::of::<AlgorithmP>().exact(5),
        Algorithm::beeping::<BeepFixed>().exact(50),
    ];
    for exact in exacts {
        let (truth, rounded) =
            (exact.run().unwrap().messages, exact.float().run().unwrap().messages);
        assert!(truth.fraction.is_some() && rounded.fraction.is_none());
        assert!((1e-17..1e-9).contains(&rounded.error.unwrap()), "{rounded:?}");
        assert_near(rounded.mean, truth.mean, rounded.error.unwrap());
    }
}

#[test]
fn witnesses_name_the_cheapest_and_the_dearest_ring_and_replay() {
    let folder = tempfile::tempdir().unwrap();
    let jobs = [
        ("chang-roberts -n 5", Some(14), Some(20)),
        ("algorithm-p -n 4 --schedule any", Some(11), Some(14)),
        ("algorithm-d -n 4 --initiators 2", Some(16), Some(17)),
        ("probabilistic-franklin -n 2", Some(10), None),
        ("beep-ring -n 3", Some(6), None),
    ];
    for (job, least, most) in jobs {
        let run = hustings_in(folder.path(), &format!("exact {job} --witness runs --format json"));
        let witnesses =
            &serde_json::from_str::<Value>(&run.out).expect(&run.err)["results"][0]["witnesses"];
        for (extreme, messages) in [("cheapest", least), ("dearest", most)] {
            assert_eq!(witnesses[extreme]["messages"], json!(messages), "{job}");
            if let (Some(trace), Some(messages)) = (witnesses[extreme]["trace"].as_str(), messages)
            {
                let replay = hustings_in(folder.path(), &format!("replay '{trace}'"));
                assert!(
                    replay.code == 0 && replay.out.contains(&format!("has {messages} messages")),
                    "{job}: {}",
                    replay.out
                );
            }
        }
        if job.starts_with("chang") {
            assert_eq!(witnesses["dearest"]["ids"], json!([5, 4, 3, 2, 1]));
        }
    }
}

#[test]
fn csv_has_a_row_for_each_value() {
    let csv = hustings("exact algorithm-p -n 3 --distribution --format csv").out;
    assert!(csv.contains("algorithm-p,3,messages,9,0.25,1/4,1.0,1,0.0"), "{csv}");
}
