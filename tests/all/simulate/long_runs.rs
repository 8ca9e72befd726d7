//! Scripts, outages and failovers, on a model whose every time can be worked out by hand.

use super::assert_mean;
use crate::command::{hustings, results};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Node 0 leads from its start, and a leader beats every 10 pips. Node i leads after 25 + 10i pips
/// of silence, and yields to a lower seat. With `store`, the last seat is a service.
struct Deputy(Seat, bool);

struct Variant(String);

impl Params for Variant {
    const DECLARED: &'static [Parameter] = &[Parameter::new("variant", "", "")];

    fn read(given: &Given) -> Result<Self, String> {
        given.get("variant").map(Self)
    }
}

#[derive(Clone, Debug, Hash, PartialEq)]
struct State {
    role: Role,
    starts: u32,
}

impl Deputy {
    fn take(&self, role: Role, o: &mut Out<Self>) -> Role {
        let pips = if role == Role::Leader { 10 } else { 25 + 10 * usize::from(self.0.id()) };
        let wait = Duration::from_millis(pips as u64);
        if !self.1 {
            o.set_timer((), wait..wait);
        }
        self.0.peers().filter(|_| role == Role::Leader).for_each(|to| o.send(to, ()));
        role
    }
}

impl Actor for Deputy {
    type Msg = ();
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = u32;

    fn on_start(&self, id: Id, saved: &Option<u32>, o: &mut Out<Self>) -> State {
        let starts = saved.unwrap_or(0) + 1;
        o.save(starts);
        State {
            role: self.take(if id == Id::from(0) { Role::Leader } else { Role::Undecided }, o),
            starts,
        }
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, from: Id, (): (), o: &mut Out<Self>) {
        if state.role != Role::Leader || from < id {
            state.to_mut().role = self.take(Role::Subordinate, o);
        }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, (): &(), o: &mut Out<Self>) {
        state.to_mut().role = self.take(Role::Leader, o);
    }
}

/// The nodes that the conditions of the `counted` variant have read.
static READS: AtomicU64 = AtomicU64::new(0);

impl Election for Deputy {
    type Params = Variant;
    const ABOUT: About = About::new("deputy", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;
    const COSTS: &'static [Cost<Self>] = &[
        Cost::<Self>::per_message("bits", "", |_, _| 3),
        Cost::<Self>::per_receipt("load", "", |_, _, _| 1).of_busiest_node(),
        Cost::<Self>::per_timeout("timeouts", "", |_, _, _| 1),
        Cost::<Self>::at_end("starts", "", |_, state| state.starts.into()),
    ];

    fn new(variant: &Variant, seat: Seat) -> Self {
        Self(seat, Self::service(variant, seat).is_some())
    }

    fn role(state: &State) -> Role {
        state.role
    }

    fn service(Variant(name): &Variant, seat: Seat) -> Option<Service> {
        (name == "store" && seat.id() == Id::from(seat.n() - 1)).then_some(Service::Reliable)
    }

    fn properties_for(Variant(name): &Variant) -> Vec<Property<State>> {
        let read = |_: &Node<State>| _ = READS.fetch_add(1, Relaxed);
        match name.as_str() {
            "counted" => vec![Property::invariant("two-starts", move |view| {
                view.nodes().inspect(read).all(|node| node.state.starts <= 2)
            })],
            "watched" => vec![
                Property::invariant("few-in-flight", |view| view.in_flight::<()>().count() <= 4),
                Property::sometimes("one-in-flight", |view| view.in_flight::<()>().count() == 1),
                Property::sometimes("a-node-is-down", |view| view.nodes().any(|node| !node.up)),
            ],
            "timely" => vec![
                Property::within("all-decide", Duration::from_millis(20), |view: &View<State>| {
                    view.nodes().all(|node| node.state.role != Role::Undecided)
                }),
                Property::eventually_always("seat-0-serves", |view| view.serves(0)),
            ],
            "connected" => vec![
                Property::invariant("none-is-paused", |view| {
                    (0..3).all(|seat| !view.is_paused(seat))
                }),
                Property::invariant("1-reaches-2", |view| view.link_works(1, 2)),
            ],
            "late-reader" => vec![Property::invariant("few-in-flight", |view| {
                view.node(2).up || view.in_flight::<()>().count() <= 4
            })],
            _ => vec![Property::invariant("two-starts", |view: &View<State>| {
                view.leaders().all(|leader| leader.state.starts <= 2)
            })],
        }
    }
}

