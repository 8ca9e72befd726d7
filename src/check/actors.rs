//! The check of a message-passing algorithm: each arrangement is searched alone.

use super::automorphisms::image;
use super::result::Scope;
use super::tally::Tally;
use super::{Applied, Engine, Hindrance, Note, Search, Technique};
use crate::graph::{Bounds, DepthFirst, Failure, Findings, Goal, Until, Witness};
use crate::meter::Meter;
use crate::network::{
    Arrangements, Cause, Life, Move, Order, Scenario, Symmetry, TimedMove, Timing,
};
use crate::protocol::{Actors, Claim, Kind, Mask, Rules, mask_where, members};
use crate::system::packed::{PackedActors, Reduction, Tables};
use crate::system::{ActorSystem, MAX_TRACED_NODES, TimedSystem};
use crate::trace::Trace;
use crate::work::{Shard, ThreadPool};
use std::ops::{ControlFlow, Range};

/// The most arrangements of which a whole run is tested for purity.
const PURITY_RUNS: u64 = 8;

/// A witness, and its arrangement.
type Located = (Scenario, Witness<TimedMove>);

/// What the search of one arrangement found, and with which reductions.
type Searched = (Findings<TimedMove>, Vec<Applied>);

/// The findings of a search without clocks, in which no move waits.
pub(super) fn at_once(findings: Findings<Move>) -> Findings<TimedMove> {
    let timed =
        |moves: Vec<Move>| moves.into_iter().map(|step| TimedMove { wait: 0, step }).collect();
    findings.map(|witness| witness.map(timed))
}

/// What one thread keeps from one arrangement to the next.
pub(super) struct Worker {
    pub space: PackedActors,
    pub depth_first: DepthFirst,
    /// The tables of the last search, if it had its own.
    pub learned: Option<Tables>,
}

impl Worker {
    fn new(actors: &Actors, claims: &[Claim], meter: &Meter) -> Self {
        let (depth_first, learned) = Default::default();
        Self { space: PackedActors::new(actors, claims, meter), depth_first, learned }
    }

    /// Starts afresh for each arrangement on a graph. What was learned of another might be of another
    /// graph, and would bear on which reductions are made.
    fn move_to(&mut self, scenario: &Scenario, rules: &Rules, meter: &Meter) -> Result<(), Cause> {
        if scenario.graph().is_some() {
            self.verify(rules, Symmetry::None)?;
            *self = Self::new(&self.space.tables.actors.on(scenario.graph()), &rules.claims, meter);
        }
        Ok(())
    }

    fn verify(&mut self, rules: &Rules, symmetry: Symmetry) -> Result<(), Cause> {
        let mut all = [&mut self.space.tables].into_iter().chain(&mut self.learned);
        all.try_for_each(|tables| tables.verify(rules.name, symmetry))
    }
}

