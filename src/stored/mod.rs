//! The stored formats, apart from the engines' results.

#[cfg(feature = "cli")]
mod build;
#[cfg(feature = "cli")]
mod checksum;
mod document;
pub(crate) mod edge_list;
pub(crate) mod json;
pub(crate) mod scenario;
pub(crate) mod search;
pub(crate) mod simulate;
mod words;

#[cfg(feature = "cli")]
pub(crate) use build::{build, hold_program};
#[cfg(feature = "cli")]
pub(crate) use checksum::{canonical, checksum};
pub(crate) use document::{
    Ambiguity, Content, FORMAT, Flaw, MAX_BYTES, Malformed, Unreadable, read, write,
};
#[cfg(feature = "cli")]
pub(crate) use document::{Document, read_text, read_value, text};

/// Whether a field is left out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
