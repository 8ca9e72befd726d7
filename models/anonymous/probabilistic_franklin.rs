//! Bakhshi, Fokkink, Pang and van de Pol, "Leader election in anonymous rings: Franklin goes
//! probabilistic" (2008). In each round an active node draws an identity and sends it both ways,
//! and stays active unless a neighbour drew a larger. A token that makes n hops met no other active
//! node. One bit, the round's parity, tells an early token from a current one.
//!
//! Assumes a two-way ring whose nodes know n; channels need not be FIFO. `round-bit=off` leaves the
//! bit out, to show why it is there. A token that comes home to a passive node is dropped. The
//! announcement is an addition.

use super::super::parts::announcement::{Msg, Outcome, State};
use super::super::parts::bits::{self, Encoded, Widths};
use super::super::parts::inbox::Inbox;
use super::super::parts::lottery::{self, Lottery, Node};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{
    About, Channels, Cost, Draw, Election, Given, Identity, Parameter, Params, Property,
};
use hustings::{Role, Seat, Side, Topology, Weight};
use std::borrow::Cow;
use std::fmt;

/// One node of `probabilistic-franklin`.
pub struct ProbabilisticFranklin {
    seat: Seat,
    pool: Draw,
    /// The bit of the first round.
    first_bit: Option<bool>,
}

/// What an active node keeps.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Candidate {
    /// It is 0 until it has been drawn.
    identity: Identity,
    bit: Option<bool>,
    inbox: Inbox<Token>,
}

/// An identity on its way to the next active node.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Token {
    identity: Identity,
    hop: u32,
    bit: Option<bool>,
}

impl Encoded for Token {
    const KINDS: u32 = 1;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        widths.identity(self.identity) + widths.count(self.hop) + u64::from(self.bit.is_some())
    }
}

type Progress = State<Node<Candidate>>;

impl ProbabilisticFranklin {
    fn pass_on(&self, to: Side, token: Token, o: &mut Out<Self>) {
        o.send(self.seat.neighbour(to), Msg::Token(Token { hop: token.hop + 1, ..token }));
    }

    /// Ends the round, if the node's identity is drawn and a token of it has come from each side.
    fn compare(&self, node: &mut Node<Candidate>, o: &mut Out<Self>) {
        let Node::Active(Candidate { identity, bit, inbox }) = node else { return };
        if *identity == 0 {
            return;
        }
        let Some((left, right)) = inbox.pair(|token| token.bit == *bit) else { return };
        if left.identity.max(right.identity) > *identity {
            inbox.drain().for_each(|(from, early)| self.pass_on(from.opposite(), early, o));
            *node = Node::Passive;
        } else {
            (*identity, *bit) = (0, bit.map(|bit| !bit));
            self.pool.toss(o);
        }
    }
}

impl Actor for ProbabilisticFranklin {
    type Msg = Msg<Token>;
    type State = Progress;
    type Timer = ();
    type Random = Draw;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Progress {
        self.pool.toss(o);
        let candidate = Candidate { identity: 0, bit: self.first_bit, inbox: Inbox::EMPTY };
        State::Electing(Node::Active(candidate))
    }

    fn on_random(&self, _: Id, state: &mut Cow<Progress>, part: &Draw, o: &mut Out<Self>) {
        if let State::Electing(node) = state.to_mut()
            && let Node::Active(candidate) = node
            && let Some(identity) = lottery::settle(*part, o)
        {
            candidate.identity = identity;
            for side in [Side::Left, Side::Right] {
                self.pass_on(side, Token { identity, hop: 0, bit: candidate.bit }, o);
            }
            self.compare(node, o);
        }
    }

    #[inline]
    fn on_msg(&self, _: Id, state: &mut Cow<Progress>, src: Id, msg: Self::Msg, o: &mut Out<Self>) {
        let from = self.seat.side_of(src);
        state.to_mut().receive(msg, self.seat.neighbour(from.opposite()), o, |node, token, o| {
            let is_home = token.hop as usize == self.seat.n();
            match node {
                Node::Passive if is_home => {}
                Node::Passive => self.pass_on(from.opposite(), token, o),
                Node::Active(_) if is_home => return Outcome::Won,
                Node::Active(candidate) => {
                    candidate.inbox.push(from, token);
                    self.compare(node, o);
                }
            }
            Outcome::Open
        });
    }
}

/// The parameters `identities`, `channels` and `round-bit`.
pub struct Settings {
    lottery: Lottery,
    first_bit: Option<bool>,
}

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[
        Lottery::identities("2"),
        Lottery::channels("unordered"),
        Parameter::new("round-bit", "on", "whether tokens carry their round's parity: on or off"),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        let first_bit = given.value::<bool>("round-bit")?.then_some(true);
        Ok(Self { lottery: Lottery::read(given)?, first_bit })
    }
}

impl Election for ProbabilisticFranklin {
    type Params = Settings;
    const ABOUT: About =
        About::new("probabilistic-franklin", "Franklin's algorithm on random identities")
            .source("Bakhshi, Fokkink, Pang and van de Pol (2008)")
            .assumes("nodes know n");
    const TOPOLOGY: Topology = Topology::TwoWayRing;
    const ANONYMOUS: bool = true;
    const ROTATABLE: bool = true;
    const REVERSIBLE: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| {
            msg.bits(lottery::widths(node.pool, node.seat))
        })];

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self { seat, pool: settings.lottery.pool(seat), first_bit: settings.first_bit }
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
        settings.lottery.channels
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, hop {}", self.identity, self.hop)?;
        self.bit.map_or(Ok(()), |bit| write!(f, ", bit {}", u8::from(bit)))
    }
}
