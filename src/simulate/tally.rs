//! Trials added up in integers, so that the order in which they are added does not matter.
//! Shard files hold them field for field, so a new field needs a default.

use super::job::SimulationJob;
use super::leadership::Leadership;
use super::sample::Sample;
use super::trial::{Ending, Trial, signed};
use crate::protocol::{Mask, Rules, members};
use crate::stored::is_default;
use crate::stored::simulate::{Events, Inputs};
use dashu_int::IBig;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(super) type Named = Vec<(String, Sample)>;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Tally {
    pub trials: u64,
    pub cut_off: u64,
    /// Of those, the ones with too many messages in flight; and the greatest limit that one met.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flooded: (u64, u64),
    pub stalled: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timers_set: u64,
    pub violations: u64,
    pub two_leaders: u64,
    /// The runs that had two leaders at some time, and not as they stopped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub two_leaders_earlier: u64,
    pub no_leader: u64,
    pub work: u64,
    pub first_cut_off: Option<u64>,
    /// The first trial with the most messages, unless a shard of an old format has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub most_messages_trial: Option<u64>,
    /// For each property that broke, by its number: in how many trials, and the first of them.
    pub broken: BTreeMap<usize, (u64, u64)>,
    /// The properties that no trial put to the test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untested: Mask,
    /// In ticks, of the runs that did not stall.
    pub time: Sample,
    pub messages: Sample,
    #[serde(default, skip_serializing_if = "is_default")]
    pub costs: Named,
    #[serde(default, skip_serializing_if = "is_default")]
    pub long: Option<LongTally>,
    /// In a sweep, each trial's quantities less those that it had at the first point.
    #[serde(default, skip_serializing_if = "is_default")]
    pub differences: Named,
}

/// What only long runs have.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct LongTally {
    pub unelected: u64,
    pub skipped: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Events,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Inputs,
    /// The runs that were disturbed too late to test the liveness properties.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unquiet: u64,
    pub censored: u64,
    pub failovers: Sample,
    /// The failovers of one run are not independent. Over the runs that have any, with k of them
    /// that last s in all: the sums of 1, s², sk and k².
    #[serde(with = "super::saved::as_text")]
    pub by_run: [IBig; 4],
    pub leaderless: Sample,
    pub changes: Sample,
}

impl LongTally {
    /// How many independent failovers these are worth, if those of one run were all alike. This is
    /// Kish's effective sample size: with one failover in each run, it is their number.
    pub fn independent_failovers(&self) -> u64 {
        let (count, squares) =
            (IBig::from(self.failovers.count), self.by_run[3].clone().max(IBig::ONE));
        u64::try_from(count.pow(2) / squares).unwrap_or(0).min(self.failovers.count)
    }

    fn add(&mut self, run: &Leadership) {
        self.unelected += u64::from(run.first.is_none());
        self.skipped += run.skipped;
        self.events.join(&run.events);
        self.inputs.join(&run.inputs);
        self.unquiet += u64::from(run.is_unquiet);
        self.censored += u64::from(run.is_censored);
        self.failovers.join(&run.failovers);
        let (s, k) = (&run.failovers.sum, &IBig::from(run.failovers.count));
        let terms = [k.signum(), s * s, s * k, k * k];
        self.by_run.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        self.leaderless.add(run.leaderless_share());
        self.changes.add(run.changes.into());
    }

    fn join(&mut self, other: &Self) {
        self.unelected += other.unelected;
        self.skipped += other.skipped;
        self.events.join(&other.events);
        self.inputs.join(&other.inputs);
        self.unquiet += other.unquiet;
        self.censored += other.censored;
        self.failovers.join(&other.failovers);
        self.by_run.iter_mut().zip(&other.by_run).for_each(|(sum, other)| *sum += other);
        self.leaderless.join(&other.leaderless);
        self.changes.join(&other.changes);
    }
}

/// Keeps the samples that both have, as a shard of format 1 has no own costs.
fn join_named(own: &mut Named, other: &Named) {
    own.retain_mut(|(name, sample)| {
        other.iter().find(|named| named.0 == *name).map(|named| sample.join(&named.1)).is_some()
    });
}

