//! All that a user chose of the network, and which choices make sense for an algorithm.

use super::Unit;
use super::faults::ANY;
use super::{AbortPoints, Aimed, Budget, Count, Delay, Links, Shape, Wiring};
use crate::protocol::{
    Actors, Aim, Channels, Family, Fault, Graph, Identity, Rules, Seat, Topology,
};
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

/// The longest finite delay, in pips.
pub(crate) const MAX_DELAY: u64 = 1_000_000_000;

/// The networks that a job is about. An arrangement is a scenario that leaves no choice of
/// graph, sides, identities, initiators or start states open.
/// `A` is the amount of a fault: a count in a search, or a rate.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scenario<A = Count> {
    pub n: u64,
    /// By seat. Without them nodes are anonymous, or have 1 to n in any order.
    pub ids: Option<Vec<Identity>>,
    pub initiators: Initiators,
    /// The number of each seat's start state. Without them a node may start in any that it has.
    pub start_states: Vec<u32>,
    /// Without one, the network is the algorithm's own ring or complete network.
    pub shape: Option<Shape>,
    pub orientation: Orientation,
    pub faults: BTreeMap<Fault, A>,
    /// The faults that strike only some nodes.
    pub aimed: BTreeMap<Aimed, A>,
    /// Whether a partition, cut or isolation need not heal.
    pub lasting: bool,
    pub links: Links,
    /// What its times are read and printed in.
    pub unit: Unit,
    /// The first and the last pip at which a node may start, if they do not all start at 0.
    pub start: Option<(u64, u64)>,
    /// The limit of the property `leader-in-time`, in pips, if that is asked for.
    pub deadline: Option<u64>,
    /// Whether nodes go on past the model's boundary, as in a run that a search has continued.
    pub ignores_boundary: bool,
    /// Seats that are down for the whole run.
    pub dead: BTreeSet<u32>,
    /// Whether a message, once sent, may arrive any number of times, in any order, or never.
    pub unreliable: bool,
    /// By how many millionths a timer may run fast or slow.
    pub drift: u32,
    /// Seats whose first `on_start` no fault interrupts, as in a trace of format 1 or 2.
    pub started: BTreeSet<u32>,
}

/// What a channel is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Order {
    Fifo,
    Multiset,
    /// It keeps a message that has been delivered.
    Set,
}

impl From<Channels> for Order {
    fn from(channels: Channels) -> Self {
        if channels == Channels::Fifo { Self::Fifo } else { Self::Multiset }
    }
}

/// Whether the nodes of a two-way ring agree on left and right.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum Orientation {
    #[default]
    Shared,
    /// Each node may have its sides swapped.
    Any,
    /// Those in these seats have, in rising order.
    Swapped(Vec<u32>),
}

impl Orientation {
    /// The seats whose sides are swapped, if those are fixed.
    pub fn seats(&self) -> Option<&Vec<u32>> {
        if let Self::Swapped(seats) = self { Some(seats) } else { None }
    }

    pub fn is_swapped(&self, seat: u32) -> bool {
        matches!(self, Self::Swapped(seats) if seats.binary_search(&seat).is_ok())
    }
}

/// The nodes that start by themselves.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum Initiators {
    #[default]
    All,
    /// This many, in any seats.
    Any(u64),
    /// Those in these seats, in rising order.
    At(Vec<u32>),
}

impl Initiators {
    /// Their seats, if those are fixed.
    pub fn seats(&self) -> Option<&Vec<u32>> {
        if let Self::At(seats) = self { Some(seats) } else { None }
    }

    /// How many there are, unless all nodes are.
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::All => None,
            Self::Any(count) => Some(*count),
            Self::At(seats) => Some(seats.len() as u64),
        }
    }
}

impl From<Option<u64>> for Initiators {
    fn from(count: Option<u64>) -> Self {
        count.map_or(Self::All, Self::Any)
    }
}

