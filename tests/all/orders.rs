//! Messages, timers and options whose `Ord` disagrees with their `Eq`.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::time::Duration;

/// With `COARSE`, `Ord` calls any two names equal and `Eq` does not. Otherwise it is the reverse.
#[derive(Clone, Copy, Debug)]
struct Name<const COARSE: bool>(char);

impl<const COARSE: bool> PartialEq for Name<COARSE> {
    fn eq(&self, other: &Self) -> bool {
        !COARSE || self.0 == other.0
    }
}

impl<const COARSE: bool> Eq for Name<COARSE> {}

impl<const COARSE: bool> Hash for Name<COARSE> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        COARSE.then_some(self.0).hash(hasher);
    }
}

impl<const COARSE: bool> Ord for Name<COARSE> {
    fn cmp(&self, other: &Self) -> Ordering {
        if COARSE { Ordering::Equal } else { self.0.cmp(&other.0) }
    }
}

impl<const COARSE: bool> PartialOrd for Name<COARSE> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Node 0 tosses for a name, saves it, and sets a timer for it and for two more. Each sends its name
/// to node 1, which leads once it has all three.
struct Caller<const COARSE: bool>;

/// The names that node 0 has sent, or node 1 has heard, in order.
type Names = String;

impl<const COARSE: bool> Actor for Caller<COARSE> {
    type Msg = Name<COARSE>;
    type State = Names;
    type Timer = Name<COARSE>;
    type Random = Name<COARSE>;
    type Storage = Name<COARSE>;

    fn on_start(&self, id: Id, _: &Option<Self::Storage>, o: &mut Out<Self>) -> Names {
        if id == Id::from(0) {
            o.choose_random("", vec![Name('x'), Name('y')]);
        }
        Names::new()
    }

    fn on_random(&self, _: Id, _: &mut Cow<Names>, &drawn: &Self::Random, o: &mut Out<Self>) {
        o.save(drawn);
        for (name, pips) in [(drawn, 5), (Name('b'), 2), (Name('a'), 2)] {
            o.set_timer(name, Duration::from_millis(pips)..Duration::from_millis(pips));
        }
    }

    fn on_timeout(&self, _: Id, sent: &mut Cow<Names>, &name: &Self::Timer, o: &mut Out<Self>) {
        sent.to_mut().push(name.0);
        o.send(Id::from(1), name);
    }

    fn on_msg(&self, _: Id, heard: &mut Cow<Names>, _: Id, name: Self::Msg, _: &mut Out<Self>) {
        heard.to_mut().push(name.0.to_ascii_uppercase());
    }
}

impl<const COARSE: bool> Election for Caller<COARSE> {
    type Params = ();
    const ABOUT: About = About::new("caller", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new((): &(), _: Seat) -> Self {
        Self
    }

    fn role(names: &Names) -> Role {
        match names.len() {
            ..3 => Role::Undecided,
            _ if names.contains('A') => Role::Leader,
            _ => Role::Subordinate,
        }
    }

    fn properties() -> Vec<Property<Names>> {
        vec![
            Property::ONE_LEADER_AT_END,
            Property::always("a-is-not-first", |all: &[&Names]| !all[1].starts_with('A')),
            Property::always("b-is-not-first", |all: &[&Names]| !all[1].starts_with('B')),
            Property::always("y-is-not-heard", |all: &[&Names]| !all[1].contains('Y')),
        ]
    }

    fn channels((): &()) -> Channels {
        Channels::Unordered
    }
}

#[test]
fn values_that_only_eq_tells_apart_stay_apart_in_every_engine() {
    let caller = Algorithm::of::<Caller<true>>();
    let (exact, runs) =
        (caller.exact(2).run().unwrap(), caller.simulate(2).trials(50).run().unwrap());
    assert_eq!((exact.messages.mean, exact.time.mean), (3.0, 6.0));
    assert_eq!((runs.messages.mean, runs.time.unwrap().mean), (3.0, 6.0));
    assert_eq!(caller.exact(2).run_any_schedule().unwrap().best_mean, 3.0);

    // The two timers of one pip fire in the same order everywhere.
    let [first, drawn] = &exact.violated[..] else { panic!("{:?}", exact.violated) };
    assert_eq!((first.probability, drawn.probability), (1.0, 0.5));
    assert_eq!((&runs.violated[0].property, runs.violated[0].count), (&first.property, 50));
    let unit = caller.check([2]).synchronous().run().unwrap();
    for property in ["a-is-not-first", "b-is-not-first"] {
        assert_eq!(unit.of(property) == Verdict::Violated, property == first.property, "{unit}");
    }

    // Each counterexample is made again in the reference system, which numbers the values itself.
    let check = caller.check([2]);
    for check in [check.clone(), check.delay(1, 4)] {
        let result = check.run().unwrap();
        assert_eq!(result.of("one-leader-at-end"), Verdict::Holds, "{result}");
        for property in ["a-is-not-first", "b-is-not-first", "y-is-not-heard"] {
            assert_eq!(result.of(property), Verdict::Violated, "{result}");
        }
    }
}

#[test]
fn values_that_only_ord_tells_apart_are_refused_by_every_engine() {
    let caller = Algorithm::of::<Caller<false>>();
    for error in [
        caller.simulate(2).trials(1).run().err(),
        caller.exact(2).run().err(),
        caller.exact(2).run_any_schedule().err(),
        caller.check([2]).run().err(),
        caller.check([2]).delay(1, 4).run().err(),
    ] {
        let error = error.expect("it is refused").to_string();
        assert!(error.contains("on whose equality Eq and Ord disagree"), "{error}");
    }
}
