//! A model that elects nobody and uses all that an actor can: several messages to a link, coins
//! after coins, and timers. Its state records the order in which it handled them.

use crate::{About, Algorithm, Channels, Election, Role, Seat, Side, Topology};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::time::Duration;

const TOPOLOGIES: [Topology; 3] = [Topology::OneWayRing, Topology::TwoWayRing, Topology::Complete];

struct Exerciser<const TOPOLOGY: usize, const FIFO: bool>(Seat);

pub fn algorithms() -> [Algorithm; 4] {
    [
        Algorithm::of::<Exerciser<0, true>>(),
        Algorithm::of::<Exerciser<1, true>>(),
        Algorithm::of::<Exerciser<2, true>>(),
        Algorithm::of::<Exerciser<1, false>>(),
    ]
}

#[derive(Clone, Debug, Hash, PartialEq)]
struct State {
    digest: u16,
    turns: u8,
}

impl<const TOPOLOGY: usize, const FIFO: bool> Exerciser<TOPOLOGY, FIFO> {
    fn react(&self, state: &mut State, input: u16, o: &mut Out<Self>) {
        state.digest = state.digest.wrapping_mul(31).wrapping_add(input) % 1009;
        let Some(turns) = state.turns.checked_sub(1) else { return };
        state.turns = turns;
        let neighbours = match Self::TOPOLOGY {
            Topology::OneWayRing => vec![self.0.neighbour(Side::Right)],
            Topology::TwoWayRing => {
                [Side::Left, Side::Right].map(|side| self.0.neighbour(side)).into()
            }
            Topology::Complete | Topology::Graph => self.0.peers().collect(),
        };
        let sends = usize::from(state.digest % 4);
        for (to, nth) in neighbours.iter().cycle().skip(turns.into()).take(sends).zip(1..) {
            o.send(*to, state.digest * nth % 7);
        }
        let wait = Duration::from_millis(u64::from(state.digest % 3) + 1);
        match state.digest % 7 {
            0 | 1 => o.choose_random("", vec![1, 2, 3]),
            2 | 3 => o.set_timer(turns % 2, wait..wait),
            4 => o.cancel_timer(0),
            _ => {}
        }
    }
}

impl<const TOPOLOGY: usize, const FIFO: bool> Actor for Exerciser<TOPOLOGY, FIFO> {
    type Msg = u16;
    type State = State;
    type Timer = u8;
    type Random = u16;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let mut state = State { digest: self.0.identity() as u16, turns: 6 };
        self.react(&mut state, 0, o);
        state
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, from: Id, message: u16, o: &mut Out<Self>) {
        self.react(state.to_mut(), message + 8 * usize::from(from) as u16, o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &u8, o: &mut Out<Self>) {
        self.react(state.to_mut(), u16::from(*timer), o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, option: &u16, o: &mut Out<Self>) {
        self.react(state.to_mut(), *option, o);
    }
}

impl<const TOPOLOGY: usize, const FIFO: bool> Election for Exerciser<TOPOLOGY, FIFO> {
    type Params = ();
    const ABOUT: About = About::new("exerciser", "");
    const TOPOLOGY: Topology = TOPOLOGIES[TOPOLOGY];

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    /// Roles come and go, so that the census is put to work.
    fn role(state: &State) -> Role {
        [Role::Leader, Role::Subordinate, Role::Subordinate, Role::Undecided]
            [usize::from(state.digest % 4)]
    }

    fn finished(_: &State) -> bool {
        false
    }

    fn channels(_: &()) -> Channels {
        if FIFO { Channels::Fifo } else { Channels::Unordered }
    }
}
