//! The packed system for message passing.

use super::access::Access;
use super::channels::EMPTY;
use super::enabled::{EnabledMoves, occupied};
use super::reduction::Reduction;
use super::step::{Layout, Stepper};
use super::store::{Draft, Store};
use super::tables::{Call, Effect, Tables};
use crate::meter::Meter;
use crate::network::{AbortPoints, Budget, Environment, Input, Link, Move, Scenario};
use crate::protocol::conduct::{Breach, Misconduct};
use crate::protocol::{Actors, Claim, Identity, Mask, Observation, members};
use crate::system::{Edge, Space, Stop};

/// An opening may be a cycle, which only the search can see.
const LONGEST_OPENING: usize = 1 << 14;

/// How one search of an arrangement is reduced.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub reduction: Reduction,
    /// Whether faults wait for the head of a FIFO channel, which a condition on the messages could tell.
    pub postpones_faults: bool,
    /// After this many states the search gives up, if another reduction may do better.
    pub patience: usize,
}

impl From<Reduction> for Options {
    fn from(reduction: Reduction) -> Self {
        Self { reduction, postpones_faults: false, patience: usize::MAX }
    }
}

/// The state space of one arrangement at a time. Its tables and memory serve the next one too.
pub(crate) struct PackedActors {
    pub tables: Tables,
    patience: usize,
    claims: Vec<Claim>,
    layout: Layout,
    store: Store,
    enabled: EnabledMoves,
    largest: Identity,
    boundary: Option<String>,
    starts: Vec<Effect>,
    /// The moves that lead from the start of the arrangement to state 0.
    opening: Vec<Move>,
    tosses: bool,
}

impl PackedActors {
    pub fn new(actors: &Actors, claims: &[Claim], meter: &Meter) -> Self {
        let (tables, nobody) = (Tables::new(actors), Scenario::default());
        let layout = Layout::new(&nobody, nobody.wiring(actors.topology), meter);
        Self {
            enabled: EnabledMoves::new(&tables, layout.wiring),
            tables,
            patience: usize::MAX,
            claims: claims.to_vec(),
            layout,
            store: Store::default(),
            largest: 0,
            boundary: None,
            starts: Vec::new(),
            opening: Vec::new(),
            tosses: false,
        }
    }

    /// Forgets the last arrangement's states, and makes the start of this one state 0.
    pub fn start(&mut self, scenario: &Scenario, options: impl Into<Options>) -> Result<(), Stop> {
        self.draft_start(scenario, options.into())?;
        self.store.commit();
        Ok(())
    }

    /// The same, but state 0 is the first that offers a choice, or an end. Each state before it has
    /// one move, so no run comes back to it except round a cycle, and none needs to be stored or
    /// looked at. On a one-way ring without coins that is the whole search.
    pub fn start_at_fork(
        &mut self,
        scenario: &Scenario,
        options: impl Into<Options>,
    ) -> Result<(), Stop> {
        self.draft_start(scenario, options.into())?;
        let can_abort = self.tables.abort_points != AbortPoints::None;
        while !can_abort && self.violations_are_stable() && self.open_with_heads()? {
            let is_still = self.enabled.list(&self.tables, self.store.words());
            let (false, &[step]) = (is_still, &self.enabled.moves[..]) else { break };
            self.layout.meter.allows(self.opening.len())?;
            self.opening.push(step);
            self.apply(step)?;
        }
        self.store.commit();
        Ok(())
    }

    /// The fast path of an opening, for as long as the head of one channel is the only move. Tells
    /// whether the opening may grow further.
    #[inline(never)]
    fn open_with_heads(&mut self) -> Result<bool, Stop> {
        let mut full = occupied(self.layout.channels(self.store.words()));
        while self.opening.len() < LONGEST_OPENING {
            let heads = self.enabled.heads_given(&self.tables, self.store.words(), |_| full);
            if !heads.is_power_of_two() {
                return Ok(true);
            }
            let link = self.enabled.links[heads.trailing_zeros() as usize];
            self.layout.meter.allows(self.opening.len())?;
            self.opening.push(Move::head_of(link));
            let effect = self.deliver(link)?;
            // A node that halts empties other channels too, but there are no heads after that.
            let (words, layout) = (self.store.words(), &self.layout);
            full ^= if words[layout.place(link)] == EMPTY { heads as usize } else { 0 };
            for &(link, _) in &self.tables.sends[Tables::sends_of(effect)] {
                let place = layout.place(link);
                full |= usize::from(words[place] != EMPTY) << (place - layout.n);
            }
        }
        Ok(false)
    }

