//! `check --certificate` and `verify`, as a user types them.

use crate::command::hustings;
use assert_cmd::Command;
use hustings::{Algorithm, Fault, models::ChangRoberts};
use std::path::Path;

const CHECKER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/proofs/.lake/build/bin/hustings-checker");

/// The exit code of `verify`, and all that it prints.
fn verify(file: &Path, checker: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hustings"));
    let output = command.env("HUSTINGS_CHECKER", checker).arg("verify").arg(file).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

#[test]
fn a_question_that_no_certificate_covers_is_refused_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("certificate.json");
    for (question, reason) in [
        ("chang-roberts", "--property at-most-one-leader,one-leader-at-end,largest-wins"),
        ("chang-roberts --unreliable", "not one-leader-at-end"),
        ("raft --delay 1..2", "uses clocks"),
        ("beep-ring", "is a beeping algorithm"),
        ("raft --schedule any --fault loss", "but not loss"),
        ("raft --shard 1/2", "leave out --shard"),
        ("raft --expect violated", "--traces"),
    ] {
        let arguments = format!("check {question} -n 2 --certificate {}", file.display());
        hustings(&arguments).is_refused_with(reason);
    }
    assert!(!file.exists());
}

#[test]
fn a_violation_or_a_search_that_was_cut_short_gets_no_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("certificate.json");
    let check = Algorithm::of::<ChangRoberts>().check([3]).property("one-leader-at-end");
    for check in [check.clone().fault(Fault::Crash, 1), check.clone().max_states(2)] {
        assert!(check.certify(&file).unwrap_err().to_string().starts_with("no certificate"));
        assert!(!file.exists());
    }
    check.certify(&file).unwrap();
    assert!(file.exists());
}

#[test]
fn verify_says_how_to_build_a_missing_checker_and_what_a_wrong_file_is() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    for (file, expected) in [
        ("certificate-boxes.json", "lake build hustings-checker"),
        ("trace-faults.json", "is not a certificate"),
    ] {
        let (code, printed) = verify(&samples.join(file), "no-such-checker");
        assert!(code == 2 && printed.contains(expected), "{printed}");
    }
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn lean_tie_confirms_a_bounded_certificate_and_rejects_it_for_another_model() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("raft.json");
    hustings(&format!("check raft -n 3 --expect bounded --certificate {}", file.display()));
    let (code, printed) = verify(&file, CHECKER);
    let claim = "confirmed: no run up to term 2 violates one-leader-a-term";
    assert!(code == 0 && printed.contains(claim) && printed.contains("Still assumed"), "{printed}");
    let saved = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, saved.replace(r#""terms":"2""#, r#""terms":"3""#)).unwrap();
    let (code, printed) = verify(&file, CHECKER);
    assert!(code == 1 && printed.contains("rejected: row"), "{printed}");
}
