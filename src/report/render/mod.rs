//! A [`Document`](super::Document) in each format that is printed. [`super::html`] has the page.

#[cfg(feature = "cli")]
pub(super) mod csv;
#[cfg(feature = "cli")]
pub(super) mod junit;
#[cfg(feature = "cli")]
pub(super) mod latex;
#[cfg(feature = "cli")]
pub(super) mod markdown;
pub(super) mod terminal;

use anstream::adapter::WinconBytes;
use anstyle::{Effects, Style};

/// The stretches of a document's text that have one style each.
pub(super) fn spans(text: &str) -> Vec<(Style, String)> {
    WinconBytes::new().extract_next(text.as_bytes()).collect()
}

/// Text on one line, for a format without colours: `escape`d, with `bold` around what is bold.
fn inline(text: &str, escape: fn(&str) -> String, bold: [&str; 2]) -> String {
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    let span = |(style, text): (Style, String)| match style.get_effects().contains(Effects::BOLD) {
        true => format!("{}{}{}", bold[0], escape(&text), bold[1]),
        false => escape(&text),
    };
    spans(&words).into_iter().map(span).collect()
}

/// A character as XML can hold it: it has no way to write most control characters.
pub(super) fn for_xml(c: char) -> char {
    let is_banned = c.is_control() && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}');
    if is_banned { char::REPLACEMENT_CHARACTER } else { c }
}
