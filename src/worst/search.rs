//! The search at one size: every run where those are few, and otherwise simulated annealing.
//!
//! Work is counted and never timed, and it is cut into pieces that do not depend on the threads. So
//! a seed gives the same result on every machine.

use super::freedom::Freedom;
use crate::compact::sort_by_key;
use crate::network::{Arrangements, Symmetry};
use crate::simulate::{Course, Failure, Outcome, Rng, Sampler, Setting, Source, Steered, Tape};
use crate::work::ThreadPool;
use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

/// After each round, the worse half of the climbers start again from the better half.
const ROUNDS: u64 = 12;
/// Climbers are added once each has this many runs, since a few long climbs beat many short ones.
const RUNS_OF_A_CLIMBER: u64 = 20_000;
const CLIMBERS: (u64, u64) = (8, 256);
/// The temperature of the hottest climber in the first round, as a share of a typical small loss.
const HEAT: f64 = 0.5;

/// A course, and what its run came to.
#[derive(Clone)]
pub(super) struct Candidate {
    pub course: Course,
    pub outcome: Outcome,
    pub value: u128,
}

impl Candidate {
    /// A run that breaks a property or does not end is worse than any other, and ends the search.
    fn badness(&self) -> (bool, u128) {
        (self.outcome.is_troubled, self.value)
    }

    fn keep_worse(&mut self, other: &Self) {
        if other.badness() > self.badness() {
            self.clone_from(other);
        }
    }
}

/// One thread's simulator, with a count of what it has done.
struct Tester<'a> {
    simulator: Steered<'a>,
    cost: usize,
    runs: u64,
    work: u64,
}

impl Tester<'_> {
    fn test(&mut self, mut course: Course) -> Result<Candidate, Failure> {
        let outcome = self.simulator.run(&mut course)?;
        self.runs += 1;
        self.work += work_of(&course, &outcome);
        Ok(Candidate { value: outcome.costs[self.cost], course, outcome })
    }

    /// The worst of a course and a few like it, in which all nodes, or every other one, always draw
    /// the last option from some source.
    fn test_extremes(&mut self, course: Course) -> Result<Candidate, Failure> {
        let mut worst = self.test(course)?;
        for source in Source::ALL {
            let is_drawn = worst.outcome.picks.iter().any(|pick| pick.source == source);
            for stride in [1, 2] {
                if is_drawn && !worst.outcome.is_troubled {
                    let mut course = worst.course.clone();
                    for (seat, node) in course.nodes.iter_mut().enumerate() {
                        node.tapes[source as usize] =
                            if seat % stride == 0 { Tape::ALWAYS_LAST } else { Tape::ALWAYS_FIRST };
                    }
                    worst.keep_worse(&self.test(course)?);
                }
            }
        }
        Ok(worst)
    }

    /// Tries the outcomes of a course's draws in lexicographic order, for up to so much `work`.
    /// Tells whether that was all of them.
    fn test_every_draw(&mut self, plain: &Course, work: u64) -> Result<(Candidate, bool), Failure> {
        let limit = self.work + work;
        let mut last = self.test(plain.clone())?;
        let mut worst = last.clone();
        loop {
            let picks = &last.outcome.picks;
            let open = picks.iter().rposition(|pick| pick.taken + 1 < pick.options);
            let Some(open) = open.filter(|_| self.work < limit && !last.outcome.is_troubled) else {
                return Ok((worst, open.is_none() && last.outcome.has_all_picks));
            };
            let mut course = plain.clone();
            picks[..open].iter().for_each(|&pick| course.set(pick, pick.taken));
            course.set(picks[open], picks[open].taken + 1);
            last = self.test(course)?;
            worst.keep_worse(&last);
        }
    }
}

/// A run's own work, and that of setting it up.
fn work_of(course: &Course, outcome: &Outcome) -> u64 {
    outcome.work + 30 + 3 * course.nodes.len() as u64 + outcome.picks.len() as u64
}

