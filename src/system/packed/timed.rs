//! The packed system with clocks. A state is one of the system without them, and their readings.
//!
//! A state's clocks are in a fixed order: each node's timers, and then each channel's messages.

use super::clocks::{Clocks, Extents, Guard, Invariant, MAX_WAITS, Source, Window};
use super::tables::{Effect, Tables};
use super::zone::{Stage, waits};
use super::{Options, PackedActors};
use crate::meter::{Limit, Meter};
use crate::network::timing::{FOR_EVER, drifted, first_arrival};
use crate::network::{Delay, Input, Life, Link, Move, Scenario, TimedMove, Wiring, faults};
use crate::protocol::{Mask, Observation};
use crate::system::{Edge, Label, Space, Stop};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A move from one state with clocks, and where it leads.
struct Transition<C> {
    step: TimedMove,
    guard: Guard,
    sources: Vec<Source>,
    to: u32,
    clocks: C,
    /// Whether no time passes before the next move.
    stands: bool,
}

/// Where the clocks of one state without them stand in their order.
struct Places {
    /// The first clock of each node and then of each channel, and at the end how many there are.
    firsts: Vec<usize>,
    invariant: Invariant,
}

pub(crate) struct PackedTimed<'a, C> {
    untimed: &'a mut PackedActors,
    scenario: &'a Scenario,
    wiring: Wiring,
    meter: Meter,
    clocks: IndexSet<C, FxBuildHasher>,
    /// Each is a state without clocks, and the number of their readings.
    states: IndexSet<(u32, u32), FxBuildHasher>,
    /// For each state without clocks, those with its largest zones.
    largest: Vec<Vec<(u32, Extents)>>,
    /// For a state whose zone a later one includes, that one. It need not be expanded.
    covers: FxHashMap<u32, u32>,
    /// Whether every state must be expanded, so that none is reached later than it could be.
    keeps_depth: bool,
    /// The clocks that start with the nodes, and whether time stands still in state 0.
    started: (Vec<Source>, bool),
}

impl<'a, C: Clocks> PackedTimed<'a, C> {
    pub fn start(
        untimed: &'a mut PackedActors,
        scenario: &'a Scenario,
        (options, keeps_depth): (Options, bool),
        meter: &Meter,
    ) -> Result<Self, Stop> {
        untimed.start(scenario, options)?;
        let (wiring, meter) = (scenario.wiring(untimed.tables.actors.topology), meter.clone());
        let (clocks, states, largest, covers, started) = Default::default();
        let mut space = Self {
            untimed,
            scenario,
            wiring,
            meter,
            clocks,
            states,
            largest,
            covers,
            keeps_depth,
            started,
        };
        let starts: Vec<_> = (0..).zip(space.untimed.starts().iter().copied()).collect();
        let sources = space.sources(None, &starts, 0);
        let (stands, clocks) = C::default().moved(&sources, &space.places(0).invariant).remove(0);
        space.started = (sources, stands);
        space.insert(0, clocks);
        Ok(space)
    }

    /// Whether every path that a search takes is as short as can be.
    pub fn is_shortest(&self) -> bool {
        self.covers.is_empty()
    }

    fn tables(&self) -> &Tables {
        &self.untimed.tables
    }

    fn place(&self, link: Link) -> usize {
        link.node as usize * self.wiring.ports() + link.port as usize
    }

    fn places(&self, state: u32) -> Places {
        let (tables, locals) = (self.tables(), self.untimed.locals(state));
        let timers = (0..).zip(locals).map(|(node, &it)| (node, tables.local(it).timers.len()));
        let channels = self.wiring.links().zip(self.untimed.channels(state));
        let channels =
            channels.map(|(link, &it)| (link.node, tables.queues.get(it).length as usize));
        let (mut firsts, mut binds) = (vec![0], Vec::new());
        for (node, count) in timers.chain(channels) {
            binds.resize(
                binds.len() + count,
                tables.brief(locals[node as usize]).life != Life::Paused,
            );
            firsts.push(binds.len());
        }
        let mut briefs = locals.iter().map(|&local| tables.brief(local));
        // A node beyond the boundary would otherwise miss its deadlines, as if it had crashed.
        let is_urgent = self.untimed.is_beyond(state)
            || briefs.any(|it| it.options > 0 || it.life == Life::Starting);
        Places { firsts, invariant: Invariant { binds, is_urgent } }
    }

