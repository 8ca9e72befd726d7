//! The traits for algorithms in which anonymous nodes beep or stay silent, in lock step.

use super::{About, BeepCost, Params, Property, Role};
use std::cmp::Ordering;
use std::fmt::Debug;
use std::hash::Hash;

/// Who hears a beep.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Medium {
    /// The beeper's right-hand neighbour.
    Ring,
    /// Every node but the beeper.
    Complete,
}

/// What a node does in one step. It can hear the others even while it beeps.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Act {
    /// It stays silent.
    Listen,
    /// It beeps.
    Beep,
    /// It beeps with the probability that [`Beeping::chance`] gives.
    Toss,
}

/// The finite state machine of a beeping node. It sees neither the node's index nor its probability
/// of beeping. So nodes are anonymous, and a search in which every toss can go either way covers
/// every choice of probabilities.
pub trait Control: Clone + Debug + Eq + Hash + Send + Sync + 'static {
    /// What the node does in the coming step.
    fn act(&self) -> Act;

    /// The state after one step, given whether the node beeped and whether it heard a beep.
    fn next(&self, beeped: bool, heard: bool) -> Self;

    /// What the node has decided.
    fn role(&self) -> Role;

    /// Whether the node has stopped. It is then silent, and keeps its state for good.
    fn finished(&self) -> bool {
        self.role() != Role::Undecided
    }
}

/// A beeping election algorithm: a [`Control`], and a rule for the probability with which a node
/// beeps when it tosses a coin.
pub trait Beeping: Send + Sync + 'static {
    /// What `--param` sets, or `()`.
    type Params: Params;

    /// A node's finite state machine.
    type State: Control;

    /// What a node remembers in order to compute its probability of beeping. It may take
    /// unboundedly many values.
    type Odds: Clone + Debug + Eq + Hash + Send + Sync + 'static;

    /// The algorithm's name and description.
    const ABOUT: About;

    /// Who hears a beep.
    const MEDIUM: Medium;

    /// The model's own costs, in addition to time and beeps.
    const COSTS: &'static [BeepCost<Self>] = &[];

    /// The algorithm for `n` nodes.
    fn new(params: &Self::Params, n: u64) -> Self;

    /// The state in which every node starts, unless [`start_states`](Self::start_states) lists others.
    fn start(&self) -> Self::State;

    /// The states in which a node can start. `check` tries every combination, `simulate` draws one
    /// for each run, and `exact` gives the mean over all of them and the worst.
    fn start_states(&self) -> Vec<Self::State> {
        vec![self.start()]
    }

    /// The odds with which every node starts. A number drawn from `luck` is drawn once for the run,
    /// and shared by all nodes.
    fn first_odds(&self, luck: &mut Luck) -> Self::Odds;

    /// The probability that a toss ends in a beep.
    fn chance(&self, state: &Self::State, odds: &Self::Odds) -> Chance;

    /// The odds after a toss. A number drawn from `luck` is drawn separately for each node.
    fn adapt(
        &self,
        odds: &Self::Odds,
        _beeped: bool,
        _heard: bool,
        _luck: &mut Luck,
    ) -> Self::Odds {
        odds.clone()
    }

    /// The properties that `check` and `simulate` test. A condition can see each node's seat, so
    /// with one the engines store every node separately instead of counting equal ones, which is
    /// slower.
    fn properties() -> Vec<Property<Self::State>> {
        Property::standard()
    }

    /// Like [`properties`](Self::properties), for properties that depend on the parameters.
    fn properties_for(_params: &Self::Params) -> Vec<Property<Self::State>> {
        Self::properties()
    }

    /// Declares that, as long as nodes keep tossing, a toss in which exactly one node beeps happens
    /// with probability 1. If the odds take unboundedly many values, the verdict on `terminates`
    /// assumes this, and says so.
    fn lone_beeper_is_certain(&self) -> bool {
        false
    }
}

/// A probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chance {
    pub(crate) value: f64,
    /// The numerator and denominator, where they are known.
    pub(crate) ratio: Option<(u64, u64)>,
}

impl Chance {
    /// Exactly `numerator / denominator`, from which `exact` can give fractions.
    #[inline]
    pub fn ratio(numerator: u64, denominator: u64) -> Self {
        // Rounding must not turn an uncertain toss into a certain one, or a value above 1 into a
        // valid probability.
        let rounded = numerator as f64 / denominator as f64;
        let value = match numerator.cmp(&denominator) {
            Ordering::Less => rounded.min(1f64.next_down()),
            Ordering::Equal => rounded,
            Ordering::Greater => rounded.max(1f64.next_up()),
        };
        Self { value, ratio: Some((numerator, denominator)) }
    }

    /// A probability from 0 to 1.
    #[inline]
    pub fn real(value: f64) -> Self {
        // A short binary fraction is taken as exact; 0.3 is only near 3/10.
        const SCALE: u64 = 1 << 32;
        let scaled = value * SCALE as f64;
        Self { value, ratio: (scaled as u64 as f64 == scaled).then_some((scaled as u64, SCALE)) }
    }
}

/// Random numbers for odds that are themselves drawn at random.
pub struct Luck<'a> {
    pub(crate) source: &'a mut dyn FnMut() -> f64,
    pub(crate) drawn: bool,
}

impl Luck<'_> {
    /// A number drawn uniformly from (0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.drawn = true;
        (self.source)()
    }

    /// Runs `body` with numbers from `source`, and tells whether it drew any.
    #[inline]
    pub(crate) fn lend<T>(
        mut source: impl FnMut() -> f64,
        body: impl FnOnce(&mut Luck) -> T,
    ) -> (T, bool) {
        let mut luck = Luck { source: &mut source, drawn: false };
        (body(&mut luck), luck.drawn)
    }
}
