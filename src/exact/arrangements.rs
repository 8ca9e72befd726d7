//! The costs of a message-passing algorithm: each arrangement is solved alone, and all are
//! equally likely.

use super::any_schedule::AnySchedule;
use super::kept::Export;
use super::process::Measure;
use super::solve::Solver;
use super::totals::{Analysis, Totals};
use super::unit_schedule::UnitSchedule;
use super::{ExactJob, Explored, Halt, Kept, Schedule, Witness};
use crate::meter::Meter;
use crate::network::{Arrangements, Cause, Scenario, Symmetry, Whereabouts};
use crate::protocol::Actors;
use crate::protocol::conduct::{Misconduct, guard};
use crate::system::ActorSystem;
use crate::system::packed::Tables;
use crate::trace::Run;
use std::ops::{ControlFlow, Range};

/// What one thread keeps from one arrangement to the next.
enum Builder {
    Unit(Box<UnitSchedule>),
    Any(Box<AnySchedule>),
}

impl Builder {
    fn new(analysis: &Analysis, actors: &Actors, all: &Arrangements) -> Self {
        let Analysis { job, meter, .. } = *analysis;
        match analysis.schedule {
            Schedule::Unit => Self::Unit(Box::new(UnitSchedule::new(
                job,
                actors,
                all.symmetry,
                all.count(),
                meter,
            ))),
            Schedule::Any => {
                Self::Any(Box::new(AnySchedule::new(&job.rules, actors, all.symmetry, meter)))
            }
        }
    }

    fn tables(&mut self) -> &mut Tables {
        match self {
            Self::Unit(unit) => unit.tables(),
            Self::Any(any) => &mut any.system.tables,
        }
    }

    /// Starts afresh for another graph, as all that it knows is of the last one.
    fn move_to(
        &mut self,
        scenario: &Scenario,
        analysis: &Analysis,
        all: &Arrangements,
    ) -> Result<(), Halt> {
        let tables = self.tables();
        if tables.are_stale(scenario) {
            tables.verify(analysis.job.rules.name, Symmetry::None).map_err(Halt::Shared)?;
            let actors = tables.actors.on(scenario.graph());
            *self = Self::new(analysis, &actors, all);
        }
        Ok(())
    }

    fn solve(&mut self, scenario: &Scenario, analysis: &Analysis) -> Result<(Totals, Kept), Halt> {
        match self {
            Self::Unit(unit) => unit.solve(scenario, analysis),
            Self::Any(any) => any.solve(scenario, analysis),
        }
    }

    /// A run of one arrangement with the most messages, or the fewest, made again in the reference system.
    fn witness(
        &mut self,
        scenario: &Scenario,
        is_most_expensive: bool,
        analysis: &Analysis,
    ) -> Result<Run, Halt> {
        let process = match self {
            Self::Unit(unit) => unit.chain(scenario)?.0,
            Self::Any(any) => any.of_costs(scenario, analysis)?,
        };
        let (solver, measure) = (Solver::new(&process, analysis.meter), Measure::MESSAGES);
        let path = if is_most_expensive {
            solver.most_expensive_run(measure)
        } else {
            solver.cheapest_run(measure)
        };
        let path = path.expect("the arrangement has the extreme");
        let moves = match self {
            Self::Unit(unit) => unit.moves(&path)?,
            Self::Any(any) => any.moves(&path)?,
        };
        let system = ActorSystem::new(&self.tables().actors, &[], scenario);
        let run = guard(|| Ok(Run::record(&system, &moves, |_| false).0));
        run.map_err(|breach| {
            Halt::Shared(Cause::Unconfirmed(
                analysis.job.rules.name,
                Some(Misconduct::new(None, None, breach)),
            ))
        })
    }
}

