//! Results for people and for other programs: the only code that formats them.
//!
//! Each command's results are a [`Report`]. JSON holds them as they are. For every other format the
//! report builds one [`Document`], which [`render`] prints and [`html`] makes a page of.

mod check;
mod check_sweep;
mod check_verdict;
mod command;
#[cfg(feature = "cli")]
pub(crate) mod diagram;
mod document;
mod estimate;
mod exact;
#[cfg(feature = "cli")]
pub(crate) mod explorer;
mod figure;
mod growth;
mod growth_plots;
#[cfg(feature = "cli")]
pub(crate) mod html;
mod labels;
mod list;
#[cfg(feature = "cli")]
mod markup;
mod proofs;
mod render;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce_plots;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce_tables;
mod simulate;
#[cfg(feature = "cli")]
mod survey;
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
pub(crate) use exact::{ExactReport, ExactReports, write_drn};
pub(crate) use list::Listing;
#[cfg(all(feature = "catalog", feature = "cli"))]
pub(crate) use reproduce::Reproductions;
pub(crate) use simulate::{Simulations, narrate, write_samples};
#[cfg(feature = "cli")]
pub(crate) use survey::Profiles;
pub(crate) use sweep::Swept;
pub(crate) use verdict::{Case, Finding, Outcome};
pub(crate) use verify::Verifications;
pub(crate) use worst::WorstRuns;

use crate::error::Error;
use crate::stored::{self, FORMAT, checksum};
use serde::Serialize;
use std::collections::BTreeMap;

/// How results are printed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Junit,
    Markdown,
    Latex,
}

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

    /// The document, with a word on what it lacks if it is a shard or something `stop`ped it early.
    fn document_until(&self, stop: Option<&Error>) -> Document {
        let mut document = self.document();
        let mut lacks = |subject, why: &str| {
            document.findings.insert(0, Finding::new(subject, Outcome::Inconclusive, why))
        };
        if self.is_shard() {
            lacks("This is only one shard", "merge all shards for the verdict of the whole job");
        }
        if let Some(why) = stop.map(Error::to_string) {
            lacks("These results are incomplete", &why);
            let suite = format!("hustings {}", Self::COMMAND);
            document.cases.push(Case::new(&suite, "finishes", Outcome::Inconclusive, &why));
        }
        document
    }

    /// For a terminal, with ANSI styles.
    fn text(&self) -> String {
        render::terminal::render(&self.document())
    }

    /// `document` is that which [`document_until`](Self::document_until) gives for this `stop`.
    fn render(&self, document: &Document, format: Format, stop: Option<&Error>) -> String {
        let is_shard = self.is_shard() && stop.is_none();
        match format {
            Format::Json => stored::text(&stored::Document {
                format: FORMAT,
                command: Self::COMMAND.to_owned(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                checksum: is_shard.then(|| checksum(&self.results())),
                build: is_shard.then(stored::build).flatten().map(str::to_owned),
                stopped: stop.map(Error::to_string),
                results: self.results(),
                appendix: self.appendix(),
            }),
            Format::Text => render::terminal::render(document),
            Format::Csv => render::csv::render(document),
            Format::Junit => render::junit::render(document, Self::COMMAND),
            Format::Markdown => render::markdown::render(document),
            Format::Latex => render::latex::render(document),
        }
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
