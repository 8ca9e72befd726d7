//! The part of a run that does not depend on the model's types, and so is compiled once.

use super::agenda::Agenda;
use crate::network::{Census, Initiators, Life, Orientation, Scenario, Wiring};
use crate::protocol::{Actors, Fault, Graph, Identity, Role, Seat, Service};
use crate::simulate::course::{Course, Source, Steering};
use crate::simulate::job::SimulationJob;
use crate::simulate::leadership::Leadership;
use crate::simulate::log::{Event, EventLog};
use crate::simulate::rng::Rng;
use crate::simulate::setting::Setting;
use std::collections::BTreeMap;

/// A node's role, and whether it has finished.
pub(super) type Status = (Role, bool);

/// Who sits where, who is up and who leads, and the clock.
pub(super) struct Cluster<'a> {
    pub setting: &'a Setting,
    pub job: &'a SimulationJob,
    pub actors: &'a Actors,
    pub wiring: Wiring,
    pub graph: Option<&'a Graph>,
    /// Whose sides are swapped. Empty on an oriented ring.
    swapped: Vec<bool>,
    ids: Vec<Identity>,
    /// Empty if nodes have only one.
    start_states: Vec<u32>,
    largest: Identity,
    /// Empty if all nodes are initiators.
    pub initiators: Vec<bool>,
    /// By rising seat.
    pub services: Vec<(u32, Service)>,
    /// Empty if all nodes stay up.
    pub lives: Vec<Life>,
    pub agenda: Agenda,

    pub rng: Rng,
    /// Where the job has a course, this stands in for `rng`.
    pub steering: Option<Box<Steering>>,
    /// In ticks, of which a pip has `ticks`.
    pub now: u64,
    pub ticks: u64,
    pub steps: u64,
    pub census: Census,
    /// The nodes whose role is leader, each with the step that made it so.
    pub leaders: BTreeMap<u32, u64>,
    pub most_leaders: u64,
    /// Nodes that have not finished and may yet take a step. Services do not count.
    pub busy: u64,
    pub leadership: Option<Box<Leadership>>,
    /// Whether another leader may serve than did when that was last looked at.
    pub is_serving_stale: bool,
    pub log: Option<EventLog>,
}

impl<'a> Cluster<'a> {
    pub fn new(setting: &'a Setting, actors: &'a Actors) -> Self {
        let rng = Rng::new(0, "", 0, 0);
        Self {
            setting,
            job: &setting.job,
            actors,
            wiring: setting.job.scenario.wiring(actors.topology),
            graph: None,
            swapped: Vec::new(),
            ids: Vec::new(),
            start_states: Vec::new(),
            largest: 0,
            initiators: Vec::new(),
            services: Vec::new(),
            lives: Vec::new(),
            agenda: Agenda::new(rng.clone()),
            rng,
            steering: setting.job.course.as_deref().map(|course| Box::new(Steering::new(course))),
            now: 0,
            ticks: setting.job.ticks(),
            is_serving_stale: true,
            steps: 0,
            census: Census::default(),
            leaders: BTreeMap::new(),
            most_leaders: 0,
            busy: 0,
            leadership: None,
            log: None,
        }
    }

    /// Draws the identities, the graph, the sides and the start states of the next run.
    pub fn arrange(&mut self) {
        let (n, scenario) = (self.wiring.n, &self.job.scenario);
        self.agenda = Agenda::new(self.rng.fork());
        self.ids.clear();
        self.initiators.clear();
        self.services.clear();
        if let Some(steering) = &mut self.steering {
            steering.rewind();
            let Course { nodes, graph } = &steering.course;
            self.ids.extend(nodes.iter().map(|node| node.identity));
            self.initiators.extend(nodes.iter().map(|node| node.is_initiator));
            self.swapped.clear();
            self.swapped.extend(nodes.iter().map(|node| node.is_swapped));
            self.start_states.clear();
            self.start_states.extend(
                nodes.iter().map(|node| node.start).filter(|_| self.setting.start_states > 1),
            );
            self.graph = self.setting.graphs.get(*graph);
            return;
        }
        match &scenario.ids {
            Some(ids) => self.ids.extend(ids),
            None if self.actors.anonymous => self.ids.resize(n as usize, 0),
            None => {
                self.ids.extend(1..n + 1);
                self.rng.shuffle(&mut self.ids);
            }
        }
        self.graph = self.setting.draw_graph(&mut self.rng);
        if scenario.orientation == Orientation::Any {
            self.swapped = (0..n).map(|_| self.rng.below(2) == 1).collect();
        }
        self.start_states = self.setting.draw_start_states(&mut self.rng);
    }

    /// That of the last run.
    pub fn arrangement(&self) -> Scenario {
        let seats = |flags: &[bool]| {
            (0..).zip(flags).filter_map(|(seat, &flag)| flag.then_some(seat)).collect()
        };
        let mut scenario = self.setting.arrangement(self.graph, &self.start_states);
        scenario.ids = (!self.actors.anonymous).then(|| self.ids.clone());
        if scenario.initiators != Initiators::All {
            scenario.initiators = Initiators::At(seats(&self.initiators));
        }
        if scenario.orientation != Orientation::Shared {
            scenario.orientation = Orientation::Swapped(seats(&self.swapped));
        }
        scenario
    }

