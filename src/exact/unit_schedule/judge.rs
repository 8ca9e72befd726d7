//! The properties of a configuration.

use super::configuration::{Configuration, Envelope};
use crate::exact::Halt;
use crate::exact::ends::safety;
use crate::protocol::{Claim, Identity, Kind, Mask, mask_of, mask_where};
use crate::system::packed::{Scene, Tables};
use rustc_hash::FxHashSet;
use std::cell::RefCell;

/// A condition, and the local states and the messages that it has read.
type Shown = (usize, Vec<u32>, Vec<Envelope>);

pub(super) struct Judge {
    claims: Vec<Claim>,
    safety: Mask,
    /// The model's goal, or no property.
    goal: Mask,
    /// Whether the model has an invariant of its own, which any step may break.
    pub has_invariant: bool,
    pub counts_live_leaders: bool,
    /// The identity that should win.
    pub largest: Identity,
    shown: RefCell<FxHashSet<Shown>>,
}

impl Judge {
    pub fn new(claims: &[Claim]) -> Self {
        let (safety, has_invariant) = (safety(claims), mask_of(claims, Kind::Always) != 0);
        let counts_live_leaders = mask_of(claims, Kind::AtMostOneLiveLeader) != 0;
        Self {
            claims: claims.to_vec(),
            safety,
            goal: mask_of(claims, Kind::Goal),
            has_invariant,
            counts_live_leaders,
            largest: 0,
            shown: RefCell::default(),
        }
    }

    /// The properties that a configuration breaks.
    pub fn broken(&self, tables: &Tables, current: &Configuration, at_end: bool) -> Mask {
        self.among(self.safety, tables, current, at_end)
    }

    /// Whether a run would break a property by ending in a configuration.
    pub fn is_bad_end(&self, tables: &Tables, current: &Configuration) -> bool {
        self.among(mask_where(&self.claims, Kind::is_at_end), tables, current, true) != 0
    }

    pub fn has_goal(&self) -> bool {
        self.goal != 0
    }

    pub fn is_at_goal(&self, tables: &Tables, current: &Configuration) -> bool {
        self.has_goal() && self.among(self.goal, tables, current, false) == 0
    }

    fn among(&self, wanted: Mask, tables: &Tables, current: &Configuration, at_end: bool) -> Mask {
        let in_flight = || {
            let can_arrive = |envelope: &Envelope| {
                !tables.brief(current.locals[envelope.0.node as usize]).halted
            };
            let mut all = Vec::from_iter(current.in_flight().filter(can_arrive));
            all.sort_by_key(|envelope| envelope.0);
            all
        };
        let holds = |property| {
            let (holds, reads) = tables
                .holds_in(property, Scene { in_flight: &in_flight, ..Scene::of(&current.locals) });
            let messages = if reads.messages { in_flight() } else { Vec::new() };
            self.shown.borrow_mut().insert((property, current.locals.clone(), messages));
            holds
        };
        tables.census(&current.locals, self.largest).judge(&self.claims, at_end, wanted, holds)
    }

    /// Refuses a condition that tells apart states or messages which compare equal.
    pub fn test_conditions(&mut self, tables: &mut Tables) -> Result<(), Halt> {
        let mut shown = Vec::from_iter(self.shown.take());
        if shown.is_empty() || !tables.has_merged_states() {
            return Ok(());
        }
        shown.sort_unstable();
        tables.test_aliases().map_err(Halt::Conflates)?;
        let test = |(property, locals, messages): &Shown| {
            tables
                .test_condition(
                    *property,
                    Scene { in_flight: &|| messages.clone(), ..Scene::of(locals) },
                )
                .map(drop)
        };
        shown.iter().try_for_each(test).map_err(Halt::Conflates)
    }
}
