//! The rules that a model broke, in words.

use super::Input;
use super::conduct::{Breach, CoarseKey, Deed, Doing, Misconduct, Parting};
use std::fmt::{self, Display};

fn handling(input: &Input<String>) -> String {
    match input {
        Input::Message { message, .. } => format!("receiving {message}"),
        Input::Outside(message) => format!("given the input {message}"),
        Input::Coin(option) => format!("drawing {option}"),
        Input::Timer(timer) => format!("timing out on {timer}"),
        Input::Start => "starting".to_owned(),
    }
}

impl Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sends(to, message) => write!(f, "sends {message} to node {to}"),
            Self::Saves(storage) => write!(f, "saves {storage}"),
            Self::Draws(options) => write!(f, "draws from {options}"),
            Self::SetsTimer(timer, Some(pips)) => {
                write!(f, "sets the timer {timer} for {pips:?} units of time")
            }
            Self::SetsTimer(timer, None) => write!(f, "cancels the timer {timer}"),
            Self::IsCharged(costs) => write!(f, "is charged {costs:?}"),
            Self::Becomes(state) => write!(f, "is then in the state {state}"),
            Self::Panics(message) => write!(f, "panics: {message}"),
        }
    }
}

/// Whole lines, each after a line break. What both do is left out, unless only the order differs.
impl Display for Parting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let input = self.input.as_ref().map_or("taking the same step".to_owned(), handling);
        write!(f, "\n  they differ on {input}:")?;
        let [first, second] = &self.deeds;
        let is_shared = |deed: &Deed| first.contains(deed) && second.contains(deed);
        let shows_all = first.iter().chain(second).all(is_shared);
        for (which, deeds) in [("first", first), ("second", second)] {
            let mut own = deeds.iter().filter(|deed| shows_all || !is_shared(deed)).peekable();
            if own.peek().is_none() {
                write!(f, "\n    the {which} does not")?;
            }
            own.try_for_each(|deed| write!(f, "\n    the {which} {deed}"))?;
        }
        Ok(())
    }
}

impl Display for CoarseKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            "has a key that omits state that affects its behaviour; add that state in Machine::key",
        )?;
        write!(f, "\n  two histories lead to the state {}", self.state)?;
        for (index, which) in ["first", "second"].into_iter().enumerate() {
            let storage = self.storage[index].as_deref().unwrap_or("nothing");
            write!(f, "\n  the {which}:\n    starting with {storage} saved")?;
            for alike in self.histories[index].chunk_by(|a, b| a == b) {
                write!(f, "\n    {}", handling(&alike[0]))?;
                if alike.len() > 1 {
                    write!(f, ", {} times", alike.len())?;
                }
            }
        }
        self.parting.fmt(f)
    }
}

impl Display for Misconduct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (seat, doing, breach) = &*self.0;
        let node = seat.map_or("a node".to_owned(), |seat| format!("node {seat}"));
        let doing = match doing {
            None => String::new(),
            Some(Doing::Starting) => ", starting,".to_owned(),
            Some(Doing::Handling { input, state }) => {
                format!(", {} in the state {state},", handling(input))
            }
            Some(Doing::Restarting { saved }) => format!(", restarting with {saved} saved,"),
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
            Self::Impure => f.write_str("is not deterministic; keep no mutable data in the actor \
                itself, and do not read a clock, a global, a random generator or the order of a \
                hash table"),
            Self::Conflated(a, b, parting) => {
                match a == b {
                    true => write!(f, "behaves differently for two values that both print as {a}")?,
                    false => write!(f, "behaves differently for {a} and {b}")?,
                }
                f.write_str(", which are equal according to Eq; make Eq, Hash and Ord cover every \
                    field that matters")?;
                match parting {
                    Some(parting) => parting.fmt(f),
                    None => f.write_str("\n  the difference shows in a condition, a cost or a later step"),
                }
            }
            Self::CoarseKey(coarse) => coarse.fmt(f),
            Self::Misordered(a, b) => write!(f, "uses {a} and {b}, on whose equality Eq and Ord \
                disagree; derive both, or make them compare the same fields"),
            Self::NotANeighbour(to) => write!(f, "sends to {to:?}, which is not its neighbour; take addresses from its Seat"),
            Self::TwoCoins => f.write_str("calls Out::choose_random under two keys at once, which is not supported; toss the second coin in on_random"),
            Self::NegativeWeight(weight) => write!(f, "gives an option of a coin the negative weight {weight}"),
            Self::NoWeight => f.write_str("tosses a coin whose weights sum to zero"),
            Self::TooMuchWeight => f.write_str("tosses a coin whose weights sum to more than 2^64"),
            Self::LongTimer(pips) => write!(f, "sets a timer for {pips} pips (units of time), \
                over the limit of 2^32; make a pip longer with Election::pips"),
            Self::NotAChance(bits) => write!(f, "tosses a coin with probability {}, which is not from 0 to 1", f64::from_bits(*bits)),
        }
    }
}