    /// Makes state 0 the one that `moves` lead to without reduction. No fault follows it.
    pub fn start_after(&mut self, scenario: &Scenario, moves: &[Move]) -> Result<(), Stop> {
        self.draft_start(scenario, Reduction::None.into())?;
        moves.iter().try_for_each(|&step| self.apply(step).map(drop))?;
        let calm = Environment {
            budget: Budget::default(),
            ..self.tables.environment(self.store.words()).clone()
        };
        let number = self.tables.environments.insert_full(calm).0;
        self.store.write(self.layout.width() - 1, number as u32);
        self.store.commit();
        Ok(())
    }

    fn draft_start(&mut self, scenario: &Scenario, options: Options) -> Result<(), Stop> {
        let wiring = scenario.wiring(self.tables.actors.topology);
        if self.tables.move_to(scenario) || scenario.n as usize != self.layout.n {
            self.layout.meter.has_room(scenario.n * (256 + 24 * wiring.ports() as u64))?;
            self.tables.queues.order = scenario.order(self.tables.actors.channels);
            self.layout = Layout::new(scenario, wiring, &self.layout.meter);
            self.enabled = EnabledMoves::new(&self.tables, wiring);
        }
        self.layout.cut(scenario);
        self.opening.clear();
        self.store.reset(self.layout.width());
        (self.boundary, self.tosses, self.patience) = (None, false, options.patience);
        self.enabled.configure(scenario, options.reduction, options.postpones_faults);
        let mut starts = std::mem::take(&mut self.starts);
        self.largest = self.stepper().start(scenario, &mut starts)?;
        for effect in starts.iter().filter(|effect| effect.halts) {
            self.tables.note_boundary(effect.local, &mut self.boundary);
        }
        self.starts = starts;
        Ok(())
    }

    #[inline(always)]
    fn stepper(&mut self) -> Stepper<'_, Store> {
        Stepper {
            layout: &self.layout,
            tables: Access::Exclusive(&mut self.tables),
            draft: &mut self.store,
        }
    }

    /// The moves before state 0, which only [`Self::start_at_fork`] makes.
    pub fn opening(&self) -> &[Move] {
        &self.opening
    }

    /// What each node does as it starts.
    pub fn starts(&self) -> &[Effect] {
        &self.starts
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(super) fn words(&self, state: u32) -> &[u32] {
        self.store.get(state)
    }

    /// A state's local states, by seat.
    pub fn locals(&self, state: u32) -> &[u32] {
        &self.store.get(state)[..self.layout.n]
    }

    /// A state's channels, by receiver and then by port.
    pub fn channels(&self, state: u32) -> &[u32] {
        self.layout.channels(self.store.get(state))
    }

    /// Whether the search gave up for want of [`Options::patience`], which it does only where
    /// no coin has been tossed.
    pub fn gave_up(&self) -> bool {
        self.size() > self.patience && !self.tosses
    }

    /// Refuses a model that tells equal values apart in its handlers or by one of these conditions.
    pub fn test_conditions(&mut self, conditions: Mask) -> Result<(), Misconduct> {
        self.tables.test_conditions(conditions, &self.layout, &self.store)
    }

    /// Follows one run, and calls its handlers anew at every step. A search makes each call once,
    /// where a real actor may be given it many times, and count those in itself. Returns the step at
    /// which a handler proves impure.
    pub fn test_purity(&mut self, scenario: &Scenario) -> Option<(u64, Misconduct)> {
        const MAX_WORK: u64 = 20_000;
        self.draft_start(scenario, Reduction::None.into()).ok()?;
        for number in 1..=MAX_WORK / self.layout.width() as u64 {
            self.enabled.list(&self.tables, self.store.words());
            self.enabled.moves.retain(|step| !step.is_optional());
            let turn = (number as usize).checked_rem(self.enabled.moves.len())?;
            let (step, words) = (self.enabled.moves[turn], self.store.words());
            if let Some((node, input)) = step.input()
                && let Some(call) = self.layout.call_of(&self.tables, words, node, input)
                && let Err(what) = self.tables.call_anew(words[node as usize], call)
            {
                return (what.0.2 == Breach::Impure).then_some((number, what));
            }
            self.apply(step).ok()?;
        }
        None
    }

    /// The moves that the reduction keeps in a state, but for faults inside a handler.
    pub fn moves(&mut self, state: u32) -> &[Move] {
        self.is_end(state);
        &self.enabled.moves
    }

    /// The handler call that a move makes, if it makes one.
    pub fn call(&self, state: u32, step: Move) -> Option<Call> {
        step.input().and_then(|(node, input)| {
            self.layout.call_of(&self.tables, self.store.get(state), node, input)
        })
    }

    /// The state that a move leads to, and what it does to a node, if anything.
    #[inline(always)]
    pub fn step(&mut self, state: u32, step: Move) -> Result<(u32, Option<Effect>), Stop> {
        self.store.draft(state);
        let effect = self.apply(step)?;
        Ok((self.store.commit(), effect))
    }

    /// Lists a state's moves, and tells whether it is an end.
    #[inline]
    pub fn is_end(&mut self, state: u32) -> bool {
        let is_still = self.enabled.list(&self.tables, self.store.get(state));
        is_still && !self.is_beyond(state)
    }

    /// The same, with the faults inside handlers.
    #[inline]
    fn list_all(&mut self, state: u32) -> Result<bool, Stop> {
        let (at_end, words) = (self.is_end(state), self.store.get(state));
        if words[words.len() - 1] != 0 && self.tables.environment(words).budget.can_abort() {
            let mut moves = std::mem::take(&mut self.enabled.moves);
            (0..moves.len()).try_for_each(|at| self.aborts(state, moves[at], &mut moves))?;
            self.enabled.moves = moves;
        }
        Ok(at_end)
    }

    /// Lists the ways in which a node can go down inside the handler that a move calls.
    pub fn aborts(&mut self, state: u32, step: Move, moves: &mut Vec<Move>) -> Result<(), Stop> {
        self.store.draft(state);
        self.stepper().aborts(step, moves)
    }

    /// Makes a move in the draft.
    #[inline(always)]
    fn apply(&mut self, step: Move) -> Result<Option<Effect>, Stop> {
        let effect = self.stepper().apply(step)?;
        effect.map_or(Ok(()), |effect| self.observe(effect)).map(|()| effect)
    }

    /// The same for one of [`EnabledMoves::heads`].
    #[inline(always)]
    fn deliver(&mut self, link: Link) -> Result<Effect, Stop> {
        let effect = self.stepper().deliver(link)?;
        self.observe(effect).map(|()| effect)
    }

    #[inline(always)]
    fn observe(&mut self, effect: Effect) -> Result<(), Stop> {
        if effect.changes_decision && self.violations_are_stable() {
            return Err(Stop::Irreducible);
        } else if effect.halts {
            self.tables.note_boundary(effect.local, &mut self.boundary);
        }
        Ok(())
    }
}

