//! What a move does to a packed state.
//!
//! A state is a word for each node's local state, a word for each channel, and one for the
//! environment: the fault budget and the links that are down.

use super::access::Access;
use super::channels::{EMPTY, Edit};
use super::store::Draft;
use super::tables::{Call, Effect, Tables};
use crate::meter::{Limit, Meter};
use crate::network::{Environment, Input, Life, Link, Move, Scenario, Wiring, faults};
use crate::protocol::{Identity, Service};
use crate::system::Stop;

/// One arrangement, and where its parts stand in a state.
#[derive(Clone)]
pub(crate) struct Layout {
    pub wiring: Wiring,
    pub n: usize,
    pub ports: usize,
    pub meter: Meter,
    /// The most messages that a channel may hold.
    capacity: usize,
    /// For each channel, whether it is cut; empty if none is.
    cuts: Vec<bool>,
}

impl Layout {
    pub fn new(scenario: &Scenario, wiring: Wiring, meter: &Meter) -> Self {
        let (n, ports) = (wiring.n as usize, wiring.ports());
        let mut layout = Self {
            wiring,
            n,
            ports,
            meter: meter.clone(),
            capacity: meter.channel_capacity(n),
            cuts: Vec::new(),
        };
        layout.cut(scenario);
        layout
    }

    /// Takes on the cuts of an arrangement of the same size.
    pub fn cut(&mut self, scenario: &Scenario) {
        let (wiring, any) = (self.wiring, scenario.links.has_cuts());
        let links = wiring.links().take_while(|_| any);
        self.cuts =
            links.map(|link| scenario.links.is_cut(wiring.sender(link), link.node)).collect();
    }

    /// How many words a state has. The last is the environment.
    #[inline]
    pub fn width(&self) -> usize {
        self.n + self.n * self.ports + 1
    }

    #[inline]
    pub fn place(&self, link: Link) -> usize {
        self.n + link.node as usize * self.ports + link.port as usize
    }

    /// The channel at a place, if one is there.
    #[inline]
    pub fn link_at(&self, place: usize) -> Option<Link> {
        let channel = place.checked_sub(self.n).filter(|&channel| channel < self.n * self.ports)?;
        Some(Link { node: (channel / self.ports) as u32, port: (channel % self.ports) as u32 })
    }

    #[inline]
    pub fn channels<'a>(&self, words: &'a [u32]) -> &'a [u32] {
        &words[self.n..words.len() - 1]
    }

    /// The call that `input` makes a node take, unless it is a message that is lost as it arrives.
    #[inline(always)]
    pub fn call_of(&self, tables: &Tables, words: &[u32], node: u32, input: Input) -> Option<Call> {
        Some(match input {
            Input::Message { port, message: position } => {
                let link = Link { node, port };
                let is_lost = tables.has_gone_down
                    && tables.brief(words[node as usize]).life.is_away()
                    || words[words.len() - 1] != 0
                        && tables.environment(words).parts(self.wiring, link);
                let message = tables.queues.at(words[self.place(link)], position);
                (!is_lost).then_some(Call::Handle(Input::Message { port, message }))?
            }
            input => Call::Handle(input),
        })
    }

    /// Whether a message sent on a channel is dropped at once.
    #[inline(always)]
    pub fn drops(&self, tables: &Tables, words: &[u32], link: Link) -> bool {
        tables.has_halted && tables.brief(words[link.node as usize]).halted
            || self.cuts.get(self.place(link) - self.n) == Some(&true)
    }
}

/// Makes moves in a draft of a state.
pub(crate) struct Stepper<'a, D> {
    pub layout: &'a Layout,
    pub tables: Access<'a, Tables>,
    pub draft: &'a mut D,
}

impl Tables {
    #[inline]
    pub(super) fn environment(&self, words: &[u32]) -> &Environment {
        &self.environments[words[words.len() - 1] as usize]
    }
}

