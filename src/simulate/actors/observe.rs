//! What a step may need beyond its handler: crashes, conditions, an audit and the log of the run.

use super::network::Network;
use super::outages::Transition;
use super::{Flow, Input, Nodes, step};
use crate::network::faults::Effect;
use crate::network::{Life, Link};
use crate::protocol::conduct::Doing;
use crate::protocol::{Election, Fault, Role};
use crate::simulate::Event;
use crate::simulate::judge::Moment;
use crate::system::{Action, Origin};
use std::fmt::Debug;

impl<A: Election> Nodes<'_, A> {
    #[inline(never)]
    pub(super) fn step_observed(&mut self, index: u32, input: Input<A>) -> Flow<Option<A::Random>> {
        if !self.net.lives.is_empty() && !matches!(input, Input::Coin(_)) && self.crashes(index) {
            return Ok(None);
        }
        let action = self.net.log.is_some().then(|| self.name(index, &input));
        let (audited, remembered) = (self.call_to_audit(index, &input), self.remember(index));
        let (before, after) = self.call(index, input);
        if let Some(call) = audited {
            self.audit(index, Some(call))?;
        }
        if let Some(action) = action {
            self.log_step(index, Some(action), before.0);
        }
        self.count(index, before, after);
        let coin = self.execute(index)?;
        let is_leader = before.0 == Role::Leader || after.0 == Role::Leader;
        if self.has_conditions && self.may_have_changed_view(index, is_leader, remembered) {
            self.check_properties(Moment::Running);
        }
        self.doing = None;
        Ok(coin)
    }

    /// What follows a node's first `on_start`, before its commands are carried out.
    #[inline(never)]
    pub(super) fn observe_start(&mut self, index: u32) -> Flow {
        self.audit(index, None)?;
        self.log_step(index, None, Role::Undecided);
        if self.net.life(index) == Life::Dead {
            step::empty(&mut self.out);
        }
        Ok(())
    }

    /// Whether a node that is about to handle a message or a timer has crashed, or does so now.
    fn crashes(&mut self, node: u32) -> bool {
        if self.net.can_fail(node, Life::Crashed)
            && self.net.rng.chance(self.net.job.rate(Fault::Crash))
        {
            self.net.steps += 1;
            self.fail(Transition { node, life: Life::Crashed, until: None });
        }
        self.net.life(node) != Life::Up
    }

    /// The action of handling an input, with what a breach in it would be blamed on.
    #[cold]
    fn name(&mut self, node: u32, input: &Input<A>) -> Action {
        let input = match input {
            Input::Message(port, message) => Printed::Message(*port, message),
            Input::Timer(timer) => Printed::Timer(timer),
            Input::Coin(option) => Printed::Coin(option),
        };
        let action;
        (action, self.doing) = self.net.name(node, input, &self.nodes[node as usize].state);
        action
    }

    /// Logs the `action` that a node has just taken, or for `None` its start.
    #[cold]
    pub(super) fn log_step(&mut self, node: u32, action: Option<Action>, before: Role) {
        let state = &self.nodes[node as usize].state;
        self.net.log_step(node, action, [before, A::role(state)], state);
    }
}

/// An [`Input`] as the log needs it.
enum Printed<'a> {
    Message(u32, &'a dyn Debug),
    Timer(&'a dyn Debug),
    Coin(&'a dyn Debug),
}

impl Network<'_> {
    #[cold]
    pub(super) fn log_fault(&mut self, fault: Fault, link: Link, message: &dyn Debug) {
        let (node, from) = (link.node, Origin::of(self.wiring, link));
        // They would crowd the elections out of a long run's log.
        self.note(self.leadership.is_none(), &|| {
            let message = format!("{message:?}");
            match fault.effect() {
                Effect::Copies(0) => Event::Happens(Action::Lose { node, from, message }),
                Effect::Copies(_) => Event::Happens(Action::Duplicate { node, from, message }),
                _ => Event::HeldBack { node, from, message },
            }
        });
    }

    fn name(&self, node: u32, input: Printed, state: &dyn Debug) -> (Action, Option<Doing>) {
        let is_told = self.log.as_ref().is_some_and(|log| log.window.contains(&(self.steps + 1)));
        let state = is_told.then(|| format!("{state:?}"));
        match input {
            Printed::Message(port, message) => {
                let (message, link) = (format!("{message:?}"), Link { node, port });
                let doing = state.map(|state| Doing::Handling {
                    input: crate::protocol::Input::Message { port, message: message.clone() },
                    state,
                });
                (Action::Receive { node, from: Origin::of(self.wiring, link), message }, doing)
            }
            Printed::Timer(timer) => {
                let timer = format!("{timer:?}");
                let doing = state.map(|state| Doing::Handling {
                    input: crate::protocol::Input::Timer(timer.clone()),
                    state,
                });
                (Action::Timeout { node, timer }, doing)
            }
            Printed::Coin(option) => {
                let option = format!("{option:?}");
                let doing = state.map(|state| Doing::Handling {
                    input: crate::protocol::Input::Coin(option.clone()),
                    state,
                });
                (Action::Toss { node, option }, doing)
            }
        }
    }

    fn log_step(
        &mut self,
        node: u32,
        action: Option<Action>,
        [before, after]: [Role; 2],
        state: &dyn Debug,
    ) {
        let becomes = Some(after).filter(|&role| role != before);
        let is_notable = becomes.is_some_and(|role| role == Role::Leader || before == Role::Leader)
            || matches!(action, Some(Action::Back { .. }));
        let identity = (!self.actors.anonymous).then(|| self.seat(node).identity);
        self.note(is_notable, &|| match (action.clone(), format!("{state:?}")) {
            (Some(action), state) => Event::Handles { node, action, state, becomes },
            (None, state) => Event::Starts { node, identity, state, becomes },
        });
    }
}
