//! Why a simulation has no result.

use super::gate::{Gate, GateFlaw};
use super::script::Scripted;
use crate::meter::Limit;
use crate::network::Cause;
use crate::protocol::Fault;
use crate::protocol::conduct::Misconduct;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Failure {
    Shared(Cause),
    Refused(&'static str, Objection),
    /// The model broke a rule at this step of a trial; step 0 is the start.
    Misbehaves {
        algorithm: &'static str,
        n: u64,
        seed: u64,
        trial: u64,
        step: u64,
        what: Misconduct,
    },
    /// The work on this many nodes was given up.
    Stopped(&'static str, u64, Obstacle),
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self::Shared(cause)
    }
}

/// What is wrong with a job, beyond its network.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Objection {
    /// Beeping nodes have no delays.
    Delay,
    /// Nor timers that could be kept going.
    LongRun,
    /// A run ends at its goal.
    LongRunWithGoal,
    Trials(u64),
    Rate(Fault, f64),
    /// The fault ends, and nothing says when.
    NoDuration(Fault),
    /// The fault does not end, and is given a duration.
    Duration(Fault),
    /// A run or a fault is to last so many pips.
    Pips(u64),
    NoSteps,
    NoMessages,
    ScriptWithoutDuration,
    /// The event comes after the run's last pip, which is this.
    Late(Scripted, u64),
    /// The event names a seat or a link that a network of this size does not have.
    Nowhere(Scripted, u64),
    /// The script gives an input, and the model takes none.
    NoInputs,
    /// Inputs are given a rate or a count.
    UnscriptedInput,
    /// This fault cannot be given that count.
    Count(Fault),
    CountWithoutDuration(Fault),
    /// The network is unreliable or has lasting faults, which only a search can do without odds.
    OnlyInSearch,
    /// A gate, as it was written, cannot be applied.
    Gate(String, GateFlaw),
}

impl Objection {
    /// What is wrong with some gates, for runs that have these `costs` of the model's own.
    pub(super) fn to_gates(gates: &[Gate], costs: &[&str], is_long: bool) -> Option<Self> {
        gates
            .iter()
            .find_map(|gate| Some(Self::Gate(gate.text.clone(), gate.flaw(costs, is_long)?)))
    }
}

/// What a run cannot get past.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    Limit(Limit),
    /// More messages than this are in flight.
    InFlight(u64),
    /// More nodes drew their own odds than can be kept.
    Odds,
}