impl<A> Scenario<A> {
    pub fn wiring(&self, topology: Topology) -> Wiring {
        Wiring { topology, n: self.n as u32 }
    }

    /// Tells whether one seat can send to another, on the graph if there is one. The shape must fit
    /// n, and is built only when it is first asked about. Every graph together has every link.
    pub fn link_test(&self, topology: Topology) -> impl Fn(u32, u32) -> bool {
        let graph = LazyCell::new(move || {
            let shape = self.shape.as_ref().unwrap_or(&Shape::USUAL);
            (topology == Topology::Graph && *shape != Shape::All)
                .then(|| shape.graphs(self.n).remove(0))
        });
        move |from, to| self.wiring(topology).has_link(graph.as_ref(), from, to)
    }

    /// The same network with no fault that has an amount.
    pub fn without_faults(&self) -> Scenario {
        let Self { n, lasting, unit, start, deadline, ignores_boundary, unreliable, drift, .. } =
            *self;
        Scenario {
            ids: self.ids.clone(),
            initiators: self.initiators.clone(),
            start_states: self.start_states.clone(),
            shape: self.shape.clone(),
            orientation: self.orientation.clone(),
            faults: BTreeMap::new(),
            aimed: BTreeMap::new(),
            links: self.links.clone(),
            dead: self.dead.clone(),
            started: self.started.clone(),
            n,
            lasting,
            unit,
            start,
            deadline,
            ignores_boundary,
            unreliable,
            drift,
        }
    }

    /// That of an arrangement, if it has one.
    #[inline]
    pub fn graph(&self) -> Option<&Graph> {
        if let Some(Shape::Given(graph)) = &self.shape { Some(graph) } else { None }
    }

    /// Fills in what the algorithm decides: the usual graph, unless another has been chosen, and
    /// milliseconds if it has timers.
    pub fn settle(&mut self, rules: &Rules) {
        let Family::Actors(actors) = &rules.family else { return };
        if actors.topology == Topology::Graph {
            self.shape.get_or_insert(Shape::USUAL);
        }
        let starts_a_timer = || {
            let seat = Wiring { topology: actors.topology, n: 3 }.seat(0);
            actors.first_start(seat).is_some_and(|start| !start.timers.is_empty())
        };
        if actors.counts_milliseconds
            && (actors.names_timers || actors.topology == Topology::Complete && starts_a_timer())
        {
            self.unit = Unit::Ms;
        }
    }

    /// The identities that are fixed, by seat.
    pub fn identities(&self) -> &[Identity] {
        self.ids.as_deref().unwrap_or_default()
    }

    /// The number of the state in which a seat of an arrangement starts.
    pub fn start_state(&self, seat: u32) -> u32 {
        self.start_states.get(seat as usize).copied().unwrap_or(0)
    }

    /// The same for all seats in order, with how many in a row have each.
    pub fn start_runs(&self) -> Vec<(u32, u64)> {
        let runs = self.start_states.chunk_by(u32::eq).map(|run| (run[0], run.len() as u64));
        runs.chain(self.start_states.is_empty().then_some((0, self.n))).collect()
    }

    pub fn largest(&self) -> Identity {
        self.identities().iter().copied().max().unwrap_or(0)
    }

    /// What the `channels` of a model are here. The unit schedule keeps the order of each.
    pub fn order(&self, channels: Channels) -> Order {
        match self.links.delay {
            _ if self.unreliable => Order::Set,
            Some(Delay::Unit) => Order::Fifo,
            _ => channels.into(),
        }
    }

    /// Whether messages and timers take known times.
    pub fn has_clocks(&self) -> bool {
        self.links.delay.is_some()
    }

    /// Whether every message takes one pip, and ties are broken in a fixed order.
    pub fn has_unit_schedule(&self) -> bool {
        self.links.delay == Some(Delay::Unit)
    }

