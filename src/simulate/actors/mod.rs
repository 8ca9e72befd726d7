//! One timed run of a message-passing algorithm, with its handlers called directly.
//!
//! All nodes start in pip 0 unless the job has them start late, and a coin is resolved as soon as it is tossed. In each pip faults
//! begin and end first, and then a node handles its messages and then its timers.
//!
//! [`Nodes`] is compiled again for each model. So whatever needs none of a model's types belongs to
//! [`Cluster`], and only the path of a plain message is inlined.

mod agenda;
mod arrivals;
mod audit;
mod clock;
mod cluster;
mod costs;
mod in_time;
mod links;
mod observe;
mod outages;
mod queues;
mod recovery;
mod scene;
mod scripted;
mod step;
mod timers;
mod wheel;

use super::course::Steering;
use super::failure::Obstacle;
use super::judge::{Judge, Moment};
use super::log::Event;
use super::log::EventLog;
use super::rng::Rng;
use super::setting::{Abort, Setting, Simulator};
use super::timeline::Timeline;
use super::trial::{Ending, Trial};
use crate::meter::Limit;
use crate::network::{AfterElection, End, Link, Wiring, actor_in, reach};
use crate::protocol::conduct::{Breach, Doing, Misconduct, guard};
use crate::protocol::{Election, Family, Fault, Input, Property, Role, Seat, Topology, mask_where};
use arrivals::Arrivals;
use audit::Audit;
use cluster::Cluster;
use costs::Charges;
use queues::{Envelope, InFlight};
use scene::Reads;
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use timers::Timers;

/// More messages than this in flight would take gigabytes.
const MAX_IN_FLIGHT: usize = 1 << 26;
/// The meter is asked after so many steps, starts or sends.
const POLL: u64 = 1 << 12;

/// Why a run stops before its end.
pub(super) enum Stop {
    Breach(Breach),
    /// Too many messages are in flight.
    Flood,
    CutOff,
    Limit(Limit),
}

impl From<Breach> for Box<Stop> {
    #[cold]
    fn from(breach: Breach) -> Self {
        Box::new(Stop::Breach(breach))
    }
}

impl From<Limit> for Box<Stop> {
    #[cold]
    fn from(limit: Limit) -> Self {
        Box::new(Stop::Limit(limit))
    }
}

/// The error is boxed so that the result fits in a register.
type Flow<T = ()> = Result<T, Box<Stop>>;

type TypedInput<A> = Input<<A as Actor>::Msg, <A as Actor>::Timer, <A as Actor>::Random>;

struct Node<A: Election> {
    actor: A,
    /// Always owned, so that a handler's `to_mut` copies nothing.
    state: Cow<'static, A::State>,
}

/// The nodes of one network, and all that passes between them.
pub(super) struct Nodes<'a, A: Election> {
    cluster: Cluster<'a>,
    params: Arc<A::Params>,
    properties: Vec<Property<A::State>>,
    /// Whether the algorithm has an invariant or a `sometimes` of its own.
    has_invariants: bool,
    /// Whether it has those, or some other condition that any step may change.
    has_conditions: bool,
    max_steps: u64,
    max_in_flight: usize,

    nodes: Vec<Node<A>>,
    /// Each node's, as are the messages that have reached it while it was paused. Both are empty
    /// without outages.
    storage: Vec<Option<A::Storage>>,
    held: Vec<Vec<Envelope<A::Msg>>>,
    /// Whether `held` has the messages of a node that will never resume, and whether this run has
    /// left one out. They are kept once a condition has been seen to read messages.
    keeps_unread: bool,
    has_dropped_unread: bool,
    in_flight: InFlight<A::Msg>,
    arrivals: Arrivals<A>,
    /// Where conditions may look for them, the messages of this pip that are yet to be handled.
    ready: VecDeque<Envelope<A::Msg>>,
    timers: Timers<A::Timer>,
    /// Empty between two steps.
    out: Out<A>,
    /// Commands that have been carried out. Moving them here is the cheapest way to empty `out`.
    executed: Out<A>,

    /// The step at which the limits are next looked at.
    poll_at: u64,
    messages: u64,
    charges: Charges,
    finished_at: Option<u64>,
    /// The model's goal, until the run has reached it.
    awaited_goal: Option<usize>,
    after_election: AfterElection,
    judge: Judge<'a>,
    timeline: Timeline<'a>,
    reads: Reads,
    /// Whether the run has been set up.
    has_begun: bool,
    /// The node whose code was called last.
    current: u32,
    /// Whether each step needs more than its handler: a log, a fault, a condition or an audit.
    is_observed: bool,
    audit: Audit,
    /// What the current node is handling, and in which state, while it is being logged.
    doing: Option<Doing>,
}

