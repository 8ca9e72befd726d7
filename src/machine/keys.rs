//! Tests that machines with equal keys behave alike.
//!
//! A search gives each input to one history of each key, and remembers the outcome for all. Every
//! such call is noted here, and two tests follow the search.
//!
//! 1. Several histories of each key get every input that was tried there. They take the inputs that
//!    keep the key first and one after another, since whatever the key misses changes in those.
//! 2. Random runs follow the noted inputs from key to key with one object, whose history is
//!    therefore true, and each step is compared with the noted outcome. Only this finds a counter
//!    that the key leaves out, as the search then stops after one tick.

use super::history::History;
use super::object::{Event, Factory, Look, Object, Outcome, Purpose};
use crate::protocol::Seat;
use crate::protocol::conduct::{Breach, CoarseKey, Deed, Misconduct, Parting, guard, raise};
use indexmap::IndexMap;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

/// The most histories that are kept of one key. Each comes from another key.
const HISTORIES: usize = 3;

/// The random runs of a seat take as many steps as it has noted calls, within these bounds.
const RANDOM_STEPS: (usize, usize) = (2_000, 100_000);
const STEPS_A_RUN: usize = 60;

/// The first few keys that a tick keeps get this many ticks in a row, as a timeout may be long.
const TICKS_IN_A_ROW: usize = 2_000;
const KEYS_TICKED: usize = 4;

/// The most attempts to shorten a history for an error.
const SHRINKING_ATTEMPTS: usize = 2_000;

/// A call that has been made.
struct Noted {
    /// The history that was given the input.
    history: History,
    /// The number of the key that it led to.
    next: usize,
    fingerprint: u64,
}

/// What is known of one key.
#[derive(Default)]
struct Class {
    /// Each after the number of the key from which it came, unless it has just booted.
    histories: Vec<(Option<usize>, History)>,
    calls: IndexMap<Event, Noted, FxBuildHasher>,
}

/// The keys of one seat, numbered in the order in which they were met.
type Classes = IndexMap<Arc<Look>, Class, FxBuildHasher>;

#[derive(Default)]
pub(super) struct KeyTable {
    seats: FxHashMap<Seat, Classes>,
    /// A search may try a call that no run makes, and pass over its breach. So that is kept here.
    failure: Option<Misconduct>,
}

fn fingerprint(outcome: &Outcome) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(outcome.clone().sorted())
}

impl KeyTable {
    /// Notes a call: how the machine looked before it, its history and the input, and then the
    /// outcome and the longer history. Raises a breach if an earlier call disagrees.
    pub fn record(
        &mut self,
        (factory, seat): (&Factory, Seat),
        (before, history, event): (Option<&Arc<Look>>, &History, &Event),
        (outcome, longer): (&Outcome, &History),
    ) {
        if let Some(failure) = &self.failure {
            raise(failure.0.2.clone());
        }
        let classes = self.seats.entry(seat).or_default();
        let mut number = |look: &Arc<Look>| {
            let entry = classes.entry(look.clone());
            (entry.index(), entry.or_default()).0
        };
        let (from, next) = (before.map(&mut number), number(&outcome.look));
        let histories = &mut classes[next].histories;
        let is_new = histories.iter().all(|(source, _)| *source != from);
        if is_new && from != Some(next) && histories.len() < HISTORIES {
            histories.push((from, longer.clone()));
        }
        let Some(from) = from else { return };
        let fingerprint = fingerprint(outcome);
        let noted = || Noted { history: history.clone(), next, fingerprint };
        if classes[from].calls.entry(event.clone()).or_insert_with(noted).fingerprint != fingerprint
        {
            let failure = Tester { factory, seat, classes }.explain(from, history, event);
            raise(self.failure.insert(failure).0.2.clone());
        }
    }

    /// Takes out what is known of networks of `n` nodes.
    pub fn take(&mut self, n: u64) -> Self {
        let seats = self.seats.extract_if(|seat, _| u64::from(seat.n) == n).collect();
        Self { seats, failure: self.failure.take() }
    }

