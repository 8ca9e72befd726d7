//! One command's results at each point of a sweep.

use super::axis::Axis;
use super::page::{Illustrated, Page};
use super::plot::{Dot, Plot, Series};
use super::text::{count, table};
use super::{Case, Outcome, Report};
use crate::stored::json::{Value, json};
use crate::sweep::Point;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// More distributions in one plot could not be told apart.
const MAX_CURVES: usize = 14;

/// A report for each point. Where nothing is swept, it is its one report in every format.
pub(crate) struct Swept<R>(pub Vec<(Point, R)>);

/// One quantity of one algorithm at one size.
pub(super) struct Row {
    pub algorithm: String,
    pub n: u64,
    pub quantity: String,
    /// Under the headings after the first.
    pub cells: Vec<String>,
    /// What the curve goes through, and its 95% interval.
    pub value: Option<f64>,
    pub band: Option<[f64; 2]>,
    /// Whether the value is only a lower bound.
    pub is_bound: bool,
    /// Rising values, each with its probability.
    pub masses: Vec<[f64; 2]>,
}

/// A report that can be one point of a sweep.
pub(super) trait Sweepable: Report {
    const TITLE: &'static str;
    /// That of the quantity, and then those of the cells.
    const HEADINGS: &'static [&'static str];

    /// Whether each row's first cell is a verdict, so that the margin can be put in words.
    const HAS_VERDICTS: bool = false;

    /// Its rows, as one of `all` the reports.
    fn sweep_rows(&self, all: &[&Self]) -> Vec<Row>;

    /// What went wrong in one of its cases, where the outcome does not tell.
    fn kinds_of_trouble(&self, _case: usize) -> Vec<&str> {
        Vec::new()
    }

    /// A clause for each property that did not hold, such as "bully: terminates is violated".
    fn setbacks(&self) -> Vec<(Outcome, String)>;

    /// What to say first where nothing went wrong in `all` the reports.
    fn success(_all: &[&Self]) -> Option<String> {
        None
    }

    /// The last lines, under the `table` of `all` the reports.
    fn footer(all: &[&Self], table: &str) -> String;
}

impl Row {
    pub fn new(algorithm: &str, n: u64, quantity: &str) -> Self {
        let (cells, value, band, is_bound, masses) = Default::default();
        Self {
            algorithm: algorithm.to_owned(),
            n,
            quantity: quantity.to_owned(),
            cells,
            value,
            band,
            is_bound,
            masses,
        }
    }

    pub fn network(&self) -> String {
        format!("{}, n = {}", self.algorithm, count(self.n))
    }
}

/// A plot of distribution functions for each quantity, with a curve for each labelled row.
pub(super) fn distribution_plots<'a>(rows: impl Iterator<Item = (String, &'a Row)>) -> Vec<Plot> {
    let (mut plots, mut pens) = (IndexMap::<_, Vec<Series>>::new(), IndexSet::new());
    for (label, row) in rows.filter(|it| !it.1.masses.is_empty()) {
        let (pen, masses) = (pens.insert_full(label.clone()).0, row.masses.clone());
        plots.entry(&row.quantity).or_default().push(Series {
            label,
            pen,
            masses,
            ..Series::default()
        });
    }
    let mut all = Vec::new();
    for (quantity, mut rest) in plots {
        while !rest.is_empty() {
            let series: Vec<_> = rest.drain(..rest.len().min(MAX_CURVES)).collect();
            let values = || series.iter().flat_map(|it| &it.masses).map(|mass| mass[0]);
            let least = values().fold(f64::MAX, f64::min);
            let is_wide = least > 0.0 && values().any(|value| value > 50.0 * least);
            let (x, y) =
                (Axis::new(quantity, is_wide), Axis::new("probability of at most that", false));
            all.push(Plot { title: format!("Distribution: {quantity}"), x, y, series });
        }
    }
    all
}

impl<R> Swept<R> {
    fn alone(&self) -> Option<&R> {
        self.0.first().filter(|it| !it.0.is_swept()).map(|it| &it.1)
    }

    fn reports(&self) -> Vec<&R> {
        self.0.iter().map(|it| &it.1).collect()
    }

    /// The items of each report's `list`, each with its point.
    fn pointed<'a, S: Serialize>(&'a self, list: impl Fn(&'a R) -> S) -> Vec<Value> {
        let mut all = Vec::new();
        for (point, report) in &self.0 {
            let Value::Array(mut items) = json!(list(report)) else { continue };
            items.iter_mut().filter(|_| point.is_swept()).for_each(|it| it["point"] = json!(point));
            all.append(&mut items);
        }
        all
    }
}

/// A sweep's rows, with those of each algorithm, size and quantity together.
struct Table<'a> {
    rows: Vec<(&'a Point, Row)>,
    keys: Vec<&'a str>,
    headings: Vec<&'a str>,
    has_verdicts: bool,
}

