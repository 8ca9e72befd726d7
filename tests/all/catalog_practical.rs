//! `raft`, `bully` and `lease`: what each keeps, and what breaks it.

use crate::catalog_outside::models::practical::raft::{Raft, Saved, Settings, State};
use crate::command::hustings;
use hustings::stateright::actor::{Actor, Command, Id, Out};
use hustings::{About, Algorithm, Election, Fault, Property, Role, Seat, Topology};
use serde_json::Value;
use std::borrow::Cow;

/// Raft that saves its term without its vote, or else answers before it saves.
struct Careless<const FORGETS: bool>(Raft);

impl<const FORGETS: bool> Actor for Careless<FORGETS> {
    type Msg = <Raft as Actor>::Msg;
    type State = State;
    type Timer = <Raft as Actor>::Timer;
    type Random = ();
    type Storage = Saved;

    fn on_start(&self, id: Id, saved: &Option<Saved>, o: &mut Out<Self>) -> State {
        let mut commands = Out::new();
        let state = self.0.on_start(id, saved, &mut commands);
        *o = commands.into_iter().collect();
        state
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, timer: &Self::Timer, o: &mut Out<Self>) {
        let mut commands = Out::new();
        self.0.on_timeout(id, state, timer, &mut commands);
        *o = commands.into_iter().collect();
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, src: Id, msg: Self::Msg, o: &mut Out<Self>) {
        let mut commands = Out::new();
        self.0.on_msg(id, state, src, msg, &mut commands);
        let mut commands = Vec::from_iter(commands);
        if FORGETS {
            for command in &mut commands {
                if let Command::Save(saved) = command {
                    saved.vote = None;
                }
            }
        } else {
            commands.sort_by_key(|command| matches!(command, Command::Save(_)));
        }
        *o = commands.into_iter().collect();
    }
}

impl<const FORGETS: bool> Election for Careless<FORGETS> {
    type Params = Settings;
    const ABOUT: About = About::new("careless-raft", "Raft with a mistake in saving its vote");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Settings, seat: Seat) -> Self {
        Self(Raft::new(settings, seat))
    }

    fn role(state: &State) -> Role {
        Raft::role(state)
    }

    fn properties() -> Vec<Property<State>> {
        Raft::properties()
    }

    fn beyond(&self, state: &State) -> Option<String> {
        self.0.beyond(state)
    }
}

/// The story of the bug, which takes a restart to show.
fn caught<const FORGETS: bool>() -> String {
    let check = Algorithm::of::<Careless<FORGETS>>().param("terms", 1).check([3]).unreliable();
    check.clone().assert_bounded();
    let story = check.fault(Fault::Restart, 1).run().unwrap().to_string();
    assert!(story.contains("one-leader-a-term is violated"), "{story}");
    story
}

#[test]
fn a_raft_that_does_not_save_its_vote_is_caught() {
    let story = caught::<true>();
    assert!(story.contains("goes down") && !story.contains("before"), "{story}");
}

#[test]
fn a_raft_that_votes_before_it_saves_is_caught() {
    let story = caught::<false>();
    assert!(story.contains("goes down") && story.contains("before"), "{story}");
}

#[test]
fn raft_has_one_leader_a_term_through_a_restart() {
    result("check raft -n 3 --unreliable --fault restart=1 --param terms=1 --expect bounded", 0);
}

#[test]
fn raft_with_both_options_has_one_leader_a_term() {
    let raft = Algorithm::of::<Raft>().param("prevote", "on").param("check-quorum", "on");
    raft.param("terms", 1).check([3]).max_depth(8).assert_bounded();
}

/// The one result of a command.
#[track_caller]
fn result(arguments: &str, code: i32) -> Value {
    let run = hustings(&format!("{arguments} --format json"));
    assert_eq!(run.code, code, "hustings {arguments}\n{}{}", run.out, run.err);
    serde_json::from_str::<Value>(&run.out).unwrap()["results"][0].take()
}

#[test]
fn a_server_with_a_short_log_gets_no_vote_from_one_with_a_longer() {
    let first_election = |logs: &str| {
        let run = format!("simulate raft -n 3 --dead 0 --for 700 --trials 200 --param logs={logs}");
        result(&run, 0)["time"]["mean"].as_f64().unwrap()
    };
    // The first of two timeouts comes after 200 pips on average, and seat 1's own after 225.
    assert!(first_election("0/1/0") > first_election("0/0/0") + 10.0);
}

const LONG_RUN: &str = "simulate raft -n 5 --delay 5..10 --for 10000 --trials 20";

#[test]
fn raft_fails_over_in_about_one_election_timeout() {
    let failover = &result(&format!("{LONG_RUN} --at 2000:crash=leader"), 0)["failover"];
    assert!(failover["count"] == 20 && failover["censored"] == 0, "{failover}");
    // A timer was last set up to one heartbeat before the crash, and a vote takes a round trip.
    assert!(failover["min"].as_f64().unwrap() >= 150.0 - 50.0 + 10.0, "{failover}");
    assert!(failover["p50"].as_f64().unwrap() < 300.0, "{failover}");
}

