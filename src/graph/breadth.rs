//! Breadth-first search, which keeps the graph: shortest paths, and runs without end.

use super::{Failure, Findings, Goal, Graph, Witness};
use crate::meter::Limit;
use crate::protocol::{Mask, members};
use crate::system::{Edge, Label, Space};
use std::collections::VecDeque;
use std::collections::hash_map::{Entry, HashMap};

/// How many states are expanded from one milestone to the next.
const BETWEEN_MILESTONES: u32 = 256;

/// How far a search has come.
pub(crate) struct Milestone {
    pub states: u64,
    /// The most messages in one channel of the state that is next.
    pub longest_channel: usize,
    /// The properties that have a witness.
    pub broken: Mask,
}

/// The part of a space that has been expanded. States are numbered by distance from the start.
#[derive(Default)]
pub(crate) struct BreadthFirst {
    /// A state that is not expanded has no edges.
    pub graph: Graph,
    /// How many states have their edges.
    pub expanded: usize,
    /// The state from which each state was discovered, and by which of its edges.
    parents: Vec<(u32, u32)>,
    /// The states that were passed over for a channel that is too full, in rising order.
    overfull: Vec<u32>,
}

impl std::ops::Deref for BreadthFirst {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

impl BreadthFirst {
    /// Expands states until the `goal` is reached or none is left.
    pub fn search<S: Space>(
        space: &mut S,
        goal: Goal,
    ) -> Result<(Self, Findings<S::Move>), Failure> {
        Self::run(space, goal, true)
    }

    /// The same, but without `keeps_edges` the graph stays empty.
    pub fn run<S: Space>(
        space: &mut S,
        goal: Goal,
        keeps_edges: bool,
    ) -> Result<(Self, Findings<S::Move>), Failure> {
        Self::watched(space, goal, keeps_edges, &mut |_| Ok(()))
    }

    /// The same, where `watch` is shown each [`Milestone`], and may stop the search as a limit does.
    pub fn watched<S: Space>(
        space: &mut S,
        goal: Goal,
        keeps_edges: bool,
        watch: &mut dyn FnMut(Milestone) -> Result<(), Limit>,
    ) -> Result<(Self, Findings<S::Move>), Failure> {
        let (graph, overfull) = Default::default();
        let mut tree = Self { graph, expanded: 0, parents: vec![(0, 0)], overfull };
        let (mut findings, mut unbroken, mut edges) =
            (Findings::default(), goal.wanted, Vec::new());
        let (mut depth, mut level_end, mut is_too_deep) = (0, 1, false);
        tree.graph.resize(1);
        while tree.expanded < space.size() && !goal.is_over(goal.wanted ^ unbroken) {
            if tree.expanded == level_end {
                (depth, level_end) = (depth + 1, space.size());
                is_too_deep = goal.bounds.depth.is_some_and(|max| depth > max);
                if is_too_deep {
                    break;
                }
            }
            let state = tree.expanded as u32;
            if state % BETWEEN_MILESTONES == BETWEEN_MILESTONES - 1 {
                let (states, longest_channel) = (space.size() as u64, space.longest_channel(state));
                findings.limit =
                    watch(Milestone { states, longest_channel, broken: goal.wanted ^ unbroken })
                        .err();
                if findings.limit.is_some() {
                    break;
                }
            }
            let is_overfull =
                goal.bounds.in_flight.is_some_and(|max| space.longest_channel(state) as u64 > max);
            let at_end = match if is_overfull { Ok(false) } else { space.expand(state, &mut edges) }
            {
                Ok(at_end) => at_end,
                Err(stop) => {
                    findings.limit = Some(Failure::sift(stop, depth as usize + 1)?);
                    break;
                }
            };
            findings.ends |= at_end;
            tree.overfull.extend(is_overfull.then_some(state));
            tree.expanded += 1;
            tree.graph.resize(if keeps_edges { space.size() } else { 0 });
            for (index, edge) in (0..).zip(edges.drain(..)) {
                if edge.to as usize == tree.parents.len() {
                    tree.parents.push((state, index));
                }
                if keeps_edges {
                    tree.graph.push(state, edge);
                }
            }
            let seen = space.judge(state, at_end, unbroken & !goal.lasting);
            findings.seen |= seen;
            for property in members(seen.flagged) {
                let moves = space.route(&tree.path_to(state));
                findings.witnesses.push(Witness::new(property, moves, true));
                unbroken ^= 1 << property;
            }
        }
        let states = if is_too_deep { tree.expanded } else { space.size() } as u64;
        let is_bounded = is_too_deep || !tree.overfull.is_empty();
        Ok((tree, Findings { states, is_bounded, boundary: space.boundary(), ..findings }))
    }

