//! Whether a published figure and ours agree within their sampling errors.

use super::agreement::{Agreement, SERIES_LIMIT};
use super::published::{GrowthClaim, PublishedExperiment, PublishedSeries, Quantity, Relation};
use crate::estimate::{Cost, Fit};
use crate::exact::ExactCosts;
use crate::simulate::Measurement;
use crate::statistics::{Z95, Z999, chi_squared_limit, student};
use serde::Serialize;

/// The share by which a figure may be wrong and go unnoticed, unless our runs are as many as the
/// authors'. A test that is weaker than that decides nothing.
const RESOLUTION: f64 = 0.05;

/// All that we found on one network.
pub(super) struct Observation {
    pub measured: Measurement,
    pub exact: Option<ExactCosts>,
    /// The length of a round, where the published time is known to count one too many.
    pub extra_round: Option<f64>,
}

/// One published figure beside ours.
#[derive(Serialize)]
pub(crate) struct Row {
    pub n: u64,
    pub initiators: Option<u64>,
    pub published: Option<f64>,
    pub published_sd: Option<f64>,
    pub trials: u64,
    pub mean: f64,
    pub sd: f64,
    pub ci95: [f64; 2],
    pub exact: Option<f64>,
    /// That of the published figure less ours, where ours is the exact one if there is one.
    pub standard_error: f64,
    pub agreement: Agreement,
    #[serde(skip)]
    round: Option<f64>,
    /// By how many standard errors our mean lies above the exact one.
    #[serde(skip)]
    z_from_exact: Option<f64>,
    /// Whether a wrong figure would have been noticed.
    #[serde(skip)]
    has_power: bool,
}

impl Row {
    fn of(
        experiment: &PublishedExperiment,
        printed: &PublishedSeries,
        at: usize,
        found: &Observation,
    ) -> Option<Self> {
        let Measurement { n, initiators, trials, .. } = found.measured;
        let (cost, less, over) = match printed.quantity {
            Quantity::Time => (Cost::Time, 0.0, 1.0),
            Quantity::PerNode => (Cost::Messages, 0.0, n as f64),
            Quantity::Less3n => (Cost::Messages, 3.0 * n as f64, 1.0),
        };
        let convert = |value: f64| (value - less) / over;
        let (summary, _) = cost.of(&found.measured)?;
        let (mean, sd) = (convert(summary.mean), summary.sd? / over);
        let exact = found
            .exact
            .as_ref()
            .map(|costs| if cost == Cost::Time { &costs.time } else { &costs.messages });
        let published_sd = printed.sds.get(at).copied();
        // A bound is a claim about the true mean, so the authors' sampling error is no excuse.
        let is_bound = printed.relation().is_bound();
        let runs = experiment.runs_at(n).filter(|_| !is_bound).map(|runs| runs as f64);

        // The best that is known of one run's deviation: exact, else pooled, else ours, widened
        // for being a sample's.
        let (ours, theirs) = (trials as f64, runs.unwrap_or(0.0));
        let deviation = match (exact.and_then(|cost| cost.sd), published_sd) {
            (Some(exact), _) => exact / over,
            (None, Some(other)) => {
                ((ours * sd * sd + theirs * other * other) / (ours + theirs)).sqrt()
            }
            (None, None) => sd * student(ours - 1.0, Z999) / Z999,
        };
        let shares =
            runs.map_or(0.0, f64::recip) + if exact.is_some() { 0.0 } else { ours.recip() };
        let rounding = printed.last_place * printed.last_place / 12.0 + 1e-18 * mean * mean;
        let exact = exact.map(|cost| convert(cost.mean));
        let standard_error = (deviation * deviation * shares + rounding).sqrt();
        let published = match &printed.curve {
            Some(curve) => Some(curve.at(initiators.unwrap_or(n))),
            None => printed.means[at],
        };
        let margin = published.filter(|_| is_bound).map_or(0.0, |bound| bound - mean);
        let has_power = exact.is_some()
            || runs.is_some_and(|theirs| ours >= theirs)
            || Z999 * standard_error <= margin.max(RESOLUTION * mean);
        Some(Self {
            n,
            initiators,
            published,
            has_power,
            published_sd,
            trials,
            mean,
            sd,
            ci95: summary.ci95?.map(convert),
            exact,
            standard_error,
            agreement: Agreement::Untested,
            round: found.extra_round.filter(|_| cost == Cost::Time),
            z_from_exact: exact
                .map(|exact| (mean - exact) * ours.sqrt() / deviation.max(1e-9 * mean)),
        })
    }

    /// By how much the published figure lies above ours.
    pub fn excess(&self) -> Option<f64> {
        Some(self.published? - self.exact.unwrap_or(self.mean))
    }
}

/// Whether some differences, each in standard errors, lean to one side.
pub(super) fn is_biased(z_scores: &[f64]) -> bool {
    z_scores.iter().sum::<f64>().abs() > SERIES_LIMIT * (z_scores.len() as f64).sqrt()
}

