//! Random protocols that are driven by messages and ignore many, so that forecasts drop those.

use super::wild_actors::{Seed, dice};
use super::*;
use crate::check::plan::coarser::PATIENCE;
use crate::network::Delay;
use crate::{About, Channels, Election, Property, Role, Seat, Topology, View};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

// The low bits of a seed say which of these a protocol has.
const COINS: u64 = 1;
const TIMERS: u64 = 2;
const UNORDERED: u64 = 4;

thread_local! {
    /// The nodes' phases in each state that a condition was shown, and whether that is an end.
    static SHOWN: RefCell<BTreeSet<(Vec<u8>, bool)>> = const { RefCell::new(BTreeSet::new()) };
}

/// Its state is a phase. A message has a rank and draws only lower ones, so every run ends.
struct Relay(u64, Seat);

impl Relay {
    fn send(&self, rank: u8, roll: &mut impl FnMut(u64) -> u64, o: &mut Out<Self>) {
        o.send(Id::from(roll(self.1.n() as u64) as usize), (rank, roll(2) == 0));
    }
}

impl Actor for Relay {
    type Msg = (u8, bool);
    type State = u8;
    type Timer = ();
    type Random = u8;
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> u8 {
        let mut roll = dice((self.0, id));
        (0..1 + roll(4 - self.1.n() as u64 + 1))
            .for_each(|_| self.send(roll(3) as u8, &mut roll, o));
        0
    }

    fn on_msg(
        &self,
        id: Id,
        phase: &mut Cow<u8>,
        from: Id,
        message: (u8, bool),
        o: &mut Out<Self>,
    ) {
        let mut roll = dice((self.0, id, **phase, from, message));
        match roll(12) {
            0..=2 => *phase.to_mut() = roll(4) as u8,
            3 if self.0 & COINS != 0 => o.choose_random("", vec![1, 2]),
            3..=5 if self.0 & TIMERS != 0 => {
                let length = Duration::from_millis([1, 5][roll(2) as usize]);
                o.set_timer((), length..length);
            }
            6..=9 => o.cancel_timer(()),
            _ => {}
        }
        if message.0 > 0 && roll(3) == 0 {
            self.send(message.0 - 1, &mut roll, o);
        }
    }

    fn on_timeout(&self, _: Id, phase: &mut Cow<u8>, _: &(), _: &mut Out<Self>) {
        *phase.to_mut() = 4;
    }

    fn on_random(&self, _: Id, phase: &mut Cow<u8>, option: &u8, _: &mut Out<Self>) {
        *phase.to_mut() = (**phase + option) % 4;
    }
}

impl Election for Relay {
    type Params = Seed;
    const ABOUT: About = About::new("relay", "");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(seed: &Seed, seat: Seat) -> Self {
        Self(seed.0, seat)
    }

    fn role(_: &u8) -> Role {
        Role::Undecided
    }

    fn properties_for(&Seed(seed): &Seed) -> Vec<Property<u8>> {
        let phases = |view: &View<u8>| Vec::from_iter(view.nodes().map(|node| *node.state));
        let record = move |is_end| {
            move |view: &View<u8>| {
                SHOWN.with_borrow_mut(|shown| shown.insert((phases(view), is_end)));
                true
            }
        };
        vec![
            Property::invariant("recorded", record(false)),
            Property::finally("ends-recorded", record(true)),
            Property::finally("seldom-broken", move |view| dice((seed, phases(view)))(8) > 0),
        ]
    }

    fn channels(seed: &Seed) -> Channels {
        if seed.0 & UNORDERED == 0 { Channels::Fifo } else { Channels::Unordered }
    }
}

#[test]
fn forecasts_hide_no_view_and_no_end_and_add_none() {
    use Fault::*;
    let (mut rng, mut compared) = (Pcg64Mcg::seed_from_u64(1), 0);
    while compared < 1000 {
        let (seed, n): (u64, _) = (rng.random(), rng.random_range(2..=3));
        let faults = [Loss, Duplicate, Reorder, Crash, Restart, Pause, Cut];
        let fault = faults.choose(&mut rng).filter(|_| rng.random_bool(0.5));
        let mut job = fault.map_or_else(Job::default, |&fault| with_fault(fault));
        job.scenario.links.delay = Some(Delay::Uniform(1, 2));
        job.max_states = Some(1500);
        PATIENCE.set(if compared % 8 == 0 { 10 } else { 0 });
        let shown = |no_reduce| {
            SHOWN.take();
            HAS_STARTED_AGAIN.set(false);
            let relay = Algorithm::for_search::<Relay>().param("seed", seed);
            (run(&relay, n, &Job { no_reduce, ..job.clone() }).unwrap(), SHOWN.take())
        };
        let (plain, all) = shown(true);
        if plain.properties.iter().any(|judged| matches!(judged.note, Some(Note::Stopped(_)))) {
            continue;
        }
        let (reduced, shown) = shown(false);
        let case = format!("seed {seed}, n = {n}, {fault:?}");
        assert_eq!(reduced.verdicts(), plain.verdicts(), "{case}");
        assert!(shown == all || HAS_STARTED_AGAIN.get() && all.is_subset(&shown), "{case}");
        compared += 1;
    }
}

#[test]
fn announcements_that_no_election_can_follow_are_dropped() {
    let states = |patience| {
        PATIENCE.set(patience);
        let part = run(&built_in("bully"), 3, &Job::default()).unwrap();
        assert_eq!(part.verdict, Verdict::Holds);
        part.states
    };
    let [at_once, later, never] = [0, 20, 10_000].map(states);
    assert!(at_once == later && 3 * later < 2 * never, "{at_once}, {later} and {never}");
}
