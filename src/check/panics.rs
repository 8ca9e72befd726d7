//! A panic of the model, as a violation of `no-panic` with a trace.
//!
//! A panic ends a search, as any breach of the rules does, so a model that has none pays nothing
//! for this. A second search then looks for `no-panic` alone. In it a node that panics halts, which
//! makes the panic a state like any other: reductions keep it, and the reference system confirms it.

use super::result::Scope;
use super::tally::Tally;
use super::{Note, Search};
use crate::graph::Goal;
use crate::network::Cause;
use crate::protocol::{Family, Kind, NO_PANIC, mask_of, members};
use crate::trace::Trace;
use crate::work::Shard;

pub(super) type Searched = Result<(Scope, Tally<Option<Trace>>), Cause>;

fn met_panic(searched: &Searched) -> bool {
    let is_panic = |cause: &Cause| matches!(cause, Cause::Misbehaves(.., what) if what.is_panic());
    let is_noted = |note: &Note| matches!(note, Note::Interrupted(cause) if is_panic(cause));
    searched.as_ref().map_or_else(is_panic, |(_, tally)| tally.doubts.values().any(is_noted))
}

impl Search<'_> {
    /// Searches every arrangement of a shard. The number of `no-panic` may be past the last of the
    /// rules' own.
    pub(super) fn all(&self, shard: Shard) -> Searched {
        let strict = self.rules.clone().halting_at_panics(false);
        let first = Search { rules: &strict, ..self.clone() }.with_key_test(shard);
        let halting = self.rules.including(&[NO_PANIC.to_owned()]);
        let wanted = mask_of(&halting.claims, Kind::NoPanic);
        if !met_panic(&first) || wanted == 0 {
            return first;
        }
        let goal = Goal { sought: 0, lasting: 0, ..self.goal.only(wanted) };
        let second = Search { rules: &halting, goal, endless: 0, deadlines: 0, ..self.clone() };
        // What no node's step does, such as comparing two messages, stays an error.
        let Some((scope, mut tally)) =
            second.by_family(shard).ok().filter(|(_, tally)| !tally.found.is_empty())
        else {
            return first;
        };
        tally.found.extend(first.into_iter().flat_map(|(_, earlier)| earlier.found));
        let open = members(self.goal.wanted & !tally.broken());
        tally.doubts.extend(open.map(|property| (property, Note::Panicked)));
        Ok((scope, tally))
    }

    pub(super) fn by_family(&self, shard: Shard) -> Searched {
        match &self.rules.family {
            Family::Actors(actors) => self.actors(actors, shard),
            Family::Beepers(beepers) => self.beeps(beepers, shard),
        }
    }
}
