//! Judges liveness where a search cannot, by continuing its runs at random.
//!
//! A search stops at the model's boundary, and a livelock that keeps raising a term looks there just
//! like bad luck. So each run that the search cannot show to recover is continued past the boundary,
//! with no new faults, until it does. This is the method of MaceMC (Killian, Anderson, Jhala and
//! Vahdat, 2007).

use super::lookout::Lookout;
use super::{Explored, Search};
use crate::graph::{Failure, Findings, Goal, Witness};
use crate::meter::{Limit, Meter};
use crate::network::{Move, Scenario, TimedMove};
use crate::protocol::{Actors, Claim, Kind, Observation, members};
use crate::system::packed::{Deadline, Moment, Odds, Tables, Walk};
use crate::system::{Space, Stop};
use rustc_hash::FxHashSet;
use std::cell::RefCell;

/// A continuation settles once the property has held for this many periods. A period is the longest
/// timer or delay of the run, or without clocks [`STEPS_A_NODE`] steps for each node.
pub(crate) const SETTLES_AFTER: u64 = 20;

/// It gives up after this many periods, or after [`MAX_STEPS`] if that is sooner.
pub(crate) const GIVES_UP_AFTER: u64 = 1000;
const MAX_STEPS: usize = 50_000;
const STEPS_A_NODE: u64 = 4;

/// How many more are then tried from its last state.
pub(crate) const RETRIES: usize = 20;

/// How many are tried from a run that meets a bound while a deadline's condition is false.
const TRIES_AT_DEADLINE: usize = 3;

/// How many steps of a suspected livelock are shown after the last that could recover.
const STEPS_SHOWN: usize = 24;

/// What became of one continuation.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Fate {
    Recovers,
    /// It missed the deadline, or it ended with the property false.
    Violates,
    GivesUp,
}

/// Continues runs of one arrangement for one property.
pub(super) struct Continuations<'a> {
    claims: &'a [Claim],
    property: usize,
    tables: Tables,
    walk: Walk,
    odds: Odds,
    meter: &'a Meter,
    /// The period without clocks.
    steps: Option<u64>,
    /// The moments from which a run has been seen to settle.
    settled: FxHashSet<u64>,
    seen: Observation,
    /// The first run that was seen to violate the property, whatever it was continued for.
    violation: Option<Vec<TimedMove>>,
    /// The least time that a run had left to the deadline when it met it, and that run.
    pub closest: Option<(u64, Vec<TimedMove>)>,
}

