//! Published figures beside ours.

use super::growth::{Base, CAVEAT, undecided};
use super::text::{count, counted, figure, lines_within, short, tinted};
use super::{Case, Document, Finding, Outcome, Report, Table, title};
use crate::reproduce::{
    Agreement, Comparison, FittedRate, Quantity, Relation, Replication, Reproduction, Row,
    excess_time,
};
use crate::simulate::Delay;
use crate::stored::json::{Value, json};
use crate::trace::joined;
use indexmap::IndexMap;
use serde::Serialize;

/// The results of `reproduce`.
pub(crate) struct Reproductions {
    pub papers: Vec<Reproduction>,
    pub seed: u64,
}

const SUMMARY_HEADINGS: [&str; 6] =
    ["where", "algorithm", "quantity", "published", "ours", "verdict"];

const KEY: &str = "\
A published figure agrees if it is within 3.3 standard errors of ours, counting the authors' runs and our own.
no*: it agrees only after one round is subtracted. One correct figure in 1,000 fails by chance.
A published bound is compared with our mean only. A verdict weighs all the figures of a series together.";

impl Agreement {
    pub(super) fn outcome(self) -> Outcome {
        match self {
            Self::Agrees | Self::Untested | Self::ExtraRound => Outcome::Held,
            Self::Partly | Self::Explained => Outcome::Held,
            Self::Undecided => Outcome::Inconclusive,
            Self::Differs | Self::Inconsistent => Outcome::Failed,
        }
    }

    pub(super) fn verdict(self) -> String {
        match self {
            Self::Explained => tinted(Outcome::Inconclusive, "differs, as noted"),
            Self::Partly => tinted(Outcome::Inconclusive, "fails"),
            Self::Agrees => tinted(Outcome::Held, "agrees"),
            Self::Untested => "no figure to test".to_owned(),
            Self::ExtraRound => tinted(Outcome::Inconclusive, "one round too long"),
            Self::Undecided => undecided() + "; raise --trials",
            Self::Differs => tinted(Outcome::Failed, "differs"),
            Self::Inconsistent => {
                tinted(Outcome::Failed, "our simulation disagrees with our exact means")
            }
        }
    }
}

impl Row {
    fn cells(&self, relation: Relation) -> [String; 5] {
        let published = match (self.published, self.published_sd) {
            (Some(mean), Some(sd)) => format!("{mean:.2} ({sd:.2})"),
            (Some(mean), None) => figure(mean, 4),
            (None, _) => "illegible".to_owned(),
        };
        let agrees = match self.agreement {
            _ if relation == Relation::Leading => figure(-self.excess().unwrap_or(0.0), 3),
            Agreement::Agrees => tinted(Outcome::Held, "yes"),
            Agreement::Untested => String::new(),
            Agreement::Undecided => undecided(),
            Agreement::ExtraRound => tinted(Outcome::Inconclusive, "no*"),
            _ => tinted(Outcome::Failed, "no"),
        };
        let margin = format!("±{}", short((self.ci95[1] - self.ci95[0]) / 2.0, 2));
        let exact = self.exact.map_or(String::new(), |exact| figure(exact, 4));
        [published, figure(self.mean, 4), margin, exact, agrees]
    }
}

impl Comparison {
    pub(super) fn verdict(&self) -> String {
        let verdict = self.agreement.verdict();
        if self.agreement != Agreement::Partly {
            return verdict;
        }
        let fails =
            |row: &&Row| matches!(row.agreement, Agreement::Differs | Agreement::ExtraRound);
        format!(
            "{verdict} at n = {}",
            joined(self.rows.iter().filter(fails).map(|row| count(row.n)))
        )
    }

    /// What the paper says.
    pub(super) fn claim(&self) -> String {
        let Some(curve) = &self.printed.curve else {
            return format!("{} means", self.printed.means.iter().flatten().count());
        };
        let text = &curve.text;
        match curve.relation {
            Relation::Equal => text.clone(),
            Relation::Sketch => format!("about {text}"),
            Relation::Below | Relation::Ceiling => format!("below {text}"),
            Relation::Leading => format!("{text} + O(1)"),
        }
    }

    fn tally(&self) -> String {
        if self.printed.relation() == Relation::Leading {
            let rests = self.rows.iter().filter_map(|row| Some(-row.excess()?));
            let (least, most) =
                (rests.clone().fold(f64::MAX, f64::min), rests.fold(f64::MIN, f64::max));
            return format!("the rest is {least:.1} to {most:.1}");
        }
        if let Some([excess, error]) = excess_time([self].into_iter()) {
            return format!("{excess:.1} ± {error:.1} steps less");
        }
        let with = |agreement| self.rows.iter().filter(|row| row.agreement == agreement).count();
        let tested = self.rows.len() - with(Agreement::Untested);
        match with(Agreement::Undecided) {
            0 => format!("{} of {tested} agree", with(Agreement::Agrees)),
            open => format!("{open} of {tested} undecided"),
        }
    }
}

