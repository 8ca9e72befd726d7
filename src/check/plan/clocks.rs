//! The searches with clocks.

use super::{Outcome, Task};
use crate::check::{Hindrance, Technique};
use crate::graph::{BreadthFirst, Failure, Findings, Goal};
use crate::system::Label;
use crate::system::packed::{IntegerClocks, PackedTimed, Reduction, Zone};

/// A zone is a set of clock readings. Zones decide all that the reachable states decide, and show
/// that every run ends if they have no cycle.
pub(super) fn zones(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    search_zones(task, goal, goal.bounds.depth.is_some())
}

/// The same, where no state is reached later than it could be.
pub(super) fn shallow_zones(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    search_zones(task, goal, true)
}

fn search_zones(
    task: &mut Task,
    goal: Goal,
    keeps_depth: bool,
) -> Result<Option<Outcome>, Failure> {
    if !task.scenario.has_clocks() {
        return Ok(None);
    }
    task.record(Technique::Zones, None);
    for other in [Technique::PartialOrder, Technique::DeadMessages, Technique::Symmetry(Vec::new())]
    {
        task.record(other, Some(Hindrance::Clocks));
    }
    let wanted = goal.wanted & !goal.lasting;
    if wanted == 0 || !task.search.job.reduces() {
        return Ok(None);
    }
    let options = (task.options(Reduction::None), keeps_depth);
    let mut zones = match PackedTimed::<Zone>::start(
        &mut task.worker.space,
        task.scenario,
        options,
        task.meter,
    ) {
        Ok(zones) => zones,
        Err(stop) => return Ok(Some(Outcome { findings: Findings::unstarted(stop)?, decided: 0 })),
    };
    let (graph, mut findings) = BreadthFirst::search(&mut zones, Goal { wanted, ..goal })?;
    findings.witnesses.iter_mut().for_each(|witness| witness.is_shortest = zones.is_shortest());
    let endless = wanted & task.search.endless;
    let loops = endless != 0
        && findings.limit.is_none()
        && graph.has_cycle(|label| label != Label::Fault, |_| true);
    task.test_conditions(&findings)?;
    Ok(Some(Outcome { findings, decided: if loops { wanted ^ endless } else { wanted } }))
}

/// A state for each reading of the clocks, which a property about cycles needs.
pub(super) fn integers(task: &mut Task, goal: Goal) -> Result<Option<Outcome>, Failure> {
    if !task.scenario.has_clocks() {
        return Ok(None);
    }
    task.record(Technique::Zones, Some(Hindrance::Components));
    let options = (task.options(Reduction::None), true);
    let space = PackedTimed::<IntegerClocks>::start(
        &mut task.worker.space,
        task.scenario,
        options,
        task.meter,
    );
    let findings = match space {
        Ok(mut space) => task.search.explore(&mut space, goal, false)?.findings,
        Err(stop) => Findings::unstarted(stop)?,
    };
    task.test_conditions(&findings)?;
    Ok(Some(Outcome { findings, decided: goal.wanted }))
}
