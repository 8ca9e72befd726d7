//! The growth of worst cases: a search for each cost at each size, in place of a mean.

use super::{Estimate, Plan};
use crate::error::{Error, refuse};
use crate::protocol::Rules;
use crate::simulate::{Measurement, Sampler, Trials};
use crate::work::ThreadPool;
use crate::worst::WorstJob;

/// Unless the user names the sizes, so many are searched. On larger networks the search would have
/// too few runs to come as close as it does on small ones, which would bend the fit.
const USUAL_SIZES: usize = 7;
/// Each search has this share of the plan's work.
const SHARE: u64 = 8;

impl Plan {
    fn searches(&self, rules: &Rules) -> impl Iterator<Item = WorstJob> {
        let count = if self.sizes.is_some() { usize::MAX } else { USUAL_SIZES };
        let search = |n| WorstJob {
            runs: self.job.sized(n),
            cost: "messages".to_owned(),
            work: self.work / SHARE,
        };
        self.candidates(rules).into_iter().take(count).map(search)
    }

    /// Refuses, before any work, a fit of worst cases that makes no sense.
    pub fn admit_worst(&self, rules: &Rules) -> Result<(), Error> {
        self.admit(rules)?;
        if let Trials::Count(_) = self.job.trials {
            refuse!(
                "--worst searches for one run of each size, so --trials does not apply; use --effort"
            );
        }
        self.searches(rules).try_for_each(|search| search.admit(rules).map(drop))
    }

    /// Searches and fits. If a limit stops the work, the sizes that were finished are fitted.
    pub fn run_worst(
        &self,
        rules: &Rules,
        sampler: &Sampler,
        pool: &ThreadPool,
    ) -> Result<(Estimate, Option<Error>), Error> {
        let (mut costs, mut stop) = (Vec::<Measurement>::new(), None);
        for search in self.searches(rules) {
            match worst_of_each_cost(search, rules, sampler, pool) {
                Ok(measured) => costs.push(measured),
                Err(error @ Error::OutOfReach(_)) if !costs.is_empty() => stop = Some(error),
                Err(error) => return Err(error),
            }
            if stop.is_some() || costs.iter().any(Measurement::is_troubled) {
                break;
            }
        }
        Ok((Estimate::of(costs, &self.classes), stop))
    }
}

/// The run with the most messages, with each other cost taken from the run that has most of that. A
/// run that broke a property or was cut off is used as it is.
fn worst_of_each_cost(
    search: WorstJob,
    rules: &Rules,
    sampler: &Sampler,
    pool: &ThreadPool,
) -> Result<Measurement, Error> {
    let find = |cost: &str| {
        let (found, stop) =
            WorstJob { cost: cost.to_owned(), ..search.clone() }.run(rules, sampler, pool, None)?;
        stop.map_or(Ok(found.measured), Err)
    };
    let mut worst = find("messages")?;
    for cost in ["time"].into_iter().chain(rules.costs.iter().map(|cost| cost.name)) {
        if worst.is_troubled() {
            break;
        }
        match find(cost)? {
            other if other.is_troubled() => worst = other,
            other if cost == "time" => worst.time = other.time,
            mut other => worst.costs.extend(other.costs.remove_entry(cost)),
        }
    }
    Ok(worst)
}
