//! The properties of a packed state.

use super::step::Layout;
use super::store::Store;
use super::tables::{Local, Tables};
use crate::network::{Census, Life, Link, Outage, Quorum, Wiring};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{
    Graph, Identity, Mask, Node, Reads, Role, Status, Token, World, members, watch,
};
use rustc_hash::FxHashSet;
use stateright::actor::{Envelope, Id};
use std::any::Any;

/// All that a condition can ask of a state, by number.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub locals: &'a [u32],
    pub outages: &'a [Outage],
    /// Lists the messages in flight, for a condition that asks for them.
    pub in_flight: &'a dyn Fn() -> Vec<(Link, u32)>,
}

impl<'a> Scene<'a> {
    /// These local states, with no message in flight and no link down.
    pub fn of(locals: &'a [u32]) -> Self {
        Self { locals, outages: &[], in_flight: &Vec::new }
    }
}

/// The same with the values in place of the numbers.
pub(super) struct Shown<'a, 'b> {
    pub tables: &'a Tables,
    pub n: usize,
    pub outages: &'b [Outage],
    pub local: &'b dyn Fn(usize) -> &'a Local,
    pub messages: &'b dyn Fn() -> Vec<(Link, &'a Token)>,
}

impl Shown<'_, '_> {
    /// Evaluates the condition of a property.
    pub fn holds(&self, property: usize) -> (bool, Reads) {
        watch(self, |world| self.tables.actors.handlers.holds(property, world))
    }

    fn wiring(&self) -> Wiring {
        Wiring { topology: self.tables.actors.topology, n: self.n as u32 }
    }

    fn carries(&self, from: u32, to: u32) -> bool {
        !self.tables.links.is_cut(from, to)
            && !self.outages.iter().any(|open| open.severs(from, to))
    }
}

impl World for Shown<'_, '_> {
    fn n(&self) -> usize {
        self.n
    }

    fn node(&self, index: usize) -> Node<'_, dyn Any> {
        let Local { status, life, seat, .. } = (self.local)(index);
        Node { state: status.state.any(), up: life.is_up(), seat: *seat }
    }

    fn leaders(&self) -> Vec<usize> {
        (0..self.n).filter(|&index| (self.local)(index).status.role == Role::Leader).collect()
    }

    fn in_flight(&self) -> Vec<Envelope<&dyn Any>> {
        let addressed = (self.messages)().into_iter().map(|(link, message)| Envelope {
            src: self.wiring().source(link),
            dst: Id::from(link.node as usize),
            msg: message.any(),
        });
        addressed.collect()
    }

    fn is_paused(&self, index: usize) -> bool {
        (self.local)(index).life == Life::Paused
    }

    fn link_works(&self, from: usize, to: usize) -> bool {
        let (from, to) = (from as u32, to as u32);
        self.wiring().has_link(self.graph(), from, to) && self.carries(from, to)
    }

    fn serves(&self, index: usize) -> bool {
        let local = |seat: u32| (self.local)(seat as usize);
        let services =
            Vec::from_iter((0..self.n as u32).filter(|&seat| local(seat).status.service.is_some()));
        let size = self.tables.actors.handlers.quorum(self.n);
        let quorum =
            Quorum { wiring: self.wiring(), graph: self.graph(), services: &services, size };
        let is_running = |seat| matches!(local(seat).life, Life::Up | Life::Starting);
        let Status { role, service, .. } = (self.local)(index).status;
        role == Role::Leader
            && service.is_none()
            && quorum.serves(index as u32, is_running, |from, to| self.carries(from, to))
    }

    fn graph(&self) -> Option<&Graph> {
        self.tables.actors.graph.as_ref()
    }
}

impl Tables {
    /// What the built-in properties read of these local states.
    #[inline]
    pub fn census(&self, locals: &[u32], largest: Identity) -> Census {
        let mut census = Census::default();
        for brief in locals.iter().map(|&local| self.brief(local)) {
            census.add(
                brief.role,
                brief.service.is_none().into(),
                brief.identity == largest,
                brief.life,
            );
            census.has_panicked |= brief.has_panicked && brief.life != Life::Dead;
        }
        census
    }

