//! Commands for the user to run next.

use crate::protocol::Identity;
use crate::words::{command_line, list};
use std::collections::BTreeMap;

/// The arguments after a command's name: an algorithm and its network, and then any flags.
pub(super) struct Arguments(Vec<String>);

impl Arguments {
    /// The network has these `identities`, if it has any.
    pub fn new(algorithm: &str, n: u64, identities: &[Identity]) -> Self {
        let arguments = Self(vec![algorithm.to_owned()]);
        match identities {
            [] => arguments.flag("-n", [n]),
            _ => arguments.flag("--ids", [list(identities)]),
        }
    }

    /// Adds the flag once for each value. An empty value is for a flag that takes none.
    pub fn flag(self, name: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        let words = values.into_iter().flat_map(|value| [name.to_owned(), value.to_string()]);
        self.words(words.filter(|word| !word.is_empty()))
    }

    pub fn params(self, params: &BTreeMap<String, String>) -> Self {
        self.flag("--param", params.iter().map(|(key, value)| format!("{key}={value}")))
    }

    pub fn words(mut self, words: impl IntoIterator<Item = String>) -> Self {
        self.0.extend(words);
        self
    }

    pub fn line(&self, program: &str, command: &str) -> String {
        command_line([program, command].into_iter().chain(self.0.iter().map(String::as_str)))
    }
}