impl<'a> Continuations<'a> {
    pub fn new(
        actors: &Actors,
        (claims, property): (&'a [Claim], usize),
        scenario: &Scenario,
        meter: &'a Meter,
    ) -> Result<Self, Stop> {
        let scenario = Scenario { ignores_boundary: true, ..scenario.clone() };
        let mut tables = Tables::new(&scenario.place(actors));
        let deadline = claims[property].kind.is_deadline().then(|| Deadline::of(claims, property));
        Ok(Self {
            claims,
            property,
            walk: Walk::new(&mut tables, &scenario, deadline, meter)?,
            tables,
            odds: Odds::default(),
            meter,
            steps: (!scenario.has_clocks()).then_some(STEPS_A_NODE * scenario.n),
            settled: FxHashSet::default(),
            seen: Observation::default(),
            violation: None,
            closest: None,
        })
    }

    /// Whether the property holds at a moment, and for `stable-leader` who leads.
    fn status(&mut self, moment: &Moment) -> Option<Option<usize>> {
        let seen = self.walk.judge(&self.tables, self.claims, moment, false, 1 << self.property);
        self.seen |= Observation { flagged: 0, ..seen };
        let is_about_leader = self.claims[self.property].kind == Kind::StableLeader;
        (seen.flagged == 0)
            .then(|| self.walk.leader(&self.tables, moment).filter(|_| is_about_leader))
    }

    /// Continues from a moment once, and adds the moves to those of the run so far.
    fn once(&mut self, moment: &mut Moment, moves: &mut Vec<TimedMove>) -> Result<Fate, Limit> {
        self.walk.stop_faults(&mut self.tables, moment);
        let has_deadline = self.claims[self.property].kind.is_deadline();
        let (start, mut steps, mut status, mut since) = (moment.now, 0, None, moment.now);
        // The moments of the present stretch in which the property has held.
        let mut good = Vec::new();
        let fate = loop {
            self.meter.allows(0)?;
            let period = self.steps.unwrap_or(moment.longest_window.max(1));
            let (now, left) = (self.status(moment), self.walk.time_left(moment));
            if now.is_none() || now != status {
                (status, since, steps) = (now, moment.now, steps + good.len() + 1);
                good.clear();
            }
            if now.is_some() {
                good.push(moment.fingerprint());
                let has_lasted =
                    moment.now - since >= SETTLES_AFTER * period || good.len() > 100 * MAX_STEPS;
                if has_deadline || has_lasted || self.settled.contains(&good[good.len() - 1]) {
                    break Fate::Recovers;
                }
            } else if moment.now - start > GIVES_UP_AFTER * period || steps > MAX_STEPS {
                break Fate::GivesUp;
            }
            self.odds.outage = period;
            let next = match self.walk.choose(&mut self.tables, moment, &mut self.odds) {
                Ok(next) => next,
                Err(stop) => break Self::stopped(stop)?,
            };
            if let Some(wait) = left.filter(|&left| next.is_none_or(|next| next.wait >= left)) {
                moves.extend((wait > 0).then_some(TimedMove { wait, step: Move::Wait }));
                break Fate::Violates;
            }
            let Some(next) = next else {
                break if now.is_some() { Fate::Recovers } else { Fate::Violates };
            };
            if let Err(stop) = self.walk.apply(&mut self.tables, moment, next) {
                break Self::stopped(stop)?;
            }
            moves.push(next);
            if let Some(left) =
                left.map(|left| left - next.wait).filter(|_| self.walk.time_left(moment).is_none())
                && self.closest.as_ref().is_none_or(|(least, _)| left < *least)
            {
                self.closest = Some((left, moves.clone()));
            }
        };
        if fate == Fate::Recovers && !has_deadline {
            self.settled.extend(good);
        } else if fate == Fate::Violates {
            self.violation.get_or_insert_with(|| moves.clone());
        }
        Ok(fate)
    }

    /// A model need not behave past its boundary, and its channels may fill there. Neither is a
    /// recovery.
    fn stopped(stop: Stop) -> Result<Fate, Limit> {
        match stop {
            Stop::Limit(limit) if limit != Limit::InFlight => Err(limit),
            _ => Ok(Fate::GivesUp),
        }
    }

    /// Whether one of several continuations of a run recovers, before any violates the property.
    fn can_recover(&mut self, run: &[TimedMove], tries: usize) -> Result<bool, Limit> {
        let Some(moment) = self.walk.after(&mut self.tables, run) else { return Ok(false) };
        for _ in 0..tries {
            match self.once(&mut moment.clone(), &mut run.to_vec())? {
                Fate::GivesUp => {}
                fate => return Ok(fate == Fate::Recovers),
            }
        }
        Ok(false)
    }

    /// The last step of a run that does not recover after which a recovery is still seen, by
    /// bisection. There is none if the start itself is not seen to recover.
    fn last_hope(&mut self, run: &[TimedMove], first_guess: usize) -> Result<Option<usize>, Limit> {
        const TRIES: usize = 5;
        if !self.can_recover(&[], TRIES)? {
            return Ok(None);
        }
        let (mut hopeful, mut hopeless, mut next) = (0, run.len(), first_guess.max(1));
        while hopeful + 1 < hopeless && self.violation.is_none() {
            let step = next.min(hopeful.midpoint(hopeless));
            *if self.can_recover(&run[..step], TRIES)? { &mut hopeful } else { &mut hopeless } =
                step;
            next = 2 * step;
        }
        Ok(Some(hopeful))
    }

    /// Continues one run. Tells whether it recovers, and otherwise adds to the `findings` why not.
    fn follow(
        &mut self,
        run: &[TimedMove],
        findings: &mut Findings<TimedMove>,
    ) -> Result<bool, Limit> {
        let Some(start) = self.walk.after(&mut self.tables, run) else { return Ok(false) };
        let tries = match self.claims[self.property].kind.is_deadline() {
            true => TRIES_AT_DEADLINE * usize::from(self.status(&start).is_none()),
            false => 1,
        };
        for _ in 0..tries {
            let (mut moment, mut moves) = (start.clone(), run.to_vec());
            let fate = self.once(&mut moment, &mut moves)?;
            if fate == Fate::Recovers
                || fate == Fate::GivesUp && self.can_recover(&moves, RETRIES)?
            {
                continue;
            }
            let stem =
                if self.violation.is_none() { self.last_hope(&moves, run.len())? } else { None };
            let property = self.property;
            let continued =
                |moves| Witness { is_continued: true, ..Witness::new(property, moves, false) };
            if let Some(moves) = self.violation.take() {
                findings.witnesses.push(continued(moves));
            } else {
                moves.truncate(stem.unwrap_or(0) + STEPS_SHOWN);
                findings.suspects.push(Witness { stem, ..continued(moves) });
            }
            return Ok(false);
        }
        *findings.sampled.entry(self.property).or_default() += u64::from(tries > 0);
        Ok(true)
    }

    /// Continues each of some `runs`, until one does not recover. One that is `None` could not be made.
    pub fn judge(
        &mut self,
        runs: &mut dyn Iterator<Item = Option<Vec<TimedMove>>>,
        findings: &mut Findings<TimedMove>,
    ) {
        let mut outcomes = runs.map(|run| run.map_or(Ok(false), |run| self.follow(&run, findings)));
        let failure = outcomes.find(|outcome| *outcome != Ok(true));
        findings.limit = findings.limit.or(failure.and_then(Result::err));
        findings.unsettled &= !(1 << self.property);
        findings.unsettled |= u32::from(failure.is_some()) << self.property;
        findings.seen |= self.seen;
    }

    /// Whether a run recovers in some continuation.
    pub fn recovers(&mut self, run: &[TimedMove]) -> Result<bool, Limit> {
        self.can_recover(run, RETRIES)
    }
}

/// One arrangement, whose search may have left runs to continue.
#[derive(Clone, Copy)]
pub(super) struct Unfinished<'a> {
    pub search: &'a Search<'a>,
    pub actors: &'a Actors,
    pub scenario: &'a Scenario,
    pub meter: &'a Meter,
}

