//! One handler call, and the commands that it gives.

use super::cluster::Cluster;
use super::cluster::Status;
use super::queues::{Envelope, Route};
use super::{Flow, Node, Nodes, POLL, Stop, TypedInput};
use crate::network::step::{Effects, carry_out};
use crate::network::timing::{drawn, drifted};
use crate::network::{Life, Link, Victim, actor_in};
use crate::protocol::conduct::{Coin, total_weight};
use crate::protocol::cost::Event;
use crate::protocol::{Election, Input, Role, Seat};
use crate::simulate::judge::Moment;
use stateright::actor::{Command, Id, Out};
use std::ops::RangeInclusive;

/// Empties `out` and keeps its buffer, which collecting in place hands back.
#[inline(never)]
pub(super) fn empty<A: Election>(out: &mut Out<A>) {
    *out = std::mem::take(out).into_iter().take(0).collect();
}

impl<A: Election> Node<A> {
    #[inline(always)]
    pub(super) fn status(&mut self) -> Status {
        // The compiler then knows that the state is owned, and tests that only once.
        let state = self.state.to_mut();
        (A::role(state), A::finished(state))
    }

    /// The messages that it can be given from outside.
    pub(super) fn inputs(&self) -> Vec<A::Msg> {
        if A::TAKES_INPUTS { self.actor.inputs(&self.state) } else { Vec::new() }
    }

    /// How a coin falls.
    #[inline(always)]
    fn draw(&self, index: u32, options: &[A::Random], cluster: &mut Cluster) -> Flow<A::Random> {
        let weights = || options.iter().map(|option| self.actor.weight(&self.state, option));
        let total = total_weight(weights())?;
        if let Some(steering) = &mut cluster.steering {
            return Ok(options[steering.toss(index, &mut weights())].clone());
        }
        let (drawn, mut sum) = (cluster.rng.below(total), 0);
        let passed = weights().filter(|weight| {
            sum += weight.unsigned_abs();
            sum <= drawn
        });
        Ok(options[passed.count()].clone())
    }
}

impl<A: Election> Nodes<'_, A> {
    /// Has a node handle an input, and then every coin that follows from it.
    #[inline(never)]
    pub(super) fn handle(&mut self, index: u32, input: TypedInput<A>) -> Flow {
        let coin = self.step(index, input)?;
        coin.map_or(Ok(()), |option| self.toss(index, option))
    }

    /// [`Self::handle`] for a message, in a run that is plain and that nothing observes.
    #[inline(always)]
    pub(super) fn receive(&mut self, Link { node, port }: Link, message: A::Msg) -> Flow {
        let (before, after) = self.call(node, Input::Message { port, message });
        if after != before {
            self.count(node, before, after);
        }
        if self.out.is_empty() || self.send_single(node) { Ok(()) } else { self.follow_up(node) }
    }

    #[inline(never)]
    fn follow_up(&mut self, index: u32) -> Flow {
        let coin = self.execute(index)?;
        coin.map_or(Ok(()), |option| self.toss(index, option))
    }

    #[inline(never)]
    pub(super) fn toss(&mut self, index: u32, mut option: A::Random) -> Flow {
        while let Some(next) = self.step(index, Input::Coin(option))? {
            self.poll()?;
            option = next;
        }
        Ok(())
    }

    /// One step. Returns how the coin fell, if the handler tossed one.
    #[inline(always)]
    fn step(&mut self, index: u32, input: TypedInput<A>) -> Flow<Option<A::Random>> {
        if self.is_observed {
            return self.step_observed(index, input);
        }
        let (before, after) = self.call(index, input);
        self.count(index, before, after);
        self.execute(index)
    }

    /// Calls a handler, and returns the node's status before and after.
    #[inline(always)]
    pub(super) fn call(&mut self, index: u32, input: TypedInput<A>) -> (Status, Status) {
        (self.current, self.cluster.steps) = (index, self.cluster.steps + 1);
        let (id, wiring, out) = (Id::from(index as usize), self.wiring(), &mut self.out);
        let node = &mut self.nodes[index as usize];
        let (before, Node { actor, state }) = (node.status(), &mut *node);
        match input {
            Input::Message { port, message } => {
                self.charges.add(index, &*actor, Event::Receive(state, &message));
                actor.on_msg(id, state, wiring.source(Link { node: index, port }), message, out);
            }
            Input::Outside(message) => actor.on_msg(id, state, id, message, out),
            Input::Start => unreachable!("a start makes a new state"),
            Input::Timer(timer) => {
                self.charges.add(index, &*actor, Event::Timeout(state, &timer));
                actor.on_timeout(id, state, &timer, out);
            }
            Input::Coin(option) => {
                self.charges.add(index, &*actor, Event::Toss(state, &option));
                actor.on_random(id, state, &option, out);
            }
        }
        (before, node.status())
    }

    /// Keeps the census as a handler changes a node's status.
    #[inline(always)]
    pub(super) fn count(&mut self, index: u32, before: Status, after: Status) {
        if before.0 == Role::Leader || after.0 == Role::Leader || self.is_observed {
            if before != after {
                self.count_with_leaders(index, before, after);
            }
        } else if A::service(&self.params, Seat { initiator: true, ..self.seat(index) }).is_none() {
            self.cluster.shift(true, (before, Life::Up), (after, Life::Up));
        }
    }

    #[inline(never)]
    fn count_with_leaders(&mut self, index: u32, before: Status, after: Status) {
        let life = self.cluster.life(index);
        self.recount(index, (before, life), (after, life));
    }

    /// Keeps the census as a node's status or life changes.
    pub(super) fn recount(&mut self, index: u32, before: (Status, Life), after: (Status, Life)) {
        if self.cluster.recount(index, before, after) {
            // Conditions are evaluated once the step's messages have been sent.
            self.check_properties(Moment::Midway);
        }
    }

    /// In a plain run, carries out commands that are one message to a neighbour, if they are.
    #[inline(always)]
    fn send_single(&mut self, index: u32) -> bool {
        let [Command::Send(to, message)] = &self.out[..] else { return false };
        let Ok(link) = self.link(index, *to) else { return false };
        let message = message.clone();
        self.discard(64);
        self.charges.add(index, &self.nodes[index as usize].actor, Event::Send(&message));
        self.in_flight.next.push(Envelope { link, message });
        self.messages += 1;
        true
    }

    /// The receiver of a message, as an aimed fault sees it. All nodes start together, so one that
    /// this loop has yet to reach has the role that it starts with.
    #[cold]
    fn receiver(&self, node: u32) -> Victim {
        let mut victim = self.cluster.victim(node);
        if node as usize >= self.nodes.len() && self.cluster.job.scenario.start.is_none() {
            let seat = self.seat(node);
            let actor = actor_in::<A>(&self.params, seat, self.cluster.graph);
            victim.role =
                A::role(&actor.on_start(seat.id(), &actor.first_storage(), &mut Out::new()));
        }
        victim
    }

    /// Empties `out`, and drops what has been spent once there is a `batch` of it.
    #[inline(always)]
    fn discard(&mut self, batch: usize) {
        self.executed.append(&mut self.out);
        if self.executed.len() >= batch {
            empty(&mut self.executed);
        }
    }

    /// Carries out a handler's commands. Returns how the coin fell, if it tossed one.
    #[inline(never)]
    pub(super) fn execute(&mut self, index: u32) -> Flow<Option<A::Random>> {
        if self.out.is_empty() || self.in_flight.is_plain && self.send_single(index) {
            return Ok(None);
        }
        match &self.out[..] {
            [Command::ChooseRandom(_, options)] if !options.is_empty() => {
                let option = self.nodes[index as usize].draw(index, options, &mut self.cluster)?;
                // Allocators are quickest when a coin's options are freed soon.
                self.discard(12);
                Ok(Some(option))
            }
            _ => self.execute_each(index),
        }
    }

    #[inline(never)]
    fn execute_each(&mut self, index: u32) -> Flow<Option<A::Random>> {
        let (mut coin, mut result) = (Coin(None), Ok(()));
        let commands = std::mem::take(&mut self.out).into_iter();
        let execute_one = |command| {
            if result.is_ok() {
                result = carry_out(command, &mut coin, self);
            }
            None
        };
        self.out = commands.filter_map(execute_one).collect();
        result?;
        let node = &self.nodes[index as usize];
        coin.0.map(|(_, options)| node.draw(index, &options, &mut self.cluster)).transpose()
    }
}

