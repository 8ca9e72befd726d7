//! One algorithm at one size, as JSON and CSV hold it.

use crate::compact::sort_by_key;
use crate::exact::{Answer, Costs, ExactCost, ExactJob, ExactRange};
use crate::stored::json::{Value, json};
use crate::stored::scenario::Conditions;

fn of_cost(cost: &ExactCost) -> Value {
    let mut record = json!({
        "mean": cost.mean, "fraction": cost.fraction, "infinite": cost.infinite,
        "cut_off": cost.cut_off, "error": cost.error, "sd": cost.sd,
        "variance_fraction": cost.variance_fraction, "min": cost.min, "max": cost.max,
    });
    if let Some(masses) = &cost.distribution {
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|level| cost.quantile(level));
        record.extend(json!({ "p50": p50, "p90": p90, "p99": p99, "distribution": masses }));
    }
    record
}

fn of_range(range: &ExactRange) -> Value {
    json!({
        "best_mean": range.best_mean, "worst_mean": range.worst_mean,
        "best_fraction": range.best_fraction, "worst_fraction": range.worst_fraction,
        "best_infinite": range.best_infinite, "worst_infinite": range.worst_infinite,
        "may_stall": range.may_stall, "cut_off": range.cut_off,
        "min": range.min, "max": range.max, "error": range.error,
    })
}

pub(super) fn of(Answer { job, solved }: &Answer) -> Value {
    let ExactJob { rules, scenario, rates, .. } = job;
    let names = rules.costs.iter().map(|cost| cost.name);
    let mut record = json!({
        "algorithm": rules.name, "params": rules.params, "n": scenario.n, "ids": scenario.ids,
        "initiators": scenario.initiators.count(),
        "schedule": if solved.costs.unit().is_some() { "unit" } else { "any" },
        "symmetry": solved.symmetry, "states": solved.states,
    });
    match &solved.costs {
        Costs::Unit(costs) => {
            record["time"] = of_cost(&costs.time);
            record["messages"] = of_cost(&costs.messages);
            record["costs"] = json!({});
            names.for_each(|name| record["costs"][name] = of_cost(&costs.costs[name]));
            if let Some(time) = &costs.time_if_finished {
                record["time_if_finished"] = of_cost(time);
            }
            record["stalled"] = json!(costs.stalled);
            if let Some(start) = &costs.worst_start {
                record["worst_start"] = json!(start);
            }
        }
        Costs::Any(range) => {
            record["messages"] = of_range(range);
            record["costs"] = json!({});
            names.for_each(|name| record["costs"][name] = of_range(&range.costs[name]));
        }
    }
    record.extend(json!({
        "violated": solved.costs.violated(), "roles_change_late": solved.caveats.late_role,
        "timers_left": solved.caveats.timers_left,
    }));
    let mut faults = Vec::from_iter(rates.iter().map(|(fault, rate)| (fault.name(), rate)));
    sort_by_key(&mut faults, |&(name, _)| name);
    faults.iter().for_each(|(name, rate)| record["faults"][*name] = json!(rate.to_string()));
    record.extend(json!(Conditions::of(scenario)));
    for witness in solved.costs.witnesses() {
        record["witnesses"][witness.extreme] = json!({
            "messages": witness.messages, "ids": witness.ids, "initiators": witness.initiators,
            "trace": witness.trace.to_string_lossy(),
        });
    }
    record
}