impl Replication {
    pub(super) fn title(&self) -> String {
        let mut settings = self.experiment.params.clone();
        if self.experiment.delay != Delay::Unit {
            settings.insert("delay".to_owned(), self.experiment.delay.to_string());
        }
        if !self.experiment.initiators.is_empty() {
            settings.insert("n".to_owned(), self.experiment.sizes[0].to_string());
        }
        title(&self.experiment.algorithm, &settings)
    }

    pub(super) fn quantity(&self, comparison: &Comparison) -> &'static str {
        match (comparison.printed.quantity, self.is_beeping) {
            (Quantity::Time, true) => "steps",
            (Quantity::Time, false) => "pips",
            (Quantity::PerNode, true) => "beeps per node",
            (Quantity::PerNode, false) => "messages per node",
            (Quantity::Less3n, _) => "messages minus 3n",
        }
    }

    /// As in "beep-ring: steps (Figure 4a) and beeps per node (Figure 5a)".
    pub(super) fn heading(&self) -> String {
        let named = |comparison: &Comparison| {
            format!("{} ({})", self.quantity(comparison), comparison.printed.exhibit)
        };
        format!(
            "{}: {}",
            self.title(),
            Vec::from_iter(self.comparisons.iter().map(named)).join(" and ")
        )
    }

    pub(super) fn table(&self) -> Table {
        let first = if self.experiment.initiators.is_empty() { ">\nn" } else { ">\ninitiators" };
        let counts =
            self.comparisons[0].rows.iter().map(|row| count(row.initiators.unwrap_or(row.n)));
        let (mut headings, mut rows) =
            (vec![first.to_owned()], Vec::from_iter(counts.map(|count| vec![count])));
        for comparison in &self.comparisons {
            let relation = comparison.printed.relation();
            let sd = if comparison.printed.sds.is_empty() { "" } else { " (sd)" };
            let published = format!(">{}:\npublished{sd}", self.quantity(comparison));
            let last = if relation == Relation::Leading { ">\nthe rest" } else { "\nagrees" };
            headings.extend([&published, ">\nours", ">\n95%", ">\nexact", last].map(str::to_owned));
            rows.iter_mut()
                .zip(&comparison.rows)
                .for_each(|(cells, row)| cells.extend(row.cells(relation)));
        }
        Table::new(headings, rows).without_empty_columns()
    }
}

impl FittedRate {
    fn row(&self) -> Vec<String> {
        let law = self.law;
        let settings = law.initiators.map(|count| ("initiators".to_owned(), count.to_string()));
        let published = match law.coefficient {
            Some(coefficient) => Base::E.product(coefficient, law.growth.leading()),
            None => format!("O({})", law.growth),
        };
        let ours = match self.fit.as_ref().filter(|fit| fit.decided) {
            Some(fit) if fit.ci95[0] < fit.ci95[1] => {
                format!("{} ({})", fit.leading(), fit.interval(Base::E))
            }
            Some(fit) => fit.formula(Base::E),
            None => String::new(),
        };
        let (name, cost) =
            (title(&law.algorithm, &settings.into_iter().collect()), law.cost.name());
        vec![law.exhibit.clone(), name, cost.to_owned(), published, ours, self.agreement.verdict()]
    }
}

impl Reproduction {
    fn series(&self) -> impl Iterator<Item = (&Replication, &Comparison)> {
        self.replications.iter().flat_map(|replication| {
            replication.comparisons.iter().map(move |comparison| (replication, comparison))
        })
    }

    /// A row for each series and each growth rate.
    fn summary(&self) -> Vec<(Agreement, Vec<String>)> {
        let row = |(replication, comparison): (&Replication, &Comparison)| {
            let (exhibit, quantity) =
                (comparison.printed.exhibit.clone(), replication.quantity(comparison).to_owned());
            let verdict = comparison.verdict();
            (
                comparison.agreement,
                vec![
                    exhibit,
                    replication.title(),
                    quantity,
                    comparison.claim(),
                    comparison.tally(),
                    verdict,
                ],
            )
        };
        self.series()
            .map(row)
            .chain(self.rates.iter().map(|rate| (rate.agreement, rate.row())))
            .collect()
    }

