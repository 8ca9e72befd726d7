//! Every local state and handler call met so far, each known by a number.
//!
//! A handler is a pure function of its seat, state and input, so it is called once. The tables
//! outlive an arrangement: the same identity turns up in the same seat again and again.

use super::aliases::Aliases;
use super::channels::Queues;
use crate::network::{
    AbortPoints, Environment, Life, Link, Links, Scenario, Victim, Wiring, reach,
};
use crate::protocol::conduct::Misconduct;
use crate::protocol::cost::Event;
use crate::protocol::{
    Actors, Identity, Input, Reaction, Request, Role, Saved, Seat, Service, Status, Token, Value,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ops::{Range, RangeInclusive};

/// All that belongs to one node.
#[derive(Clone, Eq, Hash, PartialEq)]
pub(crate) struct Local {
    pub seat: Seat,
    pub status: Status,
    /// Sorted.
    pub timers: Vec<Token>,
    pub coin: Vec<(Token, u64)>,
    pub storage: Option<Saved>,
    pub life: Life,
}

impl Local {
    /// What the node is charged for as it takes a call, given the call's `message` if it has one.
    pub fn event<'a>(
        &'a self,
        call: Call,
        message: Option<&'a Token>,
    ) -> Option<Event<'a, Value, Token, Token, Token>> {
        let state = &self.status.state;
        Some(match call {
            Call::Handle(Input::Message { .. }) => Event::Receive(state, message?),
            Call::Handle(Input::Outside(index)) => {
                Event::Receive(state, &self.status.inputs[index as usize])
            }
            Call::Handle(Input::Coin(option)) => Event::Toss(state, &self.coin[option as usize].0),
            Call::Handle(Input::Timer(timer)) => {
                Event::Timeout(state, &self.timers[timer as usize])
            }
            Call::START | Call::Become(_) => return None,
        })
    }
}

/// What the search reads of a [`Local`] at every step.
#[derive(Clone, Copy)]
pub(crate) struct Brief {
    /// The options, timers and inputs from outside that the node can take now.
    pub options: u32,
    pub inputs: u16,
    pub timers: u32,
    pub identity: Identity,
    pub role: Role,
    pub life: Life,
    pub service: Option<Service>,
    /// It has crashed or lies beyond the boundary: it takes no step, and its messages are dropped.
    pub halted: bool,
    pub has_panicked: bool,
}

impl Brief {
    /// The node in a `seat`, as an aimed fault sees it.
    #[inline]
    pub fn victim(self, seat: u32) -> Victim {
        Victim { seat, role: self.role, life: self.life, service: self.service }
    }
}

/// What changes a local state.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Call {
    /// An input by number: a message of [`Queues`], or an index into a [`Local`]'s coin or timers.
    Handle(Input),
    /// A fault puts the node in this state.
    Become(Life),
}

impl Call {
    pub const START: Self = Self::Handle(Input::Start);

    /// A message's port stands in the upper half, and no port is as high as the other kinds' tags.
    #[inline]
    fn pack(self) -> u64 {
        let (high, low) = match self {
            Self::Handle(Input::Message { port, message }) => (port, message),
            Self::Handle(Input::Coin(option)) => (u32::MAX, option),
            Self::Handle(Input::Timer(timer)) => (u32::MAX - 1, timer),
            Self::Handle(Input::Start) => (u32::MAX - 2, Life::Up as u32),
            Self::Handle(Input::Outside(index)) => (u32::MAX - 3, index),
            Self::Become(life) => (u32::MAX - 2, life as u32),
        };
        u64::from(high) << 32 | u64::from(low)
    }
}

/// What a handler call does.
#[derive(Clone, Copy)]
pub(crate) struct Effect {
    /// The node's next local state.
    pub local: u32,
    first_send: u32,
    last_send: u32,
    timers: u32,
    /// Where the effects of going down inside the call begin in [`Tables::aborts`], and their number.
    first_abort: u32,
    pub aborts: u16,
    /// The node changes a role that it had decided.
    pub changes_decision: bool,
    /// The node takes no further step.
    pub halts: bool,
}

impl Effect {
    /// This effect, followed by one that sends nothing.
    pub fn then(self, next: Self) -> Self {
        Self { local: next.local, halts: next.halts, ..self }
    }
}

/// Timers set, with the pips after which they may fire, or cancelled; in order.
pub(crate) type TimerCommands = Vec<(Token, Option<RangeInclusive<u64>>)>;

