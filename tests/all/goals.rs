//! Goals and start states, in every engine and for both families.

use crate::command::{hustings, hustings_in, results};
use hustings::models::Herman;
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::time::Duration;

/// A lamp, which takes a step in each pip. The goal is that all are lit.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Lamp {
    /// It lights with probability 1/2.
    Off,
    On,
    /// It is lit, goes dark, and is then on for good.
    Flickering,
    Dark,
    /// It takes steps, and never lights.
    Broken,
    /// It takes no step.
    Dead,
}

/// Lamps that start `On`, or in the state that the parameter names.
struct Lamps(Lamp);

impl Params for Lamps {
    const DECLARED: &'static [Parameter] = &[Parameter::new("or", "off", "")];

    fn read(given: &Given) -> Result<Self, String> {
        Ok(Self(match &*given.get::<String>("or")? {
            "off" => Lamp::Off,
            "flickering" => Lamp::Flickering,
            "broken" => Lamp::Broken,
            _ => Lamp::Dead,
        }))
    }
}

fn all_lit() -> Vec<Property<Lamp>> {
    let is_lit = |node: Node<Lamp>| matches!(node.state, Lamp::On | Lamp::Flickering);
    vec![Property::goal("all-lit", move |view| view.nodes().all(is_lit))]
}

impl Control for Lamp {
    fn act(&self) -> Act {
        if *self == Self::Off { Act::Toss } else { Act::Listen }
    }

    fn next(&self, beeped: bool, _: bool) -> Self {
        match self {
            Self::Off if beeped => Self::On,
            Self::Flickering => Self::Dark,
            Self::Dark => Self::On,
            _ => *self,
        }
    }

    fn role(&self) -> Role {
        Role::Undecided
    }

    fn finished(&self) -> bool {
        *self == Self::Dead
    }
}

impl Beeping for Lamps {
    type Params = Self;
    type State = Lamp;
    type Odds = ();
    const ABOUT: About = About::new("beeping-lamps", "");
    const MEDIUM: Medium = Medium::Complete;

    fn new(params: &Self, _: u64) -> Self {
        Self(params.0)
    }

    fn start(&self) -> Lamp {
        Lamp::On
    }

    fn start_states(&self) -> Vec<Lamp> {
        vec![Lamp::On, self.0]
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Lamp, (): &()) -> Chance {
        Chance::ratio(1, 2)
    }

    fn properties() -> Vec<Property<Lamp>> {
        all_lit()
    }
}

/// The same with a timer, and a message to itself in place of a beep.
struct TimedLamp(Lamp);

fn tick(lamp: Lamp, o: &mut Out<TimedLamp>) -> Lamp {
    if lamp != Lamp::Dead {
        o.set_timer((), Duration::from_millis(1)..Duration::from_millis(1));
    }
    lamp
}

impl Actor for TimedLamp {
    type Msg = ();
    type State = Lamp;
    type Timer = ();
    type Random = bool;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Lamp {
        tick(self.0, o)
    }

    fn on_timeout(&self, _: Id, lamp: &mut Cow<Lamp>, (): &(), o: &mut Out<Self>) {
        if **lamp == Lamp::Off {
            o.choose_random("", vec![false, true]);
        }
        *lamp.to_mut() = tick(lamp.next(false, false), o);
    }

    fn on_random(&self, id: Id, lamp: &mut Cow<Lamp>, &lights: &bool, o: &mut Out<Self>) {
        if lights {
            *lamp.to_mut() = Lamp::On;
            o.send(id, ());
        }
    }
}

