//! The values of flags, as people type them. An error says what to type instead.

#[cfg(feature = "cli")]
pub(crate) mod delay;
pub(crate) mod gate;
#[cfg(feature = "cli")]
mod ids;
pub(crate) mod sampling;
pub(crate) mod sweep;

pub(crate) use crate::numbers::*;

#[cfg(feature = "cli")]
pub(crate) use ids::{Ids, ids};

use crate::error::{spelling, suggest};
use crate::exact::decimal;
use crate::network::Scenario;
use crate::network::{ALL_SEATS, Aimed, Unit};
use crate::network::{Count, faults};
use crate::network::{MAX_DELAY, timing};
use crate::protocol::Aim;
use crate::protocol::{Fault, MAX_COUNTED_NODES, MAX_SIZES};
use crate::work::Shard;
use dashu_ratio::RBig;
use indexmap::IndexSet;
use std::time::Duration;

/// Distinct sizes, in the order given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sizes(pub Vec<u64>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StartStates(pub Vec<u32>);

/// The value of a flag with times in it, and the unit in which they were typed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timed<T>(pub T, pub Unit);

impl<T> Timed<T> {
    /// The value. The `scenario` notes its unit, so that a model which has none can refuse it.
    pub fn read_into<A>(self, scenario: &mut Scenario<A>) -> T {
        scenario.unit = scenario.unit.max(self.1);
        self.0
    }
}

/// Makes a parser also tell whether some time in its text has a unit.
pub(crate) fn timed<T>(
    parse: impl Fn(&str) -> Result<T, String> + Clone,
) -> impl Fn(&str) -> Result<Timed<T>, String> + Clone {
    move |text| {
        let has_unit = text.split(['.', ':', '=', '@']).any(|part| split_unit(part).1.is_some());
        Ok(Timed(parse(text)?, if has_unit { Unit::Ms } else { Unit::Pips }))
    }
}

pub(crate) fn sizes(text: &str) -> Result<Sizes, String> {
    let size = |text: &str| match whole(text)? {
        0 => Err("n = 0 leaves nobody to elect; use 1 or more".to_owned()),
        n if n > MAX_COUNTED_NODES => {
            Err(format!("n = {n} is over the limit; use {MAX_COUNTED_NODES:e} or less"))
        }
        n => Ok(n),
    };
    let mut sizes = IndexSet::new();
    for item in items(text)? {
        let Some((from, rest)) = item.split_once("..") else {
            sizes.insert(size(item)?);
            continue;
        };
        let (to, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let (from, to) = (size(from)?, size(to.strip_prefix('=').unwrap_or(to))?);
        if from > to {
            return Err(format!("the range {item} runs backward; write {to}..{from}"));
        }
        let step = within(1, MAX_COUNTED_NODES)(step)
            .map_err(|why| format!("in the step of {item}, {why}"))?;
        sizes.extend((0..=(to - from) / step).map(|i| from + i * step).take(MAX_SIZES + 1));
        sizes.truncate(MAX_SIZES + 1);
    }
    if sizes.len() > MAX_SIZES {
        return Err(format!(
            "that is over the limit of {MAX_SIZES} sizes; add a step, as in 1000..1e6:1000"
        ));
    }
    Ok(Sizes(sizes.into_iter().collect()))
}

pub(crate) fn start_states(text: &str) -> Result<StartStates, String> {
    let number = |item| within(0, u32::MAX.into())(item).map(|number| number as u32);
    items(text)?.into_iter().map(number).collect::<Result<_, _>>().map(StartStates)
}

/// `KEY=VALUE`.
pub(crate) fn setting(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in p0=1/n")?;
    Ok((key.trim().to_lowercase(), value.trim().to_lowercase()))
}

/// `KIND` or `KIND=AMOUNT`.
pub(crate) fn fault(text: &str) -> Result<(Fault, Option<&str>), String> {
    let (kind, amount) =
        text.split_once('=').map_or((text, None), |(kind, amount)| (kind, Some(amount)));
    let kind = spelling(kind);
    let fault = faults::all().find(|fault| fault.name() == kind);
    let unknown = || {
        format!("there is no fault {kind:?}; {}", suggest(&kind, faults::all().map(Fault::name)))
    };
    Ok((fault.ok_or_else(unknown)?, amount))
}

/// `WHO`: a seat, `leader` or `follower`.
pub(crate) fn aim(text: &str) -> Result<Aim, String> {
    match spelling(text).as_str() {
        "leader" => Ok(Aim::Leader),
        "follower" => Ok(Aim::Follower),
        _ => seat(text).map(Aim::Seat).map_err(|_| {
            format!("after @, write a node's number, leader or follower, not {:?}", text.trim())
        }),
    }
}

/// `KIND[=AMOUNT][@WHO]`. The aim may also come before the amount.
pub(crate) fn aimed(text: &str) -> Result<(Aimed, Option<&str>), String> {
    let (text, who) = text.split_once('@').map_or((text, None), |(fault, who)| (fault, Some(who)));
    let (kind, amount) = fault(text)?;
    let (who, amount) = match who.and_then(|who| who.split_once('=')) {
        Some((who, later)) if amount.is_none() => (Some(who), Some(later)),
        _ => (who, amount),
    };
    Ok((Aimed { kind, aim: who.map_or(Ok(Aim::Any), aim)? }, amount))
}

/// A number of faults, or `any`.
pub(crate) fn count(text: &str) -> Result<Count, String> {
    if spelling(text) == "any" {
        Ok(faults::ANY)
    } else {
        Ok(within(0, u8::MAX.into())(text)? as Count)
    }
}

/// `KIND`, for one fault, `KIND=COUNT` or `KIND=any`, and perhaps `@WHO`.
pub(crate) fn budget(text: &str) -> Result<(Aimed, Count), String> {
    let (fault, amount) = aimed(text)?;
    let amount = count(amount.unwrap_or("1"));
    Ok((fault, amount.map_err(|why| format!("here a fault takes a count, not a rate, and {why}"))?))
}

pub(crate) fn seat(text: &str) -> Result<u32, String> {
    within(0, u64::from(ALL_SEATS) - 1)(text).map(|seat| seat as u32)
}

/// The two ends of `A-B` or `A-to-B`, and whether it is the second, which names one direction.
pub(crate) fn ends(text: &str) -> Option<(&str, &str, bool)> {
    let (from, rest) = text.split_once(['-', '–'])?;
    let one_way = rest.split_once(['-', '–']).filter(|(word, _)| spelling(word) == "to");
    Some(one_way.map_or((from, rest, false), |(_, to)| (from, to, true)))
}

#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub from: u32,
    pub to: u32,
    pub is_one_way: bool,
}

