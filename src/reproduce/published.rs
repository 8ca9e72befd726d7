//! What the two papers print, as `published.json` holds it.

use super::anonymous::AnonymousEntry;
use super::claims::Claim;
use super::contents::Item;
use super::rings::RingEntry;
use super::term::Shape;
use crate::estimate::{Cost, Growth};
use crate::simulate::Delay;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(crate) static PAPERS: LazyLock<Vec<Paper>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("published.json")).expect("a test reads this file")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paper {
    pub name: String,
    pub authors: String,
    pub source: String,
    /// How the figures were taken from the paper.
    pub note: String,
    pub ours: Commentary,
    pub experiments: Vec<PublishedExperiment>,
    pub laws: Vec<GrowthClaim>,
    #[serde(default)]
    pub anonymous: Vec<AnonymousEntry>,
    #[serde(default)]
    pub rings: Vec<RingEntry>,
    pub claims: Vec<Claim>,
    pub contents: Vec<Item>,
}

/// What we say of a paper. The other words that are ours are those on known differences and contents.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Commentary {
    /// How many runs we make for each figure.
    pub trials: u64,
    /// Whether the published times are known to count one round too many.
    pub extra_round: bool,
    pub remarks: Vec<String>,
    /// How the claims are tested.
    pub claims: String,
}

/// One algorithm with its settings, at several sizes or counts of initiators.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PublishedExperiment {
    pub algorithm: String,
    #[serde(default)]
    pub params: BTreeMap<String, String>,
    #[serde(default)]
    pub delay: Delay,
    pub sizes: Vec<u64>,
    #[serde(default)]
    pub initiators: Vec<u64>,
    /// The authors' runs for each size. A formula of theirs has none.
    pub runs: Option<u64>,
    #[serde(default)]
    pub fewer_runs: BTreeMap<u64, u64>,
    pub series: Vec<PublishedSeries>,
}

/// What a paper gives for one quantity: a curve, or a mean for each size.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PublishedSeries {
    pub exhibit: String,
    pub quantity: Quantity,
    pub curve: Option<Curve>,
    #[serde(default)]
    pub means: Vec<Option<f64>>,
    #[serde(default)]
    pub sds: Vec<f64>,
    /// What the means are rounded to.
    #[serde(default)]
    pub last_place: f64,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Quantity {
    Time,
    /// Messages or beeps, over n.
    PerNode,
    /// All messages but those of stage 1 and of the inauguration.
    #[serde(rename = "less-3n")]
    Less3n,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Curve {
    pub text: String,
    coefficient: f64,
    shape: Shape,
    pub relation: Relation,
}

/// What a curve says of the mean.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Relation {
    Equal,
    /// The mean lies below it at every size.
    Below,
    /// It was drawn by eye through the authors' means.
    Sketch,
    /// It was drawn by eye above them, as a bound.
    Ceiling,
    /// It is the mean's leading term, and the rest is not given.
    Leading,
}

impl Relation {
    pub fn is_bound(self) -> bool {
        matches!(self, Self::Below | Self::Ceiling)
    }
}

/// A growth rate that a paper proves. Without a coefficient, it is an upper bound.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GrowthClaim {
    pub exhibit: String,
    pub algorithm: String,
    pub initiators: Option<u64>,
    pub cost: Cost,
    #[serde(deserialize_with = "class")]
    pub growth: Growth,
    pub coefficient: Option<f64>,
}

fn class<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Growth, D::Error> {
    let name = String::deserialize(from)?;
    let known = Growth::ALL.into_iter().find(|growth| growth.to_string() == name);
    known.ok_or_else(|| serde::de::Error::custom("no such class"))
}

impl Curve {
    /// Its value for so many nodes, or so many initiators.
    pub fn at(&self, count: u64) -> f64 {
        self.coefficient * self.shape.at(count)
    }
}

impl PublishedExperiment {
    pub fn runs_at(&self, n: u64) -> Option<u64> {
        self.fewer_runs.get(&n).copied().or(self.runs)
    }

    /// Each size with each count of initiators, in the order of the published means.
    pub fn networks(&self) -> Vec<(u64, Option<u64>)> {
        let all = self.initiators.is_empty().then_some(None);
        let starts: Vec<_> = self.initiators.iter().copied().map(Some).chain(all).collect();
        self.sizes.iter().flat_map(|&n| starts.iter().map(move |&count| (n, count))).collect()
    }
}

impl PublishedSeries {
    pub fn relation(&self) -> Relation {
        self.curve.as_ref().map_or(Relation::Equal, |curve| curve.relation)
    }
}
