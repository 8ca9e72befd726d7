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
    pub fn outlasted(self, algorithm: &str, n: Option<u64>) -> Error {
        let size = n.map_or(String::new(), |n| format!(" at n = {n}"));
        Error::OutOfReach(format!(
            "{algorithm}{size} did not stop for {}, and was abandoned; check that none of its \
             handlers or properties loops for ever",
            self.flag()
        ))
    }
}
