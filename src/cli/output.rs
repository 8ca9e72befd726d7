//! Printing results, whole or as far as they were finished.

use crate::error::{Error, refuse};
use crate::files::is_same;
use crate::meter::{self, Limit};
use crate::report::{Document, Format, Outcome, Report, document_until, formatted};
use std::path::Path;

#[derive(clap::Args)]
pub(super) struct Output {
    /// The output format
    #[arg(long, default_value = "text", ignore_case = true)]
    pub format: Format,
}

/// Why the results are not all that was asked for, if they are not.
pub(super) fn or_interrupt(stop: Option<Error>) -> Option<Error> {
    let words = || format!("{} stopped the command before it was done", Limit::Interrupt.flag());
    stop.or_else(|| meter::is_interrupted().then(|| Error::OutOfReach(words())))
}

/// Refuses an output, given with its flag, that would overwrite another `file` that the command
/// uses. `which` describes that file, as in "--from reads".
pub(super) fn spare(
    file: Option<&Path>,
    which: &str,
    outputs: &[(&str, Option<&Path>)],
) -> Result<(), Error> {
    for &(flag, output) in outputs {
        if let Some((_, file)) = output.zip(file).filter(|(output, file)| is_same(output, file)) {
            refuse!("{flag} would overwrite {}, which {which}; name another file", file.display());
        }
    }
    Ok(())
}

impl Output {
    pub fn emit(&self, report: &impl Report) -> Result<Outcome, Error> {
        let stop = or_interrupt(None);
        self.print(report, &document_until(report, stop.as_ref()), stop)
    }

    /// Prints the finished results, and then returns the error that stopped the rest.
    pub fn print(
        &self,
        report: &impl Report,
        document: &Document,
        stop: Option<Error>,
    ) -> Result<Outcome, Error> {
        super::print(&formatted(report, document, self.format, stop.as_ref()))?;
        match (stop, document.outcome()) {
            (None, outcome) => Ok(outcome),
            (Some(stop @ Error::OutOfReach(_)), Outcome::Failed) => {
                super::complain(&stop);
                Ok(Outcome::Failed)
            }
            (Some(stop), _) => Err(stop),
        }
    }
}
