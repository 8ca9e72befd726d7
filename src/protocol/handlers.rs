//! An [`Election`](super::Election)'s handlers with their types erased.

use super::conduct::{Breach, Doing, Misconduct};
use super::cost::Event;
use super::{
    Channels, Graph, Input, Role, Saved, Seat, Service, Synchrony, Token, Topology, Value, World,
};
use stateright::actor::Id;
use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// One call of a handler, which can be made again.
#[derive(Clone)]
pub(crate) struct Request {
    /// The node's state, which it lacks before its first start.
    pub state: Option<Value>,
    /// What it last saved, which only [`Input::Start`] reads. A first start reads the model's own.
    pub saved: Option<Saved>,
    pub input: Input<Token>,
    /// The address from which a message on a port comes.
    pub from: Id,
}

impl Request {
    /// The call of `on_start` for a node that has never run.
    pub fn first_start() -> Self {
        Self { state: None, saved: None, input: Input::Start, from: Id::from(0) }
    }

    /// The call for an `input` in a `state`. `source` gives the address behind a port.
    pub fn new(state: &Value, input: Input<Token>, source: impl FnOnce(u32) -> Id) -> Self {
        let from = if let Input::Message { port, .. } = input { source(port) } else { Id::from(0) };
        Self { state: Some(state.clone()), saved: None, input, from }
    }

    /// The same call, for a node that has this in its storage.
    pub fn with_saved(self, saved: Option<&Saved>) -> Self {
        Self { saved: saved.filter(|_| self.input == Input::Start).cloned(), ..self }
    }

    /// Blames the node in a `seat` for a `breach` in this call.
    pub fn blame(&self, seat: Seat, breach: Breach) -> Misconduct {
        let doing = match (&self.state, &self.input) {
            (None, _) => Doing::Starting,
            (_, Input::Start) => Doing::Restarting { saved: format!("{:?}", self.saved) },
            (Some(state), input) => Doing::Handling {
                input: input.map(|value| format!("{value:?}")),
                state: format!("{state:?}"),
            },
        };
        Misconduct::new(Some(seat.index), Some(doing), breach)
    }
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
    /// The messages that it can get from outside.
    pub inputs: Vec<Token>,
    /// The message of the panic that halted it.
    pub panic: Option<String>,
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

impl Reaction {
    /// That of a `call` that panics with a `message`. The node does nothing more, as beyond a
    /// boundary, and no longer has a role.
    pub fn of_panic(call: &Request, message: String) -> Self {
        let status = Status {
            state: call.state.clone().unwrap_or_else(|| Value::new(())),
            role: Role::Undecided,
            finished: false,
            beyond: Some("a panic".to_owned()),
            service: None,
            inputs: Vec::new(),
            panic: Some(message),
        };
        let (sends, saves, timers, coin) = Default::default();
        Self { status, sends, saves, timers, coin }
    }
}

pub(crate) trait Handlers: Send + Sync {
    /// Calls a handler of the node in a seat.
    fn react(&self, seat: Seat, request: &Request) -> Result<Reaction, Breach>;

    /// What is kept of the `state` of a node that has gone down or crashed. No handler reads it
    /// again, so any state will do that no condition can tell from it.
    fn when_down(&self, _seat: Seat, state: Value) -> Value {
        state
    }

    /// What the node in a seat has saved before it first starts.
    fn first_storage(&self, seat: Seat) -> Option<Saved>;

    /// Whether the condition of a property holds in this state. One that panics does not.
    fn holds(&self, property: usize, world: &dyn World) -> bool;

    /// What a node is charged for an event, by each of the model's own costs.
    fn charges(&self, seat: Seat, event: Event<Value, Token, Token, Token>) -> Vec<u64>;

    /// The handlers of the same algorithm on a graph.
    fn on_graph(&self, graph: &Graph) -> Arc<dyn Handlers>;

    /// See `Election::start_states`.
    fn start_states(&self, n: usize) -> u32;

    /// See `Election::quorum`.
    fn quorum(&self, n: usize) -> Option<usize>;

    /// See `Election::arrival_order`.
    fn arrival_order(&self, a: &Token, b: &Token) -> Ordering;
}

/// What the engines must know of a [`Machine`](crate::Machine), beyond its handlers.
pub(crate) trait Foreign: Send + Sync {
    /// Whether the node in a seat starts without a key, so that its history is its state.
    fn lacks_key(&self, seat: Seat) -> bool;

    /// Tests the key on the calls that have been made with `n` nodes, for as long as it `goes_on`,
    /// and then forgets those. Returns how many outcomes were compared.
    fn test_key(&self, n: u64, goes_on: &mut dyn FnMut() -> bool) -> Result<u64, Misconduct>;

    /// Its one timer, and the pips from one tick to the next.
    fn tick(&self) -> Option<(Token, RangeInclusive<u64>)>;

    /// All that a condition can see of a state: its role and its facts.
    fn look(&self, state: &Value) -> (Role, Value);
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
    pub takes_inputs: bool,
    /// Whether its type of timer is more than `()`, which a model without timers has.
    pub names_timers: bool,
    /// Whether `Election::pips` makes a pip one millisecond.
    pub counts_milliseconds: bool,
    /// Whether nodes go on past the boundary that the model sets for a search.
    pub ignores_boundary: bool,
    /// Whether a handler that panics halts its node, in place of being a breach.
    pub halts_at_panic: bool,
    pub synchrony: Synchrony,
    pub handlers: Arc<dyn Handlers>,
    /// Only a machine has this. It tests its own purity in a simulation.
    pub foreign: Option<Arc<dyn Foreign>>,
}
