//! The synchronous election of Itai and Rodeh (1990) as PRISM's benchmark suite has it, under the
//! name `leader_sync`. In each round every node draws a number from 1 to k, and all the numbers go
//! round the ring. The node with the largest that nobody else drew wins; with none, all draw again.
//!
//! Assumes a one-way ring whose nodes know n. FIFO channels keep the rounds apart, so no clock is
//! needed. In PRISM's model a counter outside the ring decides whether a round has a winner; here
//! each node tells from the numbers that it has seen. A round is n − 1 message delays and n(n − 1)
//! messages.

use super::super::parts::bits::{self, Encoded};
use super::super::parts::lottery;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{
    About, Cost, Draw, Election, Given, Identity, Parameter, Params, Role, Seat, Side, Topology,
    Weight,
};
use std::borrow::Cow;

/// One node of `leader-sync`.
pub struct LeaderSync {
    seat: Seat,
    pool: Draw,
}

/// A node's progress.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It is drawing its number.
    Drawing,
    /// It is reading the others'.
    Reading {
        /// Its own.
        own: Identity,
        /// Those so far, in rising order, and each at most twice.
        seen: Vec<Identity>,
        /// How many are still to come.
        left: usize,
    },
    /// It knows the result.
    Decided(Role),
}

impl LeaderSync {
    /// Takes in a number, its own first, and passes it on unless the next node drew it.
    fn read(&self, state: &mut State, number: Identity, o: &mut Out<Self>) {
        let State::Reading { own, seen, left } = state else { return };
        let at = seen.partition_point(|&other| other < number);
        if seen.get(at + 1) != Some(&number) {
            seen.insert(at, number);
        }
        *left -= 1;
        if *left > 0 {
            return o.send(self.seat.neighbour(Side::Right), number);
        }
        *state = match seen.chunk_by(Identity::eq).rfind(|alike| alike.len() == 1) {
            Some(winner) if winner[0] == *own => State::Decided(Role::Leader),
            Some(_) => State::Decided(Role::Subordinate),
            None => self.draw(o),
        };
    }

    fn draw(&self, o: &mut Out<Self>) -> State {
        self.pool.toss(o);
        State::Drawing
    }
}

impl Actor for LeaderSync {
    type Msg = Identity;
    type State = State;
    type Timer = ();
    type Random = Draw;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        self.draw(o)
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, part: &Draw, o: &mut Out<Self>) {
        if let Some(own) = lottery::settle(*part, o) {
            *state.to_mut() = State::Reading { own, seen: Vec::new(), left: self.seat.n() };
            self.read(state.to_mut(), own, o);
        }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, number: Identity, o: &mut Out<Self>) {
        self.read(state.to_mut(), number, o);
    }
}

/// The parameter `k`, or `None` for as many as there are nodes.
pub struct Settings(Option<Identity>);

impl Params for Settings {
    const DECLARED: &'static [Parameter] =
        &[Parameter::new("k", "n", "how many numbers to draw from: n, or a number of at least 1")];

    fn read(given: &Given) -> Result<Self, String> {
        lottery::pool_size(given, "k").map(Self)
    }
}

impl Election for LeaderSync {
    type Params = Settings;
    const ABOUT: About =
        About::new("leader-sync", "all nodes draw a number; the largest unique one wins")
            .source("Itai and Rodeh (1990), as in PRISM's benchmark suite")
            .assumes("nodes know n");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = true;
    const ROTATABLE: bool = true;
    const COSTS: &'static [Cost<Self>] = &[
        Cost::<Self>::per_toss("rounds", "how often a node draws its number", |_, _, part| {
            (part.weight() == 1).into()
        })
        .of_busiest_node(),
        Cost::<Self>::per_message("bits", bits::HELP, |node, number| {
            number.bits(lottery::widths(node.pool, node.seat))
        }),
    ];

    fn new(Settings(k): &Settings, seat: Seat) -> Self {
        Self { seat, pool: Draw::of(1..1 + k.map_or(seat.n() as u64, u64::from)) }
    }

    fn role(state: &State) -> Role {
        if let State::Decided(role) = *state { role } else { Role::Undecided }
    }

    fn weight(&self, _: &State, part: &Draw) -> Weight {
        part.weight()
    }
}
