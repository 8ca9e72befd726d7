//! Flags, limits, formats and the export.

use crate::command::{hustings, hustings_in, results};

#[test]
fn threads_change_no_byte() {
    for job in ["algorithm-p -n 6", "algorithm-p -n 4 --initiators 2 --schedule any"] {
        let on = |threads| hustings(&format!("exact {job} --format json --threads {threads}")).out;
        assert!(on(1).contains("\"states\""));
        assert_eq!(on(1), on(3));
    }
}

#[test]
fn the_text_names_the_scheduler() {
    assert!(hustings("exact algorithm-p -n 3").out.contains("every message takes one pip"));
    let any = hustings("exact Algorithm-P -n 3 --schedule ANY").out;
    assert!(
        ["best", "33/4", "worst", "17/2", "every random choice"]
            .iter()
            .all(|words| any.contains(words)),
        "{any}"
    );
}

#[test]
fn csv_has_a_row_for_each_size() {
    let csv = hustings("exact algorithm-d -n 3..5 --format csv").out;
    assert_eq!(csv.lines().count(), 4);
    assert!(csv.contains("messages_mean,messages_fraction") && csv.contains(",251/12,"), "{csv}");
}

#[test]
fn a_size_out_of_reach_ends_at_its_limit_and_points_to_simulate() {
    let falling = Vec::from_iter((1..=9000).rev().map(|id| id.to_string())).join(",");
    let one_long_run = format!("chang-roberts --ids {falling} --max-memory 30MB");
    let jobs = [
        (one_long_run.as_str(), "--max-memory"),
        ("algorithm-p -n 6 --max-states 1000", "--max-states"),
        ("algorithm-p -n 5 --schedule any --max-states 100", "--max-states"),
        ("algorithm-p -n 10 --timeout 0.05", "--timeout"),
        ("algorithm-p -n 12 --schedule any --max-memory 20MB", "--max-memory"),
        ("beep-sweep -n 1e6 --max-states 100", "--max-states"),
        ("beep-ring -n 28 --timeout 0.05", "--timeout"),
        ("beep-ring -n 1e6", "four billion states"),
        ("chang-roberts -n 1e7", "four billion states"),
    ];
    for (job, words) in jobs {
        let run = hustings(&format!("exact {job}"));
        assert_eq!((run.code, run.out.as_str()), (3, ""), "{job}");
        assert!(run.err.contains(words) && run.err.contains("`simulate "), "{}", run.err);
    }
}

#[test]
fn the_sizes_within_reach_are_still_printed() {
    assert_eq!(results("exact algorithm-p -n 2..9 --max-states 1000", 3).len(), 4);
    let junit = hustings("exact algorithm-p -n 2..9 --max-states 1000 --format junit").out;
    assert!(junit.contains("tests=\"8\"") && junit.contains("errors=\"4\""), "{junit}");
    assert_eq!(results("exact algorithm-p -n 20,4 --max-states 1000", 3)[0]["n"], 4);
    assert!(hustings("exact algorithm-p -n 20 --format junit").out.contains("errors=\"1\""));
}

#[test]
fn what_does_not_apply_is_refused() {
    hustings("exact beep-feedback --param p0=random").is_refused_with("`simulate beep-feedback");
    hustings("exact beep-feedback -n 1e12 --param f=random").is_refused_with("`simulate ");
    hustings("exact beep-ring --schedule any").is_refused_with("lock step");
    hustings("exact beep-ring --ids 1,2").is_refused_with("no identities");
    hustings("exact algorithm-p -n 4 --ids 1,2").is_refused_with("leave out -n");
    hustings("exact algorithm-p -n 9,2 --initiators 3").is_refused_with("out of range for n = 2");
    hustings("exact algorithm-p -n 2,3 --export p.drn").is_refused_with("one size");
    hustings("exact algorithm-p -n 12 --export no/such/p.drn").is_refused_with("cannot write");
}

#[test]
fn the_export_has_the_layout_that_storm_reads() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(hustings_in(folder.path(), "exact beep-fixed -n 2 --export 'a b.drn'").code, 0);
    let wanted = "\
@type: DTMC\n@parameters\n\n@reward_models\ntime messages bits\n@nr_states\n7\n@nr_choices\n7\n@model
state 0 [0, 0, 0] init\n\taction 0 [0, 0, 0]\n\t\t1 : 1
state 1 [0, 0, 0]\n\taction 0 [0, 0, 0]\n\t\t3 : 1/2\n\t\t4 : 1/4\n\t\t5 : 1/4
state 2 [0, 0, 0] done finished\n\taction 0 [0, 0, 0]\n\t\t2 : 1
state 3 [0, 0, 0]\n\taction 0 [2, 2, 2]\n\t\t2 : 1
state 4 [0, 0, 0]\n\taction 0 [2, 0, 0]\n\t\t1 : 1
state 5 [0, 0, 0]\n\taction 0 [2, 2, 2]\n\t\t1 : 1
state 6 [0, 0, 0] done finished stalled cut_off violates_at_most_one_leader violates_one_leader_at_end
\taction 0 [0, 0, 0]\n\t\t6 : 1\n";
    assert_eq!(std::fs::read_to_string(folder.path().join("a b.drn")).unwrap(), wanted);
}

#[test]
fn a_job_that_is_out_of_reach_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let run = hustings_in(folder.path(), "exact algorithm-p -n 5 --max-states 99 --export p.drn");
    assert_eq!((run.code, folder.path().read_dir().unwrap().count()), (3, 0));
}

#[test]
fn a_sweep_gives_each_points_own_answer() {
    let job = "exact beep-fixed -n 2 --sweep fault.missed-beep=0,1/10";
    let points = crate::command::results(job, 0);
    assert_eq!(points[0]["violated"], serde_json::json!([]));
    assert_eq!(points[1]["point"]["fault.missed-beep"], "1/10");
    assert_eq!(points[1]["violated"][0]["fraction"], "38/365");
    assert!(crate::command::hustings(job).out.contains("38/365"));
    crate::command::hustings(&format!("{job} --export all.drn")).is_refused_with("a single model");
}