    /// A message is handled, and overtakes another, once it can have arrived. The unit schedule
    /// also has its order of ties, in which a message that is lost as it arrives need not wait.
    fn guard(&self, state: u32, places: &Places, step: Move) -> Guard {
        let (n, tables) = (self.wiring.n as usize, self.tables());
        let clock = |link, position: u32| places.firsts[n + self.place(link)] + position as usize;
        let is_unit = self.scenario.has_unit_schedule();
        let (ready, early) = match (step, step.input()) {
            (Move::Tamper { link, position, to, .. }, _) if position != to => {
                (clock(link, position.max(to)), Vec::new())
            }
            (Move::Delay { link, position }, _) => (clock(link, position), Vec::new()),
            (_, Some((node, Input::Message { port, message: position }))) => {
                let (own, channels) = (Link { node, port }, self.untimed.channels(state));
                let head = |link: Link| tables.queues.get(channels[self.place(link)]);
                let message = |link: &Link| &tables.queues.messages[head(*link).head as usize];
                let order = |a: &Link, b: &Link| {
                    tables.actors.handlers.arrival_order(message(a), message(b))
                };
                let goes_first = |&link: &Link| {
                    let pair = [link.min(own), link.max(own)].into_iter();
                    head(link).length > 0 && first_arrival(pair, order) != Some(own)
                };
                // A message that is held back may take any place in the order.
                let inbound =
                    &channels[self.place(Link { node, port: 0 })..][..self.wiring.ports()];
                let mut inbound =
                    inbound.iter().flat_map(|&channel| tables.queues.contents(channel));
                let is_handled = is_unit
                    && self.untimed.call(state, step).is_some()
                    && !inbound.any(|message| tables.queues.is_late(message));
                let ports = 0..if is_handled { self.wiring.ports() as u32 } else { 0 };
                let rivals = ports.map(|port| Link { node, port }).filter(goes_first);
                (clock(own, position), rivals.map(|link| clock(link, 0)).collect())
            }
            (_, Some((node, Input::Timer(timer)))) => {
                let (first, binds) = (places.firsts[node as usize], &places.invariant.binds);
                let messages = (places.firsts[n]..binds.len()).filter(|&clock| binds[clock]);
                let before = messages.chain(first..first + timer as usize);
                (first + timer as usize, if is_unit { before.collect() } else { Vec::new() })
            }
            _ => return Guard::default(),
        };
        Guard { ready: Some(ready), early }
    }

    /// The clocks of the state `to`, after a move from a state and with these nodes' `effects`.
    fn sources(
        &self,
        from: Option<(u32, &Places, Move)>,
        effects: &[(u32, Effect)],
        to: u32,
    ) -> Vec<Source> {
        let (tables, n, mut sources) = (self.tables(), self.wiring.n as usize, Vec::new());
        for (node, &local) in self.untimed.locals(to).iter().enumerate() {
            let own = effects.iter().filter(|it| it.0 as usize == node);
            for timer in &tables.local(local).timers {
                let set =
                    own.clone().flat_map(|it| tables.timers_of(it.1)).rfind(|it| it.0 == *timer);
                sources.push(match (set.and_then(|it| it.1.clone()), from) {
                    (Some(pips), _) => {
                        let (first, last) = drifted(pips, self.scenario.drift).into_inner();
                        Source::Started(Window { first, last })
                    }
                    (None, from) => {
                        let (state, places, _) =
                            from.expect("a timer that was not set now was set before");
                        let before = &tables.local(self.untimed.locals(state)[node]).timers;
                        Source::Kept(
                            places.firsts[node]
                                + before.iter().take_while(|it| *it != timer).count(),
                        )
                    }
                });
            }
        }
        let (first, last) =
            self.scenario.links.delay.map(Delay::bounds).expect("the network has clocks");
        let mut channel = Vec::new();
        for (link, &after) in self.wiring.links().zip(self.untimed.channels(to)) {
            if tables.queues.get(after).length == 0 {
                continue;
            }
            if let Some((state, places, step)) = from {
                let kept = (places.firsts[n + self.place(link)]..).map(Source::Kept);
                channel.extend(
                    tables
                        .queues
                        .contents(self.untimed.channels(state)[self.place(link)])
                        .zip(kept),
                );
                match (step, step.input()) {
                    (Move::Tamper { fault, link: struck, position, to }, _) if struck == link => {
                        faults::tamper(fault, position, to, &mut channel)
                    }
                    (Move::Delay { link: struck, position }, _) if struck == link => {
                        let (message, source) = &mut channel[position as usize];
                        let late = tables.queues.messages[*message as usize].late();
                        *message =
                            tables.queues.messages.get_index_of(&late).expect("it is in flight")
                                as u32;
                        *source = Source::Started(Window { first: 0, last: FOR_EVER });
                    }
                    (_, Some((node, Input::Message { port, message: position })))
                        if link == (Link { node, port }) =>
                    {
                        channel.remove(position as usize);
                    }
                    _ => {}
                }
            }
            let sent = effects.iter().flat_map(|it| &tables.sends[Tables::sends_of(it.1)]);
            channel.extend(
                sent.filter(|it| it.0 == link)
                    .map(|it| (it.1, Source::Started(Window { first, last }))),
            );
            if !tables.queues.is_fifo() {
                channel.sort_by_key(|it| &tables.queues.messages[it.0 as usize]);
            }
            sources.extend(channel.drain(..).map(|it| it.1));
        }
        sources
    }