#[test]
fn a_cut_link_makes_leadership_flap_unless_both_options_are_on() {
    // Unless seat 2 is elected first, the two ends of the cut depose each other in turn.
    let changes = |options: &str| {
        let run = "simulate raft -n 3 --delay 5..10 --for 10000 --trials 20 --cut 0-1";
        result(&format!("{run} {options}"), 0)["leader_changes"]["mean"].as_f64().unwrap()
    };
    let (plain, both) = (changes(""), changes("--param prevote=on --param check-quorum=on"));
    assert!(plain > 10.0 && both < 0.5, "{plain} and {both}");
}

#[test]
fn raft_gets_a_stable_leader_after_a_crash() {
    let timed = "check raft -n 3 --delay 1..1 --param heartbeat=2 --property stable-leader";
    result(&format!("{timed} --param timeout=4..7 --fault crash --expect bounded"), 0);
}

#[test]
fn raft_elects_nobody_if_its_timeouts_have_no_spread() {
    let timed = "check raft -n 3 --delay 1..1 --param heartbeat=2 --property stable-leader";
    let run = hustings(&format!("{timed} --param timeout=4..5 --expect bounded"));
    assert!(matches!(run.code, 1 | 3) && run.out.contains("inconclusive"), "{}", run.out);
    let runs = result("simulate raft -n 3 --for 1000 --param timeout=4..5 --trials 5", 3);
    assert!(runs["time"].is_null(), "{runs}");
}

#[test]
fn bully_has_one_live_leader_exactly_when_its_timeout_outlasts_a_round_trip() {
    for (longest, timeout) in [(1, 2), (1, 3), (5, 9), (5, 10), (5, 11), (500, 1000), (500, 1001)] {
        let network = format!("check bully -n 3 --dead 2 --delay 1..{longest}");
        let check =
            format!("{network} --param timeout={timeout} --property at-most-one-live-leader");
        result(&check, i32::from(timeout <= 2 * longest));
    }
}

#[test]
fn bully_takes_about_as_many_states_in_any_unit_of_time() {
    let states = |scale: &str| {
        let check = format!("check bully -n 4 --dead 3 --property at-most-one-live-leader {scale}");
        result(&check, 0)["states"].as_f64().unwrap()
    };
    let coarse = states("--delay 1..5 --param timeout=11");
    let fine = states("--delay 1..500 --param timeout=1001");
    assert!(fine < 2.0 * coarse, "{fine} and {coarse}");
}

#[test]
fn bully_elects_the_highest_live_node() {
    result("check bully -n 1..3 --param timeout=5", 0);
    result("check bully -n 3 --dead 2", 0);
}

#[test]
fn a_bully_that_probes_its_leader_fails_over() {
    let run = "simulate bully -n 5 --for 1000 --at 200:crash=leader --trials 5";
    assert_eq!(result(run, 1)["failover"]["censored"], 5);
    assert_eq!(result(&format!("{run} --param probe=50"), 0)["failover"]["censored"], 0);
}

/// `docs/engineer.md` has these with drift and with Kubernetes' own times, which take longer.
#[test]
fn a_lease_outlasts_a_partition_but_not_a_pause() {
    let lease = "check lease -n 3 --delay 1..10 --param versions=2 --param renew=2500";
    result(&format!("{lease} --param lease=5000 --fault partition --expect bounded"), 0);
    result(&format!("{lease} --param lease=3000 --fault partition"), 1);
    result(&format!("{lease} --param lease=5000 --fault pause"), 1);
}

/// A leader that is cut off leads for `retry` and `renew` more, and a rival may look at any moment.
#[test]
fn a_lease_must_outlast_a_retry_and_the_renewal_deadline() {
    let check = "check lease -n 3 --fault partition --param versions=2 --expect bounded";
    for (settings, code) in [
        ("lease=11000", 1),
        ("lease=12000", 1),
        // The record has only the whole seconds.
        ("lease=12999", 1),
        ("lease=12000 --param retry=1900", 0),
    ] {
        result(&format!("{check} --param {settings}"), code);
    }
}

#[test]
fn a_leader_that_reads_a_rivals_record_leads_until_its_deadline() {
    let settings = "--param lease=3000 --param renew=10000 --param retry=100";
    let run = format!("simulate lease -n 3 {settings} --at 1000:isolate=leader --at 5000:heal");
    let two_leaders =
        |pips| result(&format!("{run} --for {pips} --trials 5"), 1)["two_leaders"].clone();
    assert_eq!([10_900, 11_200].map(|pips| two_leaders(pips)["count"].clone()), [5, 0]);
}

#[test]
fn parameters_do_not_widen_a_tables_rows() {
    let out = hustings("simulate raft -n 3 --trials 10 --param prevote=on").out;
    let row = out.lines().find(|line| line.starts_with("raft")).unwrap();
    assert!(!row.contains('=') && out.contains("prevote=on"), "{out}");
}

#[test]
fn bad_parameters_are_refused() {
    hustings("check raft --param prevote=yes").is_refused_with("give on or off");
    hustings("check raft --param timeout=300..150").is_refused_with("150..300");
    hustings("check raft --param logs=long").is_refused_with("whole number");
    hustings("check bully --param probe=never").is_refused_with("or off");
    hustings("check lease --param versions=0").is_refused_with("from 1 to");
}
