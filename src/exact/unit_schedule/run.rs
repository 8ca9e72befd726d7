//! One run in which every hop takes one pip, with each draw of chance left to the caller.
//!
//! Nothing that a node does in a pip reaches another before the next, so the order of the nodes
//! within a pip changes no cost. Coins are therefore put off until no node can do anything else,
//! by when most of the past is forgotten.
//!
//! Nor does that order change what the built-in properties see, as long as no leader steps down.
//! Where one does, or the model has an invariant of its own, nodes take their turns as they do in a
//! simulation, which no rotation preserves.

use super::configuration::{Configuration, Timer};
use super::hazards::{Fate, Hazards};
use super::judge::Judge;
use crate::exact::charges::Charges;
use crate::exact::ends::{all_finished, ending};
use crate::exact::process::{FixedRewards, Mark, Measure, Probability};
use crate::exact::{ExactJob, Halt};
use crate::meter::{Limit, Meter};
use crate::network::{Input, Life, Link, Move, Scenario, Symmetry, Wiring, ends_early, timing};
use crate::protocol::conduct::{Doing, Misconduct, guard};
use crate::protocol::{Actors, Channels, Role, Service};
use crate::system::packed::{Brief, Call, Effect, Tables};

/// A run is stored after this many pips without a decision, so that a loop is seen to close.
const MAX_UNSTORED: u32 = 256;

/// What happens next. A number is a place in the list of such things.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Crash,
    Deliver(usize),
    Toss,
    Strike,
    Timer(usize),
    EndOfPip,
}

pub(super) struct Run {
    pub tables: Tables,
    pub hazards: Hazards,
    charges: Charges,
    judge: Judge,
    meter: Meter,
    symmetry: Symmetry,
    scenario: Scenario,
    /// Whether the clock of this arrangement has been seen to start again, so that idle pips count.
    resumes: bool,
    /// Whether the order of the nodes within a pip matters.
    in_order: bool,
    pub current: Configuration,
    pub calls: u64,
    /// What the run has cost since it was last stored, and how it has ended.
    pub rewards: FixedRewards,
    end: Option<Mark>,
    pub log: Option<Vec<Move>>,
}

impl Run {
    pub fn new(job: &ExactJob, actors: &Actors, symmetry: Symmetry, meter: &Meter) -> Self {
        let (scenario, resumes, in_order, current, calls, end, log) = Default::default();
        let charges = Charges::new(&job.rules.costs, symmetry);
        let (rewards, judge) = (charges.blank(job.scenario.n), Judge::new(&job.rules.claims));
        let (tables, hazards, meter) =
            (Tables::new(actors), Hazards::new(&job.rates), meter.clone());
        Self {
            tables,
            hazards,
            charges,
            judge,
            meter,
            symmetry,
            scenario,
            resumes,
            in_order,
            current,
            calls,
            rewards,
            end,
            log,
        }
    }

    pub fn prepare(&mut self, scenario: &Scenario) -> Result<(), Halt> {
        self.scenario.clone_from(scenario);
        // Conditions ask the tables which links work.
        self.tables.links.clone_from(&scenario.links);
        (self.resumes, self.in_order) = (false, self.judge.has_invariant);
        Ok(self.meter.has_room(scenario.n * 256)?)
    }

    pub fn test_conditions(&mut self) -> Result<(), Halt> {
        self.judge.test_conditions(&mut self.tables)
    }

    pub fn start(&mut self) -> Result<(), Halt> {
        let is_opening = self.in_order && !self.judge.has_invariant;
        self.resume(&Configuration { is_opening, ..Configuration::default() }, 0);
        self.current.locals.resize(self.scenario.n as usize, 0);
        self.judge.largest = 0;
        for seat in Vec::from_iter(self.scenario.seats(self.tables.actors.topology)) {
            self.meter.allows(0)?;
            let effect = self.tables.start(seat).map_err(|what| Halt::Breach(0, what))?;
            if self.scenario.dead.contains(&seat.index) {
                self.current.locals[seat.index as usize] = effect.local;
                self.stop(seat.index, Life::Dead)?;
                continue;
            } else if self.tables.brief(effect.local).service.is_none() {
                self.judge.largest = self.judge.largest.max(seat.identity);
            }
            self.apply(seat.index, effect)?;
        }
        if self.in_order {
            self.current.tossing.reverse();
        }
        self.judge(false);
        Ok(())
    }

