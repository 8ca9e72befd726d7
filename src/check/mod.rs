//! The exhaustive check: every arrangement, coin and order of delivery of one size of network.

mod arrangements;
mod automorphisms;
mod beeps;
mod confirm;
mod continuation;
mod job;
mod lookout;
mod machines;
mod panics;
mod plan;
mod reductions;
mod reference;
mod replay;
mod result;
mod saved;
mod scout;
mod shortest;
mod stretches;
mod tally;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod words;
mod worker;

pub(crate) use continuation::{GIVES_UP_AFTER, RETRIES, SETTLES_AFTER};
pub(crate) use job::{Admitted, Engine, Job, Stated};
pub(crate) use reductions::{Applied, Hindrance, Technique};
pub(crate) use replay::{Ending, Replay};
pub use result::WorstCase;
#[cfg(feature = "cli")]
pub(crate) use result::join;
pub(crate) use result::{Judgement, Note, Part};

use crate::compact::map_of;
use crate::graph::{BreadthFirst, Failure, Findings, Goal, Until, Witness};
use crate::meter::Limits;
use crate::network::{Cause, Scenario, Whereabouts};
use crate::protocol::{Family, Kind, Mask, NO_PANIC, Rules, mask_of, mask_where, members};
use crate::system::Space;
use crate::work::{Shard, ThreadPool, Update};
use lookout::Lookout;
use result::Raw;
use std::cell::RefCell;
use tally::Tally;

/// One check that is under way.
#[derive(Clone)]
struct Search<'a> {
    rules: &'a Rules,
    job: &'a Job,
    base: Scenario,
    goal: Goal,
    /// The property `terminates`, if it is wanted.
    endless: Mask,
    limits: Limits,
    pool: &'a ThreadPool,
    /// The deadlines that are wanted.
    deadlines: Mask,
    /// Whether runs that meet a bound are continued at random, to see that they recover.
    continues: bool,
    /// Whether there is one arrangement.
    is_lone: bool,
    /// The shard of one arrangement's runs, and the threads that search it.
    within_one: (Shard, usize),
}

/// Checks one size of network, or one shard of its arrangements.
pub(crate) fn run(
    rules: &Rules,
    n: u64,
    job: &Job,
    shard: Shard,
    limits: Limits,
    pool: &ThreadPool,
) -> Result<Part, Cause> {
    let Admitted { job, rules, wanted, undecidable } = &job.admit(rules, n)?;
    let sought = mask_of(&rules.claims, Kind::Sometimes) & wanted;
    let lasting = mask_where(&rules.claims, Kind::is_persistence) & wanted;
    // A beeping search may meet a violation that cannot happen, so it must not stop at the first.
    let stops_at_first = job.stops_at_first && matches!(rules.family, Family::Actors(_));
    let until = match (stops_at_first, job.reduces()) {
        (true, _) => Until::AnyBroken,
        (_, true) => Until::AllBroken,
        (_, false) => Until::Exhausted,
    };
    let search = Search {
        rules,
        job,
        pool,
        base: job.base(n),
        deadlines: mask_where(&rules.claims, Kind::is_deadline) & wanted,
        continues: !job.skips_sampling,
        is_lone: false,
        within_one: (Shard::WHOLE, 1),
        goal: Goal { wanted: *wanted, until, sought, lasting, bounds: job.bounds },
        endless: mask_of(&rules.claims, Kind::Terminates) & wanted,
        limits: Limits {
            states: job.max_states,
            in_flight: job.bounds.in_flight.map(|_| u64::MAX),
            ..limits
        },
    };
    let (scope, mut tally) = search.all(shard)?;
    let has_panicked = tally.broken() & (!wanted | mask_of(&rules.claims, Kind::NoPanic)) != 0;
    tally.untested = tally.untested.map(|untested| untested & wanted);
    tally.need_leader &= if job.has_larger_size { 0 } else { *wanted };
    tally.doubts.extend(members(*undecidable).map(|property| match rules.claims[property].kind {
        kind if kind.is_deadline() => (property, Note::NeedsClocks),
        _ => (property, Note::Undecidable),
    }));
    let worst_case = match &rules.family {
        Family::Actors(actors) if job.worst_case && !has_panicked => {
            Some(search.worst_case(actors)?)
        }
        _ => None,
    };
    if job.scenario.is_unlimited() {
        tally.premises.extend(members(search.endless).map(|property| (property, Note::FaultsStop)));
    }
    let name = |property: usize| rules.claims.get(property).map_or(NO_PANIC, |claim| claim.name);
    let listed = members(wanted | undecidable | tally.broken());
    let names = map_of(listed.map(|property| (property, name(property).to_owned())));
    let part = Part::new(rules, n, job, shard, scope, Raw { names, sought, lasting, tally });
    let counterexamples =
        part.properties.iter().filter_map(|judged| judged.counterexample.as_ref());
    counterexamples.for_each(|trace| pool.notify(Update::Counterexample(trace)));
    Ok(part.with_worst_case(worst_case))
}

