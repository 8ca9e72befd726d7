//! What Monte Carlo measured.

mod quantity;
mod samples;
mod sweep;

pub(crate) use samples::write_samples;

use super::figure::Panels;
use super::labels::Labels;
use super::runs::log;
use super::sweep::Sweepable;
use super::text::{count, percent, tinted};
use super::{Case, Document, Outcome, Report, Table, title};
use crate::report::Program;
use crate::simulate::{Batch, EventLog, Frequency, Mass, Measurement};
use crate::stored::json::{Value, json};
use crate::stored::search::Arrangement;
use crate::stored::simulate as stored;
use serde::Serialize;
use std::sync::Arc;

const COST_HEADINGS: [&str; 12] = [
    "algorithm",
    ">n",
    ">trials",
    "cost",
    ">mean",
    ">95%",
    ">sd",
    ">min",
    ">p50",
    ">p99",
    ">max",
    ">per node",
];
const SHARE_HEADINGS: [&str; 5] =
    ["algorithm", ">n", "two leaders at once", "no leader at the end", "any violation"];

/// The most nodes of a trial whose arrangement is printed as text.
const MAX_LISTED_NODES: u64 = 1000;

/// The results of `simulate`, or of one shard of it.
pub(crate) struct Simulations {
    program: Program,
    pub parts: Vec<Arc<Batch>>,
    measurements: Vec<Measurement>,
    /// One for each part, where a single trial was asked for.
    logs: Vec<EventLog>,
    is_shard: bool,
    /// Each algorithm and size that was out of reach, and why.
    pub stops: Vec<(&'static str, u64, String)>,
}

/// The fields of a summary that there is none of.
fn fill_blanks(summary: &mut Value) {
    for key in ["mean", "sd", "ci95", "min", "max", "p50", "p99", "p50_ci95", "p99_ci95"] {
        summary[key] = summary[key].clone();
    }
}

/// A measurement with its distributions in their quantities.
fn result(measured: &Measurement) -> Value {
    let mut result = json!(measured);
    if measured.long_runs.is_some() {
        fill_blanks(&mut result["failover"]);
    }
    let mass = |&Mass { value, count, censored, .. }: &Mass| {
        let is_whole = value.fract() == 0.0 && value < 1e18;
        let value = if is_whole { json!(value as u64) } else { json!(value) };
        match censored {
            0 => json!({ "value": value, "count": count }),
            _ => json!({ "value": value, "count": count, "censored": censored }),
        }
    };
    for (name, masses) in &measured.masses {
        let is_own = measured.costs.contains_key(name);
        let summary =
            if is_own { &mut result["costs"][name.as_str()] } else { &mut result[name.as_str()] };
        if !summary.is_null() {
            summary["distribution"] = Value::Array(masses.iter().map(mass).collect());
        }
    }
    result
}

/// Gives every interval within a row its two columns.
fn widen_intervals(row: &mut Value) {
    let Value::Object(fields) = row else { return };
    for (key, field) in fields {
        match key.ends_with("ci95") && field.is_null() {
            true => *field = json!([(); 2]),
            false => widen_intervals(field),
        }
    }
}

/// Every row of one command has the same columns, whichever of its figures exist.
fn row(measured: &Measurement) -> Value {
    let mut row = json!(measured);
    row["violated"] = measured.violated.iter().map(|broken| broken.property.as_str()).collect();
    if !measured.expectations.is_empty() {
        let verdicts =
            measured.expectations.iter().map(|gate| (gate.expect.clone(), json!(gate.verdict)));
        row["expectations"] = Value::Object(verdicts.collect());
    }
    fill_blanks(&mut row["time"]);
    if measured.long_runs.is_some() {
        fill_blanks(&mut row["failover"]);
    }
    let optional = [
        ("ever_two_leaders", json!(measured.ever_two_leaders.unwrap_or(measured.two_leaders))),
        ("timers_set", json!(measured.timers_set)),
        ("untested", json!(measured.untested)),
        ("unsupported", json!(measured.unsupported)),
        ("partial", json!(measured.partial)),
        ("unit", json!(measured.unit)),
        ("inputs_never_given", json!(measured.inputs_never_given)),
        ("events_always_skipped", json!(measured.events_always_skipped)),
    ];
    if let Value::Object(fields) = &mut row {
        fields.retain(|key, _| {
            !["flooded", "vacuous"].contains(&key.as_str())
                && optional.iter().all(|column| column.0 != key)
        });
        fields.extend(optional.map(|(key, value)| (key.to_owned(), value)));
    }
    widen_intervals(&mut row);
    row
}

impl Simulations {
    pub fn new(program: Program, is_shard: bool) -> Self {
        let (parts, measurements, logs, stops) = Default::default();
        Self { program, parts, measurements, logs, is_shard, stops }
    }

    pub fn add(&mut self, part: Arc<Batch>, log: Option<EventLog>) {
        self.measurements.extend(part.measurement());
        self.parts.push(part);
        self.logs.extend(log);
    }

    fn labels(&self) -> Labels<'_> {
        Labels(
            self.measurements
                .iter()
                .map(|measured| (&*measured.algorithm, measured.params.clone()))
                .collect(),
        )
    }

    fn cost_rows(&self) -> Vec<Vec<String>> {
        let labels = self.labels();
        let of = |(row, measured): (usize, &Measurement)| {
            let mut first = [labels.of(row), count(measured.n), count(measured.trials)];
            Vec::from_iter(
                measured.cost_rows().map(|row| [std::mem::take(&mut first).into(), row].concat()),
            )
        };
        self.measurements.iter().enumerate().flat_map(of).collect()
    }

