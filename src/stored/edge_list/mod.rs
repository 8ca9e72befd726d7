//! Edge lists, as people, spreadsheets, pandas and NetworkX write them.
//!
//! A wrong graph would give a verdict on another network. So a file that can mean two graphs is
//! refused, with the line that leaves it open.

mod table;
#[cfg(test)]
mod tests;

use super::{Ambiguity, Content, Flaw, Malformed, Unreadable};
use crate::network::{Defect, MAX_EDGES};
use crate::protocol::{Graph, MAX_NODES};
use csv::StringRecord;
use indexmap::IndexMap;
use std::collections::HashMap;
use std::path::Path;
use table::{Line, Table, is_gap};

/// The names that a heading may give the columns of the two nodes, as [`plain`] spells them.
const HEADINGS: [[&str; 2]; 6] = [
    ["source", "target"],
    ["source", "destination"],
    ["from", "to"],
    ["src", "dst"],
    ["node1", "node2"],
    ["start", "end"],
];

/// The separators that may come between two nodes, with the longest first.
const ARROWS: [&str; 4] = ["<->", "->", "--", "-"];

pub(crate) fn read(path: &Path) -> Result<Graph, Unreadable> {
    let graph = super::document::decode(path).and_then(|text| parse(&text).map_err(Flaw::Edges));
    graph.map_err(|flaw| Unreadable(path.to_owned(), Content::EdgeList, flaw))
}

/// Nodes that are all whole numbers take their seats in rising order, and others as they appear.
pub(crate) fn parse(text: &str) -> Result<Graph, Malformed> {
    let table = Table::of(text)?;
    let (line, first) = table.rows().next().ok_or(Malformed::Empty)?;
    if let Some(layout) = heading(&table, &first)? {
        return graph(&table, layout);
    }
    let graph_of_all = graph(&table, Layout::Bare { skip_rows: 0, skip_cells: 0 });
    match other_reading(&table, &first) {
        Some((other, why)) if graph_of_all.as_ref() != Ok(&other) => Err(line.is_ambiguous(why)),
        _ => graph_of_all.and_then(|graph| vet_weights(&table).map(|()| graph)),
    }
}

/// Where a table has its nodes.
#[derive(Clone, Copy)]
enum Layout {
    /// In two `columns`, under a heading of this `width`.
    Headed { columns: [usize; 2], width: usize },
    /// In the first two cells that are left, and only a weight may follow.
    Bare { skip_rows: usize, skip_cells: usize },
}

/// A column's name without its case, spaces and underscores.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// With a decimal point or a decimal comma.
fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}

/// Pandas and NumPy may write 3 as `3.0`.
fn whole_number(cell: &str) -> Option<i64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
    let real = || cell.parse().ok().filter(|number| cell.contains('.') && is_whole(number));
    cell.parse().ok().or_else(|| real().map(|number| number as i64))
}

/// The cells of a row that say something, with a lone one such as `0-1` or `(0, 1)` taken apart.
fn filled(row: &StringRecord) -> Vec<&str> {
    let cells =
        Vec::from_iter(row.iter().filter(|cell| !cell.is_empty() && !ARROWS.contains(cell)));
    let [cell] = cells[..] else { return cells };
    let halves = match cell.strip_prefix('(').and_then(|pair| pair.strip_suffix(')')) {
        Some(pair) => pair.split_once(',').filter(|(_, b)| !b.contains(',')),
        None => ARROWS
            .iter()
            .find_map(|&arrow| cell.split_once(arrow))
            .filter(|(_, b)| !b.contains('-')),
    };
    halves.map_or(cells, |(a, b)| [a, b].map(|name| name.trim().trim_matches(['"', '\''])).into())
}

impl Layout {
    fn skipped_rows(self) -> usize {
        if let Self::Bare { skip_rows, .. } = self { skip_rows } else { 1 }
    }

