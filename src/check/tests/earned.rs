//! Verdicts that a search has not earned, and faults that it must not lose.

use super::conduct::is_blamed;
use super::script::{Event::*, *};
use super::*;
use crate::network::Delay;
use crate::{About, Election, Property, Role, Seat, Side, Topology};
use stateright::actor::{Actor, Id, Out, model_timeout};
use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

#[test]
fn a_property_about_ends_has_not_held_where_no_run_ends() {
    let restless = script!(
        |_, _, _, o| o.set_timer(0, model_timeout()),
        fn properties() -> Vec<Property<Memory>> {
            vec![Property::at_end("yes", |_| true), Property::at_end("no", |_| false)]
        }
    );
    let part = agreed(&restless, 2, &Job::default());
    assert_eq!(part.verdicts(), [("yes", Verdict::Inconclusive), ("no", Verdict::Inconclusive)]);
    assert!(!restless.check([2]).run().unwrap().is_bounded());
}

/// `Eq` sees the first field alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Partly(pub u8, pub u32);

impl PartialEq for Partly {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Partly {}

impl Hash for Partly {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl Ord for Partly {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Partly {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

const IN_ACTOR: u8 = 0;
const IN_MESSAGE: u8 = 1;
const IN_STATE: u8 = 2;
const IN_CONDITION: u8 = 3;
const NOWHERE: u8 = 4;
/// As in the actor, but it sends a hundred messages and leads on the last.
const LATE_IN_ACTOR: u8 = 5;

/// Each node sends two messages, and hides in one place what makes it lead on the second.
struct Hiding(u8, Seat, AtomicU32);

impl Actor for Hiding {
    type Msg = Partly;
    type State = (Partly, Role);
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Self::State {
        let count = if self.0 == LATE_IN_ACTOR { 100 } else { 2 };
        (0..count).for_each(|crown| o.send(self.1.neighbour(Side::Right), Partly(0, crown % 2)));
        (Partly(0, 0), Role::Undecided)
    }

    fn on_msg(
        &self,
        _: Id,
        state: &mut Cow<Self::State>,
        _: Id,
        message: Partly,
        _: &mut Out<Self>,
    ) {
        let (Partly(_, count), role) = state.to_mut();
        let earlier = match self.0 {
            IN_ACTOR => self.2.fetch_add(1, Relaxed),
            LATE_IN_ACTOR => self.2.fetch_add(1, Relaxed).saturating_sub(98),
            IN_MESSAGE => message.1,
            IN_STATE => *count,
            _ => 0,
        };
        *count += u32::from(self.0 != LATE_IN_ACTOR);
        if earlier == 1 {
            *role = Role::Leader;
        }
    }
}

impl Election for Hiding {
    type Params = wild_actors::Seed;
    const ABOUT: About = About::new("hiding", "");
    const TOPOLOGY: Topology = Topology::OneWayRing;

    fn new(place: &Self::Params, seat: Seat) -> Self {
        Self(place.0 as u8, seat, AtomicU32::new(0))
    }

    fn role(state: &Self::State) -> Role {
        state.1
    }

