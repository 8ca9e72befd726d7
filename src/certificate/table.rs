//! What one node can do, found by calling the model. The network between the nodes is Lean's part.

use super::Subject;
use super::file::{Move, Row, World};
use crate::compact::sort_by_key;
use crate::network::faults::ANY;
use crate::network::{Aimed, Count, Life, Link, Order, Scenario};
use crate::protocol::{
    Aim, Channels, Fault, Input, Reaction, Request, Role, Saved, Service, Status, Token,
};
use crate::system::ReferenceNode;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The faults that stop a node.
const STOPS: [Fault; 3] = [Fault::Crash, Fault::Restart, Fault::Wipe];

/// A local state: all that one node has.
#[derive(Clone, Eq, Hash, PartialEq)]
pub(super) struct Local {
    pub seat: u32,
    pub status: Status,
    pub life: Life,
    pub timers: BTreeSet<Token>,
    pub coin: Vec<(Token, u64)>,
    storage: Option<Saved>,
}

impl Local {
    pub fn is_up(&self) -> bool {
        matches!(self.life, Life::Up | Life::Starting)
    }

    pub fn is_beyond(&self) -> bool {
        self.life != Life::Dead && self.status.beyond.is_some()
    }

    pub fn is_halted(&self) -> bool {
        matches!(self.life, Life::Crashed | Life::Dead) || self.is_beyond()
    }

    fn stopped(self, life: Life) -> Self {
        Self { life, timers: BTreeSet::new(), coin: Vec::new(), ..self }
    }

    fn struck(self, fault: Fault) -> Self {
        match fault {
            Fault::Crash => self.stopped(Life::Crashed),
            Fault::Wipe => Self { storage: None, ..self }.stopped(Life::Down),
            _ => self.stopped(Life::Down),
        }
    }

    /// The node once it has done all that a handler asked.
    fn after(mut self, reaction: &Reaction) -> Self {
        for (timer, pips) in &reaction.timers {
            match pips {
                Some(_) => self.timers.insert(timer.clone()),
                None => self.timers.remove(timer),
            };
        }
        let storage = reaction.saves.last().map(|(_, saved)| saved.clone()).or(self.storage);
        let (status, coin) = (reaction.status.clone(), reaction.coin.clone());
        let next = Self { status, coin, storage, life: Life::Up, ..self };
        if next.is_beyond() { next.stopped(Life::Up) } else { next }
    }
}

pub(super) type Message = (Link, Token);

/// The rows that have been asked for on one arrangement, in that order.
pub(super) struct Table {
    pub scenario: Scenario,
    pub nodes: Vec<ReferenceNode>,
    pub order: Order,
    pub locals: IndexSet<Local, FxBuildHasher>,
    pub messages: IndexSet<Message, FxBuildHasher>,
    pub rows: IndexMap<(u32, Option<u32>), Rc<[Move]>, FxBuildHasher>,
    /// The nodes as they start, with what they send.
    pub first: World,
    pub depth: Option<u64>,
    pub capacity: Option<u64>,
    /// A budget holds the place of each of these as often as it may strike.
    faults: Vec<(Aimed, Count)>,
}

impl Table {
    pub fn new(subject: &Subject, scenario: Scenario) -> Self {
        let actors = scenario.place(&subject.actors);
        let seats = scenario.seats(actors.topology);
        let mut table = Self {
            nodes: seats.map(|seat| ReferenceNode { seat, actors: actors.clone() }).collect(),
            order: match actors.channels {
                _ if scenario.unreliable => Order::Set,
                Channels::Fifo => Order::Fifo,
                Channels::Unordered => Order::Multiset,
            },
            faults: scenario.budget().faults().collect(),
            locals: IndexSet::default(),
            messages: IndexSet::default(),
            rows: IndexMap::default(),
            first: World::default(),
            depth: subject.bounds.depth,
            capacity: subject.bounds.in_flight,
            scenario,
        };
        for (place, &(_, count)) in (0..).zip(&table.faults).filter(|(_, fault)| fault.1 != ANY) {
            table.first.budget.extend(vec![place; count.into()]);
        }
        (0..table.nodes.len() as u32).for_each(|seat| table.start(seat));
        table
    }

