//! Verdicts as the rows of a sweep.

use super::check::{Checks, coverage, judgements};
use super::document::Blocks;
use super::sweep::{Row, Sweepable};
use super::text::count;
use crate::check::Part;

impl Sweepable for Checks {
    const TITLE: &'static str = "A sweep of verdicts";
    const HEADINGS: &'static [&'static str] = &["property", "verdict", ">states"];

    fn sweep_rows(&self, _: &[&Self]) -> Vec<Row> {
        let rows = judgements(&self.parts).map(|(part, judgement)| Row {
            cells: vec![judgement.cell(), count(part.states)],
            verdict: Some(judgement.cell()),
            ..Row::new(&part.algorithm, part.n, &judgement.name)
        });
        rows.collect()
    }

    /// What is covered at every point, and so leaves out the faults that are swept.
    fn footer(all: &[&Self], body: &mut Blocks) {
        let timing = |parts: &[Part]| parts[0].job.scenario.links.delay;
        for (at, first) in all[0].by_algorithm().enumerate() {
            let mut points = all.iter().filter_map(|checks| checks.by_algorithm().nth(at));
            let mut shared = coverage(first);
            for own in points.clone().map(coverage) {
                shared.retain(|clause| own.contains(clause));
            }
            body.scope(&format!("{}: {}.", first[0].algorithm, shared.join("; ")));
            if points.any(|parts| timing(parts) != timing(first)) {
                body.paragraph(
                    "Each point has the delays that the model assumes there, so this shows no margin; give --delay A..B.",
                );
            }
        }
    }
}
