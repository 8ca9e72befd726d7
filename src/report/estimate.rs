//! Growth rates, and whether they are the expected ones.

use super::growth::{CAVEAT, mean_cells, undecided};
use super::growth_plots::compare;
use super::labels::Labels;
use super::text::{count, figure, tinted, typeset};
use super::{Case, Document, Finding, Outcome, Report, Table};
use crate::estimate::{Class, Cost, Estimate, Expectation, Fit, Quantity};
use crate::network::Unit;
use crate::simulate::Measurement;
use crate::stored::json::{Value, json};
use indexmap::IndexSet;
use serde::Serialize;
use std::collections::BTreeMap;

/// The results of `estimate`.
pub(crate) struct Estimates {
    pub estimates: Vec<Estimate>,
    pub expectations: Vec<Expectation>,
    /// The program to name in commands that the user can run next.
    pub program: String,
}

const FIT_HEADINGS: [&str; 5] =
    ["algorithm", "fit", "class", "coefficient, 95%", ">local exponent"];

/// The usual classes and the user's `own`.
fn names(own: &[Class]) -> String {
    Vec::from_iter(Class::all(own).into_iter().map(String::from)).join(", ")
}

impl Estimate {
    pub(super) fn cost_table(&self) -> Table {
        let of_mean = |cost: Quantity| {
            let per_node = (cost == Cost::Messages.into()).then(|| ">per node".to_owned());
            [format!(">{cost}"), ">95%".to_owned()].into_iter().chain(per_node)
        };
        let headings =
            [">n".into(), ">trials".into()].into_iter().chain(self.means().flat_map(of_mean));
        let row = |it: &Measurement| {
            let mean = |cost: Quantity| {
                let per_node = (cost == Cost::Messages.into())
                    .then(|| figure(it.messages.mean / it.n as f64, 4));
                mean_cells(it, cost).into_iter().chain(per_node)
            };
            [count(it.n), count(it.trials)].into_iter().chain(self.means().flat_map(mean)).collect()
        };
        Table::new(headings, self.costs.iter().map(row))
    }

    /// A row for each mean, and for each standard deviation that is not 0.
    fn fit_rows(&self, mut title: String) -> Vec<Vec<String>> {
        let deviations = self.means().map(|it| Quantity { is_deviation: true, ..it });
        let deviations =
            deviations.filter(|&it| self.fit(it).is_some_and(|fit| fit.coefficient != 0.0));
        let row = |it: Quantity| {
            let cells = match self.decided(it) {
                Some(fit) => [format!("{it} ≈ {}", fit.formula()), fit.class(), fit.interval()],
                None => [it.to_string(), undecided(), String::new()],
            };
            [std::mem::take(&mut title)]
                .into_iter()
                .chain(cells)
                .chain(self.fit(it).map(Fit::slope))
                .collect()
        };
        self.means().chain(deviations).map(row).collect()
    }

    pub(super) fn units(&self) -> &'static str {
        match (self.costs[0].beeping, self.costs[0].unit) {
            (true, _) => "time in steps, messages in beeps",
            (false, Unit::Ms) => "time in ms",
            (false, Unit::Pips) => "time in pips",
        }
    }

    /// How an expectation fares, in a clause.
    fn held_to(&self, expectation: &Expectation) -> (Outcome, String) {
        let cost = expectation.quantity();
        let (outcome, fate) = match (expectation.is_met(self), self.fit(cost)) {
            (Some(true), _) => (Outcome::Held, "met".to_owned()),
            (Some(false), Some(fit)) => (
                Outcome::Failed,
                format!("not met: the class is {}, {cost} ≈ {}", fit.class, fit.formula()),
            ),
            _ => (Outcome::Inconclusive, "undecided".to_owned()),
        };
        (outcome, format!("the expectation {expectation} is {fate}"))
    }

    /// The leading term of each mean, and what went wrong in the runs.
    fn findings(&self, label: &str) -> Vec<Finding> {
        let growth = self.means().map(|cost| match self.decided(cost) {
            Some(fit) => format!("{cost} ≈ {}", typeset(&fit.leading())),
            None => format!("{cost} undecided"),
        });
        let clause = format!("to the leading term, {}", Vec::from_iter(growth).join(", "));
        let troubles = self.costs.iter().filter(|measured| measured.outcome() != Outcome::Held);
        let troubles = troubles.flat_map(|measured| measured.findings(label));
        troubles.chain([Finding::new(label, Outcome::Held, &clause)]).collect()
    }

    fn record(&self) -> Value {
        let columns = |cost: Quantity| (cost.cost.to_owned(), self.columns(cost));
        let deviations = self.means().map(|cost| Quantity { is_deviation: true, ..cost });
        json!({
            "algorithm": self.algorithm,
            "time": self.columns(Cost::Time),
            "messages": self.columns(Cost::Messages),
            "settings": self.title(),
            "own_costs": BTreeMap::from_iter(self.means().skip(Cost::BOTH.len()).map(columns)),
            "sd": BTreeMap::from_iter(deviations.map(columns)),
        })
    }
}