    /// Goes on from a configuration, to which some run made so many `calls`.
    pub fn resume(&mut self, from: &Configuration, calls: u64) {
        self.current.copy(from);
        self.rewards.clear();
        (self.calls, self.end) = (calls, None);
    }

    /// The mark of the present configuration, which is no end.
    pub fn mark(&self) -> Mark {
        if self.current.finished && !self.resumes { Mark::Finished } else { Mark::Running }
    }

    /// Goes on until the run must be stored, or else tells how it has ended.
    pub fn advance(&mut self) -> Result<Option<Mark>, Halt> {
        let mut pips = 0;
        while self.end.is_none() {
            self.meter.allows(0)?;
            let next = self.next()?;
            if pips == MAX_UNSTORED || matches!(next, Next::Toss) || self.outcomes(next) > 1 {
                if !self.in_order {
                    self.current.normalise();
                }
                break;
            }
            self.choose(next, 0)?;
            pips += u32::from(matches!(next, Next::EndOfPip));
        }
        Ok(self.end)
    }

    /// Timers come after all of a pip's messages.
    #[inline]
    pub fn next(&self) -> Result<Next, Halt> {
        let Configuration { tossing, handling, due, fresh, timers, .. } = &self.current;
        let is_free = |node| tossing.is_empty() || !self.in_order && self.brief(node).options == 0;
        Ok(if handling.is_some() {
            Next::Crash
        } else if self.judge.has_invariant && !fresh.is_empty() {
            Next::Strike
        } else if let Some(last) = due.iter().rposition(|envelope| is_free(envelope.0.node)) {
            Next::Deliver(self.first_arrival(last)?)
        } else if !tossing.is_empty() {
            Next::Toss
        } else if !fresh.is_empty() {
            Next::Strike
        } else {
            let due = timers.iter().position(|timer| timer.wait == 0);
            due.filter(|_| !self.ends_early(self.is_in_flight()))
                .map_or(Next::EndOfPip, Next::Timer)
        })
    }

    /// In how many ways that can turn out.
    #[inline]
    pub fn outcomes(&self, next: Next) -> usize {
        match next {
            Next::Crash => self.hazards.crashes.len(),
            Next::Toss => {
                self.current.tossing.last().map_or(0, |&tosser| self.brief(tosser).options as usize)
            }
            Next::Strike => self.fates(self.current.fresh[0].0).len(),
            Next::Timer(at) => 1 + usize::from(self.current.timers[at].slack > 0),
            Next::Deliver(_) | Next::EndOfPip => 1,
        }
    }

    /// Has it turn out in one of them, and tells how likely that is.
    #[inline]
    pub fn choose(&mut self, next: Next, outcome: usize) -> Result<Probability, Halt> {
        match next {
            Next::Crash => {
                let (node, call) =
                    self.current.handling.take().expect("a node is about to handle it");
                let (crashes, probability) = self.hazards.crashes[outcome];
                if crashes {
                    self.stop(node, Life::Crashed)?;
                    self.judge(false);
                } else {
                    self.call(node, call)?;
                }
                Ok(probability)
            }
            Next::Deliver(at) => self.deliver(at).map(|()| Probability::CERTAIN),
            Next::Toss => {
                let (node, option) =
                    (self.current.tossing.pop().expect("a coin is pending"), outcome as u32);
                let coin = &self.tables.local(self.current.locals[node as usize]).coin;
                let probability =
                    Probability::Ratio(coin[outcome].1, coin.iter().map(|side| side.1).sum());
                self.log
                    .iter_mut()
                    .for_each(|log| log.push(Move::Handle { node, input: Input::Coin(option) }));
                self.call(node, Call::Handle(Input::Coin(option))).map(|()| probability)
            }
            Next::Strike => {
                let envelope = self.current.fresh.remove(0);
                let (Fate { copies, delay }, probability) = self.fates(envelope.0)[outcome];
                match delay {
                    0 => self.current.sent.extend((0..copies).map(|_| envelope)),
                    _ => self.current.held.push((1 + delay, envelope)),
                }
                if self.judge.has_invariant {
                    self.judge(false);
                }
                Ok(probability)
            }
            Next::Timer(at) => {
                self.vet_order_of_timers()?;
                let Timer { wait, slack, .. } = &mut self.current.timers[at];
                let pips = *slack + 1;
                if outcome == 0 {
                    return self.fire(at).map(|()| Probability::Ratio(1, pips));
                }
                (*wait, *slack) = (1, *slack - 1);
                Ok(Probability::Ratio(pips - 1, pips))
            }
            Next::EndOfPip => self.end_pip().map(|()| Probability::CERTAIN),
        }
    }