/// The commands are those of the current node.
impl<A: Election> Effects<A> for Nodes<'_, A> {
    type Error = Box<Stop>;

    #[inline(always)]
    fn send(&mut self, to: Id, message: A::Msg) -> Flow {
        let (index, wiring) = (self.current, self.wiring());
        let link = self.link(index, to)?;
        if self.in_flight.len() >= self.max_in_flight {
            return Err(Box::new(Stop::Flood));
        } else if self.messages.is_multiple_of(POLL) {
            self.cluster.setting.meter.allows(0)?;
        }
        self.messages += 1;
        self.charges.add(index, &self.nodes[index as usize].actor, Event::Send(&message));
        if self.in_flight.is_plain {
            self.in_flight.next.push(Envelope { link, message });
        } else if !self.cluster.job.scenario.links.is_cut(index, link.node)
            && self.cluster.life(link.node) != Life::Dead
        {
            let receiver = self.in_flight.has_aimed_faults.then(|| self.receiver(link.node));
            let route =
                Route { sender: index, link, is_loopback: wiring.is_loopback(link), receiver };
            if let Some(fault) = self.in_flight.send(
                self.cluster.now,
                route,
                &message,
                (&mut self.cluster.rng, self.cluster.steering.as_deref_mut()),
            ) {
                self.cluster.log_fault(fault, link, &message);
            }
        }
        Ok(())
    }

    fn set_timer(&mut self, timer: A::Timer, pips: Option<RangeInclusive<u64>>) {
        let time = pips.map(|pips| {
            let (first, last) = drifted(drawn(pips), self.cluster.job.scenario.drift).into_inner();
            self.cluster.now
                + self.cluster.draw_timeout(self.current, (first, last)) * self.cluster.ticks
        });
        self.after_election.timer_was_set |= time.is_some() && self.finished_at.is_some();
        self.timers.set(self.current, timer, time);
    }

    fn save(&mut self, storage: A::Storage) {
        if let Some(saved) = self.storage.get_mut(self.current as usize) {
            *saved = Some(storage);
        }
    }
}
