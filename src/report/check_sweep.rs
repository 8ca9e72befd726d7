//! Verdicts as the rows of a sweep.

use super::check::{Checks, coverage, judgements};
use super::document::Blocks;
use super::sweep::{Row, Sweepable};
use super::text::count;
use crate::check::{Part, WorstCase};

fn worst_time(worst: &WorstCase, part: &Part) -> String {
    let bound = if worst.exact { "" } else { "at least " };
    let unit = part.job.scenario.unit;
    worst.time.map_or("unbounded".to_owned(), |time| format!("{bound}{} {unit}", count(time)))
}

impl Sweepable for Checks {
    const TITLE: &'static str = "A sweep of verdicts";
    const HEADINGS: &'static [&'static str] = &["property", "verdict", ">states"];

    fn sweep_rows(&self, _: &[&Self]) -> Vec<Row> {
        let rows = judgements(&self.parts).map(|(part, judgement)| Row {
            cells: vec![judgement.cell(), count(part.states)],
            verdict: Some(judgement.cell()),
            ..Row::new(&part.algorithm, part.n, &judgement.name)
        });
        let worst = self.parts.iter().filter_map(|part| {
            let cells = vec![worst_time(part.worst_case.as_ref()?, part), String::new()];
            Some(Row { cells, ..Row::new(&part.algorithm, part.n, "worst case") })
        });
        rows.chain(worst).collect()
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
                    "Each point uses the delays that the model assumes for its parameters, so \
                     the sweep shows no safety margin; fix the delays with --delay A..B.",
                );
            }
        }
    }
}
