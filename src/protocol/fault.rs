//! The assumptions that a user can break.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Something that goes wrong in the network.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// One message is lost.
    Loss,
    /// One message arrives twice.
    Duplicate,
    /// One message changes its place in its channel.
    Reorder,
    /// A node stops for good. A crashed leader still counts as a leader.
    Crash,
    /// One node hears silence although there is a beep.
    MissedBeep,
    /// One node hears a beep that nobody sent.
    PhantomBeep,
    /// A node goes down, perhaps inside a handler, and comes back with what it last saved.
    Restart,
    /// The nodes split into two groups, between which messages are lost, until that heals.
    Partition,
    /// A node takes no steps for some time while its clocks keep running, as in a long garbage
    /// collection.
    Pause,
    /// One link fails, in one direction or both, until that heals.
    Cut,
    /// All links of one node fail, until that heals.
    Isolate,
    /// A restart that loses the node's storage.
    Wipe,
    /// A node is given one of its [inputs](super::Election::inputs). That counts as a fault, so
    /// that no liveness property can depend on an operator's help.
    Input,
}

/// As it is typed, and as files hold it.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// The nodes that a fault may affect. A `cut` affects a link of such a node, and a fault on
/// messages affects a message to it.
#[derive(
    Clone, Copy, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aim {
    /// Any node.
    #[default]
    Any,
    /// The node in this seat.
    Seat(u32),
    /// A node that is up and leads at that moment.
    Leader,
    /// A node that is not a leader. A service is neither a leader nor a follower.
    Follower,
}

/// As it is typed after an `@`.
impl fmt::Display for Aim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Seat(seat) => seat.fmt(f),
            Self::Leader => f.write_str("leader"),
            Self::Follower => f.write_str("follower"),
        }
    }
}
