//! What a search adds to a scenario: budgets of faults, and bounds on clocks.

use super::is_default;
use super::scenario::Conditions;
use crate::compact::map_of;
use crate::network::Unit;
use crate::network::faults::ANY;
use crate::network::timing::FOR_EVER;
use crate::network::{Aimed, Count, Delay, Initiators, Scenario};
use crate::protocol::{Aim, Fault, Identity};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Deserialize, Serialize)]
pub(crate) struct Arrangement {
    n: u64,
    /// Empty where nodes are anonymous.
    ids: Vec<Identity>,
    initiators: Option<Vec<u32>>,
    #[serde(flatten)]
    searched: Searched,
}

/// The faults and clocks of a search, with its conditions.
#[derive(Deserialize, Serialize)]
pub(crate) struct Searched {
    faults: BTreeMap<Fault, u8>,
    /// The faults that may strike any number of times.
    #[serde(default, skip_serializing_if = "is_default")]
    unlimited: BTreeSet<Fault>,
    #[serde(default, skip_serializing_if = "is_default")]
    timing: Option<Clocks>,
    /// In millionths.
    #[serde(default, skip_serializing_if = "is_default")]
    drift: u32,
    /// Each with its aim, and its count unless it may strike any number of times.
    #[serde(default, skip_serializing_if = "is_default")]
    aimed: Vec<(Fault, Aim, Option<u8>)>,
    #[serde(default, skip_serializing_if = "is_default")]
    unit: Unit,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Clocks {
    Unit,
    /// The least and the most pips, if there is a most.
    Delay(u64, Option<u64>),
}

impl From<&Scenario> for Searched {
    fn from(scenario: &Scenario) -> Self {
        let Scenario { faults, aimed, links, drift, unit, .. } = scenario;
        let counted = |(&fault, &count): (_, &Count)| Some((fault, count.try_into().ok()?));
        let aim =
            |(fault, &count): (&Aimed, &Count)| (fault.kind, fault.aim, count.try_into().ok());
        Self {
            faults: map_of(faults.iter().filter_map(counted)),
            unlimited: faults.keys().copied().filter(|fault| faults[fault] == ANY).collect(),
            timing: links.delay.map(|delay| match (delay, delay.bounds()) {
                (Delay::Unit, _) => Clocks::Unit,
                (_, (least, most)) => Clocks::Delay(least, (most != FOR_EVER).then_some(most)),
            }),
            drift: *drift,
            aimed: aimed.iter().map(aim).collect(),
            unit: *unit,
            conditions: Conditions::of(scenario),
        }
    }
}

impl From<Searched> for Scenario {
    fn from(searched: Searched) -> Self {
        let Searched { faults, unlimited, timing, drift, aimed, unit, conditions } = searched;
        let mut scenario = Self { drift, unit, ..conditions.scenario() };
        scenario.faults.extend(faults.into_iter().map(|(fault, count)| (fault, count.into())));
        scenario.faults.extend(unlimited.into_iter().map(|fault| (fault, ANY)));
        for (kind, aim, count) in aimed {
            scenario.aimed.insert(Aimed { kind, aim }, count.map_or(ANY, Count::from));
        }
        scenario.links.delay = timing.map(|clocks| match clocks {
            Clocks::Unit => Delay::Unit,
            Clocks::Delay(least, most) => Delay::Uniform(least, most.unwrap_or(FOR_EVER)),
        });
        scenario
    }
}

impl From<&Scenario> for Arrangement {
    fn from(scenario: &Scenario) -> Self {
        let initiators = scenario.initiators.seats().cloned();
        let ids = scenario.identities().to_vec();
        Self { n: scenario.n, ids, initiators, searched: scenario.into() }
    }
}

impl From<Arrangement> for Scenario {
    fn from(Arrangement { n, ids, initiators, searched }: Arrangement) -> Self {
        let initiators = initiators.map_or(Initiators::All, Initiators::At);
        Self { n, ids: Some(ids).filter(|ids| !ids.is_empty()), initiators, ..searched.into() }
    }
}

pub(crate) fn serialize<S: serde::Serializer>(
    scenario: &Scenario,
    to: S,
) -> Result<S::Ok, S::Error> {
    Arrangement::from(scenario).serialize(to)
}

pub(crate) fn deserialize<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Scenario, D::Error> {
    Arrangement::deserialize(from).map(Scenario::from)
}
