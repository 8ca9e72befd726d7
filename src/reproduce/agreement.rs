//! The verdict on something that a paper says.

use serde::Serialize;

/// How many standard errors a whole series may be off. Chance goes past it once in 150,000 tries,
/// so that no seed is likely to fail any of some hundred tests.
pub(super) const SERIES_LIMIT: f64 = 4.5;

/// How a published figure, or a series of them, compares with ours.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Agreement {
    Agrees,
    /// The paper gives a leading term, which no single figure can contradict.
    Untested,
    /// It differs, and agrees once one round is taken off the published time.
    ExtraRound,
    /// It differs, in a way and for a reason that are known.
    Explained,
    /// The series agrees on the whole, but some of its figures do not.
    Partly,
    /// Our runs were too few to have shown a difference.
    Undecided,
    Differs,
    /// Our own simulation and our own exact means differ.
    Inconsistent,
}