pub(super) fn deputy(variant: &str) -> Algorithm {
    Algorithm::of::<Deputy>().param("variant", variant)
}

pub(super) fn deputies(variant: &str, n: u64, script: &[(u64, &str)]) -> Simulation {
    let simulation = deputy(variant).simulate(n);
    script
        .iter()
        .fold(simulation.duration(1000).trials(2), |builder, &(pip, event)| builder.at(pip, event))
}

/// Of one run: the failovers, their sum, those censored, the pips without a leader, the changes of
/// leader, and the events skipped.
pub(super) fn story(simulation: Simulation) -> [u64; 6] {
    let measured = simulation.trials(1).run().unwrap().long_runs.unwrap();
    let sum = measured.failover.time.map_or(0.0, |time| time.mean) * measured.failover.count as f64;
    let [sum, leaderless, changes] =
        [sum, 1000.0 * measured.leaderless_share, measured.leader_changes.mean]
            .map(|figure| figure.round() as u64);
    [
        measured.failover.count,
        sum,
        measured.failover.censored,
        leaderless,
        changes,
        measured.skipped_events,
    ]
}

#[test]
fn each_scripted_event_gives_the_failover_that_was_worked_out_by_hand() {
    for (script, expected) in [
        (&[][..], [0; 6]),
        // The last beat arrives in pip 101, so node 1 leads from 136.
        (&[(105, "crash=leader")], [1, 31, 0, 31, 1, 0]),
        (&[(105, "isolate=leader")], [1, 31, 0, 31, 1, 0]),
        // An event comes before the timers of its pip.
        (&[(990, "crash=0")], [1, 10, 1, 10, 0, 0]),
        (&[(105, "crash=all")], [1, 895, 1, 895, 0, 0]),
        (&[(105, "crash=leader"), (110, "crash=leader")], [1, 31, 0, 31, 1, 1]),
        (&[(105, "down=0"), (115, "up=random")], [1, 10, 0, 10, 0, 0]),
        (&[(105, "down=0"), (305, "up=0"), (400, "up=0")], [1, 31, 0, 31, 2, 1]),
        (&[(105, "pause=leader"), (305, "resume=all")], [1, 31, 0, 31, 2, 0]),
        (&[(105, "isolate=0"), (305, "heal")], [1, 31, 0, 31, 2, 0]),
        // Node 0 still has a majority, and so has node 1, which is elected later.
        (&[(105, "cut=leader-1")], [0, 0, 0, 0, 1, 0]),
        (&[(105, "cut=all-leader")], [1, 31, 0, 31, 1, 0]),
        // Node 1's timer falls due while it is paused, and node 2's in pip 146.
        (&[(105, "crash=0"), (106, "pause=1"), (140, "resume=1")], [1, 35, 0, 35, 1, 0]),
    ] {
        assert_eq!(story(deputies("", 3, script)), expected, "{script:?}");
    }
}

#[test]
fn with_a_service_a_leader_serves_while_it_reaches_that() {
    assert_eq!(story(deputies("store", 3, &[(105, "cut=0-2")])), [1, 895, 1, 895, 0, 0]);
    assert_eq!(
        story(deputies("store", 5, &[(105, "isolate=1"), (105, "isolate=2"), (105, "isolate=3")])),
        [0; 6]
    );
    assert_eq!(story(deputies("store", 3, &[(105, "crash=2")])), [0, 0, 0, 0, 0, 1]);
}

