//! Why a simulation has no result, in words.

use super::{Failure, MAX_PIPS, MAX_TRIALS, Objection, Obstacle};
use crate::error::Error;
use crate::meter::Limit;
use crate::network::words::misbehaves;
use crate::protocol::conduct::Doing;

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Shared(cause) => cause.into(),
            Failure::Refused(name, objection) => Self::Input(refusal(name, objection)),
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
                    Obstacle::Limit(Limit::Interrupt) => "was stopped by Ctrl-C".to_owned(),
                    Obstacle::Limit(limit) => {
                        format!("was stopped by {}; raise it, or ask for less", limit.flag())
                    }
                    Obstacle::InFlight(most) => format!(
                        "has over {most} messages in flight; use a smaller n, or raise --max-in-flight"
                    ),
                    Obstacle::Odds => {
                        "has too many nodes with odds of their own; use a smaller n".to_owned()
                    }
                };
                Self::OutOfReach(format!("{name} at n = {n} {what}"))
            }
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
            format!("{number} is out of range for trials; give from 1 to {MAX_TRIALS:e}")
        }
        Objection::Rate(fault, rate) => {
            format!("the rate {rate} of {fault} is not a probability; give one in (0, 1]")
        }
        Objection::NoDuration(fault) => format!(
            "a {fault} lasts some time; write --fault {fault}=RATE:PIPS, as in {fault}=0.001:500"
        ),
        Objection::Duration(fault) => {
            format!("the fault {fault} has no duration; write --fault {fault}=RATE")
        }
        Objection::Pips(pips) => {
            format!("a duration of {pips} pips is out of range; give from 1 to {MAX_PIPS:e}")
        }
        Objection::NoSteps => "--max-steps 0 allows no step; give 1 or more".to_owned(),
        Objection::NoMessages => "--max-in-flight 0 allows no message; give 1 or more".to_owned(),
        Objection::ScriptWithoutDuration => {
            "--at scripts a long run, and nothing says how long; add --for PIPS".to_owned()
        }
        Objection::Late(event, last) => {
            format!("--at {event} comes after the last pip, {last}; raise --for")
        }
        Objection::Nowhere(event, n) => format!(
            "--at {event} names a seat or a link that {name} does not have at n = {n}; seats count from 0"
        ),
    }
}
