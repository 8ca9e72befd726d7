//! A shard to and from its stored form.

use super::batch::Batch;
use super::job::{SimulationJob, Trials};
use super::sample::{Bin, Sample};
use super::tally::{LongTally, Named, Tally};
use crate::network::timing::FULL_DRIFT;
use crate::network::{Aimed, Delay};
use crate::protocol::Aim;
use crate::protocol::Rules;
use crate::stored::scenario::Conditions;
use crate::stored::simulate as stored;
use dashu_int::IBig;
use std::collections::BTreeMap;
use std::fmt;

/// A tally holds text that is not a number.
pub(crate) struct Damaged;

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("its tallies are damaged")
    }
}

impl SimulationJob {
    /// The record of a job whose number of trials is settled.
    pub(super) fn record(&self, rules: &Rules) -> stored::SimulationSettings {
        let scenario = &self.scenario;
        let unaimed = self.outages.iter().filter(|(fault, _)| fault.aim == Aim::Any);
        let aimed = |(fault, &rate): (&Aimed, _)| stored::AimedRate {
            fault: fault.kind,
            aim: fault.aim,
            rate,
            duration: self.outages.get(fault).copied(),
        };
        let counted = |(&Aimed { kind, aim }, &count)| stored::Counted { fault: kind, aim, count };
        stored::SimulationSettings {
            n: scenario.n,
            trials: match self.trials {
                Trials::Count(count) => stored::Trials::Count(count),
                Trials::Only(number) => stored::Trials::Only(number),
                Trials::Worth(_) => unreachable!("a pilot has settled the count"),
            },
            seed: self.seed,
            delay: self.delay(),
            ids: scenario.ids.clone(),
            initiators: scenario.initiators.count(),
            faults: scenario.faults.clone(),
            max_steps: self.step_limit(rules),
            options: stored::Options {
                conditions: Conditions::of(scenario),
                drift: f64::from(scenario.drift) / f64::from(FULL_DRIFT),
                outages: unaimed.map(|(fault, &pips)| (fault.kind, pips)).collect(),
                aimed: scenario.aimed.iter().map(aimed).collect(),
                counted: self.counts.iter().map(counted).collect(),
                duration: self.duration,
                script: self.script.iter().map(ToString::to_string).collect(),
                properties: self.properties.clone(),
                max_in_flight: self.max_in_flight,
                goal: rules.goal().map(|goal| rules.claims[goal].name.to_owned()),
                worst: self.course.is_some(),
                declared_delay: Some(super::job::declared_delay(rules))
                    .filter(|delay| ![Delay::Unit, self.delay()].contains(delay)),
            },
            distribution: self.distribution,
        }
    }
}

impl From<&Batch> for stored::ShardRecord {
    fn from(batch: &Batch) -> Self {
        let tally = &batch.tally;
        let named = |all: &Named| all.iter().map(|it| (it.0.clone(), write(&it.1))).collect();
        let long = |it: &LongTally| stored::LongTally {
            unelected: it.unelected,
            skipped: it.skipped,
            inputs: it.inputs.clone(),
            unquiet: it.unquiet,
            censored: it.censored,
            failovers: write(&it.failovers),
            by_run: it.by_run.each_ref().map(IBig::to_string),
            leaderless: write(&it.leaderless),
            changes: write(&it.changes),
        };
        let tally = stored::Tally {
            trials: tally.trials,
            cut_off: tally.cut_off,
            stalled: tally.stalled,
            violations: tally.violations,
            two_leaders: tally.two_leaders,
            no_leader: tally.no_leader,
            work: tally.work,
            first_cut_off: tally.first_cut_off,
            most_messages_trial: tally.most_messages_trial,
            broken: tally.broken.clone(),
            time: write(&tally.time),
            messages: write(&tally.messages),
            flooded: tally.flooded,
            timers_set: tally.timers_set,
            two_leaders_earlier: tally.two_leaders_earlier,
            untested: tally.untested,
            costs: named(&tally.costs),
            long: tally.long.as_ref().map(long),
            differences: named(&tally.differences),
        };
        Self {
            algorithm: batch.algorithm.clone(),
            params: batch.params.clone(),
            job: batch.job.clone(),
            shard: batch.shard,
            claims: batch.claims.clone(),
            liveness: batch.liveness,
            deadlines: batch.deadlines,
            unit: batch.unit,
            beeping: batch.beeping,
            tally,
        }
    }
}

