//! One of the parts into which a job is cut, so that several machines can share it.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// One of several equal parts of a job.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) struct Shard {
    /// From 1.
    pub index: u32,
    pub of: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    /// This shard's stretch of the pieces `0..total`.
    pub fn of(self, total: u64) -> Range<u64> {
        let edge = |i: u32| (u128::from(total) * u128::from(i)).div_ceil(self.of.into()) as u64;
        edge(self.index - 1)..edge(self.index)
    }
}
