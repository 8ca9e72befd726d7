//! Mistakes that `--param flaw=NAME` puts into the glue for raft-rs, to show that they are caught.

use hustings::ParamValue;

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    None,
    /// Messages that must wait for a save are sent before it.
    SendFirst,
    /// The key leaves out a candidate's votes.
    NoVotes,
    /// The key leaves out the ticks since the election timer was reset.
    NoElapsed,
    /// The key leaves out what a leader knows of its followers.
    NoProgress,
}

impl ParamValue for Flaw {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "none" => Ok(Self::None),
            "send-first" => Ok(Self::SendFirst),
            "no-votes" => Ok(Self::NoVotes),
            "no-elapsed" => Ok(Self::NoElapsed),
            "no-progress" => Ok(Self::NoProgress),
            _ => Err("give none, send-first, no-votes, no-elapsed or no-progress".to_owned()),
        }
    }
}