#[test]
fn a_paused_leader_is_live_and_a_crashed_one_is_not() {
    let violations =
        |event, name| deputies("", 3, &[(105, event)]).property(name).run().unwrap().violations;
    assert_eq!(violations("pause=0", "at-most-one-live-leader"), 2);
    assert_eq!(violations("crash=0", "at-most-one-live-leader"), 0);
    assert_eq!(violations("crash=0", "at-most-one-leader"), 2);
}

#[test]
fn a_node_comes_back_with_what_it_saved() {
    let script = [(5, "down=0"), (6, "up=0"), (7, "down=0"), (8, "up=0")];
    assert_eq!(deputies("", 2, &script[..3]).assert().costs["starts"].mean, 3.0);
    assert_eq!(deputies("", 2, &script).run().unwrap().violations, 2);
}

#[test]
fn own_costs_are_summed_or_are_those_of_the_busiest_node() {
    let measured = deputies("", 4, &[]).assert();
    let costs: Vec<_> =
        measured.costs.iter().map(|(name, cost)| (name.as_str(), cost.mean)).collect();
    assert_eq!(measured.messages.mean, 303.0);
    assert_eq!(costs, [("bits", 909.0), ("load", 100.0), ("starts", 4.0), ("timeouts", 100.0)]);
}

#[test]
fn the_first_election_is_apart_and_a_dead_node_never_serves() {
    let measured = deputies("", 3, &[]).dead(0).drift(0.2).trials(300).assert();
    let (time, long) = (measured.time.unwrap(), measured.long_runs.unwrap());
    assert_eq!((time.min, long.failover.count), (28.0, 0));
    assert!(time.max <= 42.0 && (1000.0 * long.leaderless_share - time.mean).abs() < 1e-6);
    let never = deputies("", 3, &[]).dead(0).duration(30).run().unwrap();
    assert_eq!((never.time, never.long_runs.unwrap().unelected), (None, 2));
    assert_eq!(story(deputies("", 3, &[]).cut(0, 1).cut(0, 2))[3], 35);
}

#[test]
fn an_outage_strikes_at_its_rate_and_lasts_its_pips() {
    for (fault, n) in [(Fault::Restart, 1), (Fault::Pause, 1), (Fault::Partition, 2)] {
        let simulation = deputies("", n, &[]).duration(5000).trials(20).outage(fault, 0.01, 25);
        let measured = simulation.run().unwrap().long_runs.unwrap();
        let [low, high] = measured.leaderless_ci95.unwrap();
        // The wait is 100 pips on average. Twice the interval is four standard errors.
        assert!((measured.leaderless_share - 0.2).abs() < high - low, "{fault}: {measured:?}");
        assert_eq!(
            measured.failover.time.map(|summary| (summary.p50, summary.max)),
            Some((25.0, 25.0))
        );
    }
}

#[test]
fn an_ordinary_run_does_not_end_while_a_node_is_paused() {
    let ring = Algorithm::of::<models::ChangRoberts>().simulate(1).trials(4000);
    let measured = ring.outage(Fault::Pause, 0.5, 10).assert();
    // Each of the two messages finds the node paused half of the time.
    assert_mean(&measured.time.unwrap(), measured.trials, 12.0);
}

#[test]
fn a_condition_on_all_nodes_is_not_evaluated_after_steps_that_change_none() {
    let script = [(500, "down=7"), (501, "up=7"), (900, "down=7"), (901, "up=7")];
    let measured = deputies("counted", 200, &script).trials(1).run().unwrap();
    // Each node changes once, as it first hears a beat. There are 20,000 steps.
    assert!(measured.violations == 1 && READS.load(Relaxed) < 200 * 220, "{READS:?}");
}

#[test]
fn conditions_see_the_messages_in_flight_and_sometimes_is_never_violated() {
    assert_eq!(deputies("watched", 3, &[]).assert().untested, ["a-node-is-down"]);
    assert!(deputies("watched", 3, &[(5, "crash=2")]).assert().untested.is_empty());
    assert_eq!(deputies("watched", 3, &[(5, "pause=2")]).run().unwrap().violations, 2);
    let asked = deputies("watched", 3, &[]).property("a-node-is-down");
    assert!(
        asked.run().unwrap().violations == 0
            && std::panic::catch_unwind(|| asked.assert()).is_err()
    );
}

