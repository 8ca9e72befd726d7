//! Markdown with GitHub's tables, for a pull request or a CI job's summary.

use crate::report::document::{Block, Document, Table};
use anstream::adapter::strip_str;

fn escape(text: &str) -> String {
    let is_markup = |c| r"\`*_[]<>&|#~$".contains(c);
    text.chars().flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c])).collect()
}

fn inline(text: &str) -> String {
    super::inline(text, escape, ["**", "**"])
}

/// Text that starts a line, where `-`, `+` or `1.` would open a list.
fn line(text: &str) -> String {
    let mut text = inline(text);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.starts_with(['-', '+', '.', ')']) {
        text.insert(text.len() - rest.len(), '\\');
    }
    text
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let headings = table.columns.iter().map(|column| inline(&column.heading));
    let rules = table.columns.iter().map(|column| if column.is_numeric { "--:" } else { "---" });
    let mut lines = vec![row(headings.collect()), row(rules.map(str::to_owned).collect())];
    for cells in table.typeset_rows() {
        lines.push(row(cells.iter().map(|cell| inline(cell)).collect()));
    }
    lines.join("\n")
}

/// The fence is longer than any run of backticks in the text, so that the text cannot close it.
fn fenced(text: &str) -> String {
    let text = strip_str(text).to_string();
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

pub(in crate::report) fn render(document: &Document) -> String {
    let verdict =
        document.verdict().into_iter().map(|(_, words)| format!("**{}**", inline(&words)));
    let mut parts = Vec::from_iter(verdict);
    for block in document.blocks() {
        match block {
            Block::Gap | Block::Figure { .. } | Block::Extra { .. } => {}
            Block::Heading { title, scope } => {
                parts.extend([format!("### {}", inline(title)), line(scope)])
            }
            Block::Subheading(title) => parts.push(format!("#### {}", inline(title))),
            Block::Scope(words) | Block::Paragraph(words) => parts.push(line(words)),
            Block::Notes(notes) => {
                let items = notes.lines().map(|note| format!("- {}", line(note)));
                parts.push(Vec::from_iter(items).join("\n"));
            }
            Block::Table { caption, table: shown, .. } => {
                parts.extend([line(caption), table(shown)])
            }
            Block::Verbatim(words) => parts.push(fenced(words)),
            Block::Run { shows, words, .. } => parts.extend([line(shows), fenced(words)]),
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}
