//! What a shard holds in another form than it has here: the job, and large numbers.

use super::job::{SimulationJob, Trials};
use super::sample::{Bin, Sample};
use crate::compact::map_of;
use crate::network::timing::FULL_DRIFT;
use crate::network::{Aimed, Delay};
use crate::protocol::Aim;
use crate::protocol::Rules;
use crate::stored::scenario::Conditions;
use crate::stored::simulate as stored;
use dashu_int::IBig;

const DAMAGED: &str = "its tallies are damaged";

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
                outages: map_of(unaimed.map(|(fault, &pips)| (fault.kind, pips))),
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

/// Large numbers as text, which tools that read JSON into doubles leave whole.
pub(super) mod as_text {
    use dashu_int::IBig;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(sums: &[IBig; 4], to: S) -> Result<S::Ok, S::Error> {
        sums.each_ref().map(IBig::to_string).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<[IBig; 4], D::Error> {
        let read = |sum: String| sum.parse().map_err(|_| D::Error::custom(super::DAMAGED));
        let [a, b, c, d] = <[String; 4]>::deserialize(from)?.map(read);
        Ok([a?, b?, c?, d?])
    }
}

impl From<Sample> for stored::Sample {
    fn from(sample: Sample) -> Self {
        let bins: Vec<_> =
            sample.bins().map(|bin| format!("{}:{}", bin.least, bin.count)).collect();
        let censored = (0..).zip(sample.bins()).map(|(at, bin)| (at, bin.censored));
        Self {
            sum: sample.sum.to_string(),
            squares: sample.squares.to_string(),
            cubes: sample.cubes.as_ref().map(IBig::to_string),
            max: sample.max.to_string(),
            bins: bins.join(" "),
            censored: censored.filter(|entry| entry.1 > 0).collect(),
            exact: sample.is_exact,
        }
    }
}

impl TryFrom<stored::Sample> for Sample {
    type Error = &'static str;

    fn try_from(stored: stored::Sample) -> Result<Self, Self::Error> {
        read(&stored).ok_or(DAMAGED)
    }
}

fn read(stored: &stored::Sample) -> Option<Sample> {
    let mut sample = Sample::new(stored.exact);
    (sample.sum, sample.squares) = (stored.sum.parse().ok()?, stored.squares.parse().ok()?);
    sample.cubes = stored.cubes.as_deref().map(str::parse).transpose().ok()?;
    sample.max = stored.max.parse().ok()?;
    let censored = map_of(stored.censored.iter().copied());
    for (at, bin) in (0..).zip(stored.bins.split_whitespace()) {
        let (least, count) = bin.split_once(':')?;
        // Under this bound no sum of counts overflows.
        let count = count.parse().ok().filter(|&count| count < 1 << 40)?;
        let censored = censored.get(&at).map_or(0, |&runs| runs.min(count));
        sample.bin(Bin { least: least.parse().ok()?, count, censored });
    }
    Some(sample)
}
