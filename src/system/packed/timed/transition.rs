//! What a move does to a zone.
//!
//! Zones are kept in **local time** (Bengtsson and others, 1998): each node has a "now" of its own,
//! and a move of one node lets no time pass at the others. Moves of different nodes then commute, so
//! that all their orders lead to one zone. The readings that can really occur are those in which all
//! nows are equal, and only those are compared and judged (Govind and others, 2019).
//!
//! Sorting the steps of such a run by their times gives a real run, because:
//! - a message is never sent to a node whose now is already past its last pip;
//! - a fault, an input, a heal and the passing of the boundary are moves of all nodes together.
//!
//! Where the order of different nodes' moves matters in itself, all nodes share one now: for a
//! deadline, and under the unit schedule.

use super::super::channels::Edit;
use super::super::reduced::Expander;
use super::super::tables::Tables;
use super::matrix::{Matrix, NONE};
use super::timeline::{Clock, Guard, Source, Timeline, Window};
use crate::network::{Input, Life, Link, Move};
use crate::system::Stop;

/// What one move asks of the clocks and does to them.
#[derive(Clone, Default)]
pub(super) struct Stage {
    /// The now that moves, unless all do.
    pub mover: Option<usize>,
    pub guard: Guard,
    /// The now of each node that is sent a message, and the last pip of that message.
    pub receivers: Vec<(usize, i64)>,
    /// The swaps of seats that follow it. All below is in the seats after those.
    pub swaps: Vec<usize>,
    pub sources: Vec<Source>,
    /// Each now, with a clock whose last pip it may not pass.
    pub limits: Vec<(usize, usize)>,
    /// A bit for each now that may not advance at all.
    pub stands: u64,
    /// Whether the last clock is that of a running deadline.
    pub has_deadline: bool,
}

/// A state with clocks.
#[derive(Clone)]
pub(super) struct Zone {
    pub words: Vec<u32>,
    pub windows: Vec<Window>,
    pub local: Matrix,
}

/// Shown a move, the zone that it leads to, that zone's real readings, and how it came about.
pub(super) type Visit<'a> = dyn FnMut(Move, Zone, Matrix, &Stage) + 'a;

pub(super) struct Transitions<'a> {
    pub expander: Expander<'a>,
    pub timeline: &'a Timeline,
    /// How many nows there are: one, or one for each node.
    pub nows: usize,
}

