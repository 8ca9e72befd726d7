//! Exact costs and probabilities, with the scheduler that they assume.

mod drn;
mod notes;
mod record;
mod sweep;
mod tables;

pub(crate) use drn::write_drn;

use super::document::Blocks;
use super::figure::{Axis, Dot, Panels, Plot};
use super::text::{bold, count, figure, tinted};
use super::{Case, Document, Finding, Outcome, Report, title};
use crate::error::Error;
use crate::exact::words::rate;
use crate::exact::{Answer, ExactMass, NEGLIGIBLE, is_lower_bound};
use crate::protocol::{Claim, Rules};
use crate::stored::json::{Value, json};
use serde::Serialize;

/// The results of `exact`.
pub(crate) struct ExactReports(pub Vec<ExactReport>);

/// The exact costs of one algorithm, for one or more sizes.
pub(crate) struct ExactReport {
    pub rules: Rules,
    pub answers: Vec<Answer>,
    /// The sizes that were out of reach, and why.
    pub stops: Vec<(u64, Error)>,
    /// Whether a property that can break is a failure.
    pub expects_holds: bool,
    /// Each size and property of which a check has shown that it holds in the runs that were cut off.
    pub cleared: Vec<(u64, String)>,
}

impl ExactReport {
    fn title(&self) -> String {
        title(self.rules.name, &self.rules.params)
    }

    /// Each with its size and the name of its cost.
    fn distributions(&self) -> impl Iterator<Item = (u64, &'static str, &[ExactMass])> {
        self.answers.iter().flat_map(|answer| {
            let costs = answer.unit_costs().into_iter();
            costs.filter_map(|(name, cost)| {
                Some((answer.job.scenario.n, name, cost.distribution.as_deref()?))
            })
        })
    }

    /// Whether a property was shown to hold, and if not, why.
    fn verdict(&self, answer: &Answer, claim: &Claim) -> (Outcome, String) {
        let (costs, caveats) = (&answer.solved.costs, &answer.solved.caveats);
        let doubt = if let Some(broken) = costs.violation(claim.name) {
            let probability = tables::bounded(broken.probability, costs.cut_off());
            return (Outcome::Failed, format!("it is violated with probability {probability}"));
        } else if !claim.kind.is_judged_by_exact() {
            "only check can decide it"
        } else if costs.cut_off() > 0.0
            && !self.cleared.contains(&(answer.job.scenario.n, claim.name.to_owned()))
        {
            "some runs were cut off, and may violate it; use check"
        } else if self.rules.goal().is_some() {
            "runs end at the goal, and may violate it later; use check"
        } else if caveats.timers_left {
            "runs end with timers still set"
        } else if caveats.never_ends && claim.kind.is_at_end() {
            "no run ends, so it was never tested"
        } else {
            return (Outcome::Held, String::new());
        };
        (Outcome::Inconclusive, doubt.to_owned())
    }

    /// One for each size and property, if they are expected to hold.
    fn expectations(&self) -> Vec<Case> {
        let all = self
            .answers
            .iter()
            .flat_map(|answer| self.rules.claims.iter().map(move |claim| (answer, claim)));
        let case = |(answer, claim): (&Answer, &Claim)| {
            let (outcome, detail) = self.verdict(answer, claim);
            let name = format!("n={} {}", answer.job.scenario.n, claim.name);
            Case::new(&self.title(), &name, outcome, &detail)
        };
        all.filter(|_| self.expects_holds).map(case).collect()
    }

    fn notes(&self) -> Vec<String> {
        let unmet = self.expectations().into_iter().filter(|case| case.outcome != Outcome::Held);
        let unmet = unmet.map(|case| {
            let word = if case.outcome == Outcome::Failed { "violated" } else { "inconclusive" };
            format!("{}: {}: {}", tinted(case.outcome, word), case.name, case.detail)
        });
        let verdict = match Vec::from_iter(unmet).join("\n") {
            none if none.is_empty() => {
                "As expected, no run of this schedule violates a property.".to_owned()
            }
            lines => lines,
        };
        notes::notes(&self.answers)
            .into_iter()
            .chain(self.expects_holds.then_some(verdict))
            .collect()
    }

    fn section(&self, body: &mut Blocks) {
        let Some(first) = self.answers.first() else { return };
        body.heading(&self.title(), "").scope(&notes::assumptions(&[first]));
        for table in [tables::costs, tables::worst_starts, tables::failures, tables::witnesses] {
            body.gap().table("", table(&self.answers).without_empty_columns());
        }
        for (n, name, masses) in self.distributions() {
            let table = tables::distribution(masses).without_empty_columns();
            body.gap().folded_table(&bold(&format!("{name} at n = {}", count(n))), table);
        }
        self.notes().iter().for_each(|note| _ = body.gap().paragraph(note));
    }

    /// Why the costs at one size are not all known, if they are not.
    fn doubt(answer: &Answer) -> Option<String> {
        let cut = || {
            format!("runs with a total probability of {} were cut off", figure(answer.cut_off(), 2))
        };
        let missing = answer.solved.caveats.no_distribution.first();
        let missing = missing.map(|&stop| notes::no_distribution(answer, stop));
        (answer.cut_off() > NEGLIGIBLE).then(cut).or(missing)
    }

