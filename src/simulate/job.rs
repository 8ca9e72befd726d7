//! What to simulate.

use super::{Failure, Incident, Objection, Scripted, Target};
use crate::meter::Limits;
use crate::network::faults::Effect;
use crate::network::timing::FOR_EVER;
use crate::network::{Cause, Delay, Refusal, Scenario};
use crate::protocol::{Family, Fault, MAX_NODES, Mask, Medium, Rules, Synchrony};
use crate::work::Shard;
use std::collections::BTreeMap;
use std::ops::Range;

/// The longest run or fault. Its ticks still fit the clock.
pub(crate) const MAX_PIPS: u64 = 1_000_000_000_000;
pub(crate) const MAX_TRIALS: u64 = 1_000_000_000;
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

/// The trials of one algorithm at one size.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// A fault's amount is its probability, each time that it could happen. Each trial draws the
    /// identities and initiators that are left open.
    pub scenario: Scenario<f64>,
    /// The pips for which each fault that ends lasts.
    pub outages: BTreeMap<Fault, u64>,
    /// The last pip of a long run. Any other run goes on until it ends.
    pub duration: Option<u64>,
    pub script: Vec<Scripted>,
    /// The properties to hold runs to; by default all that the algorithm lists.
    pub properties: Vec<String>,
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

impl Job {
    /// A job with every default.
    pub fn new(n: u64) -> Self {
        Self {
            scenario: Scenario { n, ..Scenario::default() },
            outages: BTreeMap::new(),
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

    /// Lets a fault strike at a rate, for so many `pips` if it is one that ends. A rate of 0, which
    /// a sweep may start from, takes the fault away.
    pub fn set_fault(&mut self, fault: Fault, rate: f64, pips: Option<u64>) {
        self.scenario.faults.remove(&fault);
        self.outages.remove(&fault);
        if rate != 0.0 {
            self.scenario.faults.insert(fault, rate);
            self.outages.extend(pips.map(|pips| (fault, pips)));
        }
    }

    /// The same job with the delay that the model declares, unless the user has named one.
    pub(super) fn with_declared_delay(&self, rules: &Rules) -> Self {
        self.clone().delayed(self.scenario.links.delay.unwrap_or(declared_delay(rules)))
    }

    pub fn delay(&self) -> Delay {
        if let Some(delay) = self.scenario.links.delay { delay } else { Delay::Unit }
    }

    /// Refuses a job that makes no sense for this algorithm.
    pub fn admit(&self, rules: &Rules) -> Result<(), Failure> {
        if self.scenario.links.delay.is_none() {
            return self.with_declared_delay(rules).admit(rules);
        }
        let (refused, n) = (|why| Cause::Refused(rules.name, why), self.scenario.n);
        self.scenario.admit(rules)?;
        self.wanted(&rules.including(&self.properties))?;
        if let Some(flaw) = self.delay().flaw() {
            Err(refused(Refusal::Delay(flaw)))?;
        } else if n > MAX_NODES && rules.claims.iter().any(|claim| claim.kind.has_condition()) {
            Err(refused(Refusal::TooManyNodes { n, max: MAX_NODES }))?;
        }
        let objection = self.objection(rules).or_else(|| self.objection_to_script(rules));
        objection.map_or(Ok(()), |objection| Err(Failure::Refused(rules.name, objection)))
    }

    fn objection(&self, rules: &Rules) -> Option<Objection> {
        let (is_beeping, faults) =
            (matches!(rules.family, Family::Beepers(_)), &self.scenario.faults);
        let ends = |fault: &Fault| match fault.effect() {
            Effect::Outage(life) => !life.is_final(),
            effect => effect == Effect::Split,
        };
        let mut spans = self.outages.values().chain(&self.duration);
        Some(if is_beeping && self.delay() != Delay::Unit {
            Objection::Delay
        } else if is_beeping && (self.duration.is_some() || self.max_in_flight.is_some()) {
            Objection::LongRun
        } else if let Some((&fault, &p)) = faults.iter().find(|(_, p)| !(**p > 0.0 && **p <= 1.0)) {
            Objection::Rate(fault, p)
        } else if let Some(&fault) =
            faults.keys().find(|it| ends(it) && !self.outages.contains_key(it))
        {
            Objection::NoDuration(fault)
        } else if let Some(&fault) = self.outages.keys().find(|it| !ends(it)) {
            Objection::Duration(fault)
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

    fn objection_to_script(&self, rules: &Rules) -> Option<Objection> {
        let n = self.scenario.n;
        self.script.iter().find_map(|&event @ Scripted(pip, incident)| {
            let Family::Actors(actors) = &rules.family else { return Some(Objection::LongRun) };
            let Some(last) = self.duration else { return Some(Objection::ScriptWithoutDuration) };
            let wiring = self.scenario.wiring(actors.topology);
            let is_nowhere = match incident {
                Incident::Cut(Target::Seat(a), Target::Seat(b)) => {
                    !wiring.has_link(None, a, b) && !wiring.has_link(None, b, a)
                }
                _ => incident.seats().any(|seat| u64::from(seat) >= n),
            };
            let late = (pip > last).then_some(Objection::Late(event, last));
            late.or(is_nowhere.then_some(Objection::Nowhere(event, n)))
        })
    }

    /// The properties that runs are held to, among those of `rules`.
    pub(super) fn wanted(&self, rules: &Rules) -> Result<Mask, Cause> {
        let all = if self.properties.is_empty() { (1 << rules.claims.len()) - 1 } else { 0 };
        self.properties.iter().try_fold(all, |mask, name| Ok(mask | 1 << rules.property(name)?))
    }

    pub(super) fn rate(&self, fault: Fault) -> f64 {
        self.scenario.faults.get(&fault).copied().unwrap_or(0.0)
    }

    /// The steps after which a run is cut off. The default leaves room for a quadratic number of
    /// messages, for n floods of a graph and for hundreds of rounds of a ring, and in a long run for a hundredth of that in
    /// every pip.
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
        let times = 1 + self.duration.unwrap_or(0) / 100;
        self.max_steps.unwrap_or(usual.saturating_mul(times).min(MAX_USUAL))
    }
}
