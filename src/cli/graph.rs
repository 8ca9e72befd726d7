//! The flags that give a network its shape.

use super::output::spare;
use crate::error::{Error, spelling, suggest};
use crate::network::{Orientation, Scenario, Shape};
use crate::stored::edge_list;
use std::path::{Path, PathBuf};

#[derive(Clone, clap::Args)]
pub(super) struct Layout {
    /// Run on a graph: line, ring, star, tree, grid, torus, hypercube, complete, random:DEGREE[:SEED],
    /// all (each connected graph), edges such as 0-1,1-2, or a file with an edge on each line
    #[arg(long, value_name = "SPEC", value_parser = spec)]
    graph: Option<Spec>,
    /// On a two-way ring, let nodes disagree on which side is left and which is right
    #[arg(long)]
    unoriented: bool,
}

/// A shape, and the file that it was read from.
#[derive(Clone)]
struct Spec(Shape, Option<PathBuf>);

impl Layout {
    /// Refuses an output, given with its flag, that would take the place of the edge list.
    pub fn spare(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Error> {
        let file = self.graph.as_ref().and_then(|Spec(_, file)| file.as_deref());
        spare(file, "--graph reads", outputs)
    }

    pub fn apply<A>(&self, scenario: Scenario<A>) -> Scenario<A> {
        let orientation = if self.unoriented { Orientation::Any } else { Orientation::Shared };
        Scenario { shape: self.graph.clone().map(|spec| spec.0), orientation, ..scenario }
    }
}

/// A shape's name takes precedence over a file of that name; `./line` names the file.
fn spec(text: &str) -> Result<Spec, String> {
    let (name, path) = (spelling(text), Path::new(text));
    let is_inline =
        text.contains('-') && text.chars().all(|c| c.is_ascii_digit() || "-, ".contains(c));
    if let Some(shape) = Shape::named(&name) {
        Ok(Spec(shape, None))
    } else if path.exists() || text.contains(['/', '\\', '.']) && !name.starts_with("random:") {
        let graph = edge_list::read(path).map_err(|why| Error::from(why).to_string())?;
        Ok(Spec(Shape::Given(graph), Some(path.to_owned())))
    } else if is_inline {
        let graph = edge_list::parse(&text.replace(',', "\n")).map_err(|why| why.words("edge"))?;
        Ok(Spec(Shape::Given(graph), None))
    } else if name.starts_with("random") {
        Err("give the mean degree as a whole number, as in random:4, or with a seed, random:4:7"
            .into())
    } else {
        let names = Shape::NAMED.iter().map(|named| named.0).chain(["random:DEGREE"]);
        Err(format!(
            "it is neither a known shape nor an existing file; {}",
            suggest(&name, Vec::from_iter(names))
        ))
    }
}