    /// The names of a row's two nodes.
    fn ends<'a>(self, line: Line, row: &'a StringRecord) -> Result<[&'a str; 2], Malformed> {
        let ends = match self {
            Self::Headed { columns, width } => {
                let fits = row.len() >= width && row.iter().skip(width).all(str::is_empty);
                fits.then(|| columns.map(|at| &row[at]))
            }
            Self::Bare { skip_cells, .. } => match filled(row).get(skip_cells..) {
                Some(&[a, b]) => Some([a, b]),
                Some(&[a, b, weight]) if is_number(weight) => Some([a, b]),
                _ => None,
            },
        };
        let ends = ends.filter(|names| !names.contains(&"")).ok_or_else(|| line.is_no_edge())?;
        let is_two_numbers = |name: &&str| name.contains(' ') && name.split(' ').all(is_number);
        if ends.iter().any(is_two_numbers) && !line.text.contains('"') {
            return Err(line.is_ambiguous(Ambiguity::Space));
        }
        Ok(ends)
    }

    /// Whether some node after the first row has a name that passes a `test`.
    fn has_node(self, table: &Table, test: impl Fn(&str) -> bool) -> bool {
        let mut rows = table.rows().skip(1);
        rows.any(|(line, row)| self.ends(line, &row).is_ok_and(|ends| ends.into_iter().any(&test)))
    }
}

/// The layout under the `first` row, if that is a heading beyond doubt.
fn heading(table: &Table, first: &StringRecord) -> Result<Option<Layout>, Malformed> {
    let names = Vec::from_iter(first.iter().map(plain));
    let column = |wanted: &str| names.iter().position(|name| name == wanted);
    let under = |a: usize, b: usize| {
        let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Layout::Headed { columns: [a.min(b), a.max(b)], width: width.max(a.max(b) + 1) }
    };
    if let Some((a, b)) = HEADINGS.iter().find_map(|[a, b]| column(a).zip(column(b))) {
        let layout = under(a, b);
        let is_numbered = |name: &str| plain(name).strip_prefix("node").is_some_and(is_number);
        let is_an_edge =
            Layout::Bare { skip_rows: 0, skip_cells: 0 }.ends(table.lines[0], first).is_ok();
        return if is_an_edge && names[a] == "node1" && layout.has_node(table, is_numbered) {
            Ok(None)
        } else if is_an_edge
            && layout.has_node(table, |name| name == &first[a] || name == &first[b])
        {
            Err(table.lines[0].is_ambiguous(Ambiguity::Heading))
        } else {
            Ok(Some(layout))
        };
    }
    // Pandas numbers its columns unless it is given their names, and leaves its index column
    // unnamed.
    let named = Vec::from_iter((0..first.len()).filter(|&at| !first[at].is_empty()));
    let (&[a, b] | &[a, b, _]) = &named[..] else { return Ok(None) };
    let (layout, has_weights) = (under(a, b), named.len() == 3);
    let is_heading = if has_pandas_heading(table, first) {
        let has_index = table.rows().nth(1).is_some_and(|(_, row)| a == 1 && !row[0].is_empty());
        has_index || !layout.has_node(table, is_number)
    } else {
        let is_words = !is_number(&first[a]) && !is_number(&first[b]);
        let fits = !has_weights || names[named[2]] == "weight";
        is_words && fits && !layout.has_node(table, |name| !is_number(name))
    };
    // Rows that do not fit the heading, such as `a -- b`, have shown nothing.
    Ok((is_heading && layout.has_node(table, |_| true)).then_some(layout))
}

/// Whether the file's very first line is `0,1` or `0,1,2`.
fn has_pandas_heading(table: &Table, first: &StringRecord) -> bool {
    let is_numbered = matches!(filled(first)[..], ["0", "1"] | ["0", "1", "2"]);
    let line = table.lines[0];
    is_numbered && table.separator != ' ' && line.number == 1 && !line.text.contains([' ', '{'])
}

