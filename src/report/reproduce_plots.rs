//! The plots of `reproduce`.

use super::document::Blocks;
use super::figure::{Axis, Dot, Plot, Series};
use super::growth_plots::size_axis;
use super::text::bold;
use crate::reproduce::{Comparison, Quantity, Relation, Replication, Reproduction, Row};
use crate::statistics::Z95;

impl Replication {
    fn plot(&self, comparison: &Comparison) -> Plot {
        let x = |row: &Row| row.initiators.unwrap_or(row.n) as f64;
        // Against totals that grow with n, the differences would be too small to see.
        let is_total = comparison.printed.quantity == Quantity::Less3n;
        let scaled = |row: &Row, value: f64| if is_total { value / row.n as f64 } else { value };
        let dot = |row: &Row, y: f64, reach: Option<f64>| Dot {
            x: x(row),
            y: scaled(row, y),
            bar: reach.map(|reach| [y - reach, y + reach].map(|end| scaled(row, end))),
        };
        let curve = |value: fn(&Row) -> Option<f64>| {
            comparison
                .rows
                .iter()
                .filter_map(|row| Some([x(row), scaled(row, value(row)?)]))
                .collect()
        };

        let is_sketch =
            matches!(comparison.printed.relation(), Relation::Sketch | Relation::Ceiling);
        let reach = |row: &Row| if is_sketch { row.sd } else { row.ci95[1] - row.mean };
        let bars = if is_sketch { "standard deviation, as in the paper" } else { "95% interval" };
        let ours = Series {
            label: format!("ours, with its {bars}"),
            dots: comparison.rows.iter().map(|row| dot(row, row.mean, Some(reach(row)))).collect(),
            ..Series::default()
        };
        let exact = comparison.rows.iter().all(|row| row.exact.is_some()).then(|| Series {
            label: "exact".to_owned(),
            pen: 1,
            curve: curve(|row| row.exact),
            ..Series::default()
        });
        let quoted = Series { is_quoted: true, pen: 1, ..Series::default() };
        let published = if comparison.printed.curve.is_some() {
            Series {
                label: format!("published: {}", comparison.claim()),
                curve: curve(|row| row.published),
                ..quoted
            }
        } else {
            let printed = |row: &Row| {
                let error = row.published_sd.unwrap_or(row.sd)
                    / (self.experiment.runs_at(row.n)? as f64).sqrt();
                Some(dot(row, row.published?, Some(Z95 * error)))
            };
            let whose =
                if comparison.printed.sds.is_empty() { " from our standard deviation" } else { "" };
            let label = format!("published, with its 95% interval{whose}");
            Series { label, dots: comparison.rows.iter().filter_map(printed).collect(), ..quoted }
        };

        let is_wide = comparison.rows.iter().any(|row| row.n > 1000);
        let is_by_size = self.experiment.initiators.is_empty();
        let label = self.quantity(comparison).to_owned() + if is_total { ", per node" } else { "" };
        Plot {
            title: format!(
                "{}: {}, {}",
                comparison.printed.exhibit,
                self.title(),
                self.quantity(comparison)
            ),
            x: if is_by_size { size_axis(is_wide) } else { Axis::new("initiators, s", true) },
            y: Axis::new(label, false),
            series: [published].into_iter().chain(exact).chain([ours]).collect(),
        }
    }
}

impl Reproduction {
    /// Adds each published series as a plot and as a table, with two plots in a row.
    pub(super) fn figures(&self, blocks: &mut Blocks) {
        let panels =
            self.replications.iter().map(|replication| replication.comparisons.len()).max();
        for replications in self.replications.chunks((2 / panels.unwrap_or(1)).max(1)) {
            let (mut plots, mut verdicts) = (Vec::new(), Vec::new());
            for replication in replications {
                for comparison in &replication.comparisons {
                    let plot = replication.plot(comparison);
                    verdicts.push(format!("{}: {}.", plot.title, comparison.verdict()));
                    plots.push(plot);
                }
            }
            blocks.figure(plots, &verdicts.join(" "));
            for replication in replications {
                blocks.gap().folded_table(&bold(&replication.heading()), replication.table());
            }
        }
    }
}
