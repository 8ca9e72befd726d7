//! What a verdict leaves out or rests on, in words.

pub(crate) mod reductions;

use super::{GIVES_UP_AFTER, Note, RETRIES, SETTLES_AFTER};
use crate::error::Error;
use crate::meter::Limit;
use std::fmt;

/// How much of a verdict rests on sampling.
fn recovered(runs: u64) -> String {
    format!(
        "beyond that, the verdict rests on sampling: {runs} runs were continued at random, and \
         each recovered (it met its deadline, or kept the property for {SETTLES_AFTER} times its \
         longest timer)"
    )
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stopped(Limit::InFlight) => f.write_str("too many messages wait in one channel \
                (the default limit is 256, or 4n); raise it with --max-in-flight COUNT, or use \
                --unreliable if the nodes never stop sending"),
            Self::Stopped(limit) => write!(f, "{} stopped the search", limit.flag()),
            Self::TooManyStates => f.write_str("an arrangement has over 2^32 states"),
            Self::FirstViolation => f.write_str("the search stopped at the first violation"),
            Self::Bounded(boundary, bounds, sampled) => {
                let own = boundary.iter().map(|name| format!("up to {name}, where the model bounds the search"));
                let depth = bounds.depth.map(|max| format!("within --max-depth {max}"));
                let in_flight = bounds.in_flight.map(|max| format!("within --max-in-flight {max}"));
                let bounds = Vec::from_iter(own.chain(depth).chain(in_flight)).join(", and ");
                match (bounds.is_empty(), *sampled) {
                    (_, 0) => write!(f, "no violation {bounds}"),
                    (true, runs) => write!(f, "the clocks have too many readings to try them all; {}", recovered(runs)),
                    (false, runs) => write!(f, "no violation {bounds}; {}", recovered(runs)),
                }
            }
            Self::NoRunEnds => f.write_str("none of the searched runs ends, so the property was \
                never tested; for an algorithm that runs for ever, check stable-leader or an \
                invariant"),
            Self::NoLeader => f.write_str("no node leads in any searched run, so the property was \
                never tested; raise the bounds or n, or find out why no leader is elected"),
            Self::Undecidable => f.write_str("an unreliable network may deliver nothing, or one \
                message for ever, so only invariants and `sometimes` properties can be decided \
                on it; check this property with --schedule any or --delay A..B, or select the \
                others with --property"),
            Self::ReadsMessages => f.write_str("its condition reads the messages in flight, and the search of an unreliable network never removes or counts them; check it with --schedule any --fault loss=any --fault duplicate"),
            Self::NeedsClocks => f.write_str("a deadline needs a search with clocks; add --delay \
                A..B, or select the other properties with --property"),
            Self::Unsettled => f.write_str("a run reaches a bound of the search, and could not be \
                followed until it recovers; raise the bound"),
            Self::SuspectedLivelock => write!(f, "suspected livelock: a run was continued at random for {GIVES_UP_AFTER} times its longest timer, and then {RETRIES} times more, and never recovered"),
            Self::NeverSatisfied => f.write_str("no reachable state satisfies it"),
            Self::NotYetSatisfied => f.write_str("no state within this search's bounds or shard satisfies it"),
            Self::Unconfirmed => f.write_str("the run is too large to print, or to confirm \
                without reductions; try a smaller n"),
            Self::FaultsStop => f.write_str("assuming that the faults stop at some point"),
            Self::TooLarge => f.write_str("the run is too large to print; try a smaller n"),
            Self::Interrupted(cause) => Error::from(cause.clone()).fmt(f),
            Self::Panicked => f.write_str("the search stopped at a panic"),
            Self::NotWithRealOdds => f.write_str("it is violated if every coin toss can go either \
                way, but no such run was found with the model's real probabilities"),
            Self::LoneBeeperUndeclared => f.write_str("the probabilities take unboundedly many \
                values, and the model does not declare Beeping::lone_beeper_is_certain"),
            Self::LoneBeeperNotEnough => f.write_str("the probabilities take unboundedly many \
                values, and the election need not end when exactly one node beeps"),
            Self::LoneBeeperAssumed => f.write_str("assuming that, with probability 1, exactly \
                one node beeps in some toss, as the model declares"),
            Self::TerminationProved(name) => write!(f, "with probability 1, by the Lean theorem {}_terminates", name.replace('-', "_")),
            Self::Recorded(words) => f.write_str(words),
        }
    }
}
