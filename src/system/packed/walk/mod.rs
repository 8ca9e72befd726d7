//! Single runs of the packed system, without any reduction: those that a reduced search stands for,
//! and random ones.

mod acts;
mod random;
mod shorten;

pub(crate) use acts::Act;
pub(crate) use random::Odds;

use super::Reduction;
use super::access::Access;
use super::enabled::EnabledMoves;
use super::step::{Layout, Stepper};
use super::tables::Tables;
use super::timed::{Clock, Deadline, Source, Timeline, Window};
use crate::meter::Meter;
use crate::network::timing::FOR_EVER;
use crate::network::{Budget, Environment, Move, Scenario, TimedMove};
use crate::protocol::{Claim, Identity, Mask, Observation, Role};
use crate::system::Stop;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

/// Where a run has come to.
#[derive(Clone, Default)]
pub(crate) struct Moment {
    pub(super) words: Vec<u32>,
    clocks: Vec<Clock>,
    /// What is left of each clock's window.
    windows: Vec<Window>,
    /// For each clock, the pip at which a random run has decided that it falls due.
    due: Vec<Option<u64>>,
    /// The pips since the start, or without clocks the steps.
    pub now: u64,
    /// The longest timer or delay so far, in pips.
    pub longest_window: u64,
}

impl Moment {
    /// The number of a node's state.
    pub fn local(&self, node: u32) -> u32 {
        self.words[node as usize]
    }

    /// Equal for two moments from which the same runs can follow.
    pub fn fingerprint(&self) -> u64 {
        let parts = (&self.words, &self.windows);
        std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(parts)
    }
}

/// Makes runs of one arrangement.
pub(crate) struct Walk {
    layout: Layout,
    timeline: Option<Timeline>,
    enabled: EnabledMoves,
    largest: Identity,
    first: Moment,
    /// The words of the state before the last move.
    before: Vec<u32>,
}

impl Walk {
    /// Every later call must be given the same `tables`.
    pub fn new(
        tables: &mut Tables,
        scenario: &Scenario,
        deadline: Option<Deadline>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let layout = Layout::new(scenario, scenario.wiring(tables.actors.topology), meter);
        let (mut first, mut starts) =
            (Moment { words: vec![0; layout.width()], ..Moment::default() }, Vec::new());
        let mut stepper =
            Stepper { layout: &layout, tables: Access::Exclusive(tables), draft: &mut first.words };
        let largest = stepper.start(scenario, &mut starts)?;
        let timeline = scenario.has_clocks().then(|| Timeline::new(&layout, scenario, deadline));
        if let Some(timeline) = &timeline {
            first.clocks = timeline.first(tables, &first.words, &starts);
            Self::wind(timeline, &mut first);
        }
        let mut enabled = EnabledMoves::new(tables, layout.wiring);
        enabled.configure(scenario, Reduction::None, false);
        Ok(Self { layout, timeline, enabled, largest, first, before: Vec::new() })
    }

    pub fn start(&self) -> Moment {
        self.first.clone()
    }

    /// Gives each clock the window and the due pip that its source has.
    fn wind(timeline: &Timeline, moment: &mut Moment) {
        let Moment { clocks, windows, due, longest_window, .. } = moment;
        let kept =
            |clock: &Clock| if let Source::Kept(kept) = clock.source { due[kept] } else { None };
        *due = clocks.iter().map(kept).collect();
        *windows = clocks.iter().map(|clock| clock.source.window(windows)).collect();
        for (index, clock) in clocks.iter_mut().enumerate() {
            clock.source = Source::Kept(index);
            if timeline.node_of(clock).is_some() {
                *longest_window = windows[index].extent().max(*longest_window);
            }
        }
    }

    /// The longest wait before the next move.
    fn longest_wait(&self, tables: &Tables, Moment { words, clocks, windows, .. }: &Moment) -> u64 {
        self.timeline
            .as_ref()
            .map_or(0, |timeline| timeline.longest_wait(tables, words, clocks, windows))
    }

    /// The waits of up to `longest` pips after which a move can happen, and the clock that it waits for.
    fn waits(
        &self,
        tables: &Tables,
        moment: &Moment,
        step: Move,
        longest: u64,
    ) -> Option<(RangeInclusive<u64>, Option<usize>)> {
        let Some(timeline) = &self.timeline else { return Some((0..=0, None)) };
        let guard = timeline.guard(tables, &moment.words, &moment.clocks, step);
        Some((Timeline::waits(&guard, &moment.windows, longest)?, guard.ready))
    }