impl TryFrom<stored::ShardRecord> for Batch {
    type Error = Damaged;

    fn try_from(part: stored::ShardRecord) -> Result<Self, Damaged> {
        Ok(Self {
            algorithm: part.algorithm,
            params: part.params,
            job: part.job,
            shard: part.shard,
            claims: part.claims,
            liveness: part.liveness,
            deadlines: part.deadlines,
            gates: Vec::new(),
            unit: part.unit,
            beeping: part.beeping,
            tally: read_tally(part.tally).ok_or(Damaged)?,
            kept: Vec::new(),
            stop: None,
        })
    }
}

fn read_tally(tally: stored::Tally) -> Option<Tally> {
    let named = |all: &[(String, stored::Sample)]| -> Option<Named> {
        all.iter().map(|it| Some((it.0.clone(), read(&it.1)?))).collect()
    };
    let long = |it: stored::LongTally| {
        let [runs, ss, sk, kk] = it.by_run.map(|sum| sum.parse().ok());
        Some(LongTally {
            unelected: it.unelected,
            skipped: it.skipped,
            inputs: it.inputs,
            unquiet: it.unquiet,
            censored: it.censored,
            failovers: read(&it.failovers)?,
            by_run: [runs?, ss?, sk?, kk?],
            leaderless: read(&it.leaderless)?,
            changes: read(&it.changes)?,
        })
    };
    Some(Tally {
        trials: tally.trials,
        cut_off: tally.cut_off,
        flooded: tally.flooded,
        stalled: tally.stalled,
        timers_set: tally.timers_set,
        violations: tally.violations,
        two_leaders: tally.two_leaders,
        two_leaders_earlier: tally.two_leaders_earlier,
        no_leader: tally.no_leader,
        work: tally.work,
        first_cut_off: tally.first_cut_off,
        most_messages_trial: tally.most_messages_trial,
        broken: tally.broken,
        untested: tally.untested,
        time: read(&tally.time)?,
        messages: read(&tally.messages)?,
        costs: named(&tally.costs)?,
        long: tally.long.map_or(Some(None), |it| long(it).map(Some))?,
        differences: named(&tally.differences)?,
    })
}

fn write(sample: &Sample) -> stored::Sample {
    let bins: Vec<_> = sample.bins().map(|it| format!("{}:{}", it.least, it.count)).collect();
    let censored = (0..).zip(sample.bins()).map(|(at, bin)| (at, bin.censored));
    stored::Sample {
        sum: sample.sum.to_string(),
        squares: sample.squares.to_string(),
        cubes: sample.cubes.as_ref().map(IBig::to_string),
        max: sample.max.to_string(),
        bins: bins.join(" "),
        censored: censored.filter(|it| it.1 > 0).collect(),
        exact: sample.is_exact,
    }
}

fn read(stored: &stored::Sample) -> Option<Sample> {
    let mut sample = Sample::new(stored.exact);
    (sample.sum, sample.squares) = (stored.sum.parse().ok()?, stored.squares.parse().ok()?);
    sample.cubes = stored.cubes.as_deref().map(str::parse).transpose().ok()?;
    sample.max = stored.max.parse().ok()?;
    let censored = BTreeMap::from_iter(stored.censored.iter().copied());
    for (at, bin) in (0..).zip(stored.bins.split_whitespace()) {
        let (least, count) = bin.split_once(':')?;
        // Under this bound no sum of counts overflows.
        let count = count.parse().ok().filter(|&count| count < 1 << 40)?;
        let censored = censored.get(&at).map_or(0, |&it| it.min(count));
        sample.bin(Bin { least: least.parse().ok()?, count, censored });
    }
    Some(sample)
}
