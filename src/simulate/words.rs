//! Why a simulation has no result, in words.

use super::failure::{Failure, Objection, Obstacle};
use super::gate::GateFlaw;
use super::job::{MAX_COUNT, MAX_PIPS, MAX_TRIALS};
use crate::error::Error;
use crate::error::suggest;
use crate::meter::Limit;
use crate::network::words::misbehaves;
use crate::protocol::conduct::Doing;

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Shared(cause) => cause.into(),
            Failure::Refused(name, objection) => objection.error(name),
            Failure::Misbehaves { algorithm, n, seed, trial, step, what } => {
                let what = match &*what.0 {
                    (seat, Some(Doing::Stepping(state)), breach) => {
                        let node = seat.map_or("a node".to_owned(), |seat| format!("node {seat}"));
                        format!("{node}, in the state {state}, {breach}")
                    }
                    _ => what.to_string(),
                };
                misbehaves(
                    algorithm,
                    step,
                    &format!("of trial {trial} (n = {n}, seed {seed})"),
                    what,
                )
            }
            Failure::Stopped(name, n, obstacle) => {
                let what = match obstacle {
                    Obstacle::Limit(Limit::Interrupt) => {
                        "was stopped by Ctrl-C or SIGTERM".to_owned()
                    }
                    Obstacle::Limit(limit) => {
                        format!(
                            "was stopped by {}; raise that limit, or use a smaller n or fewer trials",
                            limit.flag()
                        )
                    }
                    Obstacle::InFlight(most) => format!(
                        "has over {most} messages in flight; use a smaller n, or raise --max-in-flight"
                    ),
                    Obstacle::Odds => {
                        "has too many nodes with different probabilities; use a smaller n"
                            .to_owned()
                    }
                };
                Self::OutOfReach(format!("{name} at n = {n} {what}"))
            }
        }
    }
}

impl Objection {
    /// As the error of a job of the algorithm with this `name`.
    pub(crate) fn error(self, name: &str) -> Error {
        Error::Input(refusal(name, self))
    }
}

fn misfit(name: &str, flaw: GateFlaw) -> String {
    match flaw {
        GateFlaw::Quantity(given, known) => {
            format!(
                "these runs of {name} have no quantity {given:?}; {}",
                suggest(&given, known.iter().map(String::as_str))
            )
        }
        GateFlaw::NeedsLongRun => "only long runs have that quantity; add --for TIME".to_owned(),
        GateFlaw::Statistic(known) => format!("that quantity has no such statistic; write {known}"),
        GateFlaw::NoTime => "that is not a time; leave out the unit".to_owned(),
        GateFlaw::NoUnit => {
            format!("the times of {name} are not in milliseconds; leave out the unit")
        }
        GateFlaw::NoShare => {
            "that is a proportion; give a limit up to 1, or a percentage such as 0.1%".to_owned()
        }
    }
}

fn refusal(name: &str, objection: Objection) -> String {
    match objection {
        Objection::Delay => {
            format!("{name} runs in lock step, so --delay does not apply; leave it out")
        }
        Objection::LongRun => format!(
            "the nodes of {name} beep in lock step and set no timers, so --for, --at and \
             --max-in-flight do not apply; leave them out"
        ),
        Objection::Trials(number) => {
            format!("{number} is out of range for trials; give a number from 1 to {MAX_TRIALS:e}")
        }
        Objection::Rate(fault, rate) => {
            format!("the rate {rate} of {fault} is not a probability; give one in (0, 1]")
        }
        Objection::NoDuration(fault) => format!(
            "the fault {fault} needs a duration; write --fault {fault}=RATE:TIME, as in {fault}=0.001:500"
        ),
        Objection::Count(fault) if fault.can_be_counted() => {
            format!("the count of {fault} is over the limit; give {MAX_COUNT:e} or less")
        }
        Objection::Count(fault) => format!("the fault {fault} takes no count here; give it a rate"),
        Objection::CountWithoutDuration(fault) => format!(
            "a count of {fault} needs a run of a given length; use simulate --for TIME, or give a rate, as in {fault}=0.001{}",
            if fault.ends() { ":500" } else { "" }
        ),
        Objection::UnscriptedInput => {
            "in a simulation, an input needs a time; use simulate --for TIME --at TIME:input=NAME@WHO"
                .to_owned()
        }
        Objection::NoInputs => format!("{name} takes no external inputs; leave out that --at"),
        Objection::OnlyInSearch => {
            "only check takes --lasting and --unreliable; script a lasting fault with --at, \
             or give a rate with --fault"
                .to_owned()
        }
        Objection::Gate(gate, flaw) => format!("--expect '{gate}': {}", misfit(name, flaw)),
        Objection::Duration(fault) => {
            format!("the fault {fault} has no duration; write --fault {fault}=RATE")
        }
        Objection::Pips(pips) => {
            format!("a duration of {pips} is out of range; give one from 1 to {MAX_PIPS:e}")
        }
        Objection::NoSteps => "--max-steps 0 allows no step; give 1 or more".to_owned(),
        Objection::NoMessages => "--max-in-flight 0 allows no message; give 1 or more".to_owned(),
        Objection::LongRunWithGoal => format!(
            "a run of {name} ends when its goal holds, so --for does not apply; leave it out, and use check to see that the goal stays true"
        ),
        Objection::ScriptWithoutDuration => {
            "--at needs a run of a given length; add --for TIME".to_owned()
        }
        Objection::Late(event, last) => {
            format!("--at {event} comes after the run ends, at {last}; raise --for")
        }
        Objection::Nowhere(event, n) => format!(
            "--at {event} names a node or a link that {name} does not have at n = {n}; nodes are numbered from 0"
        ),
    }
}