/// Whether the differences, in standard errors, bear a relation out.
fn supports(relation: Relation, z_scores: &[f64]) -> bool {
    let count = |test: fn(f64) -> bool| z_scores.iter().filter(|&&z| test(z)).count();
    // A line that is drawn by eye need not pass through the smallest sizes.
    let is_most = |count: usize| 4 * count > 3 * z_scores.len();
    match relation {
        Relation::Equal if z_scores.len() > 1 => {
            let limit = chi_squared_limit(z_scores.len() as f64, SERIES_LIMIT);
            !is_biased(z_scores) && z_scores.iter().map(|z| z * z).sum::<f64>() <= limit
        }
        Relation::Equal | Relation::Sketch => is_most(count(|z| z.abs() <= Z999)),
        Relation::Below => count(|z| z < -Z999) == 0,
        Relation::Ceiling => is_most(count(|z| z >= -Z999)),
        Relation::Leading => true,
    }
}

fn judge(relation: Relation, rows: &[Row]) -> Agreement {
    let z_scores = |less: fn(&Row) -> Option<f64>| -> Vec<f64> {
        rows.iter()
            .filter_map(|row| Some((row.excess()? - less(row)?) / row.standard_error))
            .collect()
    };
    let (plain, corrected) = (z_scores(|_| Some(0.0)), z_scores(|row| row.round));
    if plain.is_empty() || relation == Relation::Leading {
        return Agreement::Untested;
    }
    let agreement = if supports(relation, &plain) {
        let is_whole = plain.iter().all(|&z| supports(relation, &[z]));
        if is_whole { Agreement::Agrees } else { Agreement::Partly }
    } else if !corrected.is_empty() && supports(relation, &corrected) {
        Agreement::ExtraRound
    } else {
        return Agreement::Differs;
    };
    let has_power = rows.iter().all(|row| row.has_power || row.published.is_none());
    if has_power { agreement } else { Agreement::Undecided }
}

/// One published series beside ours.
pub(crate) struct Comparison {
    pub printed: &'static PublishedSeries,
    pub agreement: Agreement,
    pub rows: Vec<Row>,
}

impl Comparison {
    pub(super) fn of(
        experiment: &PublishedExperiment,
        printed: &'static PublishedSeries,
        found: &[Observation],
    ) -> Self {
        let row = |(at, found)| {
            let row = Row::of(experiment, printed, at, found)?;
            Some(Row { agreement: judge(printed.relation(), std::slice::from_ref(&row)), ..row })
        };
        let rows: Vec<_> = found.iter().enumerate().filter_map(row).collect();
        let agreement =
            if is_biased(&Vec::from_iter(rows.iter().filter_map(|row| row.z_from_exact))) {
                Agreement::Inconsistent
            } else if rows.len() < found.len()
                || found.iter().any(|point| point.measured.is_troubled())
            {
                Agreement::Differs
            } else {
                judge(printed.relation(), &rows)
            };
        Self { printed, agreement, rows }
    }
}

impl GrowthClaim {
    pub(super) fn judge(&self, fit: Option<&Fit>) -> Agreement {
        let Some(fit) = fit.filter(|fit| fit.decided) else { return Agreement::Undecided };
        let [low, high] = fit.ci95.map(|end| (end - fit.coefficient) * SERIES_LIMIT / Z95);
        let agrees = match self.coefficient {
            Some(stated) => {
                fit.growth == self.growth && (low..=high).contains(&(stated - fit.coefficient))
            }
            None => fit.growth <= self.growth,
        };
        if agrees { Agreement::Agrees } else { Agreement::Differs }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{PAPERS, observe};
    use super::*;
    use crate::work::ThreadPool;

    /// The verdicts on time and beeps, if Table 6's first column is held to another setting's runs.
    fn table_6_against(p0: &str, extra_round: bool) -> Vec<Agreement> {
        let column = &PAPERS[0].experiments[4];
        let params = [("p0".to_owned(), p0.to_owned())].into();
        let (algorithm, sizes) = (column.algorithm.clone(), column.sizes.clone());
        let (delay, initiators, fewer_runs, series) = Default::default();
        let other = PublishedExperiment {
            algorithm,
            params,
            delay,
            sizes,
            initiators,
            runs: None,
            fewer_runs,
            series,
        };
        let found = observe(&other, extra_round, 100, 1, &ThreadPool::default()).unwrap();
        column
            .series
            .iter()
            .map(|series| Comparison::of(column, series, &found).agreement)
            .collect()
    }

    #[test]
    fn the_known_round_excuses_no_other_difference() {
        assert_eq!(table_6_against("1", true), [Agreement::ExtraRound, Agreement::Agrees]);
        assert_eq!(table_6_against("1", false), [Agreement::Differs, Agreement::Agrees]);
        assert_eq!(table_6_against("0.7", true), [Agreement::Differs; 2]);
    }

    #[test]
    fn a_series_differs_by_a_small_shift_of_all_figures_or_a_large_one_of_a_few() {
        let scattered = |size: f64| [size, -size].repeat(10);
        assert!(supports(Relation::Equal, &scattered(1.2)));
        assert!(!supports(Relation::Equal, &scattered(2.0)));
        assert!(!supports(Relation::Equal, &[1.2; 20]));
        assert!(supports(Relation::Below, &[9.0, 0.0]) && !supports(Relation::Below, &[9.0, -4.0]));
    }
}