impl Space for PackedActors {
    type Move = Move;

    fn size(&self) -> usize {
        self.store.size()
    }

    #[inline]
    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        let heads = self.enabled.heads(&self.tables, self.store.get(state));
        let at_end = heads == 0 && self.list_all(state)?;
        for channel in members(heads) {
            let link = self.enabled.links[channel];
            self.store.draft(state);
            self.deliver(link)?;
            edges.push(Edge::of(Move::head_of(link), self.store.commit()));
            self.layout.meter.allows(self.store.size())?;
        }
        for i in 0..if heads == 0 { self.enabled.moves.len() } else { 0 } {
            let step = self.enabled.moves[i];
            edges.push(Edge::of(step, self.step(state, step)?.0));
            self.tosses |= matches!(step, Move::Handle { input: Input::Coin(_), .. });
            self.layout.meter.allows(self.store.size())?;
        }
        // All that another reduction can do for a graph is to drop messages that nodes ignore.
        if self.gave_up()
            && self.tables.actors.graph.is_some()
            && !self.tables.has_ignored_a_message()
        {
            self.patience = usize::MAX;
        }
        if self.gave_up() { Err(Stop::Irreducible) } else { Ok(at_end) }
    }

    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation {
        let (tables, words) = (&self.tables, self.store.get(state));
        let holds = |property| tables.holds(property, self.layout.n, words);
        tables.census(self.locals(state), self.largest).observe(&self.claims, at_end, wanted, holds)
    }

    #[inline]
    fn is_beyond(&self, state: u32) -> bool {
        self.boundary.is_some()
            && self.locals(state).iter().any(|&local| self.tables.is_beyond(local))
    }

    fn longest_channel(&self, state: u32) -> usize {
        self.tables.longest(self.channels(state))
    }

    fn is_disturbance(step: &Move) -> bool {
        step.is_disturbance()
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<Move> {
        let taken = |&(state, edge): &(u32, usize)| {
            self.list_all(state).expect("the path has been walked before");
            self.enabled.moves[edge]
        };
        path.iter().map(taken).collect()
    }

    fn boundary(&self) -> Option<String> {
        self.boundary.clone()
    }

    fn violations_are_stable(&self) -> bool {
        self.enabled.reduction >= Reduction::Singletons
    }
}
