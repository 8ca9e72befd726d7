//! Commands that are stopped, starved or cannot write: finished work is kept, and no file is harmed.

use crate::command::{Run, hustings, hustings_in};
use hustings::{Algorithm, Fault, models::AlgorithmP};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const PROGRAM: &str = env!("CARGO_BIN_EXE_hustings");
const TRACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/trace-duplicate.json");

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Runs a line of `sh`, in which `$0` is the program.
fn shell(folder: &Path, line: &str) -> Run {
    let output =
        Command::new("sh").args(["-c", line, PROGRAM]).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let code = output.status.code().unwrap_or(-1);
    Run { code, out: text(output.stdout), err: text(output.stderr) }
}

/// A check that has finished n = 2, and will not finish its next size.
fn busy_check(folder: &Path, flags: &str) -> Child {
    let job = "check chang-roberts -n 2,12 --fault loss --threads 1 --traces traces";
    let arguments = format!("{job} {flags}");
    let mut command = Command::new(PROGRAM);
    command.args(arguments.split(' ')).current_dir(folder);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let traces = folder.join("traces");
    while !(traces.exists() && names(&traces).iter().any(|name| name.ends_with(".json"))) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

#[test]
fn a_signal_prints_what_was_finished_and_then_ends_the_process() {
    for signal in [2, 15] {
        let folder = tempfile::tempdir().unwrap();
        let child = busy_check(folder.path(), "--format json --shard 1/2");
        shell(folder.path(), &format!("kill -{signal} {0}; kill -{signal} {0}", child.id()));
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(signal));
        let document: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(document["results"][0]["verdict"], "violated");
        assert!(document["stopped"].as_str().unwrap().contains("Ctrl-C"), "{document}");
        assert!(names(&folder.path().join("traces")).iter().all(|name| name.ends_with(".json")));

        fs::write(folder.path().join("1.json"), output.stdout).unwrap();
        hustings_in(folder.path(), "merge 1.json").is_refused_with("1.json is incomplete");
    }
}

#[test]
fn a_trace_that_cannot_be_saved_costs_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let check = "check chang-roberts -n 2..3 --fault loss --traces . --format junit";
    hustings_in(folder.path(), check);
    let first = folder.path().join(&names(folder.path())[0]);
    fs::remove_file(&first).and_then(|()| fs::create_dir(&first)).unwrap();
    let run = hustings_in(folder.path(), check);
    assert!(run.code == 2 && run.err.contains("is a folder"), "{}", run.err);
    assert_eq!(["<failure", "<error"].map(|tag| run.out.matches(tag).count()), [2, 1]);
    assert_eq!(names(folder.path()).len(), 2);
}

#[test]
fn a_full_disk_costs_no_result() {
    let folder = tempfile::tempdir().unwrap();
    symlink("/dev/full", folder.path().join("full")).unwrap();
    for command in [
        format!("replay '{TRACE}' --svg"),
        "exact algorithm-p -n 3 --export".to_owned(),
        "estimate chang-roberts -n 2,4,8,16,32 --trials 2 --html".to_owned(),
    ] {
        let run = hustings_in(folder.path(), &format!("{command} full"));
        assert!(run.code == 2 && run.err.contains("cannot write full"), "{}", run.err);
        assert_eq!(run.out, hustings_in(folder.path(), &format!("{command} file")).out);
    }
    assert_eq!(names(folder.path()), ["file", "full"]);
}

#[test]
fn writing_goes_through_a_link_and_spares_a_read_only_file() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let draw = |name: &str| hustings_in(folder.path(), &format!("replay '{TRACE}' --svg {name}"));
    symlink("target", at("link")).unwrap();
    assert_eq!(draw("link").code, 1);
    fs::set_permissions(at("target"), fs::Permissions::from_mode(0o600)).unwrap();
    assert_eq!(draw("link").code, 1);
    assert!(at("link").is_symlink() && fs::read_to_string(at("target")).unwrap().contains("<svg"));
    assert_eq!(fs::metadata(at("target")).unwrap().permissions().mode() & 0o777, 0o600);

    fs::write(at("target"), "mine").unwrap();
    fs::set_permissions(at("target"), fs::Permissions::from_mode(0o444)).unwrap();
    draw("link").is_refused_with("read-only");
    assert_eq!(fs::read_to_string(at("target")).unwrap(), "mine");

    symlink("circle", at("circle")).unwrap();
    draw("circle").is_refused_with("cannot write circle");
    draw("new/").is_refused_with("is a folder");
    assert_eq!(names(folder.path()), ["circle", "link", "target"]);
}

#[test]
fn standard_output_can_be_named_as_a_file() {
    let folder = tempfile::tempdir().unwrap();
    symlink("/dev/fd/1", folder.path().join("stdout")).unwrap();
    for end in ["", "> saved; cat saved"] {
        let run = shell(folder.path(), &format!("\"$0\" replay '{TRACE}' --svg stdout {end}"));
        assert!(run.out.contains("still violates") && run.out.ends_with("</svg>\n"), "{}", run.err);
    }
}

#[test]
fn a_limit_on_address_space_ends_a_search_as_inconclusive() {
    let folder = tempfile::tempdir().unwrap();
    let check = |kilobytes: u32, job: &str| {
        shell(folder.path(), &format!("ulimit -v {kilobytes}; \"$0\" check {job}"))
    };
    // The allocator may reserve 128 MB of addresses for each thread that overlaps with another.
    assert_eq!(check(1_500_000, "algorithm-p -n 1..4 --threads 2").code, 0);
    for job in ["algorithm-p -n 14 --no-reduce", "chang-roberts -n 1e7 --max-memory 100GB"] {
        let run = check(400_000, job);
        assert!(run.code == 3 && run.out.contains("--max-memory"), "{}{}", run.out, run.err);
    }
}

#[test]
fn a_test_that_cannot_save_its_trace_still_tells_the_violation() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let check = Algorithm::of::<AlgorithmP>().check([2]).fault(Fault::Duplicate, 1);
    let error = check.traces(file.path()).run().unwrap_err().to_string();
    assert!(error.contains("cannot make the folder") && error.contains("is violated at step 6"));
}

#[test]
fn a_csv_file_without_rows_has_the_leading_columns() {
    for (job, cause) in [
        ("exact algorithm-p -n 4", "--max-states 1"),
        ("simulate algorithm-p -n 4 --trials 1", "--shard 2/3"),
    ] {
        let csv = |flags: &str| hustings(&format!("{job} --format csv {flags}")).out;
        let (empty, full) = (csv(cause), csv(""));
        assert!(empty.starts_with("algorithm,n,") && full.starts_with(empty.trim_end()), "{empty}");
        assert_eq!(empty.lines().count(), 1);
    }
}

#[test]
fn a_node_that_stays_paused_does_not_fill_the_memory() {
    // The other six keep a leader, three million of whose heartbeats would wait for these five.
    let pauses = String::from_iter((1..6).map(|seat| format!(" --at 1000:pause={seat}")));
    let job = "simulate raft -n 11 --param heartbeat=1 --for 6e5 --trials 1 --threads 1";
    let run = hustings(&format!("{job}{pauses} --max-steps 1e9 --max-memory 40MB"));
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
}
