//! Who serves as leader in the course of a long run.

use super::sample::Sample;
use crate::stored::simulate::{Events, Inputs};
use std::fmt::Display;

/// Times are in ticks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Leadership {
    /// When a leader first served.
    pub first: Option<u64>,
    /// Each later time from no serving leader to the next.
    pub failovers: Sample,
    /// Whether the last of them was still open when the run stopped.
    pub is_censored: bool,
    pub leaderless: u64,
    /// How often a node came to serve that was not the last to.
    pub changes: u64,
    /// Scripted events, and faults given by count, that found no node to happen to.
    pub skipped: u64,
    pub events: Events,
    pub inputs: Inputs,
    /// Whether it was disturbed too late to test the liveness properties that were wanted.
    pub is_unquiet: bool,
    /// How long the run was to last, once it has stopped.
    pub duration: u64,
    last: Option<u32>,
    vacant_since: Option<u64>,
}

impl Leadership {
    pub fn new(is_exact: bool) -> Self {
        Self {
            first: None,
            failovers: Sample::new(is_exact),
            is_censored: false,
            leaderless: 0,
            changes: 0,
            skipped: 0,
            events: Events::default(),
            inputs: Inputs::default(),
            is_unquiet: false,
            duration: 0,
            last: None,
            vacant_since: Some(0),
        }
    }

    /// Takes in a scripted event or a fault given by count, and whether it found a node.
    pub fn note_event(&mut self, event: &dyn Display, has_happened: bool) {
        self.skipped += u64::from(!has_happened);
        let names = if has_happened { &mut self.events.happened } else { &mut self.events.skipped };
        names.insert(event.to_string());
    }

    /// Takes in the node that serves from `now` on.
    pub fn observe(&mut self, now: u64, serving: Option<u32>) {
        let Some(node) = serving else {
            self.vacant_since.get_or_insert(now);
            return;
        };
        self.end_vacancy(now, false);
        self.first.get_or_insert(now);
        self.changes += u64::from(self.last.replace(node).is_some_and(|last| last != node));
    }

    pub fn stop(&mut self, now: u64, duration: u64) {
        self.is_censored = self.vacant_since.is_some() && self.first.is_some();
        self.end_vacancy(now, true);
        self.duration = duration;
    }

    fn end_vacancy(&mut self, now: u64, is_censored: bool) {
        let Some(since) = self.vacant_since.take() else { return };
        self.leaderless += now - since;
        if self.first.is_some() {
            self.failovers.observe((now - since).into(), is_censored);
        }
    }
}
