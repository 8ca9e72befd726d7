//! What a command has to say, apart from how it is printed.
//!
//! A command builds one [`Document`], and each format has a renderer that reads nothing else. Text
//! in a document may be [tinted](super::text::tinted) or [bold](super::text::bold). Everything else
//! in it is plain text, which each renderer escapes.

use super::figure::Plot;
use super::verdict::{Case, Finding, Outcome};
use crate::stored::json::Value;
use crate::trace::Trace;

/// The results of one command, for every format but JSON.
#[derive(Default)]
pub(crate) struct Document {
    pub title: &'static str,
    /// What the command found, of which the [verdict](Self::verdict) is made.
    pub findings: Vec<Finding>,
    /// What the command tested. The worst case sets the exit code.
    pub cases: Vec<Case>,
    pub body: Blocks,
    /// The measurements that the body rests on. They come last on a page, but first in a terminal,
    /// where the end is what stays in view.
    pub evidence: Blocks,
    /// An object for each row of CSV. Nested fields become columns such as `time_mean`, and an
    /// interval becomes `_low` and `_high`.
    pub records: Vec<Value>,
    /// The header of a CSV file that has no rows: the columns that every job has.
    pub usual_columns: &'static str,
}

impl Document {
    pub fn new(title: &'static str) -> Self {
        Self { title, usual_columns: "algorithm", ..Self::default() }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::worst(&self.cases)
    }

    /// The body and the evidence, in the order of a page.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.body.0.iter().chain(&self.evidence.0)
    }

    /// What the cases of a suite cover: the scope that is printed under its heading, or under none.
    pub fn scope_of(&self, suite: &str) -> Vec<&str> {
        let (mut scopes, mut applies) = (Vec::new(), true);
        for block in self.blocks() {
            if let Block::Heading { title, .. } = block {
                applies = title == suite;
            }
            if let Block::Heading { scope, .. } | Block::Scope(scope) = block {
                scopes.extend((applies && !scope.is_empty()).then_some(scope.trim_end()));
            }
        }
        scopes
    }
}

pub(crate) enum Block {
    /// A blank line in a terminal, unless nothing comes before or after it.
    Gap,
    /// The name of what follows, such as an algorithm, and what its results cover.
    Heading {
        title: String,
        scope: String,
    },
    Subheading(String),
    /// A paragraph on what the results cover.
    Scope(String),
    /// Prose, whose line breaks are for a terminal alone.
    Paragraph(String),
    /// A remark on each line.
    Notes(String),
    /// Lines that are aligned with spaces.
    Verbatim(String),
    /// A page shows a folded table only when its caption is clicked.
    Table {
        caption: String,
        table: Table,
        is_folded: bool,
    },
    /// A run in `words`, which a page also draws, under a sentence on what it `shows`.
    Run {
        trace: Box<Trace>,
        shows: String,
        words: String,
    },
    /// Plots, which only a page and `--plots` show.
    Figure {
        plots: Vec<Plot>,
        caption: String,
    },
    /// What only a page has room for, folded away under a summary.
    Extra {
        summary: String,
        blocks: Blocks,
    },
}

/// Blocks in their order. Each method adds the [`Block`] of its name, unless it would be empty.
#[derive(Default)]
pub(crate) struct Blocks(pub Vec<Block>);

impl Blocks {
    fn add(&mut self, block: Block) -> &mut Self {
        self.0.push(block);
        self
    }

    fn add_text(&mut self, block: fn(String) -> Block, text: &str) -> &mut Self {
        if text.is_empty() { self } else { self.add(block(text.trim_end().to_owned())) }
    }

    fn add_table(&mut self, caption: &str, table: Table, is_folded: bool) -> &mut Self {
        let caption = caption.to_owned();
        if table.rows.is_empty() {
            self
        } else {
            self.add(Block::Table { caption, table, is_folded })
        }
    }

    pub fn gap(&mut self) -> &mut Self {
        self.add(Block::Gap)
    }

    pub fn heading(&mut self, title: &str, scope: &str) -> &mut Self {
        self.gap().add(Block::Heading { title: title.to_owned(), scope: scope.to_owned() })
    }

    pub fn subheading(&mut self, title: &str) -> &mut Self {
        self.gap().add_text(Block::Subheading, title)
    }

    pub fn scope(&mut self, text: &str) -> &mut Self {
        self.add_text(Block::Scope, text)
    }

    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.add_text(Block::Paragraph, text)
    }

    pub fn notes(&mut self, lines: &str) -> &mut Self {
        self.add_text(Block::Notes, lines)
    }

    pub fn verbatim(&mut self, lines: &str) -> &mut Self {
        self.add_text(Block::Verbatim, lines)
    }

    pub fn table(&mut self, caption: &str, table: Table) -> &mut Self {
        self.add_table(caption, table, false)
    }

    pub fn folded_table(&mut self, caption: &str, table: Table) -> &mut Self {
        self.add_table(caption, table, true)
    }

    pub fn run(&mut self, trace: &Trace, shows: String, words: &str) -> &mut Self {
        let (trace, words) = (Box::new(trace.clone()), words.trim_end().to_owned());
        self.add(Block::Run { trace, shows, words })
    }

    pub fn figure(&mut self, plots: Vec<Plot>, caption: &str) -> &mut Self {
        let caption = caption.to_owned();
        if plots.is_empty() { self } else { self.add(Block::Figure { plots, caption }) }
    }

    pub fn extra(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) -> &mut Self {
        let mut blocks = Self::default();
        fill(&mut blocks);
        self.add(Block::Extra { summary: summary.to_owned(), blocks })
    }
}

/// Empty cells at the start of a row stand for the cells above them.
#[derive(Clone)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    /// Each has a cell for every column.
    pub rows: Vec<Vec<String>>,
    /// Whether the cells after the first have formulas, such as `2 n^2 - sqrt n`.
    pub has_formulas: bool,
}

#[derive(Clone)]
pub(crate) struct Column {
    /// It may have several lines.
    pub heading: String,
    pub is_numeric: bool,
}

impl Table {
    /// A heading that starts with `>` is for a column of numbers, which is set flush right.
    pub fn new(
        headings: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let column = |heading: &str| Column {
            heading: heading.trim_start_matches('>').to_owned(),
            is_numeric: heading.starts_with('>'),
        };
        let columns = Vec::from_iter(headings.into_iter().map(|heading| column(heading.as_ref())));
        let mut rows = Vec::from_iter(rows);
        rows.iter_mut().for_each(|row| row.resize(columns.len(), String::new()));
        Self { columns, rows, has_formulas: false }
    }

    pub fn with_formulas(self) -> Self {
        Self { has_formulas: true, ..self }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[at].is_empty()) {
                self.columns.remove(at);
                self.rows.iter_mut().for_each(|row| _ = row.remove(at));
            }
        }
        self
    }

    /// The rows, with their formulas [typeset](super::text::typeset).
    pub fn typeset_rows(&self) -> Vec<Vec<String>> {
        let mut rows = self.rows.clone();
        let formulas = rows.iter_mut().filter(|_| self.has_formulas).flat_map(|row| &mut row[1..]);
        formulas.for_each(|cell| *cell = super::text::typeset(cell));
        rows
    }
}
