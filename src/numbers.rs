//! Numbers, times and lists, as people type them. An error says what to type instead.

/// A whole number, such as `1000`, `1_000`, `1e3` or `2.5e6`, read without rounding.
pub(crate) fn whole(text: &str) -> Result<u64, String> {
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
pub(crate) fn split_unit(text: &str) -> (&str, Option<u64>) {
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
/// wraps its parser in `parse::timed`, so that a model whose pip is no millisecond can refuse the unit.
pub(crate) fn time(text: &str) -> Result<u64, String> {
    let wrong = || {
        format!(
            "{:?} is not a whole number of time units or of ms; write a time such as 150, 150ms or 10s",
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

/// A [`time`] that need not be whole.
pub(crate) fn real_time(text: &str) -> Option<f64> {
    let (number, milliseconds) = split_unit(text);
    // Moving the point, unlike multiplying, makes 1.1s the very number that 1100 is.
    match milliseconds {
        Some(milliseconds @ 1000..) => {
            Some(real(&format!("{}e3", real(number)?))? * (milliseconds / 1000) as f64)
        }
        _ => real(number),
    }
}

/// A [`time`] from `least` to `most` pips.
pub(crate) fn time_within(least: u64, most: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| within(least, most)(&time(text)?.to_string())
}

/// `A..B`, where `B` may be `inf`, which stands for `u64::MAX`. One time is a range too. In
/// `1..2s` the unit is that of both ends.
pub(crate) fn times(text: &str) -> Result<(u64, u64), String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let last = last.strip_prefix('=').unwrap_or(last).trim();
    let shared = if split_unit(first).1.is_none() { &last[split_unit(last).0.len()..] } else { "" };
    let first = time(&format!("{}{shared}", first.trim()))?;
    Ok((first, if last.eq_ignore_ascii_case("inf") { u64::MAX } else { time(last)? }))
}

/// A number with a point or an exponent, in which `_` may group digits.
pub(crate) fn real(text: &str) -> Option<f64> {
    let text = text.trim();
    // `0_5` is a slip for 0.5, and not 5.
    text.replace('_', "").parse().ok().filter(|_| !text.starts_with("0_"))
}

/// A decimal, a percentage or a fraction.
pub(crate) fn share(text: &str) -> Option<f64> {
    match (text.trim().strip_suffix('%'), text.split_once('/')) {
        // Moving the point, unlike dividing, gives the very number that 0.0007 does for 0.07%.
        (Some(percent), _) => real(&format!("{}e-2", real(percent)?)),
        (_, Some((above, below))) => Some(whole(above).ok()? as f64 / whole(below).ok()? as f64),
        _ => real(text),
    }
}

/// A [`share`] above 0 and up to 1.
pub(crate) fn probability(text: &str) -> Result<f64, String> {
    share(text).filter(|&p| p > 0.0 && p <= 1.0).ok_or_else(|| {
        format!("{:?} is not a probability in (0, 1]; write one such as 0.01 or 1e-6", text.trim())
    })
}

/// A parser of whole numbers from `least` to `most`.
pub(crate) fn within(least: u64, most: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| match whole(text)? {
        number if number < least => Err(format!("{number} is too small; give {least} or more")),
        number if number > most => Err(format!("{number} is over the limit; give {most} or less")),
        number => Ok(number),
    }
}

/// The items of a list. `10,000` is more likely one number than two, and is refused.
pub(crate) fn items(text: &str) -> Result<Vec<&str>, String> {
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
