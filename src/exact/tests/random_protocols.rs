//! Models whose handlers do whatever a hash says, so that every detail of the order of events
//! shows in their costs.

use crate::exact::{Costs, ExactJob, Number, Schedule, Wanted};
use crate::network::{Input, Move, Scenario};
use crate::protocol::Family;
use crate::system::{ActorSystem, System};
use crate::{
    About, Algorithm, Channels, Cost, Election, ExactCost, Fault, Given, Parameter, Params,
};
use crate::{Role, Seat, Side, Summary, Topology, Verdict, Weight};
use dashu_ratio::RBig;
use stateright::Model;
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::time::Duration;

/// Its low bits switch on first coins, later coins, timers and unordered channels.
#[derive(Clone, Copy)]
struct Seed(u64);

impl Params for Seed {
    const DECLARED: &'static [Parameter] = &[Parameter::new("seed", "0", "")];

    fn read(given: &Given) -> Result<Self, String> {
        given.get("seed").map(Self)
    }
}

/// One that is `CHARGED` has costs of its own.
struct RandomProtocol<const RING: bool, const CHARGED: bool = false>(Seed, Seat);

/// From this seed up, nodes finish while they still have steps to take and timers set, and may resume.
const FINISHING_EARLY: u64 = 48 << 10;

/// From this seed up, a node takes only two steps, so that every fault can be followed.
const BRIEF: u64 = 48 << 20;

/// What a node remembers, how many more steps it takes, and whether it has finished.
type State = (u8, u8, bool);

impl<const RING: bool, const CHARGED: bool> RandomProtocol<RING, CHARGED> {
    fn act(
        &self,
        (memory, steps_left, _): State,
        input: (u8, usize, u8),
        o: &mut Out<Self>,
    ) -> State {
        let (Seed(seed), seat, mut hasher) = (self.0, self.1, DefaultHasher::new());
        (seed, seat.identity(), memory, steps_left, input).hash(&mut hasher);
        let mut hash = hasher.finish();
        let mut roll = |sides: u64| (hash % sides, hash /= sides).0;
        if steps_left == 0 {
            return (memory, steps_left, true);
        }
        let sides = [Side::Left, Side::Right].map(|side| seat.neighbour(side));
        let peers: Vec<_> = if RING { sides.into() } else { seat.peers().collect() };
        for _ in
            0..roll(if seat.n() < 3 { 3 } else { 2 }) + u64::from(input.0 == 0 && seed & 4 == 0)
        {
            o.send(peers[roll(peers.len() as u64) as usize], roll(2) as u8);
        }
        if seed & if input.0 == 0 { 1 } else { 2 } != 0 && roll(2) == 0 && steps_left > 1 {
            o.choose_random("", vec![0, 1, 2]);
        }
        if seed & 4 != 0 {
            let (timer, start) = (roll(2) as u8, 1 + roll(2));
            let pips = Duration::from_millis(start)..Duration::from_millis(start + 1 + roll(3));
            o.set_timer(timer, pips);
            if roll(2) == 0 || steps_left == 1 {
                o.cancel_timer(1 - timer);
            }
            if steps_left == 1 {
                o.cancel_timer(timer);
            }
        }
        (
            roll(2) as u8,
            steps_left - 1,
            steps_left == 1 || seed >= FINISHING_EARLY && input.0 > 0 && roll(5) > 0,
        )
    }
}

