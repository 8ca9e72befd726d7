//! Lavault's Tables 1 and 2: each algorithm's messages on random rings, and on costly ones.

use super::agreement::Agreement;
use super::runs::{Runs, Setup};
use super::term::Term;
use crate::error::Error;
use crate::protocol::Identity;
use serde::{Deserialize, Serialize};

/// The size of the rings.
pub(crate) const N: u64 = 512;

/// The tables give leading terms. This many messages for each node may be added to one.
pub(crate) const LINEAR_TERM: f64 = 5.0;

/// One row of the tables.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RingEntry {
    pub exhibit: String,
    pub algorithm: String,
    pub mean: Option<Term>,
    pub most: Term,
}

/// An order of identities that is the worst, or nearly, for some algorithm.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Order {
    Random,
    /// Every identity travels until it meets the largest.
    Sorted,
    /// Every other node is a peak, and the peaks are sorted and send the same way.
    Zigzag,
    /// Half of the local maxima survive each round.
    BitReversed,
    /// Multiples of the golden ratio, of which a Fibonacci number survive each round.
    Golden,
}

impl Order {
    const BUILT: [Self; 4] = [Self::Sorted, Self::Zigzag, Self::BitReversed, Self::Golden];

    fn ring(self) -> Vec<Identity> {
        let key = |seat: u32| match self {
            Self::Random | Self::Sorted => seat,
            Self::Zigzag => (seat ^ 1).rotate_right(1),
            Self::BitReversed => seat.reverse_bits(),
            Self::Golden => seat.wrapping_mul(0x9e37_79b9),
        };
        let mut keys: Vec<_> = (0..N as u32).map(key).collect();
        keys.sort_unstable();
        (0..N as u32).map(|seat| keys.partition_point(|&it| it <= key(seat)) as u32).collect()
    }
}

/// A row beside our figures.
pub(crate) struct RingCosts {
    pub entry: &'static RingEntry,
    pub mean: f64,
    /// The most messages of any run that we made, and its ring.
    pub most: (f64, Order),
    pub agreement: Agreement,
}

impl RingEntry {
    pub(super) fn measure(&'static self, runs: &Runs) -> Result<RingCosts, Error> {
        let random = runs.sample(&Setup::of(&self.algorithm, N), (runs.trials / 10).max(2))?;
        let (mut most, mut is_troubled) =
            ((random.messages.max, Order::Random), random.is_troubled());
        for order in Order::BUILT {
            let ring = order.ring();
            for ids in [ring.iter().rev().copied().collect(), ring] {
                let run =
                    runs.sample(&Setup { ids: Some(ids), ..Setup::of(&self.algorithm, N) }, 1)?;
                is_troubled |= run.is_troubled();
                if run.messages.max > most.0 {
                    most = (run.messages.max, order);
                }
            }
        }
        let (mean, slack) = (random.messages.mean, LINEAR_TERM * N as f64);
        let fits = most.0 <= self.most.at(N) + slack
            && self.mean.as_ref().is_none_or(|term| (mean - term.at(N)).abs() <= slack);
        let agreement = if fits && !is_troubled { Agreement::Agrees } else { Agreement::Differs };
        Ok(RingCosts { entry: self, mean, most, agreement })
    }
}
