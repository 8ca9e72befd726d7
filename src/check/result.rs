//! Verdicts, drawn from a tally.

use super::tally::{Found, Tally};
use super::{Applied, Job};
use crate::error::Error;
use crate::graph::Bounds;
use crate::meter::Limit;
use crate::network::{Cause, Symmetry};
use crate::protocol::{Mask, NO_PANIC, Rules, Verdict};
use crate::stored::is_default;
use crate::trace::Trace;
use crate::work::Shard;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// The networks that a verdict covers.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Scope {
    /// Whether the identities 1 to n were tried in every order.
    pub permuted: bool,
    /// Whether every combination of start states was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_start: bool,
    /// How many arrangements there are, up to the symmetry.
    pub arrangements: u64,
    pub symmetry: Symmetry,
    /// The listed properties that format 2 gave no verdict, as the network could not decide them.
    #[serde(default, skip_serializing)]
    pub left_out: Vec<String>,
}

/// What a verdict leaves out, or rests on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Note {
    Stopped(Limit),
    /// States are numbered in 32 bits.
    TooManyStates,
    /// Another property's violation ended the search.
    FirstViolation,
    /// The search was complete within the model's boundary and the user's bounds, and this many
    /// of its runs were continued at random, and recovered.
    Bounded(Option<String>, Bounds, u64),
    /// An at-end property, where no run ends.
    NoRunEnds,
    /// A property about leaders, where no node ever leads.
    NoLeader,
    /// A property about ends or cycles, on an unreliable network.
    Undecidable,
    /// A condition on the messages in flight, on an unreliable network.
    ReadsMessages,
    /// A deadline, without clocks.
    NeedsClocks,
    /// A liveness property, where a run that meets a bound could not be continued.
    Unsettled,
    /// The same, where no continuation of such a run recovered.
    SuspectedLivelock,
    /// A `sometimes` that a complete search did not satisfy.
    NeverSatisfied,
    /// One that a bounded search, or one shard, did not.
    NotYetSatisfied,
    /// The violation is too large for the reference system.
    Unconfirmed,
    /// The premise of `terminates` where a fault has no budget.
    FaultsStop,
    /// The violation has no trace.
    TooLarge,
    /// The model misbehaves in a run that is longer than some violation.
    Interrupted(Cause),
    /// A panic ended the search.
    Panicked,
    /// The property fails only where a beeping node's odds are forgotten.
    NotWithRealOdds,
    LoneBeeperUndeclared,
    LoneBeeperNotEnough,
    LoneBeeperAssumed,
    /// Lean proves that the algorithm of this name ends, so nothing is assumed.
    TerminationProved(&'static str),
    /// As a shard has it.
    Recorded(String),
}

/// The verdict on one property.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Judgement {
    pub name: String,
    pub verdict: Verdict,
    /// The file in which the counterexample is saved.
    pub trace: Option<String>,
    /// Why the verdict is inconclusive, or the premise under which it holds.
    pub note: Option<Note>,
    #[serde(skip)]
    pub counterexample: Option<Trace>,
    /// A run that satisfies a `sometimes`, or that is suspected of a livelock.
    #[serde(skip)]
    pub example: Option<Trace>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub suspected_livelock: bool,
}

/// The longest time without exactly one serving leader.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WorstCase {
    /// Its length in [pips](crate::Election::pips), or `None` if it is unbounded.
    pub time: Option<u64>,
    /// Whether the search proved that no run takes longer. If not, the time is a lower bound.
    pub exact: bool,
    /// The limit that stopped its search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) limit: Option<Limit>,
    /// The file in which its run is saved.
    pub trace: Option<String>,
    /// That run, as one that misses a shorter deadline.
    #[serde(skip)]
    pub(crate) run: Option<Trace>,
}

impl Judgement {
    /// Whether it holds, or was put to the test in a search that was complete within its bounds.
    pub fn holds_within_bounds(&self) -> bool {
        self.verdict == Verdict::Holds || matches!(self.note, Some(Note::Bounded(..)))
    }
}

