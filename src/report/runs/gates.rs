//! The verdicts on what `--expect` asked of a measurement.

use crate::report::Outcome;
use crate::report::text::{counted, short, tinted};
use crate::simulate::{Doubt, GateVerdict, Measurement};

impl GateVerdict {
    pub(in crate::report) fn outcome(&self) -> Outcome {
        self.verdict.outcome()
    }

    /// As in "failover.p99<=500 holds: it is 402, with a 95% interval of 371 to 424."
    fn words(&self, runs: u64) -> String {
        let verdict = match self.outcome() {
            Outcome::Held => "holds",
            Outcome::Inconclusive => "is inconclusive",
            Outcome::Failed => "is violated",
        };
        let figures = match (self.value.map(|value| short(value, 5)), self.ci95) {
            (None, _) => "no run gave a value for it".to_owned(),
            (Some(value), [low, high]) if low == high => format!("it is {value}"),
            (Some(value), [low, f64::INFINITY]) => format!(
                "it is {value}, and its 95% interval, from {}, has no upper end",
                short(low, 5)
            ),
            (Some(value), [low, high]) => format!(
                "it is {value}, with a 95% interval of {} to {}",
                short(low, 5),
                short(high, 5)
            ),
        };
        let advice = match self.doubt {
            _ if self.outcome() != Outcome::Inconclusive => String::new(),
            Doubt::NoValues => " A time needs a run that elects a leader, and a failover needs a \
                fault, such as --at TIME:crash=leader.".to_owned(),
            Doubt::Censored => " Some runs stopped too soon to give their value, or never would; raise --for or --max-steps, \
                 or expect a lower percentile."
                .to_owned(),
            Doubt::TooFewRuns(fewest) => {
                format!(" A verdict needs at least {} with a value; raise --trials.", counted(fewest, "run"))
            }
            Doubt::Chance => format!(" The interval is too wide for a verdict after {}; raise --trials.", counted(runs, "run")),
        };
        format!(
            "{}: {figures}.{advice}",
            tinted(self.outcome(), &format!("{} {verdict}", self.expect))
        )
    }
}

impl Measurement {
    /// A line for each gate that holds, or for each that does not.
    pub(in crate::report) fn gate_lines(&self, holds: bool) -> impl Iterator<Item = String> {
        let gates =
            self.expectations.iter().filter(move |gate| (gate.outcome() == Outcome::Held) == holds);
        gates.map(|gate| gate.words(self.trials))
    }
}
