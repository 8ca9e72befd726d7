//! Growth rates from a user's own code.

use crate::catalog::{Algorithm, Catalog};
use crate::error::Error;
use crate::estimate::{Class, Estimate, Expectation};
use crate::experiment::{Experiment, Fitting};
use crate::network::Scenario;
use crate::report::{Estimates, Outcome, Program, Report};
use crate::simulate::SimulationJob;
use anstream::adapter::strip_str;
use std::fmt;

/// An estimate that is being set up. [`Algorithm::estimate`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is measured until `run` or `assert` is called"]
pub struct Estimation(pub(super) Experiment<Fitting>);

impl Algorithm {
    /// Measures how time and messages grow with n.
    ///
    /// ```
    /// use hustings::{Algorithm, Growth, models::ChangRoberts};
    ///
    /// let estimation = Algorithm::of::<ChangRoberts>().estimate().effort(0.05);
    /// let estimate = estimation.assert("messages = n log n");
    /// assert_eq!(estimate.time.map(|fit| (fit.growth, fit.coefficient)), Some((Growth::Linear, 2.0)));
    /// ```
    pub fn estimate(&self) -> Estimation {
        Estimation(Experiment::new(vec![self.clone()], Fitting::new(SimulationJob::new(0))))
    }
}

impl Estimation {
    pub(super) fn job(&mut self) -> &mut SimulationJob {
        &mut self.0.question.job
    }

    pub(super) fn scenario(&mut self) -> &mut Scenario<f64> {
        &mut self.job().scenario
    }

    /// Sets the sizes, of which there must be at least four. By default they are powers of two, up
    /// to where the runs become slow.
    pub fn sizes(mut self, sizes: impl IntoIterator<Item = u64>) -> Self {
        self.0.sizes = Some(super::listed(sizes));
        self
    }

    /// Multiplies the default amount of work, which takes a few seconds in a release build.
    pub fn effort(mut self, factor: f64) -> Self {
        self.0.question.effort = factor;
        self
    }

    /// Fits the most expensive runs that [`Algorithm::worst`] finds, in place of the means.
    pub fn worst(mut self) -> Self {
        self.0.question.worst = true;
        self
    }

    /// Also tries this class, written as for `--class`: `"sqrt(n) log(n)^1.5"`, or `"log log n"`.
    pub fn class(mut self, class: &str) -> Self {
        let class = self.0.read("class", class, str::parse::<Class>);
        self.0.question.classes.extend(class);
        self
    }

    /// Measures and fits. If runs violate a property or are cut off, the classes are left
    /// undecided.
    pub fn run(&self) -> Result<Estimate, Error> {
        Ok(self.0.run()?.complete()?.remove(0))
    }

    /// Measures and fits, for a test. The `expectation` is written as for `--expect`:
    /// `"messages = n log n"`, or `"time = O(n)"`.
    ///
    /// # Panics
    ///
    /// On an error, or if the class is undecided or is not the expected one. The message shows the
    /// measurements.
    #[track_caller]
    pub fn assert(&self, expectation: &str) -> Estimate {
        let mut estimation = self.clone();
        let expectations =
            Vec::from_iter(estimation.0.read("expectation", expectation, str::parse));
        estimation.0.question.expectations.clone_from(&expectations);
        let estimate = match estimation.run() {
            Ok(estimate) => estimate,
            Err(error) => panic!("{error}"),
        };
        let report = report(&estimate, expectations);
        assert!(report.document().outcome() == Outcome::Held, "\n{}", strip_str(&report.text()));
        estimate
    }
}

fn report(estimate: &Estimate, expectations: Vec<Expectation>) -> Estimates {
    Estimates {
        estimates: vec![estimate.clone()],
        expectations,
        program: Program::new("hustings", &Catalog::new()),
    }
}

/// As the command line prints it.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        strip_str(&report(self, Vec::new()).text()).fmt(f)
    }
}
