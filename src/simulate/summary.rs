//! Samples as means, quantiles and frequencies, with their intervals.

use super::sample::Sample;
use super::tally::LongTally;
use crate::statistics::{Z95, clopper_pearson, student};
use dashu_int::IBig;
use serde::{Deserialize, Deserializer, Serialize};

/// The distribution of a cost.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation. A single run has none, and neither does a censored sample: one
    /// in which some values are only lower bounds, as their runs were cut off.
    pub sd: Option<f64>,
    /// Student's 95% confidence interval for the mean, which a single run does not have. That of a
    /// censored sample has no upper end: it is infinity here, and null in JSON.
    #[serde(default, deserialize_with = "interval")]
    pub ci95: Option<[f64; 2]>,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// A 95% confidence interval for the median, which is valid for any distribution. If there are
    /// too few runs for an upper end, or a censored value leaves it open, that end is infinity here
    /// and null in JSON. Results of formats 1 and 2 have no such interval.
    #[serde(default, deserialize_with = "interval")]
    pub p50_ci95: Option<[f64; 2]>,
    /// The same for the 99th percentile. Its upper end needs at least 368 runs.
    #[serde(default, deserialize_with = "interval")]
    pub p99_ci95: Option<[f64; 2]>,
}

/// How often something happened.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Frequency {
    /// In how many runs.
    pub count: u64,
    /// In what share of the runs.
    pub rate: f64,
    /// Clopper and Pearson's 95% confidence interval for its probability, which is right at 0 too.
    /// Its upper end allows that it happens in every run that was cut off.
    pub ci95: [f64; 2],
}

/// The times from a moment with no serving leader to the next moment with one, after the first
/// election.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Failover {
    /// Their lengths in [pips](crate::Election::pips), if there were any. The interval allows for
    /// correlation between the failovers of one run.
    #[serde(flatten)]
    pub time: Option<Summary>,
    /// How many there were, in all runs together.
    pub count: u64,
    /// How many of those were unfinished when their run stopped. They count with the time until
    /// then, so unless this is 0 the times are lower bounds.
    pub censored: u64,
}

/// By how much a quantity at one point of a sweep exceeds that at the first point, with the runs
/// paired by their random numbers.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The mean, over the runs that have the quantity at both points. A run's `failover` is the mean
    /// of its own, so with several in a run this is not the difference of the points' means.
    pub mean: f64,
    /// Student's 95% confidence interval for it, which a single run does not have.
    pub ci95: Option<[f64; 2]>,
}

/// Reads an interval whose upper end may be null.
pub(super) fn interval<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[f64; 2]>, D::Error> {
    let ends = Option::<(f64, Option<f64>)>::deserialize(from)?;
    Ok(ends.map(|(low, high)| [low, high.unwrap_or(f64::INFINITY)]))
}

impl Summary {
    /// The same, where some values may be only lower bounds. They could be any amount larger, so the
    /// sample then says nothing of the deviation, or of how large the mean can be.
    pub(super) fn censored_if(self, is_censored: bool) -> Self {
        let ci95 = self.ci95.map(|[low, _]| [low, f64::INFINITY]);
        if is_censored { Self { sd: None, ci95, ..self } } else { self }
    }

    /// The same, where runs were cut off that might have added any values.
    pub(super) fn cut_off_if(self, is_cut: bool) -> Self {
        let open = |interval: Option<[f64; 2]>| {
            interval.map(|[low, high]| [low, if is_cut { f64::INFINITY } else { high }])
        };
        Self {
            p50_ci95: open(self.p50_ci95),
            p99_ci95: open(self.p99_ci95),
            ..self.censored_if(is_cut)
        }
    }

    /// The summary of a sample in which `unit` stands for 1.
    pub(super) fn of(sample: &Sample, unit: u64) -> Option<Self> {
        Self::worth(sample, unit, sample.count)
    }

    /// The same, with quantiles that rest on only so many `independent` values.
    fn worth(sample: &Sample, unit: u64, independent: u64) -> Option<Self> {
        let (count, unit) = (sample.count as f64, unit as f64);
        let mean = sample.sum.to_f64().value() / count / unit;
        let sd = (count > 1.0).then(|| (sample.spread() / (count * (count - 1.0))).sqrt() / unit);
        let margin = sd.map(|sd| student(count - 1.0, Z95) * sd / count.sqrt());
        let quantile = |share| sample.quantile(share) as f64 / unit;
        let interval =
            |share| Some(sample.quantile_interval(share, independent).map(|end| end / unit));
        (sample.count > 0).then(|| Self {
            mean,
            sd,
            ci95: margin.map(|margin| [mean - margin, mean + margin]),
            min: quantile(0.0),
            max: sample.max as f64 / unit,
            p50: quantile(0.5),
            p99: quantile(0.99),
            p50_ci95: interval(0.5),
            p99_ci95: interval(0.99),
        })
    }
}

impl Frequency {
    /// Seen in `count` of the `trials`, of which some were `cut_off` and might have shown it too.
    pub(crate) fn among(count: u64, trials: u64, cut_off: u64) -> Self {
        let [low, _] = clopper_pearson(count, trials);
        let [_, high] = clopper_pearson((count + cut_off).min(trials), trials);
        Self { count, rate: count as f64 / trials as f64, ci95: [low, high] }
    }
}

impl Failover {
    /// The mean is a ratio of two sums over runs, and has the standard error of a ratio estimator.
    pub(super) fn of(long: &LongTally, unit: u64, is_cut: bool) -> Self {
        let LongTally { failovers, by_run, censored, .. } = long;
        let ([runs, ss, sk, kk], s, k) = (by_run, &failovers.sum, &IBig::from(failovers.count));
        let residuals = (ss * k * k - sk * s * k * 2u8 + kk * s * s).to_f64().value();
        let (runs, count) = (runs.to_f64().value(), failovers.count as f64);
        let error = (residuals * runs / (runs - 1.0)).sqrt() / (count * count) / unit as f64;
        let margin = (runs > 1.0).then(|| student(runs - 1.0, Z95) * error);
        let widen = |summary: Summary| Summary {
            ci95: margin.map(|margin| [summary.mean - margin, summary.mean + margin]),
            ..summary
        };
        let time = Summary::worth(failovers, unit, long.independent_failovers());
        let time = time.map(|summary| widen(summary).censored_if(*censored > 0).cut_off_if(is_cut));
        Self { time, count: failovers.count, censored: *censored }
    }
}
