//! `hustings reproduce`, with few runs.

use crate::command::{hustings, hustings_in};
use hustings::models::BeepRing;
use serde_json::Value;

/// The series of a paper, its page, and its other tables. Few runs may leave a growth rate
/// undecided, but no more.
fn series(arguments: &str) -> (Vec<Value>, String, Value) {
    let folder = tempfile::tempdir().unwrap();
    let run =
        hustings_in(folder.path(), &format!("reproduce {arguments} --format json --html p.html"));
    assert!(matches!(run.code, 0 | 3), "{}{}", run.out, run.err);
    let document: Value = serde_json::from_str(&run.out).unwrap();
    let results = document["results"].as_array().unwrap().iter();
    let page = std::fs::read_to_string(folder.path().join("p.html")).unwrap();
    (
        results.filter(|result| result["figures"].is_array()).cloned().collect(),
        page,
        document["papers"][0].clone(),
    )
}

/// The `field` of each entry of a list whose `key` has this value.
fn having<'a>(list: &'a Value, key: &str, value: &str, field: &str) -> Vec<&'a str> {
    let entries = list.as_array().unwrap().iter().filter(|entry| entry[key] == value);
    entries.map(|entry| entry[field].as_str().unwrap()).collect()
}

/// Every item that is left out says why.
fn assert_is_accounted_for(paper: &Value, items: usize) {
    assert_eq!(paper["contents"].as_array().unwrap().len(), items);
    let proved = having(&paper["contents"], "status", "proved", "exhibit");
    assert!(proved.iter().all(|exhibit| exhibit.starts_with("Theorem")), "{proved:?}");
    assert!(
        having(&paper["contents"], "status", "left-out", "left_out")
            .iter()
            .all(|reason| reason.len() > 9)
    );
}

const MANUAL: &str = include_str!("../../docs/papers.md");

/// The manual's table has each item that differs, and no other that these runs have decided.
fn assert_the_manual_lists_what_differs(paper: &Value) {
    for item in paper["contents"].as_array().unwrap() {
        let [name, exhibit] =
            [&paper["paper"], &item["exhibit"]].map(|word| word.as_str().unwrap());
        let is_listed = MANUAL.contains(&format!("| `{name}` | {exhibit} |"));
        assert!(
            item["status"] == "undecided" || is_listed == (item["status"] == "differing"),
            "{item}"
        );
    }
}

#[test]
fn xu_and_jeavons_beeps_agree_and_their_times_are_a_round_too_long() {
    let (series, page, paper) = series("Xu_Jeavons --trials 100");
    assert_is_accounted_for(&paper, 20);
    assert_the_manual_lists_what_differs(&paper);
    assert_eq!(having(&paper["deviations"], "agreement", "agrees", "exhibit").len(), 18);
    assert_eq!(having(&paper["claims"], "agreement", "explained", "quantity"), ["the same, n = 2"]);
    let itai_rodeh = &paper["anonymous"][0];
    assert!(itai_rodeh["messages"]["rise"].as_f64() > Some(1.3), "{itai_rodeh}");
    assert!(itai_rodeh["bits_per_message"][1].as_f64() > Some(20.0), "{itai_rodeh}");
    assert_eq!(series.len(), 8 + 18);
    for column in &series {
        let is_solved = column["figures"][0]["exact"].is_number();
        assert_eq!(is_solved, !column["params"].to_string().contains("random"));
        assert_eq!(column["figures"].as_array().unwrap().len(), 20);
        if column["quantity"] == "per-node" {
            assert!(column["agreement"] == "agrees" || column["agreement"] == "partly", "{column}");
        } else if column["exhibit"] == "Table 6" && is_solved {
            assert_eq!(column["agreement"], "extra-round", "{column}");
        }
    }
    for (exhibit, sizes, words) in [
        ("Figure 4c", &[10, 20][..], "10 and 20"),
        ("Figure 4d", &[10], "10"),
        ("Figure 5d", &[10, 20, 30], "10, 20 and 30"),
    ] {
        assert!(MANUAL.contains(&format!("{exhibit} fails at n = {words}.")), "{exhibit}");
        let bound = series.iter().find(|entry| entry["exhibit"] == exhibit).unwrap();
        let failed = bound["figures"].as_array().unwrap().iter();
        let failed = failed.filter(|row| row["agreement"] == "differs").map(|row| &row["n"]);
        assert!(bound["agreement"] == "partly" && failed.eq(sizes), "{bound}");
    }
    assert!(page.contains("at n = 10 and 20") && page.contains("the theorem itself is proved"));
    let first = &series[8]["figures"][0];
    assert!(first["published"] == 12.84 && first["published_sd"] == 5.13);
    assert!((first["exact"].as_f64().unwrap() - 10.994_181_457_7).abs() < 1e-9);
    let ring = hustings::Algorithm::beeping::<BeepRing>().exact(10).run().unwrap();
    for (column, solved) in series.iter().zip([ring.time.mean, ring.messages.mean / 10.0]) {
        assert!((column["figures"][0]["exact"].as_f64().unwrap() - solved).abs() < 1e-9);
    }
    let excess = page.split_once("means lie ").unwrap().1.split(' ');
    let [excess, error] = [0, 2].map(|at| excess.clone().nth(at).unwrap().parse::<f64>().unwrap());
    assert!((excess - 2.0).abs() < 3.0 * error && error < 0.1, "{excess} ± {error}");
    assert_eq!(crate::pages::plots(&page), 13);
}

#[test]
fn runs_too_few_to_disagree_decide_nothing() {
    let (series, page, paper) = series("lavault --trials 10");
    assert_is_accounted_for(&paper, 21);
    assert_the_manual_lists_what_differs(&paper);
    assert_eq!(having(&paper["claims"], "agreement", "explained", "exhibit").len(), 7);
    assert_eq!(having(&paper["claims"], "agreement", "agrees", "exhibit").len(), 15);
    assert_eq!(having(&paper["rings"], "agreement", "agrees", "ring").len(), 8);
    for (algorithm, most) in
        [("chang-roberts", 512 * 513 / 2 + 512), ("algorithm-d", 512 * 512 / 4)]
    {
        let row =
            paper["rings"].as_array().unwrap().iter().find(|ring| ring["algorithm"] == algorithm);
        assert!(row.unwrap()["most"].as_f64() >= Some(f64::from(most)), "{row:?}");
    }
    let agreements: Vec<_> =
        series.iter().map(|entry| entry["agreement"].as_str().unwrap()).collect();
    assert_eq!(agreements, ["undecided", "undecided", "undecided", "untested"]);
    assert_eq!(series[0]["figures"][0]["published"], 4733.2);
    // The smallest ring is solved exactly, which takes no runs.
    assert_eq!(series[1]["figures"][0]["agreement"], "agrees");
    assert_eq!(crate::pages::plots(&page), 2);
}

#[test]
fn bad_input_is_refused() {
    hustings("reproduce lavalt").is_refused_with("did you mean lavault?");
    hustings("reproduce --trials 1").is_refused_with("--trials");
}
