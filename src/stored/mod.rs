//! The stored formats, apart from the engines' results.

mod build;
mod checksum;
mod document;
pub(crate) mod edge_list;
pub(crate) mod json;
pub(crate) mod scenario;
pub(crate) mod search;
pub(crate) mod simulate;
mod words;

pub(crate) use build::{build, hold_program};
pub(crate) use checksum::{canonical, checksum};
pub(crate) use document::{
    Ambiguity, Content, Document, FORMAT, Flaw, MAX_BYTES, Malformed, Unreadable, read, read_text,
    read_value, text, write,
};

/// Whether a field is left out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
