//! `--shard` and `merge`.

use crate::command::{Run, hustings, hustings_in};
use serde_json::{Value, json};
use std::path::Path;
use tempfile::TempDir;

const SIMULATION: &str = "simulate algorithm-p beep-sweep -n 5,20 --trials 30";
const CHECK: &str = "check algorithm-p -n 4 --fault duplicate";

/// A folder with the files `1.json` and onwards.
struct Shards(TempDir);

impl Shards {
    fn of(job: &str, count: u32) -> Self {
        let shards = Self(tempfile::tempdir().unwrap());
        (1..=count).for_each(|index| shards.redo(index, job, count));
        shards
    }

    fn redo(&self, index: u32, job: &str, count: u32) {
        let run = self.run(&format!("{job} --shard {index}/{count} --format json"));
        assert_ne!(run.code, 2, "{}", run.err);
        self.write(index, run.out);
    }

    fn run(&self, arguments: &str) -> Run {
        hustings_in(self.0.path(), arguments)
    }

    fn read(&self, index: u32) -> String {
        std::fs::read_to_string(self.0.path().join(format!("{index}.json"))).unwrap()
    }

    fn write(&self, index: u32, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(format!("{index}.json")), bytes).unwrap();
    }

    #[track_caller]
    fn assert_merge_to(&self, job: &str, format: &str) -> i32 {
        let merged = self.run(&format!("merge . --format {format}"));
        let whole = self.run(&format!("{job} --format {format}"));
        assert_eq!((merged.code, merged.out), (whole.code, whole.out), "{job}\n{}", merged.err);
        merged.code
    }
}

#[test]
fn merged_simulations_are_the_unsharded_run_byte_for_byte() {
    for (job, count, code) in [
        (SIMULATION, 1, 0),
        (SIMULATION, 4, 0),
        ("simulate chang-roberts beep-ring -n 1,9 --trials 3", 5, 0),
        ("simulate algorithm-d -n 30 --delay exp:2.5 --initiators 3 --trials 40 --seed 9", 3, 0),
        ("simulate beep-feedback -n 1e12 --param p0=random --trials 50", 3, 0),
        ("simulate algorithm-p -n 3", 2, 0),
        ("simulate algorithm-p -n 4,9 --trials 30 --sweep fault.loss=0,0.1 --distribution", 3, 1),
        (
            "simulate raft --for 2000 --trials 9 --fault restart=1e-3:99 --sweep prevote=on,off",
            4,
            0,
        ),
        ("simulate algorithm-p -n 6 --fault duplicate=0.02 --fault loss=0.01 --trials 99", 7, 1),
        ("simulate beep-fixed -n 10 --max-steps 12 --trials 60", 4, 3),
    ] {
        assert_eq!(Shards::of(job, count).assert_merge_to(job, "json"), code, "{job}");
    }
}

#[test]
fn merged_checks_are_the_unsharded_run_byte_for_byte() {
    for (job, count, code) in [
        ("check algorithm-d -n 1..3", 1, 0),
        ("check chang-roberts algorithm-p beep-fixed -n 1..4", 3, 0),
        ("check algorithm-d -n 3 --initiators 2 --no-reduce", 4, 0),
        ("check chang-roberts --ids 3,1,2", 3, 0),
        ("check algorithm-p -n 2..4 --fault duplicate --traces traces", 5, 1),
        ("check chang-roberts -n 4 --fault loss --engine stateright", 3, 1),
        ("check beep-ring -n 3 --fault missed-beep", 2, 1),
        ("check chang-roberts -n 6 --max-states 1000", 4, 3),
    ] {
        assert_eq!(Shards::of(job, count).assert_merge_to(job, "json"), code, "{job}");
    }
}

#[test]
fn a_merge_prints_what_the_unsharded_run_does_in_every_format() {
    for job in ["simulate algorithm-p -n 6 --fault duplicate=0.1 --trials 50", CHECK] {
        let shards = Shards::of(job, 3);
        for format in ["text", "csv", "junit"] {
            assert_eq!(shards.assert_merge_to(job, format), 1);
        }
    }
}

#[test]
fn shards_may_come_in_any_order() {
    let shards = Shards::of(CHECK, 3);
    assert_eq!(shards.run("merge 3.json 1.json 2.json").out, shards.run(CHECK).out);
}

#[test]
fn a_missing_or_repeated_shard_is_named() {
    for job in [SIMULATION, CHECK] {
        let shards = Shards::of(job, 5);
        let refuses =
            |files: &str, words| shards.run(&format!("merge {files}")).is_refused_with(words);
        refuses("1.json 2.json 4.json 5.json", "shard 3/5 is missing");
        refuses("2.json", "4 shards of 5 are missing: 1,3-5;");
        refuses(". 2.json", "shard 2/5 is repeated, as ./2.json and 2.json");
        refuses("1.json 6.json", "cannot read 6.json");
    }
}

