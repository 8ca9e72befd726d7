//! The plain way to keep clocks: a state has what is left of each window, just after its move.

use super::super::{Options, PackedActors};
use super::timeline::{Clock, Deadline, Timeline, Window};
use crate::meter::Limit;
use crate::network::{Move, Scenario, TimedMove};
use crate::protocol::{Mask, Observation};
use crate::system::{Edge, Space, Stop};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A move with this many pips to happen at stops the search for want of memory.
const MAX_WAITS: u64 = 1 << 20;

pub(crate) struct IntegerClocks<'a> {
    untimed: &'a mut PackedActors,
    timeline: Timeline,
    windows: IndexSet<Box<[Window]>, FxBuildHasher>,
    /// Each is a state without clocks, and the number of its windows.
    states: IndexSet<(u32, u32), FxBuildHasher>,
}

impl<'a> IntegerClocks<'a> {
    pub fn start(
        untimed: &'a mut PackedActors,
        scenario: &Scenario,
        options: Options,
        deadline: Option<Deadline>,
    ) -> Result<Self, Stop> {
        untimed.start(scenario, options)?;
        let timeline = Timeline::new(untimed.layout(), scenario, deadline);
        let clocks = timeline.first(&untimed.tables, untimed.words(0), untimed.starts());
        let windows =
            IndexSet::from_iter([clocks.iter().map(|clock| clock.source.window(&[])).collect()]);
        Ok(Self { untimed, timeline, windows, states: IndexSet::from_iter([(0, 0)]) })
    }

    /// A state's clocks, their windows, and the longest wait that those allow.
    fn clocks(&self, state: u32) -> (Vec<Clock>, &[Window], u64) {
        let ((from, windows), mut clocks) = (self.states[state as usize], Vec::new());
        let (tables, words, windows) =
            (&self.untimed.tables, self.untimed.words(from), &self.windows[windows as usize]);
        self.timeline.list(tables, words, windows.len(), &mut clocks);
        let longest = self.timeline.longest_wait(tables, words, &clocks, windows);
        (clocks, windows, longest)
    }

    /// The wait after which a state misses the deadline, if it can wait so long.
    pub fn wait_to_miss(&self, state: u32) -> Option<u64> {
        let (clocks, windows, longest) = self.clocks(state);
        Some(windows[self.timeline.running_deadline(&clocks)?].first)
            .filter(|&left| left <= longest)
    }

    /// Shows `visit` each move from a state, with the state without clocks and the windows that it
    /// leads to. No handler is called for a move that is not due.
    fn each_transition(
        &mut self,
        state: u32,
        mut visit: impl FnMut(&mut Self, TimedMove, (u32, Box<[Window]>)) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (from, (clocks, windows, longest)) =
            (self.states[state as usize].0, self.clocks(state));
        // Past the last change to any window, a longer wait leads nowhere new.
        let longest = longest.min(windows.iter().map(|window| window.extent()).max().unwrap_or(0));
        let (windows, mut steps, mut done) =
            (windows.to_vec(), self.untimed.moves(from).to_vec(), 0);
        while let Some(&step) = steps.get(done) {
            done += 1;
            let guard =
                self.timeline.guard(&self.untimed.tables, self.untimed.words(from), &clocks, step);
            let Some(waits) = Timeline::waits(&guard, &windows, longest) else { continue };
            if waits.end() - waits.start() >= MAX_WAITS {
                return Err(Limit::Memory.into());
            }
            self.untimed.aborts(from, step, &mut steps)?;
            let ((to, effect), mut next) = (self.untimed.step(from, step)?, clocks.clone());
            let states = (self.untimed.words(from), self.untimed.words(to));
            self.timeline.advance(&self.untimed.tables, states, (step, effect), &mut next);
            for wait in waits {
                let waited = Vec::from_iter(windows.iter().map(|window| window.after(wait)));
                let windows = next.iter().map(|clock| clock.source.window(&waited)).collect();
                visit(self, TimedMove { wait, step }, (to, windows))?;
            }
        }
        Ok(())
    }
}

impl Space for IntegerClocks<'_> {
    type Move = TimedMove;

    fn size(&self) -> usize {
        self.states.len()
    }

    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        self.each_transition(state, |this, TimedMove { step, .. }, (to, windows)| {
            let windows = this.windows.insert_full(windows).0 as u32;
            edges.push(Edge::of(step, this.states.insert_full((to, windows)).0 as u32));
            Ok(this.untimed.layout().meter.allows(this.size())?)
        })?;
        Ok(self.untimed.is_end(self.states[state as usize].0))
    }

    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation {
        let mut seen = self.untimed.judge(self.states[state as usize].0, at_end, wanted);
        if let Some(deadline) =
            self.timeline.deadline.filter(|_| self.wait_to_miss(state).is_none())
        {
            seen.flagged &= !(1 << deadline.property);
        }
        seen
    }

    fn is_beyond(&self, state: u32) -> bool {
        self.untimed.is_beyond(self.states[state as usize].0)
    }

    fn longest_channel(&self, state: u32) -> usize {
        self.untimed.longest_channel(self.states[state as usize].0)
    }

    /// A path to a state that can miss the deadline goes on until it has.
    fn is_disturbance(step: &TimedMove) -> bool {
        step.step.is_disturbance()
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<TimedMove> {
        let (mut moves, mut last) = (Vec::new(), 0);
        for &(state, edge) in path {
            let mut count = 0..;
            let take = |this: &mut Self, step, (to, windows): (u32, Box<[Window]>)| {
                if count.next() == Some(edge) {
                    let windows = this.windows.get_index_of(&windows).map(|number| number as u32);
                    last = windows
                        .and_then(|windows| this.states.get_index_of(&(to, windows)))
                        .unwrap_or(0);
                    moves.push(step);
                }
                Ok(())
            };
            self.each_transition(state, take).ok();
        }
        let wait = self.wait_to_miss(last as u32).filter(|&wait| wait > 0);
        moves.extend(wait.map(|wait| TimedMove { wait, step: Move::Wait }));
        moves
    }

    fn boundary(&self) -> Option<String> {
        self.untimed.boundary()
    }
}
