//! Exact costs as the rows of a sweep.

use super::{ExactReports, notes, tables};
use crate::exact::{Answer, is_lower_bound};
use crate::report::document::Blocks;
use crate::report::sweep::{Row, Sweepable};
use crate::report::text::short;
use indexmap::IndexSet;

/// A longer fraction is left to the JSON.
const MAX_FRACTION: usize = 24;

/// The answers for one algorithm, at `all` the points.
fn answers_of<'a>(algorithm: &str, all: &[&'a ExactReports]) -> Vec<&'a Answer> {
    let answers = all.iter().flat_map(|reports| reports.answers());
    answers.filter(|answer| answer.job.rules.name == algorithm).collect()
}

impl Answer {
    /// `broken` names the properties that can break at some point of the sweep.
    fn sweep_rows(&self, broken: &IndexSet<&str>) -> Vec<Row> {
        let row = |name: &str, value: f64, text: String, fraction: Option<&String>| Row {
            is_bound: is_lower_bound(value, self.cut_off()),
            cells: [text]
                .into_iter()
                .chain(fraction.filter(|spelled| spelled.len() <= MAX_FRACTION).cloned())
                .collect(),
            value: Some(value).filter(|value| value.is_finite()),
            ..Row::new(self.job.rules.name, self.job.scenario.n, name)
        };
        let mean = |name: &str, mean: f64, fraction: &Option<String>| {
            let bound = if is_lower_bound(mean, self.cut_off()) { "≥ " } else { "" };
            row(name, mean, format!("{bound}{}", short(mean, 6)), fraction.as_ref())
        };
        let mut rows = Vec::new();
        for (name, cost) in self.unit_costs() {
            let masses = cost
                .distribution
                .iter()
                .flatten()
                .map(|mass| [mass.value as f64, mass.probability]);
            rows.push(Row { masses: masses.collect(), ..mean(name, cost.mean, &cost.fraction) });
        }
        for (name, range) in self.ranges() {
            rows.push(mean(&format!("{name}, best"), range.best_mean, &range.best_fraction));
            rows.push(mean(&format!("{name}, worst"), range.worst_mean, &range.worst_fraction));
        }
        for property in broken {
            let found = self.solved.costs.violation(property);
            let p = found.map_or(0.0, |violation| violation.probability);
            let text = tables::bounded(p, self.cut_off());
            rows.push(row(
                &format!("P({property} violated)"),
                p,
                text,
                found.and_then(|violation| violation.fraction.as_ref()),
            ));
        }
        rows
    }
}

impl Sweepable for ExactReports {
    const TITLE: &'static str = "A sweep of exact costs";
    const HEADINGS: &'static [&'static str] = &["quantity", ">mean", "exactly"];

    fn sweep_rows(&self, all: &[&Self]) -> Vec<Row> {
        let rows = |answer: &Answer| {
            let alike = answers_of(answer.job.rules.name, all).into_iter();
            let violated = alike.flat_map(|answer| answer.solved.costs.violated());
            answer.sweep_rows(&violated.map(|broken| broken.property.as_str()).collect())
        };
        self.answers().flat_map(rows).collect()
    }

    fn footer(all: &[&Self], body: &mut Blocks) {
        let reports = all.iter().flat_map(|reports| &reports.0);
        let answered = reports.filter(|report| !report.answers.is_empty());
        for name in IndexSet::<_>::from_iter(answered.clone().map(|report| report.rules.name)) {
            body.scope(&format!("{name}: {}", notes::assumptions(&answers_of(name, all))));
        }
        let notes: IndexSet<_> =
            answered.flat_map(|report| notes::notes(&report.answers)).collect();
        notes.iter().for_each(|note| _ = body.paragraph(note));
    }
}
