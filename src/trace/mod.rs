//! A run as data and in words. The explorer and the reports share it.

mod file;
mod words;

pub(crate) use words::joined;

use crate::network::{Cause, Damage, Initiators, Orientation, Refusal, Scenario};
use crate::protocol::{Kind, Role, Rules};
use crate::stored::{FORMAT, is_default};
use crate::system::Panic;
use crate::system::{Action, MAX_TRACED_NODES, Sent, System};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A run that bears on a property, as `--traces` stores it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Trace {
    pub format: u64,
    pub algorithm: String,
    pub params: BTreeMap<String, String>,
    pub property: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shows: Shows,
    #[serde(with = "crate::stored::search")]
    pub network: Scenario,
    /// Whether no shorter run of this network breaks the property.
    pub shortest: bool,
    /// For a run without end, how many steps come before its loop.
    pub stem: Option<usize>,
    /// For a suspected livelock, the last step after which a run was still seen to recover.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recovers_until: Option<usize>,
    /// How many steps it was saved with, which format 1 does not record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub length: Option<usize>,
    pub run: Run,
}

/// What a trace shows of its property.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shows {
    #[default]
    Violation,
    /// A bottom component in which a persistence property keeps failing.
    Recurrence,
    /// A step that makes a goal false again.
    Relapse,
    /// A state that satisfies a `sometimes`.
    Witness,
    /// A run to a bound, which decides nothing. Only format 2 has it.
    Boundary,
    /// A run after which no random continuation recovered.
    Livelock,
    /// A run with the fewest messages, which bears on no property.
    Cheapest,
    /// A run with the most messages.
    #[serde(rename = "dearest")]
    MostExpensive,
}

impl Shows {
    pub fn is_cost(self) -> bool {
        matches!(self, Self::Cheapest | Self::MostExpensive)
    }
}

/// Steps of the unreduced system.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Run {
    /// The seats that serve the others, and take no part in the election.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<u32>,
    pub start: Effects,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Step {
    /// Its pip, where there are clocks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<u64>,
    #[serde(flatten)]
    pub action: Action,
    /// Which of several moves that go by this name it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nth: usize,
    #[serde(flatten)]
    pub effects: Effects,
}

/// What can be seen of a step from outside its node.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Effects {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sends: Vec<Sent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<Change>,
    /// The last value that is saved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub saves: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub panic: Option<Panic>,
}

/// A node's new role.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Change {
    pub node: u32,
    pub role: Role,
}

fn changes(before: impl IntoIterator<Item = Role>, after: Vec<Role>) -> Vec<Change> {
    let seats = (0..).zip(before.into_iter().zip(after));
    seats
        .filter(|(_, (was, role))| was != role)
        .map(|(node, (_, role))| Change { node, role })
        .collect()
}

impl Step {
    /// Makes an enabled move. Returns its record, and the state that it leads to.
    pub fn take<S: System>(system: &S, state: &S::State, step: &S::Action) -> (Self, S::State) {
        let (shown, next) = Self::show(system, state, step);
        let nth =
            system.named_at(state, &shown.action, shown.at).iter().position(|other| other == step);
        (Self { nth: nth.expect("the move is enabled"), ..shown }, next)
    }

    /// The same for a record that is only to be read, which spares the look at every other move.
    pub fn show<S: System>(system: &S, state: &S::State, step: &S::Action) -> (Self, S::State) {
        let next = system.next_state(state, step.clone()).expect("the move is enabled");
        let (action, at) = (system.name(state, step), system.time(&next));
        let roles = changes(system.roles(state), system.roles(&next));
        let effects = Effects {
            sends: system.sends(Some((state, step))),
            roles,
            saves: system.saved(state, step),
            panic: system.panic(&next).filter(|_| system.panic(state).is_none()),
        };
        (Self { at, action, nth: 0, effects }, next)
    }

    /// The move that this step names in `state`, if it can be made. Failing that, the only one that
    /// differs just in how a value prints, as a renamed message or an unordered set does.
    pub fn find<S: System>(&self, system: &S, state: &S::State) -> Option<S::Action> {
        let nearest = || {
            let wanted = self.action.clone().unlabelled()?;
            let mut moves = system.moves_at(state, self.at);
            moves.retain(|step| system.name(state, step).unlabelled().as_ref() == Some(&wanted));
            moves.pop().filter(|_| moves.is_empty())
        };
        system.named_at(state, &self.action, self.at).into_iter().nth(self.nth).or_else(nearest)
    }
}

impl Run {
    /// A run that has not moved yet, and its state.
    pub fn begin<S: System>(system: &S) -> (Self, S::State) {
        let state = system.start();
        let roles = changes(std::iter::repeat(Role::Undecided), system.roles(&state));
        let start =
            Effects { sends: system.sends(None), roles, saves: None, panic: system.panic(&state) };
        (Self { services: system.services(&state), start, steps: Vec::new() }, state)
    }

    /// Makes `moves` from the start, but stops in a state that `is_last` accepts.
    pub fn record<S: System>(
        system: &S,
        moves: &[S::Action],
        is_last: impl Fn(&S::State) -> bool,
    ) -> (Self, S::State) {
        let (mut run, mut state) = Self::begin(system);
        for step in moves {
            if is_last(&state) {
                break;
            }
            let (step, next) = Step::take(system, &state, step);
            run.steps.push(step);
            state = next;
        }
        (run, state)
    }
}

