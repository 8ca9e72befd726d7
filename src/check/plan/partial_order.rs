//! Partial-order reduction, which tries one order of moves that are independent of each other.
//! `system/packed/reduction.rs` has the argument for it.

use super::{Outcome, Task};
use crate::check::{Hindrance, Search, Technique};
use crate::graph::{Bounds, Failure, Findings, Goal};
use crate::network::Move;
use crate::protocol::{Kind, mask_where};
use crate::system::Space;
use crate::system::packed::{Options, Reduction};

/// After this many states of a complete network or a graph, the learned reductions take over.
const PATIENCE: usize = 2_000;

/// Why partial-order reduction cannot be used for the wanted properties, if it cannot. Each of them
/// must be about where runs end, or stay broken once it is broken.
pub(in crate::check) fn hindrance(search: &Search) -> Option<Hindrance> {
    let suits = |kind: Kind| {
        kind.is_at_end()
            || matches!(
                kind,
                Kind::AtMostOneLeader | Kind::LargestWins | Kind::Terminates | Kind::NoPanic
            )
    };
    let hindrances = [
        (search.base.unreliable, Hindrance::Unreliable),
        (search.goal.wanted & !mask_where(&search.rules.claims, suits) != 0, Hindrance::Property),
        (search.goal.bounds != Bounds::NONE, Hindrance::Bounds),
        (search.base.budget().has_restarts(), Hindrance::Restarts),
    ];
    hindrances.into_iter().find_map(|(applies, hindrance)| applies.then_some(hindrance))
}

fn options(task: &Task, reduction: Reduction) -> Options {
    let is_dense = task.search.suits_learning(task.actors()) && !task.actors().topology.is_ring();
    Options { patience: if is_dense { PATIENCE } else { usize::MAX }, ..task.options(reduction) }
}

/// Notes why the search in the worker's space does not stand.
fn give_up(task: &mut Task) -> Findings<Move> {
    let why = if task.worker.space.gave_up() { Hindrance::Density } else { Hindrance::Behaviour };
    task.record(Technique::PartialOrder, Some(why));
    Findings::abandoned(task.worker.space.size())
}

/// The strongest form, for a network without cycles.
pub(super) fn persistent_sets(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    let hindrance = hindrance(task.search);
    task.record(Technique::PartialOrder, hindrance);
    if hindrance.is_some() || !task.search.job.reduces() {
        return Ok(None);
    }
    let options = options(task, Reduction::PersistentSets);
    match task.worker.depth_first(task.scenario, options, goal) {
        Err(Failure::Irreducible) => Outcome::of(give_up(task), 0),
        findings => {
            let findings = findings?;
            task.test_conditions(&findings)?;
            Outcome::of(findings, goal.wanted)
        }
    }
}

/// A weaker form, which allows the cycles that every run leaves with probability 1.
pub(super) fn singletons(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    if task.hindrance(&Technique::PartialOrder) != Some(Hindrance::Behaviour) {
        return Ok(None);
    }
    let options = options(task, Reduction::Singletons);
    if let Err(stop) = task.worker.space.start(task.scenario, options) {
        return Outcome::of(Findings::<Move>::unstarted(stop)?, 0);
    }
    let (mut findings, can_go_on) = match task.search.explore_watched(
        &mut task.worker.space,
        goal,
        true,
        task.lookout.as_deref(),
    ) {
        Err(Failure::Irreducible) => return Outcome::of(give_up(task), 0),
        explored => explored.map(|explored| (explored.findings, explored.can_go_on))?,
    };
    findings.witnesses.iter_mut().for_each(|witness| witness.is_shortest = false);
    // A run that never ends may put off, for good, the moves that break safety.
    if can_go_on && findings.limit.is_none() && !goal.is_over(findings.broken()) {
        return Outcome::of(findings, 0);
    }
    task.record(Technique::PartialOrder, None);
    task.test_conditions(&findings)?;
    Outcome::of(findings, goal.wanted)
}
