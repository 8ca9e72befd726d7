//! The rates and the scripted events of a simulation, as people type them.

use super::{Timed, seat};
use crate::error::suggest;
use crate::network::Aimed;
use crate::numbers::time_within;
use crate::parse;
use crate::simulate::{Amount, Incident, MAX_COUNT, MAX_PIPS, Scripted, Target};

/// `KIND=RATE[:TIME]` or `KIND[=COUNT]`, and perhaps `@WHO`. A count is a whole number with no time.
fn amounts(text: &str, chance: fn(&str) -> Result<f64, String>) -> Result<(Aimed, Amount), String> {
    let (fault, amount) = parse::aimed(text)?;
    let kind = fault.kind;
    let amount = amount.or(kind.can_be_counted().then_some("1"));
    let amount = amount.ok_or(format!("here {kind} takes a rate; write {kind}=0.01"))?;
    let amount = match amount.split_once(':') {
        Some((rate, time)) => Amount::Rate(chance(rate)?, Some(time_within(1, MAX_PIPS)(time)?)),
        None if kind.can_be_counted() && parse::whole(amount).is_ok() => {
            Amount::Count(parse::within(0, MAX_COUNT)(amount)?)
        }
        None => Amount::Rate(chance(amount)?, None),
    };
    Ok((fault, amount))
}

pub(crate) fn rate(text: &str) -> Result<(Aimed, Amount), String> {
    amounts(text, parse::probability)
}

/// The same in a sweep, where the rate may be 0.
pub(crate) fn swept_rate(text: &str) -> Result<(Aimed, Amount), String> {
    amounts(text, |text| match parse::share(text) {
        Some(0.0) => Ok(0.0),
        _ => parse::probability(text),
    })
}

fn target(text: &str) -> Result<Target, String> {
    let named =
        Target::NAMED.into_iter().find(|&(name, _)| name == text.trim()).map(|(_, target)| target);
    let wrong = || {
        format!(
            "{:?} does not name a node; give a node's number, leader, follower, random or all",
            text.trim()
        )
    };
    named.or(seat(text).ok().map(Target::Seat)).ok_or_else(wrong)
}

/// What follows the time of an event.
pub(crate) fn incident(text: &str) -> Result<Incident, String> {
    let text = text.trim().to_lowercase();
    let (name, who) =
        text.split_once('=').map_or((&*text, None), |(name, who)| (name.trim(), Some(who)));
    let names = Incident::on_node(Target::All).map(|(name, _)| name);
    match (name, who, names.iter().position(|&own| own == name)) {
        ("heal", None, _) => Ok(Incident::Heal),
        ("heal", ..) => {
            Err("heal ends every cut and isolation, so it takes no =WHO; write just heal"
                .to_owned())
        }
        ("cut", ..) => {
            const FORM: &str =
                "write the link's two ends, as in cut=0-1, or cut=leader-to-all for one direction";
            let (from, to, is_one_way) = who.and_then(parse::ends).ok_or(FORM)?;
            Ok(Incident::Cut { from: target(from)?, to: target(to)?, is_one_way })
        }
        ("input", ..) => {
            let named = who
                .and_then(|who| who.rsplit_once('@'))
                .filter(|(input, _)| !input.trim().is_empty());
            let (input, who) =
                named.ok_or("name the input and who gets it, as in input=transfer@leader")?;
            Ok(Incident::Input(input.trim().to_owned(), target(who)?))
        }
        (_, Some(who), Some(at)) => Ok(Incident::on_node(target(who)?)[at].1.clone()),
        (_, None, Some(_)) => Err(format!("say which node it happens to, as in {name}=leader")),
        (.., None) => Err(format!(
            "there is no event {name:?}; {}",
            suggest(name, names.into_iter().chain(["cut", "heal", "input"]))
        )),
    }
}