    #[inline]
    fn brief(&self, node: u32) -> Brief {
        self.tables.brief(self.current.locals[node as usize])
    }

    fn wiring(&self) -> Wiring {
        self.scenario.wiring(self.tables.actors.topology)
    }

    fn fates(&self, link: Link) -> &[(Fate, Probability)] {
        &self.hazards.fates[usize::from(self.wiring().is_loopback(link))]
    }

    /// The place of the first message of the node whose last one is at `last`.
    #[inline]
    fn first_arrival(&self, last: usize) -> Result<usize, Halt> {
        let (due, node) = (&self.current.due, self.current.due[last].0.node);
        let first =
            due[..last].iter().rposition(|delivery| delivery.0.node != node).map_or(0, |at| at + 1);
        if due[first].0 == due[last].0 {
            return Ok(first);
        }
        let heads = (first..=last).filter(|&at| at == first || due[at].0 != due[at - 1].0);
        let (message, mut pair) =
            (|at: usize| &self.tables.queues.messages[due[at].1 as usize], (first, last));
        let order = |&new: &usize, &old: &usize| {
            pair = (new, old);
            self.tables.actors.handlers.arrival_order(message(new), message(old))
        };
        guard(|| Ok(timing::first_arrival(heads, order).unwrap_or(first))).map_err(|breach| {
            let doing =
                Doing::Ordering(format!("{:?}", message(pair.0)), format!("{:?}", message(pair.1)));
            Halt::Breach(self.calls, Misconduct::new(Some(node), Some(doing), breach))
        })
    }

    #[inline]
    fn deliver(&mut self, at: usize) -> Result<(), Halt> {
        let (link, message) = self.current.due.remove(at);
        if self.brief(link.node).halted {
            return Ok(());
        } else if let Some(log) = &mut self.log {
            let (messages, is_sorted) =
                (&self.tables.queues.messages, self.tables.actors.channels != Channels::Fifo);
            let is_before = |delivery: &(Link, u32)| {
                delivery.0 == link && messages[delivery.1 as usize] < messages[message as usize]
            };
            let position = self
                .current
                .in_flight()
                .filter(|delivery| is_sorted && is_before(delivery))
                .count() as u32;
            log.push(Move::deliver(link, position));
        }
        self.handle(link.node, Call::Handle(Input::Message { port: link.port, message }))
    }

    fn fire(&mut self, at: usize) -> Result<(), Halt> {
        if self.current.after_election.is_some_and(|after| after.is_over())
            && self.ends_early(false)
        {
            return self.finish();
        }
        let Timer { node, name, .. } = self.current.timers.remove(at);
        self.current.timers_fired = true;
        let set = &self.tables.local(self.current.locals[node as usize]).timers;
        let timer =
            set.iter().position(|other| *other == name).expect("the node has set it") as u32;
        self.log
            .iter_mut()
            .for_each(|log| log.push(Move::Handle { node, input: Input::Timer(timer) }));
        self.handle(node, Call::Handle(Input::Timer(timer)))
    }

