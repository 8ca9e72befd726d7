//! The space of zones, in which one that another covers is left out. It is for a breadth-first search.

use super::super::access::Access;
use super::super::reduced::{Batch, Expander, Image, Learner, Learning, Scratch};
use super::super::walk::Act;
use super::matrix::{Matrix, NONE, Packed};
use super::schedule::{Pace, Schedule};
use super::timeline::{Deadline, Timeline, Window};
use super::transition::{Stage, Transitions, Zone};
use crate::network::{Move, TimedMove};
use crate::protocol::{Mask, Observation};
use crate::system::{Edge, Label, Space, Stop};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

/// The most nodes that have a now of their own.
const MAX_NOWS: usize = 16;

/// One zone that the search has kept.
struct Node {
    /// Its place in [`Zones::largest`].
    key: u32,
    /// The zone from which it was first reached, by which edge, and by which move.
    parent: u32,
    edge: u32,
    step: Move,
    /// Which of the zones that the move leads to it is.
    variant: u16,
    /// The most pips for which the deadline's clock can have run, if it is running.
    stretch: Option<u64>,
    /// A later zone that covers it.
    cover: Option<u32>,
    /// Its readings in local time, for as long as they are needed.
    local: Option<Packed>,
}

/// A successor that has no number yet.
struct Found {
    words: Vec<u32>,
    windows: Vec<Window>,
    local: Packed,
    global: Packed,
    stretch: Option<u64>,
    readings: f64,
}

/// A move, which of its zones is meant, and that zone or the number of one that covers it.
type Successor = (Move, u16, Result<u32, Box<Found>>);

/// The zones so far.
#[derive(Default)]
struct Kept {
    nodes: Vec<Node>,
    windows: IndexSet<Box<[Window]>, FxBuildHasher>,
    /// For each state without clocks and each list of windows, the zones that no other covers.
    largest: IndexMap<(u32, u32), Vec<(u32, Packed)>, FxBuildHasher>,
}

/// What becomes of a zone when a later one of the same state is found.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Covering {
    /// It is still expanded, so that no state is reached later than it could be.
    KeepsDepth,
    /// It is not expanded if the later one covers it.
    Drops,
    /// The two become their convex hull, the least zone that covers both. That may have readings
    /// which no run has, so no run can be made from such zones.
    Merges,
}

pub(crate) struct Zones<'a> {
    learner: Learner<'a>,
    timeline: Timeline,
    nows: usize,
    covering: Covering,
    kept: Kept,
    batch: Batch<(Vec<Successor>, bool)>,
    /// About how many states integer clocks would take.
    readings: f64,
}

impl<'a> Zones<'a> {
    pub fn new(learner: Learner<'a>, deadline: Option<Deadline>, covering: Covering) -> Self {
        let timeline = Timeline::new(&learner.layout, learner.scenario, deadline);
        let is_local = deadline.is_none() && !timeline.is_unit && learner.layout.n <= MAX_NOWS;
        let nows = if is_local && covering != Covering::Merges { learner.layout.n } else { 1 };
        let (kept, batch) = Default::default();
        Self { learner, timeline, nows, covering, kept, batch, readings: 0.0 }
    }

    /// Whether every path that a search takes is as short as can be.
    pub fn is_shortest(&self) -> bool {
        self.kept.nodes.iter().all(|node| node.cover.is_none())
    }

    /// About how many states integer clocks would take for the same runs.
    pub fn readings(&self) -> f64 {
        let classes = self.learner.classes().0.into_iter();
        classes
            .flat_map(|class| 1..=class.len())
            .fold(self.readings, |count, factor| count * factor as f64)
    }

    /// The zones that no other covers.
    pub fn uncovered(&self) -> Vec<u32> {
        (0..self.size() as u32)
            .filter(|&zone| self.kept.nodes[zone as usize].cover.is_none())
            .collect()
    }

    /// The most pips for which the deadline can have run in a zone, if it is running there.
    pub fn stretch(&self, zone: u32) -> Option<u64> {
        self.kept.nodes[zone as usize].stretch
    }

    /// Whether there is a deadline, and its condition is false in a zone.
    pub fn is_condition_false(&self, zone: u32) -> bool {
        let Learner { knowledge, layout, .. } = &self.learner;
        let holds = |property| knowledge.tables.holds(property, layout.n, self.words(zone)).0;
        self.timeline.deadline.is_some_and(|deadline| !holds(deadline.property))
    }

    fn words(&self, zone: u32) -> &[u32] {
        self.learner.store.get(self.kept.key(zone).0)
    }

