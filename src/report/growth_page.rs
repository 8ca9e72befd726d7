//! The pages of `estimate` and `survey`.

use super::axis::Axis;
use super::estimate::{FIT_HEADINGS, seeds};
use super::growth::CAVEAT;
use super::page::{Illustrated, Page};
use super::plot::{Dot, Plot, Series};
use super::{Estimates, Profiles};
use crate::estimate::{Cost, Estimate, Quantity, UNIT};
use crate::simulate::Measurement;

const BARS: &str =
    "Points are means, with their 95% intervals where those are wider than the point.";

pub(super) fn size_axis(is_log: bool) -> Axis {
    Axis::new("nodes, n", is_log)
}

fn typeset(formula: &str) -> String {
    (formula.to_owned() + " ")
        .replace("^2 ", "² ")
        .trim_end()
        .replace("sqrt ", "√")
        .replace(" - ", " − ")
}

/// Rows in which the formulas, but not the first column's names, are typeset.
pub(super) fn typeset_rows(
    rows: impl IntoIterator<Item = Vec<String>>,
) -> impl Iterator<Item = Vec<String>> {
    rows.into_iter().map(|mut row| {
        row[1..].iter_mut().for_each(|cell| *cell = typeset(cell));
        row
    })
}

impl Estimate {
    /// The means up to `most` nodes and their fitted curve, each over n to some `power`.
    fn series(&self, cost: Quantity, power: i32, most: u64, pen: usize) -> Series {
        let scaled = |value: f64, n: f64| value / libm::pow(n, power.into());
        let dot = |it: &Measurement| {
            let ((summary, _), x) = (cost.of(it)?, it.n as f64);
            let bar = summary.ci95.map(|ends| ends.map(|end| scaled(end, x)));
            let dot = Dot { x, y: scaled(summary.mean, x), bar };
            (it.n <= most).then_some(dot.lower_bound_if(cost.is_censored(it)))
        };
        let dots: Vec<_> = self.costs.iter().filter_map(dot).collect();
        let Some(fit) = self.decided(cost) else {
            let is_cut = self.costs.iter().any(|it| it.unfinished > 0);
            let label =
                if is_cut { "undecided; lower bounds, as runs were cut off" } else { "undecided" };
            return Series { label: label.to_owned(), pen, dots, ..Series::default() };
        };
        let [first, last] = [fit.range[0] as f64, dots.last().map_or(0.0, |dot| dot.x)];
        let sizes = (0..=60).map(|step| first * libm::pow(last / first, f64::from(step) / 60.0));
        let curve = sizes.filter(|_| first < last).map(|n| [n, scaled(fit.at(n), n)]).collect();
        Series { label: typeset(&fit.formula()), pen, dots, curve, ..Series::default() }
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
}

/// All the algorithms in one figure, as far in n as most of them were measured.
fn compare(page: &mut Page, estimates: &[&Estimate]) {
    let mut reaches: Vec<_> = estimates.iter().map(|it| it.costs[it.costs.len() - 1].n).collect();
    reaches.sort_unstable();
    let firsts = estimates.iter().map(|it| it.costs[it.costs.len().min(4) - 1].n);
    let most = firsts.fold(reaches[(reaches.len() - 1) / 2], u64::max);
    let all = |cost: Cost, power| {
        let of = |(pen, it): (usize, &&Estimate)| {
            let series = it.series(cost.into(), power, most, pen);
            Series { label: format!("{}: {}", it.title(), series.label), ..series }
        };
        estimates.iter().enumerate().map(of).collect::<Vec<_>>()
    };
    let messages = all(Cost::Messages, 1);
    // One quadratic algorithm would press the others flat against a linear axis.
    let is_steep = messages.iter().flat_map(|it| &it.dots).any(|dot| dot.y > 200.0);
    let plot =
        |title: &str, y, series| Plot { title: title.to_owned(), x: size_axis(true), y, series };
    let plots = [
        plot("Time", Axis::new("pips or lock steps", true), all(Cost::Time, 0)),
        plot("Messages", Axis::new("messages or beeps per node", is_steep), messages),
    ];
    page.figure(
        &plots,
        &format!("{BARS} Curves are the fits; their formulas are for all nodes together."),
    );
}

fn detail(page: &mut Page, estimates: &[&Estimate]) {
    for (pen, it) in estimates.iter().enumerate() {
        page.heading(&it.title());
        page.figure(&Vec::from_iter(it.means().map(|cost| it.close_up(cost, pen))), BARS);
        let summary = format!("The measurements: {}", it.units());
        let headings = it.cost_headings();
        let headings = Vec::from_iter(headings.iter().map(String::as_str));
        page.fold(&summary, |page| page.table(&headings, it.cost_rows()));
    }
}

impl Illustrated for Estimates {
    fn page(&self) -> Page {
        let estimates: Vec<_> = self.estimates.iter().collect();
        let mut page = Page::new("How the costs of an election grow", seeds(&self.estimates));
        page.table(&FIT_HEADINGS, typeset_rows(self.fit_rows()));
        page.lines(&self.notes());
        page.paragraph(&format!("{} {CAVEAT}", self.key()));
        if estimates.len() > 1 {
            compare(&mut page, &estimates);
        }
        detail(&mut page, &estimates);
        page
    }
}

impl Illustrated for Profiles {
    fn page(&self) -> Page {
        let estimates: Vec<_> = self.profiles.iter().map(|it| &it.estimate).collect();
        let mut page =
            Page::new("Leader elections, checked and measured", seeds(estimates.clone()));
        page.table(
            &Self::headings().each_ref().map(String::as_str),
            typeset_rows(self.table_rows()),
        );
        page.lines(&self.notes());
        page.paragraph(&(self.key().replace('\n', " ") + CAVEAT));
        if estimates.len() > 1 {
            compare(&mut page, &estimates);
        }
        detail(&mut page, &estimates);
        page
    }
}
