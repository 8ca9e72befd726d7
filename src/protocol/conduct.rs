//! The rules that a model must keep in every engine.

use super::{Chance, Election, Input, Weight};
use stateright::actor::Id;
use std::any::Any;
use std::cell::Cell;
use std::ops::{Range, RangeInclusive};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A rule that a model broke.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Breach {
    Panic(String),
    /// The same call gave two results.
    Impure,
    /// Two values, as they print, are equal by `Eq` and yet behave differently. If no call
    /// tells them apart, a condition or a cost does.
    Conflated(String, String, Option<Box<Parting>>),
    CoarseKey(Box<CoarseKey>),
    /// `Ord` and `Eq` disagree on whether two values, as they print, are equal.
    Misordered(String, String),
    NotANeighbour(Id),
    TwoCoins,
    NegativeWeight(Weight),
    NoWeight,
    TooMuchWeight,
    LongTimer(u64),
    /// The bits of a number that is not from 0 to 1.
    NotAChance(u64),
}

/// An input about which two values that were taken for one do different things.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Parting {
    /// A beeping node's step has none.
    pub input: Option<Input<String>>,
    pub deeds: [Vec<Deed>; 2],
}

/// Part of what a node does about an input, with its values as they print.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Deed {
    /// To the node in this seat.
    Sends(u32, String),
    Saves(String),
    Draws(String),
    /// For these pips, or for `None` it cancels the timer.
    SetsTimer(String, Option<RangeInclusive<u64>>),
    IsCharged(Vec<u64>),
    Becomes(String),
    Panics(String),
}

/// Two histories of a machine that have one key, and do not behave alike.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct CoarseKey {
    pub state: String,
    /// What each booted from.
    pub storage: [Option<String>; 2],
    pub histories: [Vec<Input<String>>; 2],
    pub parting: Parting,
}

/// What a node was doing, with its values as they print.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Doing {
    Starting,
    Handling {
        input: Input<String>,
        state: String,
    },
    Restarting {
        saved: String,
    },
    /// Comparing two messages that arrive together.
    Ordering(String, String),
    /// A step of a beeping node in this state.
    Stepping(String),
}

/// A breach, and whose it is. It is boxed so that a result stays small.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Misconduct(pub Box<(Option<u32>, Option<Doing>, Breach)>);

impl Misconduct {
    /// Nodes that are counted have no seat.
    #[cold]
    pub fn new(seat: Option<u32>, doing: Option<Doing>, breach: Breach) -> Self {
        Self(Box::new((seat, doing, breach)))
    }

    pub fn is_panic(&self) -> bool {
        matches!(self.0.2, Breach::Panic(_))
    }
}

/// The most messages that may wait in one channel during a search of `n` nodes.
pub(crate) fn channel_capacity(n: usize) -> usize {
    256.max(4 * n)
}

thread_local! {
    static IN_MODEL: Cell<bool> = const { Cell::new(false) };
}

/// Runs a model's code, and turns its panic into a [`Breach`] without printing it.
pub(crate) fn guard<T>(body: impl FnOnce() -> Result<T, Breach>) -> Result<T, Breach> {
    let outer = enter_model();
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    IN_MODEL.set(outer);
    result.unwrap_or_else(|payload| Err(breach_of(payload)))
}

/// Ends the model's code that is running under [`guard`] with a `breach`.
#[cold]
pub(crate) fn raise(breach: Breach) -> ! {
    panic::resume_unwind(Box::new(breach))
}

/// Keeps this thread's panics from being printed, and tells whether they already were.
fn enter_model() -> bool {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IN_MODEL.get() {
                usual(info);
            }
        }));
    });
    IN_MODEL.replace(true)
}

#[cold]
fn breach_of(payload: Box<dyn Any + Send>) -> Breach {
    if let Some(raised) = payload.downcast_ref::<Breach>() {
        return raised.clone();
    }
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    Breach::Panic(text.unwrap_or("without a message").to_owned())
}

/// The coin that one handler call leaves pending: its key, and its options.
pub(crate) struct Coin<R>(pub Option<(String, Vec<R>)>);

impl<R> Coin<R> {
    /// Takes in a `choose_random`, or a `remove_random`, which has no options.
    #[inline]
    pub fn choose(&mut self, key: String, options: Vec<R>) -> Result<(), Breach> {
        match &self.0 {
            Some((pending, _)) if *pending != key && options.is_empty() => {}
            Some((pending, _)) if *pending != key => return Err(Breach::TwoCoins),
            _ => self.0 = (!options.is_empty()).then_some((key, options)),
        }
        Ok(())
    }
}

/// The sum of a coin's weights, each of which is then known not to be negative.
#[inline]
pub(crate) fn total_weight(weights: impl Iterator<Item = Weight>) -> Result<u64, Breach> {
    let mut total = 0u64;
    for weight in weights {
        let weight = u64::try_from(weight).map_err(|_| Breach::NegativeWeight(weight))?;
        let Some(sum) = total.checked_add(weight) else { return Err(Breach::TooMuchWeight) };
        total = sum;
    }
    if total == 0 { Err(Breach::NoWeight) } else { Ok(total) }
}

/// The pips of a timer that may fire at any time, as stateright's `model_timeout()` does.
pub(crate) const ANY_TIME: RangeInclusive<u64> = 0..=u64::MAX;

/// The whole pips after which a timer may fire: those from the start of its range up to but not
/// including the end, and never less than one. A range that holds no whole pip gets those on either
/// side of it.
pub(crate) fn timer_pips<A: Election>(
    range: &Range<Duration>,
) -> Result<RangeInclusive<u64>, Breach> {
    if range.start.is_zero() && range.end.is_zero() {
        return Ok(ANY_TIME);
    }
    let (first, end) = (pips_rounded_up::<A>(range.start), pips_rounded_up::<A>(range.end));
    let (least, most) = if first < end { (first, end - 1) } else { (A::pips(range.start), first) };
    if most > 1 << 32 { Err(Breach::LongTimer(most)) } else { Ok(least.max(1)..=most.max(1)) }
}

/// [`Election::pips`] drops a fraction of a pip, which shows in a duration 1,000 times as long.
fn pips_rounded_up<A: Election>(duration: Duration) -> u64 {
    let pips = A::pips(duration);
    let has_fraction = A::pips(duration.saturating_mul(1000)) > pips.saturating_mul(1000);
    pips.saturating_add(has_fraction.into())
}

/// A chance that is a probability.
#[inline]
pub(crate) fn probability(chance: Chance) -> Result<Chance, Breach> {
    let value = chance.value;
    if (0.0..=1.0).contains(&value) { Ok(chance) } else { Err(Breach::NotAChance(value.to_bits())) }
}

/// Makes a model's call several times, and refuses one whose results differ.
///
/// A search remembers what a call did, so one that is not pure would hide runs from it. Every call
/// is made again, and the first few several times, as a small model has no more.
#[derive(Default)]
pub(crate) struct PurityTest(AtomicU64);

impl PurityTest {
    pub fn repeat(&self, mut is_same: impl FnMut() -> Result<bool, Breach>) -> Result<(), Breach> {
        let repeats = if self.0.fetch_add(1, Relaxed) < 256 { 12 } else { 1 };
        (0..repeats).try_for_each(|_| is_same()?.then_some(()).ok_or(Breach::Impure))
    }
}
