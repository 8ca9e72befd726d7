//! What a check of a [`Machine`](crate::Machine) adds: its key is tested, and its ticks are collapsed.

use super::panics::Searched;
use super::stretches::Stretches;
use super::{Applied, Search, Technique};
use crate::graph::{Bounds, Goal, Until};
use crate::meter::Meter;
use crate::network::Scenario;
use crate::protocol::{Actors, Family, Fault, Kind, Rules, mask_where};
use crate::system::packed::{Odds, Tables, Walk};
use crate::work::Shard;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use std::sync::Arc;

/// The random runs that look for a leader among the real ticks, and the most steps of each.
const RUNS_FOR_A_LEADER: usize = 50;
const STEPS_FOR_A_LEADER: usize = 5_000;

/// Whether the algorithm is a machine whose states are whole histories.
pub(super) fn lacks_key(rules: &Rules, scenario: &Scenario) -> bool {
    let Family::Actors(Actors { foreign: Some(machine), topology, .. }) = &rules.family else {
        return false;
    };
    scenario.seats(*topology).next().is_some_and(|seat| machine.lacks_key(seat))
}

impl Search<'_> {
    /// Searches, and if the algorithm is a machine then tests the key that the verdicts rest on.
    pub(super) fn with_key_test(&self, shard: Shard) -> Searched {
        let Family::Actors(actors @ Actors { foreign: Some(_), .. }) = &self.rules.family else {
            return self.by_family(shard);
        };
        let searched = self.collapsed(actors, shard).unwrap_or_else(|| self.by_family(shard));
        // A run that is made again with its true histories rests on no key, unless it must loop.
        // An error may: a coarse key lets a search make calls that no real run makes.
        let finite =
            mask_where(&self.rules.claims, |kind| kind.is_reachability() || kind.is_deadline());
        let rests_on_key = searched
            .as_ref()
            .map_or(true, |(_, tally)| self.goal.wanted & !(tally.broken() & finite) != 0);
        let tested = self.rules.test_key(self.base.n, rests_on_key.then_some(self.limits))?;
        let (scope, mut tally) = searched?;
        match tested {
            Ok(0) => {}
            Ok(tests) => tally.reductions.push(Applied::Used(Technique::Key(tests))),
            Err(limit) => tally.limit = tally.limit.or(Some(limit)),
        }
        Ok((scope, tally))
    }

    /// The search with [`Stretches`] in place of ticks, if that settles the question.
    ///
    /// It has every real run and some more, so it can clear invariants and deadlines, and nothing
    /// else. A pause or a drift acts on each tick, and bounds and shards count real steps.
    fn collapsed(&self, actors: &Actors, shard: Shard) -> Option<Searched> {
        let carries_over =
            |kind: Kind| kind.is_deadline() || kind.is_reachability() && kind.is_safety();
        let suits = self.job.reduces()
            && self.goal.wanted & !mask_where(&self.rules.claims, carries_over) == 0
            && self.goal.bounds == Bounds::NONE
            && shard == Shard::WHOLE
            && self.base.drift == 0
            && self.base.all_faults().all(|(fault, _)| fault.kind != Fault::Pause);
        let is_timed = self.base.has_clocks() || self.goal.wanted & self.deadlines != 0;
        let handlers = Arc::new(Stretches::of(actors, is_timed).filter(|_| suits)?);
        let coarse = Actors { handlers, ..actors.clone() };
        let (goal, pool) =
            (Goal { until: Until::AnyBroken, ..self.goal }, &self.pool.without_remarks());
        let search = Search { goal, pool, ..self.clone() };
        let (scope, mut tally) = search.arrangements(&coarse, shard).ok()?;
        let needs_leader = tally.has_leader && tally.need_leader & self.goal.wanted != 0;
        let is_clear = tally.found.is_empty()
            && (tally.limit.is_some()
                || tally.doubts.is_empty() && (!needs_leader || self.elects(actors)));
        tally.reductions.push(Applied::Used(Technique::CollapsedTicks));
        tally.suspects.clear();
        is_clear.then(|| Ok((scope, tally.map(|_, _| None))))
    }

    /// Whether a random run without faults is seen to have a leader, within the model's boundary.
    fn elects(&self, actors: &Actors) -> bool {
        let (mut tables, meter) = (Tables::new(actors), Meter::start(self.limits));
        let Ok(mut walk) = Walk::new(&mut tables, &self.base, None, &meter) else { return false };
        let rng = Pcg64Mcg::seed_from_u64(1);
        let mut odds = Odds { rng, fault_gap: None, outage: 1, is_extreme: false };
        (0..RUNS_FOR_A_LEADER).any(|_| {
            let mut moment = walk.start();
            let mut step = || {
                let next = walk.choose(&mut tables, &mut moment, &mut odds).ok()??;
                walk.apply(&mut tables, &mut moment, next).ok()?;
                Some(walk.leader(&tables, &moment).is_some())
            };
            (0..STEPS_FOR_A_LEADER).map_while(|_| step()).any(|has_leader| has_leader)
        })
    }
}
