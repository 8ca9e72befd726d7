//! The ring algorithms against their Lean models: node by node, and as whole networks.

use super::listing::{Answer, Listing};
use crate::models::ring::algorithm_d;
use crate::network::{Arrangements, Initiators, Link, Scenario, Symmetry, Wiring};
use crate::protocol::{Actors, Identity, Input, Reaction, Request, Seat, Side, Status, Token};
use crate::system::ActorSystem;

/// The sides from which ports 0 and 1 receive.
const SOURCES: [Side; 2] = [Side::Left, Side::Right];

/// A Rust model, and what a comparison of its handlers must know of its types.
pub struct RingModel {
    pub actors: Actors,
    /// Every message that carries no identity or one up to that given.
    pub messages: fn(Identity) -> Vec<Token>,
    /// Whether messages are tried on a state.
    pub within: fn(&Status) -> bool,
}

/// A ring of five has two peaks at most, so a node of D holds back two messages at most.
pub fn holds_few(status: &Status) -> bool {
    !matches!(status.state.get(), algorithm_d::State::Greeting { held, .. } if held.len() > 2)
}

impl RingModel {
    /// Compares each seat of a ring of `n`, with each identity, on every message in every state.
    /// Returns the number of handler calls.
    pub fn compare_nodes(&self, lean_name: &str, n: u32) -> Result<usize, String> {
        let (mut calls, topology) = (0, self.actors.topology);
        for identity in 1..=n {
            let lean = Answer::to(format!("{lean_name} node {identity} {n}"));
            for index in 0..n {
                let rust = self.node(Seat {
                    start: 0,
                    index,
                    n,
                    identity,
                    topology,
                    initiator: true,
                    swapped: false,
                });
                calls += rust.compare(&lean)?;
            }
        }
        Ok(calls)
    }

    /// Compares rings of `n` with each order of identities and each set of initiators. Returns the
    /// number of steps.
    pub fn compare_networks(
        &self,
        lean_name: &str,
        n: u64,
        symmetry: Symmetry,
    ) -> Result<usize, String> {
        let list = |items: &[u32]| items.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let mut steps = 0;
        for initiators in 1..=n {
            let all = Arrangements::new(
                Scenario { n, initiators: Initiators::Any(initiators), ..Scenario::default() },
                true,
                symmetry,
            );
            for scenario in (0..all.count()).map(|number| all.get(number)) {
                let Initiators::At(seats) = &scenario.initiators else { unreachable!() };
                let question =
                    format!("{lean_name} network {} {}", list(scenario.identities()), list(seats));
                steps += self.network(&scenario).compare(&Answer::to(question))?;
            }
        }
        Ok(steps)
    }

    fn node(&self, seat: Seat) -> Listing {
        let edge = |label: String, seat: Seat, call: Option<(&Status, Input<Token>)>| {
            let call = &call.map_or_else(Request::first_start, |(status, input)| {
                Request::new(&status.state, input, |port| seat.neighbour(SOURCES[port as usize]))
            });
            let Reaction { status, sends, timers, coin, .. } =
                self.actors.handlers.react(seat, call).expect("the model behaves");
            assert!(timers.is_empty(), "the Lean models have no timers");
            let towards = |to: &_| seat.side_of(*to);
            let sends: Vec<_> = sends.iter().map(|(to, msg)| (towards(to), msg)).collect();
            (format!("{label} sends {sends:?}"), (status, coin))
        };
        let start = |initiator| edge(format!("{initiator}"), Seat { initiator, ..seat }, None);
        let (messages, ports) = ((self.messages)(seat.n), Wiring::of(seat).ports());
        Listing::of_graph(
            |(status, _)| format!("{:?} {:?} {}", status.state, status.role, status.finished),
            vec![start(false), start(true)],
            |(status, coin)| {
                let mut inputs: Vec<_> = coin
                    .iter()
                    .map(|(option, _)| (format!("{option:?}"), Input::Coin(option.clone())))
                    .collect();
                if coin.is_empty() && (self.within)(status) {
                    for (port, &source) in (0..).zip(&SOURCES[..ports]) {
                        inputs.extend(messages.iter().map(|message| {
                            (
                                format!("{:?}", (source, message)),
                                Input::Message { port, message: message.clone() },
                            )
                        }));
                    }
                }
                inputs
                    .into_iter()
                    .map(|(label, input)| edge(label, seat, Some((status, input))))
                    .collect()
            },
        )
    }

    fn network(&self, scenario: &Scenario) -> Listing {
        let system = ActorSystem::new(&self.actors, &[], scenario);
        let ports = scenario.wiring(self.actors.topology).ports() as u32;
        Listing::of_system(&system, |state| {
            let inbox = |node, port| {
                if port < ports { system.channel(state, Link { node, port }) } else { Vec::new() }
            };
            let inboxes: Vec<_> =
                (0..scenario.n as u32).map(|node| [inbox(node, 0), inbox(node, 1)]).collect();
            format!(" {inboxes:?}")
        })
    }
}