impl Election for TimedLamp {
    type Params = Lamps;
    const ABOUT: About = About::new("timed-lamps", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(Lamps(other): &Lamps, seat: Seat) -> Self {
        Self([Lamp::On, *other][seat.start_state() as usize])
    }

    fn start_states(_: &Lamps, _: usize) -> u32 {
        2
    }

    fn role(_: &Lamp) -> Role {
        Role::Undecided
    }

    /// A goal overrides this.
    fn finished(lamp: &Lamp) -> bool {
        *lamp != Lamp::Dead
    }

    fn properties() -> Vec<Property<Lamp>> {
        all_lit()
    }
}

fn lamps(other: &str) -> [Algorithm; 2] {
    [Algorithm::of::<TimedLamp>(), Algorithm::beeping::<Lamps>()]
        .map(|lamps| lamps.param("or", other))
}

#[test]
fn costs_are_counted_until_the_goal_holds() {
    for lamps in lamps("off") {
        lamps.check(1..=3).assert_holds();
        // Two lamps take 8/3 steps, one takes 2, and none takes none.
        let exact = lamps.exact(2).run().unwrap();
        assert_eq!((exact.time.fraction.as_deref(), exact.messages.mean), (Some("5/3"), 1.0));
        let worst = exact.worst_start.unwrap();
        assert_eq!(
            (worst.fraction.as_deref(), worst.states),
            (Some("8/3"), vec!["Off".to_owned(); 2])
        );
        assert!(exact.violated.is_empty());
        for (runs, mean) in
            [(lamps.simulate(2), 5.0 / 3.0), (lamps.simulate(2).start_states([1, 1]), 8.0 / 3.0)]
        {
            let time = runs.trials(2000).assert().time.unwrap();
            assert!((time.mean - mean).abs() < 4.0 * time.sd.unwrap() / 2000f64.sqrt(), "{time:?}");
        }
    }
}

#[test]
fn a_goal_that_is_lost_again_is_violated_although_it_comes_back() {
    for lamps in lamps("flickering") {
        let check = lamps.check([2]);
        for check in [check.clone(), check.clone().synchronous(), check.clone().no_reduce()] {
            let result = check.run().unwrap();
            assert_eq!(result.of("all-lit"), Verdict::Violated);
            assert!(result.to_string().contains("held before step 1, and no longer"), "{result}");
        }
        check.start_states([0, 0]).assert_holds();
    }
}

#[test]
fn a_goal_that_never_comes_is_violated_in_every_engine() {
    for (lamps, is_stalled) in lamps("broken")
        .map(|lamps| (lamps, false))
        .into_iter()
        .chain(lamps("dead").map(|lamps| (lamps, true)))
    {
        assert_eq!(lamps.check([1]).run().unwrap().overall(), Verdict::Violated);
        let exact = lamps.exact(1).run().unwrap();
        assert_eq!((exact.time.mean, exact.violated[0].probability), (f64::INFINITY, 0.5));
        assert_eq!(exact.worst_start.unwrap().time, f64::INFINITY);
        let runs = lamps.simulate(1).start_states([1]).max_steps(50).trials(5).run().unwrap();
        assert_eq!((runs.violations, runs.unfinished), if is_stalled { (5, 0) } else { (0, 5) });
    }
}

/// A node that starts in state 2 leads on hearing of a smaller identity that starts in state 1.
struct Climber<const ON_GRAPH: bool>(Seat, Vec<Id>);

impl<const ON_GRAPH: bool> Actor for Climber<ON_GRAPH> {
    type Msg = (Identity, u32);
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        o.broadcast(&self.1, &(self.0.identity(), self.0.start_state()));
        Role::Subordinate
    }

    fn on_msg(
        &self,
        _: Id,
        role: &mut Cow<Role>,
        _: Id,
        (identity, start): Self::Msg,
        _: &mut Out<Self>,
    ) {
        if (self.0.start_state(), start) == (2, 1) && identity < self.0.identity() {
            *role.to_mut() = Role::Leader;
        }
    }
}

impl<const ON_GRAPH: bool> Election for Climber<ON_GRAPH> {
    type Params = ();
    const ABOUT: About = About::new("climber", "");
    const TOPOLOGY: Topology = if ON_GRAPH { Topology::Graph } else { Topology::TwoWayRing };
    const ROTATABLE: bool = true;
    const REVERSIBLE: bool = true;

    fn new((): &(), seat: Seat) -> Self {
        Self(seat, vec![seat.neighbour(Side::Left), seat.neighbour(Side::Right)])
    }

