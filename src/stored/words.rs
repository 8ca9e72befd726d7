//! Why a file cannot be read, in words.

use super::{Ambiguity, Content, FORMAT, Flaw, Malformed, Unreadable};
use crate::error::Error;
use crate::network::Defect;

impl Content {
    /// What it is called, and how to make one.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Trace => ("a trace", "save one with check --traces DIR"),
            Self::Certificate => ("a certificate", "save one with check --certificate FILE"),
            Self::Shard => ("a shard", "run that shard again, with --shard I/K --format json"),
            Self::EdgeList => ("an edge list", "give two nodes on each line"),
            Self::Identities => ("a list of identities", "give one on each line"),
            Self::Measurements => (
                "a result of simulate",
                "make one with `simulate ALGORITHM -n SIZES --format json`",
            ),
        }
    }
}

impl From<Unreadable> for Error {
    fn from(Unreadable(path, content, flaw): Unreadable) -> Self {
        let (name, (what, advice)) = (path.display(), content.words());
        Self::Input(match flaw {
            Flaw::Io(why) => format!("cannot read {name}: {why}; give the path of {what}"),
            Flaw::TooLarge => {
                format!("{name} is over the limit of 256 MB, so it is not {what}; {advice}")
            }
            Flaw::Encoding => format!(
                "{name} is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8"
            ),
            Flaw::Json(why) if why.is_eof() => {
                format!("{name} is cut short at line {}; {advice}", why.line())
            }
            Flaw::Json(why) => format!("{name} is not {what}: {why}; {advice}"),
            Flaw::Edges(why) => format!("{name}: {}", why.words("line")),
            Flaw::Format(0) => format!("{name} has format 0, which no release wrote; {advice}"),
            Flaw::Format(format) => format!(
                "{name} has format {format}, which is newer than format {FORMAT}; upgrade hustings"
            ),
        })
    }
}

impl Malformed {
    /// `unit` is what the list's numbers count, such as "line".
    pub(crate) fn words(&self, unit: &str) -> String {
        let quoted = |text: &str| match text.char_indices().nth(60) {
            Some((end, _)) => format!("{:?}...", &text[..end]),
            None => format!("{text:?}"),
        };
        match self {
            Self::Empty => "it has no edges; give two nodes on each line, such as 0 1".to_owned(),
            Self::NoEdge(at, text) => format!(
                "{unit} {at}, {}, is not an edge; give two nodes and an optional weight, or one \
                 cell for each column of the heading, with the same separator throughout",
                quoted(text)
            ),
            Self::Loop(at, node) => {
                format!("{unit} {at} joins node {} to itself; remove it", quoted(node))
            }
            Self::Disconnected(at, from, to) => format!(
                "the graph is not connected: no path leads from node {} to node {} of {unit} {at}; add an edge{}",
                quoted(from),
                quoted(to),
                if unit == "line" {
                    ", or if the first line is a heading, call its columns source and target"
                } else {
                    ""
                }
            ),
            Self::Ambiguous(at, text, why) => {
                let doubt = match why {
                    Ambiguity::Heading => {
                        "may be a heading or an edge. If it is a heading, replace it by from,to; if it is an edge, put that line above it"
                    }
                    Ambiguity::Counts => {
                        "may count the nodes and edges, or be an edge. If it counts them, remove it; if it is an edge, put the heading \"from to\" above it"
                    }
                    Ambiguity::Index => {
                        "may begin with the number of its row, or end with a weight. Put a heading above it, such as row,from,to or from,to,weight"
                    }
                    Ambiguity::Space => {
                        "has a space that may be part of a name, or come before another cell. Put such names in double quotes, and use one separator throughout"
                    }
                    Ambiguity::Comment => {
                        "has a # or % that may be part of a name, or begin a comment. Put the name in double quotes, or a space after the sign"
                    }
                    Ambiguity::ThirdNode => {
                        "ends in a number that other lines lack, and that may be a weight or a further neighbour. Give one edge on each line, all with a weight or all without"
                    }
                };
                format!("{unit} {at}, {}, {doubt}", quoted(text))
            }
            Self::Oversized(at) => format!("at {unit} {at} {}", Defect::Oversized),
        }
    }
}
