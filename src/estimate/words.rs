//! Why there is no estimate, and what is expected of one, in words.

use super::{Class, Expectation, Failure, MIN_SIZES, Quantity};
use crate::error::{Error, suggest};
use std::fmt;

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Input(match failure {
            Failure::Simulation(failure) => return failure.into(),
            Failure::Effort(effort) => {
                format!("--effort {effort:?} is out of range; give a factor from 0.001 to 10000")
            }
            Failure::Untried(class) => format!(
                "{class} is not among the growth classes that are tried; choose from {}, or add it \
                 with --class '{class}'",
                Vec::from_iter(Class::all(&[]).into_iter().map(String::from)).join(", ")
            ),
            Failure::NoSuchCost(cost, known) => {
                format!(
                    "there is no cost {cost:?}; {}",
                    suggest(&cost, known.iter().map(String::as_str))
                )
            }
            Failure::FixedIdentities => {
                "--ids and --start-states fix one size, but a growth rate needs several; leave them out".to_owned()
            }
            Failure::FixedGraph => {
                "a growth rate needs a graph for each size; give a shape, such as --graph grid"
                    .to_owned()
            }
            Failure::FewSizesGiven(count) => format!(
                "too few sizes to fit: {count} given, but a fit needs at least {MIN_SIZES}; \
                 leave out -n, or give more, such as -n 10,30,100,300,1000,3000"
            ),
            Failure::FewSizesPossible => {
                "too few sizes to fit lie between --initiators and the limit on n; use fewer initiators"
                    .to_owned()
            }
        })
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.is_bound {
            true => write!(f, "{}=O({})", self.quantity(), self.class),
            false => write!(f, "{}={}", self.quantity(), self.class),
        }
    }
}

/// As in `bits` and `sd(time)`.
impl fmt::Display for Quantity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_deviation { write!(f, "sd({})", self.cost) } else { f.write_str(self.cost) }
    }
}
