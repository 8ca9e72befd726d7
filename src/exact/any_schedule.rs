//! The decision process of one arrangement, in which a scheduler picks each delivery and timeout.
//!
//! A pending coin is always tossed first: that only shows the scheduler more.
//!
//! Without timers or a boundary more can be left out. A node that has one move, which nothing can
//! add to, makes it in every run that ends, and making it first takes no choice from the scheduler.
//! That keeps the best and the worst of every cost, if every run does end.
//!
//! Suppose too that all coins are tossed before the first delivery, and that there is no cycle.
//! What follows the coins is then a finite system without chance, whose best and worst means are
//! those of its cheapest and most expensive run. A search of persistent sets keeps every run up to
//! the order of independent moves, and so keeps its cost. It also makes every handler call that the
//! full search makes, so it finds out for itself whether the supposition is true.
//!
//! A second or a wrong leader is there to the end as long as no role changes once it is decided.
//! Where one does, or the model has an invariant of its own, properties need every order.
//!
//! A goal ends a run in the first state in which it holds, so with one no order is left out at all.

use super::charges::Charges;
use super::ends::{all_finished, ending, safety};
use super::extremes::Path;
use super::process::{FixedRewards, Mark, Probability, Process};
use super::totals::{Analysis, Loops, Totals};
use super::{Halt, Kept};
use crate::meter::Meter;
use crate::network::{Input, Move, Scenario, Symmetry, ends_early};
use crate::protocol::{Actors, Claim, Kind, Mask, Rules, mask_of, mask_where};
use crate::system::packed::{Call, PackedActors, Reduction};
use crate::system::{Space, Stop};
use dashu_ratio::RBig;

pub(super) struct AnySchedule {
    pub system: PackedActors,
    charges: Charges,
    claims: Vec<Claim>,
    /// The model's goal, or no property.
    goal: Mask,
    meter: Meter,
    /// Whether a node of this arrangement has been seen to change a role that it had decided.
    changes_decision: bool,
}

impl AnySchedule {
    pub fn new(rules: &Rules, actors: &Actors, symmetry: Symmetry, meter: &Meter) -> Self {
        let (system, charges) =
            (PackedActors::new(actors, &rules.claims, meter), Charges::new(&rules.costs, symmetry));
        Self {
            system,
            charges,
            claims: rules.claims.clone(),
            goal: mask_of(&rules.claims, Kind::Goal),
            meter: meter.clone(),
            changes_decision: false,
        }
    }

    pub fn solve(
        &mut self,
        scenario: &Scenario,
        analysis: &Analysis,
    ) -> Result<(Totals, Kept), Halt> {
        let (mut totals, mut kept, _) = self.reduced(scenario, analysis)?;
        if self.changes_decision || mask_of(&self.claims, Kind::Always) != 0 {
            kept = Kept::new(self.process(scenario, Reduction::None)?, !analysis.job.wanted.float);
            totals.broken = analysis.broken_in(&kept)?;
        }
        let tested = self.system.test_conditions(safety(&self.claims) | self.goal);
        tested.map(|()| (totals, kept)).map_err(Halt::Conflates)
    }

    /// Solves the process with the most reduction that keeps the costs, and tells which that is.
    fn reduced(
        &mut self,
        scenario: &Scenario,
        analysis: &Analysis,
    ) -> Result<(Totals, Kept, Reduction), Halt> {
        let has_goal = self.goal != 0;
        let mut attempt = |reduction, loops| {
            let (totals, kept) =
                analysis.solve_kept(self.process(scenario, reduction)?, true, loops)?;
            Ok((totals, kept, reduction))
        };
        if has_goal {
            return attempt(Reduction::None, Loops::Any);
        }
        let attempts =
            [(Reduction::PersistentSets, Loops::None), (Reduction::Singletons, Loops::Left)];
        for (reduction, loops) in attempts.into_iter().filter(|_| !analysis.job.wanted.export) {
            match attempt(reduction, loops) {
                Err(Halt::Irreducible) => {}
                solved => return solved,
            }
        }
        attempt(Reduction::Coins, Loops::Any)
    }

    /// The process whose costs are solved.
    pub fn of_costs(
        &mut self,
        scenario: &Scenario,
        analysis: &Analysis,
    ) -> Result<Process<RBig>, Halt> {
        let reduction = self.reduced(scenario, analysis)?.2;
        self.process(scenario, reduction)
    }

