//! What a verdict leaves out or rests on, in words.

pub(crate) mod reductions;

use super::{GIVES_UP_AFTER, Note, RETRIES, SETTLES_AFTER};
use crate::error::Error;
use crate::meter::Limit;
use std::fmt;

/// How much of a verdict rests on sampling.
fn recovered(runs: u64) -> String {
    format!(
        "the rest is sampling: {runs} runs were continued at random, and each recovered \
         (it met its deadline, or kept the property for {SETTLES_AFTER} times its longest timer)"
    )
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stopped(Limit::InFlight) => f.write_str("too many messages wait in one channel (the limit is 256, or 4n); give another with --max-in-flight COUNT, or for messages that never stop use --unreliable"),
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
                    (true, runs) => write!(f, "the clocks have too many readings to try each; {}", recovered(runs)),
                    (false, runs) => write!(f, "no violation {bounds}; {}", recovered(runs)),
                }
            }
            Self::NoRunEnds => f.write_str("no run that was searched ends, so nothing put it to the test; for an algorithm that runs for ever, ask for stable-leader or an invariant"),
            Self::NoLeader => f.write_str("no node leads in any run that was searched, so nothing put it to the test; raise the bounds or n, or see why no leader comes"),
            Self::Undecidable => f.write_str("an unreliable network may deliver nothing, or one message for ever, so it decides only invariants and sometimes; check this property with --schedule any or --delay A..B, or name the others with --property"),
            Self::ReadsMessages => f.write_str("its condition reads the messages in flight, and the search of an unreliable network never removes or counts them; check it with --schedule any --fault loss=any --fault duplicate"),
            Self::NeedsClocks => f.write_str("a deadline needs clocks; add --delay A..B, or name the other properties with --property"),
            Self::Unsettled => f.write_str("some run meets a bound, and could not be followed until it recovers; raise the bound"),
            Self::SuspectedLivelock => write!(f, "suspected livelock: a run was continued at random for {GIVES_UP_AFTER} times its longest timer, and then {RETRIES} times more, and never recovered"),
            Self::NeverSatisfied => f.write_str("no reachable state satisfies it"),
            Self::NotYetSatisfied => f.write_str("no state within this search's bounds or shard satisfies it"),
            Self::Unconfirmed => f.write_str("the run is too large to spell out, or to make again in the reference system; try a smaller n"),
            Self::FaultsStop => f.write_str("given that the faults stop at some point"),
            Self::TooLarge => f.write_str("the run is too large to spell out; try a smaller n"),
            Self::Interrupted(cause) => Error::from(cause.clone()).fmt(f),
            Self::Panicked => f.write_str("the search stopped at a panic"),
            Self::NotWithRealOdds => f.write_str("it fails if any toss may fall either way, but no such run was found with the real odds"),
            Self::LoneBeeperUndeclared => f.write_str("the odds are unbounded, and Beeping::lone_beeper_is_certain is not declared"),
            Self::LoneBeeperNotEnough => f.write_str("the odds are unbounded, and a toss with a lone beeper need not end the election"),
            Self::LoneBeeperAssumed => f.write_str("given that a toss with a lone beeper comes with probability 1, as the model declares"),
            Self::TerminationProved(name) => write!(f, "with probability 1, by the Lean theorem {}_terminates", name.replace('-', "_")),
            Self::Recorded(words) => f.write_str(words),
        }
    }
}
