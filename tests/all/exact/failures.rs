//! Fault rates, and the probability that a property breaks.

use super::assert_near;
use crate::command::{hustings, results};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Algorithm, Cost, Election, Fault, Given, Parameter, Params, Property};
use hustings::{Role, Seat, Side, Topology, models};
use serde_json::json;
use std::borrow::Cow;
use std::time::Duration;

#[test]
fn a_missed_beep_in_ten_elects_two_leaders_38_times_in_365() {
    for rate in ["1/10", "0.1", "' 10 % '", "1E-1"] {
        let violated = &results(&format!("exact beep-fixed -n 2 --fault missed-beep={rate}"), 0)[0]
            ["violated"];
        assert_eq!(
            violated[0],
            json!({"property": "at-most-one-leader", "probability": 38.0 / 365.0, "fraction": "38/365"})
        );
    }
}

#[test]
fn a_failure_once_in_a_trillion_keeps_its_digits() {
    // Only the largest identity and the announcement matter, and each takes three hops.
    for flag in ["", "--float"] {
        let result = &results(&format!("exact chang-roberts -n 3 --fault loss=1e-12 {flag}"), 0)[0];
        assert_near(result["stalled"]["probability"].as_f64().unwrap(), 6e-12 - 15e-24, 1e-25);
        assert_eq!(result["time"]["infinite"], true);
        assert_near(result["time_if_finished"]["mean"].as_f64().unwrap(), 6.0, 1e-12);
    }
}

#[test]
fn faults_of_beeps_strike_as_often_as_in_a_simulation() {
    const TRIALS: u64 = 4000;
    let beepers =
        [Algorithm::beeping::<models::BeepFixed>(), Algorithm::beeping::<models::BeepRing>()];
    for (algorithm, n) in beepers.iter().zip([5, 3]) {
        let faults = [Fault::MissedBeep, Fault::PhantomBeep, Fault::Crash];
        let exact = faults
            .iter()
            .fold(algorithm.exact(n), |builder, &fault| builder.fault(fault, 0.05))
            .run()
            .unwrap();
        let simulation =
            faults.iter().fold(algorithm.simulate(n), |builder, &fault| builder.fault(fault, 0.05));
        let (sampled, error) =
            (simulation.trials(TRIALS).run().unwrap(), 4.0 / (TRIALS as f64).sqrt());
        assert_near(sampled.messages.mean, exact.messages.mean, exact.messages.sd.unwrap() * error);
        let time = exact.time_if_finished.unwrap();
        assert_near(sampled.time.unwrap().mean, time.mean, time.sd.unwrap() * error);
        assert_near(sampled.stalled as f64 / TRIALS as f64, exact.stalled.probability, error / 2.0);
        assert_eq!(exact.violated.len(), 2);
        for violation in exact.violated {
            let seen =
                sampled.violated.iter().find(|seen| seen.property == violation.property).unwrap();
            assert_near(
                seen.count as f64 / TRIALS as f64,
                violation.probability,
                (violation.probability * (1.0 - violation.probability)).sqrt() * error,
            );
        }
    }
}

#[test]
fn duplicates_that_multiply_without_end_are_cut_off() {
    let result =
        &results("exact dolev-klawe-rodeh -n 2 --fault duplicate=1/2 --max-states 2000", 3)[0];
    assert!(
        result["messages"]["cut_off"].as_f64().unwrap() > 1e-12
            && result["messages"]["fraction"].is_null()
    );
}

#[test]
fn expecting_holds_fails_just_where_a_property_can_break() {
    assert_eq!(hustings("exact algorithm-p -n 3 --expect holds").code, 0);
    let broken = hustings("exact algorithm-p -n 2 --fault duplicate=1e-15 --expect holds");
    assert!(
        broken.code == 1 && broken.out.contains("violates at-most-one-leader"),
        "{}",
        broken.out
    );
    assert_eq!(hustings("exact itai-rodeh -n 2 --expect holds").code, 3);
    let endless = &results("exact beep-feedback -n 2 --param f=1 --expect holds", 1)[0];
    assert_eq!(
        endless["violated"],
        json!([{"property": "terminates", "probability": 1.0, "fraction": "1"}])
    );
}

