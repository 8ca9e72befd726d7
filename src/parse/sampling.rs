//! The rates and the scripted events of a simulation, as people type them.

use super::seat;
use crate::error::suggest;
use crate::parse;
use crate::protocol::Fault;
use crate::simulate::{Incident, MAX_PIPS, Scripted, Target};

/// A fault, its probability, and for one that ends its pips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate(pub Fault, pub f64, pub Option<u64>);

fn amounts(text: &str, chance: fn(&str) -> Result<f64, String>) -> Result<Rate, String> {
    let (fault, amount) = parse::fault(text)?;
    let amount = amount.ok_or(format!("here a fault takes a rate; write {fault}=0.01"))?;
    let (rate, pips) = amount.split_once(':').map_or((amount, None), |it| (it.0, Some(it.1)));
    Ok(Rate(fault, chance(rate)?, pips.map(parse::within(1, MAX_PIPS)).transpose()?))
}

/// `KIND=RATE` or `KIND=RATE:PIPS`.
pub(crate) fn rate(text: &str) -> Result<Rate, String> {
    amounts(text, parse::probability)
}

/// The same in a sweep, where the rate may be 0.
pub(crate) fn swept_rate(text: &str) -> Result<Rate, String> {
    amounts(text, |text| match parse::share(text) {
        Some(0.0) => Ok(0.0),
        _ => parse::probability(text),
    })
}

fn target(text: &str) -> Result<Target, String> {
    let named = Target::NAMED.into_iter().find(|it| it.0 == text.trim()).map(|it| it.1);
    let wrong = || format!("{:?} is no node; give a seat, leader, random or all", text.trim());
    named.or(seat(text).ok().map(Target::Seat)).ok_or_else(wrong)
}

/// What follows the pip of an event.
pub(crate) fn incident(text: &str) -> Result<Incident, String> {
    let text = text.trim().to_lowercase();
    let (name, who) = text.split_once('=').map_or((&*text, None), |it| (it.0.trim(), Some(it.1)));
    let names = Incident::on_node(Target::All).map(|it| it.0);
    match (name, who, names.iter().position(|&own| own == name)) {
        ("heal", None, _) => Ok(Incident::Heal),
        ("heal", ..) => Err("heal ends every cut and isolation; write it alone".to_owned()),
        ("cut", ..) => {
            let ends = who.and_then(|who| who.split_once(['-', '–']));
            let (a, b) =
                ends.ok_or("write the link's two ends, as in cut=0-1 or cut=leader-random")?;
            Ok(Incident::Cut(target(a)?, target(b)?))
        }
        (_, Some(who), Some(at)) => Ok(Incident::on_node(target(who)?)[at].1),
        (_, None, Some(_)) => Err(format!("say to whom it happens, as in {name}=leader")),
        (.., None) => Err(format!(
            "there is no event {name:?}; {}",
            suggest(name, names.into_iter().chain(["cut", "heal"]))
        )),
    }
}

/// `PIP:EVENT`.
pub(crate) fn event(text: &str) -> Result<Scripted, String> {
    let (pip, what) = text.split_once(':').ok_or("write PIP:EVENT, as in 2000:crash=leader")?;
    Ok(Scripted(parse::within(0, MAX_PIPS)(pip)?, incident(what)?))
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
        ] {
            let sloppy =
                format!(" {} ", text.to_uppercase().replace(':', " : ").replace('=', " = "));
            assert_eq!(event(&sloppy).unwrap().to_string(), text);
        }
        for wrong in
            ["heal", "5:", "5:crash", "5:heal=1", "5:cut=1", "-1:heal", "5:up=boss", "5:kill=1"]
        {
            assert!(event(wrong).is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn a_delay_reads_back_as_it_is_shown(a in 1..500u64, b in 0..999_999_000u64, mean in 0.001..1e4) {
            for given in [Delay::Unit, Delay::Uniform(a, a + b), Delay::Exponential(mean)] {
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
                prop_assert_eq!(rate(&format!(" {name} = {text} ")), Ok(Rate(fault, p, None)));
            }
        }

        #[test]
        fn a_jumbled_rate_is_refused_or_means_what_it_says(text in jumble()) {
            prop_assert!(rate(&text).is_err());
            if let Ok(Rate(_, p, _)) = rate(&format!("loss={text}")) {
                let percent = text.trim().strip_suffix('%');
                prop_assert!(p > 0.0 && p <= 1.0);
                let share = percent.map_or(spells(&text, p), |it| spells(it, 100.0 * p));
                prop_assert!(share || text.contains(['/', ':']));
            }
        }
    }
}
