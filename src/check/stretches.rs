//! A machine's handlers, with the ticks that only count collapsed into one timer.
//!
//! A tick is *silent* if it sends, saves and draws nothing, and no condition can see that it came.
//! A *stretch* is a set of machine states that look alike, and the number of ticks that are silent
//! in all of them. It stands for any of those states after up to that many ticks, and its one timer
//! fires at the tick after. A draw with only silent outcomes, such as a new timeout, adds them all
//! to the set, so nothing branches until a tick tells them apart.
//!
//! An input is given to every state that the stretch stands for. If it does the same in all, and
//! comes to the same whether the ticks are before it or after, the timer keeps running. Otherwise
//! a coin picks among the different things that it does, and a new stretch begins with the states
//! that do the picked one. Its next tick may then come at any time within a period.
//!
//! Without clocks a tick may come at any time, so there is nothing to count. The set then holds all
//! that its states come to by silent ticks, and its timer stands for any tick that is not silent.
//!
//! A node that is down has lost its state, of which conditions still see the role and the facts. So
//! all the stretches that look alike become one there.
//!
//! So by induction on its steps, every real run is matched by one whose stretches stand for the real
//! states at the same times, with the same sends, saves, roles and facts. There may be more runs
//! here, since the phase of the ticks is forgotten, so a violation proves nothing.

use crate::protocol::conduct::Breach;
use crate::protocol::cost::Event;
use crate::protocol::{
    Actors, Foreign, Graph, Handlers, Input, Reaction, Request, Role, Saved, Seat, Status, Token,
    Value, World,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use stateright::actor::Id;
use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

/// The most silent ticks of one stretch, and the most states that one draw adds.
const MAX_SILENT: u64 = 1_000;
const MAX_DRAWN: usize = 64;

/// Numbers of machine states, in rising order.
type Members = Vec<u32>;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Stretch {
    members: Members,
    silent: u64,
    /// An input and its sender, while a coin picks what is done about it.
    pending: Option<(Input<Token>, Id)>,
}

/// A machine state, and the options of its draw.
#[derive(Eq, Hash, PartialEq)]
struct Member {
    status: Status,
    coin: Vec<(Token, u64)>,
}

/// What a machine sends and saves about one input.
#[derive(Clone, Default, Eq, Hash, PartialEq)]
struct Output {
    sends: Vec<(Id, Token)>,
    saves: Vec<(usize, Saved)>,
}

/// The number of the [`Output`] that is empty.
const NO_OUTPUT: u32 = 0;

/// What some machine states do about an input.
#[derive(Clone)]
struct Outcome {
    output: u32,
    /// They look alike. One with a draw pending is alone.
    members: Members,
}

struct Table {
    members: IndexSet<Member, FxBuildHasher>,
    /// A library's messages are large, and most calls send what others do.
    outputs: IndexSet<Output, FxBuildHasher>,
    calls: FxHashMap<(u32, Input<Token>), Outcome>,
    /// By role and facts, the first state in which the node went down.
    down: FxHashMap<(Role, Value), Value>,
}

impl Default for Table {
    fn default() -> Self {
        let (members, calls, down) = Default::default();
        Self { members, outputs: IndexSet::from_iter([Output::default()]), calls, down }
    }
}

pub(super) struct Stretches {
    real: Arc<dyn Handlers>,
    machine: Arc<dyn Foreign>,
    tick: Token,
    period: RangeInclusive<u64>,
    /// Whether it matters when a tick comes.
    is_timed: bool,
    tables: Mutex<FxHashMap<Seat, Table>>,
}

impl Stretches {
    /// Those of a machine.
    pub fn of(actors: &Actors, is_timed: bool) -> Option<Self> {
        let machine = actors.foreign.clone()?;
        let (tick, period) = machine.tick()?;
        Some(Self {
            real: actors.handlers.clone(),
            machine,
            tick,
            period,
            is_timed,
            tables: Mutex::default(),
        })
    }
}

/// The stretches of one seat.
struct Seated<'a> {
    all: &'a Stretches,
    seat: Seat,
    table: &'a mut Table,
}

fn join(members: &mut Members, more: &[u32]) {
    members.extend(more);
    members.sort_unstable();
    members.dedup();
}