impl Transitions<'_> {
    fn tables(&self) -> &Tables {
        &self.expander.knowledge.tables
    }

    /// Shows `visit` the first zone, given the first state and its clocks.
    pub fn start(
        &mut self,
        words: &[u32],
        clocks: Vec<Clock>,
        visit: &mut Visit,
    ) -> Result<(), Stop> {
        self.expander.scratch.draft.copy_from_slice(words);
        self.settle(Move::Wait, (&Matrix::zero(self.nows), &[]), clocks, Stage::default(), visit)
    }

    /// Shows `visit` the successors of a zone, by every move or by one `only`. Tells whether nothing
    /// but a fault can happen there. No handler is called for a move that is not due.
    pub fn expand(
        &mut self,
        zone: &Zone,
        only: Option<Move>,
        visit: &mut Visit,
    ) -> Result<bool, Stop> {
        let (Zone { words, windows, local }, mut clocks) = (zone, Vec::new());
        self.timeline.list(self.tables(), words, windows.len(), &mut clocks);
        let Expander { knowledge, scratch, .. } = &mut self.expander;
        let is_still = only.is_none() && scratch.enabled.list(&knowledge.tables, words);
        let mut moves = only.map_or_else(|| scratch.enabled.moves.clone(), |step| vec![step]);
        let can_abort = only.is_none() && knowledge.tables.environment(words).budget.can_abort();
        let Some(global) = local.synchronised(self.nows) else { return Ok(false) };
        let (mut together, mut done) = (None, 0);
        while let Some(&step) = moves.get(done) {
            done += 1;
            let guard = self.timeline.guard(self.tables(), words, &clocks, step);
            let node = step.input().map(|(node, _)| node as usize % self.nows);
            let bounds = |now: usize, first: usize| {
                let ready =
                    guard.ready.map(|clock| (first + clock, now, -(windows[clock].first as i64)));
                let early = guard.early.iter().filter(|&&clock| windows[clock].bound() < NONE);
                ready.into_iter().chain(
                    early.map(move |&clock| (now, first + clock, windows[clock].bound() - 1)),
                )
            };
            // The move must be possible at some real reading, which then stays real after it.
            let is_due = match guard.early.is_empty() {
                true => bounds(0, 1).all(|(a, b, bound)| global.allows(a, b, bound)),
                false => {
                    let mut global = global.clone();
                    bounds(0, 1).all(|(a, b, bound)| global.constrain(a, b, bound))
                }
            };
            if !is_due {
                continue;
            } else if matches!(step.input(), Some((_, Input::Timer(_)))) {
                self.expander.give_up_forecasts()?;
            }
            self.expander.scratch.draft.copy_from_slice(words);
            if can_abort {
                self.expander.stepper().aborts(step, &mut moves)?;
            }
            let effect = self.expander.stepper().apply(step)?;
            let is_own = matches!(step, Move::Handle { .. }) && !step.is_optional();
            let mover = node.filter(|_| is_own && !effect.is_some_and(|effect| effect.halts));
            let mut matrix = match mover {
                Some(_) => local,
                None => together.get_or_insert_with(|| {
                    global.select(&Vec::from_iter(
                        vec![0; self.nows].into_iter().chain(1..=windows.len()),
                    ))
                }),
            }
            .clone();
            let (tables, after) = (self.tables(), &self.expander.scratch.draft);
            let sends = effect.map_or(&[][..], |effect| &tables.sends[Tables::sends_of(effect)]);
            let is_awaited = |link: &Link| {
                !self.expander.layout.drops(tables, after, *link)
                    && tables.brief(after[link.node as usize]).life != Life::Paused
            };
            let receivers = sends.iter().map(|send| send.0).filter(is_awaited);
            let receivers = receivers
                .map(|link| (link.node as usize % self.nows, self.timeline.delay(link).bound()));
            let receivers =
                Vec::from_iter(receivers.filter(|&(_, last)| last < NONE && self.nows > 1));
            let now = mover.unwrap_or(0);
            let on_time = receivers.iter().map(|&(receiver, last)| (receiver, now, last));
            if bounds(now, self.nows)
                .chain(on_time)
                .all(|(a, b, bound)| matrix.constrain(a, b, bound))
            {
                let mut next = clocks.clone();
                self.timeline.advance(tables, (words, after), (step, effect), &mut next);
                let stage = Stage { mover, guard, receivers, ..Stage::default() };
                self.settle(step, (&matrix, windows), next, stage, visit)?;
            }
        }
        let is_beyond =
            words[..self.expander.layout.n].iter().any(|&local| self.tables().is_beyond(local));
        Ok(is_still && !is_beyond)
    }

    /// Reduces the state in the draft, which has these `clocks`, and lets time pass in it. `matrix`
    /// and `windows` are of the clocks before the move.
    fn settle(
        &mut self,
        step: Move,
        (matrix, windows): (&Matrix, &[Window]),
        mut clocks: Vec<Clock>,
        mut stage: Stage,
        visit: &mut Visit,
    ) -> Result<(), Stop> {
        self.drop_dead(&mut clocks)?;
        let (nows, now) = (self.nows, stage.mover.unwrap_or(0));
        let variable =
            |clock: &Clock| if let Source::Kept(kept) = clock.source { nows + kept } else { now };
        let mut variables = Vec::from_iter(0..nows);
        if self.expander.knowledge.symmetry.is_some() {
            // Among seats that nothing else tells apart, the ages of their clocks decide.
            let Some(global) = matrix.synchronised(nows) else { return Ok(()) };
            let ties = &mut self.expander.scratch.colouring.ties;
            *ties = vec![0; self.expander.layout.n];
            for (node, clock) in
                clocks.iter().filter_map(|clock| Some((self.timeline.node_of(clock)?, clock)))
            {
                let own = (variable(clock) + 1).saturating_sub(nows);
                ties[node] += (-global.get(own, 0) << 16) + global.get(0, own).min(0xffff);
            }
            self.expander.sort()?;
            stage.swaps.clone_from(&self.expander.scratch.colouring.swaps);
            self.permute(&stage.swaps, &mut variables, &mut clocks);
        }
        variables.extend(clocks.iter().map(variable));
        stage.sources = clocks.iter().map(|clock| clock.source).collect();
        stage.has_deadline = self.timeline.running_deadline(&clocks).is_some();
        let (tables, words) = (self.tables(), self.expander.scratch.draft.clone());
        let limit =
            |(index, clock)| Some((self.timeline.bound_node(tables, &words, clock)? % nows, index));
        stage.limits = clocks.iter().enumerate().filter_map(limit).collect();
        for (node, &local) in words[..self.expander.layout.n].iter().enumerate() {
            stage.stands |= u64::from(Timeline::is_urgent(tables, local)) << (node % nows);
            stage.stands |= if tables.is_beyond(local) { u64::MAX } else { 0 };
        }
        let windows = stage.sources.iter().map(|source| source.window(windows)).collect();
        self.elapse(
            step,
            Zone { words, windows, local: matrix.select(&variables) },
            0,
            stage,
            visit,
        );
        Ok(())
    }

    /// Lets time pass at each now from the `first` on.
    fn elapse(&self, step: Move, mut zone: Zone, first: usize, stage: Stage, visit: &mut Visit) {
        for now in (first..self.nows).filter(|now| stage.stands >> now & 1 == 0) {
            let own = stage.limits.iter().filter(|&&(own, _)| own == now);
            let limits = own.map(|&(_, clock)| (self.nows + clock, zone.windows[clock].bound()));
            // What fell due during a pause is overdue after it, and happens before any time passes.
            if limits.clone().any(|(clock, last)| zone.local.get(now, clock) > last) {
                let stands = Stage { stands: stage.stands | 1 << now, ..stage.clone() };
                self.elapse(step, zone.clone(), now + 1, stands, visit);
                if !limits.clone().all(|(clock, last)| zone.local.constrain(now, clock, last)) {
                    return;
                }
            }
            zone.local.elapse(now, limits);
        }
        if let Some(global) = zone.local.synchronised(self.nows) {
            visit(step, zone, global, &stage);
        }
    }

    /// Takes the dead messages out of the draft, and their clocks with them.
    fn drop_dead(&mut self, clocks: &mut Vec<Clock>) -> Result<(), Stop> {
        if self.expander.knowledge.dead.is_none() {
            return Ok(());
        }
        let (layout, mut forecast) = (self.expander.layout, self.expander.forecast()?);
        for index in (0..clocks.len()).rev() {
            let Clock { place, message, .. } = clocks[index];
            if let Some(link) = layout.link_at(place as usize)
                && (forecast.pop() == Some(true) || self.expander.is_dead(link, message, 0)?)
            {
                let position =
                    clocks[..index].iter().rev().take_while(|ahead| ahead.place == place).count();
                self.expander.stepper().edit(link, Edit::Remove(position as u32))?;
                clocks.remove(index);
            }
        }
        Ok(())
    }

    /// Moves the nows and the clocks as some `swaps` have moved the seats of the draft.
    fn permute(&self, swaps: &[usize], nows: &mut [usize], clocks: &mut Vec<Clock>) {
        let Expander { layout, knowledge, scratch } = &self.expander;
        let Some(symmetry) = knowledge.symmetry.as_ref().filter(|_| !swaps.is_empty()) else {
            return;
        };
        for swap in swaps.iter().map(|&swap| &symmetry.swaps[swap]) {
            if nows.len() > 1 {
                nows.swap(swap.seats.0 as usize, swap.seats.1 as usize);
            }
            for clock in clocks.iter_mut() {
                if let Some(link) = layout.link_at(clock.place as usize) {
                    clock.place = layout.place(swap.link(link)) as u32;
                    clock.message = swap.messages.of(clock.message);
                } else if (clock.place as usize) < layout.n {
                    clock.place = swap.node(clock.place);
                }
            }
        }
        self.timeline.tidy(&knowledge.tables, &scratch.draft, clocks);
    }
}
