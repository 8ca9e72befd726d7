//! The packed system with clocks. There is a clock for each timer, message in flight and late start,
//! and one for a deadline that is running.
//!
//! [`Timeline`] says what each move asks of the clocks and does to them. [`IntegerClocks`] keeps
//! their readings as numbers, and [`Zones`] keeps sets of readings.

mod integers;
mod matrix;
mod schedule;
mod timeline;
mod transition;
mod zones;

pub(crate) use integers::IntegerClocks;
pub(crate) use schedule::Pace;
pub(crate) use timeline::Deadline;
pub(super) use timeline::{Clock, Source, Timeline, Window};
pub(crate) use zones::{Covering, Zones};
