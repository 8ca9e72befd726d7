//! The reference system with integer clocks: a wrapper that lets a move happen only at some pips.
//!
//! Every message and timer has a window: the fewest and the most pips that may yet pass before it
//! happens. A move is a wait and then a step, so the passing of time alone is no step.

use super::ActorSystem;
use super::actors::{State as Untimed, coin, life, timers};
use crate::network::timing::FOR_EVER;
use crate::network::{Input, Life, Link, Move, TimedMove};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{
    Claim, Fault, Kind, Mask, Observation, Reaction, Request, Role, Token, mask_where, members,
};
use crate::system::Panic;
use crate::system::{Action, Label, Sent, System, View};
use stateright::Model;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
struct Window {
    first: u64,
    last: u64,
}

#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
struct Clocks {
    /// Each channel's messages in its own order, and of equal ones without an order the oldest first.
    channels: BTreeMap<Link, Vec<(Token, Window)>>,
    /// Each node's timers, in their order.
    timers: BTreeMap<u32, Vec<(Token, Window)>>,
    /// When each node starts that has not yet.
    starts: BTreeMap<u32, Window>,
    /// For each deadline that is running, by its property, the pips after which it is missed.
    deadlines: BTreeMap<usize, u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    untimed: Untimed,
    clocks: Clocks,
    /// Only the story of a run reads it: two states that differ in nothing else are one.
    now: u64,
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.untimed == other.untimed && self.clocks == other.clocks
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.untimed, &self.clocks).hash(hasher);
    }
}

/// A message-passing algorithm on one network with bounded delays.
/// It keeps time for the deadlines in the mask.
#[derive(Clone)]
pub(crate) struct TimedSystem(ActorSystem, Mask);

impl Clocks {
    /// Each window, with the node that it falls due at.
    fn windows(&self) -> impl Iterator<Item = (u32, Window)> {
        let messages = self.channels.iter().map(|(link, messages)| (link.node, messages));
        let all = messages.chain(self.timers.iter().map(|(&node, timers)| (node, timers)));
        let starts = self.starts.iter().map(|(&node, &window)| (node, window));
        all.flat_map(|(node, all)| all.iter().map(move |&(_, window)| (node, window))).chain(starts)
    }

    fn after(mut self, wait: u64) -> Self {
        self.deadlines.values_mut().for_each(|left| *left = left.saturating_sub(wait));
        let pending = self.channels.values_mut().chain(self.timers.values_mut()).flatten();
        for window in pending.map(|(_, window)| window).chain(self.starts.values_mut()) {
            window.first = window.first.saturating_sub(wait);
            if window.last != FOR_EVER {
                window.last = window.last.saturating_sub(wait);
            }
        }
        self
    }
}

impl TimedSystem {
    /// A system that keeps time for the deadlines among the `wanted` properties.
    pub fn new(system: ActorSystem, wanted: Mask) -> Self {
        let deadlines = mask_where(&system.claims, Kind::is_deadline) & wanted;
        Self(system, deadlines)
    }

    /// Whether a fault is open that must end, during which no deadline runs.
    fn is_excused(&self, state: &Untimed) -> bool {
        let is_out =
            |node| matches!(life(state, node), Life::Down | Life::Paused | Life::Unstarted);
        (0..self.0.n()).any(is_out) || !self.0.scenario.lasting && !state.history.outages.is_empty()
    }

    /// Starts the clocks of what one handler sends and sets.
    fn wind(&self, clocks: &mut Clocks, node: u32, reaction: Reaction, links: Vec<Link>) {
        for (link, (_, message)) in links.into_iter().zip(reaction.sends) {
            let delay =
                self.0.scenario.links.delay_of(node, link.node).expect("the network has clocks");
            let (first, last) = delay.bounds();
            clocks.channels.entry(link).or_default().push((message, Window { first, last }));
        }
        let (set, drift) =
            (clocks.timers.entry(node).or_default(), u64::from(self.0.scenario.drift));
        for (timer, pips) in reaction.timers {
            set.retain(|entry| entry.0 != timer);
            set.extend(pips.map(|pips| {
                if *pips.end() == FOR_EVER {
                    return (timer, Window { first: 0, last: FOR_EVER });
                }
                let first = (pips.start() * (1_000_000 - drift) / 1_000_000).max(1);
                (
                    timer,
                    Window { first, last: (pips.end() * (1_000_000 + drift)).div_ceil(1_000_000) },
                )
            }));
        }
    }

