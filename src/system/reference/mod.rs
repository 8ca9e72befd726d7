//! The reference systems. They take a scenario and the names of moves from `network`, and none of
//! its rules, so that a mistake in one of the two readings shows as a difference.

mod actors;
mod beeps;
mod connections;
mod enabled;
mod node;
mod observe;
mod timed;

pub(crate) use actors::ActorSystem;
pub(crate) use beeps::BeepSystem;
pub(crate) use node::Node as ReferenceNode;
pub(crate) use timed::TimedSystem;

use crate::protocol::{Claim, Kind, Observation, Reads, Role};

/// A node, as the built-in properties see it.
struct Member {
    role: Role,
    is_largest: bool,
    is_live: bool,
    has_panicked: bool,
}

/// See `System::judge`. `holds(i)` evaluates the user's i-th property.
fn judge(
    claims: &[Claim],
    nodes: &[Member],
    at_end: bool,
    holds: impl Fn(usize) -> (bool, Reads),
) -> Observation {
    let leaders = || nodes.iter().filter(|node| node.role == Role::Leader);
    let live_leaders = leaders().filter(|node| node.is_live).count();
    let all_know = nodes.iter().all(|node| node.role != Role::Undecided || !node.is_live);
    let mut seen = Observation { has_leader: leaders().count() > 0, ..Observation::default() };
    for (i, claim) in claims.iter().enumerate() {
        let mut holds = || seen.note(i, holds(i));
        let is_flagged = match claim.kind {
            Kind::AtMostOneLeader => leaders().count() > 1,
            Kind::AtMostOneLiveLeader => live_leaders > 1,
            Kind::OneLeaderAtEnd => at_end && !(leaders().count() == 1 && all_know),
            Kind::LargestWins => leaders().any(|node| !node.is_largest),
            Kind::Always | Kind::EventuallyAlways | Kind::Goal => !holds(),
            // Only a system with clocks can tell whether a deadline is missed.
            Kind::Within | Kind::LeaderInTime => false,
            Kind::AtEnd => at_end && !holds(),
            Kind::Sometimes => holds(),
            Kind::StableLeader => live_leaders != 1,
            Kind::Terminates => false,
            Kind::NoPanic => nodes.iter().any(|node| node.has_panicked),
        };
        seen.flagged |= u32::from(is_flagged) << i;
    }
    seen
}
