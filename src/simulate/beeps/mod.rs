//! One run of a beeping algorithm, on cohorts of alike nodes.
//!
//! On a complete network a cohort is all the nodes in one state, and a coin splits it by a binomial
//! draw. On a ring it is a stretch of neighbours, and a coin splits it at geometric gaps. Either
//! way a step costs as much as there are cohorts, however many nodes they hold.

mod audit;
mod cohorts;

use super::failure::Obstacle;
use super::job::SimulationJob;
use super::judge::{Judge, Moment};
use super::log::{Cohort, Event, EventLog};
use super::rng::Rng;
use super::setting::{Abort, Setting, Simulator};
use super::trial::{Ending, Trial};
use crate::network::faults::mishearing;
use crate::network::{Census, End, Life, Wiring, hears, hears_on};
use crate::protocol::conduct::{Breach, Doing, Misconduct, guard, probability};
use crate::protocol::{
    self, Act, Beeping, Control, Fault, Graph, Luck, MAX_NODES, Medium, Property, Role, Topology,
    World,
};
use cohorts::{CohortSet, Member, Node, split};
use stateright::actor::Envelope;
use std::any::Any;
use std::sync::Arc;

/// Nodes of one cohort that do the same in a step.
#[derive(Clone, Copy)]
struct Subgroup {
    cohort: u32,
    count: u64,
    tossed: bool,
    beeped: bool,
}

/// The nodes of one beeping network.
pub(super) struct Cohorts<'a, B: Beeping> {
    params: Arc<B::Params>,
    job: &'a SimulationJob,
    setting: &'a Setting,
    properties: Vec<Property<B::State>>,
    goal: Option<usize>,
    graph: Option<&'a Graph>,
    cohorts: Vec<(Member<B>, u64)>,
    next: CohortSet<B>,
    subgroups: Vec<Subgroup>,
    steps: u64,
    /// The cohort whose code was called last.
    current: usize,
    /// How many nodes crashed, missed a beep and heard a phantom one in this step.
    faults: [u64; 3],
    /// The model's own.
    costs: Vec<u128>,
    obstacle: Option<Obstacle>,
}

const FAULTS: [Fault; 3] = [Fault::Crash, Fault::MissedBeep, Fault::PhantomBeep];

impl<'a, B: Beeping> Cohorts<'a, B> {
    pub fn new(params: Arc<B::Params>, setting: &'a Setting) -> Self {
        // A condition sees each node in its seat, and on a graph each has its own neighbours.
        let is_seated = setting.job.scenario.shape.is_some()
            || setting.rules.claims.iter().any(|claim| claim.kind.has_condition());
        Self {
            properties: B::properties_for(&params),
            params,
            job: &setting.job,
            setting,
            goal: setting.rules.goal(),
            graph: None,
            cohorts: Vec::new(),
            next: CohortSet::new(is_seated),
            subgroups: Vec::new(),
            steps: 0,
            current: 0,
            faults: [0; 3],
            costs: Vec::new(),
            obstacle: None,
        }
    }

    fn crash(&mut self, rng: &mut Rng, rate: f64) {
        for (node, count) in &self.cohorts {
            split::<B>(
                rng,
                *count,
                if node.odds.is_some() { rate } else { 0.0 },
                |count, hit, _| {
                    let mut node = node.clone();
                    if hit {
                        (node.odds, node.crashed, node.is_unique) = (None, true, false);
                        self.faults[0] += count;
                    }
                    self.next.add(node, count);
                },
            );
        }
        self.next.replace(&mut self.cohorts);
    }

    /// Divides the cohorts into those who beep and those who do not, and counts the beeps.
    fn act(&mut self, algorithm: &B, rng: &mut Rng) -> Result<u64, Breach> {
        let mut beeps = 0;
        self.subgroups.clear();
        for (cohort, (node, count)) in self.cohorts.iter().enumerate() {
            self.current = cohort;
            let (tossed, p) = match node.odds.as_ref().map(|odds| (node.state.act(), odds)) {
                None | Some((Act::Listen, _)) => (false, 0.0),
                Some((Act::Beep, _)) => (false, 1.0),
                Some((Act::Toss, odds)) => {
                    (true, probability(algorithm.chance(&node.state, odds))?.value)
                }
            };
            split::<B>(rng, *count, p, |count, beeped, _| {
                beeps += count * u64::from(beeped);
                for (at, cost) in B::COSTS.iter().enumerate() {
                    if node.odds.is_some()
                        && let charge @ 1.. = (cost.charge)(algorithm, &node.state, beeped)
                    {
                        let charge = u128::from(charge) * u128::from(count);
                        self.costs[at] = self.costs[at].saturating_add(charge);
                    }
                }
                self.subgroups.push(Subgroup { cohort: cohort as u32, count, tossed, beeped });
            });
        }
        Ok(beeps)
    }

