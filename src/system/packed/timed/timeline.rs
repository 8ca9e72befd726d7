//! The clocks of a packed state: which there are, what a move asks of them, and what it does to them.

use super::super::channels::EMPTY;
use super::super::step::Layout;
use super::super::tables::{Effect, Tables};
use crate::network::timing::{FOR_EVER, drifted, first_arrival};
use crate::network::{Delay, Input, Life, Link, Move, Scenario, faults};
use crate::protocol::Claim;
use std::ops::RangeInclusive;

/// The fewest and the most pips after which a message arrives or a timer fires.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct Window {
    pub first: u64,
    pub last: u64,
}

impl Window {
    /// What is left of it after a wait.
    #[inline]
    pub fn after(self, wait: u64) -> Self {
        let last = if self.last == FOR_EVER { FOR_EVER } else { self.last.saturating_sub(wait) };
        Self { first: self.first.saturating_sub(wait), last }
    }

    /// The wait after which it changes no more.
    #[inline]
    pub fn extent(self) -> u64 {
        if self.last == FOR_EVER { self.first } else { self.last }
    }
}

impl From<(u64, u64)> for Window {
    fn from((first, last): (u64, u64)) -> Self {
        Self { first, last }
    }
}

/// Where a clock comes from, in the state after a move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// It had this index before the move.
    Kept(usize),
    Started(Window),
}

impl Source {
    /// Its window, given those of the clocks before the move.
    #[inline]
    pub fn window(self, before: &[Window]) -> Window {
        match self {
            Self::Kept(clock) => before[clock],
            Self::Started(window) => window,
        }
    }
}

/// One clock. Those of a state are sorted by place, and within a place as its timers or messages are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The word of the state that it belongs to: a node, a channel, or for a deadline the environment.
    pub place: u32,
    /// In a channel, its message.
    pub message: u32,
    pub source: Source,
}

/// When a move may happen.
#[derive(Clone, Default)]
pub(crate) struct Guard {
    /// This clock must have reached its first pip.
    pub ready: Option<usize>,
    /// These must not have reached their last.
    pub early: Vec<usize>,
}

/// A property whose condition must not be false for more than `limit` pips.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    pub property: usize,
    pub limit: u64,
}

impl Deadline {
    pub fn of(claims: &[Claim], property: usize) -> Self {
        Self { property, limit: claims[property].limit }
    }
}

/// The rules of time in one arrangement.
#[derive(Clone)]
pub(crate) struct Timeline {
    layout: Layout,
    /// By channel.
    delays: Vec<Window>,
    start: Window,
    drift: u32,
    is_lasting: bool,
    pub is_unit: bool,
    pub deadline: Option<Deadline>,
}

/// The index of the first clock at a place.
#[inline]
fn first_at(clocks: &[Clock], place: usize) -> usize {
    clocks.partition_point(|clock| (clock.place as usize) < place)
}

impl Timeline {
    pub fn new(layout: &Layout, scenario: &Scenario, deadline: Option<Deadline>) -> Self {
        let delay = |link: Link| scenario.links.delay_of(layout.wiring.sender(link), link.node);
        let window = |link| delay(link).map(Delay::bounds).expect("the network has clocks").into();
        Self {
            layout: layout.clone(),
            delays: layout.wiring.links().map(window).collect(),
            start: scenario.start.unwrap_or_default().into(),
            drift: scenario.drift,
            is_lasting: scenario.lasting,
            is_unit: scenario.has_unit_schedule(),
            deadline,
        }
    }

    #[inline]
    pub fn delay(&self, link: Link) -> Window {
        self.delays[self.layout.place(link) - self.layout.n]
    }

    /// The node at which a clock falls due. A deadline has none.
    #[inline]
    pub fn node_of(&self, clock: &Clock) -> Option<usize> {
        let Some(channel) = (clock.place as usize).checked_sub(self.layout.n) else {
            return Some(clock.place as usize);
        };
        (channel < self.delays.len()).then(|| channel / self.layout.ports)
    }

    /// The index of the deadline's clock, if that is running.
    #[inline]
    pub fn running_deadline(&self, clocks: &[Clock]) -> Option<usize> {
        clocks.last().filter(|last| self.node_of(last).is_none()).map(|_| clocks.len() - 1)
    }

    /// The node whose time stops at a clock's last pip. That of a paused node does not.
    #[inline]
    pub fn bound_node(&self, tables: &Tables, words: &[u32], clock: &Clock) -> Option<usize> {
        self.node_of(clock).filter(|&node| tables.brief(words[node]).life != Life::Paused)
    }

    /// Whether no time may pass before a node's next move, as it is starting or tossing.
    #[inline]
    pub fn is_urgent(tables: &Tables, local: u32) -> bool {
        let brief = tables.brief(local);
        brief.options > 0 || brief.life == Life::Starting
    }

