//! The chain of one arrangement when every hop takes one pip. A run is followed without being
//! stored until chance has a say.

mod configuration;
mod hazards;
mod judge;
mod run;

use super::extremes::Path;
use super::frontier::Frontier;
use super::process::{Mark, Probability, Process};
use super::totals::{Analysis, Loops, Totals};
use super::{ExactJob, Halt, Kept, Number};
use crate::meter::Meter;
use crate::network::{Move, Scenario, Symmetry};
use crate::protocol::Actors;
use crate::system::packed::Tables;
use configuration::Configuration;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use run::Run;
use rustc_hash::FxBuildHasher;

/// Where messages can multiply, the likeliest states are kept: so many, unless a limit says otherwise.
const USUAL_STATES: u64 = 100_000;

/// A configuration's state, and the handler calls of some run to it.
type Stored = IndexMap<Configuration, (u32, u64), FxBuildHasher>;

pub(super) struct UnitSchedule {
    run: Run,
    meter: Meter,
    stored: Stored,
    /// How many states of an arrangement are kept, if the chain may have no end.
    budget: Option<usize>,
}

impl UnitSchedule {
    /// For a job with so many `arrangements`.
    pub fn new(
        job: &ExactJob,
        actors: &Actors,
        symmetry: Symmetry,
        arrangements: u64,
        meter: &Meter,
    ) -> Self {
        let run = Run::new(job, actors, symmetry, meter);
        let states = job.limits.states.map_or(USUAL_STATES, |states| states / arrangements / 2);
        let budget = run.hazards.can_multiply.then_some(states as usize);
        Self { run, meter: meter.clone(), stored: Stored::default(), budget }
    }

    pub fn tables(&mut self) -> &mut Tables {
        &mut self.run.tables
    }

    pub fn solve(
        &mut self,
        scenario: &Scenario,
        analysis: &Analysis,
    ) -> Result<(Totals, Kept), Halt> {
        let (chain, is_whole) = self.chain(scenario)?;
        analysis.solve_kept(chain, is_whole, Loops::Any)
    }

    /// The chain, and whether all of it is kept. What takes more states is done only where it turns
    /// out to matter.
    pub fn chain(&mut self, scenario: &Scenario) -> Result<(Process<RBig>, bool), Halt> {
        self.run.prepare(scenario)?;
        loop {
            match self.build() {
                Err(Halt::Irreducible) => {}
                built => {
                    return built.and_then(|process| self.run.test_conditions().map(|()| process));
                }
            }
        }
    }

    fn build(&mut self) -> Result<(Process<RBig>, bool), Halt> {
        let mut process = Process::new(self.run.hazards.probabilities.clone());
        let start = process.add(Mark::Running);
        self.stored.clear();
        self.run.start()?;
        self.follow(&mut process, start, Probability::CERTAIN)?;
        if let Some(budget) = self.budget {
            return self.likeliest(process, budget);
        }
        let mut expanded = 0;
        while expanded < self.stored.len() {
            self.expand(&mut process, expanded, &mut |_| {})?;
            expanded += 1;
        }
        Ok((process, true))
    }

    fn likeliest(
        &mut self,
        mut process: Process<RBig>,
        budget: usize,
    ) -> Result<(Process<RBig>, bool), Halt> {
        let (mut frontier, mut places) = (Frontier::default(), Vec::new());
        (0..self.stored.len()).for_each(|place| frontier.push(place, 1.0));
        while let Some((place, reach)) = frontier.pop(0.0) {
            let state = self.stored[place].0;
            if !process.branches(state).is_empty() {
                continue;
            } else if process.size() >= budget {
                process.set_mark(state, Mark::Cut);
                continue;
            }
            self.expand(&mut process, place, &mut |place| places.push(place))?;
            for (place, branch) in places.drain(..).zip(process.branches(state)) {
                place.inspect(|&state| {
                    frontier.push(state, reach * process.step(branch).chance.float())
                });
            }
        }
        let is_whole = process.size() < budget;
        Ok((process, is_whole))
    }

    /// Adds a state's branches, and shows `visit` the place of each one's target, unless it is an end.
    fn expand(
        &mut self,
        process: &mut Process<RBig>,
        place: usize,
        visit: &mut dyn FnMut(Option<usize>),
    ) -> Result<(), Halt> {
        let state = self.load(place);
        let next = self.run.next()?;
        for outcome in 0..self.run.outcomes(next) {
            if outcome > 0 {
                self.load(place);
            }
            let probability = self.run.choose(next, outcome)?;
            visit(self.follow(process, state, probability)?);
        }
        Ok(())
    }

    /// Goes back to a stored configuration, and tells its state.
    fn load(&mut self, place: usize) -> u32 {
        let (from, &(state, calls)) = self.stored.get_index(place).expect("it has been stored");
        self.run.resume(from, calls);
        state
    }

    /// Follows the run to its next decision or its end, and adds that as a branch.
    fn follow(
        &mut self,
        process: &mut Process<RBig>,
        from: u32,
        probability: Probability,
    ) -> Result<Option<usize>, Halt> {
        let (to, place) = match self.run.advance()? {
            Some(mark) => (process.end(mark), None),
            None => {
                let place = self.stored.get_index_of(&self.run.current).unwrap_or_else(|| {
                    let state = (process.add(self.run.mark()), self.run.calls);
                    self.stored.insert_full(self.run.current.clone(), state).0
                });
                (self.stored[place].0, Some(place))
            }
        };
        process.link((from, to), false, probability, &self.run.rewards);
        self.meter.allows(process.size())?;
        Ok(place)
    }

    /// The moves along a path of the chain that was built last, in which there is no fault.
    pub fn moves(&mut self, path: &Path) -> Result<Vec<Move>, Halt> {
        self.run.log = Some(Vec::new());
        self.run.start()?;
        self.run.advance()?;
        for &(_, outcome) in &path[1..] {
            let next = self.run.next()?;
            self.run.choose(next, outcome)?;
            self.run.advance()?;
        }
        Ok(self.run.log.take().unwrap_or_default())
    }
}
