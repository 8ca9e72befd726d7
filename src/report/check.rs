//! Verdicts.

use super::text::{bold, count, table, tinted};
use super::{Case, Outcome, Report, title, trace};
use crate::check::{Judgement, Note, Part, Stated, WorstCase};
use crate::network::words::amount;
use crate::network::{Initiators, Symmetry, faults};
use crate::protocol::Verdict;
use crate::stored::json::json;
use crate::trace::{Shows, Trace};
use crate::words::list;
use crate::work::Shard;
use indexmap::IndexSet;
use serde::Serialize;

/// What makes a check succeed.
#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Expected {
    /// Every property holds
    Holds,
    /// Each algorithm has a violation at one of the sizes
    Violated,
    /// Every property holds, or was tested and is unbroken in a search that is complete within its bounds
    Bounded,
}

/// The results of `check`.
pub(crate) struct Checks {
    pub parts: Vec<Part>,
    pub expected: Expected,
    /// The program to name in commands that the user can run next, if there is one.
    pub program: Option<String>,
}

impl Verdict {
    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Holds => Outcome::Held,
            Self::Inconclusive => Outcome::Inconclusive,
            Self::Violated => Outcome::Failed,
        }
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Inconclusive => "inconclusive",
            Self::Violated => "violated",
        }
    }

    pub(crate) fn tinted(self) -> String {
        tinted(self.outcome(), self.word())
    }
}

impl Judgement {
    /// Its note.
    pub(crate) fn words(&self) -> Option<String> {
        self.note.as_ref().map(ToString::to_string)
    }
}

/// "2..5,8".
pub(super) fn sizes(sizes: &[u64]) -> String {
    let stretch = |sizes: &[u64]| match sizes {
        [first, .., last] => format!("{first}..{last}"),
        _ => sizes[0].to_string(),
    };
    sizes.chunk_by(|a, b| a + 1 == *b).map(stretch).collect::<Vec<_>>().join(",")
}

/// What the verdicts on one algorithm cover, in words.
pub(super) fn coverage(parts: &[Part]) -> String {
    let Part { job, shard, scope, .. } = &parts[0];
    let mut covered = Vec::new();
    if let Some(ids) = &job.scenario.ids {
        covered.push(format!(
            "identities {}",
            ids.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
        ));
    } else if scope.permuted {
        covered.push(format!(
            "identities 1 to n in every order{}",
            match parts.iter().map(|part| part.scope.symmetry).max() {
                Some(Symmetry::Rotation) => " (up to rotation)",
                Some(Symmetry::RotationAndReflection) => " (up to rotation and reflection)",
                _ => "",
            }
        ));
    } else {
        covered.push("anonymous nodes".to_owned());
    }
    covered.extend(match &job.scenario.initiators {
        Initiators::All => None,
        Initiators::Any(count) => Some(format!("any {count} as initiators")),
        Initiators::At(seats) => Some(format!("initiators at {}", list(seats))),
    });
    covered.extend(job.scenario.all_faults().map(|(fault, &count)| {
        let is_idle = count > 0 && job.scenario.adds_no_run(fault.kind);
        let caveat = if is_idle { ", which adds no run here" } else { "" };
        match count {
            faults::ANY => format!("{fault} any number of times{caveat}"),
            _ => format!("up to {} {fault}{caveat}", amount(count)),
        }
    }));
    covered.extend(job.scenario.conditions());
    match job.stated {
        Stated::ByModel => {
            // The timing is the last clause but for a drift, which only the user can give.
            let timing = covered.iter_mut().nth_back(usize::from(job.scenario.drift > 0));
            timing.into_iter().for_each(|it| *it += ", as the model assumes")
        }
        Stated::Asynchronous => covered.push("any timing".to_owned()),
        Stated::InScenario => {}
    }
    covered.extend(
        (*shard != Shard::WHOLE).then(|| format!("shard {}/{} alone", shard.index, shard.of)),
    );
    covered.join("; ")
}

pub(super) fn judgements(parts: &[Part]) -> impl DoubleEndedIterator<Item = (&Part, &Judgement)> {
    parts.iter().flat_map(|part| part.properties.iter().map(move |it| (part, it)))
}

