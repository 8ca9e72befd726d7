//! What does an election cost, exactly?

use super::{Attempt, Context, Next, Question, sizes};
use crate::check;
use crate::error::{Error, refuse};
use crate::exact::{Answer, ExactJob, Schedule, Wanted};
use crate::meter::Limits;
use crate::network::Scenario;
use crate::parse;
use crate::protocol::{Family, Fault, Medium, Rules, Synchrony, Verdict};
use crate::work::{Shard, ThreadPool};
use dashu_ratio::RBig;
use std::collections::BTreeMap;

/// The question of `exact`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solving {
    pub scenario: Scenario,
    /// The probability with which each fault strikes, wherever it can.
    pub rates: BTreeMap<Fault, RBig>,
    /// The one that the user named. Otherwise every hop takes one pip, if the model allows that.
    pub schedule: Option<Schedule>,
    pub wanted: Wanted,
    /// Whether a property that can break is a failure.
    pub expects_holds: bool,
}

pub(crate) struct Solution {
    pub answer: Answer,
    /// The properties that a check has shown to hold in the runs that were cut off.
    pub cleared: Vec<String>,
}

impl Solving {
    fn job(&self, rules: &Rules) -> ExactJob {
        let Self { scenario, rates, wanted, .. } = self.clone();
        ExactJob { scenario, rates, wanted, ..ExactJob::new(rules, 0) }
    }

    fn schedule(&self, rules: &Rules) -> Result<Schedule, Error> {
        if let (None, Family::Actors(actors)) = (self.schedule, &rules.family)
            && let Synchrony::BoundedDelay(least @ 2.., _) = actors.synchrony
        {
            refuse!(
                "{} declares that a message takes at least {least} units of time, but exact \
                 assumes that it takes one; use simulate, or override the declaration with \
                 --schedule unit",
                rules.name
            );
        }
        Ok(self.schedule.unwrap_or(Schedule::Unit))
    }

    fn usual_sizes(&self, rules: &Rules) -> &'static [u64] {
        match &rules.family {
            Family::Actors(_) if rules.is_named() && self.rates.is_empty() => &[2, 3, 4, 5],
            Family::Beepers(_) if self.scenario.shape.is_some() => &[2, 3, 4],
            Family::Beepers(beepers) if self.rates.is_empty() => match beepers.medium {
                Medium::Ring => &[2, 5, 10],
                _ => &[10, 100, 1_000_000],
            },
            _ => &[2, 3],
        }
    }
}

impl Question for Solving {
    type Answer = Solution;

    const AFTER_LIMIT: Next = Next::Smaller;

    fn set_fault(&mut self, text: &str) -> Result<(), String> {
        self.rates.extend([parse::exact_rate(text)?]);
        Ok(())
    }

    fn split(&self, rules: &Rules, given: Option<&[u64]>) -> Result<Vec<Self>, Error> {
        let task = |n| {
            let task = Self { scenario: Scenario { n, ..self.scenario.clone() }, ..self.clone() };
            task.job(rules).admit(self.schedule(rules)?)?;
            Ok(task)
        };
        sizes(given, &self.scenario, self.usual_sizes(rules)).into_iter().map(task).collect()
    }

    fn size(&self) -> Option<u64> {
        Some(self.scenario.n)
    }

    fn answer(self, context: Context) -> Result<Attempt<Solution>, Error> {
        let Context { algorithm, limits, pool, folder, .. } = context;
        let job = ExactJob { limits, pool: pool.clone(), ..self.job(&algorithm.rules) };
        let mut answer = job.answer(self.schedule(&algorithm.rules)?)?;
        let error = folder.and_then(|folder| answer.save_witnesses(&folder).err());
        let cleared =
            if self.expects_holds { cleared(&answer, limits, &pool)? } else { Vec::new() };
        Ok(Attempt { answer: Some(Solution { answer, cleared }), error, next: Next::All })
    }
}

/// The properties that hold in the runs that were cut off too. Odds without a bound always leave some,
/// and a check covers them.
fn cleared(answer: &Answer, limits: Limits, pool: &ThreadPool) -> Result<Vec<String>, Error> {
    let ExactJob { rules, scenario, rates, .. } = &answer.job;
    if answer.cut_off() == 0.0 || !rates.is_empty() || matches!(rules.family, Family::Actors(_)) {
        return Ok(Vec::new());
    }
    let job =
        check::Job { scenario: scenario.clone(), max_states: limits.states, ..Default::default() };
    let part = check::run(rules, scenario.n, &job, Shard::WHOLE, limits, pool)?;
    let holding = part.properties.into_iter().filter(|judged| judged.verdict == Verdict::Holds);
    Ok(holding.map(|judged| judged.name).collect())
}
