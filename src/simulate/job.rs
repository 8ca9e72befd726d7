//! What to simulate.

use super::course::Course;
use super::failure::{Failure, Objection};
use super::gate::Gate;
use super::script::{Incident, Scripted, Target};
use crate::meter::Limits;
use crate::network::timing::FOR_EVER;
use crate::network::{Aimed, Cause, Delay, Refusal, Scenario, Unit};
use crate::protocol::{
    Aim, Family, Fault, Kind, MAX_NODES, Mask, Medium, Rules, Synchrony, mask_of,
};
use crate::work::Shard;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The longest run or fault. Its ticks still fit the clock.
pub(crate) const MAX_PIPS: u64 = 1_000_000_000_000;
pub(crate) const MAX_TRIALS: u64 = 1_000_000_000;
/// The most faults of one kind that a run can be given by count.
pub(crate) const MAX_COUNT: u64 = 1_000_000;
pub(crate) const USUAL_SEED: u64 = 1;

/// Which trials to run. They are numbered from 1.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Trials {
    /// The first so many.
    Count(u64),
    /// From 10 to 10,000: as many as take about this much [work](super::Measurement::work),
    /// judged by the first few.
    Worth(u64),
    /// This one alone.
    Only(u64),
}

impl Trials {
    /// About half a second on one core.
    pub const USUAL: Self = Self::Worth(50_000_000);

    /// The numbers of one shard's trials, once their count is settled.
    pub(super) fn numbers(self, shard: Shard) -> Range<u64> {
        let (first, count) = match self {
            Self::Count(count) => (1, count),
            Self::Only(number) => (number, 1),
            Self::Worth(_) => unreachable!("a pilot has settled the count"),
        };
        let stretch = shard.of(count);
        first + stretch.start..first + stretch.end
    }
}

/// How often a fault strikes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amount {
    /// With this probability wherever it can, and for so many pips if it is a fault that ends.
    Rate(f64, Option<u64>),
    /// So many times in each long run.
    Count(u64),
}

/// The trials of one algorithm at one size.
#[derive(Clone, Debug)]
pub(crate) struct SimulationJob {
    /// A fault's amount is its probability, each time that it could happen. Each trial draws the
    /// identities and initiators that are left open.
    pub scenario: Scenario<f64>,
    /// The pips for which each fault that ends lasts.
    pub outages: BTreeMap<Aimed, u64>,
    /// The faults that strike a given number of times, in place of at a rate.
    pub counts: BTreeMap<Aimed, u64>,
    /// The last pip of a long run. Any other run goes on until it ends.
    pub duration: Option<u64>,
    pub script: Vec<Scripted>,
    /// The properties to hold runs to; by default all that the algorithm lists.
    pub properties: Vec<String>,
    /// What the measurements are expected to be.
    pub gates: Vec<Gate>,
    pub trials: Trials,
    pub seed: u64,
    pub max_steps: Option<u64>,
    /// In the whole network.
    pub max_in_flight: Option<u64>,
    pub limits: Limits,
    /// Whether every value of each cost is counted by itself.
    pub distribution: bool,
    /// Whether each trial is kept, beside the tallies.
    pub keeps_trials: bool,
    /// What a message-passing run does in place of each draw.
    pub course: Option<Arc<Course>>,
}

/// How long a model says that a message takes. Where its range has no end no even draw exists, and
/// the least delay is taken.
pub(super) fn declared_delay(rules: &Rules) -> Delay {
    let Family::Actors(actors) = &rules.family else { return Delay::Unit };
    match actors.synchrony {
        Synchrony::BoundedDelay(1, 1 | FOR_EVER) => Delay::Unit,
        Synchrony::BoundedDelay(least, FOR_EVER) => Delay::Uniform(least, least),
        Synchrony::BoundedDelay(least, most) => Delay::Uniform(least, most),
        _ => Delay::Unit,
    }
}

impl SimulationJob {
    /// A job with every default.
    pub fn new(n: u64) -> Self {
        Self {
            scenario: Scenario { n, ..Scenario::default() },
            outages: BTreeMap::new(),
            counts: BTreeMap::new(),
            gates: Vec::new(),
            duration: None,
            script: Vec::new(),
            properties: Vec::new(),
            trials: Trials::USUAL,
            seed: USUAL_SEED,
            max_steps: None,
            max_in_flight: None,
            limits: Limits::default(),
            distribution: false,
            keeps_trials: false,
            course: None,
        }
    }

    /// The same job on `n` nodes.
    pub fn sized(&self, n: u64) -> Self {
        Self { scenario: Scenario { n, ..self.scenario.clone() }, ..self.clone() }
    }

    /// The same job with these delays.
    pub fn delayed(mut self, delay: Delay) -> Self {
        self.scenario.links.delay = Some(delay);
        self
    }

