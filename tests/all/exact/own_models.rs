//! A user's models: loops, weighted coins, timers, boundaries, and misbehaviour.

use super::assert_near;

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Algorithm, Cost, Election, Error, Given, Parameter, Params};
use hustings::{Role, Seat, Side, Topology, Weight};
use serde_json::json;
use std::borrow::Cow;
use std::time::Duration;

#[derive(Clone)]
pub struct Knobs {
    stand: Weight,
    wait: Weight,
    rounds: u8,
    quirk: String,
}

impl Params for Knobs {
    const DECLARED: &'static [Parameter] = &[
        Parameter::new("stand", "1", "the weight of standing"),
        Parameter::new("wait", "3", "the weight of waiting"),
        Parameter::new("rounds", "0", "the boundary, if any"),
        Parameter::new("quirk", "", "what goes wrong"),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        let (stand, wait) = (given.get("stand")?, given.get("wait")?);
        Ok(Self { stand, wait, rounds: given.get("rounds")?, quirk: given.get("quirk")? })
    }
}

/// In each round every node tells all others whether it stands, until exactly one does.
pub struct Retry<const CHARGED: bool = false>(Knobs, Seat);

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Poll {
    role: Role,
    round: u8,
    stands: bool,
    /// For rounds of each parity, how many have told, and how many of them stand.
    told: [(usize, u8); 2],
}

impl<const CHARGED: bool> Retry<CHARGED> {
    fn hear(&self, poll: &mut Poll, (parity, stands): (u8, bool), o: &mut Out<Self>) {
        let told = &mut poll.told[usize::from(parity)];
        *told = (told.0 + 1, told.1 + u8::from(stands));
        if told.0 < self.1.n() {
        } else if std::mem::take(told).1 == 1 {
            poll.role = if poll.stands { Role::Leader } else { Role::Subordinate };
        } else {
            poll.round = if self.0.rounds == 0 { 1 - poll.round } else { poll.round + 1 };
            o.choose_random("", vec![true, false]);
        }
    }
}

impl<const CHARGED: bool> Actor for Retry<CHARGED> {
    type Msg = (u8, bool);
    type State = Poll;
    type Timer = ();
    type Random = bool;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Poll {
        o.choose_random("", vec![true, false]);
        Poll { role: Role::Undecided, round: 0, stands: false, told: [(0, 0); 2] }
    }

    fn on_random(&self, _: Id, poll: &mut Cow<Poll>, &stands: &bool, o: &mut Out<Self>) {
        let word = (poll.round % 2, stands);
        self.1.peers().for_each(|peer| o.send(peer, word));
        poll.to_mut().stands = stands;
        self.hear(poll.to_mut(), word, o);
    }

    fn on_msg(&self, _: Id, poll: &mut Cow<Poll>, _: Id, word: (u8, bool), o: &mut Out<Self>) {
        self.hear(poll.to_mut(), word, o);
    }
}

impl<const CHARGED: bool> Election for Retry<CHARGED> {
    type Params = Knobs;
    const ABOUT: About = About::new("retry", "");
    const COSTS: &'static [Cost<Self>] = if CHARGED {
        &[
            Cost::<Self>::per_toss("stands", "", |_, _, &stands| stands.into()).of_busiest_node(),
            Cost::<Self>::per_receipt("heard", "", |_, _, word| word.1.into()),
            Cost::<Self>::at_end("led", "", |_, poll| (poll.role == Role::Leader).into()),
        ]
    } else {
        &[]
    };
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(knobs: &Knobs, seat: Seat) -> Self {
        Self(knobs.clone(), seat)
    }

    fn role(poll: &Poll) -> Role {
        poll.role
    }

    fn weight(&self, _: &Poll, &stands: &bool) -> Weight {
        if stands { self.0.stand } else { self.0.wait }
    }

    fn beyond(&self, poll: &Poll) -> Option<String> {
        (self.0.rounds > 0 && poll.round == self.0.rounds).then(|| "the last round".to_owned())
    }
}

/// A node claims the lead after 1 to 4 pips, unless it has heard a claim.
pub struct Race(Knobs, Seat);

