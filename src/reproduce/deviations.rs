//! Whether published standard deviations could be those of as many runs of ours.
//!
//! Some costs have long tails, so a sample's deviation is far from normal. Each published one is
//! therefore ranked among those of batches of our runs, each as large as the authors'. If both come
//! from one distribution, every rank is equally likely.

use super::agreement::Agreement;
use super::compare::is_biased;
use super::published::{PublishedExperiment, PublishedSeries, Quantity};
use super::runs::{Runs, Setup};
use crate::error::Error;
use crate::simulate::Measurement;

/// One column of published deviations beside ours.
pub(crate) struct Deviations {
    pub experiment: &'static PublishedExperiment,
    pub series: &'static PublishedSeries,
    /// Each is the mean over the sizes, and ours over the batches too.
    pub published: f64,
    pub ours: f64,
    pub agreement: Agreement,
}

/// The place of `value` among `others`, in standard errors from the middle. Ties count half.
fn rank(value: f64, others: &[f64], last_place: f64) -> f64 {
    let side = |other: &f64| ((value - other) / last_place).round().clamp(-1.0, 1.0) / 2.0;
    let count = others.len() as f64;
    others.iter().map(side).sum::<f64>() / (count * (count + 2.0) / 12.0).sqrt()
}

impl Deviations {
    fn of(
        experiment: &'static PublishedExperiment,
        series: &'static PublishedSeries,
        batches: &[Vec<Measurement>],
    ) -> Self {
        let deviation = |batch: &Measurement| match series.quantity {
            Quantity::Time => {
                batch.time.as_ref().and_then(|summary| summary.sd).unwrap_or(f64::NAN)
            }
            _ => batch.messages.sd.unwrap_or(f64::NAN) / batch.n as f64,
        };
        let ours: Vec<Vec<_>> =
            batches.iter().map(|batch| batch.iter().map(deviation).collect()).collect();
        let ranks =
            series.sds.iter().zip(&ours).map(|(&sd, ours)| rank(sd, ours, series.last_place));
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let (is_off, ours) = (is_biased(&Vec::from_iter(ranks)), mean(&ours.concat()));
        let agreement =
            if is_off || ours.is_nan() { Agreement::Differs } else { Agreement::Agrees };
        Self { experiment, series, published: mean(&series.sds), ours, agreement }
    }
}

/// Those of each series of an experiment that gives deviations.
pub(super) fn compare(
    experiment: &'static PublishedExperiment,
    runs: &Runs,
) -> Result<Vec<Deviations>, Error> {
    let given: Vec<_> = experiment.series.iter().filter(|series| !series.sds.is_empty()).collect();
    let batches_at = |&n: &u64| {
        let network =
            Setup { params: experiment.params.clone(), ..Setup::of(&experiment.algorithm, n) };
        let batch = |number: u64| {
            let own = Runs { seed: runs.seed.wrapping_add(number << 32), ..*runs };
            own.sample(&network, experiment.runs_at(n).unwrap_or(runs.trials))
        };
        // Twenty ranks among two batches each can already lie past the limit.
        (1..=(runs.trials / 500).max(2)).map(batch).collect()
    };
    let sizes = experiment.sizes.iter().filter(|_| !given.is_empty());
    let batches: Vec<_> = sizes.map(batches_at).collect::<Result<_, Error>>()?;
    Ok(given.into_iter().map(|series| Deviations::of(experiment, series, &batches)).collect())
}

#[cfg(test)]
mod tests {
    use super::super::PAPERS;
    use super::*;
    use crate::work::ThreadPool;

    #[test]
    fn a_column_of_deviations_fits_its_own_setting_and_not_the_next() {
        let (own, next) = (&PAPERS[0].experiments[4], &PAPERS[0].experiments[5]);
        let runs = Runs { trials: 2000, seed: 1, pool: &ThreadPool::default() };
        assert!(
            compare(own, &runs)
                .unwrap()
                .iter()
                .all(|compared| compared.agreement == Agreement::Agrees)
        );
        let batches = |&n: &u64| {
            let network = Setup::of(&own.algorithm, n);
            Vec::from_iter((1..5).map(|seed| Runs { seed, ..runs }.sample(&network, 100).unwrap()))
        };
        let batches = Vec::from_iter(own.sizes.iter().map(batches));
        for series in &next.series {
            assert_eq!(Deviations::of(next, series, &batches).agreement, Agreement::Differs);
        }
    }
}