const RAFT: &str = "simulate raft -n 5 --delay 5..10 --for 10000 --trials 40";

#[test]
fn raft_fails_over_within_about_one_timeout() {
    let measured = &results(&format!("{RAFT} --at 2000:crash=leader"), 0)[0];
    assert!(
        measured["failover"]["count"] == 40 && measured["failover"]["censored"] == 0,
        "{measured}"
    );
    assert!((120.0..260.0).contains(&measured["failover"]["p50"].as_f64().unwrap()), "{measured}");
    assert!(
        measured["leader_changes"]["mean"] == 1.0
            && measured["leaderless_share"].as_f64().unwrap() < 0.06
    );
}

#[test]
fn a_cut_link_makes_raft_flap_unless_it_has_prevote_and_check_quorum() {
    let changes = |options| {
        let job = format!(
            "{RAFT} -n 3 --at 2000:cut=leader-random --param prevote={options} --param check-quorum={options}"
        );
        results(&job.replacen("-n 5", "", 1), 0)[0]["leader_changes"]["mean"].as_f64().unwrap()
    };
    assert!(changes("off") > 5.0 && changes("on") == 0.0);
}

#[test]
fn a_long_run_says_what_it_did_not_test_and_its_trial_can_be_told() {
    let run = hustings(&format!("{RAFT} --property terminates"));
    assert!(run.code == 3 && run.out.contains("no run tested terminates"), "{}", run.out);
    let job = format!(
        "{RAFT} --fault pause=1e-3:400 --cut 0-1 --drift 5% --at 9:isolate=4 --property at-most-one-live-leader"
    );
    let told = hustings(&super::command_line::offered(&hustings(&job).out));
    assert!(
        told.code == 1 && told.out.contains("pauses") && told.out.contains("links of node 4 fail"),
        "{}",
        told.out
    );
}

#[test]
fn a_script_that_makes_no_sense_is_refused() {
    for (flags, words) in [
        ("raft -n 3 --at 5:crash=0", "add --for"),
        ("raft -n 3 --for 9 --at 10:heal", "raise --for"),
        ("raft -n 3 --for 9 --at 5:crash=3", "does not have at n = 3"),
        ("algorithm-p -n 4 --for 9 --at 5:cut=0-2", "does not have at n = 4"),
        ("raft --for 9 --at 5:crush=0", "did you mean crash?"),
        ("raft --for 0", "1 or more"),
        ("raft -n 3 --fault restart=0.1", "RATE:TIME"),
        ("raft -n 3 --fault loss=0.1:5", "has no duration"),
        ("raft -n 3 --property one-leader", "has no property"),
        ("beep-ring --for 9", "lock step"),
        ("beep-ring --deadline 9", "lock step"),
        ("beep-ring --start 0..9", "lock step"),
        ("raft -n 3 --fault isolate=2", "simulate --for"),
        ("raft -n 3 --for 9 --fault loss", "takes a rate"),
        ("raft -n 3 --for 9 --fault crash@3", "3"),
        ("raft -n 3 --for 9 --fault partition@leader", "partition"),
        ("raft -n 3 --for 9 --fault input=0.1", "input=NAME@WHO"),
        ("bully -n 3 --for 9 --at 5:input=go@1", "takes no external inputs"),
        ("chang-roberts -n 4 --for 9 --at 5:cut=1-to-0", "does not have at n = 4"),
        ("raft -n 3 --delay lognormal:9:5", "its median and then"),
        ("raft -n 3 --delay 0-3=5..9", "3"),
        ("raft -n 3 --for 0.5ms", "whole number"),
    ] {
        hustings(&format!("simulate {flags}")).is_refused_with(words);
    }
}