impl Tally {
    /// The tally of no trials. `is_compared` tells that it is to hold differences.
    pub fn new(job: &SimulationJob, rules: &Rules, is_compared: bool) -> Self {
        let (sample, names) =
            (|| Sample::new(job.distribution), || rules.costs.iter().map(|cost| cost.name));
        let compared = Trial::names(names(), job.duration.is_some()).into_iter();
        let difference = |name: &str| (name.to_owned(), Sample::new(false));
        Self {
            trials: 0,
            cut_off: 0,
            flooded: (0, 0),
            stalled: 0,
            timers_set: 0,
            violations: 0,
            two_leaders: 0,
            two_leaders_earlier: 0,
            no_leader: 0,
            work: 0,
            first_cut_off: None,
            most_messages_trial: None,
            broken: BTreeMap::new(),
            untested: Mask::MAX,
            time: sample(),
            messages: sample(),
            costs: names().map(|name| (name.to_owned(), sample())).collect(),
            long: job.duration.map(|_| LongTally {
                unelected: 0,
                skipped: 0,
                events: Events::default(),
                inputs: Inputs::default(),
                unquiet: 0,
                censored: 0,
                failovers: sample(),
                by_run: Default::default(),
                leaderless: Sample::new(false),
                changes: sample(),
            }),
            differences: compared.filter(|_| is_compared).map(difference).collect(),
        }
    }

    pub fn add(&mut self, number: u64, trial: &Trial) {
        self.trials += 1;
        self.work += trial.work;
        let is_cut = trial.is_cut();
        if self.messages.count == 0 || signed(trial.messages) > self.messages.max {
            self.most_messages_trial = Some(number);
        }
        self.messages.observe(signed(trial.messages), is_cut);
        for ((_, sample), &cost) in self.costs.iter_mut().zip(&trial.costs) {
            sample.observe(signed(cost), is_cut);
        }
        if trial.is_stalled() {
            self.stalled += 1;
        } else {
            self.time.observe(trial.time.into(), trial.is_time_open());
        }
        if !is_cut {
            self.no_leader += u64::from(trial.leaders == 0);
        } else {
            self.cut_off += 1;
            self.note_cut_off(Some(number));
        }
        if let Ending::Flooded(limit) = trial.ending {
            self.note_floods((1, limit));
        }
        self.timers_set += u64::from(trial.has_timers);
        self.two_leaders += u64::from(trial.leaders > 1);
        self.two_leaders_earlier += u64::from(trial.leaders <= 1 && trial.most_leaders > 1);
        self.untested &= trial.untested;
        if trial.broken != Mask::default() {
            self.violations += 1;
            members(trial.broken).for_each(|property| self.note_broken(property, 1, number));
        }
        self.long.iter_mut().zip(&trial.leadership).for_each(|(long, run)| long.add(run));
    }

    /// Adds the differences between a trial and the `first` point's trial of the same number.
    pub fn compare(&mut self, trial: &Trial, first: &Trial, ticks: u64) {
        let pairs = trial.quantities(ticks).zip(first.quantities(ticks));
        for ((_, sample), (own, first)) in self.differences.iter_mut().zip(pairs) {
            own.zip(first)
                .inspect(|(own, first)| sample.observe(own.0 - first.0, own.1 || first.1));
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.trials += other.trials;
        self.cut_off += other.cut_off;
        self.note_floods(other.flooded);
        self.stalled += other.stalled;
        self.timers_set += other.timers_set;
        self.violations += other.violations;
        self.two_leaders += other.two_leaders;
        self.two_leaders_earlier += other.two_leaders_earlier;
        self.no_leader += other.no_leader;
        self.work = self.work.saturating_add(other.work);
        self.note_cut_off(other.first_cut_off);
        for (&property, &(count, first)) in &other.broken {
            self.note_broken(property, count, first);
        }
        self.untested &= other.untested;
        self.time.join(&other.time);
        let rank = |tally: &Self| {
            (tally.messages.count > 0, tally.messages.max, Reverse(tally.most_messages_trial))
        };
        if rank(other) > rank(self) {
            self.most_messages_trial = other.most_messages_trial;
        }
        self.messages.join(&other.messages);
        join_named(&mut self.costs, &other.costs);
        self.long.iter_mut().zip(&other.long).for_each(|(own, other)| own.join(other));
        join_named(&mut self.differences, &other.differences);
    }

    fn note_floods(&mut self, (count, limit): (u64, u64)) {
        self.flooded = (self.flooded.0 + count, self.flooded.1.max(limit));
    }

    fn note_cut_off(&mut self, number: Option<u64>) {
        self.first_cut_off = self.first_cut_off.into_iter().chain(number).min();
    }

    fn note_broken(&mut self, property: usize, count: u64, first: u64) {
        let known = self.broken.entry(property).or_insert((0, first));
        *known = (known.0 + count, known.1.min(first));
    }
}
