//! What a stored result holds in another form than it has here, and what older formats held.

use super::result::{Judgement, Note, Part};
use super::{Applied, Engine, Job, Stated};
use crate::graph::Bounds;
use crate::network::Scenario;
use crate::protocol::{Identity, Verdict};
use crate::stored::is_default;
use crate::stored::search::Searched;
use crate::trace::Shows;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Deserialize, Serialize)]
pub(super) struct CheckSettings {
    ids: Option<Vec<Identity>>,
    initiators: Option<u64>,
    #[serde(flatten)]
    searched: Searched,
    properties: Vec<String>,
    engine: Engine,
    no_reduce: bool,
    max_states: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    max_depth: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    max_in_flight: Option<u64>,
    /// Whether the network is the one that the model assumes.
    #[serde(default, skip_serializing_if = "is_default")]
    assumed: bool,
    /// Whether the model's assumption is set aside for a network without clocks.
    #[serde(default, skip_serializing_if = "is_default")]
    asynchronous: bool,
}

impl From<Job> for CheckSettings {
    fn from(
        Job { scenario, properties, engine, no_reduce, max_states, bounds, stated, .. }: Job,
    ) -> Self {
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

impl From<CheckSettings> for Job {
    fn from(job: CheckSettings) -> Self {
        let CheckSettings {
            ids,
            initiators,
            searched,
            properties,
            engine,
            no_reduce,
            max_states,
            ..
        } = job;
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

#[derive(Deserialize, Serialize)]
pub(super) struct Reduction {
    used: bool,
    what: String,
}

impl From<Applied> for Reduction {
    fn from(applied: Applied) -> Self {
        Self { used: applied.is_used(), what: applied.to_string() }
    }
}

impl From<Reduction> for Applied {
    fn from(Reduction { used, what }: Reduction) -> Self {
        Self::Recorded(used, what)
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'a> Deserialize<'a> for Note {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from).map(Self::Recorded)
    }
}

impl Part {
    /// A shard as it was read, with what its file leaves out or holds as format 2 did.
    pub(super) fn restored(mut self) -> Self {
        if let Some(tally) = self.raw.as_mut().map(|raw| &mut raw.tally) {
            tally.untested = (tally.states > 0).then_some(tally.untested.unwrap_or(0));
            // Format 2 kept a run to the bound for each property that it had not shown to recover.
            tally.suspects.retain(|&property, run| {
                tally.doubts.entry(property).or_insert(Note::Unsettled);
                run.as_ref().is_none_or(|run| run.shows != Shows::Boundary)
            });
        }
        for name in std::mem::take(&mut self.scope.left_out) {
            if let Some(raw) = &mut self.raw {
                let unused = raw.names.keys().max().map_or(0, |last| last + 1);
                raw.names.insert(unused, name.clone());
                raw.tally.doubts.insert(unused, Note::Undecidable);
            }
            self.properties.push(Judgement {
                name,
                verdict: Verdict::Inconclusive,
                trace: None,
                note: Some(Note::Undecidable),
                counterexample: None,
                example: None,
                suspected_livelock: false,
            });
        }
        let verdicts = self.properties.iter().map(|judged| judged.verdict);
        Self { verdict: verdicts.fold(self.verdict, Verdict::max), ..self }
    }
}