    /// Where a fault can strike inside a node's first `on_start`, that call is a step of its own, which
    /// the bound on depth does not count.
    fn start(&mut self, seat: u32) {
        let node = &self.nodes[seat as usize];
        let storage = node.actors.handlers.first_storage(node.seat);
        let (reaction, sends) = self.call(seat, &Request::first_start());
        let (status, timers, coin) = (reaction.status.clone(), BTreeSet::new(), Vec::new());
        let waiting = Local { seat, status, life: Life::Starting, timers, coin, storage };
        let can_abort = !waiting.is_halted()
            && !self.stops(&waiting).is_empty()
            && !self.abort_points(&reaction).is_empty();
        let start = if self.scenario.dead.contains(&seat) {
            self.number(waiting.stopped(Life::Dead), &[], Vec::new())
        } else if can_abort {
            self.depth = self.depth.map(|steps| steps.saturating_add(1));
            self.number(waiting, &[], Vec::new())
        } else {
            self.number(waiting.after(&reaction), &sends, Vec::new())
        };
        self.first.nodes.push(start.target);
        self.first.messages.extend(start.sends);
    }

    pub fn local(&self, state: u32) -> &Local {
        &self.locals[state as usize]
    }

    pub fn link(&self, message: u32) -> Link {
        self.messages[message as usize].0
    }

    /// A number that only the messages of the same channel share.
    pub fn channel(&self, message: u32) -> u32 {
        let Link { node, port } = self.link(message);
        port * self.nodes.len() as u32 + node
    }

    pub fn listed(&self) -> Vec<Row> {
        let rows = self.rows.iter();
        rows.map(|(&(state, message), moves)| Row { state, message, moves: moves.to_vec() })
            .collect()
    }

    /// The moves from a local state when a message for its seat arrives, or without one.
    pub fn row(&mut self, state: u32, message: Option<u32>) -> Rc<[Move]> {
        if let Some(moves) = self.rows.get(&(state, message)) {
            return moves.clone();
        }
        let local = self.local(state).clone();
        let moves = Rc::<[Move]>::from(match message {
            _ if local.is_halted() => Vec::new(),
            None => self.own_moves(&local),
            Some(message) if local.life == Life::Up && local.coin.is_empty() => {
                let (Link { port, .. }, message) = self.messages[message as usize].clone();
                self.handle(&local, Input::Message { port, message }, &[])
            }
            // The message is lost. At a node that is starting or tossing a coin, it waits.
            Some(_) if local.life == Life::Down => vec![Move { target: state, ..Move::default() }],
            Some(_) => Vec::new(),
        });
        self.rows.insert((state, message), moves.clone());
        moves
    }

    fn own_moves(&mut self, local: &Local) -> Vec<Move> {
        let mut moves = Vec::new();
        if local.life != Life::Up {
            moves.extend(self.handle(local, Input::Start, &[]));
        } else if !local.coin.is_empty() {
            for (option, _) in &local.coin {
                moves.extend(self.handle(local, Input::Coin(option.clone()), &[]));
            }
        } else {
            for timer in &local.timers {
                moves.extend(self.handle(local, Input::Timer(timer.clone()), &[]));
            }
            for cost in self.costs(local, Fault::Input) {
                for input in BTreeSet::from_iter(&local.status.inputs) {
                    moves.extend(self.handle(local, Input::Outside(input.clone()), &cost));
                }
            }
        }
        for (fault, cost) in self.stops(local) {
            if local.life == Life::Up || local.life == Life::Down && fault == Fault::Crash {
                moves.push(self.number(local.clone().struck(fault), &[], cost));
            }
        }
        moves
    }