impl Unfinished<'_> {
    /// Continues the `runs` for one property, unless the `findings` already decide it.
    pub fn judge(
        self,
        property: usize,
        runs: &mut dyn Iterator<Item = Option<Vec<TimedMove>>>,
        findings: &mut Findings<TimedMove>,
    ) -> Result<(), Failure> {
        let is_open =
            findings.broken() >> property & 1 == 0 && !self.search.goal.is_over(findings.broken());
        if is_open && self.search.continues && findings.limit.is_none() {
            match Continuations::new(
                self.actors,
                (&self.search.rules.claims, property),
                self.scenario,
                self.meter,
            ) {
                Ok(mut continuations) => continuations.judge(runs, findings),
                Err(stop) => findings.limit = Some(Failure::sift(stop, 0)?),
            }
        }
        Ok(())
    }

    /// Searches a space whose moves are real ones, and continues the runs that meet a bound.
    pub fn explore<S: Space<Move: Into<TimedMove>>>(
        self,
        space: &mut S,
        goal: Goal,
        lookout: Option<&RefCell<Lookout>>,
    ) -> Result<Findings<TimedMove>, Failure> {
        let Explored { graph, findings, frontier, .. } =
            self.search.explore_watched(space, goal, false, lookout)?;
        let (mut findings, deadlines) = (findings.timed(), goal.wanted & self.search.deadlines);
        let states = 0..if deadlines == 0 { 0 } else { graph.discovered() };
        let bounded = Vec::from_iter(states.filter(|&state| graph.meets_bound(space, state)));
        for property in members(findings.unsettled | if bounded.is_empty() { 0 } else { deadlines })
        {
            let states = if deadlines >> property & 1 == 1 { &bounded } else { &frontier };
            let run = |&state: &u32| {
                Some(space.route(&graph.path_to(state)).into_iter().map(Into::into).collect())
            };
            self.judge(property, &mut states.iter().map(run), &mut findings)?;
        }
        Ok(findings)
    }
}