#[test]
fn a_cut_link_or_a_dead_node_stops_a_ring() {
    // The dead node's identity is never sent, and the other two stop at its door.
    for (flag, messages) in [("--cut 0-1", "6"), ("--dead 0", "3")] {
        let ring = format!("exact chang-roberts --ids 1,3,2 {flag}");
        let (unit, any) =
            (&results(&ring, 0)[0], &results(&format!("{ring} --schedule any"), 0)[0]);
        assert_eq!(unit["stalled"]["fraction"], "1");
        assert_eq!(
            [&unit["messages"]["fraction"], &any["messages"]["worst_fraction"]],
            [messages; 2]
        );
    }
}

#[test]
fn what_has_no_exact_meaning_is_refused() {
    let refusals = [
        ("--fault loss", "takes a rate"),
        ("--fault loss=3/2", "not a probability"),
        ("--fault loss=1/0", "not a probability"),
        ("--fault loss=-0.1", "not a probability"),
        ("--fault loss=1e-999999999", "not a probability"),
        ("--fault loss=0.1,loss=0.2", "two rates"),
        ("--fault missed-beep=0.1", "does not apply"),
        ("--fault restart=0.1", "simulate --for"),
        ("--fault loss=0.1 --schedule any", "does not track time"),
        ("--distribution --schedule any", "no single distribution"),
        ("--fault loss=0.1 --witness runs", "without faults"),
    ];
    for (flags, words) in refusals {
        hustings(&format!("exact chang-roberts -n 3 {flags}")).is_refused_with(words);
    }
    let not_a_number =
        Algorithm::of::<models::ChangRoberts>().exact(3).fault(Fault::Loss, f64::NAN);
    assert!(not_a_number.run().unwrap_err().to_string().contains("not a probability"));
}

/// What seats are told apart by, if anything.
#[derive(Clone)]
struct Reader(String);

impl Params for Reader {
    const DECLARED: &'static [Parameter] = &[Parameter::new("reader", "", "")];

    fn read(given: &Given) -> Result<Self, String> {
        given.get("reader").map(Self)
    }
}

/// The largest leads from the start. A node's timer marks it, and sends one message.
struct Marking(Reader, Seat);

impl Actor for Marking {
    type Msg = ();
    type State = (Role, bool);
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> (Role, bool) {
        o.set_timer((), Duration::from_millis(1)..Duration::from_millis(2));
        let leads = self.1.identity() as usize == self.1.n();
        if leads && self.0.0 != "property" {
            o.send(self.1.neighbour(Side::Right), ());
        }
        (if leads { Role::Leader } else { Role::Subordinate }, false)
    }

    fn on_msg(&self, _: Id, state: &mut Cow<(Role, bool)>, _: Id, _: (), _: &mut Out<Self>) {
        if self.0.0 == "usurper" {
            state.to_mut().0 = Role::Leader;
        }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<(Role, bool)>, _: &(), o: &mut Out<Self>) {
        state.to_mut().1 = true;
        o.send(self.1.neighbour(Side::Right), ());
    }
}

impl Election for Marking {
    type Params = Reader;
    const ABOUT: About = About::new("marking", "");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ROTATABLE: bool = true;
    const COSTS: &'static [Cost<Self>] =
        &[Cost::<Self>::per_message("from_first", "", |node, _| {
            (node.0.0 == "cost" && node.1.id() == Id::from(0)).into()
        })];

    fn new(reader: &Reader, seat: Seat) -> Self {
        Self(reader.clone(), seat)
    }

    fn role(state: &(Role, bool)) -> Role {
        state.0
    }

    fn properties_for(reader: &Reader) -> Vec<Property<(Role, bool)>> {
        let first =
            Property::at_end("first", |all: &[&(Role, bool)]| all[0].0 == Role::Leader || all[0].1);
        vec![if reader.0 == "property" { first } else { Property::AT_MOST_ONE_LEADER }]
    }
}

