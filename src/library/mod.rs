//! The builders through which a test of the user's runs each engine. Each fills in an
//! [`Experiment`]; the setters that several have are in `options.rs`.

pub(crate) mod check;
pub(crate) mod estimate;
pub(crate) mod exact;
mod graph;
mod options;
pub(crate) mod simulate;
pub(crate) mod worst;

use crate::catalog::Algorithm;
use crate::error::Error;
use crate::experiment::{Experiment, Question, Results};
use crate::parse::sweep::axis;
use crate::protocol::MAX_SIZES;

impl<Q: Question> Experiment<Q> {
    fn of(algorithm: &Algorithm, sizes: impl IntoIterator<Item = u64>, question: Q) -> Self {
        Self { sizes: Some(listed(sizes)), ..Self::new(vec![algorithm.clone()], question) }
    }

    /// Reads an option that was given as `text`. If it is wrong, running the experiment says so.
    fn read<T>(
        &mut self,
        what: &str,
        text: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Option<T> {
        let wrong = |why| Error::Input(format!("cannot read the {what} {text:?}: {why}"));
        parse(text).map_err(|why| self.mistake.get_or_insert(wrong(why))).ok()
    }

    /// The same experiment at each value of a sweep, which is written as for `--sweep`.
    fn swept(&self, values: &str) -> Self {
        let mut swept = self.clone();
        swept.sweep = Vec::from_iter(swept.read("sweep", values, axis));
        swept
    }

    fn run(&self) -> Result<Results<Q::Answer>, Error> {
        self.admit()?.run(None)
    }
}

impl<A> Results<A> {
    /// Every answer in order, unless something went wrong with one.
    fn complete(self) -> Result<Vec<A>, Error> {
        self.error().map_or_else(|| self.partial(), Err)
    }

    /// The same, but an answer that a limit cut short will do.
    fn partial(self) -> Result<Vec<A>, Error> {
        match self.error() {
            Some(error) if !self.is_whole() => Err(error),
            _ => Ok(self.by_point().flat_map(|(_, answers)| answers).collect()),
        }
    }
}

/// It stops one past the limit, so that an endless range is refused and not collected.
fn listed(sizes: impl IntoIterator<Item = u64>) -> Vec<u64> {
    sizes.into_iter().take(MAX_SIZES + 1).collect()
}
