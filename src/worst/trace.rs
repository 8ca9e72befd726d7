//! Makes the run that was found again in the reference system, which spells it out.

use super::WorstRun;
use crate::error::Error;
use crate::network::{Cause, Delay, Scenario, Shape};
use crate::protocol::Rules;
use crate::protocol::conduct::guard;
use crate::simulate::{self, Event, EventLog, Sampler, SimulationJob};
use crate::system::{Reference, System};
use crate::trace::{Run, Shows, Step, Trace};
use crate::words::count;

/// The most steps times nodes of a run that is saved.
const MAX_SPELLED: u64 = 30_000_000;

impl WorstRun {
    /// The trace of a `job` that follows the run's course for so many `steps`.
    pub(super) fn spelled(
        &self,
        rules: &Rules,
        sampler: &Sampler,
        job: &SimulationJob,
        steps: u64,
    ) -> Result<Trace, Error> {
        if steps.saturating_mul(self.n) > MAX_SPELLED {
            return Err(Error::OutOfReach(format!(
                "the run of {} at n = {} has {} steps, too many to save as a trace; use a smaller n, or lower --max-steps",
                rules.name,
                self.n,
                count(steps)
            )));
        }
        let mut network = Scenario { ignores_boundary: true, ..self.arrangement.clone() };
        network.shape = network.shape.map(|shape| Shape::Given(shape.graphs(self.n).remove(0)));
        if network.has_unit_schedule() {
            // Clocks make a trace slower to replay, so it has them only where they are the point.
            let has_clocks =
                self.cost == "time" || network.drift > 0 || !network.links.by_group.is_empty();
            network.links.delay = has_clocks.then_some(Delay::Uniform(1, 1));
        }
        let log = simulate::whole_log(rules, sampler, job)?;
        let run = match Reference::new(rules, &network, 0)? {
            Reference::Actors(system) => guard(|| Ok(follow(&system, &log))),
            Reference::Timed(system) => guard(|| Ok(follow(&system, &log))),
            Reference::Beeps(_) => unreachable!("a beeping algorithm is not admitted"),
        };
        let run = run.ok().flatten().ok_or(Cause::Unconfirmed(rules.name, None))?;
        Ok(Trace::new(rules, &format!("worst-{}", self.cost), Shows::MostExpensive, network, run))
    }
}

/// The steps of a `log`, unless the reference system cannot take them.
fn follow<S: System>(system: &S, log: &EventLog) -> Option<Run> {
    let (mut run, mut state) = Run::begin(system);
    for entry in &log.entries {
        let Event::Handles { node, action, state: after, .. } = &entry.event else { continue };
        let pip = system.time(&state).map(|_| entry.time as u64);
        let moves = system.named_at(&state, action, pip);
        // Values that print alike share a name, and are told apart by the state that they lead to.
        let mut taken =
            moves.iter().enumerate().map(|(nth, step)| (nth, Step::show(system, &state, step)));
        let (nth, (step, next)) = taken.find(|(_, (_, next))| {
            moves.len() == 1 || system.views(next)[*node as usize].state == *after
        })?;
        run.steps.push(Step { nth, ..step });
        state = next;
    }
    Some(run)
}