/// "Seed 1".
pub(super) fn seeds<'a>(estimates: impl IntoIterator<Item = &'a Estimate>) -> String {
    let costs = estimates.into_iter().flat_map(|it| &it.costs);
    let seeds = Vec::from_iter(costs.map(|it| it.seed.to_string()).collect::<IndexSet<_>>());
    format!("Seed{} {}", if seeds.len() > 1 { "s" } else { "" }, seeds.join(", "))
}

impl Estimates {
    /// What the table of fits does and does not say.
    fn key(&self) -> String {
        let own = self.estimates.first().map_or(&[][..], |it| &it.classes);
        format!(
            "Each class is the best of those tried: {}; --class adds one.\n\
             The local exponent is the power of n as which a cost grows over the largest sizes, with \
             its 95% interval.",
            names(own)
        )
    }

    /// Adds the cases of one estimate, and notes on what went wrong, what is undecided, and how each
    /// expectation fared.
    fn judge(&self, estimate: &Estimate, label: &str, document: &mut Document) {
        let (title, troubles) = (estimate.title(), estimate.troubles(&self.program));
        let runs = estimate.costs.iter().map(Measurement::outcome).max().unwrap_or(Outcome::Held);
        document.cases.push(Case::new(&title, "runs", runs, &troubles));
        document.findings.extend(estimate.findings(label));
        let mut notes = troubles + &estimate.doubts(estimate.means());
        for expectation in &self.expectations {
            let (outcome, clause) = estimate.held_to(expectation);
            notes += &format!("{}\n", tinted(outcome, &format!("{title}: {clause}.")));
            let doubt =
                estimate.doubt(expectation.quantity()).filter(|_| outcome == Outcome::Inconclusive);
            let detail = format!(
                "{title}: {clause}{}",
                doubt.map_or(".".to_owned(), |why| format!(": {why}"))
            );
            document.cases.push(Case::new(&title, &expectation.to_string(), outcome, &detail));
            document.findings.push(Finding::new(label, outcome, &clause));
        }
        document.body.notes(&notes);
    }
}

impl Report for Estimates {
    const COMMAND: &'static str = "estimate";

    fn results(&self) -> impl Serialize {
        &self.estimates
    }

    fn document(&self) -> Document {
        let (all, mut document) =
            (&self.estimates, Document::new("How the costs of an election grow"));
        let labels = Labels(
            all.iter().map(|estimate| (&*estimate.algorithm, estimate.settings())).collect(),
        );
        let fits =
            all.iter().enumerate().flat_map(|(at, estimate)| estimate.fit_rows(labels.of(at)));
        document.body.table("", Table::new(FIT_HEADINGS, fits).with_formulas()).gap();
        for (at, estimate) in all.iter().enumerate() {
            self.judge(estimate, &labels.of(at), &mut document);
            estimate
                .measurements(document.evidence.heading(&estimate.title(), estimate.units()), at);
            document.records.push(estimate.record());
        }
        document.body.gap().paragraph(&self.key()).scope(&format!("{}. {CAVEAT}", seeds(all)));
        compare(&mut document.body, &Vec::from_iter(all));
        document
    }
}