    /// The clocks of a state, each as kept from itself. There are `count` of them.
    pub fn list(&self, tables: &Tables, words: &[u32], count: usize, clocks: &mut Vec<Clock>) {
        clocks.clear();
        let mut add = |place: usize, message| {
            clocks.push(Clock { place: place as u32, message, source: Source::Kept(clocks.len()) })
        };
        for (node, &local) in words[..self.layout.n].iter().enumerate() {
            let local = tables.local(local);
            (0..local.timers.len() + usize::from(local.life == Life::Unstarted))
                .for_each(|_| add(node, 0));
        }
        for (place, &channel) in (self.layout.n..).zip(self.layout.channels(words)) {
            tables.queues.contents(channel).for_each(|message| add(place, message));
        }
        if clocks.len() < count {
            let source = Source::Kept(clocks.len());
            clocks.push(Clock { place: words.len() as u32 - 1, message: 0, source });
        }
    }

    /// A message is handled, overtakes another or is held back once it can have arrived. The unit
    /// schedule also has its order of ties.
    pub fn guard(&self, tables: &Tables, words: &[u32], clocks: &[Clock], step: Move) -> Guard {
        let of_message =
            |link, position: u32| first_at(clocks, self.layout.place(link)) + position as usize;
        let (ready, early) = match (step, step.input()) {
            (Move::Tamper { link, position, to, .. }, _) if position != to => {
                (of_message(link, position.max(to)), Vec::new())
            }
            (Move::Delay { link, position, .. }, _) => (of_message(link, position), Vec::new()),
            (_, Some((node, input @ Input::Message { port, message: position }))) => {
                let is_ordered =
                    self.is_unit && self.layout.call_of(tables, words, node, input).is_some();
                let link = Link { node, port };
                let rivals = if is_ordered { self.rivals(tables, words, link) } else { Vec::new() };
                (
                    of_message(link, position),
                    rivals.into_iter().map(|rival| of_message(rival, 0)).collect(),
                )
            }
            (_, Some((node, Input::Timer(timer)))) => {
                let first = first_at(clocks, node as usize);
                let binds =
                    |&clock: &usize| self.bound_node(tables, words, &clocks[clock]).is_some();
                let messages = || (first_at(clocks, self.layout.n)..clocks.len()).filter(binds);
                let earlier = first..first + timer as usize;
                (
                    earlier.end,
                    if self.is_unit { messages().chain(earlier).collect() } else { Vec::new() },
                )
            }
            (_, Some((node, Input::Start)))
                if tables.brief(words[node as usize]).life == Life::Unstarted =>
            {
                (first_at(clocks, node as usize), Vec::new())
            }
            _ => return Guard::default(),
        };
        Guard { ready: Some(ready), early }
    }

    /// Under the unit schedule, the channels whose first message goes before that of `own`. While a
    /// message to the node is held back, it may take them in any order.
    fn rivals(&self, tables: &Tables, words: &[u32], own: Link) -> Vec<Link> {
        let (queues, channel) = (&tables.queues, |link| words[self.layout.place(link)]);
        let inbound = (0..self.layout.ports as u32).map(|port| Link { port, ..own });
        if inbound
            .clone()
            .flat_map(|link| queues.contents(channel(link)))
            .any(|sent| queues.is_late(sent))
        {
            return Vec::new();
        }
        let head = |link: &Link| &queues.messages[queues.get(channel(*link)).head as usize];
        let order = |a: &Link, b: &Link| tables.actors.handlers.arrival_order(head(a), head(b));
        let goes_first = |&link: &Link| {
            channel(link) != EMPTY
                && first_arrival([link.min(own), link.max(own)].into_iter(), order) != Some(own)
        };
        inbound.filter(goes_first).collect()
    }

    /// The longest wait that integer clocks allow, given what is left of their `windows`. No time
    /// passes beyond the boundary, where a halted node would miss its timers as if it had crashed.
    pub fn longest_wait(
        &self,
        tables: &Tables,
        words: &[u32],
        clocks: &[Clock],
        windows: &[Window],
    ) -> u64 {
        let stands = |&local: &u32| Self::is_urgent(tables, local) || tables.is_beyond(local);
        if words[..self.layout.n].iter().any(stands) {
            return 0;
        }
        let binding = clocks
            .iter()
            .zip(windows)
            .filter(|(clock, _)| self.bound_node(tables, words, clock).is_some());
        binding.map(|(_, window)| window.last).min().unwrap_or(FOR_EVER)
    }

    /// The waits of up to `longest` pips after which a move with this guard can happen.
    pub fn waits(guard: &Guard, windows: &[Window], longest: u64) -> Option<RangeInclusive<u64>> {
        let before_last =
            |most: u64, &clock: &usize| Some(most.min(windows[clock].last.checked_sub(1)?));
        let most = guard.early.iter().try_fold(longest, before_last)?;
        Some(guard.ready.map_or(0, |clock| windows[clock].first)..=most)
            .filter(|waits| !waits.is_empty())
    }

