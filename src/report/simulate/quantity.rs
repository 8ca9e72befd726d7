//! The quantities of a measurement, as rows of a table.

use crate::network::Unit;
use crate::report::Table;
use crate::report::document::Blocks;
use crate::report::text::percent;
use crate::report::text::{count, counted, figure, short};
use crate::simulate::{Mass, Measurement, Summary, is_quantile_coarse};
use crate::statistics::clopper_pearson;

/// A distribution with more values is shown by its quantiles.
const MAX_LISTED: usize = 25;

/// One quantity that has a distribution.
pub(super) struct Quantity<'a> {
    /// As in JSON.
    pub name: &'a str,
    pub label: String,
    pub summary: Option<Summary>,
    /// Whether some of its values are lower bounds.
    pub is_bound: bool,
}

impl Measurement {
    pub(super) fn quantities(&self) -> Vec<Quantity<'_>> {
        let of = |name, label: &str, summary, is_bound: bool| Quantity {
            name,
            label: label.to_owned(),
            summary,
            is_bound: is_bound || self.unfinished > 0,
        };
        let timed = |label: &str| format!("{label}, {}", self.unit);
        let mut all = match self.long_runs {
            Some(long) => vec![
                of("time", &timed("first election"), self.time, long.unelected > 0),
                of("failover", &timed("failover"), long.failover.time, long.failover.censored > 0),
                of("leader_changes", "changes of leader", Some(long.leader_changes), false),
            ],
            None if self.beeping => vec![of("time", "time, steps", self.time, false)],
            None => vec![of("time", &timed("time"), self.time, false)],
        };
        let messages = if self.beeping { "beeps" } else { "messages" };
        all.push(of("messages", messages, Some(self.messages), false));
        all.extend(self.costs.iter().map(|(name, summary)| of(name, name, Some(*summary), false)));
        all
    }

    /// Whether the runs are too few or too skewed for the interval of the quantity of this `name`.
    fn is_shaky(&self, name: &str, ci95: Option<[f64; 2]>) -> bool {
        ci95.is_some_and(|[low, high]| low < high) && self.unsupported.iter().any(|own| own == name)
    }

    fn has_shaky_interval(&self) -> bool {
        let mut costs = self.quantities().into_iter();
        costs.any(|cost| self.is_shaky(cost.name, cost.summary.and_then(|summary| summary.ci95)))
            || self
                .is_shaky("leaderless_share", self.long_runs.and_then(|runs| runs.leaderless_ci95))
            || (self.differences.iter())
                .any(|(name, change)| self.is_shaky(&format!("differences.{name}"), change.ci95))
    }

    /// Half the width of the interval of the quantity of this `name`, with `?` if the runs are too few
    /// or too skewed for it. Runs that are all alike get a note of their own. Of an interval
    /// without an upper end it gives the lower one.
    pub(super) fn margin(
        &self,
        name: &str,
        ci95: Option<[f64; 2]>,
        show: fn(f64) -> String,
    ) -> String {
        let Some([low, high]) = ci95 else { return String::new() };
        let mark = if self.is_shaky(name, ci95) { "?" } else { "" };
        match high.is_finite() {
            true => format!("± {}{mark}", show((high - low) / 2.0)),
            false => format!("from {}{mark}", show(low.max(0.0))),
        }
    }

    /// The mean, its margin, the deviation, and the least, median, 99th percentile and greatest value.
    pub(super) fn cells(&self, quantity: &Quantity) -> Vec<String> {
        let Some(Summary { mean, sd, ci95, min, max, p50, p99, .. }) = quantity.summary else {
            return vec!["none".to_owned()];
        };
        let bound = if quantity.is_bound { "≥ " } else { "" };
        let bounded = |value, digits| format!("{bound}{}", short(value, digits));
        let show: fn(f64) -> String =
            if quantity.is_bound { |end| short(end, 4) } else { |margin| short(margin, 2) };
        let margin = self.margin(quantity.name, ci95, show);
        let spread = [bounded(mean, 5), margin, sd.map(|sd| short(sd, 3)).unwrap_or_default()];
        // Percentiles are rounded unless a distribution is kept, so their later digits may mislead.
        let is_rounded = self.masses.is_empty() && min < max;
        let percentile =
            |value: f64| match is_rounded && sd.is_some_and(|sd| is_quantile_coarse(value, sd)) {
                true => format!("{bound}about {value:.3e}"),
                false => bounded(value, 4),
            };
        let order = [bounded(min, 4), percentile(p50), percentile(p99), bounded(max, 4)];
        spread.into_iter().chain(order).collect()
    }

    /// A row for each quantity, without the algorithm, n and the trials.
    pub(super) fn cost_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.quantities().into_iter().map(|quantity| {
            let bound = if quantity.is_bound { "≥ " } else { "" };
            let per_node = (quantity.name == "messages")
                .then(|| bound.to_owned() + &figure(self.messages.mean / self.n as f64, 4));
            [quantity.label.clone()]
                .into_iter()
                .chain(self.cells(&quantity))
                .chain(per_node)
                .collect()
        })
    }

    /// The lines that long runs add to the table.
    pub(super) fn service(&self) -> Option<String> {
        let (long, failover) = (self.long_runs?, self.long_runs?.failover);
        let margin = self.margin("leaderless_share", long.leaderless_ci95, percent);
        let share = match percent(long.leaderless_share) {
            share if self.unfinished > 0 => format!("≥ {share}"),
            share => format!("{share} {margin}"),
        };
        let open = match failover.censored {
            0 => String::new(),
            some => {
                format!(", {} unfinished when the run ended and counted until then", count(some))
            }
        };
        let ended_badly = long.no_serving_leader + self.two_leaders.count > 0;
        let hint =
            match ended_badly && self.violations == 0 && self.options.conditions.deadline.is_none()
            {
                true => " To fail on an outage, add --deadline TIME or --property stable-leader.",
                false => "",
            };
        let failovers = counted(failover.count, "failover");
        Some(format!(
            "{0}: no leader served for {1} of the time; {failovers}{open}.\n{0}: {2}{hint}\n",
            self.heading(),
            share.trim(),
            endings([self].into_iter())?
        ))
    }

    /// Adds a table for each distribution that was asked for.
    pub(super) fn distribution_tables(&self, body: &mut Blocks) {
        for quantity in self.quantities() {
            let masses = self.masses.get(quantity.name).filter(|masses| !masses.is_empty());
            let Some(masses) = masses else { continue };
            let (mut below, mut rows) = (0.0, Vec::new());
            for (at, &Mass { value, count: some, censored, at_most, more }) in (1..).zip(masses) {
                let levels = [0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999];
                let reaches = levels.into_iter().any(|level| below < level && level <= at_most);
                if masses.len() <= MAX_LISTED || at == 1 || at == masses.len() || reaches {
                    let open = if censored > 0 { count(censored) } else { String::new() };
                    rows.push(vec![
                        short(value, 6),
                        count(some),
                        percent(at_most),
                        percent(more),
                        open,
                    ]);
                }
                below = at_most;
            }
            let which = if masses.len() > MAX_LISTED { ", at its quantiles" } else { "" };
            let mut headings = vec![">value", ">count", ">at most", ">more"];
            headings.extend(masses.iter().any(|mass| mass.censored > 0).then_some(">censored"));
            let caption = format!("{}: {}{which}", self.heading(), quantity.label);
            body.gap().folded_table(&caption, Table::new(headings, rows));
        }
    }
}

