//! A model checker and cost meter for leader-election algorithms.
//!
//! Write an algorithm once, as a [`stateright`] actor that implements [`Election`], or as a
//! [`Beeping`] protocol. As an [`Algorithm`] it can then be checked, and its costs computed,
//! measured and fitted:
//!
//! ```
//! use hustings::{Algorithm, models::ChangRoberts};
//!
//! let ring = Algorithm::of::<ChangRoberts>();
//! ring.check(1..=5).assert_holds();
//! assert_eq!(ring.exact(3).run()?.messages.mean, 8.5);
//! assert!(ring.simulate(1000).trials(100).run()?.messages.mean < 9000.0);
//! # Ok::<(), hustings::Error>(())
//! ```
//!
//! Time is counted in abstract units called *pips*. By default a simulated message takes one pip,
//! and in a model with timers a pip is a millisecond. A node's *seat* is its position in the
//! network, from 0 to n − 1. A *coin* is a node's random choice.
//!
//! Code that was not written for hustings, such as a Raft library, is checked as a [`Machine`].
//! [`cli::run`] gives a [`Catalog`] of algorithms the whole command line. The manual, with a
//! tutorial, is in the package's `docs` folder.
//!
//! Both Cargo features are on by default. `catalog` has the built-in [`models`], and `cli` the
//! command line with its pages. A crate that only tests its own algorithm needs neither.

// A module that only the command line needs is left out without it. The others keep some fields and
// small functions that only it uses.
#![cfg_attr(not(all(feature = "catalog", feature = "cli")), allow(dead_code))]

extern crate self as hustings;

mod catalog;
mod certificate;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod compact;
mod components;
mod error;
mod estimate;
mod exact;
mod experiment;
#[cfg(feature = "cli")]
mod explore;
mod files;
mod graph;
mod library;
mod machine;
mod meter;
#[cfg(feature = "catalog")]
#[path = "../models/mod.rs"]
pub mod models;
mod network;
mod numbers;
mod parse;
mod proofs;
mod protocol;
mod report;
#[cfg(all(feature = "catalog", feature = "cli"))]
mod reproduce;
mod shard;
mod simulate;
mod statistics;
mod stored;
#[cfg(feature = "cli")]
mod survey;
mod sweep;
mod system;
mod trace;
mod words;
mod work;
mod worst;

// Test code that needs private items.
#[cfg(test)]
#[path = "../tests/unit/late_coins.rs"]
mod late_coins;
#[cfg(test)]
#[path = "../tests/unit/lean_tie/mod.rs"]
mod lean_tie;
#[cfg(test)]
#[path = "../tests/unit/mistakes.rs"]
mod mistakes;

pub use catalog::{Algorithm, Catalog};
pub use check::WorstCase;
pub use error::Error;
pub use estimate::{Estimate, Exponent, Fit, Growth};
pub use exact::{
    ExactCost, ExactCosts, ExactMass, ExactProbability, ExactRange, ExactStart, ExactViolation,
    ExactWitness,
};
pub use library::check::{Check, Verdicts};
pub use library::estimate::Estimation;
pub use library::exact::Exact;
pub use library::simulate::Simulation;
pub use library::worst::Worst;
pub use machine::{Io, Key, Machine, Observed, Opaque};
pub use network::{Delay, Shape};
pub use protocol::{
    About, Act, Aim, BeepCost, Beeping, Chance, Channels, Control, Cost, Draw, Election, Fault,
    Given, Graph, Identity, Luck, Medium, Node, ParamValue, Parameter, Params, Property, Role,
    Seat, Service, Side, Synchrony, Topology, Verdict, View, Weight,
};
pub use simulate::{
    Difference, Failover, Frequency, GateVerdict, LongRuns, Measurement, Run, Summary, Violation,
};
pub use stateright;
pub use worst::WorstRun;

/// Has `cargo test` run the examples in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

/// The settings of every property-based test: the same `cases` on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_global_rejects: 20 * cases.max(50),
        ..Default::default()
    }
}
