//! What happened in one run, as data.

use super::script::Scripted;
use crate::network::{Scenario, Unit};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Claim, Fault, Identity, Mask, Role};
use crate::system::{Action, Origin};
use std::ops::RangeInclusive;

/// The most faults and elections that are kept from outside a log's window.
const MAX_NOTABLE: usize = 20;

/// Every event of some steps of a run, and the first faults and elections of the others.
#[derive(Debug)]
pub(crate) struct EventLog {
    /// The properties that [`Event::Breaks`] knows by number.
    pub claims: Vec<Claim>,
    /// That of its times.
    pub unit: Unit,
    /// Who sat where, and how each node started.
    pub arrangement: Scenario,
    pub window: RangeInclusive<u64>,
    pub entries: Vec<Entry>,
    /// How many more events may be kept from outside the window.
    pub(super) room: usize,
}

#[derive(Debug)]
pub(crate) struct Entry {
    /// From 1; nodes start in step 0.
    pub step: u64,
    /// In pips, or lock steps.
    pub time: f64,
    pub event: Event,
}

#[derive(Debug)]
pub(crate) enum Event {
    /// `state` is the node's afterwards.
    Starts {
        node: u32,
        identity: Option<Identity>,
        state: String,
        becomes: Option<Role>,
    },
    /// A node handles something, or comes back.
    Handles {
        node: u32,
        action: Action,
        state: String,
        becomes: Option<Role>,
    },
    /// Any other step that a trace could hold. A fault strikes a message as it is sent.
    Happens(Action),
    /// A message to `node` takes longer, and may be overtaken.
    HeldBack {
        node: u32,
        from: Origin,
        message: String,
    },
    /// A node is to start later.
    Waits {
        node: u32,
        identity: Option<Identity>,
    },
    Skipped(Scripted),
    /// One lock step: how many nodes beeped, or met each fault, and all nodes afterwards.
    Beeps {
        beeps: u64,
        faults: Vec<(Fault, u64)>,
        cohorts: Vec<Cohort>,
    },
    Panics(Misconduct),
    /// These properties break, for the first time.
    Breaks(Mask),
    /// A deadline is missed, which has been running `since` this time.
    Misses {
        property: usize,
        since: f64,
    },
    /// The conditions of these liveness properties were not true `from` this time to the end.
    Unsettled {
        properties: Mask,
        from: f64,
    },
}

/// Beeping nodes in one state. On a ring they sit side by side, and cohorts follow the seats.
#[derive(Debug)]
pub(crate) struct Cohort {
    pub count: u64,
    pub state: String,
    pub crashed: bool,
}

impl EventLog {
    pub(super) fn of(window: RangeInclusive<u64>) -> Self {
        Self {
            claims: Vec::new(),
            unit: Unit::Pips,
            arrangement: Scenario::default(),
            window,
            entries: Vec::new(),
            room: MAX_NOTABLE,
        }
    }

    /// An empty log that keeps what this one would.
    pub(super) fn like(&self) -> Self {
        Self { room: self.room, ..Self::of(self.window.clone()) }
    }

    /// Adds an event, if it is in the window or there is room for it as a notable one.
    pub(super) fn note(
        &mut self,
        step: u64,
        time: f64,
        is_notable: bool,
        event: &dyn Fn() -> Event,
    ) {
        if !self.window.contains(&step) {
            if !is_notable || self.room == 0 {
                return;
            }
            self.room -= 1;
        }
        self.entries.push(Entry { step, time, event: event() });
    }
}