/// The graph of a table without a heading, if it is taken as some programs would have meant it.
fn other_reading(table: &Table, first: &StringRecord) -> Option<(Graph, Ambiguity)> {
    let read = |skip_rows, skip_cells| graph(table, Layout::Bare { skip_rows, skip_cells }).ok();
    let below = || read(1, 0);
    let pandas = has_pandas_heading(table, first).then(below).flatten();
    let counts = || {
        let [nodes, edges] = [first.get(0)?, first.get(1)?].map(str::parse::<usize>);
        let fits = first.len() == 2 && edges == Ok(table.lines.len() - 1);
        fits.then(below)?.filter(|graph| nodes == Ok(graph.n()))
    };
    let index = || {
        let is_indexed = |(at, (_, row)): (usize, (Line, StringRecord))| {
            row.len() == 3 && row[0].parse() == Ok(at) && row[2].parse::<i64>().is_ok()
        };
        (table.separator != ' ' && table.rows().enumerate().all(is_indexed)).then(|| read(0, 1))?
    };
    (pandas.map(|graph| (graph, Ambiguity::Heading)))
        .or_else(|| Some((counts()?, Ambiguity::Counts)))
        .or_else(|| Some((index()?, Ambiguity::Index)))
}

/// Refuses a table without a heading in which a weight may be something else, or the reverse.
fn vet_weights(table: &Table) -> Result<(), Malformed> {
    let (mut weights, mut has_bare_edge, mut third_node) = (HashMap::new(), false, None);
    let mut hides_weights = table.separator != ' ';
    for (line, row) in table.rows() {
        let cells = filled(&row);
        // In `a b,5` the separator may come only before a weight, or be a decimal comma.
        hides_weights &=
            cells[0].contains(is_gap) && is_number(cells[1]) && !line.text.contains('"');
        has_bare_edge |= cells.len() == 2;
        let [a, b, weight] = cells[..] else { continue };
        third_node = third_node.or(weight.parse::<i64>().is_ok().then_some(line));
        // `hub Node 1` and `hub Node 2` are more likely two edges than one with two weights.
        if table.separator == ' ' && !is_number(b) {
            let earlier = weights.insert([a, b].map(str::to_owned), weight.to_owned());
            if earlier.is_some_and(|earlier| earlier != weight) {
                return Err(line.is_ambiguous(Ambiguity::Space));
            }
        }
    }
    match third_node.filter(|_| has_bare_edge) {
        Some(line) => Err(line.is_ambiguous(Ambiguity::ThirdNode)),
        None if hides_weights => Err(table.lines[0].is_ambiguous(Ambiguity::Space)),
        None => Ok(()),
    }
}

fn graph(table: &Table, layout: Layout) -> Result<Graph, Malformed> {
    // Each node, by its number or else its name, with the first line that names it.
    let (mut nodes, mut edges) = (IndexMap::<Result<i64, String>, usize>::new(), Vec::new());
    let name = |node: &Result<i64, String>| {
        node.clone().map_or_else(|name| name, |number| number.to_string())
    };
    for (line, row) in table.rows().skip(layout.skipped_rows()) {
        let ends = layout.ends(line, &row)?;
        let [a, b] = ends.map(|name| {
            let entry = nodes.entry(whole_number(name).ok_or_else(|| name.to_owned()));
            let place = entry.index();
            entry.or_insert(line.number);
            place as u32
        });
        if a == b {
            return Err(Malformed::Loop(line.number, ends[0].to_owned()));
        } else if nodes.len() as u64 > MAX_NODES || edges.len() as u64 == MAX_EDGES {
            return Err(Malformed::Oversized(line.number));
        }
        edges.push((a, b));
    }
    if edges.is_empty() {
        return Err(Malformed::Empty);
    }
    if nodes.keys().all(Result::is_ok) {
        let numbers = Vec::from_iter(nodes.keys().cloned());
        nodes.sort_unstable_keys();
        let seat = |place: u32| nodes.get_index_of(&numbers[place as usize]).unwrap_or(0) as u32;
        edges.iter_mut().for_each(|(a, b)| (*a, *b) = (seat(*a), seat(*b)));
    }
    Graph::vetted(&edges).map_err(|defect| {
        let Defect::Disconnected(seat) = defect else { unreachable!("each line has been vetted") };
        let [from, to] = [0, seat as usize].map(|seat| name(&nodes.keys()[seat]));
        Malformed::Disconnected(nodes[seat as usize], from, to)
    })
}
