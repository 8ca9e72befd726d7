//! Holds a run to its deadlines, and a long run to its liveness properties.

use super::cluster::Cluster;
use super::{Flow, Nodes};
use crate::protocol::{Election, Mask};
use crate::simulate::judge::Judge;
use crate::simulate::log::{Entry, Event};
use crate::simulate::timeline::{Deadline, Timeline};

impl<A: Election> Nodes<'_, A> {
    #[inline]
    pub(super) fn next_deadline(&self) -> Option<Deadline> {
        self.cluster.next_deadline(&self.timeline)
    }

    /// Lets time pass up to the tick `next`, with no step in between.
    pub(super) fn keep_deadlines(&mut self, next: u64) {
        self.cluster.keep_deadlines(&mut self.timeline, &mut self.judge, next);
    }

    /// Whether nothing more can happen, unless a new fault strikes.
    fn stands_still(&self) -> bool {
        self.timers.is_empty() && self.in_flight.len() == 0 && !self.cluster.agenda.awaits_an_end()
    }

    /// Judges the liveness properties as a long run ends. Returns whether it was quiet for long enough
    /// to test them.
    pub(super) fn judge_liveness(&mut self) -> bool {
        let stands_still = self.stands_still();
        self.cluster.judge_liveness(&self.timeline, &mut self.judge, stands_still)
    }

    /// Decides the deadlines that are still running as a run ends. A long run goes on for that, with
    /// no new fault and after its figures have been taken, or a late fault would make them all pass.
    pub(super) fn settle_deadlines(&mut self) -> Flow {
        self.cluster.agenda.cancel();
        if !self.cluster.agenda.awaits_an_end() {
            self.judge.untested &= !self.timeline.deadlines;
        }
        let end = self.cluster.now;
        loop {
            self.timeline.keep_deadlines_running_since(end);
            let Some(deadline) = self.next_deadline() else { return Ok(()) };
            if self.stands_still() {
                self.cluster.miss(&mut self.timeline, &mut self.judge, deadline);
            } else {
                self.run_until(deadline.last.saturating_add(1))?;
            }
        }
    }
}

impl Cluster<'_> {
    /// The running deadline that falls due first. None runs while a fault is open that must end.
    fn next_deadline(&self, timeline: &Timeline) -> Option<Deadline> {
        timeline
            .next_deadline(self.agenda.last_disturbance)
            .filter(|_| !self.agenda.awaits_an_end())
    }

    fn keep_deadlines(&mut self, timeline: &mut Timeline, judge: &mut Judge, next: u64) {
        if !self.agenda.awaits_an_end() {
            judge.untested &= !timeline.deadlines;
        }
        while let Some(deadline) =
            self.next_deadline(timeline).filter(|deadline| deadline.last < next)
        {
            self.miss(timeline, judge, deadline);
        }
    }

    fn miss(&mut self, timeline: &mut Timeline, judge: &mut Judge, deadline: Deadline) {
        let Deadline { property, start, last } = deadline;
        timeline.deadlines &= !(1 << property);
        let event = Event::Misses { property, since: start as f64 / self.ticks as f64 };
        self.violate(judge, 1 << property, last.saturating_add(1), event);
    }

    /// The quiet time lasts from the last disturbance to the end, and a condition must be true
    /// through its last quarter. A run that stands still needs no such rule, as its state is final.
    fn judge_liveness(
        &mut self,
        timeline: &Timeline,
        judge: &mut Judge,
        stands_still: bool,
    ) -> bool {
        let quiet = self.now - self.agenda.last_disturbance;
        if !stands_still && (self.agenda.awaits_an_end() || 4 * quiet < self.horizon()) {
            return false;
        }
        let from = self.now - if stands_still { 0 } else { quiet / 4 };
        judge.untested &= !timeline.liveness;
        if let properties @ 1.. = timeline.unsettled_after(from) {
            let event = Event::Unsettled { properties, from: from as f64 / self.ticks as f64 };
            self.violate(judge, properties, self.now, event);
        }
        true
    }

    fn violate(&mut self, judge: &mut Judge, properties: Mask, tick: u64, event: Event) {
        judge.violate(properties, self.steps);
        let (step, time) = (self.steps, tick as f64 / self.ticks as f64);
        if let Some(log) = &mut self.log {
            log.entries.push(Entry { step, time, event });
        }
    }
}
