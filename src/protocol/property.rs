//! The properties that an election is tested for.

use super::conduct::guard;
use super::{View, World, one_leader_serves};
use std::any::Any;
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

/// A claim about an algorithm whose nodes have states of type `S`.
pub struct Property<S> {
    pub(crate) claim: Claim,
    condition: Condition<S>,
    /// For a deadline, how long its condition may be false.
    pub(crate) limit: Duration,
}

type OnView<S> = dyn Fn(&View<S>) -> bool + Send + Sync;

enum Condition<S> {
    BuiltIn,
    States(fn(&[&S]) -> bool),
    View(AssertUnwindSafe<Box<OnView<S>>>),
}

impl<S> Property<S> {
    /// No state has two leaders. A crashed leader counts.
    pub const AT_MOST_ONE_LEADER: Self =
        Self::built_in("at-most-one-leader", Kind::AtMostOneLeader);

    /// In every final state, where nothing but a fault can happen, one node leads and every other
    /// live node is a subordinate (a follower).
    pub const ONE_LEADER_AT_END: Self = Self::built_in("one-leader-at-end", Kind::OneLeaderAtEnd);

    /// Only the node with the largest identity ever leads.
    pub const LARGEST_WINS: Self = Self::built_in("largest-wins", Kind::LargestWins);

    /// Under every scheduler, with probability 1, the run reaches a state in which nothing more can
    /// happen.
    pub const TERMINATES: Self = Self::built_in("terminates", Kind::Terminates);

    /// No state has two leaders that are both up.
    pub const AT_MOST_ONE_LIVE_LEADER: Self =
        Self::built_in("at-most-one-live-leader", Kind::AtMostOneLiveLeader);

    /// After the last fault, one live node eventually becomes leader and stays leader, with
    /// probability 1 under random timing.
    pub const STABLE_LEADER: Self = Self::built_in("stable-leader", Kind::StableLeader);

    /// No handler panics. Every check tests this, but reports it only if it is violated or asked
    /// for by name.
    const NO_PANIC: Self = Self::built_in(NO_PANIC, Kind::NoPanic);

    const fn built_in(name: &'static str, kind: Kind) -> Self {
        Self::new(name, kind, Condition::BuiltIn)
    }

    const fn new(name: &'static str, kind: Kind, condition: Condition<S>) -> Self {
        Self { claim: Claim { name, kind, limit: 0 }, condition, limit: Duration::ZERO }
    }

    fn on_view(name: &'static str, kind: Kind, condition: Box<OnView<S>>) -> Self {
        Self::new(name, kind, Condition::View(AssertUnwindSafe(condition)))
    }

    /// What every election promises: at most one leader, one at the end, and termination.
    pub fn standard() -> Vec<Self> {
        vec![Self::AT_MOST_ONE_LEADER, Self::ONE_LEADER_AT_END, Self::TERMINATES]
    }

    /// The [standard](Self::standard) properties, and that the largest identity wins.
    pub fn extrema_finding() -> Vec<Self> {
        vec![
            Self::AT_MOST_ONE_LEADER,
            Self::ONE_LEADER_AT_END,
            Self::LARGEST_WINS,
            Self::TERMINATES,
        ]
    }

    /// An invariant over the nodes' states, which are given in the order of their seats. It turns
    /// off the reductions that could skip a state that violates it.
    pub fn always(name: &'static str, condition: fn(&[&S]) -> bool) -> Self {
        Self::new(name, Kind::Always, Condition::States(condition))
    }

    /// A condition on the nodes' states that must hold in every final state, where nothing but a
    /// fault can happen.
    pub fn at_end(name: &'static str, condition: fn(&[&S]) -> bool) -> Self {
        Self::new(name, Kind::AtEnd, Condition::States(condition))
    }