impl<'a> Table<'a> {
    fn of<R: Sweepable>(swept: &'a Swept<R>) -> Self {
        let (reports, mut groups) = (swept.reports(), IndexMap::<_, IndexMap<_, Vec<_>>>::new());
        for (point, report) in &swept.0 {
            for row in report.sweep_rows(&reports) {
                let group = groups.entry(row.network()).or_default();
                group.entry(row.quantity.clone()).or_default().push((point, row));
            }
        }
        let keys: Vec<_> = swept.0[0].0.0.keys().map(String::as_str).collect();
        let headings =
            [&["algorithm", ">n", R::HEADINGS[0]], &keys[..], &R::HEADINGS[1..]].concat();
        Self {
            rows: groups.into_values().flat_map(IndexMap::into_values).flatten().collect(),
            keys,
            headings,
            has_verdicts: R::HAS_VERDICTS,
        }
    }

    fn cells(&self) -> Vec<Vec<String>> {
        let mut above: [String; 3] = Default::default();
        let cells = |(point, row): &(&Point, Row)| {
            let mut own = [row.algorithm.clone(), count(row.n), row.quantity.clone()];
            let above = std::mem::replace(&mut above, own.clone());
            let repeated = [3, 2].into_iter().find(|&it| own[..it] == above[..it]).unwrap_or(0);
            own[..repeated].fill(String::new());
            own.into_iter().chain(point.0.values().cloned()).chain(row.cells.clone()).collect()
        };
        self.rows.iter().map(cells).collect()
    }

    /// What tells a row's curve from the others: its network if there are several, and its point
    /// but for one key.
    fn label(&self, point: &Point, row: &Row, but: &str) -> String {
        let (mut rest, first) = (point.clone(), &self.rows[0].1);
        rest.0.remove(but);
        let is_lone =
            self.rows.iter().all(|it| (&it.1.algorithm, it.1.n) == (&first.algorithm, first.n));
        match (rest.is_swept(), is_lone) {
            (false, _) => row.network(),
            (true, true) => rest.to_string(),
            (true, false) => format!("{}, {rest}", row.network()),
        }
    }

    /// The key that has the most values, and those.
    fn main_axis(&self) -> Option<(&str, IndexSet<&String>)> {
        let values =
            |key: &str| IndexSet::<_>::from_iter(self.rows.iter().filter_map(|it| it.0.0.get(key)));
        self.keys.iter().rev().map(|&key| (key, values(key))).max_by_key(|it| it.1.len())
    }

    /// For each verdict that changes along the main axis, the stretches of values that share one.
    fn margins(&self) -> Vec<String> {
        let Some((key, _)) = self.main_axis().filter(|_| self.has_verdicts) else {
            return Vec::new();
        };
        let mut lines = IndexMap::<_, Vec<_>>::new();
        for (point, row) in &self.rows {
            let line = lines.entry((self.label(point, row, key), &row.quantity)).or_default();
            line.extend(row.cells.first().zip(point.0.get(key)));
        }
        let stretch = |alike: &[(&String, &String)]| match alike {
            [(verdict, first), .., (_, last)] => format!("{verdict} for {key} = {first} to {last}"),
            _ => format!("{} for {key} = {}", alike[0].0, alike[0].1),
        };
        let line = |((label, property), verdicts): ((String, &String), Vec<_>)| {
            let stretches =
                Vec::from_iter(verdicts.chunk_by(|a: &(_, _), b| a.0 == b.0).map(stretch));
            (stretches.len() > 1).then(|| format!("{label}, {property}: {}.", stretches.join("; ")))
        };
        lines.into_iter().filter_map(line).collect()
    }

    /// A plot for each quantity, along the main axis.
    fn curves(&self) -> Vec<Plot> {
        let Some((key, values)) = self.main_axis() else { return Vec::new() };
        let numbers: Option<Vec<f64>> =
            values.iter().map(|it| it.parse().ok().filter(|it: &f64| it.is_finite())).collect();
        let axis = || match &numbers {
            Some(all) => {
                let least = all.iter().copied().fold(f64::MAX, f64::min);
                Axis::new(key, least > 0.0 && all.iter().any(|&it| it >= 100.0 * least))
            }
            None => Axis {
                names: values.iter().map(|&it| it.clone()).collect(),
                ..Axis::new(key, false)
            },
        };
        let (mut plots, mut pens) = (IndexMap::<_, IndexMap<_, Vec<Dot>>>::new(), IndexSet::new());
        for (point, row) in &self.rows {
            let at = point.0.get(key).and_then(|value| values.get_index_of(value));
            let Some((at, y)) = at.zip(row.value) else { continue };
            let (x, label) =
                (numbers.as_ref().map_or(at as f64, |it| it[at]), self.label(point, row, key));
            let pen = pens.insert_full(label).0;
            let dot = Dot { x, y, bar: row.band }.lower_bound_if(row.is_bound);
            plots.entry(&row.quantity).or_default().entry(pen).or_default().push(dot);
        }
        let series = |(pen, mut dots): (usize, Vec<Dot>)| {
            dots.sort_by(|a, b| a.x.total_cmp(&b.x));
            Series { label: pens[pen].clone(), pen, dots, is_joined: true, ..Series::default() }
        };
        let plot = |(quantity, curves): (&String, IndexMap<_, _>)| Plot {
            title: format!("{quantity}, by {key}"),
            x: axis(),
            y: Axis::new(quantity, false),
            series: curves.into_iter().map(series).collect(),
        };
        plots.into_iter().map(plot).collect()
    }
}