    /// The same job with so many initiators, or with all.
    pub fn initiated(mut self, count: Option<u64>) -> Self {
        self.scenario.initiators = count.into();
        self
    }

    /// The same job, which unless it names its properties leaves out those that the algorithm keeps
    /// only with high probability. A run that breaks one is among its runs, and has costs too.
    pub fn without_failures_by_design(mut self, Rules { claims, may_fail, .. }: &Rules) -> Self {
        if self.properties.is_empty() && !may_fail.is_empty() {
            let promised =
                claims.iter().map(|claim| claim.name).filter(|name| !may_fail.contains(name));
            self.properties = promised.map(str::to_owned).collect();
        }
        self
    }

    /// Lets a fault strike. An amount of 0, which a sweep may start from, takes it away. Outside a long
    /// run nothing is given by count, so `crash=1` is a rate there.
    pub fn set_fault(&mut self, fault: impl Into<Aimed>, amount: Amount) {
        let fault = fault.into();
        match fault.aim {
            Aim::Any => self.scenario.faults.remove(&fault.kind),
            _ => self.scenario.aimed.remove(&fault),
        };
        self.outages.remove(&fault);
        self.counts.remove(&fault);
        match amount {
            Amount::Rate(0.0, _) | Amount::Count(0) => {}
            Amount::Count(1) if fault.kind == Fault::Crash && self.duration.is_none() => {
                self.scenario.insert_fault(fault, 1.0);
            }
            Amount::Count(count) => _ = self.counts.insert(fault, count),
            Amount::Rate(rate, pips) => {
                self.scenario.insert_fault(fault, rate);
                self.outages.extend(pips.map(|pips| (fault, pips)));
            }
        }
    }

    /// The same job with the delay that the model declares, unless the user has named one.
    pub(super) fn with_declared_delay(&self, rules: &Rules) -> Self {
        self.clone().delayed(self.scenario.links.delay.unwrap_or(declared_delay(rules)))
    }

    /// That of the links that have none of their own.
    pub fn delay(&self) -> Delay {
        self.scenario.links.delay.unwrap_or_default()
    }

    /// How many ticks of the clock make a pip.
    pub(super) fn ticks(&self) -> u64 {
        self.scenario.links.delays().map(Delay::ticks).max().unwrap_or(1)
    }

    /// The `rules` with the built-in properties that the job adds.
    pub(super) fn rules(&self, rules: &Rules) -> Rules {
        rules.including(&self.properties).with_deadline(self.scenario.deadline)
    }

    /// Refuses a job that makes no sense for this algorithm.
    pub fn admit(&self, rules: &Rules) -> Result<(), Failure> {
        if self.scenario.links.delay.is_none() {
            return self.with_declared_delay(rules).admit(rules);
        }
        let (refused, mut scenario) =
            (|why| Cause::Refused(rules.name, why), self.scenario.clone());
        self.counts.keys().for_each(|&fault| _ = scenario.insert_fault(fault, 1.0));
        if self.gates.iter().any(|gate| gate.unit == Unit::Ms) {
            scenario.unit = Unit::Ms;
        }
        scenario.admit(rules)?;
        self.wanted(&self.rules(rules))?;
        let n = scenario.n;
        if let Some(flaw) = scenario.links.delays().find_map(Delay::flaw) {
            Err(refused(Refusal::Delay(flaw)))?;
        } else if n > MAX_NODES && rules.claims.iter().any(|claim| claim.kind.has_condition()) {
            Err(refused(Refusal::TooManyNodes { n, max: MAX_NODES }))?;
        }
        let costs = Vec::from_iter(rules.costs.iter().map(|cost| cost.name));
        let objection = (self.objection(rules))
            .or_else(|| self.objection_to_faults())
            .or_else(|| self.objection_to_script(rules))
            .or_else(|| Objection::to_gates(&self.gates, &costs, self.duration.is_some()));
        objection.map_or(Ok(()), |objection| Err(Failure::Refused(rules.name, objection)))
    }

    fn objection(&self, rules: &Rules) -> Option<Objection> {
        let is_beeping = matches!(rules.family, Family::Beepers(_));
        let mut spans = self.outages.values().chain(&self.duration);
        Some(if is_beeping && self.delay() != Delay::Unit {
            Objection::Delay
        } else if is_beeping && (self.duration.is_some() || self.max_in_flight.is_some()) {
            Objection::LongRun
        } else if rules.goal().is_some() && self.duration.is_some() {
            Objection::LongRunWithGoal
        } else if self.scenario.lasting || self.scenario.unreliable {
            Objection::OnlyInSearch
        } else if let Some(&pips) = spans.find(|pips| !(1..=MAX_PIPS).contains(pips)) {
            Objection::Pips(pips)
        } else if self.max_steps == Some(0) {
            Objection::NoSteps
        } else if self.max_in_flight == Some(0) {
            Objection::NoMessages
        } else {
            let (Trials::Count(number) | Trials::Only(number)) = self.trials else { return None };
            return (!(1..=MAX_TRIALS).contains(&number)).then_some(Objection::Trials(number));
        })
    }

