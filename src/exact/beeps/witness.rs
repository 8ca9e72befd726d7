//! A beeping run with a given number of beeps. The chain counts nodes and a trace names them, so the
//! run is looked for in the reference system.

use crate::exact::sums::Sums;
use crate::exact::{ExactJob, Halt, Witness};
use crate::meter::Meter;
use crate::protocol::{Kind, mask_of};
use crate::system::{BeepMove, BeepSystem, Reference, System};
use crate::trace::Run;
use indexmap::IndexMap;
use stateright::Model;

/// The reference system lists every set of beepers.
pub(in crate::exact) const MAX_NODES: u64 = 12;

/// The moves of a shortest run that ends after so many `beeps`, of which there is one.
fn run_with(system: &BeepSystem, beeps: u64, meter: &Meter) -> Result<Vec<BeepMove>, Halt> {
    let goal = mask_of(system.claims(), Kind::Goal);
    let mut came =
        IndexMap::<_, Option<(usize, BeepMove)>>::from_iter([((system.start(), 0), None)]);
    for at in 0.. {
        let ((state, so_far), _) = came.get_index(at).expect("the chain has such a run");
        let (state, so_far, moves) = (state.clone(), *so_far, system.moves(state));
        let is_at_goal = goal != 0 && system.judge(&state).flagged & goal == 0;
        if (moves.is_empty() || is_at_goal) && so_far == beeps {
            let path = std::iter::successors(came[at].as_ref(), |step| came[step.0].as_ref());
            return Ok(Vec::from_iter(path).into_iter().rev().map(|step| step.1.clone()).collect());
        }
        for step in moves.into_iter().filter(|_| !is_at_goal) {
            meter.allows(came.len())?;
            let BeepMove::Step { beep, .. } = &step else { continue };
            let total = so_far + beep.len() as u64;
            if let Some(next) =
                (total <= beeps).then(|| system.next_state(&state, step.clone())).flatten()
            {
                came.entry((next, total)).or_insert(Some((at, step)));
            }
        }
    }
    unreachable!("the search ends at the run")
}

impl ExactJob {
    pub(super) fn beep_witnesses(&self, beeps: &Sums, meter: &Meter) -> Result<Vec<Witness>, Halt> {
        let Reference::Beeps(system) =
            Reference::new(&self.rules, &self.scenario, 0).map_err(Halt::Shared)?
        else {
            unreachable!("a system is of its rules' family")
        };
        let extremes = [(false, beeps.least.0.known()), (true, beeps.most.map(|most| most.0))];
        let witness = |(is_most_expensive, messages)| {
            let run = Run::record(&system, &run_with(&system, messages, meter)?, |_| false).0;
            Ok(Witness { is_most_expensive, messages, scenario: self.scenario.clone(), run })
        };
        extremes
            .into_iter()
            .filter_map(|(is_most_expensive, beeps)| Some((is_most_expensive, beeps?)))
            .map(witness)
            .collect()
    }
}
