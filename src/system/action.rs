//! Moves, by position for the engines and by name for people and files.

use crate::network::{Link, Wiring};
use crate::protocol::{Side, Topology};
use serde::{Deserialize, Serialize};
use std::fmt;

/// One step of a beeping system, in which every live node moves, or a crash between two steps.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum BeepMove {
    /// The nodes that beep, that miss a beep, and that hear a phantom one; each in rising order.
    Step {
        beep: Vec<u32>,
        missed: Vec<u32>,
        phantom: Vec<u32>,
    },
    Crash {
        node: u32,
    },
}

/// Where a message comes from, as its receiver sees it.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(untagged, expecting = "`from` is not \"left\", \"right\" or the number of a node")]
pub(crate) enum Origin {
    Side(Side),
    Node(u32),
}

impl Origin {
    pub fn of(wiring: Wiring, link: Link) -> Self {
        match wiring.topology {
            Topology::Complete | Topology::Graph => Self::Node(wiring.sender(link)),
            _ => Self::Side(if link.port == 0 { Side::Left } else { Side::Right }),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Side(Side::Left) => write!(f, "the left"),
            Self::Side(Side::Right) => write!(f, "the right"),
            Self::Node(node) => write!(f, "node {node}"),
        }
    }
}

/// A message put into a channel.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) struct Sent {
    pub sender: u32,
    pub node: u32,
    pub from: Origin,
    pub message: String,
}

/// A move by name, as a trace stores it. Values are named as `Debug` prints them.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub(crate) enum Action {
    Receive {
        node: u32,
        from: Origin,
        message: String,
    },
    /// A node is given a message from outside.
    Input {
        node: u32,
        message: String,
    },
    Toss {
        node: u32,
        option: String,
    },
    Timeout {
        node: u32,
        timer: String,
    },
    Lose {
        node: u32,
        from: Origin,
        message: String,
    },
    Duplicate {
        node: u32,
        from: Origin,
        message: String,
    },
    Reorder {
        node: u32,
        from: Origin,
        message: String,
        position: u32,
        to: u32,
    },
    /// A message is held back, and may now arrive at any time.
    Delay {
        node: u32,
        from: Origin,
        message: String,
    },
    Crash {
        node: u32,
    },
    /// A message arrives at a node that is down, or else over a link that is down, and is lost.
    Miss {
        node: u32,
        from: Origin,
        message: String,
        parted: bool,
    },
    Down {
        node: u32,
    },
    /// A node goes down, and its storage is lost.
    Wipe {
        node: u32,
    },
    /// A node goes down `during` a step of its own, just before it would save a value or send a message.
    Abort {
        node: u32,
        during: Box<Action>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unsaved: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unsent: Option<Sent>,
        /// Whether it stays down for good.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        crashes: bool,
        /// Whether its storage is lost.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        wipes: bool,
    },
    /// Where a fault could strike inside a node's first `on_start`, that is a step of its own.
    Start {
        node: u32,
    },
    Back {
        node: u32,
        storage: Option<String>,
    },
    Pause {
        node: u32,
    },
    Resume {
        node: u32,
    },
    /// These nodes are parted from the others.
    Partition {
        group: Vec<u32>,
    },
    /// The partition ends.
    Heal,
    /// The link from one node to another fails, and unless `one_way` the one back too.
    Cut {
        from: u32,
        to: u32,
        one_way: bool,
    },
    /// Such a cut ends.
    Repair {
        from: u32,
        to: u32,
        one_way: bool,
    },
    Isolate {
        node: u32,
    },
    /// A node's isolation ends.
    Reconnect {
        node: u32,
    },
    /// Nothing happens, while time passes a deadline.
    Wait,
    Step {
        beep: Vec<u32>,
        missed: Vec<u32>,
        phantom: Vec<u32>,
    },
}

impl Action {
    /// The step that a node began, whether or not it went down during it.
    pub fn begun(&self) -> &Self {
        if let Self::Abort { during, .. } = self { during } else { self }
    }

    /// The node that it makes take a step, or stop.
    pub fn actor(&self) -> Option<u32> {
        match *self {
            Self::Receive { node, .. }
            | Self::Toss { node, .. }
            | Self::Timeout { node, .. }
            | Self::Abort { node, .. }
            | Self::Crash { node }
            | Self::Input { node, .. }
            | Self::Down { node }
            | Self::Wipe { node }
            | Self::Start { node }
            | Self::Back { node, .. }
            | Self::Pause { node }
            | Self::Resume { node } => Some(node),
            _ => None,
        }
    }

    /// The lists of nodes that it names.
    pub fn nodes(&self) -> Vec<Vec<u32>> {
        match self {
            Self::Step { beep, missed, phantom } => [beep, missed, phantom].map(Vec::clone).into(),
            Self::Receive { node, .. }
            | Self::Toss { node, .. }
            | Self::Timeout { node, .. }
            | Self::Lose { node, .. }
            | Self::Duplicate { node, .. }
            | Self::Reorder { node, .. }
            | Self::Delay { node, .. }
            | Self::Miss { node, .. }
            | Self::Input { node, .. }
            | Self::Down { node }
            | Self::Wipe { node }
            | Self::Start { node }
            | Self::Back { node, .. }
            | Self::Pause { node }
            | Self::Resume { node }
            | Self::Isolate { node }
            | Self::Reconnect { node }
            | Self::Crash { node } => vec![vec![*node]],
            Self::Abort { node, during, .. } => [vec![vec![*node]], during.nodes()].concat(),
            Self::Partition { group } => vec![group.clone()],
            Self::Cut { from, to, .. } | Self::Repair { from, to, .. } => {
                vec![vec![*from], vec![*to]]
            }
            Self::Heal | Self::Wait => Vec::new(),
        }
    }

    /// The same without its message, option or timer, if it has one.
    pub fn unlabelled(mut self) -> Option<Self> {
        match &mut self {
            Self::Receive { message: label, .. }
            | Self::Lose { message: label, .. }
            | Self::Duplicate { message: label, .. }
            | Self::Reorder { message: label, .. }
            | Self::Delay { message: label, .. }
            | Self::Miss { message: label, .. }
            | Self::Input { message: label, .. }
            | Self::Toss { option: label, .. }
            | Self::Timeout { timer: label, .. } => label.clear(),
            Self::Back { storage, .. } => *storage = None,
            Self::Abort { during, unsaved, unsent, .. } => {
                **during = during.clone().unlabelled().unwrap_or(*during.clone());
                unsaved.iter_mut().for_each(String::clear);
                unsent.iter_mut().for_each(|sent| sent.message.clear());
            }
            _ => return None,
        }
        Some(self)
    }

    pub fn is_fault(&self) -> bool {
        match self {
            Self::Receive { .. } | Self::Toss { .. } | Self::Timeout { .. } => false,
            Self::Miss { .. } | Self::Start { .. } | Self::Back { .. } => false,
            Self::Resume { .. } | Self::Heal | Self::Wait => false,
            Self::Repair { .. } | Self::Reconnect { .. } => false,
            Self::Step { missed, phantom, .. } => !missed.is_empty() || !phantom.is_empty(),
            _ => true,
        }
    }
}

/// A node's panic.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) struct Panic {
    pub node: u32,
    pub message: String,
}