/// The search at one size.
pub(super) struct Search<'a> {
    setting: &'a Setting,
    sampler: &'a Sampler,
    pool: &'a ThreadPool,
    freedom: Freedom,
    /// Its place among an [`Outcome`]'s costs.
    cost: usize,
    /// The worst so far. It is kept if a limit stops the search.
    pub worst: Option<Candidate>,
    pub runs: u64,
    pub work: u64,
}

impl<'a> Search<'a> {
    pub fn new(
        setting: &'a Setting,
        sampler: &'a Sampler,
        pool: &'a ThreadPool,
        cost: usize,
    ) -> Self {
        Self {
            setting,
            sampler,
            pool,
            freedom: Freedom::of(setting),
            cost,
            worst: None,
            runs: 0,
            work: 0,
        }
    }

    /// Spends about so much `work`, and tells whether it tried every run.
    pub fn run(&mut self, smaller: Option<&Course>, work: u64) -> Result<bool, Failure> {
        let all = &Arrangements::of(
            &self.setting.rules,
            self.setting.job.scenario.without_faults(),
            Symmetry::None,
        );
        let mut starts = self.freedom.patterns(&mut self.rng(0));
        starts.extend(smaller.into_iter().flat_map(|course| self.freedom.grown(course)));
        let is_new = |(at, course): &(usize, &Course)| !starts[..*at].contains(course);
        let starts =
            Vec::from_iter(starts.iter().enumerate().filter(is_new).map(|(_, course)| course));
        let mut population = Vec::new();
        let test =
            |tester: &mut Tester, at| Ok((tester.test_extremes(starts[at as usize].clone())?, ()));
        self.each(starts.len() as u64, test, |start, ()| population.push(start))?;
        sort_by_key(&mut population, |start| Reverse(start.badness()));
        let Candidate { course, outcome, .. } = &population[0];
        let (each, left) = (work_of(course, outcome), work.saturating_sub(self.work));
        let runs =
            outcome.picks.iter().map(|pick| pick.options).fold(all.count(), u64::saturating_mul);
        if outcome.is_troubled {
            return Ok(false);
        } else if runs.saturating_mul(each) <= left && self.enumerate(all, left / all.count())? {
            return Ok(true);
        }
        // Other runs may draw more often than that one did. There is then less to go on, but never nothing.
        let left = work.saturating_sub(self.work).max(left / 2);
        population.splice(0..0, self.worst.clone());
        self.anneal(population, left, left / each).map(|()| false)
    }

    fn rng(&self, stream: u64) -> Rng {
        Rng::new(self.setting.job.seed, "worst", self.freedom.n as u64, stream)
    }

    fn is_over(&self) -> bool {
        self.worst.as_ref().is_some_and(|worst| worst.outcome.is_troubled)
    }

    /// Shares numbered pieces of work among the threads, and shows `visit` their results in order, up
    /// to the first troubled one.
    fn each<R: Send>(
        &mut self,
        pieces: u64,
        piece: impl Fn(&mut Tester, u64) -> Result<(Candidate, R), Failure> + Sync,
        mut visit: impl FnMut(Candidate, R) + Send,
    ) -> Result<(), Failure> {
        let Self { setting, sampler, pool, cost, worst, runs, work, .. } = self;
        let stretch = |(): &mut (), numbers: Range<u64>| {
            let mut tester =
                Tester { simulator: Steered::new(setting, sampler), cost: *cost, runs: 0, work: 0 };
            let mut results = Vec::new();
            for number in numbers {
                let result = piece(&mut tester, number);
                let is_last = !matches!(&result, Ok((found, _)) if !found.outcome.is_troubled);
                results.push((
                    result,
                    std::mem::take(&mut tester.runs),
                    std::mem::take(&mut tester.work),
                ));
                if is_last {
                    break;
                }
            }
            results
        };
        let (label, mut failure) =
            (format!("{}, n = {}", setting.rules.name, setting.job.scenario.n), None);
        pool.fold(
            &label,
            0..pieces,
            || (),
            stretch,
            |results| {
                for (result, more_runs, more_work) in results {
                    (*runs, *work) = (*runs + more_runs, *work + more_work);
                    let Ok((found, rest)) = result.map_err(|why| failure = Some(why)) else {
                        return ControlFlow::Break(());
                    };
                    let is_troubled = found.outcome.is_troubled;
                    worst.get_or_insert_with(|| found.clone()).keep_worse(&found);
                    visit(found, rest);
                    if is_troubled {
                        return ControlFlow::Break(());
                    }
                }
                ControlFlow::Continue(())
            },
        );
        failure.map_or(Ok(()), Err)
    }

