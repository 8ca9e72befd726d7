//! Code that was not written for hustings: a sans-IO state machine, adapted into an [`Election`].
//!
//! Such a machine can be neither copied nor compared. So a search keeps one history of inputs for
//! each of its states, and builds the object again by replaying that. Two histories are one state if
//! they lead to the same key, which `keys` tests. A simulation keeps the object itself.
//!
//! [`Election`]: crate::Election

mod adapter;
mod history;
mod keys;
mod live;
mod object;
mod opaque;
#[cfg(test)]
mod tests;

pub use adapter::Observed;
pub(crate) use adapter::{Adapter, Setup};
pub use opaque::Opaque;

use crate::protocol::{About, Channels, Params, Property, Role, Seat, Synchrony};
use object::{Effect, Effects};
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Range;
use std::time::Duration;

/// A value that can be printed, compared and hashed. Every such type has this trait.
pub trait Key: Debug + Eq + Hash + Send + Sync + 'static {}

impl<T: Debug + Eq + Hash + Send + Sync + 'static> Key for T {}

/// A sans-IO state machine: one node of a protocol, which does no input or output and reads no
/// clock. It is given messages and ticks, and says through an [`Io`] what to send and save.
///
/// Implement this for a thin wrapper of a library's node, and pass it to
/// [`Algorithm::machine`](crate::Algorithm::machine). The machine needs no `Clone`, `Eq` or `Hash`,
/// but it must be deterministic: the same inputs in the same order always do the same.
///
/// Every node can send to every other, and nodes are known by their seats, from 0.
///
/// ```
/// use hustings::{About, Algorithm, Io, Key, Machine, Observed, Property, Role, Seat};
/// use std::time::Duration;
///
/// /// Claims the lead after three ticks, unless it has heard a claim by then.
/// struct Claimant {
///     seat: Seat,
///     ticks: u8,
///     role: Role,
/// }
///
/// impl Machine for Claimant {
///     type Params = ();
///     type Msg = &'static str;
///     type Storage = ();
///     type Facts = ();
///     const ABOUT: About = About::new("claimant", "the first to time out leads");
///
///     fn boot(_: &(), seat: Seat, _: Option<&()>, _: &mut Io<Self>) -> Self {
///         Self { seat, ticks: 0, role: Role::Undecided }
///     }
///
///     fn receive(&mut self, _from: usize, _: &'static str, _: &mut Io<Self>) {
///         if self.role == Role::Undecided {
///             self.role = Role::Subordinate;
///         }
///     }
///
///     fn tick(&mut self, io: &mut Io<Self>) {
///         self.ticks = 3.min(self.ticks + 1);
///         if self.ticks == 3 && self.role == Role::Undecided {
///             self.role = Role::Leader;
///             self.seat.peers().for_each(|peer| io.send(peer.into(), "mine"));
///         }
///     }
///
///     fn tick_period(_: &()) -> Duration {
///         Duration::from_millis(10)
///     }
///
///     fn role(&self) -> Role {
///         self.role
///     }
///
///     fn facts(&self) {}
///
///     fn key(&self) -> Option<impl Key> {
///         Some(self.ticks)
///     }
///
///     fn properties(_: &()) -> Vec<Property<Observed<()>>> {
///         vec![Property::AT_MOST_ONE_LEADER]
///     }
/// }
///
/// let verdicts = Algorithm::machine::<Claimant>().check([2]).run()?;
/// assert_eq!(verdicts.overall(), hustings::Verdict::Violated);
/// # Ok::<(), hustings::Error>(())
/// ```
pub trait Machine: Sized + Send + 'static {
    /// What `--param` sets, or `()`.
    type Params: Params;

    /// A message. Two are taken to be equal if they print alike, so `Debug` must show all that
    /// matters, in a fixed order.
    type Msg: Clone + Debug + Send + Sync + 'static;

    /// What survives a restart. It is compared as a message is.
    type Storage: Debug + Send + Sync + 'static;

    /// What the properties read of a node beside its role, such as its term.
    type Facts: Key;

    /// The algorithm's name and description.
    const ABOUT: About;

    /// The names of the orders that a node can get from outside, under `--inputs` or `--at`.
    const INPUTS: &'static [&'static str] = &[];

    /// Starts a node. After a restart it is given what it last saved.
    fn boot(
        params: &Self::Params,
        seat: Seat,
        storage: Option<&Self::Storage>,
        io: &mut Io<Self>,
    ) -> Self;

    /// Handles a message from the node in seat `from`.
    fn receive(&mut self, from: usize, message: Self::Msg, io: &mut Io<Self>);

    /// Advances the node's clock by one [`tick_period`](Self::tick_period).
    fn tick(&mut self, io: &mut Io<Self>);

    /// Takes the number that [`Io::draw`] asked for, before any other input.
    fn drawn(&mut self, _number: u64, _io: &mut Io<Self>) {}

    /// Handles one of the [`INPUTS`](Self::INPUTS).
    fn input(&mut self, _name: &str, _io: &mut Io<Self>) {}

    /// The time between two ticks. Each node's first tick comes at any time within one period of
    /// its start, so nodes tick out of phase.
    fn tick_period(params: &Self::Params) -> Duration;

    /// What the node is now.
    fn role(&self) -> Role;

    /// What the properties read of it now.
    fn facts(&self) -> Self::Facts;

    /// All else that bears on what the node will do, such as a tuple of its fields.
    ///
    /// A search takes two nodes of one seat for the same state if their roles, facts and keys are
    /// equal, and tests that they do behave alike. Without a key, a state is the node's whole
    /// history of inputs. That assumes nothing, but has no end, so `check` then needs `--max-depth`.
    fn key(&self) -> Option<impl Key> {
        None::<()>
    }

    /// What `check` and `simulate` hold the machine to.
    fn properties(params: &Self::Params) -> Vec<Property<Observed<Self::Facts>>>;

    /// Where a search stops, as in [`Election::beyond`](crate::Election::beyond).
    fn beyond(_params: &Self::Params, _facts: &Self::Facts) -> Option<String> {
        None
    }

    /// What a node has in its storage before it first starts. A `wipe` loses that too.
    fn first_storage(_params: &Self::Params, _seat: Seat) -> Option<Self::Storage> {
        None
    }

    /// The network that the machine assumes.
    fn synchrony(_params: &Self::Params) -> Synchrony {
        Synchrony::Asynchronous
    }

    /// Whether channels keep their order.
    fn channels(_params: &Self::Params) -> Channels {
        Channels::Fifo
    }

    /// The size of a quorum, as in [`Election::quorum`](crate::Election::quorum).
    fn quorum(_params: &Self::Params, _n: usize) -> Option<usize> {
        None
    }
}

