//! The most expensive runs that were found.

use super::text::{count, counted, figure, tinted};
use super::{Case, Document, Finding, Outcome, Program, Report, Table, command_line, title};
use crate::simulate::Source;
use crate::stored::json::{Value, json};
use crate::trace::joined;
use crate::words::list;
use crate::worst::WorstRun;
use serde::Serialize;

/// The results of `worst`.
pub(crate) struct WorstRuns {
    pub found: Vec<WorstRun>,
    /// The program to name in commands that the user can run next.
    pub program: Program,
}

impl WorstRun {
    fn title(&self) -> String {
        title(&self.algorithm, &self.params)
    }

    fn worst_case(&self) -> String {
        format!("{}{}", if self.exhaustive { "" } else { "≥ " }, count(self.value))
    }

    fn row(&self) -> Vec<String> {
        let searched = if self.exhaustive { "all " } else { "" };
        vec![
            self.title(),
            count(self.n),
            self.cost.clone(),
            self.worst_case(),
            figure(self.value as f64 / self.n as f64, 4),
            format!("{searched}{}", count(self.runs)),
        ]
    }

    /// What is wrong with the run, if anything is.
    fn trouble(&self) -> Option<(Outcome, String)> {
        if !self.violated.is_empty() {
            Some((
                Outcome::Failed,
                format!("the search ended at a run that violates {}", joined(&self.violated)),
            ))
        } else if self.unfinished {
            let words = "the search ended at a run that was cut off, so the cost may have no bound; \
                         raise --max-steps if it has one";
            Some((Outcome::Inconclusive, words.to_owned()))
        } else {
            None
        }
    }

    /// Where the run takes place, and how to see it again.
    fn whereabouts(&self, program: &Program) -> String {
        let mut lines = self.arrangement.choices();
        let drawn = self.sources.iter().map(|source| match source {
            Source::Coin => "coins",
            Source::Timer => "timeouts",
            Source::Delay => "delays",
        });
        match &self.trace {
            Some(file) => {
                let file = file.to_string_lossy();
                let file =
                    if file.starts_with('-') { format!("./{file}") } else { file.into_owned() };
                lines.push(format!("replay: {}", command_line([&*program.name, "replay", &file])));
            }
            None if self.sources.is_empty() => {}
            None => lines.push(format!(
                "the search also chose its {}; --traces DIR saves the whole run",
                joined(drawn)
            )),
        }
        lines.join("\n")
    }

    fn record(&self) -> Value {
        json!({
            "algorithm": self.algorithm, "params": self.params, "n": self.n, "cost": self.cost,
            "value": self.value, "exhaustive": self.exhaustive, "unfinished": self.unfinished,
            "violated": self.violated.join(","), "runs": self.runs, "seed": self.measured.seed,
            "ids": self.ids.as_deref().map(list), "initiators": self.initiators.as_deref().map(list),
            "swapped": self.swapped.as_deref().map(list),
            "start_states": self.start_states.as_deref().map(list), "trace": self.trace,
        })
    }
}

impl Report for WorstRuns {
    const COMMAND: &'static str = "worst";

    fn results(&self) -> impl Serialize {
        &self.found
    }

    fn document(&self) -> Document {
        let mut document = Document::new("The most expensive runs found");
        for found in &self.found {
            let (title, name) = (found.title(), format!("n={} {}", found.n, found.cost));
            let worth = format!("the worst case of {} is {}", found.cost, found.worst_case());
            let (outcome, detail) = found.trouble().unwrap_or((Outcome::Held, worth));
            document.cases.push(Case::new(&title, &name, outcome, &detail));
            document.findings.push(Finding::new(&title, outcome, &detail).at(found.n));
            document.records.push(found.record());
            let whereabouts = found.whereabouts(&self.program);
            if !whereabouts.is_empty() {
                let heading = format!("{title} on {}", counted(found.n, "node"));
                document.evidence.heading(&heading, "").notes(&whereabouts);
            }
        }
        let headings = ["algorithm", ">n", "cost", ">worst case", ">per node", ">runs tried"];
        document.body.table("", Table::new(headings, self.found.iter().map(WorstRun::row))).gap();
        for found in &self.found {
            if let Some((outcome, words)) = found.trouble() {
                document.body.notes(&format!(
                    "{}, n = {}: {}.",
                    found.title(),
                    count(found.n),
                    tinted(outcome, &words)
                ));
            }
        }
        if self.found.iter().any(|found| !found.exhaustive) {
            document.body.scope(
                "A figure marked ≥ is a lower bound: a run costs that much, and the search may have missed a\n\
                 worse one. --effort searches longer.",
            );
        }
        for conditions in indexmap::IndexSet::<_>::from_iter(
            self.found.iter().map(|found| found.measured.search_conditions()),
        ) {
            document.body.scope(&conditions);
        }
        document
    }
}
