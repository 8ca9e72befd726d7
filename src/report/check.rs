//! Verdicts.

use super::check_verdict::findings;
use super::document::Blocks;
use super::text::{count, sizes, tinted};
use super::{Document, Finding, Outcome, Program, Report, Table, title, trace};
use crate::check::{Judgement, Note, Part, Stated, WorstCase};
use crate::compact::sort_by_key;
use crate::network::words::amount;
use crate::network::{Initiators, Scenario, Symmetry, faults};
use crate::protocol::Verdict;
use crate::stored::json::json;
use crate::trace::{Shows, Trace};
use crate::words::list;
use crate::work::Shard;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// What makes a check succeed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Expected {
    /// Every property holds
    Holds,
    /// Each algorithm has a violation at one of the sizes
    Violated,
    /// Every property holds, or has no violation in a search that is complete up to its bounds, such as
    /// a last term
    Bounded,
}

/// The results of `check`.
pub(crate) struct Checks {
    pub parts: Vec<Part>,
    pub expected: Expected,
    /// The program to name in commands that the user can run next, if there is one.
    pub program: Option<Program>,
    /// Whether to list every reduction, and not only those that a verdict rests on.
    pub lists_reductions: bool,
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

    /// Its verdict, or `bounded` if that is inconclusive only because the search had bounds.
    pub(super) fn word(&self) -> &'static str {
        let is_bounded = self.verdict == Verdict::Inconclusive && self.holds_within_bounds();
        if is_bounded { "bounded" } else { self.verdict.word() }
    }

    pub(super) fn cell(&self) -> String {
        tinted(self.verdict.outcome(), self.word())
    }
}

/// The networks of a scenario, clause by clause. If identities come in every `order`, that is up to
/// this symmetry.
pub(super) fn network_coverage(
    scenario: &Scenario,
    order: Option<Symmetry>,
    any_start: bool,
) -> Vec<String> {
    let mut covered = Vec::new();
    if let Some(ids) = &scenario.ids {
        covered.push(format!("identities {}", list(ids)));
    } else if order.is_some() {
        covered.push(format!(
            "identities 1 to n in every order{}",
            match order {
                Some(Symmetry::Rotation) => " (up to rotation)",
                Some(Symmetry::RotationAndReflection) => " (up to rotation and reflection)",
                _ => "",
            }
        ));
    } else {
        covered.push("no identities to permute".to_owned());
    }
    covered.extend(any_start.then(|| "every combination of start states".to_owned()));
    covered.extend(match &scenario.initiators {
        Initiators::All => None,
        Initiators::Any(count) => Some(format!("any {count} as initiators")),
        Initiators::At(seats) => Some(format!("initiators at {}", list(seats))),
    });
    covered.extend(scenario.all_faults().map(|(fault, &count)| {
        let is_idle = count > 0 && scenario.adds_no_run(fault.kind);
        let caveat = if is_idle { ", which changes nothing here" } else { "" };
        match count {
            faults::ANY => format!("{fault} any number of times{caveat}"),
            _ => format!("up to {} {fault}{caveat}", amount(count)),
        }
    }));
    covered.extend(scenario.conditions());
    covered
}

/// What the verdicts on one algorithm cover, clause by clause.
pub(super) fn coverage(parts: &[Part]) -> Vec<String> {
    let Part { job, shard, scope, .. } = &parts[0];
    let order = parts.iter().map(|part| part.scope.symmetry).max().filter(|_| scope.permuted);
    let any_start = parts.iter().any(|part| part.scope.any_start);
    let mut covered = network_coverage(&job.scenario, order, any_start);
    match job.stated {
        Stated::ByModel => {
            // The timing is the last clause but for a drift, which only the user can give.
            let timing = covered.iter_mut().nth_back(usize::from(job.scenario.drift > 0));
            timing.into_iter().for_each(|words| *words += ", as the model assumes")
        }
        Stated::Asynchronous => covered.push("any timing".to_owned()),
        Stated::InScenario => {}
    }
    covered.extend(
        (*shard != Shard::WHOLE).then(|| format!("only shard {}/{}", shard.index, shard.of)),
    );
    covered
}

