//! Growth rates, and whether they are the expected ones.

use super::growth::{Base, CAVEAT, mean_cells, undecided};
use super::growth_plots::compare;
use super::labels::Labels;
use super::text::{count, figure, tinted, typeset};
use super::{Case, Document, Finding, Outcome, Program, Report, Table};
use crate::compact::map_of;
use crate::estimate::{Class, Cost, Estimate, Expectation, Fit, Quantity};
use crate::network::Unit;
use crate::simulate::Measurement;
use crate::stored::json::{Value, json};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// The results of `estimate`.
pub(crate) struct Estimates {
    pub estimates: Vec<Estimate>,
    pub expectations: Vec<Expectation>,
    /// The program to name in commands that the user can run next.
    pub program: Program,
}

const FIT_HEADINGS: [&str; 5] =
    ["algorithm", "fit", "class", "coefficient, 95%", ">local exponent"];

/// The usual classes and the user's `own`.
fn names(own: &[Class]) -> String {
    Vec::from_iter(Class::all(own).into_iter().map(String::from)).join(", ")
}

impl Estimate {
    pub(super) fn cost_table(&self) -> Table {
        if self.is_of_worst_cases() {
            let headings = self.means().map(|cost| format!(">worst {cost} found"));
            let row = |measured: &Measurement| {
                let cell = |cost: Quantity| mean_cells(measured, cost)[0].clone();
                [count(measured.n)].into_iter().chain(self.means().map(cell)).collect()
            };
            return Table::new(
                [">n".into()].into_iter().chain(headings),
                self.costs.iter().map(row),
            );
        }
        let of_mean = |cost: Quantity| {
            let per_node = (cost == Cost::Messages.into()).then(|| ">per node".to_owned());
            [format!(">{cost}"), ">95%".to_owned()].into_iter().chain(per_node)
        };
        let headings =
            [">n".into(), ">trials".into()].into_iter().chain(self.means().flat_map(of_mean));
        let row = |measured: &Measurement| {
            let mean = |cost: Quantity| {
                let per_node = (cost == Cost::Messages.into())
                    .then(|| figure(measured.messages.mean / measured.n as f64, 4));
                mean_cells(measured, cost).into_iter().chain(per_node)
            };
            [count(measured.n), count(measured.trials)]
                .into_iter()
                .chain(self.means().flat_map(mean))
                .collect()
        };
        Table::new(headings, self.costs.iter().map(row))
    }

    /// Each mean, and each standard deviation that is not 0.
    fn quantities(&self) -> impl Iterator<Item = Quantity<'_>> {
        let deviations = self.means().map(|mean| Quantity { is_deviation: true, ..mean });
        let varies = |&sd: &Quantity| self.fit(sd).is_some_and(|fit| fit.coefficient != 0.0);
        self.means().chain(deviations.filter(varies))
    }

    fn fit_rows(&self, mut label: String) -> Vec<Vec<String>> {
        let row = |cost: Quantity| {
            let [formula, class, interval] = match self.decided(cost) {
                Some(fit) => [
                    format!("{cost} ≈ {}", fit.formula(Base::E)),
                    fit.class(),
                    fit.interval(Base::E),
                ],
                None => [cost.to_string(), undecided(), String::new()],
            };
            let slope = self.fit(cost).map(Fit::slope).unwrap_or_default();
            vec![std::mem::take(&mut label), formula, class, interval, slope]
        };
        self.quantities().map(row).collect()
    }

    /// The fits that have a logarithm, with that to base 2.
    fn lg_rows(&self, mut label: String) -> Vec<Vec<String>> {
        let row = |cost: Quantity| {
            let fit = self
                .decided(cost)
                .filter(|fit| fit.terms.iter().any(|summand| summand.term.logs != 0))?;
            let formula = format!("{cost} ≈ {}", fit.formula(Base::Two));
            Some(vec![std::mem::take(&mut label), formula, fit.interval(Base::Two)])
        };
        self.quantities().filter_map(row).collect()
    }

    /// A row of CSV for each size, with each cost as it was measured and as it is fitted.
    fn points(&self) -> impl Iterator<Item = Value> {
        self.costs.iter().map(|measured| {
            let (n, trials) = (measured.n, measured.trials);
            let mut point = json!({ "algorithm": self.algorithm, "settings": self.title(), "n": n, "trials": trials });
            for cost in self.means() {
                let summary = cost.of(measured).map(|(summary, _)| summary);
                let fit = self.decided(cost).filter(|fit| fit.range[0] <= n);
                point[cost.cost] = json!({
                    "mean": summary.map(|summary| summary.mean),
                    "ci95": ([0, 1].map(|end| summary.and_then(|summary| Some(summary.ci95?[end])))),
                    "sd": summary.and_then(|summary| summary.sd),
                    "is_lower_bound": cost.is_censored(measured) || measured.options.worst,
                    "fitted": fit.map(|fit| fit.at(n as f64)),
                });
            }
            point
        })
    }

    pub(super) fn units(&self) -> &'static str {
        match (self.costs[0].beeping, self.costs[0].unit) {
            (true, _) => "time in steps, messages in beeps",
            (false, Unit::Ms) => "time in ms",
            (false, Unit::Pips) => "time in pips (by default, one pip is one message delay)",
        }
    }

    /// Whether an expectation is met, as a clause.
    fn held_to(&self, expectation: &Expectation) -> (Outcome, String) {
        let cost = expectation.quantity();
        let (outcome, fate) = match (expectation.is_met(self), self.fit(cost)) {
            (Some(true), _) => (Outcome::Held, "met".to_owned()),
            (Some(false), Some(fit)) => (
                Outcome::Failed,
                format!("not met: the class is {}, {cost} ≈ {}", fit.class, fit.formula(Base::E)),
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
        let runs = if self.is_of_worst_cases() { "in the worst runs found, " } else { "" };
        let clause = format!("{runs}to the leading term, {}", Vec::from_iter(growth).join(", "));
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
            "own_costs": map_of(self.means().skip(Cost::BOTH.len()).map(columns)),
            "sd": map_of(deviations.map(columns)),
            "lg": IndexMap::<_, _>::from_iter(self.means().map(|cost| (cost.cost, self.lg_columns(cost)))),
        })
    }
}

