//! The reference system for message passing: a thin wrapper of stateright's `ActorModel`.
//!
//! The wrapper adds what stateright lacks: coins come first, faults have budgets, and nodes can be
//! parted, paused or stopped inside a handler. Every channel is one of stateright's ordered flows,
//! kept sorted where it has no order, since stateright skips the no-op deliveries of other networks.

use super::node::{Node, OUTSIDE, Routed};
use crate::network::{Budget, Input, Life, Link, Move, Outage, Scenario};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Actors, Channels, Claim, Fault, Reaction, Role, Saved, Seat, Status, Token};
use stateright::Model;
use stateright::actor::{ActorModel, ActorModelAction, ActorModelState, Id, Network};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// What stateright's state lacks, and keeps as its history.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct History {
    pub budget: Budget,
    pub lives: Vec<Life>,
    /// The faults on links that are open, in rising order.
    pub outages: Vec<Outage>,
}

pub(crate) type State = ActorModelState<Node, History>;

/// A message-passing algorithm on one network.
#[derive(Clone)]
pub(crate) struct ActorSystem {
    model: Arc<ActorModel<Node, (), History>>,
    pub(super) actors: Actors,
    pub(super) claims: Vec<Claim>,
    pub(super) scenario: Arc<Scenario>,
}

fn flows(state: &mut State) -> &mut BTreeMap<(Id, Id), VecDeque<Routed>> {
    let Network::Ordered(flows) = &mut state.network else {
        unreachable!("the network is ordered")
    };
    flows
}

pub(super) fn statuses(state: &State) -> impl Iterator<Item = &Status> {
    state.actor_states.iter().filter_map(|node| (**node).as_ref().ok())
}

pub(super) fn status(state: &State, node: u32) -> Option<&Status> {
    (*state.actor_states[node as usize]).as_ref().ok()
}

pub(super) fn storage(state: &State, node: u32) -> Option<&Saved> {
    state.actor_storages[node as usize].as_ref()?.as_ref()
}

pub(super) fn life(state: &State, node: u32) -> Life {
    state.history.lives[node as usize]
}

/// Whether a node will never take another step.
pub(super) fn is_halted(state: &State, node: u32) -> bool {
    matches!(life(state, node), Life::Crashed | Life::Dead)
        || status(state, node).is_some_and(|status| status.beyond.is_some())
}

pub(super) fn misconduct(state: &State) -> Option<Misconduct> {
    state.actor_states.iter().find_map(|node| (**node).as_ref().err().cloned())
}

/// Stops a node as a fault does.
fn strike(state: &mut State, node: u32, fault: Fault) {
    match fault {
        Fault::Pause => state.history.lives[node as usize] = Life::Paused,
        Fault::Crash => stop(state, node, Life::Crashed),
        _ => stop(state, node, Life::Down),
    }
    if fault == Fault::Wipe {
        state.actor_storages[node as usize] = Some(None);
    }
}

/// Puts a node into a state in which it has no timer and no coin.
fn stop(state: &mut State, node: u32, life: Life) {
    state.history.lives[node as usize] = life;
    state.crashed[node as usize] = true;
    state.timers_set[node as usize].cancel_all();
    state.random_choices[node as usize].map.clear();
}

pub(super) fn coin(state: &State, node: u32) -> &[(Token, u64)] {
    state.random_choices[node as usize].map.values().next().map_or(&[], Vec::as_slice)
}

pub(super) fn timers(state: &State, node: u32) -> Vec<&Token> {
    let mut timers: Vec<_> = state.timers_set[node as usize].iter().map(|timer| &timer.1).collect();
    timers.sort();
    timers
}

impl ActorSystem {
    pub fn new(actors: &Actors, claims: &[Claim], scenario: &Scenario) -> Self {
        let actors = &scenario.place(actors);
        let nodes =
            scenario.seats(actors.topology).map(|seat| Node { seat, actors: actors.clone() });
        let lives = vec![Life::Up; scenario.n as usize];
        let history = History { budget: scenario.budget(), lives, outages: Vec::new() };
        let model = ActorModel::new((), history).actors(nodes);
        Self {
            model: Arc::new(model.init_network(Network::new_ordered([]))),
            actors: actors.clone(),
            claims: claims.to_vec(),
            scenario: Arc::new(scenario.clone()),
        }
    }

