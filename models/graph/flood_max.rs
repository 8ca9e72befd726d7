//! FloodMax, in the form in which it is usually taught, as in Lynch's "Distributed algorithms". The
//! book was not at hand.
//!
//! Assumes a connected graph with distinct identities, whose diameter every node knows. In each of
//! that many rounds a node sends all its neighbours the largest identity that it has seen. The
//! textbook's rounds are synchronous. Here a round ends once every neighbour's message of that round
//! has come, which sends the same messages under any delays.

use super::super::parts::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Given, Graph, Identity, Parameter, Params};
use hustings::{Property, Role, Seat, Topology};
use std::borrow::Cow;
use std::fmt;

/// One node of `flood-max`.
pub struct FloodMax {
    seat: Seat,
    graph: Graph,
    rounds: u32,
}

/// The parameters of `flood-max`.
pub struct Settings {
    rounds: Option<u32>,
}

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[Parameter::new(
        "diameter",
        "exact",
        "the diameter that nodes assume: exact, or a number",
    )];

    fn read(given: &Given) -> Result<Self, String> {
        let text: String = given.get("diameter")?;
        if text.trim().eq_ignore_ascii_case("exact") {
            return Ok(Self { rounds: None });
        }
        let refusal = |_| format!("--param diameter={text}: give exact, or a whole number");
        given.get("diameter").map(|rounds| Self { rounds: Some(rounds) }).map_err(refusal)
    }
}

/// What the neighbours have sent in one round.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Heard {
    count: u32,
    largest: Identity,
}

/// A node's progress.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It waits for the messages of a round.
    Flooding {
        /// The rounds that are over.
        round: u32,
        /// The largest identity seen in those.
        largest: Identity,
        /// This round and the next, by their parity: no neighbour can be further ahead.
        heard: [Heard; 2],
    },
    /// It has stopped.
    Stopped(Role),
}

/// The largest identity that the sender has seen, written as in `<3, even round>`.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Max {
    identity: Identity,
    is_odd_round: bool,
}

impl fmt::Debug for Max {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{}, {} round>", self.identity, if self.is_odd_round { "odd" } else { "even" })
    }
}

impl Encoded for Max {
    const KINDS: u32 = 2;

    fn fields(&self, widths: Widths) -> u64 {
        widths.identity(self.identity)
    }
}

impl FloodMax {
    /// Begins a round, and ends it at once if all its messages came early.
    fn begin(
        &self,
        id: Id,
        round: u32,
        largest: Identity,
        heard: [Heard; 2],
        o: &mut Out<Self>,
    ) -> State {
        if round == self.rounds || self.seat.n() == 1 {
            let wins = largest == self.seat.identity();
            return State::Stopped(if wins { Role::Leader } else { Role::Subordinate });
        }
        let msg = Max { identity: largest, is_odd_round: round % 2 == 1 };
        self.graph.neighbours(id).for_each(|to| o.send(to, msg));
        self.wait(id, round, largest, heard, o)
    }

    fn wait(
        &self,
        id: Id,
        round: u32,
        largest: Identity,
        mut heard: [Heard; 2],
        o: &mut Out<Self>,
    ) -> State {
        let now = &mut heard[round as usize % 2];
        if (now.count as usize) < self.graph.neighbours(id).len() {
            return State::Flooding { round, largest, heard };
        }
        let largest = largest.max(std::mem::take(now).largest);
        self.begin(id, round + 1, largest, heard, o)
    }
}

impl Actor for FloodMax {
    type Msg = Max;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        self.begin(id, 0, self.seat.identity(), Default::default(), o)
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, _: Id, msg: Max, o: &mut Out<Self>) {
        let State::Flooding { round, largest, mut heard } = **state else { return };
        let slot = &mut heard[usize::from(msg.is_odd_round)];
        *slot = Heard { count: slot.count + 1, largest: slot.largest.max(msg.identity) };
        *state.to_mut() = self.wait(id, round, largest, heard, o);
    }
}

impl Election for FloodMax {
    type Params = Settings;
    const ABOUT: About =
        About::new("flood-max", "flood the largest identity for as many rounds as the diameter")
            .source("the textbooks")
            .assumes("nodes know the diameter");
    const TOPOLOGY: Topology = Topology::Graph;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| {
            msg.bits(Widths::of(node.seat))
        })];

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self::on_graph(settings, seat, &Graph::complete(seat.n()))
    }

    fn on_graph(settings: &Settings, seat: Seat, graph: &Graph) -> Self {
        let rounds = settings.rounds.unwrap_or_else(|| graph.diameter());
        Self { seat, graph: graph.clone(), rounds }
    }

    fn role(state: &State) -> Role {
        if let State::Stopped(role) = *state { role } else { Role::Undecided }
    }

    fn properties() -> Vec<Property<State>> {
        Property::extrema_finding()
    }
}
