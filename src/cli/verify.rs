//! `hustings verify`.

use super::options::Output;
use crate::catalog::Catalog;
use crate::error::Error;
use crate::experiment::verify;
use crate::report::{Outcome, Verifications};
use std::path::PathBuf;

/// Confirm a certificate against the current model, with a checker that is proved correct in Lean
#[derive(clap::Args)]
#[command(after_help = "\
The checker is the program that HUSTINGS_CHECKER names, or else hustings-checker on PATH. Build it
with `lake build hustings-checker` in the folder `proofs`.

Exit codes: 0 accepted; 1 rejected; 2 the file cannot be read, or the checker is missing.

Example:
  hustings check raft -n 3 --expect bounded --certificate raft.json
  hustings verify raft.json")]
pub(super) struct Verify {
    /// A file that `check --certificate` saved
    file: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Verify {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        self.output.emit(&Verifications(verify(catalog, &self.file)?))
    }
}
