//! The check of a message-passing algorithm: each arrangement is searched alone.

use super::continuation::Unfinished;
use super::plan::{self, REDUCED};
use super::result::Scope;
use super::tally::{Found, Tally};
use super::worker::Worker;
use super::{Engine, Note, Search};
use crate::graph::{Failure, Findings, Goal, Until, Witness};
use crate::meter::Meter;
use crate::network::{Arrangements, Cause, Life, Scenario, Symmetry, TimedMove};
use crate::protocol::{Actors, Kind, Mask, mask_where, members};
use crate::system::packed::{PackedActors, Reduction};
use crate::system::{ActorSystem, MAX_TRACED_NODES, TimedSystem};
use crate::trace::Trace;
use crate::work::Shard;
use std::ops::{ControlFlow, Range};

/// The most arrangements of which a whole run is tested for purity.
const PURITY_RUNS: u64 = 8;

/// A search of many arrangements announces its violations once it has this many states.
const STATES_BEFORE_ANNOUNCING: u64 = 1_000_000;

/// A witness, and its arrangement.
pub(super) type Located = (Scenario, Witness<TimedMove>);

impl Search<'_> {
    pub(super) fn actors(
        &self,
        actors: &Actors,
        shard: Shard,
    ) -> Result<(Scope, Tally<Option<Trace>>), Cause> {
        let (scope, tally) = self.arrangements(actors, shard)?;
        let states = tally.states;
        let spell = |located, is_suspect| self.spell(actors, located, states, is_suspect);
        Ok((scope, tally.map(spell).confirmed()?))
    }

    /// The same, before its runs are confirmed.
    pub(super) fn arrangements(
        &self,
        actors: &Actors,
        shard: Shard,
    ) -> Result<(Scope, Tally<Located>), Cause> {
        let (rules, job, pool) = (self.rules, self.job, self.pool);
        let symmetry =
            if job.reduces() { Symmetry::declared(rules, actors) } else { Symmetry::None };
        let all = Arrangements::of(rules, self.base.clone(), symmetry);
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
        let (mut tally, mut error, mut announced) = (Tally::default(), None, 0);
        let fold = |(next, failure): (Tally<Located>, Option<Cause>)| {
            tally.absorb(next, job.max_states);
            error = failure.filter(|_| !is_over(&tally));
            if error.is_none() && !is_over(&tally) {
                if !is_lone && tally.states > STATES_BEFORE_ANNOUNCING {
                    for Found { witness: (scenario, witness), .. } in &tally.found[announced..] {
                        self.announce(actors, scenario, witness);
                    }
                    announced = tally.found.len();
                }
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
            any_start: all.starts() > 1,
            arrangements: all.count(),
            symmetry: all.symmetry,
            left_out: Vec::new(),
        };
        Ok((scope, tally))
    }

    pub(super) fn is_over_or_in_doubt(&self, tally: &Tally<Located>) -> bool {
        self.is_over(tally) || tally.is_interrupted()
    }

    /// Under `crash` and `restart`, a node's first start may be a step. The bound on depth grows by
    /// those, so that allowing a fault hides no run that is within the bound without it.
    pub(super) fn deepened(&self, space: &mut PackedActors, scenario: &Scenario) -> Option<Self> {
        let (mut search, depth) = self.goal.bounds.depth.map(|depth| (self.clone(), depth))?;
        space.start(scenario, Reduction::None).ok()?;
        let is_starting = |&&local: &&u32| space.tables.brief(local).life == Life::Starting;
        let starts = space.locals(0).iter().filter(is_starting).count() as u64;
        search.goal.bounds.depth = Some(depth.saturating_add(starts));
        Some(search)
    }

    /// A search that met a limit or a breach may have gone deep, past violations near the start, so
    /// this then looks there.
    pub(super) fn arrangement(
        &self,
        actors: &Actors,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Tally<Witness<TimedMove>>, Cause> {
        let claims = &self.rules.claims;
        let searched = match self.job.engine {
            Engine::Packed => plan::run(REDUCED, self, worker, (scenario, self.goal), meter),
            Engine::Stateright => self
                .by_stateright(actors, worker, scenario, meter)
                .map(|findings| (findings, Vec::new())),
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
                    .map(|property| (property, Note::ReadsMessages));
                let mut tally = Tally { reductions, ..Tally::of(findings, claims) };
                tally.doubts.extend(doubts);
                Ok(tally)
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
        // The clock of a deadline would unroll the cycles that other properties are about.
        let deadlines = members(self.deadlines).map(|property| 1 << property);
        let mut findings = Findings::default();
        for wanted in [self.goal.wanted & !self.deadlines].into_iter().chain(deadlines) {
            if wanted == 0 || findings.limit.is_some() || self.goal.is_over(findings.broken()) {
                continue;
            }
            let search = &Search { goal: Goal { wanted, ..self.goal }, ..self.clone() };
            let unfinished = Unfinished { search, actors, scenario, meter };
            findings.join(match scenario.has_clocks() {
                true => search.stateright(TimedSystem::new(system.clone(), wanted), unfinished)?,
                false => search.stateright(system.clone(), unfinished)?,
            });
        }
        // stateright too takes equal values for one, and only the packed tables keep their aliases.
        if findings.limit.is_none() && !self.goal.is_over(findings.broken()) {
            let search = Self { continues: false, ..self.clone() };
            plan::run(REDUCED, &search, worker, (scenario, self.goal), meter)?;
        }
        Ok(findings)
    }

    /// The wanted properties that are the user's own.
    pub(super) fn conditions(&self) -> Mask {
        mask_where(&self.rules.claims, Kind::has_condition) & self.goal.wanted
    }
}
