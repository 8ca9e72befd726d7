//! Small actors, each written as one function.

use crate::{
    About, Algorithm, Channels, Election, Property, Role, Seat, Synchrony, Topology, Weight,
};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Memory {
    /// From [`BEYOND`] on, the node lies beyond the search boundary.
    pub count: u32,
    pub role: Role,
}

pub const BEYOND: u32 = 1_000_000_000;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Event {
    Start,
    Message(Id, u8),
    Timeout(u8),
    Drawn(u8),
}

pub trait Script: Send + Sync + Sized + 'static {
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = false;
    const ROTATABLE: bool = false;
    const REVERSIBLE: bool = false;
    const SYNCHRONY: Synchrony = Synchrony::Asynchronous;
    const CHANNELS: Channels = Channels::Fifo;

    fn step(seat: Seat, memory: &mut Memory, event: Event, o: &mut Out<Scripted<Self>>);

    fn properties() -> Vec<Property<Memory>> {
        Property::standard()
    }

    fn algorithm() -> Algorithm {
        Algorithm::for_search::<Scripted<Self>>()
    }
}

/// An [`Algorithm`] from a closure, and then any other items of [`Script`].
macro_rules! script {
    (|$seat:pat_param, $memory:pat_param, $event:pat_param, $o:pat_param| $body:expr $(, $item:item)*) => {{
        struct Anon;
        impl Script for Anon {
            fn step($seat: Seat, $memory: &mut Memory, $event: Event, $o: &mut Out<Scripted<Self>>) {
                $body
            }
            $($item)*
        }
        Anon::algorithm()
    }};
}
pub(super) use script;

/// The largest identity leads, and every other node is its subordinate.
pub fn decide(seat: Seat, memory: &mut Memory) {
    let is_largest = seat.identity() as usize == seat.n();
    memory.role = if is_largest { Role::Leader } else { Role::Subordinate };
}

pub struct Scripted<S>(Seat, PhantomData<S>);

impl<S: Script> Actor for Scripted<S> {
    type Msg = u8;
    type State = Memory;
    type Timer = u8;
    /// An option, and its weight.
    type Random = (u8, Weight);
    /// The count that it comes back with.
    type Storage = u32;

    fn on_start(&self, _: Id, saved: &Option<u32>, o: &mut Out<Self>) -> Memory {
        let mut memory = Memory { count: saved.unwrap_or(0), role: Role::Undecided };
        S::step(self.0, &mut memory, Event::Start, o);
        memory
    }

    fn on_msg(&self, _: Id, memory: &mut Cow<Memory>, from: Id, message: u8, o: &mut Out<Self>) {
        S::step(self.0, memory.to_mut(), Event::Message(from, message), o);
    }

    fn on_timeout(&self, _: Id, memory: &mut Cow<Memory>, timer: &u8, o: &mut Out<Self>) {
        S::step(self.0, memory.to_mut(), Event::Timeout(*timer), o);
    }

    fn on_random(&self, _: Id, memory: &mut Cow<Memory>, drawn: &(u8, Weight), o: &mut Out<Self>) {
        S::step(self.0, memory.to_mut(), Event::Drawn(drawn.0), o);
    }
}

impl<S: Script> Election for Scripted<S> {
    type Params = ();
    const ABOUT: About = About::new("scripted", "");
    const TOPOLOGY: Topology = S::TOPOLOGY;
    const ANONYMOUS: bool = S::ANONYMOUS;
    const ROTATABLE: bool = S::ROTATABLE;
    const REVERSIBLE: bool = S::REVERSIBLE;

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat, PhantomData)
    }

    fn role(memory: &Memory) -> Role {
        memory.role
    }

    fn properties() -> Vec<Property<Memory>> {
        S::properties()
    }

    fn synchrony(_: &()) -> Synchrony {
        S::SYNCHRONY
    }

    fn channels(_: &()) -> Channels {
        S::CHANNELS
    }

    fn weight(&self, _: &Memory, option: &(u8, Weight)) -> Weight {
        option.1
    }

    fn beyond(&self, memory: &Memory) -> Option<String> {
        (memory.count >= BEYOND).then(|| "round 2".to_owned())
    }
}
