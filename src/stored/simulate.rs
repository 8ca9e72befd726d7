//! The settings that a simulation records, and the values of one quantity.

use super::is_default;
use super::scenario::Conditions;
use crate::network::Delay;
use crate::protocol::{Aim, Fault, Identity};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Trials {
    Count(u64),
    Only(u64),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct SimulationSettings {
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

/// The settings that are left out while they have their defaults.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(crate) struct Options {
    #[serde(flatten)]
    pub conditions: Conditions,
    /// A share, such as 0.1.
    #[serde(skip_serializing_if = "is_default")]
    pub drift: f64,
    /// The pips for which each fault that ends lasts.
    #[serde(skip_serializing_if = "is_default")]
    pub outages: BTreeMap<Fault, u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub aimed: Vec<AimedRate>,
    #[serde(skip_serializing_if = "is_default")]
    pub counted: Vec<Counted>,
    #[serde(rename = "for", skip_serializing_if = "is_default")]
    pub duration: Option<u64>,
    #[serde(rename = "at", skip_serializing_if = "is_default")]
    pub script: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_in_flight: Option<u64>,
    /// The property at which runs end, if the model has a goal.
    #[serde(skip_serializing_if = "is_default")]
    pub goal: Option<String>,
    /// Whether each cost is the greatest that a search found, and no mean.
    #[serde(skip_serializing_if = "is_default")]
    pub worst: bool,
    /// The range that the model declares, if the runs had another delay.
    #[serde(skip_serializing_if = "is_default")]
    pub declared_delay: Option<Delay>,
}

impl SimulationSettings {
    /// How many of the ticks in which its times are tallied make a pip.
    pub fn ticks(&self) -> u64 {
        self.options
            .conditions
            .delays
            .iter()
            .map(|group| group.delay.ticks())
            .fold(self.delay.ticks(), u64::max)
    }
}

/// A fault that strikes only some nodes, at a rate.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct AimedRate {
    pub fault: Fault,
    pub aim: Aim,
    pub rate: f64,
    /// The pips for which it lasts, if it is one that ends.
    pub duration: Option<u64>,
}

/// A fault that strikes so many times in each run.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Counted {
    pub fault: Fault,
    pub aim: Aim,
    pub count: u64,
}

/// What became of a script's inputs, by name.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Inputs {
    pub given: BTreeSet<String>,
    /// Those that at some time no node could be given.
    pub missed: BTreeSet<String>,
    /// What the nodes could have been given at those times.
    pub listed: BTreeSet<String>,
}

impl Inputs {
    pub fn note<'a>(&mut self, name: &str, is_given: bool, listed: impl Iterator<Item = &'a str>) {
        let names = if is_given { &mut self.given } else { &mut self.missed };
        names.insert(name.to_owned());
        self.listed.extend(listed.map(str::to_owned));
    }

    pub fn join(&mut self, other: &Self) {
        self.given.extend(other.given.iter().cloned());
        self.missed.extend(other.missed.iter().cloned());
        self.listed.extend(other.listed.iter().cloned());
    }
}

/// What became of the scripted events and of the faults that are given by count, each spelled as
/// its flag takes it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Events {
    pub happened: BTreeSet<String>,
    /// Those that at some time found no node to happen to.
    pub skipped: BTreeSet<String>,
}

impl Events {
    pub fn join(&mut self, other: &Self) {
        self.happened.extend(other.happened.iter().cloned());
        self.skipped.extend(other.skipped.iter().cloned());
    }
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
