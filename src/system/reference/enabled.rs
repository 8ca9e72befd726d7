//! The moves that a state of the reference system for message passing offers.

use super::actors::{ActorSystem, State, coin, is_halted, life, misconduct, status, timers};
use crate::network::{Aimed, Input, Life, Link, Move, Outage};
use crate::protocol::{Aim, Fault, Request, Role, Service};

/// The faults of one kind that are left, and that may strike one of these `nodes`.
fn aimed_at(state: &State, kind: Fault, nodes: &[u32]) -> Vec<Aimed> {
    let is_hit = |aim, node: u32| {
        let Some(status) = status(state, node) else { return false };
        let is_up = matches!(life(state, node), Life::Up | Life::Paused | Life::Starting);
        let leads = is_up && status.role == Role::Leader;
        match aim {
            Aim::Any => true,
            Aim::Seat(seat) => seat == node,
            Aim::Leader | Aim::Follower => {
                status.service.is_none() && leads == (aim == Aim::Leader)
            }
        }
    };
    let left = state.history.budget.faults().map(|(fault, _)| fault);
    left.filter(|fault| fault.kind == kind && nodes.iter().any(|&node| is_hit(fault.aim, node)))
        .collect()
}

fn is_reliable(state: &State, node: u32) -> bool {
    status(state, node).is_some_and(|status| status.service == Some(Service::Reliable))
}

/// The faults that can stop a node inside a handler.
fn aborts(state: &State, node: u32) -> Vec<Aimed> {
    let kinds = [Fault::Crash, Fault::Restart, Fault::Wipe].into_iter();
    kinds
        .filter(|_| !is_reliable(state, node))
        .flat_map(|kind| aimed_at(state, kind, &[node]))
        .collect()
}

impl ActorSystem {
    /// What a node is in the first state, unless it has simply started.
    pub(super) fn life_before_start(&self, state: &State, node: u32) -> Option<Life> {
        let start = self.node(node).call(&Request::first_start());
        let can_abort = !aborts(state, node).is_empty()
            && start.is_ok_and(|(reaction, _)| !self.abort_points(&reaction).is_empty())
            && !self.scenario.started.contains(&node)
            && !is_halted(state, node);
        if self.scenario.dead.contains(&node) {
            Some(Life::Dead)
        } else if self.scenario.start.is_some() && !is_reliable(state, node) {
            Some(Life::Unstarted)
        } else {
            can_abort.then_some(Life::Starting)
        }
    }

    /// Every move of a state, with those that a run need never make at the end.
    pub(super) fn enabled(&self, state: &State) -> Vec<Move> {
        let is_beyond = |node| is_halted(state, node) && life(state, node) == Life::Up;
        if misconduct(state).is_some() || self.scenario.unreliable && (0..self.n()).any(is_beyond) {
            return Vec::new();
        }
        let (mut moves, mut faults) = (Vec::new(), Vec::new());
        for node in (0..self.n()).filter(|&node| !is_halted(state, node)) {
            let (steps, inputs) = (self.steps(state, node), Self::inputs(state, node));
            faults.extend(self.links_into(node).flat_map(|link| self.on_channel(state, link)));
            faults.extend(&inputs);
            faults.extend(self.on_node(state, node, &[&steps[..], &inputs].concat()));
            moves.extend(steps);
        }
        let is_optional = self.scenario.lasting;
        moves
            .extend(state.history.outages.iter().map(|&outage| Move::Heal { outage, is_optional }));
        moves.extend(faults.into_iter().chain(self.on_links(state)));
        moves
    }

    /// The moves of one node that are not faults.
    fn steps(&self, state: &State, node: u32) -> Vec<Move> {
        let handle = |input| Move::Handle { node, input };
        let (life, options) = (life(state, node), coin(state, node).len() as u32);
        if life == Life::Up && options > 0 {
            return (0..options).map(Input::Coin).map(handle).collect();
        }
        let arrives = |&link: &Link| match life {
            Life::Up => true,
            Life::Down | Life::Unstarted => !self.scenario.unreliable,
            Life::Paused => self.is_parted(state, link),
            _ => false,
        };
        let mut steps = Vec::new();
        for link in self.links_into(node).filter(arrives) {
            let ready = self.ready(&self.channel(state, link));
            steps.extend(ready.into_iter().map(|position| Move::deliver(link, position)));
        }
        match life {
            Life::Up => {
                steps.extend((0..timers(state, node).len() as u32).map(Input::Timer).map(handle))
            }
            _ => steps.push(handle(Input::Start)),
        }
        steps
    }

