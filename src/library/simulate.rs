//! Monte Carlo from a user's own code.

use crate::catalog::Algorithm;
use crate::error::Error;
use crate::experiment::{Experiment, Sampled, Sampling};
use crate::network::{Aimed, Scenario};
use crate::parse::gate;
use crate::parse::sampling::incident;
use crate::protocol::{Aim, Fault};
use crate::report::{Outcome, Program};
use crate::simulate::{Measurement, Run, Scripted, SimulationJob, Trials};

/// A simulation that is being set up. [`Algorithm::simulate`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is simulated until `run` is called"]
pub struct Simulation(pub(super) Experiment<Sampling>);

impl Algorithm {
    /// Measures time and messages on `n` nodes by Monte Carlo, checking the properties in each run.
    ///
    /// ```
    /// use hustings::{Algorithm, models::ChangRoberts};
    ///
    /// let costs = Algorithm::of::<ChangRoberts>().simulate(100).trials(500).run()?;
    /// assert_eq!((costs.violations, costs.unfinished), (0, 0));
    /// assert!((600.0..640.0).contains(&costs.messages.mean));
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn simulate(&self, n: u64) -> Simulation {
        Simulation(Experiment::of(self, [n], SimulationJob::new(n).into()))
    }
}

impl Simulation {
    pub(super) fn job(&mut self) -> &mut SimulationJob {
        &mut self.0.question.job
    }

    pub(super) fn scenario(&mut self) -> &mut Scenario<f64> {
        &mut self.job().scenario
    }

    /// Keeps each run going for this many [pips](crate::Election::pips), even after all nodes have
    /// finished, and measures [failovers and availability](Measurement::long_runs).
    pub fn duration(mut self, pips: u64) -> Self {
        self.job().duration = Some(pips);
        self
    }

    /// Makes an event happen at a given time in a run that has a [`duration`](Self::duration). The
    /// `event` is written as for `--at`, such as `"crash=leader"`.
    pub fn at(mut self, pip: u64, event: &str) -> Self {
        let incident = self.0.read("event", event, incident);
        self.job().script.extend(incident.map(|incident| Scripted(pip, incident)));
        self
    }

    /// Injects a fault on nodes or links `count` times in the first quarter of each run, at the
    /// nodes that `aim` selects. A temporary fault lasts for up to a quarter of the run. This needs
    /// a [`duration`](Self::duration).
    pub fn counted(mut self, fault: Fault, count: u64, aim: Aim) -> Self {
        self.job().counts.insert(Aimed { kind: fault, aim }, count);
        self
    }

    /// Expects a statistic to be within a limit, written as for `--expect`.
    /// [`assert`](Self::assert) panics unless the statistic's whole 95% confidence interval is
    /// within the limit.
    ///
    /// ```
    /// use hustings::{Algorithm, Delay, models::Raft};
    ///
    /// let raft = Algorithm::of::<Raft>().simulate(3).delay(Delay::Uniform(5, 10)).trials(100);
    /// raft.duration(3000).at(1000, "crash=leader").expect("failover.p90<=600ms").assert();
    /// ```
    pub fn expect(mut self, text: &str) -> Self {
        let gate = self.0.read("gate", text, gate::gate);
        self.job().gates.extend(gate);
        self
    }

    /// Runs only the trial with this number, from 1.
    pub fn trial(mut self, number: u64) -> Self {
        self.job().trials = Trials::Only(number);
        self
    }

    /// Counts every value of each cost, for [`Measurement::distributions`].
    pub fn distribution(mut self) -> Self {
        self.job().distribution = true;
        self
    }

    /// Runs the trials. A run that violates a property or is cut off is counted in the result, and
    /// is not an error.
    pub fn run(&self) -> Result<Measurement, Error> {
        Ok(measure(&self.0)?.remove(0))
    }

    /// Runs the trials, and returns each one separately. It is an error if a limit stops some of
    /// them.
    pub fn samples(&self) -> Result<Vec<Run>, Error> {
        let mut simulation = self.clone();
        simulation.job().keeps_trials = true;
        Ok(simulation.0.run()?.complete()?[0].part.runs().collect())
    }

    /// Runs the same trials at each value of a parameter or a rate, written as for `--sweep`. Each
    /// later measurement has its [differences](Measurement::differences) from the first.
    ///
    /// ```
    /// use hustings::{Algorithm, models::ChangRoberts};
    ///
    /// let ring = Algorithm::of::<ChangRoberts>().simulate(10).trials(200);
    /// let points = ring.sweep("fault.reorder=0,0.1")?;
    /// assert!(points[1].differences["time"].mean > 0.0);
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn sweep(&self, values: &str) -> Result<Vec<Measurement>, Error> {
        measure(&self.0.swept(values))
    }

    /// Runs the trials, for a test.
    ///
    /// # Panics
    ///
    /// On an error, if a run violates a property or is cut off, or if no run elects a leader. The
    /// message shows the steps of the first such run. It also panics unless every
    /// [expectation](Self::expect) holds.
    #[track_caller]
    pub fn assert(&self) -> Measurement {
        let measurement = self.run().unwrap_or_else(|error| panic!("{error}"));
        if measurement.outcome() != Outcome::Held {
            let text = self.explain(measurement).unwrap_or_else(|error| error.to_string());
            panic!("{}", anstream::adapter::strip_str(&text));
        }
        measurement
    }

    fn explain(&self, measurement: Measurement) -> Result<String, Error> {
        let violating = measurement.violated.iter().map(|broken| broken.first_trial).min();
        let Some(trial) =
            violating.or(measurement.first_unfinished).or(measurement.time.is_none().then_some(1))
        else {
            return Ok(measurement.troubles(&Program::default()));
        };
        let sampled = self.clone().trial(trial).0.run()?.complete()?.remove(0);
        let log = sampled.log.expect("a single trial has a log");
        // With the trial named, no command is offered: a test's crate may have no command line.
        let troubles =
            Measurement { trial: Some(trial), ..measurement }.troubles(&Program::default());
        let (seed, steps) = (self.0.question.job.seed, crate::report::narrate(&log));
        Ok(format!("{troubles}\nTrial {trial} of seed {seed}:\n{steps}"))
    }
}

fn measure(experiment: &Experiment<Sampling>) -> Result<Vec<Measurement>, Error> {
    let measured = |sampled: Sampled| sampled.part.measurement().expect("a whole job has a trial");
    Ok(experiment.run()?.partial()?.into_iter().map(measured).collect())
}
