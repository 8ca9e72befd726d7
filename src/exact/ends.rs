//! How a run of a message-passing algorithm ends.

use super::process::Mark;
use crate::network::End;
use crate::protocol::{Claim, Kind, Mask, mask_where};
use crate::system::packed::{Local, Tables};

/// The properties that one state can break.
pub(super) fn safety(claims: &[Claim]) -> Mask {
    mask_where(claims, |kind| {
        kind.is_judged_by_exact() && !matches!(kind, Kind::Terminates | Kind::Goal)
    })
}

impl Kind {
    /// The others are about what comes after the election, about how long a condition is false, or
    /// about all runs together. Of a goal, it judges whether it comes, and not whether it stays.
    pub fn is_judged_by_exact(self) -> bool {
        self == Self::Goal
            || !self.is_persistence() && !self.is_deadline() && self != Self::Sometimes
    }
}

/// The nodes that are up, of those in these local states. Services take no part in a run's end.
fn live<'a>(tables: &'a Tables, locals: &'a [u32]) -> impl Iterator<Item = &'a Local> {
    let nodes = locals.iter().map(|&local| tables.local(local));
    nodes.filter(|node| node.life.is_up() && node.status.service.is_none())
}

/// Whether every live node has finished, if there is any.
pub(super) fn all_finished(tables: &Tables, locals: &[u32]) -> bool {
    live(tables, locals).all(|node| node.status.finished)
}

/// How a run would end with its nodes in these local states.
pub(super) fn ending(tables: &Tables, locals: &[u32]) -> Mark {
    match End::of(all_finished(tables, locals), live(tables, locals).next().is_some()) {
        End::Finished => Mark::Done,
        End::Stalled => Mark::Stalled,
    }
}
