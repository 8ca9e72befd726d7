//! Identities, as a list or in a file.

use crate::error::Error;
use crate::numbers::{items, within};
use crate::protocol::Identity;
use crate::stored::{Content, read_text};
use std::path::{Path, PathBuf};

/// The identities by seat, and the file that they were read from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ids(pub Vec<Identity>, pub Option<PathBuf>);

fn identity(text: &str) -> Result<Identity, String> {
    within(0, Identity::MAX.into())(text).map(|identity| identity as Identity)
}

/// `3,7,1`, or the name of a file. A list takes precedence over a file of that name; `./3` names
/// the file.
pub(crate) fn ids(text: &str) -> Result<Ids, String> {
    let listed = items(text).and_then(|items| items.into_iter().map(identity).collect());
    let path = Path::new(text);
    let is_name = text.contains(['/', '\\']) || text.contains('.') && !text.contains(',');
    match listed {
        Err(_) if path.exists() || is_name => {
            let text =
                read_text(path, Content::Identities).map_err(|why| Error::from(why).to_string())?;
            Ok(Ids(in_file(&text)?, Some(path.to_owned())))
        }
        listed => listed.map(|ids| Ids(ids, None)),
    }
}

/// One row or one column of numbers, or a JSON list, perhaps under a heading. `#` starts a comment.
fn in_file(text: &str) -> Result<Vec<Identity>, String> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let separates = |c: char| c.is_whitespace() || ",;\"[]".contains(c);
    let rows = (1..).zip(lines).map(|(number, line)| {
        (number, line, Vec::from_iter(line.split(separates).filter(|cell| !cell.is_empty())))
    });
    let rows = rows.filter(|(.., cells)| !cells.is_empty());
    let rows = Vec::from_iter(
        rows.skip_while(|(_, line, _)| !line.contains(|c: char| c.is_ascii_digit())),
    );
    let is_json = text.trim_start().strip_prefix('[').is_some_and(|rest| !rest.contains('['));
    if rows.is_empty() {
        return Err("the file has no identities; give one on each line, or all on one".to_owned());
    } else if let Some((number, ..)) =
        rows.iter().find(|(.., cells)| cells.len() > 1 && rows.len() > 1 && !is_json)
    {
        return Err(format!(
            "the file has several lines, and line {number} has several columns; give one identity on each line, or all on one"
        ));
    }
    let has_gap = |line: &str| {
        line.trim_end_matches(separates)
            .split([',', ';'])
            .skip(1)
            .any(|cell| cell.trim().is_empty())
    };
    if let Some((number, ..)) = rows.iter().find(|(_, line, _)| has_gap(line)) {
        return Err(format!(
            "line {number} of the file has an empty cell; fill it in, or remove it"
        ));
    }
    let cells =
        rows.iter().flat_map(|(number, _, cells)| cells.iter().map(move |cell| (number, cell)));
    cells
        .map(|(number, cell)| {
            identity(cell).map_err(|why| format!("in line {number} of the file, {why}"))
        })
        .collect()
}
