//! Printing results, whole or as far as they were finished.

use crate::error::Error;
use crate::meter::{self, Limit};
use crate::report::{Document, Format, Outcome, Report};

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

impl Output {
    pub fn emit(&self, report: &impl Report) -> Result<Outcome, Error> {
        let stop = or_interrupt(None);
        self.print(report, &report.document_until(stop.as_ref()), stop)
    }

    /// Prints the finished results, and then returns the error that stopped the rest.
    pub fn print(
        &self,
        report: &impl Report,
        document: &Document,
        stop: Option<Error>,
    ) -> Result<Outcome, Error> {
        super::print(&report.render(document, self.format, stop.as_ref()))?;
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
