//! An [`Election`](super::Election)'s handlers with their types erased.

use super::conduct::{Breach, Doing, Misconduct};
use super::cost::Event;
use super::{
    Channels, Graph, Role, Saved, Seat, Service, Synchrony, Token, Topology, Value, World,
};
use stateright::actor::Id;
use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// What a node handles.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Message {
        from: Id,
        message: &'a Token,
    },
    Timer(&'a Token),
    Coin(&'a Token),
    /// The node comes back, with what it last saved.
    Restart(Option<&'a Saved>),
}

/// A node's state, and what the engines read of it.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Status {
    pub state: Value,
    pub role: Role,
    pub finished: bool,
    /// The search boundary that the state lies beyond.
    pub beyond: Option<String>,
    pub service: Option<Service>,
}

/// All that one handler call does.
#[derive(Clone, PartialEq)]
pub(crate) struct Reaction {
    pub status: Status,
    pub sends: Vec<(Id, Token)>,
    /// What is saved, in order, each with the number of sends that come before it.
    pub saves: Vec<(usize, Saved)>,
    /// Timers set, with the pips after which they may fire, or cancelled; in order.
    pub timers: Vec<(Token, Option<RangeInclusive<u64>>)>,
    /// The options of the coin that is now pending, with their weights, all above zero.
    pub coin: Vec<(Token, u64)>,
}

impl Misconduct {
    /// A breach in the call of a handler, or for `None` of `on_start`.
    pub fn in_call(seat: Seat, call: Option<(&Value, Input)>, breach: Breach) -> Self {
        let doing = call.map_or(Doing::Starting, |(state, input)| {
            let state = format!("{state:?}");
            match input {
                Input::Message { message, .. } => {
                    Doing::Receiving { message: format!("{message:?}"), state }
                }
                Input::Timer(timer) => Doing::TimingOut { timer: format!("{timer:?}"), state },
                Input::Coin(option) => Doing::Drawing { option: format!("{option:?}"), state },
                Input::Restart(saved) => Doing::Restarting { saved: format!("{saved:?}") },
            }
        });
        Self::new(Some(seat.index), Some(doing), breach)
    }
}

pub(crate) trait Handlers: Send + Sync {
    /// Calls the handler for an input in a state, or `on_start` for `None`.
    fn react(&self, seat: Seat, call: Option<(&Value, Input)>) -> Result<Reaction, Breach>;

    /// Whether the user's own property holds in this state. One that panics does not.
    fn holds(&self, property: usize, world: &dyn World) -> bool;

    /// What a node is charged for an event, by each of the model's own costs.
    fn charges(&self, seat: Seat, event: Event<Value, Token, Token, Token>) -> Vec<u64>;

    /// The handlers of the same algorithm on a graph.
    fn on_graph(&self, graph: &Graph) -> Arc<dyn Handlers>;

    /// See `Election::quorum`.
    fn quorum(&self, n: usize) -> Option<usize>;

    /// See `Election::arrival_order`.
    fn arrival_order(&self, a: &Token, b: &Token) -> Ordering;
}

/// A message-passing algorithm with its parameters set.
#[derive(Clone)]
pub(crate) struct Actors {
    pub topology: Topology,
    /// The one that its handlers know, once it has been put on one.
    pub graph: Option<Graph>,
    pub channels: Channels,
    pub anonymous: bool,
    pub rotatable: bool,
    pub reversible: bool,
    pub wakes: bool,
    pub synchrony: Synchrony,
    pub handlers: Arc<dyn Handlers>,
}
