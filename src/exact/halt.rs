//! Why `exact` gave no figures.

use super::ExactJob;
use crate::meter::Limit;
use crate::network::Cause;
use crate::protocol::Fault;
use crate::protocol::conduct::Misconduct;
use std::fmt;

/// A job, and why it has no answer.
pub(crate) struct Failure(pub Box<(ExactJob, Halt)>);

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.1.fmt(f)
    }
}

/// Why a process was not built or not solved.
#[derive(Debug)]
pub(crate) enum Halt {
    Shared(Cause),
    Unfit(Unfit),
    Limit(Limit),
    /// The process was built, and the limit came while it was solved in fractions.
    SlowFractions(Limit),
    /// The model tells apart values that compare equal.
    Conflates(Misconduct),
    /// A mean is finite, but no `f64` holds it.
    Overflow,
    /// One step costs more than a `u64` holds.
    CostOverflow,
    /// The rarest runs that can be followed still move a mean.
    Unsettled,
    /// The model misbehaved at this step of a run, whose arrangement is yet to be named.
    Breach(u64, Misconduct),
    /// Build it again with less reduction.
    Irreducible,
    /// Build every arrangement, with no symmetry.
    Asymmetric,
    /// Build it again in floating point.
    Inexact,
}

/// What makes no sense in a job.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unfit {
    /// A beeping algorithm has no scheduler.
    LockStep,
    RandomOdds,
    /// The fault has a duration as well as a rate.
    Lasting(Fault),
    /// Its rate is no probability.
    Rate(Fault),
    RatesWithoutClock,
    DistributionWithoutClock,
    WitnessWithRates,
    /// A witness may have at most so many nodes.
    WitnessTooLarge(u64),
}

impl Halt {
    /// The same, with a breach put at this step.
    pub(super) fn at_step(self, step: u64) -> Self {
        if let Self::Breach(_, what) = self { Self::Breach(step, what) } else { self }
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