    /// The move of a whole call of a handler, and those in which the node is stopped inside it.
    fn handle(&mut self, local: &Local, input: Input<Token>, cost: &[u32]) -> Vec<Move> {
        let mut before = local.clone();
        if let Input::Timer(timer) = &input {
            before.timers.remove(timer);
        }
        let request = self.nodes[local.seat as usize].request(&local.status, input);
        let (reaction, sends) = self.call(local.seat, &request.with_saved(local.storage.as_ref()));
        let mut moves = vec![self.number(before.after(&reaction), &sends, cost.to_vec())];
        for (fault, further) in self.stops(local) {
            for (sent, saved) in self.abort_points(&reaction) {
                let mut next = local.clone();
                if let Some((_, storage)) = reaction.saves[..saved].last() {
                    next.storage = Some(storage.clone());
                }
                // A node that has saved all that it meant to shows its new state.
                if saved == reaction.saves.len() {
                    next.status = reaction.status.clone();
                }
                moves.push(self.number(
                    next.struck(fault),
                    &sends[..sent],
                    [cost, &further].concat(),
                ));
            }
        }
        moves
    }

    /// A call that breaks a rule counts as a panic, which no covered state may show.
    fn call(&self, seat: u32, request: &Request) -> (Reaction, Vec<Message>) {
        let (reaction, links) = self.nodes[seat as usize]
            .call(request)
            .unwrap_or_else(|what| (Reaction::of_panic(request, what.to_string()), Vec::new()));
        let contents = reaction.sends.iter().map(|(_, content)| content.clone());
        let sends = links.into_iter().zip(contents).collect();
        (reaction, sends)
    }

    /// How many sends and saves are done at each point where a node can be stopped: before a save,
    /// and before a later send, unless the network could lose that anyway.
    fn abort_points(&self, reaction: &Reaction) -> Vec<(usize, usize)> {
        let (mut points, mut sent, mut saved) = (Vec::new(), 0, 0);
        let counts_sends = !self.scenario.unreliable && reaction.status.beyond.is_none();
        while (sent, saved) != (reaction.sends.len(), reaction.saves.len()) {
            let saves_next = reaction.saves.get(saved).is_some_and(|&(after, _)| after == sent);
            if saves_next || counts_sends && sent + saved > 0 {
                points.push((sent, saved));
            }
            if saves_next { saved += 1 } else { sent += 1 }
        }
        points
    }

    /// Each fault that can stop the node, with its cost.
    fn stops(&self, local: &Local) -> Vec<(Fault, Vec<u32>)> {
        let kinds = STOPS.into_iter().filter(|_| local.status.service != Some(Service::Reliable));
        kinds
            .flat_map(|kind| self.costs(local, kind).into_iter().map(move |cost| (kind, cost)))
            .collect()
    }

    /// The ways to pay for a fault of one kind at this node. One without a limit costs nothing.
    fn costs(&self, local: &Local, kind: Fault) -> Vec<Vec<u32>> {
        let leads = local.is_up() && local.status.role == Role::Leader;
        let hits = |aim| match aim {
            Aim::Any => true,
            Aim::Seat(seat) => seat == local.seat,
            Aim::Leader => local.status.service.is_none() && leads,
            Aim::Follower => local.status.service.is_none() && !leads,
        };
        let faults = (0..).zip(&self.faults);
        let faults = faults.filter(|(_, (fault, _))| fault.kind == kind && hits(fault.aim));
        faults.map(|(place, &(_, count))| Vec::from_iter((count != ANY).then_some(place))).collect()
    }

    /// Gives a move's parts their numbers. A cut link carries nothing. On the unreliable network a
    /// run ends when a node passes the boundary, so what it sends then never arrives.
    fn number(&mut self, next: Local, sends: &[Message], faults: Vec<u32>) -> Move {
        let ends_run = self.scenario.unreliable && next.is_beyond();
        let travels =
            |(link, _): &&Message| !ends_run && !self.scenario.links.is_cut(next.seat, link.node);
        let mut sends = Vec::from_iter(sends.iter().filter(travels).cloned());
        sort_by_key(&mut sends, |&(link, _)| link);
        let sends =
            sends.into_iter().map(|sent| self.messages.insert_full(sent).0 as u32).collect();
        Move { target: self.locals.insert_full(next).0 as u32, sends, faults }
    }
}
