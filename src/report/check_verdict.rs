//! What a check's verdicts come to, given what `--expect` accepts.

use super::check::{examples, worst_case};
use super::text::sizes;
use super::{Case, Checks, Expected, Finding, Outcome, title};
use crate::check::Part;
use crate::protocol::Verdict;
use crate::trace::{Shows, joined};
use crate::words::list;
use crate::work::Shard;

impl Checks {
    /// How one algorithm meets `--expect`, where its verdicts do not tell: the words after "A".
    pub(super) fn against_expectation(&self, parts: &[Part]) -> Option<(Outcome, &'static str)> {
        let is_open = parts.iter().any(|part| part.verdict == Verdict::Inconclusive);
        Some(match (self.expected, parts.iter().map(|part| part.verdict).max()?) {
            (Expected::Holds, _) => return None,
            (Expected::Bounded, _) if !is_open => return None,
            (Expected::Bounded, _) if parts.iter().all(Part::holds_within_bounds) => {
                (Outcome::Held, "bounded search was expected, and it found no violation")
            }
            (Expected::Bounded, _) => (
                Outcome::Inconclusive,
                "bounded search was expected, but not every property was decided within its bounds",
            ),
            (Expected::Violated, Verdict::Violated) => {
                (Outcome::Held, "violation was expected, and found")
            }
            (Expected::Violated, Verdict::Holds) => {
                (Outcome::Failed, "violation was expected, but every property holds")
            }
            (Expected::Violated, Verdict::Inconclusive) => (
                Outcome::Inconclusive,
                "violation was expected, but the incomplete search found none",
            ),
        })
    }

    /// One algorithm's cases.
    pub(super) fn cases(&self, parts: &[Part]) -> Vec<Case> {
        let (suite, mut cases) = (title(&parts[0].algorithm, &parts[0].params), Vec::new());
        if let (Expected::Violated, Some((outcome, words))) =
            (self.expected, self.against_expectation(parts))
        {
            let name = format!(
                "n={} is violated",
                sizes(&Vec::from_iter(parts.iter().map(|part| part.n)))
            );
            return vec![Case::new(&suite, &name, outcome, &format!("A {words}."))];
        }
        for part in parts {
            let case = |name: &str, outcome, detail: &str| {
                Case::new(&suite, &format!("n={} {name}", part.n), outcome, detail)
            };
            for judgement in &part.properties {
                let outcome = match self.expected {
                    Expected::Bounded if judgement.holds_within_bounds() => Outcome::Held,
                    _ => judgement.verdict.outcome(),
                };
                let detail = self.counterexample(part, judgement).or(judgement.words());
                cases.push(Case {
                    counterexample: judgement.counterexample.clone(),
                    ..case(&judgement.name, outcome, &detail.unwrap_or_default())
                });
            }
            let is_cut_short = part.worst_case.as_ref().is_some_and(|worst| worst.limit.is_some());
            let outcome = if is_cut_short { Outcome::Inconclusive } else { Outcome::Held };
            cases.extend(worst_case(part).map(|words| case("worst case", outcome, &words)));
        }
        cases
    }
}

/// A clause for each verdict that did not hold in one search, or else one for them all.
fn clauses(part: &Part) -> Vec<(Outcome, String)> {
    let having = |word| {
        let alike = part.properties.iter().filter(|judgement| judgement.word() == word);
        Vec::from_iter(alike.map(|judgement| &judgement.name))
    };
    let clause = |word, one: &str, many: &str| match &having(word)[..] {
        [] => None,
        [only] => Some(format!("{only} {one}")),
        all => Some(format!("{} {many}", joined(all))),
    };
    let bounded = "bounded (no violation within the bounds of the search)";
    let open = [
        clause("inconclusive", "is inconclusive", "are inconclusive"),
        clause("bounded", &format!("is {bounded}"), &format!("are {bounded}")),
    ];
    let livelocks = examples(std::slice::from_ref(part), Shows::Livelock)
        .map(|(_, judgement, _)| format!("{} has a suspected livelock", judgement.name));
    let is_every_property = part.job.properties.is_empty() && part.job.scenario.ids.is_none();
    let held = match part.verdict {
        Verdict::Violated | Verdict::Inconclusive => None,
        _ if part.shard != Shard::WHOLE => Some("this shard found no violation".to_owned()),
        _ if is_every_property => Some("every property holds".to_owned()),
        _ => clause("holds", "holds", "hold"),
    };
    let violated = having("violated").into_iter().map(|name| format!("{name} is violated"));
    (violated.map(|clause| (Outcome::Failed, clause)))
        .chain(
            open.into_iter()
                .flatten()
                .chain(livelocks)
                .map(|clause| (Outcome::Inconclusive, clause)),
        )
        .chain(held.map(|clause| (Outcome::Held, clause)))
        .collect()
}

/// What one search found. `--expect` may accept it, so nothing is worse than `worst`.
pub(super) fn findings(part: &Part, worst: Outcome) -> impl Iterator<Item = Finding> {
    let Part { algorithm, n, job, .. } = part;
    let ring =
        job.scenario.ids.as_ref().map(|ids| format!(", only for the identities {}", list(ids)));
    let findings = clauses(part).into_iter().map(move |(outcome, clause)| Finding {
        qualifier: ring.clone().unwrap_or_default(),
        ..Finding::new(algorithm, outcome.min(worst), &clause).at(*n)
    });
    let subject = format!("{algorithm}, n = {n}");
    findings.chain(worst_case(part).map(|words| Finding::new(&subject, worst, &words)))
}
