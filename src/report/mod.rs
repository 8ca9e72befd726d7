//! Results as text, JSON, CSV, JUnit and HTML: the only code that formats them.

mod axis;
mod check;
mod check_page;
mod check_sweep;
pub(crate) mod diagram;
mod estimate;
mod exact;
pub(crate) mod explorer;
mod growth;
mod growth_page;
mod labels;
mod list;
mod machine;
mod markup;
mod page;
mod plot;
mod proofs;
mod reproduce;
mod reproduce_page;
mod reproduce_tables;
mod simulate;
mod survey;
mod sweep;
pub(crate) mod text;
pub(crate) mod trace;

pub(crate) use crate::words::command_line;
pub(crate) use check::{Checks, Expected};
pub(crate) use estimate::Estimates;
pub(crate) use exact::{ExactReport, write_drn};
pub(crate) use list::Listing;
pub(crate) use page::Illustrated;
pub(crate) use reproduce::Reproductions;
pub(crate) use simulate::{Simulations, narrate, write_samples};
pub(crate) use survey::Profiles;
pub(crate) use sweep::Swept;

use crate::error::Error;
use crate::stored::{self, Document, FORMAT, checksum};
use serde::Serialize;
use std::collections::BTreeMap;

/// How results are printed.
#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Junit,
}

/// How a command went, from best to worst. It sets the exit code.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Outcome {
    Held,
    Inconclusive,
    Failed,
}

/// One thing that a command held an algorithm to: a test case, in JUnit.
pub(crate) struct Case {
    /// The algorithm.
    pub suite: String,
    pub name: String,
    pub outcome: Outcome,
    /// What went wrong, with a summary as the first line; or the premise under which it held.
    pub detail: String,
}

impl Case {
    /// That of a command which was stopped early.
    fn stopped(command: &str, why: &Error) -> Self {
        let (suite, name) = (format!("hustings {command}"), "finishes".to_owned());
        Self { suite, name, outcome: Outcome::Inconclusive, detail: why.to_string() }
    }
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

    /// For people, with ANSI styles, which are stripped where they are not wanted.
    fn text(&self) -> String;

    /// The list that CSV holds, an object for each row. Nested fields become columns such as
    /// `time_mean`; an interval becomes `_low` and `_high`.
    fn rows(&self) -> impl Serialize {
        self.results()
    }

    /// The header of a CSV file that has no rows: the columns that every job has.
    fn header(&self) -> &'static str {
        "algorithm"
    }

    /// What JUnit holds. The worst case sets the exit code.
    fn cases(&self) -> Vec<Case>;

    fn outcome(&self) -> Outcome {
        self.cases().iter().map(|case| case.outcome).max().unwrap_or(Outcome::Held)
    }

    /// The cases, and one more if something `stop`ped the command early.
    fn cases_until(&self, stop: Option<&Error>) -> Vec<Case> {
        self.cases().into_iter().chain(stop.map(|why| Case::stopped(Self::COMMAND, why))).collect()
    }

    fn render(&self, format: Format, stop: Option<&Error>) -> String {
        let is_shard = self.is_shard() && stop.is_none();
        match format {
            Format::Text => self.text(),
            Format::Json => stored::text(&Document {
                format: FORMAT,
                command: Self::COMMAND.to_owned(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                checksum: is_shard.then(|| checksum(&self.results())),
                build: is_shard.then(stored::build).flatten().map(str::to_owned),
                stopped: stop.map(Error::to_string),
                results: self.results(),
                appendix: self.appendix(),
            }),
            Format::Csv => machine::csv(&self.rows(), self.header()),
            Format::Junit => machine::junit(Self::COMMAND, &self.cases_until(stop)),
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
