//! Worst cases from a user's own code.

use crate::catalog::{Algorithm, Catalog};
use crate::error::Error;
use crate::experiment::{Experiment, Maximising};
use crate::network::{Delay, Scenario};
use crate::report::{Program, Report, WorstRuns};
use crate::simulate::SimulationJob;
use crate::worst::WorstRun;
use anstream::adapter::strip_str;
use std::fmt;
use std::path::PathBuf;

/// A search for a worst case that is being set up. [`Algorithm::worst`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is searched until `run` is called"]
pub struct Worst(pub(super) Experiment<Maximising>);

impl Algorithm {
    /// Searches the arrangements, random choices, timeouts and delays of `n` nodes for the most
    /// expensive run.
    ///
    /// ```
    /// use hustings::{Algorithm, models::ChangRoberts};
    ///
    /// let worst = Algorithm::of::<ChangRoberts>().worst(100).effort(0.01).run()?;
    /// assert_eq!(worst.value, 5150);
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn worst(&self, n: u64) -> Worst {
        Worst(Experiment::of(self, [n], Maximising::new(SimulationJob::new(0))))
    }
}

impl Worst {
    pub(super) fn job(&mut self) -> &mut SimulationJob {
        &mut self.0.question.job
    }

    pub(super) fn scenario(&mut self) -> &mut Scenario<f64> {
        &mut self.job().scenario
    }

    /// The cost to maximise: `messages`, which is the default, `time`, or one of the model's own.
    pub fn cost(mut self, name: &str) -> Self {
        self.0.question.cost = name.to_owned();
        self
    }

    /// Also varies how long each message takes, within a [`Delay::Uniform`].
    pub fn delay(mut self, delay: Delay) -> Self {
        self.scenario().links.delay = Some(delay);
        self
    }

    /// Multiplies the default amount of work, which takes a few seconds in a release build.
    pub fn effort(mut self, factor: f64) -> Self {
        self.0.question.effort = factor;
        self
    }

    /// Saves the run as a trace in this folder.
    pub fn traces(mut self, folder: impl Into<PathBuf>) -> Self {
        (self.0.folder, self.0.question.saves_run) = (Some(folder.into()), true);
        self
    }

    /// Runs the search. It is an error if a limit stops it.
    pub fn run(&self) -> Result<WorstRun, Error> {
        let tasks = self.0.admit()?;
        tasks.prepare_folders()?;
        Ok(tasks.run(None)?.complete()?.remove(0))
    }
}

/// As the command line prints it.
impl fmt::Display for WorstRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        strip_str(
            &WorstRuns {
                found: vec![self.clone()],
                program: Program::new("hustings", &Catalog::new()),
            }
            .text(),
        )
        .fmt(f)
    }
}