    /// The messages that a node can be given from outside.
    fn inputs(state: &State, node: u32) -> Vec<Move> {
        let listens = life(state, node) == Life::Up
            && coin(state, node).is_empty()
            && state.history.budget.left(Fault::Input) > 0;
        let count = status(state, node).filter(|_| listens).map_or(0, |status| status.inputs.len());
        (0..count as u32).map(|index| Move::Handle { node, input: Input::Outside(index) }).collect()
    }

    /// The faults that can strike the messages of one channel.
    fn on_channel(&self, state: &State, link: Link) -> Vec<Move> {
        let (channel, mut moves) = (self.channel(state, link), Vec::new());
        if channel.is_empty() {
            return moves;
        }
        let (length, ready) = (channel.len() as u32, self.ready(&channel));
        let faults = |kind| aimed_at(state, kind, &[link.node]);
        let mut tamper = |kind, position, to| {
            moves.extend(faults(kind).into_iter().map(|fault| Move::Tamper {
                fault,
                link,
                position,
                to,
            }))
        };
        let is_own = !self.actors.topology.is_ring() && self.sender(link) == link.node;
        for at in if self.is_fifo() { (0..length).collect() } else { ready.clone() } {
            if !is_own {
                tamper(Fault::Loss, at, at);
            }
            tamper(Fault::Duplicate, at, at);
        }
        for at in (0..length).filter(|_| self.is_fifo()) {
            (at + 1..length).for_each(|from| tamper(Fault::Reorder, from, at));
            (at + 2..length).for_each(|to| tamper(Fault::Reorder, at, to));
        }
        for fault in faults(Fault::Reorder).into_iter().filter(|_| self.scenario.has_clocks()) {
            let on_time = ready.iter().filter(|&&at| !channel[at as usize].is_late);
            moves.extend(on_time.map(|&position| Move::Delay { fault, link, position }));
        }
        moves
    }

    /// The faults that can stop a node, between its `steps` or inside one.
    fn on_node(&self, state: &State, node: u32, steps: &[Move]) -> Vec<Move> {
        let kinds: &[_] = match life(state, node) {
            _ if is_reliable(state, node) => &[],
            Life::Up => &[Fault::Crash, Fault::Restart, Fault::Pause, Fault::Wipe],
            Life::Paused => &[Fault::Crash, Fault::Restart, Fault::Wipe],
            Life::Down | Life::Unstarted => &[Fault::Crash],
            _ => &[],
        };
        let faults = kinds.iter().flat_map(|&kind| aimed_at(state, kind, &[node]));
        let mut moves = Vec::from_iter(faults.map(|fault| Move::Fail { fault, node }));
        for fault in aborts(state, node) {
            for &step in steps {
                let points =
                    self.reaction(state, step).map_or(0, |made| self.abort_points(&made.1).len());
                let (_, input) = step.input().expect("a node's own move has an input");
                moves.extend((0..points as u32).map(|point| Move::Abort {
                    fault,
                    node,
                    input,
                    point,
                }));
            }
        }
        moves
    }

    /// The faults that can take down links.
    fn on_links(&self, state: &State) -> Vec<Move> {
        let (open, mut moves) = (&state.history.outages, Vec::new());
        let mut sever = |kind, nodes: &[u32], outage| {
            let faults =
                aimed_at(state, kind, nodes).into_iter().filter(|_| !open.contains(&outage));
            moves.extend(faults.map(|fault| Move::Sever { fault, outage }));
        };
        let is_whole = !open.iter().any(|outage| matches!(outage, Outage::Partition(_)));
        if is_whole && state.history.budget.left(Fault::Partition) > 0 {
            (2..1 << self.n())
                .step_by(2)
                .for_each(|group| sever(Fault::Partition, &[0], Outage::Partition(group)));
        }
        for a in (0..self.n()).filter(|_| state.history.budget.left(Fault::Isolate) > 0) {
            sever(Fault::Isolate, &[a], Outage::Isolation(a));
        }
        for a in (0..self.n()).filter(|_| state.history.budget.left(Fault::Cut) > 0) {
            for b in (0..self.n()).filter(|&b| self.has_link(a, b)) {
                sever(Fault::Cut, &[a, b], Outage::OneWayCut(a, b));
                if a < b && self.has_link(b, a) {
                    sever(Fault::Cut, &[a, b], Outage::Cut(a, b));
                }
            }
        }
        moves
    }

    /// Whether one node can address another.
    pub(super) fn has_link(&self, from: u32, to: u32) -> bool {
        from != to && to < self.n() && self.node(from).link_to(self.seat(to).id()).is_some()
    }
}