    /// Moves every node on by what it hears. `rates` are those of a phantom and of a missed beep.
    fn hear(&mut self, algorithm: &B, rng: &mut Rng, beeps: u64, rates: [f64; 2]) {
        let mut neighbour_beeped = self.subgroups.last().is_some_and(|share| share.beeped);
        for &Subgroup { cohort, count, tossed, beeped } in &self.subgroups {
            self.current = cohort as usize;
            let node = &self.cohorts[cohort as usize].0;
            let beeps_at = |seat: usize| self.subgroups[seat].beeped;
            let graph = self.graph.filter(|_| B::MEDIUM != Medium::Ring);
            let on_graph = graph.map(|graph| hears_on(graph, cohort as usize, beeps_at));
            let [first_hears, others_hear] =
                [std::mem::replace(&mut neighbour_beeped, beeped), beeped].map(|left_beeped| {
                    on_graph.unwrap_or(hears(B::MEDIUM, beeped, left_beeped, beeps))
                });
            let Some(odds) = &node.odds else {
                self.next.add(node.clone(), count);
                continue;
            };
            let apart = u64::from(first_hears != others_hear);
            if !tossed && rates == [0.0; 2] {
                // Nothing is drawn, as in most steps of most runs.
                for (count, heard) in [(apart, first_hears), (count - apart, others_hear)] {
                    if count > 0 {
                        let state = node.state.next(beeped, heard);
                        let odds = (!state.finished()).then(|| odds.clone());
                        let is_unique = odds.is_some() && node.is_unique;
                        self.next.add(Node { state, odds, crashed: false, is_unique }, count);
                    }
                }
                continue;
            }
            for (count, audible) in [(apart, first_hears), (count - apart, others_hear)] {
                split::<B>(rng, count, rates[usize::from(audible)], |mut count, errs, rng| {
                    self.faults[2 - usize::from(audible)] += count * u64::from(errs);
                    let heard = audible != errs;
                    let state = node.state.next(beeped, heard);
                    while count > 0 && self.obstacle.is_none() {
                        let adapt = |luck: &mut Luck| algorithm.adapt(odds, beeped, heard, luck);
                        let (odds, drawn) = match tossed {
                            _ if state.finished() => (None, false),
                            true => Luck::lend(|| rng.uniform(), |luck| Some(adapt(luck))),
                            false => (Some(odds.clone()), false),
                        };
                        let is_unique = odds.is_some() && (drawn || node.is_unique);
                        let alike = if drawn { 1 } else { count };
                        if drawn && count + self.next.cohorts.len() as u64 > MAX_NODES {
                            self.obstacle = Some(Obstacle::Odds);
                        } else if drawn {
                            self.obstacle = self.setting.meter.allows(0).err().map(Obstacle::Limit);
                        }
                        self.next.add(
                            Node { state: state.clone(), odds, crashed: false, is_unique },
                            alike,
                        );
                        count -= alike;
                    }
                });
            }
        }
        self.next.replace(&mut self.cohorts);
    }

    /// The roles of all nodes, and whether any is still live.
    fn census(&mut self) -> (Census, bool) {
        let (mut census, mut is_live) = (Census::default(), false);
        for (cohort, (node, count)) in self.cohorts.iter().enumerate() {
            self.current = cohort;
            census.add(
                node.state.role(),
                *count,
                true,
                if node.crashed { Life::Crashed } else { Life::Up },
            );
            is_live |= node.odds.is_some();
        }
        (census, is_live)
    }

    fn event(&self, beeps: u64) -> Event {
        let cohort = |(node, count): &(Member<B>, u64)| Cohort {
            count: *count,
            state: format!("{:?}", node.state),
            crashed: node.crashed,
        };
        let faults = FAULTS.into_iter().zip(self.faults).filter(|fault| fault.1 > 0).collect();
        Event::Beeps { beeps, faults, cohorts: self.cohorts.iter().map(cohort).collect() }
    }

