//! The reductions that a search made, in words.

use crate::check::{Applied, Hindrance, Technique};
use crate::words::list;
use std::fmt;

const KEY: &str = "the key, given that equal keys behave alike";
const COARSER: &str = "a coarser question";

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::PartialOrder => f.write_str("partial order"),
            Self::DeadMessages => f.write_str("dead messages"),
            Self::Symmetry(classes) if classes.is_empty() => f.write_str("symmetry"),
            Self::Symmetry(classes) => {
                let classes: Vec<_> = classes.iter().map(|class| list(class)).collect();
                write!(f, "symmetry of nodes {}", classes.join(" and of "))
            }
            Self::Automorphisms => f.write_str("automorphisms of the graph"),
            Self::SilentMoves => f.write_str("silent moves"),
            Self::Coarser { network, widened } => {
                let network = network.then(|| "an unreliable network".to_owned());
                let faults = widened.iter().map(|fault| format!("any number of {fault} faults"));
                let changes = Vec::from_iter(network.into_iter().chain(faults));
                write!(
                    f,
                    "{COARSER}, which covers every run that was asked about and more ({})",
                    changes.join(", ")
                )
            }
            Self::Zones => f.write_str("zones"),
            Self::Hulls => {
                f.write_str("the convex hull of each state's zones, which allows extra runs")
            }
            Self::Key(tests) => write!(f, "{KEY} (tested {} times)", crate::words::count(*tests)),
            Self::CollapsedTicks => f.write_str("collapsed ticks"),
        }
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Property => "a property depends on every state of a run",
            Self::Restarts => "a restart can undo a violation",
            Self::Bounds => "--max-depth and --max-in-flight apply to unreduced runs",
            Self::Unreliable => "the network is unreliable",
            Self::Behaviour => {
                "a node changes a role that it had decided, or a run can go on for ever"
            }
            Self::Density => "it skips too few states",
            Self::ReadsSeats => {
                "a deadline, a condition on links or a late message could distinguish the nodes"
            }
            Self::Components => "a property about cycles needs integer clocks",
            Self::ReadsMessages => "a condition reads the messages in flight",
            Self::DistinctSeats => "no two nodes have the same identity, links and function",
            Self::Conflict(a, b) if a == b => {
                return write!(f, "node {a} treats its neighbours differently");
            }
            Self::Conflict(a, b) => return write!(f, "nodes {a} and {b} behave differently"),
            Self::Unrealised => "a run that it found could not be reproduced without it",
        })
    }
}

impl fmt::Display for Applied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Used(technique) => technique.fmt(f),
            Self::Unused(technique, why) => write!(f, "{technique}, as {why}"),
            Self::Recorded(_, words) => f.write_str(words),
        }
    }
}

impl Applied {
    /// Whether a reader of the verdict must know of it: the model's key is taken on trust, and a
    /// coarser question is not the one that was asked. A stored result has only the words.
    pub(crate) fn is_premise(&self) -> bool {
        let words = self.to_string();
        self.is_used() && [KEY, COARSER].iter().any(|opening| words.starts_with(opening))
    }
}

/// Those that were used, and then a line for each that was not, if there is anything to say.
pub(crate) fn line(reductions: &[Applied]) -> Option<String> {
    let used = reductions.iter().filter(|reduction| reduction.is_used()).map(Applied::to_string);
    let used = Some(Vec::from_iter(used).join(", ")).filter(|list| !list.is_empty());
    let unused = reductions
        .iter()
        .filter(|reduction| !reduction.is_used())
        .map(|reduction| format!("\n  not {reduction}"));
    let used = used.unwrap_or("none".to_owned());
    (!reductions.is_empty()).then(|| format!("{used}{}\n", String::from_iter(unused)))
}