/// The result of checking one size of network, or one shard of its arrangements.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Part {
    pub algorithm: String,
    pub n: u64,
    pub verdict: Verdict,
    /// Whether the verdict is inconclusive, of a search that was complete within its bounds.
    #[serde(default)]
    pub bounded: bool,
    pub states: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reductions: Vec<Applied>,
    pub properties: Vec<Judgement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case: Option<WorstCase>,
    pub params: BTreeMap<String, String>,
    pub scope: Scope,
    pub job: Job,
    pub shard: Shard,
    /// What `merge` needs, which only a shard has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) raw: Option<Raw>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Raw {
    /// The names of the properties that were wanted, by number.
    pub names: BTreeMap<usize, String>,
    /// Those that are a `sometimes`, and the persistence properties.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sought: Mask,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lasting: Mask,
    pub tally: Tally<Option<Trace>>,
}

impl Raw {
    fn violations(&self) -> impl Iterator<Item = &Found<Option<Trace>>> {
        self.tally.found.iter().filter(|found| self.sought >> found.property & 1 == 0)
    }

    /// Why the search was not complete within its bounds, if it was not.
    fn interruption(&self, job: &Job) -> Option<Note> {
        match self.tally.limit {
            Some(Limit::States) if job.max_states.is_none() => Some(Note::TooManyStates),
            Some(limit) => Some(Note::Stopped(limit)),
            None => (job.stops_at_first && self.violations().count() > 0)
                .then_some(Note::FirstViolation),
        }
    }

    fn bounds(&self, job: &Job, sampled: u64) -> Option<Note> {
        let Tally { boundary, is_bounded, .. } = &self.tally;
        let bounds = if *is_bounded { job.bounds } else { Bounds::NONE };
        (*is_bounded || boundary.is_some() || sampled > 0)
            .then(|| Note::Bounded(boundary.clone(), bounds, sampled))
    }

    fn judge(&self, property: usize, job: &Job, shard: Shard) -> Judgement {
        let (tally, has) = (&self.tally, |mask: Mask| mask >> property & 1 == 1);
        let found = tally.found.iter().find(|found| found.property == property);
        let run = found.and_then(|found| found.witness.clone());
        let doubt = self.interruption(job).or_else(|| tally.doubts.get(&property).cloned());
        let is_suspect =
            tally.suspects.contains_key(&property) && tally.doubts.contains_key(&property);
        let doubt = if is_suspect { Some(Note::SuspectedLivelock) } else { doubt };
        let sampled = tally.sampled.get(&property).copied().unwrap_or(0);
        let untested = if has(self.lasting) { Note::Unsettled } else { Note::NoRunEnds };
        let untested = tally.untested.is_some_and(has).then_some(untested);
        let untested =
            untested.or((has(tally.need_leader) && !tally.has_leader).then_some(Note::NoLeader));
        let (verdict, note) = match (found, has(self.sought)) {
            (Some(_), true) => (Verdict::Holds, None),
            (Some(_), false) => {
                let why = || tally.doubts.get(&property).cloned().unwrap_or(Note::TooLarge);
                (Verdict::Violated, run.is_none().then(why))
            }
            (None, true)
                if doubt.is_none() && self.bounds(job, 0).is_none() && shard == Shard::WHOLE =>
            {
                (Verdict::Violated, Some(Note::NeverSatisfied))
            }
            (None, true) => (Verdict::Inconclusive, doubt.or(Some(Note::NotYetSatisfied))),
            (None, false) => match doubt.or(untested).or_else(|| self.bounds(job, sampled)) {
                Some(note) => (Verdict::Inconclusive, Some(note)),
                None => (Verdict::Holds, tally.premises.get(&property).cloned()),
            },
        };
        let (counterexample, example) = match verdict {
            Verdict::Violated => (run, None),
            _ => (None, run.or_else(|| tally.suspects.get(&property)?.clone())),
        };
        let name = self.names[&property].clone();
        let suspected_livelock = note == Some(Note::SuspectedLivelock);
        Judgement { name, verdict, trace: None, note, counterexample, example, suspected_livelock }
    }

    /// The states up to the arrangement that could have ended the search, on any number of threads.
    fn states(&self) -> u64 {
        let is_answered = self.tally.found.len() == self.names.len();
        let last = self.violations().next().or(self.tally.found.last().filter(|_| is_answered));
        last.map_or(self.tally.states, |found| found.through)
    }
}

