//! The single numbers that the papers' lemmas and proofs state, each worked out again.

use super::agreement::{Agreement, SERIES_LIMIT};
use super::orders::Statistic;
use super::runs::{Runs, Setup};
use super::term::harmonic;
use super::walks::Walk;
use crate::error::Error;
use crate::estimate::Cost;
use serde::{Deserialize, Serialize};

/// A number that a paper states.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    pub exhibit: String,
    pub statement: String,
    pub bound: Bound,
    pub published: f64,
    of: Subject,
    /// What we find in its place, and why. It excuses that value and no other.
    pub known: Option<(f64, String)>,
}

/// How the paper claims that the true value compares with the published one.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Bound {
    Equal,
    AtMost,
    AtLeast,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Subject {
    Orders(Statistic),
    Walk(Walk),
    /// The mean messages of a node, over sampled runs.
    Sampled(Setup),
    /// The greatest exact mean of a node's messages, at these sizes.
    MostPerNode(String, Vec<u64>),
    LeastTime(Setup),
    MostTime(Setup),
    /// The coefficient of n² in the most messages of any run, from the second difference.
    Quadratic(String),
    /// The exact mean messages on unoriented rings, over those on oriented ones.
    Unoriented(Setup),
    /// By how much the O(1) of Proposition 3.1 grows from the first size to the second.
    Rest(u64, u64),
    /// The slope of Proposition 3.1's formula against Hn, at this size.
    Slope(u64),
}

/// A claim beside our value.
pub(crate) struct Tested {
    pub claim: &'static Claim,
    pub ours: f64,
    /// Zero unless ours is sampled.
    pub standard_error: f64,
    pub agreement: Agreement,
}

/// Lavault's mean messages of a node under Algorithm P, less its O(1): ¾ Hn − Sn, by his (3.3).
fn lavault_mean(n: u64) -> f64 {
    let products = (1..=n).scan(1.0, |product, i| {
        Some(std::mem::replace(product, *product * (1.0 + 0.5 / i as f64)))
    });
    let q: Vec<f64> = products.collect();
    let term = |alpha: usize, beta: usize| {
        let (a, b) = (alpha as f64, beta as f64);
        (a - b / 2.0) * q[beta - 2] / q[alpha - 1] / (4.0 * b * (a - 1.0) * (b - 1.0))
    };
    let inner = |beta: usize| (beta / 2 + 1..beta).map(|alpha| term(alpha, beta)).sum::<f64>();
    0.75 * harmonic(n) - (3..=n as usize).map(inner).sum::<f64>()
}

impl Subject {
    /// Its value, and the standard error of that.
    fn evaluate(&self, runs: &Runs) -> Result<(f64, f64), Error> {
        let per_node = |network: &Setup, trials| -> Result<_, Error> {
            let (mean, error) = Runs::mean(Cost::Messages, &runs.sample(network, trials)?);
            Ok((mean / network.n as f64, error / network.n as f64))
        };
        let whole = |cost: Option<u64>| cost.map_or(f64::NAN, |exact| exact as f64);
        let exact = match self {
            Self::Orders(statistic) => statistic.evaluate(),
            Self::Walk(walk) => walk.evaluate(),
            Self::Sampled(network) => return per_node(network, 10 * runs.trials),
            Self::MostPerNode(algorithm, sizes) => {
                let mean = |&n: &u64| {
                    runs.solve(&Setup::of(algorithm, n)).map(|costs| costs.messages.mean / n as f64)
                };
                sizes.iter().try_fold(0.0, |most, n| mean(n).map(|average| average.max(most)))?
            }
            Self::LeastTime(network) => whole(runs.solve(network)?.time.min),
            Self::MostTime(network) => whole(runs.solve(network)?.time.max),
            Self::Quadratic(algorithm) => {
                let most =
                    |n| runs.solve(&Setup::of(algorithm, n)).map(|costs| whole(costs.messages.max));
                (most(6)? - 2.0 * most(4)? + most(2)?) / 8.0
            }
            Self::Unoriented(network) => {
                let unoriented = Setup { is_unoriented: true, ..network.clone() };
                runs.solve(&unoriented)?.messages.mean / runs.solve(network)?.messages.mean
            }
            &Self::Rest(small, large) => {
                let rest = |n| {
                    let found = per_node(&Setup::of("algorithm-p", n), 20 * runs.trials);
                    found.map(|(mean, error)| (mean - lavault_mean(n), error))
                };
                let (small, large) = (rest(small)?, rest(large)?);
                return Ok((large.0 - small.0, libm::hypot(small.1, large.1)));
            }
            &Self::Slope(n) => {
                (lavault_mean(n) - lavault_mean(n / 2)) / (harmonic(n) - harmonic(n / 2))
            }
        };
        Ok((exact, 0.0))
    }
}

impl Claim {
    pub(super) fn test(&'static self, runs: &Runs) -> Result<Tested, Error> {
        let (ours, standard_error) = self.of.evaluate(runs)?;
        Ok(Tested {
            claim: self,
            ours,
            standard_error,
            agreement: self.judge(ours, standard_error),
        })
    }

    fn judge(&self, ours: f64, standard_error: f64) -> Agreement {
        /// The file gives its numbers to five digits.
        const ROUNDING: f64 = 5e-5;
        /// A sampled value that is less sure than this could hide a wrong claim.
        const MAX_MARGIN: f64 = 0.1;
        let margin = SERIES_LIMIT * standard_error;
        let slack = |value: f64| margin + ROUNDING * value.abs();
        let is_near = |value: f64| (ours - value).abs() <= slack(value);
        let holds = is_near(self.published)
            || match self.bound {
                Bound::Equal => false,
                Bound::AtMost => ours < self.published,
                Bound::AtLeast => ours > self.published,
            };
        match &self.known {
            _ if holds && margin > MAX_MARGIN => Agreement::Undecided,
            _ if holds => Agreement::Agrees,
            Some((value, _)) if is_near(*value) => Agreement::Explained,
            _ => Agreement::Differs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::PAPERS;
    use super::*;

    #[test]
    fn a_known_cause_excuses_its_own_value_alone() {
        let claim =
            PAPERS[1].claims.iter().find(|claim| claim.statement.contains("peaks of a ring"));
        let judge = |ours, error| claim.unwrap().judge(ours, error);
        assert_eq!(judge(8.0 / 3.0, 0.0), Agreement::Agrees);
        assert_eq!(judge(7.0 / 3.0, 0.0), Agreement::Explained);
        assert_eq!([2.5, f64::NAN].map(|ours| judge(ours, 0.0)), [Agreement::Differs; 2]);
        assert_eq!(judge(2.5, 0.1), Agreement::Undecided);
    }
}
