//! All that a user chose of the network, and which choices make sense for an algorithm.

use super::faults::{ANY, Effect, MAX_PARTITIONED};
use super::timing::{FOR_EVER, FULL_DRIFT};
use super::{
    AbortPoints, Budget, Cause, Count, Delay, Life, Links, Misfit, Refusal, Shape, Wiring,
};
use crate::protocol::{
    Channels, Family, Fault, Graph, Identity, MAX_NODES, Medium, Rules, Seat, Topology,
};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The longest finite delay, in pips.
pub(crate) const MAX_DELAY: u64 = 1_000_000_000;

/// The networks that a job is about. An arrangement is a scenario that leaves no choice of
/// graph, sides, identities or initiators open. `A` is the amount of a fault: a count in a search, or a rate.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scenario<A = Count> {
    pub n: u64,
    /// By seat. Without them nodes are anonymous, or have 1 to n in any order.
    pub ids: Option<Vec<Identity>>,
    pub initiators: Initiators,
    /// Without one, the network is the algorithm's own ring or complete network.
    pub shape: Option<Shape>,
    pub orientation: Orientation,
    pub faults: BTreeMap<Fault, A>,
    pub links: Links,
    /// Seats that are down from the first.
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

    /// That of an arrangement, if it has one.
    #[inline]
    pub fn graph(&self) -> Option<&Graph> {
        if let Some(Shape::Given(graph)) = &self.shape { Some(graph) } else { None }
    }

    /// Gives an algorithm for any graph the usual one, unless another has been chosen.
    pub fn settle_shape(&mut self, rules: &Rules) {
        if matches!(&rules.family, Family::Actors(actors) if actors.topology == Topology::Graph) {
            self.shape.get_or_insert(Shape::USUAL);
        }
    }

    /// The identities that are fixed, by seat.
    pub fn identities(&self) -> &[Identity] {
        self.ids.as_deref().unwrap_or_default()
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
        keeps(&self.dead) && keeps(&self.started) && self.links.is_invariant_under(&permutation)
    }

    /// Whether that holds of every permutation, as no link and no seat is singled out.
    pub fn is_uniform(&self) -> bool {
        self.dead.is_empty() && self.started.is_empty() && self.links.are_uniform()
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
            ..self.wiring(topology).seat(index)
        })
    }

    /// Refuses a network that this algorithm cannot have.
    pub fn admit(&self, rules: &Rules) -> Result<(), Cause> {
        let refusal = self.refusal(rules).or_else(|| self.misfit(rules).map(Refusal::Shape));
        let refusal = refusal.or_else(|| self.refusal_of_network(rules));
        refusal.map_or(Ok(()), |refusal| Err(Cause::Refused(rules.name, refusal)))
    }

    fn misfit(&self, rules: &Rules) -> Option<Misfit> {
        let topology = match &rules.family {
            Family::Actors(actors) => actors.topology,
            Family::Beepers(beepers) if beepers.medium == Medium::Ring => Topology::OneWayRing,
            Family::Beepers(_) => Topology::Graph,
        };
        if self.orientation != Orientation::Shared && topology != Topology::TwoWayRing {
            return Some(Misfit::NoSides);
        }
        let shape = self.shape.as_ref()?;
        let names_seats = self.ids.is_some() || !self.is_uniform();
        match topology {
            Topology::OneWayRing | Topology::TwoWayRing => Some(Misfit::Ring),
            Topology::Complete => Some(Misfit::Complete),
            Topology::Graph if *shape == Shape::All && names_seats => Some(Misfit::NamesSeats),
            Topology::Graph => shape.misfit(self.n).or_else(|| {
                let graph = self.links.has_cuts().then(|| shape.graphs(self.n).remove(0))?;
                let is_edge = |&cut: &(u32, u32)| graph.edges().any(|edge| edge == cut);
                self.links
                    .two_way_cuts()
                    .find(|cut| !is_edge(cut))
                    .map(|(a, b)| Misfit::NoEdge(a, b))
            }),
        }
    }

    fn refusal_of_network(&self, rules: &Rules) -> Option<Refusal> {
        let n = self.n;
        let Family::Actors(actors) = &rules.family else {
            let is_plain = !self.links.has_cuts() && self.dead.is_empty() && !self.unreliable;
            return (!is_plain || self.drift > 0).then_some(Refusal::LockStep);
        };
        let wiring = self.wiring(actors.topology);
        Some(if let Some((a, b)) = self.links.two_way_cuts().find(|&(a, b)| !wiring.joins(a, b)) {
            Refusal::NoLink { a, b, n }
        } else if let Some(&seat) = self.dead.iter().find(|&&seat| u64::from(seat) >= n) {
            Refusal::NoSeat { seat, n }
        } else if self.unreliable && self.has_clocks() {
            Refusal::UnreliableWithClocks
        } else if self.drift > FULL_DRIFT {
            Refusal::Drift
        } else if self.drift > 0 && !self.has_clocks() {
            Refusal::DriftWithoutClocks
        } else {
            return None;
        })
    }

    fn refusal(&self, rules: &Rules) -> Option<Refusal> {
        let (n, ids, mut seen) = (self.n, self.ids.as_ref(), HashSet::new());
        let initiators = self.initiators.count();
        let wakes = matches!(&rules.family, Family::Actors(actors) if actors.wakes);
        let known = rules.faults();
        Some(if n == 0 {
            Refusal::NoNodes
        } else if n > MAX_NODES && n > rules.max_nodes() {
            Refusal::TooManyNodes { n, max: rules.max_nodes() }
        } else if let Some(ids) = ids.filter(|_| !rules.is_named()) {
            Refusal::Anonymous { ids: ids.len() }
        } else if let Some(ids) = ids.filter(|ids| ids.len() as u64 != n) {
            Refusal::IdentityCount { ids: ids.len(), n }
        } else if let Some(&twice) = self.identities().iter().find(|&id| !seen.insert(id)) {
            Refusal::RepeatedIdentity(twice)
        } else if initiators.is_some() && !wakes {
            Refusal::AllInitiate
        } else if let Some(count) = initiators.filter(|count| !(1..=n).contains(count)) {
            Refusal::InitiatorCount { count, n }
        } else {
            let fault = *self.faults.keys().find(|fault| !known.contains(fault))?;
            Refusal::Fault { fault, known }
        })
    }
}

