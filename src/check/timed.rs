//! The search of one arrangement with clocks.

use super::{Applied, Hindrance, Search, Technique};
use crate::graph::{BreadthFirst, Failure, Findings, Goal};
use crate::meter::Meter;
use crate::network::{Scenario, TimedMove};
use crate::system::Label;
use crate::system::packed::{IntegerClocks, PackedActors, PackedTimed, Zone};

impl Search<'_> {
    /// Zones decide what the reachable states decide, and show that every run ends if they have no
    /// cycle. Components need integer clocks. `keeps_depth` asks for the shortest runs.
    pub(super) fn timed(
        &self,
        untimed: &mut PackedActors,
        scenario: &Scenario,
        goal: Goal,
        keeps_depth: bool,
        meter: &Meter,
    ) -> Result<(Findings<TimedMove>, Vec<Applied>), Failure> {
        let applied = |hindrance| {
            let others =
                [Technique::PartialOrder, Technique::DeadMessages, Technique::Symmetry(Vec::new())];
            let others = others.map(|technique| Applied::Unused(technique, Hindrance::Clocks));
            let all = [Applied::unless(Technique::Zones, hindrance)].into_iter().chain(others);
            all.filter(|_| self.job.reduces()).collect()
        };
        let (mut by_zones, mut open) = (Findings::default(), goal);
        let (lasting, endless) = (goal.wanted & goal.lasting, goal.wanted & self.endless);
        if self.job.reduces() && goal.wanted != lasting {
            let keeps_depth = keeps_depth || goal.bounds.depth.is_some();
            let mut zones = match PackedTimed::<Zone>::start(untimed, scenario, keeps_depth, meter)
            {
                Ok(zones) => zones,
                Err(stop) => return Ok((Findings::unstarted(stop)?, Vec::new())),
            };
            let graph;
            (graph, by_zones) =
                BreadthFirst::search(&mut zones, Goal { wanted: goal.wanted ^ lasting, ..goal })?;
            by_zones.witnesses.iter_mut().for_each(|it| it.is_shortest = zones.is_shortest());
            let loops = || graph.has_cycle(|label| label != Label::Fault, |_| true);
            let is_over = by_zones.limit.is_some() || goal.is_over(by_zones.broken());
            open.wanted = lasting | if !is_over && endless != 0 && loops() { endless } else { 0 };
            if is_over || open.wanted == 0 {
                return Ok((by_zones, applied(None)));
            }
        }
        let mut findings = match PackedTimed::<IntegerClocks>::start(untimed, scenario, true, meter)
        {
            Ok(mut space) => self.survey(&mut space, open, false)?.findings,
            Err(stop) => Findings::unstarted(stop)?,
        };
        findings.adopt(by_zones.witnesses);
        findings.seen |= by_zones.seen;
        let (states, ends) = (findings.states.max(by_zones.states), findings.ends || by_zones.ends);
        Ok((Findings { states, ends, ..findings }, applied(Some(Hindrance::Components))))
    }
}
