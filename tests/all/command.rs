//! Runs the binary as a user does.

use serde_json::Value;
use std::path::Path;

/// What one run of the binary gave.
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Runs `hustings` in `folder`, with arguments split as a shell would.
pub fn hustings_in(folder: &Path, arguments: &str) -> Run {
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("hustings");
    let output =
        command.current_dir(folder).args(shlex::split(arguments).unwrap()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn hustings(arguments: &str) -> Run {
    hustings_in(Path::new(env!("CARGO_TARGET_TMPDIR")), arguments)
}

/// The `results` of a command that must exit with `code`.
#[track_caller]
pub fn results(arguments: &str, code: i32) -> Vec<Value> {
    let run = hustings(&format!("{arguments} --format json"));
    assert_eq!(run.code, code, "hustings {arguments}\n{}{}", run.out, run.err);
    let document: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(document["format"], 3);
    document["results"].as_array().unwrap().clone()
}

impl Run {
    /// Asserts exit code 2, no results, and a message that has `words` in it.
    #[track_caller]
    pub fn is_refused_with(&self, words: &str) {
        assert_eq!((self.code, self.out.as_str()), (2, ""), "{}", self.err);
        assert!(self.err.contains(words), "{:?} does not say {words:?}", self.err);
    }
}
