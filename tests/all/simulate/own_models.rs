//! What users' models may use, and what they may do wrong.

use super::{assert_mean, assert_rate};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::time::Duration;

/// A node of a complete network, whose `script` parameter says what it does. Node 0 is the one with
/// the identity 0, and so on.
struct Scripted {
    script: String,
    seat: Seat,
}

struct Script(String);

impl Params for Script {
    const DECLARED: &'static [Parameter] = &[Parameter::new("script", "", "")];

    fn read(given: &Given) -> Result<Self, String> {
        given.get("script").map(Self)
    }
}

#[derive(Clone, Copy, Debug)]
enum Input {
    Start,
    Message(u8),
    Timer,
    Coin(bool),
}

#[derive(Clone, Debug, Hash, PartialEq)]
struct State {
    role: Role,
    heard: Vec<u8>,
}

impl Scripted {
    fn act(&self, state: &mut State, input: Input, o: &mut Out<Self>) {
        use {Input::*, Role::*};
        let (node, pips) = (self.seat.identity(), Duration::from_millis);
        let tell =
            |o: &mut Out<Self>, message| self.seat.peers().for_each(|to| o.send(to, message));
        let lead = |state: &mut State, o: &mut Out<Self>| {
            state.role = Leader;
            tell(o, 0);
        };
        match (self.script.as_str(), node, input) {
            ("timer" | "heartbeat", 0, Start) => o.set_timer((), pips(10)..pips(20)),
            ("timer", 0, Timer) => lead(state, o),
            ("heartbeat", 0, Timer) => {
                lead(state, o);
                o.set_timer((), pips(1)..pips(1));
            }
            ("restart", 0, Start) => tell(o, 1),
            ("restart", _, Start) => o.set_timer((), pips(5)..pips(5)),
            ("restart", 1, Message(1)) => o.set_timer((), pips(7)..pips(7)),
            ("restart", _, Message(1)) => o.cancel_timer(()),
            ("restart", _, Timer) => lead(state, o),
            ("late", _, Start) => {
                state.role = Subordinate;
                o.set_timer((), pips(4)..pips(4));
            }
            ("late", 0, Timer) => lead(state, o),
            ("encore", 0, Start) => lead(state, o),
            ("encore", _, Start) => o.set_timer((), pips(1)..pips(1)),
            ("encore", _, Timer) if state.role == Subordinate => tell(o, 1),
            ("encore", _, Timer | Message(1)) => {}
            ("age", 0, Start) => o.set_timer((), pips(10_000_000_000)..pips(0)),
            ("burst", 0, Start) => {
                (0..100_000).for_each(|_| tell(o, 1));
                lead(state, o);
            }
            ("relapse", 0, Start) => {
                state.role = Leader;
                tell(o, 1);
            }
            ("relapse", _, Start) => {
                state.role = Subordinate;
                o.set_timer((), pips(6)..pips(6));
            }
            ("relapse", _, Message(1)) => state.role = Undecided,
            ("relapse", _, Timer) => state.role = Subordinate,
            ("coin" | "negative" | "weightless", 0, Start) => {
                o.choose_random("", vec![true, false])
            }
            ("coin", 0, Coin(false)) => {
                o.choose_random("", vec![true, false]);
                tell(o, 1);
            }
            ("coin", 0, Coin(true)) => lead(state, o),
            ("fifo" | "unordered", 0, Start) => {
                tell(o, 1);
                lead(state, o);
            }
            (_, _, Message(0)) => state.role = Subordinate,
            ("endless-coin", _, Start | Coin(_)) => o.choose_random("", vec![true]),
            (_, 0, Start) => tell(o, 7),
            ("stranger", 2, Message(_)) => o.send(Id::from(9), 1),
            ("soliloquy", 2, Message(7)) => o.send(self.seat.id(), 0),
            ("panic", 2, Message(_)) => panic!("out of ideas"),
            ("two-coins", 2, Message(_)) => {
                ["a", "b"].into_iter().for_each(|key| o.choose_random(key, vec![true]))
            }
            ("flood", _, Message(_)) => tell(o, 7),
            ("echo", 0 | 1, Message(_)) => o.send(Id::from(1 - node as usize), 7),
            ("usurp", _, Message(7)) => lead(state, o),
            _ => {}
        }
    }
}

