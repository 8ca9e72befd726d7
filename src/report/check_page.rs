//! The page of `check`.

use super::check::{coverage, judgements, sizes, verdicts};
use super::diagram::Captions;
use super::page::{Illustrated, Page};
use super::text::{count, counted};
use super::trace::{subject, upshot};
use super::{Checks, title};
use crate::check::{Judgement, Part};
use crate::protocol::Verdict;
use crate::trace::joined;
use crate::words::list;
use crate::work::Shard;
use indexmap::{IndexMap, IndexSet};

/// The most steps that are drawn of one run, times its nodes.
const MAX_DRAWN: u64 = 20_000;

/// The properties that have the worst verdict, with the sizes at which they have it.
fn summary(parts: &[Part]) -> (Verdict, String) {
    let worst = parts.iter().map(|part| part.verdict).max().unwrap_or(Verdict::Inconclusive);
    let mut at = IndexMap::<&str, Vec<u64>>::new();
    for (part, it) in judgements(parts).filter(|(_, it)| it.verdict == worst) {
        at.entry(&it.name).or_default().push(part.n);
    }
    let each =
        at.iter().map(|(name, at)| format!("{name} is {} at n = {}", worst.word(), sizes(at)));
    let is_shard = worst == Verdict::Holds && parts[0].shard != Shard::WHOLE;
    let words = match (worst, at.first()) {
        _ if is_shard => "this shard found no violation".to_owned(),
        (Verdict::Holds, Some((name, all))) => {
            let what = match at.len() {
                1 => format!("{name} holds"),
                _ if parts[0].job.properties.is_empty() && parts[0].job.scenario.ids.is_none() => {
                    "every property holds".to_owned()
                }
                _ => format!("{} hold", joined(at.keys())),
            };
            let ids = parts[0].job.scenario.ids.as_ref();
            let ring = ids.map(|ids| format!(", for the identities {} alone", list(ids)));
            format!("{what} at n = {}{}", sizes(all), ring.unwrap_or_default())
        }
        _ => Vec::from_iter(each).join("; "),
    };
    let verdict = if is_shard { Verdict::Inconclusive } else { worst };
    (verdict, format!("{}: {words}.", title(&parts[0].algorithm, &parts[0].params)))
}

impl Checks {
    fn illustrate(&self, page: &mut Page, part: &Part, judgement: &Judgement) {
        let (Some(trace), Some(words)) =
            (&judgement.counterexample, self.counterexample(part, judgement))
        else {
            return;
        };
        let (title, verdict, steps) = (subject(trace), upshot(trace), trace.run.steps.len() as u64);
        let captions =
            Captions { title: &title, verdict: &verdict, stem: trace.stem, steps: false };
        if steps * trace.network.n <= MAX_DRAWN {
            page.diagram(trace.run.diagram(&trace.network, &captions), &words);
        } else {
            page.paragraph(&format!(
                "{verdict}. The run is too long for this page; `replay --svg` draws it."
            ));
            page.fold(&counted(steps, "step"), |page| page.lines(&words));
        }
    }
}

impl Illustrated for Checks {
    fn page(&self) -> Page {
        let mut page = Page::new("An exhaustive check", String::new());
        let summarised = |parts| match (summary(parts), self.against_expectation(parts)) {
            ((_, words), Some((outcome, expected))) => (outcome, format!("{words} {expected}")),
            ((verdict, words), None) => (verdict.outcome(), words),
        };
        let mut summaries = Vec::from_iter(self.by_algorithm().map(summarised));
        summaries.sort_by_key(|it| std::cmp::Reverse(it.0));
        summaries.iter().for_each(|(outcome, words)| page.verdict(*outcome, words));
        for parts in self.by_algorithm() {
            page.heading(&title(&parts[0].algorithm, &parts[0].params));
            page.paragraph(&format!("Searched: {}.", coverage(parts)));
            let (headings, rows) = verdicts(parts);
            page.table(&headings, rows);
            page.lines(&self.notes(parts));
            // The smallest network tells the story best, so the others are folded away.
            let mut found =
                Vec::from_iter(judgements(parts).filter(|(_, it)| it.counterexample.is_some()));
            found.sort_by_key(|(part, _)| part.n);
            let mut told = IndexSet::new();
            for (part, it) in found {
                match told.insert(&it.name) {
                    true => self.illustrate(&mut page, part, it),
                    false => page.fold(&format!("{} at n = {}", it.name, count(part.n)), |page| {
                        self.illustrate(page, part, it)
                    }),
                }
            }
        }
        page
    }
}
