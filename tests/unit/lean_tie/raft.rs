//! Raft against its Lean model: server by server, and along runs of a network with restarts.

use super::listing::{Answer, Listing};
use super::params;
use crate::mistakes::ForgetfulRaft;
use crate::models::practical::raft::{Msg, Raft, Saved, Settings, State, Timer};
use crate::network::Scenario;
use crate::protocol::{Actors, Election, Fault, Role, Topology};
use crate::system::{Action, ActorSystem, Origin, System};
use stateright::Model;
use stateright::actor::{Command, Id, Out};
use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

trait Variant:
    Election<Params = Settings, State = State, Msg = Msg, Timer = Timer, Storage = Saved>
{
}
impl Variant for Raft {}
impl Variant for ForgetfulRaft {}

/// The values of `prevote` and `check-quorum`.
const OPTIONS: [[&str; 2]; 4] = [["off", "off"], ["off", "on"], ["on", "off"], ["on", "on"]];

/// The parameters for `n` servers, and the words that give Lean the same.
fn settings(n: u64, [prevote, quorum]: [&str; 2], last: u32) -> (Settings, String) {
    let (logs, last) = (["1", "1", "0", "2", "1"][..n as usize].join(","), last.to_string());
    let given =
        [("logs", &*logs), ("prevote", prevote), ("check-quorum", quorum), ("terms", &last)];
    (params(&given), format!("{logs} {prevote} {quorum} {last}"))
}

fn messages(term: u32) -> impl Iterator<Item = Msg> {
    use Msg::*;
    let requests =
        (0..=2).flat_map(move |log| [RequestPreVote { term, log }, RequestVote { term, log }]);
    requests.chain([
        PreVote { term },
        Vote { term },
        Heartbeat { term },
        Ack { term },
        Refusal { term },
    ])
}

/// Compares each server of `n` up to term 2, on any message, any timer and a restart. Returns the
/// number of handler calls.
fn compare_servers<A: Variant>(
    lean_name: &str,
    n: u64,
    options: [&str; 2],
) -> Result<usize, String> {
    const LAST: u32 = 2;
    let (settings, words) = settings(n, options, LAST);
    let scenario: Scenario = Scenario { n, ..Scenario::default() };
    let compare = |seat: crate::Seat| {
        let (server, id) = (A::new(&settings, seat), seat.id());
        let edges = |(state, saved): &(State, Option<Saved>)| {
            let edge = |input: String, call: &dyn Fn(&mut Cow<State>, &mut Out<A>)| {
                let (mut state, mut saved, mut out) = (Cow::Borrowed(state), *saved, Out::new());
                call(&mut state, &mut out);
                let mut effects = Vec::new();
                for command in out {
                    match command {
                        Command::Send(to, msg) => effects.push(format!("Send({to:?}, {msg:?})")),
                        Command::Save(new) => {
                            effects.push(format!("Save({:?})", saved.insert(new)))
                        }
                        Command::SetTimer(..) | Command::CancelTimer(_) => {}
                        Command::ChooseRandom(..) => panic!("the Lean model has no coin"),
                    }
                }
                (format!("{input} does [{}]", effects.join(", ")), (state.into_owned(), saved))
            };
            if state.term > LAST {
                return Vec::new();
            }
            let mut edges = vec![edge("restart".into(), &|next, o| {
                *next = Cow::Owned(server.on_start(id, saved, o))
            })];
            for timer in
                [Timer::Election, Timer::LeaderSilent, Timer::Heartbeat, Timer::CheckQuorum]
            {
                edges.push(edge(format!("{timer:?}"), &|next, o| {
                    server.on_timeout(id, next, &timer, o)
                }));
            }
            for source in (0..seat.n()).map(Id::from) {
                edges.extend((0..=LAST + 1).flat_map(messages).map(|msg| {
                    edge(format!("{:?}", (source, msg)), &|next, o| {
                        server.on_msg(id, next, source, msg, o)
                    })
                }));
            }
            edges
        };
        let name = |(state, saved): &(State, Option<Saved>)| {
            format!(
                "({state:?} {}, {:?})",
                A::role(state) == Role::Leader,
                saved.unwrap_or_default()
            )
        };
        let start = (server.on_start(id, &None, &mut Out::new()), None);
        let lean = Answer::to(format!("{lean_name} {words} node {}", seat.index));
        Listing::of_graph(name, vec![(String::new(), start)], edges).compare(&lean)
    };
    scenario.seats(Topology::Complete).map(compare).sum()
}

