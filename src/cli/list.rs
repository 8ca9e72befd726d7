//! `hustings list`.

use super::options::Output;
use crate::catalog::Catalog;
use crate::error::{Error, refuse};
use crate::report::{Format, Listing, Outcome};

/// Show the algorithms, with their assumptions, parameters and source
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hustings list\n  hustings list beep-feedback")]
pub(super) struct List {
    /// The algorithm to describe in full
    algorithm: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl List {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        if self.output.format == Format::Junit {
            refuse!("list tests nothing, so --format junit does not apply; use another format");
        }
        let algorithms = match &self.algorithm {
            Some(name) => std::slice::from_ref(catalog.find(name)?),
            None => &catalog.algorithms,
        };
        self.output.emit(&Listing::of(algorithms)?)
    }
}
