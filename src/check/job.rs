//! What a check is asked.

use super::machines::lacks_key;
use super::saved::CheckSettings;
use crate::graph::Bounds;
use crate::network::{Cause, Delay, Refusal, Scenario};
use crate::protocol::{Family, Kind, Mask, Rules, Synchrony, mask_of, mask_where, members};
use crate::system::{BeepSystem, MAX_TRACED_NODES};
use serde::{Deserialize, Serialize};

/// The usual limit on states where a property may fail by design. Its failure is rare because the
/// nodes draw from large ranges, so a search could never be complete.
const USUAL_STATES_IF_FALLIBLE: u64 = 500_000;

/// Who does the searching.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Engine {
    /// The fast checker of hustings, which skips states that cannot change the verdict
    #[default]
    Packed,
    /// Stateright's own checker, which visits every state; use it as a second opinion
    Stateright,
}

/// Who has said how messages and timers are scheduled.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Stated {
    /// The scenario says it, or else the model will.
    #[default]
    InScenario,
    /// The user wants no clocks and a reliable network, whatever the model assumes.
    Asynchronous,
    /// The scenario is what the model assumes.
    ByModel,
}

/// All that a result depends on, beside the algorithm and n.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(from = "CheckSettings", into = "CheckSettings")]
pub(crate) struct Job {
    /// Its size is not read.
    pub scenario: Scenario,
    pub stated: Stated,
    /// Those asked for by name; none stands for all that the model lists.
    pub properties: Vec<String>,
    pub bounds: Bounds,
    pub engine: Engine,
    pub no_reduce: bool,
    pub max_states: Option<u64>,
    /// Whether to find the longest time for which no one leader serves.
    pub worst_case: bool,
    /// Whether a larger network is checked too. Only the largest must show that some node leads.
    pub has_larger_size: bool,
    /// Whether one violation is enough, which leaves the other properties inconclusive.
    pub stops_at_first: bool,
    /// Whether a run that meets a bound is left undecided, and not continued at random.
    pub skips_sampling: bool,
}

/// A job made to fit one algorithm.
pub(crate) struct Admitted {
    pub job: Job,
    /// With every property that is asked for.
    pub rules: Rules,
    pub wanted: Mask,
    /// The properties that the network cannot decide.
    pub undecidable: Mask,
}

impl Job {
    /// Refuses, before any work, what cannot be checked.
    pub fn admit(&self, rules: &Rules, n: u64) -> Result<Admitted, Cause> {
        let rules = rules.including(&self.properties).with_deadline(self.scenario.deadline);
        let refuse = |refusal| Err(Cause::Refused(rules.name, refusal));
        let named = |mask: Mask, name: &String| Ok::<_, Cause>(mask | 1 << rules.property(name)?);
        let named = self.properties.iter().try_fold(0, named)?;
        let in_time = mask_of(&rules.claims, Kind::LeaderInTime);
        let asked = if named == 0 { (1 << rules.claims.len()) - 1 } else { named | in_time };
        let mut job = self.with_assumption(&rules);
        job.scenario.settle(&rules);
        if members(asked).any(|property| rules.may_fail.contains(&rules.claims[property].name)) {
            job.max_states.get_or_insert(USUAL_STATES_IF_FALLIBLE);
        }
        job.base(n).admit_to_search(&rules)?;
        let is_beeping = matches!(rules.family, Family::Beepers(_));
        let decidable = |kind: Kind| match kind.is_deadline() {
            true => job.scenario.has_clocks(),
            false => kind.is_reachability() || !job.scenario.unreliable,
        };
        let undecidable = asked & !mask_where(&rules.claims, decidable);
        if is_beeping && (job.bounds.in_flight.is_some() || job.worst_case) {
            refuse(Refusal::LockStep)
        } else if job.bounds.depth.is_none() && lacks_key(&rules, &job.base(n)) {
            refuse(Refusal::NoKey)
        } else if job.worst_case && !job.scenario.has_clocks() {
            refuse(Refusal::NeedsClocks("--worst-case"))
        } else if named != 0 && undecidable == asked && job.scenario.unreliable {
            let names = members(named).map(|property| rules.claims[property].name).collect();
            refuse(Refusal::Undecidable { names, is_declared: job.stated == Stated::ByModel })
        } else if job.engine == Engine::Stateright
            && is_beeping
            && !BeepSystem::can_list(&job.base(n))
        {
            refuse(Refusal::TooManyMoves(n))
        } else if job.engine == Engine::Stateright && n > MAX_TRACED_NODES {
            refuse(Refusal::TooLargeForStateright(n))
        } else {
            Ok(Admitted { job, rules, wanted: asked & !undecidable, undecidable })
        }
    }

    /// The same job on the network that the model assumes, unless the user has chosen one.
    fn with_assumption(&self, rules: &Rules) -> Self {
        let (mut job, scenario) = (self.clone(), &self.scenario);
        let Family::Actors(actors) = &rules.family else {
            // Beeping nodes have the unit schedule, and no other.
            job.scenario.links.delay.take_if(|delay| *delay == Delay::Unit);
            return job;
        };
        match actors.synchrony {
            _ if self.stated != Stated::InScenario
                || scenario.has_clocks()
                || scenario.unreliable =>
            {
                return job;
            }
            Synchrony::Synchronous => job.scenario.links.delay = Some(Delay::Unit),
            Synchrony::BoundedDelay(least, most) => {
                job.scenario.links.delay = Some(Delay::Uniform(least, most))
            }
            Synchrony::Unreliable => job.scenario.unreliable = true,
            Synchrony::Asynchronous => return job,
        }
        Self { stated: Stated::ByModel, ..job }
    }

    /// Whether its searches of an algorithm keep clocks, which makes each state expensive.
    pub fn has_clocks(&self, rules: &Rules) -> bool {
        self.with_assumption(rules).scenario.has_clocks()
    }

    /// What all the networks of size `n` have in common.
    pub fn base(&self, n: u64) -> Scenario {
        Scenario { n, ..self.scenario.clone() }
    }

    pub(super) fn reduces(&self) -> bool {
        self.engine == Engine::Packed && !self.no_reduce
    }
}