    /// The clocks of the first state, in which the nodes have done these `starts`.
    pub fn first(&self, tables: &Tables, words: &[u32], starts: &[Effect]) -> Vec<Clock> {
        let mut clocks = Vec::new();
        for (node, &effect) in (0..).zip(starts) {
            self.wind(tables, (node, None), effect, &mut clocks);
        }
        self.tidy(tables, words, &mut clocks);
        self.keep_deadline(tables, words, None, &mut clocks);
        clocks
    }

    /// Turns the `clocks` of the state `before` into those of the state `after` a move.
    pub fn advance(
        &self,
        tables: &Tables,
        (before, after): (&[u32], &[u32]),
        (step, effect): (Move, Option<Effect>),
        clocks: &mut Vec<Clock>,
    ) {
        let deadline = self.running_deadline(clocks).map(|index| clocks.remove(index).source);
        let first = |clocks: &[Clock], link| first_at(clocks, self.layout.place(link)) as u32;
        match (step, step.arrival()) {
            (_, Some((link, position))) => {
                _ = clocks.remove((first(clocks, link) + position) as usize)
            }
            (Move::Tamper { fault, link, position, to }, _) => {
                let first = first(clocks, link);
                faults::tamper(fault.kind, first + position, first + to, clocks)
            }
            (Move::Delay { link, position, .. }, _) => {
                let index = (first(clocks, link) + position) as usize;
                let (clock, messages) = (&mut clocks[index], &tables.queues.messages);
                let late = messages.get_index_of(&messages[clock.message as usize].late());
                clock.message = late.expect("it is in flight") as u32;
                clock.source = Source::Started(Window { first: 0, last: FOR_EVER });
            }
            _ => {}
        }
        if let Some(effect) = effect {
            let node = tables.local(effect.local).seat.index;
            self.wind(tables, (node, Some(before[node as usize])), effect, clocks);
        }
        self.tidy(tables, after, clocks);
        self.keep_deadline(tables, after, deadline.filter(|_| !step.is_disturbance()), clocks);
    }

    /// Gives a node the clocks of its timers after an `effect`, and adds those of what it sent.
    fn wind(
        &self,
        tables: &Tables,
        (node, before): (u32, Option<u32>),
        effect: Effect,
        clocks: &mut Vec<Clock>,
    ) {
        let old = Vec::from_iter(clocks.extract_if(.., |clock| clock.place == node));
        let mut add = |place, message, source| clocks.push(Clock { place, message, source });
        let local = tables.local(effect.local);
        if local.life == Life::Unstarted {
            add(node, 0, Source::Started(self.start));
        }
        for timer in &local.timers {
            let set = tables.timers_of(effect).iter().rfind(|(set, _)| set == timer);
            let source = match set.and_then(|(_, pips)| pips.clone()) {
                Some(pips) => Source::Started(drifted(pips, self.drift).into_inner().into()),
                None => {
                    let timers = &tables.local(before.expect("the timer was set before")).timers;
                    old[timers.iter().take_while(|&earlier| earlier != timer).count()].source
                }
            };
            add(node, 0, source);
        }
        for &(link, message) in &tables.sends[Tables::sends_of(effect)] {
            add(self.layout.place(link) as u32, message, Source::Started(self.delay(link)));
        }
    }

    /// Drops the clocks of messages that were never put in flight, and puts the others in order.
    pub fn tidy(&self, tables: &Tables, words: &[u32], clocks: &mut Vec<Clock>) {
        let is_channel =
            |clock: &Clock| (self.layout.n..words.len() - 1).contains(&(clock.place as usize));
        clocks.retain(|clock| !is_channel(clock) || words[clock.place as usize] != EMPTY);
        let message = |clock: &Clock| &tables.queues.messages[clock.message as usize];
        clocks.sort_by(|a, b| {
            match a.place == b.place && is_channel(a) && !tables.queues.is_fifo() {
                true => message(a).cmp(message(b)),
                false => a.place.cmp(&b.place),
            }
        });
    }

    /// A deadline runs while its condition is false, and no fault is open that must end.
    fn keep_deadline(
        &self,
        tables: &Tables,
        words: &[u32],
        running: Option<Source>,
        clocks: &mut Vec<Clock>,
    ) {
        let Some(Deadline { property, limit }) = self.deadline else { return };
        let is_out = |&local: &u32| {
            matches!(tables.brief(local).life, Life::Down | Life::Paused | Life::Unstarted)
        };
        let is_excused = words[..self.layout.n].iter().any(is_out)
            || !self.is_lasting && !tables.environment(words).outages.is_empty();
        if !is_excused && !tables.holds(property, self.layout.n, words).0 {
            let source =
                running.unwrap_or(Source::Started(Window { first: limit + 1, last: FOR_EVER }));
            clocks.push(Clock { place: words.len() as u32 - 1, message: 0, source });
        }
    }
}
