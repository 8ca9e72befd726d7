//! `exact`, `simulate` and `check` mean the same where the order within one pip decides.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::time::Duration;

/// A protocol of two nodes, by the name of its case.
struct Probe(String);

#[derive(Clone, Debug, Hash, PartialEq)]
struct State {
    role: Role,
    /// The messages and timers that it has handled.
    seen: Vec<u8>,
}

const LEAD: u8 = 1;
const YIELD: u8 = 2;

fn set(timer: u8, pips: u64, o: &mut Out<Probe>) {
    o.set_timer(timer, Duration::from_millis(pips)..Duration::from_millis(pips));
}

impl Params for Probe {
    const DECLARED: &'static [Parameter] = &[Parameter::new("case", "", "")];

    fn read(given: &Given) -> Result<Self, String> {
        given.get("case").map(Self)
    }
}

impl Actor for Probe {
    type Msg = u8;
    type State = State;
    type Timer = u8;
    type Random = Role;
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let (case, is_first) = (self.0.as_str(), id == Id::from(0));
        match (case, is_first) {
            ("pair", true) => [7, 8].into_iter().for_each(|message| o.send(Id::from(1), message)),
            ("handover" | "store", true) => set(0, 2, o),
            ("claim", _) => o.choose_random("", vec![Role::Leader, Role::Subordinate]),
            ("late", true) => {
                [(5, 5), (6, 2)].into_iter().for_each(|timer| set(timer.0, timer.1, o))
            }
            ("boot", _) => {
                o.save(());
                set(0, 2, o);
            }
            _ => {}
        }
        let leads = case == "claim" || case == "handover" && is_first;
        State { role: if leads { Role::Leader } else { Role::Undecided }, seen: Vec::new() }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, message: u8, _: &mut Out<Self>) {
        state.to_mut().role = if message == LEAD { Role::Leader } else { Role::Subordinate };
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, &timer: &u8, o: &mut Out<Self>) {
        match self.0.as_str() {
            "handover" => {
                o.send(Id::from(1), LEAD);
                o.send(id, YIELD);
            }
            "store" => {
                o.send(Id::from(1), LEAD);
                set(0, 2, o);
            }
            "boot" => state.to_mut().role = Role::Leader,
            _ => state.to_mut().seen.push(timer),
        }
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, &role: &Role, _: &mut Out<Self>) {
        state.to_mut().role = role;
    }
}

impl Election for Probe {
    type Params = Self;
    const ABOUT: About = About::new("probe", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(Self(case): &Self, _: Seat) -> Self {
        Self(case.clone())
    }

    fn role(state: &State) -> Role {
        state.role
    }

    fn service(Self(case): &Self, seat: Seat) -> Option<Service> {
        (case == "store" && seat.id() == Id::from(0)).then_some(Service::Reliable)
    }

    fn properties_for(Self(case): &Self) -> Vec<Property<State>> {
        vec![match case.as_str() {
            "pair" => Property::invariant("never-7-alone", |view: &View<State>| {
                !view.in_flight::<u8>().map(|envelope| *envelope.msg).eq([7])
            }),
            "late" => Property::always("in-order", |all: &[&State]| all[0].seen != [6, 5]),
            _ => Property::AT_MOST_ONE_LEADER,
        }]
    }
}

fn probe(case: &str) -> Algorithm {
    Algorithm::of::<Probe>().param("case", case)
}

#[test]
fn exact_and_simulate_break_a_property_equally_often() {
    const TRIALS: u64 = 2000;
    for (case, expected) in [("handover", 0.9), ("pair", 0.09), ("claim", 1.0)] {
        let exact = probe(case).exact(2).fault(Fault::Loss, 0.1).run().unwrap();
        let probability = exact.violated.first().map_or(0.0, |violation| violation.probability);
        assert!((probability - expected).abs() < 1e-12, "{case}: {probability}");
        let runs = probe(case).simulate(2).fault(Fault::Loss, 0.1).trials(TRIALS).run().unwrap();
        let error = (expected * (1.0 - expected) / TRIALS as f64).sqrt();
        assert!((runs.any_violation.rate - expected).abs() <= 4.0 * error, "{case}: {runs:?}");
    }
}

#[test]
fn a_services_timer_does_not_keep_a_run_going_once_all_others_have_crashed() {
    let exact = probe("store").exact(2).fault(Fault::Crash, 0.25).run().unwrap();
    assert_eq!((exact.messages.mean, exact.stalled.probability), (1.0, 0.25));
    let runs = probe("store").simulate(2).fault(Fault::Crash, 0.25).trials(100).run().unwrap();
    assert_eq!((runs.messages.max, runs.unfinished), (1.0, 0));
}

#[test]
fn timers_that_fell_due_during_a_pause_fire_in_their_own_order() {
    let late = probe("late").simulate(2).duration(20).trials(1);
    assert_eq!(late.clone().run().unwrap().violations, 1);
    assert_eq!(late.at(1, "pause=0").at(10, "resume=0").run().unwrap().violations, 0);
}

#[test]
fn allowing_a_restart_hides_no_run_that_is_within_the_bound_on_depth() {
    for restarts in [0, 1] {
        let verdict = |depth| {
            let check = probe("boot").check([2]).fault(Fault::Restart, restarts);
            check.max_depth(depth).run().unwrap().overall()
        };
        assert_eq!([verdict(1), verdict(2)], [Verdict::Inconclusive, Verdict::Violated]);
    }
}