/// "Seed 1".
pub(super) fn seeds<'a>(estimates: impl IntoIterator<Item = &'a Estimate>) -> String {
    let costs = estimates.into_iter().flat_map(|estimate| &estimate.costs);
    let seeds =
        Vec::from_iter(costs.map(|measured| measured.seed.to_string()).collect::<IndexSet<_>>());
    format!("Seed{} {}", if seeds.len() > 1 { "s" } else { "" }, seeds.join(", "))
}

impl Estimates {
    /// The measured points, as rows of CSV.
    pub fn points(&self) -> Vec<Value> {
        self.estimates.iter().flat_map(Estimate::points).collect()
    }

    /// What the table of fits does and does not say.
    fn key(&self) -> String {
        let own = self.estimates.first().map_or(&[][..], |estimate| &estimate.classes);
        format!(
            "Each class is the best fit among: {}; --class adds one.\nThe local exponent is the \
             k for which a cost grows like n^k over the largest sizes, with its 95% interval.",
            names(own)
        )
    }

    /// Adds the cases of one estimate, and notes on what went wrong, what is undecided, and whether
    /// each expectation was met.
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
        let rows = |of: fn(&Estimate, String) -> Vec<Vec<String>>| {
            Vec::from_iter(
                all.iter().enumerate().flat_map(|(at, estimate)| of(estimate, labels.of(at))),
            )
        };
        document.body.table("", Table::new(FIT_HEADINGS, rows(Estimate::fit_rows)).with_formulas());
        let in_lg = Table::new(["algorithm", "fit", "coefficient, 95%"], rows(Estimate::lg_rows));
        document
            .body
            .gap()
            .table("The same with lg, the logarithm to base 2:", in_lg.with_formulas())
            .gap();
        for (at, estimate) in all.iter().enumerate() {
            self.judge(estimate, &labels.of(at), &mut document);
            estimate.measurements(
                estimate.means(),
                document.evidence.heading(&estimate.title(), estimate.units()),
                at,
            );
            document.records.push(estimate.record());
        }
        if all.iter().any(Estimate::is_of_worst_cases) {
            let words = "Each point is the most expensive run that a search found for that cost, so it is a lower bound.";
            document.body.gap().scope(words);
        }
        document.body.gap().paragraph(&self.key()).scope(&format!("{}. {CAVEAT}", seeds(all)));
        compare(&mut document.body, &Vec::from_iter(all));
        document
    }
}
