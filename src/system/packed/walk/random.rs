//! Chooses the next move of a run at random.

use super::super::access::Access;
use super::super::step::Stepper;
use super::super::tables::Tables;
use super::super::timed::Window;
use super::{Moment, Walk};
use crate::network::timing::FOR_EVER;
use crate::network::{Input, Life, Move, TimedMove};
use crate::system::Stop;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Without clocks, how much likelier a delivery is than a timer, so that channels do not fill.
const DELIVERY_WEIGHT: u64 = 8;

/// How a random run draws its moves. Times are in pips, or without clocks in steps.
pub(crate) struct Odds {
    pub rng: Pcg64Mcg,
    /// The mean time between two faults, if any strike.
    pub fault_gap: Option<u64>,
    /// The mean time until an open fault ends, or something happens that has no last pip.
    pub outage: u64,
    /// Whether each message and timer falls due at its first or its last pip, and never between.
    pub is_extreme: bool,
}

impl Default for Odds {
    /// No faults, and always the same seed, so that a check has one result.
    fn default() -> Self {
        Self { rng: Pcg64Mcg::seed_from_u64(1), fault_gap: None, outage: 1, is_extreme: false }
    }
}

impl Odds {
    /// A time that does not depend on how long one has already waited for it.
    fn memoryless(&mut self, mean: u64) -> u64 {
        (-libm::log(1.0 - self.rng.random::<f64>()) * mean as f64).round() as u64
    }

    fn within(&mut self, Window { first, last }: Window) -> u64 {
        match last {
            FOR_EVER => first + self.memoryless(self.outage),
            _ if self.is_extreme => [first, last][usize::from(self.rng.random::<bool>())],
            _ => self.rng.random_range(first.min(last)..=last),
        }
    }
}

impl Walk {
    /// A next move, unless nothing but a fault can happen and the `odds` have none.
    pub fn choose(
        &mut self,
        tables: &mut Tables,
        moment: &mut Moment,
        odds: &mut Odds,
    ) -> Result<Option<TimedMove>, Stop> {
        self.enabled.list(tables, &moment.words);
        let moves = std::mem::take(&mut self.enabled.moves);
        let mut chosen = self.toss(tables, moment, &moves, odds).or_else(|| match self.timeline {
            Some(_) => self.soonest(tables, moment, &moves, odds),
            None => Self::any(&moves, odds),
        });
        if let Some(gap) = odds.fault_gap {
            let wait = odds.memoryless(gap);
            let is_first = chosen.is_none_or(|other| wait <= other.wait);
            if is_first {
                chosen =
                    self.fault(tables, moment, (moves.clone(), chosen), wait, odds)?.or(chosen);
            }
        }
        self.enabled.moves = moves;
        Ok(chosen)
    }

    /// An option of the first coin that is pending, by the weights.
    fn toss(
        &self,
        tables: &Tables,
        moment: &Moment,
        moves: &[Move],
        odds: &mut Odds,
    ) -> Option<TimedMove> {
        let is_toss = |step: &&Move| matches!(step, Move::Handle { input: Input::Coin(_), .. });
        let (node, _) = moves.iter().find(is_toss)?.input()?;
        let coin = &tables.local(moment.words[node as usize]).coin;
        let mut left =
            odds.rng.random_range(0..coin.iter().map(|&(_, weight)| weight).sum::<u64>());
        let is_drawn =
            |&(_, weight): &(_, u64)| left.checked_sub(weight).map(|rest| left = rest).is_none();
        Some(
            Move::Handle { node, input: Input::Coin(coin.iter().position(is_drawn)? as u32) }
                .into(),
        )
    }

    /// Any move that is no fault.
    fn any(moves: &[Move], odds: &mut Odds) -> Option<TimedMove> {
        let weight = |step: &Move| match step.arrival() {
            _ if step.is_optional() => 0,
            Some(_) => DELIVERY_WEIGHT,
            None => 1,
        };
        moves.choose_weighted(&mut odds.rng, weight).ok().map(|&step| step.into())
    }

    /// The move that falls due first. Each clock is given its pip once, when it is first waited for.
    fn soonest(
        &self,
        tables: &Tables,
        moment: &mut Moment,
        moves: &[Move],
        odds: &mut Odds,
    ) -> Option<TimedMove> {
        let (longest, mut best) = (self.longest_wait(tables, moment), None);
        for &step in moves.iter().filter(|step| !step.is_optional()) {
            let Some((waits, clock)) = self.waits(tables, moment, step, longest) else { continue };
            let is_starting =
                |(node, _)| tables.brief(moment.words[node as usize]).life == Life::Starting;
            let due = match clock {
                Some(clock) => *moment.due[clock]
                    .get_or_insert_with(|| moment.now + odds.within(moment.windows[clock])),
                None if step.input().is_some_and(is_starting) => moment.now,
                None => moment.now + odds.memoryless(odds.outage),
            };
            let wait = due.saturating_sub(moment.now).clamp(*waits.start(), *waits.end());
            let rank = (due.max(moment.now), odds.rng.random::<u32>());
            if best.is_none_or(|(least, _)| rank < least) {
                best = Some((rank, TimedMove { wait, step }));
            }
        }
        best.map(|(_, timed)| timed)
    }

    /// A fault after a `wait`, or one inside the move that would be `next`. Each kind is as likely.
    fn fault(
        &self,
        tables: &mut Tables,
        moment: &mut Moment,
        (mut faults, next): (Vec<Move>, Option<TimedMove>),
        wait: u64,
        odds: &mut Odds,
    ) -> Result<Option<TimedMove>, Stop> {
        faults.retain(|step| step.is_optional());
        if let Some(next) = next {
            let mut stepper = Stepper {
                layout: &self.layout,
                tables: Access::Exclusive(tables),
                draft: &mut moment.words,
            };
            stepper.aborts(next.step, &mut faults)?;
        }
        let mut kinds = Vec::from_iter(faults.iter().map(|step| step.fault()));
        kinds.sort_unstable();
        kinds.dedup();
        let kind = kinds.choose(&mut odds.rng).copied();
        faults.retain(|step| Some(step.fault()) == kind);
        let longest = self.longest_wait(tables, moment);
        Ok(faults.choose(&mut odds.rng).and_then(|&step| {
            let (waits, _) = self.waits(tables, moment, step, longest)?;
            let wait =
                next.filter(|_| matches!(step, Move::Abort { .. })).map_or(wait, |next| next.wait);
            Some(TimedMove { wait: wait.clamp(*waits.start(), *waits.end()), step })
        }))
    }
}
