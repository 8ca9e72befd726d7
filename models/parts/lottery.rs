//! What the asynchronous elections of anonymous rings share: identities drawn at random, and the
//! parameters that set how many there are and whether channels keep their order.

use super::announcement::State;
use super::bits::Widths;
use hustings::stateright::actor::{Actor, Out};
use hustings::{Channels, Draw, Given, Identity, Parameter, Property, Seat};

/// The parameters `identities` and `channels`.
pub struct Lottery {
    /// `None` for as many as there are nodes.
    identities: Option<Identity>,
    pub channels: Channels,
}

impl Lottery {
    pub const fn identities(default: &'static str) -> Parameter {
        Parameter::new(
            "identities",
            default,
            "how many identities to draw from: n, or a number of at least 1",
        )
    }

    /// The parameter `channels`, whose default is the weakest that the algorithm allows.
    pub const fn channels(default: &'static str) -> Parameter {
        Parameter::new("channels", default, "the order of delivery: fifo or unordered")
    }

    pub fn read(given: &Given) -> Result<Self, String> {
        let identities = pool_size(given, "identities")?;
        let channels = match given.get::<String>("channels")?.as_str() {
            "fifo" => Channels::Fifo,
            "unordered" => Channels::Unordered,
            text => return Err(format!("--param channels={text}: give fifo or unordered")),
        };
        Ok(Self { identities, channels })
    }

    /// All the identities that a node may draw.
    pub fn pool(&self, seat: Seat) -> Draw {
        Draw::of(1..1 + self.identities.map_or(seat.n() as u64, u64::from))
    }
}

/// A parameter that says how many numbers there are to draw from, or `None` for n.
pub fn pool_size(given: &Given, name: &str) -> Result<Option<Identity>, String> {
    let text: String = given.get(name)?;
    let why =
        format!("--param {name}={text}: give n, or a whole number from 1 to {}", Identity::MAX);
    (text != "n").then(|| text.parse().ok().filter(|&count| count > 0).ok_or(why)).transpose()
}

/// The identity that has been drawn, or else `None` and a further toss.
pub fn settle<A: Actor<Random = Draw>>(part: Draw, o: &mut Out<A>) -> Option<Identity> {
    part.settle(o).map(|identity| identity as Identity)
}

pub fn widths(pool: Draw, seat: Seat) -> Widths {
    Widths::drawing(seat, pool.weight() as u32)
}

/// A node that is still in the running, with what it keeps, or one that only passes tokens on.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Node<A> {
    Active(A),
    Passive,
}

/// The standard properties, and the one that an outdated token breaks.
pub fn properties<A>() -> Vec<Property<State<Node<A>>>> {
    let mut properties = Property::standard();
    properties.push(Property::at_end("not-all-passive", |states| {
        !states.iter().all(|state| matches!(state, State::Electing(Node::Passive)))
    }));
    properties
}