    /// Forgets the clocks of what the state no longer has, and puts the others in its order.
    fn tidy(&self, untimed: Untimed, mut clocks: Clocks, now: u64) -> State {
        clocks.channels.retain(|&link, _| !self.0.channel(&untimed, link).is_empty());
        clocks.timers.retain(|&node, _| !timers(&untimed, node).is_empty());
        clocks.timers.values_mut().for_each(|timers| timers.sort());
        if !self.0.is_fifo() {
            clocks.channels.values_mut().for_each(|messages| messages.sort());
        }
        clocks.starts.retain(|&node, _| life(&untimed, node) == Life::Unstarted);
        for property in members(self.1).filter(|_| self.0.breach(&untimed).is_none()) {
            if self.is_excused(&untimed) || self.0.holds(&untimed, property).0 {
                clocks.deadlines.remove(&property);
            } else {
                clocks.deadlines.entry(property).or_insert(self.0.claims[property].limit + 1);
            }
        }
        State { untimed, clocks, now }
    }

    /// The longest wait that is allowed, and the longest that leads somewhere new. Nothing may pass
    /// its last pip unless its node is paused, and no time passes while a node is starting, tossing
    /// or beyond the boundary.
    fn longest_wait(&self, State { untimed, clocks, .. }: &State) -> (u64, u64) {
        let is_urgent = |node| match life(untimed, node) {
            Life::Up => !coin(untimed, node).is_empty(),
            life => life == Life::Starting,
        };
        let due = clocks.windows().filter(|entry| life(untimed, entry.0) != Life::Paused);
        let deadline = due.map(|entry| entry.1.last).min().unwrap_or(FOR_EVER);
        let stands = self.0.boundary(untimed).is_some() || (0..self.0.n()).any(is_urgent);
        let deadline = if stands { 0 } else { deadline };
        let changes = clocks
            .windows()
            .map(|(_, window)| if window.last == FOR_EVER { window.first } else { window.last });
        let changes = changes.chain(clocks.deadlines.values().copied());
        (deadline, deadline.min(changes.max().unwrap_or(0)))
    }

    /// Whether a step can happen once its wait is over.
    fn is_due(&self, state: &State, TimedMove { wait, step }: TimedMove) -> bool {
        let State { untimed, clocks, .. } = state;
        let has_come =
            |link, position: u32| clocks.channels[&link][position as usize].1.first <= wait;
        let is_unit = self.0.scenario.has_unit_schedule();
        match (step, step.input()) {
            (Move::Wait, _) => wait > 0 && clocks.deadlines.values().any(|&left| left == wait),
            (Move::Tamper { link, position, to, .. }, _) if position != to => {
                has_come(link, position.max(to))
            }
            (Move::Delay { link, position, .. }, _) => has_come(link, position),
            (_, Some((node, Input::Message { port, message: position }))) => {
                let link = Link { node, port };
                let inbound = clocks.channels.iter().filter(|(link, _)| link.node == node);
                let awaits_late =
                    inbound.flat_map(|(_, messages)| messages).any(|(message, _)| message.is_late);
                let is_lost =
                    || self.0.input(&state.untimed, Move::deliver(link, position)).is_none();
                has_come(link, position)
                    && (!is_unit
                        || awaits_late
                        || is_lost()
                        || self.first_arrival(state, node, wait) == Some(link))
            }
            (_, Some((node, Input::Timer(timer)))) => {
                let set = &clocks.timers[&node];
                let mut arrivals = clocks
                    .channels
                    .iter()
                    .filter(|channel| life(untimed, channel.0.node) != Life::Paused);
                let is_early = arrivals
                    .any(|(_, messages)| messages.iter().any(|entry| entry.1.last <= wait))
                    || set[..timer as usize].iter().any(|entry| entry.1.last <= wait);
                set[timer as usize].1.first <= wait && !(is_unit && is_early)
            }
            (_, Some((node, Input::Start))) => {
                clocks.starts.get(&node).is_none_or(|start| start.first <= wait)
            }
            _ => true,
        }
    }

