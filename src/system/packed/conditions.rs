//! The properties of a packed state.

use super::step::Layout;
use super::store::Store;
use super::tables::{Local, Tables};
use crate::network::{Census, Link, Wiring};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Identity, Mask, Node, Reads, Role, Token, World, members, watch};
use rustc_hash::FxHashSet;
use stateright::actor::{Envelope, Id};
use std::any::Any;

/// Lists the messages in flight by link, for a condition that asks for them.
type ListMessages<'a> = &'a dyn Fn() -> Vec<(Link, u32)>;

/// What a condition is shown of a packed state.
struct Shown<'a, 'b> {
    n: usize,
    local: &'b dyn Fn(usize) -> &'a Local,
    messages: &'b dyn Fn() -> Vec<(Link, &'a Token)>,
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
        let wiring = Wiring::of((self.local)(0).seat);
        let addressed = (self.messages)().into_iter().map(|(link, message)| Envelope {
            src: wiring.source(link),
            dst: Id::from(link.node as usize),
            msg: message.any(),
        });
        addressed.collect()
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
        }
        census
    }

    /// Whether the user's own property holds of these local states and of the `channels`, which may
    /// be left out; and what it read.
    pub fn holds(&self, property: usize, locals: &[u32], channels: &[u32]) -> (bool, Reads) {
        self.holds_with(property, locals, &|| self.in_flight(locals, channels))
    }

    /// The same, where the messages are listed one by one.
    pub fn holds_with(
        &self,
        property: usize,
        locals: &[u32],
        in_flight: ListMessages,
    ) -> (bool, Reads) {
        let token = |(link, it): (Link, u32)| (link, &self.queues.messages[it as usize]);
        let messages = || in_flight().into_iter().map(token).collect();
        self.show(property, locals.len(), &|index| self.local(locals[index]), &messages)
    }

    fn show<'a>(
        &self,
        property: usize,
        n: usize,
        local: &dyn Fn(usize) -> &'a Local,
        messages: &dyn Fn() -> Vec<(Link, &'a Token)>,
    ) -> (bool, Reads) {
        watch(&Shown { n, local, messages }, |world| self.actors.handlers.holds(property, world))
    }

    fn in_flight(&self, locals: &[u32], channels: &[u32]) -> Vec<(Link, u32)> {
        let links = Wiring::of(self.local(locals[0]).seat).links().zip(channels);
        links.flat_map(|(link, &it)| self.queues.contents(it).map(move |it| (link, it))).collect()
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
        channels.iter().map(|&it| self.queues.get(it).length).max().unwrap_or(0) as usize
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
            let (locals, channels) = (&words[..layout.n], layout.channels(words));
            for property in members(conditions) {
                if seen.insert((property, locals))
                    && self
                        .test_condition(property, locals, &|| self.in_flight(locals, channels))?
                {
                    seen.remove(&(property, locals));
                }
            }
        }
        Ok(())
    }

    /// The same for one condition in one state, once the aliases have been tested. Tells whether it
    /// read the messages.
    pub fn test_condition(
        &self,
        property: usize,
        locals: &[u32],
        in_flight: ListMessages,
    ) -> Result<bool, Misconduct> {
        let (usual, Reads { messages: reads_messages, .. }) =
            self.holds_with(property, locals, in_flight);
        let in_flight = if reads_messages { in_flight() } else { Vec::new() };
        let (links, numbers): (Vec<_>, Vec<_>) = in_flight.into_iter().unzip();
        let nodes = Vec::from_iter(locals.iter().map(|&it| self.local(it)));
        let messages = Vec::from_iter(numbers.iter().map(|&it| &self.queues.messages[it as usize]));
        let differs = |nodes: &[&Local], messages: &[&Token]| {
            let listed = || links.iter().copied().zip(messages.iter().copied()).collect();
            self.show(property, nodes.len(), &|index| nodes[index], &listed).0 != usual
        };
        let by_node = self.aliases.locals.substitute(locals, &nodes, &|it| differs(it, &messages));
        by_node.map_err(|(node, breach)| Misconduct::new(Some(node as u32), None, breach))?;
        let by_message =
            self.aliases.messages.substitute(&numbers, &messages, &|it| differs(&nodes, it));
        by_message.map_err(|(at, breach)| Misconduct::new(Some(links[at].node), None, breach))?;
        Ok(reads_messages)
    }
}
