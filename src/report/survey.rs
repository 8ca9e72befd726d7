//! The algorithms side by side.

use super::estimate::seeds;
use super::growth::{CAVEAT, mean_cells, undecided};
use super::growth_plots::compare;
use super::text::{count, tinted};
use super::{Case, Document, Finding, Outcome, Program, Report, Table, proofs, trace};
use crate::check::Note;
use crate::estimate::{Cost, Fit};
use crate::meter::Limit;
use crate::protocol::{Proof, Verdict};
use crate::stored::json::{Value, json};
use crate::survey::{Caveat, Profile, REFERENCE_SIZE};
use crate::trace::joined;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// The results of `survey`.
pub(crate) struct Profiles {
    pub profiles: Vec<Profile>,
    /// Whether they are a whole catalog, in the order of their messages. A bounded search then passes.
    pub is_ranked: bool,
    /// The program to name in commands that the user can run next.
    pub program: Program,
}

impl Profile {
    fn row(&self) -> Vec<String> {
        let checked = match self.searched_to {
            0 => "none".to_owned(),
            n => format!("n ≤ {n}"),
        };
        let proved = proofs::initials(&self.proofs);
        let verdict = match self.caveat {
            None => self.verdict.tinted(),
            Some(Caveat::Bounded) => tinted(Outcome::Inconclusive, "bounded"),
            Some(Caveat::FailsByDesign) => tinted(Outcome::Inconclusive, "may fail"),
        };
        let mut row = vec![self.estimate.algorithm.clone(), verdict, checked, proved];
        for cost in Cost::BOTH {
            let [mean, margin] = mean_cells(self.at_reference_size(), cost);
            let mark = if self.at_reference_size().n == REFERENCE_SIZE { "" } else { "*" };
            let growth = self.estimate.decided(cost).map_or_else(undecided, Fit::leading);
            row.extend([format!("{mark}{mean}"), margin, growth]);
        }
        row
    }

    fn record(&self) -> Value {
        let [time, messages] = Cost::BOTH.map(|cost| {
            let mut columns = self.estimate.columns(cost);
            columns["mean"] =
                json!(cost.of(self.at_reference_size()).map(|(summary, _)| summary.mean));
            columns
        });
        json!({
            "algorithm": self.estimate.algorithm, "verdict": self.verdict, "checked_to": self.checked_to,
            "proved": self.proved, "n": self.at_reference_size().n, "time": time, "messages": messages,
            "proofs": self.proofs, "caveat": self.caveat, "searched_to": self.searched_to,
        })
    }

    /// Why the verdict is not `holds`.
    fn troubles(&self, program: &Program) -> String {
        let title = self.estimate.title();
        if self.caveat == Some(Caveat::FailsByDesign) {
            let judgements = self.checks.iter().flat_map(|part| &part.properties);
            let broken = judgements.filter(|judged| judged.verdict == Verdict::Violated);
            let names =
                Vec::from_iter(IndexSet::<_>::from_iter(broken.map(|judged| &*judged.name)));
            return format!(
                "{title} fails by design, with a small probability: {}. check shows a run, and \
                 exact and simulate give the probability.\n",
                names.join(", ")
            );
        }
        let last = self.checks.iter().rfind(|part| part.verdict != Verdict::Holds);
        let Some(part) = last else { return self.estimate.troubles(program) };
        let judgements = part.properties.iter().filter(|judged| judged.verdict == part.verdict);
        if let Some(found) = judgements.clone().find_map(|judged| judged.counterexample.as_ref()) {
            let (story, next) =
                (trace::story(found, true), trace::commands(program, found, &part.job, None));
            return format!("{title}: {story}{next}");
        }
        let reasons = judgements.map(|judged| match (judged.verdict, &judged.note) {
            (Verdict::Violated, Some(note)) => format!("{} is violated; {note}", judged.name),
            (_, Some(Note::Stopped(Limit::States))) => {
                "the search stopped at the survey's limit on states".to_owned()
            }
            _ => judged.words().unwrap_or_default(),
        });
        let reasons = Vec::from_iter(reasons.collect::<IndexSet<_>>()).join("; ");
        format!("{title}, n = {}: {reasons}.\n", part.n) + &self.estimate.troubles(program)
    }
}

impl Profiles {
    fn table(&self) -> Table {
        let at = |cost: &str| format!(">{cost} at\nn = {}", count(REFERENCE_SIZE));
        let (time, messages) = (at("time"), at("messages"));
        let headings = [
            "\nalgorithm",
            "\nverdict",
            "checked\nin full",
            "\nproved",
            &time,
            ">\n95%",
            "time\ngrows as",
            &messages,
            ">\n95%",
            "messages\ngrow as",
        ];
        Table::new(headings, self.profiles.iter().map(Profile::row)).with_formulas()
    }