    /// Starts the nodes, and returns the numbers of their start states, unless they have only one.
    fn start(&mut self, algorithm: &B, rng: &mut Rng) -> Vec<u32> {
        let (n, states) = (self.job.scenario.n, algorithm.start_states());
        let odds = Luck::lend(|| rng.uniform(), |luck| algorithm.first_odds(luck)).0;
        let node = |number: u32| {
            let state = states[number as usize].clone();
            let odds = (!state.finished()).then(|| odds.clone());
            Node { state, odds, crashed: false, is_unique: false }
        };
        let numbers = self.setting.draw_start_states(rng);
        if numbers.is_empty() {
            let (cohorts, count) = if self.next.is_seated { (n, 1) } else { (1, n) };
            self.cohorts.resize(cohorts as usize, (node(0), count));
        } else {
            numbers.iter().for_each(|&number| self.next.add(node(number), 1));
            self.next.replace(&mut self.cohorts);
        }
        numbers
    }

    #[inline]
    fn reached_goal(&self) -> Option<usize> {
        self.goal.filter(|&goal| self.properties[goal].holds(self, &*self.params))
    }

    fn judge(
        &self,
        judge: &mut Judge,
        census: &Census,
        moment: Moment,
        time: u64,
        log: Option<&mut EventLog>,
    ) {
        let news = judge.news(census, moment, |at| self.properties[at].holds(self, &*self.params));
        judge.add(news, moment, (self.steps, time as f64), log);
    }

    fn run_to_end(
        &mut self,
        rng: &mut Rng,
        audited_steps: u64,
        mut log: Option<&mut EventLog>,
    ) -> Result<Trial, Breach> {
        let algorithm = B::new(&self.params, self.job.scenario.n);
        self.graph = self.setting.draw_graph(rng);
        let start_states = self.start(&algorithm, rng);
        if let Some(log) = log.as_deref_mut() {
            log.arrangement = self.setting.arrangement(self.graph, &start_states);
        }
        let crash = self.job.rate(Fault::Crash);
        let errors = [false, true].map(|heard| self.job.rate(mishearing(heard)));
        let (max_steps, mut judge) =
            (self.job.step_limit(&self.setting.rules), Judge::new(self.setting));
        let (mut last, mut most_leaders, mut beeps) = (Census::default(), 0, 0);
        let (mut time, mut messages, mut work) = (0, 0, 20);
        let ending = loop {
            if self.steps < audited_steps {
                self.audit(&algorithm)?;
            }
            self.next.audit.0 = if self.steps + 1 < audited_steps { audit::JOINS } else { 0 };
            let (census, is_live) = self.census();
            if let Some(log) = log.as_deref_mut() {
                let is_notable = census.leaders > last.leaders || self.faults != [0; 3];
                log.note(self.steps, time as f64, is_notable, &|| self.event(beeps));
            }
            let is_alike =
                (census.leaders, census.live_leaders) == (last.leaders, last.live_leaders);
            if !is_alike || !is_live || self.next.is_seated || self.steps == 0 {
                let moment = if is_live { Moment::Running } else { Moment::End };
                self.judge(&mut judge, &census, moment, time, log.as_deref_mut());
                (last, most_leaders) = (census, census.leaders.max(most_leaders));
            }
            if let Err(limit) = self.setting.meter.allows(0) {
                self.obstacle.get_or_insert(Obstacle::Limit(limit));
            }
            if let Some(goal) = self.reached_goal() {
                judge.reach_goal(goal);
                break Ending::Reached(End::Finished);
            } else if !is_live {
                let any_up = self.cohorts.iter().any(|(node, _)| !node.crashed);
                break Ending::Reached(End::of(self.goal.is_none(), any_up));
            } else if self.steps >= max_steps || self.obstacle.is_some() {
                break Ending::CutOff;
            }
            (self.steps, self.faults) = (self.steps + 1, [0; 3]);
            let mut takes_step = true;
            if crash > 0.0 {
                self.crash(rng, crash);
                // A step that the last live node crashes before is not taken.
                let (census, is_live) = self.census();
                takes_step = is_live;
                if self.next.is_seated {
                    self.judge(&mut judge, &census, Moment::Running, time, log.as_deref_mut());
                }
                if self.reached_goal().is_some() {
                    beeps = 0;
                    continue;
                }
            }
            time += u64::from(takes_step);
            beeps = self.act(&algorithm, rng)?;
            self.hear(&algorithm, rng, beeps, errors);
            messages += u128::from(beeps);
            work += 2 + 2 * self.subgroups.len() as u64;
        };
        Ok(Trial {
            ending,
            has_timers: false,
            time,
            messages,
            costs: std::mem::take(&mut self.costs),
            leaders: last.leaders,
            most_leaders,
            broken: judge.broken,
            untested: judge.untested,
            focus: judge.first.unwrap_or(self.steps),
            work,
            leadership: None,
        })
    }

