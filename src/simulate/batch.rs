//! The trials of one shard.

use super::failure::Failure;
use super::gate::Gate;
use super::leadership::Leadership;
use super::tally::Tally;
use super::trial::{ONE, Trial};
use crate::compact::map_of;
use crate::network::Unit;
use crate::protocol::Mask;
use crate::protocol::NO_PANIC;
use crate::protocol::members;
use crate::stored::{is_default, simulate as stored};
use crate::work::Shard;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The trials of one shard of a job, as raw tallies that can be joined with those of the others.
/// Shard files hold it field for field, so a new field needs a default.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Batch {
    pub algorithm: String,
    pub params: BTreeMap<String, String>,
    pub job: stored::SimulationSettings,
    pub shard: Shard,
    /// The names of the properties, which the tally knows by number.
    pub(super) claims: Vec<String>,
    /// Which of those are liveness properties, and which are deadlines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) liveness: Mask,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) deadlines: Mask,
    /// What its measurement is expected to be. A stored shard has no gates, as `merge` is given them.
    #[serde(skip)]
    pub(super) gates: Vec<Gate>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) unit: Unit,
    /// Whether time is in lock steps and messages are beeps.
    pub(super) beeping: bool,
    pub(super) tally: Tally,
    /// Each trial with its number, if the job keeps them.
    #[serde(skip)]
    pub(super) kept: Vec<(u64, Trial)>,
    /// What stopped it before its last trial. It holds all those up to some number.
    #[serde(skip)]
    pub stop: Option<Failure>,
}

/// One simulated run. [`Simulation::samples`](crate::Simulation::samples) gives them all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// Its number, from 1.
    pub trial: u64,
    /// Whether a limit cut it off, so that its costs are lower bounds.
    pub unfinished: bool,
    /// Its time, unless it stalled.
    pub time: Option<f64>,
    /// The messages or beeps that it sent.
    pub messages: u128,
    /// The model's own costs, by name.
    pub costs: BTreeMap<String, u128>,
    /// How many nodes led as it stopped.
    pub leaders: u64,
    /// The properties that it violated.
    pub violated: Vec<String>,
    /// For a long run, by name: its `failovers`, their mean `failover` if it had any, how many were
    /// `censored`, its `leaderless_share` and its `leader_changes`.
    pub leadership: BTreeMap<&'static str, f64>,
}

impl Batch {
    /// The name of the property with a number. `no-panic` may follow the last.
    pub(super) fn property(&self, number: usize) -> Option<&str> {
        self.claims.iter().map(String::as_str).chain([NO_PANIC]).nth(number)
    }

    /// The runs that were kept.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let (ticks, real) = (self.job.ticks(), |parts: i128| parts as f64 / ONE as f64);
        let leadership = move |led: &Leadership| {
            let figures = [
                ("failovers", Some(led.failovers.count as f64)),
                ("failover", led.mean_failover(ticks).map(real)),
                ("censored", Some(f64::from(led.is_censored))),
                ("leaderless_share", Some(real(led.leaderless_share()))),
                ("leader_changes", Some(led.changes as f64)),
            ];
            map_of(figures.into_iter().filter_map(|(name, value)| Some((name, value?))))
        };
        let names = || self.tally.costs.iter().map(|cost| cost.0.clone());
        self.kept.iter().map(move |(number, trial)| Run {
            trial: *number,
            unfinished: trial.is_cut(),
            time: (!trial.is_stalled()).then(|| trial.time as f64 / ticks as f64),
            messages: trial.messages,
            costs: map_of(names().zip(trial.costs.iter().copied())),
            leaders: trial.leaders,
            violated: members(trial.broken)
                .map(|at| self.property(at).unwrap_or_default().to_owned())
                .collect(),
            leadership: trial.leadership.as_deref().map(leadership).unwrap_or_default(),
        })
    }
}