    fn properties_for(place: &Self::Params) -> Vec<Property<Self::State>> {
        let reads = place.0 == u64::from(IN_CONDITION);
        let few = move |view: &crate::View<Self::State>| !reads || view.node(0).state.0.1 < 2;
        vec![Property::AT_MOST_ONE_LEADER, Property::invariant("few", few)]
    }
}

fn hiding(place: u8) -> Algorithm {
    Algorithm::for_search::<Hiding>().param("seed", place)
}

#[test]
fn a_count_that_an_actor_keeps_in_itself_is_reported() {
    is_blamed(&hiding(IN_ACTOR), &["step 1", "node 0", "is not deterministic"]);
    let late = hiding(LATE_IN_ACTOR).check([2]).run().unwrap_err().to_string();
    assert!(late.contains("is not deterministic"), "{late}");
}

#[test]
fn what_eq_hides_never_gives_holds() {
    for place in [IN_MESSAGE, IN_STATE, IN_CONDITION] {
        for job in engines(&Job::default()) {
            match run(&hiding(place), 2, &job) {
                Ok(part) => assert_eq!(part.verdict, Verdict::Violated, "{place} {job:?}"),
                Err(error) => {
                    let words = error.to_string();
                    assert!(
                        words.contains("Partly(0, 0)")
                            && words.contains("which are equal according to Eq"),
                        "{words}"
                    );
                }
            }
        }
    }
}

#[test]
fn equal_values_that_print_differently_and_behave_alike_are_let_be() {
    hiding(NOWHERE).check(1..=3).property("few").assert_holds();
}

#[test]
fn a_restart_can_strike_before_a_save_in_the_first_start() {
    let announcing = script!(
        |seat, memory, event, o| match event {
            Start if seat.identity() == 2 && memory.count == 0 => {
                o.send(seat.neighbour(Side::Right), 0);
                o.save(1);
            }
            Message(..) => memory.count += 1,
            _ => {}
        },
        fn properties() -> Vec<Property<Memory>> {
            vec![Property::always("once", |states| states.iter().all(|state| state.count < 2))]
        }
    );
    let mut job = with_ids([2, 1]);
    job.scenario.faults.insert(Fault::Restart, 1);
    let story = agreed(&announcing, 2, &job).story();
    assert_eq!(story[0], "node 0 starts and sends 0 to the right, but goes down before it saves 1");
    assert!(
        story.iter().any(|line| line.starts_with("node 0 comes back with nothing saved")),
        "{story:?}"
    );
}

#[test]
fn a_message_that_looks_dead_comes_to_life_after_a_restart() {
    // A node that has come back finds a count of 1, and only then heeds the greeting.
    let forgetful = script!(
        |seat, memory, event, o| match event {
            Start if memory.count == 0 => {
                o.save(1);
                seat.peers().for_each(|peer| o.send(peer, 0));
            }
            Message(..) if memory.count == 1 => memory.role = Role::Leader,
            _ => {}
        },
        const TOPOLOGY: Topology = Topology::Complete;
    );
    let verdict = |restarts| {
        let job =
            on(Scenario { faults: [(Fault::Restart, restarts)].into(), ..Scenario::default() });
        agreed(&forgetful, 2, &Job { properties: vec!["at-most-one-leader".into()], ..job }).verdict
    };
    assert_eq!([verdict(1), verdict(2)], [Verdict::Holds, Verdict::Violated]);
}

#[test]
fn a_lead_that_changes_hands_for_ever_is_not_stable() {
    let relay = script!(|seat, memory, event, o| match event {
        Start if seat.identity() == 1 => {}
        Timeout(_) => {
            memory.role = Role::Subordinate;
            o.send(seat.neighbour(Side::Right), 0);
        }
        _ => {
            memory.role = Role::Leader;
            o.set_timer(0, model_timeout());
        }
    });
    let job = Job {
        properties: vec!["stable-leader".into(), "at-most-one-live-leader".into()],
        ..Job::default()
    };
    let part = agreed(&relay, 2, &job);
    assert_eq!(part.violated(), ["stable-leader"]);
    let story = crate::report::trace::story(part.traces().next().unwrap(), true);
    assert!(story.contains("again and again no live node leads"), "{story}");
}

#[test]
fn a_trace_whose_steps_were_deleted_is_damaged() {
    let old = include_str!("../../../tests/samples/trace-duplicate.json");
    let (old, rules) = (
        serde_json::from_str::<Trace>(old).unwrap(),
        built_in("algorithm-p").configure().unwrap().rules,
    );
    for length in [None, Some(old.run.steps.len())] {
        for kept in 0..old.run.steps.len() {
            let mut trace = Trace { length, ..old.clone() };
            trace.run.steps.truncate(kept);
            let error = Error::from(Replay::of(&rules, &trace).err().unwrap());
            assert!(error.to_string().contains("the trace is damaged"), "{error}");
        }
    }
}

#[test]
fn termination_is_not_put_to_the_test_where_every_run_meets_a_bound() {
    let check = built_in("chang-roberts").check([2]).property("terminates");
    assert!(!check.clone().max_depth(1).run().unwrap().is_bounded());
    assert!(check.max_depth(20).run().unwrap().is_bounded());
}

#[test]
fn a_node_beyond_the_boundary_misses_no_deadline() {
    // The first leader would step down in pip 2, long before the second comes.
    let handover = script!(|seat, memory, event, o| {
        let pips = |pips| Duration::from_millis(pips)..Duration::from_millis(pips);
        match event {
            Start if seat.identity() == 1 => {
                memory.role = Role::Leader;
                o.set_timer(0, pips(1));
                o.set_timer(1, pips(2));
            }
            Start => o.set_timer(2, pips(5)),
            Timeout(0) => memory.count = BEYOND,
            Timeout(1) => memory.role = Role::Subordinate,
            _ => memory.role = Role::Leader,
        }
    });
    let mut job = Job { properties: vec!["at-most-one-live-leader".into()], ..with_ids([1, 2]) };
    job.scenario.links.delay = Some(Delay::Uniform(1, 1));
    assert!(agreed(&handover, 2, &job).bounded);
}