    /// Tries every arrangement, with up to so much `work` for the draws of each. No symmetry is used, so
    /// the result rests on no claim of the model's. Tells whether every run was tried.
    fn enumerate(&mut self, all: &Arrangements, work: u64) -> Result<bool, Failure> {
        let (per_graph, mut is_complete) =
            (all.count() / self.setting.graphs.len().max(1) as u64, true);
        let test = |tester: &mut Tester, number| {
            tester.test_every_draw(
                &Freedom::course_of(&all.get(number), (number / per_graph) as usize),
                2 * work,
            )
        };
        self.each(all.count(), test, |_, is_whole| is_complete &= is_whole)?;
        Ok(is_complete && !self.is_over())
    }

    /// Climbs from the best of a `population`, for so much `work`, which is about so many `runs`.
    fn anneal(&mut self, population: Vec<Candidate>, work: u64, runs: u64) -> Result<(), Failure> {
        let climbers = (runs / RUNS_OF_A_CLIMBER).clamp(CLIMBERS.0, CLIMBERS.1).min(runs);
        let rounds = ROUNDS.min(runs / climbers.max(1));
        let mut population =
            Vec::from_iter(population.iter().cycle().take(climbers as usize).cloned());
        for round in 0..rounds {
            if self.is_over() {
                break;
            }
            let rngs = Vec::from_iter(
                (0..climbers).map(|climber| self.rng(1 + round * climbers + climber)),
            );
            let (freedom, mut next) = (self.freedom.clone(), Vec::new());
            let climb = |tester: &mut Tester, climber: u64| {
                // The best climbers are the coolest, and all cool down as the rounds go by.
                let heat =
                    HEAT * (climber * (rounds - 1 - round)) as f64 / (climbers * rounds) as f64;
                let (start, rng) =
                    (population[climber as usize].clone(), rngs[climber as usize].clone());
                freedom.climb(tester, start, (heat, work / (climbers * rounds)), rng)
            };
            self.each(climbers, climb, |_, last| next.push(last))?;
            sort_by_key(&mut next, |climber| Reverse(climber.badness()));
            let better = &next[..next.len().div_ceil(2)];
            population = better.iter().cycle().take(climbers as usize).cloned().collect();
        }
        Ok(())
    }
}

impl Freedom {
    /// Makes random changes for so much `work`. It keeps each that loses nothing, and one that does with
    /// a chance that rises with the `heat`. Returns the worst course that it met, and the last.
    fn climb(
        &self,
        tester: &mut Tester,
        mut current: Candidate,
        (heat, work): (f64, u64),
        mut rng: Rng,
    ) -> Result<(Candidate, Candidate), Failure> {
        let (mut worst, mut small_loss) = (current.clone(), 1.0);
        while tester.work < work && !worst.outcome.is_troubled {
            let mut course = current.course.clone();
            self.change(&mut course, &current.outcome.picks, &mut rng);
            while rng.below(4) == 0 {
                self.change(&mut course, &current.outcome.picks, &mut rng);
            }
            let next = tester.test(course)?;
            worst.keep_worse(&next);
            let loss = current.value.saturating_sub(next.value) as f64;
            if loss > 0.0 {
                // This tends to the lower quartile of the losses, whatever the cost's unit.
                small_loss *= if loss > small_loss { 1.05 } else { 1.0 / 1.16 };
            }
            if loss <= heat * small_loss * rng.exponential() {
                current = next;
            }
        }
        Ok((worst, current))
    }
}