    fn on_graph((): &(), seat: Seat, graph: &Graph) -> Self {
        Self(seat, graph.neighbours(seat.id()).collect())
    }

    fn start_states((): &(), _: usize) -> u32 {
        3
    }

    fn role(role: &Role) -> Role {
        *role
    }

    fn properties() -> Vec<Property<Role>> {
        vec![Property::AT_MOST_ONE_LEADER]
    }
}

#[test]
fn symmetry_hides_no_combination_of_start_states() {
    for climber in [Algorithm::of::<Climber<false>>(), Algorithm::of::<Climber<true>>()] {
        let check = climber.check([3]);
        assert_eq!(check.clone().run().unwrap().overall(), Verdict::Violated);
        // The node in state 1 must be the smallest, wherever it sits.
        for starts in [[1, 2, 2], [2, 1, 2], [2, 2, 1]] {
            assert_eq!(
                check.clone().start_states(starts).run().unwrap().overall(),
                Verdict::Violated
            );
            let exact = climber.exact(3).start_states(starts).run().unwrap();
            assert_eq!(exact.violated[0].fraction.as_deref(), Some("1/3"));
        }
        check.start_states([1, 1, 2]).assert_holds();
        assert_eq!(climber.exact(3).run().unwrap().violated[0].fraction.as_deref(), Some("1/27"));
    }
}

#[test]
fn herman_takes_its_published_worst_times() {
    let solved = results("exact herman -n 3,5", 0);
    assert_eq!(solved[0]["worst_start"]["fraction"], "4/3");
    assert_eq!(solved[0]["worst_start"]["states"], json!(["Bit(0)", "Bit(0)", "Bit(0)"]));
    assert_eq!(solved[1]["worst_start"]["fraction"], "16/5");
    // Three tokens at the distances a, b and c take 4abc/n rounds.
    let spread =
        Algorithm::of::<Herman>().exact(7).start_states([0, 0, 1, 1, 0, 0, 1]).run().unwrap();
    assert_eq!(spread.time.fraction.as_deref(), Some("48/7"));
    assert!((spread.messages.mean - 7.0 * (1.0 + 48.0 / 7.0)).abs() < 1e-9);
}

#[test]
fn herman_stabilises_under_any_schedule_unless_the_tokens_are_even() {
    let herman = Algorithm::of::<Herman>();
    herman.check(1..=4).assert_holds();
    herman.check(1..=3).asynchronous().assert_holds();
    let (unit, any) = (herman.exact(3).run().unwrap(), herman.exact(3).run_any_schedule().unwrap());
    assert!(
        3.0 < any.best_mean && any.best_mean <= unit.messages.mean && any.worst_mean.is_finite()
    );
    herman.simulate(21).delay(Delay::Uniform(1, 5)).trials(5).assert();
    assert_eq!(herman.param("twist", "off").check([4]).run().unwrap().overall(), Verdict::Violated);
}

#[test]
fn a_trace_keeps_its_start_states() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| hustings_in(folder.path(), command);
    let saved = run("check herman --start-states 0,1 --param twist=off --traces . --format json");
    let saved: Value = serde_json::from_str(&saved.out).expect(&saved.err);
    let path = saved["results"][0]["properties"][0]["trace"].as_str().unwrap();
    let replayed = run(&format!("replay {path}"));
    assert!(replayed.code == 1 && replayed.out.contains("start states 0,1"), "{}", replayed.out);
    let mut trace: Value =
        serde_json::from_str(&std::fs::read_to_string(folder.path().join(path)).unwrap()).unwrap();
    trace["network"]["start_states"] = json!([0, 2]);
    std::fs::write(folder.path().join(path), trace.to_string()).unwrap();
    run(&format!("replay {path}")).is_refused_with("0 to 1");
}

#[test]
fn what_cannot_honour_a_goal_or_a_start_state_is_refused() {
    hustings("simulate herman -n 3 --for 100").is_refused_with("goal");
    hustings("exact herman -n 3 --start-states 0,1").is_refused_with("n is 3");
    hustings("check chang-roberts --start-states 0,1").is_refused_with("one start state");
}
