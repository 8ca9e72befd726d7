//! What a simulator is given, and what it gives back.

use super::course::Steering;
use super::failure::{Failure, Obstacle};
use super::job::SimulationJob;
use super::log::EventLog;
use super::rng::Rng;
use super::trial::Trial;
use crate::meter::{Limit, Meter};
use crate::network::{Scenario, Shape};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{Graph, Mask, NO_PANIC, Rules};

/// All that the trials of one job share.
pub(crate) struct Setting {
    pub job: SimulationJob,
    /// With the built-in properties that the job adds.
    pub rules: Rules,
    pub wanted: Mask,
    /// Those of the job's shape, if it has one.
    pub graphs: Vec<Graph>,
    /// How many each node has.
    pub start_states: u32,
    pub meter: Meter,
}

impl Setting {
    pub fn new(rules: &Rules, job: &SimulationJob) -> Result<Self, Failure> {
        job.admit(rules)?;
        let rules = job.rules(rules);
        let (wanted, meter) = (job.wanted(&rules)?, Meter::start(job.limits));
        let (mut job, mut graphs) = (job.with_declared_delay(&rules), Vec::new());
        job.scenario.unit =
            job.gates.iter().map(|gate| gate.unit).fold(job.scenario.unit, Ord::max);
        job.scenario.settle(&rules);
        if let Scenario { n, shape: Some(ref shape), .. } = job.scenario {
            let stopped = |limit| Failure::Stopped(rules.name, n, Obstacle::Limit(limit));
            meter.has_room(8 * shape.most_edges(n)).map_err(stopped)?;
            graphs = shape.graphs(n);
        }
        let start_states = rules.start_states(job.scenario.n);
        Ok(Self { job, rules, wanted, graphs, start_states, meter })
    }

    /// The property `no-panic`, which comes after the last unless it was asked for by name.
    pub fn no_panic(&self) -> Mask {
        let claims = &self.rules.claims;
        1 << claims.iter().position(|claim| claim.name == NO_PANIC).unwrap_or(claims.len())
    }

    /// The graph of one trial, if it has one. All are equally likely.
    pub fn draw_graph(&self, rng: &mut Rng) -> Option<&Graph> {
        self.graphs.get(rng.between(0, self.graphs.len().saturating_sub(1) as u64) as usize)
    }

    /// The start states of one trial, unless nodes have only one. All are equally likely.
    pub fn draw_start_states(&self, rng: &mut Rng) -> Vec<u32> {
        match &self.job.scenario.start_states[..] {
            [] if self.start_states > 1 => (0..self.job.scenario.n)
                .map(|_| rng.below(self.start_states.into()) as u32)
                .collect(),
            fixed => fixed.to_vec(),
        }
    }

    /// The job's scenario, with the `graph` and the `start_states` of one trial.
    pub fn arrangement(&self, graph: Option<&Graph>, start_states: &[u32]) -> Scenario {
        let mut scenario = self.job.scenario.without_faults();
        if scenario.shape == Some(Shape::All) {
            scenario.shape = graph.cloned().map(Shape::Given);
        }
        Scenario { start_states: start_states.to_vec(), ..scenario }
    }
}

/// Why a run has no result.
pub(super) enum Abort {
    Misconduct { step: u64, what: Misconduct },
    Obstacle(Obstacle),
}

impl From<Limit> for Abort {
    fn from(limit: Limit) -> Self {
        Self::Obstacle(Obstacle::Limit(limit))
    }
}

/// Runs trials of one job, and keeps its buffers from one to the next.
pub(super) trait Simulator {
    /// `earlier` counts the job's trials before this one. The first ones test the model's purity.
    fn run(&mut self, rng: Rng, earlier: u64, log: Option<&mut EventLog>) -> Result<Trial, Abort>;

    /// The course that its runs follow, if the job has one.
    fn steering(&mut self) -> Option<&mut Steering> {
        None
    }
}
