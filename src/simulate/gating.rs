//! The intervals by which gates are decided.

use super::batch::Batch;
use super::failure::Objection;
use super::gate::{Doubt, Gate, GateFlaw, GateVerdict, Statistic, is_named};
use super::measurement::Measurement;
use super::sample::{Bin, FEWEST_RUNS, Sample};
use super::summary::{Frequency, Summary};
use super::trial::ONE;
use crate::network::Unit;
use crate::statistics::{Z95, runs_to_bound_quantile, student};

/// All that is known of a quantity, none of which is negative.
const UNKNOWN: [f64; 2] = [0.0, f64::INFINITY];

/// By how much Student's interval is widened where the runs are too few for their skew. That makes it
/// about six standard errors, which by Chebyshev's inequality any mean keeps within 97 times in 100.
const WIDENING: f64 = 3.0;

/// A statistic's value in the runs, its interval, and why that is not narrower.
type Reading = (Option<f64>, [f64; 2], Doubt);

impl Batch {
    /// The same trials, held to some `gates`.
    pub fn gated(self, gates: &[Gate]) -> Result<Self, Objection> {
        let costs = Vec::from_iter(self.tally.costs.iter().map(|(name, _)| name.as_str()));
        let misfit = gates.iter().find(|gate| gate.unit == Unit::Ms && self.unit != Unit::Ms);
        let misfit = misfit.map(|gate| Objection::Gate(gate.text.clone(), GateFlaw::NoUnit));
        match Objection::to_gates(gates, &costs, self.tally.long.is_some()).or(misfit) {
            Some(objection) => Err(objection),
            None => Ok(Self { gates: gates.to_vec(), ..self }),
        }
    }

    /// What this batch's own trials came to, if it has any.
    pub fn measurement(&self) -> Option<Measurement> {
        let figures = self.figures()?;
        let decide = |gate: &Gate| {
            let (value, ci95, doubt) = if gate.is_on_runs() {
                read_share(gate, &figures)
            } else {
                self.read_cost(gate, &figures)
            };
            GateVerdict {
                expect: gate.text.clone(),
                value,
                ci95,
                verdict: gate.verdict(ci95),
                doubt,
            }
        };
        Some(Measurement { expectations: self.gates.iter().map(decide).collect(), ..figures })
    }

    fn read_cost(&self, gate: &Gate, figures: &Measurement) -> Reading {
        let (tally, long) = (&self.tally, self.tally.long.as_ref());
        let share = long.map(|long| ("leaderless_share", &long.leaderless, ONE as u64));
        let (name, sample, unit) = (self.samples().chain(share))
            .find(|(name, ..)| is_named(&gate.quantity, name))
            .expect("the gate has been admitted");
        let (summary, runs) = match long.zip(figures.long_runs).filter(|_| name == "failover") {
            Some((long, figures)) => (figures.failover.time, long.independent_failovers()),
            None => (self.summary(sample, unit), sample.count),
        };
        // A run that stalled has no time, because it would never have finished.
        let (mut sample, stalled) =
            (sample.clone(), if name == "time" { tally.stalled } else { 0 });
        if stalled > 0 {
            sample.bin(Bin { least: sample.max, count: stalled, censored: stalled });
        }
        let censored: u64 = sample.bins().map(|bin| bin.censored).sum();
        let exactly = |value: f64| (value, [value; 2], 0);
        let (value, [mut low, mut high], fewest_runs) = match (gate.statistic, summary) {
            (Statistic::Count, _) => exactly(sample.count as f64),
            (Statistic::Censored, _) => exactly(censored as f64),
            (_, None) => return (None, UNKNOWN, Doubt::NoValues),
            (Statistic::Mean, Some(summary)) => {
                let is_supported = !figures.unsupported.iter().any(|own| own == name);
                (summary.mean, mean_interval(summary, runs, is_supported), FEWEST_RUNS + 1)
            }
            (Statistic::Deviation, Some(Summary { sd, .. })) => {
                let sd = sd.filter(|_| censored == 0);
                let Some(sd) = sd else {
                    return (
                        None,
                        UNKNOWN,
                        if runs > 1 { Doubt::Censored } else { Doubt::TooFewRuns(FEWEST_RUNS + 1) },
                    );
                };
                (sd, deviation_interval(&sample, sd, runs), FEWEST_RUNS + 1)
            }
            (Statistic::Quantile(share), _) => {
                let interval =
                    sample.quantile_interval(share, runs + stalled).map(|end| end / unit as f64);
                (
                    sample.quantile(share) as f64 / unit as f64,
                    interval,
                    runs_to_bound_quantile(share),
                )
            }
            (Statistic::Least, Some(Summary { min, .. })) => {
                (min, [min, sample.ceiling_at(1) / unit as f64], 0)
            }
            (Statistic::Greatest, Some(Summary { max, .. })) => {
                (max, [max, sample.ceiling_at(sample.count) / unit as f64], 0)
            }
        };
        if tally.cut_off > 0 || stalled > 0 && gate.statistic == Statistic::Mean {
            high = f64::INFINITY;
        }
        // The failovers that a run would have had after it was cut off could be any number, of any length.
        if tally.cut_off > 0
            && name == "failover"
            && !matches!(gate.statistic, Statistic::Greatest | Statistic::Count)
        {
            low = 0.0;
        }
        let doubt = if runs + stalled < fewest_runs {
            Doubt::TooFewRuns(fewest_runs)
        } else if high.is_infinite() {
            Doubt::Censored
        } else {
            Doubt::Chance
        };
        (Some(value), [low.max(0.0), high], doubt)
    }
}