impl Trace {
    /// A run that has no loop, and need not be a shortest one.
    pub fn new(rules: &Rules, property: &str, shows: Shows, network: Scenario, run: Run) -> Self {
        Self {
            format: FORMAT,
            algorithm: rules.name.to_owned(),
            params: rules.params.clone(),
            property: property.to_owned(),
            shows,
            network,
            shortest: false,
            stem: None,
            recovers_until: None,
            length: Some(run.steps.len()),
            run,
        }
    }

    /// Each node's role as it is recorded, and whether the node is up: at the start and after each step.
    pub fn roles(&self) -> impl Iterator<Item = Vec<(Role, bool)>> {
        let seats = 0..self.network.n as u32;
        let nodes: Vec<_> =
            seats.map(|seat| (Role::Undecided, !self.network.dead.contains(&seat))).collect();
        let steps = self.run.steps.iter().map(|step| (Some(&step.action), &step.effects));
        [(None, &self.run.start)].into_iter().chain(steps).scan(
            nodes,
            |nodes, (action, effects)| {
                for &Change { node, role } in &effects.roles {
                    nodes.get_mut(node as usize).into_iter().for_each(|node| node.0 = role);
                }
                match action {
                    Some(&Action::Back { node, .. }) => nodes[node as usize].1 = true,
                    Some(
                        &(Action::Crash { node }
                        | Action::Down { node }
                        | Action::Wipe { node }
                        | Action::Abort { node, .. }),
                    ) => nodes[node as usize].1 = false,
                    _ => {}
                }
                Some(nodes.clone())
            },
        )
    }

    /// Whether what it records could be a violation of this `kind`, whatever the model was then.
    pub fn could_show(&self, kind: Kind) -> bool {
        let last = self.roles().last().unwrap_or_default();
        let mut leaders = (0..last.len()).filter(|&node| last[node].0 == Role::Leader);
        let ids = self.network.identities();
        match kind {
            Kind::AtMostOneLeader => leaders.count() > 1,
            Kind::LargestWins => leaders.any(|node| ids[node] != self.network.largest()),
            Kind::OneLeaderAtEnd => {
                // At an end, every message that was sent has met some fate, or its addressee has crashed.
                let is_up = |node: u32| last.get(node as usize).is_some_and(|entry| entry.1);
                let effects =
                    self.run.steps.iter().map(|step| &step.effects).chain([&self.run.start]);
                let sent = effects
                    .flat_map(|effect| &effect.sends)
                    .filter(|send| is_up(send.node))
                    .count();
                let is_taken = |step: &&Step| matches!(step.action, Action::Receive { node, .. } | Action::Lose { node, .. } if is_up(node));
                sent <= self.run.steps.iter().filter(is_taken).count()
                    && (leaders.count() != 1 || last.contains(&(Role::Undecided, true)))
            }
            _ => true,
        }
    }

    /// Refuses a trace that `rules` cannot run. Returns the number of its property.
    pub fn fit(&self, rules: &Rules) -> Result<usize, Cause> {
        let (n, ids) = (self.network.n, self.network.identities().len());
        let is_seated = |seats: &Vec<u32>| {
            seats.is_sorted_by(|a, b| a < b) && seats.iter().all(|&seat| u64::from(seat) < n)
        };
        let is_astray = |step: &Step| !step.action.nodes().iter().all(is_seated);
        let (found, is_timed) = (self.run.steps.len(), self.network.has_clocks());
        let times = || self.run.steps.iter().map(|step| step.at);
        let damage = if !(1..=MAX_TRACED_NODES).contains(&n) {
            Damage::Size(n)
        } else if ids as u64 != if rules.is_named() { n } else { 0 } {
            Damage::Identities { ids, n }
        } else if matches!(&self.network.initiators, Initiators::At(seats) if !is_seated(seats)) {
            Damage::Initiators
        } else if self.network.start_states.is_empty() && rules.start_states(n) > 1 {
            Damage::StartStates
        } else if !self.network.is_laid_out(rules, is_seated) {
            Damage::Shape
        } else if let Some(at) = self.run.steps.iter().position(is_astray) {
            Damage::Step { number: at + 1, n }
        } else if self.stem.is_some_and(|stem| stem >= self.run.steps.len()) {
            Damage::EmptyLoop
        } else if let Some(stated) = self.length.filter(|&stated| stated != found) {
            Damage::Length { stated, found }
        } else if self.length.is_none() && (self.format > 1 || self.shows != Shows::Violation) {
            Damage::NoLength
        } else if !times().is_sorted() || times().any(|at| at.is_some() != is_timed) {
            Damage::Times
        } else {
            self.network.admit_to_search(rules)?;
            return if self.shows.is_cost() { Ok(0) } else { rules.property(&self.property) };
        };
        Err(Cause::Refused(rules.name, Refusal::Damaged(damage)))
    }
}

impl Scenario {
    /// Whether it leaves no choice of graph or of sides open.
    fn is_laid_out(&self, rules: &Rules, is_seated: impl Fn(&Vec<u32>) -> bool) -> bool {
        let mut settled = self.clone();
        settled.settle(rules);
        let has_sides = match &self.orientation {
            Orientation::Swapped(seats) => is_seated(seats),
            other => *other == Orientation::Shared,
        };
        has_sides && settled.shape.is_some() == self.graph().is_some()
    }
}
