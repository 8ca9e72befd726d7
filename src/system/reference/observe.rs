//! What properties and people see of the reference system for message passing.

use super::Member;
use super::actors::{ActorSystem, State, coin, life, misconduct, statuses, timers};
use crate::network::{Budget, Life, Link, Move, Wiring};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{
    Claim, Fault, InFlight, Input, Observation, Reaction, Request, Role, Snapshot, Status, Token,
    watch,
};
use crate::system::{Action, Label, Origin, Sent, System, View};

impl ActorSystem {
    fn origin(&self, link: Link) -> Origin {
        Origin::of(Wiring::of(self.seat(0)), link)
    }

    pub(super) fn links(&self) -> impl Iterator<Item = Link> {
        (0..self.n()).flat_map(|node| self.links_into(node))
    }

    fn in_flight<'a>(&self, state: &'a State) -> Vec<InFlight<'a>> {
        let on = |link: Link| {
            let (from, to) = (self.source(link), self.seat(link.node).id());
            self.channel(state, link).into_iter().map(move |message| (from, to, message))
        };
        self.links().flat_map(on).collect()
    }

    fn is_end(&self, state: &State) -> bool {
        let is_idle = |node| {
            matches!(life(state, node), Life::Up | Life::Crashed | Life::Dead)
                && coin(state, node).is_empty()
                && timers(state, node).is_empty()
        };
        state.network.len() == 0
            && state.history.parted.is_empty()
            && (0..self.n()).all(is_idle)
            && self.boundary(state).is_none()
    }

    fn sent(&self, sender: u32, reaction: Reaction, links: Vec<Link>) -> Vec<Sent> {
        let sent = |(link, (_, message)): (Link, (_, Token))| Sent {
            sender,
            node: link.node,
            from: self.origin(link),
            message: format!("{message:?}"),
        };
        links.into_iter().zip(reaction.sends).map(sent).collect()
    }
}

impl System for ActorSystem {
    fn label(&self, _: &State, step: &Move) -> Label {
        if step.fault().is_some() { Label::Fault } else { Label::Plain }
    }

    fn is_one_choice(_: &Move, b: &Move) -> bool {
        matches!(b, Move::Handle { input: Input::Coin(1..), .. })
    }

    fn claims(&self) -> &[Claim] {
        &self.claims
    }

    fn judge(&self, state: &State) -> Observation {
        if self.breach(state).is_some() {
            return Observation::default();
        }
        let is_up = |node| !matches!(life(state, node), Life::Crashed | Life::Down | Life::Dead);
        let takes_part = |(node, status): &(u32, &Status)| {
            status.service.is_none() && life(state, *node) != Life::Dead
        };
        let members = || (0..).zip(statuses(state)).filter(takes_part);
        let largest = members().map(|(node, _)| self.seat(node).identity).max();
        let member = |(node, status): (u32, &Status)| Member {
            role: status.role,
            is_largest: Some(self.seat(node).identity) == largest,
            is_live: is_up(node),
        };
        let members: Vec<_> = members().map(member).collect();
        super::judge(&self.claims, &members, self.is_end(state), |property| {
            let seen = (0..).zip(statuses(state));
            let seen = seen.map(|(node, it)| (&it.state, it.role, self.seat(node), is_up(node)));
            let in_flight = || self.in_flight(state);
            let world = Snapshot::new(seen).with_messages(&in_flight);
            watch(&world, |world| self.actors.handlers.holds(property, world))
        })
    }

    fn breach(&self, state: &State) -> Option<Misconduct> {
        misconduct(state)
    }

    fn boundary(&self, state: &State) -> Option<String> {
        let seated = (0..).zip(statuses(state)).filter(|it| life(state, it.0) != Life::Dead);
        seated.filter_map(|(_, status)| status.beyond.clone()).min()
    }

    fn longest_channel(&self, state: &State) -> usize {
        self.links().map(|link| self.channel(state, link).len()).max().unwrap_or(0)
    }

    fn without_faults(&self, mut state: State) -> State {
        state.history.budget = Budget::default();
        state
    }