pub(crate) struct Tables {
    pub actors: Actors,
    pub queues: Queues,
    /// Those of the scenario, which conditions can see.
    pub links: Links,
    /// It must not change once a call has been made.
    pub abort_points: AbortPoints,
    locals: IndexSet<Local, FxBuildHasher>,
    briefs: Vec<Brief>,
    only_waits: Vec<bool>,
    /// Whether any local state does more than wait for a message.
    has_active: bool,
    starts: FxHashMap<Seat, Effect>,
    calls: FxHashMap<(u32, u64), Effect>,
    /// The calls in the order in which they were first made.
    log: Vec<(u32, Call)>,
    aborts: Vec<Effect>,
    pub(super) aliases: Aliases,
    /// Whether any local state is halted, and whether any is down.
    pub(super) has_halted: bool,
    pub(super) has_gone_down: bool,
    /// Every effect's sends, end to end: a link and a message.
    pub sends: Vec<(Link, u32)>,
    /// The empty one is first.
    pub environments: IndexSet<Environment, FxBuildHasher>,
    timer_commands: IndexSet<TimerCommands, FxBuildHasher>,
}

impl Tables {
    pub fn new(actors: &Actors) -> Self {
        let (locals, briefs, only_waits, starts, calls, sends, timer_commands) = Default::default();
        let queues = Queues::new(actors.channels.into());
        Self {
            actors: actors.clone(),
            queues,
            links: Links::default(),
            abort_points: AbortPoints::None,
            locals,
            briefs,
            only_waits,
            starts,
            calls,
            sends,
            log: Vec::new(),
            aborts: Vec::new(),
            aliases: Aliases::default(),
            has_active: false,
            has_halted: false,
            has_gone_down: false,
            environments: IndexSet::from_iter([Environment::default()]),
            timer_commands,
        }
    }

    /// Whether they are of another graph than a scenario's.
    pub fn are_stale<A>(&self, scenario: &Scenario<A>) -> bool {
        scenario.graph() != self.actors.graph.as_ref()
            || scenario.ignores_boundary != self.actors.ignores_boundary
    }

    /// Starts afresh if they are stale, which it tells. [`Self::verify`] them first.
    pub fn move_to<A>(&mut self, scenario: &Scenario<A>) -> bool {
        let are_stale = self.are_stale(scenario);
        if are_stale {
            *self = Self::new(&scenario.place(&self.actors));
        }
        if self.links != scenario.links {
            self.links.clone_from(&scenario.links);
        }
        are_stale
    }

    pub fn local(&self, local: u32) -> &Local {
        &self.locals[local as usize]
    }

    #[inline]
    pub fn brief(&self, local: u32) -> Brief {
        self.briefs[local as usize]
    }

    /// Whether all these nodes are up, with no coin and no timer.
    #[inline]
    pub fn only_wait(&self, locals: &[u32]) -> bool {
        !self.has_active || locals.iter().all(|&local| self.only_waits[local as usize])
    }

    /// Where an effect's sends stand in [`Self::sends`].
    #[inline]
    pub fn sends_of(effect: Effect) -> Range<usize> {
        effect.first_send as usize..effect.last_send as usize
    }

    pub fn timers_of(&self, effect: Effect) -> &TimerCommands {
        &self.timer_commands[effect.timers as usize]
    }

    /// Every seat that has been started.
    pub fn seats(&self) -> impl Iterator<Item = Seat> {
        self.starts.keys().copied()
    }

    /// Every call that has been made, with the local state that it was made in.
    pub fn calls(&self) -> &[(u32, Call)] {
        &self.log
    }

    pub fn has_ignored_a_message(&self) -> bool {
        let mut deliveries =
            self.log.iter().filter(|entry| matches!(entry.1, Call::Handle(Input::Message { .. })));
        deliveries.any(|&(local, call)| {
            self.known(local, call).is_some_and(|reaction| reaction.local == local)
        })
    }

    /// What is done of an effect if the node goes down at each of its [`AbortPoints`].
    #[inline]
    pub fn aborts(&self, effect: Effect) -> &[Effect] {
        &self.aborts[effect.first_abort as usize..][..effect.aborts.into()]
    }

    /// What `on_start` does in a seat, or how it misbehaves.
    #[inline(always)]
    pub fn start(&mut self, seat: Seat) -> Result<Effect, Misconduct> {
        loop {
            match self.starts.get(&seat) {
                Some(&known) => return Ok(known),
                None => self.start_anew(seat)?,
            }
        }
    }

