//! Table 5 of Xu and Jeavons, with the settings of their Table 6: p starts at `p0`, is divided by
//! `f` on hearing a beep, and is multiplied by it, up to 1, on silence.
//!
//! Assumes a complete network in lock step. `p0=random` is one draw for the run. `f=random` is 1/x
//! for a uniform x that each node draws afresh in each round.

use super::super::parts::bits;
use super::super::parts::power::power;
use super::super::parts::round::Round;
use hustings::{About, BeepCost, Beeping, Chance, Given, Luck, Medium, Parameter, Params};
use std::fmt;

/// `beep-feedback` for one size of network. `None` stands for a random value.
pub struct BeepFeedback {
    p0: Option<f64>,
    f: Option<f64>,
}

/// The parameters `p0` and `f`.
pub struct Settings {
    p0: Setting,
    f: Setting,
}

enum Setting {
    Number(f64),
    FromN,
    Random,
}

impl Params for Settings {
    const DECLARED: &'static [Parameter] = &[
        Parameter::new(
            "p0",
            "1",
            "the initial probability of beeping: 1/n, random, or a number in (0, 1]",
        ),
        Parameter::new(
            "f",
            "2",
            "the factor by which that probability changes: n, random, or a \
            number of at least 1",
        ),
    ];

    fn read(given: &Given) -> Result<Self, String> {
        let read = |name, from_n, range, allowed: fn(f64) -> bool| match given
            .get::<String>(name)?
            .replace(' ', "")
            .as_str()
        {
            "random" => Ok(Setting::Random),
            text if text == from_n => Ok(Setting::FromN),
            text if is_rounded_to_one(text) => Err(format!(
                "--param {name}={text} is too close to 1 to be distinguished from it; give 1, or \
                 at most 15 decimals"
            )),
            text => text.parse().ok().filter(|&x| allowed(x)).map(Setting::Number).ok_or(format!(
                "--param {name}={text}: give {from_n}, random, or a number {range}"
            )),
        };
        Ok(Self {
            p0: read("p0", "1/n", "in (0, 1], from 1e-300", |p| (1e-300..=1.0).contains(&p))?,
            f: read("f", "n", "of at least 1", |f| f >= 1.0 && f.is_finite())?,
        })
    }
}

/// At exactly 1 the algorithm is another: nobody listens, or p never moves.
fn is_rounded_to_one(number: &str) -> bool {
    let digits: String =
        number.chars().take_while(|&c| c != 'e').filter(char::is_ascii_digit).collect();
    number.parse() == Ok(1.0) && digits.trim_matches('0') != "1"
}

/// p, as `base / f^falls`: a fall and a rise then cancel without a rounding error.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Odds {
    base: u64,
    falls: i32,
}

impl Odds {
    fn at(p: f64) -> Self {
        Self { base: p.min(1.0).to_bits(), falls: 0 }
    }
}

impl fmt::Debug for Odds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "p = {} / f^{}", f64::from_bits(self.base), self.falls)
    }
}

impl BeepFeedback {
    fn p(&self, odds: &Odds) -> f64 {
        f64::from_bits(odds.base) / self.f.map_or(1.0, |f| power(f, odds.falls))
    }
}

impl Beeping for BeepFeedback {
    type Params = Settings;
    type State = Round;
    type Odds = Odds;
    const ABOUT: About =
        About::new("beep-feedback", "beep less often after a beep, and more often after silence")
            .source("Xu and Jeavons, Tables 5 and 6")
            .assumes("nodes know n only for p0=1/n or f=n");
    const MEDIUM: Medium = Medium::Complete;
    const COSTS: &'static [BeepCost<Self>] = &[bits::of_beeps()];

    fn new(settings: &Settings, n: u64) -> Self {
        let value = |setting: &Setting, from_n| match *setting {
            Setting::Number(number) => Some(number),
            Setting::FromN => Some(from_n),
            Setting::Random => None,
        };
        Self { p0: value(&settings.p0, 1.0 / n as f64), f: value(&settings.f, n as f64) }
    }

    fn start(&self) -> Round {
        Round::Standing
    }

    fn first_odds(&self, luck: &mut Luck) -> Odds {
        Odds::at(self.p0.unwrap_or_else(|| luck.uniform()))
    }

    fn chance(&self, _: &Round, odds: &Odds) -> Chance {
        Chance::real(self.p(odds))
    }

    fn adapt(&self, odds: &Odds, _: bool, heard: bool, luck: &mut Luck) -> Odds {
        match self.f {
            None if heard => Odds::at(self.p(odds) * luck.uniform()),
            None => Odds::at(self.p(odds) / luck.uniform()),
            Some(1.0) => *odds,
            Some(_) => {
                let next = Odds { falls: odds.falls + if heard { 1 } else { -1 }, ..*odds };
                if self.p(&next) >= 1.0 { Odds::at(1.0) } else { next }
            }
        }
    }

    /// While p can move, it keeps coming back to where a lone beeper is likely (their Theorem 12).
    /// Where it cannot, a draw of `p0` is below 1 with probability 1.
    fn lone_beeper_is_certain(&self) -> bool {
        self.f != Some(1.0) || self.p0 != Some(1.0)
    }
}