impl<'a, A: Election> Nodes<'a, A> {
    pub fn new(params: Arc<A::Params>, setting: &'a Setting) -> Self {
        let Setting { job, rules, .. } = setting;
        let Family::Actors(actors) = &rules.family else { unreachable!("an Election has actors") };
        let invariants =
            mask_where(&rules.claims, |kind| kind.has_condition() && kind.is_reachability());
        let timeline = Timeline::new(setting);
        Self {
            cluster: Cluster::new(setting, actors),
            properties: A::properties_for(&params),
            params,
            has_invariants: invariants != 0,
            has_conditions: invariants | timeline.watched() & !timeline.built_in != 0,
            timeline,
            max_steps: job.step_limit(rules),
            max_in_flight: 0,
            nodes: Vec::new(),
            storage: Vec::new(),
            held: Vec::new(),
            keeps_unread: false,
            has_dropped_unread: false,
            in_flight: InFlight::new(job, A::TOPOLOGY, actors.channels),
            arrivals: Arrivals::new(),
            ready: VecDeque::new(),
            timers: Timers::new(),
            out: Out::new(),
            executed: Out::new(),
            poll_at: 0,
            messages: 0,
            charges: Charges::default(),
            finished_at: None,
            awaited_goal: None,
            after_election: AfterElection::default(),
            judge: Judge::new(setting),
            reads: Reads::default(),
            has_begun: false,
            current: 0,
            is_observed: false,
            audit: Audit::default(),
            doing: None,
        }
    }

    fn reset(&mut self) -> Result<(), Limit> {
        let n = self.cluster.wiring.n as usize;
        // The meter allows for a table that doubles several times, and this one never grows.
        self.cluster.setting.meter.has_room((n * (size_of::<Node<A>>() + 32)) as u64 / 6)?;
        self.cluster.arrange();
        for index in 0..n as u32 {
            if let Some(service) = A::service(&self.params, self.seat(index)) {
                self.cluster.services.push((index, service));
            }
        }
        self.cluster.reset();
        self.nodes.clear();
        self.nodes.reserve_exact(n);
        self.storage.clear();
        self.held.clear();
        for _ in 0..if self.cluster.has_outages() { n } else { 0 } {
            self.storage.push(None);
            self.held.push(Vec::new());
        }
        self.arrivals.reset(n);
        self.ready.clear();
        self.in_flight.reset();
        self.timers.reset(n);
        self.charges.reset::<A>(n);
        step::empty(&mut self.out);
        (self.poll_at, self.messages, self.finished_at, self.doing) = (0, 0, None, None);
        self.awaited_goal = self.cluster.setting.rules.goal();
        self.after_election = AfterElection::default();
        (self.judge, self.reads) = (Judge::new(self.cluster.setting), Reads::default());
        self.timeline.reset();
        self.settle_observation();
        Ok(())
    }

    fn settle_observation(&mut self) {
        self.is_observed = self.cluster.log.is_some()
            || self.has_conditions
            || self.awaited_goal.is_some()
            || !self.cluster.lives.is_empty()
            || self.cluster.is_long()
            || self.timeline.has_deadlines()
            || self.audit.is_on();
    }

    /// That of the network, with a topology that the compiler knows.
    #[inline(always)]
    fn wiring(&self) -> Wiring {
        Wiring { topology: A::TOPOLOGY, n: self.cluster.wiring.n }
    }

    #[inline(always)]
    fn seat(&self, index: u32) -> Seat {
        Seat { topology: A::TOPOLOGY, ..self.cluster.seat(index) }
    }

    /// The channel that a node's message takes.
    #[inline(always)]
    fn link(&self, sender: u32, to: Id) -> Result<Link, Breach> {
        let graph = self.cluster.graph.filter(|_| A::TOPOLOGY == Topology::Graph);
        reach(graph, sender, self.wiring().link(sender, to)?)
    }

    #[inline(never)]
    fn start(&mut self) -> Flow {
        let mut coins = Vec::new();
        let mut wanted = self
            .cluster
            .job
            .scenario
            .initiators
            .count()
            .filter(|_| self.cluster.steering.is_none());
        for index in 0..self.cluster.wiring.n {
            if let Some(wanted) = &mut wanted {
                // Selection sampling, under which every set of initiators is equally likely.
                let left = u64::from(self.cluster.wiring.n - index);
                let initiator =
                    *wanted == left || *wanted > 0 && self.cluster.rng.below(left) < *wanted;
                *wanted -= u64::from(initiator);
                self.cluster.initiators.push(initiator);
            }
            if u64::from(index) % POLL == 0 {
                self.cluster.setting.meter.allows(0)?;
            }
            self.current = index;
            let seat = self.seat(index);
            let actor = actor_in::<A>(&self.params, seat, self.cluster.graph);
            let storage = actor.first_storage();
            let state = actor.on_start(seat.id(), &storage, &mut self.out);
            let after = (A::role(&state), A::finished(&state));
            self.nodes.push(Node { actor, state: Cow::Owned(state) });
            if let Some(saved) = self.storage.get_mut(index as usize) {
                *saved = storage;
            }
            if self.is_observed && self.observe_start(index)? {
                continue;
            }
            match after.0 {
                Role::Leader => self.count_first_leader(index, after),
                _ => self.count(index, (Role::Undecided, false), after),
            }
            match self.execute(index)? {
                // A condition must see the state in which all have started and none has tossed.
                Some(option) if self.has_invariants => coins.push((index, option)),
                Some(option) => self.toss(index, option)?,
                None => {}
            }
        }
        self.check_properties(Moment::Running);
        coins.into_iter().try_for_each(|(index, option)| self.toss(index, option))
    }