/// The headings and rows of one algorithm's table.
pub(super) fn verdicts(parts: &[Part]) -> (Vec<&str>, Vec<Vec<String>>) {
    let names = parts[0].properties.iter().map(|judgement| judgement.name.as_str());
    let headings: Vec<_> = [">n", ">arrangements", ">states"].into_iter().chain(names).collect();
    let row = |part: &Part| {
        let arrangements = Some(part.scope.arrangements)
            .filter(|&all| all < u64::MAX)
            .map_or("over 1e19".to_owned(), count);
        let verdicts = part.properties.iter().map(|judgement| judgement.verdict.tinted());
        [count(part.n), arrangements, count(part.states)].into_iter().chain(verdicts).collect()
    };
    (headings, parts.iter().map(row).collect())
}

/// The longest time without a leader, if it was asked for.
fn worst_case(part: &Part) -> Option<String> {
    let (WorstCase { time, exact, limit, .. }, unit) =
        (part.worst_case.as_ref()?, part.job.scenario.unit);
    let length = match (time, limit) {
        (None, _) => "has no end".to_owned(),
        (Some(time), _) if *exact => format!("is {} {unit}", count(*time)),
        (Some(time), limit) => {
            let why = limit.map_or("some runs meet a bound".to_owned(), |limit| {
                Note::Stopped(limit).to_string()
            });
            format!("is at least {} {unit}; this is a lower bound, as {why}", count(*time))
        }
    };
    Some(format!("the longest time without exactly one serving leader {length}"))
}

impl Checks {
    pub(super) fn by_algorithm(&self) -> impl Iterator<Item = &[Part]> {
        self.parts.chunk_by(|a, b| a.algorithm == b.algorithm)
    }

    /// A violation's steps, and the commands that replay and explore it.
    pub(super) fn counterexample(&self, part: &Part, judgement: &Judgement) -> Option<String> {
        let found = judgement.counterexample.as_ref()?;
        let next = self
            .program
            .as_ref()
            .map(|program| trace::commands(program, found, &part.job, judgement.trace.as_deref()));
        Some(trace::story(found, true) + &next.unwrap_or_default())
    }

    /// A suspected livelock's steps, and the commands that look further.
    fn livelock(&self, part: &Part, judgement: &Judgement, run: &Trace) -> String {
        let mut text = format!("{}\n{}", trace::upshot(run), trace::story(run, false));
        let Some(program) = &self.program else { return text };
        text += &trace::commands(program, run, &part.job, judgement.trace.as_deref());
        let long_run = trace::long_run(program, run);
        text.extend(
            long_run.map(|command| format!("A long run with the same faults:\n{command}\n")),
        );
        text
    }

    /// What one algorithm's verdicts leave out or rest on.
    pub(super) fn notes(&self, parts: &[Part]) -> String {
        let mut text = String::new();
        for note in judgements(parts).filter_map(|(_, it)| it.words()).collect::<IndexSet<_>>() {
            let noted = || judgements(parts).filter(|(_, it)| it.words().as_ref() == Some(&note));
            let at: Vec<_> =
                noted().map(|(part, _)| part.n).collect::<IndexSet<_>>().into_iter().collect();
            let names: IndexSet<_> = noted().map(|(_, it)| it.name.as_str()).collect();
            let subject = if names.len() == 1 { format!(", {}", names[0]) } else { String::new() };
            text += &format!("n = {}{subject}: {note}\n", sizes(&at));
        }
        if let Some(largest) = parts.iter().max_by_key(|part| part.n)
            && let Some(line) = crate::check::words::reductions::line(&largest.reductions)
        {
            text += &format!("reductions at n = {}: {line}", largest.n);
        }
        let examples =
            || judgements(parts).filter_map(|(part, it)| Some((part, it, it.example.as_ref()?)));
        for (part, it, _) in examples().filter(|it| it.2.shows == Shows::Witness) {
            text.extend(
                it.trace
                    .iter()
                    .map(|file| format!("n = {}, {}: a witness is in {file}\n", part.n, it.name)),
            );
        }
        if let Some((part, it, run)) = examples().find(|it| it.2.shows == Shows::Livelock) {
            text += &format!("\n{}", self.livelock(part, it, run));
        }
        text.extend(
            parts
                .iter()
                .filter_map(|part| Some(format!("n = {}: {}\n", part.n, worst_case(part)?))),
        );
        if let Some(part) = parts.iter().rfind(|part| part.worst_case.is_some())
            && let Some(WorstCase { run: Some(run), trace: saved, .. }) = &part.worst_case
        {
            text += &format!("\nThe worst case is reached {}", trace::story(run, false));
            text.extend(
                self.program
                    .iter()
                    .map(|program| trace::commands(program, run, &part.job, saved.as_deref())),
            );
        }
        text
    }

