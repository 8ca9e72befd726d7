//! The actors' loop against one that has no fast path.

use super::{actors, algorithms, logged, placed};
use crate::network::timing::first_arrival;
use crate::network::{Link, Scenario, Wiring};
use crate::protocol::{Actors, Input, Request, Seat, Status, Token};
use crate::simulate::trial::Trial;
use crate::simulate::{Delay, Event, EventLog, Runner, Setting, SimulationJob};
use crate::system::Action;
use std::collections::{BTreeMap, VecDeque};

/// For each node, the pip of each of its steps, and its state afterwards.
type History = Vec<Vec<(u64, String)>>;

/// A network with unit delays, whose coins fall as they did in a log.
struct Plain<'a> {
    actors: &'a Actors,
    seats: Vec<Seat>,
    tosses: Vec<VecDeque<String>>,
    nodes: BTreeMap<u32, Status>,
    sent: BTreeMap<Link, VecDeque<Token>>,
    timers: BTreeMap<(u32, Token), u64>,
    now: u64,
    messages: u128,
    history: History,
}

impl Plain<'_> {
    fn step(&mut self, node: u32, input: Option<Input<Token>>) {
        let source = |port| Wiring::of(self.seats[0]).source(Link { node, port });
        let call = &input.map_or_else(Request::first_start, |input| {
            Request::new(&self.nodes[&node].state, input, source)
        });
        let reaction = self.actors.handlers.react(self.seats[node as usize], call).unwrap();
        self.history[node as usize].push((self.now, format!("{:?}", reaction.status.state)));
        self.nodes.insert(node, reaction.status);
        for (to, message) in reaction.sends {
            let link = Wiring::of(self.seats[0]).link(node, to).unwrap();
            self.sent.entry(link).or_default().push_back(message);
            self.messages += 1;
        }
        for (timer, pips) in reaction.timers {
            match pips {
                Some(pips) => self.timers.insert((node, timer), self.now + pips.start()),
                None => self.timers.remove(&(node, timer)),
            };
        }
        if !reaction.coin.is_empty() {
            let fell = self.tosses[node as usize].pop_front().unwrap();
            let option =
                reaction.coin.iter().find(|option| format!("{:?}", option.0) == fell).unwrap();
            self.step(node, Some(Input::Coin(option.0.clone())));
        }
    }

    fn pip(&mut self) {
        self.now += 1;
        let mut due = std::mem::take(&mut self.sent);
        let handlers = self.actors.handlers.clone();
        for node in 0..self.seats.len() as u32 {
            loop {
                let links = due.iter_mut().filter(|link| link.0.node == node && !link.1.is_empty());
                let first = first_arrival(links, |a, b| handlers.arrival_order(&a.1[0], &b.1[0]));
                let Some((link, queue)) = first else { break };
                let message = queue.pop_front().unwrap();
                self.step(node, Some(Input::Message { port: link.port, message }));
            }
        }
        while let Some((key, _)) = self.timers.iter().find(|timer| *timer.1 == self.now) {
            let key = key.clone();
            self.timers.remove(&key);
            self.step(key.0, Some(Input::Timer(key.1)));
        }
    }
}

fn assert_is_plain(actors: &Actors, n: u64, trial: &Trial, log: &EventLog) {
    let mut scenario: Scenario = Scenario { n, ..Scenario::default() };
    let mut tosses = vec![VecDeque::new(); n as usize];
    let mut history: History = vec![Vec::new(); n as usize];
    for entry in &log.entries {
        let (Event::Starts { node, state, .. } | Event::Handles { node, state, .. }) = &entry.event
        else {
            continue;
        };
        history[*node as usize].push((entry.time as u64, state.clone()));
        match &entry.event {
            Event::Starts { identity, .. } => scenario.ids.get_or_insert_default().extend(identity),
            Event::Handles { action: Action::Toss { option, .. }, .. } => {
                tosses[*node as usize].push_back(option.clone())
            }
            _ => {}
        }
    }
    let (nodes, sent, timers, now, messages) = Default::default();
    let (seats, blank) = (scenario.seats(actors.topology).collect(), vec![Vec::new(); n as usize]);
    let mut plain =
        Plain { actors, seats, tosses, nodes, sent, timers, now, messages, history: blank };
    (0..n as u32).for_each(|node| plain.step(node, None));
    let mut time = None;
    loop {
        time = time.or(plain.nodes.values().all(|node| node.finished).then_some(plain.now));
        if plain.sent.is_empty() && plain.timers.is_empty() {
            break;
        }
        plain.pip();
    }
    assert_eq!(history, plain.history);
    assert_eq!((trial.time, trial.messages), (time.unwrap_or(plain.now), plain.messages));
}

#[test]
fn each_node_takes_the_steps_that_it_takes_in_a_plain_loop() {
    for algorithm in &algorithms() {
        let Some(actors) = actors(algorithm) else { continue };
        for job in [1, 2, 3, 5, 17]
            .map(SimulationJob::new)
            .iter()
            .filter(|job| job.admit(&algorithm.rules).is_ok())
        {
            for number in 1..=6 {
                let job = placed(actors, job);
                let (trial, log) = logged(algorithm, &job, number);
                assert_is_plain(&actors.on(job.scenario.graph()), job.scenario.n, &trial, &log);
            }
        }
    }
}

/// A run that is logged takes every step the long way, and a delay of 1..1 goes through the wheel.
#[test]
fn the_fast_path_gives_the_logged_run_and_the_run_through_the_wheel() {
    for algorithm in algorithms().iter().filter(|algorithm| actors(algorithm).is_some()) {
        let sizes = [(1, None), (2, None), (3, None), (40, None), (40, Some(3))];
        for ((n, initiators), max_steps) in
            sizes.into_iter().flat_map(|size| [(size, None), (size, Some(90))])
        {
            let job = SimulationJob { max_steps, ..SimulationJob::new(n).initiated(initiators) };
            if job.admit(&algorithm.rules).is_err() {
                continue;
            }
            let wheeled = job.clone().delayed(Delay::Uniform(1, 1));
            // One runner runs every trial, so whatever one trial leaves behind would show in the next.
            let setting = Setting::new(&algorithm.rules, &job).unwrap();
            let mut runner = Runner::new(&setting, &algorithm.sampler);
            for number in 1..=6 {
                let fast = Trial { work: 0, ..runner.run(number, None).unwrap() };
                for slow in [&job, &wheeled] {
                    let slow = Trial { work: 0, ..logged(algorithm, slow, number).0 };
                    assert_eq!(fast, slow, "{}, {job:?}", algorithm.rules.name);
                }
            }
        }
    }
}