    fn transitions<'s>(&'s mut self, scratch: &'s mut Scratch) -> Transitions<'s> {
        let Learner { layout, knowledge, .. } = &mut self.learner;
        let expander = Expander { layout, knowledge: Access::Exclusive(knowledge), scratch };
        Transitions { expander, timeline: &self.timeline, nows: self.nows }
    }

    /// The first zone, its real readings, and how it came about.
    fn first(&mut self, scratch: &mut Scratch) -> Result<(Zone, Matrix, Stage), Stop> {
        let Learner { knowledge, start, starts, .. } = &self.learner;
        let (clocks, start) =
            (self.timeline.first(&knowledge.tables, start, starts), start.clone());
        let mut first = None;
        let visit =
            &mut |_, zone, global, stage: &Stage| first = Some((zone, global, stage.clone()));
        self.transitions(scratch).start(&start, clocks, visit)?;
        Ok(first.expect("at the start every node has the same now"))
    }

    /// The number of a zone, or of one that covers it.
    fn insert(
        &mut self,
        mut found: Found,
        (parent, edge): (u32, u32),
        (step, variant): (Move, u16),
    ) -> u32 {
        let Kept { nodes, windows, largest } = &mut self.kept;
        let key = (
            self.learner.keep(&found.words),
            windows.insert_full(found.windows[..].into()).0 as u32,
        );
        let entry = largest.entry(key);
        let (key, new) = (entry.index() as u32, nodes.len() as u32);
        let known = entry.or_default();
        if let Some(&(larger, _)) =
            known.iter().find(|(_, zone)| zone.covers(&found.global, &found.windows))
        {
            return larger;
        }
        if self.covering == Covering::Merges
            && let Some((old, _)) = known.pop()
        {
            let (node, mut hull) = (&mut nodes[old as usize], found.local.unpack());
            hull.widen(&node.local.take().expect("a hull is kept").unpack());
            (found.local, found.global) = (hull.pack(), hull.pack_for_covering(&found.windows));
            if self.batch.has_yet_to_take(old) {
                node.local = Some(found.local);
                known.push((old, found.global));
                return old;
            }
            node.cover = Some(new);
        }
        for (smaller, _) in
            known.extract_if(.., |(_, zone)| found.global.covers(zone, &found.windows))
        {
            if self.covering != Covering::KeepsDepth {
                (nodes[smaller as usize].cover, nodes[smaller as usize].local) = (Some(new), None);
            }
        }
        known.reserve_exact(1);
        known.push((new, found.global));
        self.readings += found.readings;
        let (stretch, local) = (found.stretch, Some(found.local));
        nodes.push(Node { key, parent, edge, step, variant, stretch, cover: None, local });
        new
    }

    /// A real run to an `image` of a zone, at some `pace`. With a `stretch`, it goes on until the deadline's clock
    /// has run for so long.
    pub fn realise(
        &mut self,
        zone: u32,
        (stretch, pace): (Option<u64>, Pace),
        image: Image,
    ) -> Option<Vec<TimedMove>> {
        let parent = |&zone: &u32| (zone > 0).then(|| self.kept.nodes[zone as usize].parent);
        let path = Vec::from_iter(std::iter::successors(Some(zone), parent));
        let mut scratch = self.learner.scratch();
        let (mut current, _, first) = self.first(&mut scratch).ok()?;
        let (mut schedule, mut acts) = (Schedule::new(self.nows, &first), Vec::new());
        for &next in path.iter().rev().skip(1) {
            let Node { step, variant, .. } = self.kept.nodes[next as usize];
            let (mut count, mut taken) = (0.., None);
            acts.push(Act::of(
                &self.learner.knowledge.tables,
                &self.learner.layout,
                &current.words,
                step,
            ));
            let visit = &mut |_, zone, _, stage: &Stage| {
                taken =
                    taken.take().or((count.next() == Some(variant)).then(|| (zone, stage.clone())))
            };
            self.transitions(&mut scratch).expand(&current, Some(step), visit).ok()?;
            let stage;
            (current, stage) = taken?;
            schedule.push(&stage);
            self.learner.rename(&mut acts, &stage.swaps).for_each(|seats| schedule.swap(seats));
        }
        let pips = schedule.solve(stretch, pace)?;
        acts.extend(stretch.map(|_| Act::WAIT));
        acts.iter_mut().zip(pips).for_each(|(act, pip)| act.pip = pip);
        acts.sort_by_key(|act| act.pip);
        self.learner.finish(acts, &current.words, image)
    }
}

impl Found {
    fn of(
        Zone { words, windows, local }: Zone,
        global: &Matrix,
        packed: Packed,
        is_running: bool,
    ) -> Self {
        let stretch = Some(global.get(0, windows.len())).filter(|_| is_running);
        let stretch = stretch.map(|pips| if pips == NONE { u64::MAX } else { pips as u64 });
        Self {
            words,
            readings: global.readings(&windows),
            windows,
            local: local.pack(),
            global: packed,
            stretch,
        }
    }
}

