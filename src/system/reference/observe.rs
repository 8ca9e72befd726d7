//! What properties and people see of the reference system for message passing.

use super::Member;
use super::actors::{
    ActorSystem, State, coin, life, misconduct, status, statuses, storage, timers,
};
use super::connections::Between;
use crate::network::{Budget, Life, Link, Move, Outage, Wiring};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{
    Claim, Fault, InFlight, Input, Observation, Reaction, Reads, Request, Role, Snapshot, Status,
    Token, watch,
};
use crate::system::Panic;
use crate::system::{Action, Label, Origin, Sent, System, View};

fn is_up(state: &State, node: u32) -> bool {
    matches!(life(state, node), Life::Up | Life::Paused | Life::Starting)
}

impl ActorSystem {
    pub(super) fn origin(&self, link: Link) -> Origin {
        Origin::of(Wiring::of(self.seat(0)), link)
    }

    pub(super) fn links(&self) -> impl Iterator<Item = Link> {
        (0..self.n()).flat_map(|node| self.links_into(node))
    }

    /// Each node without its timers and messages, of which a system with clocks has more to say.
    pub(super) fn views_of_nodes(&self, state: &State) -> Vec<View> {
        let view = |(node, role): (u32, Role)| {
            let mut pending = Vec::from_iter(
                match life(state, node) {
                    Life::Up => None,
                    Life::Crashed => Some("crashed"),
                    Life::Down | Life::Wiped => Some("down"),
                    Life::Unstarted => Some("not started yet"),
                    Life::Paused => Some("paused"),
                    Life::Dead => Some("dead"),
                    Life::Starting => Some("about to start"),
                }
                .map(str::to_owned),
            );
            pending.extend(state.history.outages.iter().filter_map(|&outage| match outage {
                Outage::Partition(group) if group >> node & 1 == 1 => {
                    Some(format!("parted, in the group {:?}", self.members(group)))
                }
                Outage::Isolation(isolated) if isolated == node => Some("isolated".to_owned()),
                Outage::OneWayCut(from, to) if to == node => {
                    Some(format!("cannot hear node {from}"))
                }
                Outage::Cut(a, b) if a == node || b == node => {
                    Some(format!("cut off from node {}", a + b - node))
                }
                _ => None,
            }));
            pending.extend(storage(state, node).map(|saved| format!("has saved {saved:?}")));
            let options: Vec<_> = coin(state, node).iter().map(|option| &option.0).collect();
            pending
                .extend((!options.is_empty()).then(|| format!("about to draw from {options:?}")));
            let state = match &*state.actor_states[node as usize] {
                Ok(status) => format!("{:?}", status.state),
                Err(breach) => breach.to_string(),
            };
            View { role, state, pending }
        };
        (0..).zip(self.roles(state)).map(view).collect()
    }