impl Search<'_> {
    /// Whether no later arrangement need be searched.
    fn is_over<W>(&self, tally: &Tally<W>) -> bool {
        let goal = Goal { until: self.goal.until.min(Until::AllBroken), ..self.goal };
        tally.limit.is_some() || goal.is_over(tally.broken())
    }

    /// The model's [goal](crate::Property::goal), if a search wants it. It must stay true at every
    /// step, which only a search of real states and single steps can show.
    fn wanted_goal(&self, search: Goal) -> Option<usize> {
        self.rules.goal().filter(|&property| search.wanted >> property & 1 == 1)
    }

    fn blame(&self, scenario: &Scenario, failure: Failure) -> Cause {
        match failure {
            Failure::Breach { step, what } => Cause::Misbehaves(
                self.rules.name,
                step,
                Whereabouts::Arrangement(scenario.clone().into()),
                what,
            ),
            Failure::Conflates(what) => Cause::Conflates(self.rules.name, what),
            Failure::Irreducible => unreachable!("the last resort is a search without reduction"),
        }
    }

    /// Searches breadth-first, and then for a run without end and a bad bottom component. An end
    /// component is looked for only if `terminates` is wanted, or with `wary`.
    fn explore<S: Space>(
        &self,
        space: &mut S,
        goal: Goal,
        wary: bool,
    ) -> Result<Explored<S::Move>, Failure> {
        self.explore_watched(space, goal, wary, None)
    }

    /// The same, under the eyes of a `lookout`.
    fn explore_watched<S: Space>(
        &self,
        space: &mut S,
        goal: Goal,
        wary: bool,
        lookout: Option<&RefCell<Lookout>>,
    ) -> Result<Explored<S::Move>, Failure> {
        /// How much of a search that a limit cut short is still worth a look.
        const MAX_SALVAGED: usize = 1 << 18;
        let needs_graph = wary || goal.wanted & (self.endless | goal.lasting) != 0;
        let (mut graph, mut findings) =
            BreadthFirst::watched(space, goal, needs_graph, &mut Lookout::watching(lookout))?;
        if needs_graph && findings.limit.is_some() {
            graph.truncate(MAX_SALVAGED);
        }
        let endless = self.endless & goal.wanted;
        let lasso = if wary || endless != 0 { graph.lasso() } else { None };
        if let Some((path, stem)) = &lasso {
            let witness = |property| Witness {
                stem: Some(*stem),
                ..Witness::new(property, space.route(path), true)
            };
            findings.witnesses.extend(members(endless).map(witness));
        }
        let (mut persistence, mut frontier) = (goal.lasting & goal.wanted, Vec::new());
        if let Some(property) = self.wanted_goal(goal)
            && graph.relapse(space, property, &mut findings)
        {
            persistence ^= 1 << property;
        }
        if persistence != 0 {
            let one_leader = mask_of(&self.rules.claims, Kind::StableLeader);
            frontier = graph.persistence(space, persistence, one_leader, &mut findings);
        }
        Ok(Explored { graph, findings, frontier, can_go_on: lasso.is_some() })
    }
}

struct Explored<M> {
    graph: BreadthFirst,
    findings: Findings<M>,
    /// A state of each bottom component that meets a bound, if a persistence property is wanted.
    frontier: Vec<u32>,
    /// Whether a scheduler can keep some run from ever ending.
    can_go_on: bool,
}

impl<M> Explored<M> {
    fn without_graph(findings: Findings<M>) -> Self {
        Self { graph: BreadthFirst::default(), findings, frontier: Vec::new(), can_go_on: false }
    }
}