    /// Makes a move, unless it cannot be made.
    pub fn make(
        &mut self,
        tables: &mut Tables,
        moment: &mut Moment,
        timed: TimedMove,
    ) -> Option<()> {
        let TimedMove { wait, step } = timed;
        self.enabled.list(tables, &moment.words);
        let mut listed = std::mem::take(&mut self.enabled.moves);
        if let Move::Abort { node, input, .. } = step
            && listed.contains(&Move::Handle { node, input })
        {
            let tables = Access::Exclusive(&mut *tables);
            let mut stepper = Stepper { layout: &self.layout, tables, draft: &mut moment.words };
            stepper.aborts(Move::Handle { node, input }, &mut listed).ok()?;
        }
        let is_listed = step == Move::Wait || listed.contains(&step);
        self.enabled.moves = listed;
        let longest = is_listed.then(|| self.longest_wait(tables, moment))?;
        self.waits(tables, moment, step, longest).filter(|(waits, _)| waits.contains(&wait))?;
        self.apply(tables, moment, timed).ok()
    }

    /// Makes a move that is known to be possible.
    pub fn apply(
        &mut self,
        tables: &mut Tables,
        moment: &mut Moment,
        timed: TimedMove,
    ) -> Result<(), Stop> {
        let TimedMove { wait, step } = timed;
        self.before.clone_from(&moment.words);
        let mut stepper = Stepper {
            layout: &self.layout,
            tables: Access::Exclusive(tables),
            draft: &mut moment.words,
        };
        let effect = stepper.apply(step)?;
        let Some(timeline) = &self.timeline else {
            moment.now += 1;
            return Ok(());
        };
        moment.now += wait;
        moment.windows.iter_mut().for_each(|window| *window = window.after(wait));
        timeline.advance(tables, (&self.before, &moment.words), (step, effect), &mut moment.clocks);
        Self::wind(timeline, moment);
        Ok(())
    }

    /// The moment after some moves from the start, unless one of them cannot be made.
    pub fn after(&mut self, tables: &mut Tables, moves: &[TimedMove]) -> Option<Moment> {
        let mut moment = self.start();
        moves.iter().try_for_each(|&step| self.make(tables, &mut moment, step))?;
        Some(moment)
    }

    /// Takes away the faults that are left.
    pub fn stop_faults(&self, tables: &mut Tables, moment: &mut Moment) {
        let calm =
            Environment { budget: Budget::default(), ..tables.environment(&moment.words).clone() };
        moment.words[self.layout.width() - 1] = tables.environments.insert_full(calm).0 as u32;
    }

    /// What a moment shows of the `wanted` properties. A deadline is flagged if its condition is false.
    pub fn judge(
        &self,
        tables: &Tables,
        claims: &[Claim],
        moment: &Moment,
        at_end: bool,
        wanted: Mask,
    ) -> Observation {
        let holds = |property| tables.holds(property, self.layout.n, &moment.words);
        tables
            .census(&moment.words[..self.layout.n], self.largest)
            .observe(claims, at_end, wanted, holds)
    }

    /// Whether nothing but a fault can happen, and no boundary is the reason.
    pub fn is_end(&mut self, tables: &Tables, moment: &Moment) -> bool {
        self.enabled.list(tables, &moment.words)
            && !moment.words[..self.layout.n].iter().any(|&local| tables.is_beyond(local))
    }

    /// The first seat with a live leader.
    pub fn leader(&self, tables: &Tables, moment: &Moment) -> Option<usize> {
        let mut nodes = moment.words[..self.layout.n].iter().map(|&local| tables.brief(local));
        nodes.position(|node| {
            node.role == Role::Leader && node.life.is_up() && node.service.is_none()
        })
    }

    /// Takes in the boundary that a node lies beyond, if one does and that is the least so far.
    pub fn note_boundary(&self, tables: &Tables, moment: &Moment, least: &mut Option<String>) {
        moment.words[..self.layout.n].iter().for_each(|&local| tables.note_boundary(local, least));
    }

    /// The pips after which the deadline is missed, if it is running.
    pub fn time_left(&self, moment: &Moment) -> Option<u64> {
        Some(moment.windows[self.timeline.as_ref()?.running_deadline(&moment.clocks)?].first)
    }

    /// Whether nothing need ever happen again, so that any time may pass.
    pub fn can_idle(&self, tables: &Tables, moment: &Moment) -> bool {
        self.longest_wait(tables, moment) == FOR_EVER
    }
}