/// How the long runs of `all` these measurements ended, if there are any.
pub(super) fn endings<'a>(all: impl Iterator<Item = &'a Measurement>) -> Option<String> {
    let counts = all.filter_map(|own| {
        Some([own.trials, own.long_runs?.no_serving_leader, own.two_leaders.count])
    });
    let [runs, leaderless, contested] =
        counts.reduce(|sums, own| [0, 1, 2].map(|at| sums[at] + own[at]))?;
    Some(format!(
        "{} of {} ended with no serving leader, and {} with two or more live ones.",
        count(leaderless),
        counted(runs, "run"),
        count(contested)
    ))
}

/// Notes that explain a table's unit of time, and what its intervals do not show.
pub(super) fn caveats<'a>(all: impl Iterator<Item = &'a Measurement>) -> String {
    let (all, mut text) = (Vec::from_iter(all), String::new());
    if all.iter().any(|measured| measured.unit == Unit::Pips && !measured.beeping) {
        text += "A pip is the unit of time. By default, a message takes one pip.\n";
    }
    if all.iter().any(|measured| !measured.unknown_differences.is_empty()) {
        text += "A change is unknown where some run gave only a lower bound (≥), as it was cut off or had no \
                 leader at its end; raise --max-steps or --for.\n";
    }
    if all.iter().any(|measured| {
        measured.trials > 1 && measured.quantities().iter().any(|quantity| quantity.is_bound)
    }) {
        text += "≥ marks a lower bound, as some runs stopped too soon to give a value. Its interval has \
                 no upper end.\n";
    }
    if all.iter().any(|measurement| measurement.has_shaky_interval()) {
        text += "? marks an interval that may be far too narrow, as there are too few runs for \
            such skewed values; raise --trials.\n";
    }
    let is_alike = |measured: &&Measurement| {
        measured
            .quantities()
            .iter()
            .any(|quantity| quantity.summary.is_some_and(|summary| summary.sd == Some(0.0)))
    };
    if let Some(runs) = all
        .into_iter()
        .filter(is_alike)
        .map(|measured| measured.trials - measured.stalled)
        .filter(|&finished| finished > 1)
        .min()
    {
        text += &format!(
            "± 0 means only that all runs gave the same value. After {}, other values may still \
             occur in up to {} of runs.\n",
            counted(runs, "run"),
            percent(clopper_pearson(0, runs)[1])
        );
    }
    text
}
