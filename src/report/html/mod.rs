//! A [`Document`] as one HTML page that needs no other file, and its plots as SVG files.

mod axis;
mod plot;

use super::diagram::{Captions, Layout};
use super::document::{Block, Document, Table};
use super::figure::Plot;
use super::markup::{dark_style, file_text};
use super::render::spans;
use super::text::counted;
use super::{Outcome, trace};
use crate::trace::Trace;
use anstream::adapter::strip_str;
use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

/// The most steps that are drawn of one run, times its nodes.
const MAX_DRAWN: u64 = 20_000;
/// A page with so many headings lists them at its top.
const MIN_CONTENTS: usize = 4;
/// On a phone, each row of a table with more characters across is laid out as a card.
const MAX_COLUMNS: usize = 44;

fn class_of(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Held => "held",
        Outcome::Inconclusive => "inconclusive",
        Outcome::Failed => "failed",
    }
}

fn styled(text: &str) -> Markup {
    let outcomes = [Outcome::Held, Outcome::Inconclusive, Outcome::Failed];
    html! {
        @for (style, text) in spans(text) {
            @let tint = outcomes.into_iter().find(|outcome| outcome.style() == style);
            @if style.is_plain() { (text) } @else { span class=(tint.map_or("bold", class_of)) { (text) } }
        }
    }
}

fn table(table: &Table) -> Markup {
    let (columns, mut rows) = (&table.columns, table.typeset_rows());
    let width = |at: usize| {
        let cells = rows.iter().map(|row| strip_str(&row[at]).to_string().width());
        cells.chain(columns[at].heading.lines().map(str::width)).max().unwrap_or(0) + 2
    };
    let is_wide = (0..columns.len()).map(width).sum::<usize>() > MAX_COLUMNS;
    // A card stands alone, so it shows the cells that its row leaves to the row above.
    let mut repeated = vec![0; rows.len()];
    for at in (1..rows.len()).filter(|_| is_wide) {
        repeated[at] = rows[at].iter().take_while(|cell| cell.is_empty()).count();
        let above = rows[at - 1][..repeated[at]].to_vec();
        rows[at].splice(..repeated[at], above);
    }
    html! {
        div.wide { table.cards[is_wide] {
            thead { tr { @for column in columns { th.number[column.is_numeric] { (column.heading.trim()) } } } }
            tbody { @for (row, repeated) in rows.iter().zip(repeated) {
                tr { @for (at, (cell, column)) in row.iter().zip(columns).enumerate() {
                    td.number[column.is_numeric].repeated[at < repeated]
                        data-name=(column.heading.trim().replace('\n', " ")) {
                        @if at < repeated && !cell.is_empty() { span { (styled(cell)) } } @else { (styled(cell)) }
                    }
                } }
            } }
        } }
    }
}

/// A run's diagram beside the `words` that list its steps.
fn run(run: &Trace, shows: &str, words: &str) -> Markup {
    let (title, steps) = (trace::subject(run), run.run.steps.len() as u64);
    let diagram = |layout| {
        let captions = Captions { title: &title, verdict: "", stem: run.stem, layout };
        PreEscaped(run.run.diagram(&run.network, &captions))
    };
    html! {
        p.bold { (shows) }
        @if steps * run.network.n <= MAX_DRAWN {
            div.run {
                div.wide.phone { (diagram(Layout::Narrow)) }
                pre { (styled(words)) }
                div.wide.laptop { (diagram(Layout::Wide)) }
            }
        } @else {
            p { "The run is too long for this page; " code { "replay --svg" } " draws it." }
            details { summary { (counted(steps, "step")) } pre { (styled(words)) } }
        }
    }
}

/// Plots side by side if the screen is wide, with a link that saves them as a file.
fn figure(plots: &[Plot], caption: &str) -> Markup {
    let address = plot::file(plots).replace('%', "%25").replace('#', "%23");
    html! {
        figure { div.panels { @for panel in plots { (plot::panel(panel, plots)) } } figcaption {
            (styled(caption)) " "
            a download={ (file_stem(&plots[0].title)) ".svg" } href={ "data:image/svg+xml;charset=utf-8," (address) } { "Save as SVG" }
        } }
    }
}