impl Actor for Race {
    type Msg = ();
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        o.set_timer((), Duration::from_millis(1)..Duration::from_millis(5));
        Role::Undecided
    }

    fn on_timeout(&self, _: Id, role: &mut Cow<Role>, _: &(), o: &mut Out<Self>) {
        if **role == Role::Undecided {
            *role.to_mut() = Role::Leader;
            let copies = if self.0.quirk == "bursts" { 300 } else { 1 };
            (0..copies).flat_map(|_| self.1.peers()).for_each(|peer| o.send(peer, ()));
        }
        if self.0.quirk == "ticks" {
            o.set_timer((), Duration::ZERO..Duration::ZERO);
        }
    }

    fn on_msg(&self, _: Id, role: &mut Cow<Role>, from: Id, _: (), o: &mut Out<Self>) {
        o.cancel_timer(());
        match self.0.quirk.as_str() {
            "ignores" => return,
            "echoes" => o.send(from, ()),
            "floods" => o.broadcast(&[from, from], &()),
            "panics" => panic!("a claim"),
            _ => {}
        }
        if **role == Role::Undecided {
            *role.to_mut() = Role::Subordinate;
        }
    }
}

impl Election for Race {
    type Params = Knobs;
    const ABOUT: About = About::new("race", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(knobs: &Knobs, seat: Seat) -> Self {
        Self(knobs.clone(), seat)
    }

    fn role(role: &Role) -> Role {
        *role
    }
}

fn race(quirk: &str) -> hustings::Exact {
    Algorithm::of::<Race>().param("quirk", quirk).exact(2)
}

#[test]
fn a_retry_loop_with_a_weighted_coin_is_solved_exactly() {
    // A round of 6 messages succeeds with the probability 3 (1/4) (3/4)² = 27/64.
    let exact = Algorithm::of::<Retry>().exact(3);
    let (costs, any) = (exact.run().unwrap(), exact.run_any_schedule().unwrap());
    assert_eq!(costs.time.fraction.unwrap(), "64/27");
    assert_eq!(costs.time.variance_fraction.unwrap(), format!("{}/729", 37 * 64));
    assert_eq!((costs.messages.min, costs.messages.max), (Some(6), None));
    assert_eq!((any.min, any.max), (Some(6), None));
    for mean in [costs.messages.fraction, any.best_fraction, any.worst_fraction] {
        assert_eq!(mean.unwrap(), "128/9");
    }
}

#[test]
fn a_loop_that_is_left_once_in_a_trillion_rounds_is_solved_exactly() {
    let rare = Algorithm::of::<Retry>().param("wait", 1_000_000_000_000u64).exact(2).run().unwrap();
    assert_eq!(rare.time.fraction.unwrap(), "1000000000002000000000001/2000000000000");
}

#[test]
fn an_option_of_weight_zero_is_no_way_out() {
    let exact = Algorithm::of::<Retry>().param("stand", 0).exact(2);
    let (time, any) = (exact.run().unwrap().time, exact.run_any_schedule().unwrap());
    assert_eq!((time.mean, time.fraction, time.sd, time.min), (f64::INFINITY, None, None, None));
    assert_eq!((any.best_mean, any.worst_mean), (f64::INFINITY, f64::INFINITY));
}

#[test]
fn a_boundary_is_probability_cut_off_and_leaves_no_fraction() {
    let exact = Algorithm::of::<Retry>().param("wait", 1).param("rounds", 3).exact(2);
    let (time, any) = (exact.run().unwrap().time, exact.run_any_schedule().unwrap());
    assert_eq!((time.cut_off, any.cut_off), (0.125, 0.125));
    assert_eq!((time.fraction, time.error, time.min, time.max), (None, None, Some(1), None));
    assert_eq!((any.best_fraction, any.worst_fraction, any.max), (None, None, None));
    assert_near(time.mean, 1.0 + 0.5 + 0.25, 0.0);
}

#[test]
fn a_timer_fires_uniformly_in_its_range_and_after_the_messages_of_its_pip() {
    // The earlier timer fires at 15/8 on average, and both at once with the probability 1/4.
    let costs = race("").run().unwrap();
    assert_eq!(
        (costs.time.fraction.unwrap(), costs.time.min, costs.time.max),
        ("21/8".into(), Some(1), Some(4))
    );
    assert_eq!(costs.messages.fraction.unwrap(), "5/4");
    let any = race("").run_any_schedule().unwrap();
    assert_eq!((any.best_mean, any.worst_mean), (1.0, 2.0));
}

#[test]
fn timers_stop_once_all_have_finished_but_a_scheduler_can_spin_on_them_before() {
    let (ticking, plain) = (race("ticks").run().unwrap(), race("").run().unwrap());
    assert_eq!((ticking.time, ticking.messages), (plain.time, plain.messages));
    assert!(ticking.timers_left && !plain.timers_left);
    let any = race("ticks").run_any_schedule().unwrap();
    assert_eq!((any.best_mean, any.worst_mean, any.max), (1.0, f64::INFINITY, None));
}

#[test]
fn a_stalled_run_has_infinite_time_and_an_endless_echo_infinite_messages() {
    let (stalled, echo) = (race("ignores").run().unwrap(), race("echoes").run().unwrap());
    assert_eq!(
        (stalled.time.mean, stalled.time.max, stalled.messages.mean),
        (f64::INFINITY, None, 1.25)
    );
    let may_stall = |quirk| json!(race(quirk).run_any_schedule().unwrap())["may_stall"] == true;
    assert!(may_stall("ignores") && !may_stall(""));
    assert_eq!((echo.time.mean, echo.messages.mean), (2.625, f64::INFINITY));
}

#[test]
fn a_model_that_misbehaves_gets_an_error_that_names_the_node_and_the_step() {
    let retry = |stand, wait| Algorithm::of::<Retry>().param("stand", stand).param("wait", wait);
    let broken = [
        (retry(-1, 2).exact(2), "negative weight -1"),
        (retry(0, 0).exact(2), "sum to zero"),
        (race("panics"), "panics: a claim"),
    ];
    for (exact, words) in broken {
        for error in [exact.run().unwrap_err(), exact.run_any_schedule().unwrap_err()] {
            let Error::Misbehaviour(text) = error else { panic!("{error}") };
            assert!(
                [words, "at step ", ": node "].iter().all(|phrase| text.contains(phrase)),
                "{text}"
            );
        }
    }
}

#[test]
fn a_node_that_can_fall_ever_further_behind_the_busiest_is_followed_as_far_as_is_allowed() {
    const TRIALS: u64 = 2000;
    let retry = Algorithm::of::<Retry<true>>();
    let exact = retry.exact(3).max_states(6000).run().unwrap().costs;
    // A round has a winner 27 times in 64, and each of its 3/4 candidates is heard twice.
    assert_eq!(
        [&exact["heard"].fraction, &exact["led"].fraction].map(Option::as_deref),
        [Some("32/9"), Some("1")]
    );
    let (stands, sampled) = (&exact["stands"], retry.simulate(3).trials(TRIALS).run().unwrap());
    assert!(stands.fraction.is_none() && (1e-300..1e-4).contains(&stands.cut_off), "{stands:?}");
    assert_near(
        sampled.costs["stands"].mean,
        stands.mean,
        4.0 * stands.sd.unwrap() / (TRIALS as f64).sqrt(),
    );
}

#[test]
fn a_full_channel_is_a_limit_that_can_be_raised() {
    for error in [race("floods").run().unwrap_err(), race("floods").run_any_schedule().unwrap_err()]
    {
        assert!(
            matches!(&error, Error::OutOfReach(why) if why.contains("--max-in-flight")),
            "{error}"
        );
    }
    assert!(race("bursts").run().is_err());
    assert_eq!(race("bursts").max_in_flight(300).run().unwrap().messages.min, Some(300));
}

/// Only the first seat sends, although it claims that seats make no difference.
struct Lopsided(Seat);

impl Actor for Lopsided {
    type Msg = ();
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        if usize::from(id) == 0 {
            o.send(self.0.neighbour(Side::Right), ());
        }
        if self.0.identity() == 1 { Role::Leader } else { Role::Subordinate }
    }
}

impl Election for Lopsided {
    type Params = ();
    const ABOUT: About = About::new("lopsided", "");
    const TOPOLOGY: Topology = Topology::OneWayRing;
    const ROTATABLE: bool = true;

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(role: &Role) -> Role {
        *role
    }
}

#[test]
fn a_false_claim_of_symmetry_gives_no_number() {
    let exact = Algorithm::of::<Lopsided>().exact(3);
    for error in [exact.run().unwrap_err(), exact.run_any_schedule().unwrap_err()] {
        assert!(error.to_string().contains("set ROTATABLE to false"), "{error}");
    }
}