impl Scenario {
    /// The faults that can add a run. Without clocks any node may be slow, which is all that a pause
    /// is; and an unreliable network already does all that a fault can do to a message.
    pub fn budget(&self) -> Budget {
        let matters = |fault: Fault| match fault.effect() {
            Effect::Outage(Life::Paused) => self.has_clocks(),
            Effect::Outage(_) => true,
            _ => !self.unreliable,
        };
        self.faults
            .iter()
            .map(|(&fault, &count)| (fault, count))
            .filter(|it| matters(it.0))
            .collect()
    }

    /// Where its crashes and restarts can strike inside a handler.
    pub fn abort_points(&self) -> AbortPoints {
        match self.budget().aborts(None).next() {
            None => AbortPoints::None,
            Some(_) if self.unreliable => AbortPoints::BeforeSaves,
            Some(_) => AbortPoints::All,
        }
    }

    /// Whether some fault may strike any number of times.
    pub fn is_unlimited(&self) -> bool {
        self.faults.values().any(|&count| count == ANY)
    }

    /// Refuses a network that this algorithm cannot have, or whose faults a search cannot list.
    pub fn admit_to_search(&self, rules: &Rules) -> Result<(), Cause> {
        self.admit(rules)?;
        let is_delay = |(least, most): (u64, u64)| {
            (1..=most.min(MAX_DELAY)).contains(&least) && (most <= MAX_DELAY || most == FOR_EVER)
        };
        if let Some((least, most)) =
            self.links.delay.map(Delay::bounds).filter(|&bounds| !is_delay(bounds))
        {
            return Err(Cause::Refused(rules.name, Refusal::Delays { least, most }));
        }
        let is_beeping = matches!(rules.family, Family::Beepers(_));
        if is_beeping && self.has_clocks() && !self.has_unit_schedule() {
            return Err(Cause::Refused(rules.name, Refusal::LockStep));
        }
        let max = |(&fault, &count): (&Fault, &Count)| match fault.effect() {
            Effect::Split => Some((fault, MAX_PARTITIONED)),
            _ => (is_beeping && count == ANY).then_some((fault, u8::MAX.into())),
        };
        match self.faults.iter().filter_map(max).find(|&(_, max)| self.n > max) {
            Some((fault, max)) => {
                Err(Cause::Refused(rules.name, Refusal::TooManyWays { fault, max }))
            }
            None => Ok(()),
        }
    }
}