impl Part {
    pub(super) fn new(
        rules: &Rules,
        n: u64,
        job: &Job,
        shard: Shard,
        scope: Scope,
        raw: Raw,
    ) -> Self {
        let (algorithm, params, job) = (rules.name.to_owned(), rules.params.clone(), job.clone());
        let (verdict, bounded, states, properties) = (Verdict::Inconclusive, false, 0, Vec::new());
        Self {
            algorithm,
            n,
            verdict,
            bounded,
            states,
            reductions: Vec::new(),
            properties,
            worst_case: None,
            params,
            scope,
            job,
            shard,
            raw: None,
        }
        .judged(raw)
    }

    /// The same with its worst case. A limit that cut that short leaves the question open.
    pub(super) fn with_worst_case(mut self, worst_case: Option<WorstCase>) -> Self {
        if worst_case.as_ref().is_some_and(|worst| worst.limit.is_some()) {
            (self.verdict, self.bounded) = (self.verdict.max(Verdict::Inconclusive), false);
        }
        Self { worst_case, ..self }
    }

    /// Whether every property holds within the bounds, and no limit stopped the search for the worst case.
    pub fn holds_within_bounds(&self) -> bool {
        self.properties.iter().all(Judgement::holds_within_bounds)
            && self.worst_case.as_ref().is_none_or(|worst| worst.limit.is_none())
    }

    /// Saves each counterexample and example in a prepared `folder`.
    pub fn save_traces(&mut self, folder: &Path) -> Result<(), Error> {
        for judgement in &mut self.properties {
            let run = judgement.counterexample.as_ref().or(judgement.example.as_ref());
            judgement.trace = run.map(|trace| trace.save(folder)).transpose()?;
        }
        if let Some(WorstCase { trace, run: Some(run), .. }) = &mut self.worst_case {
            *trace = Some(run.save(folder)?);
        }
        Ok(())
    }

    fn judged(self, raw: Raw) -> Self {
        let judge = |&property| raw.judge(property, &self.job, self.shard);
        let properties: Vec<_> = raw.names.keys().map(judge).collect();
        let verdict =
            properties.iter().map(|judged| judged.verdict).max().unwrap_or(Verdict::Inconclusive);
        let is_complete = raw.interruption(&self.job).is_none() && raw.tally.doubts.is_empty();
        Self {
            verdict,
            bounded: verdict == Verdict::Inconclusive
                && is_complete
                && raw.bounds(&self.job, raw.tally.sampled.values().sum()).is_some()
                && properties.iter().all(|judged| judged.note != Some(Note::NoLeader)),
            states: raw.states().min(self.job.max_states.unwrap_or(u64::MAX)),
            reductions: raw.tally.reductions.clone(),
            properties,
            raw: (self.shard != Shard::WHOLE).then_some(raw),
            ..self
        }
    }
}

/// The unsharded result, from all the shards of one job in their order. It is `None` if one of
/// several shards lacks its tally.
pub(crate) fn join(parts: Vec<Part>) -> Option<Part> {
    let mut parts = Vec::from_iter(parts.into_iter().map(Part::restored));
    if parts.len() == 1 {
        return parts.pop();
    }
    let (first, mut tally) = (parts.first()?.clone(), Tally::default());
    let (Raw { mut names, sought, lasting, .. }, mut judgements) = (first.raw.clone()?, Vec::new());
    for part in parts {
        // Only a shard that met a panic need list `no-panic`.
        let asked = |names: &BTreeMap<usize, String>| {
            Vec::from_iter(names.clone().into_iter().filter(|(_, name)| name != NO_PANIC))
        };
        let raw = part.raw.filter(|raw| {
            asked(&raw.names) == asked(&names)
                && raw.tally.found.iter().all(|found| raw.names.contains_key(&found.property))
        })?;
        names.extend(raw.names);
        // A shard that ran out of time or memory leaves a gap, but later violations are still real.
        if tally.limit != Some(Limit::States) {
            tally.absorb(Tally { reductions: part.reductions, ..raw.tally }, first.job.max_states);
        }
        judgements.extend(part.properties.into_iter().filter(|judged| judged.trace.is_some()));
    }
    let mut whole =
        Part { shard: Shard::WHOLE, ..first }.judged(Raw { names, sought, lasting, tally });
    for judgement in &mut whole.properties {
        let is_alike = |other: &&Judgement| {
            (&other.name, other.verdict) == (&judgement.name, judgement.verdict)
        };
        judgement.trace = judgements.iter().find(is_alike).and_then(|other| other.trace.clone());
    }
    Some(whole)
}
