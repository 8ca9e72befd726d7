//! Lavault's statistics of permutations, counted over every order of seven identities.

use crate::network::{Arrangements, Scenario, Symmetry};
use crate::protocol::Identity;
use serde::Deserialize;

const N: usize = 7;

/// A record is larger than all before it. Positions count from 1, as in the paper.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Statistic {
    Records,
    /// How many orders have this many records.
    WithRecords(usize),
    /// From the first identity to the next record, or 0 where there is none.
    DistanceToRecord,
    /// The chance that the records after the first are at these positions and no others.
    RecordsAt([usize; 3]),
    /// The same, but more may follow.
    RecordsBeginAt([usize; 3]),
    /// With a zero at each end, as the paper has it.
    Peaks,
    RingPeaks,
    /// With a zero at the start.
    Rises,
    RisesVariance,
    /// The length of a rising run, over all the runs of all orders.
    RunLength,
    /// The hops from a peak of a ring to the next, over all the peaks of all orders.
    PeakDistance,
    /// The chance that two peaks which are this many hops apart send towards each other.
    Converging(usize),
}

fn records(order: &[Identity]) -> Vec<usize> {
    (1..=N).filter(|&at| order[..at - 1].iter().all(|&earlier| earlier < order[at - 1])).collect()
}

fn peaks(line: &[Identity]) -> f64 {
    line.windows(3).filter(|window| window[0] < window[1] && window[1] > window[2]).count() as f64
}

fn ring_peaks(order: &[Identity]) -> f64 {
    peaks(&[order, &order[..2]].concat())
}

fn rises(order: &[Identity]) -> f64 {
    1.0 + order.windows(2).filter(|window| window[0] < window[1]).count() as f64
}

impl Statistic {
    pub fn evaluate(self) -> f64 {
        let base = Scenario { n: N as u64, ..Scenario::default() };
        let all = Arrangements::new(base, true, Symmetry::None);
        let orders: Vec<_> =
            (0..all.count()).map(|number| all.get(number).identities().to_vec()).collect();
        let sum =
            |of: &dyn Fn(&[Identity]) -> f64| orders.iter().map(|order| of(order)).sum::<f64>();
        let mean = |of: &dyn Fn(&[Identity]) -> f64| sum(of) / orders.len() as f64;
        match self {
            Self::Records => mean(&|order| records(order).len() as f64),
            Self::WithRecords(count) => sum(&|order| f64::from(records(order).len() == count)),
            Self::DistanceToRecord => {
                mean(&|order| records(order).get(1).map_or(0.0, |at| *at as f64 - 1.0))
            }
            Self::RecordsAt(places) => mean(&|order| f64::from(records(order)[1..] == places)),
            Self::RecordsBeginAt(places) => {
                mean(&|order| f64::from(records(order)[1..].starts_with(&places)))
            }
            Self::Peaks => mean(&|order| peaks(&[&[0], order, &[0]].concat())),
            Self::RingPeaks => mean(&ring_peaks),
            Self::Rises => mean(&rises),
            Self::RisesVariance => {
                mean(&|order| rises(order) * rises(order)) - mean(&rises) * mean(&rises)
            }
            Self::RunLength => N as f64 / mean(&|order| N as f64 + 1.0 - rises(order)),
            Self::PeakDistance => N as f64 / mean(&ring_peaks),
            Self::Converging(apart) => {
                let are_peaks =
                    |order: &[Identity]| peaks(&order[..3]) * peaks(&order[apart..apart + 3]);
                let converge =
                    |order: &[Identity]| order[2] < order[0] && order[apart] < order[apart + 2];
                sum(&|order| are_peaks(order) * f64::from(converge(order))) / sum(&are_peaks)
            }
        }
    }
}
