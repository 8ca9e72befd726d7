//! The reference system for beeping: an adapter to stateright's `ActorModel`.
//!
//! Each node is an actor, and so is the medium. In one step the nodes resolve their coins and beep
//! to the medium, whose timer then tells each what it heard. The wrapper takes all of that as one
//! move, which is what keeps the nodes in lock step.

use super::Member;
use crate::network::{Budget, Scenario};
use crate::protocol::conduct::{Breach, Misconduct};
use crate::protocol::{BeepNode, Beeper, Claim, Fault, Graph, Medium, Observation, Role, watch};
use crate::system::Panic;
use crate::system::{Action, BeepMove, Label, System, View};
use stateright::Model;
use stateright::actor::ActorModelAction::{Deliver, SelectRandom, Timeout};
use stateright::actor::{Actor, ActorModel, ActorModelState, Id, Network, Out, model_timeout};
use std::borrow::Cow;
use std::sync::Arc;

/// A node, or the medium, whose address is n.
#[derive(Clone)]
pub(crate) struct Participant {
    beeper: Arc<dyn Beeper>,
    medium: Medium,
    graph: Option<Graph>,
    n: u32,
    /// The number of its start state.
    start: u32,
    keeps_odds: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum PartState {
    Node { node: BeepNode, beeped: bool },
    Misbehaved(Misconduct),
    Medium { beepers: Vec<u32> },
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Signal {
    Beep,
    Heard(bool),
}

impl Participant {
    fn hears(&self, node: u32, beepers: &[u32]) -> bool {
        if let Some(graph) = &self.graph {
            let carries = |from: u32, to: u32| to == node && beepers.contains(&from);
            return graph.edges().any(|(a, b)| carries(a, b) || carries(b, a));
        }
        match self.medium {
            Medium::Ring => beepers.contains(&((node + self.n - 1) % self.n)),
            Medium::Complete => beepers.iter().any(|&beeper| beeper != node),
        }
    }

    fn prepare(id: Id, node: Result<BeepNode, Breach>, o: &mut Out<Self>) -> PartState {
        match node {
            Ok(node) => {
                o.choose_random("", if node.is_live() { options(&node) } else { Vec::new() });
                PartState::Node { node, beeped: false }
            }
            Err(breach) => {
                PartState::Misbehaved(Misconduct::new(Some(usize::from(id) as u32), None, breach))
            }
        }
    }
}

fn options(node: &BeepNode) -> Vec<bool> {
    node.may_listen.then_some(false).into_iter().chain(node.may_beep.then_some(true)).collect()
}

impl Actor for Participant {
    type Msg = Signal;
    type State = PartState;
    type Timer = ();
    type Random = bool;
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> PartState {
        if usize::from(id) == self.n as usize {
            o.set_timer((), model_timeout());
            return PartState::Medium { beepers: Vec::new() };
        }
        let start = self.beeper.start(self.start);
        Self::prepare(
            id,
            start.map(|node| if self.keeps_odds { node } else { node.without_odds() }),
            o,
        )
    }

    fn on_random(&self, _: Id, state: &mut Cow<PartState>, &beep: &bool, o: &mut Out<Self>) {
        if let PartState::Node { beeped, .. } = state.to_mut()
            && beep
        {
            *beeped = true;
            o.send(Id::from(self.n as usize), Signal::Beep);
        }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<PartState>, _: &(), o: &mut Out<Self>) {
        if let PartState::Medium { beepers } = state.to_mut() {
            for node in 0..self.n {
                o.send(Id::from(node as usize), Signal::Heard(self.hears(node, beepers)));
            }
            beepers.clear();
            o.set_timer((), model_timeout());
        }
    }

    fn on_msg(
        &self,
        id: Id,
        state: &mut Cow<PartState>,
        src: Id,
        signal: Signal,
        o: &mut Out<Self>,
    ) {
        match (state.to_mut(), signal) {
            (PartState::Medium { beepers }, Signal::Beep) => beepers.push(usize::from(src) as u32),
            (PartState::Node { node, beeped }, Signal::Heard(heard)) if node.is_live() => {
                *state = Cow::Owned(Self::prepare(id, self.beeper.step(node, *beeped, heard), o));
            }
            _ => {}
        }
    }
}

/// stateright's state, with the fault budget as its history.
pub(crate) type State = ActorModelState<Participant, Budget>;

/// A beeping algorithm on one network.
#[derive(Clone)]
pub(crate) struct BeepSystem {
    model: Arc<ActorModel<Participant, (), Budget>>,
    claims: Vec<Claim>,
}

impl BeepSystem {
    /// Whether a state's moves are few enough to list: the sets of beepers, times those who mishear.
    pub fn can_list(scenario: &Scenario) -> bool {
        let misheard =
            [Fault::MissedBeep, Fault::PhantomBeep].map(|fault| scenario.budget().left(fault));
        let sets = 2u64.saturating_pow(scenario.n.min(64) as u32);
        let faults = (scenario.n + 1).saturating_pow(misheard.iter().sum::<u64>() as u32);
        sets.saturating_mul(faults.min(sets)) <= 1 << 16
    }

    /// Without its odds, a node's toss may fall either way.
    pub fn new(
        beeper: Arc<dyn Beeper>,
        medium: Medium,
        claims: &[Claim],
        scenario: &Scenario,
        keeps_odds: bool,
    ) -> Self {
        let graph = scenario.graph().cloned();
        let participant =
            Participant { beeper, medium, graph, n: scenario.n as u32, start: 0, keeps_odds };
        let parts = (0..=participant.n)
            .map(|seat| Participant { start: scenario.start_state(seat), ..participant.clone() });
        let model = ActorModel::new((), scenario.budget()).actors(parts);
        Self {
            model: Arc::new(model.init_network(Network::new_ordered([]))),
            claims: claims.to_vec(),
        }
    }

    /// The nodes of a state, by seat.
    pub fn nodes(state: &State) -> impl Iterator<Item = (u32, &BeepNode)> {
        (0..).zip(&state.actor_states).filter_map(|(seat, participant)| match &**participant {
            PartState::Node { node, .. } => Some((seat, node)),
            _ => None,
        })
    }

    fn live(state: &State) -> impl Iterator<Item = (u32, &BeepNode)> {
        Self::nodes(state).filter(|(_, node)| node.is_live())
    }

    fn is_possible(&self, state: &State, step: &BeepMove) -> bool {
        let live: Vec<_> = Self::live(state).map(|(seat, _)| seat).collect();
        let fit = |seats: &[u32], fault: Option<Fault>| {
            seats.is_sorted_by(|a, b| a < b)
                && seats.iter().all(|seat| live.contains(seat))
                && fault.is_none_or(|fault| seats.len() as u64 <= state.history.left(fault))
        };
        let (beep, missed, phantom) = match step {
            BeepMove::Crash { node } => {
                let is_up =
                    Self::nodes(state).any(|(seat, beeper)| seat == *node && !beeper.crashed);
                return is_up && state.history.left(Fault::Crash) > 0;
            }
            BeepMove::Step { beep, missed, phantom } => (beep, missed, phantom),
        };
        let hears = |&node: &u32| self.model.actors[0].hears(node, beep);
        !live.is_empty()
            && fit(beep, None)
            && Self::live(state).all(|(seat, node)| options(node).contains(&beep.contains(&seat)))
            && fit(missed, Some(Fault::MissedBeep))
            && missed.iter().all(hears)
            && fit(phantom, Some(Fault::PhantomBeep))
            && !phantom.iter().any(hears)
    }
}

/// A probability to four significant digits, of itself or of what it lacks.
fn odds(probability: f64) -> String {
    match probability {
        1e-3..=0.999 | 0.0 | 1.0 => {
            format!("{probability:.*}", (3.0 - libm::log10(probability).floor()).min(6.0) as usize)
        }
        ..0.5 => format!("{probability:.3e}"),
        _ => format!("1 - {:.3e}", 1.0 - probability),
    }
}

/// Every subset of `items` that has at most `most` members, the empty one first.
fn subsets(items: &[u32], most: u64) -> Vec<Vec<u32>> {
    items.iter().fold(vec![Vec::new()], |mut subsets, &item| {
        let small = subsets.iter().filter(|subset| (subset.len() as u64) < most);
        let grown: Vec<_> = small.map(|subset| [subset.as_slice(), &[item]].concat()).collect();
        subsets.extend(grown);
        subsets
    })
}

impl Model for BeepSystem {
    type State = State;
    type Action = BeepMove;

    fn init_states(&self) -> Vec<State> {
        self.model.init_states()
    }

    fn actions(&self, state: &State, moves: &mut Vec<BeepMove>) {
        let seats = |keep: &dyn Fn(u32, &BeepNode) -> bool| -> Vec<u32> {
            Self::live(state)
                .filter(|&(seat, node)| keep(seat, node))
                .map(|(seat, _)| seat)
                .collect()
        };
        if self.breach(state).is_some() {
            return;
        }
        let (budget, mut faults) = (state.history, Vec::new());
        let tossing = subsets(&seats(&|_, node| node.may_listen && node.may_beep), u64::MAX);
        for chosen in tossing.into_iter().filter(|_| Self::live(state).next().is_some()) {
            let beep = seats(&|seat, node| !node.may_listen || chosen.contains(&seat));
            let hears = |seat| self.model.actors[0].hears(seat, &beep);
            for missed in subsets(&seats(&|seat, _| hears(seat)), budget.left(Fault::MissedBeep)) {
                for phantom in
                    subsets(&seats(&|seat, _| !hears(seat)), budget.left(Fault::PhantomBeep))
                {
                    let list = if missed.is_empty() && phantom.is_empty() {
                        &mut *moves
                    } else {
                        &mut faults
                    };
                    list.push(BeepMove::Step {
                        beep: beep.clone(),
                        missed: missed.clone(),
                        phantom,
                    });
                }
            }
        }
        moves.append(&mut faults);
        if budget.left(Fault::Crash) > 0 {
            // The crash of a node that has finished changes no role and no step.
            let is_seen = self.claims.iter().any(|claim| claim.kind.tells_nodes_apart());
            let up = Self::nodes(state)
                .filter(|(_, beeper)| beeper.is_live() || is_seen && !beeper.crashed);
            moves.extend(up.map(|(node, _)| BeepMove::Crash { node }));
        }
    }

    fn next_state(&self, state: &State, step: BeepMove) -> Option<State> {
        let (id, mut next) = (|node: u32| Id::from(node as usize), state.clone());
        let (beep, missed, phantom) = match step {
            BeepMove::Step { beep, missed, phantom } => (beep, missed, phantom),
            BeepMove::Crash { node: seat } => {
                let node = Self::nodes(state).nth(seat as usize)?.1.crash();
                next.actor_states[seat as usize] =
                    Arc::new(PartState::Node { node, beeped: false });
                next.random_choices[seat as usize].map.clear();
                next.history = next.history.spend(Fault::Crash, 1)?;
                return Some(next);
            }
        };
        let (n, medium) = (self.model.actors[0].n, id(self.model.actors[0].n));
        for (seat, _) in Self::live(state) {
            let (key, random) = (String::new(), beep.contains(&seat));
            next = self.model.next_state(&next, SelectRandom { actor: id(seat), key, random })?;
        }
        for &seat in &beep {
            next = self
                .model
                .next_state(&next, Deliver { src: id(seat), dst: medium, msg: Signal::Beep })?;
        }
        next = self.model.next_state(&next, Timeout(medium, ()))?;
        for seat in 0..n {
            let Network::Ordered(flows) = &mut next.network else { return None };
            let signal = flows.get_mut(&(medium, id(seat)))?.front_mut()?;
            if missed.contains(&seat) || phantom.contains(&seat) {
                *signal = Signal::Heard(phantom.contains(&seat));
            }
            let delivery = Deliver { src: medium, dst: id(seat), msg: *signal };
            next = self.model.next_state(&next, delivery)?;
        }
        let budget = next.history.spend(Fault::MissedBeep, missed.len() as u64)?;
        next.history = budget.spend(Fault::PhantomBeep, phantom.len() as u64)?;
        Some(next)
    }
}

impl System for BeepSystem {
    fn label(&self, state: &State, step: &BeepMove) -> Label {
        match step {
            BeepMove::Step { beep, .. } if !self.name(state, step).is_fault() => {
                Label::of_step(Self::live(state).any(|(_, node)| node.tosses), beep.len() as u64)
            }
            _ => Label::Fault,
        }
    }

    fn is_one_choice(_: &BeepMove, b: &BeepMove) -> bool {
        matches!(b, BeepMove::Step { missed, phantom, .. } if missed.is_empty() && phantom.is_empty())
    }

    fn claims(&self) -> &[Claim] {
        &self.claims
    }

    fn judge(&self, state: &State) -> Observation {
        let member = |(_, node): (u32, &BeepNode)| Member {
            role: node.role,
            is_largest: true,
            is_live: !node.crashed,
            has_panicked: node.panic.is_some(),
        };
        let at_end = Self::live(state).next().is_none() && self.breach(state).is_none();
        let Participant { beeper, medium, .. } = &self.model.actors[0];
        let nodes: Vec<_> = Self::nodes(state).map(|(_, node)| node).collect();
        let holds = |property| {
            let is_excused = self.breach(state).is_some();
            watch(&medium.snapshot(&nodes), |world| is_excused || beeper.holds(property, world))
        };
        super::judge(&self.claims, &Vec::from_iter(Self::nodes(state).map(member)), at_end, holds)
    }

    fn leader(&self, state: &State) -> Option<u32> {
        Self::nodes(state)
            .find(|(_, beeper)| beeper.role == Role::Leader && !beeper.crashed)
            .map(|beeper| beeper.0)
    }

    fn without_faults(&self, mut state: State) -> State {
        state.history = Budget::default();
        state
    }

    fn panic(&self, state: &State) -> Option<Panic> {
        Self::nodes(state).find_map(|(node, own)| Some(Panic { node, message: own.panic.clone()? }))
    }

    fn breach(&self, state: &State) -> Option<Misconduct> {
        state.actor_states.iter().find_map(|participant| match &**participant {
            PartState::Misbehaved(what) => Some(what.clone()),
            _ => None,
        })
    }

    fn name(&self, _: &State, step: &BeepMove) -> Action {
        match step.clone() {
            BeepMove::Step { beep, missed, phantom } => Action::Step { beep, missed, phantom },
            BeepMove::Crash { node } => Action::Crash { node },
        }
    }

    fn named(&self, state: &State, action: &Action) -> Vec<BeepMove> {
        let step = match action.clone() {
            Action::Step { beep, missed, phantom } => {
                Some(BeepMove::Step { beep, missed, phantom })
            }
            Action::Crash { node } => Some(BeepMove::Crash { node }),
            _ => None,
        };
        step.into_iter().filter(|step| self.is_possible(state, step)).collect()
    }

    fn roles(&self, state: &State) -> Vec<Role> {
        Self::nodes(state).map(|(_, node)| node.role).collect()
    }

    fn views(&self, state: &State) -> Vec<View> {
        let view = |(_, node): (u32, &BeepNode)| {
            let chance = self.model.actors[0].beeper.chance(node);
            let pending = match chance {
                _ if node.crashed => Some("crashed".to_owned()),
                Some(chance) => {
                    Some(format!("about to beep with probability {}", odds(chance.value)))
                }
                None if node.tosses => Some("about to toss".to_owned()),
                None => node.may_beep.then(|| "about to beep".to_owned()),
            };
            View {
                role: node.role,
                state: format!("{:?}", node.control),
                pending: Vec::from_iter(pending),
            }
        };
        Self::nodes(state).map(view).collect()
    }
}
