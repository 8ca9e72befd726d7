//! What a condition sees of one state of the network.

use super::{Graph, Role, Seat, Token, Value};
use stateright::actor::{Envelope, Id};
use std::any::{Any, type_name};
use std::cell::Cell;
use std::marker::PhantomData;

/// One node, as a condition sees it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Node<'a, S: ?Sized> {
    /// Its state. A node that is not up keeps its last one.
    pub state: &'a S,
    /// Whether it has neither crashed nor gone down. A paused node is up.
    pub up: bool,
    /// Its place in the network.
    pub seat: Seat,
}

/// One state of the network, in whichever form an engine keeps it.
pub(crate) trait World {
    fn n(&self) -> usize;

    fn node(&self, index: usize) -> Node<'_, dyn Any>;

    /// The seats of the nodes whose role is leader, up or not, in rising order.
    fn leaders(&self) -> Vec<usize>;

    fn in_flight(&self) -> Vec<Envelope<&dyn Any>>;

    fn is_paused(&self, _index: usize) -> bool {
        false
    }

    /// Whether the network has a link from one seat to another that carries messages now.
    fn link_works(&self, from: usize, to: usize) -> bool;

    /// Whether the node is a leader that serves.
    fn serves(&self, index: usize) -> bool;

    fn graph(&self) -> Option<&Graph> {
        None
    }
}

/// The condition of `leader-in-time`.
pub(crate) fn one_leader_serves(world: &dyn World) -> bool {
    world.leaders().into_iter().filter(|&leader| world.serves(leader)).count() == 1
}

/// One state of the whole network, as a property's condition sees it. `S` is the type of a node's
/// state.
pub struct View<'a, S> {
    pub(super) world: &'a dyn World,
    pub(super) params: &'a dyn Any,
    pub(super) state: PhantomData<S>,
}

fn typed<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().unwrap_or_else(|| panic!("the model does not use {}", type_name::<T>()))
}

impl<'a, S: 'static> View<'a, S> {
    /// The node in one seat. Panics if there is no such seat.
    pub fn node(&self, index: usize) -> Node<'a, S> {
        let Node { state, up, seat } = self.world.node(index);
        Node { state: typed(state), up, seat }
    }

    /// Every node, services too, in the order of their seats.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'a, S>> + Clone + '_ {
        (0..self.world.n()).map(|index| self.node(index))
    }

    /// The nodes whose role is leader, whether or not they are up. In a simulation this is faster
    /// than looking at all n nodes.
    pub fn leaders(&self) -> impl Iterator<Item = Node<'a, S>> + Clone + '_ {
        self.world.leaders().into_iter().map(|index| self.node(index))
    }

    /// Whether the node in a seat is paused.
    pub fn is_paused(&self, seat: usize) -> bool {
        self.world.is_paused(seat)
    }

    /// Whether there is a link from one seat to another, and messages get through it in that
    /// direction. It does not matter whether the two nodes are up.
    pub fn link_works(&self, from: usize, to: usize) -> bool {
        self.world.link_works(from, to)
    }

    /// Whether the node in a seat is a leader that serves: it is up and not paused, and can exchange
    /// messages with a [quorum](super::Election::quorum) of nodes that are too.
    pub fn serves(&self, seat: usize) -> bool {
        self.world.serves(seat)
    }

    /// The graph that the nodes are on, unless they are on a ring or a complete network.
    pub fn graph(&self) -> Option<&'a Graph> {
        self.world.graph()
    }

    /// The algorithm's parameters. Panics unless `P` is its `Params`.
    pub fn params<P: 'static>(&self) -> &'a P {
        typed(self.params)
    }

    /// The messages in flight, channel by channel. Panics unless `M` is the algorithm's `Msg`.
    /// Reading them turns off the reductions that drop messages or send them early.
    pub fn in_flight<M: 'static>(&self) -> impl Iterator<Item = Envelope<&'a M>> + Clone {
        let messages = self.world.in_flight().into_iter();
        messages.map(|Envelope { src, dst, msg }| Envelope { src, dst, msg: typed(msg) })
    }
}

/// A message in flight: its source, its addressee and itself.
pub(crate) type InFlight<'a> = (Id, Id, &'a Token);

/// A [`World`] of erased values.
pub(crate) struct Snapshot<'a> {
    nodes: Vec<(Node<'a, Value>, Role)>,
    messages: &'a dyn Fn() -> Vec<InFlight<'a>>,
    network: Option<&'a dyn Connections>,
}

