//! The papers' deviations, single claims, tables of algorithms and contents, beside our results.

use super::text::{count, figure, short, tinted};
use super::{Case, Outcome, Table, title};
use crate::reproduce::{Agreement, Bound, Quantity, Reproduction, Scaling, Status, Term};
use crate::reproduce::{anonymous, rings};
use crate::stored::json::{Value, json};

/// A table whose rows are judged.
pub(super) struct Section {
    pub title: String,
    pub headings: Vec<String>,
    pub rows: Vec<(Agreement, Vec<String>)>,
    /// How to read it, and the cause of each known difference.
    pub notes: Vec<String>,
}

impl Section {
    fn new(title: impl ToString, headings: &[&str], key: impl ToString) -> Self {
        let headings = headings.iter().map(|heading| heading.to_string()).collect();
        Self { title: title.to_string(), headings, rows: Vec::new(), notes: vec![key.to_string()] }
    }

    fn judged(&mut self, agreement: Agreement, mut cells: Vec<String>) {
        cells.push(agreement.verdict());
        self.rows.push((agreement, cells));
    }

    pub fn table(&self) -> Table {
        Table::new(&self.headings, self.rows.iter().map(|(_, cells)| cells.clone()))
    }

    pub fn cases(&self, suite: &str) -> Vec<Case> {
        let case = |(agreement, cells): &(Agreement, Vec<String>)| {
            let name = format!("{}: {}", self.title, cells[..2].join(", "));
            let detail = Vec::from_iter(cells.iter().rev().cloned()).join("; ");
            Case::new(suite, &name, agreement.outcome(), &detail)
        };
        self.rows.iter().filter(|row| row.0 != Agreement::Untested).map(case).collect()
    }
}

impl Status {
    fn words(self) -> String {
        match self {
            Self::LeftOut => "left out".to_owned(),
            Self::Reproduced => tinted(Outcome::Held, "reproduced"),
            Self::Proved => tinted(Outcome::Held, "proved"),
            Self::Undecided => tinted(Outcome::Inconclusive, "undecided"),
            Self::Differing => tinted(Outcome::Inconclusive, "differing"),
        }
    }
}

impl Reproduction {
    pub(super) fn sections(&self) -> Vec<Section> {
        let all = [self.deviations(), self.anonymous(), self.rings(), self.claims()];
        all.into_iter().filter(|section| !section.rows.is_empty()).collect()
    }

    fn deviations(&self) -> Section {
        let mut section = Section::new(
            "Standard deviations",
            &["algorithm", "quantity", ">published", ">ours", "verdict"],
            "Each figure is the standard deviation of 100 runs, averaged over the sizes of Table \
             6. A column agrees unless the published deviations rank too high or too low among \
             ours.",
        );
        for found in &self.deviations {
            let name = title(&found.experiment.algorithm, &found.experiment.params);
            let is_time = found.series.quantity == Quantity::Time;
            let quantity = if is_time { "steps" } else { "beeps per node" }.to_owned();
            section.judged(
                found.agreement,
                vec![name, quantity, figure(found.published, 3), figure(found.ours, 3)],
            );
        }
        section
    }

    fn anonymous(&self) -> Section {
        let mut section = Section::new(
            "The anonymous elections of section 2 and Table 1",
            &[
                "algorithm",
                "cost",
                "published",
                ">at n",
                ">mean",
                ">at n",
                ">mean",
                ">rise",
                "verdict",
            ],
            format!(
                "Time is in message delays or steps. As in the paper's table, a beep on a \
                 complete network counts as n − 1 messages. The rise is how much a cost, divided \
                 by its published class, grows from the smaller n to the larger. A rise of up \
                 to {} agrees; one more factor of log n would give 2.",
                anonymous::MAX_RISE
            ),
        );
        for found in &self.anonymous {
            let entry = found.entry;
            let cells = |cost: &str, published: String, [small, large]: [f64; 2], rise: String| {
                let name = entry.algorithm.clone();
                let [from, to] = entry.sizes.map(count);
                vec![
                    name,
                    cost.to_owned(),
                    published,
                    from,
                    short(small, 3),
                    to,
                    short(large, 3),
                    rise,
                ]
            };
            for (name, class, cost) in
                [("time", &entry.time, &found.time), ("messages", &entry.messages, &found.messages)]
            {
                let published = format!("O({})", class.text);
                section.judged(
                    cost.agreement,
                    cells(name, published, cost.means, format!("{:.2}", cost.rise)),
                );
            }
            let total = [0, 1].map(|at| found.bits[at] * found.messages.means[at]);
            for (name, published, bits) in
                [("bits", "", total), ("bits per message", &entry.bits, found.bits)]
            {
                let cells = cells(name, published.to_owned(), bits, String::new());
                section.rows.push((Agreement::Untested, [cells, vec![String::new()]].concat()));
            }
            let is_explained = [&found.time, &found.messages]
                .iter()
                .any(|cost| cost.agreement == Agreement::Explained);
            let known = entry.known.iter().filter(|_| is_explained);
            section.notes.extend(known.map(|(_, cause)| format!("{}: {cause}", entry.algorithm)));
        }
        section
    }