impl Search<'_> {
    pub(super) fn actors(
        &self,
        actors: &Actors,
        shard: Shard,
        pool: &ThreadPool,
    ) -> Result<(Scope, Tally<Option<Trace>>), Cause> {
        let (rules, job) = (self.rules, self.job);
        let symmetry =
            if job.reduces() { Symmetry::declared(rules, actors) } else { Symmetry::None };
        let all = Arrangements::new(self.base.clone(), rules.is_named(), symmetry);
        let (meter, is_lone) = (Meter::start(self.limits), all.count() == 1);
        let is_split = is_lone && self.can_split(actors);
        let within_one =
            (if is_split { shard } else { Shard::WHOLE }, if is_lone { pool.threads() } else { 1 });
        let search = Self { within_one, is_lone, ..self.clone() };
        let worker = || Worker::new(actors, &rules.claims, &meter);
        let is_over = |tally: &Tally<Located>| self.is_over_or_in_doubt(tally);
        // An error keeps what came before it, which may end the search first.
        let work = |worker: &mut Worker, numbers: Range<u64>| {
            let mut tally = Tally::default();
            for number in numbers {
                match search.orbit(actors, worker, &all.get(number), &meter) {
                    Ok(found) => tally.absorb(found, job.max_states),
                    Err(error) => return (tally, Some(error)),
                }
                if is_over(&tally) {
                    break;
                }
            }
            (tally, None)
        };
        let (mut tally, mut error) = (Tally::default(), None);
        let fold = |(next, failure): (Tally<Located>, Option<Cause>)| {
            tally.absorb(next, job.max_states);
            error = failure.filter(|_| !is_over(&tally));
            if error.is_none() && !is_over(&tally) {
                return ControlFlow::Continue(());
            }
            meter.cancel();
            ControlFlow::Break(())
        };
        let label = format!("checking {} at n = {}", rules.name, self.base.n);
        let workers = pool.fold(
            &label,
            if is_split { 0..1 } else { shard.of(all.count()) },
            worker,
            work,
            fold,
        );
        error.map_or(Ok(()), Err)?;
        // Only `holds` rests on the symmetry; a violation is real whatever was declared. A search that
        // is over has no `holds`, and only such a search loses a worker's tables.
        for mut worker in workers {
            match tally.limit {
                None if !is_over(&tally) => worker.verify(rules, all.symmetry)?,
                None if !tally.is_interrupted() => worker.verify(rules, Symmetry::None)?,
                _ => {}
            }
        }
        if !is_over(&tally) && self.base.n <= MAX_TRACED_NODES {
            let stride = all.count().div_ceil(PURITY_RUNS);
            for scenario in (0..all.count().div_ceil(stride)).map(|at| all.get(at * stride)) {
                if let Some((step, what)) = worker().space.test_purity(&scenario) {
                    return Err(self.blame(&scenario, Failure::Breach { step, what }));
                }
            }
        }
        let scope = Scope {
            permuted: rules.is_named() && self.base.ids.is_none(),
            arrangements: all.count(),
            symmetry: all.symmetry,
            ..Scope::default()
        };
        let spell =
            |(scenario, witness), is_undecided| self.spell(actors, scenario, witness, is_undecided);
        Ok((scope, tally.map(spell).confirmed()?))
    }

    fn is_over_or_in_doubt(&self, tally: &Tally<Located>) -> bool {
        self.is_over(tally) || tally.is_interrupted()
    }

    /// Covers an arrangement and its images under its graph's automorphisms, if it is the first of those.
    fn orbit(
        &self,
        actors: &Actors,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Tally<Located>, Cause> {
        let Some(automorphisms) = self.automorphisms(scenario) else { return Ok(Tally::default()) };
        let search = |worker: &mut Worker, scenario: &Scenario| {
            worker.move_to(scenario, self.rules, meter)?;
            let deeper = self.deepened(&mut worker.space, scenario);
            let found =
                deeper.as_ref().unwrap_or(self).arrangement(actors, worker, scenario, meter)?;
            Ok::<_, Cause>(found.map(|witness, _| (scenario.clone(), witness)))
        };
        let mut tally = search(worker, scenario)?;
        if automorphisms.is_empty() || self.is_over_or_in_doubt(&tally) {
            return Ok(tally);
        }
        let tables = worker.learned.as_mut().unwrap_or(&mut worker.space.tables);
        let conflicts = tables.conflicts(&automorphisms, meter);
        let hindrance = conflicts.first().map(|&(_, (a, b))| Hindrance::Conflict(a, b));
        let applied = Applied::unless(Technique::Automorphisms, hindrance);
        tally.reductions.extend(meter.allows(0).is_ok().then_some(applied));
        for (seats, _) in conflicts {
            if !self.is_over_or_in_doubt(&tally) {
                tally.absorb(search(worker, &image(scenario, seats))?, self.job.max_states);
            }
        }
        Ok(tally)
    }

    /// Under `crash` and `restart`, a node's first start may be a step. The bound on depth grows by
    /// those, so that allowing a fault hides no run that is within the bound without it.
    fn deepened(&self, space: &mut PackedActors, scenario: &Scenario) -> Option<Self> {
        let (mut search, depth) = self.goal.bounds.depth.map(|depth| (self.clone(), depth))?;
        space.start(scenario, Reduction::None).ok()?;
        let is_starting = |&&local: &&u32| space.tables.brief(local).life == Life::Starting;
        let starts = space.locals(0).iter().filter(is_starting).count() as u64;
        search.goal.bounds.depth = Some(depth.saturating_add(starts));
        Some(search)
    }

    /// A search that met a limit or a breach may have gone deep, past violations near the start, so
    /// this then looks there.
    fn arrangement(
        &self,
        actors: &Actors,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Tally<Witness<TimedMove>>, Cause> {
        let claims = &self.rules.claims;
        let searched = match self.job.engine {
            Engine::Packed => self.packed(worker, scenario, meter),
            Engine::Stateright => {
                self.by_stateright(actors, worker, scenario, meter).map(|it| (it, Vec::new()))
            }
        };
        match searched {
            Ok((mut findings, reductions)) => {
                if findings.limit.is_some() {
                    // The search ends here, and the next one needs the memory.
                    *worker = Worker::new(actors, claims, meter);
                    let open = self.goal.only(self.goal.wanted & !findings.broken());
                    findings.adopt(self.near_start(actors, scenario, open));
                }
                let blind = if scenario.unreliable { findings.seen.read_messages } else { 0 };
                let doubts = members(blind & !findings.broken())
                    .map(|property| (property, Note::ReadsMessages))
                    .collect();
                Ok(Tally { reductions, doubts, ..Tally::of(findings, claims) })
            }
            Err(failure @ Failure::Conflates(_)) => Err(self.blame(scenario, failure)),
            Err(failure) => {
                let error = self.blame(scenario, failure);
                let first = Goal {
                    until: Until::AnyBroken,
                    ..self.goal.only(self.goal.wanted & !self.goal.sought)
                };
                let witnesses = self.near_start(actors, scenario, first);
                if witnesses.is_empty() {
                    return Err(error);
                }
                let mut tally = Tally::of(Findings { witnesses, ..Findings::default() }, claims);
                let doubt = |property| (property, Note::Interrupted(error.clone()));
                tally.doubts.extend(members(self.goal.wanted).map(doubt));
                Ok(tally)
            }
        }
    }

    fn by_stateright(
        &self,
        actors: &Actors,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Findings<TimedMove>, Failure> {
        let system = ActorSystem::new(actors, &self.rules.claims, scenario);
        let findings = match scenario.timing {
            Timing::Any => at_once(self.stateright(system, meter)?),
            _ => self.stateright(TimedSystem::new(system), meter)?,
        };
        // stateright too takes equal values for one, and only the packed tables keep their aliases.
        if findings.limit.is_none() && !self.goal.is_over(findings.broken()) {
            self.packed(worker, scenario, meter)?;
        }
        Ok(findings)
    }

    /// Whether a search saves work by letting faults wait for the head of a FIFO channel.
    pub(super) fn may_postpone_faults(&self, actors: &Actors) -> bool {
        self.job.reduces()
            && self.goal.bounds == Bounds::NONE
            && self.base.order(actors.channels) == Order::Fifo
            && self.base.budget() != self.base.budget().without_messages()
    }

    /// Searches with faults postponed, and again without that if a condition could tell.
    fn packed(
        &self,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Searched, Failure> {
        worker.space.postpones_faults = self.may_postpone_faults(&worker.space.tables.actors);
        let (mut first, reductions) = self.by_timing(worker, scenario, meter)?;
        let before_ends = !mask_where(&self.rules.claims, Kind::is_at_end);
        if first.seen.read_messages & before_ends == 0 || !worker.space.postpones_faults {
            return Ok((first, reductions));
        }
        first.witnesses.iter_mut().for_each(|witness| witness.is_shortest = false);
        if first.limit.is_some() {
            return Ok((first, reductions));
        }
        worker.space.postpones_faults = false;
        let (mut findings, reductions) = self.by_timing(worker, scenario, meter)?;
        findings.adopt(first.witnesses);
        Ok((findings, reductions))
    }

    fn by_timing(
        &self,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Searched, Failure> {
        if scenario.timing == Timing::Any {
            let (findings, reductions) = self.untimed(worker, scenario, meter)?;
            return Ok((at_once(findings), reductions));
        }
        let (findings, reductions) =
            self.timed(&mut worker.space, scenario, self.goal, false, meter)?;
        self.test_conditions(&mut worker.space, &findings)?;
        Ok((findings, reductions))
    }

    /// The wanted properties that are the user's own.
    pub(super) fn conditions(&self) -> Mask {
        mask_where(&self.rules.claims, Kind::has_condition) & self.goal.wanted
    }

    pub(super) fn test_conditions<M>(
        &self,
        space: &mut PackedActors,
        findings: &Findings<M>,
    ) -> Result<(), Failure> {
        let conditions = if findings.limit.is_none() { self.conditions() } else { 0 };
        space.test_conditions(conditions).map_err(Failure::Conflates)
    }
}
