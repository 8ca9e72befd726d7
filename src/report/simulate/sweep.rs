//! A simulation as the rows of a sweep.

use super::Simulations;
use super::quantity::{caveats, endings};
use crate::protocol::Verdict;
use crate::report::document::Blocks;
use crate::report::sweep::{Row, Sweepable};
use crate::report::text::percent;
use crate::report::text::{count, short};
use crate::report::title;
use crate::simulate::{Batch, Frequency, Mass, Measurement};
use indexmap::IndexMap;

impl Measurement {
    /// The cells of a quantity's difference from the first point of a sweep.
    fn difference(&self, name: &str, show: fn(f64) -> String) -> [String; 2] {
        let Some(found) = self.differences.get(name) else {
            let is_unknown = self.unknown_differences.iter().any(|unknown| unknown == name);
            return [if is_unknown { "unknown" } else { "" }.to_owned(), String::new()];
        };
        let sign = if found.mean > 0.0 { "+" } else { "" };
        let margin = self.margin(&format!("differences.{name}"), found.ci95, show);
        [format!("{sign}{}", show(found.mean)), margin]
    }

    /// A share that has no distribution, as a row of a sweep.
    fn share_row(
        &self,
        name: &str,
        label: &str,
        share: f64,
        ci95: Option<[f64; 2]>,
        margin: String,
    ) -> Row {
        let is_bound = self.unfinished > 0;
        let mean = format!("{}{}", if is_bound { "≥ " } else { "" }, percent(share));
        let cells = [count(self.trials), mean, margin, String::new(), String::new()];
        Row {
            cells: cells.into_iter().chain(self.difference(name, percent)).collect(),
            value: Some(share),
            band: ci95,
            is_bound,
            ..Row::new(&self.algorithm, self.n, label)
        }
    }

    /// `all` are the measurements of the sweep, which decide what rows each has.
    fn sweep_rows(&self, part: &Batch, all: &[&Self]) -> Vec<Row> {
        let distributions = part.distributions();
        let mut rows = Vec::new();
        for quantity in self.quantities() {
            let (own, mut below) = (self.cells(&quantity), 0.0);
            let cells = [0, 1, 4, 5].map(|at| own.get(at).cloned().unwrap_or_default());
            let step = |mass: &Mass| {
                [mass.value, mass.at_most - std::mem::replace(&mut below, mass.at_most)]
            };
            let runs = self.trials - if quantity.name == "time" { self.stalled } else { 0 };
            rows.push(Row {
                cells: ([count(runs)].into_iter().chain(cells))
                    .chain(self.difference(quantity.name, |value| short(value, 3)))
                    .collect(),
                value: quantity.summary.map(|summary| summary.mean),
                band: quantity.summary.and_then(|summary| summary.ci95),
                is_bound: quantity.is_bound,
                masses: distributions[quantity.name].iter().map(step).collect(),
                ..Row::new(&self.algorithm, self.n, &quantity.label)
            });
        }
        rows.extend(self.long_runs.map(|runs| {
            let (name, ci95) = ("leaderless_share", runs.leaderless_ci95);
            let margin = self.margin(name, ci95, percent);
            self.share_row(name, "share without a leader", runs.leaderless_share, ci95, margin)
        }));
        let mut add = |name, label, Frequency { rate, ci95: ci95 @ [low, high], .. }| {
            let ends = format!("{} to {}", percent(low), percent(high));
            rows.push(self.share_row(name, label, rate, Some(ci95), ends));
        };
        if all.iter().any(|measured| measured.stalled > 0) {
            add(
                "stalled",
                "share stalled",
                Frequency::among(self.stalled, self.trials, self.unfinished),
            );
        }
        if let Some(long) = self.long_runs {
            if all.iter().any(|own| own.long_runs.is_some_and(|long| long.no_serving_leader > 0)) {
                let share = Frequency::among(long.no_serving_leader, self.trials, self.unfinished);
                add("no_serving_leader", "share ending with no leader", share);
            }
            if all.iter().any(|own| own.two_leaders.count > 0) {
                add("two_leaders", "share ending with two leaders", self.two_leaders);
            }
        }
        if all.iter().any(|measured| measured.violations > 0) {
            add("any_violation", "share with a violation", self.any_violation);
        }
        rows
    }
}

impl Sweepable for Simulations {
    const TITLE: &'static str = "A sweep of simulated elections";
    const HEADINGS: &'static [&'static str] =
        &["cost", ">trials", ">mean", ">95%", ">p50", ">p99", ">change", ">95%"];
    const COMPARES_WITH_FIRST: bool = true;

    fn sweep_rows(&self, all: &[&Self]) -> Vec<Row> {
        let all = Vec::from_iter(all.iter().flat_map(|report| &report.measurements));
        let parts = self.parts.iter().filter_map(|part| Some((part, part.measurement()?)));
        parts.flat_map(|(part, measurement)| measurement.sweep_rows(part, &all)).collect()
    }

    fn kinds_of_trouble(&self, case: usize) -> Vec<&str> {
        let Some(found) = self.measurements.get(case) else { return Vec::new() };
        let ends = [
            ("stalled", found.stalled),
            ("unfinished", found.unfinished),
            ("unelected", found.unelected()),
        ];
        let ends = ends.into_iter().filter(|end| end.1 > 0).map(|end| end.0);
        let gates = found.expectations.iter().filter(|gate| gate.verdict != Verdict::Holds);
        found
            .violated
            .iter()
            .map(|violation| &*violation.property)
            .chain(gates.map(|gate| &*gate.expect))
            .chain(ends)
            .collect()
    }

    fn footer(all: &[&Self], body: &mut Blocks) {
        let measurements = || all.iter().flat_map(|section| &section.measurements);
        let mut shared = IndexMap::new();
        for Measurement { algorithm, params, .. } in measurements() {
            let known = shared.entry(algorithm).or_insert_with(|| params.clone());
            known.retain(|key, value| params.get(key) == Some(value));
        }
        let fixed = shared
            .iter()
            .filter(|setting| !setting.1.is_empty())
            .map(|setting| title(setting.0, setting.1) + "\n");
        let has_several = |measured: &Measurement| {
            measured
                .long_runs
                .is_some_and(|runs| ![0, measured.trials].contains(&runs.failover.count))
        };
        let by_run = "The change in failover compares each run's mean failover, over the runs \
            that have one at both points.\n";
        body.notes(
            &(fixed.collect::<String>()
                + &endings(measurements())
                    .map_or(String::new(), |line| format!("At all points together, {line}\n"))
                + &caveats(measurements())
                + "The change is relative to the first point, and is paired by run: all points use \
                the same random numbers.\n"
                + if measurements().any(has_several) { by_run } else { "" }),
        );
        body.scope(&Self::closing(all));
    }
}
