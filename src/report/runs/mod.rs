//! What simulated runs show, in words, for the command line and for a failing test alike.

mod gates;
pub(super) mod log;
mod notes;
