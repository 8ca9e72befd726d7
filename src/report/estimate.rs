//! Growth rates, and whether they are the expected ones.

use super::growth::{CAVEAT, mean_cells, undecided};
use super::labels::Labels;
use super::text::{bold, count, figure, table, tinted};
use super::{Case, Outcome, Report};
use crate::estimate::{Class, Cost, Estimate, Expectation, Fit, Quantity};
use crate::simulate::Measurement;
use crate::stored::json::json;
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

pub(super) const FIT_HEADINGS: [&str; 5] =
    ["algorithm", "fit", "class", "coefficient, 95%", ">local exponent"];

/// The usual classes and the user's `own`.
fn names(own: &[Class]) -> String {
    Vec::from_iter(Class::all(own).into_iter().map(String::from)).join(", ")
}

impl Estimate {
    pub(super) fn cost_headings(&self) -> Vec<String> {
        let mean = |it: Quantity| {
            let per_node = (it == Cost::Messages.into()).then(|| ">per node".to_owned());
            [format!(">{it}"), ">95%".to_owned()].into_iter().chain(per_node)
        };
        [">n", ">trials"]
            .map(str::to_owned)
            .into_iter()
            .chain(self.means().flat_map(mean))
            .collect()
    }

    pub(super) fn cost_rows(&self) -> Vec<Vec<String>> {
        let row = |it: &Measurement| {
            let mean = |cost: Quantity| {
                let per_node = (cost == Cost::Messages.into())
                    .then(|| figure(it.messages.mean / it.n as f64, 4));
                mean_cells(it, cost).into_iter().chain(per_node)
            };
            [count(it.n), count(it.trials)].into_iter().chain(self.means().flat_map(mean)).collect()
        };
        self.costs.iter().map(row).collect()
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
        if self.costs[0].beeping { "time in steps, messages in beeps" } else { "time in pips" }
    }

    fn held_to(&self, expectation: &Expectation) -> Case {
        let (cost, title) = (expectation.quantity(), self.title());
        let found = self.fit(cost).map(|fit| (fit.class, fit.formula()));
        let (outcome, detail) = match (expectation.is_met(self), found) {
            (Some(true), _) => (Outcome::Held, "is met.".to_owned()),
            (Some(false), Some((growth, formula))) => {
                (Outcome::Failed, format!("is not met: the class is {growth}, {cost} ≈ {formula}."))
            }
            _ => {
                let why = self.doubt(cost).unwrap_or_default();
                (Outcome::Inconclusive, format!("is undecided: {why}"))
            }
        };
        let detail = format!("{title}: the expectation {expectation} {detail}");
        Case { suite: title, name: expectation.to_string(), outcome, detail }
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
    pub(super) fn key(&self) -> String {
        let own = self.estimates.first().map_or(&[][..], |it| &it.classes);
        format!(
            "Each class is the best of those tried: {}; --class adds one.\n\
             The local exponent is the power of n as which a cost grows over the largest sizes, with \
             its 95% interval.",
            names(own)
        )
    }

    /// What went wrong, what is undecided, and how each expectation fared.
    pub(super) fn notes(&self) -> String {
        let of = |it: &Estimate| {
            let cases = self.expectations.iter().map(|expectation| it.held_to(expectation));
            let line = |case: Case| {
                // The doubt has been told just above.
                let told = case.detail.split_once(" undecided: ").map(|(told, _)| told);
                let words = told.map_or(case.detail.clone(), |told| format!("{told} undecided."));
                tinted(case.outcome, &words) + "\n"
            };
            it.troubles(&self.program)
                + &it.doubts(it.means())
                + &cases.map(line).collect::<String>()
        };
        self.estimates.iter().map(of).collect()
    }
}

impl Estimates {
    pub(super) fn fit_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let labels =
            Labels(self.estimates.iter().map(|it| (&*it.algorithm, it.settings())).collect());
        self.estimates.iter().enumerate().flat_map(move |(row, it)| it.fit_rows(labels.of(row)))
    }
}

impl Report for Estimates {
    const COMMAND: &'static str = "estimate";

    fn results(&self) -> impl Serialize {
        &self.estimates
    }

    fn rows(&self) -> impl Serialize {
        let row = |it: &Estimate| {
            json!({
                "algorithm": it.algorithm,
                "time": it.columns(Cost::Time),
                "messages": it.columns(Cost::Messages),
                "settings": it.title(),
                "own_costs": BTreeMap::from_iter(it.means().skip(Cost::BOTH.len()).map(|cost| (cost.cost, it.columns(cost)))),
                "sd": BTreeMap::from_iter(it.means().map(|cost| (cost.cost, it.columns(Quantity { is_deviation: true, ..cost })))),
            })
        };
        self.estimates.iter().map(row).collect::<Vec<_>>()
    }

    fn text(&self) -> String {
        let measured = |it: &Estimate| {
            let headings = it.cost_headings();
            let costs = table(&Vec::from_iter(headings.iter().map(String::as_str)), it.cost_rows());
            format!("{}: {}\n{costs}", bold(&it.title()), it.units())
        };
        let mut sections: Vec<_> = self.estimates.iter().map(measured).collect();
        sections.push(table(&FIT_HEADINGS, self.fit_rows()));
        sections.push(self.notes());
        sections.push(format!("{}\n{}. {CAVEAT}\n", self.key(), seeds(&self.estimates)));
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }

    fn cases(&self) -> Vec<Case> {
        let of = |it: &Estimate| {
            let runs = Case {
                suite: it.title(),
                name: "runs".to_owned(),
                outcome: it.costs.iter().map(Measurement::outcome).max().unwrap_or(Outcome::Held),
                detail: it.troubles(&self.program),
            };
            let expected = self.expectations.iter().map(|expectation| it.held_to(expectation));
            [runs].into_iter().chain(expected).collect::<Vec<_>>()
        };
        self.estimates.iter().flat_map(of).collect()
    }
}
