//! Verdicts as the rows of a sweep.

use super::check::{Checks, coverage, judgements};
use super::sweep::{Row, Sweepable};
use super::text::{count, tinted};
use super::{Outcome, Report};
use crate::check::{Judgement, Part};
use crate::protocol::Verdict;
use indexmap::IndexSet;

impl Sweepable for Checks {
    const TITLE: &'static str = "A sweep of verdicts";
    const HEADINGS: &'static [&'static str] = &["property", "verdict", ">states"];
    const HAS_VERDICTS: bool = true;

    fn sweep_rows(&self, _: &[&Self]) -> Vec<Row> {
        let rows = judgements(&self.parts).map(|(part, it)| Row {
            cells: vec![
                match it.verdict.outcome() == Outcome::Inconclusive && it.holds_within_bounds() {
                    true => tinted(Outcome::Inconclusive, "bounded"),
                    false => it.verdict.tinted(),
                },
                count(part.states),
            ],
            ..Row::new(&part.algorithm, part.n, &it.name)
        });
        rows.collect()
    }

    fn setbacks(&self) -> Vec<(Outcome, String)> {
        let unmet = judgements(&self.parts).filter(|(_, it)| it.verdict != Verdict::Holds);
        let setback = |(part, it): (&Part, &Judgement)| {
            let word = if it.holds_within_bounds() { "bounded" } else { it.verdict.word() };
            // What --expect accepts is no failure.
            let outcome = it.verdict.outcome().min(self.outcome());
            (outcome, format!("{}: {} is {word}", part.algorithm, it.name))
        };
        unmet.map(setback).collect()
    }

    /// What is covered at every point, and so leaves out the faults that are swept.
    fn footer(all: &[&Self], _: &str) -> String {
        let line = |(at, first): (usize, &[Part])| {
            let points = all.iter().filter_map(|it| it.by_algorithm().nth(at));
            let clauses = |parts: &[Part]| {
                IndexSet::<_>::from_iter(coverage(parts).split("; ").map(str::to_owned))
            };
            let shared =
                points.clone().map(clauses).fold(clauses(first), |shared, own| &shared & &own);
            let timing = |parts: &[Part]| parts[0].job.scenario.links.delay;
            let varying = match points.clone().all(|it| timing(it) == timing(first)) {
                true => "",
                false => {
                    "\nEach point has the delays that the model assumes there, so this shows no margin; give --delay A..B."
                }
            };
            format!("{}: {}.{varying}\n", first[0].algorithm, Vec::from_iter(shared).join("; "))
        };
        all[0].by_algorithm().enumerate().map(line).collect()
    }
}