pub(super) fn judgements(parts: &[Part]) -> impl DoubleEndedIterator<Item = (&Part, &Judgement)> {
    parts.iter().flat_map(|part| part.properties.iter().map(move |judged| (part, judged)))
}

/// The runs that are no counterexamples, and show this.
pub(super) fn examples(
    parts: &[Part],
    shows: Shows,
) -> impl Iterator<Item = (&Part, &Judgement, &Trace)> {
    let all = judgements(parts)
        .filter_map(|(part, judged)| Some((part, judged, judged.example.as_ref()?)));
    all.filter(move |(.., run)| run.shows == shows)
}

/// One algorithm's verdicts, with a row for each size.
fn verdicts(parts: &[Part]) -> Table {
    // Only a size at which the model panics lists `no-panic`, which comes last.
    let most = parts
        .iter()
        .map(|part| &part.properties[..])
        .max_by_key(|all| all.len())
        .unwrap_or_default();
    let names = most.iter().map(|judgement| judgement.name.as_str());
    let headings = [">n", ">arrangements", ">states"].into_iter().chain(names);
    let row = |part: &Part| {
        let arrangements = Some(part.scope.arrangements)
            .filter(|&all| all < u64::MAX)
            .map_or("over 1e19".to_owned(), count);
        let verdicts = part.properties.iter().map(Judgement::cell);
        [count(part.n), arrangements, count(part.states)].into_iter().chain(verdicts).collect()
    };
    Table::new(headings, parts.iter().map(row))
}

/// The longest time without a leader, if it was asked for.
pub(super) fn worst_case(part: &Part) -> Option<String> {
    let (WorstCase { time, exact, limit, .. }, unit) =
        (part.worst_case.as_ref()?, part.job.scenario.unit);
    let length = match (time, limit) {
        (None, _) => "is unbounded".to_owned(),
        (Some(time), _) if *exact => format!("is {} {unit}", count(*time)),
        (Some(time), limit) => {
            let why = limit.map_or("some runs reach a bound of the search".to_owned(), |limit| {
                Note::Stopped(limit).to_string()
            });
            format!("is at least {} {unit}; this is a lower bound, as {why}", count(*time))
        }
    };
    Some(format!("the longest time without exactly one serving leader {length}"))
}

impl Checks {
    /// The results as they are shown where no command can be suggested.
    pub fn plain(parts: Vec<Part>) -> Self {
        Self { parts, expected: Expected::Holds, program: None, lists_reductions: false }
    }

    pub(super) fn by_algorithm(&self) -> impl Iterator<Item = &[Part]> {
        self.parts.chunk_by(|a, b| a.algorithm == b.algorithm)
    }

    /// A run's steps, and the commands that replay and explore it.
    fn steps(&self, part: &Part, run: &Trace, violates: bool, saved: &Option<String>) -> String {
        let next = |program: &Program| trace::commands(program, run, &part.job, saved.as_deref());
        trace::story(run, violates) + &self.program.as_ref().map(next).unwrap_or_default()
    }

    pub(super) fn counterexample(&self, part: &Part, judgement: &Judgement) -> Option<String> {
        Some(self.steps(part, judgement.counterexample.as_ref()?, true, &judgement.trace))
    }

    /// What one algorithm's verdicts leave out or rest on.
    fn notes(&self, parts: &[Part]) -> String {
        let mut text = String::new();
        for note in
            judgements(parts).filter_map(|(_, judged)| judged.words()).collect::<IndexSet<_>>()
        {
            let noted =
                || judgements(parts).filter(|(_, judged)| judged.words().as_ref() == Some(&note));
            let at: Vec<_> =
                noted().map(|(part, _)| part.n).collect::<IndexSet<_>>().into_iter().collect();
            let names: IndexSet<_> = noted().map(|(_, judged)| judged.name.as_str()).collect();
            let subject = if names.len() == 1 { format!(", {}", names[0]) } else { String::new() };
            text += &format!("n = {}{subject}: {note}\n", sizes(&at));
        }
        let mut premises = IndexMap::<_, Vec<_>>::new();
        let listed = parts.iter().max_by_key(|part| part.n).filter(|_| self.lists_reductions);
        for part in parts.iter().filter(|part| listed.is_none_or(|largest| largest.n != part.n)) {
            for premise in part.reductions.iter().filter(|applied| applied.is_premise()) {
                premises.entry(premise.to_string()).or_default().push(part.n);
            }
        }
        for (premise, at) in premises {
            text += &format!("n = {}: the verdict relies on {premise}\n", sizes(&at));
        }
        if let Some(largest) = listed
            && let Some(line) = crate::check::words::reductions::line(&largest.reductions)
        {
            text += &format!("reductions at n = {}: {line}", largest.n);
        }
        for (part, judgement, _) in examples(parts, Shows::Witness) {
            let line = |file| {
                format!(
                    "n = {}, {}: a run that satisfies it is saved in {file}\n",
                    part.n, judgement.name
                )
            };
            text.extend(judgement.trace.as_ref().map(line));
        }
        text
    }

