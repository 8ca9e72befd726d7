//! Judges the properties on every combination of some local states.
//!
//! A condition is shown a network in which nothing is chosen until it asks. Each question splits the
//! candidates for one seat by their answer, and the condition is run once for each sequence of answers.
//! One that reads only the leaders is thus never shown the combinations of the other nodes.

use super::Subject;
use super::table::{Local, Table};
use crate::network::{Life, Order};
use crate::protocol::{Graph, Kind, Node, Role, Topology, World, watch};
use stateright::actor::Envelope;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

/// Says what is wrong with some combination of the local states in `nodes`, which has a set for each
/// seat. `messages` are those in flight, if each set has one member.
pub(super) fn judge(
    subject: &Subject,
    table: &Table,
    nodes: &[Vec<u32>],
    messages: Option<&[u32]>,
) -> Result<(), String> {
    let sets = nodes.iter().map(|set| Vec::from_iter(set.iter().map(|&state| table.local(state))));
    let sets = Vec::from_iter(sets);
    let locals = || sets.iter().flatten().filter(|local| local.life != Life::Dead);
    if let Some(panic) = locals().find_map(|local| local.status.panic.as_ref()) {
        return Err(format!(
            "a handler fails on the way to a state that the certificate covers: {panic}"
        ));
    }
    let is_idle = |local: &&Local| {
        matches!(local.life, Life::Up | Life::Crashed)
            && local.timers.is_empty()
            && local.coin.is_empty()
            && !local.is_beyond()
    };
    let is_end = messages.is_some_and(<[u32]>::is_empty) && locals().all(is_idle);
    // On the unreliable network a run ends with the first node that passes the boundary.
    let starts_within = !table.first.nodes.iter().any(|&state| table.local(state).is_beyond());
    let most_beyond = if table.scenario.unreliable && starts_within { 1 } else { sets.len() };
    let claims = subject.claims.iter().filter(|(_, claim)| is_end || !claim.kind.is_at_end());
    for &(number, claim) in claims {
        let mut answers = Vec::new();
        loop {
            let network = Undecided {
                table,
                messages: messages.unwrap_or_default(),
                sets: sets.clone().into(),
                answers: answers.into(),
                asked: Cell::new(0),
            };
            let (holds, reads) = watch(&network, |shown| network.keeps(number, claim.kind, shown));
            let sets = network.sets.into_inner();
            let beyond = sets.iter().filter(|set| set.iter().all(|local| local.is_beyond()));
            if reads.messages && table.scenario.unreliable {
                return Err(format!("{} reads the messages of an unreliable network", claim.name));
            } else if !holds && beyond.count() <= most_beyond {
                return Err(format!(
                    "{} is false in a state that the certificate covers",
                    claim.name
                ));
            }
            answers = network.answers.into_inner();
            while answers.pop_if(|(taken, options)| *taken + 1 == *options).is_some() {}
            let Some((taken, _)) = answers.last_mut() else { break };
            *taken += 1;
        }
    }
    Ok(())
}

struct Undecided<'a> {
    table: &'a Table,
    messages: &'a [u32],
    /// By seat, the local states that fit the answers so far.
    sets: RefCell<Vec<Vec<&'a Local>>>,
    /// For each question that had several answers, which one is given, and how many there are.
    answers: RefCell<Vec<(usize, usize)>>,
    asked: Cell<usize>,
}