#[test]
fn a_failover_that_is_still_open_has_not_ended_in_the_distribution() {
    let job =
        "simulate raft --delay 5..10 --for 2170 --at 2000:crash=leader --trials 60 --distribution";
    let failover = &results(job, 0)[0]["failover"];
    let (open, last) = (&failover["censored"], failover["distribution"].as_array().unwrap().last());
    assert_eq!(last.map(|mass| (&mass["value"], &mass["censored"])), Some((&170.into(), open)));
    let (text, share) = (hustings(job).out, open.as_f64().unwrap() / 60.0 * 100.0);
    let row = text
        .lines()
        .find(|line| line.trim().starts_with("170 ") && line.split_whitespace().count() == 5);
    let more: f64 =
        row.unwrap().split_whitespace().nth(3).unwrap().trim_end_matches('%').parse().unwrap();
    assert!(share > 20.0 && (more - share).abs() < 0.1 && text.contains("≥ 170"), "{text}");
}

#[test]
fn no_class_is_decided_from_elections_that_had_not_ended() {
    let folder = tempfile::tempdir().unwrap();
    let saved = hustings("simulate raft -n 3,5,9,17,33 --for 160 --trials 30 --format json").out;
    std::fs::write(folder.path().join("r.json"), saved).unwrap();
    let run = crate::command::hustings_in(folder.path(), "estimate --from r.json --expect time=1");
    assert!(run.code == 3 && run.out.contains("no leader ever served"), "{}", run.out);
}

#[test]
fn a_run_that_stands_still_at_its_end_is_judged_by_that_state() {
    for (event, code) in [("down=leader", 1), ("crash=leader", 1), ("crash=0", 0)] {
        let job = "simulate bully -n 3 --for 200 --property stable-leader --trials 3";
        assert_eq!(hustings(&format!("{job} --at 50:{event}")).code, code, "{event}");
    }
}

#[test]
fn a_sweep_gives_no_change_of_a_failover_that_is_still_open() {
    let job = "simulate raft --trials 20 --at 1000:crash=leader --sweep timeout=150..300,500..600";
    let change = |end| results(&format!("{job} --for {end}"), 0)[1]["differences"].clone();
    let (early, late) = (change(1150), change(5000));
    assert!(early["failover"].is_null() && early["messages"].is_object(), "{early}");
    assert!(late["failover"]["mean"].as_f64().unwrap() > 250.0, "{late}");
    assert!(hustings(&format!("{job} --for 1150")).out.contains("A change is unknown"));
}

#[test]
fn every_link_of_a_large_ring_can_be_cut() {
    for ends in ["all-all", "random-all", "all-random"] {
        let job = "simulate chang-roberts -n 1e5 --for 9 --trials 1 --property at-most-one-leader";
        assert_eq!(results(&format!("{job} --at 5:cut={ends}"), 3)[0]["skipped_events"], 0);
    }
}

#[test]
fn a_leader_serves_no_longer_than_a_quorum_runs() {
    let leaderless = |job: &str| {
        let command = format!("simulate {job} -n 3 --for 10000 --trials 50");
        results(&command, 0)[0]["leaderless_share"].as_f64().unwrap()
    };
    // About 190 pips for the first election, and all from pip 2000 on.
    for fault in ["isolate", "crash", "down", "pause"] {
        let share = leaderless(&format!("raft --at 2000:{fault}=1 --at 2000:{fault}=2"));
        assert!((0.815..0.825).contains(&share), "{fault}: {share}");
    }
    assert_eq!(leaderless("bully --at 2000:crash=0 --at 2000:crash=1"), 0.0);
}

#[test]
fn a_condition_sees_all_that_waits_for_a_node_that_never_resumes() {
    let violations = |script| deputies("late-reader", 3, script).run().unwrap().violations;
    assert_eq!(violations(&[(995, "crash=2")]), 0);
    assert_eq!(violations(&[(5, "pause=1"), (995, "crash=2")]), 2);
}
