//! How many of a group of alike nodes beep, or are struck by a fault.

use crate::exact::Halt;
use crate::exact::number::{Bias, Number};
use crate::exact::process::Reward;
use crate::meter::{Limit, Meter};

/// In a group larger than this, counts that are all but impossible are cut off.
const MAX_IN_FULL: u64 = 4096;
/// A term of a series that is this much smaller than the largest changes no digit.
const NEGLIGIBLE: f64 = 1e-40;

/// One way in which a group's toss falls.
pub(in crate::exact) struct Outcome<N> {
    pub chance: N,
    /// How many hit, or `None` for the counts that are cut off.
    pub count: Option<Reward<N>>,
}

/// None, one or many of `n` ≥ 3 nodes, each of which tosses with this `bias`.
pub(in crate::exact) fn none_one_many<N: Number>(n: u64, bias: &Bias<N>) -> Vec<Outcome<N>> {
    let expected = N::whole(n) * &bias.hit;
    let (none, one) = (N::all_miss(bias, n), N::all_miss(bias, n - 1) * &expected);
    let (many, mean, variance);
    if N::EXACT || expected > N::ONE {
        // Many have over a quarter of the probability, so these differences lose few digits.
        many = N::ONE - &none - &one;
        let beyond_one = expected.clone() - &N::ONE;
        let shift = (none.clone() * &expected + &(one.clone() * &beyond_one)) / &many;
        let of_few = expected.clone().squared() * &none + &(beyond_one.squared() * &one);
        variance = (bias.miss.clone() * &expected - &of_few) / &many - &shift.clone().squared();
        mean = expected + &shift;
    } else {
        // The weights of 2, 3, ... beepers, as multiples of the first, which may itself underflow.
        let odds = bias.hit.clone() / &bias.miss;
        let next =
            |(k, last): &(u64, N)| (*k < n).then(|| (k + 1, term_ratio(n, *k, &odds) * last));
        let terms = std::iter::successors(Some((2, N::ONE)), next);
        let terms: Vec<_> = terms.take_while(|term| term.1.float() > NEGLIGIBLE).collect();
        let sum = |of: &dyn Fn(N) -> N| {
            terms.iter().rfold(N::ZERO, |sum, (k, weight)| of(N::whole(*k)) * weight + &sum)
        };
        let total = sum(&|_| N::ONE);
        mean = sum(&|k| k) / &total;
        variance = sum(&|k| (k - &mean).squared()) / &total;
        many = term_ratio(n, 1, &odds) * &one * &total;
    }
    vec![
        Outcome { chance: none, count: Some(Reward::fixed(0)) },
        Outcome { chance: one, count: Some(Reward::fixed(1)) },
        Outcome { chance: many, count: Some(Reward { mean, variance, least: 2, most: n }) },
    ]
}

/// How much likelier k + 1 beepers are than k.
fn term_ratio<N: Number>(n: u64, k: u64, odds: &N) -> N {
    N::whole(n - k) / &N::whole(k + 1) * odds
}

/// Each count of beepers among `n` nodes. The weights are taken outwards from the likeliest count,
/// so that none overflows and no large logarithms cancel.
pub(in crate::exact) fn each_count<N: Number>(
    n: u64,
    bias: &Bias<N>,
    meter: &Meter,
) -> Result<Vec<Outcome<N>>, Limit> {
    if bias.miss == N::ZERO {
        return Ok(vec![Outcome { chance: N::ONE, count: Some(Reward::fixed(n)) }]);
    }
    let mode = (((n + 1) as f64 * bias.hit.float()) as u64).min(n);
    let odds = bias.hit.clone() / &bias.miss;
    let (mut weights, mut tails) = (vec![(Some(mode), N::ONE)], None);
    for end in [0, n] {
        let (mut k, mut weight) = (mode, N::ONE);
        while k != end {
            meter.allows(weights.len())?;
            let factor = if k < end {
                term_ratio(n, k, &odds)
            } else {
                N::ONE / &term_ratio(n, k - 1, &odds)
            };
            (k, weight) = (if k < end { k + 1 } else { k - 1 }, weight * &factor);
            // One hit is kept however rare, since it may be all that breaks a property.
            if !N::EXACT && n > MAX_IN_FULL && k != 1 && weight.float() < NEGLIGIBLE {
                // The factors only shrink from here, so a geometric series bounds the tail.
                tails = Some(weight / &(N::ONE - &factor) + &tails.unwrap_or(N::ZERO));
                break;
            }
            weights.push((Some(k), weight.clone()));
        }
    }
    weights.extend(tails.map(|weight| (None, weight)));
    meter.has_room(weights.len() as u64 * size_of::<Outcome<N>>() as u64)?;
    let total = weights.iter().fold(N::ZERO, |sum, term| sum + &term.1);
    let outcome = |(k, weight): (Option<u64>, N)| Outcome {
        chance: weight / &total,
        count: k.map(Reward::fixed),
    };
    Ok(weights.into_iter().map(outcome).collect())
}

/// How many roundings bound the relative error in the chance and the mean of each of the `outcomes`.
/// A weight gains a few for each count from the likeliest, and a power of 1 − p a few for each unit
/// of its logarithm, which is above −745 unless the power underflows.
pub(in crate::exact) fn roundings<N>(outcomes: &[Outcome<N>]) -> f64 {
    let is_lumped =
        outcomes.iter().flat_map(|outcome| &outcome.count).any(|count| count.least < count.most);
    if is_lumped { 8.0 * 745.0 } else { 16.0 * outcomes.len() as f64 }
}

/// The ways in which chance splits the group at some place.
pub(super) type Split<N> = (usize, Vec<Outcome<N>>);

/// Is shown the chance of an outcome and, unless it is cut off, the hits of each group.
pub(super) type VisitHits<'a, N> =
    dyn FnMut(N, Option<(&[u64], &[(usize, &Reward<N>)])>) -> Result<(), Halt> + 'a;

/// Visits each way in which all the `splits` can fall together.
pub(super) fn each_outcome<'a, N: Number>(
    splits: &'a [Split<N>],
    (hits, open): (&mut [u64], &mut Vec<(usize, &'a Reward<N>)>),
    chance: N,
    visit: &mut VisitHits<N>,
) -> Result<(), Halt> {
    let Some(((place, counts), rest)) = splits.split_first() else {
        return visit(chance, Some((hits, open)));
    };
    let depth = open.len();
    counts.iter().try_for_each(|outcome| {
        let chance = chance.clone() * &outcome.chance;
        let Some(count) = &outcome.count else { return visit(chance, None) };
        hits[*place] = count.least;
        open.truncate(depth);
        open.extend((count.least < count.most).then_some((*place, count)));
        each_outcome(rest, (hits, open), chance, visit)
    })
}
