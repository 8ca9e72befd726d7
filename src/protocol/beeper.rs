//! A [`Beeping`] algorithm with its types erased.

use super::conduct::{Breach, PurityTest, guard, probability};
use super::{
    Act, Beeping, Chance, Control, Luck, Medium, Property, Role, Seat, Snapshot, Topology, Value,
    World,
};
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

/// A beeping node between two steps.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct BeepNode {
    pub control: Value,
    /// `None` once the node has stopped, and in a search that lets any toss fall either way.
    pub odds: Option<Value>,
    pub role: Role,
    pub finished: bool,
    pub crashed: bool,
    pub tosses: bool,
    pub may_listen: bool,
    pub may_beep: bool,
    /// The message of the panic that halted it.
    pub panic: Option<String>,
}

impl BeepNode {
    /// Whether the node still takes steps.
    pub fn is_live(&self) -> bool {
        !self.finished && !self.crashed
    }

    /// The node with its odds forgotten, so that its tosses may fall either way.
    pub fn without_odds(&self) -> Self {
        let (may_listen, may_beep) = (self.may_listen || self.tosses, self.may_beep || self.tosses);
        Self { odds: None, may_listen, may_beep, ..self.clone() }
    }

    fn of_panic(before: Option<&Self>, message: String) -> Self {
        Self {
            control: before.map_or_else(|| Value::new(()), |node| node.control.clone()),
            odds: None,
            role: before.map_or(Role::Undecided, |node| node.role),
            finished: true,
            crashed: false,
            tosses: false,
            may_listen: true,
            may_beep: false,
            panic: Some(message),
        }
    }

    /// The node once it has crashed.
    pub fn crash(&self) -> Self {
        Self {
            odds: None,
            crashed: true,
            tosses: false,
            may_listen: true,
            may_beep: false,
            ..self.clone()
        }
    }
}

/// How many values an algorithm's odds take.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Spread {
    /// Few enough to enumerate.
    Finite,
    Unbounded,
    /// They start from one random draw for the whole run.
    DrawnOnce,
    /// Each node draws its own, so that nodes cannot be counted.
    DrawnByEach,
}

impl Spread {
    /// Whether the odds are known to be drawn at random.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::DrawnOnce | Self::DrawnByEach)
    }
}

/// A beeping algorithm for one size. Where its odds are random, every draw is taken to be 1/2.
pub(crate) trait Beeper: Send + Sync {
    /// In how many states a node can start.
    fn start_states(&self) -> Result<u32, Breach>;

    /// A node in the start state of this number.
    fn start(&self, number: u32) -> Result<BeepNode, Breach>;

    /// A live node after a step.
    fn step(&self, node: &BeepNode, beeped: bool, heard: bool) -> Result<BeepNode, Breach>;

    /// The chance of a tossing node that has its odds.
    fn chance(&self, node: &BeepNode) -> Option<Chance>;

    /// Only the first few hundred odds are tried, so unbounded ones may still draw later.
    fn spread(&self) -> Result<Spread, Breach>;

    /// Whether a step that has already been taken draws the next odds at random.
    fn draws(&self, node: &BeepNode, beeped: bool, heard: bool) -> bool;

    /// What a live node is charged for a step, by each of the model's own costs.
    fn charges(&self, node: &BeepNode, beeped: bool) -> Vec<u64>;

    /// See [`Beeping::lone_beeper_is_certain`].
    fn lone_beeper_is_certain(&self) -> bool;

    /// Whether the user's own property holds in this state. One that panics does not.
    fn holds(&self, property: usize, world: &dyn World) -> bool;
}

type Sizer = dyn Fn(u64, bool) -> Result<Arc<dyn Beeper>, Breach> + Send + Sync;

/// A beeping algorithm with its parameters set.
#[derive(Clone)]
pub(crate) struct Beepers {
    pub medium: Medium,
    /// Whether a step that panics halts its node, in place of being a breach.
    pub halts_at_panic: bool,
    sizer: Arc<Sizer>,
}

impl Beepers {
    pub fn of<B: Beeping>(params: Arc<B::Params>) -> Self {
        let typed = move |n, halts_at_panic| Typed {
            halts_at_panic,
            algorithm: B::new(&params, n),
            properties: B::properties_for(&params),
            params: params.clone(),
            purity: PurityTest::default(),
        };
        let sizer = move |n, halts| guard(|| Ok(Arc::new(typed(n, halts)) as Arc<dyn Beeper>));
        Self { medium: B::MEDIUM, halts_at_panic: false, sizer: Arc::new(sizer) }
    }

    /// The algorithm for `n` nodes.
    pub fn sized(&self, n: u64) -> Result<Arc<dyn Beeper>, Breach> {
        (self.sizer)(n, self.halts_at_panic)
    }
}

impl Medium {
    /// What a condition sees of these nodes, given in the order of their seats.
    pub(crate) fn snapshot<'a>(self, nodes: &[&'a BeepNode]) -> Snapshot<'a> {
        let topology = if self == Self::Ring { Topology::OneWayRing } else { Topology::Complete };
        let seat = |index| Seat {
            index,
            n: nodes.len() as u32,
            identity: 0,
            topology,
            initiator: true,
            swapped: false,
            start: 0,
        };
        Snapshot::new(
            (0..)
                .zip(nodes)
                .map(|(at, beeper)| (&beeper.control, beeper.role, seat(at), !beeper.crashed)),
        )
    }
}

