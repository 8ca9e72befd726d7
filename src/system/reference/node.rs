//! A user's actor as stateright's `ActorModel` runs it in the reference system.
//!
//! A message is tagged with its port, which keeps the two links of a small ring apart within one of
//! stateright's flows. Timers and coins carry their node's index: stateright hashes the nodes' sets
//! of them end to end, so that a timer of one node and the same timer of the next would give one
//! fingerprint.

use crate::network::Link;
use crate::protocol::conduct::{Breach, Misconduct};
use crate::protocol::{
    Actors, Input, Reaction, Request, Saved, Seat, Side, Status, Token, Topology, Value,
};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;

/// The user's actor in its seat.
#[derive(Clone)]
pub(crate) struct Node {
    pub seat: Seat,
    pub actors: Actors,
}

/// A port, and a message for it.
pub(super) type Routed = (u32, Token);

/// The port of a message from outside the network.
pub(super) const OUTSIDE: u32 = u32::MAX;

impl Node {
    /// The addresses from which messages come, by port.
    pub fn sources(&self) -> Vec<Id> {
        match self.seat.topology {
            Topology::OneWayRing => vec![self.on_side(Side::Left)],
            Topology::TwoWayRing => [Side::Left, Side::Right].map(|side| self.on_side(side)).into(),
            _ => self.seat.peers().chain([self.seat.id()]).collect(),
        }
    }

    /// The neighbour on a side of the ring, whatever the node itself calls that side.
    fn on_side(&self, side: Side) -> Id {
        self.seat.neighbour(if self.seat.swapped { side.opposite() } else { side })
    }

    fn is_joined_to(&self, node: u32) -> bool {
        let edge = (node.min(self.seat.index), node.max(self.seat.index));
        self.actors.graph.iter().all(|graph| graph.edges().any(|other| other == edge))
    }

    /// The channel that a message to `address` takes.
    pub fn link_to(&self, address: Id) -> Option<Link> {
        let (seat, node) = (self.seat, usize::from(address) as u32 % self.seat.n);
        let port = match seat.topology {
            Topology::Complete | Topology::Graph if address == seat.id() => seat.n - 1,
            Topology::Complete | Topology::Graph => {
                seat.peers().find(|&peer| peer == address && self.is_joined_to(node))?;
                (0..seat.index).filter(|&other| other != node).count() as u32
            }
            _ if address == self.on_side(Side::Right) => 0,
            Topology::TwoWayRing if address == self.on_side(Side::Left) => 1,
            _ => return None,
        };
        Some(Link { node, port })
    }

    /// What a handler does, and the channel of each message that it sends.
    pub fn call(&self, call: &Request) -> Result<(Reaction, Vec<Link>), Misconduct> {
        let blame = |breach| call.blame(self.seat, breach);
        let reaction = self.actors.react(self.seat, call).map_err(blame)?;
        let link = |&(to, _): &(Id, Token)| self.link_to(to).ok_or(Breach::NotANeighbour(to));
        let links = reaction.sends.iter().map(link).collect::<Result<_, _>>().map_err(blame)?;
        Ok((reaction, links))
    }

    /// The call of the handler for an input.
    pub fn request(&self, status: &Status, input: Input<Token>) -> Request {
        Request::new(&status.state, input, |port| self.sources()[port as usize])
    }

    fn react(&self, call: &Request, o: &mut Out<Self>) -> Result<Status, Misconduct> {
        let (reaction, links) = self.call(call)?;
        for (link, (_, message)) in links.into_iter().zip(reaction.sends) {
            o.send(Id::from(link.node as usize), (link.port, message));
        }
        for (timer, pips) in reaction.timers {
            let timer = (self.seat.index, timer);
            match pips {
                Some(_) => o.set_timer(timer, stateright::actor::model_timeout()),
                None => o.cancel_timer(timer),
            }
        }
        reaction.saves.into_iter().for_each(|(_, saved)| o.save(Some(saved)));
        o.choose_random(self.seat.index.to_string(), reaction.coin);
        Ok(reaction.status)
    }

    fn handle(
        &self,
        state: &mut Cow<Result<Status, Misconduct>>,
        input: Input<Token>,
        o: &mut Out<Self>,
    ) {
        if let Ok(status) = &**state {
            *state = Cow::Owned(self.react(&self.request(status, input), o));
        }
    }
}

impl Actor for Node {
    type Msg = Routed;
    /// Or how the node misbehaved.
    type State = Result<Status, Misconduct>;
    type Timer = (u32, Token);
    /// An option, and its weight.
    type Random = (Token, u64);
    /// stateright has none before the first start. After it, a node may still have saved nothing.
    type Storage = Option<Saved>;

    fn on_start(&self, _: Id, saved: &Option<Option<Saved>>, o: &mut Out<Self>) -> Self::State {
        let state = saved.as_ref().map(|_| Value::new(()));
        self.react(&Request { state, saved: saved.clone().flatten(), ..Request::first_start() }, o)
    }

    fn on_msg(
        &self,
        _: Id,
        state: &mut Cow<Self::State>,
        _: Id,
        routed: Routed,
        o: &mut Out<Self>,
    ) {
        let input = match routed {
            (OUTSIDE, message) => Input::Outside(message),
            (port, message) => Input::Message { port, message },
        };
        self.handle(state, input, o);
    }

    fn on_timeout(
        &self,
        _: Id,
        state: &mut Cow<Self::State>,
        timer: &Self::Timer,
        o: &mut Out<Self>,
    ) {
        self.handle(state, Input::Timer(timer.1.clone()), o);
    }

    fn on_random(
        &self,
        _: Id,
        state: &mut Cow<Self::State>,
        drawn: &Self::Random,
        o: &mut Out<Self>,
    ) {
        self.handle(state, Input::Coin(drawn.0.clone()), o);
    }
}
