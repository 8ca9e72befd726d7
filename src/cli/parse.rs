//! The values of flags, as people type them. An error says what to type instead.

use crate::error::{spelling, suggest};
use crate::network::{ALL_SEATS, Aimed, Unit};
use crate::network::{Count, faults};
use crate::protocol::Aim;
use crate::protocol::{Fault, Identity, MAX_COUNTED_NODES, MAX_SIZES};
use crate::work::Shard;
use indexmap::IndexSet;
use std::time::Duration;

/// Distinct sizes, in the order given.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sizes(pub Vec<u64>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Ids(pub Vec<Identity>);

/// A whole number, such as `1000`, `1_000`, `1e3` or `2.5e6`, read without rounding.
pub(super) fn whole(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let plain = text.to_ascii_lowercase().replace('_', "");
    let (mantissa, exponent) = plain.split_once('e').unwrap_or((&plain, "0"));
    let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let decimals = decimals.trim_end_matches('0');
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    // `1.000` is a thousand in much of the world.
    let is_clear = !units.is_empty() && (plain.contains('e') || !plain.contains('.'));
    let shift = exponent
        .parse::<u32>()
        .ok()
        .and_then(|exponent| exponent.checked_sub(decimals.len() as u32));
    let Some(shift) = shift.filter(|_| is_clear && is_digits(units) && is_digits(decimals)) else {
        return Err(format!("{text:?} is not a whole number; write one such as 5, 1_000 or 1e6"));
    };
    let digits = format!("{units}{decimals}").parse::<u64>().ok();
    digits
        .and_then(|digits| digits.checked_mul(10u64.checked_pow(shift)?))
        .ok_or(format!("{text} is too large; give a smaller number"))
}

/// The milliseconds in each unit of time.
const UNITS: [(&str, u64); 5] =
    [("ms", 1), ("s", 1000), ("sec", 1000), ("min", 60_000), ("h", 3_600_000)];

/// Splits a time into its number, and the milliseconds in its unit if it has one.
pub(super) fn split_unit(text: &str) -> (&str, Option<u64>) {
    let number = text.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit =
        UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text.trim()[number.len()..]));
    match unit {
        Some(&(_, milliseconds)) if number.trim_end().ends_with(|c: char| c.is_ascii_digit()) => {
            (number.trim_end(), Some(milliseconds))
        }
        _ => (text.trim(), None),
    }
}

/// A number of pips, or a time such as `150ms` or `1.5s`, in milliseconds. A flag that takes one
/// wraps its parser in [`timed`], so that a model whose pip is no millisecond can refuse the unit.
pub(super) fn time(text: &str) -> Result<u64, String> {
    let wrong = || {
        format!(
            "{:?} is not a whole number of pips or of ms; write a time such as 150, 150ms or 10s",
            text.trim()
        )
    };
    let (number, Some(milliseconds)) = split_unit(text) else {
        return whole(text).map_err(|why| if why.contains("too large") { why } else { wrong() });
    };
    let thousandths = whole(number).ok().and_then(|whole| whole.checked_mul(1000));
    let thousandths = thousandths.or_else(|| whole(&format!("{number}e3")).ok());
    let scaled = thousandths.and_then(|thousandths| thousandths.checked_mul(milliseconds));
    scaled.filter(|scaled| scaled % 1000 == 0).map(|scaled| scaled / 1000).ok_or_else(wrong)
}

/// `A..B`, where `B` may be `inf`, which stands for `u64::MAX`. One time is a range too. In
/// `1..2s` the unit is that of both ends.
pub(super) fn times(text: &str) -> Result<(u64, u64), String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let last = last.strip_prefix('=').unwrap_or(last).trim();
    let shared = if split_unit(first).1.is_none() { &last[split_unit(last).0.len()..] } else { "" };
    let first = time(&format!("{}{shared}", first.trim()))?;
    Ok((first, if last.eq_ignore_ascii_case("inf") { u64::MAX } else { time(last)? }))
}

/// The value of a flag with times in it, and the unit in which they were typed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timed<T>(pub T, pub Unit);

/// Makes a parser also tell whether some time in its text has a unit.
pub(super) fn timed<T>(
    parse: impl Fn(&str) -> Result<T, String> + Clone,
) -> impl Fn(&str) -> Result<Timed<T>, String> + Clone {
    move |text| {
        let has_unit = text.split(['.', ':', '=', '@']).any(|part| split_unit(part).1.is_some());
        Ok(Timed(parse(text)?, if has_unit { Unit::Ms } else { Unit::Pips }))
    }
}

/// A number with a point or an exponent, in which `_` may group digits.
pub(super) fn real(text: &str) -> Option<f64> {
    let text = text.trim();
    // `0_5` is a slip for 0.5, and not 5.
    text.replace('_', "").parse().ok().filter(|_| !text.starts_with("0_"))
}

/// A decimal, a percentage or a fraction.
pub(super) fn share(text: &str) -> Option<f64> {
    match (text.trim().strip_suffix('%'), text.split_once('/')) {
        // Moving the point, unlike dividing, gives the very number that 0.0007 does for 0.07%.
        (Some(percent), _) => real(&format!("{}e-2", real(percent)?)),
        (_, Some((above, below))) => Some(whole(above).ok()? as f64 / whole(below).ok()? as f64),
        _ => real(text),
    }
}

