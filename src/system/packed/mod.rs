//! The packed systems: the reference systems' states as small integers, compared exactly.

mod access;
mod actors;
mod aliases;
mod beep_table;
mod beeps;
mod channels;
mod clocks;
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
mod zone;

pub(crate) use actors::{Options, PackedActors};
pub(crate) use beep_table::BeepTable;
pub(crate) use beeps::PackedBeeps;
#[cfg(test)]
pub(crate) use clocks::Clocks;
pub(crate) use clocks::IntegerClocks;
pub(crate) use reduced::{Obstacle, ReducedActors};
pub(crate) use reduction::Reduction;
pub(crate) use tables::{Brief, Call, Effect, Local, Tables};
pub(crate) use timed::PackedTimed;
pub(crate) use zone::Zone;
