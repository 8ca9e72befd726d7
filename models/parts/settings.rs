//! Kinds of parameter that several algorithms take, for [`Given::get`](hustings::Given::get).

use hustings::ParamValue;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

/// The longest timer that the engines take.
const MAX_PIPS: u64 = 1 << 30;

/// A whole number of at least 1.
pub struct Count(pub u32);

impl FromStr for Count {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = text.parse().ok().filter(|&count| count > 0);
        count.map(Self).ok_or("give a whole number from 1 to 4294967295")
    }
}

/// When a timer fires: after a fixed number of milliseconds, or for `A..B` after at least A and
/// fewer than B.
#[derive(Clone, Copy)]
pub struct Pips {
    pub least: u64,
    end: u64,
}

impl Pips {
    pub fn exactly(pips: u64) -> Self {
        Self { least: pips, end: pips }
    }

    /// From `least` to `most`, both included.
    pub fn between(least: u64, most: u64) -> Self {
        Self { least, end: most + 1 }
    }

    pub fn most(self) -> u64 {
        self.least.max(self.end - 1)
    }

    /// What [`Out::set_timer`](hustings::stateright::actor::Out::set_timer) takes.
    pub fn range(self) -> Range<Duration> {
        Duration::from_millis(self.least)..Duration::from_millis(self.end)
    }
}

impl FromStr for Pips {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (least, end) = text.split_once("..").unwrap_or((text, text));
        let pips = |text: &str| Duration::parse(text.trim()).map(|time| time.as_millis() as u64);
        match [least, end].map(pips) {
            [Ok(least @ 1..), Ok(end @ ..=MAX_PIPS)] if least <= end => Ok(Self { least, end }),
            _ => Err(format!(
                "give a time or a range of times from 1 to {MAX_PIPS} ms, as in 50, 150..300 or 2s"
            )),
        }
    }
}

impl ParamValue for Pips {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse()
    }
}
