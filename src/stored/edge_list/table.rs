//! The lines of an edge list as rows of cells, with one separator for the whole file.

use crate::stored::{Ambiguity, Malformed};
use csv::{ReaderBuilder, StringRecord};

/// A file takes the first of these that all its lines have. Without any, spaces separate its cells.
const SEPARATORS: [char; 3] = ['\t', ';', ','];

/// The most bytes in a line.
const MAX_LINE: usize = 1 << 16;

pub(super) fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || SEPARATORS.contains(&c)
}

/// One line that is neither empty nor a comment.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn is_no_edge(self) -> Malformed {
        Malformed::NoEdge(self.number, self.text.trim().into())
    }

    pub fn is_ambiguous(self, why: Ambiguity) -> Malformed {
        Malformed::Ambiguous(self.number, self.text.trim().into(), why)
    }
}

pub(super) struct Table<'a> {
    pub separator: char,
    pub lines: Vec<Line<'a>>,
    /// The same lines as plain CSV.
    csv: String,
}

impl<'a> Table<'a> {
    pub fn of(text: &'a str) -> Result<Self, Malformed> {
        let end_of_line = if text.contains('\n') { '\n' } else { '\r' };
        let (mut lines, mut csv) = (Vec::new(), String::new());
        let (mut in_first, mut in_all) = (None, [true; 3]);
        for (number, text) in (1..).zip(text.split(end_of_line)) {
            let line = Line { number, text };
            if text.len() > MAX_LINE || text.trim_end().contains('\r') {
                return Err(line.is_no_edge());
            }
            csv.clear();
            let found = write_as_csv(line, ' ', &mut csv)?;
            if !csv.is_empty() {
                lines.push(line);
                in_first.get_or_insert(found);
                in_all = [0, 1, 2].map(|at| in_all[at] && found[at]);
            }
        }
        // Tabs may be mixed with spaces. A line that lacks the first one's comma is refused later.
        let [_, has_semicolon, has_comma] = in_first.ok_or(Malformed::Empty)?;
        let choices = in_all.into_iter().chain([false, has_semicolon, has_comma]);
        let chosen = choices.zip(SEPARATORS.into_iter().cycle()).find(|(is_found, _)| *is_found);
        let separator = chosen.map_or(' ', |(_, separator)| separator);
        csv.clear();
        for &line in &lines {
            let [_, has_semicolon, has_comma] = write_as_csv(line, separator, &mut csv)?;
            if separator == ' ' && (has_semicolon || has_comma) {
                return Err(line.is_no_edge());
            }
            csv.push('\n');
        }
        let table = Self { separator, lines, csv };
        // A stray quotation mark would make one row of several lines.
        let unclosed = table.rows().find(|(_, row)| row.as_slice().contains('\n'));
        unclosed.map_or(Ok(table), |(line, _)| Err(line.is_no_edge()))
    }

    pub fn rows(&self) -> impl Iterator<Item = (Line<'a>, StringRecord)> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.separator as u8).has_headers(false).flexible(true);
        let records = builder.from_reader(self.csv.as_bytes()).into_records();
        self.lines.iter().copied().zip(records.map(|record| record.expect("it is UTF-8 in memory")))
    }
}

/// Adds a line to `csv` without what CSV has no notion of: comments, NetworkX's attributes,
/// padding, and other ways to quote. Returns which of the [`SEPARATORS`] occur between two of its
/// words.
fn write_as_csv(line: Line, separator: char, csv: &mut String) -> Result<[bool; 3], Malformed> {
    let (mut found, mut rest, mut is_first) = ([false; 3], line.text, true);
    loop {
        let (gap, text) = rest.split_at(rest.find(|c| !is_gap(c)).unwrap_or(rest.len()));
        let separators = gap.matches(separator).filter(|_| separator != ' ');
        let is_in_cell = !is_first && separator != ' ' && !gap.contains(separator);
        csv.extend(separators);
        let word = match text.strip_prefix(['#', '%']) {
            Some(comment) if is_in_cell && comment.starts_with(|c| !is_gap(c)) => {
                return Err(line.is_ambiguous(Ambiguity::Comment));
            }
            None if text.starts_with("{}") || text.starts_with('{') && text.contains(':') => {
                return if is_first { Err(line.is_no_edge()) } else { Ok(found) };
            }
            None if !text.is_empty() => first_word(text).ok_or_else(|| line.is_no_edge())?,
            _ => return Ok(found),
        };
        if !is_first {
            found = [0, 1, 2].map(|at| found[at] || gap.contains(SEPARATORS[at]));
            csv.extend((separator == ' ').then_some(' '));
            csv.extend(is_in_cell.then_some(gap));
        }
        match word.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) {
            Some(name) => csv.extend(["\"", &name.replace('"', "\"\""), "\""]),
            None if word.starts_with('(') && !is_in_cell && word.contains(is_gap) => {
                csv.extend(["\"", &word.replace('"', "\"\""), "\""])
            }
            None => csv.push_str(word),
        }
        (rest, is_first) = (&text[word.len()..], false);
    }
}

/// The text up to its first gap. A word in quotes or in parentheses may hold gaps. Gives `None` for a
/// quotation mark that is not closed.
fn first_word(text: &str) -> Option<&str> {
    let is_end = |end: &usize| text[*end..].chars().next().is_none_or(is_gap);
    let closed_by = |closer: char| text[1..].find(closer).map(|at| at + 2).filter(is_end);
    let plain = text.find(is_gap).unwrap_or(text.len());
    let end = match text.chars().next()? {
        // Within double quotes two stand for one, so only every second mark can close them.
        '"' => text.match_indices('"').skip(1).step_by(2).map(|(at, _)| at + 1).find(is_end)?,
        '\'' => closed_by('\'').unwrap_or(plain),
        '(' => closed_by(')').unwrap_or(plain),
        _ => plain,
    };
    Some(&text[..end])
}