    pub(super) fn n(&self) -> u32 {
        self.model.actors.len() as u32
    }

    pub(super) fn node(&self, node: u32) -> &Node {
        &self.model.actors[node as usize]
    }

    pub(super) fn seat(&self, node: u32) -> Seat {
        self.node(node).seat
    }

    pub(super) fn links_into(&self, node: u32) -> impl Iterator<Item = Link> + use<> {
        (0..self.node(node).sources().len() as u32).map(move |port| Link { node, port })
    }

    pub(super) fn source(&self, link: Link) -> Id {
        self.node(link.node).sources()[link.port as usize]
    }

    pub(super) fn sender(&self, link: Link) -> u32 {
        usize::from(self.source(link)) as u32 % self.n()
    }

    fn ends(&self, link: Link) -> (Id, Id) {
        (self.seat(self.sender(link)).id(), self.seat(link.node).id())
    }

    /// The messages in one channel, from its head.
    pub fn channel<'a>(&self, state: &'a State, link: Link) -> Vec<&'a Token> {
        let Network::Ordered(flows) = &state.network else {
            unreachable!("the network is ordered")
        };
        let flow = flows.get(&self.ends(link)).into_iter().flatten();
        flow.filter(|routed| routed.0 == link.port).map(|routed| &routed.1).collect()
    }

    pub(super) fn is_fifo(&self) -> bool {
        let keeps_order =
            self.actors.channels == Channels::Fifo || self.scenario.has_unit_schedule();
        keeps_order && !self.scenario.unreliable
    }

    pub(super) fn ready(&self, channel: &[&Token]) -> Vec<u32> {
        let is_ready = |&i: &usize| match self.is_fifo() {
            true => channel[i].is_late || channel[..i].iter().all(|earlier| earlier.is_late),
            false => i == 0 || channel[i] != channel[i - 1],
        };
        (0..channel.len()).filter(is_ready).map(|i| i as u32).collect()
    }

    /// Whether an open fault has taken down the link from one node to another.
    pub(super) fn is_severed(state: &State, from: u32, to: u32) -> bool {
        let severs = |outage: &Outage| match *outage {
            Outage::Partition(group) => group >> from & 1 != group >> to & 1,
            Outage::OneWayCut(a, b) => a == from && b == to,
            Outage::Cut(a, b) => a == from.min(to) && b == from.max(to),
            Outage::Isolation(node) => node == from || node == to,
        };
        from != to && state.history.outages.iter().any(severs)
    }

    pub(super) fn is_parted(&self, state: &State, link: Link) -> bool {
        Self::is_severed(state, self.sender(link), link.node)
    }

    /// The node whose handler a move calls, and with what.
    pub(super) fn input(&self, state: &State, step: Move) -> Option<(u32, Input<Token>)> {
        let Move::Handle { node, input } = step else { return None };
        let input = match input {
            Input::Message { port, message: position } => {
                let link = Link { node, port };
                let is_lost = matches!(life(state, node), Life::Down | Life::Unstarted)
                    || self.is_parted(state, link);
                let message =
                    *self.channel(state, link).get(position as usize).filter(|_| !is_lost)?;
                Input::Message { port, message: message.clone() }
            }
            Input::Outside(index) => {
                Input::Outside(status(state, node)?.inputs.get(index as usize)?.clone())
            }
            Input::Coin(option) => Input::Coin(coin(state, node).get(option as usize)?.0.clone()),
            Input::Timer(timer) => {
                Input::Timer((*timers(state, node).get(timer as usize)?).clone())
            }
            Input::Start if life(state, node) == Life::Paused => return None,
            Input::Start => Input::Start,
        };
        Some((node, input))
    }

    /// The node whose handler a move calls, what the handler gets done, and its messages' channels.
    pub(super) fn reaction(&self, state: &State, step: Move) -> Option<(u32, Reaction, Vec<Link>)> {
        if let Move::Abort { node, input, point, .. } = step {
            let (_, mut reaction, mut links) =
                self.reaction(state, Move::Handle { node, input })?;
            let &(sends, saves) = self.abort_points(&reaction).get(point as usize)?;
            reaction.saves.truncate(saves);
            reaction.sends.truncate(sends);
            links.truncate(sends);
            return Some((node, Reaction { timers: Vec::new(), ..reaction }, links));
        }
        let (node, input) = self.input(state, step)?;
        let request = self.node(node).request(status(state, node)?, input);
        let request = request.with_saved(storage(state, node));
        let (reaction, links) = self.node(node).call(&request).ok()?;
        Some((node, reaction, links))
    }

    /// How many of its sends and saves a handler has done, at each point where its node can go down.
    pub(super) fn abort_points(&self, reaction: &Reaction) -> Vec<(usize, usize)> {
        let (mut points, mut sends, mut saves) = (Vec::new(), 0, 0);
        while (sends, saves) != (reaction.sends.len(), reaction.saves.len()) {
            let is_save_next = reaction.saves.get(saves).is_some_and(|save| save.0 == sends);
            let loses_sends =
                sends + saves > 0 && !self.scenario.unreliable && reaction.status.beyond.is_none();
            points.extend((is_save_next || loses_sends).then_some((sends, saves)));
            (sends, saves) = if is_save_next { (sends, saves + 1) } else { (sends + 1, saves) };
        }
        points
    }

    fn edit(&self, state: &mut State, link: Link, edit: impl FnOnce(&mut Vec<Token>)) {
        let mut channel = self.channel(state, link).into_iter().cloned().collect();
        edit(&mut channel);
        let flow = flows(state).entry(self.ends(link)).or_default();
        flow.retain(|routed| routed.0 != link.port);
        flow.extend(channel.into_iter().map(|message| (link.port, message)));
    }

    /// Gives equal states one form, and cuts halted nodes off.
    fn tidy(&self, mut state: State) -> State {
        let halted: Vec<_> = (0..self.n()).map(|node| is_halted(&state, node)).collect();
        for node in (0..halted.len()).filter(|&node| halted[node]) {
            state.timers_set[node].cancel_all();
            state.random_choices[node].map.clear();
        }
        flows(&mut state).retain(|&(sender, receiver), flow| {
            if self.scenario.unreliable {
                let all = std::mem::take(flow);
                all.into_iter().for_each(|envelope| {
                    flow.extend((!flow.contains(&envelope)).then_some(envelope))
                });
            }
            match self.is_fifo() {
                true => flow.make_contiguous().sort_by_key(|routed| routed.0),
                false => flow.make_contiguous().sort(),
            }
            let (a, b) = (usize::from(sender) as u32, usize::from(receiver) as u32);
            let is_cut = self.scenario.links.is_cut(a, b);
            !flow.is_empty() && !halted[b as usize] && !is_cut
        });
        state
    }

    /// The state in which a message has arrived and nothing has been done about it.
    fn arrived(&self, state: &State, link: Link, position: u32) -> State {
        let mut next = state.clone();
        if !self.scenario.unreliable {
            self.edit(&mut next, link, |channel| drop(channel.remove(position as usize)));
        }
        next
    }

    fn handled(&self, state: &State, step: Move) -> Option<State> {
        let (node, input) = self.input(state, step)?;
        let (id, act) = (self.seat(node).id(), |action| self.model.next_state(state, action));
        match (step.input()?.1, input) {
            (_, Input::Message { message, .. }) => {
                let (link, position) = step.arrival()?;
                let ((src, dst), msg) = (self.ends(link), (link.port, message.clone()));
                // stateright takes the first of equal messages, so this one goes to the front.
                let mut state = state.clone();
                self.edit(&mut state, link, |channel| {
                    channel[..=position as usize].rotate_right(1)
                });
                let mut next =
                    self.model.next_state(&state, ActorModelAction::Deliver { src, dst, msg })?;
                if self.scenario.unreliable {
                    self.edit(&mut next, link, |channel| channel.push(message.clone()));
                }
                Some(next)
            }
            (_, Input::Outside(message)) => {
                let (mut state, msg) = (state.clone(), (OUTSIDE, message));
                flows(&mut state).entry((id, id)).or_default().push_front(msg.clone());
                self.model.next_state(&state, ActorModelAction::Deliver { src: id, dst: id, msg })
            }
            (Input::Coin(option), _) => {
                let (key, random) = (node.to_string(), coin(state, node)[option as usize].clone());
                act(ActorModelAction::SelectRandom { actor: id, key, random })
            }
            (_, Input::Timer(timer)) => act(ActorModelAction::Timeout(id, (node, timer.clone()))),
            _ => {
                let mut next = act(ActorModelAction::Recover(id))?;
                next.history.lives[node as usize] = Life::Up;
                Some(next)
            }
        }
    }

    fn aborted(&self, state: &State, step: Move) -> Option<State> {
        let (node, reaction, links) = self.reaction(state, step)?;
        let mut next = match step.arrival() {
            Some((link, position)) => self.arrived(state, link, position),
            None => state.clone(),
        };
        for (link, (_, message)) in links.into_iter().zip(reaction.sends) {
            self.edit(&mut next, link, |channel| channel.push(message));
        }
        if let Some((_, saved)) = reaction.saves.last() {
            next.actor_storages[node as usize] = Some(Some(saved.clone()));
        }
        // A node that has saved all that it meant to shows its new state, and any other its old one.
        let (_, whole, _) = self.reaction(state, Move::Handle { node, input: step.input()?.1 })?;
        if whole.saves.len() == reaction.saves.len() {
            next.actor_states[node as usize] = Arc::new(Ok(reaction.status));
        }
        strike(&mut next, node, step.fault()?.kind);
        Some(next)
    }
}

