//! The plots of `estimate` and `survey`.

use super::document::Blocks;
use super::figure::{Axis, Dot, Plot, Series};
use super::growth::Base;
use super::text::typeset;
use crate::estimate::{Cost, Estimate, Quantity, UNIT};
use crate::network::Unit;
use crate::simulate::Measurement;
use indexmap::IndexSet;

const BARS: &str =
    "Points are means, with their 95% intervals where those are wider than the point.";

pub(super) fn size_axis(is_log: bool) -> Axis {
    Axis::new("nodes, n", is_log)
}

impl Estimate {
    /// The means up to `most` nodes and their fitted curve, each over n to some `power`.
    fn series(&self, cost: Quantity, power: i32, most: u64, pen: usize) -> Series {
        let scaled = |value: f64, n: f64| value / libm::pow(n, power.into());
        let dot = |measured: &Measurement| {
            let ((summary, _), x) = (cost.of(measured)?, measured.n as f64);
            let bar = summary.ci95.map(|ends| ends.map(|end| scaled(end, x)));
            let dot = Dot { x, y: scaled(summary.mean, x), bar };
            (measured.n <= most).then_some(dot.lower_bound_if(cost.is_censored(measured)))
        };
        let dots: Vec<_> = self.costs.iter().filter_map(dot).collect();
        let Some(fit) = self.decided(cost) else {
            let is_cut = self.costs.iter().any(|measured| measured.unfinished > 0);
            let label =
                if is_cut { "undecided; lower bounds, as runs were cut off" } else { "undecided" };
            return Series { label: label.to_owned(), pen, dots, ..Series::default() };
        };
        let [first, last] = [fit.range[0] as f64, dots.last().map_or(0.0, |dot| dot.x)];
        let sizes = (0..=60).map(|step| first * libm::pow(last / first, f64::from(step) / 60.0));
        let curve = sizes.filter(|_| first < last).map(|n| [n, scaled(fit.at(n), n)]).collect();
        Series { label: typeset(&fit.formula(Base::E)), pen, dots, curve, ..Series::default() }
    }

    /// One cost with its whole powers of n divided out, which makes a logarithm a straight line.
    fn close_up(&self, cost: Quantity, pen: usize) -> Plot {
        let power = self.fit(cost).map_or(0, |fit| fit.class.0.power / UNIT);
        let mut series = self.series(cost, power, u64::MAX, pen);
        if self.decided(cost).is_some() {
            series.label = format!("{} ≈ {}", cost, series.label);
        }
        let unit = match (cost.cost, self.costs[0].beeping) {
            ("time", true) => "steps",
            ("time", false) if self.costs[0].unit == Unit::Ms => "ms",
            ("time", false) => "pips",
            ("messages", true) => "beeps",
            (name, _) => name,
        };
        Plot {
            title: format!("{}: {}", self.title(), cost),
            x: size_axis(true),
            y: Axis::new(
                unit.to_owned() + ["", " / n", " / n²", " / n³", " / n⁴"][power as usize],
                false,
            ),
            series: vec![series],
        }
    }

    /// Adds a plot of each of the `costs`, and the table of all means.
    pub(super) fn measurements<'a>(
        &self,
        costs: impl Iterator<Item = Quantity<'a>>,
        blocks: &mut Blocks,
        pen: usize,
    ) {
        blocks.figure(costs.map(|cost| self.close_up(cost, pen)).collect(), caption(self));
        blocks.folded_table("", self.cost_table());
    }
}

fn caption(estimate: &Estimate) -> &'static str {
    match estimate.is_of_worst_cases() {
        true => "Points are the most expensive runs that a search found, and so lower bounds.",
        false => BARS,
    }
}

/// Adds one figure of several algorithms, as far in n as most of them were measured.
pub(super) fn compare(body: &mut Blocks, estimates: &[&Estimate]) {
    if estimates.len() < 2 {
        return;
    }
    let mut reaches: Vec<_> =
        estimates.iter().map(|estimate| estimate.costs[estimate.costs.len() - 1].n).collect();
    reaches.sort_unstable();
    let firsts = estimates.iter().map(|estimate| estimate.costs[estimate.costs.len().min(4) - 1].n);
    let most = firsts.fold(reaches[(reaches.len() - 1) / 2], u64::max);
    let all = |cost: Cost, power| {
        let of = |(pen, estimate): (usize, &&Estimate)| {
            let series = estimate.series(cost.into(), power, most, pen);
            Series { label: format!("{}: {}", estimate.title(), series.label), ..series }
        };
        estimates.iter().enumerate().map(of).collect::<Vec<_>>()
    };
    let messages = all(Cost::Messages, 1);
    // One quadratic algorithm would press the others flat against a linear axis.
    let is_steep = messages.iter().flat_map(|series| &series.dots).any(|dot| dot.y > 200.0);
    let plot =
        |title: &str, y, series| Plot { title: title.to_owned(), x: size_axis(true), y, series };
    let unit = |first: &Measurement| {
        if first.beeping { "steps".to_owned() } else { first.unit.to_string() }
    };
    let units = IndexSet::<_>::from_iter(estimates.iter().map(|estimate| unit(&estimate.costs[0])));
    let plots = vec![
        plot("Time", Axis::new(Vec::from_iter(units).join(" or "), true), all(Cost::Time, 0)),
        plot("Messages", Axis::new("messages or beeps per node", is_steep), messages),
    ];
    body.figure(
        plots,
        &format!(
            "{} Curves are the fits; their formulas are for all nodes together.",
            caption(estimates[0])
        ),
    );
}
