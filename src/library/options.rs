//! The setters that several builders have, each written once.
//!
//! Every builder is an `Experiment` in a wrapper, and has a private `scenario` that leads to the
//! network. Those that simulate have a private `job` too.

use super::check::Check;
use super::estimate::Estimation;
use super::exact::Exact;
use super::simulate::Simulation;
use super::worst::Worst;
use crate::network::timing::millionths;
use crate::network::{Aimed, Delay, GroupDelay, Orientation, Shape};
use crate::protocol::{Aim, Fault, Identity};
use crate::simulate::Trials;
use std::time::Duration;

/// Gives each of the builders the same methods.
macro_rules! impl_for {
    ($($builder:ident),* => $methods:tt) => {
        $(impl $builder $methods)*
    };
}

impl_for!(Check, Exact, Simulation, Estimation, Worst => {
    /// Runs on a graph. With [`Shape::All`], a check covers every connected graph, and the other
    /// engines treat them all as equally likely.
    pub fn graph(mut self, shape: impl Into<Shape>) -> Self {
        self.scenario().shape = Some(shape.into());
        self
    }

    /// Lets the nodes of a two-way ring disagree on which side is left and which is right. A check
    /// covers both orientations of each node, and the other engines treat them as equally likely.
    pub fn unoriented(mut self) -> Self {
        self.scenario().orientation = Orientation::Any;
        self
    }

    /// Lets only `count` nodes start the election; the others wait for a message. A check covers
    /// every choice of those nodes, and the other engines treat all choices as equally likely.
    pub fn initiators(mut self, count: u64) -> Self {
        self.scenario().initiators = Some(count).into();
        self
    }

    /// Removes the link between two nodes for the whole run.
    pub fn cut(mut self, a: u32, b: u32) -> Self {
        self.scenario().links.cut(a, b);
        self
    }

    /// Removes one direction of the link between two nodes for the whole run.
    pub fn cut_one_way(mut self, from: u32, to: u32) -> Self {
        self.scenario().links.cut_one_way(from, to);
        self
    }

    /// Keeps the node in this seat down for the whole run.
    pub fn dead(mut self, seat: u32) -> Self {
        self.scenario().dead.insert(seat);
        self
    }

    /// Stops before the process uses this many bytes. By default that is half of what it may use.
    /// A check is then inconclusive, and a simulation [partial](crate::Measurement::partial).
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.0.limits.memory = Some(bytes);
        self
    }

    /// Stops once the whole job has run for this long, with the same result as at
    /// [`max_memory`](Self::max_memory).
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.0.timeout = Some(timeout);
        self
    }

    /// How many threads to use, which never changes a result. By default it is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.0.threads = Some(count.max(1));
        self
    }
});

impl_for!(Check, Exact, Simulation, Worst => {
    /// Uses only these identities, in the order of the seats, instead of 1 to n in every order.
    /// There must be n of them.
    pub fn ids(mut self, ids: impl IntoIterator<Item = Identity>) -> Self {
        self.scenario().ids = Some(ids.into_iter().collect());
        self
    }

    /// Fixes each node's [start state](crate::Election::start_states), by its number from 0,
    /// instead of trying every combination. There must be n of them.
    pub fn start_states(mut self, numbers: impl IntoIterator<Item = u32>) -> Self {
        self.scenario().start_states = numbers.into_iter().collect();
        self
    }
});

impl_for!(Check, Exact => {
    /// Gives up after this many states for one size. A check is then inconclusive.
    pub fn max_states(mut self, states: u64) -> Self {
        self.0.limits.states = Some(states);
        self
    }
});

impl_for!(Check, Simulation, Estimation => {
    /// Lets every timer run fast or slow by up to this fraction, from 0 to 1.
    pub fn drift(mut self, share: f64) -> Self {
        self.scenario().drift = millionths(share);
        self
    }

    /// Lets each node start at any time from `first` to `last`, in [pips](crate::Election::pips).
    pub fn start(mut self, first: u64, last: u64) -> Self {
        self.scenario().start = Some((first, last));
        self
    }

    /// Tests only this property, instead of all. Call it again to add another.
    pub fn property(mut self, name: &str) -> Self {
        self.job().properties.push(crate::error::spelling(name));
        self
    }
});

impl_for!(Check, Simulation => {
    /// Adds the property `leader-in-time`: the nodes are never without exactly one
    /// [serving](crate::LongRuns) leader for more than this many [pips](crate::Election::pips).
    pub fn deadline(mut self, pips: u64) -> Self {
        self.scenario().deadline = Some(pips);
        self
    }
});

impl_for!(Simulation, Estimation, Worst => {
    /// The seed, which by default is 1. The same seed gives the same results.
    pub fn seed(mut self, seed: u64) -> Self {
        self.job().seed = seed;
        self
    }

    /// Cuts a run off after this many handler calls, or steps of beeping. The default grows with n.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.job().max_steps = Some(steps);
        self
    }
});

impl_for!(Simulation, Estimation => {
    /// How many runs to make at each size. By default there are fewer where runs are slow.
    pub fn trials(mut self, count: u64) -> Self {
        self.job().trials = Trials::Count(count);
        self
    }

    /// How long a message takes. By default it is drawn from the range that the model
    /// [declares](crate::Synchrony::BoundedDelay), or else it is one pip.
    pub fn delay(mut self, delay: Delay) -> Self {
        self.scenario().links.delay = Some(delay);
        self
    }

    /// Injects a fault with this probability, for each message or for each step of each node.
    pub fn fault(mut self, fault: Fault, rate: f64) -> Self {
        self.scenario().faults.insert(fault, rate);
        self
    }

    /// Injects a temporary fault, such as a restart or a partition, with this probability in each
    /// [pip](crate::Election::pips). The fault lasts for `pips`.
    pub fn outage(self, fault: Fault, rate: f64, pips: u64) -> Self {
        self.aimed_outage(fault, rate, pips, Aim::Any)
    }

    /// Like [`fault`](Self::fault), but it affects only the nodes that `aim` selects.
    pub fn aimed(mut self, fault: Fault, rate: f64, aim: Aim) -> Self {
        self.scenario().insert_fault(Aimed { kind: fault, aim }, rate);
        self
    }

    /// Like [`outage`](Self::outage), but it affects only the nodes that `aim` selects.
    pub fn aimed_outage(mut self, fault: Fault, rate: f64, pips: u64, aim: Aim) -> Self {
        self.job().outages.insert(Aimed { kind: fault, aim }, pips);
        self.aimed(fault, rate, aim)
    }

    /// How long a message takes between two groups of seats, in either direction.
    pub fn delay_between(mut self, one: &[u32], other: &[u32], delay: Delay) -> Self {
        let between = [one, other].map(|seats| seats.iter().copied().collect());
        self.scenario().links.by_group.push(GroupDelay { between, delay });
        self
    }

    /// Cuts a run off if the whole network holds more than this many messages. The default grows
    /// with n.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.job().max_in_flight = Some(count);
        self
    }
});
