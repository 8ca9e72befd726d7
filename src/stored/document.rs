//! JSON documents, read as any system may have saved them.

use crate::files::{Draft, Unwritable};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

/// The version of every JSON document that is written. All earlier ones are read too.
pub(crate) const FORMAT: u64 = 3;

pub(crate) const MAX_BYTES: u64 = 256 << 20;

/// A command's results in JSON.
#[derive(Deserialize, Serialize)]
pub(crate) struct Document<R> {
    pub format: u64,
    pub command: String,
    /// The release that wrote it.
    pub version: String,
    /// That of the results, which only a shard has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checksum: Option<String>,
    /// The program's fingerprint, which only a shard has, from format 2 on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    /// Why the command ended before all its results were in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    pub results: R,
    /// Further fields, which are never read back.
    #[serde(flatten, skip_deserializing, skip_serializing_if = "super::json::Value::is_null")]
    pub appendix: super::json::Value,
}

/// What a file should hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Content {
    Trace,
    Certificate,
    Shard,
    Measurements,
    EdgeList,
    Identities,
}

/// A file that does not hold what it should.
#[derive(Debug)]
pub(crate) struct Unreadable(pub PathBuf, pub Content, pub Flaw);

/// What is wrong with an edge list. Lines count from 1.
#[derive(Debug, PartialEq)]
pub(crate) enum Malformed {
    Empty,
    /// The line, which is given, is not two nodes and perhaps a weight or attributes.
    NoEdge(usize, String),
    Loop(usize, String),
    /// No path leads from the first node to the second, which this line is the first to name.
    Disconnected(usize, String, String),
    Oversized(usize),
    /// The line, which is given, can be read in two ways that give two graphs.
    Ambiguous(usize, String, Ambiguity),
}

/// What else a line of an edge list may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ambiguity {
    /// The first line may name the columns, or be an edge.
    Heading,
    /// It may count the nodes and the edges.
    Counts,
    /// The first column may number the rows.
    Index,
    /// A space may be part of a name, or separate two cells.
    Space,
    /// A `#` or `%` may be part of a name, or begin a comment.
    Comment,
    /// A third number, which other lines lack, may be a weight or one more neighbour.
    ThirdNode,
}

#[derive(Debug)]
pub(crate) enum Flaw {
    Io(std::io::Error),
    TooLarge,
    Encoding,
    Json(serde_json::Error),
    Format(u64),
    Edges(Malformed),
}

/// A document as text: indented, unless only the compact form is small enough to [`read`].
pub(crate) fn text(document: &impl Serialize) -> String {
    text_within(document, MAX_BYTES)
}

fn text_within(document: &impl Serialize, bytes: u64) -> String {
    let indented = serde_json::to_string_pretty(document).expect("it has text keys") + "\n";
    match indented.len() as u64 <= bytes {
        true => indented,
        false => serde_json::to_string(document).expect("it has text keys") + "\n",
    }
}

/// Saves a document, unless it is too large to [`read`] again.
pub(crate) fn write(path: &Path, document: &impl Serialize) -> Result<(), Unwritable> {
    write_within(path, document, MAX_BYTES)
}

fn write_within(path: &Path, document: &impl Serialize, bytes: u64) -> Result<(), Unwritable> {
    match text_within(document, bytes) {
        text if text.len() as u64 <= bytes => Draft::new(path)?.finish(&text),
        _ => {
            let why = "it would be over the limit of 256 MB, and could not be read again";
            Err(Unwritable(path.to_owned(), std::io::Error::new(ErrorKind::FileTooLarge, why)))
        }
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path, content: Content) -> Result<T, Unreadable> {
    parse(path).map_err(|flaw| Unreadable(path.to_owned(), content, flaw))
}

/// Reads part of a document, by way of its text, so that each reader is compiled only once.
pub(crate) fn read_value<T: DeserializeOwned>(value: &serde_json::Value) -> Result<T, String> {
    serde_json::from_str(&value.to_string()).map_err(|why| {
        let place = format!(" at line {} column {}", why.line(), why.column());
        why.to_string().trim_end_matches(&place).to_owned()
    })
}

pub(super) fn decode(path: &Path) -> Result<String, Flaw> {
    let (file, mut bytes) = (std::fs::File::open(path).map_err(Flaw::Io)?, Vec::new());
    // A pipe has no size until it has been read.
    if file.metadata().map_err(Flaw::Io)?.len() > MAX_BYTES
        || file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Flaw::Io)? as u64 > MAX_BYTES
    {
        return Err(Flaw::TooLarge);
    }
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        String::from_utf16(&Vec::from_iter(pairs.iter().copied().map(unit))).ok()
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).map(str::to_owned).ok(),
    };
    text.filter(|text| !text.contains('\0')).ok_or(Flaw::Encoding)
}

/// Reads a file of plain text.
pub(crate) fn read_text(path: &Path, content: Content) -> Result<String, Unreadable> {
    decode(path).map_err(|flaw| Unreadable(path.to_owned(), content, flaw))
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T, Flaw> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let text = decode(path)?;
    // Only a reading that skips nothing sees that a file ends in the middle of a number.
    let flaw =
        |why| Flaw::Json(serde_json::from_str::<serde_json::Value>(&text).err().unwrap_or(why));
    match serde_json::from_str(&text).map_err(flaw)? {
        Header { format: 1..=FORMAT } => serde_json::from_str(&text).map_err(Flaw::Json),
        Header { format } => Err(Flaw::Format(format)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_saved_that_is_too_large_to_read() {
        let folder = tempfile::tempdir().unwrap();
        let saved = |bytes: u64| {
            let path = folder.path().join(bytes.to_string());
            let written = write_within(&path, &[1, 2], bytes).is_ok();
            assert_eq!(written, path.exists());
            std::fs::read_to_string(path).ok()
        };
        assert_eq!(saved(13).unwrap(), "[\n  1,\n  2\n]\n");
        assert_eq!(saved(12).unwrap(), "[1,2]\n");
        assert_eq!(saved(5), None);
    }
}