    fn outcome_of(&self, profile: &Profile) -> Outcome {
        match profile.caveat {
            Some(Caveat::FailsByDesign) => Outcome::Held,
            Some(Caveat::Bounded) if self.is_ranked => Outcome::Held,
            _ => profile.verdict.outcome(),
        }
    }

    /// The algorithms that have each verdict.
    fn findings(&self) -> Vec<Finding> {
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for profile in &self.profiles {
            let verdict = match (profile.caveat, profile.verdict) {
                (Some(Caveat::FailsByDesign), _) => "May fail, by design",
                (Some(Caveat::Bounded), _) => {
                    "Bounded (no violation within the bounds of the search)"
                }
                (None, Verdict::Holds) => {
                    "Every property holds, as far as it was checked and simulated"
                }
                (None, Verdict::Inconclusive) => "Inconclusive",
                (None, Verdict::Violated) => "A property is violated",
            };
            alike
                .entry((verdict, self.outcome_of(profile)))
                .or_default()
                .push(&profile.estimate.algorithm);
        }
        let finding = |((verdict, outcome), names)| Finding::new(verdict, outcome, &joined(names));
        alike.into_iter().map(finding).collect()
    }

    fn notes(&self) -> String {
        let of = |profile: &Profile| {
            let (n, name) = (profile.at_reference_size().n, &profile.estimate.algorithm);
            let mut text = String::new();
            if n != REFERENCE_SIZE {
                text +=
                    &format!("* {name} is shown at n = {}, as larger runs are slow.\n", count(n));
            }
            text += &profile.troubles(&self.program);
            // If runs went wrong, that is the reason, and it has just been printed.
            if profile.estimate.troubles(&self.program).is_empty() {
                text += &profile.estimate.doubts(Cost::BOTH.map(Into::into));
            }
            text
        };
        self.profiles.iter().map(of).collect()
    }

    /// How to read the table.
    fn key(&self) -> String {
        let set = self
            .profiles
            .iter()
            .map(|profile| &profile.estimate)
            .filter(|estimate| estimate.title() != estimate.algorithm);
        let set: Vec<_> = set.map(|estimate| estimate.title()).collect();
        let mut text = String::new();
        if self.is_ranked {
            text +=
                &format!("Ranked by messages at n = {}, fewest first.\n", count(REFERENCE_SIZE));
        }
        text += "Checked in full: every order of identities, every random choice and every order of delivery.\n";
        text += &format!("{}\n", proofs::KEY);
        text += "Costs are means. Time is in message delays, or in steps of beeping; a beep is one message.\n";
        let mut premises = IndexMap::<_, IndexSet<_>>::new();
        // The table has said it where termination is proved.
        let unproved =
            self.profiles.iter().filter(|profile| !profile.proofs.contains(&Proof::Termination));
        for part in unproved.flat_map(|profile| &profile.checks) {
            for held in part.properties.iter().filter(|judged| judged.verdict == Verdict::Holds) {
                if let Some(premise) = held.words() {
                    premises.entry((&held.name, premise)).or_default().insert(&*part.algorithm);
                }
            }
        }
        for ((property, premise), names) in premises {
            text += &format!(
                "For {}, {property} holds\n{premise}.\n",
                Vec::from_iter(names).join(", ")
            );
        }
        if !set.is_empty() {
            text += &format!("Parameters: {}.\n", set.join(", "));
        }
        text
    }
}

impl Report for Profiles {
    const COMMAND: &'static str = "survey";

    fn results(&self) -> impl Serialize {
        &self.profiles
    }

    fn document(&self) -> Document {
        let mut document = Document::new("Leader elections, checked and measured");
        let estimates = Vec::from_iter(self.profiles.iter().map(|profile| &profile.estimate));
        let body = document.body.table("", self.table()).gap().notes(&self.notes()).gap();
        body.paragraph(&self.key()).scope(&format!("{}. {CAVEAT}", seeds(estimates.clone())));
        compare(body, &estimates);
        for (pen, profile) in self.profiles.iter().enumerate() {
            // The plots show the model's own costs too, which the table has no fits of.
            let (estimate, title) =
                (profile.estimate.clone().completed(), profile.estimate.title());
            body.extra(&format!("{title}: {}", estimate.units()), |blocks| {
                // A survey makes enough runs to decide time and messages. If that is too few for
                // another cost, it is left to `estimate`, and not called undecided.
                let (usual, own) = (
                    estimate.means().take(Cost::BOTH.len()),
                    estimate.means().skip(Cost::BOTH.len()),
                );
                let decided = own.filter(|&cost| estimate.decided(cost).is_some());
                estimate.measurements(usual.chain(decided), blocks, pen)
            });
            let troubles = profile.troubles(&self.program);
            document.cases.push(Case::new(&title, "survey", self.outcome_of(profile), &troubles));
            document.records.push(profile.record());
        }
        document.findings = self.findings();
        document
    }
}
