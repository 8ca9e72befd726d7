//! The result of `check`, and the shard that `merge` reads.

use super::is_default;
use super::search::Searched;
use crate::meter::Limit;
use crate::network::Symmetry;
use crate::protocol::{Identity, Mask};
use crate::work::Shard;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// `V` is a verdict, `T` a trace, and `W` a worst case.
#[derive(Deserialize, Serialize)]
pub(crate) struct CheckRecord<V, T, W> {
    pub algorithm: String,
    pub n: u64,
    pub verdict: V,
    #[serde(default)]
    pub bounded: bool,
    pub states: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reductions: Vec<Reduction>,
    pub properties: Vec<Judgement<V>>,
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    pub worst_case: Option<W>,
    pub params: BTreeMap<String, String>,
    pub scope: Scope,
    pub job: CheckSettings,
    pub shard: Shard,
    /// Only a shard has it.
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    pub raw: Option<Raw<T>>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Reduction {
    pub used: bool,
    pub what: String,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Judgement<V> {
    pub name: String,
    pub verdict: V,
    pub trace: Option<String>,
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub suspected_livelock: bool,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Scope {
    pub permuted: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_start: bool,
    pub arrangements: u64,
    pub symmetry: Symmetry,
    /// The listed properties that format 2 gave no verdict, as the network could not decide them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct CheckSettings {
    pub ids: Option<Vec<Identity>>,
    pub initiators: Option<u64>,
    #[serde(flatten)]
    pub searched: Searched,
    pub properties: Vec<String>,
    pub engine: Engine,
    pub no_reduce: bool,
    pub max_states: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_depth: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_in_flight: Option<u64>,
    /// Whether the network is the one that the model assumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assumed: bool,
    /// Whether the model's assumption is set aside for a network without clocks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asynchronous: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Engine {
    Packed,
    Stateright,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Raw<T> {
    pub names: BTreeMap<usize, String>,
    /// The properties that are a `sometimes`, and the persistence properties: bit i for the i-th.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sought: Mask,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lasting: Mask,
    pub tally: Tally<T>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Tally<T> {
    pub states: u64,
    pub found: Vec<Found<Option<T>>>,
    pub limit: Option<Limit>,
    pub boundary: Option<String>,
    pub doubts: BTreeMap<usize, String>,
    pub premises: BTreeMap<usize, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bounded: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub untested: Mask,
    #[serde(default)]
    pub has_leader: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub need_leader: Mask,
    #[serde(default = "BTreeMap::new", skip_serializing_if = "BTreeMap::is_empty")]
    pub undecided: BTreeMap<usize, Option<T>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sampled: BTreeMap<usize, u64>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Found<W> {
    pub property: usize,
    /// The states of the arrangements before the failing one, and with it.
    pub before: u64,
    pub through: u64,
    pub witness: W,
}