    fn objection_to_faults(&self) -> Option<Objection> {
        let to_rate = |(fault @ Aimed { kind, .. }, &rate): (Aimed, &f64)| match (
            kind.ends(),
            self.outages.get(&fault),
        ) {
            _ if kind == Fault::Input => Some(Objection::UnscriptedInput),
            _ if !(rate > 0.0 && rate <= 1.0) => Some(Objection::Rate(kind, rate)),
            (true, None) => Some(Objection::NoDuration(kind)),
            (false, Some(_)) => Some(Objection::Duration(kind)),
            _ => None,
        };
        let to_count = |(&Aimed { kind, .. }, &count): (&Aimed, &u64)| match kind {
            Fault::Input => Some(Objection::UnscriptedInput),
            _ if !kind.can_be_counted() || count > MAX_COUNT => Some(Objection::Count(kind)),
            _ => self.duration.is_none().then_some(Objection::CountWithoutDuration(kind)),
        };
        self.scenario
            .all_faults()
            .find_map(to_rate)
            .or_else(|| self.counts.iter().find_map(to_count))
    }

    fn objection_to_script(&self, rules: &Rules) -> Option<Objection> {
        let n = self.scenario.n;
        let Family::Actors(actors) = &rules.family else {
            return self.script.first().map(|_| Objection::LongRun);
        };
        let has_link = self.scenario.link_test(actors.topology);
        self.script.iter().find_map(|event @ Scripted(pip, incident)| {
            let Some(last) = self.duration else { return Some(Objection::ScriptWithoutDuration) };
            let is_somewhere = match *incident {
                Incident::Cut { from: Target::Seat(from), to: Target::Seat(to), is_one_way } => {
                    has_link(from, to) || !is_one_way && has_link(to, from)
                }
                _ => incident.seats().all(|seat| u64::from(seat) < n),
            };
            if *pip > last {
                Some(Objection::Late(event.clone(), last))
            } else if incident.input().is_some() && !actors.takes_inputs {
                Some(Objection::NoInputs)
            } else {
                (!is_somewhere).then(|| Objection::Nowhere(event.clone(), n))
            }
        })
    }

    /// The properties that runs are held to, among those of `rules`.
    pub(super) fn wanted(&self, rules: &Rules) -> Result<Mask, Cause> {
        let unnamed = match self.properties.is_empty() {
            true => (1 << rules.claims.len()) - 1,
            false => mask_of(&rules.claims, Kind::LeaderInTime),
        };
        self.properties.iter().try_fold(unnamed, |mask, name| Ok(mask | 1 << rules.property(name)?))
    }

    pub(super) fn rate(&self, fault: impl Into<Aimed>) -> f64 {
        let fault = fault.into();
        self.scenario.all_faults().find(|&(own, _)| own == fault).map_or(0.0, |(_, &rate)| rate)
    }

    /// Whether faults of one kind strike at a rate, whatever they are aimed at.
    pub(super) fn has_rate(&self, kind: Fault) -> bool {
        self.scenario.all_faults().any(|(fault, _)| fault.kind == kind)
    }

    /// The steps after which a run is cut off. The default leaves room for a quadratic number of
    /// messages, for n floods of a graph and for hundreds of rounds of a ring, and in a long run for a hundredth of that in
    /// every pip, and in those that a deadline may add.
    pub(super) fn step_limit(&self, rules: &Rules) -> u64 {
        /// Any reader of JSON keeps a number up to this.
        const MAX_USUAL: u64 = 1 << 53;
        let n = self.scenario.n;
        let edges = self.scenario.shape.as_ref().map_or(0, |shape| shape.most_edges(n));
        let usual = match &rules.family {
            Family::Actors(_) => 100_000 + 1000 * n + 2 * n * n + 4 * n * edges,
            Family::Beepers(beepers) if beepers.medium == Medium::Ring => 100_000 + 1000 * n,
            Family::Beepers(_) => 100_000 + 1000 * n.min(1000),
        };
        // A goal is often met by random walks round the network, which take some n² rounds.
        let round = if matches!(rules.family, Family::Actors(_)) { n } else { 1 };
        let walks = rules.goal().map_or(0, |_| n.saturating_pow(2).saturating_mul(2 * round));
        let usual = usual.saturating_add(walks);
        let longest_deadline = rules.claims.iter().map(|claim| claim.limit).max().unwrap_or(0);
        let times = 1 + self.duration.unwrap_or(0) / 100 + longest_deadline / 100;
        self.max_steps.unwrap_or(usual.saturating_mul(times).min(MAX_USUAL))
    }
}