impl Actor for Scripted {
    type Msg = u8;
    type State = State;
    type Timer = ();
    type Random = bool;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let mut state = State { role: Role::Undecided, heard: Vec::new() };
        self.act(&mut state, Input::Start, o);
        state
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, message: u8, o: &mut Out<Self>) {
        if state.heard.len() < 2 {
            state.to_mut().heard.push(message);
        }
        self.act(state.to_mut(), Input::Message(message), o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, _: &(), o: &mut Out<Self>) {
        self.act(state.to_mut(), Input::Timer, o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, &option: &bool, o: &mut Out<Self>) {
        self.act(state.to_mut(), Input::Coin(option), o);
    }
}

impl Election for Scripted {
    type Params = Script;
    const ABOUT: About = About::new("scripted", "");
    const TOPOLOGY: Topology = Topology::Complete;

    fn new(Script(script): &Script, seat: Seat) -> Self {
        Self { script: script.clone(), seat }
    }

    fn role(state: &State) -> Role {
        state.role
    }

    fn weight(&self, _: &State, &option: &bool) -> Weight {
        match (self.script.as_str(), option) {
            ("weightless", _) => 0,
            ("negative", false) => -1,
            (_, false) => 3,
            (_, true) => 1,
        }
    }

    fn channels(Script(script): &Script) -> Channels {
        if script == "unordered" { Channels::Unordered } else { Channels::Fifo }
    }

    fn properties() -> Vec<Property<State>> {
        let own = [
            Property::always("1-comes-first", |all: &[&State]| {
                all.iter().all(|state| state.heard != [0, 1])
            }),
            Property::at_end("1-is-not-last", |all: &[&State]| {
                all.iter().all(|state| state.heard != [0, 1])
            }),
        ];
        Property::standard().into_iter().chain(own).collect()
    }

    fn properties_for(Script(script): &Script) -> Vec<Property<State>> {
        let is_unheard = |view: &View<State>| view.node(2).state.heard != [7, 0];
        let own =
            (script == "soliloquy").then(|| Property::invariant("never-7-then-0", is_unheard));
        Self::properties().into_iter().chain(own).collect()
    }
}

fn script(name: &str, n: u32) -> Simulation {
    Algorithm::of::<Scripted>().param("script", name).simulate(n.into()).ids(0..n).trials(4000)
}

#[test]
fn a_timer_fires_anywhere_in_its_range_whatever_the_clock_of_the_delays() {
    let time = script("timer", 3).assert().time.unwrap();
    assert_eq!((time.min, time.max), (11.0, 20.0));
    assert_mean(&time, 4000, 15.5);
    assert_mean(
        &script("timer", 2).delay(Delay::Exponential(2.0)).assert().time.unwrap(),
        4000,
        16.5,
    );
}

#[test]
fn a_timer_can_be_restarted_and_cancelled() {
    let time = script("restart", 4).trials(2).assert().time.unwrap();
    assert_eq!(time.mean, 1.0 + 7.0 + 1.0);
}

#[test]
fn heartbeats_do_not_keep_a_finished_run_going() {
    let measured = script("heartbeat", 4).delay(Delay::Uniform(5, 5)).assert();
    assert_mean(&measured.time.unwrap(), measured.trials, 19.5);
    assert_eq!(measured.timers_set, measured.trials);
    // A heartbeat is always in flight, so no run comes to an end that could be judged.
    assert_eq!(measured.untested, ["one-leader-at-end", "terminates", "1-is-not-last"]);
}

#[test]
fn a_run_does_not_end_in_a_violation_that_a_timer_would_mend() {
    assert_eq!(script("late", 3).trials(2).assert().no_leader.count, 0);
    // The timers, of 6 pips, run in the first too, when all seem to have finished.
    assert_eq!(script("relapse", 3).trials(2).assert().time.unwrap().mean, 6.0);
}

#[test]
fn exact_lets_timers_fire_and_the_clock_start_again_as_a_simulation_does() {
    let exact = |name| Algorithm::of::<Scripted>().param("script", name).exact(3).ids(0..3);
    for (name, time, messages) in
        [("late", 0.0, 2.0), ("relapse", 6.0, 2.0), ("timer", 15.5, 2.0), ("encore", 1.0, 2.0)]
    {
        let (costs, sampled) = (exact(name).run().unwrap(), script(name, 3).assert());
        assert_eq!((costs.time.mean, costs.messages.mean), (time, messages), "{name}");
        assert_mean(&sampled.time.unwrap(), sampled.trials, time);
        assert_mean(&sampled.messages, sampled.trials, messages);
    }
    assert_eq!(exact("late").run_any_schedule().unwrap().best_mean, 2.0);
}

#[test]
fn a_coin_falls_by_its_weights() {
    // Each toss, of which there are four on average, sends one message to each of two peers.
    assert_mean(&script("coin", 3).assert().messages, 4000, 8.0);
}

#[test]
fn only_unordered_channels_let_a_message_overtake_and_own_properties_see_it() {
    for (delay, p) in [(Delay::Uniform(1, 4), 6.0 / 16.0), (Delay::Exponential(1.0), 0.5)] {
        script("fifo", 40).trials(20).delay(delay).assert();
        let measured = script("unordered", 2).delay(delay).run().unwrap();
        assert_rate(&measured.any_violation, measured.trials, p);
        let broken: Vec<_> = measured
            .violated
            .iter()
            .map(|violation| (violation.property.as_str(), violation.count))
            .collect();
        assert_eq!(
            broken,
            [("1-comes-first", measured.violations), ("1-is-not-last", measured.violations)]
        );
    }
    let measured = script("fifo", 2).fault(Fault::Reorder, 0.2).run().unwrap();
    assert_rate(&measured.any_violation, measured.trials, 0.2 * 0.8 + 0.2 * 0.2 / 3.0);
    let all = script("fifo", 2).fault(Fault::Reorder, 1.0).run().unwrap();
    assert_rate(&all.any_violation, all.trials, 1.0 / 3.0);
}

#[test]
fn two_leaders_are_a_violation_although_both_step_down() {
    let measured = script("usurp", 3).trials(5).run().unwrap();
    assert_eq!(
        (measured.violated[0].property.as_str(), measured.violated[0].count),
        ("at-most-one-leader", 5)
    );
    assert_eq!((measured.two_leaders.count, measured.no_leader.count), (0, 5));
    assert_eq!(measured.ever_two_leaders.unwrap().count, 5);
}

#[test]
#[should_panic(expected = "node 2 receives 7 from node 0 and becomes leader")]
fn a_failed_assertion_tells_the_run() {
    script("usurp", 3).trials(5).assert();
}

#[test]
fn a_model_that_never_stops_is_cut_off_and_does_not_pass() {
    for name in ["echo", "endless-coin"] {
        assert_eq!(script(name, 3).trials(2).run().unwrap().unfinished, 2);
        assert!(
            std::panic::catch_unwind(|| script(name, 3).trials(2).max_steps(99).assert()).is_err()
        );
    }
}

#[track_caller]
fn misbehaviour(simulation: Simulation) -> String {
    match simulation.run() {
        Err(Error::Misbehaviour(message)) => message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_misbehaving_actor_is_named_with_its_step() {
    let second = "at step 2 of trial 1 (n = 3, seed 1): node 2, receiving 7 in the state State {";
    let start = "at step 0 of trial 1 (n = 3, seed 1): node 0, starting,";
    for (name, place, what) in [
        ("stranger", second, "sends to Id(9), which is not its neighbour"),
        ("two-coins", second, "two keys at once"),
        ("negative", start, "negative weight -1"),
        ("weightless", start, "weights sum to zero"),
    ] {
        let message = misbehaviour(script(name, 3));
        assert!(message.contains(place) && message.contains(what), "{message}");
    }
}

/// A ring whose nodes count steps, until they panic or their chance passes 1.
struct Doomed<const PANICS: bool>;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Age<const PANICS: bool>(u8);

impl<const PANICS: bool> Control for Age<PANICS> {
    fn act(&self) -> Act {
        Act::Toss
    }

    fn next(&self, _: bool, _: bool) -> Self {
        assert!(!PANICS || self.0 < 1, "too old");
        Self(self.0 + 1)
    }

    fn role(&self) -> Role {
        Role::Undecided
    }
}

impl<const PANICS: bool> Beeping for Doomed<PANICS> {
    type Params = ();
    type State = Age<PANICS>;
    type Odds = ();
    const ABOUT: About = About::new("doomed", "");
    const MEDIUM: Medium = Medium::Ring;

    fn new(_: &(), _: u64) -> Self {
        Self
    }

    fn start(&self) -> Age<PANICS> {
        Age(0)
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, age: &Age<PANICS>, _: &()) -> Chance {
        Chance::real(f64::from(age.0))
    }
}

#[test]
fn a_panic_is_a_violation_whose_run_is_shown() {
    for (simulation, step) in [
        (script("panic", 3), "node 2, receiving 7 in the state State {"),
        (
            Algorithm::beeping::<Doomed<true>>().simulate(5),
            "node 0 in the state Age(1) panics: too old",
        ),
    ] {
        let simulation = simulation.trials(4);
        let measured = simulation.run().unwrap();
        assert_eq!((measured.violations, measured.unfinished), (4, 4));
        assert_eq!(measured.violated.last().unwrap().property, "no-panic");
        let failure = std::panic::catch_unwind(|| simulation.assert()).unwrap_err();
        let words: &String = failure.downcast_ref().unwrap();
        assert!(words.contains(step) && !words.contains("--max-steps"), "{words}");
    }
}

#[test]
fn a_misbehaving_beeper_is_named_with_its_step() {
    let message = misbehaviour(Algorithm::beeping::<Doomed<false>>().simulate(5));
    assert!(
        message.contains("step 3 of") && message.contains("tosses a coin with probability 2"),
        "{message}"
    );
}

#[test]
fn the_library_refuses_what_the_command_line_does() {
    let usual = || script("timer", 3);
    for simulation in [
        usual().trials(0),
        usual().max_steps(0),
        usual().fault(Fault::Loss, f64::NAN),
        usual().delay(Delay::Uniform(3, 2)),
        usual().delay(Delay::Exponential(-1.0)),
        usual().initiators(1),
        script("timer", 0),
    ] {
        assert!(matches!(simulation.run(), Err(Error::Input(_))), "{simulation:?}");
    }
}

#[test]
fn a_timer_past_the_limit_is_refused_and_not_shortened() {
    assert!(script("age", 2).run().unwrap_err().to_string().contains("10000000000 pips"));
}

#[test]
fn a_long_burst_is_no_flood() {
    assert_eq!(script("burst", 2).trials(1).assert().messages.mean, 100_001.0);
}

#[test]
fn a_flood_is_cut_off_by_a_limit_that_can_be_raised() {
    let flood = script("flood", 3).trials(1).max_steps(100_000);
    let [usual, raised] =
        [flood.clone(), flood.max_in_flight(70_000)].map(|simulation| simulation.run().unwrap());
    assert_eq!((usual.unfinished, raised.unfinished), (1, 1));
    assert!(raised.messages.mean > usual.messages.mean + 30_000.0);
}

#[test]
fn no_loss_or_cut_touches_a_message_to_oneself() {
    let runs =
        script("soliloquy", 3).trials(200).cut(1, 2).fault(Fault::Loss, 0.5).samples().unwrap();
    let sent = runs.iter().filter(|run| run.messages == 3).count();
    let property = script("soliloquy", 3).trials(200).cut(1, 2).fault(Fault::Loss, 0.5);
    let heard = property.property("never-7-then-0").run().unwrap().violations;
    assert!(sent > 50 && heard == sent as u64, "{sent}, {heard}");
}
