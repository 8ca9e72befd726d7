//! Gallager, Humblet and Spira, "A distributed algorithm for minimum-weight spanning trees" (1983),
//! as an election. Fragments of the tree find their lightest outgoing edge and join over it, until
//! one is left. That takes at most 5 n lg n + 2m messages on m edges.
//!
//! Assumes a connected graph with distinct identities and FIFO channels. There are two additions.
//! The paper needs distinct weights, so neighbours first exchange identities, for 2m messages, and
//! an edge weighs the pair of them. At the end the larger node of the last core edge leads, and
//! n − 2 messages down the tree say so.

use super::super::parts::bits::{self, Encoded, Widths};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Cost, Election, Graph, Identity, Role, Seat, Topology};
use std::borrow::Cow;

/// One node of `gallager`. It knows an edge by its place among the `neighbours`.
pub struct Gallager {
    seat: Seat,
    neighbours: Vec<Id>,
}

/// The larger and the smaller identity of an edge's ends. A fragment is named after its core edge.
type Weight = (Identity, Identity);

/// What is reported where no outgoing edge is left. No edge joins an identity to itself.
const INFINITE: Weight = (Identity::MAX, Identity::MAX);

/// A node's progress.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum State {
    /// It waits for a message to wake it.
    Asleep,
    /// It takes part in the election.
    Awake(Node),
    /// It has stopped.
    Stopped(Role),
}

/// What a node knows of its edges and its fragment.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub struct Node {
    /// The weight of each is known once the neighbour has said hello.
    edges: Vec<(Option<Weight>, Edge)>,
    level: u32,
    fragment: Weight,
    /// Whether it has yet to report in the search for the lightest outgoing edge.
    is_finding: bool,
    /// The edge towards the core.
    inward: usize,
    /// The lightest outgoing weight so far, and the edge that leads to it.
    best: (Weight, usize),
    testing: Option<usize>,
    reports_due: u32,
    /// The messages that it is not ready for, with their edges.
    deferred: Vec<(usize, Msg)>,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Edge {
    /// It is not yet known to be either of the others.
    Basic,
    /// It is in the tree.
    Branch,
    /// It is not, and both its ends are in one fragment.
    Rejected,
}

/// A message. All but the first and the last are the paper's.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg {
    /// The sender's identity.
    Hello(Identity),
    /// A fragment of this level asks to join.
    Connect(u32),
    /// The new level and name of the receiver's fragment, and whether that is searching.
    Initiate(u32, Weight, bool),
    /// Asks whether the receiver is outside the fragment of this level and name.
    Test(u32, Weight),
    /// It is.
    Accept,
    /// It is not.
    Reject,
    /// The lightest outgoing weight in the sender's subtree.
    Report(Weight),
    /// Goes from the core to the node that is to connect.
    ChangeRoot,
    /// The end of the election.
    Inaugurate,
}

impl Encoded for Msg {
    const KINDS: u32 = 9;

    fn fields(&self, widths: Widths) -> u64 {
        let weight = |(larger, smaller)| widths.identity(larger) + widths.identity(smaller);
        match *self {
            Self::Hello(identity) => widths.identity(identity),
            Self::Connect(level) => bits::width(level + 1),
            Self::Initiate(level, name, _) => bits::width(level + 1) + weight(name) + 1,
            Self::Test(level, name) => bits::width(level + 1) + weight(name),
            Self::Report(INFINITE) => 1,
            Self::Report(lightest) => 1 + weight(lightest),
            Self::Accept | Self::Reject | Self::ChangeRoot | Self::Inaugurate => 0,
        }
    }
}

impl Node {
    fn weight(&self, edge: usize) -> Weight {
        self.edges[edge].0.unwrap_or(INFINITE)
    }

    fn has_all_weights(&self) -> bool {
        self.edges.iter().all(|(weight, _)| weight.is_some())
    }

    fn lightest_basic_edge(&self) -> Option<usize> {
        let basic = (0..self.edges.len()).filter(|&edge| self.edges[edge].1 == Edge::Basic);
        basic.min_by_key(|&edge| self.weight(edge))
    }

    fn outward_branches(&self) -> impl Iterator<Item = usize> {
        (0..self.edges.len())
            .filter(|&edge| self.edges[edge].1 == Edge::Branch && edge != self.inward)
    }

    /// The paper puts a message that fails this test back at the end of the queue.
    fn is_ready_for(&self, edge: usize, msg: Msg) -> bool {
        match msg {
            Msg::Hello(_) => true,
            Msg::Connect(level) => {
                self.has_all_weights() && (level < self.level || self.edges[edge].1 != Edge::Basic)
            }
            Msg::Test(level, _) => level <= self.level,
            Msg::Report(_) => edge != self.inward || !self.is_finding,
            _ => true,
        }
    }
}

impl Gallager {
    fn wake(&self, o: &mut Out<Self>) -> State {
        if self.neighbours.is_empty() {
            return State::Stopped(Role::Leader);
        }
        o.broadcast(&self.neighbours, &Msg::Hello(self.seat.identity()));
        let edges = vec![(None, Edge::Basic); self.neighbours.len()];
        State::Awake(Node { edges, ..Node::default() })
    }

