//! What the searches of a stretch of arrangements found. Joining stretches is associative, so
//! neither threads nor shards change a result.

use super::{Applied, Note};
use crate::compact::map_of;
use crate::graph::{Findings, Witness};
use crate::meter::Limit;
use crate::protocol::{Claim, Kind, Mask, mask_where, members};
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Found<W> {
    pub property: usize,
    /// The states of the arrangements before the failing one, and with it.
    pub before: u64,
    pub through: u64,
    pub witness: W,
}
use crate::stored::is_default;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// `W` is what shows a violation: moves during the search, and then a trace.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Tally<W> {
    pub states: u64,
    /// For each violated property its first violation, and for each `sometimes` its first witness;
    /// in the order of their arrangements.
    pub found: Vec<Found<W>>,
    pub limit: Option<Limit>,
    pub boundary: Option<String>,
    /// Properties that a complete search left open, and why.
    pub doubts: BTreeMap<usize, Note>,
    /// Properties that hold only under a premise, and which.
    pub premises: BTreeMap<usize, Note>,
    /// Whether some run passed the user's bounds.
    #[serde(rename = "bounded", default, skip_serializing_if = "is_default")]
    pub is_bounded: bool,
    /// The properties that no state put to the test, once an arrangement has been searched.
    #[serde(skip_serializing_if = "is_empty")]
    pub untested: Option<Mask>,
    /// Whether some node leads in some state.
    #[serde(default)]
    pub has_leader: bool,
    /// The properties that only a state with a leader puts to the test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub need_leader: Mask,
    /// For a liveness property, the first run that is suspected of a livelock.
    #[serde(
        rename = "undecided",
        default = "BTreeMap::new",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub suspects: BTreeMap<usize, W>,
    /// By property, from how many runs a random continuation was seen to recover.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sampled: BTreeMap<usize, u64>,
    /// Those of the first arrangement.
    #[serde(skip)]
    pub reductions: Vec<Applied>,
}

fn is_empty(properties: &Option<Mask>) -> bool {
    properties.unwrap_or(0) == 0
}

impl<W> Default for Tally<W> {
    fn default() -> Self {
        Self {
            states: 0,
            found: Vec::new(),
            limit: None,
            boundary: None,
            doubts: BTreeMap::new(),
            premises: BTreeMap::new(),
            is_bounded: false,
            untested: None,
            has_leader: false,
            need_leader: 0,
            suspects: BTreeMap::new(),
            sampled: BTreeMap::new(),
            reductions: Vec::new(),
        }
    }
}

impl<M> Tally<Witness<M>> {
    /// That of one arrangement of an algorithm with these `claims`.
    pub fn of(findings: Findings<M>, claims: &[Claim]) -> Self {
        let Findings {
            states,
            witnesses,
            limit,
            boundary,
            is_bounded,
            seen,
            ends,
            unsettled,
            sampled,
            ..
        } = findings;
        let found = |witness: Witness<M>| Found {
            property: witness.property,
            before: 0,
            through: states,
            witness,
        };
        let is_untested = |kind: Kind| (kind.is_at_end() || kind == Kind::Terminates) && !ends;
        Self {
            states,
            found: witnesses.into_iter().map(found).collect(),
            limit,
            boundary,
            is_bounded,
            untested: Some(mask_where(claims, is_untested)),
            has_leader: seen.has_leader,
            need_leader: mask_where(claims, Kind::is_about_leaders) | seen.read_leaders,
            suspects: map_of(
                findings.suspects.into_iter().map(|suspect| (suspect.property, suspect)),
            ),
            doubts: map_of(members(unsettled).map(|property| (property, Note::Unsettled))),
            sampled,
            ..Self::default()
        }
    }
}

impl<W> Tally<W> {
    pub fn broken(&self) -> Mask {
        self.found.iter().fold(0, |mask, found| mask | 1 << found.property)
    }

    /// Whether the model misbehaved, which ends the search.
    pub fn is_interrupted(&self) -> bool {
        self.doubts.values().any(|doubt| matches!(doubt, Note::Interrupted(_)))
    }

    /// Takes in the arrangements that come next, as far as `most` states allow.
    pub fn absorb(&mut self, next: Self, most: Option<u64>) {
        let (most, known, offset) = (most.unwrap_or(u64::MAX), self.broken(), self.states);
        for found in next.found {
            let (before, through) =
                (offset.saturating_add(found.before), offset.saturating_add(found.through));
            if known >> found.property & 1 == 0 && before <= most {
                self.found.push(Found { before, through: through.min(most), ..found });
            }
        }
        self.states = offset.saturating_add(next.states);
        self.limit =
            if self.states > most { Some(Limit::States) } else { self.limit.or(next.limit) };
        self.boundary = self.boundary.take().into_iter().chain(next.boundary).min();
        self.doubts.extend(next.doubts);
        self.premises.extend(next.premises);
        if self.untested.is_none() {
            self.reductions = next.reductions;
        }
        self.is_bounded |= next.is_bounded;
        next.sampled
            .into_iter()
            .for_each(|(property, runs)| *self.sampled.entry(property).or_default() += runs);
        self.has_leader |= next.has_leader;
        self.need_leader |= next.need_leader;
        self.untested = self.untested.into_iter().chain(next.untested).reduce(|a, b| a & b);
        next.suspects.into_iter().for_each(|(at, run)| _ = self.suspects.entry(at).or_insert(run));
    }

    /// `change` is told whether it is given one of the `suspects`.
    pub fn map<V>(self, mut change: impl FnMut(W, bool) -> V) -> Tally<V> {
        let Self {
            states,
            limit,
            boundary,
            doubts,
            premises,
            is_bounded,
            untested,
            has_leader,
            need_leader,
            sampled,
            reductions,
            ..
        } = self;
        let one = |Found { property, before, through, witness }| Found {
            property,
            before,
            through,
            witness: change(witness, false),
        };
        let found = self.found.into_iter().map(one).collect();
        let suspects =
            map_of(self.suspects.into_iter().map(|(at, suspect)| (at, change(suspect, true))));
        Tally {
            states,
            found,
            limit,
            boundary,
            doubts,
            premises,
            is_bounded,
            untested,
            has_leader,
            need_leader,
            suspects,
            sampled,
            reductions,
        }
    }
}