    #[inline]
    fn handle(&mut self, node: u32, call: Call) -> Result<(), Halt> {
        if self.hazards.crashes.is_empty() || self.brief(node).service == Some(Service::Reliable) {
            return self.call(node, call);
        }
        self.current.handling = Some((node, call));
        Ok(())
    }

    /// Where there is a goal, it alone stops the clock.
    fn is_finished(&self) -> bool {
        !self.judge.has_goal() && ending(&self.tables, &self.current.locals) == Mark::Done
    }

    fn is_in_flight(&self) -> bool {
        self.current.arrivals().next().is_some()
    }

    fn ends_early(&self, awaits_messages: bool) -> bool {
        let is_bad_end = || self.judge.is_bad_end(&self.tables, &self.current);
        !self.judge.has_goal()
            && ends_early(
                all_finished(&self.tables, &self.current.locals),
                awaits_messages,
                is_bad_end,
            )
    }

    /// A run can end between two timers of one pip, which fire in the order of their seats. No
    /// rotation keeps that order. It makes no difference where each of them belongs to another node
    /// that has yet to finish, since all of them then fire.
    fn vet_order_of_timers(&self) -> Result<(), Halt> {
        if self.symmetry == Symmetry::None {
            return Ok(());
        }
        let due = self.current.timers.iter().filter(|timer| timer.wait == 0);
        let nodes = Vec::from_iter(due.map(|timer| timer.node));
        let is_done = |node: u32| all_finished(&self.tables, &[self.current.locals[node as usize]]);
        let matters = |pair: &[u32]| pair[0] == pair[1] || is_done(pair[0]) || is_done(pair[1]);
        if nodes.windows(2).any(matters) { Err(Halt::Asymmetric) } else { Ok(()) }
    }