    /// The pips after which a node's timer fires, from `first` to `last`.
    #[inline]
    pub fn draw_timeout(&mut self, node: u32, (first, last): (u64, u64)) -> u64 {
        match &mut self.steering {
            Some(steering) => steering.draw(node, Source::Timer, (first, last)),
            None => self.rng.between(first, last),
        }
    }

    /// Turns the clock back with every node undecided, once the services are known.
    pub fn reset(&mut self) {
        let (job, dead) = (self.job, &self.job.scenario.dead);
        let can_fail = self.has_outages() || job.has_rate(Fault::Crash) || !dead.is_empty();
        self.lives.clear();
        self.lives.resize(if can_fail { self.ids.len() } else { 0 }, Life::Up);
        dead.iter().for_each(|&seat| self.lives[seat as usize] = Life::Dead);
        let members = (0..).zip(&self.ids).filter(|member| self.takes_part(member.0));
        (self.busy, self.largest) =
            members.fold((0, 0), |(count, largest), (_, &id)| (count + 1, id.max(largest)));
        self.census = Census { undecided: self.busy, ..Census::default() };
        // Where there is a goal, it alone stops the clock.
        self.busy += u64::from(self.setting.rules.goal().is_some());
        self.leaders.clear();
        self.leadership = job.duration.map(|_| Box::new(Leadership::new(job.distribution)));
        (self.now, self.steps, self.most_leaders, self.is_serving_stale) = (0, 0, 0, true);
    }

    /// Whether anything is ever on the agenda.
    pub fn has_outages(&self) -> bool {
        let SimulationJob { outages, counts, script, scenario, .. } = self.job;
        !(outages.is_empty() && counts.is_empty() && script.is_empty() && scenario.start.is_none())
    }

    /// Whether the run has a given duration.
    #[inline]
    pub fn is_long(&self) -> bool {
        self.job.duration.is_some()
    }

    /// Records that a fault begins or ends now, an input comes, or a node starts late.
    pub fn disturb(&mut self) {
        (self.agenda.last_disturbance, self.is_serving_stale) = (self.now, true);
    }

    #[inline(always)]
    pub fn seat(&self, index: u32) -> Seat {
        Seat {
            identity: self.ids.get(index as usize).copied().unwrap_or(0),
            initiator: self.initiators.get(index as usize).copied().unwrap_or(true),
            swapped: self.swapped.get(index as usize).copied().unwrap_or(false),
            start: self.start_states.get(index as usize).copied().unwrap_or(0),
            ..self.wiring.seat(index)
        }
    }

    #[inline(always)]
    pub fn life(&self, index: u32) -> Life {
        self.lives.get(index as usize).copied().unwrap_or(Life::Up)
    }

    #[inline]
    pub fn service(&self, index: u32) -> Option<Service> {
        self.services
            .binary_search_by_key(&index, |service| service.0)
            .ok()
            .map(|at| self.services[at].1)
    }

    /// Whether built-in properties see a node.
    #[inline]
    pub fn takes_part(&self, index: u32) -> bool {
        self.life(index) != Life::Dead && self.service(index).is_none()
    }

    /// Whether some node that takes part has not stopped for good.
    pub fn has_live_node(&self) -> bool {
        (0..self.wiring.n).any(|index| !self.life(index).is_final() && self.takes_part(index))
    }

    /// Keeps the census and the list of leaders as a node's status or life changes. Tells whether
    /// the node led or leads.
    pub fn recount(&mut self, index: u32, before: (Status, Life), after: (Status, Life)) -> bool {
        // A follower that fails or comes back can change whether the leader has a quorum.
        self.is_serving_stale |= before.1 != after.1;
        if self.takes_part(index) {
            self.shift(self.ids[index as usize] == self.largest, before, after);
        }
        match (before.0.0 == Role::Leader, after.0.0 == Role::Leader) {
            (false, false) => return false,
            (true, false) => _ = self.leaders.remove(&index),
            (_, true) => _ = self.leaders.entry(index).or_insert(self.steps),
        }
        self.is_serving_stale = true;
        self.most_leaders = self.most_leaders.max(self.counted_leaders());
        true
    }

    #[inline(always)]
    pub fn shift(&mut self, is_largest: bool, before: (Status, Life), after: (Status, Life)) {
        let of = |((role, finished), life): (Status, Life)| {
            let mut census = Census::default();
            census.add(role, 1, is_largest, life);
            // A node that is down will start afresh.
            (census, u64::from(life.is_away() || !finished && !life.is_final()))
        };
        let (was, is) = (of(before), of(after));
        self.census.replace(was.0, is.0);
        self.busy = self.busy + is.1 - was.1;
    }

    /// The leaders that a run's frequencies count.
    pub fn counted_leaders(&self) -> u64 {
        if self.is_long() { self.census.live_leaders } else { self.census.leaders }
    }

    /// A long run's last tick.
    pub fn horizon(&self) -> u64 {
        self.job.duration.map_or(u64::MAX, |pips| pips * self.ticks)
    }

    /// In pips.
    pub fn time(&self) -> f64 {
        self.now as f64 / self.ticks as f64
    }

    /// Logs an event of this step, if the run is logged.
    pub fn note(&mut self, is_notable: bool, event: &dyn Fn() -> Event) {
        let time = self.time();
        if let Some(log) = &mut self.log {
            log.note(self.steps, time, is_notable, event);
        }
    }
}