impl<'a> Undecided<'a> {
    fn ask<T: PartialEq>(&self, seat: usize, question: impl Fn(&'a Local) -> T) -> T {
        let (set, mut options) = (&mut self.sets.borrow_mut()[seat], Vec::new());
        for answer in set.iter().map(|&local| question(local)) {
            if !options.contains(&answer) {
                options.push(answer);
            }
        }
        if options.len() == 1 {
            return options.remove(0);
        }
        let (mut answers, turn) =
            (self.answers.borrow_mut(), self.asked.replace(self.asked.get() + 1));
        if turn == answers.len() {
            answers.push((0, options.len()));
        }
        let answer = options.swap_remove(answers[turn].0);
        set.retain(|&local| question(local) == answer);
        answer
    }

    fn keeps(&self, number: usize, kind: Kind, shown: &dyn World) -> bool {
        let takes_part = |local: &Local| local.status.service.is_none() && local.life != Life::Dead;
        let members = || (0..self.n()).filter(move |&seat| self.ask(seat, takes_part));
        let leaders = || members().filter(|&seat| self.leads(seat));
        let identity = |seat: usize| self.table.nodes[seat].seat.identity;
        let knows = |local: &Local| local.status.role != Role::Undecided || !local.is_up();
        match kind {
            Kind::AtMostOneLeader => leaders().count() <= 1,
            Kind::AtMostOneLiveLeader => leaders().filter(|&seat| self.is_up(seat)).count() <= 1,
            Kind::LargestWins => {
                leaders().all(|seat| Some(identity(seat)) == members().map(identity).max())
            }
            Kind::OneLeaderAtEnd => {
                leaders().count() == 1 && members().all(|seat| self.ask(seat, knows))
            }
            Kind::Always | Kind::AtEnd => self.table.nodes[0].actors.handlers.holds(number, shown),
            // Every state is held to it, before any other property.
            Kind::NoPanic => true,
            _ => unreachable!("a subject has only safety properties"),
        }
    }

    fn leads(&self, seat: usize) -> bool {
        self.ask(seat, |local| local.status.role == Role::Leader)
    }

    fn is_up(&self, seat: usize) -> bool {
        self.ask(seat, Local::is_up)
    }

    /// The nodes that are up, and to which messages from `leader` get by the links that `works` allows.
    fn reach(&self, leader: usize, works: impl Fn(usize, usize) -> bool) -> BTreeSet<usize> {
        let is_complete = self.table.nodes[0].seat.topology == Topology::Complete;
        (0..if is_complete { 1 } else { self.n() }).fold([leader].into(), |reached, _| {
            let is_next =
                |&to: &usize| reached.iter().any(|&from| works(from, to)) && self.is_up(to);
            (0..self.n()).filter(is_next).chain(reached.iter().copied()).collect()
        })
    }
}

impl World for Undecided<'_> {
    fn n(&self) -> usize {
        self.table.nodes.len()
    }

    fn node(&self, index: usize) -> Node<'_, dyn Any> {
        let (state, up) = self.ask(index, |local| (&local.status.state, local.is_up()));
        Node { state: state.any(), up, seat: self.table.nodes[index].seat }
    }

    fn leaders(&self) -> Vec<usize> {
        (0..self.n()).filter(|&seat| self.leads(seat)).collect()
    }

    fn in_flight(&self) -> Vec<Envelope<&dyn Any>> {
        let Table { messages, nodes, order, .. } = self.table;
        let mut sent = Vec::from_iter(self.messages.iter().map(|&at| &messages[at as usize]));
        match order {
            Order::Fifo => sent.sort_by_key(|(link, _)| *link),
            _ => sent.sort(),
        }
        let envelopes = sent.into_iter().map(|(link, content)| {
            let node = &nodes[link.node as usize];
            let src = node.sources()[link.port as usize];
            Envelope { src, dst: node.seat.id(), msg: content.any() }
        });
        envelopes.collect()
    }

    fn link_works(&self, from: usize, to: usize) -> bool {
        let Table { nodes, scenario, .. } = self.table;
        from != to
            && from.max(to) < self.n()
            && nodes[from].link_to(nodes[to].seat.id()).is_some()
            && !scenario.links.is_cut(from as u32, to as u32)
    }

    fn serves(&self, index: usize) -> bool {
        let is_service = |&seat: &usize| self.ask(seat, |local| local.status.service.is_some());
        if !self.leads(index) || is_service(&index) || !self.is_up(index) {
            return false;
        }
        let services = Vec::from_iter((0..self.n()).filter(is_service));
        let members = if services.is_empty() { (0..self.n()).collect() } else { services };
        let quorum = self.table.nodes[0].actors.handlers.quorum(self.n());
        let hear = self.reach(index, |from, to| self.link_works(from, to));
        let are_heard = self.reach(index, |to, from| self.link_works(from, to));
        let in_touch =
            members.iter().filter(|seat| hear.contains(seat) && are_heard.contains(seat));
        in_touch.count() >= quorum.unwrap_or(members.len() / 2 + 1)
    }

    fn graph(&self) -> Option<&Graph> {
        self.table.scenario.graph()
    }
}