impl Kept {
    fn key(&self, zone: u32) -> (u32, u32) {
        *self.largest.get_index(self.nodes[zone as usize].key as usize).expect("it was kept").0
    }

    /// The successors of a zone that has not been covered, and whether it is an end.
    fn successors(
        &self,
        store: &super::super::store::Store,
        transitions: &mut Transitions,
        zone: u32,
    ) -> Result<(Vec<Successor>, bool), Stop> {
        let Some(local) = &self.nodes[zone as usize].local else { return Ok((Vec::new(), false)) };
        let (state, windows) = self.key(zone);
        let (words, windows) = (store.get(state).to_vec(), self.windows[windows as usize].to_vec());
        let mut all = Vec::<Successor>::new();
        let visit = &mut |step, next: Zone, global: Matrix, stage: &Stage| {
            let variant = all.last().filter(|last| last.0 == step).map_or(0, |last| last.1 + 1);
            let packed = global.pack_for_covering(&next.windows);
            let state = store.find(&next.words, store.sum(&next.words));
            let key =
                state.zip(self.windows.get_index_of(&next.windows[..]).map(|number| number as u32));
            let mut known = key.and_then(|key| self.largest.get(&key)).into_iter().flatten();
            let cover = known
                .find(|(_, zone)| zone.covers(&packed, &next.windows))
                .map(|&(cover, _)| cover);
            all.push((
                step,
                variant,
                cover.ok_or_else(|| Found::of(next, &global, packed, stage.has_deadline).into()),
            ));
        };
        let at_end =
            transitions.expand(&Zone { words, windows, local: local.unpack() }, None, visit)?;
        Ok((all, at_end))
    }
}

impl<'a> Learning<'a> for Zones<'a> {
    fn learner(&mut self) -> &mut Learner<'a> {
        &mut self.learner
    }

    fn begin(&mut self) -> Result<(), Stop> {
        self.learner.begin();
        (self.kept, self.batch, self.readings) = Default::default();
        let mut scratch = self.learner.scratch();
        let (zone, global, stage) = self.first(&mut scratch)?;
        let packed = global.pack_for_covering(&zone.windows);
        self.insert(Found::of(zone, &global, packed, stage.has_deadline), (0, 0), (Move::Wait, 0));
        Ok(())
    }
}

impl Space for Zones<'_> {
    /// A path is given as the one zone at its end: see [`Self::realise`].
    type Move = u32;

    fn size(&self) -> usize {
        self.kept.nodes.len()
    }

    /// Zones must be expanded in the order of their numbers, though some may be passed over.
    fn expand(&mut self, zone: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        if let Some(to) = self.kept.nodes[zone as usize].cover {
            edges.push(Edge { to, opens: true, weight: Label::Plain });
            return Ok(false);
        }
        let Self { learner, timeline, nows, kept, batch, .. } = self;
        let (successors, at_end) =
            batch.take(learner, (zone, kept.nodes.len()), |expander, store, zone| {
                kept.successors(store, &mut Transitions { expander, timeline, nows: *nows }, zone)
            })?;
        self.kept.nodes[zone as usize].local.take_if(|_| self.covering != Covering::Merges);
        for (edge, (step, variant, found)) in (0..).zip(successors) {
            let to =
                found.unwrap_or_else(|found| self.insert(*found, (zone, edge), (step, variant)));
            edges.push(Edge::of(step, to));
        }
        self.learner.layout.meter.allows(self.size())?;
        Ok(at_end)
    }

    fn judge(&self, zone: u32, at_end: bool, wanted: Mask) -> Observation {
        let mut seen = self.learner.judge(self.words(zone), at_end).only(wanted);
        if let Some(Deadline { property, limit }) = self.timeline.deadline {
            seen.flagged &=
                !(Mask::from(self.stretch(zone).is_none_or(|pips| pips <= limit)) << property);
        }
        seen
    }

    fn is_beyond(&self, zone: u32) -> bool {
        self.learner.is_beyond(self.words(zone))
    }

    fn longest_channel(&self, zone: u32) -> usize {
        self.learner.knowledge.tables.longest(self.learner.layout.channels(self.words(zone)))
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<u32> {
        let Some(&(parent, edge)) = path.last() else { return vec![0] };
        let is_earlier = |node: &Node| (node.parent, node.edge as usize) < (parent, edge);
        vec![1 + self.kept.nodes[1..].partition_point(is_earlier) as u32]
    }

    fn boundary(&self) -> Option<String> {
        self.learner.boundary.clone()
    }
}
