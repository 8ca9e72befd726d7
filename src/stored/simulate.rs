//! A shard of a simulation, and the settings that a measurement records. A field that the first
//! release did not write is left out while it has its default.

use super::shape::Layout;
use crate::network::Delay;
use crate::protocol::{Fault, Identity};
use crate::work::Shard;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Part {
    pub algorithm: String,
    pub params: BTreeMap<String, String>,
    pub job: Job,
    pub shard: Shard,
    pub claims: Vec<String>,
    pub beeping: bool,
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Trials {
    Count(u64),
    Only(u64),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Job {
    pub n: u64,
    pub trials: Trials,
    pub seed: u64,
    pub delay: Delay,
    pub ids: Option<Vec<Identity>>,
    pub initiators: Option<u64>,
    pub faults: BTreeMap<Fault, f64>,
    pub max_steps: u64,
    #[serde(flatten)]
    pub options: Options,
    #[serde(default, skip_serializing_if = "is_default")]
    pub distribution: bool,
}

/// The settings that the first release did not have.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(crate) struct Options {
    #[serde(flatten)]
    pub layout: Layout,
    #[serde(skip_serializing_if = "is_default")]
    pub cuts: Vec<(u32, u32)>,
    #[serde(skip_serializing_if = "is_default")]
    pub dead: Vec<u32>,
    /// A share, such as 0.1.
    #[serde(skip_serializing_if = "is_default")]
    pub drift: f64,
    /// The pips for which each fault that ends lasts.
    #[serde(skip_serializing_if = "is_default")]
    pub outages: BTreeMap<Fault, u64>,
    #[serde(rename = "for", skip_serializing_if = "is_default")]
    pub duration: Option<u64>,
    #[serde(rename = "at", skip_serializing_if = "is_default")]
    pub script: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_in_flight: Option<u64>,
    /// The range that the model declares, if the runs had another delay.
    #[serde(skip_serializing_if = "is_default")]
    pub declared_delay: Option<Delay>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Tally {
    pub trials: u64,
    pub cut_off: u64,
    pub stalled: u64,
    pub violations: u64,
    pub two_leaders: u64,
    pub no_leader: u64,
    pub work: u64,
    pub first_cut_off: Option<u64>,
    pub broken: BTreeMap<usize, (u64, u64)>,
    pub time: Sample,
    pub messages: Sample,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flooded: (u64, u64),
    #[serde(default, skip_serializing_if = "is_default")]
    pub timers_set: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub two_leaders_earlier: u64,
    /// A bit for each of the part's claims.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untested: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub costs: Vec<(String, Sample)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub long: Option<LongTally>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<(String, Sample)>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct LongTally {
    pub unelected: u64,
    pub skipped: u64,
    pub censored: u64,
    pub failovers: Sample,
    pub by_run: [String; 4],
    pub leaderless: Sample,
    pub changes: Sample,
}

/// Numbers are text, which tools that read JSON into doubles leave whole.
#[derive(Deserialize, Serialize)]
pub(crate) struct Sample {
    pub sum: String,
    pub squares: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cubes: Option<String>,
    pub max: String,
    /// `LEAST:COUNT` for each bin.
    pub bins: String,
    /// The number of each bin that has lower bounds in it, from 0, and how many.
    #[serde(default, skip_serializing_if = "is_default")]
    pub censored: Vec<(u64, u64)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
}
