//! Nodes, network and faults as one transition system.
//!
//! The reference systems are plain `stateright::Model`s, and the oracle for everything faster. The
//! packed systems have the same moves and states, in a few words each.

mod action;
pub(crate) mod packed;
mod reference;
mod space;

pub(crate) use crate::protocol::MAX_TRACED_NODES;
pub(crate) use action::{Action, BeepMove, Origin, Panic, Sent};
pub(crate) use reference::{ActorSystem, BeepSystem, ReferenceNode, TimedSystem};
pub(crate) use space::{Edge, Label, Plain, Space, Stop};

use crate::network::{Cause, Delay, Scenario};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Claim, Family, MAX_CLAIMS, Mask, Observation, Role, Rules, mask_where};
use stateright::Model;
use std::fmt::Debug;
use std::hash::Hash;

/// The reference system of either family, in which beeping nodes keep their odds.
pub(crate) enum Reference {
    Actors(ActorSystem),
    Timed(TimedSystem),
    Beeps(BeepSystem),
}

impl Reference {
    /// It keeps time for the deadlines among the `wanted` properties.
    pub fn new(rules: &Rules, scenario: &Scenario, wanted: Mask) -> Result<Self, Cause> {
        Ok(match &rules.family {
            Family::Actors(actors) => {
                let system = ActorSystem::new(actors, &rules.claims, scenario);
                match scenario.links.delay.map(Delay::bounds) {
                    Some(_) => Self::Timed(TimedSystem::new(system, wanted)),
                    None => Self::Actors(system),
                }
            }
            Family::Beepers(beepers) => {
                let beeper = rules.sized(beepers, scenario.n)?;
                Self::Beeps(BeepSystem::new(beeper, beepers.medium, &rules.claims, scenario, true))
            }
        })
    }
}

/// One node of a state, for people to read.
pub(crate) struct View {
    pub role: Role,
    pub state: String,
    /// Its coin, its timers, and the messages on their way to it.
    pub pending: Vec<String>,
}

/// A reference system: a `stateright::Model` with one initial state, which can explain itself.
pub(crate) trait System:
    Model<
        State: Clone + Debug + Eq + Hash + Send + Sync,
        Action: Clone + Debug + PartialEq + Send + Sync,
    > + Clone
    + Send
    + Sync
    + 'static
{
    fn start(&self) -> Self::State {
        self.init_states().remove(0)
    }

    fn moves(&self, state: &Self::State) -> Vec<Self::Action> {
        let mut moves = Vec::new();
        self.actions(state, &mut moves);
        moves
    }

    /// The moves that are worth offering to a person.
    fn choices(&self, state: &Self::State) -> Vec<Self::Action> {
        self.moves(state)
    }

    /// What kind of edge a move is.
    fn label(&self, state: &Self::State, step: &Self::Action) -> Label;

    /// Whether two moves are outcomes of one coin, so that no scheduler chooses between them.
    fn is_one_choice(a: &Self::Action, b: &Self::Action) -> bool;

    /// See [`Space::is_disturbance`].
    fn is_disturbance(_step: &Self::Action) -> bool {
        false
    }

    /// What a state shows of every property.
    fn judge(&self, state: &Self::State) -> Observation;

    fn claims(&self) -> &[Claim];

    /// The safety properties that a state breaks, and the deadlines that it has missed.
    fn broken(&self, state: &Self::State) -> Mask {
        self.judge(state).flagged
            & mask_where(self.claims(), |kind| kind.is_safety() || kind.is_deadline())
    }

    /// See [`Space::leader`].
    fn leader(&self, _state: &Self::State) -> Option<u32> {
        None
    }

    /// The most messages that wait in one channel.
    fn longest_channel(&self, _state: &Self::State) -> usize {
        0
    }

    /// The same state, once no fault is left to come.
    fn without_faults(&self, state: Self::State) -> Self::State;

    /// The first node of a state that a panic has halted.
    fn panic(&self, state: &Self::State) -> Option<Panic>;

    /// How the model misbehaved on the way to this state, which then has no moves.
    fn breach(&self, state: &Self::State) -> Option<Misconduct>;

    /// The search boundary that a node of this state lies beyond.
    fn boundary(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// A move by name.
    fn name(&self, state: &Self::State, step: &Self::Action) -> Action;

    /// The moves that may go by a name. Values that print alike share one.
    fn named(&self, state: &Self::State, action: &Action) -> Vec<Self::Action>;

    /// The messages sent by a move, or for `None` by the nodes as they start.
    fn sends(&self, _step: Option<(&Self::State, &Self::Action)>) -> Vec<Sent> {
        Vec::new()
    }

    /// The last value that a move saves.
    fn saved(&self, _state: &Self::State, _step: &Self::Action) -> Option<String> {
        None
    }

    /// The pip at which a state was reached, where there are clocks.
    fn time(&self, _state: &Self::State) -> Option<u64> {
        None
    }

    /// The moves that can be made at a pip, which only a system with clocks reads.
    fn moves_at(&self, state: &Self::State, _pip: Option<u64>) -> Vec<Self::Action> {
        self.moves(state)
    }

    /// Those of them that may go by a name.
    fn named_at(
        &self,
        state: &Self::State,
        action: &Action,
        _pip: Option<u64>,
    ) -> Vec<Self::Action> {
        self.named(state, action)
    }

    fn roles(&self, state: &Self::State) -> Vec<Role>;

    /// The seats that serve the others, and take no part in the election.
    fn services(&self, _state: &Self::State) -> Vec<u32> {
        Vec::new()
    }

    fn views(&self, state: &Self::State) -> Vec<View>;
}

/// A wrapper of a reference system that shows its safety properties to stateright.
pub(crate) trait Judged: Model {
    fn broken(&self, state: &Self::State) -> Mask;

    /// The algorithm's property of this number. stateright takes a plain function, which can
    /// capture nothing, so there is one for each number.
    fn invariant(property: usize, name: &'static str) -> stateright::Property<Self> {
        macro_rules! each {
            ($($number:literal)*) => {
                [$(|model, state| model.broken(state) >> $number & 1 == 0),*]
            };
        }
        let holds: [fn(&Self, &Self::State) -> bool; MAX_CLAIMS] =
            each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
        stateright::Property::always(name, holds[property])
    }
}