    /// Under the unit schedule, the channel that a node takes from next.
    fn first_arrival(&self, state: &State, node: u32, wait: u64) -> Option<Link> {
        let mut first: Option<(Link, &Token)> = None;
        for (&link, messages) in
            state.clocks.channels.iter().filter(|channel| channel.0.node == node)
        {
            let (head, window) = &messages[0];
            let is_before =
                |other: (_, _)| self.0.actors.handlers.arrival_order(head, other.1).is_lt();
            if window.first <= wait && first.is_none_or(is_before) {
                first = Some((link, head));
            }
        }
        first.map(|entry| entry.0)
    }

    fn after_waits(&self, state: &State, waits: impl Iterator<Item = u64>) -> Vec<TimedMove> {
        let steps = [self.0.moves(&state.untimed), vec![Move::Wait]].concat();
        let all = waits.flat_map(|wait| steps.iter().map(move |&step| TimedMove { wait, step }));
        all.filter(|&action| self.is_due(state, action)).collect()
    }
}

impl Model for TimedSystem {
    type State = State;
    type Action = TimedMove;

    fn init_states(&self) -> Vec<State> {
        let (untimed, mut clocks) = (self.0.start(), Clocks::default());
        for node in (0..self.0.n()).filter(|&node| life(&untimed, node) == Life::Up) {
            if let Ok((reaction, links)) = self.0.node(node).call(&Request::first_start()) {
                self.wind(&mut clocks, node, reaction, links);
            }
        }
        if let Some((first, last)) = self.0.scenario.start {
            clocks.starts.extend((0..self.0.n()).map(|node| (node, Window { first, last })));
        }
        vec![self.tidy(untimed, clocks, 0)]
    }

    fn actions(&self, state: &State, moves: &mut Vec<TimedMove>) {
        moves.extend(self.after_waits(state, 0..=self.longest_wait(state).1));
    }

    fn next_state(&self, state: &State, TimedMove { wait, step }: TimedMove) -> Option<State> {
        let untimed = self.0.next_state(&state.untimed, step)?;
        let mut clocks = state.clocks.clone().after(wait);
        match step {
            Move::Handle { input: Input::Start | Input::Outside(_), .. }
            | Move::Fail { .. }
            | Move::Abort { .. }
            | Move::Sever { .. }
            | Move::Heal { .. } => clocks.deadlines.clear(),
            _ => {}
        }
        match (step, step.input()) {
            (Move::Tamper { fault, link, position, to }, _) => {
                let channel = clocks.channels.get_mut(&link)?;
                let message = channel[position as usize].clone();
                if fault.kind != Fault::Duplicate {
                    channel.remove(position as usize);
                }
                if fault.kind != Fault::Loss {
                    channel.insert(to as usize, message);
                }
            }
            (Move::Delay { link, position, .. }, _) => {
                let (message, window) = &mut clocks.channels.get_mut(&link)?[position as usize];
                (*message, *window) = (message.late(), Window { first: 0, last: FOR_EVER });
            }
            (_, Some((node, Input::Message { port, message: position }))) => {
                clocks.channels.get_mut(&Link { node, port })?.remove(position as usize);
            }
            (_, Some((node, Input::Timer(at)))) => {
                drop(clocks.timers.get_mut(&node)?.remove(at as usize))
            }
            _ => {}
        }
        if let Some((node, reaction, links)) = self.0.reaction(&state.untimed, step) {
            self.wind(&mut clocks, node, reaction, links);
        }
        Some(self.tidy(untimed, clocks, state.now.saturating_add(wait)))
    }
}

impl System for TimedSystem {
    /// Each step at its first pip and at its last, and between them too where waits are short.
    fn choices(&self, state: &State) -> Vec<TimedMove> {
        let longest = self.longest_wait(state).1;
        let is_edge = |&TimedMove { wait, step }: &TimedMove| {
            wait == 0 || wait == longest || !self.is_due(state, TimedMove { wait: wait - 1, step })
        };
        let firsts =
            state.clocks.windows().map(|entry| entry.1.first).filter(|&wait| wait <= longest);
        let firsts =
            firsts.chain(state.clocks.deadlines.values().copied().filter(|&left| left <= longest));
        let waits = BTreeSet::from_iter(firsts.chain([longest]).chain(0..=longest.min(4)));
        let all = self.after_waits(state, waits.into_iter());
        all.into_iter().filter(|wait| longest <= 4 || is_edge(wait)).collect()
    }

