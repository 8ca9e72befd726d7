//! Text for a terminal, with ANSI styles, which are stripped where they are not wanted.

use crate::report::document::{Block, Column, Document, Table};
use crate::report::text::bold;
use comfy_table::{CellAlignment, presets};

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
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(heading)).add_rows(rows);
    for (shown, column) in table.column_iter_mut().zip(columns) {
        shown.set_padding((0, 2));
        if column.is_numeric {
            shown.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
