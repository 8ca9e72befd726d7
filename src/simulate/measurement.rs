//! What a tally comes to.

use super::batch::Batch;
use super::gate::GateVerdict;
use super::sample::{Mass, Sample};
use super::summary::{Difference, Failover, Frequency, Summary, interval};
use super::trial::ONE;
use crate::compact::map_of;
use crate::network::Delay;
use crate::network::Unit;
use crate::protocol::{Fault, Identity, Mask, Verdict};
use crate::stored::is_default;
use crate::stored::simulate::{self as stored, Options, Trials};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The results of the trials of one algorithm at one size, and the settings needed to repeat them.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The algorithm's name.
    pub algorithm: String,
    /// The number of nodes.
    pub n: u64,
    /// The number of runs.
    pub trials: u64,
    /// The seed.
    pub seed: u64,
    /// The number of runs that a limit on steps or messages cut off. They count with their costs
    /// until then, so unless this is 0 the costs are lower bounds.
    pub unfinished: u64,
    /// The number of runs in which nothing more could happen, although some live node had not
    /// finished.
    pub stalled: u64,
    /// The number of runs that violated a property.
    pub violations: u64,
    /// The time until every live node had finished, in [pips](crate::Election::pips) or steps of
    /// beeping. Runs that stalled are left out, so this is `None` if all did. In runs of a given
    /// duration it is the time until a leader first served, and `None` if none ever did.
    pub time: Option<Summary>,
    /// The messages or beeps that all nodes together sent, over all runs.
    pub messages: Summary,
    /// The runs that stopped with more than one leader.
    pub two_leaders: Frequency,
    /// The runs that came to their end without a leader.
    pub no_leader: Frequency,
    /// The runs that violated a property.
    pub any_violation: Frequency,
    /// Each property that some run violated.
    pub violated: Vec<Violation>,
    /// The number of the first run that sent the most messages. Older results do not have it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub most_messages_trial: Option<u64>,
    /// The number of the first run that was cut off.
    pub(crate) first_unfinished: Option<u64>,
    pub(crate) params: BTreeMap<String, String>,
    /// Whether time is in lock steps and messages are beeps.
    pub(crate) beeping: bool,
    /// That of its times, unless those are lock steps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) unit: Unit,
    pub(crate) delay: Delay,
    pub(crate) ids: Option<Vec<Identity>>,
    pub(crate) initiators: Option<u64>,
    pub(crate) faults: BTreeMap<Fault, f64>,
    pub(crate) max_steps: u64,
    /// The number of the one trial that was asked for.
    pub(crate) trial: Option<u64>,
    /// The effort that all runs took, counted and not timed. A unit is about one handler call.
    pub(crate) work: u64,
    #[serde(flatten)]
    pub(crate) options: Options,
    /// The model's own costs, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub costs: BTreeMap<String, Summary>,
    /// Failovers and availability, if the runs had a given [duration](crate::Simulation::duration).
    #[serde(flatten)]
    pub long_runs: Option<LongRuns>,
    /// The runs that had two leaders at any time. It is present only if they outnumber the runs
    /// that stopped with two.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ever_two_leaders: Option<Frequency>,
    /// The runs that ended with timers still set, as every node had finished. Only a run of a given
    /// [duration](crate::Simulation::duration) shows what those would do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timers_set: u64,
    /// The properties that no run tested.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untested: Vec<String>,
    /// Those of them that are liveness properties, and those that are deadlines.
    #[serde(skip)]
    pub(crate) untested_liveness: Vec<String>,
    #[serde(skip)]
    pub(crate) untested_deadlines: Vec<String>,
    /// The scripted inputs that no node could be given in any run, and those that nodes listed then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) inputs_never_given: Vec<String>,
    #[serde(skip)]
    pub(crate) inputs_listed: Vec<String>,
    /// The scripted events and the faults given by count that found no node in any run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) events_always_skipped: Vec<String>,
    /// The verdict on each [expectation](crate::Simulation::expect).
    #[serde(default, skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<GateVerdict>,
    /// Whether the untested properties are all, or include one that was asked for by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) vacuous: bool,
    /// The quantities whose runs are too few, too skewed or too alike to support their interval.
    /// That of a difference is named as in `differences.time`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unsupported: Vec<String>,
    /// The runs that were cut off with too many messages in flight, and the greatest limit met.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) flooded: (u64, u64),
    /// Whether a limit on time or memory left out some of the runs that were asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    /// At each later point of a [sweep](crate::Simulation::sweep), how each quantity differs from
    /// the first point. A quantity is left out if some run gave only a lower bound for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub differences: BTreeMap<String, Difference>,
    /// The quantities that are left out of those.
    #[serde(skip)]
    pub(crate) unknown_differences: Vec<String>,
    /// The distribution of each quantity, by name, if it was [asked
    /// for](crate::Simulation::distribution): each value in increasing order, with how often it
    /// occurred.
    #[serde(skip)]
    pub distributions: BTreeMap<String, Vec<(f64, u64)>>,
    /// The same, with what is censored.
    #[serde(skip)]
    pub(crate) masses: BTreeMap<String, Vec<Mass>>,
}

