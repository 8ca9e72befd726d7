//! A report in each format that the command line prints.

use super::{Case, Document, Finding, Outcome, Report, render};
use crate::error::Error;
use crate::stored::{self, FORMAT, checksum};

/// How results are printed.
#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Junit,
    Markdown,
    Latex,
}

/// The document, with a word on what it lacks if it is a shard or something `stop`ped it early.
pub(crate) fn document_until<R: Report>(report: &R, stop: Option<&Error>) -> Document {
    let mut document = report.document();
    let mut lacks = |subject, why: &str| {
        document.findings.insert(0, Finding::new(subject, Outcome::Inconclusive, why))
    };
    if report.is_shard() {
        lacks("This is only one shard", "merge all shards for the verdict of the whole job");
    }
    if let Some(why) = stop.map(Error::to_string) {
        lacks("These results are incomplete", &why);
        let suite = format!("hustings {}", R::COMMAND);
        document.cases.push(Case::new(&suite, "finishes", Outcome::Inconclusive, &why));
    }
    document
}

/// `document` is that which [`document_until`] gives for this `stop`.
pub(crate) fn formatted<R: Report>(
    report: &R,
    document: &Document,
    format: Format,
    stop: Option<&Error>,
) -> String {
    let is_shard = report.is_shard() && stop.is_none();
    match format {
        Format::Json => stored::text(&stored::Document {
            format: FORMAT,
            command: R::COMMAND.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            checksum: is_shard.then(|| checksum(&report.results())),
            build: is_shard.then(stored::build).flatten().map(str::to_owned),
            stopped: stop.map(Error::to_string),
            results: report.results(),
            appendix: report.appendix(),
        }),
        Format::Text => render::terminal::render(document),
        Format::Csv => render::csv::render(document),
        Format::Junit => render::junit::render(document, R::COMMAND),
        Format::Markdown => render::markdown::render(document),
        Format::Latex => render::latex::render(document),
    }
}
