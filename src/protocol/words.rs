//! The rules that a model broke, in words.

use super::Input;
use super::conduct::{Breach, Doing, Misconduct};
use std::fmt::{self, Display};

impl Display for Misconduct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (seat, doing, breach) = &*self.0;
        let node = seat.map_or("a node".to_owned(), |seat| format!("node {seat}"));
        let doing = match doing {
            None => String::new(),
            Some(Doing::Starting) => ", starting,".to_owned(),
            Some(Doing::Handling { input, state }) => {
                let handling = match input {
                    Input::Message { message, .. } => format!("receiving {message}"),
                    Input::Outside(message) => format!("given the input {message}"),
                    Input::Coin(option) => format!("drawing {option}"),
                    Input::Timer(timer) => format!("timing out on {timer}"),
                    Input::Start => "starting".to_owned(),
                };
                format!(", {handling} in the state {state},")
            }
            Some(Doing::Restarting { saved }) => format!(", coming back with {saved} saved,"),
            Some(Doing::Ordering(a, b)) => format!(", ordering {a} and {b},"),
            Some(Doing::Stepping(state)) => format!(" in the state {state}"),
        };
        write!(f, "{node}{doing} {breach}")
    }
}

/// Each continues a sentence that names the node.
impl Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Panic(text) => write!(f, "panics: {text}"),
            Self::Impure => f.write_str("does not do the same every time; let it keep nothing in the actor that changes, and read no clock, global, generator or order of a hash table"),
            Self::Conflated(a, b) => write!(f, "tells {a} from {b}, which Eq calls equal; let Eq, Hash and Ord see every field that matters"),
            Self::Misordered(a, b) => write!(f, "uses {a} and {b}, which only one of Eq and Ord calls equal; derive both, or let them compare the same fields"),
            Self::NotANeighbour(to) => write!(f, "sends to {to:?}, which is not its neighbour; take addresses from its Seat"),
            Self::TwoCoins => f.write_str("calls Out::choose_random under two keys at once, which is not supported; toss the second coin in on_random"),
            Self::NegativeWeight(weight) => write!(f, "gives an option of a coin the negative weight {weight}"),
            Self::NoWeight => f.write_str("tosses a coin whose weights sum to zero"),
            Self::TooMuchWeight => f.write_str("tosses a coin whose weights sum to more than 2^64"),
            Self::LongTimer(pips) => write!(f, "sets a timer for {pips} pips, past the limit of 2^32; make a pip longer with Election::pips"),
            Self::NotAChance(bits) => write!(f, "tosses with the chance {}, which is not from 0 to 1", f64::from_bits(*bits)),
        }
    }
}
