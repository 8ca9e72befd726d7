//! Saved counterexamples: `--traces`, `replay`, and how `explore` starts.

use crate::command::{Run, hustings, hustings_in, results};
use serde_json::{Value, json};
use std::path::Path;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");
const SAMPLE: &str = include_str!("../samples/trace-duplicate.json");

fn replay(bytes: impl AsRef<[u8]>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("trace.json"), bytes).unwrap();
    hustings_in(folder.path(), "replay trace.json")
}

/// Replays the sample with one value replaced.
fn replay_with(pointer: &str, value: Value) -> Run {
    let mut trace: Value = serde_json::from_str(SAMPLE).unwrap();
    *trace.pointer_mut(pointer).unwrap() = value;
    replay(trace.to_string())
}

/// Runs the command that a failure printed after `label`.
fn run_printed(folder: &Path, run: &Run, label: &str) -> Run {
    let line = run.out.lines().find(|line| line.starts_with(label)).expect(&run.out);
    let words = shlex::split(line).unwrap();
    hustings_in(folder, &shlex::try_join(words[2..].iter().map(String::as_str)).unwrap())
}

#[test]
fn a_violation_is_told_in_words_with_its_fault_marked() {
    let out =
        hustings("check algorithm-p -n 2 --fault duplicate --property at-most-one-leader").out;
    let marked = |mark| Vec::from_iter(out.lines().filter(|line| line.ends_with(mark)));
    assert!(matches!(marked("[fault]")[..], [line] if line.contains("duplicate")), "{out}");
    assert!(matches!(marked("[violation]")[..], [line] if line.contains("becomes leader")));
    assert!(out.contains("a shortest run"), "{out}");
}

#[test]
fn the_commands_that_a_failure_prints_replay_it() {
    for job in [
        "algorithm-p -n 3 --fault duplicate --initiators 2",
        "algorithm-d -n 2 --fault crash --engine stateright",
        "beep-sweep -n 3 --fault missed-beep",
        "beep-feedback -n 2 --param f=1",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let unsaved = hustings_in(folder, &format!("check {job}"));
        assert_eq!(run_printed(folder, &unsaved, "save:").code, 1, "{job}");
        let saved = hustings_in(folder, &format!("check {job} --traces \"it's a $folder\""));
        for run in [unsaved, saved] {
            let replay = run_printed(folder, &run, "replay:");
            assert!(replay.code == 1 && replay.out.contains("still violates"), "{}", replay.err);
        }
    }
}

#[test]
fn traces_of_format_1_still_replay() {
    for name in ["duplicate", "faults", "beeps", "lasso"] {
        let result = &results(&format!("replay '{SAMPLES}/trace-{name}.json'"), 1)[0];
        assert_eq!((&result["violates"], &result["parts_at"]), (&json!(true), &Value::Null));
    }
}

#[test]
fn traces_and_shards_of_format_2_still_open() {
    for name in ["clocks", "recurrence"] {
        let result = &results(&format!("replay '{SAMPLES}/trace-{name}.json'"), 1)[0];
        assert_eq!((&result["violates"], &result["parts_at"]), (&json!(true), &Value::Null));
    }
    let shard = |index| format!("'{SAMPLES}/check-bounded-shard-{index}.json'");
    let merged = hustings(&format!("merge {} {} --format json", shard(1), shard(2)));
    assert!(merged.code == 3 && merged.out.contains("\"bounded\": true"), "{}", merged.out);
}

#[test]
fn traces_and_shards_of_format_3_still_open() {
    let replayed = &results(&format!("replay '{SAMPLES}/trace-deadline.json'"), 1)[0];
    assert_eq!((&replayed["violates"], &replayed["parts_at"]), (&json!(true), &Value::Null));

    let shard = |index| format!("'{SAMPLES}/check-aimed-shard-{index}.json'");
    let job = &results(&format!("merge {} {}", shard(1), shard(2)), 1)[0]["job"];
    assert_eq!(job["aimed"], json!([["loss", { "seat": 1 }, 1]]));
    assert_eq!(job["one_way_cuts"], json!([[0, 1]]));

    let runs = &results(&format!("merge '{SAMPLES}/simulate-links-shard.json'"), 0)[0];
    assert_eq!(runs["delays"], json!([{ "between": [[0], [1]], "delay": "uniform:2..4" }]));
    assert_eq!((&runs["start"], &runs["deadline"]), (&json!([0, 5]), &json!(400)));
    assert_eq!((&runs["trials"], &runs["failover"]["count"]), (&json!(4), &json!(4)));
}