/// A heading has the `id` that the contents link to.
fn block(shown: &Block, id: Option<usize>) -> Markup {
    let id = id.map(|id| format!("part-{id}"));
    html! {
        @match shown {
            Block::Gap => {}
            Block::Heading { title, scope } => { h2 id=[id] { (title) } @if !scope.is_empty() { p.scope { (scope) } } }
            Block::Subheading(title) => h3 id=[id] { (title) },
            Block::Scope(words) | Block::Paragraph(words) => p { (styled(words)) },
            Block::Notes(lines) | Block::Verbatim(lines) => pre { (styled(lines)) },
            Block::Table { caption, table: shown, is_folded: false } => {
                @if !caption.is_empty() { p { (styled(caption)) } }
                (table(shown))
            }
            Block::Table { caption, table: shown, is_folded: true } => details {
                summary { @if caption.is_empty() { "The measurements" } @else { (styled(caption)) } }
                (table(shown))
            },
            Block::Run { trace, shows, words } => (run(trace, shows, words)),
            Block::Figure { plots, caption } => (figure(plots, caption)),
            Block::Extra { summary, blocks } => details {
                summary { (summary) }
                @for inner in &blocks.0 { (block(inner, None)) }
            },
        }
    }
}

fn contents(document: &Document) -> Markup {
    let headings = document.blocks().enumerate().filter_map(|(id, block)| match block {
        Block::Heading { title, .. } => Some((id, title, false)),
        Block::Subheading(title) => Some((id, title, true)),
        _ => None,
    });
    let headings = Vec::from_iter(headings);
    html! {
        @if headings.len() >= MIN_CONTENTS {
            nav aria-label="Contents" { ul { @for (id, title, is_minor) in headings {
                li.minor[is_minor] { a href={ "#part-" (id) } { (title) } }
            } } }
        }
    }
}

/// The page as a file's text. It opens with the verdict, and names the `command` that made it.
pub(crate) fn page(document: &Document, command: &str) -> String {
    file_text(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (document.title) }
                style { (PreEscaped(include_str!("page.css"))) }
                (dark_style())
            }
            body {
                h1 { (document.title) }
                header { @for (outcome, words) in document.verdict() {
                    p class={ "verdict " (class_of(outcome)) } { (words) } "\n"
                } }
                "\n" (contents(document))
                @for (id, shown) in document.blocks().enumerate() { (block(shown, Some(id))) "\n" }
                footer { "Made by hustings " (env!("CARGO_PKG_VERSION")) " with " code { (command) } "." }
            }
        }
    })
}

/// A title in letters, digits and hyphens, which every file system takes.
fn file_stem(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = Vec::from_iter(words).join("-").to_ascii_lowercase();
    // A title that lists many parameters ends with its quantity.
    stem[stem.len().saturating_sub(100)..].trim_start_matches('-').to_owned()
}

/// The title and the SVG of each plot and diagram in a block.
fn drawings(block: &Block) -> Vec<(String, String)> {
    match block {
        Block::Figure { plots, .. } => {
            Vec::from_iter(plots.chunks(1).map(|one| (one[0].title.clone(), plot::file(one))))
        }
        Block::Run { trace: run, shows, .. } => {
            let title = trace::subject(run);
            let captions =
                Captions { title: &title, verdict: shows, stem: run.stem, layout: Layout::File };
            let name = format!("{} n{} {}", run.algorithm, run.network.n, run.property);
            vec![(name, run.run.diagram(&run.network, &captions))]
        }
        Block::Extra { blocks, .. } => blocks.0.iter().flat_map(drawings).collect(),
        _ => Vec::new(),
    }
}

/// The name and the text of an SVG file for each plot and diagram.
pub(crate) fn svg_files(document: &Document) -> Vec<(String, String)> {
    let mut uses = IndexMap::<String, u32>::new();
    let named = |(title, svg): (String, String)| {
        let stem = file_stem(&title);
        match *uses.entry(stem.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => (format!("{stem}.svg"), svg),
            nth => (format!("{stem}_{nth}.svg"), svg),
        }
    };
    document.blocks().flat_map(drawings).map(named).collect()
}
