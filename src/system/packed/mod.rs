//! The packed systems: the reference systems' states as small integers, compared exactly.

mod access;
mod actors;
mod aliases;
mod beep_table;
mod beeps;
mod channels;
mod conditions;
mod enabled;
mod permutation;
mod reduced;
mod reduction;
mod step;
mod store;
mod symmetry;
mod tables;
mod timed;
mod walk;

pub(crate) use actors::{Options, PackedActors};
pub(crate) use beep_table::BeepTable;
pub(crate) use beeps::PackedBeeps;
pub(crate) use conditions::Scene;
pub(crate) use reduced::{
    Beyond, Closure, Image, Learner, Learning, Lessons, Obstacle, ReducedActors,
};
pub(crate) use reduction::Reduction;
pub(crate) use tables::{Brief, Call, Effect, Local, Tables};
pub(crate) use timed::{Covering, Deadline, IntegerClocks, Pace, Zones};
pub(crate) use walk::{Moment, Odds, Walk};
