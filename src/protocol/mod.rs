//! What an algorithm implements. Nothing here knows an engine.

mod beeper;
mod beeping;
pub(crate) mod conduct;
pub(crate) mod cost;
mod draw;
mod election;
mod fault;
mod graph;
mod handlers;
mod input;
mod observation;
mod order;
mod params;
mod property;
mod rules;
mod seat;
mod storage;
mod value;
mod verdict;
mod view;
mod words;

pub(crate) use beeper::{BeepNode, Beeper, Beepers, Spread};
pub use beeping::{Act, Beeping, Chance, Control, Luck, Medium};
pub use cost::{BeepCost, Cost};
pub use draw::Draw;
pub use election::{Channels, Election, Service, Synchrony, Weight};
pub use fault::{Aim, Fault};
pub use graph::Graph;
pub(crate) use handlers::{Actors, Foreign, Handlers, Reaction, Request, Status};
pub(crate) use input::Input;
pub(crate) use observation::Observation;
pub(crate) use order::OrderTest;
pub use params::{Given, ParamValue, Parameter, Params};
pub use property::Property;
pub(crate) use property::{
    Claim, Kind, MAX_CLAIMS, MAX_PROPERTIES, Mask, NO_PANIC, mask_of, mask_where, members,
};
pub(crate) use rules::{
    Family, Flaw, MAX_COUNTED_NODES, MAX_NODES, MAX_SIZES, MAX_TRACED_NODES, Proof, Rules,
};
pub use seat::{Identity, Seat, Side, Topology};
pub(crate) use storage::Saved;
pub(crate) use value::{Token, Value, total_order};
pub use verdict::Verdict;
pub(crate) use view::{Connections, InFlight, Reads, Snapshot, World, one_leader_serves, watch};
pub use view::{Node, View};

use serde::{Deserialize, Serialize};

/// What a node has decided to be.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It has not decided yet.
    Undecided,
    /// It has won the election.
    Leader,
    /// It is a follower: it knows that another node leads.
    Subordinate,
}

/// How an algorithm is named on the command line and described by `list`.
#[derive(Clone, Copy, Debug)]
pub struct About {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) source: &'static str,
    pub(crate) assumes: &'static str,
    pub(crate) may_fail: &'static [&'static str],
}

impl About {
    /// An algorithm's name, such as `chang-roberts`, and what it does in one line.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, source: "", assumes: "", may_fail: &[] }
    }

    /// Where the algorithm was published.
    pub const fn source(self, source: &'static str) -> Self {
        Self { source, ..self }
    }

    /// Says what the algorithm assumes beyond its topology, such as "nodes know n".
    pub const fn assumes(self, assumes: &'static str) -> Self {
        Self { assumes, ..self }
    }

    /// Names the properties that hold only with high probability. `check` still finds the failing
    /// run, and `list` and `survey` say that it is by design.
    pub const fn may_fail(self, properties: &'static [&'static str]) -> Self {
        Self { may_fail: properties, ..self }
    }
}
