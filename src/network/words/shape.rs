//! The words for graphs and unoriented rings.

use crate::network::{Defect, MAX_EDGES, MAX_LISTED, Misfit, Orientation, Scenario, Shape};
use crate::protocol::{Graph, MAX_NODES};
use crate::words::{count, counted, list};
use std::fmt::{self, Display};

/// "0-1,1-2", unless there are no edges or over `most`.
fn edges(graph: &Graph, most: u64) -> Option<String> {
    let spelled = || Vec::from_iter(graph.edges().map(|(a, b)| format!("{a}-{b}"))).join(",");
    (1..=most).contains(&graph.edge_count()).then(spelled)
}

impl Shape {
    /// As in "a line".
    fn words(&self) -> String {
        match self {
            Self::All => "each connected graph".to_owned(),
            Self::Tree => "a binary tree".to_owned(),
            Self::Complete => "a complete graph".to_owned(),
            Self::Hypercube => "a hypercube (incomplete unless n is a power of 2)".to_owned(),
            Self::Random { degree, seed } => {
                format!("a random graph of mean degree {degree} (seed {seed})")
            }
            Self::Given(graph) => match edges(graph, 28) {
                Some(edges) => format!("the graph {edges}"),
                None => format!("a graph of {}", counted(graph.edge_count(), "edge")),
            },
            named => format!("a {}", named.name().unwrap_or_default()),
        }
    }
}

impl<A> Scenario<A> {
    /// What sets its shape apart from its algorithm's own, as in "a line".
    pub(crate) fn layout(&self) -> Option<String> {
        match &self.orientation {
            Orientation::Shared => self.shape.as_ref().map(Shape::words),
            Orientation::Any => Some("left and right swapped at any nodes".to_owned()),
            Orientation::Swapped(seats) if seats.is_empty() => Some("no sides swapped".to_owned()),
            Orientation::Swapped(seats) => {
                Some(format!("left and right swapped at {}", list(seats)))
            }
        }
    }

    /// A line on each choice that an arrangement has made, with its list as a flag would take it.
    pub(crate) fn choices(&self) -> Vec<String> {
        let lists = [
            ("identities", self.ids.as_ref()),
            ("initiators at", self.initiators.seats()),
            ("left and right swapped at", self.orientation.seats()),
            ("start states", Some(&self.start_states)),
        ];
        let line = |(name, numbers): (&str, Option<&Vec<u32>>)| {
            Some(format!("{name}: {}", list(numbers.filter(|numbers| !numbers.is_empty())?)))
        };
        let graph =
            self.graph().and_then(|graph| edges(graph, 200)).map(|edges| format!("graph: {edges}"));
        lists.into_iter().filter_map(line).chain(graph).collect()
    }

    /// The flags that ask for that shape and its start states again,
    /// without their hyphens. A switch has an empty value.
    pub(crate) fn layout_flags(&self) -> Vec<(&'static str, String)> {
        let spec = |shape: &Shape| match shape {
            Shape::Given(graph) if graph.n() == 1 => "line".to_owned(),
            Shape::Given(graph) => edges(graph, 200).unwrap_or_else(|| "FILE".to_owned()),
            named => named.name().unwrap_or_default(),
        };
        let unoriented = self.orientation != Orientation::Shared;
        let graph = self.shape.iter().map(|shape| ("graph", spec(shape)));
        let starts =
            (!self.start_states.is_empty()).then(|| ("start-states", list(&self.start_states)));
        graph.chain(unoriented.then(|| ("unoriented", String::new()))).chain(starts).collect()
    }
}

impl Misfit {
    pub(super) fn words(&self, name: &str) -> String {
        match *self {
            Self::Ring => format!(
                "{name} is written for a ring, so --graph does not apply; leave it out, or try echo-extinction"
            ),
            Self::Complete => format!(
                "{name} may send to every node, so --graph does not apply; remove links with --cut I-J"
            ),
            Self::NoSides => {
                format!(
                    "{name} is not for a two-way ring, so --unoriented does not apply; leave it out"
                )
            }
            Self::NamesSeats => "--graph all numbers the nodes of each graph in only one way, so \
                --ids, --start-states, --cut and --dead do not apply; give one graph"
                .to_owned(),
            Self::NoEdge(a, b) => {
                format!("the graph has no edge {a}-{b} to cut; name one that it has")
            }
            Self::Size { nodes, n } => {
                format!("the graph has {} but n is {n}; leave out -n", counted(nodes, "node"))
            }
            Self::TooManyGraphs(n) => format!(
                "there are too many connected graphs on {n} nodes for --graph all; use -n {MAX_LISTED} or less"
            ),
            Self::TooManyNodes(n) => {
                format!("n = {n} is over the limit for a graph; use -n {MAX_NODES:e} or less")
            }
            Self::TooManyEdges(edges) => format!(
                "that graph has {} edges, over the limit of {}; use a smaller n or a sparser graph",
                count(edges),
                count(MAX_EDGES)
            ),
            Self::Degree(degree) => {
                format!("a mean degree of {degree} cannot connect a graph; use random:2 or more")
            }
        }
    }
}

fn oversized() -> String {
    format!(
        "the graph is over the limit of {} nodes or {} edges",
        count(MAX_NODES),
        count(MAX_EDGES)
    )
}

impl Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Loop(node) => write!(f, "an edge joins node {node} to itself; remove it"),
            Self::Disconnected(node) => write!(
                f,
                "the graph is not connected: no path leads from node 0 to node {node}; add an edge"
            ),
            Self::Oversized => write!(f, "{}; give a smaller one", oversized()),
        }
    }
}