    /// Adds a suspected livelock and the worst case, with their runs.
    fn liveness(&self, parts: &[Part], body: &mut Blocks) {
        if let Some((part, judgement, run)) = examples(parts, Shows::Livelock).next() {
            let steps = self.steps(part, run, false, &judgement.trace);
            let mut words = format!("{}\n{steps}", trace::upshot(run));
            let long_run = self.program.as_ref().and_then(|program| trace::long_run(program, run));
            words.extend(long_run.map(|line| format!("A long run with the same faults:\n{line}")));
            body.gap().run(run, trace::explanation(run), &words);
        }
        let line = |part: &Part| Some(format!("n = {}: {}\n", part.n, worst_case(part)?));
        body.notes(&String::from_iter(parts.iter().filter_map(line)));
        if let Some(part) = parts.iter().rfind(|part| part.worst_case.is_some())
            && let Some(WorstCase { run: Some(run), trace: saved, .. }) = &part.worst_case
        {
            let words =
                format!("The worst case is reached {}", self.steps(part, run, false, saved));
            body.gap().run(run, format!("The worst case at n = {}.", part.n), &words);
        }
    }

    /// Adds all that is said of one algorithm.
    fn section(&self, parts: &[Part], body: &mut Blocks) {
        body.heading(&title(&parts[0].algorithm, &parts[0].params), &coverage(parts).join("; "));
        body.table("", verdicts(parts)).notes(&self.notes(parts));
        self.liveness(parts, body);
        // The smallest network tells the story best.
        let (mut by_size, mut printed) = (Vec::from_iter(judgements(parts)), IndexSet::new());
        sort_by_key(&mut by_size, |(part, _)| part.n);
        for (part, judgement) in by_size {
            let found = judgement.counterexample.as_ref().zip(self.counterexample(part, judgement));
            let Some((run, words)) = found else { continue };
            let print =
                |body: &mut Blocks| _ = body.gap().run(run, trace::explanation(run), &words);
            match printed.insert(&judgement.name) {
                true => print(body),
                false => {
                    _ = body.extra(&format!("{} at n = {}", judgement.name, count(part.n)), print)
                }
            }
        }
        if let Some((outcome, words)) = self.against_expectation(parts) {
            body.gap().paragraph(&tinted(outcome, &format!("A {words}.")));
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

    fn document(&self) -> Document {
        let mut document = Document::new("An exhaustive check");
        for parts in self.by_algorithm() {
            self.section(parts, &mut document.body);
            let cases = self.cases(parts);
            let found = parts.iter().flat_map(|part| findings(part, Outcome::worst(&cases)));
            let expected = self.against_expectation(parts).map(|(outcome, words)| {
                Finding::new(&parts[0].algorithm, outcome, &format!("a {words}"))
            });
            document.findings.extend(found.chain(expected));
            document.cases.extend(cases);
        }
        document.records.extend(judgements(&self.parts).map(|(part, judgement)| {
            let mut record = json!({
                "algorithm": part.algorithm, "n": part.n, "property": judgement.name,
                "verdict": judgement.verdict, "states": part.states, "trace": judgement.trace,
                "note": judgement.words(), "params": part.params,
            });
            if let Some(WorstCase { time, exact, .. }) = &part.worst_case {
                record["worst_case"] = json!({ "time": time, "exact": exact });
            }
            record
        }));
        document
    }
}
