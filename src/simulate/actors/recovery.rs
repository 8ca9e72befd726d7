//! What disturbances do to a node's state, timers and messages.

use super::agenda::Broken;
use super::cluster::Status;
use super::outages::Disturbance;
use super::queues::Envelope;
use super::{Flow, Node, Nodes};
use crate::network::{Life, actor_in};
use crate::protocol::conduct::Doing;
use crate::protocol::{Election, Input, Role};
use crate::simulate::judge::Moment;
use crate::simulate::log::Event;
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
        while let Some(disturbances) = self.next_change() {
            self.judge.forget_ends();
            disturbances.into_iter().try_for_each(|disturbance| self.undergo(disturbance))?;
        }
        for unsorted in (0..self.ready.len()).rev() {
            let envelope = self.ready.pop_front().expect("it has been counted");
            let (link, life) = (envelope.link, self.cluster.life(envelope.link.node));
            let parted = self.cluster.agenda.severs(self.wiring().sender(link), link.node);
            match life {
                // What waits for good would fill the memory, and matters only if a condition reads it.
                Life::Paused if !self.keeps_unread && !self.cluster.may_resume(link.node) => {
                    self.has_dropped_unread = true
                }
                Life::Paused => self.held[link.node as usize].push(envelope),
                Life::Up if !parted => self.ready.push_back(envelope),
                Life::Up | Life::Down | Life::Unstarted => {
                    let (node, from) = (link.node, Origin::of(self.wiring(), link));
                    self.cluster.note(false, &|| {
                        let message = format!("{:?}", envelope.message);
                        Event::Happens(Action::Miss { node, from, message, parted })
                    });
                    if self.reads.has_read_messages() {
                        // A condition must see those that are kept before those still to be sorted.
                        self.ready.rotate_left(unsorted);
                        self.check_properties(Moment::Running);
                        self.ready.rotate_right(unsorted);
                    }
                }
                _ => {}
            }
        }
        due.extend(self.ready.drain(..));
        Ok(())
    }

    fn next_change(&mut self) -> Option<Vec<Disturbance>> {
        let offers = |node: u32| {
            self.nodes[node as usize].inputs().iter().map(|input| format!("{input:?}")).collect()
        };
        self.cluster.next_change(&offers)
    }

    pub(super) fn undergo(&mut self, disturbance: Disturbance) -> Flow {
        self.cluster.disturb();
        match disturbance {
            Disturbance::Node { node, life: Life::Up, .. }
                if self.cluster.life(node) == Life::Paused =>
            {
                self.resume(node)
            }
            Disturbance::Node { node, life: Life::Up, .. } => return self.boot(node),
            Disturbance::Node { node, life, until } => self.fail(node, life, until),
            Disturbance::Split { groups, until } => self.cluster.split(groups, until),
            Disturbance::Sever { outage, until } => self.cluster.sever(outage, until),
            Disturbance::Mend(links) => self.cluster.mend(links),
            Disturbance::Input { node, index } => {
                let input = self.nodes[node as usize].inputs().swap_remove(index);
                return self.handle(node, Input::Outside(input));
            }
        }
        self.check_properties(Moment::Running);
        Ok(())
    }

    /// A node that has yet to start has decided nothing, whatever its state says.
    fn counted_status(&mut self, node: u32) -> Status {
        match self.cluster.life(node) {
            Life::Unstarted => (Role::Undecided, false),
            _ => self.nodes[node as usize].status(),
        }
    }

    fn set_life(&mut self, node: u32, life: Life) {
        let status = self.counted_status(node);
        let before = std::mem::replace(&mut self.cluster.lives[node as usize], life);
        self.recount(node, (status, before), (status, life));
    }

    fn fail(&mut self, node: u32, life: Life, until: Option<u64>) {
        self.cluster.note(true, &|| {
            Event::Happens(match life {
                Life::Paused => Action::Pause { node },
                Life::Down => Action::Down { node },
                Life::Wiped => Action::Wipe { node },
                _ => Action::Crash { node },
            })
        });
        if life == Life::Wiped {
            self.storage[node as usize] = None;
        }
        match life {
            Life::Wiped if self.cluster.life(node) == Life::Down => return,
            Life::Crashed => self.cluster.agenda.close(Broken::Node(node)),
            _ => self.cluster.agenda.open(Broken::Node(node), until),
        }
        if life == Life::Paused {
            self.timers.pause(node);
        } else {
            self.timers.cancel_all(node);
            self.release(node);
        }
        self.set_life(node, if life == Life::Wiped { Life::Down } else { life });
    }

    /// Puts the messages that have waited for a node before those that arrive in this pip.
    fn release(&mut self, node: u32) {
        while let Some(envelope) = self.held.get_mut(node as usize).and_then(Vec::pop) {
            self.ready.push_front(envelope);
        }
    }

    fn resume(&mut self, node: u32) {
        self.cluster.agenda.close(Broken::Node(node));
        self.timers.resume(node, self.cluster.now);
        self.release(node);
        self.cluster.note(true, &|| Event::Happens(Action::Resume { node }));
        self.set_life(node, Life::Up);
    }

    /// Starts a node late, or brings it back with what it has saved.
    fn boot(&mut self, node: u32) -> Flow {
        self.cluster.agenda.close(Broken::Node(node));
        let (life, before) = (self.cluster.life(node), self.counted_status(node));
        let (seat, storage) = (self.seat(node), &self.storage[node as usize]);
        self.current = node;
        self.doing = self.cluster.log.is_some().then(|| match life {
            Life::Unstarted => Doing::Starting,
            _ => Doing::Restarting { saved: format!("{storage:?}") },
        });
        let actor = actor_in::<A>(&self.params, seat, self.cluster.graph);
        let state = Cow::Owned(actor.on_start(seat.id(), storage, &mut self.out));
        self.nodes[node as usize] = Node { actor, state };
        if self.cluster.log.is_some() {
            let action = match life {
                Life::Unstarted => Action::Start { node },
                _ => Action::Back {
                    node,
                    storage: storage.as_ref().map(|saved| format!("{saved:?}")),
                },
            };
            self.log_step(node, Some(action), before.0);
        }
        self.cluster.lives[node as usize] = Life::Up;
        let after = self.nodes[node as usize].status();
        self.recount(node, (before, life), (after, Life::Up));
        let coin = self.execute(node)?;
        self.check_properties(Moment::Running);
        self.doing = None;
        coin.map_or(Ok(()), |option| self.toss(node, option))
    }
}
