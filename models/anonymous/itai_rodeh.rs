//! Itai and Rodeh, "Symmetry breaking in distributed networks" (1990), the asynchronous algorithm,
//! as Fokkink and Pang state it: Chang-Roberts on identities drawn at random. A token that comes
//! home has made n hops. If it met its own identity on the way, its owner draws again, in a new
//! round; a later round beats any identity.
//!
//! Assumes a one-way ring whose nodes know n; channels need not be FIFO. A token that comes home to
//! a passive node is dropped. The announcement is an addition. Round numbers are unbounded, so a
//! search stops after the round that `rounds` names.

use super::super::parts::announcement::{Msg, Outcome, State};
use super::super::parts::bits::{self, Encoded, Widths};
use super::super::parts::lottery::{self, Lottery, Node};
use super::super::parts::settings::Count;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{
    About, Channels, Cost, Draw, Election, Given, Identity, Parameter, Params, Property,
};
use hustings::{Role, Seat, Side, Topology, Weight};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

/// One node of `itai-rodeh`.
pub type ItaiRodeh = Drawing<true>;

/// One node of a ring that does or does not number its rounds.
pub struct Drawing<const NUMBERED: bool> {
    pub(super) seat: Seat,
    pub(super) pool: Draw,
    /// The last round that a search follows.
    pub(super) last_round: Option<u32>,
}

/// What an active node competes with. The greater claim wins.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Claim {
    round: Option<u32>,
    /// It is 0 until it has been drawn.
    identity: Identity,
}

/// A claim on its way round.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Token {
    claim: Claim,
    hop: u32,
    /// Whether it has met an active node with the same claim.
    clashed: bool,
}

impl Encoded for Token {
    const KINDS: u32 = 1;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        let round = self.claim.round.map_or(0, |round| bits::width(round + 1));
        round + widths.identity(self.claim.identity) + widths.count(self.hop) + 1
    }
}

type Progress = State<Node<Claim>>;

impl<const NUMBERED: bool> Drawing<NUMBERED> {
    fn new_round(&self, round: Option<u32>, o: &mut Out<Self>) -> Node<Claim> {
        self.pool.toss(o);
        Node::Active(Claim { round, identity: 0 })
    }

    fn pass_on(&self, token: Token, o: &mut Out<Self>) {
        o.send(self.seat.neighbour(Side::Right), Msg::Token(Token { hop: token.hop + 1, ..token }));
    }

    #[inline]
    fn receive(&self, node: &mut Node<Claim>, token: Token, o: &mut Out<Self>) -> Outcome {
        let is_home = token.hop as usize == self.seat.n();
        match *node {
            Node::Passive if is_home => {}
            Node::Passive => self.pass_on(token, o),
            Node::Active(_) if is_home && !token.clashed => return Outcome::Won,
            Node::Active(own) if is_home => *node = self.new_round(own.round.map(|r| r + 1), o),
            Node::Active(own) => match token.claim.cmp(&own) {
                Ordering::Less => {}
                Ordering::Equal => self.pass_on(Token { clashed: true, ..token }, o),
                Ordering::Greater => {
                    *node = Node::Passive;
                    self.pass_on(token, o);
                }
            },
        }
        Outcome::Open
    }
}

impl<const NUMBERED: bool> Actor for Drawing<NUMBERED> {
    type Msg = Msg<Token>;
    type State = Progress;
    type Timer = ();
    type Random = Draw;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Progress {
        State::Electing(self.new_round(NUMBERED.then_some(1), o))
    }

    fn on_random(&self, _: Id, state: &mut Cow<Progress>, part: &Draw, o: &mut Out<Self>) {
        if let State::Electing(Node::Active(claim)) = state.to_mut()
            && let Some(identity) = lottery::settle(*part, o)
        {
            claim.identity = identity;
            self.pass_on(Token { claim: *claim, hop: 0, clashed: false }, o);
        }
    }

    #[inline]
    fn on_msg(&self, _: Id, state: &mut Cow<Progress>, _: Id, msg: Msg<Token>, o: &mut Out<Self>) {
        let onward = self.seat.neighbour(Side::Right);
        state.to_mut().receive(msg, onward, o, |node, token, o| self.receive(node, token, o));
    }
}

/// The parameters `identities`, `channels` and `rounds`.
pub struct Settings(Lottery, u32);

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[
        Lottery::identities("n"),
        Lottery::channels("unordered"),
        Parameter::new("rounds", "3", "the last round that check and exact explore; at least 1"),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        Ok(Self(Lottery::read(given)?, given.get::<Count>("rounds")?.0))
    }
}

impl Election for ItaiRodeh {
    type Params = Settings;
    const ABOUT: About =
        About::new("itai-rodeh", "Chang-Roberts on random identities, repeated after a tie")
            .source("Itai and Rodeh (1990), the asynchronous algorithm")
            .assumes("nodes know n");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = true;
    const ROTATABLE: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| {
            msg.bits(lottery::widths(node.pool, node.seat))
        })];

    fn new(Settings(lottery, rounds): &Settings, seat: Seat) -> Self {
        Self { seat, pool: lottery.pool(seat), last_round: Some(*rounds) }
    }

    fn role(state: &Progress) -> Role {
        state.role()
    }

    fn finished(state: &Progress) -> bool {
        state.has_stopped()
    }

    fn properties() -> Vec<Property<Progress>> {
        lottery::properties()
    }

    fn weight(&self, _: &Progress, part: &Draw) -> Weight {
        part.weight()
    }

    fn channels(settings: &Settings) -> Channels {
        settings.0.channels
    }

    fn beyond(&self, state: &Progress) -> Option<String> {
        let State::Electing(Node::Active(claim)) = state else { return None };
        self.last_round.filter(|&last| claim.round > Some(last)).map(|last| format!("round {last}"))
    }
}

impl fmt::Debug for Claim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.identity {
            0 => write!(f, "drawing")?,
            identity => write!(f, "{identity}")?,
        }
        self.round.map_or(Ok(()), |round| write!(f, " in round {round}"))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let clashed = if self.clashed { ", clashed" } else { "" };
        write!(f, "{:?}, hop {}{clashed}", self.claim, self.hop)
    }
}
