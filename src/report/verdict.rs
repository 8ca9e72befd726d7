//! What a command tested and found, and the sentences that open its document.

use super::document::Document;
use super::text::sizes;
use crate::compact::sort_by_key;
use crate::trace::Trace;
use anstream::adapter::strip_str;
use indexmap::IndexMap;
use std::cmp::Reverse;

/// The most cases that a verdict names one by one.
const MAX_NAMED: usize = 3;

/// How a command went, from best to worst. It sets the exit code.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Outcome {
    Held,
    Inconclusive,
    Failed,
}

impl Outcome {
    pub fn worst(cases: &[Case]) -> Self {
        cases.iter().map(|case| case.outcome).max().unwrap_or(Self::Held)
    }
}

/// One thing that a command held an algorithm to: a test case, in JUnit.
pub(crate) struct Case {
    /// The algorithm.
    pub suite: String,
    pub name: String,
    pub outcome: Outcome,
    /// What went wrong, with a summary as the first line; or the premise under which it held.
    pub detail: String,
    /// The run whose steps `detail` lists, if it does.
    pub counterexample: Option<Trace>,
}

impl Case {
    pub fn new(suite: &str, name: &str, outcome: Outcome, detail: &str) -> Self {
        let [suite, name, detail] = [suite, name, detail].map(str::to_owned);
        Self { suite, name, outcome, detail, counterexample: None }
    }

    pub fn summary(&self) -> String {
        strip_str(self.detail.lines().next().unwrap_or_default()).to_string()
    }
}

/// One clause of a verdict. Those that differ only in `n` are joined, as in "algorithm-p:
/// terminates is violated at n = 2..4, only for the identities 1,2".
#[derive(Clone, Eq, Hash, PartialEq)]
pub(crate) struct Finding {
    /// What its sentence is about, such as an algorithm.
    pub subject: String,
    pub outcome: Outcome,
    pub clause: String,
    pub n: Option<u64>,
    /// What follows the sizes.
    pub qualifier: String,
}

impl Finding {
    pub fn new(subject: &str, outcome: Outcome, clause: &str) -> Self {
        let (subject, clause) = (subject.to_owned(), strip_str(clause).to_string());
        Self { subject, outcome, clause, n: None, qualifier: String::new() }
    }

    pub fn at(self, n: u64) -> Self {
        Self { n: Some(n), ..self }
    }
}

impl Document {
    /// A sentence on each subject, worst first. The first is never better than the exit code: the
    /// worst cases speak for themselves where no finding is as bad as they are.
    pub fn verdict(&self) -> Vec<(Outcome, String)> {
        let (worst, mut findings) = (self.outcome(), self.findings.clone());
        if worst != Outcome::Held && findings.iter().all(|finding| finding.outcome < worst) {
            let mut cases = self.cases.iter().filter(|case| case.outcome == worst);
            findings.extend(cases.by_ref().take(MAX_NAMED).map(|case| {
                Finding::new(&format!("{}, {}", case.suite, case.name), worst, &case.summary())
            }));
            if let more @ 1.. = cases.count() {
                findings.push(Finding::new("Other cases", worst, &format!("{more} more")));
            }
        }
        sort_by_key(&mut findings, |finding| Reverse(finding.outcome));
        let mut subjects = IndexMap::<_, (Outcome, IndexMap<_, Vec<u64>>)>::new();
        for Finding { subject, outcome, clause, n, qualifier } in &findings {
            let (_, clauses) = subjects.entry(subject).or_insert((*outcome, IndexMap::new()));
            clauses.entry((clause.trim_end_matches('.'), qualifier)).or_default().extend(n);
        }
        let words = |((clause, qualifier), at): ((&str, &String), Vec<u64>)| match at[..] {
            [] => format!("{clause}{qualifier}"),
            _ => format!("{clause} at n = {}{qualifier}", sizes(&at)),
        };
        let sentences = subjects.into_iter().map(|(subject, (outcome, clauses))| {
            let clauses = Vec::from_iter(clauses.into_iter().map(words));
            (outcome, format!("{subject}: {}.", clauses.join("; ")))
        });
        sentences.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_that_differ_only_in_size_are_joined_and_the_worst_come_first() {
        let holds = |name, n| Finding::new(name, Outcome::Held, "all holds").at(n);
        let breaks = |n| Finding::new("b", Outcome::Failed, "p is violated").at(n);
        let findings = vec![holds("a", 1), holds("b", 1), breaks(2), breaks(3), breaks(5)];
        assert_eq!(
            Document { findings, ..Document::new("") }.verdict(),
            [
                (Outcome::Failed, "b: p is violated at n = 2..3,5; all holds at n = 1.".into()),
                (Outcome::Held, "a: all holds at n = 1.".into())
            ]
        );
    }

    #[test]
    fn a_verdict_is_never_better_than_the_exit_code() {
        let document = Document {
            findings: vec![Finding::new("a", Outcome::Held, "all holds")],
            cases: vec![Case::new("a", "gate", Outcome::Failed, "too slow.\nby far")],
            ..Document::new("")
        };
        assert_eq!(document.verdict()[0], (Outcome::Failed, "a, gate: too slow.".into()));
    }
}
