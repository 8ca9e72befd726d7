//! The actor that the deterministic ring elections share. It wakes a node and announces the winner,
//! which leaves each algorithm's file with its pseudocode alone.
//!
//! A node that a message wakes joins the election before it handles that message.

use super::announcement::{Msg, Outcome, State};
use super::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Identity, Property, Role, Seat, Side, Topology};
use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

/// What a node keeps and does until the winner is known. On a two-way ring it must treat both sides
/// alike.
pub trait Contestant: Clone + Debug + Eq + Hash + Send + Sync + 'static {
    type Token: Clone + Debug + Encoded + Hash + Ord + Send + Sync;
    const ABOUT: About;
    const TOPOLOGY: Topology;
    /// Whether the winner is the node that started with the largest identity.
    const LARGEST_WINS: bool;

    fn start(ring: &mut Ring<Self>) -> Self;

    fn receive(&mut self, from: Side, token: Self::Token, ring: &mut Ring<Self>) -> Outcome;
}

/// What a [`Contestant`] sees of its ring: neither its seat nor the size.
pub struct Ring<'a, C: Contestant> {
    seat: &'a Seat,
    out: &'a mut Out<Contest<C>>,
}

impl<C: Contestant> Ring<'_, C> {
    pub fn own_identity(&self) -> Identity {
        self.seat.identity()
    }

    #[inline]
    pub fn send(&mut self, to: Side, token: C::Token) {
        self.out.send(self.seat.neighbour(to), Msg::Token(token));
    }

    pub fn send_both_ways(&mut self, token: C::Token) {
        self.send(Side::Left, token.clone());
        self.send(Side::Right, token);
    }
}

/// One node of a ring of contestants.
pub struct Contest<C>(Seat, PhantomData<C>);

impl<C: Contestant> Contest<C> {
    fn join(&self, out: &mut Out<Self>) -> State<C> {
        State::Electing(C::start(&mut Ring { seat: &self.0, out }))
    }
}

impl<C: Contestant> Actor for Contest<C> {
    type Msg = Msg<C::Token>;
    type State = State<C>;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State<C> {
        if self.0.is_initiator() { self.join(o) } else { State::Asleep }
    }

    #[inline]
    fn on_msg(&self, _: Id, state: &mut Cow<State<C>>, src: Id, msg: Self::Msg, o: &mut Out<Self>) {
        let (state, seat) = (state.to_mut(), &self.0);
        if matches!(state, State::Asleep) {
            *state = self.join(o);
        }
        let from = if C::TOPOLOGY == Topology::OneWayRing { Side::Left } else { seat.side_of(src) };
        state.receive(msg, seat.neighbour(from.opposite()), o, |node, token, out| {
            node.receive(from, token, &mut Ring { seat, out })
        });
    }
}

impl<C: Contestant> Election for Contest<C> {
    type Params = ();
    const ABOUT: About = C::ABOUT;
    const TOPOLOGY: Topology = C::TOPOLOGY;
    const ROTATABLE: bool = true;
    const REVERSIBLE: bool = matches!(C::TOPOLOGY, Topology::TwoWayRing);
    const WAKES: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| msg.bits(Widths::of(node.0)))];

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat, PhantomData)
    }

    fn role(state: &State<C>) -> Role {
        state.role()
    }

    fn finished(state: &State<C>) -> bool {
        state.has_stopped()
    }

    fn properties() -> Vec<Property<State<C>>> {
        if C::LARGEST_WINS { Property::extrema_finding() } else { Property::standard() }
    }
}