    /// Whether the condition of a property holds in a state of `n` nodes, and what it read.
    pub fn holds(&self, property: usize, n: usize, words: &[u32]) -> (bool, Reads) {
        self.with_scene(n, words, |scene| self.holds_in(property, scene))
    }

    /// The same for a scene.
    pub fn holds_in(&self, property: usize, scene: Scene) -> (bool, Reads) {
        let token = |(link, message): (Link, u32)| (link, &self.queues.messages[message as usize]);
        let messages = &|| (scene.in_flight)().into_iter().map(token).collect();
        let local = &|index: usize| self.local(scene.locals[index]);
        Shown { tables: self, n: scene.locals.len(), outages: scene.outages, local, messages }
            .holds(property)
    }

    fn with_scene<T>(&self, n: usize, words: &[u32], look: impl FnOnce(Scene) -> T) -> T {
        let in_flight = &|| {
            let links =
                Wiring { topology: self.actors.topology, n: n as u32 }.links().zip(&words[n..]);
            let on = |(link, &channel)| {
                self.queues.contents(channel).map(move |message| (link, message))
            };
            links.flat_map(on).collect()
        };
        look(Scene { locals: &words[..n], outages: &self.environment(words).outages, in_flight })
    }

    /// Whether a node lies beyond the boundary.
    #[inline]
    pub(super) fn is_beyond(&self, local: u32) -> bool {
        let brief = self.brief(local);
        brief.halted && !brief.life.is_final()
    }

    /// Takes in the boundary that a node lies beyond, if it does and that is the least so far.
    #[cold]
    pub(super) fn note_boundary(&self, local: u32, least: &mut Option<String>) {
        let beyond = &self.local(local).status.beyond;
        if self.is_beyond(local) && (least.is_none() || *beyond < *least) {
            least.clone_from(beyond);
        }
    }

    pub(super) fn longest(&self, channels: &[u32]) -> usize {
        channels.iter().map(|&channel| self.queues.get(channel).length).max().unwrap_or(0) as usize
    }

    /// Refuses a model that tells equal values apart, in its handlers or by one of the `conditions`
    /// in a state of the `store`.
    pub(super) fn test_conditions(
        &mut self,
        conditions: Mask,
        layout: &Layout,
        store: &Store,
    ) -> Result<(), Misconduct> {
        if !self.has_merged_states() || conditions == 0 {
            return Ok(());
        }
        self.test_aliases()?;
        let mut seen = FxHashSet::default();
        for words in (0..store.size() as u32).map(|state| store.get(state)) {
            for property in members(conditions) {
                let key = (property, &words[..layout.n]);
                if seen.insert(key)
                    && self
                        .with_scene(layout.n, words, |scene| self.test_condition(property, scene))?
                {
                    seen.remove(&key);
                }
            }
        }
        Ok(())
    }

    /// The same for one condition in one state, once the aliases have been tested. Tells whether it
    /// read more than the nodes.
    pub fn test_condition(&self, property: usize, scene: Scene) -> Result<bool, Misconduct> {
        let (Scene { locals, outages, .. }, (usual, reads)) =
            (scene, self.holds_in(property, scene));
        let in_flight = if reads.messages { (scene.in_flight)() } else { Vec::new() };
        let (links, numbers): (Vec<_>, Vec<_>) = in_flight.into_iter().unzip();
        let nodes = Vec::from_iter(locals.iter().map(|&local| self.local(local)));
        let messages =
            Vec::from_iter(numbers.iter().map(|&number| &self.queues.messages[number as usize]));
        let differs = |nodes: &[&Local], messages: &[&Token]| {
            let listed = || links.iter().copied().zip(messages.iter().copied()).collect();
            let local = &|index| nodes[index];
            Shown { tables: self, n: nodes.len(), outages, local, messages: &listed }
                .holds(property)
                .0
                != usual
        };
        let by_node = self
            .aliases
            .locals
            .substitute(locals, &nodes, &|substituted| differs(substituted, &messages));
        by_node.map_err(|(node, breach)| Misconduct::new(Some(node as u32), None, breach))?;
        let by_message = self
            .aliases
            .messages
            .substitute(&numbers, &messages, &|substituted| differs(&nodes, substituted));
        by_message.map_err(|(at, breach)| Misconduct::new(Some(links[at].node), None, breach))?;
        Ok(reads.messages || reads.outages)
    }
}
