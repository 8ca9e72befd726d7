//! The search by stateright's own checker.
//!
//! stateright reports success after a limit, its `eventually` ignores cycles, and it merges states
//! that hash alike. So the limits are kept by a wrapper of the model, and whatever it does not find
//! violated is judged again on a graph of whole states.

use super::Search;
use super::continuation::Unfinished;
use crate::graph::{Bounds, BreadthFirst, Failure, Findings, Goal, Until, Witness};
use crate::meter::{Limit, Meter};
use crate::network::TimedMove;
use crate::protocol::{Mask, members};
use crate::system::{Judged, Plain, System};
use stateright::{Checker, Model, Property};
use std::sync::Mutex;

struct Watched<S> {
    system: S,
    names: Vec<(usize, &'static str)>,
    goal: Goal,
    meter: Meter,
    capacity: usize,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    states: usize,
    broken: Mask,
    limit: Option<Limit>,
    boundary: Option<String>,
    misbehaved: bool,
    /// The search is over, and stateright walks its paths again to name their moves.
    is_over: bool,
}

impl<S: System> Watched<S> {
    fn log(&self) -> std::sync::MutexGuard<'_, Log> {
        self.log.lock().expect("the log is never held across a panic")
    }

    /// A property that always holds, so that stateright shows it every state, once.
    fn watch(&self, state: &S::State) -> bool {
        let mut log = self.log();
        log.states += 1;
        log.limit = log.limit.or(self.meter.allows(log.states).err());
        let is_overfull = self.system.longest_channel(state) > self.capacity;
        log.limit = log.limit.or(is_overfull.then_some(Limit::InFlight));
        log.broken |= self.system.broken(state) & self.goal.wanted;
        log.boundary = log.boundary.take().into_iter().chain(self.system.boundary(state)).min();
        log.misbehaved |= self.system.breach(state).is_some();
        true
    }
}

impl<S: System> Judged for Watched<S> {
    fn broken(&self, state: &S::State) -> Mask {
        self.system.broken(state)
    }
}

impl<S: System> Model for Watched<S> {
    type State = S::State;
    type Action = S::Action;

    fn init_states(&self) -> Vec<S::State> {
        self.system.init_states()
    }

    fn actions(&self, state: &S::State, moves: &mut Vec<S::Action>) {
        let log = self.log();
        let goes_on = log.limit.is_none() && !log.misbehaved && !self.goal.is_over(log.broken);
        if goes_on || log.is_over {
            self.system.actions(state, moves);
        }
    }

    fn next_state(&self, state: &S::State, step: S::Action) -> Option<S::State> {
        // One state can have enough successors to pass a limit on time or memory.
        if let Err(limit) = self.meter.allows(0)
            && let mut log = self.log()
            && !log.is_over
        {
            log.limit.get_or_insert(limit);
            return None;
        }
        self.system.next_state(state, step)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let claims = self.names.iter().map(|&(property, name)| Self::invariant(property, name));
        claims.chain([Property::always("\0watch", Self::watch)]).collect()
    }
}

impl Search<'_> {
    pub(super) fn stateright<S: System<Action: Into<TimedMove>>>(
        &self,
        system: S,
        unfinished: Unfinished,
    ) -> Result<Findings<TimedMove>, Failure> {
        let theirs = self.stateright_safety(&system, unfinished.meter)?.timed();
        let open = self.goal.wanted & !theirs.broken();
        if open == 0 || self.goal.is_over(theirs.broken()) {
            return Ok(theirs);
        }
        let until = if theirs.states == 0 { self.goal.until } else { Until::AllBroken };
        let mut findings = match Plain::new(&system, system.start(), unfinished.meter) {
            Ok(mut space) => {
                unfinished.explore(&mut space, Goal { until, ..self.goal.only(open) }, None)?
            }
            Err(stop) => Findings::unstarted(stop)?,
        };
        findings.states = if theirs.states == 0 { findings.states } else { 0 };
        let mut total = theirs;
        total.join(findings);
        Ok(total)
    }

    /// The verdicts of stateright's checker on the safety properties. It keeps no bounds of ours, so
    /// under those it has none.
    pub(super) fn stateright_safety<S: System>(
        &self,
        system: &S,
        meter: &Meter,
    ) -> Result<Findings<S::Action>, Failure> {
        if self.goal.bounds != Bounds::NONE {
            return Ok(Findings::default());
        }
        let safety = self.goal.wanted & !(self.endless | self.goal.sought | self.goal.lasting);
        let name = |property: usize| (property, self.rules.claims[property].name);
        let names: Vec<_> = members(safety).map(name).collect();
        let (goal, log) = (self.goal, Mutex::default());
        let model = Watched {
            system: system.clone(),
            names: names.clone(),
            goal,
            meter: meter.clone(),
            capacity: meter.channel_capacity(self.base.n as usize),
            log,
        };
        let checker = model.checker().spawn_bfs().join();
        checker.model().log().is_over = true;
        let witness = |(property, name)| {
            Some(Witness::new(property, checker.discovery(name)?.into_actions(), false))
        };
        let witnesses = names.into_iter().filter_map(witness).collect();
        let Log { states, mut limit, boundary, misbehaved, .. } =
            std::mem::take(&mut *checker.model().log());
        if misbehaved {
            // Our own search meets the breach again, and can tell at which step.
            limit = match Plain::new(system, system.start(), meter) {
                Ok(mut space) => BreadthFirst::run(&mut space, Goal::EVERYTHING, false)?.1.limit,
                Err(stop) => Some(Failure::sift(stop, 0)?),
            };
        }
        Ok(Findings { states: states as u64, witnesses, limit, boundary, ..Findings::default() })
    }
}
