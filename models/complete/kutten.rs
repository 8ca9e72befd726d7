//! Kutten, Pandurangan, Peleg, Robinson and Trehan, "Sublinear bounds for randomized leader
//! election" (2013), for complete networks. About 2 ln n nodes become candidates. Each sends a
//! random rank to 2⌈√(n ln n)⌉ random referees, a referee answers only the highest rank that it
//! got, and a candidate that all its referees answer leads. Any two candidates are likely to share
//! a referee.
//!
//! Assumes lock step, and nodes that know n. The election is implicit: the other nodes do not learn
//! who leads. A referee waits one round for further ranks, and a lone node leads. The paper's
//! pseudocode was not at hand, so the constants are not confirmed by it.

use super::super::parts::bits;
use super::super::parts::settings::{Count, Pips};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Draw, Election, Given, Parameter, Params};
use hustings::{Role, Seat, Synchrony, Topology, Weight};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// The probability of becoming a candidate is rounded to a multiple of 1 / (`PRECISION` × n).
const PRECISION: Weight = 1000;

/// One node of `kutten`.
pub struct Kutten {
    n: u64,
    ranks: Option<u32>,
}

/// One of n⁴ ranks, as two digits to the base n².
type Rank = [u64; 2];

/// What a node keeps.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct State {
    stage: Stage,
    /// As a referee: the highest rank so far, and whose it is.
    best: Option<(Rank, Id)>,
}

/// A node's own bid.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Stage {
    Tossing,
    /// It draws its rank, and may have the first digit.
    Ranking(Option<u64>),
    /// It draws its referees, numbered among the other nodes.
    Sampling(Rank, BTreeSet<u64>),
    /// So many referees have yet to answer.
    Waiting(u64),
    Decided(Role),
}

/// A message of the election.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    Rank(Rank),
    Winner,
}

/// The end of a round.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Timer {
    RanksAreIn,
    AnswersAreIn,
}

/// An option of a coin.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Toss {
    Abstain,
    Stand,
    Among(Draw),
}

impl From<Draw> for Toss {
    fn from(part: Draw) -> Self {
        Self::Among(part)
    }
}

impl Kutten {
    fn ln_n(&self) -> f64 {
        libm::log(self.n as f64)
    }

    fn referees(&self) -> u64 {
        (2 * (self.n as f64 * self.ln_n()).sqrt().ceil() as u64).min(self.n - 1)
    }

    /// The largest number that the next referee may have. This is Floyd's way to sample a set.
    fn limit(&self, chosen: &BTreeSet<u64>) -> u64 {
        self.n - 1 - self.referees() + chosen.len() as u64
    }

    fn sample(&self, id: Id, rank: Rank, mut chosen: BTreeSet<u64>, o: &mut Out<Self>) -> Stage {
        let referees = self.referees();
        if referees == self.n - 1 {
            chosen.extend(0..referees);
        }
        if (chosen.len() as u64) < referees {
            Draw::of(0..self.limit(&chosen) + 1).toss(o);
            return Stage::Sampling(rank, chosen);
        }
        for other in chosen.into_iter().map(|other| other as usize) {
            o.send(Id::from(other + usize::from(other >= usize::from(id))), Msg::Rank(rank));
        }
        o.set_timer(Timer::AnswersAreIn, Pips::exactly(4).range());
        Stage::Waiting(referees)
    }

    fn draw_digit(&self, first: Option<u64>, o: &mut Out<Self>) -> Stage {
        Draw::of(0..self.ranks.map_or(self.n * self.n, u64::from)).toss(o);
        Stage::Ranking(first)
    }
}

impl Actor for Kutten {
    type Msg = Msg;
    type State = State;
    type Timer = Timer;
    type Random = Toss;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if self.n == 1 {
            return State { stage: Stage::Decided(Role::Leader), best: None };
        }
        o.choose_random("", vec![Toss::Abstain, Toss::Stand]);
        State { stage: Stage::Tossing, best: None }
    }

    fn on_random(&self, id: Id, state: &mut Cow<State>, toss: &Toss, o: &mut Out<Self>) {
        let stage = &mut state.to_mut().stage;
        *stage = match *toss {
            Toss::Abstain => Stage::Decided(Role::Subordinate),
            Toss::Stand => self.draw_digit(self.ranks.map(|_| 0), o),
            Toss::Among(part) => match (part.settle(o), &mut *stage) {
                (Some(digit), Stage::Ranking(None)) => self.draw_digit(Some(digit), o),
                (Some(digit), Stage::Ranking(Some(first))) => {
                    self.sample(id, [*first, digit], BTreeSet::new(), o)
                }
                (Some(other), Stage::Sampling(rank, chosen)) => {
                    chosen.insert(if chosen.contains(&other) { self.limit(chosen) } else { other });
                    self.sample(id, *rank, std::mem::take(chosen), o)
                }
                _ => return,
            },
        };
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let State { stage, best } = state.to_mut();
        match (msg, &mut *stage) {
            (Msg::Rank(rank), _) => {
                if best.is_none() {
                    o.set_timer(Timer::RanksAreIn, Pips::exactly(1).range());
                }
                *best = best.filter(|&(highest, _)| highest >= rank).or(Some((rank, src)));
            }
            (Msg::Winner, Stage::Waiting(1)) => {
                *stage = Stage::Decided(Role::Leader);
                o.cancel_timer(Timer::AnswersAreIn);
            }
            (Msg::Winner, Stage::Waiting(missing)) => *missing -= 1,
            (Msg::Winner, _) => {}
        }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &Timer, o: &mut Out<Self>) {
        let State { stage, best } = state.to_mut();
        match timer {
            Timer::RanksAreIn => {
                best.take().into_iter().for_each(|winner| o.send(winner.1, Msg::Winner))
            }
            Timer::AnswersAreIn => *stage = Stage::Decided(Role::Subordinate),
        }
    }
}

impl Election for Kutten {
    type Params = Settings;
    const ABOUT: About =
        About::new("kutten", "random referees pick the highest of a few candidates")
            .source("Kutten, Pandurangan, Peleg, Robinson and Trehan (2013)")
            .assumes("nodes are anonymous, know n, and move in lock step")
            .may_fail(&["at-most-one-leader", "one-leader-at-end"]);
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| {
            let rank = node.ranks.map_or(4 * bits::width(node.n as u32), bits::width);
            1 + if *msg == Msg::Winner { 0 } else { rank }
        })];

    fn new(&Settings(ranks): &Settings, seat: Seat) -> Self {
        Self { n: seat.n() as u64, ranks }
    }

    fn role(state: &State) -> Role {
        if let Stage::Decided(role) = state.stage { role } else { Role::Undecided }
    }

    fn weight(&self, _: &State, toss: &Toss) -> Weight {
        let candidacy = || (2.0 * self.ln_n() * PRECISION as f64).round() as Weight;
        match toss {
            Toss::Abstain => self.n as Weight * PRECISION - candidacy(),
            Toss::Stand => candidacy(),
            Toss::Among(part) => part.weight(),
        }
    }

    fn synchrony(_: &Settings) -> Synchrony {
        Synchrony::Synchronous
    }
}

/// The parameter `ranks`, which is `None` for n⁴.
pub struct Settings(Option<u32>);

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[Parameter::new(
        "ranks",
        "auto",
        "how many ranks to draw from: auto for n^4, or a number of at least 1",
    )];

    fn read(given: &Given) -> Result<Self, String> {
        if given.get::<String>("ranks")? == "auto" {
            return Ok(Self(None));
        }
        given.get("ranks").map(|Count(ranks)| Self(Some(ranks))).map_err(|why| why + ", or auto")
    }
}