struct Typed<B: Beeping> {
    algorithm: B,
    params: Arc<B::Params>,
    properties: Vec<Property<B::State>>,
    purity: PurityTest,
    halts_at_panic: bool,
}

impl<B: Beeping> Typed<B> {
    /// The node that `make` gives, once that has given the same again. One that panics keeps the
    /// state that it had `before`.
    fn pure(
        &self,
        before: Option<&BeepNode>,
        make: impl Fn() -> Result<BeepNode, Breach>,
    ) -> Result<BeepNode, Breach> {
        let made = guard(|| {
            let made = || make().map(|node| (self.chance(&node), node));
            let first = made()?;
            self.purity.repeat(|| Ok(made()? == first)).map(|()| first.1)
        });
        match made {
            Err(Breach::Panic(message)) if self.halts_at_panic => {
                Ok(BeepNode::of_panic(before, message))
            }
            made => made,
        }
    }

    fn node(&self, control: B::State, odds: Option<B::Odds>) -> Result<BeepNode, Breach> {
        let finished = control.finished();
        let act = if finished { Act::Listen } else { control.act() };
        let odds = odds.filter(|_| !finished);
        let (may_listen, may_beep) = match (act, &odds) {
            (Act::Listen, _) => (true, false),
            (Act::Beep, _) => (false, true),
            (Act::Toss, None) => (true, true),
            (Act::Toss, Some(odds)) => {
                let p = probability(self.algorithm.chance(&control, odds))?.value;
                (p < 1.0, p > 0.0)
            }
        };
        Ok(BeepNode {
            role: control.role(),
            control: Value::new(control),
            odds: odds.map(Value::new),
            finished,
            crashed: false,
            tosses: act == Act::Toss,
            may_listen,
            may_beep,
            panic: None,
        })
    }

    fn first_odds(&self) -> (B::Odds, bool) {
        Luck::lend(|| 0.5, |luck| self.algorithm.first_odds(luck))
    }

    fn adapt(&self, odds: &B::Odds, beeped: bool, heard: bool) -> (B::Odds, bool) {
        Luck::lend(|| 0.5, |luck| self.algorithm.adapt(odds, beeped, heard, luck))
    }
}

impl<B: Beeping> Beeper for Typed<B> {
    fn start_states(&self) -> Result<u32, Breach> {
        guard(|| Ok(self.algorithm.start_states().len() as u32))
    }

    fn start(&self, number: u32) -> Result<BeepNode, Breach> {
        let state = || self.algorithm.start_states().swap_remove(number as usize);
        self.pure(None, || self.node(state(), Some(self.first_odds().0)))
    }

    fn step(&self, node: &BeepNode, beeped: bool, heard: bool) -> Result<BeepNode, Breach> {
        self.pure(Some(node), || {
            let odds = node.odds.as_ref().map(Value::get::<B::Odds>).map(|odds| {
                if node.tosses { self.adapt(odds, beeped, heard).0 } else { odds.clone() }
            });
            self.node(node.control.get::<B::State>().next(beeped, heard), odds)
        })
    }

    fn chance(&self, node: &BeepNode) -> Option<Chance> {
        let odds = node.odds.as_ref().filter(|_| node.tosses)?;
        Some(self.algorithm.chance(node.control.get(), odds.get()))
    }

    fn spread(&self) -> Result<Spread, Breach> {
        const MAX_ENUMERATED: usize = 256;
        guard(|| {
            let (first, drawn_once) = self.first_odds();
            let (mut seen, mut unseen) = (HashSet::from([first.clone()]), VecDeque::from([first]));
            while let Some(odds) = unseen.pop_front().filter(|_| seen.len() <= MAX_ENUMERATED) {
                for (beeped, heard) in [(false, false), (false, true), (true, false), (true, true)]
                {
                    // These odds may be unreachable. If a run does reach them, the search reports
                    // the error then.
                    let Ok((next, drawn)) = guard(|| Ok(self.adapt(&odds, beeped, heard))) else {
                        continue;
                    };
                    if drawn {
                        return Ok(Spread::DrawnByEach);
                    }
                    unseen.extend(seen.insert(next.clone()).then_some(next));
                }
            }
            Ok(match seen.len() {
                _ if drawn_once => Spread::DrawnOnce,
                ..=MAX_ENUMERATED => Spread::Finite,
                _ => Spread::Unbounded,
            })
        })
    }

    fn draws(&self, node: &BeepNode, beeped: bool, heard: bool) -> bool {
        let odds = node.odds.as_ref().filter(|_| node.tosses);
        odds.is_some_and(|odds| guard(|| Ok(self.adapt(odds.get(), beeped, heard).1)) == Ok(true))
    }

    fn charges(&self, node: &BeepNode, beeped: bool) -> Vec<u64> {
        B::COSTS
            .iter()
            .map(|cost| (cost.charge)(&self.algorithm, node.control.get(), beeped))
            .collect()
    }

    fn lone_beeper_is_certain(&self) -> bool {
        self.algorithm.lone_beeper_is_certain()
    }

    fn holds(&self, property: usize, world: &dyn World) -> bool {
        self.properties[property].holds(world, &*self.params)
    }
}
