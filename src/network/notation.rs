//! A delay, as people type it and as files hold it.

use super::Delay;
use crate::numbers::{real_time, times};

/// `unit`, `exp:MEAN`, `lognormal:P50:P99`, or a range with or without `uniform:`. One number is a range of one pip,
/// and `inf` stands for `u64::MAX`.
pub(crate) fn read(text: &str, forms: &str) -> Result<Delay, String> {
    let text = text.trim().to_lowercase();
    let range = |text: &str| times(text).map(|(least, most)| Delay::Uniform(least, most));
    let length = |text: &str| real_time(text).ok_or(forms);
    match text.split_once(':').map(|(kind, rest)| (kind.trim_end(), rest)) {
        None if text == "unit" => Ok(Delay::Unit),
        None if text.starts_with(|c: char| c.is_ascii_digit()) => range(&text),
        Some(("uniform", rest)) if rest.contains("..") => range(rest),
        Some(("exp" | "exponential", mean)) => Ok(Delay::Exponential(length(mean)?)),
        Some(("lognormal" | "log-normal", percentiles)) => {
            let (p50, p99) = percentiles.split_once(':').ok_or(forms)?;
            Ok(Delay::LogNormal(length(p50)?, length(p99)?))
        }
        _ => Err(forms.to_owned()),
    }
}

/// A distribution to draw delays from.
pub(crate) fn delay(text: &str) -> Result<Delay, String> {
    let delay =
        read(text, "write unit, uniform:A..B, exp:MEAN or lognormal:P50:P99, as in uniform:1..10")?;
    delay.flaw().map_or(Ok(delay), |flaw| Err(flaw.to_string()))
}

/// Reads a delay as `--delay` does, and so as it is displayed.
impl TryFrom<String> for Delay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        delay(&text)
    }
}