#[test]
fn a_trace_that_windows_saved_again_replays() {
    let text = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        let run = replay(bytes);
        assert_eq!((run.code, run.out), (1, replay(SAMPLE).out));
    }
}

#[test]
fn a_replay_names_the_step_at_which_another_model_parts() {
    let run = replay_with("/algorithm", json!("chang-roberts"));
    assert_eq!(run.code, 0);
    assert!(run.out.contains("diverges from the trace at the start"), "{}", run.out);
    let run = replay_with("/network/faults", json!({}));
    assert!(run.out.contains("diverges from the trace at step 3"), "{}", run.out);
}

#[test]
fn a_damaged_trace_is_refused_with_its_cause() {
    replay(&SAMPLE[..SAMPLE.len() / 2]).is_refused_with("cut short");
    replay("").is_refused_with("cut short");
    replay(hustings("check algorithm-p --format json").out).is_refused_with("is not a trace");
    replay_with("/format", json!(99)).is_refused_with("newer");
    replay_with("/algorithm", json!("paxos")).is_refused_with("there is no algorithm \"paxos\"");
    replay_with("/network/n", json!(3)).is_refused_with("damaged");
    replay_with("/run/steps/0/node", json!(99)).is_refused_with("step 1 names a node");
    replay_with("/property", json!("fair")).is_refused_with("has no property");
    hustings("replay absent.json").is_refused_with("cannot read absent.json");
}

#[test]
fn a_file_over_256_mb_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    hustings(&format!("replay '{}'", file.path().display())).is_refused_with("256 MB");
}

#[test]
fn a_diagram_marks_both_leaders_and_never_replaces_its_trace() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, read) = (folder.path(), |path| std::fs::read_to_string(path).unwrap());
    std::fs::write(folder.join("t.json"), SAMPLE).unwrap();
    assert_eq!(hustings_in(folder, "replay t.json --svg t.svg").code, 1);
    let svg = read(folder.join("t.svg"));
    let drawing = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(
        drawing
            .descendants()
            .filter(|element| element.attribute("class") == Some("leader"))
            .count(),
        2
    );

    hustings_in(folder, "replay t.json --svg ./t.json").is_refused_with("overwrite");
    hustings_in(folder, "replay absent.json --svg t.svg").is_refused_with("cannot read");
    hustings_in(folder, "replay t.json --svg absent/t.svg").is_refused_with("cannot write");
    hustings_in(folder, "check algorithm-p --traces t.json").is_refused_with("cannot make");
    assert_eq!((read(folder.join("t.json")), read(folder.join("t.svg"))), (SAMPLE.into(), svg));
    assert_eq!(folder.read_dir().unwrap().count(), 2);
}

#[test]
fn the_explorer_refuses_a_busy_port_and_a_network_it_cannot_list() {
    let busy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = busy.local_addr().unwrap().port();
    hustings(&format!("explore algorithm-p --port {port}")).is_refused_with("choose another");
    hustings("explore beep-fixed -n 100 --port 0").is_refused_with("too many");
    hustings("explore beep-fixed -n 2..3 --port 0").is_refused_with("a single size");
}

#[test]
fn a_renamed_message_does_not_disarm_a_trace() {
    let run = replay(SAMPLE.replace("<2>", "Elect(2)"));
    assert!(run.code == 1 && run.out.contains("diverges from the trace at step 1"), "{}", run.out);
}

#[test]
fn a_trace_whose_steps_and_length_were_deleted_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(hustings_in(folder.path(), "exact chang-roberts -n 3 --witness .").code, 0);
    let witnesses = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let traces = Vec::from_iter(witnesses.chain([Path::new(SAMPLES).join("trace-clocks.json")]));
    assert_eq!(traces.len(), 3);
    for path in traces {
        let mut trace: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        trace["run"]["steps"] = json!([]);
        trace.as_object_mut().unwrap().remove("length");
        replay(trace.to_string()).is_refused_with("does not record how many steps");
    }
}

/// Commit 422dd68 saved these. They hold each model's states, messages and coins as they print.
#[test]
fn a_released_trace_of_each_built_in_algorithm_replays_step_for_step() {
    let files = Vec::from_iter(Path::new(SAMPLES).join("catalog").read_dir().unwrap());
    assert_eq!(files.len(), 27);
    for path in files.into_iter().map(|entry| entry.unwrap().path()) {
        let command = format!("replay {} --format json", path.file_name().unwrap().display());
        let run = hustings_in(path.parent().unwrap(), &command);
        let result = &serde_json::from_str::<Value>(&run.out).expect(&run.err)["results"][0];
        assert!(result["violates"] == true && result["parts_at"].is_null(), "{result}");
    }
}
