//! `hustings replay`.

use super::options::Output;
use crate::catalog::Catalog;
use crate::check;
use crate::error::{Error, refuse};
use crate::files::{Draft, is_same};
use crate::protocol::Rules;
use crate::report::Outcome;
use crate::report::trace::Replayed;
use crate::trace::Trace;
use std::path::{Path, PathBuf};

/// Run a saved trace against the current model; exit with 1 if it still violates its property
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  hustings check beep-fixed -n 2 --fault missed-beep --property at-most-one-leader --traces traces
  hustings replay traces/beep-fixed-n2-at-most-one-leader-*.json --svg two-leaders.svg")]
pub(super) struct Replay {
    /// A file that `check --traces` saved
    file: PathBuf,
    /// Draw the run as a space-time diagram
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

/// Loads and replays a trace, and returns its algorithm too.
pub(super) fn replay(catalog: &Catalog, file: &Path) -> Result<(Rules, Replayed), Error> {
    let saved = Trace::load(file)?;
    let in_file = |error| match error {
        Error::Input(why) => Error::Input(format!("cannot replay {}: {why}", file.display())),
        other => other,
    };
    let rules = catalog.restore(&saved.algorithm, &saved.params).map_err(in_file)?.rules;
    let rules = rules.including(std::slice::from_ref(&saved.property));
    let replay = check::Replay::of(&rules, &saved).map_err(|cause| in_file(cause.into()))?;
    Ok((rules, Replayed { saved, replay }))
}

impl Replay {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        if self.svg.as_deref().is_some_and(|svg| is_same(svg, &self.file)) {
            refuse!("--svg {} would overwrite the trace; give another name", self.file.display());
        }
        let svg = self.svg.as_deref().map(Draft::new).transpose()?;
        let (_, replayed) = replay(catalog, &self.file)?;
        let outcome = self.output.emit(&replayed)?;
        svg.map(|draft| draft.finish(&replayed.diagram())).transpose()?;
        Ok(outcome)
    }
}
