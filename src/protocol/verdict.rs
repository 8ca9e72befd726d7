//! Whether a property holds.

use serde::{Deserialize, Serialize};

/// What a check found, from best to worst.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A complete search found no violation.
    Holds,
    /// The search found no violation, but it was not complete.
    Inconclusive,
    /// Some run violates the property.
    Violated,
}
