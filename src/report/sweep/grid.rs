//! A sweep's rows as a table, as margins in words, and as plots.

use super::{Row, Sweepable, Swept};
use crate::compact::sort_by;
use crate::report::document::{Blocks, Table};
use crate::report::figure::{Axis, Dot, Panels};
use crate::report::text::count;
use crate::sweep::Point;
use indexmap::{IndexMap, IndexSet};

/// A sweep's rows, with those of each algorithm, size and quantity together.
pub(super) struct Grid<'a> {
    rows: Vec<(&'a Point, Row)>,
    keys: Vec<&'a str>,
    /// The key with the most values, along which margins are reported and curves are drawn.
    main_key: &'a str,
    /// Where each of its values lies: at its number if all are numbers, and else in the order given.
    places: IndexMap<&'a str, f64>,
    is_numeric: bool,
    has_one_network: bool,
}

/// A swept value such as `0.1`, `1/10` or `10%`, as a number.
fn number(value: &str) -> Option<f64> {
    let percentage = value.strip_suffix('%').map(|above| (above, "100"));
    let (above, below) = percentage.or(value.split_once('/')).unwrap_or((value, "1"));
    let parse = |text: &str| text.trim().parse::<f64>().ok();
    Some(parse(above)? / parse(below)?).filter(|number| number.is_finite())
}

/// Puts rows that differ only in one `key` together, in the order of its values' `places`.
fn sort_along(key: &str, places: &IndexMap<&str, f64>, rows: &mut Vec<(&Point, Row)>) {
    let mut curves = IndexMap::<_, Vec<_>>::new();
    for (point, row) in rows.drain(..) {
        let rest = Vec::from_iter(point.0.iter().filter(|(other, _)| *other != key));
        curves.entry(rest).or_default().push((point, row));
    }
    let place = |point: &Point| places[point.0[key].as_str()];
    for mut curve in curves.into_values() {
        sort_by(&mut curve, |a, b| place(a.0).total_cmp(&place(b.0)));
        rows.extend(curve);
    }
}

impl<'a> Grid<'a> {
    pub fn of<R: Sweepable>(Swept(points): &'a Swept<R>) -> Self {
        let reports = Vec::from_iter(points.iter().map(|(_, report)| report));
        let mut networks = IndexMap::<_, IndexMap<_, Vec<_>>>::new();
        for (point, report) in points {
            for row in report.sweep_rows(&reports) {
                let quantities = networks.entry(row.network()).or_default();
                quantities.entry(row.quantity.clone()).or_default().push((point, row));
            }
        }
        let keys = Vec::from_iter(points[0].0.0.keys().map(String::as_str));
        let values = |key: &str| -> IndexSet<&'a str> {
            points.iter().filter_map(|(point, _)| Some(point.0.get(key)?.as_str())).collect()
        };
        let main_key = *keys.iter().rev().max_by_key(|key| values(key).len()).expect("it is swept");
        let values = values(main_key);
        let numbers: Option<Vec<_>> = values.iter().map(|value| number(value)).collect();
        let is_numeric = numbers.is_some();
        let places = numbers.unwrap_or_else(|| (0..values.len()).map(|at| at as f64).collect());
        let places = IndexMap::<_, f64>::from_iter(values.into_iter().zip(places));
        if !R::COMPARES_WITH_FIRST {
            for rows in networks.values_mut().flat_map(IndexMap::values_mut) {
                sort_along(main_key, &places, rows);
            }
        }
        Self {
            has_one_network: networks.len() == 1,
            rows: networks.into_values().flat_map(IndexMap::into_values).flatten().collect(),
            places,
            keys,
            main_key,
            is_numeric,
        }
    }

    /// `headings` are that of the quantity, and then those of each row's cells.
    pub fn table(&self, headings: &[&str]) -> Table {
        let mut above: [String; 3] = Default::default();
        let cells = |(point, row): &(&Point, Row)| {
            let mut own = [row.algorithm.clone(), count(row.n), row.quantity.clone()];
            let above = std::mem::replace(&mut above, own.clone());
            let repeated = [3, 2].into_iter().find(|&end| own[..end] == above[..end]).unwrap_or(0);
            own[..repeated].fill(String::new());
            own.into_iter().chain(point.0.values().cloned()).chain(row.cells.clone()).collect()
        };
        let headings = [&["algorithm", ">n", headings[0]], &self.keys[..], &headings[1..]].concat();
        Table::new(headings, self.rows.iter().map(cells))
    }

    /// What tells a row's curve from the others: its network if there are several, and its point
    /// but for one key.
    fn label(&self, point: &Point, row: &Row, but: &str) -> String {
        let mut rest = point.clone();
        rest.0.remove(but);
        match (rest.is_swept(), self.has_one_network) {
            (false, _) => row.network(),
            (true, true) => rest.to_string(),
            (true, false) => format!("{}, {rest}", row.network()),
        }
    }

    /// Each property whose verdict changes along the main key, with the values that share a verdict.
    pub fn margins(&self) -> Vec<(String, String)> {
        let (key, mut properties) = (self.main_key, IndexMap::<_, Vec<(&str, &str)>>::new());
        for (point, row) in &self.rows {
            let Some(verdict) = &row.verdict else { continue };
            let subject = format!("{}, {}", self.label(point, row, key), row.quantity);
            properties.entry(subject).or_default().push((verdict, &point.0[key]));
        }
        let stretch = |alike: &[(&str, &str)]| match alike {
            [(verdict, first), .., (_, last)] => format!("{verdict} for {key} = {first} to {last}"),
            _ => format!("{} for {key} = {}", alike[0].0, alike[0].1),
        };
        let margin = |(subject, mut verdicts): (String, Vec<(&str, &str)>)| {
            sort_by(&mut verdicts, |a, b| self.places[a.1].total_cmp(&self.places[b.1]));
            let stretches = Vec::from_iter(verdicts.chunk_by(|a, b| a.0 == b.0).map(stretch));
            (stretches.len() > 1).then(|| (subject, stretches.join("; ")))
        };
        properties.into_iter().filter_map(margin).collect()
    }

    /// Adds each quantity's curves along the main key, and its distributions.
    pub fn draw(&self, body: &mut Blocks) {
        let (key, mut curves, mut masses) = (self.main_key, Panels::default(), Panels::default());
        for (point, row) in &self.rows {
            if let Some(y) = row.value {
                let dot = Dot { x: self.places[point.0[key].as_str()], y, bar: row.band };
                let series = curves.series(&row.quantity, self.label(point, row, key));
                series.dots.push(dot.lower_bound_if(row.is_bound));
            }
            masses.series(&row.quantity, self.label(point, row, "")).masses = row.masses.clone();
        }
        let names = self.places.keys().filter(|_| !self.is_numeric).map(|&name| name.to_owned());
        let x =
            Axis { names: names.collect(), ..Axis::fitting(key, self.places.values().copied()) };
        body.figure(
            curves.curves(&x),
            "A band, where there is one, is the 95% interval. An arrow marks a lower bound.",
        );
        body.figure(
            masses.distributions(),
            "Each curve gives the probability of at most that cost.",
        );
    }
}
