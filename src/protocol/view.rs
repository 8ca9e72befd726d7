//! What a condition sees of one state of the network.

use super::{Role, Seat, Token, Value};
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
}

/// One state of a network whose nodes have states of type `S`.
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

    /// The nodes whose role is leader, up or not. In a simulation this does not cost n.
    pub fn leaders(&self) -> impl Iterator<Item = Node<'a, S>> + Clone + '_ {
        self.world.leaders().into_iter().map(|index| self.node(index))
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
}

impl<'a> Snapshot<'a> {
    /// `nodes` gives each one's state, role, seat and whether it is up.
    pub fn new(nodes: impl Iterator<Item = (&'a Value, Role, Seat, bool)>) -> Self {
        let nodes = nodes.map(|(state, role, seat, up)| (Node { state, up, seat }, role)).collect();
        Self { nodes, messages: &Vec::new }
    }

    pub fn with_messages(self, messages: &'a dyn Fn() -> Vec<InFlight<'a>>) -> Self {
        Self { messages, ..self }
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
}

/// The parts of a state that a condition asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reads {
    pub leaders: bool,
    pub messages: bool,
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

impl World for Watched<'_> {
    fn n(&self) -> usize {
        self.world.n()
    }

    fn node(&self, index: usize) -> Node<'_, dyn Any> {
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
}
