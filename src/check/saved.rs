//! A result to and from its stored form.

use super::result::{Judgement, Note, Part, Raw, Scope, WorstCase};
use super::tally::Tally;
use super::{Applied, Engine, Job, Stated};
use crate::graph::Bounds;
use crate::network::Scenario;
use crate::protocol::Verdict;
use crate::stored::check as stored;
use crate::trace::{Shows, Trace};
use std::collections::BTreeMap;

pub(super) type Saved = stored::CheckRecord<Verdict, Trace, WorstCase>;

impl From<Part> for Saved {
    fn from(part: Part) -> Self {
        let Part { algorithm, n, verdict, bounded, states, params, shard, job, scope, .. } = part;
        let judgement =
            |Judgement { name, verdict, trace, note, suspected_livelock, .. }| stored::Judgement {
                name,
                verdict,
                trace,
                note: note.map(|note| note.to_string()),
                suspected_livelock,
            };
        Self {
            algorithm,
            n,
            verdict,
            bounded,
            states,
            params,
            shard,
            properties: part.properties.into_iter().map(judgement).collect(),
            scope: stored::Scope {
                permuted: scope.permuted,
                any_start: scope.any_start,
                arrangements: scope.arrangements,
                symmetry: scope.symmetry,
                left_out: Vec::new(),
            },
            worst_case: part.worst_case,
            job: job.into(),
            reductions: part
                .reductions
                .iter()
                .map(|reduction| stored::Reduction {
                    used: reduction.is_used(),
                    what: reduction.to_string(),
                })
                .collect(),
            raw: part.raw.map(|Raw { names, sought, lasting, tally }| stored::Raw {
                names,
                sought,
                lasting,
                tally: tally.into(),
            }),
        }
    }
}

impl From<Saved> for Part {
    fn from(part: Saved) -> Self {
        let Saved { algorithm, n, verdict, bounded, states, params, shard, job, scope, .. } = part;
        let judgement =
            |stored::Judgement { name, verdict, trace, note, suspected_livelock }| Judgement {
                name,
                verdict,
                trace,
                note: note.map(Note::Recorded),
                counterexample: None,
                example: None,
                suspected_livelock,
            };
        let mut properties = Vec::from_iter(part.properties.into_iter().map(judgement));
        let mut raw = part.raw.map(|stored::Raw { names, sought, lasting, tally }| Raw {
            names,
            sought,
            lasting,
            tally: tally.into(),
        });
        for name in scope.left_out {
            if let Some(raw) = &mut raw {
                let unused = raw.names.keys().max().map_or(0, |last| last + 1);
                raw.names.insert(unused, name.clone());
                raw.tally.doubts.insert(unused, Note::Undecidable);
            }
            let (verdict, note) = (Verdict::Inconclusive, Some(Note::Undecidable.to_string()));
            properties.push(judgement(stored::Judgement {
                name,
                verdict,
                trace: None,
                note,
                suspected_livelock: false,
            }));
        }
        let verdict = properties.iter().map(|judged| judged.verdict).fold(verdict, Verdict::max);
        Self {
            algorithm,
            n,
            verdict,
            bounded,
            states,
            params,
            shard,
            properties,
            scope: Scope {
                permuted: scope.permuted,
                any_start: scope.any_start,
                arrangements: scope.arrangements,
                symmetry: scope.symmetry,
            },
            worst_case: part.worst_case,
            job: job.into(),
            reductions: part
                .reductions
                .into_iter()
                .map(|reduction| Applied::Recorded(reduction.used, reduction.what))
                .collect(),
            raw,
        }
    }
}

impl From<Job> for stored::CheckSettings {
    fn from(
        Job { scenario, properties, engine, no_reduce, max_states, bounds, stated, .. }: Job,
    ) -> Self {
        let engine = match engine {
            Engine::Packed => stored::Engine::Packed,
            Engine::Stateright => stored::Engine::Stateright,
        };
        Self {
            initiators: scenario.initiators.count(),
            searched: (&scenario).into(),
            ids: scenario.ids,
            max_depth: bounds.depth,
            max_in_flight: bounds.in_flight,
            assumed: stated == Stated::ByModel,
            asynchronous: stated == Stated::Asynchronous,
            properties,
            engine,
            no_reduce,
            max_states,
        }
    }
}

impl From<stored::CheckSettings> for Job {
    fn from(job: stored::CheckSettings) -> Self {
        let stored::CheckSettings {
            ids,
            initiators,
            searched,
            properties,
            no_reduce,
            max_states,
            ..
        } = job;
        let engine = match job.engine {
            stored::Engine::Packed => Engine::Packed,
            stored::Engine::Stateright => Engine::Stateright,
        };
        let scenario = Scenario { ids, initiators: initiators.into(), ..searched.into() };
        let bounds = Bounds { depth: job.max_depth, in_flight: job.max_in_flight };
        let stated = match (job.assumed, job.asynchronous) {
            (true, _) => Stated::ByModel,
            (_, true) => Stated::Asynchronous,
            _ => Stated::InScenario,
        };
        Self {
            scenario,
            properties,
            engine,
            no_reduce,
            max_states,
            bounds,
            stated,
            ..Self::default()
        }
    }
}

impl From<Tally<Option<Trace>>> for stored::Tally<Trace> {
    fn from(tally: Tally<Option<Trace>>) -> Self {
        let Tally {
            states,
            found,
            limit,
            boundary,
            doubts,
            premises,
            suspects: undecided,
            sampled,
            ..
        } = tally;
        let (bounded, untested) = (tally.is_bounded, tally.untested.unwrap_or(0));
        let Tally { has_leader, need_leader, .. } = tally;
        let words = |notes: BTreeMap<usize, Note>| {
            notes.iter().map(|(&at, note)| (at, note.to_string())).collect()
        };
        let (doubts, premises) = (words(doubts), words(premises));
        Self {
            states,
            found,
            limit,
            boundary,
            doubts,
            premises,
            bounded,
            untested,
            has_leader,
            need_leader,
            undecided,
            sampled,
        }
    }
}

impl From<stored::Tally<Trace>> for Tally<Option<Trace>> {
    fn from(tally: stored::Tally<Trace>) -> Self {
        let stored::Tally { states, found, limit, boundary, doubts, premises, undecided, .. } =
            tally;
        let (is_bounded, untested) = (tally.bounded, (states > 0).then_some(tally.untested));
        let notes = |words: BTreeMap<usize, String>| -> BTreeMap<usize, Note> {
            words.into_iter().map(|(at, text)| (at, Note::Recorded(text))).collect()
        };
        let (mut doubts, premises, mut undecided) = (notes(doubts), notes(premises), undecided);
        // Format 2 kept a run to the bound for each property that it had not shown to recover.
        undecided.retain(|&property, run| {
            doubts.entry(property).or_insert(Note::Unsettled);
            run.as_ref().is_none_or(|run| run.shows != Shows::Boundary)
        });
        Self {
            states,
            found,
            limit,
            boundary,
            doubts,
            premises,
            is_bounded,
            untested,
            has_leader: tally.has_leader,
            need_leader: tally.need_leader,
            suspects: undecided,
            sampled: tally.sampled,
            reductions: Vec::new(),
        }
    }
}