    /// Shows `visit` each transition from a state. No handler is called for a move that is not due.
    fn each_transition(
        &mut self,
        state: u32,
        mut visit: impl FnMut(&mut Self, Transition<C>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (from, clocks) = self.states[state as usize];
        let (places, mut steps) = (self.places(from), self.untimed.moves(from).to_vec());
        let mut done = 0;
        while let Some(&step) = steps.get(done) {
            done += 1;
            let guard = self.guard(from, &places, step);
            let enabled = self.clocks[clocks as usize].enabled(&places.invariant, &guard);
            if enabled.is_empty() {
                continue;
            } else if enabled.len() >= MAX_WAITS {
                return Err(Limit::Memory.into());
            }
            self.untimed.aborts(from, step, &mut steps)?;
            let (to, effect) = self.untimed.step(from, step)?;
            let effects = Vec::from_iter(step.input().map(|it| it.0).zip(effect));
            let (sources, invariant) = (
                self.sources(Some((from, &places, step)), &effects, to),
                self.places(to).invariant,
            );
            for (wait, clocks) in enabled {
                for (stands, clocks) in clocks.moved(&sources, &invariant) {
                    let (step, guard, sources) =
                        (TimedMove { wait, step }, guard.clone(), sources.clone());
                    visit(self, Transition { step, guard, sources, to, clocks, stands })?;
                }
            }
        }
        Ok(())
    }

    /// The number of a state, or of one that covers it.
    fn insert(&mut self, untimed: u32, clocks: C) -> u32 {
        if C::IS_SYMBOLIC {
            self.largest.resize(self.untimed.size(), Vec::new());
            let zone = |state: u32| &self.clocks[self.states[state as usize].1 as usize];
            let (known, new) = (&mut self.largest[untimed as usize], self.states.len() as u32);
            // Extents rule most zones out before those are fetched.
            let (own, reach) =
                (clocks.extents(), |a: &Extents, b: &Extents| a.iter().zip(b).all(|(a, b)| a >= b));
            let is_larger = |it: &&(_, _)| reach(&it.1, &own) && zone(it.0).includes(&clocks);
            if let Some(larger) = known.iter().find(is_larger) {
                return larger.0;
            }
            let smaller =
                known.extract_if(.., |it| reach(&own, &it.1) && clocks.includes(zone(it.0)));
            self.covers.extend(smaller.filter(|_| !self.keeps_depth).map(|it| (it.0, new)));
            known.push((new, own));
        }
        let clocks = self.clocks.insert_full(clocks).0 as u32;
        self.states.insert_full((untimed, clocks)).0 as u32
    }
}

impl<C: Clocks> Space for PackedTimed<'_, C> {
    type Move = TimedMove;

    fn size(&self) -> usize {
        self.states.len()
    }

    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        if let Some(&to) = self.covers.get(&state) {
            edges.push(Edge { to, opens: true, weight: Label::Plain });
            return Ok(false);
        }
        self.each_transition(
            state,
            |this, Transition { step: TimedMove { step, .. }, to, clocks, .. }| {
                edges.push(Edge::of(step, this.insert(to, clocks)));
                Ok(this.meter.allows(this.size())?)
            },
        )?;
        Ok(self.untimed.is_end(self.states[state as usize].0))
    }

    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation {
        self.untimed.judge(self.states[state as usize].0, at_end, wanted)
    }

    fn is_beyond(&self, state: u32) -> bool {
        self.untimed.is_beyond(self.states[state as usize].0)
    }

    fn longest_channel(&self, state: u32) -> usize {
        self.untimed.longest_channel(self.states[state as usize].0)
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<TimedMove> {
        let (mut moves, mut stages, mut is_urgent) = (Vec::new(), Vec::new(), self.started.1);
        for &(state, edge) in path {
            let (mut taken, mut count) = (None, 0..);
            let find = |_: &mut Self, transition| {
                taken = taken.take().or((count.next() == Some(edge)).then_some(transition));
                Ok(())
            };
            self.each_transition(state, find).ok();
            let Transition { step, guard, sources, stands, .. } =
                taken.expect("the path has been walked before");
            let invariant =
                Invariant { is_urgent, ..self.places(self.states[state as usize].0).invariant };
            stages.push(Stage { invariant, guard, sources });
            moves.push(step);
            is_urgent = stands;
        }
        if C::IS_SYMBOLIC {
            moves
                .iter_mut()
                .zip(waits(&self.started.0, &stages))
                .for_each(|(step, wait)| step.wait = wait);
        }
        moves
    }

    fn boundary(&self) -> Option<String> {
        self.untimed.boundary()
    }
}
