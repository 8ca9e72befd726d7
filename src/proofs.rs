//! What the Lean package in `proofs/` proves of the built-in algorithms.
//!
//! A test holds this table to `Theorems.lean`. It goes by type, so that no other model gains a proof
//! by taking a name.

#[cfg(feature = "catalog")]
use crate::models::*;
use crate::protocol::Proof;
use std::any::TypeId;

/// What is proved of a model, at its default parameters.
#[cfg(feature = "catalog")]
pub(crate) fn of(model: TypeId) -> &'static [Proof] {
    use Proof::{Cost, Safety, Termination};
    const ALL: &[Proof] = &[Safety, Termination, Cost];
    let table = [
        (TypeId::of::<BeepRing>(), ALL),
        (TypeId::of::<BeepFixed>(), ALL),
        (TypeId::of::<BeepSweep>(), ALL),
        (TypeId::of::<BeepFeedback>(), ALL),
        (TypeId::of::<ChangRoberts>(), ALL),
        (TypeId::of::<AlgorithmP>(), ALL),
        (TypeId::of::<AlgorithmD>(), ALL),
        (TypeId::of::<Raft>(), &[Safety]),
    ];
    table.into_iter().find(|&(proved, _)| proved == model).map_or(&[], |(_, proofs)| proofs)
}

/// Nothing is proved of any other model.
#[cfg(not(feature = "catalog"))]
pub(crate) fn of(_: TypeId) -> &'static [Proof] {
    &[]
}
