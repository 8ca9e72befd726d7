//! Xu and Jeavons's Table 1: the time, messages and bits of each anonymous election, at two sizes.

use super::agreement::Agreement;
use super::runs::{Runs, Setup};
use super::term::Term;
use crate::error::Error;
use crate::estimate::Cost;
use crate::simulate::Measurement;
use crate::statistics::Z999;
use serde::Deserialize;

/// By how much a cost over its published class may grow between the sizes. One factor of log n more
/// would double it, and lower terms move it a little.
pub(crate) const MAX_RISE: f64 = 1.3;

/// One row of the table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AnonymousEntry {
    pub exhibit: String,
    pub algorithm: String,
    /// Ours. The second has twice the logarithm of the first.
    pub sizes: [u64; 2],
    pub time: Term,
    pub messages: Term,
    /// The table counts a beep on a complete network once for each node that hears it.
    #[serde(default)]
    broadcasts: bool,
    /// Those of one message.
    pub bits: String,
    /// The costs that are known to outgrow their classes, and why.
    pub known: Option<(Vec<Cost>, String)>,
}

/// A cost at both sizes.
pub(crate) struct Scaling {
    pub means: [f64; 2],
    /// The factor by which it grows, over that by which its published class does.
    pub rise: f64,
    pub agreement: Agreement,
}

/// A row beside our figures.
pub(crate) struct AnonymousCosts {
    pub entry: &'static AnonymousEntry,
    pub time: Scaling,
    pub messages: Scaling,
    /// The mean bits of one message, at both sizes.
    pub bits: [f64; 2],
}

impl AnonymousEntry {
    pub(super) fn measure(&'static self, runs: &Runs) -> Result<AnonymousCosts, Error> {
        let sample = |n| runs.sample(&Setup::of(&self.algorithm, n), (runs.trials / 10).max(30));
        let both = [sample(self.sizes[0])?, sample(self.sizes[1])?];
        Ok(AnonymousCosts {
            entry: self,
            time: self.scaling(Cost::Time, &self.time, &both),
            messages: self.scaling(Cost::Messages, &self.messages, &both),
            bits: both.each_ref().map(|measured| {
                measured
                    .costs
                    .get("bits")
                    .map_or(f64::NAN, |bits| bits.mean / measured.messages.mean)
            }),
        })
    }

    fn scaling(&self, cost: Cost, class: &Term, both: &[Measurement; 2]) -> Scaling {
        let [small, large] = both.each_ref().map(|measured| {
            let (mean, error) = Runs::mean(cost, measured);
            let hearers =
                if self.broadcasts && cost == Cost::Messages { measured.n - 1 } else { 1 };
            (mean * hearers as f64, error / mean)
        });
        let rise = large.0 / small.0 * class.at(self.sizes[0]) / class.at(self.sizes[1]);
        let margin = Z999 * rise * libm::hypot(small.1, large.1);
        let is_known = self.known.as_ref().is_some_and(|(costs, _)| costs.contains(&cost));
        let agreement = match (rise - margin <= MAX_RISE, is_known) {
            (true, _) if rise <= MAX_RISE && rise + margin < 2.0 => Agreement::Agrees,
            (true, _) => Agreement::Undecided,
            (false, true) => Agreement::Explained,
            (false, false) => Agreement::Differs,
        };
        Scaling { means: [small.0, large.0], rise, agreement }
    }
}
