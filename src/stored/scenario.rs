//! A scenario, as every trace, shard and result records it.

use super::is_default;
use crate::network::{GroupDelay, Orientation, Scenario, Shape};
use crate::protocol::Graph;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What sets a network apart from an algorithm's own. A field is left out while it has its default.
///
/// The size, identities, faults, drift and usual delay are stored next to it. Searches hold those
/// as counts and bounds, and simulations as rates and distributions.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(crate) struct Conditions {
    #[serde(skip_serializing_if = "is_default")]
    graph: Option<Checked>,
    #[serde(skip_serializing_if = "is_default")]
    unoriented: Option<Unoriented>,
    #[serde(skip_serializing_if = "is_default")]
    start_states: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    cuts: BTreeSet<(u32, u32)>,
    #[serde(skip_serializing_if = "is_default")]
    one_way_cuts: BTreeSet<(u32, u32)>,
    #[serde(skip_serializing_if = "is_default")]
    pub delays: Vec<GroupDelay>,
    #[serde(skip_serializing_if = "is_default")]
    start: Option<(u64, u64)>,
    #[serde(skip_serializing_if = "is_default")]
    pub deadline: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    dead: BTreeSet<u32>,
    #[serde(skip_serializing_if = "is_default")]
    unreliable: bool,
    #[serde(skip_serializing_if = "is_default")]
    lasting: bool,
    #[serde(skip_serializing_if = "is_default")]
    started: BTreeSet<u32>,
    #[serde(skip_serializing_if = "is_default")]
    ignores_boundary: bool,
}

/// `true` in a job; in a trace, the seats whose sides are swapped.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
enum Unoriented {
    Any(bool),
    Swapped(Vec<u32>),
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "`graph` is neither a name nor a list of pairs of nodes")]
enum Spelled {
    Name(String),
    Edges(Vec<(u32, u32)>),
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "Spelled", into = "Spelled")]
struct Checked(Shape);

impl From<Checked> for Spelled {
    fn from(Checked(shape): Checked) -> Self {
        match shape {
            Shape::Given(graph) => Self::Edges(graph.edges().collect()),
            named => Self::Name(named.name().unwrap_or_default()),
        }
    }
}

impl TryFrom<Spelled> for Checked {
    type Error = &'static str;

    fn try_from(spelled: Spelled) -> Result<Self, Self::Error> {
        let shape = match spelled {
            Spelled::Name(name) => Shape::named(&name),
            Spelled::Edges(edges) => Graph::vetted(&edges).ok().map(Shape::Given),
        };
        shape.map(Self).ok_or("`graph` is no connected graph")
    }
}

impl Conditions {
    pub fn of<A>(scenario: &Scenario<A>) -> Self {
        Self {
            graph: scenario.shape.clone().map(Checked),
            unoriented: match &scenario.orientation {
                Orientation::Shared => None,
                Orientation::Any => Some(Unoriented::Any(true)),
                Orientation::Swapped(seats) => Some(Unoriented::Swapped(seats.clone())),
            },
            start_states: scenario.start_states.clone(),
            cuts: scenario.links.two_way_cuts().collect(),
            one_way_cuts: scenario.links.one_way_cuts().collect(),
            delays: scenario.links.by_group.clone(),
            start: scenario.start,
            deadline: scenario.deadline,
            dead: scenario.dead.clone(),
            unreliable: scenario.unreliable,
            lasting: scenario.lasting,
            started: scenario.started.clone(),
            ignores_boundary: scenario.ignores_boundary,
        }
    }

    /// A scenario with these conditions, and nothing else set.
    pub fn scenario(self) -> Scenario {
        let mut scenario = Scenario {
            shape: self.graph.map(|graph| graph.0),
            orientation: match self.unoriented {
                None | Some(Unoriented::Any(false)) => Orientation::Shared,
                Some(Unoriented::Any(true)) => Orientation::Any,
                Some(Unoriented::Swapped(seats)) => Orientation::Swapped(seats),
            },
            start_states: self.start_states,
            start: self.start,
            deadline: self.deadline,
            dead: self.dead,
            unreliable: self.unreliable,
            lasting: self.lasting,
            started: self.started,
            ignores_boundary: self.ignores_boundary,
            ..Scenario::default()
        };
        self.cuts.into_iter().for_each(|(a, b)| scenario.links.cut(a, b));
        self.one_way_cuts.into_iter().for_each(|(from, to)| scenario.links.cut_one_way(from, to));
        scenario.links.by_group = self.delays;
        scenario
    }
}
