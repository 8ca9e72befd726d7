//! `simulate`, from the command line and from a user's test.

mod command_line;
mod costs;
mod faults;
mod gates;
mod liveness;
mod long_runs;
mod outages;
mod own_models;
mod production;
mod purity;
mod statistics;

use hustings::{Frequency, Summary};

/// Asserts that a mean is within four standard errors of what is expected.
#[track_caller]
fn assert_mean(cost: &Summary, trials: u64, expected: f64) {
    let error = cost.sd.unwrap() / (trials as f64).sqrt();
    let slack = 4.0 * error + 1e-9 * expected;
    assert!((cost.mean - expected).abs() <= slack, "{cost:?} does not fit {expected}");
}

/// Asserts that a rate is within four standard errors of the probability `p`.
#[track_caller]
fn assert_rate(frequency: &Frequency, trials: u64, p: f64) {
    let slack = 4.0 * (p * (1.0 - p) / trials as f64).sqrt();
    assert!((frequency.rate - p).abs() <= slack, "{frequency:?} does not fit {p}");
}
