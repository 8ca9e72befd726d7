//! The values of `--sweep`.

use crate::parse;
use crate::sweep::{Axis, FAULT, MAX_POINTS};
use indexmap::IndexSet;

/// The values of `A..B:STEP`, which are worked out in decimals and so never rounded. Whatever
/// follows the step, as a fault's duration does, follows each value.
fn steps(item: &str, from: &str, to: &str, rest: &str) -> Result<Vec<String>, String> {
    let (step, suffix) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
    let wrong = || format!("{item} is not a range with a step; write one such as 10..50:5");
    let numbers = [from, to.trim_start_matches('='), step].map(parse::share);
    let numbers: Option<Vec<_>> = numbers
        .iter()
        .map(|parsed| {
            parsed
                .filter(|number| (0.0..1e19).contains(number))
                .map(|number| number.abs().to_string())
        })
        .collect();
    let numbers = numbers.ok_or_else(wrong)?;
    let decimals = |text: &String| text.split_once('.').map_or(0, |(_, after)| after.len());
    let places = numbers.iter().map(decimals).max().unwrap_or(0);
    let scaled = |text: &String| {
        (text.replace('.', "") + &"0".repeat(places - decimals(text))).parse::<u128>().ok()
    };
    let [Some(from), Some(to), Some(step @ 1..)] = [0, 1, 2].map(|at| scaled(&numbers[at])) else {
        return Err(wrong());
    };
    let count =
        to.checked_sub(from).ok_or(format!("the range {item} runs backward; swap its ends"))?
            / step;
    if count >= MAX_POINTS as u128 {
        return Err(format!("{item} is over the limit of {MAX_POINTS} points; take a larger step"));
    }
    let value = |nth: u128| {
        let digits = format!("{:0>1$}", from + nth * step, places + 1);
        let (units, after) = digits.split_at(digits.len() - places);
        format!(
            "{}{suffix}",
            format!("{units}.{after}").trim_end_matches('0').trim_end_matches('.')
        )
    };
    Ok((0..=count).map(value).collect())
}

/// `KEY=V1,V2,...`. A range without a step is one value, as a timeout may be.
pub(crate) fn axis(text: &str) -> Result<Axis, String> {
    const FORM: &str = "write KEY=VALUES, as in timeout=5,10,20 or fault.loss=0..0.1:0.02";
    let (key, list) = parse::setting(text).map_err(|_| FORM)?;
    let key = match key.split_once('.') {
        Some((kind, name)) if matches!(kind.trim(), "fault" | "faults") => {
            format!("{FAULT}{}", parse::aimed(name)?.0)
        }
        _ => key,
    };
    let mut values = IndexSet::new();
    for item in parse::items(&list)? {
        match item.split_once("..").and_then(|(from, rest)| Some((from, rest.split_once(':')?))) {
            _ if item.is_empty() || key.is_empty() => return Err(FORM.to_owned()),
            Some((from, (to, rest))) => values.extend(steps(item, from, to, rest)?),
            None => _ = values.insert(item.to_owned()),
        }
        values.truncate(MAX_POINTS + 1);
    }
    Ok(Axis { key, values: values.into_iter().collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_with_a_step_is_listed_without_rounding() {
        for (text, key, values) in [
            ("timeout=9..13:2", "timeout", "9 11 13"),
            (" Timeout = 150..155, 150..300,", "timeout", "150..155 150..300"),
            ("k=100..1e3:450,7,100", "k", "100 550 1000 7"),
            ("Fault.Missed_Beep=0..0.3:0.1", "fault.missed-beep", "0 0.1 0.2 0.3"),
            ("fault.loss=1%..2%:5e-3,1/3", "fault.loss", "0.01 0.015 0.02 1/3"),
            ("fault.pause=0.1..0.2:0.1:50", "fault.pause", "0.1:50 0.2:50"),
        ] {
            let read = axis(text).unwrap();
            assert_eq!((read.key.as_str(), read.values.join(" ").as_str()), (key, values));
        }
        for wrong in [
            "k",
            "k=",
            "=1",
            "k=1,,2",
            "k=3..1:1",
            "k=1..3:0",
            "k=1..1e9:1",
            "k=a..b:1",
            "k=-1..1:1",
            "fault.x=1",
        ] {
            assert!(axis(wrong).is_err(), "{wrong}");
        }
    }
}