    /// How a run that has `stopped` ends, unless it has no result.
    fn ending(&mut self, stopped: Flow) -> Result<Ending, Abort> {
        let limit = self.max_in_flight as u64;
        match stopped.map_err(|stop| *stop) {
            Ok(()) if self.cluster.is_long() => Ok(Ending::Reached(End::Finished)),
            Ok(()) => Ok(Ending::Reached(End::of(
                self.finished_at.is_some(),
                self.cluster.has_live_node() || self.cluster.setting.rules.goal().is_some(),
            ))),
            Err(Stop::CutOff) => Ok(Ending::CutOff),
            // The other trials would only take as much memory again. Copies may breed by bad luck.
            Err(Stop::Flood)
                if limit == MAX_IN_FLIGHT as u64
                    && !self.cluster.job.has_rate(Fault::Duplicate) =>
            {
                Err(Abort::Obstacle(Obstacle::InFlight(limit)))
            }
            Err(Stop::Flood) => Ok(Ending::Flooded(limit)),
            Err(Stop::Limit(limit)) => Err(limit.into()),
            Err(Stop::Breach(breach)) => {
                let doing =
                    self.doing.take().or((self.cluster.now == 0).then_some(Doing::Starting));
                let what = Misconduct::new(Some(self.current), doing, breach);
                let step = self.cluster.steps;
                // A run that has not been set up has nothing to show.
                if !what.is_panic() || !self.has_begun {
                    return Err(Abort::Misconduct { step, what });
                }
                self.judge.violate(self.cluster.setting.no_panic(), step);
                self.cluster.note(true, &|| Event::Panics(what.clone()));
                Ok(Ending::Panicked)
            }
        }
    }

    /// Does some of a run, in which the model may panic.
    fn attempt(&mut self, part: fn(&mut Self) -> Flow) -> Result<Ending, Abort> {
        let stopped = guard(|| Ok(part(self))).unwrap_or_else(|panic| Err(panic.into()));
        self.ending(stopped)
    }

    fn run_once(&mut self) -> Result<Trial, Abort> {
        let mut ending = self.attempt(|nodes| {
            nodes.has_begun = false;
            nodes.reset()?;
            nodes.has_begun = true;
            nodes.run_to_end()?;
            nodes.charge_ends();
            Ok(())
        })?;
        let has_ended = matches!(ending, Ending::Reached(_));
        let mut leadership = self.cluster.leadership.take();
        if let Some(leadership) = &mut leadership {
            leadership.stop(self.cluster.now, self.cluster.horizon());
            leadership.is_unquiet =
                has_ended && self.timeline.liveness != 0 && !self.judge_liveness();
        }
        let has_goal = self.cluster.setting.rules.goal().is_some();
        let has_timers = has_ended && !has_goal && leadership.is_none() && !self.timers.is_empty();
        let elected = leadership.as_ref().map_or(self.finished_at, |leadership| leadership.first);
        let (time, messages) = (elected.unwrap_or(self.cluster.now), self.messages.into());
        let (costs, steps) = (self.charges.totals(), self.cluster.steps);
        let (leaders, most_leaders) = (self.cluster.counted_leaders(), self.cluster.most_leaders);
        if has_ended && self.timeline.has_deadlines() {
            ending = Some(self.attempt(Self::settle_deadlines)?)
                .filter(|later| later.is_cut())
                .unwrap_or(ending);
        }
        let n = u64::from(self.cluster.wiring.n);
        let sending = if self.in_flight.is_plain { 1 } else { 4 };
        let reading = if self.reads.has_read_all() { n / 4 } else { 0 };
        let checking = if self.has_conditions { 4 + reading } else { 0 };
        Ok(Trial {
            ending,
            has_timers,
            time,
            messages,
            costs,
            leaders,
            most_leaders,
            broken: self.judge.broken,
            untested: self.judge.untested,
            focus: self.judge.first.unwrap_or(steps),
            work: 20 + n + self.cluster.steps * (sending + checking),
            leadership,
        })
    }
}

impl<A: Election> Simulator for Nodes<'_, A> {
    fn run(&mut self, rng: Rng, earlier: u64, log: Option<&mut EventLog>) -> Result<Trial, Abort> {
        let is_audited = earlier == 0 && self.cluster.actors.foreign.is_none();
        (self.cluster.rng, self.audit) = (rng.clone(), Audit::new(is_audited));
        self.cluster.log = log.as_deref().map(EventLog::like);
        let trial = self.run_once();
        if std::mem::take(&mut self.has_dropped_unread) && self.reads.has_read_messages() {
            self.keeps_unread = true;
            return self.run(rng, earlier, log);
        }
        if let Some((log, logged)) = log.zip(self.cluster.log.as_mut()) {
            std::mem::swap(log, logged);
            log.arrangement = self.cluster.arrangement();
        }
        trial
    }

    fn steering(&mut self) -> Option<&mut Steering> {
        self.cluster.steering.as_deref_mut()
    }
}