/// A [`share`] above 0 and up to 1.
pub(super) fn probability(text: &str) -> Result<f64, String> {
    share(text).filter(|&p| p > 0.0 && p <= 1.0).ok_or_else(|| {
        format!("{:?} is not a probability in (0, 1]; write one such as 0.01 or 1e-6", text.trim())
    })
}

/// A parser of whole numbers from `least` to `most`.
pub(super) fn within(least: u64, most: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| match whole(text)? {
        number if number < least => Err(format!("{number} is too small; give {least} or more")),
        number if number > most => Err(format!("{number} is past the limit; give {most} or less")),
        number => Ok(number),
    }
}

/// The items of a list. `10,000` is more likely one number than two, and is refused.
pub(super) fn items(text: &str) -> Result<Vec<&str>, String> {
    let text = text.trim();
    let items: Vec<_> = text.strip_suffix(',').unwrap_or(text).split(',').map(str::trim).collect();
    let is_group = |item: &&str| {
        item.starts_with('0') && item.bytes().take_while(u8::is_ascii_digit).count() == 3
    };
    if items[1..].iter().any(is_group) {
        return Err(
            "a comma separates the items of a list; write thousands as 10_000 or 1e4".to_owned()
        );
    }
    Ok(items)
}

pub(super) fn sizes(text: &str) -> Result<Sizes, String> {
    let size = |text: &str| match whole(text)? {
        0 => Err("n = 0 leaves nobody to elect; use 1 or more".to_owned()),
        n if n > MAX_COUNTED_NODES => {
            Err(format!("n = {n} is past the limit; use {MAX_COUNTED_NODES:e} or less"))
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
            "that is past the limit of {MAX_SIZES} sizes; add a step, as in 1000..1e6:1000"
        ));
    }
    Ok(Sizes(sizes.into_iter().collect()))
}

pub(super) fn ids(text: &str) -> Result<Ids, String> {
    let identity =
        |item| within(0, Identity::MAX.into())(item).map(|identity| identity as Identity);
    items(text)?.into_iter().map(identity).collect::<Result<_, _>>().map(Ids)
}

/// `KEY=VALUE`.
pub(super) fn setting(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in p0=1/n")?;
    Ok((key.trim().to_lowercase(), value.trim().to_lowercase()))
}

/// `KIND` or `KIND=AMOUNT`.
pub(super) fn fault(text: &str) -> Result<(Fault, Option<&str>), String> {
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
pub(super) fn aim(text: &str) -> Result<Aim, String> {
    match spelling(text).as_str() {
        "leader" => Ok(Aim::Leader),
        "follower" => Ok(Aim::Follower),
        _ => seat(text)
            .map(Aim::Seat)
            .map_err(|_| format!("aim at a seat, leader or follower, not at {:?}", text.trim())),
    }
}

/// `KIND[=AMOUNT][@WHO]`. The aim may also come before the amount.
pub(super) fn aimed(text: &str) -> Result<(Aimed, Option<&str>), String> {
    let (text, who) = text.split_once('@').map_or((text, None), |(fault, who)| (fault, Some(who)));
    let (kind, amount) = fault(text)?;
    let (who, amount) = match who.and_then(|who| who.split_once('=')) {
        Some((who, later)) if amount.is_none() => (Some(who), Some(later)),
        _ => (who, amount),
    };
    Ok((Aimed { kind, aim: who.map_or(Ok(Aim::Any), aim)? }, amount))
}

/// A number of faults, or `any`.
pub(super) fn count(text: &str) -> Result<Count, String> {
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

pub(super) fn seat(text: &str) -> Result<u32, String> {
    within(0, u64::from(ALL_SEATS) - 1)(text).map(|seat| seat as u32)
}

/// The two ends of `A-B` or `A-to-B`, and whether it is the second, which names one direction.
pub(super) fn ends(text: &str) -> Option<(&str, &str, bool)> {
    let (from, rest) = text.split_once(['-', '–'])?;
    let one_way = rest.split_once(['-', '–']).filter(|(word, _)| spelling(word) == "to");
    Some(one_way.map_or((from, rest, false), |(_, to)| (from, to, true)))
}

/// `I/K`.
pub(super) fn shard(text: &str) -> Result<Shard, String> {
    let (index, of) = text.split_once('/').ok_or("write I/K, as in 3/8")?;
    let (index, of) = (whole(index)?, within(1, 1_000_000)(of)?);
    if !(1..=of).contains(&index) {
        return Err(format!("shards are numbered from 1; give one from 1/{of} to {of}/{of}"));
    }
    Ok(Shard { index: index as u32, of: of as u32 })
}

pub(super) fn memory(text: &str) -> Result<u64, String> {
    match parse_size::parse_size(text.trim()) {
        Ok(bytes @ 1_000_000..) => Ok(bytes),
        Ok(bytes) => {
            Err(format!("{bytes} bytes are too few for any search; add a unit, as in 500MB"))
        }
        Err(_) => Err("write a size such as 500MB or 4GiB".to_owned()),
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let seconds = text.strip_suffix(['s', 'S']).unwrap_or(text).trim_end().parse().ok();
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("write a number of seconds above 0, such as 60".to_owned())
}

#[cfg(test)]
mod tests;