    /// Handles a message that the node is ready for. Returns its role, once the election is over.
    fn receive(&self, node: &mut Node, edge: usize, msg: Msg, o: &mut Out<Self>) -> Option<Role> {
        let (own, sender) = (self.seat.identity(), self.neighbours[edge]);
        match msg {
            Msg::Hello(_) if node.has_all_weights() => {}
            Msg::Hello(other) => {
                node.edges[edge].0 = Some((own.max(other), own.min(other)));
                if node.has_all_weights() {
                    self.change_root(node, node.lightest_basic_edge()?, o);
                }
            }
            // A fragment of a lower level is absorbed, and one of the same level is merged with.
            Msg::Connect(level) if level < node.level => {
                node.edges[edge].1 = Edge::Branch;
                node.reports_due += u32::from(node.is_finding);
                o.send(sender, Msg::Initiate(node.level, node.fragment, node.is_finding));
            }
            Msg::Connect(_) => {
                o.send(sender, Msg::Initiate(node.level + 1, node.weight(edge), true))
            }
            Msg::Initiate(level, fragment, is_finding) => {
                (node.level, node.fragment, node.is_finding) = (level, fragment, is_finding);
                (node.inward, node.best) = (edge, (INFINITE, edge));
                node.outward_branches().for_each(|branch| o.send(self.neighbours[branch], msg));
                if is_finding {
                    node.reports_due += node.outward_branches().count() as u32;
                    self.test(node, o);
                }
            }
            Msg::Test(_, fragment) if fragment != node.fragment => o.send(sender, Msg::Accept),
            Msg::Test(..) | Msg::Reject => {
                if node.edges[edge].1 == Edge::Basic {
                    node.edges[edge].1 = Edge::Rejected;
                }
                // Two tests that cross on one edge answer each other.
                if node.testing == Some(edge) {
                    self.test(node, o);
                } else if msg != Msg::Reject {
                    o.send(sender, Msg::Reject);
                }
            }
            Msg::Accept => {
                (node.testing, node.best) = (None, node.best.min((node.weight(edge), edge)));
                self.report(node, o);
            }
            Msg::Report(weight) if edge != node.inward => {
                node.reports_due = node.reports_due.saturating_sub(1);
                node.best = node.best.min((weight, edge));
                self.report(node, o);
            }
            // The two ends of the core compare what their halves have found.
            Msg::Report(weight) if weight > node.best.0 => self.change_root(node, node.best.1, o),
            Msg::Report(weight) if weight != INFINITE => {}
            Msg::ChangeRoot => self.change_root(node, node.best.1, o),
            Msg::Report(_) | Msg::Inaugurate => {
                node.outward_branches()
                    .for_each(|branch| o.send(self.neighbours[branch], Msg::Inaugurate));
                return Some(if own == node.fragment.0 { Role::Leader } else { Role::Subordinate });
            }
        }
        None
    }

    fn test(&self, node: &mut Node, o: &mut Out<Self>) {
        node.testing = node.lightest_basic_edge();
        match node.testing {
            Some(edge) => o.send(self.neighbours[edge], Msg::Test(node.level, node.fragment)),
            None => self.report(node, o),
        }
    }

    fn report(&self, node: &mut Node, o: &mut Out<Self>) {
        if node.reports_due == 0 && node.testing.is_none() {
            node.is_finding = false;
            o.send(self.neighbours[node.inward], Msg::Report(node.best.0));
        }
    }

    /// Follows an `edge` towards the fragment's lightest outgoing one, or connects over it.
    fn change_root(&self, node: &mut Node, edge: usize, o: &mut Out<Self>) {
        let was = std::mem::replace(&mut node.edges[edge].1, Edge::Branch);
        let msg = if was == Edge::Branch { Msg::ChangeRoot } else { Msg::Connect(node.level) };
        o.send(self.neighbours[edge], msg);
    }
}

impl Actor for Gallager {
    type Msg = Msg;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        if self.seat.is_initiator() { self.wake(o) } else { State::Asleep }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, src: Id, msg: Msg, o: &mut Out<Self>) {
        let state = state.to_mut();
        if *state == State::Asleep {
            *state = self.wake(o);
        }
        let State::Awake(node) = state else { return };
        node.deferred.push((self.neighbours.partition_point(|&other| other < src), msg));
        while let Some(at) =
            node.deferred.iter().position(|&(edge, msg)| node.is_ready_for(edge, msg))
        {
            let (edge, msg) = node.deferred.remove(at);
            if let Some(role) = self.receive(node, edge, msg, o) {
                return *state = State::Stopped(role);
            }
        }
    }
}

impl Election for Gallager {
    type Params = ();
    const ABOUT: About =
        About::new("gallager", "fragments of a spanning tree merge until one is left")
            .source("Gallager, Humblet and Spira (1983)");
    const TOPOLOGY: Topology = Topology::Graph;
    const WAKES: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("bits", bits::HELP, |node, msg| {
            msg.bits(Widths::of(node.seat))
        })];

    fn new(_: &(), seat: Seat) -> Self {
        Self { seat, neighbours: seat.peers().collect() }
    }

    fn on_graph(_: &(), seat: Seat, graph: &Graph) -> Self {
        Self { seat, neighbours: graph.neighbours(seat.id()).collect() }
    }

    fn role(state: &State) -> Role {
        if let State::Stopped(role) = *state { role } else { Role::Undecided }
    }
}