impl Seated<'_> {
    fn member(&self, number: u32) -> &Member {
        &self.table.members[number as usize]
    }

    fn look_alike(&self, a: u32, b: u32) -> bool {
        let look = |member| self.all.machine.look(&self.member(member).status.state);
        look(a) == look(b)
    }

    fn is_silent(&self, member: u32, outcome: &Outcome) -> bool {
        outcome.output == NO_OUTPUT
            && self.member(outcome.members[0]).coin.is_empty()
            && self.look_alike(member, outcome.members[0])
    }

    /// The outcome of a real reaction, with its draw made in every way if all of those are silent.
    fn outcome(&mut self, Reaction { status, sends, saves, coin, .. }: Reaction) -> Outcome {
        let (next, _) = self.table.members.insert_full(Member { status, coin });
        let members = self.drawn(next as u32).unwrap_or_else(|| vec![next as u32]);
        Outcome { output: self.output(Output { sends, saves }), members }
    }

    fn output(&mut self, output: Output) -> u32 {
        self.table.outputs.insert_full(output).0 as u32
    }

    fn drawn(&mut self, member: u32) -> Option<Members> {
        let mut members = Vec::new();
        for (option, numbers) in self.member(member).coin.clone() {
            let request =
                Request::new(&self.member(member).status.state, Input::Coin(option), |_| {
                    Id::from(0)
                });
            let Reaction { status, sends, saves, coin, .. } =
                self.all.real.react(self.seat, &request).ok()?;
            let next = self.table.members.insert_full(Member { status, coin }).0 as u32;
            // A large range takes several tosses, in which an option weighs as much as it has numbers.
            let next = if numbers > 1 { self.drawn(next)? } else { vec![next] };
            let outcome = Outcome { output: self.output(Output { sends, saves }), members: next };
            join(&mut members, &outcome.members);
            if !self.is_silent(member, &outcome) || members.len() > MAX_DRAWN {
                return None;
            }
        }
        Some(members).filter(|members| !members.is_empty())
    }

    fn call(&mut self, member: u32, input: &Input<Token>, from: Id) -> Result<Outcome, Breach> {
        let call = (member, input.clone());
        if let Some(known) = self.table.calls.get(&call) {
            return Ok(known.clone());
        }
        let request = Request::new(&self.member(member).status.state, input.clone(), |_| from);
        let outcome = self.outcome(self.all.real.react(self.seat, &request)?);
        self.table.calls.insert(call, outcome.clone());
        Ok(outcome)
    }

    /// The states after one tick, if that is silent in all.
    fn ticked(&mut self, members: &[u32]) -> Option<Members> {
        let (tick, mut next) = (Input::Timer(self.all.tick.clone()), Vec::new());
        for &member in members {
            self.member(member).coin.is_empty().then_some(())?;
            let outcome = self.call(member, &tick, Id::from(0)).ok()?;
            join(&mut next, &self.is_silent(member, &outcome).then_some(outcome)?.members);
        }
        Some(next)
    }

    /// The `members`, and then what they come to in each of up to `most` silent ticks.
    fn positions(&mut self, members: &[u32], most: u64) -> Vec<Members> {
        let mut positions = vec![members.to_vec()];
        while positions.len() as u64 <= most
            && let Some(next) = self.ticked(&positions[positions.len() - 1])
        {
            positions.push(next);
        }
        positions
    }

    /// How many silent ticks some states have before them, until they repeat.
    fn silent_ticks(&mut self, members: &[u32]) -> u64 {
        let mut seen = IndexSet::<_, FxBuildHasher>::from_iter([members.to_vec()]);
        while seen.len() as u64 <= MAX_SILENT
            && self.ticked(&seen[seen.len() - 1]).is_some_and(|next| seen.insert(next))
        {}
        seen.len() as u64 - 1
    }

    /// The `members`, and all that each comes to by ticks that are silent in it. A counter without
    /// an end is cut short, and nothing follows a state beyond the boundary.
    fn with_silent_ticks(&mut self, mut members: Members) -> Members {
        let mut unseen = members.clone();
        unseen.retain(|&member| self.member(member).status.beyond.is_none());
        while let Some(member) = unseen.pop().filter(|_| members.len() as u64 <= MAX_SILENT) {
            let mut later = self.ticked(&[member]).unwrap_or_default();
            later.retain(|next| members.binary_search(next).is_err());
            join(&mut members, &later);
            unseen.extend(later);
        }
        members
    }

    /// Whether a member's tick is silent, and leads only to states that are among the `members`.
    fn ticks_within(&mut self, member: u32, members: &[u32]) -> bool {
        let is_member = |next: &u32| members.binary_search(next).is_ok();
        self.ticked(&[member]).is_some_and(|later| later.iter().all(is_member))
    }

    /// Adds an outcome to the one of `outcomes` that does the same, or else as a new one.
    fn sort_into(&self, outcomes: &mut Vec<Outcome>, new: Outcome) {
        let is_same = |known: &&mut Outcome| {
            let (a, b) = (known.members[0], new.members[0]);
            let can_join = [a, b].iter().all(|&member| self.member(member).coin.is_empty());
            known.output == new.output && (a == b || can_join && self.look_alike(a, b))
        };
        match outcomes.iter_mut().find(is_same) {
            Some(known) => join(&mut known.members, &new.members),
            None => outcomes.push(new),
        }
    }

    /// The different things that a stretch can do about an input, and when the next tick then comes,
    /// unless the stretch's timer keeps running.
    fn outcomes(
        &mut self,
        stretch: &Stretch,
        (input, from): (&Input<Token>, Id),
    ) -> Result<(Vec<Outcome>, Option<RangeInclusive<u64>>), Breach> {
        let (is_tick, positions) =
            (matches!(input, Input::Timer(_)), self.positions(&stretch.members, stretch.silent));
        let (mut outcomes, mut results) = (Vec::new(), Vec::new());
        for members in &positions[if is_tick { positions.len() - 1 } else { 0 }..] {
            let mut result = Vec::new();
            for &member in members {
                if is_tick && !self.all.is_timed && self.ticks_within(member, members) {
                    continue;
                }
                let outcome = self.call(member, input, from)?;
                join(&mut result, &outcome.members);
                self.sort_into(&mut outcomes, outcome);
            }
            results.push(result);
        }
        if outcomes.is_empty() {
            outcomes.push(Outcome { output: NO_OUTPUT, members: stretch.members.clone() });
        }
        let next_tick = if is_tick {
            Some(self.all.period.clone())
        } else if stretch.silent == 0 {
            None
        } else if outcomes.len() == 1 && self.positions(&results[0], stretch.silent) == results {
            outcomes[0].members = results.swap_remove(0);
            None
        } else {
            Some(0..=*self.all.period.end())
        };
        Ok((outcomes, next_tick))
    }

    fn status(&self, stretch: Stretch) -> Status {
        let status = self.member(stretch.members[0]).status.clone();
        Status { state: Value::masked(status.state.clone(), Value::new(stretch)), ..status }
    }

    /// The reaction that does an `outcome`. If the timer keeps running, it has so many `silent` ticks.
    fn enter(
        &mut self,
        Outcome { output, members }: Outcome,
        next_tick: Option<RangeInclusive<u64>>,
        silent: u64,
    ) -> Reaction {
        let (silent, members) = match (self.all.is_timed, &next_tick) {
            (false, _) => (0, self.with_silent_ticks(members)),
            (true, Some(_)) => (self.silent_ticks(&members), members),
            (true, None) => (silent, members),
        };
        let Output { sends, saves } = self.table.outputs[output as usize].clone();
        let later = |pips: &u64, period: &u64| pips.saturating_add(period.saturating_mul(silent));
        let Stretches { tick, period, .. } = self.all;
        let timer = next_tick.map(|pips| {
            (
                tick.clone(),
                Some(later(pips.start(), period.start())..=later(pips.end(), period.end())),
            )
        });
        let coin = self.member(members[0]).coin.clone();
        let status = self.status(Stretch { members, silent, pending: None });
        Reaction { status, sends, saves, timers: Vec::from_iter(timer), coin }
    }

    fn react(&mut self, request: &Request) -> Result<Reaction, Breach> {
        let Some(state) = request.state.as_ref().filter(|_| request.input != Input::Start) else {
            let real = self.all.real.react(self.seat, request)?;
            let first_tick = real.timers.last().and_then(|(_, pips)| pips.clone());
            let outcome = self.outcome(real);
            return Ok(self.enter(outcome, first_tick, 0));
        };
        let stretch: &Stretch = state.identity();
        let (input, picked) = match (&stretch.pending, &request.input) {
            (Some((input, from)), Input::Coin(option)) => ((input, *from), Some(*option.get())),
            _ => ((&request.input, request.from), None),
        };
        let (mut outcomes, next_tick) = self.outcomes(stretch, input)?;
        if let Some(index) = picked.or((outcomes.len() == 1).then_some(0)) {
            return Ok(self.enter(outcomes.swap_remove(index), next_tick, stretch.silent));
        }
        let status =
            self.status(Stretch { pending: Some((input.0.clone(), input.1)), ..stretch.clone() });
        let coin = (0..outcomes.len()).map(|index| (Token::new(index), 1)).collect();
        Ok(Reaction { status, sends: Vec::new(), saves: Vec::new(), timers: Vec::new(), coin })
    }
}

impl Handlers for Stretches {
    fn react(&self, seat: Seat, request: &Request) -> Result<Reaction, Breach> {
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        Seated { all: self, seat, table: tables.entry(seat).or_default() }.react(request)
    }

    fn when_down(&self, seat: Seat, state: Value) -> Value {
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        let down = &mut tables.entry(seat).or_default().down;
        down.entry(self.machine.look(&state)).or_insert(state).clone()
    }

    fn first_storage(&self, seat: Seat) -> Option<Saved> {
        self.real.first_storage(seat)
    }

    fn holds(&self, property: usize, world: &dyn World) -> bool {
        self.real.holds(property, world)
    }

    fn charges(&self, _: Seat, _: Event<Value, Token, Token, Token>) -> Vec<u64> {
        Vec::new()
    }

    fn on_graph(&self, _: &Graph) -> Arc<dyn Handlers> {
        unreachable!("a machine's network is complete")
    }

    fn start_states(&self, n: usize) -> u32 {
        self.real.start_states(n)
    }

    fn quorum(&self, n: usize) -> Option<usize> {
        self.real.quorum(n)
    }

    fn arrival_order(&self, a: &Token, b: &Token) -> Ordering {
        self.real.arrival_order(a, b)
    }
}