impl<const RING: bool, const CHARGED: bool> Actor for RandomProtocol<RING, CHARGED> {
    type Msg = u8;
    type State = State;
    type Timer = u8;
    type Random = u8;
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> State {
        let steps = if self.0.0 >= BRIEF { 2 } else { 3 + u8::from(self.1.n() < 3) };
        let state = (0, steps, false);
        if self.1.is_initiator() { self.act(state, (0, 0, 0), o) } else { state }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, from: Id, message: u8, o: &mut Out<Self>) {
        let from = if RING { self.1.side_of(from) as usize } else { from.into() };
        *state.to_mut() = self.act(**state, (1, from, message), o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, timer: &u8, o: &mut Out<Self>) {
        *state.to_mut() = self.act(**state, (2, 0, *timer), o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<State>, option: &u8, o: &mut Out<Self>) {
        *state.to_mut() = self.act(**state, (3, 0, *option), o);
    }
}

impl<const RING: bool, const CHARGED: bool> Election for RandomProtocol<RING, CHARGED> {
    type Params = Seed;
    const ABOUT: About = About::new("random", "");
    const TOPOLOGY: Topology = if RING { Topology::TwoWayRing } else { Topology::Complete };
    const ROTATABLE: bool = RING;
    const WAKES: bool = true;
    const COSTS: &'static [Cost<Self>] = if !CHARGED {
        &[]
    } else {
        &[
            Cost::<Self>::per_message("weight", "", |_, &message| (1 + 2 * message).into()),
            Cost::<Self>::per_message("load", "", |_, _| 1).of_busiest_node(),
        ]
    };

    fn new(seed: &Seed, seat: Seat) -> Self {
        Self(*seed, seat)
    }

    fn role(&(memory, _, is_finished): &State) -> Role {
        match (is_finished, memory) {
            (false, _) => Role::Undecided,
            (true, 0) => Role::Subordinate,
            (true, _) => Role::Leader,
        }
    }

    fn weight(&self, &(memory, ..): &State, option: &u8) -> Weight {
        (memory + option).into()
    }

    fn channels(seed: &Seed) -> Channels {
        if seed.0 & 8 == 0 { Channels::Fifo } else { Channels::Unordered }
    }
}

/// Each model with a size.
fn models(seeds: Range<u64>) -> impl Iterator<Item = (u64, Algorithm, u64)> {
    seeds.map(|seed| {
        let kinds = [
            Algorithm::of::<RandomProtocol<true>>(),
            Algorithm::of::<RandomProtocol<false>>(),
            Algorithm::of::<RandomProtocol<true, true>>(),
        ];
        let (kind, n) = [(2, 2), (0, 3), (1, 3)][(seed / 16 % 3) as usize];
        (seed, kinds[kind].clone().param("seed", seed), n)
    })
}

/// The best and worst mean, and the least and most of any run.
type Bounds = (RBig, RBig, u64, u64);

/// Plain recursion over the reference system, in which a scheduler may also put off a coin.
fn bounds(
    system: &ActorSystem,
    state: <ActorSystem as Model>::State,
    known: &mut HashMap<<ActorSystem as Model>::State, Bounds>,
) -> Bounds {
    if let Some(bounds) = known.get(&state) {
        return bounds.clone();
    }
    let moves = system.moves(&state);
    let choices = moves.chunk_by(ActorSystem::is_one_choice).map(|choice| {
        let (mut sum, mut total) = ((RBig::ZERO, RBig::ZERO, u64::MAX, 0), 0);
        for step in choice {
            let weight = match *step {
                Move::Handle { node, input: Input::Coin(option) } => {
                    let coin = state.random_choices[node as usize].map.values().next();
                    coin.unwrap()[option as usize].1
                }
                _ => 1,
            };
            let sent = system.sends(Some((&state, step))).len() as u64;
            let rest = bounds(system, system.next_state(&state, *step).unwrap(), known);
            sum.0.add_product(rest.0 + RBig::from(sent), &weight.into());
            sum.1.add_product(rest.1 + RBig::from(sent), &weight.into());
            (sum.2, sum.3, total) =
                (sum.2.min(rest.2 + sent), sum.3.max(rest.3 + sent), total + weight);
        }
        (sum.0 / RBig::from(total), sum.1 / RBig::from(total), sum.2, sum.3)
    });
    let widest = |a: Bounds, b: Bounds| (a.0.min(b.0), a.1.max(b.1), a.2.min(b.2), a.3.max(b.3));
    let found = choices.reduce(widest).unwrap_or_default();
    known.insert(state, found.clone());
    found
}

#[test]
fn the_range_over_schedulers_is_that_of_the_unreduced_reference_system() {
    for (seed, algorithm, n) in models(0..48) {
        let rules = algorithm.configure().unwrap().rules;
        let Family::Actors(actors) = &rules.family else { unreachable!() };
        let scenario = Scenario { n, ids: Some((1..=n as u32).collect()), ..Scenario::default() };
        let system = ActorSystem::new(actors, &[], &scenario);
        let (best, worst, least, most) = bounds(&system, system.start(), &mut HashMap::new());
        let first = system.sends(None).len() as u64;
        let spell = |mean: RBig| Some((mean + RBig::from(first)).to_string());
        let found = algorithm.exact(n).ids(scenario.ids.unwrap()).run_any_schedule().unwrap();
        assert_eq!(
            (found.best_fraction, found.worst_fraction, found.min, found.max),
            (spell(best), spell(worst), Some(least + first), Some(most + first)),
            "seed {seed}"
        );
    }
}

#[test]
fn symmetry_and_persistent_sets_change_no_cost() {
    let built_in = crate::Catalog::built_in();
    let rings = ["algorithm-p", "algorithm-d", "leader-async"]
        .map(|name| (0, built_in.find(name).unwrap().clone(), 4));
    for (seed, algorithm, n) in models(0..96).filter(|model| model.0 & 4 == 0).chain(rings) {
        let rules = algorithm.configure().unwrap().rules;
        let mut plain = rules.clone();
        let Family::Actors(actors) = &mut plain.family else { unreachable!() };
        actors.rotatable = false;
        let initiators = (seed >= 48).then_some(2);
        let mut fast = ExactJob::new(&rules, n);
        fast.scenario.initiators = initiators.into();
        let plain = ExactJob {
            rules: plain,
            wanted: Wanted { export: true, ..fast.wanted },
            ..fast.clone()
        };
        assert_eq!(fast.unit().unwrap().costs, plain.unit().unwrap().costs, "seed {seed}");
        let [fast, plain] =
            [fast, plain].map(|job| match job.answer(Schedule::Any).unwrap().solved.costs {
                Costs::Any(range) => range,
                Costs::Unit(_) => unreachable!(),
            });
        assert_eq!(fast, plain, "seed {seed}");
    }
}

#[test]
fn symmetry_changes_no_cost_where_a_run_ends_between_two_timers() {
    let has_timers = |model: &(u64, _, _)| model.0 & 4 != 0;
    for (seed, algorithm, n) in models(FINISHING_EARLY..FINISHING_EARLY + 96).filter(has_timers) {
        let rules = algorithm.configure().unwrap().rules;
        let mut plain = rules.clone();
        let Family::Actors(actors) = &mut plain.family else { unreachable!() };
        actors.rotatable = false;
        let [fast, plain] =
            [rules, plain].map(|rules| ExactJob::new(&rules, n).unit().unwrap().costs);
        assert_eq!(fast, plain, "seed {seed}");
    }
}

#[test]
fn the_unit_schedule_is_one_of_the_schedulers() {
    for (seed, algorithm, n) in models(0..96).chain(models(FINISHING_EARLY..FINISHING_EARLY + 48)) {
        let exact = algorithm.exact(n).ids(1..=n as u32);
        let (unit, any) = (exact.run().unwrap().messages, exact.run_any_schedule().unwrap());
        let (least, most) = (any.min.unwrap() as f64, any.max.unwrap() as f64);
        assert!([least, any.best_mean, unit.mean, any.worst_mean, most].is_sorted(), "seed {seed}");
        assert!([any.min, unit.min, unit.max, any.max].is_sorted(), "seed {seed}");
    }
}

#[test]
fn simulation_under_unit_delays_samples_the_chain_that_is_solved() {
    const TRIALS: u64 = 1500;
    let mut timed = 0;
    for (seed, algorithm, n) in models(0..48).chain(models(FINISHING_EARLY..FINISHING_EARLY + 96)) {
        let initiators = if seed % 5 == 0 { n - 1 } else { n };
        let exact = algorithm.exact(n).initiators(initiators).run().unwrap();
        let simulation = algorithm.simulate(n).initiators(initiators).trials(TRIALS).threads(1);
        let sampled = simulation.run().unwrap();
        let compare = |exact: &ExactCost, sampled: Summary| {
            let error = exact.sd.unwrap() / (TRIALS as f64).sqrt();
            let (least, most) = (exact.min.unwrap() as f64, exact.max.unwrap() as f64);
            assert!((sampled.mean - exact.mean).abs() <= 4.0 * error, "seed {seed}");
            assert!([least, sampled.min, sampled.max, most].is_sorted(), "seed {seed}");
        };
        compare(&exact.messages, sampled.messages);
        if exact.time.mean.is_finite() {
            assert_eq!(sampled.stalled, 0, "seed {seed}");
            compare(&exact.time, sampled.time.unwrap());
            timed += 1;
        }
    }
    assert!(timed > 30, "{timed}");
}

#[test]
fn a_property_can_break_just_where_the_checker_finds_that_it_does() {
    let mut verdicts = [0; 2];
    // The checker lets timers run on after the election, so these models have none.
    for (seed, algorithm, n) in models(BRIEF..BRIEF + 48).filter(|model| model.0 & 4 == 0) {
        let range = algorithm.exact(n).ids(1..=n as u32).run_any_schedule().unwrap();
        for property in ["at-most-one-leader", "one-leader-at-end"] {
            let holds =
                algorithm.check([n]).ids(1..=n as u32).property(property).run().unwrap().overall()
                    != Verdict::Violated;
            assert_eq!(
                range.violated.iter().all(|violation| violation.property != property),
                holds,
                "seed {seed}"
            );
            verdicts[usize::from(holds)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 0), "{verdicts:?}");
}

#[test]
fn faults_strike_and_properties_break_as_often_as_in_a_simulation() {
    const TRIALS: f64 = 500.0;
    let faults = [Fault::Loss, Fault::Duplicate, Fault::Reorder, Fault::Crash];
    let mut uncertain = 0;
    // Their channels are FIFO, which alone can be reordered.
    for (seed, algorithm, n) in models(BRIEF..BRIEF + 48).filter(|model| model.0 & 8 == 0) {
        let fault = faults[(seed + seed / 4 + seed / 16) as usize % 4];
        let exact = algorithm.exact(n).ids(1..=n as u32).fault(fault, 0.25).float().run().unwrap();
        let sampled = algorithm
            .simulate(n)
            .ids(1..=n as u32)
            .fault(fault, 0.25)
            .trials(TRIALS as u64)
            .threads(1)
            .run()
            .unwrap();
        let assert_near = |sampled: f64, mean: f64, sd: f64, runs: f64| {
            assert!(
                (sampled - mean).abs() <= 4.5 * sd / runs.sqrt() + 1e-9,
                "seed {seed}: {sampled} is not {mean}"
            );
        };
        let assert_share = |count: u64, p: f64| {
            assert_near(count as f64 / TRIALS, p, (p * (1.0 - p)).sqrt(), TRIALS)
        };
        assert_near(sampled.messages.mean, exact.messages.mean, exact.messages.sd.unwrap(), TRIALS);
        assert_share(sampled.stalled, exact.stalled.probability);
        if let Some(time) = sampled.time {
            let wanted = exact.time_if_finished.as_ref().unwrap_or(&exact.time);
            assert_near(
                time.mean,
                wanted.mean,
                wanted.sd.unwrap(),
                TRIALS - sampled.stalled as f64,
            );
        }
        for property in ["at-most-one-leader", "one-leader-at-end"] {
            let p = exact
                .violated
                .iter()
                .find(|violation| violation.property == property)
                .map_or(0.0, |violation| violation.probability);
            let seen = sampled.violated.iter().find(|violation| violation.property == property);
            assert_share(seen.map_or(0, |violation| violation.count), p);
            uncertain += usize::from(p > 0.01 && p < 0.99);
        }
    }
    assert!(uncertain > 3, "{uncertain}");
}

/// A round is six messages of two bits each, and is repeated with probability 1/16.
#[test]
fn bits_of_a_fixed_width_are_scaled_from_the_messages() {
    let algorithm = crate::Catalog::built_in().find("leader-sync").unwrap().clone().param("k", 4);
    let bits = &algorithm.exact(3).run().unwrap().costs["bits"];
    let moments = [&bits.fraction, &bits.variance_fraction].map(Option::as_deref);
    assert_eq!((moments, bits.min), ([Some("64/5"), Some("256/25")], Some(12)));
}
