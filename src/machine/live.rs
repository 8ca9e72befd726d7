//! A machine in a simulation, which makes one run and so keeps the object itself.

use super::object::{Event, Factory, Object, Outcome, Purpose};
use crate::protocol::Seat;
use crate::protocol::conduct::{Breach, raise};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How many of a job's first inputs a second object is given too, to see that it does the same.
pub(super) const TWINNED_INPUTS: u64 = 2_000;

#[derive(Default)]
pub(super) struct Live {
    object: Option<Box<dyn Object>>,
    twin: Option<Box<dyn Object>>,
}

impl Live {
    /// `twinned` counts the inputs of the job that twins have had.
    pub fn take(
        &mut self,
        (factory, seat): (&Factory, Seat),
        event: &Event,
        twinned: &AtomicU64,
    ) -> Outcome {
        let is_tested = twinned.load(Relaxed) < TWINNED_INPUTS;
        if let Event::Boot(_) = event {
            *self = Self { object: Some(factory(seat)), twin: is_tested.then(|| factory(seat)) };
        }
        let object = self.object.as_mut().expect("a machine boots first");
        let outcome = object.take(event, Purpose::Simulation);
        self.twin.take_if(|_| !is_tested);
        if let Some(twin) = &mut self.twin {
            twinned.fetch_add(1, Relaxed);
            if twin.take(event, Purpose::Simulation).sorted() != outcome.clone().sorted() {
                raise(Breach::Impure);
            }
        }
        outcome
    }
}