    /// The process has a state before the nodes start, so its numbers are the system's plus one.
    fn process(
        &mut self,
        scenario: &Scenario,
        reduction: Reduction,
    ) -> Result<Process<RBig>, Halt> {
        self.system.start(scenario, reduction).map_err(|stop| Halt::at(0, stop))?;
        self.changes_decision = false;
        let (mut process, mut rewards) = (Process::new(Vec::new()), self.charges.blank(scenario.n));
        let opening = (process.add(Mark::Running), process.add(Mark::Running));
        for &effect in self.system.starts() {
            self.charges.sends(&self.system.tables, effect, &mut rewards)?;
        }
        process.link(opening, true, Probability::CERTAIN, &rewards);

        // An invariant is left to the unreduced process, and where violations last, the ends show them.
        let hidden =
            if reduction == Reduction::None { 0 } else { mask_of(&self.claims, Kind::Always) };
        let wanted = safety(&self.claims) & !hidden;
        let (mut moves, mut closing) = (Vec::new(), Vec::new());
        let (mut state, mut step, mut deeper) = (0, 0, 0);
        while (state as usize) < self.system.size() {
            if state as usize == deeper {
                (step, deeper) = (step + 1, self.system.size());
            }
            let timers_left = self.list(state, reduction, &mut moves)?;
            let is_judged = moves.is_empty() || reduction <= Reduction::Coins;
            let at_end = moves.is_empty() && !self.system.is_beyond(state);
            let broken =
                if is_judged { self.system.judge(state, at_end, wanted).flagged } else { 0 };
            let is_at_goal =
                self.goal != 0 && self.system.judge(state, false, self.goal).flagged == 0;
            if is_at_goal {
                moves.clear();
            }
            for &taken in &moves {
                rewards.clear();
                (rewards.events.broken, rewards.events.timers_left) = (broken, timers_left);
                let (to, opens, probability) = self
                    .take(state, taken, reduction, &mut rewards)
                    .map_err(|halt| halt.at_step(step))?;
                if to as usize + 1 == process.size() {
                    process.add(Mark::Running);
                }
                process.link((state + 1, to + 1), opens, probability, &rewards);
                self.meter.allows(process.size())?;
            }
            if moves.is_empty() {
                rewards.clear();
                (rewards.events.broken, rewards.events.timers_left) = (broken, timers_left);
                let mark = match at_end || is_at_goal {
                    true => self.end(state, is_at_goal, &mut rewards)?,
                    false => Mark::Cut,
                };
                match rewards.is_clear() {
                    true => process.set_mark(state + 1, mark),
                    false => closing.push((state + 1, mark, rewards.clone())),
                }
            }
            state += 1;
        }
        for (from, mark, rewards) in closing {
            let to = process.end(mark);
            process.link((from, to), true, Probability::CERTAIN, &rewards);
        }
        Ok(process)
    }

    /// Lists the moves of a state that count, and tells whether the run ends there with timers set.
    fn list(
        &mut self,
        state: u32,
        reduction: Reduction,
        moves: &mut Vec<Move>,
    ) -> Result<bool, Halt> {
        let (system, is_cut) = (&self.system, self.system.is_beyond(state));
        let has_timers =
            system.locals(state).iter().any(|&local| system.tables.brief(local).timers > 0);
        if reduction > Reduction::Coins && (is_cut || has_timers) {
            return Err(Halt::Irreducible);
        }
        moves.clear();
        if !is_cut {
            moves.extend(self.system.moves(state));
        }
        let (system, is_timeout) = (&self.system, |step: &Move| {
            matches!(step, Move::Handle { input: Input::Timer(_), .. })
        });
        let is_bad_end =
            || system.judge(state, true, mask_where(&self.claims, Kind::is_at_end)).flagged != 0;
        let is_finished = || all_finished(&system.tables, system.locals(state));
        let ends = has_timers
            && self.goal == 0
            && !is_cut
            && ends_early(is_finished(), !moves.iter().all(is_timeout), is_bad_end);
        if ends {
            moves.clear();
        }
        Ok(ends)
    }

    /// Makes a move. Tells where it leads, whether it opens a choice, and its probability.
    fn take(
        &mut self,
        state: u32,
        step: Move,
        reduction: Reduction,
        rewards: &mut FixedRewards,
    ) -> Result<(u32, bool, Probability), Halt> {
        let call = self.system.call(state, step);
        let (to, effect) = self.system.step(state, step).map_err(|stop| Halt::at(0, stop))?;
        let ((node, trigger), tables) =
            (step.input().expect("there are no faults"), &self.system.tables);
        let local = self.system.locals(state)[node as usize];
        if let Some((call, effect)) = call.zip(effect) {
            self.charges.state(tables, local, Some(call), rewards)?;
            self.charges.sends(tables, effect, rewards)?;
            self.changes_decision |= effect.changes_decision;
            let tosses_late = !matches!(call, Call::Handle(Input::Coin(_)))
                && tables.brief(effect.local).options > 0;
            if tosses_late && reduction == Reduction::PersistentSets {
                return Err(Halt::Irreducible);
            }
        }
        let Input::Coin(option) = trigger else { return Ok((to, true, Probability::CERTAIN)) };
        let coin = &tables.local(local).coin;
        Ok((
            to,
            option == 0,
            Probability::Ratio(coin[option as usize].1, coin.iter().map(|side| side.1).sum()),
        ))
    }

    fn end(
        &mut self,
        state: u32,
        is_at_goal: bool,
        rewards: &mut FixedRewards,
    ) -> Result<Mark, Halt> {
        let (tables, locals) = (&self.system.tables, self.system.locals(state));
        locals.iter().try_for_each(|&local| self.charges.state(tables, local, None, rewards))?;
        Ok(match self.goal {
            0 => ending(tables, locals),
            _ if is_at_goal => Mark::Done,
            _ => Mark::Stalled,
        })
    }

    /// The moves along a path of the process that was built last.
    pub fn moves(&mut self, path: &Path) -> Result<Vec<Move>, Halt> {
        let (mut taken, mut moves) = (Vec::new(), Vec::new());
        for &(state, branch) in &path[1..] {
            self.list(state - 1, Reduction::None, &mut moves)?;
            taken.extend(moves.get(branch));
        }
        Ok(taken)
    }
}

impl Halt {
    fn at(step: u64, stop: Stop) -> Self {
        match stop {
            Stop::Limit(limit) => Self::Limit(limit),
            Stop::Breach(what) => Self::Breach(step, what),
            Stop::Irreducible | Stop::Unknown => Self::Irreducible,
        }
    }
}
