//! The start states from which an election takes longest.

use super::{ExactJob, ExactStart, Explored, Halt};
use crate::network::{Arrangements, Scenario};
use crate::protocol::conduct::Breach;
use crate::protocol::{Family, Request};

impl ExactJob {
    /// It has none unless the job leaves the start states open.
    pub(super) fn worst_start(&self, explored: &Explored) -> Result<Option<ExactStart>, Halt> {
        let (rules, n) = (&self.rules, self.scenario.n);
        if rules.start_states(n) == 1 || !self.scenario.start_states.is_empty() {
            return Ok(None);
        }
        let (slowest, number) = &explored.totals.slowest;
        let arrangement =
            Arrangements::of(rules, self.scenario.clone(), explored.symmetry).get(*number);
        let states = self
            .printed_starts(&arrangement)
            .map_err(|breach| Halt::Shared(rules.fails_to_start(n, breach)))?;
        let (time, Scenario { ids, start_states, .. }) = (slowest.cost()?, arrangement);
        // Another start may be worse in the runs that were cut off.
        let fraction = time.fraction.filter(|_| !explored.totals.messages().cut_off.is_possible());
        Ok(Some(ExactStart { time: time.mean, fraction, states, numbers: start_states, ids }))
    }

    fn printed_starts(&self, arrangement: &Scenario) -> Result<Vec<String>, Breach> {
        match &self.rules.family {
            Family::Actors(actors) => {
                let actors = arrangement.place(actors);
                let state = |seat| {
                    Ok(format!("{:?}", actors.react(seat, &Request::first_start())?.status.state))
                };
                arrangement.seats(actors.topology).map(state).collect()
            }
            Family::Beepers(beepers) => {
                let beeper = beepers.sized(arrangement.n)?;
                let state = |&number: &u32| Ok(format!("{:?}", beeper.start(number)?.control));
                arrangement.start_states.iter().map(state).collect()
            }
        }
    }
}