    fn label(&self, state: &State, step: &TimedMove) -> Label {
        self.0.label(&state.untimed, &step.step)
    }

    fn is_disturbance(step: &TimedMove) -> bool {
        step.step.is_disturbance()
    }

    fn is_one_choice(a: &TimedMove, b: &TimedMove) -> bool {
        ActorSystem::is_one_choice(&a.step, &b.step)
    }

    fn claims(&self) -> &[Claim] {
        self.0.claims()
    }

    fn judge(&self, state: &State) -> Observation {
        let mut seen = self.0.judge(&state.untimed);
        for property in members(self.1).filter(|_| self.breach(state).is_none()) {
            seen.note(property, self.0.holds(&state.untimed, property));
            seen.flagged |=
                Mask::from(state.clocks.deadlines.get(&property) == Some(&0)) << property;
        }
        seen
    }

    fn longest_channel(&self, state: &State) -> usize {
        self.0.longest_channel(&state.untimed)
    }

    fn without_faults(&self, state: State) -> State {
        State { untimed: self.0.without_faults(state.untimed), ..state }
    }

    fn panic(&self, state: &State) -> Option<Panic> {
        self.0.panic(&state.untimed)
    }

    fn breach(&self, state: &State) -> Option<Misconduct> {
        self.0.breach(&state.untimed)
    }

    fn boundary(&self, state: &State) -> Option<String> {
        self.0.boundary(&state.untimed)
    }

    fn name(&self, state: &State, step: &TimedMove) -> Action {
        self.0.name(&state.untimed, &step.step)
    }

    fn named(&self, state: &State, action: &Action) -> Vec<TimedMove> {
        self.moves(state).into_iter().filter(|step| self.name(state, step) == *action).collect()
    }

    fn time(&self, state: &State) -> Option<u64> {
        Some(state.now)
    }

    fn moves_at(&self, state: &State, pip: Option<u64>) -> Vec<TimedMove> {
        let wait = pip.and_then(|pip| pip.checked_sub(state.now));
        self.after_waits(state, wait.filter(|&wait| wait <= self.longest_wait(state).0).into_iter())
    }

    fn named_at(&self, state: &State, action: &Action, pip: Option<u64>) -> Vec<TimedMove> {
        self.moves_at(state, pip)
            .into_iter()
            .filter(|step| self.name(state, step) == *action)
            .collect()
    }

    fn sends(&self, step: Option<(&State, &TimedMove)>) -> Vec<Sent> {
        self.0.sends(step.map(|(state, step)| (&state.untimed, &step.step)))
    }

    fn saved(&self, state: &State, step: &TimedMove) -> Option<String> {
        self.0.saved(&state.untimed, &step.step)
    }

    fn roles(&self, state: &State) -> Vec<Role> {
        self.0.roles(&state.untimed)
    }

    fn services(&self, state: &State) -> Vec<u32> {
        self.0.services(&state.untimed)
    }

    fn views(&self, state: &State) -> Vec<View> {
        let mut views = self.0.views_of_nodes(&state.untimed);
        let Clocks { timers, channels, .. } = &state.clocks;
        let timers = timers.iter().map(|(&node, timers)| (node, "timer".to_owned(), timers));
        let messages = channels.iter().map(|(&link, messages)| {
            (link.node, format!("from {}:", self.0.origin(link)), messages)
        });
        for (node, kind, all) in timers.chain(messages) {
            views[node as usize].pending.extend(all.iter().map(|(what, window)| {
                let at = |wait| self.0.scenario.unit.time(state.now + wait);
                let when = match (window.first, window.last) {
                    (_, 0) if life(&state.untimed, node) == Life::Paused => "is overdue".to_owned(),
                    (0, FOR_EVER) => "may come at any time".to_owned(),
                    (first, FOR_EVER) => format!("is due from {} on", at(first)),
                    (first, last) if first == last => format!("is due at {}", at(last)),
                    (0, last) => format!("is due by {}", at(last)),
                    (first, last) => format!("is due from {} to {}", at(first), at(last)),
                };
                format!("{kind} {what:?} {when}")
            }));
        }
        views
    }
}
