//! What conditions see of a run, and which steps cannot have changed that.
//!
//! A condition is a function of what it reads. So one that read only leaders need not be evaluated
//! after the step of any other node, nor one that read no messages after a step that changed no state.

use super::Nodes;
use super::cluster::{Cluster, Status};
use crate::network::{Census, Life, Link};
use crate::protocol::{self, Election, Kind, Mask, Property, Role, World, mask_where};
use crate::simulate::judge::Moment;
use stateright::actor::{self, Id};
use std::any::Any;
use std::cell::Cell;

/// With up to this many nodes, reading them all is cheaper than finding that none has changed.
const FEW: u32 = 100;

/// What conditions have read in this run, beyond the leaders.
#[derive(Default)]
pub(super) struct Reads {
    followers: Cell<bool>,
    messages: Cell<bool>,
    /// Whether one asked for all nodes.
    all: Cell<bool>,
}

impl Reads {
    pub fn has_read_all(&self) -> bool {
        self.all.get()
    }

    pub fn has_read_messages(&self) -> bool {
        self.messages.get()
    }
}

impl<A: Election> World for Nodes<'_, A> {
    fn n(&self) -> usize {
        self.reads.all.set(true);
        self.nodes.len()
    }

    fn node(&self, index: usize) -> protocol::Node<'_, dyn Any> {
        let state: &A::State = &self.nodes[index].state;
        if A::role(state) != Role::Leader {
            self.reads.followers.set(true);
        }
        protocol::Node {
            state,
            up: self.cluster.life(index as u32).is_up(),
            seat: self.seat(index as u32),
        }
    }

    fn leaders(&self) -> Vec<usize> {
        self.cluster.leaders.keys().map(|&index| index as usize).collect()
    }

    fn in_flight(&self) -> Vec<actor::Envelope<&dyn Any>> {
        self.reads.messages.set(true);
        let mut all = Vec::<(Link, &dyn Any)>::new();
        for waiting in self.held.iter().flatten().chain(&self.ready).chain(self.in_flight.iter()) {
            all.push((waiting.link, &waiting.message));
        }
        self.cluster.addressed(all)
    }

    fn is_paused(&self, index: usize) -> bool {
        self.cluster.life(index as u32) == Life::Paused
    }

    fn link_works(&self, from: usize, to: usize) -> bool {
        let (from, to) = (from as u32, to as u32);
        self.cluster.wiring.has_link(self.cluster.graph, from, to) && self.cluster.carries(from, to)
    }

    fn serves(&self, index: usize) -> bool {
        self.cluster.leaders.contains_key(&(index as u32)) && self.cluster.serves(index as u32)
    }

    fn graph(&self) -> Option<&protocol::Graph> {
        self.cluster.graph
    }
}

impl<A: Election> Nodes<'_, A> {
    /// Whether the run would break a property by ending now, even one that is not asked about.
    pub(super) fn is_bad_end(&self) -> bool {
        let claims = &self.cluster.setting.rules.claims;
        let at_end = mask_where(claims, Kind::is_at_end);
        self.cluster.census.judge(claims, true, at_end, |at| self.holds(at)) != 0
    }

    pub(super) fn holds(&self, property: usize) -> bool {
        Property::evaluate(&self.properties, property, self, &*self.params)
    }

    /// Holds the present state to the properties.
    #[inline(never)]
    pub(super) fn check_properties(&mut self, moment: Moment) {
        let is_starting = self.nodes.len() < self.cluster.wiring.n as usize;
        let moment = if is_starting { Moment::Midway } else { moment };
        self.check_census(self.cluster.census, moment);
        let ready = if moment == Moment::Midway { self.timeline.built_in } else { Mask::MAX };
        if let watched @ 1.. = self.timeline.watched() & ready {
            let claims = &self.cluster.setting.rules.claims;
            let failing =
                self.cluster.census.judge(claims, false, watched, |property| self.holds(property));
            self.timeline.update(watched, failing, self.cluster.now);
        }
    }

    /// All nodes start before any tosses a coin, though coins are resolved as their nodes start. So a
    /// node that starts as leader has led beside the most that have led so far.
    #[cold]
    pub(super) fn count_first_leader(&mut self, index: u32, after: Status) {
        let most = self.cluster.most_leaders + u64::from(self.cluster.takes_part(index));
        self.count(index, (Role::Undecided, false), after);
        self.cluster.most_leaders = most;
        self.check_census(
            Census { leaders: most, live_leaders: most, ..self.cluster.census },
            Moment::Midway,
        );
    }

    fn check_census(&mut self, census: Census, moment: Moment) {
        let (news, time) =
            (self.judge.news(&census, moment, |at| self.holds(at)), self.cluster.time());
        self.judge.add(news, moment, (self.cluster.steps, time), self.cluster.log.as_mut());
    }

    /// A node's state before its step, where it pays to see whether that changes.
    pub(super) fn remember(&self, index: u32) -> Option<A::State> {
        let pays =
            self.cluster.wiring.n > FEW && self.reads.all.get() && !self.reads.messages.get();
        (self.has_conditions && pays).then(|| A::State::clone(&self.nodes[index as usize].state))
    }

    pub(super) fn may_have_changed_view(
        &self,
        index: u32,
        is_leader: bool,
        before: Option<A::State>,
    ) -> bool {
        let after: &A::State = &self.nodes[index as usize].state;
        // `Eq` may hide a field that a condition reads.
        let is_same =
            |state: A::State| state == *after && format!("{state:?}") == format!("{after:?}");
        self.reads.messages.get()
            || (is_leader || self.reads.followers.get()) && !before.is_some_and(is_same)
    }
}

impl Cluster<'_> {
    /// Those of some messages that can still arrive, channel by channel.
    fn addressed<'m>(
        &self,
        mut all: Vec<(Link, &'m dyn Any)>,
    ) -> Vec<actor::Envelope<&'m dyn Any>> {
        all.retain(|envelope| !self.life(envelope.0.node).is_final());
        all.sort_by_cached_key(|envelope| envelope.0);
        let address = |(link, msg): (Link, _)| actor::Envelope {
            src: self.wiring.source(link),
            dst: Id::from(link.node as usize),
            msg,
        };
        all.into_iter().map(address).collect()
    }
}
