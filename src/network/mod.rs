//! The rules of the world, which the packed search, `exact` and `simulate` share.
//!
//! The reference system reads the same rules in code of its own, and is their oracle.

mod admit;
mod arrangements;
mod budget;
mod cause;
mod connected;
mod end;
mod environment;
pub(crate) mod faults;
mod handlers;
mod key;
mod links;
pub(crate) mod notation;
mod scenario;
mod serving;
mod shape;
pub(crate) mod step;
pub(crate) mod timing;
mod wiring;
pub(crate) mod words;

pub(crate) use crate::protocol::Input;
pub(crate) use arrangements::Arrangements;
pub(crate) use budget::{Aimed, Budget, MAX_AIMED, Victim};
pub(crate) use cause::{Cause, Damage, Refusal, Whereabouts};
pub(crate) use connected::MAX_LISTED;
pub(crate) use end::{AfterElection, Census, End, ends_early};
pub(crate) use environment::{Environment, Outage};
pub(crate) use faults::{Count, Life};
pub(crate) use links::{ALL_SEATS, GroupDelay, Links};
pub(crate) use scenario::{Initiators, MAX_DELAY, Order, Orientation, Scenario};
pub(crate) use serving::Quorum;
pub use shape::Shape;
pub(crate) use shape::{Defect, MAX_EDGES, Misfit};
pub(crate) use step::{AbortPoints, Move, TimedMove};
pub use timing::Delay;
pub(crate) use timing::{DelayFlaw, Unit};
pub(crate) use wiring::{Link, Symmetry, Wiring, actor_in, hears, hears_on, reach};