#[test]
fn a_shard_that_is_cut_short_is_named() {
    let shards = Shards::of(SIMULATION, 2);
    let text = shards.read(2);
    for length in [0, 1, text.rfind('.').unwrap() + 1, text.len() / 2, text.len() - 2] {
        shards.write(2, &text[..length]);
        shards.run("merge 1.json 2.json").is_refused_with("2.json is cut short");
    }
}

#[test]
fn the_setting_in_which_shards_differ_is_named_although_only_one_records_it() {
    for (job, flag, words) in [
        ("simulate raft -n 3 --trials 4", "--for 500", "it has 500 for duration, not the default"),
        ("simulate raft -n 3 --trials 4", "--dead 1", "it has [1] for dead, not the default"),
        ("simulate raft -n 3 --trials 4 --cut 0-1", "--drift 1%", "0.01 for drift"),
        ("check chang-roberts -n 3", "--max-depth 99", "99 for max-depth"),
    ] {
        let shards = Shards::of(job, 2);
        shards.redo(2, &format!("{job} {flag}"), 2);
        shards.run("merge 1.json 2.json").is_refused_with(words);
    }
}

#[test]
fn a_shard_of_another_job_seed_or_version_is_named() {
    let shards = Shards::of(SIMULATION, 2);
    let refuses = |words: &str| shards.run("merge 1.json 2.json").is_refused_with(words);
    shards.write(2, shards.read(2).replace(env!("CARGO_PKG_VERSION"), "0.0.7"));
    refuses("2.json is from a different version than 1.json");
    for (job, count, words) in [
        (format!("{SIMULATION} --seed 2"), 2, "2.json is from a different seed than 1.json"),
        (format!("{SIMULATION} --fault crash=0.5"), 2, "{crash: 0.5} for faults"),
        (SIMULATION.replace("30", "31"), 2, "{count: 31} for trials"),
        (SIMULATION.replace("20", "21"), 2, "21 for n, not 20"),
        (SIMULATION.replace("sweep", "fixed"), 2, "\"beep-fixed\" for algorithm"),
        (SIMULATION.replace("5,20", "5"), 2, "2 for number of results"),
        (SIMULATION.to_owned(), 3, "3 for number of shards"),
        (
            CHECK.to_owned(),
            2,
            "2.json is from a different job than 1.json: it has check for command",
        ),
    ] {
        shards.redo(2, &job, count);
        refuses(words);
    }
    shards.redo(1, &format!("{CHECK} --property terminates"), 2);
    refuses("for properties");
}

#[test]
fn shards_of_two_builds_are_refused() {
    let shards = Shards::of(CHECK, 2);
    assert_eq!(shards.run("merge .").err, "");
    shards.run("merge . --html 2.json").is_refused_with("which is a shard");
    let mut program = std::fs::read(env!("CARGO_BIN_EXE_hustings")).unwrap();
    program.push(0);
    let rebuilt = shards.0.path().join("rebuilt.exe");
    std::fs::copy(env!("CARGO_BIN_EXE_hustings"), &rebuilt).unwrap();
    std::fs::write(&rebuilt, program).unwrap();
    let run = |arguments: &str| loop {
        match std::process::Command::new(&rebuilt)
            .args(arguments.split(' '))
            .current_dir(&shards.0)
            .output()
        {
            // Another test's child may have inherited the file while it was open.
            Err(why) if why.kind() == std::io::ErrorKind::ExecutableFileBusy => {}
            output => break output.unwrap(),
        }
    };
    assert!(String::from_utf8(run("merge .").stderr).unwrap().contains("another build"));
    shards.write(2, run(&format!("{CHECK} --shard 2/2 --format json")).stdout);
    shards.run("merge .").is_refused_with("2.json is from another build");

    let mut unmarked: Value = serde_json::from_str(&shards.read(2)).unwrap();
    unmarked.as_object_mut().unwrap().remove("build");
    shards.write(2, unmarked.to_string());
    assert_eq!(shards.assert_merge_to(CHECK, "json"), 1);
    assert!(shards.run("merge .").err.contains("another build made these shards"));
}

#[test]
fn what_is_no_shard_is_refused() {
    let shards = Shards::of(SIMULATION, 0);
    shards.run("merge .").is_refused_with("has no .json file");
    for (command, words) in [
        (format!("{SIMULATION} --format json"), "1.json is not a shard; leave it out"),
        (format!("{SIMULATION} --shard 1/1"), "--format json"),
        ("exact beep-fixed -n 2 --format json".to_owned(), "is a result of exact"),
    ] {
        shards.write(1, hustings(&command).out);
        shards.run("merge 1.json").is_refused_with(words);
    }
}

#[test]
fn a_wrong_shard_flag_is_refused() {
    for (shard, words) in [("0/4", "from 1"), ("5/4", "to 4/4"), ("3", "I/K"), ("1/0", "1 or more")]
    {
        hustings(&format!("{SIMULATION} --shard {shard}")).is_refused_with(words);
    }
}

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, child)| (i.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    let all = below.into_iter().flat_map(|(key, child)| pointers(child, &format!("{at}/{key}")));
    all.chain([at.to_owned()]).collect()
}

