//! The builders through which a test of the user's runs each engine.

pub(crate) mod check;
pub(crate) mod estimate;
pub(crate) mod exact;
mod graph;
pub(crate) mod simulate;

use crate::catalog::Algorithm;
use crate::error::Error;
use crate::sweep::{Point, grid};

/// The points of a sweep that is written as for `--sweep`.
fn points(values: &str) -> Result<Vec<Point>, Error> {
    let wrong = |why| Error::Input(format!("cannot read the sweep {values:?}: {why}"));
    grid(&[crate::cli::sweep::axis(values).map_err(wrong)?])
}

impl Algorithm {
    fn at(self, point: &Point) -> Self {
        self.with_params(&point.params().collect())
    }
}
