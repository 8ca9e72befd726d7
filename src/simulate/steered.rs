//! Runs one [`Course`] after another, and tells of each only what a search needs.

use super::course::{Course, MAX_PICKS, Pick};
use super::failure::Failure;
use super::runner::{Runner, Sampler};
use super::setting::Setting;
use crate::network::{Cause, Whereabouts};

/// What the run of a course came to.
#[derive(Clone)]
pub(crate) struct Outcome {
    /// Time, messages, and then the model's own.
    pub costs: Vec<u128>,
    /// Whether it broke a property or was cut off.
    pub is_troubled: bool,
    /// The draws that it made, in order.
    pub picks: Vec<Pick>,
    pub has_all_picks: bool,
    /// Its steps, up to the first that broke a property.
    pub steps: u64,
    /// See [`Measurement::work`](super::Measurement::work).
    pub work: u64,
}

/// The simulator of a message-passing algorithm, for a job that has a course.
pub(crate) struct Steered<'a>(Runner<'a>, &'a Setting);

impl<'a> Steered<'a> {
    pub fn new(setting: &'a Setting, sampler: &Sampler) -> Self {
        Self(Runner::new(setting, sampler), setting)
    }

    /// The `course` is lent to the simulator, and comes back unchanged.
    pub fn run(&mut self, course: &mut Course) -> Result<Outcome, Failure> {
        std::mem::swap(&mut self.0.steering().course, course);
        // A job's first trial also tests the model's purity, which is too slow for every course.
        let trial = self.0.run(2, None);
        let steering = self.0.steering();
        std::mem::swap(&mut steering.course, course);
        let trial = trial.map_err(|failure| match failure {
            Failure::Misbehaves { algorithm, step, what, .. } => {
                Cause::Misbehaves(algorithm, step, Whereabouts::Size(self.1.job.scenario.n), what)
                    .into()
            }
            other => other,
        })?;
        Ok(Outcome {
            is_troubled: trial.broken != 0 || trial.ending.is_cut(),
            costs: [trial.time.into(), trial.messages].into_iter().chain(trial.costs).collect(),
            has_all_picks: steering.picks.len() < MAX_PICKS,
            picks: steering.picks.clone(),
            steps: trial.focus,
            work: trial.work,
        })
    }
}