    /// The lines that go with the table of costs.
    fn remarks(&self) -> String {
        let services: String = self.measurements.iter().filter_map(Measurement::service).collect();
        let met = self.measurements.iter().flat_map(|own| {
            own.gate_lines(true).map(|line| format!("{}: {line}\n", own.heading()))
        });
        let most = match &self.measurements[..] {
            [only] => only.most_expensive_trial(),
            _ => None,
        };
        self.labels().key()
            + &most.unwrap_or_default()
            + &services
            + &met.collect::<String>()
            + &quantity::caveats(self.measurements.iter())
    }

    fn has_shares(&self) -> bool {
        let is_eventful = |measured: &Measurement| {
            measured.violations > 0
                || !measured.faults.is_empty()
                || !measured.options.aimed.is_empty()
        };
        self.logs.is_empty() && self.measurements.iter().any(is_eventful)
    }

    fn share_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let labels = self.labels();
        self.measurements.iter().enumerate().map(move |(row, measured)| {
            let bound = if measured.unfinished > 0 { "≥ " } else { "" };
            let cell = |Frequency { rate, ci95: [low, high], .. }| {
                format!("{bound}{} ({} to {})", percent(rate), percent(low), percent(high))
            };
            let shares = [
                measured.ever_two_leaders.unwrap_or(measured.two_leaders),
                measured.no_leader,
                measured.any_violation,
            ];
            [labels.of(row), count(measured.n)].into_iter().chain(shares.map(cell)).collect()
        })
    }

    fn cases(&self) -> Vec<Case> {
        let measured = self.measurements.iter().map(|measured| {
            let (suite, troubles) =
                (title(&measured.algorithm, &measured.params), measured.troubles(&self.program));
            Case::new(&suite, &format!("n = {}", measured.n), measured.outcome(), &troubles)
        });
        let stops = (self.stops.iter())
            .map(|(name, n, why)| Case::new(name, &format!("n = {n}"), Outcome::Inconclusive, why));
        measured.chain(stops).collect()
    }

    /// The settings that `all` these reports share, and their verdict.
    fn closing(all: &[&Self]) -> String {
        let measurements = || all.iter().flat_map(|section| &section.measurements);
        let shared = measurements().map(Measurement::conditions).reduce(|mut shared, own| {
            shared.retain(|word| own.contains(word));
            shared
        });
        let mut text = shared.map_or(String::new(), |words| words.join(", ") + ". ");
        if all.iter().all(|report| Outcome::worst(&report.cases()) == Outcome::Held)
            && let Some(least_tested) = measurements().max_by_key(|measured| measured.timers_set)
        {
            text +=
                &tinted(Outcome::Held, &format!("No run violated {}.", least_tested.unbroken()));
        }
        if let Some(part) =
            all.iter().filter(|section| section.is_shard).find_map(|section| section.parts.first())
        {
            let (index, of) = (part.shard.index, part.shard.of);
            text += &format!(
                "\nThis is only shard {index}/{of}; save it with --format json for merge."
            );
        }
        text.trim().to_owned()
    }
}

impl Report for Simulations {
    const COMMAND: &'static str = "simulate";

    fn results(&self) -> impl Serialize {
        let with_tallies = |part: &Arc<Batch>| {
            let stored::SimulationSettings { n, seed, .. } = part.job;
            let bare = || json!({ "algorithm": part.algorithm, "n": n, "trials": 0, "seed": seed });
            let mut result = part.measurement().map_or_else(bare, |measured| json!(measured));
            result.extend(json!(**part));
            result
        };
        match self.is_shard {
            true => self.parts.iter().map(with_tallies).collect::<Vec<_>>(),
            false => {
                let mut results = Vec::from_iter(self.measurements.iter().map(result));
                for (result, log) in results.iter_mut().zip(&self.logs) {
                    result["arrangement"] = json!(Arrangement::from(&log.arrangement));
                }
                results
            }
        }
    }

    fn is_shard(&self) -> bool {
        self.is_shard
    }

    fn document(&self) -> Document {
        let (all, labels) = (&self.measurements, self.labels());
        let mut document = Document {
            findings: all
                .iter()
                .enumerate()
                .flat_map(|(at, measured)| measured.findings(&labels.of(at)))
                .collect(),
            cases: self.cases(),
            records: all.iter().map(row).collect(),
            usual_columns: "algorithm,n,trials,seed,unfinished,stalled,violations",
            ..Document::new("Simulated elections")
        };
        for (measured, log) in all.iter().zip(&self.logs) {
            document.evidence.gap().table(&format!("{}:", measured.heading()), log::events(log));
            document.evidence.notes(&match measured.n {
                ..=MAX_LISTED_NODES => log.arrangement.choices().join("\n"),
                _ if log.arrangement.choices().is_empty() => String::new(),
                _ => "--format json gives the arrangement of this trial.".to_owned(),
            });
        }
        let body = &mut document.body;
        body.table("", Table::new(COST_HEADINGS, self.cost_rows())).gap().notes(&self.remarks());
        all.iter().for_each(|measured| measured.distribution_tables(body));
        if self.has_shares() {
            let shares = Table::new(SHARE_HEADINGS, self.share_rows());
            body.gap().table("Share of runs, with its 95% interval:", shares);
        }
        body.gap()
            .notes(&String::from_iter(all.iter().map(|measured| measured.troubles(&self.program))));
        body.gap().scope(&Self::closing(&[self]));
        let mut panels = Panels::default();
        for row in self.sweep_rows(&[]) {
            panels.series(&row.quantity, row.network()).masses = row.masses.clone();
        }
        body.figure(
            panels.distributions(),
            "Each curve gives the share of runs, or of failovers, with at most that cost. It \
             ends below 1 if some had not finished.",
        );
        document
    }
}