    #[cold]
    fn start_anew(&mut self, seat: Seat) -> Result<(), Misconduct> {
        let reaction = self.react(seat, &Request::first_start())?;
        let (status, timers, coin) = (reaction.0.status.clone(), Vec::new(), Vec::new());
        let storage = self.actors.handlers.first_storage(seat);
        let before = Local { seat, status, timers, coin, storage, life: Life::Up };
        let effect = self.record(before, reaction);
        self.starts.insert(seat, effect);
        Ok(())
    }

    /// What a handler does, or how it misbehaves.
    #[inline]
    pub fn call(&mut self, local: u32, call: Call) -> Result<Effect, Misconduct> {
        match self.known(local, call) {
            Some(known) => Ok(known),
            None => {
                self.call_anew(local, call).inspect(|&effect| self.remember(local, call, effect))
            }
        }
    }

    /// What a call does, if it has been made.
    #[inline(always)]
    pub fn known(&self, local: u32, call: Call) -> Option<Effect> {
        self.calls.get(&(local, call.pack())).copied()
    }

    /// What a call does, if it leaves its node as it is, even one that goes down before a save. No run
    /// need make the call, so any other is not remembered, and none is blamed.
    pub(super) fn probe(&mut self, local: u32, call: Call) -> Option<Effect> {
        let known = self.known(local, call);
        let effect = known.or_else(|| self.call_anew(local, call).ok())?;
        let keeps =
            |reaction: &Effect| self.local(reaction.local).storage == self.local(local).storage;
        if effect.local != local || !self.aborts(effect).iter().all(keeps) {
            return None;
        } else if known.is_none() {
            self.remember(local, call, effect);
        }
        Some(effect)
    }

    fn remember(&mut self, local: u32, call: Call, effect: Effect) {
        self.calls.insert((local, call.pack()), effect);
        self.log.push((local, call));
    }

    #[cold]
    pub(super) fn call_anew(&mut self, local: u32, call: Call) -> Result<Effect, Misconduct> {
        let message = self.message_of(call).cloned();
        self.make(self.local(local).clone(), call, message.as_ref())
    }

    pub fn message_of(&self, call: Call) -> Option<&Token> {
        let Call::Handle(Input::Message { message, .. }) = call else { return None };
        Some(&self.queues.messages[message as usize])
    }

    /// Makes a call with these very values, and does not remember it.
    pub(super) fn make(
        &mut self,
        mut local: Local,
        call: Call,
        message: Option<&Token>,
    ) -> Result<Effect, Misconduct> {
        let input = match call {
            Call::START if local.life == Life::Paused => return Ok(self.put_in(local, Life::Up)),
            Call::Become(life) => return Ok(self.put_in(local, life)),
            Call::Handle(input) => input.map(|&index| match input {
                Input::Coin(_) => local.coin[index as usize].0.clone(),
                Input::Outside(_) => local.status.inputs[index as usize].clone(),
                Input::Timer(_) => local.timers.remove(index as usize),
                _ => message.expect("the message is given").clone(),
            }),
        };
        let source = |port| Wiring::of(local.seat).source(Link { node: local.seat.index, port });
        let request = Request::new(&local.status.state, input, source);
        let reaction = self.react(local.seat, &request.with_saved(local.storage.as_ref()))?;
        Ok(self.record(local, reaction))
    }

    /// The effect of changing nothing but whether a node takes steps.
    fn put_in(&mut self, mut local: Local, life: Life) -> Effect {
        local.life = life;
        match life {
            Life::Wiped => (local.life, local.storage) = (Life::Down, None),
            Life::Starting | Life::Unstarted | Life::Dead => {
                local.storage = self.actors.handlers.first_storage(local.seat)
            }
            _ => {}
        }
        if life == Life::Unstarted {
            local.status.role = Role::Undecided;
        }
        self.effect(local, 0..0, Vec::new())
    }

    /// What a handler does, and the channel of each message that it sends.
    fn react(&self, seat: Seat, call: &Request) -> Result<(Reaction, Vec<Link>), Misconduct> {
        let blame = |breach| call.blame(seat, breach);
        let reaction = self.actors.react(seat, call).map_err(blame)?;
        let links = reaction.sends.iter().map(|send| {
            reach(
                self.actors.graph.as_ref(),
                seat.index,
                Wiring::of(seat).link(seat.index, send.0)?,
            )
        });
        let links = links.collect::<Result<_, _>>().map_err(blame)?;
        Ok((reaction, links))
    }

