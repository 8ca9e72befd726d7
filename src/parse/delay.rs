//! The values of `--delay`.

use crate::error::{Error, refuse};
pub(crate) use crate::network::notation::delay;
use crate::network::notation::read;
use crate::network::{Delay, DelayFlaw};
use crate::network::{GroupDelay, Links};
use crate::parse;
use std::collections::BTreeSet;

/// The least and the greatest delay of a search. `u64::MAX` stands for no bound.
pub(crate) fn bounds(text: &str) -> Result<(u64, u64), String> {
    const FORMS: &str =
        "write the shortest and the longest delay, as in 1..10, 5ms..10ms or 1..inf";
    let delay = read(text, FORMS)?;
    match (delay, delay.flaw()) {
        (Delay::Unit, _) => Ok((1, 1)),
        (Delay::Exponential(_) | Delay::LogNormal(..), _) => Err(FORMS.to_owned()),
        (Delay::Uniform(least, most), None | Some(DelayFlaw::Endless)) => Ok((least, most)),
        (_, Some(flaw)) => Err(flaw.to_string()),
    }
}

/// A value of `--delay`: a delay, and the two groups of seats between which it holds, if not all.
pub(crate) type OnLinks<D> = (Option<[BTreeSet<u32>; 2]>, D);

/// Makes a parser of delays take `SEATS-SEATS=` before one.
pub(crate) fn on_links<D>(
    parse: fn(&str) -> Result<D, String>,
) -> impl Fn(&str) -> Result<OnLinks<D>, String> + Clone {
    move |text| match text.split_once('=').filter(|(groups, _)| !groups.ends_with("..")) {
        None => Ok((None, parse(text)?)),
        Some((groups, delay)) => {
            let Some((one, other, false)) = parse::ends(groups) else {
                return Err(
                    "write two groups of nodes and the delay between them, as in 0,1-2=40..60"
                        .to_owned(),
                );
            };
            let seats =
                |group: &str| group.split(',').map(parse::seat).collect::<Result<BTreeSet<_>, _>>();
            let groups = [seats(one)?, seats(other)?];
            if groups[0].len() == 1 && groups[0] == groups[1] {
                return Err(
                    "a node has no link to itself; name two different nodes, as in 0-1=40..60"
                        .to_owned(),
                );
            }
            Ok((Some(groups), parse(delay)?))
        }
    }
}

/// The links that have the `delays` of all `--delay` flags.
pub(crate) fn links(delays: impl IntoIterator<Item = OnLinks<Delay>>) -> Result<Links, Error> {
    let mut links = Links::default();
    for (groups, delay) in delays {
        match groups {
            Some(between) => links.by_group.push(GroupDelay { between, delay }),
            None if links.delay.is_none() => links.delay = Some(delay),
            None => refuse!(
                "--delay is given twice for all links; give it once, or name links, as in 0,1-2=40..60"
            ),
        }
    }
    Ok(links)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_and_a_simulation_read_a_range_alike() {
        for text in ["5..10", "uniform:5..10", " Uniform : 5 ..= 1e1 "] {
            assert_eq!((bounds(text), delay(text)), (Ok((5, 10)), Ok(Delay::Uniform(5, 10))));
        }
        assert_eq!((bounds("7"), bounds("2..INF")), (Ok((7, 7)), Ok((2, u64::MAX))));
        assert!(delay("2..inf").unwrap_err().contains("give a finite upper end"));
        for wrong in ["0..inf", "inf..inf", "3..2", "1..2e9", "2e9..inf", "exp:2", "1.5..2", ""] {
            assert!(bounds(wrong).is_err(), "{wrong}");
        }
    }
}
