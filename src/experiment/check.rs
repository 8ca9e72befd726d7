//! Does every property hold?

use super::{Attempt, Context, Next, Question, sizes};
use crate::check::{self, Job, Part};
use crate::error::Error;
use crate::parse;
use crate::protocol::{Rules, Verdict};
use crate::trace::Trace;
use crate::work::Shard;

impl Question for Job {
    type Answer = Part;

    fn set_fault(&mut self, text: &str) -> Result<(), String> {
        let (fault, count) = parse::budget(text)?;
        self.scenario.insert_fault(fault, count);
        Ok(())
    }

    fn split(&self, rules: &Rules, given: Option<&[u64]>) -> Result<Vec<Self>, Error> {
        let least = self.scenario.initiators.count().unwrap_or(1).max(1);
        let most = if self.has_clocks(rules) { 3 } else { 4 };
        let sizes = sizes(given, &self.scenario, &Vec::from_iter(least..=least.max(most)));
        let largest = sizes.iter().copied().max();
        let task = |n| {
            self.admit(rules, n)?;
            Ok(Self { scenario: self.base(n), has_larger_size: Some(n) < largest, ..self.clone() })
        };
        sizes.into_iter().map(task).collect()
    }

    fn size(&self) -> Option<u64> {
        Some(self.scenario.n)
    }

    fn answer(self, context: Context) -> Result<Attempt<Part>, Error> {
        let Context { algorithm, limits, pool, shard, folder } = context;
        let (job, shard) =
            (Self { max_states: limits.states, ..self }, shard.unwrap_or(Shard::WHOLE));
        let mut part = check::run(&algorithm.rules, job.scenario.n, &job, shard, limits, &pool)?;
        let is_violated = part.verdict == Verdict::Violated;
        // A test that passes leaves no file behind.
        let has_example =
            !job.stops_at_first && part.properties.iter().any(|judged| judged.example.is_some());
        let saved = folder
            .filter(|_| is_violated || has_example || part.worst_case.is_some())
            .map(|folder| Trace::prepare(&folder).and_then(|()| part.save_traces(&folder)));
        let next = if is_violated && job.stops_at_first { Next::Stop } else { Next::All };
        Ok(Attempt { answer: Some(part), error: saved.and_then(Result::err), next })
    }
}
