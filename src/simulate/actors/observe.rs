//! What a step may need beyond its handler: crashes, conditions, an audit and the log of the run.

use super::cluster::Cluster;
use super::outages::Disturbance;
use super::{Flow, Nodes, TypedInput, step};
use crate::network::faults::Effect;
use crate::network::{Life, Link};
use crate::protocol::conduct::Doing;
use crate::protocol::{Election, Fault, Identity, Input, Role};
use crate::simulate::judge::Moment;
use crate::simulate::log::Event;
use crate::system::{Action, Origin};
use std::fmt::Debug;

impl<A: Election> Nodes<'_, A> {
    #[inline(never)]
    pub(super) fn step_observed(
        &mut self,
        index: u32,
        input: TypedInput<A>,
    ) -> Flow<Option<A::Random>> {
        if !self.cluster.lives.is_empty() && !matches!(input, Input::Coin(_)) {
            if self.cluster.draws_crash(index) {
                self.cluster.steps += 1;
                self.undergo(Disturbance::Node { node: index, life: Life::Crashed, until: None })?;
            }
            if self.cluster.life(index) != Life::Up {
                return Ok(None);
            }
        }
        let action = self.cluster.log.is_some().then(|| self.name(index, &input));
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

    /// What follows a node's first `on_start`, before its commands are carried out. Returns whether
    /// it is to start later, so that only its state counts for now.
    #[inline(never)]
    pub(super) fn observe_start(&mut self, index: u32) -> Flow<bool> {
        self.audit(index, None)?;
        let start =
            self.cluster.job.scenario.start.filter(|_| self.cluster.can_fail(index, Life::Down));
        if let Some(range) = start {
            self.cluster.postpone_start(index, range);
        } else {
            self.log_step(index, None, Role::Undecided);
        }
        if self.cluster.life(index) != Life::Up {
            step::empty(&mut self.out);
        }
        Ok(start.is_some())
    }

    /// The action of handling an input, with what a breach in it would be blamed on.
    #[cold]
    fn name(&mut self, node: u32, input: &TypedInput<A>) -> Action {
        let print = |value: &dyn Debug| format!("{value:?}");
        let input =
            input.map_each(|message| print(message), |timer| print(timer), |option| print(option));
        let action;
        (action, self.doing) = self.cluster.name(node, input, &self.nodes[node as usize].state);
        action
    }

    /// Logs the `action` that a node has just taken, or for `None` its start.
    #[cold]
    pub(super) fn log_step(&mut self, node: u32, action: Option<Action>, before: Role) {
        let state = &self.nodes[node as usize].state;
        self.cluster.log_step(node, action, [before, A::role(state)], state);
    }
}

impl Cluster<'_> {
    /// Whether a node that is about to handle an input crashes instead.
    fn draws_crash(&mut self, node: u32) -> bool {
        let job = self.job;
        let mut rates = job.scenario.all_faults().filter(|(fault, _)| fault.kind == Fault::Crash);
        rates.any(|(fault, &rate)| {
            self.now <= self.horizon()
                && self.can_fail(node, Life::Crashed)
                && self.victim(node).is_hit_by(fault.aim)
                && self.rng.chance(rate)
        })
    }

    /// Keeps a node down until a pip within a `range`.
    fn postpone_start(&mut self, node: u32, range: (u64, u64)) {
        let (undecided, identity) = ((Role::Undecided, false), self.identity(node));
        self.lives[node as usize] = Life::Unstarted;
        self.recount(node, (undecided, Life::Up), (undecided, Life::Unstarted));
        self.plan_start(node, range);
        self.note(false, &|| Event::Waits { node, identity });
    }

    fn identity(&self, node: u32) -> Option<Identity> {
        (!self.actors.anonymous).then(|| self.seat(node).identity)
    }

    #[cold]
    pub(super) fn log_fault(&mut self, fault: Fault, link: Link, message: &dyn Debug) {
        let (node, from) = (link.node, Origin::of(self.wiring, link));
        // They would crowd the elections out of a long run's log.
        self.note(!self.is_long(), &|| {
            let message = format!("{message:?}");
            match fault.effect() {
                Effect::Copies(0) => Event::Happens(Action::Lose { node, from, message }),
                Effect::Copies(_) => Event::Happens(Action::Duplicate { node, from, message }),
                _ => Event::HeldBack { node, from, message },
            }
        });
    }

    fn name(&self, node: u32, input: Input<String>, state: &dyn Debug) -> (Action, Option<Doing>) {
        let is_told = self.log.as_ref().is_some_and(|log| log.window.contains(&(self.steps + 1)));
        let doing =
            is_told.then(|| Doing::Handling { input: input.clone(), state: format!("{state:?}") });
        let action = match input {
            Input::Message { port, message } => Action::Receive {
                node,
                from: Origin::of(self.wiring, Link { node, port }),
                message,
            },
            Input::Outside(message) => Action::Input { node, message },
            Input::Timer(timer) => Action::Timeout { node, timer },
            Input::Coin(option) => Action::Toss { node, option },
            Input::Start => Action::Start { node },
        };
        (action, doing)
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
            || matches!(
                action,
                Some(Action::Back { .. } | Action::Start { .. } | Action::Input { .. })
            );
        let identity = self.identity(node);
        self.note(is_notable, &|| match (action.clone(), format!("{state:?}")) {
            (Some(action), state) => Event::Handles { node, action, state, becomes },
            (None, state) => Event::Starts { node, identity, state, becomes },
        });
    }
}
