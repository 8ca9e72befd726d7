//! The reductions that are learned from the handlers, and that keep every reachable tuple of node
//! states: dead messages, symmetry, and on an unreliable network the closure under silent moves.
//!
//! A [`Learner`] holds what has been learned of one arrangement, for any space that is [`Learning`].

mod batch;
mod closure;
mod dead;
mod forecast;
mod images;
mod learner;
mod orbits;
mod share;
mod successors;
mod symmetry;
mod transposition;
mod untimed;

pub(super) use batch::Batch;
pub(crate) use closure::{Beyond, Closure};
pub(crate) use learner::{Image, Learner, Learning, Lessons, Obstacle};
pub(super) use successors::{Expander, Scratch};
pub(super) use transposition::Transposition;
pub(crate) use untimed::ReducedActors;