    fn section(&self, parts: &[Part]) -> String {
        let (title, (headings, rows)) =
            (bold(&title(&parts[0].algorithm, &parts[0].params)), verdicts(parts));
        let mut text = format!(
            "{title}: {}\n{}{}",
            coverage(parts),
            table(&headings, rows),
            self.notes(parts)
        );
        // The smallest network tells the story best.
        let mut told = IndexSet::new();
        let mut violations: Vec<_> =
            judgements(parts).filter(|(_, it)| it.counterexample.is_some()).collect();
        violations.sort_by_key(|(part, _)| part.n);
        for (part, judgement) in violations.into_iter().filter(|(_, it)| told.insert(&it.name)) {
            text += &format!("\n{}", self.counterexample(part, judgement).unwrap_or_default());
        }
        text.extend(
            self.against_expectation(parts)
                .map(|(outcome, words)| format!("\n{}\n", tinted(outcome, &words))),
        );
        text
    }

    /// How one algorithm meets `--expect`, where its verdicts do not tell.
    pub(super) fn against_expectation(&self, parts: &[Part]) -> Option<(Outcome, String)> {
        let is_open = parts.iter().any(|it| it.verdict == Verdict::Inconclusive);
        match self.expected {
            Expected::Bounded if is_open => {
                let (outcome, words) = match parts.iter().all(Part::holds_within_bounds) {
                    true => (Outcome::Held, "and it found no violation"),
                    false => (
                        Outcome::Inconclusive,
                        "but not every property was decided within its bounds",
                    ),
                };
                Some((outcome, format!("A bounded search was expected, {words}.")))
            }
            Expected::Violated => {
                Some(self.expectation(parts)).map(|case| (case.outcome, case.detail))
            }
            _ => None,
        }
    }

    fn expectation(&self, parts: &[Part]) -> Case {
        let (outcome, detail) = match parts.iter().map(|part| part.verdict).max() {
            Some(Verdict::Violated) => (Outcome::Held, "A violation was expected, and found."),
            Some(Verdict::Holds) => {
                (Outcome::Failed, "A violation was expected, but every property holds.")
            }
            _ => (
                Outcome::Inconclusive,
                "A violation was expected, but the incomplete search found none.",
            ),
        };
        let at: Vec<_> = parts.iter().map(|part| part.n).collect();
        let name = format!("n={} is violated", sizes(&at));
        Case {
            suite: title(&parts[0].algorithm, &parts[0].params),
            name,
            outcome,
            detail: detail.to_owned(),
        }
    }
}

impl Report for Checks {
    const COMMAND: &'static str = "check";

    fn results(&self) -> impl Serialize {
        &self.parts
    }

    fn is_shard(&self) -> bool {
        self.parts.iter().any(|part| part.shard != Shard::WHOLE)
    }

    fn text(&self) -> String {
        self.by_algorithm().map(|parts| self.section(parts)).collect::<Vec<_>>().join("\n")
    }

    fn rows(&self) -> impl Serialize {
        let row = |part: &Part, it: &Judgement| {
            json!({
                "algorithm": part.algorithm, "n": part.n, "property": it.name, "verdict": it.verdict,
                "states": part.states, "trace": it.trace, "note": it.words(), "params": part.params,
            })
        };
        self.parts
            .iter()
            .flat_map(|part| part.properties.iter().map(move |it| row(part, it)))
            .collect::<Vec<_>>()
    }

    fn cases(&self) -> Vec<Case> {
        if self.expected == Expected::Violated {
            return self.by_algorithm().map(|parts| self.expectation(parts)).collect();
        }
        let case = |part: &Part, judgement: &Judgement| Case {
            suite: title(&part.algorithm, &part.params),
            name: format!("n={} {}", part.n, judgement.name),
            outcome: match self.expected {
                Expected::Bounded if judgement.holds_within_bounds() => Outcome::Held,
                _ => judgement.verdict.outcome(),
            },
            detail: self.counterexample(part, judgement).or(judgement.words()).unwrap_or_default(),
        };
        let worst = |part: &Part| {
            let is_cut_short = part.worst_case.as_ref()?.limit.is_some();
            Some(Case {
                suite: title(&part.algorithm, &part.params),
                name: format!("n={} worst case", part.n),
                outcome: if is_cut_short { Outcome::Inconclusive } else { Outcome::Held },
                detail: worst_case(part)?,
            })
        };
        self.parts
            .iter()
            .flat_map(|part| {
                part.properties.iter().map(move |it| case(part, it)).chain(worst(part))
            })
            .collect()
    }
}