    fn rings(&self) -> Section {
        let mut section = Section::new(
            format!("Tables 1 and 2: messages per node at n = {}", count(rings::N)),
            &[
                "where",
                "algorithm",
                "mean:\npublished",
                ">\nours",
                "most:\npublished",
                ">\nours",
                "\nverdict",
            ],
            format!(
                "The tables give only leading terms. So a row agrees if our mean is within {} \
                 messages per node of the published one, and our most exceeds the published most \
                 by no more than that. Our most is a lower bound, found by `worst`.",
                rings::LINEAR_TERM
            ),
        );
        let per_node = |messages: f64| format!("{:.1}", messages / rings::N as f64);
        let published = |term: &Term| format!("{} ({})", term.text, per_node(term.at(rings::N)));
        for found in &self.rings {
            let cells = [
                found.entry.exhibit.clone(),
                found.entry.algorithm.clone(),
                found.entry.mean.as_ref().map(published).unwrap_or_default(),
                per_node(found.mean),
                published(&found.entry.most),
                per_node(found.most),
            ];
            section.judged(found.agreement, cells.into());
        }
        section
    }

    fn claims(&self) -> Section {
        let mut section = Section::new(
            "Lemmas and constants",
            &["where", "quantity", ">published", ">ours", "verdict"],
            self.paper.ours.claims.clone(),
        );
        for found in &self.claims {
            let claim = found.claim;
            let sign = match claim.bound {
                Bound::Equal => "",
                Bound::AtMost => "≤ ",
                Bound::AtLeast => "≥ ",
            };
            let ours = match found.standard_error {
                0.0 => short(found.ours, 4),
                error => format!("{:.3} ± {error:.3}", found.ours),
            };
            let published = format!("{sign}{}", short(claim.published, 4));
            section.judged(
                found.agreement,
                vec![claim.exhibit.clone(), claim.statement.clone(), published, ours],
            );
            let known = claim.known.iter().filter(|_| found.agreement == Agreement::Explained);
            section.notes.extend(known.map(|(_, cause)| format!("{}: {cause}", claim.exhibit)));
        }
        section.notes.dedup();
        section
    }

    /// Every numbered item. Its rows repeat the verdicts of others, so they are no cases.
    pub(super) fn index(&self) -> Section {
        let key = "Proved: in Lean, for every n. Differing: some figure or claim differs; the tables say which.";
        let mut section = Section::new("Contents", &["item", "about", "status"], key);
        for (item, status) in self.contents() {
            let proved = (status != Status::Proved && !item.proved.is_empty()).then(|| {
                if item.left_out.is_some() {
                    "; proved in part"
                } else {
                    "; the theorem itself is proved"
                }
                .to_owned()
            });
            let model = item.model.as_ref().map(|name| format!(", as {name}"));
            let status = status.words() + &proved.or(model).unwrap_or_default();
            section.rows.push((
                Agreement::Untested,
                vec![item.exhibit.clone(), item.about.clone(), status],
            ));
            section
                .notes
                .extend(item.left_out.iter().map(|why| format!("{}: {why}", item.exhibit)));
        }
        section
    }

    /// All of these, for JSON.
    pub(super) fn appendix(&self) -> Value {
        let deviations = self.deviations.iter().map(|deviation| {
            json!({
                "exhibit": deviation.series.exhibit, "algorithm": deviation.experiment.algorithm,
                "params": deviation.experiment.params, "quantity": deviation.series.quantity,
                "published": deviation.published, "ours": deviation.ours, "agreement": deviation.agreement,
            })
        });
        let scaling = |class: &Term, fitted: &Scaling| json!({ "published": class.text, "means": fitted.means, "rise": fitted.rise, "agreement": fitted.agreement });
        let anonymous = self.anonymous.iter().map(|found| {
            json!({
                "exhibit": found.entry.exhibit, "algorithm": found.entry.algorithm, "sizes": found.entry.sizes,
                "time": scaling(&found.entry.time, &found.time),
                "messages": scaling(&found.entry.messages, &found.messages), "bits_per_message": found.bits,
            })
        });
        let rings = self.rings.iter().map(|found| {
            json!({
                "exhibit": found.entry.exhibit, "algorithm": found.entry.algorithm, "n": rings::N,
                "published_mean": found.entry.mean.as_ref().map(|term| term.at(rings::N)), "mean": found.mean,
                "published_most": found.entry.most.at(rings::N), "most": found.most, "ring": found.ring,
                "agreement": found.agreement,
            })
        });
        let claims = self.claims.iter().map(|found| {
            json!({
                "exhibit": found.claim.exhibit, "quantity": found.claim.statement, "bound": found.claim.bound,
                "published": found.claim.published, "ours": found.ours, "standard_error": found.standard_error,
                "agreement": found.agreement,
            })
        });
        let contents = self.contents().map(|(item, status)| {
            json!({
                "exhibit": item.exhibit, "about": item.about, "status": status, "model": item.model,
                "proved": item.proved, "left_out": item.left_out,
            })
        });
        json!({
            "paper": self.paper.name, "deviations": Value::from_iter(deviations),
            "anonymous": Value::from_iter(anonymous), "rings": Value::from_iter(rings),
            "claims": Value::from_iter(claims), "contents": Value::from_iter(contents),
        })
    }
}