/// Failovers and availability in runs of a given [duration](crate::Simulation::duration).
///
/// A leader serves while it is up, is not paused, and can exchange messages with a
/// [quorum](crate::Election::quorum) of nodes that are up and not paused.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LongRuns {
    /// The waits for a new leader.
    pub failover: Failover,
    /// The mean share of a run in which no leader served, the first election included.
    pub leaderless_share: f64,
    /// Student's 95% confidence interval for that share, or `None` for a single run. It has no
    /// upper end if runs were cut off.
    #[serde(default, deserialize_with = "interval")]
    pub leaderless_ci95: Option<[f64; 2]>,
    /// How often in a run a different node became the serving leader.
    pub leader_changes: Summary,
    /// The number of runs in which no leader ever served. Their whole duration counts as their
    /// time.
    pub unelected: u64,
    /// The runs that stopped with no serving leader, whether or not they ever had one.
    #[serde(default)]
    pub no_serving_leader: u64,
    /// The number of runs whose last fault was too late for them to test `stable-leader` or an
    /// `eventually_always`.
    #[serde(default)]
    pub disturbed_late: u64,
    /// How many scripted events, and faults given by count, were skipped because no node matched,
    /// over all runs.
    pub skipped_events: u64,
}

/// A property that some runs violated.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The property's name.
    pub property: String,
    /// How many runs violated it.
    pub count: u64,
    /// The number of the first of them, from 1.
    pub first_trial: u64,
}

impl Measurement {
    /// The verdict on these runs alone. Runs that all failed to elect anyone earn none.
    pub(crate) fn verdict(&self) -> Verdict {
        let is_untested = self.vacuous
            || !self.inputs_never_given.is_empty()
            || !self.events_always_skipped.is_empty();
        let own = if self.violations > 0 {
            Verdict::Violated
        } else if self.unfinished > 0 || self.time.is_none() || is_untested || self.partial {
            Verdict::Inconclusive
        } else {
            Verdict::Holds
        };
        self.expectations.iter().map(|gate| gate.verdict).fold(own, Ord::max)
    }
}

impl Batch {
    /// Each quantity that has a distribution, with its sample and what stands for 1 in that.
    pub(super) fn samples(&self) -> impl Iterator<Item = (&str, &Sample, u64)> {
        let (tally, ticks) = (&self.tally, self.job.ticks());
        let long = (tally.long.iter()).flat_map(move |runs| {
            [("failover", &runs.failovers, ticks), ("leader_changes", &runs.changes, 1)]
        });
        let costs = tally.costs.iter().map(|(name, sample)| (name.as_str(), sample, 1));
        let usual = [("time", &tally.time, ticks), ("messages", &tally.messages, 1)];
        usual.into_iter().chain(costs).chain(long)
    }

    /// Each quantity's distribution. Unless the job asked for those, values that are within a part
    /// in 8,000 may be counted as one.
    pub fn distributions(&self) -> BTreeMap<String, Vec<Mass>> {
        map_of(
            self.samples().map(|(name, sample, unit)| (name.to_owned(), sample.distribution(unit))),
        )
    }

    fn unsupported(&self) -> Vec<String> {
        let tally = &self.tally;
        let shares = tally.long.iter().map(|runs| ("leaderless_share", &runs.leaderless));
        let own = self.samples().map(|named| (named.0, named.1)).chain(shares);
        let differences = tally
            .differences
            .iter()
            .map(|difference| (format!("differences.{}", difference.0), &difference.1));
        let is_unsupported = |(name, sample): &(String, &Sample)| {
            let clustered = tally.long.as_ref().filter(|_| name == "failover");
            let runs =
                clustered.map_or(sample.count, |sums| u64::try_from(&sums.by_run[0]).unwrap_or(0));
            runs > 1 && sample.is_too_small(runs)
        };
        let all = own.map(|named| (named.0.to_owned(), named.1)).chain(differences);
        all.filter(is_unsupported).map(|named| named.0).collect()
    }

    /// A run that was cut off leaves every quantity a lower bound.
    pub(super) fn summary(&self, sample: &Sample, unit: u64) -> Option<Summary> {
        let is_censored = sample.bins().any(|bin| bin.censored > 0);
        Some(Summary::of(sample, unit)?.censored_if(is_censored).cut_off_if(self.tally.cut_off > 0))
    }

