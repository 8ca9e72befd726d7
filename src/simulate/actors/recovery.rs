//! What failing and coming back do to a node's state, timers and messages.

use super::outages::Transition;
use super::queues::Envelope;
use super::{Flow, Node, Nodes};
use crate::network::{Life, actor_in};
use crate::protocol::Election;
use crate::protocol::conduct::Doing;
use crate::simulate::Event;
use crate::simulate::judge::Moment;
use crate::system::{Action, Origin};
use std::borrow::Cow;

impl<A: Election> Nodes<'_, A> {
    /// Makes the changes of this pip, and then takes from `due` the messages that they keep from
    /// their nodes. A message that waits for a paused node arrives when that resumes.
    #[inline(never)]
    pub(super) fn pass_outages(&mut self, due: &mut Vec<Envelope<A::Msg>>) -> Flow {
        while let Some(envelope) = due.pop() {
            self.ready.push_front(envelope);
        }
        while let Some(transitions) = self.net.next_change() {
            self.judge.forget_ends();
            for transition in transitions {
                match transition.life {
                    Life::Up => self.recover(transition)?,
                    _ => self.fail(transition),
                }
            }
        }
        let arrived = self.ready.len();
        for _ in 0..arrived {
            let envelope = self.ready.pop_front().expect("it has been counted");
            let (link, life) = (envelope.link, self.net.life(envelope.link.node));
            let parted = self.net.outages.severed.parts(self.wiring().sender(link), link.node);
            match life {
                // What waits for good would fill the memory, and matters only if a condition reads it.
                Life::Paused if !self.keeps_unread && !self.net.may_resume(link.node) => {
                    self.has_dropped_unread = true
                }
                Life::Paused => self.held[link.node as usize].push(envelope),
                Life::Up if !parted => self.ready.push_back(envelope),
                Life::Up | Life::Down => {
                    let (node, from) = (link.node, Origin::of(self.wiring(), link));
                    self.net.note(false, &|| {
                        let message = format!("{:?}", envelope.message);
                        Event::Happens(Action::Miss { node, from, message, parted })
                    });
                }
                _ => {}
            }
        }
        if self.ready.len() < arrived && self.reads.has_read_messages() {
            self.check_properties(Moment::Running);
        }
        due.extend(self.ready.drain(..));
        Ok(())
    }

    fn set_life(&mut self, node: u32, life: Life) {
        let status = self.nodes[node as usize].status();
        let before = std::mem::replace(&mut self.net.lives[node as usize], life);
        self.recount(node, (status, before), (status, life));
    }

    #[inline(never)]
    pub(super) fn fail(&mut self, transition @ Transition { node, life, .. }: Transition) {
        self.net.outages.record(transition);
        if life == Life::Paused {
            self.timers.pause(node);
        } else {
            self.timers.cancel_all(node);
            self.release(node);
        }
        self.net.note(true, &|| {
            Event::Happens(match life {
                Life::Paused => Action::Pause { node },
                Life::Down => Action::Down { node },
                _ => Action::Crash { node },
            })
        });
        self.set_life(node, life);
        self.check_properties(Moment::Running);
    }

    /// Puts the messages that have waited for a node before those that arrive in this pip.
    fn release(&mut self, node: u32) {
        while let Some(envelope) = self.held.get_mut(node as usize).and_then(Vec::pop) {
            self.ready.push_front(envelope);
        }
    }

    fn recover(&mut self, transition @ Transition { node, .. }: Transition) -> Flow {
        self.net.outages.record(transition);
        if self.net.life(node) == Life::Paused {
            self.timers.resume(node, self.net.now);
            self.release(node);
            self.net.note(true, &|| Event::Happens(Action::Resume { node }));
            self.set_life(node, Life::Up);
            return Ok(());
        }
        let (seat, storage) = (self.seat(node), &self.storage[node as usize]);
        self.current = node;
        self.doing =
            self.net.log.is_some().then(|| Doing::Restarting { saved: format!("{storage:?}") });
        let actor = actor_in::<A>(&self.params, seat, self.net.graph);
        let state = Cow::Owned(actor.on_start(seat.id(), storage, &mut self.out));
        let before =
            std::mem::replace(&mut self.nodes[node as usize], Node { actor, state }).status();
        if self.net.log.is_some() {
            let storage = storage.as_ref().map(|saved| format!("{saved:?}"));
            self.log_step(node, Some(Action::Back { node, storage }), before.0);
        }
        self.net.lives[node as usize] = Life::Up;
        let after = self.nodes[node as usize].status();
        self.recount(node, (before, Life::Down), (after, Life::Up));
        let coin = self.execute(node)?;
        self.check_properties(Moment::Running);
        self.doing = None;
        coin.map_or(Ok(()), |option| self.toss(node, option))
    }
}
