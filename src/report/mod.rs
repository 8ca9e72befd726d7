//! Results for people and for other programs: the only code that formats them.
//!
//! Each command's results are a [`Report`]. JSON holds them as they are. For every other format the
//! report builds one [`Document`], which [`render`] prints and [`html`] makes a page of.

mod check;
#[cfg(feature = "cli")]
mod check_sweep;
mod check_verdict;
mod command;
#[cfg(feature = "cli")]
pub(crate) mod diagram;
mod document;
mod estimate;
#[cfg(feature = "cli")]
mod exact;
#[cfg(feature = "cli")]
pub(crate) mod explorer;
mod figure;
#[cfg(feature = "cli")]
mod format;
mod growth;
mod growth_plots;
#[cfg(feature = "cli")]
pub(crate) mod html;
mod labels;
#[cfg(feature = "cli")]
mod list;
#[cfg(feature = "cli")]
mod markup;
#[cfg(feature = "cli")]
mod proofs;
mod render;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce_plots;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce_tables;
mod runs;
#[cfg(feature = "cli")]
mod simulate;
#[cfg(feature = "cli")]
mod survey;
#[cfg(feature = "cli")]
mod sweep;
pub(crate) mod text;
pub(crate) mod trace;
mod verdict;
mod verify;
mod worst;

pub(crate) use crate::words::command_line;
pub(crate) use check::{Checks, Expected};
pub(crate) use command::Program;
pub(crate) use document::{Document, Table};
pub(crate) use estimate::Estimates;
#[cfg(feature = "cli")]
pub(crate) use exact::{ExactReport, ExactReports, write_drn};
#[cfg(feature = "cli")]
pub(crate) use format::{Format, document_until, formatted};
#[cfg(feature = "cli")]
pub(crate) use list::Listing;
#[cfg(feature = "cli")]
pub(crate) use render::csv::of_records as csv;
#[cfg(all(feature = "catalog", feature = "cli"))]
pub(crate) use reproduce::Reproductions;
pub(crate) use runs::log::narrate;
#[cfg(feature = "cli")]
pub(crate) use simulate::{Simulations, write_samples};
#[cfg(feature = "cli")]
pub(crate) use survey::Profiles;
#[cfg(feature = "cli")]
pub(crate) use sweep::Swept;
pub(crate) use verdict::{Case, Finding, Outcome};
pub(crate) use verify::Verifications;
pub(crate) use worst::WorstRuns;

use crate::stored;
use serde::Serialize;
use std::collections::BTreeMap;

/// The results of one command.
pub(crate) trait Report {
    const COMMAND: &'static str;

    /// The list that JSON holds as `results`.
    fn results(&self) -> impl Serialize;

    /// The fields that JSON holds after `results`.
    fn appendix(&self) -> stored::json::Value {
        stored::json::Value::Null
    }

    /// Whether the results are one shard of a job, for `merge` to read.
    fn is_shard(&self) -> bool {
        false
    }

    fn document(&self) -> Document;

    /// For a terminal, with ANSI styles.
    fn text(&self) -> String {
        render::terminal::render(&self.document())
    }
}

/// An algorithm's name with its parameters, as in `beep-feedback (f=2, p0=1)`.
pub(crate) fn title(algorithm: &str, params: &BTreeMap<String, String>) -> String {
    let settings: Vec<_> = params.iter().map(|(key, value)| format!("{key}={value}")).collect();
    if settings.is_empty() {
        algorithm.to_owned()
    } else {
        format!("{algorithm} ({})", settings.join(", "))
    }
}
