//! The network of a trace, and the symmetry of a result.

use super::shape::Layout;
use crate::network::Unit;
use crate::network::faults::ANY;
use crate::network::timing::FOR_EVER;
use crate::network::{self, Aimed, Delay, GroupDelay, Initiators, Links, Scenario};
use crate::protocol::{Aim, Fault, Identity};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Deserialize, Serialize)]
pub(crate) struct Network {
    n: u64,
    /// Empty where nodes are anonymous.
    ids: Vec<Identity>,
    initiators: Option<Vec<u32>>,
    #[serde(flatten)]
    conditions: Conditions,
}

/// What a trace and a job both say of the network. All but `faults` is of format 2.
#[derive(Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Conditions {
    faults: BTreeMap<Fault, u8>,
    /// The faults that may strike any number of times.
    #[serde(default, skip_serializing_if = "is_default")]
    unlimited: BTreeSet<Fault>,
    #[serde(default, skip_serializing_if = "is_default")]
    cuts: BTreeSet<(u32, u32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    dead: BTreeSet<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    unreliable: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    timing: Option<Clocks>,
    /// In millionths.
    #[serde(default, skip_serializing_if = "is_default")]
    drift: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    started: BTreeSet<u32>,
    /// Each with its aim, and its count unless it may strike any number of times.
    #[serde(default, skip_serializing_if = "is_default")]
    aimed: Vec<(Fault, Aim, Option<u8>)>,
    #[serde(default, skip_serializing_if = "is_default")]
    lasting: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    one_way_cuts: BTreeSet<(u32, u32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    delays: Vec<GroupDelay>,
    #[serde(default, skip_serializing_if = "is_default")]
    start: Option<(u64, u64)>,
    #[serde(default, skip_serializing_if = "is_default")]
    deadline: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    ignores_boundary: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    unit: Unit,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Clocks {
    Unit,
    /// The least and the most pips, if there is a most.
    Delay(u64, Option<u64>),
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<&Scenario> for Conditions {
    fn from(scenario: &Scenario) -> Self {
        let Scenario { links, dead, unreliable, drift, faults, started, .. } = scenario.clone();
        Self {
            faults: faults
                .iter()
                .filter_map(|(&it, &count)| Some((it, count.try_into().ok()?)))
                .collect(),
            unlimited: faults.iter().filter(|it| *it.1 == ANY).map(|it| *it.0).collect(),
            timing: links.delay.map(|delay| match (delay, delay.bounds()) {
                (Delay::Unit, _) => Clocks::Unit,
                (_, (least, most)) => Clocks::Delay(least, (most != FOR_EVER).then_some(most)),
            }),
            cuts: links.two_way_cuts().collect(),
            dead,
            unreliable,
            drift,
            started,
            aimed: Vec::from_iter(
                scenario
                    .aimed
                    .iter()
                    .map(|(fault, &count)| (fault.kind, fault.aim, count.try_into().ok())),
            ),
            lasting: scenario.lasting,
            one_way_cuts: links.one_way_cuts().collect(),
            delays: links.by_group,
            start: scenario.start,
            deadline: scenario.deadline,
            ignores_boundary: scenario.ignores_boundary,
            unit: scenario.unit,
            layout: Layout::of(scenario),
        }
    }
}

impl From<Conditions> for Scenario {
    fn from(conditions: Conditions) -> Self {
        let Conditions {
            faults,
            unlimited,
            cuts,
            dead,
            unreliable,
            timing,
            drift,
            started,
            layout,
            ..
        } = conditions;
        let Conditions { aimed, lasting, one_way_cuts, start, deadline, ignores_boundary, .. } =
            conditions;
        let counted = |(kind, aim, count): (_, _, Option<u8>)| {
            (Aimed { kind, aim }, count.map_or(ANY, u16::from))
        };
        let aimed = aimed.into_iter().map(counted).collect();
        let counted = faults.into_iter().map(|(fault, count)| (fault, count.into()));
        let faults = counted.chain(unlimited.into_iter().map(|fault| (fault, ANY))).collect();
        let mut links = Links::delayed(timing.map(|clocks| match clocks {
            Clocks::Unit => Delay::Unit,
            Clocks::Delay(least, most) => Delay::Uniform(least, most.unwrap_or(FOR_EVER)),
        }));
        cuts.into_iter().for_each(|(a, b)| links.cut(a, b));
        one_way_cuts.into_iter().for_each(|(from, to)| links.cut_one_way(from, to));
        links.by_group = conditions.delays;
        layout.apply(Self {
            unit: conditions.unit,
            faults,
            aimed,
            lasting,
            links,
            start,
            deadline,
            ignores_boundary,
            dead,
            unreliable,
            drift,
            started,
            ..Self::default()
        })
    }
}

impl From<&Scenario> for Network {
    fn from(scenario: &Scenario) -> Self {
        let initiators = match &scenario.initiators {
            Initiators::At(seats) => Some(seats.clone()),
            _ => None,
        };
        let ids = scenario.identities().to_vec();
        Self { n: scenario.n, ids, initiators, conditions: scenario.into() }
    }
}

impl From<Network> for Scenario {
    fn from(Network { n, ids, initiators, conditions }: Network) -> Self {
        let initiators = initiators.map_or(Initiators::All, Initiators::At);
        Self { n, ids: Some(ids).filter(|ids| !ids.is_empty()), initiators, ..conditions.into() }
    }
}

pub(crate) fn serialize<S: serde::Serializer>(
    scenario: &Scenario,
    to: S,
) -> Result<S::Ok, S::Error> {
    Network::from(scenario).serialize(to)
}

pub(crate) fn deserialize<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Scenario, D::Error> {
    Network::deserialize(from).map(Scenario::from)
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Symmetry {
    None,
    Rotation,
    RotationAndReflection,
}

impl From<network::Symmetry> for Symmetry {
    fn from(symmetry: network::Symmetry) -> Self {
        match symmetry {
            network::Symmetry::None => Self::None,
            network::Symmetry::Rotation => Self::Rotation,
            network::Symmetry::RotationAndReflection => Self::RotationAndReflection,
        }
    }
}

impl From<Symmetry> for network::Symmetry {
    fn from(symmetry: Symmetry) -> Self {
        match symmetry {
            Symmetry::None => Self::None,
            Symmetry::Rotation => Self::Rotation,
            Symmetry::RotationAndReflection => Self::RotationAndReflection,
        }
    }
}