    /// Whether moving each node to the seat that `permutation` gives leaves the links and the faults
    /// as they are. Handlers cannot see those, so every symmetry must ask this.
    pub fn is_invariant_under(&self, permutation: impl Fn(u32) -> u32) -> bool {
        let keeps =
            |seats: &BTreeSet<u32>| seats.iter().all(|&seat| seats.contains(&permutation(seat)));
        self.aimed_seats().all(|seat| permutation(seat) == seat)
            && (0..)
                .zip(&self.start_states)
                .all(|(seat, &own)| self.start_state(permutation(seat)) == own)
            && keeps(&self.dead)
            && keeps(&self.started)
            && self.links.is_invariant_under(&permutation)
    }

    /// Whether that holds of every permutation, as no link and no seat is singled out.
    pub fn is_uniform(&self) -> bool {
        self.aimed_seats().next().is_none()
            && self.dead.is_empty()
            && self.started.is_empty()
            && self.links.are_uniform()
    }

    /// Every fault, aimed or not, with its amount.
    pub fn all_faults(&self) -> impl Iterator<Item = (Aimed, &A)> {
        let anywhere = self.faults.iter().map(|(&kind, amount)| (kind.into(), amount));
        anywhere.chain(self.aimed.iter().map(|(&fault, amount)| (fault, amount)))
    }

    /// Adds a fault, and returns the amount that it had before, if any.
    pub fn insert_fault(&mut self, fault: Aimed, amount: A) -> Option<A> {
        match fault.aim {
            Aim::Any => self.faults.insert(fault.kind, amount),
            _ => self.aimed.insert(fault, amount),
        }
    }

    pub(super) fn aimed_seats(&self) -> impl Iterator<Item = u32> {
        self.aimed
            .keys()
            .filter_map(|fault| if let Aim::Seat(seat) = fault.aim { Some(seat) } else { None })
    }

    /// The handlers as this scenario has them: on its graph, and with or without a boundary.
    pub fn place(&self, actors: &Actors) -> Actors {
        Actors { ignores_boundary: self.ignores_boundary, ..actors.on(self.graph()) }
    }

    /// The seats of an arrangement.
    pub fn seats(&self, topology: Topology) -> impl Iterator<Item = Seat> {
        (0..self.n as u32).map(move |index| Seat {
            identity: self.identities().get(index as usize).copied().unwrap_or(0),
            initiator: match &self.initiators {
                Initiators::At(seats) => seats.binary_search(&index).is_ok(),
                _ => true,
            },
            swapped: self.orientation.is_swapped(index),
            start: self.start_state(index),
            ..self.wiring(topology).seat(index)
        })
    }
}

impl Scenario {
    /// The faults of a search. An unreliable network already does all that a fault can do to a message.
    pub fn budget(&self) -> Budget {
        let matters = |(fault, _): &(Aimed, _)| !(self.unreliable && fault.kind.strikes_messages());
        self.all_faults().filter(matters).map(|(fault, &count)| (fault, count)).collect()
    }

    /// Whether a fault lets the nodes do nothing that they could not do without it. Without clocks
    /// any node may be slow, which is all that a pause is, and an unreliable network may lose any
    /// message. Only a condition that asks about pauses or links can tell.
    pub fn adds_no_run(&self, fault: Fault) -> bool {
        fault == Fault::Pause && !self.has_clocks()
            || self.unreliable && (fault.strikes_messages() || fault.strikes_links())
    }

    /// Where its crashes and restarts can strike inside a handler.
    pub fn abort_points(&self) -> AbortPoints {
        match self.budget().can_abort() {
            false => AbortPoints::None,
            true if self.unreliable => AbortPoints::BeforeSaves,
            true => AbortPoints::All,
        }
    }

    /// Whether some fault may strike any number of times.
    pub fn is_unlimited(&self) -> bool {
        self.all_faults().any(|(_, &count)| count == ANY)
    }
}