    fn long_runs(&self) -> Option<LongRuns> {
        let long = self.tally.long.as_ref()?;
        let leaderless = self.summary(&long.leaderless, ONE as u64)?;
        Some(LongRuns {
            failover: Failover::of(long, self.job.ticks(), self.tally.cut_off > 0),
            leaderless_share: leaderless.mean,
            leaderless_ci95: leaderless.ci95,
            leader_changes: self.summary(&long.changes, 1)?,
            unelected: long.unelected,
            no_serving_leader: long.unelected + long.censored,
            disturbed_late: long.unquiet,
            skipped_events: long.skipped,
        })
    }

    /// The measurement of this batch's own trials, if it has any, without the verdicts of its gates.
    pub(super) fn figures(&self) -> Option<Measurement> {
        let stored::SimulationSettings {
            n,
            seed,
            delay,
            ids,
            initiators,
            faults,
            max_steps,
            trials,
            options,
            distribution,
        } = self.job.clone();
        let (tally, messages) = (&self.tally, self.summary(&self.tally.messages, 1)?);
        let violation = |(&property, &(count, first_trial)): (&usize, _)| {
            Some(Violation { property: self.property(property)?.to_owned(), count, first_trial })
        };
        let share = |count: u64| Frequency::among(count, tally.trials, tally.cut_off);
        let cost = |(name, sample): &(String, _)| Some((name.clone(), self.summary(sample, 1)?));
        let difference = |(name, sample): &(String, _)| {
            let Summary { mean, ci95, .. } = Summary::of(sample, ONE as u64)?;
            Some((name.clone(), Difference { mean, ci95 }))
        };
        // A difference of two lower bounds is no bound.
        let (unknown, known): (Vec<_>, Vec<_>) = tally
            .differences
            .iter()
            .partition(|difference| difference.1.bins().any(|bin| bin.censored > 0));
        let untested_among = |properties: Mask| {
            let untested = (0..32)
                .zip(&self.claims)
                .filter(|(at, _)| (tally.untested & properties) >> at & 1 == 1);
            Vec::from_iter(untested.map(|(_, name)| name.clone()))
        };
        let untested = untested_among(Mask::MAX);
        let tolerated = if options.properties.is_empty() { self.claims.len() } else { 1 };
        // The property that `--deadline` adds comes last, and has been asked for by name.
        let skips_deadline =
            options.conditions.deadline.is_some() && untested.last() == self.claims.last();
        let inputs = tally.long.as_ref().map(|long| long.inputs.clone()).unwrap_or_default();
        let events = tally.long.as_ref().map(|long| long.events.clone()).unwrap_or_default();
        let is_unelected = tally.long.as_ref().is_some_and(|runs| runs.unelected == tally.trials);
        let masses = if distribution { self.distributions() } else { BTreeMap::new() };
        let counts = |(name, masses): (&String, &Vec<Mass>)| {
            (name.clone(), masses.iter().map(|mass| (mass.value, mass.count)).collect())
        };
        Some(Measurement {
            messages,
            time: self.summary(&tally.time, self.job.ticks()).filter(|_| !is_unelected),
            algorithm: self.algorithm.clone(),
            n,
            trials: tally.trials,
            seed,
            unfinished: tally.cut_off,
            stalled: tally.stalled,
            violations: tally.violations,
            two_leaders: share(tally.two_leaders),
            no_leader: share(tally.no_leader),
            any_violation: share(tally.violations),
            violated: tally.broken.iter().filter_map(violation).collect(),
            most_messages_trial: tally.most_messages_trial,
            first_unfinished: tally.first_cut_off,
            params: self.params.clone(),
            beeping: self.beeping,
            delay,
            ids,
            initiators,
            faults,
            max_steps,
            trial: if let Trials::Only(number) = trials { Some(number) } else { None },
            work: tally.work,
            options,
            costs: map_of(tally.costs.iter().filter_map(cost)),
            long_runs: self.long_runs(),
            ever_two_leaders: (tally.two_leaders_earlier > 0)
                .then(|| share(tally.two_leaders + tally.two_leaders_earlier)),
            timers_set: tally.timers_set,
            unit: self.unit,
            untested_liveness: untested_among(self.liveness),
            untested_deadlines: untested_among(self.deadlines),
            inputs_never_given: inputs.missed.difference(&inputs.given).cloned().collect(),
            inputs_listed: inputs.listed.into_iter().collect(),
            events_always_skipped: events.skipped.difference(&events.happened).cloned().collect(),
            expectations: Vec::new(),
            vacuous: untested.len() >= tolerated || skips_deadline,
            untested,
            unsupported: self.unsupported(),
            flooded: tally.flooded,
            partial: self.stop.is_some(),
            differences: map_of(known.into_iter().filter_map(difference)),
            unknown_differences: unknown
                .into_iter()
                .map(|difference| difference.0.clone())
                .collect(),
            distributions: map_of(masses.iter().map(counts)),
            masses,
        })
    }
}