#[test]
fn rotations_are_left_out_where_a_property_or_a_cost_reads_seats() {
    let marking = |reader| Algorithm::of::<Marking>().param("reader", reader).exact(4);
    assert_eq!(marking("property").run().unwrap().messages.mean, 3.0);
    assert_eq!(marking("property").run_any_schedule().unwrap().worst_mean, 3.0);
    assert_eq!(marking("cost").run().unwrap().costs["from_first"].mean, 0.25);
    assert_eq!(marking("cost").run_any_schedule().unwrap().costs["from_first"].best_mean, 0.25);
}

#[test]
fn what_happens_after_the_clock_has_stopped_is_told() {
    let usurper = Algorithm::of::<Marking>().param("reader", "usurper").exact(3).run().unwrap();
    assert_eq!((usurper.time.mean, usurper.violated[0].probability), (0.0, 1.0));
    assert!(usurper.roles_change_late && usurper.timers_left);
    let plain = Algorithm::of::<models::ChangRoberts>().exact(3).run().unwrap();
    assert!(!plain.roles_change_late && !plain.timers_left);
}

#[test]
fn what_was_cut_off_has_held_only_if_a_check_says_so() {
    for (rate, code) in [("1e-60", 1), ("1e-305", 3)] {
        let job = format!("exact beep-sweep -n 2 --fault missed-beep={rate} --expect holds");
        assert_eq!(hustings(&job).code, code, "{rate}");
    }
    assert_eq!(hustings("exact beep-sweep -n 2 --expect holds").code, 0);
    let rare = hustings("exact beep-sweep -n 2 --fault missed-beep=1e-19").out;
    assert!(rare.contains(" 1.000000000e-19") && !rare.contains("≥ 1"), "{rare}");
    let rarer = hustings("exact beep-fixed -n 33 --fault phantom-beep=1e-3").out;
    assert!(rarer.lines().any(|line| line.contains("violates") && line.contains('≥')), "{rarer}");
}

/// All have their roles from the start. The leader's announcement cancels each follower's timer, too
/// late for all but the first.
struct Hasty(Seat);

impl Actor for Hasty {
    type Msg = ();
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        if id == Id::from(0) {
            o.send(self.0.neighbour(Side::Right), ());
            return Role::Leader;
        }
        o.set_timer((), Duration::from_millis(1)..Duration::from_millis(1));
        Role::Subordinate
    }

    fn on_msg(&self, id: Id, _: &mut Cow<Role>, _: Id, (): (), o: &mut Out<Self>) {
        if id != Id::from(0) {
            o.cancel_timer(());
            o.send(self.0.neighbour(Side::Right), ());
        }
    }

    fn on_timeout(&self, _: Id, role: &mut Cow<Role>, (): &(), _: &mut Out<Self>) {
        *role.to_mut() = Role::Leader;
    }
}

impl Election for Hasty {
    type Params = ();
    const ABOUT: About = About::new("hasty", "");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ANONYMOUS: bool = true;

    fn new((): &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(role: &Role) -> Role {
        *role
    }
}

#[test]
fn a_timer_fires_before_a_later_message_cancels_it() {
    let hasty = Algorithm::of::<Hasty>();
    let broken = &hasty.exact(3).run().unwrap().violated[0];
    assert_eq!((broken.property.as_str(), broken.probability), ("at-most-one-leader", 1.0));
    assert_eq!(hasty.simulate(3).trials(2).run().unwrap().two_leaders.count, 2);
}

#[test]
fn a_fault_that_is_rarer_than_what_is_usually_cut_off_is_followed() {
    for job in ["beep-fixed -n 1000", "beep-fixed -n 1e5", "beep-sweep -n 2"] {
        let two_leaders = |rate: f64| {
            let result = &results(&format!("exact {job} --fault missed-beep={rate:e}"), 0)[0];
            result["violated"][0]["probability"].as_f64().unwrap() / rate
        };
        assert_near(two_leaders(1e-50) / two_leaders(1e-14), 1.0, 1e-6);
    }
}