/// The part of a [`World`] that lies between its nodes.
pub(crate) trait Connections {
    fn is_paused(&self, index: usize) -> bool;

    fn link_works(&self, from: usize, to: usize) -> bool;

    fn serves(&self, index: usize) -> bool;

    fn graph(&self) -> Option<&Graph>;
}

impl<'a> Snapshot<'a> {
    /// `nodes` gives each one's state, role, seat and whether it is up.
    pub fn new(nodes: impl Iterator<Item = (&'a Value, Role, Seat, bool)>) -> Self {
        let nodes = nodes.map(|(state, role, seat, up)| (Node { state, up, seat }, role)).collect();
        Self { nodes, messages: &Vec::new, network: None }
    }

    pub fn with_messages(self, messages: &'a dyn Fn() -> Vec<InFlight<'a>>) -> Self {
        Self { messages, ..self }
    }

    /// Without this, every link works and every leader that is up serves, as among beeping nodes.
    pub fn with_network(self, network: &'a dyn Connections) -> Self {
        Self { network: Some(network), ..self }
    }
}

impl World for Snapshot<'_> {
    fn n(&self) -> usize {
        self.nodes.len()
    }

    fn node(&self, index: usize) -> Node<'_, dyn Any> {
        let Node { state, up, seat } = self.nodes[index].0;
        Node { state: state.any(), up, seat }
    }

    fn leaders(&self) -> Vec<usize> {
        (0..self.n()).filter(|&index| self.nodes[index].1 == Role::Leader).collect()
    }

    fn in_flight(&self) -> Vec<Envelope<&dyn Any>> {
        let messages = (self.messages)().into_iter();
        messages.map(|(src, dst, message)| Envelope { src, dst, msg: message.any() }).collect()
    }

    fn is_paused(&self, index: usize) -> bool {
        self.network.is_some_and(|network| network.is_paused(index))
    }

    fn link_works(&self, from: usize, to: usize) -> bool {
        self.network.is_none_or(|network| network.link_works(from, to))
    }

    fn serves(&self, index: usize) -> bool {
        let (node, role) = &self.nodes[index];
        self.network.map_or(node.up && *role == Role::Leader, |network| network.serves(index))
    }

    fn graph(&self) -> Option<&Graph> {
        self.network?.graph()
    }
}

/// The parts of a state that a condition asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reads {
    pub leaders: bool,
    pub messages: bool,
    /// Which links work, who is paused or who serves.
    pub outages: bool,
    /// A bit for each seat of which it learned more than whether it leads. Those past 63 share the last.
    pub nodes: u64,
}

/// Shows a `world` to a `condition`. Returns its answer, and what it asked for.
pub(crate) fn watch(
    world: &dyn World,
    condition: impl FnOnce(&dyn World) -> bool,
) -> (bool, Reads) {
    let watched = Watched { world, reads: Cell::default() };
    (condition(&watched), watched.reads.get())
}

struct Watched<'a> {
    world: &'a dyn World,
    reads: Cell<Reads>,
}

impl Watched<'_> {
    fn note_node(&self, index: usize) {
        let reads = self.reads.get();
        self.reads.set(Reads { nodes: reads.nodes | 1 << index.min(63), ..reads });
    }
}

impl World for Watched<'_> {
    fn n(&self) -> usize {
        self.world.n()
    }

    fn node(&self, index: usize) -> Node<'_, dyn Any> {
        self.note_node(index);
        self.world.node(index)
    }

    fn leaders(&self) -> Vec<usize> {
        self.reads.set(Reads { leaders: true, ..self.reads.get() });
        self.world.leaders()
    }

    fn in_flight(&self) -> Vec<Envelope<&dyn Any>> {
        self.reads.set(Reads { messages: true, ..self.reads.get() });
        self.world.in_flight()
    }

    fn is_paused(&self, index: usize) -> bool {
        self.reads.set(Reads { outages: true, ..self.reads.get() });
        self.note_node(index);
        self.world.is_paused(index)
    }

    fn link_works(&self, from: usize, to: usize) -> bool {
        self.reads.set(Reads { outages: true, ..self.reads.get() });
        self.world.link_works(from, to)
    }

    fn serves(&self, index: usize) -> bool {
        self.reads.set(Reads { leaders: true, outages: true, nodes: u64::MAX, ..self.reads.get() });
        self.world.serves(index)
    }

    fn graph(&self) -> Option<&Graph> {
        self.world.graph()
    }
}
