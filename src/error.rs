//! Why a job gave no result.

use std::fmt;

/// Why a job gave no result. Each message names the cause and, where there is one, the fix.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// A name, size, parameter or file is wrong.
    Input(String),
    /// The model broke a rule: it panicked, sent to a non-neighbour, or the like.
    Misbehaviour(String),
    /// A limit on states, memory or time stopped the job before it had any result.
    OutOfReach(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Input(message) | Self::Misbehaviour(message) | Self::OutOfReach(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// Words that offer the name in `known` that is nearest to `given`, or else all of them.
pub(crate) fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |name: &str| strsim::damerau_levenshtein(given, name);
    match known.iter().min_by_key(|name| distance(name)) {
        Some(name) if distance(name) <= 1 + given.len() / 4 => format!("did you mean {name}?"),
        Some(_) => format!("choose from {}", known.join(", ")),
        None => "there are none, so leave it out".to_owned(),
    }
}

/// A name as it is compared: trimmed, in lower case, and with hyphens between its words.
pub(crate) fn spelling(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}