    /// How many of the paper's claims have each verdict.
    fn finding(&self) -> Finding {
        let (mut counts, mut worst) = (IndexMap::<&str, u64>::new(), Outcome::Held);
        let further = self.sections().into_iter().flat_map(|section| section.rows);
        let further = further.filter(|row| row.0 != Agreement::Untested);
        for (agreement, _) in self.summary().into_iter().chain(further) {
            let words = match agreement {
                Agreement::Agrees => "agreeing",
                Agreement::Partly => "agreeing in part",
                Agreement::ExtraRound => "one round too long",
                Agreement::Untested => "with no figure to test",
                Agreement::Undecided => "not decided",
                Agreement::Explained => "differing for a known reason",
                Agreement::Differs => "differing",
                Agreement::Inconsistent => "where our own methods differ",
            };
            *counts.entry(words).or_default() += 1;
            worst = worst.max(agreement.outcome());
        }
        let (all, counts) =
            (counts.values().sum(), counts.iter().map(|(words, count)| format!("{count} {words}")));
        let counts = Vec::from_iter(counts).join(", ");
        Finding::new(&format!("{}, {}", self.paper.authors, counted(all, "claim")), worst, &counts)
    }

    fn remarks(&self) -> Vec<String> {
        let is_long =
            self.series().any(|(_, comparison)| comparison.agreement == Agreement::ExtraRound);
        let round = excess_time(self.series().map(|(_, comparison)| comparison)).filter(|_| is_long).map(|[excess, error]| {
            format!(
                "The published times are one round too long. The printed means lie {excess:.2} ± \
                 {error:.2} steps above ours, and a round takes 2 steps (2n on the ring)."
            )
        });
        round.into_iter().chain(self.paper.ours.remarks.iter().cloned()).collect()
    }

    /// Adds all that is said of this paper.
    fn add_to(&self, document: &mut Document) {
        let (paper, summary, body) = (self.paper, self.summary(), &mut document.body);
        body.heading(
            &paper.authors,
            &format!("{} runs of ours for each figure", count(self.trials)),
        );
        body.extra("The paper", |blocks| {
            _ = blocks.paragraph(&format!("{} {}", paper.source, paper.note))
        });
        let rows = summary.iter().map(|(_, row)| row.clone());
        body.table("", Table::new(SUMMARY_HEADINGS, rows).with_formulas());
        self.remarks().iter().for_each(|remark| _ = body.gap().paragraph(&wrapped(remark)));
        document.cases.extend(summary.iter().map(|(agreement, row)| {
            let detail = format!("{}: the paper has {}; ours: {}", row[5], row[3], row[4]);
            Case::new(&paper.name, &row[..3].join(", "), agreement.outcome(), &detail)
        }));
        for section in self.sections().into_iter().chain([self.index()]) {
            body.subheading(&section.title).table("", section.table()).gap();
            section.notes.iter().for_each(|note| _ = body.paragraph(&wrapped(note)));
            document.cases.extend(section.cases(&paper.name));
        }
        self.figures(document.evidence.heading(&format!("The figures of {}", paper.authors), ""));
        for (replication, Comparison { printed, rows, .. }) in self.series() {
            document.records.extend(rows.iter().map(|row| {
                json!({
                    "paper": paper.name, "exhibit": printed.exhibit, "algorithm": replication.title(),
                    "quantity": printed.quantity, "": row,
                })
            }));
        }
        document.findings.push(self.finding());
    }

    fn results(&self) -> impl Iterator<Item = Value> {
        let series = |(replication, comparison): (&Replication, &Comparison)| {
            json!({
                "paper": self.paper.name, "exhibit": comparison.printed.exhibit,
                "algorithm": replication.experiment.algorithm, "params": replication.experiment.params,
                "delay": replication.experiment.delay, "quantity": comparison.printed.quantity,
                "relation": comparison.printed.relation(), "agreement": comparison.agreement, "figures": comparison.rows,
            })
        };
        let law = |FittedRate { law, fit, agreement }: &FittedRate| {
            json!({
                "paper": self.paper.name, "exhibit": law.exhibit, "algorithm": law.algorithm,
                "initiators": law.initiators, "quantity": law.cost, "agreement": agreement,
                "published": json!({ "growth": law.growth, "coefficient": law.coefficient }), "fit": fit,
            })
        };
        self.series().map(series).chain(self.rates.iter().map(law))
    }
}

/// Words in lines of a terminal's width.
fn wrapped(text: &str) -> String {
    lines_within(text, 99).join("\n")
}

impl Report for Reproductions {
    const COMMAND: &'static str = "reproduce";

    fn results(&self) -> impl Serialize {
        let mut results: Vec<_> = self.papers.iter().flat_map(Reproduction::results).collect();
        results.iter_mut().for_each(|result| result["seed"] = json!(self.seed));
        results
    }

    fn appendix(&self) -> Value {
        json!({ "papers": Value::from_iter(self.papers.iter().map(Reproduction::appendix)) })
    }

    fn document(&self) -> Document {
        let mut document = Document::new("Published figures beside ours");
        self.papers.iter().for_each(|paper| paper.add_to(&mut document));
        document.body.gap().paragraph(&format!("{KEY}\nSeed {}. {CAVEAT}", self.seed));
        document
    }
}
