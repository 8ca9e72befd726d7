//! Models whose calls are not functions of their inputs, or whose `Eq` hides a difference.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// `Ord` calls any two equal, and `Eq` does not.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Alarm(bool);

impl Ord for Alarm {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Alarm {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// If it `HIDES`, it counts messages in itself and leads on the second. Otherwise it leads on the
/// second of two timers.
struct Counter<const HIDES: bool>(Seat, AtomicU32);

impl<const HIDES: bool> Actor for Counter<HIDES> {
    type Msg = ();
    type State = Role;
    type Timer = Alarm;
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        for crown in [false, true] {
            match HIDES {
                true => o.send(self.0.neighbour(Side::Right), ()),
                false => o.set_timer(Alarm(crown), Duration::ZERO..Duration::ZERO),
            }
        }
        Role::Undecided
    }

    fn on_msg(&self, _: Id, role: &mut Cow<Role>, _: Id, (): (), _: &mut Out<Self>) {
        if self.1.fetch_add(1, Relaxed) == 1 {
            *role.to_mut() = Role::Leader;
        }
    }

    fn on_timeout(&self, _: Id, role: &mut Cow<Role>, alarm: &Alarm, _: &mut Out<Self>) {
        if alarm.0 {
            *role.to_mut() = Role::Leader;
        }
    }
}

impl<const HIDES: bool> Election for Counter<HIDES> {
    type Params = ();
    const ABOUT: About = About::new("counter", "");
    const TOPOLOGY: Topology = Topology::OneWayRing;

    fn new((): &(), seat: Seat) -> Self {
        Self(seat, AtomicU32::new(0))
    }

    fn role(role: &Role) -> Role {
        *role
    }
}

#[test]
fn state_that_hides_in_an_actor_is_refused() {
    let error = Algorithm::of::<Counter<true>>().simulate(3).run().unwrap_err().to_string();
    assert!(
        error.contains("step 1 of trial 1") && error.contains("node 1, receiving ()"),
        "{error}"
    );
}

#[test]
fn timers_that_ord_does_not_tell_apart_both_fire() {
    let measured = Algorithm::of::<Counter<false>>().simulate(3).trials(2).run().unwrap();
    assert_eq!(measured.two_leaders.count, 2);
}

/// A node tosses once, waits a step, and leads if it beeped. `Eq` sees that only if it is `HONEST`.
#[derive(Clone, Debug)]
struct Toss<const HONEST: bool> {
    age: u8,
    beeped: bool,
}

impl<const HONEST: bool> PartialEq for Toss<HONEST> {
    fn eq(&self, other: &Self) -> bool {
        self.age == other.age && (self.beeped == other.beeped || !HONEST)
    }
}

impl<const HONEST: bool> Eq for Toss<HONEST> {}

impl<const HONEST: bool> std::hash::Hash for Toss<HONEST> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.age.hash(hasher);
    }
}

impl<const HONEST: bool> Control for Toss<HONEST> {
    fn act(&self) -> Act {
        if self.age == 0 { Act::Toss } else { Act::Listen }
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        Self { age: self.age + 1, beeped: self.beeped || beeped }
    }

    fn role(&self) -> Role {
        match (self.age, self.beeped) {
            (..2, _) => Role::Undecided,
            (_, true) => Role::Leader,
            _ => Role::Subordinate,
        }
    }
}

struct Tosser<const HONEST: bool, const PURE: bool>(AtomicU32);

impl<const HONEST: bool, const PURE: bool> Beeping for Tosser<HONEST, PURE> {
    type Params = ();
    type State = Toss<HONEST>;
    type Odds = ();
    const ABOUT: About = About::new("tosser", "");
    const MEDIUM: Medium = Medium::Complete;
    const COSTS: &'static [BeepCost<Self>] = &[BeepCost::per_step("steps", "", |_, _, _| 1)];

    fn new((): &(), _: u64) -> Self {
        Self(AtomicU32::new(0))
    }

    fn start(&self) -> Self::State {
        Toss { age: 0, beeped: false }
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Self::State, (): &()) -> Chance {
        Chance::ratio(
            1,
            2 + u64::from(self.0.fetch_add(u32::from(!PURE), Relaxed)).min(u64::from(!PURE)),
        )
    }

    fn properties() -> Vec<Property<Self::State>> {
        let own = Property::invariant("seat-0-follows", |view: &View<Self::State>| {
            view.node(0).state.role() != Role::Leader
        });
        if HONEST { vec![own] } else { Property::standard() }
    }
}

#[test]
fn beeping_nodes_that_eq_conflates_or_that_are_impure_are_refused() {
    let error = |algorithm: Algorithm| algorithm.simulate(20).run().unwrap_err().to_string();
    let conflated = error(Algorithm::beeping::<Tosser<false, true>>());
    assert!(
        conflated.contains("beeped: true") && conflated.contains("which are equal according to Eq"),
        "{conflated}"
    );
    assert!(error(Algorithm::beeping::<Tosser<true, false>>()).contains("is not deterministic"));
}

#[test]
fn a_condition_sees_each_beeping_node_in_its_seat() {
    let measured =
        Algorithm::beeping::<Tosser<true, true>>().simulate(6).trials(2000).run().unwrap();
    super::assert_rate(&measured.any_violation, measured.trials, 0.5);
    assert_eq!(measured.costs["steps"].mean, 12.0);
}