impl ExactJob {
    pub(super) fn arrangements(
        &self,
        actors: &Actors,
        schedule: Schedule,
    ) -> Result<Explored, Halt> {
        // A charge that is shown a state could read a seat in it, as a property could. Under the unit
        // schedule ties go by port, which a mirror would swap.
        let most = match schedule {
            _ if self.rules.costs.iter().any(|cost| cost.reads_state) => Symmetry::None,
            Schedule::Unit => Symmetry::Rotation,
            Schedule::Any => Symmetry::RotationAndReflection,
        };
        let (mut symmetry, mut horizons) =
            (Symmetry::declared(&self.rules, actors).min(most), None);
        loop {
            let meter = &Meter::start(self.limits);
            let wanted = self.wanted.distribution.then(|| horizons.as_deref().unwrap_or_default());
            let analysis = Analysis { job: self, schedule, meter, horizons: wanted };
            let all = Arrangements::of(&self.rules, self.scenario.clone(), symmetry);
            match self.each_arrangement(actors, &all, &analysis) {
                Err(Halt::Asymmetric) => symmetry = Symmetry::None,
                Ok(explored) => match explored.totals.lacking().filter(|_| horizons.is_none()) {
                    None => return Ok(explored),
                    lacking => horizons = lacking,
                },
                Err(halt) => return Err(halt),
            }
        }
    }

    fn each_arrangement(
        &self,
        actors: &Actors,
        all: &Arrangements,
        analysis: &Analysis,
    ) -> Result<Explored, Halt> {
        let meter = analysis.meter;
        let allows = |states: u64| Ok(meter.allows(usize::try_from(states).unwrap_or(usize::MAX))?);
        allows(all.count())?;
        let work = |builder: &mut Builder, numbers: Range<u64>| {
            let (mut results, mut states) = (Vec::new(), 0);
            for number in numbers {
                let scenario = all.get(number);
                let moved = allows(states).and_then(|()| builder.move_to(&scenario, analysis, all));
                let solved = moved.and_then(|()| builder.solve(&scenario, analysis));
                let solved = solved.map_err(|halt| self.placed(halt, scenario));
                let failed = solved.is_err();
                results.push(solved.map(|(totals, kept)| {
                    states += kept.size() as u64;
                    (number, totals, kept.size() as u64, self.wanted.export.then(|| Box::new(kept)))
                }));
                if failed {
                    break;
                }
            }
            results
        };
        let (mut totals, mut states, mut export) = (None::<Totals>, 0, Export::default());
        let mut outcome = Ok(());
        let label = format!("{} n = {}", self.rules.name, self.scenario.n);
        let builder = || Builder::new(analysis, actors, all);
        let mut builders = self.pool.fold(&label, 0..all.count(), builder, work, |results| {
            outcome = results.into_iter().try_for_each(|result| {
                let (number, own, size, kept) = result?;
                match &mut totals {
                    Some(totals) => totals.add(own, number),
                    None => totals = Some(own),
                }
                states += size;
                kept.map_or(Ok(()), |kept| export.add(*kept, self, meter))?;
                allows(states)
            });
            if outcome.is_ok() {
                return ControlFlow::Continue(());
            }
            meter.cancel();
            ControlFlow::Break(())
        });
        outcome?;
        for builder in &mut builders {
            builder.tables().verify(self.rules.name, all.symmetry).map_err(Halt::Shared)?;
        }
        let (totals, mut witnesses) = (totals.expect("there is an arrangement"), Vec::new());
        let (least, number) = totals.messages().least;
        let extremes =
            [(false, least.known().map(|cost| (cost, number))), (true, totals.messages().most)];
        for (is_most_expensive, extreme) in extremes.into_iter().filter(|_| self.wanted.witnesses) {
            if let Some((messages, number)) = extreme {
                let scenario = all.get(number);
                builders[0].move_to(&scenario, analysis, all)?;
                let run = builders[0].witness(&scenario, is_most_expensive, analysis)?;
                witnesses.push(Witness { is_most_expensive, messages, scenario, run });
            }
        }
        Ok(Explored { totals, states, symmetry: all.symmetry, export, witnesses })
    }

    /// Says in which arrangement a model misbehaved, if it did.
    pub(super) fn placed(&self, halt: Halt, scenario: Scenario) -> Halt {
        let Halt::Breach(step, what) = halt else { return halt };
        Halt::Shared(Cause::Misbehaves(
            self.rules.name,
            step,
            Whereabouts::Arrangement(Box::new(scenario)),
            what,
        ))
    }
}