/// A server and its input, as Lean reads them.
fn event(action: &Action) -> String {
    match action {
        Action::Timeout { node, timer } => format!("{node}/{timer}"),
        Action::Receive { node, from: Origin::Node(from), message } => {
            format!("{node}/(Id({from}),{message})").replace(' ', "")
        }
        _ => unreachable!("{action:?} calls no handler"),
    }
}

/// Takes a random run of the reference system, on the unreliable network, and has Lean follow it.
/// Returns whether a server came to lead, and whether one went down inside a handler.
fn compare_run<A: Variant>(lean_name: &str, n: u64, seed: u64) -> Result<[bool; 2], String> {
    const STEPS: u32 = 150;
    let (settings, words) = settings(n, OPTIONS[seed as usize % 4], STEPS);
    let faults = [(Fault::Restart, 10)].into();
    let scenario = Scenario { n, faults, unreliable: true, ..Scenario::default() };
    let system = ActorSystem::new(&Actors::of::<A>(Arc::new(settings)), &[], &scenario);
    let (mut state, mut events, mut lines) = (system.start(), Vec::new(), Vec::new());
    let (mut sent, mut leads, mut aborts) = (0, false, false);
    for number in 0..STEPS {
        // Faults and timeouts are held back, so that elections have time to end.
        let rank = |&(index, step): &(usize, _)| {
            let draw = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, number, index));
            match system.name(&state, &step) {
                Action::Receive { .. } | Action::Back { .. } => draw,
                _ => draw / 5 * 4,
            }
        };
        let moves = system.moves(&state).into_iter().enumerate();
        let (_, step) = moves.max_by_key(rank).expect("a timer is always set");
        let (action, sends) =
            (system.name(&state, &step), system.sends(Some((&state, &step))).len());
        (state, sent) = (system.next_state(&state, step).expect("it is possible"), sent + sends);
        events.push(match &action {
            Action::Down { node } | Action::Back { node, .. } => format!("{node}/Election/0"),
            Action::Abort { during, .. } => {
                aborts = true;
                format!("{}/{sends}", event(during))
            }
            _ => {
                let view = system.views(&state).remove(action.nodes()[0][0] as usize);
                let is_leader = view.role == Role::Leader;
                leads |= is_leader;
                lines.push(format!(
                    "{number} {}: {} {is_leader} {sent}",
                    event(&action),
                    view.state
                ));
                event(&action)
            }
        });
    }
    let lean = Answer::to(format!("{lean_name} {words} run {}", events.join(" ")));
    Listing::from_iter(lines).compare(&lean).map(|_| [leads, aborts])
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_raft_server_is_its_lean_model() {
    let cases = (1..=5).flat_map(|n| OPTIONS.map(|options| (n, options)));
    let calls = cases.map(|(n, options)| compare_servers::<Raft>("raft", n, options));
    assert_eq!(calls.sum::<Result<usize, _>>(), Ok(886_532));
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_run_of_raft_is_a_run_of_its_lean_model() {
    let cases = (2..=5).flat_map(|n| (0..16).map(move |seed| (n, seed)));
    let runs = Vec::from_iter(cases.map(|(n, seed)| compare_run::<Raft>("raft", n, seed).unwrap()));
    let telling = runs.iter().filter(|&&run| run == [true, true]).count();
    assert!(telling >= 20, "only {telling} runs had both a leader and a restart inside a handler");
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_raft_that_is_wrong_on_one_side_is_caught() {
    fn agree<A: Variant>(lean_name: &str) -> [bool; 2] {
        let runs = (0..8).all(|seed| compare_run::<A>(lean_name, 3, seed).is_ok());
        [compare_servers::<A>(lean_name, 3, OPTIONS[0]).is_ok(), runs]
    }
    assert_eq!(agree::<ForgetfulRaft>("raft"), [false, false]);
    assert_eq!(agree::<Raft>("forgetful-raft"), [false, false]);
    assert_eq!(agree::<ForgetfulRaft>("forgetful-raft"), [true, true]);
}