    fn in_flight<'a>(&self, state: &'a State) -> Vec<InFlight<'a>> {
        let on = |link: Link| {
            let (from, to) = (self.source(link), self.seat(link.node).id());
            self.channel(state, link).into_iter().map(move |message| (from, to, message))
        };
        self.links().flat_map(on).collect()
    }

    /// Evaluates the condition of a property.
    pub(super) fn holds(&self, state: &State, property: usize) -> (bool, Reads) {
        let nodes = (0..).zip(statuses(state));
        let nodes =
            nodes.map(|(node, own)| (&own.state, own.role, self.seat(node), is_up(state, node)));
        let (in_flight, between) = (|| self.in_flight(state), Between(self, state));
        let world = Snapshot::new(nodes).with_messages(&in_flight).with_network(&between);
        watch(&world, |world| self.actors.handlers.holds(property, world))
    }

    fn is_end(&self, state: &State) -> bool {
        let is_idle = |node| {
            matches!(life(state, node), Life::Up | Life::Crashed | Life::Dead)
                && coin(state, node).is_empty()
                && timers(state, node).is_empty()
        };
        state.network.len() == 0
            && (state.history.outages.is_empty() || self.scenario.lasting)
            && (0..self.n()).all(is_idle)
            && self.boundary(state).is_none()
    }

    /// The seats whose bits are set.
    fn members(&self, group: u32) -> Vec<u32> {
        (0..self.n()).filter(|node| group >> node & 1 == 1).collect()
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
        if step.is_optional() { Label::Fault } else { Label::Plain }
    }

    fn is_disturbance(step: &Move) -> bool {
        step.is_disturbance()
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
        let takes_part = |(node, status): &(u32, &Status)| {
            status.service.is_none() && life(state, *node) != Life::Dead
        };
        let members = || (0..).zip(statuses(state)).filter(takes_part);
        let largest = members().map(|(node, _)| self.seat(node).identity).max();
        let member = |(node, status): (u32, &Status)| Member {
            role: status.role,
            is_largest: Some(self.seat(node).identity) == largest,
            is_live: is_up(state, node),
            has_panicked: status.panic.is_some(),
        };
        let members: Vec<_> = members().map(member).collect();
        super::judge(&self.claims, &members, self.is_end(state), |property| {
            self.holds(state, property)
        })
    }

    fn panic(&self, state: &State) -> Option<Panic> {
        let mut seated = (0..self.n()).filter(|&node| life(state, node) != Life::Dead);
        seated.find_map(|node| Some(Panic { node, message: status(state, node)?.panic.clone()? }))
    }

    fn breach(&self, state: &State) -> Option<Misconduct> {
        misconduct(state)
    }

    fn boundary(&self, state: &State) -> Option<String> {
        let seated = (0..).zip(statuses(state)).filter(|entry| life(state, entry.0) != Life::Dead);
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
                match fault.kind {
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
            Move::Handle { node, input: Input::Outside(index) } => {
                let inputs = &status(state, node).expect("the node has inputs").inputs;
                Action::Input { node, message: format!("{:?}", inputs[index as usize]) }
            }
            Move::Fail { fault, node } => match fault.kind {
                Fault::Restart => Action::Down { node },
                Fault::Wipe => Action::Wipe { node },
                Fault::Pause => Action::Pause { node },
                _ => Action::Crash { node },
            },
            Move::Handle { node, input: Input::Start } => match life(state, node) {
                Life::Paused => Action::Resume { node },
                Life::Starting | Life::Unstarted => Action::Start { node },
                _ => {
                    let storage = storage(state, node);
                    Action::Back { node, storage: storage.map(|saved| format!("{saved:?}")) }
                }
            },
            Move::Delay { link, position, .. } => {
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
                let (crashes, wipes) = (fault.kind == Fault::Crash, fault.kind == Fault::Wipe);
                Action::Abort { node, during, unsaved, unsent, crashes, wipes }
            }
            Move::Sever { outage, .. } => match outage {
                Outage::Partition(group) => Action::Partition { group: self.members(group) },
                Outage::OneWayCut(from, to) => Action::Cut { from, to, one_way: true },
                Outage::Cut(from, to) => Action::Cut { from, to, one_way: false },
                Outage::Isolation(node) => Action::Isolate { node },
            },
            Move::Heal { outage, .. } => match outage {
                Outage::Partition(_) => Action::Heal,
                Outage::OneWayCut(from, to) => Action::Repair { from, to, one_way: true },
                Outage::Cut(from, to) => Action::Repair { from, to, one_way: false },
                Outage::Isolation(node) => Action::Reconnect { node },
            },
            Move::Wait => Action::Wait,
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
                self.node(node)
                    .call(&Request::first_start())
                    .map(|start| self.sent(node, start.0, start.1))
            };
            return started.flat_map(|node| sends(node).unwrap_or_default()).collect();
        };
        self.reaction(state, step)
            .map_or(Vec::new(), |(node, reaction, links)| self.sent(node, reaction, links))
    }

    fn saved(&self, state: &State, step: &Move) -> Option<String> {
        Some(format!("{:?}", self.reaction(state, *step)?.1.saves.last()?.1))
    }

    fn roles(&self, state: &State) -> Vec<Role> {
        let role = |node: &Result<Status, _>| node.as_ref().map_or(Role::Undecided, |s| s.role);
        state.actor_states.iter().map(|node| role(node)).collect()
    }

    fn services(&self, state: &State) -> Vec<u32> {
        let is_service = |&node: &u32| status(state, node).is_some_and(|own| own.service.is_some());
        (0..self.n()).filter(is_service).collect()
    }

    fn views(&self, state: &State) -> Vec<View> {
        let mut views = self.views_of_nodes(state);
        for (node, View { pending, .. }) in (0..).zip(&mut views) {
            pending
                .extend(timers(state, node).iter().map(|timer| format!("timer {timer:?} is set")));
            for link in self.links_into(node) {
                let (channel, from) = (self.channel(state, link), self.origin(link));
                pending.extend((!channel.is_empty()).then(|| format!("from {from}: {channel:?}")));
            }
        }
        views
    }
}
