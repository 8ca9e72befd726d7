//! The trait that makes a stateright actor an election algorithm.

use super::{About, Cost, Graph, Params, Property, Role, Seat, Topology};
use stateright::actor::Actor;
use std::cmp::Ordering;
use std::time::Duration;

/// The odds of one option of a coin, relative to the other options. Zero rules the option out.
/// A negative weight, or a coin whose weights are all zero, is reported as an error.
pub type Weight = i64;

/// The order in which a channel hands over its messages.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Channels {
    /// In the order in which they were sent.
    Fifo,
    /// In any order.
    Unordered,
}

/// A seat that serves the others and takes no part in the election, such as a lock store.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Service {
    /// It never crashes, restarts or pauses. A partition can still cut it off.
    Reliable,
    /// Faults strike it as they do any node.
    Fallible,
}

/// The network that an algorithm is meant for, which every engine takes unless it is given another.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Synchrony {
    /// A message may take any time, and a timer may fire at any moment.
    Asynchronous,
    /// Every message takes one pip: `--schedule unit`.
    Synchronous,
    /// A message takes from the first to the second number of pips: `--delay A..B`.
    BoundedDelay(u64, u64),
    /// A message may arrive any number of times, in any order, or never: `--unreliable`.
    Unreliable,
}

/// A message-passing election algorithm: a stateright [`Actor`], and what hustings must know of it.
///
/// Handlers must be pure functions of the actor, its state and the input. A node resolves a pending
/// coin ([`Out::choose_random`](stateright::actor::Out::choose_random)) before it handles anything
/// else. Two coins at once are refused. After a restart, `on_start` is given what the node last saved.
pub trait Election:
    Actor<Msg: Ord + Send + Sync, Timer: Ord + Send + Sync, State: Send + Sync, Random: Send + Sync>
    + Send
    + Sync
    + 'static
{
    /// What `--param` sets, or `()`.
    type Params: Params;

    /// The algorithm's name and description.
    const ABOUT: About;

    /// Who can send to whom.
    const TOPOLOGY: Topology;

    /// Whether nodes do without identities.
    const ANONYMOUS: bool = false;

    /// Whether a node of a ring sends the same messages to the same sides in whichever seat it sits.
    /// Arrangements are then searched up to rotation. The claim is checked on every handler call.
    const ROTATABLE: bool = false;

    /// Whether, beyond [`ROTATABLE`](Self::ROTATABLE), swapping left and right changes nothing but
    /// the names of a coin's options. Mirror images are then searched once. This is checked too.
    const REVERSIBLE: bool = false;

    /// Whether the handlers honour [`Seat::is_initiator`], so that `--initiators` applies.
    const WAKES: bool = false;

    /// Whether the model lists [`inputs`](Self::inputs), so that `--inputs` applies.
    const TAKES_INPUTS: bool = false;

    /// What a run costs beside time and messages, such as bits or rounds.
    const COSTS: &'static [Cost<Self>] = &[];

    /// The actor for one seat.
    fn new(params: &Self::Params, seat: Seat) -> Self;

    /// The same for a [`Topology::Graph`], whose nodes may learn their neighbours or the diameter.
    /// The engines then call this in place of [`new`](Self::new).
    fn on_graph(params: &Self::Params, seat: Seat, _graph: &Graph) -> Self {
        Self::new(params, seat)
    }

    /// In how many states each of `n` nodes can start. [`Seat::start_state`] tells `on_start` which
    /// to take. `check` tries every combination, `simulate` draws one for each run, and `exact` gives
    /// the mean over all of them and the worst.
    fn start_states(_params: &Self::Params, _n: usize) -> u32 {
        1
    }

    /// What a node in this state has decided.
    fn role(state: &Self::State) -> Role;

    /// Whether the node's part is over. The clock stops when every node has finished, unless the
    /// algorithm has a [goal](Property::goal).
    fn finished(state: &Self::State) -> bool {
        Self::role(state) != Role::Undecided
    }

    /// What `check` and `simulate` hold the algorithm to.
    fn properties() -> Vec<Property<Self::State>> {
        Property::standard()
    }

    /// The same, where they depend on the parameters.
    fn properties_for(_params: &Self::Params) -> Vec<Property<Self::State>> {
        Self::properties()
    }

    /// The messages from outside the network that a node can get in this state, such as an
    /// operator's order or the failure of a disk. `on_msg` handles them, with the node's own address
    /// as the sender. Set [`TAKES_INPUTS`](Self::TAKES_INPUTS) too.
    fn inputs(&self, _state: &Self::State) -> Vec<Self::Msg> {
        Vec::new()
    }

    /// What a node has in its storage before it first starts. A `wipe` loses that too.
    fn first_storage(&self) -> Option<Self::Storage> {
        None
    }

    /// Whether a seat is a service, which built-in properties ignore.
    fn service(_params: &Self::Params, _seat: Seat) -> Option<Service> {
        None
    }

    /// How many nodes a leader must be in touch with to count as serving, in a network of `n`. If
    /// there are services, this counts services. Otherwise it counts all nodes, the leader too.
    /// `None` stands for a majority of them.
    fn quorum(_params: &Self::Params, _n: usize) -> Option<usize> {
        None
    }

    /// The network that the algorithm assumes.
    fn synchrony(_params: &Self::Params) -> Synchrony {
        Synchrony::Asynchronous
    }

    /// The weight of one option of the coin that is pending in `state`. Coins are fair by default.
    fn weight(&self, _state: &Self::State, _option: &Self::Random) -> Weight {
        1
    }

    /// Whether channels keep their order.
    fn channels(_params: &Self::Params) -> Channels {
        Channels::Fifo
    }

    /// Where a search of an algorithm with unbounded state stops: `Some("round 4")` for a state
    /// that lies beyond round 4. Such a node takes no further step, and the verdict is not `holds`.
    /// `simulate` ignores the boundary.
    fn beyond(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// Which of two messages that reach a node together, on different channels, is handled first:
    /// `Less` for `a`. By default it is the larger.
    fn arrival_order(a: &Self::Msg, b: &Self::Msg) -> Ordering {
        b.cmp(a)
    }

    /// A timer's duration in pips, the time that one hop takes. By default a pip is a millisecond.
    fn pips(duration: Duration) -> u64 {
        u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
    }
}
