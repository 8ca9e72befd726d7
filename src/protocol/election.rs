//! The trait that makes a stateright actor an election algorithm.

use super::{About, Cost, Graph, Params, Property, Role, Seat, Topology};
use stateright::actor::Actor;
use std::cmp::Ordering;
use std::time::Duration;

/// The weight of one option of a coin (a random choice), relative to the other options. Zero rules
/// the option out. A negative weight, or a coin whose weights are all zero, is reported as an
/// error.
pub type Weight = i64;

/// The order in which a channel delivers its messages.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Channels {
    /// In the order in which they were sent.
    Fifo,
    /// In any order.
    Unordered,
}

/// A node that the others use and that takes no part in the election, such as a lock store.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Service {
    /// It never crashes, restarts or pauses. A partition can still cut it off.
    Reliable,
    /// Faults affect it like any other node.
    Fallible,
}

/// The timing that an algorithm assumes. Every engine uses it unless the user chooses another.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Synchrony {
    /// A message may take any time, and a timer may fire at any moment.
    Asynchronous,
    /// Every message takes one [pip](Election::pips), as with `--schedule unit`.
    Synchronous,
    /// A message takes from the first to the second number of [pips](Election::pips), as with
    /// `--delay A..B`.
    BoundedDelay(u64, u64),
    /// A message may arrive any number of times, in any order, or never: `--unreliable`.
    Unreliable,
}

/// A message-passing election algorithm: a stateright [`Actor`], and what hustings must know of it.
///
/// Handlers must be pure functions of the actor, its state and the input. A node resolves a pending
/// coin (a random choice, made with [`Out::choose_random`](stateright::actor::Out::choose_random))
/// before it handles anything else. Two coins at once are refused. After a restart, `on_start` is
/// given what the node last saved.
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

    /// Whether nodes have no [identities](crate::Identity). There is then no order of them to vary,
    /// although a node still has an address.
    const ANONYMOUS: bool = false;

    /// Whether a node of a ring behaves the same in every seat: it sends the same messages to the
    /// same sides. The search then skips arrangements that are rotations of each other. This claim
    /// is checked on every handler call.
    const ROTATABLE: bool = false;

    /// Whether, in addition to [`ROTATABLE`](Self::ROTATABLE), swapping left and right changes
    /// nothing but the names of a coin's options. The search then skips mirror images too. This
    /// claim is also checked.
    const REVERSIBLE: bool = false;

    /// Whether the handlers honour [`Seat::is_initiator`], so that `--initiators` applies.
    const WAKES: bool = false;

    /// Whether the model lists [`inputs`](Self::inputs), so that `--inputs` applies.
    const TAKES_INPUTS: bool = false;

    /// The model's own costs, such as bits or rounds, in addition to time and messages.
    const COSTS: &'static [Cost<Self>] = &[];

    /// Creates the actor for the node in one seat.
    fn new(params: &Self::Params, seat: Seat) -> Self;

    /// Creates the actor for a [`Topology::Graph`], whose nodes may need to know their neighbours
    /// or the diameter. On a graph, the engines call this instead of [`new`](Self::new).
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

    /// Whether the node's part in the election is over. The election's time is measured until every
    /// node has finished, unless the algorithm has a [goal](Property::goal).
    fn finished(state: &Self::State) -> bool {
        Self::role(state) != Role::Undecided
    }

    /// The properties that `check` and `simulate` test.
    fn properties() -> Vec<Property<Self::State>> {
        Property::standard()
    }

    /// Like [`properties`](Self::properties), for properties that depend on the parameters.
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

    /// The timing that the algorithm assumes.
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

    /// Bounds the search of an algorithm that has infinitely many states. For example, return
    /// `Some("round 4")` for a state that is past round 4. Such a node takes no further step, and
    /// the verdict is then at best `bounded`, not `holds`. `simulate` ignores this bound.
    fn beyond(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// Which of two messages that reach a node together, on different channels, is handled first:
    /// `Less` for `a`. By default it is the larger.
    fn arrival_order(a: &Self::Msg, b: &Self::Msg) -> Ordering {
        b.cmp(a)
    }

    /// Converts a timer's duration to *pips*, the unit in which hustings counts all time. By
    /// default a pip is a millisecond, and a simulated message takes one pip.
    fn pips(duration: Duration) -> u64 {
        u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
    }
}