fn read_share(gate: &Gate, figures: &Measurement) -> Reading {
    let count = match gate.quantity.as_str() {
        "two_leaders" => figures.two_leaders.count,
        "ever_two_leaders" => figures.ever_two_leaders.unwrap_or(figures.two_leaders).count,
        "no_leader" => figures.no_leader.count,
        "any_violation" => figures.violations,
        "stalled" => figures.stalled,
        "unfinished" => figures.unfinished,
        "unelected" => figures.long_runs.map_or(0, |long| long.unelected),
        _ => figures.long_runs.map_or(0, |long| long.no_serving_leader),
    };
    let unknown = if gate.quantity == "unfinished" { 0 } else { figures.unfinished };
    let doubt = if unknown > 0 { Doubt::Censored } else { Doubt::Chance };
    match (gate.statistic, Frequency::among(count, figures.trials, unknown)) {
        (Statistic::Count, _) => {
            (Some(count as f64), [count as f64, (count + unknown) as f64], doubt)
        }
        (_, Frequency { rate, ci95, .. }) => (Some(rate), ci95, doubt),
    }
}

/// The interval of a mean over so many independent `runs`. One that the runs do not support is widened,
/// and that of a few runs which are all alike says nothing.
fn mean_interval(Summary { mean, ci95, .. }: Summary, runs: u64, is_supported: bool) -> [f64; 2] {
    match ci95 {
        Some(interval) if is_supported => interval,
        Some(interval) if interval[0] < mean || runs > FEWEST_RUNS => {
            interval.map(|end| mean + WIDENING * (end - mean))
        }
        _ => UNKNOWN,
    }
}

/// The interval of a deviation. The logarithm of a sample's variance is about normal, with a variance
/// that depends on the kurtosis, so the values themselves need not be normal.
fn deviation_interval(sample: &Sample, sd: f64, runs: u64) -> [f64; 2] {
    if runs <= FEWEST_RUNS {
        return UNKNOWN;
    } else if sd == 0.0 {
        return [0.0; 2];
    }
    let runs = runs as f64;
    let error = ((sample.kurtosis() - (runs - 3.0) / runs).max(0.0) / (runs - 1.0)).sqrt();
    let factor = libm::exp(student(runs - 1.0, Z95) * error / 2.0);
    [sd / factor, sd * factor]
}