/// `TIME:EVENT`.
pub(crate) fn event(text: &str) -> Result<Timed<Scripted>, String> {
    let (time, what) = text.split_once(':').ok_or("write TIME:EVENT, as in 2s:crash=leader")?;
    let Timed(pip, unit) = parse::timed(time_within(0, MAX_PIPS))(time)?;
    Ok(Timed(Scripted(pip, incident(what)?), unit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Delay;
    use crate::parse::delay::delay;
    use proptest::prelude::*;

    /// Pieces of right and wrong values, to be strung together.
    fn jumble() -> impl Strategy<Value = String> {
        let pieces = "0 1 7 25 . .. e - _ , % = : / inf nan x é ٣ 99999999999999999999";
        let piece = prop::sample::select(pieces.split(' ').chain([" "]).collect::<Vec<_>>());
        prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
    }

    /// Whether `text` spells `number`, to Rust's own parser.
    fn spells(text: &str, number: f64) -> bool {
        let read = text.trim().replace('_', "").parse::<f64>();
        read.is_ok_and(|read| (read - number).abs() <= 1e-14 * number)
    }

    #[test]
    fn an_event_reads_back_as_it_is_stored() {
        for text in [
            "0:heal",
            "5:crash=leader",
            "5:down=3",
            "5:up=all",
            "5:pause=random",
            "5:resume=0",
            "5:isolate=leader",
            "5:cut=leader-random",
            "5:cut=4-1",
            "5:cut=all-to-leader",
            "5:wipe=follower",
            "5:input=disk-hangs@2",
        ] {
            let sloppy =
                format!(" {} ", text.to_uppercase().replace(':', " : ").replace('=', " = "));
            assert_eq!(event(&sloppy).unwrap().0.to_string(), text);
        }
        for wrong in [
            "heal",
            "5:",
            "5:crash",
            "5:heal=1",
            "5:cut=1",
            "-1:heal",
            "5:up=boss",
            "5:kill=1",
            "5:input=x",
            "5:input=@1",
        ] {
            assert!(event(wrong).is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn a_delay_reads_back_as_it_is_shown(a in 1..500u64, b in 0..999_999_000u64, mean in 0.001..1e4) {
            for given in [Delay::Unit, Delay::Uniform(a, a + b), Delay::Exponential(mean), Delay::LogNormal(mean, 3.0 * mean)] {
                let sloppy = format!(" {} ", given.to_string().to_uppercase().replace(':', " : "));
                prop_assert_eq!(delay(&sloppy), Ok(given));
                prop_assert_eq!(Delay::try_from(given.to_string()), Ok(given));
            }
        }

        #[test]
        fn a_jumbled_delay_is_refused_or_means_what_it_says(a in jumble(), b in jumble()) {
            if let Ok(Delay::Uniform(least, most)) = delay(&a) {
                let (from, to) = a.split_once("..").unwrap_or((&a, &a));
                prop_assert!(spells(from, least as f64) && spells(to.trim_start_matches('='), most as f64));
            }
            if let Ok(read) = delay(&format!("exp:{a}")) {
                prop_assert!(matches!(read, Delay::Exponential(mean) if mean > 0.0 && spells(&a, mean)));
            }
            if let Ok(Delay::Uniform(least, most)) = delay(&format!("uniform:{a}..{b}")) {
                prop_assert!((1..=most).contains(&least) && spells(&a, least as f64));
                prop_assert!(spells(b.trim_start_matches('='), most as f64));
            }
        }

        #[test]
        fn a_rate_reads_the_same_in_every_spelling(kind in 0..6usize, parts in 1..=10_000u32) {
            let (fault, p) = (crate::network::faults::all().nth(kind).unwrap(), f64::from(parts) / 1e4);
            let percent = format!("{}.{:02} %", parts / 100, parts % 100);
            for text in [format!("{p}"), format!("{p:E}"), format!("{parts} / 1e4"), percent] {
                let name = fault.name().to_uppercase();
                let is_count = fault.can_be_counted() && parse::whole(&text).is_ok();
                let amount = if is_count { Amount::Count(1) } else { Amount::Rate(p, None) };
                prop_assert_eq!(rate(&format!(" {name} = {text} ")), Ok((fault.into(), amount)));
            }
        }

        #[test]
        fn a_jumbled_rate_is_refused_or_means_what_it_says(text in jumble()) {
            prop_assert!(rate(&text).is_err());
            if let Ok((_, Amount::Rate(p, _))) = rate(&format!("loss={text}")) {
                let percent = text.trim().strip_suffix('%');
                prop_assert!(p > 0.0 && p <= 1.0);
                let share = percent.map_or(spells(&text, p), |digits| spells(digits, 100.0 * p));
                prop_assert!(share || text.contains(['/', ':']));
            }
        }
    }
}
