//! Wrong variants of the algorithms, which the checker must catch. `proofs/Tie/Main.lean` makes three
//! of the same mistakes.

use crate::models::beeping::beep_ring::{self, BeepRing};
use crate::models::parts::round::Round;
use crate::models::practical::raft::{self, Raft, Saved};
use crate::models::ring::algorithm_d::{AlgorithmD, Msg, State};
use crate::{About, Act, Beeping, Chance, Control, Election, Luck, Medium, Role, Seat, Topology};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::fmt;

/// Algorithm D, but a stage-2 message that comes early is not held back.
pub struct Impatient<const DROPS: bool>(AlgorithmD);

/// It drops the message.
pub type DropsEarly = Impatient<true>;

/// It handles the message at once, with MAX still unset.
pub type HandlesEarly = Impatient<false>;

impl<const DROPS: bool> Actor for Impatient<DROPS> {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, storage: &Option<()>, o: &mut Out<Self>) -> State {
        let mut sent = Out::new();
        let state = self.0.on_start(id, storage, &mut sent);
        o.append(&mut sent);
        state
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let mut sent = Out::new();
        match (&**state, msg) {
            (State::Greeting { .. }, Msg::Elect(_)) if DROPS => {}
            // Fig. 2 keeps a winner in stage 2, which shows only where the wrong node can win.
            (State::Greeting { .. } | State::Elected, Msg::Elect(_)) if !DROPS => {
                let mut unset = Cow::Owned(State::Electing { max: 0 });
                self.0.on_msg(id, &mut unset, src, msg, &mut sent);
                if *unset == State::Elected {
                    *state = unset;
                }
            }
            _ => self.0.on_msg(id, state, src, msg, &mut sent),
        }
        o.append(&mut sent);
    }
}

impl<const DROPS: bool> Election for Impatient<DROPS> {
    type Params = ();
    const ABOUT: About = About::new("impatient", "Algorithm D without holding back");
    const TOPOLOGY: Topology = AlgorithmD::TOPOLOGY;
    const ROTATABLE: bool = true;
    const REVERSIBLE: bool = true;

    fn new(params: &(), seat: Seat) -> Self {
        Self(AlgorithmD::new(params, seat))
    }

    fn role(state: &State) -> Role {
        AlgorithmD::role(state)
    }

    fn finished(state: &State) -> bool {
        AlgorithmD::finished(state)
    }
}

/// The two-step round, but a node hears nothing while it beeps. It is its own control.
#[derive(Clone, Eq, Hash, PartialEq)]
pub struct DeafWhileBeeping(Round);

impl fmt::Debug for DeafWhileBeeping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Control for DeafWhileBeeping {
    fn act(&self) -> Act {
        self.0.act()
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        Self(self.0.next(beeped, heard && !beeped))
    }

    fn role(&self) -> Role {
        self.0.role()
    }
}

impl Beeping for DeafWhileBeeping {
    type Params = ();
    type State = Self;
    type Odds = ();
    const ABOUT: About = About::new("deaf-while-beeping", "a round whose candidates hear nothing");
    const MEDIUM: Medium = Medium::Complete;

    fn new(_: &(), _: u64) -> Self {
        Self(Round::Standing)
    }

    fn start(&self) -> Self {
        self.clone()
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Self, _: &()) -> Chance {
        Chance::ratio(1, 2)
    }
}

/// Table 2's control, which with `KEEPS` reads a phase's last relay as the next phase's first signal.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Relaying<const KEEPS: bool>(beep_ring::State);

impl<const KEEPS: bool> Control for Relaying<KEEPS> {
    fn act(&self) -> Act {
        self.0.act()
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        Self(match self.0.next(beeped, heard) {
            beep_ring::State::Listening { step: 0, .. } if KEEPS && heard => {
                beep_ring::State::Announcing(Role::Subordinate)
            }
            next => next,
        })
    }

    fn role(&self) -> Role {
        self.0.role()
    }
}

/// Table 2, in which nodes believe that the ring has `n + ERROR` nodes.
pub struct WrongRing<const ERROR: i64, const KEEPS: bool>(BeepRing);

impl<const ERROR: i64, const KEEPS: bool> Beeping for WrongRing<ERROR, KEEPS> {
    type Params = ();
    type State = Relaying<KEEPS>;
    type Odds = ();
    const ABOUT: About = About::new("wrong-ring", "Table 2 with a mistake");
    const MEDIUM: Medium = Medium::Ring;

    fn new(_: &(), n: u64) -> Self {
        Self(BeepRing::new(&(), n.saturating_add_signed(ERROR).max(1)))
    }

    fn start(&self) -> Self::State {
        Relaying(self.0.start())
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, state: &Self::State, _: &()) -> Chance {
        self.0.chance(&state.0, &())
    }
}

/// Raft, but a restart loses the vote.
pub struct ForgetfulRaft(Raft);

impl Actor for ForgetfulRaft {
    type Msg = raft::Msg;
    type State = raft::State;
    type Timer = raft::Timer;
    type Random = ();
    type Storage = Saved;

    fn on_start(&self, id: Id, saved: &Option<Saved>, o: &mut Out<Self>) -> raft::State {
        let mut done = Out::new();
        let state = self.0.on_start(id, &saved.map(|kept| Saved { vote: None, ..kept }), &mut done);
        o.append(&mut done);
        state
    }

    fn on_timeout(
        &self,
        id: Id,
        state: &mut Cow<raft::State>,
        timer: &raft::Timer,
        o: &mut Out<Self>,
    ) {
        let mut done = Out::new();
        self.0.on_timeout(id, state, timer, &mut done);
        o.append(&mut done);
    }

    fn on_msg(
        &self,
        id: Id,
        state: &mut Cow<raft::State>,
        src: Id,
        msg: raft::Msg,
        o: &mut Out<Self>,
    ) {
        let mut done = Out::new();
        self.0.on_msg(id, state, src, msg, &mut done);
        o.append(&mut done);
    }
}

impl Election for ForgetfulRaft {
    type Params = raft::Settings;
    const ABOUT: About = About::new("forgetful-raft", "Raft that forgets its vote");
    const TOPOLOGY: Topology = Raft::TOPOLOGY;
    const ANONYMOUS: bool = true;

    fn new(settings: &raft::Settings, seat: Seat) -> Self {
        Self(Raft::new(settings, seat))
    }

    fn role(state: &raft::State) -> Role {
        Raft::role(state)
    }
}