    /// The effect of a reaction on a node that was in the state `before`, but for a timer that fired.
    fn record(&mut self, before: Local, (reaction, links): (Reaction, Vec<Link>)) -> Effect {
        let Reaction { status, sends, saves, timers: commands, coin, .. } = reaction;
        let first = self.sends.len();
        for (link, (_, message)) in links.into_iter().zip(sends) {
            let number = self.queues.intern(message.clone());
            self.aliases.of_message(number, &self.queues.messages[number as usize], message);
            self.sends.push((link, number));
        }
        let changes_decision =
            before.status.role != Role::Undecided && before.status.role != status.role;
        let (first_abort, mut storage) = (self.aborts.len() as u32, before.storage.clone());
        let between_sends = self.abort_points == AbortPoints::All && status.beyond.is_none();
        let (mut saves, mut has_begun) = (saves.into_iter().peekable(), false);
        for end in first..=self.sends.len() {
            loop {
                let save = saves.next_if(|save| first + save.0 == end);
                let is_point = match save {
                    Some(_) => self.abort_points != AbortPoints::None,
                    None => between_sends && has_begun && end < self.sends.len(),
                };
                if is_point {
                    // Until its last save, the node shows the state that it had before the call.
                    let is_saved = save.is_none() && saves.peek().is_none();
                    let status = if is_saved { &status } else { &before.status }.clone();
                    let storage = storage.clone();
                    let down = Local { status, storage, life: Life::Down, ..before.clone() };
                    let abort = self.effect(down, first..end, Vec::new());
                    self.aborts
                        .push(Effect { changes_decision: changes_decision && is_saved, ..abort });
                }
                has_begun = true;
                let Some((_, saved)) = save else { break };
                storage = Some(saved);
            }
        }
        let mut timers = before.timers;
        for (timer, pips) in &commands {
            timers.retain(|set| set != timer);
            timers.extend(pips.is_some().then(|| timer.clone()));
        }
        timers.sort();
        let aborts = u16::try_from(self.aborts.len() - first_abort as usize).unwrap_or(u16::MAX);
        let next = Local { seat: before.seat, status, timers, coin, storage, life: Life::Up };
        let sends = first..self.sends.len();
        Effect { first_abort, aborts, changes_decision, ..self.effect(next, sends, commands) }
    }

    fn effect(&mut self, next: Local, sends: Range<usize>, timers: TimerCommands) -> Effect {
        let local = self.intern(next);
        Effect {
            local,
            first_send: sends.start as u32,
            last_send: sends.end as u32,
            timers: self.timer_commands.insert_full(timers).0 as u32,
            first_abort: 0,
            aborts: 0,
            changes_decision: false,
            halts: self.brief(local).halted,
        }
    }

    fn intern(&mut self, mut local: Local) -> u32 {
        let halted = local.life.is_final() || local.status.beyond.is_some();
        if halted || !matches!(local.life, Life::Up | Life::Paused) {
            local.timers.clear();
            local.coin.clear();
        }
        if matches!(local.life, Life::Down | Life::Crashed) && local.status.panic.is_none() {
            local.status.state = self.actors.handlers.when_down(local.seat, local.status.state);
        }
        if let Some((number, known)) = self.locals.get_full(&local) {
            self.aliases.of_local(number as u32, known, local);
            return number as u32;
        }
        let is_up = local.life == Life::Up;
        let brief = Brief {
            options: if is_up { local.coin.len() as u32 } else { 0 },
            timers: if is_up { local.timers.len() as u32 } else { 0 },
            inputs: if is_up && local.coin.is_empty() {
                local.status.inputs.len().try_into().unwrap_or(u16::MAX)
            } else {
                0
            },
            identity: local.seat.identity,
            role: local.status.role,
            life: local.life,
            service: local.status.service,
            halted,
            has_panicked: local.status.panic.is_some(),
        };
        self.has_halted |= halted;
        self.has_gone_down |= local.life.is_away();
        self.briefs.push(brief);
        let only_waits = brief.options == 0 && brief.timers == 0 && is_up && !halted;
        self.has_active |= !only_waits;
        self.only_waits.push(only_waits);
        self.locals.insert_full(local).0 as u32
    }
}