    /// An invariant over the whole [`View`].
    pub fn invariant(
        name: &'static str,
        condition: impl Fn(&View<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::on_view(name, Kind::Always, Box::new(condition))
    }

    /// A condition on the [`View`] that must hold in every final state, where nothing but a fault
    /// can happen.
    pub fn finally(
        name: &'static str,
        condition: impl Fn(&View<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::on_view(name, Kind::AtEnd, Box::new(condition))
    }

    /// Some reachable state satisfies the condition, in some arrangement of each size.
    pub fn sometimes(
        name: &'static str,
        condition: impl Fn(&View<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::on_view(name, Kind::Sometimes, Box::new(condition))
    }

    /// After the last fault, the condition eventually becomes true and stays true, with probability
    /// 1 under random timing.
    pub fn eventually_always(
        name: &'static str,
        condition: impl Fn(&View<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::on_view(name, Kind::EventuallyAlways, Box::new(condition))
    }

    /// The goal of an election that never announces its end, such as a self-stabilising one. An
    /// algorithm may have one.
    ///
    /// `exact` and `simulate` then end a run with the first [pip](crate::Election::pips), or step
    /// of beeping, after which the condition holds, and no longer ask whether nodes have finished.
    /// `check` confirms that after the last fault it becomes true with probability 1 under random
    /// timing, and that no step makes it false again, unless that step begins or ends a fault. It
    /// looks at every state, so the condition must also be right while only some nodes have handled
    /// a pip's messages.
    pub fn goal(
        name: &'static str,
        condition: impl Fn(&View<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::on_view(name, Kind::Goal, Box::new(condition))
    }

    /// A deadline: the condition is never false for longer than `limit` without a break.
    ///
    /// The clock restarts at each disturbance, such as a crash or the end of a partition, and is
    /// stopped during a temporary fault. `check` needs a search with clocks, such as one with
    /// `--delay`, to decide it.
    pub fn within(
        name: &'static str,
        limit: Duration,
        condition: impl Fn(&View<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { limit, ..Self::on_view(name, Kind::Within, Box::new(condition)) }
    }

    /// The same property, whose condition is shown these parameters in place of the model's.
    pub(crate) fn given(mut self, params: Arc<dyn Any + Send + Sync>) -> Self
    where
        S: 'static,
    {
        if let Condition::View(AssertUnwindSafe(condition)) = self.condition {
            let shown = move |view: &View<S>| condition(&View { params: &*params, ..*view });
            self.condition = Condition::View(AssertUnwindSafe(Box::new(shown)));
        }
        self
    }

    /// Evaluates the condition of the property with this `number`. Those past the model's `own` are
    /// built in, and of these only `leader-in-time` has a condition.
    pub(crate) fn evaluate(own: &[Self], number: usize, world: &dyn World, params: &dyn Any) -> bool
    where
        S: 'static,
    {
        own.get(number).map_or_else(|| one_leader_serves(world), |own| own.holds(world, params))
    }

    /// Evaluates the user's condition. One that panics, as a failed `assert!` does, is false.
    pub(crate) fn holds(&self, world: &dyn World, params: &dyn Any) -> bool
    where
        S: 'static,
    {
        let view = View { world, params, state: PhantomData };
        let holds = || match &self.condition {
            Condition::BuiltIn => true,
            Condition::States(holds) => holds(&Vec::from_iter(view.nodes().map(|node| node.state))),
            Condition::View(holds) => (holds.0)(&view),
        };
        guard(|| Ok(holds())).unwrap_or(false)
    }
}

/// A property without the type of its states.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub name: &'static str,
    pub kind: Kind,
    /// For a deadline, the most pips for which its condition may be false.
    pub limit: u64,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Kind {
    AtMostOneLeader,
    OneLeaderAtEnd,
    LargestWins,
    Terminates,
    Always,
    AtEnd,
    AtMostOneLiveLeader,
    StableLeader,
    Sometimes,
    EventuallyAlways,
    Goal,
    Within,
    LeaderInTime,
    NoPanic,
}

const BUILT_IN: usize = 7;

/// The name of the property that a panic violates.
pub(crate) const NO_PANIC: &str = "no-panic";

impl Claim {
    /// A longer deadline counts as this one, some 35,000 years in ms, so that sums of times fit.
    pub const LONGEST_LIMIT: u64 = 1 << 50;

    /// The property that `--deadline` adds: within `limit` pips, exactly one leader serves.
    pub fn leader_in_time(limit: u64) -> Self {
        Self {
            name: "leader-in-time",
            kind: Kind::LeaderInTime,
            limit: limit.min(Self::LONGEST_LIMIT),
        }
    }

    /// Those that any algorithm can be held to, whether or not it lists them.
    pub fn built_in() -> [Self; BUILT_IN] {
        let all: [Property<()>; BUILT_IN] = [
            Property::AT_MOST_ONE_LEADER,
            Property::ONE_LEADER_AT_END,
            Property::LARGEST_WINS,
            Property::TERMINATES,
            Property::AT_MOST_ONE_LIVE_LEADER,
            Property::STABLE_LEADER,
            Property::NO_PANIC,
        ];
        all.map(|property| property.claim)
    }
}

impl Kind {
    /// Whether the property is about a condition on the [`View`].
    pub fn has_condition(self) -> bool {
        self.is_deadline()
            || matches!(
                self,
                Self::Always | Self::AtEnd | Self::Sometimes | Self::EventuallyAlways | Self::Goal
            )
    }

    /// Whether it limits the time for which its condition may be false.
    pub fn is_deadline(self) -> bool {
        matches!(self, Self::Within | Self::LeaderInTime)
    }

    /// Whether it may ask more of a beeping node than its role: its seat, or whether it is still up
    /// once it has finished.
    pub fn tells_nodes_apart(self) -> bool {
        self.has_condition() || self.is_persistence()
    }

    /// Whether it is a built-in invariant that a network without any leader keeps trivially.
    pub fn is_about_leaders(self) -> bool {
        matches!(self, Self::AtMostOneLeader | Self::AtMostOneLiveLeader | Self::LargestWins)
    }

    /// Whether only the states in which runs end put it to the test.
    pub fn is_at_end(self) -> bool {
        matches!(self, Self::OneLeaderAtEnd | Self::AtEnd)
    }

    /// Whether it is a persistence property: one that must hold throughout every bottom component.
    pub fn is_persistence(self) -> bool {
        matches!(self, Self::StableLeader | Self::EventuallyAlways | Self::Goal)
    }

    /// Whether one state can break it.
    pub fn is_safety(self) -> bool {
        !self.is_persistence()
            && !self.is_deadline()
            && !matches!(self, Self::Terminates | Self::Sometimes)
    }

    /// Whether the set of reachable states decides it, without the moves between them.
    pub fn is_reachability(self) -> bool {
        self == Self::Sometimes || self.is_safety() && !self.is_at_end()
    }
}

/// A set of an algorithm's properties: bit i stands for the i-th.
pub(crate) type Mask = u32;

/// The most properties that an algorithm may have.
pub(crate) const MAX_PROPERTIES: usize = 16;

/// The same, with the built-in ones that it does not list, and `leader-in-time`.
pub(crate) const MAX_CLAIMS: usize = MAX_PROPERTIES + BUILT_IN + 1;

/// The numbers of the properties in a set.
#[inline]
pub(crate) fn members(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        first
    })
}

/// The set of those `claims` that are of one `kind`.
pub(crate) fn mask_of(claims: &[Claim], kind: Kind) -> Mask {
    mask_where(claims, |own| own == kind)
}

/// The set of those `claims` whose kind is `wanted`.
pub(crate) fn mask_where(claims: &[Claim], wanted: impl Fn(Kind) -> bool) -> Mask {
    claims.iter().enumerate().filter(|(_, claim)| wanted(claim.kind)).map(|(i, _)| 1 << i).sum()
}
