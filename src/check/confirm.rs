//! Makes each run that a search found again in the reference system, which also spells it out.

use super::tally::Tally;
use super::{Ending, Note, Replay, Search};
use crate::graph::Witness;
use crate::network::{Cause, Scenario};
use crate::protocol::conduct::guard;
use crate::protocol::{Kind, Mask};
use crate::system::{MAX_TRACED_NODES, System};
use crate::trace::{Run, Shows, Trace};

/// The most steps times nodes of a run that is spelled out, and of one that is made again.
const MAX_SPELLED: u64 = 2_000_000;
const MAX_CONFIRMED: u64 = 30_000_000;

/// The most states that are searched to see that a run cannot get away from its loop.
const MAX_STATES_AFTER: u64 = 30_000;

/// What became of a run in the reference system.
pub(super) enum Confirmed {
    Spelled(Box<Trace>),
    /// It was made again, but is too large to spell out.
    Walked,
    TooLarge,
}

impl Tally<Result<Confirmed, Cause>> {
    /// The same with traces, unless some run could not be made again.
    pub(super) fn confirmed(mut self) -> Result<Tally<Option<Trace>>, Cause> {
        for found in &self.found {
            if let Confirmed::TooLarge = found.witness.as_ref().map_err(Cause::clone)? {
                self.doubts.insert(found.property, Note::Unconfirmed);
            }
        }
        Ok(self.map(
            |run, _| if let Ok(Confirmed::Spelled(spelled)) = run { Some(*spelled) } else { None },
        ))
    }
}

impl Search<'_> {
    /// `is_suspect` tells that the run is a suspected livelock, and no violation.
    pub(super) fn confirm<S: System>(
        &self,
        system: impl FnOnce() -> S,
        scenario: Scenario,
        witness: &Witness<S::Action>,
        is_suspect: bool,
    ) -> Result<Confirmed, Cause> {
        let work = (witness.moves.len() as u64).max(1).saturating_mul(scenario.n);
        if work > MAX_CONFIRMED {
            return Ok(Confirmed::TooLarge);
        }
        let (system, claim) = (system(), self.rules.claims[witness.property]);
        let shows = match claim.kind {
            _ if is_suspect => Shows::Livelock,
            Kind::Sometimes => Shows::Witness,
            kind if kind.is_persistence() => Shows::Recurrence,
            _ => Shows::Violation,
        };
        let ends_in_one_state =
            witness.stem.is_none() && matches!(shows, Shows::Violation | Shows::Witness);
        let wanted = Mask::from(ends_in_one_state) << witness.property;
        let is_last = |state: &S::State| system.judge(state).flagged & wanted != 0;
        let is_spelled = scenario.n <= MAX_TRACED_NODES && work <= MAX_SPELLED;
        let made = guard(|| {
            Ok(if is_spelled {
                let (run, last) = Run::record(&system, &witness.moves, is_last);
                Some((Some(run), last))
            } else {
                let step = |state, step: &S::Action| system.next_state(&state, step.clone());
                witness.moves.iter().try_fold(system.start(), step).map(|last| (None, last))
            })
        });
        let unconfirmed = |what| Cause::Unconfirmed(self.rules.name, what);
        let (run, last) = made.ok().flatten().ok_or(unconfirmed(None))?;
        if system.breach(&last).is_some() || ends_in_one_state && !is_last(&last) {
            return Err(unconfirmed(system.breach(&last)));
        }
        let Some(run) = run else { return Ok(Confirmed::Walked) };
        let mut trace = Trace {
            shortest: witness.is_shortest,
            stem: witness.stem.filter(|_| !is_suspect),
            recovers_until: witness.stem.filter(|_| is_suspect),
            ..Trace::new(self.rules, claim.name, shows, scenario, run)
        };
        if !ends_in_one_state && !is_suspect {
            let replay = Replay::within(self.rules, &trace, MAX_STATES_AFTER)?;
            if replay.ending == Ending::Passes {
                return Err(unconfirmed(None));
            } else if replay.trace.shows == Shows::Relapse {
                trace = replay.trace;
            }
        }
        Ok(Confirmed::Spelled(trace.into()))
    }
}
