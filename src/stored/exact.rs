//! The results of `exact`.

use super::is_default;
use super::scenario::Conditions;
use super::search::Symmetry;
use crate::protocol::Identity;
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// One algorithm at one size.
#[derive(Serialize)]
pub(crate) struct Entry {
    pub algorithm: &'static str,
    pub params: BTreeMap<String, String>,
    pub n: u64,
    pub ids: Option<Vec<Identity>>,
    pub initiators: Option<u64>,
    pub schedule: &'static str,
    pub symmetry: Symmetry,
    pub states: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Cost>,
    pub messages: Cost,
    pub costs: IndexMap<&'static str, Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_if_finished: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stalled: Option<Probability>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_start: Option<Start>,
    pub violated: Vec<Violation>,
    pub roles_change_late: bool,
    pub timers_left: bool,
    /// Each rate as a fraction.
    #[serde(skip_serializing_if = "is_default")]
    pub faults: BTreeMap<&'static str, String>,
    #[serde(flatten)]
    pub conditions: Conditions,
    /// `cheapest` and `dearest`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub witnesses: BTreeMap<&'static str, Witness>,
}

/// One cost, under either schedule.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Cost {
    Unit {
        mean: f64,
        fraction: Option<String>,
        infinite: bool,
        cut_off: f64,
        error: Option<f64>,
        sd: Option<f64>,
        variance_fraction: Option<String>,
        min: Option<u64>,
        max: Option<u64>,
        #[serde(flatten)]
        distribution: Option<Distribution>,
    },
    Any {
        best_mean: f64,
        worst_mean: f64,
        best_fraction: Option<String>,
        worst_fraction: Option<String>,
        best_infinite: bool,
        worst_infinite: bool,
        may_stall: bool,
        cut_off: f64,
        min: Option<u64>,
        max: Option<u64>,
        error: Option<f64>,
    },
}

#[derive(Serialize)]
pub(crate) struct Distribution {
    pub p50: Option<u64>,
    pub p90: Option<u64>,
    pub p99: Option<u64>,
    pub distribution: Vec<Mass>,
}

#[derive(Serialize)]
pub(crate) struct Mass {
    pub value: u64,
    pub probability: f64,
    pub fraction: Option<String>,
    pub at_most: f64,
    pub at_most_fraction: Option<String>,
    pub tail: f64,
}

#[derive(Serialize)]
pub(crate) struct Probability {
    pub probability: f64,
    pub fraction: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Violation {
    pub property: String,
    pub probability: f64,
    pub fraction: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Witness {
    pub messages: u64,
    pub ids: Option<Vec<Identity>>,
    pub initiators: Option<Vec<u32>>,
    pub trace: String,
}

#[derive(Serialize)]
pub(crate) struct Start {
    /// JSON holds null for an infinite mean.
    pub time: f64,
    pub fraction: Option<String>,
    pub states: Vec<String>,
    pub numbers: Vec<u32>,
    pub ids: Option<Vec<Identity>>,
}
