//! Looks for violations by random runs, which reach depths that a breadth-first search takes long to.

use crate::graph::Witness;
use crate::meter::Meter;
use crate::network::{Move, Scenario, TimedMove};
use crate::protocol::{Actors, Claim, Kind, Mask, mask_where, members};
use crate::system::Stop;
use crate::system::packed::{Deadline, Odds, Tables, Walk};
use rand::Rng;
use rustc_hash::FxHashSet;

/// The most steps of one run.
const MAX_STEPS: usize = 2_000;

/// How many more steps are spent on shorter runs, once a violation is found.
const STEPS_TO_SHORTEN: u64 = 30_000;

/// A counter seems to grow without end if this many runs in a row meet new states of their nodes as
/// often in their last quarter as in their second.
const GROWING_RUNS: u32 = 3;

/// Makes random runs of one arrangement.
pub(super) struct Scout<'a> {
    claims: &'a [Claim],
    tables: Tables,
    walk: Walk,
    odds: Odds,
    /// The one deadline whose clock the runs keep.
    deadline: Mask,
    has_clocks: bool,
    /// The longest timer or delay that any run has had.
    period: u64,
    /// How many steps all runs have taken.
    steps: u64,
    growing_runs: u32,
}

impl<'a> Scout<'a> {
    pub fn new(
        actors: &Actors,
        (claims, wanted): (&'a [Claim], Mask),
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut tables = Tables::new(&scenario.place(actors));
        let deadline = members(wanted & mask_where(claims, Kind::is_deadline)).next();
        Ok(Self {
            claims,
            walk: Walk::new(
                &mut tables,
                scenario,
                deadline.map(|property| Deadline::of(claims, property)),
                meter,
            )?,
            tables,
            odds: Odds::default(),
            deadline: deadline.map_or(0, |property| 1 << property),
            has_clocks: scenario.has_clocks(),
            period: 1,
            steps: 0,
            growing_runs: 0,
        })
    }

    /// Makes runs until all have taken so many `steps`, or one violates a `wanted` property.
    pub fn look(&mut self, wanted: Mask, steps: u64) -> Option<Witness<TimedMove>> {
        let mut found = None;
        while self.steps < steps && found.is_none() {
            found = self.run(wanted, MAX_STEPS);
        }
        let (mut found, steps) = (found?, self.steps + STEPS_TO_SHORTEN);
        while self.steps < steps && !found.moves.is_empty() {
            found = self.run(1 << found.property, found.moves.len() - 1).unwrap_or(found);
        }
        Some(found)
    }

    /// Whether the nodes keep reaching new states, as they do with a counter that has no boundary.
    pub fn sees_growth(&self) -> bool {
        self.growing_runs >= GROWING_RUNS
    }

    /// One run of up to `most` steps. Each has odds of its own, drawn from all orders of magnitude,
    /// since nothing tells which times matter.
    fn run(&mut self, wanted: Mask, most: usize) -> Option<Witness<TimedMove>> {
        let scale = if self.has_clocks { 8 * self.period } else { 64 };
        let mut any_magnitude =
            || (scale >> self.odds.rng.random_range(0..=scale.ilog2().min(7))).max(1);
        (self.odds.fault_gap, self.odds.outage) = (Some(any_magnitude()), any_magnitude());
        self.odds.is_extreme = self.odds.rng.random();
        let safety = wanted & mask_where(self.claims, Kind::is_safety);
        let (mut moment, mut moves, mut met) =
            (self.walk.start(), Vec::new(), FxHashSet::default());
        let mut fresh = [0; 4];
        let broken = loop {
            self.steps += 1;
            let at_end = self.walk.is_end(&self.tables, &moment);
            let flagged =
                self.walk.judge(&self.tables, self.claims, &moment, at_end, safety).flagged;
            if flagged != 0 || moves.len() == most {
                break flagged;
            }
            let Ok(Some(next)) = self.walk.choose(&mut self.tables, &mut moment, &mut self.odds)
            else {
                break 0;
            };
            if let Some(wait) = self.walk.time_left(&moment).filter(|&left| next.wait >= left) {
                moves.extend((wait > 0).then_some(TimedMove { wait, step: Move::Wait }));
                break wanted & self.deadline;
            }
            if self.walk.apply(&mut self.tables, &mut moment, next).is_err() {
                break 0;
            }
            if let Some((node, _)) = next.step.input() {
                fresh[4 * moves.len() / MAX_STEPS] += usize::from(met.insert(moment.local(node)));
            }
            moves.push(next);
        };
        let is_growing = fresh[3] > MAX_STEPS / 200 && 5 * fresh[3] >= 4 * fresh[1];
        self.growing_runs = if is_growing { self.growing_runs + 1 } else { 0 };
        self.period = self.period.max(moment.longest_window);
        members(broken).next().map(|property| Witness::new(property, moves, false))
    }
}
