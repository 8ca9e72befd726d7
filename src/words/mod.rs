//! Numbers, lists and commands as messages and reports spell them.

mod command;

pub(crate) use command::command_line;

/// "3,7,1".
pub(crate) fn list(items: &[u32]) -> String {
    items.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

/// A whole number, with commas between its thousands.
pub(crate) fn count(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A count with its noun, as in "1 state" and "1,200 states".
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}