    /// Whether the search did not follow every move from a state, for a bound or for a limit.
    pub fn meets_bound(&self, space: &impl Space, state: u32) -> bool {
        state as usize >= self.expanded
            || self.overfull.binary_search(&state).is_ok()
            || space.is_beyond(state)
    }

    /// How many states have been discovered.
    pub fn discovered(&self) -> u32 {
        self.parents.len() as u32
    }

    /// Keeps the edges of the first `max` states alone.
    pub fn truncate(&mut self, max: usize) {
        self.expanded = self.expanded.min(max);
        self.parents.truncate(self.parents.partition_point(|&(parent, _)| (parent as usize) < max));
        self.graph.resize(self.expanded);
        self.graph.resize(self.parents.len());
    }

    /// A shortest path from the start: each state, and the index of the edge taken from it.
    pub fn path_to(&self, mut state: u32) -> Vec<(u32, usize)> {
        let mut path = Vec::new();
        while state != 0 {
            let (parent, edge) = self.parents[state as usize];
            path.push((parent, edge as usize));
            state = parent;
        }
        path.reverse();
        path
    }

    /// For each state, the fewest moves to one in which nothing but a fault can happen, if there is a way.
    pub fn distances_to_ends(&self) -> Vec<Option<u32>> {
        let (mut distances, mut sources) = (vec![None; self.size()], vec![Vec::new(); self.size()]);
        let mut queue = VecDeque::new();
        for state in 0..self.expanded as u32 {
            self.edges(state).iter().for_each(|edge| sources[edge.to as usize].push(state));
            if self.edges(state).iter().all(|edge| edge.weight == Label::Fault) {
                queue.push_back((state, 0));
            }
        }
        while let Some((state, distance)) = queue.pop_front() {
            distances[state as usize].get_or_insert(distance);
            queue.extend(sources[state as usize].drain(..).map(|source| (source, distance + 1)));
        }
        distances
    }

    /// A run that a scheduler can keep from ever ending: a shortest path into an end component,
    /// and then a shortest loop within it. Returns the path, and the length of its stem.
    pub fn lasso(&self) -> Option<(Vec<(u32, usize)>, usize)> {
        let component = self.end_components();
        let entry = component.iter().position(Option::is_some)? as u32;
        Some(self.lasso_at(entry, |state| self.staying(state, &component).collect()))
    }

    /// A shortest path to `entry`, and then a shortest loop by the `allowed` edges of each state,
    /// which must have one. Returns the path, and the length of its stem.
    pub(super) fn lasso_at(
        &self,
        entry: u32,
        allowed: impl Fn(u32) -> Vec<(usize, Edge)>,
    ) -> (Vec<(u32, usize)>, usize) {
        let (mut reached_by, mut queue) = (HashMap::new(), VecDeque::from([entry]));
        while !reached_by.contains_key(&entry) {
            let state = queue.pop_front().expect("a component is strongly connected");
            for (index, edge) in allowed(state) {
                if let Entry::Vacant(slot) = reached_by.entry(edge.to) {
                    slot.insert((state, index));
                    queue.push_back(edge.to);
                }
            }
        }
        let back = |&(state, _): &(u32, usize)| (state != entry).then(|| reached_by[&state]);
        let mut cycle: Vec<_> = std::iter::successors(Some(reached_by[&entry]), back).collect();
        cycle.reverse();
        let stem = self.path_to(entry);
        ([stem.as_slice(), &cycle].concat(), stem.len())
    }
}
