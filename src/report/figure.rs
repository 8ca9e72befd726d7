//! What plots show. [`super::html`] draws them.

use indexmap::{IndexMap, IndexSet};

/// More distributions in one plot could not be told apart.
const MAX_CURVES: usize = 14;

/// One panel.
pub(crate) struct Plot {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Clone)]
pub(crate) struct Axis {
    pub label: String,
    pub is_log: bool,
    /// What the values 0, 1, 2 and so on stand for, on an axis of things that are not numbers.
    pub names: Vec<String>,
}

impl Axis {
    pub fn new(label: impl Into<String>, is_log: bool) -> Self {
        Self { label: label.into(), is_log, names: Vec::new() }
    }

    /// One that is logarithmic if the `values` are positive, and span a factor of 100 or more.
    pub fn fitting(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let [least, most] = values
            .into_iter()
            .fold([f64::MAX, f64::MIN], |[least, most], value| [least.min(value), most.max(value)]);
        Self::new(label, least > 0.0 && most >= 100.0 * least)
    }
}

/// Points, a curve or a distribution, under one entry of the legend.
#[derive(Clone, Default)]
pub(crate) struct Series {
    pub label: String,
    /// The number of its colour, its marker and its dashes.
    pub pen: usize,
    /// Whether it is someone else's: then it is black, dashed and hollow.
    pub is_quoted: bool,
    pub dots: Vec<Dot>,
    /// Whether a curve joins the dots, with a band in place of their bars.
    pub is_joined: bool,
    pub curve: Vec<[f64; 2]>,
    /// Rising values, each with its probability. They are drawn as a distribution function.
    pub masses: Vec<[f64; 2]>,
}

#[derive(Clone)]
pub(crate) struct Dot {
    pub x: f64,
    pub y: f64,
    /// The ends of its error bar. An infinite upper end makes the dot a lower bound.
    pub bar: Option<[f64; 2]>,
}

impl Dot {
    /// A lower bound is drawn hollow with an arrow upwards, and no curve goes through it.
    pub fn lower_bound_if(self, is_bound: bool) -> Self {
        if is_bound { Self { bar: Some([self.y, f64::INFINITY]), ..self } } else { self }
    }
}

/// Series that are gathered into a plot for each quantity. A label has the same pen in every plot.
#[derive(Default)]
pub(crate) struct Panels {
    quantities: IndexMap<String, IndexMap<usize, Series>>,
    labels: IndexSet<String>,
}

impl Panels {
    pub fn series(&mut self, quantity: &str, label: String) -> &mut Series {
        let (pen, _) = self.labels.insert_full(label.clone());
        let plot = self.quantities.entry(quantity.to_owned()).or_default();
        plot.entry(pen).or_insert_with(|| Series { label, pen, ..Series::default() })
    }

    /// Each quantity's dots, joined into curves along `x`.
    pub fn curves(self, x: &Axis) -> Vec<Plot> {
        let plot = |(quantity, all): (String, IndexMap<_, Series>)| Plot {
            title: format!("{quantity}, by {}", x.label),
            x: x.clone(),
            y: Axis::new(quantity, false),
            series: all.into_values().map(|series| Series { is_joined: true, ..series }).collect(),
        };
        self.quantities.into_iter().map(plot).collect()
    }

    /// Each quantity's masses. Equal distributions would hide each other, so they share a curve.
    pub fn distributions(self) -> Vec<Plot> {
        let mut plots = Vec::new();
        for (quantity, all) in self.quantities {
            let mut distinct = Vec::<Series>::new();
            for series in all.into_values().filter(|series| !series.masses.is_empty()) {
                match distinct.iter_mut().find(|other| other.masses == series.masses) {
                    Some(equal) => equal.label += &format!("; also {}", series.label),
                    None => distinct.push(series),
                }
            }
            let parts = distinct.len().div_ceil(MAX_CURVES);
            plots.extend((1..).zip(distinct.chunks(MAX_CURVES)).map(|(part, series)| {
                let values = series.iter().flat_map(|series| &series.masses).map(|mass| mass[0]);
                let which = if parts > 1 { format!(" ({part} of {parts})") } else { String::new() };
                Plot {
                    title: format!("Distribution: {quantity}{which}"),
                    x: Axis::fitting(&quantity, values),
                    y: Axis::new("cumulative probability", false),
                    series: series.to_vec(),
                }
            }));
        }
        plots
    }
}
