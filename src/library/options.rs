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
    /// Runs on a graph. With [`Shape::All`], a check covers each connected graph, and the other
    /// engines take all to be equally likely.
    pub fn graph(mut self, shape: impl Into<Shape>) -> Self {
        self.scenario().shape = Some(shape.into());
        self
    }

    /// Lets each node of a two-way ring have its left and right swapped, or not. A check covers
    /// both, and the other engines take them to be equally likely.
    pub fn unoriented(mut self) -> Self {
        self.scenario().orientation = Orientation::Any;
        self
    }

    /// Lets only `count` nodes start by themselves. A check covers every choice of them, and the
    /// other engines take all choices to be equally likely.
    pub fn initiators(mut self, count: u64) -> Self {
        self.scenario().initiators = Some(count).into();
        self
    }

    /// Removes the link between two seats for the whole run.
    pub fn cut(mut self, a: u32, b: u32) -> Self {
        self.scenario().links.cut(a, b);
        self
    }

    /// Removes the link from one seat to another for the whole run, and leaves the link back.
    pub fn cut_one_way(mut self, from: u32, to: u32) -> Self {
        self.scenario().links.cut_one_way(from, to);
        self
    }

    /// Keeps the node in a seat down from the first.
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

    /// Stops after this long in all, as at [`max_memory`](Self::max_memory).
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
    /// Fixes the identities, by seat, in place of 1 to n in any order. There must be n of them.
    pub fn ids(mut self, ids: impl IntoIterator<Item = Identity>) -> Self {
        self.scenario().ids = Some(ids.into_iter().collect());
        self
    }

    /// Fixes each seat's [start state](crate::Election::start_states), by its number from 0, in place
    /// of every combination. There must be n of them.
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
    /// Lets every timer run fast or slow by this share, from 0 to 1.
    pub fn drift(mut self, share: f64) -> Self {
        self.scenario().drift = millionths(share);
        self
    }

    /// Lets each node start at a pip of its own, from `first` to `last`.
    pub fn start(mut self, first: u64, last: u64) -> Self {
        self.scenario().start = Some((first, last));
        self
    }

    /// Judges this property, and any other that is named so, in place of all.
    pub fn property(mut self, name: &str) -> Self {
        self.job().properties.push(crate::error::spelling(name));
        self
    }
});

impl_for!(Check, Simulation => {
    /// Adds the property `leader-in-time`: no more than so many pips pass without exactly one
    /// serving leader.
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

    /// Cuts a run off after this many handler calls, or lock steps. The default grows with n.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.job().max_steps = Some(steps);
        self
    }
});

impl_for!(Simulation, Estimation => {
    /// How many runs to make at each size. By default it goes by what a run costs.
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

    /// Lets a fault strike each message, or each step of each node, with this probability.
    pub fn fault(mut self, fault: Fault, rate: f64) -> Self {
        self.scenario().faults.insert(fault, rate);
        self
    }

    /// Lets a fault that ends, such as a restart or a partition, strike in each pip with this
    /// probability, and last for so many `pips`.
    pub fn outage(self, fault: Fault, rate: f64, pips: u64) -> Self {
        self.aimed_outage(fault, rate, pips, Aim::Any)
    }

    /// The same as [`fault`](Self::fault), for a fault that strikes only the nodes of an `aim`.
    pub fn aimed(mut self, fault: Fault, rate: f64, aim: Aim) -> Self {
        self.scenario().insert_fault(Aimed { kind: fault, aim }, rate);
        self
    }

    /// The same as [`outage`](Self::outage), for a fault that strikes only the nodes of an `aim`.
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

    /// Cuts a run off with more messages than this in the whole network. The default grows with n.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.job().max_in_flight = Some(count);
        self
    }
});