#[test]
fn no_edit_of_a_shard_goes_unnoticed() {
    for job in [
        "simulate algorithm-p -n 3 --fault duplicate=0.3 --trials 20",
        "check beep-fixed -n 2 --fault missed-beep --property at-most-one-leader",
    ] {
        let shards = Shards::of(job, 2);
        let sound: Value = serde_json::from_str(&shards.read(1)).unwrap();
        let values = [json!(4_000_000_000u64), json!("7:7"), json!([-1])];
        for (pointer, value) in pointers(&sound, "").iter().zip(values.iter().cycle()) {
            let mut edited = sound.clone();
            *edited.pointer_mut(pointer).unwrap() = value.clone();
            shards.write(1, edited.to_string());
            shards.run("merge 1.json 2.json").is_refused_with("1.json");
        }
    }
}

#[test]
fn shards_that_other_systems_saved_again_are_read() {
    let shards = Shards::of(SIMULATION, 4);
    let windows = |index| format!("\u{feff}{}", shards.read(index).replace('\n', "\r\n"));
    shards.write(1, windows(1));
    shards.write(2, windows(2).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    shards.write(3, windows(3).encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let mut sorted: Value = serde_json::from_str(&shards.read(4).replace(".0,", ",")).unwrap();
    sorted.sort_all_objects();
    shards.write(4, sorted.to_string());
    assert_eq!(shards.assert_merge_to(SIMULATION, "json"), 0);
}

/// Later releases may add fields, but must keep these.
#[track_caller]
fn assert_keeps(new: &Value, stored: &Value) {
    for pointer in pointers(stored, "") {
        let old = stored.pointer(&pointer).filter(|value| !value.is_object() && !value.is_array());
        assert!(old.is_none() || new.pointer(&pointer) == old, "{pointer} is no longer {old:?}");
    }
}

#[test]
fn stored_shards_still_merge_to_the_stored_results() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let results = |text: &str| serde_json::from_str::<Value>(text).unwrap()["results"].take();
    for command in ["check", "simulate"] {
        let files = format!("{command}-shard-1.json {command}-shard-2.json");
        let merged = hustings_in(&samples, &format!("merge {files} --format json"));
        assert_eq!(merged.code, 1, "{}", merged.err);
        let stored = std::fs::read_to_string(samples.join(format!("{command}-result.json")));
        assert_keeps(&results(&merged.out), &results(&stored.unwrap()));
    }
}

#[test]
fn shards_of_a_sweep_of_long_runs_stay_readable() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let job =
        "simulate raft -n 3 --for 900 --at 500:crash=leader --trials 4 --sweep prevote=off,on";
    let merged = hustings_in(&samples, "merge simulate-sweep-shard.json --format json");
    let merged: Value = serde_json::from_str(&merged.out).unwrap();
    // The shard is older than these fields.
    let mut today = crate::command::results(job, 0);
    for result in today.iter_mut().filter_map(Value::as_object_mut) {
        result.retain(|field, _| !["unit", "most_messages_trial"].contains(&field.as_str()));
    }
    assert_eq!(merged["results"], json!(today));
}

#[test]
fn a_swept_check_merges_with_its_points() {
    let job = "check algorithm-p -n 4 --sweep fault.duplicate=0,1";
    assert_eq!(Shards::of(job, 2).assert_merge_to(job, "json"), 1);
}

#[test]
fn merge_takes_the_expectation_of_a_check() {
    let shards = Shards::of("check raft -n 3 --fault restart --param terms=1", 2);
    let codes = ["holds", "bounded"]
        .map(|expected| shards.run(&format!("merge . --expect {expected}")).code);
    assert_eq!(codes, [3, 0]);
    Shards::of(SIMULATION, 1).run("merge . --expect holds").is_refused_with("is not a valid limit");
}

#[test]
fn merge_holds_the_shards_of_a_simulation_to_a_gate() {
    let job = "simulate raft -n 3 --delay 5..10 --delay 0-1=exp:20 --start 0..50 --cut 1-to-2 --for 2s \
        --fault wipe@1 --fault isolate=1e-4:50@leader --at 900:input=transfer@leader --deadline 5s --trials 12";
    let shards = Shards::of(job, 3);
    for (gate, code) in [("time.p50<=9s", 0), ("time.p99<=9s", 3), ("time.p50<=9", 1)] {
        let merged = shards.run(&format!("merge . --expect '{gate}'"));
        assert_eq!(
            (merged.code, merged.out),
            (code, shards.run(&format!("{job} --expect '{gate}'")).out)
        );
    }
    shards.run("merge . --expect 'bits<=9'").is_refused_with("no quantity");
    shards.redo(2, &job.replace("wipe@1", "wipe@2"), 3);
    shards.run("merge .").is_refused_with("a different job");
}
