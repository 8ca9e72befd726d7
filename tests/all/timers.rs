//! Timers fire when they are due for as long as a run goes on, in `simulate` and `exact` alike.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::time::Duration;

/// Node 0 leads from its start, so both nodes have finished at once. It sets a timer and starts a
/// token, which makes node 1 a leader after `hops` hops.
#[derive(Clone)]
struct Handover {
    hops: u8,
    pips: u64,
    /// Whether the timer is a heartbeat. Otherwise it makes node 0 step down.
    beats: bool,
}

impl Params for Handover {
    const DECLARED: &'static [Parameter] = &[
        Parameter::new("hops", "3", ""),
        Parameter::new("pips", "2", ""),
        Parameter::new("beats", "false", ""),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        Ok(Self { hops: given.get("hops")?, pips: given.get("pips")?, beats: given.get("beats")? })
    }
}

const HEARTBEAT: u8 = 0;

impl Handover {
    fn set_timer(&self, o: &mut Out<Self>) {
        o.set_timer((), Duration::from_millis(self.pips)..Duration::from_millis(self.pips));
    }
}

impl Actor for Handover {
    type Msg = u8;
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        if id == Id::from(1) {
            return Role::Subordinate;
        }
        self.set_timer(o);
        o.send(Id::from(1), 1);
        Role::Leader
    }

    fn on_timeout(&self, _: Id, role: &mut Cow<Role>, (): &(), o: &mut Out<Self>) {
        if self.beats {
            o.send(Id::from(1), HEARTBEAT);
            self.set_timer(o);
        } else {
            *role.to_mut() = Role::Subordinate;
        }
    }

    fn on_msg(&self, _: Id, role: &mut Cow<Role>, sender: Id, hop: u8, o: &mut Out<Self>) {
        if hop == self.hops {
            *role.to_mut() = Role::Leader;
        } else if hop != HEARTBEAT {
            o.send(sender, hop + 1);
        }
    }
}

impl Election for Handover {
    type Params = Self;
    const ABOUT: About = About::new("handover", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(settings: &Self, _: Seat) -> Self {
        settings.clone()
    }

    fn role(role: &Role) -> Role {
        *role
    }

    fn properties() -> Vec<Property<Role>> {
        vec![Property::AT_MOST_ONE_LEADER]
    }
}

#[test]
fn a_leader_steps_down_on_time_although_every_node_has_finished() {
    // In pip 3 the token comes before the timer.
    for (pips, overlaps) in [(1, false), (2, false), (3, true), (9, true)] {
        let handover = Algorithm::of::<Handover>().param("pips", pips);
        let (runs, exact) =
            (handover.simulate(2).trials(5).run().unwrap(), handover.exact(2).run());
        assert_eq!(runs.violations, if overlaps { 5 } else { 0 }, "{pips}");
        assert_eq!(exact.unwrap().violated.len(), usize::from(overlaps), "{pips}");
        assert_eq!((runs.messages.mean, runs.timers_set > 0), (3.0, overlaps), "{pips}");
    }
}

#[test]
fn timers_fire_while_a_partition_keeps_a_run_going() {
    let handover = Algorithm::of::<Handover>().param("pips", 50).simulate(2).trials(1);
    let runs = handover.outage(Fault::Partition, 0.9, 100).run().unwrap();
    assert_eq!((runs.no_leader.count, runs.timers_set), (1, 0));
}

#[test]
fn heartbeats_that_always_have_one_in_flight_end_a_run_early() {
    let beating =
        Algorithm::of::<Handover>().param("beats", true).param("pips", 1).param("hops", 99);
    // The first heartbeat arrives in pip 2, and the run ends where the second would be sent.
    let (runs, exact) =
        (beating.simulate(2).trials(1).run().unwrap(), beating.exact(2).run().unwrap());
    assert_eq!((runs.messages.mean, runs.timers_set, runs.unfinished), (4.0, 1, 0));
    assert_eq!((exact.messages.mean, exact.timers_left), (4.0, true));
}

#[test]
fn a_run_waits_for_what_was_in_flight_at_its_first_heartbeat() {
    let beating =
        Algorithm::of::<Handover>().param("beats", true).param("pips", 1).param("hops", 1);
    let runs = beating.simulate(2).delay(Delay::Uniform(1, 50)).trials(100).run().unwrap();
    assert_eq!((runs.violations, runs.unfinished), (100, 0));
}

#[test]
fn exact_and_simulate_end_a_run_of_late_heartbeats_alike() {
    const TRIALS: u64 = 4000;
    let beating = Algorithm::of::<Handover>().param("beats", true).param("pips", 1);
    let exact = beating.exact(2).fault(Fault::Reorder, 0.5).run().unwrap();
    let runs = beating.simulate(2).fault(Fault::Reorder, 0.5).trials(TRIALS).run().unwrap();
    let (mean, sd) = (exact.messages.mean, exact.messages.sd.unwrap());
    assert!(sd > 0.0 && (runs.messages.mean - mean).abs() < 4.0 * sd / (TRIALS as f64).sqrt());
}