    /// A run that a panic has ended amid a step. Its costs are lower bounds, and its beeps are not kept.
    fn panicked(&mut self, what: Misconduct, log: Option<&mut EventLog>) -> Trial {
        if let Some(log) = log {
            log.note(self.steps, self.steps as f64, true, &|| Event::Panics(what.clone()));
        }
        Trial {
            ending: Ending::Panicked,
            has_timers: false,
            time: self.steps.saturating_sub(1),
            messages: 0,
            costs: std::mem::take(&mut self.costs),
            leaders: 0,
            most_leaders: 0,
            broken: self.setting.no_panic(),
            untested: self.setting.wanted & !self.setting.no_panic(),
            focus: self.steps,
            work: 20 + self.steps,
            leadership: None,
        }
    }

    /// Blames the first node of the current cohort.
    fn misconduct(&self, breach: Breach) -> Misconduct {
        let Some((node, _)) = self.cohorts.get(self.current) else {
            return Misconduct::new(None, Some(Doing::Starting), breach);
        };
        let seat: u64 = self.cohorts[..self.current].iter().map(|cohort| cohort.1).sum();
        let seat = (B::MEDIUM == Medium::Ring || self.graph.is_some()).then_some(seat as u32);
        Misconduct::new(seat, Some(Doing::Stepping(format!("{:?}", node.state))), breach)
    }
}

/// Only conditions look, and then each cohort is one node.
impl<B: Beeping> World for Cohorts<'_, B> {
    fn n(&self) -> usize {
        self.cohorts.len()
    }

    fn node(&self, index: usize) -> protocol::Node<'_, dyn Any> {
        let topology =
            if B::MEDIUM == Medium::Ring { Topology::OneWayRing } else { Topology::Complete };
        let (node, wiring) = (&self.cohorts[index].0, Wiring { topology, n: self.n() as u32 });
        protocol::Node { state: &node.state, up: !node.crashed, seat: wiring.seat(index as u32) }
    }

    fn leaders(&self) -> Vec<usize> {
        (0..self.n()).filter(|&index| self.cohorts[index].0.state.role() == Role::Leader).collect()
    }

    fn in_flight(&self) -> Vec<Envelope<&dyn Any>> {
        Vec::new()
    }

    fn link_works(&self, _: usize, _: usize) -> bool {
        true
    }

    fn serves(&self, index: usize) -> bool {
        let node = &self.cohorts[index].0;
        node.state.role() == Role::Leader && !node.crashed
    }

    fn graph(&self) -> Option<&Graph> {
        self.graph
    }
}

impl<B: Beeping> Simulator for Cohorts<'_, B> {
    fn run(
        &mut self,
        mut rng: Rng,
        earlier: u64,
        mut log: Option<&mut EventLog>,
    ) -> Result<Trial, Abort> {
        self.next.replace(&mut self.cohorts);
        self.next.audit.1.clear();
        self.cohorts.clear();
        (self.steps, self.current, self.faults, self.obstacle) = (0, 0, [0; 3], None);
        self.costs = vec![0; B::COSTS.len()];
        let audited_steps = if earlier < audit::TRIALS { audit::STEPS } else { 0 };
        match (
            guard(|| self.run_to_end(&mut rng, audited_steps, log.as_deref_mut())),
            self.obstacle,
        ) {
            (Ok(trial), None) => Ok(trial),
            (Ok(_), Some(obstacle)) => Err(Abort::Obstacle(obstacle)),
            (Err(breach @ Breach::Panic(_)), _) => Ok(self.panicked(self.misconduct(breach), log)),
            (Err(breach), _) => {
                Err(Abort::Misconduct { step: self.steps, what: self.misconduct(breach) })
            }
        }
    }
}