    fn cases(&self) -> Vec<Case> {
        let solved = self.answers.iter().map(|answer| (answer.job.scenario.n, Self::doubt(answer)));
        let stops = self.stops.iter().map(|(n, why)| (*n, Some(why.to_string())));
        let costs = solved.chain(stops).map(|(n, doubt)| {
            let outcome = if doubt.is_some() { Outcome::Inconclusive } else { Outcome::Held };
            let name = format!("exact costs at n = {n}");
            Case::new(&self.title(), &name, outcome, &doubt.unwrap_or_default())
        });
        costs.chain(self.expectations()).collect()
    }

    fn findings(&self, answer: &Answer) -> Vec<Finding> {
        let claims = |outcome| {
            let claims = self.rules.claims.iter();
            let alike = claims.filter(|claim| self.verdict(answer, claim).0 == outcome);
            Vec::from_iter(alike.map(|claim| claim.name))
        };
        let (held, broken) = (claims(Outcome::Held), claims(Outcome::Failed));
        let costs = match Self::doubt(answer) {
            None => (Outcome::Held, "the costs were computed".to_owned()),
            Some(_) => (Outcome::Inconclusive, "the costs are known only in part".to_owned()),
        };
        let is_all = held.len() == self.rules.claims.len();
        let what = if is_all { "a property".to_owned() } else { held.join(" or ") };
        let unbroken = (broken.is_empty() && !held.is_empty())
            .then(|| (Outcome::Held, format!("no run of this schedule violates {what}")));
        let broken =
            broken.iter().map(|name| (Outcome::Failed, format!("a run can violate {name}")));
        let finding = |(outcome, clause): (Outcome, String)| {
            Finding::new(self.rules.name, outcome, &clause).at(answer.job.scenario.n)
        };
        [costs].into_iter().chain(unbroken).chain(broken).map(finding).collect()
    }

    /// One for each size, or with distributions for each value of each cost.
    fn records(&self) -> Vec<Value> {
        let of_size = |answer: &Answer| {
            let mut row = record::of(answer);
            row["violated"] = Value::Object(Default::default());
            for claim in self.rules.claims.iter().filter(|claim| claim.kind.is_judged_by_exact()) {
                let found = answer.solved.costs.violation(claim.name);
                row["violated"][claim.name] =
                    json!(found.map_or(0.0, |violation| violation.probability));
            }
            row
        };
        let of_values = self.distributions().flat_map(|(n, name, masses)| {
            let (algorithm, params) = (self.rules.name, &self.rules.params);
            masses.iter().map(move |mass| {
                let mut row =
                    json!({ "algorithm": algorithm, "params": params, "n": n, "cost": name });
                row.extend(json!(mass));
                row
            })
        });
        let has_values = self.answers.iter().any(|answer| answer.job.wanted.distribution);
        if has_values {
            Vec::from_iter(of_values)
        } else {
            self.answers.iter().map(of_size).collect()
        }
    }
}

impl ExactReports {
    fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.0.iter().flat_map(|report| &report.answers)
    }

    /// For each cost, its distribution at each size, and its means against the size.
    fn plots(&self) -> Vec<Plot> {
        let (mut masses, mut means) = (Panels::default(), Panels::default());
        let size = |answer: &Answer| answer.job.scenario.n as f64;
        for report @ ExactReport { rules, answers, .. } in &self.0 {
            for (n, name, all) in report.distributions() {
                // A tail that the eye cannot see would take most of the axis.
                let last = all.last().map_or(1.0, |mass| mass.at_most);
                let seen =
                    all.iter().take_while(|mass| mass.at_most - mass.probability < last * 0.999);
                masses.series(name, format!("{}, n = {}", rules.name, count(n))).masses =
                    seen.map(|mass| [mass.value as f64, mass.probability]).collect();
            }
            for answer in answers.iter().filter(|_| answers.len() > 1 || self.0.len() > 1) {
                let unit =
                    answer.unit_costs().into_iter().map(|(name, cost)| (name, "mean", cost.mean));
                let any = answer.ranges().into_iter().flat_map(|(name, range)| {
                    [(name, "best", range.best_mean), (name, "worst", range.worst_mean)]
                });
                for (name, label, y) in unit.chain(any).filter(|(.., y)| y.is_finite()) {
                    let dot = Dot { x: size(answer), y, bar: None };
                    let dot = dot.lower_bound_if(is_lower_bound(y, answer.cut_off()));
                    means.series(name, format!("{}, {label}", rules.name)).dots.push(dot);
                }
            }
        }
        let sizes = Axis::fitting("n", self.answers().map(size));
        masses.distributions().into_iter().chain(means.curves(&sizes)).collect()
    }
}

impl Report for ExactReports {
    const COMMAND: &'static str = "exact";

    fn results(&self) -> impl Serialize {
        Vec::from_iter(self.answers().map(record::of))
    }

    fn document(&self) -> Document {
        let mut document = Document::new("Exact costs");
        document.usual_columns = "algorithm,n,ids,initiators,schedule,symmetry,states";
        for report in &self.0 {
            report.section(&mut document.body);
            document
                .findings
                .extend(report.answers.iter().flat_map(|answer| report.findings(answer)));
            document.cases.extend(report.cases());
            document.records.extend(report.records());
        }
        document
            .body
            .figure(self.plots(), "Computed from the whole Markov chain, with no sampling.");
        document
    }
}
