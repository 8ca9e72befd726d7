//! The loop from pip to pip.

use super::agenda::MAX_TIME;
use super::queues::Envelope;
use super::{Flow, MAX_IN_FLIGHT, Nodes, POLL, Stop};
use crate::network::{AfterElection, Link, ends_early};
use crate::protocol::{Election, Input};
use crate::simulate::judge::Moment;

impl<A: Election> Nodes<'_, A> {
    /// Runs until nothing more can happen, or to a long run's last pip.
    pub(super) fn run_to_end(&mut self) -> Flow {
        let given =
            self.cluster.job.max_in_flight.map(|most| most.try_into().unwrap_or(usize::MAX));
        self.max_in_flight = given.unwrap_or(MAX_IN_FLIGHT);
        self.start()?;
        // A flood is many times what the links between nodes, or the start itself, account for.
        let ports = self.wiring().ports() - usize::from(!A::TOPOLOGY.is_ring());
        let links = self.cluster.graph.map(|graph| 2 * graph.edge_count() as usize);
        let usual =
            self.in_flight.len().max(links.unwrap_or(self.nodes.len().saturating_mul(ports)));
        self.max_in_flight =
            given.unwrap_or((50_000 + 16 * usual.min(MAX_IN_FLIGHT)).min(MAX_IN_FLIGHT));
        self.cluster.plan_outages();
        self.pass_outages(&mut Vec::new())?;
        self.run_until(self.cluster.horizon())
    }

    /// The same for a run that has started, where `horizon` is the last tick that it may reach.
    /// Past its own end it goes on only while a deadline is running.
    pub(super) fn run_until(&mut self, horizon: u64) -> Flow {
        let (is_overtime, mut due) = (horizon != self.cluster.horizon(), Vec::new());
        loop {
            if self.in_flight.len() > self.max_in_flight {
                return Err(Box::new(Stop::Flood));
            } else if self.in_flight.is_plain && !self.is_observed {
                self.run_unit_delays(&mut due)?;
            }
            if self.awaited_goal.is_some() && self.ends_at_goal() {
                return Ok(());
            } else if self.cluster.busy == 0 {
                self.finished_at.get_or_insert(self.cluster.now);
                self.after_election.end_pip(|| self.in_flight.time_to_last(self.cluster.now));
            }
            self.cluster.observe_leadership();
            let is_in_flight = self.in_flight.len() > 0;
            if self.timers.is_empty() && !is_in_flight && !self.cluster.agenda.is_unsettled() {
                self.check_properties(Moment::End);
                if !self.cluster.is_long() {
                    return Ok(());
                }
            } else if self.ends_early(is_in_flight) {
                return Ok(());
            }
            if self.cluster.now == horizon || is_overtime && self.next_deadline().is_none() {
                return Ok(());
            }
            let limit = self.timers.earliest().map_or(horizon, |time| time.min(horizon));
            let limit = limit.min(self.cluster.agenda.next());
            let next = self.in_flight.take(self.cluster.now, limit, &mut due).unwrap_or(limit);
            self.poll()?;
            if next > MAX_TIME {
                return Err(Box::new(Stop::CutOff));
            }
            if self.timeline.has_deadlines() {
                self.keep_deadlines(next);
            }
            self.after_election.pass(next - self.cluster.now);
            self.cluster.now = next;
            if !self.storage.is_empty() {
                self.pass_outages(&mut due)?;
            }
            self.deliver::<false>(&mut due)?;
            while let Some(Envelope { link, message }) = self.ready.pop_front() {
                self.handle(link.node, Input::Message { port: link.port, message })?;
            }
            let messages_before = self.messages;
            while self.timers.earliest().is_some_and(|time| time <= self.cluster.now) {
                if self.ends_early(self.in_flight.len() > 0 && !self.after_election.is_over()) {
                    return Ok(());
                } else if let Some((node, timer)) = self.timers.take_first() {
                    self.handle(node, Input::Timer(timer))?;
                }
            }
            self.after_election.timer_has_sent |= self.messages > messages_before;
            self.finished_at = self.finished_at.filter(|_| self.cluster.busy == 0);
            if self.finished_at.is_none() {
                self.after_election = AfterElection::default();
            }
        }
    }

    /// Ends the run with this pip if the goal holds and no fault has yet to end, and tells whether it has.
    #[inline(never)]
    fn ends_at_goal(&mut self) -> bool {
        let is_reached = |&goal: &usize| !self.cluster.agenda.is_unsettled() && self.holds(goal);
        let Some(goal) = self.awaited_goal.filter(is_reached) else { return false };
        (self.awaited_goal, self.finished_at) = (None, Some(self.cluster.now));
        self.cluster.busy -= 1;
        self.judge.reach_goal(goal);
        if self.timers.is_empty() && self.in_flight.len() == 0 {
            self.check_properties(Moment::End);
        }
        true
    }

    /// Ends the run here if it may [end early](ends_early), and tells whether it has. A long run
    /// never does, and neither does one in which a fault has yet to end or a deadline is running.
    fn ends_early(&mut self, awaits_messages: bool) -> bool {
        let ends = !self.cluster.is_long()
            && !self.cluster.agenda.is_unsettled()
            && ends_early(self.cluster.busy == 0, awaits_messages, || {
                self.next_deadline().is_some() || self.is_bad_end()
            });
        if ends {
            self.finished_at.get_or_insert(self.cluster.now);
            if self.in_flight.len() == 0 {
                self.check_properties(Moment::EarlyEnd);
            }
        }
        ends
    }

    /// Stops a run that has reached a limit.
    #[inline(always)]
    pub(super) fn poll(&mut self) -> Flow {
        if self.cluster.steps < self.poll_at {
            return Ok(());
        } else if self.cluster.steps >= self.max_steps {
            return Err(Box::new(Stop::CutOff));
        }
        self.poll_at = self.max_steps.min(self.cluster.steps + POLL);
        Ok(self.cluster.setting.meter.allows(0)?)
    }

    /// The fast path of [`Self::run_to_end`], for as long as each pip brings only messages.
    #[inline(never)]
    fn run_unit_delays(&mut self, due: &mut Vec<Envelope<A::Msg>>) -> Flow {
        while !self.in_flight.next.is_empty() && self.timers.is_empty() && self.cluster.busy > 0 {
            self.poll()?;
            self.cluster.now += 1;
            if self.in_flight.next.len() > 1 {
                std::mem::swap(due, &mut self.in_flight.next);
                self.deliver::<true>(due)?;
            } else if let Some(Envelope { link, message }) = self.in_flight.next.pop() {
                self.receive(link, message)?;
            }
        }
        Ok(())
    }

    /// Delivers one pip's messages. Nodes cannot affect each other within a pip, so only the order
    /// at each node matters: a message waits until the last one for its node has come up.
    #[inline(always)]
    fn deliver<const FAST: bool>(&mut self, due: &mut Vec<Envelope<A::Msg>>) -> Flow {
        self.arrivals.expect(due);
        for envelope in due.drain(..) {
            if !self.arrivals.is_only_one(envelope.link.node) {
                self.deliver_tied(envelope)?;
            } else if FAST {
                self.receive(envelope.link, envelope.message)?;
            } else {
                self.hand_over(envelope)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn deliver_tied(&mut self, envelope: Envelope<A::Msg>) -> Flow {
        self.current = envelope.link.node;
        self.arrivals.admit(envelope);
        while let Some(envelope) = self.arrivals.next() {
            if self.in_flight.is_plain && !self.is_observed {
                self.receive(envelope.link, envelope.message)?;
            } else {
                self.hand_over(envelope)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn hand_over(&mut self, envelope: Envelope<A::Msg>) -> Flow {
        if self.has_conditions {
            self.ready.push_back(envelope);
            return Ok(());
        }
        let Link { node, port } = envelope.link;
        self.handle(node, Input::Message { port, message: envelope.message })
    }
}