    /// Moves on to the next pip in which anything happens, or else ends the run.
    fn end_pip(&mut self) -> Result<(), Halt> {
        if self.judge.is_at_goal(&self.tables, &self.current) {
            self.end = Some(Mark::Done);
            self.judge(self.current.timers.is_empty() && !self.is_in_flight());
            return self.charge_ends();
        }
        let (is_finished, wiring) = (self.is_finished(), self.wiring());
        let ends = !self.current.timers.is_empty() && self.ends_early(self.is_in_flight());
        let is_after_election =
            !self.judge.has_goal() && all_finished(&self.tables, &self.current.locals);
        let current = &mut self.current;
        current.timers_fired = false;
        if std::mem::take(&mut current.is_opening) {
            current.sent.sort_by_key(|envelope| wiring.sender(envelope.0));
        }
        if std::mem::replace(&mut current.finished, is_finished) && !is_finished {
            std::mem::replace(&mut self.resumes, true).then_some(()).ok_or(Halt::Irreducible)?;
            self.rewards.add(Measure::TIME, std::mem::take(&mut current.idle));
        }
        let waits = current.timers.iter().map(|timer| timer.wait).chain(current.arrivals());
        let Some(pips) = waits.min().filter(|_| !ends) else { return self.finish() };
        current.timers.iter_mut().for_each(|timer| timer.wait -= pips);
        current.after_election = is_after_election.then(|| {
            let mut after = current.after_election.unwrap_or_default();
            after.end_pip(|| current.arrivals().max().unwrap_or(0));
            after.pass(pips);
            after
        });
        if !is_finished {
            self.rewards.add(Measure::TIME, pips);
        } else if self.resumes {
            current.idle += pips;
        }
        current.arrive(pips, self.in_order);
        let capacity = self.meter.channel_capacity(current.locals.len());
        if current.due.len() > capacity
            && current.due.windows(capacity + 1).any(|window| window[0].0 == window[capacity].0)
        {
            self.hazards.can_multiply.then_some(()).ok_or(Limit::InFlight)?;
            self.end = Some(Mark::Cut);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Halt> {
        let ending = ending(&self.tables, &self.current.locals);
        self.end = Some(if self.judge.has_goal() { Mark::Stalled } else { ending });
        self.rewards.events.timers_left |= !self.current.timers.is_empty();
        self.judge(true);
        self.charge_ends()
    }

    fn charge_ends(&mut self) -> Result<(), Halt> {
        let charge = |&local| self.charges.state(&self.tables, local, None, &mut self.rewards);
        self.current.locals.iter().try_for_each(charge).map_err(|halt| halt.at_step(self.calls))
    }

    /// An invariant sees a step once faults have struck what it sent, as in a simulation.
    fn judge(&mut self, at_end: bool) {
        if self.judge.has_invariant && !self.current.fresh.is_empty() && self.end.is_none() {
            return;
        }
        self.rewards.events.broken |= self.judge.broken(&self.tables, &self.current, at_end);
    }

    /// Has a node take no further step.
    fn stop(&mut self, node: u32, life: Life) -> Result<(), Halt> {
        let local = &mut self.current.locals[node as usize];
        let effect = self.tables.call(*local, Call::Become(life));
        *local = effect.map_err(|what| Halt::Breach(self.calls, what))?.local;
        self.current.timers.retain(|timer| timer.node != node);
        // Whether a new leader overlaps with this one depends on the order within the pip.
        let has_led = life == Life::Crashed && self.brief(node).role == Role::Leader;
        if has_led && self.judge.counts_live_leaders { self.keep_order() } else { Ok(()) }
    }

    /// Starts afresh unless nodes already take their turns in order.
    fn keep_order(&mut self) -> Result<(), Halt> {
        (self.symmetry == Symmetry::None).then_some(()).ok_or(Halt::Asymmetric)?;
        std::mem::replace(&mut self.in_order, true).then_some(()).ok_or(Halt::Irreducible)
    }

    #[inline]
    fn call(&mut self, node: u32, call: Call) -> Result<(), Halt> {
        self.calls += 1;
        let (local, was, calls) =
            (self.current.locals[node as usize], self.brief(node).role, self.calls);
        let effect = self.tables.call(local, call).map_err(|what| Halt::Breach(calls, what))?;
        let charged = self.charges.state(&self.tables, local, Some(call), &mut self.rewards);
        charged.and_then(|()| self.apply(node, effect)).map_err(|halt| halt.at_step(calls))?;
        let role = self.brief(node).role;
        if role != was {
            self.rewards.events.late_role |= self.current.finished && self.is_finished();
            if was == Role::Leader {
                self.keep_order()?;
            }
        }
        if self.judge.has_invariant || role == Role::Leader && role != was {
            self.judge(false);
        }
        Ok(())
    }

    #[inline]
    fn apply(&mut self, node: u32, effect: Effect) -> Result<(), Halt> {
        self.charges.sends(&self.tables, effect, &mut self.rewards)?;
        self.current.locals[node as usize] = effect.local;
        for &(link, message) in &self.tables.sends[Tables::sends_of(effect)] {
            if !self.scenario.links.is_cut(node, link.node)
                && !self.scenario.dead.contains(&link.node)
            {
                let is_safe = self.fates(link).is_empty();
                if is_safe { &mut self.current.sent } else { &mut self.current.fresh }
                    .push((link, message));
            }
        }
        if effect.halts {
            self.end = Some(Mark::Cut);
        }
        let Configuration { tossing, timers, timers_fired, after_election, .. } = &mut self.current;
        if let Some(after) = after_election {
            after.timer_has_sent |= *timers_fired && !Tables::sends_of(effect).is_empty();
            after.timer_was_set |= self.tables.timers_of(effect).iter().any(|set| set.1.is_some());
        }
        if self.tables.brief(effect.local).options > 0 {
            tossing.push(node);
        }
        for (name, pips) in self.tables.timers_of(effect) {
            let found =
                timers.binary_search_by(|timer| (timer.node, &timer.name).cmp(&(node, name)));
            let place = found.map_or_else(|at| at..at, |at| at..at + 1);
            let set = pips.clone().map(timing::drawn).map(|pips| {
                let (wait, slack) = (*pips.start(), pips.end() - pips.start());
                Timer { node, name: name.clone(), wait, slack }
            });
            timers.splice(place, set);
        }
        Ok(())
    }
}
