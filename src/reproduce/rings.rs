//! Lavault's Tables 1 and 2: each algorithm's messages on random rings, and the most that a search
//! finds.

use super::agreement::Agreement;
use super::runs::{Runs, Setup};
use super::term::Term;
use crate::error::Error;
use serde::Deserialize;

/// The size of the rings.
pub(crate) const N: u64 = 512;

/// The tables give leading terms. This many messages for each node may be added to one.
pub(crate) const LINEAR_TERM: f64 = 5.0;

/// One row of the tables.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RingEntry {
    pub exhibit: String,
    pub algorithm: String,
    pub mean: Option<Term>,
    pub most: Term,
}

/// The work of the search for each row, for each run that the paper's figures get.
const WORK_OF_A_TRIAL: u64 = 10_000;

/// A row beside our figures.
pub(crate) struct RingCosts {
    pub entry: &'static RingEntry,
    pub mean: f64,
    /// The most messages of any run that we made.
    pub most: f64,
    /// How the ring of that run came about.
    pub ring: &'static str,
    pub agreement: Agreement,
}

impl RingEntry {
    pub(super) fn measure(&'static self, runs: &Runs) -> Result<RingCosts, Error> {
        let random = runs.sample(&Setup::of(&self.algorithm, N), (runs.trials / 10).max(2))?;
        let worst = runs.worst(&Setup::of(&self.algorithm, N), runs.trials * WORK_OF_A_TRIAL)?;
        let is_troubled = random.is_troubled() || worst.is_troubled();
        let (most, ring) = match random.messages.max > worst.messages.max {
            true => (random.messages.max, "random"),
            false => (worst.messages.max, "searched"),
        };
        let (mean, slack) = (random.messages.mean, LINEAR_TERM * N as f64);
        let fits = most <= self.most.at(N) + slack
            && self.mean.as_ref().is_none_or(|term| (mean - term.at(N)).abs() <= slack);
        let agreement = if fits && !is_troubled { Agreement::Agrees } else { Agreement::Differs };
        Ok(RingCosts { entry: self, mean, most, ring, agreement })
    }
}
