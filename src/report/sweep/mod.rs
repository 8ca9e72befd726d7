//! One command's results at each point of a sweep.

mod grid;

use super::document::{Blocks, Document};
use super::text::count;
use super::{Finding, Report, trace};
use crate::stored::json::{Value, json};
use crate::sweep::Point;
use grid::Grid;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// More margins than this would bury the verdict, so they are printed only below the table.
const MAX_MARGINS: usize = 3;

/// A report for each point. Where nothing is swept, it is its one report in every format.
pub(crate) struct Swept<R>(pub Vec<(Point, R)>);

/// One quantity of one algorithm at one size.
#[derive(Default)]
pub(super) struct Row {
    pub algorithm: String,
    pub n: u64,
    pub quantity: String,
    /// Under the headings after the first.
    pub cells: Vec<String>,
    /// The verdict, where the quantity is a property.
    pub verdict: Option<String>,
    /// What the curve goes through, and its 95% interval.
    pub value: Option<f64>,
    pub band: Option<[f64; 2]>,
    /// Whether the value is only a lower bound.
    pub is_bound: bool,
    /// Rising values, each with its probability.
    pub masses: Vec<[f64; 2]>,
}

impl Row {
    pub fn new(algorithm: &str, n: u64, quantity: &str) -> Self {
        Self { algorithm: algorithm.into(), n, quantity: quantity.into(), ..Self::default() }
    }

    pub fn network(&self) -> String {
        format!("{}, n = {}", self.algorithm, count(self.n))
    }
}

/// A report that can be one point of a sweep.
pub(super) trait Sweepable: Report {
    const TITLE: &'static str;
    /// That of the quantity, and then those of the cells.
    const HEADINGS: &'static [&'static str];

    /// Whether its rows compare each point with the first, and so must stay in the order given.
    const COMPARES_WITH_FIRST: bool = false;

    /// Its rows, as one of `all` the reports.
    fn sweep_rows(&self, all: &[&Self]) -> Vec<Row>;

    /// What went wrong in one of its cases, where the outcome does not tell.
    fn kinds_of_trouble(&self, _case: usize) -> Vec<&str> {
        Vec::new()
    }

    /// Adds the notes and the scope that `all` the reports share.
    fn footer(all: &[&Self], body: &mut Blocks);
}

/// Gives each of a point's results or records that point.
fn at_point(point: &Point, mut items: Vec<Value>) -> Vec<Value> {
    items.iter_mut().filter(|_| point.is_swept()).for_each(|item| item["point"] = json!(point));
    items
}

/// Each finding once, with the share of the points that have it.
fn tally(findings: Vec<IndexSet<Finding>>) -> impl Iterator<Item = Finding> {
    let (points, mut counts) = (findings.len(), IndexMap::<_, usize>::new());
    findings.into_iter().flatten().for_each(|finding| *counts.entry(finding).or_default() += 1);
    counts.into_iter().map(move |(mut finding, some)| {
        finding.qualifier += &match some < points {
            true => format!(", at {some} of {points} points"),
            false => ", at every point".to_owned(),
        };
        finding
    })
}

impl<R: Sweepable> Report for Swept<R> {
    const COMMAND: &'static str = R::COMMAND;

    fn results(&self) -> impl Serialize {
        let of = |(point, report): &(Point, R)| match json!(report.results()) {
            Value::Array(results) => at_point(point, results),
            _ => Vec::new(),
        };
        Vec::from_iter(self.0.iter().flat_map(of))
    }

    fn is_shard(&self) -> bool {
        self.0.iter().any(|(_, report)| report.is_shard())
    }

    fn document(&self) -> Document {
        if let Some((_, report)) = self.0.first().filter(|(point, _)| !point.is_swept()) {
            return report.document();
        }
        let (mut whole, grid) = (Document::new(R::TITLE), Grid::of(self));
        whole.body.table("", grid.table(R::HEADINGS));
        grid.draw(&mut whole.body);
        let margins = grid.margins();
        if !margins.is_empty() {
            let lines = margins.iter().map(|(subject, clause)| format!("{subject}: {clause}.\n"));
            whole.body.gap().paragraph("Of the values tried:").notes(&String::from_iter(lines));
        }
        let (mut findings, mut printed) = (Vec::new(), IndexSet::new());
        for (point, report) in &self.0 {
            let own = report.document();
            for (at, mut case) in own.cases.into_iter().enumerate() {
                // Each outcome and problem of a case is printed in full at the first point that has
                // it.
                if !case.detail.is_empty()
                    && printed.insert((at, case.outcome, report.kinds_of_trouble(at)))
                {
                    whole.body.gap().paragraph(&format!("At {point}:"));
                    match &case.counterexample {
                        Some(run) => whole.body.run(run, trace::explanation(run), &case.detail),
                        None => whole.body.notes(&case.detail),
                    };
                }
                case.name += &format!(", {point}");
                whole.cases.push(case);
            }
            whole.records.extend(at_point(point, own.records));
            whole.usual_columns = own.usual_columns;
            findings.push(IndexSet::from_iter(own.findings));
        }
        R::footer(&Vec::from_iter(self.0.iter().map(|(_, report)| report)), whole.body.gap());
        let outcome = whole.outcome();
        let margins =
            margins.iter().filter(|_| margins.len() <= MAX_MARGINS).map(|(subject, clause)| {
                Finding::new(&format!("Of the values tried for {subject}"), outcome, clause)
            });
        whole.findings = margins.chain(tally(findings)).collect();
        whole
    }
}
