//! Limits in words.

use super::Limit;
use crate::error::Error;

impl Limit {
    /// The flag that sets this limit.
    pub fn flag(self) -> &'static str {
        match self {
            Self::States => "--max-states",
            Self::Memory => "--max-memory",
            Self::Time => "--timeout",
            Self::Interrupt => "Ctrl-C or SIGTERM",
            Self::InFlight => "the limit on messages in one channel",
        }
    }

    /// The error for work on an algorithm that was given up, as it outlasted this limit.
    pub fn outlasted(self, algorithm: &str, n: u64) -> Error {
        self.outlasted_by(&format!("{algorithm} at n = {n}"))
    }

    /// The same, for any `work`.
    pub fn outlasted_by(self, work: &str) -> Error {
        Error::OutOfReach(format!(
            "{work} did not stop for {}, and was given up; see that none of its \
             handlers or properties loops for ever",
            self.flag()
        ))
    }
}
