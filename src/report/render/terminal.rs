//! Text for a terminal, with ANSI styles, which are stripped where they are not wanted.

use crate::report::document::{Block, Column, Document, Table};
use crate::report::text::bold;
use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

/// The verdict is not repeated in words, as the tables and notes give it in colour.
pub(in crate::report) fn render(document: &Document) -> String {
    let (mut text, mut gap) = (String::new(), false);
    for block in document.evidence.0.iter().chain([&Block::Gap]).chain(&document.body.0) {
        let lines = match block {
            Block::Gap => {
                gap = !text.is_empty();
                continue;
            }
            Block::Figure { .. } | Block::Extra { .. } => continue,
            Block::Heading { title, scope } if !scope.is_empty() => {
                format!("{}: {scope}", bold(title))
            }
            Block::Heading { title, .. } | Block::Subheading(title) => bold(title),
            Block::Table { caption, table, .. } if caption.is_empty() => aligned(table),
            Block::Table { caption, table, .. } => format!("{caption}\n{}", aligned(table)),
            Block::Scope(words)
            | Block::Paragraph(words)
            | Block::Notes(words)
            | Block::Verbatim(words)
            | Block::Run { words, .. } => words.clone(),
        };
        text += &format!("{}{lines}\n", if std::mem::take(&mut gap) { "\n" } else { "" });
    }
    text
}

pub(in crate::report) fn aligned(Table { columns, rows, .. }: &Table) -> String {
    let heading = |column: &Column| {
        let line = |line: &str| if line.is_empty() { String::new() } else { bold(line) };
        Vec::from_iter(column.heading.lines().map(line)).join("\n")
    };
    let headings = Vec::from_iter(columns.iter().map(heading));
    let rows = Vec::from_iter([&headings].into_iter().chain(rows));
    let width = |text: &str| strip_str(text).map(UnicodeWidthStr::width).sum::<usize>();
    let cells = |column: usize| rows.iter().filter_map(move |row| row.get(column));
    let widest =
        |column| cells(column).flat_map(|cell| cell.lines()).map(width).fold(1, usize::max);
    let widths = Vec::from_iter((0..columns.len()).map(widest));
    let mut lines = Vec::new();
    for row in &rows {
        for nth in 0..row.iter().map(|cell| cell.lines().count()).fold(1, usize::max) {
            let mut line = String::new();
            for ((cell, column), &room) in row.iter().zip(columns).zip(&widths) {
                let text = cell.lines().nth(nth).unwrap_or_default();
                let gap = " ".repeat(room - width(text));
                line.extend(if column.is_numeric {
                    [&gap, text, "  "]
                } else {
                    [text, &gap, "  "]
                });
            }
            lines.push(line.trim_end().to_owned());
        }
    }
    lines.join("\n")
}
