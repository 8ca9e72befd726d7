//! Commands for the user to run next.

use crate::catalog::Catalog;
use crate::protocol::Identity;
use crate::words::{command_line, list};
use std::collections::BTreeMap;

/// The program that a suggested command runs.
#[derive(Clone, Default)]
pub(crate) struct Program {
    pub name: String,
    /// For each of its algorithms, the value that each parameter has unless it is given.
    defaults: BTreeMap<&'static str, BTreeMap<String, String>>,
}

impl Program {
    pub fn new(name: impl Into<String>, catalog: &Catalog) -> Self {
        Self { name: name.into(), defaults: catalog.defaults() }
    }
}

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

    /// Adds the parameters that are not at the `program`'s defaults.
    pub fn params(self, program: &Program, params: &BTreeMap<String, String>) -> Self {
        let defaults = program.defaults.get(self.0[0].as_str());
        let changed = params
            .iter()
            .filter(|&(key, value)| defaults.and_then(|all| all.get(key)) != Some(value));
        self.flag("--param", changed.map(|(key, value)| format!("{key}={value}")))
    }

    pub fn words(mut self, words: impl IntoIterator<Item = String>) -> Self {
        self.0.extend(words);
        self
    }

    pub fn line(&self, program: &Program, command: &str) -> String {
        command_line([&program.name, command].into_iter().chain(self.0.iter().map(String::as_str)))
    }
}
