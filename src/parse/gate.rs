//! What `simulate --expect` asks of a measurement, as people type it.

use crate::network::Unit;
use crate::numbers::{real_time, share, split_unit};
use crate::simulate::{Gate, Statistic};

const FORM: &str =
    "write QUANTITY.STATISTIC<=LIMIT or >=LIMIT in quotes, as in 'failover.p99<=500'";

fn statistic(name: &str) -> Result<Statistic, String> {
    let percentile = name.strip_prefix('p').and_then(|percent| share(&format!("{percent}%")));
    Ok(match (name, percentile) {
        ("mean" | "rate", _) => Statistic::Mean,
        ("sd", _) => Statistic::Deviation,
        ("median", _) => Statistic::Quantile(0.5),
        ("min", _) => Statistic::Least,
        ("max", _) => Statistic::Greatest,
        ("count", _) => Statistic::Count,
        ("censored", _) => Statistic::Censored,
        (_, Some(share @ 1e-9..=0.999_999_999)) => Statistic::Quantile(share),
        _ => Err(format!(
            "there is no statistic {name:?}; write mean, sd, min, max, a percentile between p0 and p100 \
             such as p99 or p99.9, rate or count"
        ))?,
    })
}

/// `QUANTITY[.STATISTIC]<=LIMIT`, or the same with `>=`. Without a statistic it is about the mean.
pub(crate) fn gate(text: &str) -> Result<Gate, String> {
    let is_filler = |c: char| c.is_whitespace() || "'\"".contains(c);
    let text = text.to_lowercase().replace(is_filler, "").replace('≤', "<=").replace('≥', ">=");
    let is_at_most = text.contains("<=");
    let (subject, limit) = text.split_once(if is_at_most { "<=" } else { ">=" }).ok_or(FORM)?;
    let subject = subject.strip_prefix("costs.").unwrap_or(subject).replace('-', "_");
    let (quantity, name) = subject.split_once('.').unwrap_or((&subject, "mean"));
    let quantity = match quantity {
        "" => return Err(FORM.to_owned()),
        "beeps" => "messages",
        "first_election" => "time",
        "violations" => "any_violation",
        other => other,
    };
    let unit = if split_unit(limit).1.is_some() { Unit::Ms } else { Unit::Pips };
    let number = real_time(limit)
        .or_else(|| share(limit))
        .filter(|number| (0.0..f64::INFINITY).contains(number));
    let limit =
        number.ok_or(format!("{limit:?} is not a limit; write one such as 500, 1.5s or 0.1%"))?;
    Ok(Gate {
        quantity: quantity.to_owned(),
        statistic: statistic(name)?,
        is_at_most,
        limit,
        unit,
        text,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_is_read_as_people_type_it() {
        for (text, quantity, statistic, is_at_most, limit) in [
            ("failover.p99<=500", "failover", Statistic::Quantile(0.99), true, 500.0),
            (" 'Failover.P99.9 ≤ 1.1 s' ", "failover", Statistic::Quantile(0.999), true, 1100.0),
            ("leaderless-share<=0.07%", "leaderless_share", Statistic::Mean, true, 0.0007),
            ("costs.bits.max >= 1e3", "bits", Statistic::Greatest, false, 1000.0),
            ("two_leaders.rate<=1/8", "two_leaders", Statistic::Mean, true, 0.125),
        ] {
            let read = gate(text).unwrap();
            assert_eq!(
                (&*read.quantity, read.statistic, read.is_at_most, read.limit),
                (quantity, statistic, is_at_most, limit)
            );
        }
        for wrong in [
            "",
            "<=5",
            "time<5",
            "time=5",
            "time.p100<=5",
            "time.top<=5",
            "time<=",
            "time<=-1",
            "time<=nan",
            "1<=time<=2",
        ] {
            assert!(gate(wrong).is_err(), "{wrong}");
        }
    }
}