impl<D: Draft> Stepper<'_, D> {
    /// Starts every node in a draft of zeros, and leaves what each does in `starts`. Returns the
    /// largest identity that takes part in the election.
    pub fn start(
        &mut self,
        scenario: &Scenario,
        starts: &mut Vec<Effect>,
    ) -> Result<Identity, Stop> {
        let (budget, mut largest) = (scenario.budget(), 0);
        self.set_environment(Environment { budget, outages: Vec::new() })?;
        let tables = self.tables.exclusive()?;
        tables.move_to(scenario);
        tables.queues.order = scenario.order(tables.actors.channels);
        tables.abort_points = scenario.abort_points();
        starts.clear();
        // Every node needs its state before a message can be sent to it.
        for seat in scenario.seats(self.layout.wiring.topology) {
            self.layout.meter.allows(0)?;
            let mut effect = tables.start(seat).map_err(Stop::Breach)?;
            let (brief, is_dead) =
                (tables.brief(effect.local), scenario.dead.contains(&seat.index));
            let is_late = scenario.start.is_some() && brief.service != Some(Service::Reliable);
            let can_abort = effect.aborts > 0
                && !effect.halts
                && budget.aborts(brief.victim(seat.index)).next().is_some()
                && !scenario.started.contains(&seat.index);
            if is_dead || is_late || can_abort {
                let life = match (is_dead, is_late) {
                    (true, _) => Life::Dead,
                    (_, true) => Life::Unstarted,
                    _ => Life::Starting,
                };
                effect = tables.call(effect.local, Call::Become(life)).map_err(Stop::Breach)?;
            }
            if brief.service.is_none() && !is_dead {
                largest = seat.identity.max(largest);
            }
            self.draft.write(seat.index as usize, effect.local);
            starts.push(effect);
        }
        (0..).zip(starts).try_for_each(|(node, effect)| self.enact(node, *effect))?;
        Ok(largest)
    }

    #[inline(always)]
    fn read(&self, place: usize) -> u32 {
        self.draft.words()[place]
    }

    fn set_environment(&mut self, environment: Environment) -> Result<(), Stop> {
        let is_calm = environment.is_calm();
        let known = || self.tables.environments.get_index_of(&environment);
        let number = match is_calm.then_some(0).or_else(known) {
            Some(number) => number,
            None => self.tables.exclusive()?.environments.insert_full(environment).0,
        };
        self.draft.write(self.layout.width() - 1, number as u32);
        Ok(())
    }

    #[inline(always)]
    pub fn call(&mut self, node: u32, call: Call) -> Result<Effect, Stop> {
        let local = self.read(node as usize);
        // An effect that could come from either branch would pass through memory.
        loop {
            match self.tables.known(local, call) {
                Some(effect) => return Ok(effect),
                None => self.learn(local, call)?,
            }
        }
    }

    #[cold]
    fn learn(&mut self, local: u32, call: Call) -> Result<(), Stop> {
        self.tables.exclusive()?.call(local, call).map(drop).map_err(Stop::Breach)
    }

    #[inline(always)]
    pub fn call_of(&self, node: u32, input: Input) -> Option<Call> {
        self.layout.call_of(&self.tables, self.draft.words(), node, input)
    }

    /// Lists the ways in which a node can go down inside the handler that a move calls.
    #[inline]
    pub fn aborts(&mut self, step: Move, moves: &mut Vec<Move>) -> Result<(), Stop> {
        let budget = self.tables.environment(self.draft.words()).budget;
        if let Move::Handle { node, input } = step
            && let Some(call) = self.call_of(node, input)
        {
            for fault in budget.aborts(self.tables.brief(self.read(node as usize)).victim(node)) {
                let points = 0..self.call(node, call)?.aborts.into();
                moves.extend(points.map(|point| Move::Abort { fault, node, input, point }));
            }
        }
        Ok(())
    }

    /// Makes a move, and tells what it does to a node, if anything.
    #[inline(always)]
    pub fn apply(&mut self, step: Move) -> Result<Option<Effect>, Stop> {
        let Some((node, input)) = step.input() else { return self.strike(step) };
        let call = self.call_of(node, input);
        if let Input::Message { port, message: position } = input {
            self.edit(Link { node, port }, Edit::Arrive(position))?;
        }
        let Some(call) = call else { return Ok(None) };
        let mut effect = self.call(node, call)?;
        if let Move::Abort { fault, point, .. } = step {
            effect = self.tables.aborts(effect)[point as usize];
            self.strike(step)?;
            if let faults::Effect::Outage(life @ (Life::Crashed | Life::Wiped)) =
                fault.kind.effect()
            {
                self.draft.write(node as usize, effect.local);
                effect = effect.then(self.call(node, Call::Become(life))?);
            }
        } else if let Input::Outside(_) = input {
            self.strike(step)?;
        }
        self.enact(node, effect).map(|()| Some(effect))
    }

    /// The same for the head of a FIFO channel, where no fault is at work and the receiver is up.
    #[inline(always)]
    pub fn deliver(&mut self, link: Link) -> Result<Effect, Stop> {
        let message = self.tables.queues.at(self.read(self.layout.place(link)), 0);
        self.edit(link, Edit::Arrive(0))?;
        let effect =
            self.call(link.node, Call::Handle(Input::Message { port: link.port, message }))?;
        self.enact(link.node, effect)?;
        Ok(effect)
    }

    #[inline(always)]
    pub fn enact(&mut self, node: u32, effect: Effect) -> Result<(), Stop> {
        self.draft.write(node as usize, effect.local);
        for port in (0..self.layout.ports as u32).take_while(|_| effect.halts) {
            self.draft.write(self.layout.place(Link { node, port }), EMPTY);
        }
        for send in Tables::sends_of(effect) {
            let (link, message) = self.tables.sends[send];
            if !self.layout.drops(&self.tables, self.draft.words(), link) {
                self.edit(link, Edit::Push(message))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn edit(&mut self, link: Link, edit: Edit) -> Result<(), Stop> {
        let place = self.layout.place(link);
        let channel = match self.tables.queues.known(self.read(place), edit) {
            Some(channel) => channel,
            None => self.edit_anew(self.read(place), edit)?,
        };
        self.draft.write(place, channel);
        Ok(())
    }

    /// Only an edit that keeps to the limits is remembered.
    #[cold]
    fn edit_anew(&mut self, channel: u32, edit: Edit) -> Result<u32, Stop> {
        self.layout.meter.allows(0)?;
        let queues = &mut self.tables.exclusive()?.queues;
        queues.edit(channel, edit, self.layout.capacity).ok_or(Limit::InFlight.into())
    }

    /// Makes the part of a move that no handler does.
    #[cold]
    fn strike(&mut self, step: Move) -> Result<Option<Effect>, Stop> {
        self.set_environment(self.tables.environment(self.draft.words()).after(step))?;
        match (step, step.fault().map(|fault| fault.kind.effect())) {
            (Move::Tamper { fault, link, position, to }, _) => {
                self.edit(link, Edit::Tamper(fault.kind, position, to))?
            }
            (Move::Delay { link, position, .. }, _) => self.edit(link, Edit::Delay(position))?,
            (Move::Fail { node, .. }, Some(faults::Effect::Outage(life))) => {
                let effect = self.call(node, Call::Become(life))?;
                return self.enact(node, effect).map(|()| Some(effect));
            }
            _ => {}
        }
        Ok(None)
    }
}