    fn name(&self, state: &State, step: &Move) -> Action {
        let at = |link: Link, position: u32| {
            let message = format!("{:?}", self.channel(state, link)[position as usize]);
            (link.node, self.origin(link), message)
        };
        match *step {
            Move::Handle { node, input: Input::Message { port, message: position } } => {
                let link = Link { node, port };
                let ((node, from, message), parted) =
                    (at(link, position), self.is_parted(state, link));
                match self.input(state, *step) {
                    Some(_) => Action::Receive { node, from, message },
                    None => Action::Miss { node, from, message, parted },
                }
            }
            Move::Tamper { fault, link, position, to } => {
                let (node, from, message) = at(link, position);
                match fault {
                    Fault::Loss => Action::Lose { node, from, message },
                    Fault::Duplicate => Action::Duplicate { node, from, message },
                    _ => Action::Reorder { node, from, message, position, to },
                }
            }
            Move::Handle { node, input: Input::Coin(option) } => {
                Action::Toss { node, option: format!("{:?}", coin(state, node)[option as usize].0) }
            }
            Move::Handle { node, input: Input::Timer(timer) } => Action::Timeout {
                node,
                timer: format!("{:?}", timers(state, node)[timer as usize]),
            },
            Move::Fail { fault: Fault::Restart, node } => Action::Down { node },
            Move::Fail { fault: Fault::Pause, node } => Action::Pause { node },
            Move::Fail { node, .. } => Action::Crash { node },
            Move::Handle { node, input: Input::Start } => match life(state, node) {
                Life::Paused => Action::Resume { node },
                Life::Starting => Action::Start { node },
                _ => {
                    let storage = state.actor_storages[node as usize].as_ref();
                    Action::Back { node, storage: storage.map(|it| format!("{it:?}")) }
                }
            },
            Move::Delay { link, position } => {
                let (node, from, message) = at(link, position);
                Action::Delay { node, from, message }
            }
            Move::Abort { fault, node, input, point } => {
                let (_, whole, links) = self
                    .reaction(state, Move::Handle { node, input })
                    .expect("the handler is called");
                let (sends, saves) = self.abort_points(&whole)[point as usize];
                let next_save = whole.saves.get(saves).filter(|save| save.0 == sends);
                let unsaved = next_save.map(|save| format!("{:?}", save.1));
                let unsent = unsaved.is_none().then(|| self.sent(node, whole, links).remove(sends));
                let during = self.name(state, &Move::Handle { node, input }).into();
                Action::Abort { node, during, unsaved, unsent, crashes: fault == Fault::Crash }
            }
            Move::Split { group } => Action::Partition {
                group: (0..self.n()).filter(|it| group >> it & 1 == 1).collect(),
            },
            Move::Heal => Action::Heal,
        }
    }

    fn named(&self, state: &State, action: &Action) -> Vec<Move> {
        self.moves(state).into_iter().filter(|step| self.name(state, step) == *action).collect()
    }

    fn sends(&self, step: Option<(&State, &Move)>) -> Vec<Sent> {
        let Some((state, &step)) = step else {
            let start = self.start();
            let started = (0..self.n()).filter(|&node| life(&start, node) == Life::Up);
            let sends = |node| {
                self.node(node).call(&Request::first_start()).map(|it| self.sent(node, it.0, it.1))
            };
            return started.flat_map(|node| sends(node).unwrap_or_default()).collect();
        };
        self.reaction(state, step)
            .map_or(Vec::new(), |(node, it, links)| self.sent(node, it, links))
    }

    fn saved(&self, state: &State, step: &Move) -> Option<String> {
        Some(format!("{:?}", self.reaction(state, *step)?.1.saves.last()?.1))
    }

    fn roles(&self, state: &State) -> Vec<Role> {
        let role = |node: &Result<Status, _>| node.as_ref().map_or(Role::Undecided, |s| s.role);
        state.actor_states.iter().map(|node| role(node)).collect()
    }

    fn views(&self, state: &State) -> Vec<View> {
        let view = |(node, role): (u32, Role)| {
            let mut pending = Vec::from_iter(
                match life(state, node) {
                    Life::Up => None,
                    Life::Crashed => Some("crashed"),
                    Life::Down => Some("down"),
                    Life::Paused => Some("paused"),
                    Life::Dead => Some("dead"),
                    Life::Starting => Some("about to start"),
                }
                .map(str::to_owned),
            );
            let parted = &state.history.parted;
            pending
                .extend(parted.contains(&node).then(|| format!("parted, in the group {parted:?}")));
            let storage = state.actor_storages[node as usize].iter();
            pending.extend(storage.map(|saved| format!("has saved {saved:?}")));
            let options: Vec<_> = coin(state, node).iter().map(|option| &option.0).collect();
            pending
                .extend((!options.is_empty()).then(|| format!("about to draw from {options:?}")));
            pending
                .extend(timers(state, node).iter().map(|timer| format!("timer {timer:?} is set")));
            for link in self.links_into(node) {
                let (channel, from) = (self.channel(state, link), self.origin(link));
                pending.extend((!channel.is_empty()).then(|| format!("from {from}: {channel:?}")));
            }
            let state = match &*state.actor_states[node as usize] {
                Ok(status) => format!("{:?}", status.state),
                Err(breach) => breach.to_string(),
            };
            View { role, state, pending }
        };
        (0..).zip(self.roles(state)).map(view).collect()
    }
}