/// Takes what a [`Machine`] does, in the order in which it does it. The node may go down between
/// any two of those.
pub struct Io<M> {
    effects: Effects,
    /// Whether the input is one of a history that is being replayed, whose effects are known.
    is_replay: bool,
    machine: PhantomData<fn(M)>,
}

impl<M: Machine> Io<M> {
    fn new(is_replay: bool) -> Self {
        Self { effects: Effects::default(), is_replay, machine: PhantomData }
    }

    /// Sends a message to the node in seat `to`.
    pub fn send(&mut self, to: usize, message: M::Msg) {
        if !self.is_replay {
            self.effects.list.push(Effect::Send(to, Opaque::new(message)));
        }
    }

    /// Replaces what [`Machine::boot`] will be given after a restart.
    pub fn save(&mut self, storage: M::Storage) {
        if !self.is_replay {
            self.effects.list.push(Effect::Save(Opaque::new(storage)));
        }
    }

    /// Asks for a random number from `range`, which [`Machine::drawn`] is then given. `check` tries
    /// every number, and `simulate` draws one uniformly.
    ///
    /// # Panics
    ///
    /// If the range is empty, or the machine has already asked for a number in this call.
    pub fn draw(&mut self, range: Range<u64>) {
        assert!(!range.is_empty(), "there is nothing to draw from in {range:?}");
        let earlier = self.effects.draw.replace(range);
        assert!(earlier.is_none(), "Io::draw is called twice; ask for the second number in drawn");
    }
}