/// `I-J` or `I-to-J`.
pub(crate) fn cut(text: &str) -> Result<Cut, String> {
    let (from, to, is_one_way) =
        ends(text).ok_or("write two node numbers, as in 0-1, or 0-to-1 for one direction")?;
    let end = |text| if spelling(text) == "all" { Ok(ALL_SEATS) } else { seat(text) };
    match (end(from)?, end(to)?) {
        (ALL_SEATS, ALL_SEATS) => {
            Err("that would cut every link; give a node's number at one end".to_owned())
        }
        (from, to) => Ok(Cut { from, to, is_one_way }),
    }
}

/// The times at which a node may start.
pub(crate) fn start(text: &str) -> Result<(u64, u64), String> {
    match times(text)? {
        (first, last) if first > last => {
            Err(format!("the range runs backward; write {last}..{first}"))
        }
        (_, last) if last > MAX_DELAY => {
            Err(format!("that is over the limit; give {MAX_DELAY:e} or less"))
        }
        range => Ok(range),
    }
}

pub(crate) fn deadline(text: &str) -> Result<u64, String> {
    Some(time(text)?)
        .filter(|&limit| limit <= MAX_DELAY)
        .ok_or(format!("that is over the limit; give {MAX_DELAY:e} or less"))
}

/// `10%` or `0.1`, in millionths.
pub(crate) fn drift(text: &str) -> Result<u32, String> {
    let share = probability(text).map_err(|_| "write a percentage from 0% to 100%, as in 10%")?;
    Ok(timing::millionths(share))
}

/// `KIND=RATE`, where the rate is a decimal, a percentage or a fraction, read without rounding.
pub(crate) fn exact_rate(text: &str) -> Result<(Fault, RBig), String> {
    let (fault, rate) = fault(text)?;
    let rate = rate.ok_or(format!("here a fault takes a rate; write {fault}=1/10"))?.trim();
    let number = |text: &str| {
        real(text)
            .and_then(|_| decimal(text.trim().trim_start_matches('+').replace('_', "").as_str()))
    };
    let (above, below) = rate
        .strip_suffix('%')
        .map(|percent| (percent, "100"))
        .or(rate.split_once('/'))
        .unwrap_or((rate, "1"));
    let share = number(above)
        .zip(number(below).filter(|divisor| *divisor != RBig::ZERO))
        .map(|(above, below)| above / below);
    let why = || {
        format!("{rate:?} is not a probability from 0 to 1; write one such as 0.01, 1e-12 or 1/10")
    };
    Ok((fault, share.filter(|share| *share <= RBig::ONE).ok_or_else(why)?))
}

/// `I/K`.
pub(crate) fn shard(text: &str) -> Result<Shard, String> {
    let (index, of) = text.split_once('/').ok_or("write I/K, as in 3/8")?;
    let (index, of) = (whole(index)?, within(1, 1_000_000)(of)?);
    if !(1..=of).contains(&index) {
        return Err(format!("shards are numbered from 1; give one from 1/{of} to {of}/{of}"));
    }
    Ok(Shard { index: index as u32, of: of as u32 })
}

#[cfg(feature = "cli")]
pub(crate) fn memory(text: &str) -> Result<u64, String> {
    match parse_size::parse_size(text.trim()) {
        Ok(bytes @ 1_000_000..) => Ok(bytes),
        Ok(bytes) => {
            Err(format!("{bytes} bytes are too few for any search; add a unit, as in 500MB"))
        }
        Err(_) => Err("write a size such as 500MB or 4GiB".to_owned()),
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let seconds = text.strip_suffix(['s', 'S']).unwrap_or(text).trim_end().parse().ok();
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("write a number of seconds above 0, such as 60".to_owned())
}

#[cfg(test)]
mod tests;
