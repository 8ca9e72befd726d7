//! LaTeX for a paper to `\input`. It needs no package, and any engine compiles it.

use crate::report::document::{Block, Column, Document, Table};
use anstream::adapter::strip_str;

/// A longer table is cut into several, since a `tabular` cannot run over the end of a page.
const MAX_ROWS: usize = 40;
/// After so many characters without a space, a line may end at a comma.
const MAX_UNBROKEN: usize = 20;

/// Without `graphicx` there is no `\resizebox`, and a wide table runs into the margin.
const OPENING: &str = r"\begingroup
\providecommand{\resizebox}[3]{#3}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\raggedright";

/// Ends a heading, after which no page may end.
const KEEP_WITH_NEXT: &str = r"\par\nopagebreak";

/// The letters outside ASCII that LaTeX's default fonts have.
const LETTERS: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
                       ĆćČčĚěĞğŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž–—";

fn symbol(c: char) -> Option<&'static str> {
    Some(match c {
        '<' => "<",
        '>' => ">",
        '±' => r"\pm",
        '×' => r"\times",
        '·' | '⋅' => r"\cdot",
        '−' => "-",
        '≈' => r"\approx",
        '≤' => r"\leq",
        '≥' => r"\geq",
        '√' => r"\surd",
        '²' => "{}^2",
        '³' => "{}^3",
        '⁴' => "{}^4",
        '¾' => r"\frac34",
        '…' => r"\ldots",
        '→' => r"\rightarrow",
        '↔' => r"\leftrightarrow",
        '⌊' => r"\lfloor",
        '⌋' => r"\rfloor",
        '⌈' => r"\lceil",
        '⌉' => r"\rceil",
        'β' => r"\beta",
        'θ' => r"\theta",
        'Θ' => r"\Theta",
        'Ω' => r"\Omega",
        _ => return None,
    })
}

/// A character that no default font has is shown by its number, as in `[U+4E2D]`.
fn escape(text: &str) -> String {
    let (mut escaped, mut unbroken) = (String::new(), 0);
    for c in text.chars() {
        unbroken = if c == ' ' { 0 } else { unbroken + 1 };
        escaped += &match (c, symbol(c)) {
            (_, Some(symbol)) => format!("${symbol}$"),
            ('%' | '&' | '#', _) => format!(r"\{c}"),
            // Only the typewriter font has all of ASCII in every encoding.
            ('\\' | '{' | '}' | '$' | '_' | '^' | '~' | '|' | '"' | '`', _) => {
                format!(r"\texttt{{\char{}}}", u32::from(c))
            }
            // After `\\` these would be its argument.
            ('[' | '*', _) => format!("{{{c}}}"),
            // Two of these would make a dash or a quotation mark.
            ('-' | '\'', _) if escaped.ends_with(c) => format!(r"\kern0pt{c}"),
            // A long list, such as a ring's identities, may run over several lines.
            (',', _) if unbroken > MAX_UNBROKEN => {
                unbroken = 0;
                r",\allowbreak{}".to_owned()
            }
            (' '..='~', _) => c.to_string(),
            _ if LETTERS.contains(c) => c.to_string(),
            _ => format!("{{[}}U+{:04X}]", u32::from(c)),
        };
    }
    escaped
}

fn inline(text: &str) -> String {
    super::inline(text, escape, [r"\textbf{", "}"])
}

fn tabulars(table: &Table) -> Vec<String> {
    let side = |column: &Column| if column.is_numeric { 'r' } else { 'l' };
    let heading = |column: &Column| match Vec::from_iter(column.heading.trim().lines().map(inline))
    {
        lines if lines.len() > 1 => {
            format!(r"\shortstack[{}]{{\strut {}}}", side(column), lines.join(r"\\"))
        }
        line => line.concat(),
    };
    let row = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let sides: String = table.columns.iter().map(side).collect();
    let headings = row(table.columns.iter().map(heading).collect());
    let tabular = |rows: &[Vec<String>]| {
        let cells = |cells: &Vec<String>| row(cells.iter().map(|cell| inline(cell)).collect());
        format!(
            "\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
             \\begin{{tabular}}{{{sides}}}\n\\hline\n{headings}\\hline\n{}\\hline\n\\end{{tabular}}}}",
            String::from_iter(rows.iter().map(cells))
        )
    };
    table.typeset_rows().chunks(MAX_ROWS).map(tabular).collect()
}

/// Lines in a typewriter font. `verbatim` would not break long ones, and a user's text could end it.
fn typewritten(text: &str) -> String {
    let line = |line: &str| format!("\\hangindent4em\\mbox{{}}{}\\par\n", escape(line));
    let lines: String = strip_str(text).to_string().lines().map(line).collect();
    format!("{{\\ttfamily\\footnotesize\\medskip\\parskip0pt\\frenchspacing\\obeyspaces\n{lines}}}")
}

pub(in crate::report) fn render(document: &Document) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let mut parts = vec![format!(
        "% Made by hustings {version}. With \\usepackage{{graphicx}}, wide tables shrink to fit.\n{OPENING}"
    )];
    let bold = |text: &str| format!(r"\textbf{{{}}}", inline(text));
    parts.extend(document.verdict().iter().map(|(_, words)| bold(words)));
    for block in document.blocks() {
        match block {
            Block::Gap | Block::Figure { .. } | Block::Extra { .. } => {}
            Block::Heading { title, scope } if !scope.is_empty() => {
                parts.push(format!("\\medskip{}: {}{KEEP_WITH_NEXT}", bold(title), inline(scope)))
            }
            Block::Heading { title, .. } | Block::Subheading(title) => {
                parts.push(format!("\\medskip{}{KEEP_WITH_NEXT}", bold(title)))
            }
            Block::Scope(words) | Block::Paragraph(words) => parts.push(inline(words)),
            Block::Notes(notes) => parts.extend(notes.lines().map(inline)),
            Block::Table { caption, table, .. } => {
                parts.extend((!caption.is_empty()).then(|| inline(caption) + KEEP_WITH_NEXT));
                parts.extend(tabulars(table));
            }
            Block::Verbatim(words) => parts.push(typewritten(words)),
            Block::Run { shows, words, .. } => parts.extend([inline(shows), typewritten(words)]),
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n\n\\endgroup\n"
}
