//! A process in either arithmetic, as it is kept for export.

use super::process::{Measure, Process};
use super::solve::Solver;
use super::{ExactJob, Number};
use crate::meter::{Limit, Meter};
use crate::protocol::cost::Total;
use dashu_ratio::RBig;

pub(crate) enum Kept {
    Exact(Process<RBig>),
    Rounded(Process<f64>),
}

/// What was solved.
#[derive(Default)]
pub(crate) struct Export {
    /// One for each arrangement, all equally likely.
    pub processes: Vec<Kept>,
    /// The costs of the busiest node that no finite process has as rewards.
    pub left_out: Vec<Measure>,
}

impl Kept {
    pub(super) fn new(process: Process<RBig>, is_exact: bool) -> Self {
        if is_exact { Self::Exact(process) } else { Self::Rounded(process.rounded()) }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Exact(process) => process.size(),
            Self::Rounded(process) => process.size(),
        }
    }

    pub fn is_lumped(&self, measure: Measure) -> bool {
        match self {
            Self::Exact(process) => process.is_lumped(measure),
            Self::Rounded(process) => process.is_lumped(measure),
        }
    }
}

impl Export {
    pub(super) fn add(&mut self, kept: Kept, job: &ExactJob, meter: &Meter) -> Result<(), Limit> {
        let kept = match kept {
            Kept::Exact(process) => Kept::Exact(self.with_busiest(process, job, meter)?),
            Kept::Rounded(process) => Kept::Rounded(self.with_busiest(process, job, meter)?),
        };
        self.processes.push(kept);
        Ok(())
    }

    fn with_busiest<N: Number>(
        &mut self,
        mut process: Process<N>,
        job: &ExactJob,
        meter: &Meter,
    ) -> Result<Process<N>, Limit> {
        for (cost, _) in
            job.rules.costs.iter().enumerate().filter(|entry| entry.1.total == Total::Max)
        {
            match Solver::new(&process, meter).with_busiest(cost, job.limits.states)? {
                (whole, true) => process = whole,
                _ if self.left_out.contains(&Measure::own(cost)) => {}
                _ => self.left_out.push(Measure::own(cost)),
            }
        }
        Ok(process)
    }
}
