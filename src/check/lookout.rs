//! Watches a long search of one arrangement, so that the user need not wait for its end.
//!
//! The lookout reports progress, and says when the search seems unable to end. It also has a
//! [`Scout`] make random runs beside the search. When either has found a violation, the lookout
//! pauses the search. The plan then announces that violation, and starts again for the other
//! properties. All this goes by the count of states and never by the clock, so no result depends on
//! the machine.

use super::Search;
use super::confirm::Confirmed;
use super::scout::Scout;
use crate::graph::{Bounds, Milestone, Witness};
use crate::meter::{Limit, Meter};
use crate::network::{Scenario, TimedMove};
use crate::protocol::{Actors, Mask};
use crate::work::Update;
use std::cell::RefCell;

/// A search with fewer states ends in a moment, and is left alone. A state with clocks counts for
/// [`COST_OF_CLOCKS`] without.
const LONG_SEARCH: u64 = 1 << 15;
const COST_OF_CLOCKS: u64 = 16;

/// The scout takes one step for so many states, which is a few percent of the search's time.
const STATES_A_STEP: u64 = 8;

/// Channels seem to grow without end once the longest has this many messages, and has grown twice
/// during a long search.
const LONG_CHANNEL: usize = 4;

pub(super) struct Lookout<'a> {
    search: &'a Search<'a>,
    actors: Actors,
    scenario: &'a Scenario,
    meter: &'a Meter,
    scout: Option<Box<Scout<'a>>>,
    /// The properties that have no witness yet.
    pub open: Mask,
    /// The states at which the search itself had first found a violation.
    violated_at: Option<u64>,
    /// Each length that the longest channel has had.
    channels: Vec<usize>,
    /// Once it has paused the search, what the scout had found.
    pause: Option<Vec<Witness<TimedMove>>>,
}

impl<'a> Lookout<'a> {
    pub fn new(
        search: &'a Search<'a>,
        actors: &Actors,
        scenario: &'a Scenario,
        meter: &'a Meter,
    ) -> Self {
        let (actors, open) = (actors.clone(), search.goal.wanted);
        Self {
            search,
            actors,
            scenario,
            meter,
            scout: None,
            open,
            violated_at: None,
            channels: Vec::new(),
            pause: None,
        }
    }

    /// What a search shows its milestones to.
    pub fn watching(lookout: Option<&RefCell<Self>>) -> impl FnMut(Milestone) -> Result<(), Limit> {
        move |milestone| lookout.map_or(Ok(()), |lookout| lookout.borrow_mut().watch(milestone))
    }

    /// Gives a limit if the search should pause.
    fn watch(
        &mut self,
        Milestone { states, longest_channel, broken }: Milestone,
    ) -> Result<(), Limit> {
        let (search, cost) =
            (self.search, states * if self.scenario.has_clocks() { COST_OF_CLOCKS } else { 1 });
        if broken & !search.goal.sought != 0 {
            self.violated_at.get_or_insert(states);
        }
        if cost < LONG_SEARCH {
            return Ok(());
        }
        search.pool.notify(Update::States(states));
        if self.channels.last().is_none_or(|&longest| longest < longest_channel) {
            self.channels.push(longest_channel);
            if self.channels.len() > 2
                && longest_channel >= LONG_CHANNEL
                && search.goal.bounds == Bounds::NONE
                && !self.scenario.unreliable
                && !self.scenario.has_clocks()
            {
                self.remark("channels", &format!("its channels keep growing, and one holds {longest_channel} messages; bound them with --max-in-flight COUNT, or use --delay A..B or --unreliable"));
            }
        }
        if !search.job.reduces() {
            return Ok(());
        }
        // The search that starts again repeats the states so far, so a pause waits for twice as many.
        let is_due = self.violated_at.is_some_and(|first| states >= 2 * first);
        let found = self.scout(self.open & !broken, cost / STATES_A_STEP);
        if is_due || found.is_some() {
            (self.pause, self.violated_at) = (Some(Vec::from_iter(found)), None);
            return Err(Limit::Time);
        }
        Ok(())
    }

    fn scout(&mut self, wanted: Mask, steps: u64) -> Option<Witness<TimedMove>> {
        let (search, claims) = (self.search, &self.search.rules.claims[..]);
        if search.goal.bounds != Bounds::NONE || !search.suits_learning(&self.actors) {
            return None;
        }
        if self.scout.is_none() {
            self.scout = Scout::new(&self.actors, (claims, wanted), self.scenario, self.meter)
                .ok()
                .map(Box::new);
        }
        let found = self.scout.as_mut()?.look(wanted, steps);
        if self.scout.as_ref()?.sees_growth() {
            self.remark(
                "counter",
                "its nodes keep reaching new states, as happens with an \
                unbounded counter; give the model a boundary with Election::beyond, or bound the \
                runs with --max-depth STEPS",
            );
        }
        found
    }

    fn remark(&self, topic: &str, why: &str) {
        let name = self.search.rules.name;
        let text =
            format!("note: the search of {name} at n = {} may never end: {why}", self.scenario.n);
        self.search.pool.notify(Update::Remark { topic: format!("{name}\n\n{topic}"), text });
    }

    /// If the search has just been paused, what the scout found.
    pub fn take_pause(&mut self) -> Option<Vec<Witness<TimedMove>>> {
        self.violated_at = None;
        self.pause.take()
    }
}

impl Search<'_> {
    /// Tells the watcher of a violation, once the reference system has confirmed it.
    pub(super) fn announce(
        &self,
        actors: &Actors,
        scenario: &Scenario,
        witness: &Witness<TimedMove>,
    ) {
        if self.pool.progress.is_some()
            && self.goal.sought >> witness.property & 1 == 0
            && let Ok(Confirmed::Spelled(trace)) =
                self.confirm_timed(actors, scenario.clone(), witness.clone(), false)
        {
            self.pool.notify(Update::Counterexample(&trace));
        }
    }
}