    /// Makes both tests for as long as it `goes_on`, and counts the outcomes that were compared.
    pub fn test(
        self,
        factory: &Factory,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<u64, Misconduct> {
        self.failure.map_or(Ok(()), Err)?;
        let mut seats = Vec::from_iter(&self.seats);
        seats.sort_by_key(|(seat, _)| seat.index);
        let mut compared = 0;
        for (&seat, classes) in seats {
            let tester = Tester { factory, seat, classes };
            for class in (0..classes.len()).take_while(|_| goes_on()) {
                compared += tester.try_histories(class)?;
            }
            if goes_on() {
                compared += tester.tick_on()? + tester.run_at_random(goes_on)?;
            }
        }
        Ok(compared)
    }
}

/// The tests of one seat.
struct Tester<'a> {
    factory: &'a Factory,
    seat: Seat,
    classes: &'a Classes,
}

/// One object, with its true history and the number of its key.
struct Run {
    /// It is built when it gets its first input.
    object: Option<Box<dyn Object>>,
    history: History,
    class: usize,
}

impl Run {
    fn at(class: usize, history: &History) -> Self {
        Self { object: None, history: history.clone(), class }
    }
}

impl Tester<'_> {
    /// Gives a run an input that was tried at its key. It must do what was noted.
    fn step(&self, run: &mut Run, event: &Event) -> Result<(), Misconduct> {
        let (noted, Run { object, history, .. }) =
            (&self.classes[run.class].calls[event], &mut *run);
        let taken = guard(|| {
            let object = object.get_or_insert_with(|| history.replay((self.factory)(self.seat)));
            Ok(fingerprint(&object.take(event, Purpose::Search)))
        });
        if taken != Ok(noted.fingerprint) {
            return Err(self.explain(run.class, &run.history, event));
        }
        (run.history, run.class) = (run.history.then(event.clone()), noted.next);
        Ok(())
    }

    fn try_histories(&self, class: usize) -> Result<u64, Misconduct> {
        let Class { histories, calls } = &self.classes[class];
        let (keeping, leaving): (Vec<_>, Vec<_>) =
            calls.iter().partition(|(_, noted)| noted.next == class);
        for (index, (_, history)) in histories.iter().enumerate() {
            let mut run = Run::at(class, history);
            keeping.iter().try_for_each(|(event, _)| self.step(&mut run, event))?;
            // The search itself gave the other inputs to the first history.
            let history = if index == 0 { &run.history } else { history };
            leaving
                .iter()
                .try_for_each(|(event, _)| self.step(&mut Run::at(class, history), event))?;
        }
        Ok((histories.len() * calls.len()) as u64)
    }

    fn tick_on(&self) -> Result<u64, Misconduct> {
        let kept_by_ticks = self.classes.values().enumerate().filter_map(|(number, class)| {
            let noted = class.calls.get(&Event::Tick).filter(|noted| noted.next == number)?;
            Some(Run::at(number, &noted.history))
        });
        kept_by_ticks.take(KEYS_TICKED).try_fold(0, |compared, mut run| {
            (0..TICKS_IN_A_ROW).try_for_each(|_| self.step(&mut run, &Event::Tick))?;
            Ok(compared + TICKS_IN_A_ROW as u64)
        })
    }

    /// Each run starts from a kept history of some key, so that keys far from the boot get their share.
    fn run_at_random(&self, goes_on: &mut dyn FnMut() -> bool) -> Result<u64, Misconduct> {
        let calls: usize = self.classes.values().map(|class| class.calls.len()).sum();
        let runs = calls.clamp(RANDOM_STEPS.0, RANDOM_STEPS.1) / STEPS_A_RUN;
        let (mut rng, mut compared) = (Pcg64Mcg::seed_from_u64(self.seat.index.into()), 0);
        for number in (0..runs).take_while(|_| goes_on()) {
            let class = if number % 2 == 0 { 0 } else { rng.random_range(0..self.classes.len()) };
            let Some((_, history)) = self.classes[class].histories.last() else { continue };
            let mut run = Run::at(class, history);
            for _ in 0..STEPS_A_RUN {
                let Some(event) = self.choose(run.class, &mut rng) else { break };
                self.step(&mut run, event)?;
                compared += 1;
            }
        }
        Ok(compared)
    }

    /// A tick, or another input after which the run can go on.
    fn choose(&self, class: usize, rng: &mut Pcg64Mcg) -> Option<&Event> {
        let calls = &self.classes[class].calls;
        let goes_on = |(_, noted): &(&Event, &Noted)| !self.classes[noted.next].calls.is_empty();
        let tick = calls.get_key_value(&Event::Tick).filter(|_| rng.random_ratio(1, 4));
        let others =
            (0..4).filter_map(|_| calls.get_index(rng.random_range(0..calls.len().max(1))));
        tick.into_iter().chain(others).find(goes_on).map(|(event, _)| event)
    }

    /// How a machine looks after some `events`, and what it does about one more, unless it panics.
    fn observe(
        &self,
        events: &[Event],
        last: &Event,
    ) -> (Option<Arc<Look>>, Result<Outcome, Breach>) {
        let (mut object, mut look) = ((self.factory)(self.seat), None);
        let outcome = guard(|| {
            events.iter().for_each(|event| look = Some(object.take(event, Purpose::Search).look));
            Ok(object.take(last, Purpose::Search).sorted())
        });
        (look, outcome)
    }

    /// Why a `history` of one `class` does otherwise about an `event` than the one that was noted.
    fn explain(&self, class: usize, history: &History, event: &Event) -> Misconduct {
        let (look, Class { calls, .. }) =
            self.classes.get_index(class).expect("it is a key's number");
        let histories = [&calls[event].history, history]
            .map(|history| Vec::from_iter(history.events().into_iter().cloned()));
        let seen = histories.each_ref().map(|events| self.observe(events, event));
        let is_steady = |(events, seen): (&Vec<Event>, &(Option<Arc<Look>>, _))| {
            seen.0.as_ref() == Some(look) && (0..8).all(|_| self.observe(events, event) == *seen)
        };
        if seen[0] == seen[1] || !histories.iter().zip(&seen).all(is_steady) {
            return Misconduct::new(Some(self.seat.index), None, Breach::Impure);
        }
        let shortest = |index: usize| {
            let is_alike = |events: &[Event]| self.observe(events, event) == seen[index];
            self.shrink(histories[index].clone(), is_alike)
        };
        let histories = [shortest(0), shortest(1)];
        let storage = |events: &Vec<Event>| match &events[0] {
            Event::Boot(storage) => storage.as_ref().map(|storage| format!("{storage:?}")),
            _ => None,
        };
        let deeds = seen.map(|(_, outcome)| match outcome {
            Ok(outcome) => outcome.deeds(),
            Err(Breach::Panic(message)) => vec![Deed::Panics(message)],
            Err(_) => Vec::new(),
        });
        let coarse = CoarseKey {
            state: format!("{look:?}"),
            storage: histories.each_ref().map(storage),
            histories: histories.map(|events| events[1..].iter().map(Event::printed).collect()),
            parting: Parting { input: Some(event.printed()), deeds },
        };
        Misconduct::new(Some(self.seat.index), None, Breach::CoarseKey(coarse.into()))
    }

    /// Leaves out inputs for as long as the history `is_alike`, and has only inputs that the search tried.
    fn shrink(&self, mut events: Vec<Event>, is_alike: impl Fn(&[Event]) -> bool) -> Vec<Event> {
        let booted = self.observe(&events[..1], &Event::Tick).0;
        let first = booted.and_then(|look| self.classes.get_index_of(&look));
        let was_tried = |events: &[Event]| {
            let next = |class: usize, event| Some(self.classes[class].calls.get(event)?.next);
            first.and_then(|first| events[1..].iter().try_fold(first, next)).is_some()
        };
        let mut attempts = 0..SHRINKING_ATTEMPTS;
        let halved = std::iter::successors(Some(events.len()), |length| Some(length / 2));
        for length in halved.take_while(|&length| length > 4).chain([4, 3, 2, 1]) {
            let mut start = 1;
            while start + length <= events.len() && attempts.next().is_some() {
                let shorter = [&events[..start], &events[start + length..]].concat();
                if was_tried(&shorter) && is_alike(&shorter) {
                    events = shorter;
                } else {
                    start += length.div_ceil(4);
                }
            }
        }
        events
    }
}