/// For each case, all that is said of the first point that has each outcome or trouble. The table has
/// the others.
fn details<R: Sweepable>(swept: &Swept<R>) -> String {
    let (mut text, mut told) = (String::new(), std::collections::BTreeSet::new());
    for (point, report) in &swept.0 {
        for (at, case) in
            report.cases().into_iter().enumerate().filter(|it| !it.1.detail.is_empty())
        {
            if told.insert((at, case.outcome, report.kinds_of_trouble(at))) {
                text += &format!("At {point}:\n{}\n\n", case.detail.trim_end());
            }
        }
    }
    text
}

impl<R: Sweepable> Report for Swept<R> {
    const COMMAND: &'static str = R::COMMAND;

    fn results(&self) -> impl Serialize {
        self.pointed(R::results)
    }

    fn is_shard(&self) -> bool {
        self.0.iter().any(|it| it.1.is_shard())
    }

    fn text(&self) -> String {
        if let Some(report) = self.alone() {
            return report.text();
        }
        let all = Table::of(self);
        let rows = table(&all.headings, all.cells());
        let margins = match all.margins().join("\n") {
            none if none.is_empty() => none,
            lines => format!("Of the values tried:\n{lines}\n\n"),
        };
        format!("{rows}\n{margins}{}{}", details(self), R::footer(&self.reports(), &rows))
    }

    fn rows(&self) -> impl Serialize {
        self.pointed(R::rows)
    }

    fn header(&self) -> &'static str {
        self.0[0].1.header()
    }

    fn cases(&self) -> Vec<Case> {
        let of = |(point, report): &(Point, R)| {
            let at = if point.is_swept() { format!(", {point}") } else { String::new() };
            report.cases().into_iter().map(move |case| Case { name: case.name + &at, ..case })
        };
        self.0.iter().flat_map(of).collect()
    }

    fn outcome(&self) -> Outcome {
        self.0.iter().map(|it| it.1.outcome()).max().unwrap_or(Outcome::Held)
    }
}

impl<R: Sweepable + Illustrated> Illustrated for Swept<R> {
    fn headlines(&self, outcome: Outcome) -> Vec<String> {
        let of = |(point, report): &(Point, R)| {
            let at = if point.is_swept() { format!("At {point}: ") } else { String::new() };
            report.headlines(outcome).into_iter().map(move |it| format!("{at}{it}"))
        };
        self.0.iter().flat_map(of).collect()
    }

    fn page(&self) -> Page {
        if let Some(report) = self.alone() {
            return report.page();
        }
        let (all, mut page) = (Table::of(self), Page::new(R::TITLE, String::new()));
        for margin in all.margins() {
            page.verdict(self.outcome(), &format!("Of the values tried for {margin}"));
        }
        let mut setbacks = IndexMap::<_, IndexSet<_>>::new();
        for (at, (_, report)) in self.0.iter().enumerate() {
            report
                .setbacks()
                .into_iter()
                .for_each(|it| _ = setbacks.entry(it).or_default().insert(at));
        }
        setbacks.sort_by(|a, _, b, _| b.0.cmp(&a.0));
        for ((outcome, clause), points) in setbacks {
            let share = match (points.len(), self.0.len()) {
                (some, all) if some < all => format!("{some} of {all} points"),
                _ => "every point".to_owned(),
            };
            page.verdict(outcome, &format!("{clause} at {share}."));
        }
        R::success(&self.reports()).into_iter().for_each(|it| page.verdict(Outcome::Held, &it));
        page.table(&all.headings, all.cells());
        page.lines(&(details(self) + &R::footer(&self.reports(), &all.cells().concat().concat())));
        let distributions =
            distribution_plots(all.rows.iter().map(|(at, row)| (all.label(at, row, ""), row)));
        for (plots, caption) in [
            (
                all.curves(),
                "A band, where there is one, is the 95% interval. An arrow marks a lower bound.",
            ),
            (distributions, "Each curve gives the probability of at most that cost."),
        ] {
            if !plots.is_empty() {
                page.figure(&plots, caption);
            }
        }
        page
    }
}
