//! Numbers, formulas and colours in a document's text.

use super::Outcome;
pub(crate) use crate::words::{count, counted};
use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

impl Outcome {
    pub(super) fn style(self) -> Style {
        match self {
            Self::Held => AnsiColor::Green.on_default(),
            Self::Inconclusive => AnsiColor::Yellow.on_default(),
            Self::Failed => AnsiColor::Red.on_default().bold(),
        }
    }
}

/// Text in the colour of an outcome.
pub(crate) fn tinted(outcome: Outcome, text: &str) -> String {
    format!("{0}{text}{0:#}", outcome.style())
}

pub(crate) fn bold(text: &str) -> String {
    let style = Style::new().bold();
    format!("{style}{text}{style:#}")
}

/// "2..5,8".
pub(crate) fn sizes(sizes: &[u64]) -> String {
    let stretch = |sizes: &[u64]| match sizes {
        [first, .., last] => format!("{first}..{last}"),
        _ => sizes[0].to_string(),
    };
    sizes.chunk_by(|a, b| a + 1 == *b).map(stretch).collect::<Vec<_>>().join(",")
}

/// A formula such as `n^2 - sqrt n`, as `n² − √n`.
pub(crate) fn typeset(formula: &str) -> String {
    let squared = format!("{formula} ").replace("^2 ", "² ");
    squared.trim_end().replace("sqrt ", "√").replace(" - ", " − ")
}

/// A number with at least `digits` significant digits.
pub(crate) fn figure(number: f64, digits: i32) -> String {
    let size = number.abs();
    if number == 0.0 || !number.is_finite() {
        return if number.is_infinite() { "infinite".to_owned() } else { size.to_string() };
    } else if !(1e-4..1e15).contains(&size) {
        return format!("{number:.*e}", digits as usize - 1);
    }
    let plain =
        format!("{size:.*}", (digits - 1 - libm::log10(size).floor() as i32).max(0) as usize);
    let (whole, rest) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
    let whole = count(whole.parse::<u64>().expect("it is below 1e15"));
    format!("{}{whole}{rest}", if number < 0.0 { "-" } else { "" })
}

/// A [`figure`], unless the number is a whole [`count`].
pub(crate) fn short(number: f64, digits: i32) -> String {
    let whole = number.fract() == 0.0 && (0.0..1e15).contains(&number);
    if whole { count(number as u64) } else { figure(number, digits) }
}

pub(super) fn percent(share: f64) -> String {
    format!("{}%", short(100.0 * share, 3))
}

/// The longest start of `text` that fits in so many columns, and the rest.
fn split_at_column(text: &str, columns: usize) -> (&str, &str) {
    let mut used = 0;
    let past = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(1);
        used > columns
    });
    text.split_at(past.map_or(text.len(), |(at, _)| at))
}

/// Text in at most so many columns, with an ellipsis if it had more.
pub(crate) fn shortened(text: &str, columns: usize) -> String {
    match text.width() <= columns {
        true => text.to_owned(),
        false => format!("{}…", split_at_column(text, columns - 1).0),
    }
}

/// Text in lines of at most so many columns, broken between words where it can be.
pub(crate) fn lines_within(mut text: &str, columns: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = split_at_column(text, columns);
        let is_whole = rest.is_empty() || rest.starts_with(' ');
        let end = line.rfind(' ').filter(|&at| at > 0 && !is_whole).unwrap_or(line.len());
        lines.push(&text[..end]);
        text = text[end..].trim_start();
    }
    lines
}