impl Model for ActorSystem {
    type State = State;
    type Action = Move;

    fn init_states(&self) -> Vec<State> {
        let mut state = self.model.init_states().remove(0);
        for node in 0..self.n() {
            let first_storage = self.actors.handlers.first_storage(self.seat(node));
            state.actor_storages[node as usize].get_or_insert(first_storage.clone());
            let Some(life) = self.life_before_start(&state, node) else { continue };
            stop(&mut state, node, life);
            state.actor_storages[node as usize] = Some(first_storage);
            flows(&mut state).retain(|&(sender, _), _| sender != self.seat(node).id());
            if let (Life::Unstarted, Ok(status)) =
                (life, Arc::make_mut(&mut state.actor_states[node as usize]))
            {
                status.role = Role::Undecided;
            }
        }
        vec![self.tidy(state)]
    }

    fn actions(&self, state: &State, moves: &mut Vec<Move>) {
        moves.extend(self.enabled(state));
    }

    fn next_state(&self, state: &State, step: Move) -> Option<State> {
        let changed = |change: &dyn Fn(&mut State)| {
            let mut next = state.clone();
            change(&mut next);
            next
        };
        let set_life = |node: u32, life| changed(&|next| next.history.lives[node as usize] = life);
        let mut next = match step {
            _ if self.input(state, step).is_some() => self.handled(state, step)?,
            Move::Handle {
                input: Input::Coin(_) | Input::Timer(_) | Input::Outside(_), ..
            } => return None,
            Move::Tamper { link, position, .. } | Move::Delay { link, position, .. }
                if position as usize >= self.channel(state, link).len() =>
            {
                return None;
            }
            Move::Handle { input: Input::Message { .. }, .. } => {
                let (link, position) = step.arrival()?;
                self.channel(state, link).get(position as usize)?;
                self.arrived(state, link, position)
            }
            Move::Delay { link, position, .. } => changed(&|next| {
                self.edit(next, link, |channel| {
                    channel[position as usize] = channel[position as usize].late()
                })
            }),
            Move::Handle { node, input: Input::Start } => set_life(node, Life::Up),
            Move::Abort { .. } => self.aborted(state, step)?,
            Move::Fail { fault, node } => changed(&|next| strike(next, node, fault.kind)),
            Move::Sever { outage, .. } => changed(&|next| {
                next.history.outages.push(outage);
                next.history.outages.sort();
            }),
            Move::Heal { outage, .. } => {
                changed(&|next| next.history.outages.retain(|&open| open != outage))
            }
            Move::Wait => state.clone(),
            Move::Tamper { fault, link, position, to } => changed(&|next| {
                self.edit(next, link, |channel| {
                    let message = channel[position as usize].clone();
                    if fault.kind != Fault::Duplicate {
                        channel.remove(position as usize);
                    }
                    if fault.kind != Fault::Loss {
                        channel.insert(to as usize, message);
                    }
                })
            }),
        };
        if let Some(fault) = step.fault() {
            next.history.budget = next.history.budget.spend(fault, 1)?;
        }
        if let Some((_, Input::Outside(_))) = step.input() {
            next.history.budget = next.history.budget.spend(Fault::Input, 1)?;
        }
        Some(self.tidy(next))
    }
}
