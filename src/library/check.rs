//! `Algorithm::check` and `Algorithm::replay`.

use crate::catalog::{Algorithm, Catalog};
use crate::check::Engine;
use crate::check::{Ending, Job, Part, Replay, Stated, WorstCase};
use crate::error::{Error, refuse, spelling};
use crate::experiment::{Experiment, Results, verify};
use crate::network::{Aimed, GroupDelay};
use crate::network::{Delay, Scenario, faults};
use crate::protocol::Aim;
use crate::protocol::{Fault, Verdict};
use crate::report::trace::Replayed;
use crate::report::{Checks, Report, Verifications, command_line};
use crate::trace::Trace;
use anstream::adapter::strip_str;
use std::fmt;
use std::path::{Path, PathBuf};

impl Algorithm {
    /// Prepares an exhaustive check of networks of these sizes.
    ///
    /// ```
    /// use hustings::{Algorithm, Fault, Verdict, models::AlgorithmP};
    ///
    /// let p = Algorithm::of::<AlgorithmP>();
    /// p.check(1..=5).assert_holds();
    ///
    /// let verdicts = p.check([2]).fault(Fault::Duplicate, 1).run()?;
    /// assert_eq!(verdicts.of("at-most-one-leader"), Verdict::Violated);
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn check(&self, sizes: impl IntoIterator<Item = u64>) -> Check {
        Check(Experiment::of(self, sizes, Job::default()))
    }

    /// Confirms the certificates in a file against this algorithm, with the parameters that they
    /// record, and panics if one is rejected. It needs the Lean checker, as `hustings verify` does.
    #[track_caller]
    pub fn assert_verified(&self, certificate: impl AsRef<Path>) {
        match verify(&Catalog::new().with(self.clone()), certificate.as_ref()) {
            Ok(all) if all.iter().all(|verified| verified.rejection.is_none()) => {}
            Ok(all) => panic!("\n{}", strip_str(&Verifications(all).text())),
            Err(error) => panic!("{error}"),
        }
    }

    /// Runs a saved trace against this algorithm, with the parameters that the trace records, and
    /// panics with its steps if it still violates its property. If the model has changed so that
    /// some step can no longer be taken, this runs a full check of that property on the trace's
    /// network instead.
    #[track_caller]
    pub fn assert_replay_passes(&self, trace: impl AsRef<Path>) {
        let replay = |saved: Trace| {
            if spelling(&saved.algorithm) != spelling(self.about.name) {
                refuse!(
                    "the trace is of {}, not {}; give a trace of this algorithm",
                    saved.algorithm,
                    self.about.name
                );
            }
            let rules = self.clone().with_params(&saved.params).configure()?.rules;
            Ok(Replayed { replay: Replay::of(&rules, &saved)?, saved })
        };
        let Replayed { saved, replay } = match Trace::load(trace.as_ref()).and_then(replay) {
            Ok(replayed) if matches!(replayed.replay.ending, Ending::Passes | Ending::Shows) => {
                replayed
            }
            Ok(replayed) => panic!("\n{}", strip_str(&replayed.text())),
            Err(error) => panic!("{error}"),
        };
        if replay.trace.run.steps.len() < saved.run.steps.len() {
            let (n, initiators) = (saved.network.n, saved.network.initiators.count().into());
            let scenario = Scenario {
                initiators,
                started: Default::default(),
                ignores_boundary: false,
                ..saved.network
            };
            let properties = vec![saved.property];
            let job = Job { scenario, properties, stated: Stated::Asynchronous, ..Job::default() };
            Check(Experiment::of(&self.clone().with_params(&saved.params), [n], job))
                .assert_bounded();
        }
    }
}

/// An exhaustive check, from [`Algorithm::check`].
#[derive(Clone, Debug)]
#[must_use = "call assert_holds or run"]
pub struct Check(pub(super) Experiment<Job>);

impl Check {
    pub(super) fn job(&mut self) -> &mut Job {
        &mut self.0.question
    }

    pub(super) fn scenario(&mut self) -> &mut Scenario {
        &mut self.job().scenario
    }

    /// Allows up to `count` faults of one kind in each run.
    pub fn fault(mut self, fault: Fault, count: u8) -> Self {
        self.scenario().faults.insert(fault, count.into());
        self
    }

    /// Allows any number of faults of one kind.
    pub fn unlimited(mut self, fault: Fault) -> Self {
        self.scenario().faults.insert(fault, faults::ANY);
        self
    }

    /// Allows up to `count` faults of one kind, which affect only the nodes that `aim` selects.
    pub fn aimed(mut self, fault: Fault, count: u8, aim: Aim) -> Self {
        self.scenario().insert_fault(Aimed { kind: fault, aim }, count.into());
        self
    }

    /// Allows a partition, cut or isolation never to heal.
    pub fn lasting(mut self) -> Self {
        self.scenario().lasting = true;
        self
    }

    /// Allows up to `count` of the model's [inputs](crate::Election::inputs) in each run.
    pub fn inputs(self, count: u8) -> Self {
        self.fault(Fault::Input, count)
    }

    /// Sets the delay between two groups of nodes to between `least` and `most`
    /// [pips](crate::Election::pips), which by default are milliseconds.
    pub fn delay_between(mut self, one: &[u32], other: &[u32], least: u64, most: u64) -> Self {
        let between = [one, other].map(|seats| seats.iter().copied().collect());
        self.scenario()
            .links
            .by_group
            .push(GroupDelay { between, delay: Delay::Uniform(least, most) });
        self
    }

    /// Also finds the longest time without exactly one serving leader: see [`Verdicts::worst_case`].
    pub fn worst_case(mut self) -> Self {
        self.job().worst_case = true;
        self
    }

    /// Lets a message, once sent, arrive any number of times, in any order, or never.
    pub fn unreliable(mut self) -> Self {
        self.scenario().unreliable = true;
        self
    }

    /// Tracks time in the search: a message takes from `least` to `most`
    /// [pips](crate::Election::pips), which by default are milliseconds. `u64::MAX` means no upper
    /// bound.
    pub fn delay(mut self, least: u64, most: u64) -> Self {
        (self.0.question.scenario.links.delay, self.0.question.stated) =
            (Some(Delay::Uniform(least, most)), Stated::InScenario);
        self
    }

    /// Makes every message take one [pip](crate::Election::pips), with simultaneous events ordered
    /// as in `exact` and `simulate`.
    pub fn synchronous(mut self) -> Self {
        (self.0.question.scenario.links.delay, self.0.question.stated) =
            (Some(Delay::Unit), Stated::InScenario);
        self
    }

    /// Ignores time, whatever the model assumes: a message may take any time, and a timer may fire
    /// at any moment.
    pub fn asynchronous(mut self) -> Self {
        (self.0.question.scenario.links.delay, self.0.question.stated) =
            (None, Stated::Asynchronous);
        self
    }

    /// Searches only the runs of up to this many steps.
    pub fn max_depth(mut self, steps: u64) -> Self {
        self.job().bounds.depth = Some(steps);
        self
    }

    /// Searches only the runs in which no channel holds more than this many messages.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.job().bounds.in_flight = Some(count);
        self
    }

    /// Turns off all reductions: visits every state, and every whole-number reading of the clocks.
    pub fn no_reduce(mut self) -> Self {
        self.job().no_reduce = true;
        self
    }

    /// Searches with stateright's own checker, which uses no reductions, as `--engine stateright`
    /// does.
    pub fn stateright(mut self) -> Self {
        self.job().engine = Engine::Stateright;
        self
    }

    /// Saves each counterexample in this folder.
    pub fn traces(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.folder = Some(folder.into());
        self
    }

    /// Runs the check, and returns a verdict on every property at every size.
    pub fn run(&self) -> Result<Verdicts, Error> {
        Ok(verdicts(self.0.run()?)?.remove(0))
    }

    /// Runs the check, and saves a certificate for [`Algorithm::assert_verified`] or `hustings
    /// verify`. Returns an error unless every property holds, at least within the bounds that the
    /// certificate names.
    pub fn certify(&self, file: impl AsRef<Path>) -> Result<Verdicts, Error> {
        let tasks = self.0.admit()?;
        let certifier = tasks.certifier(file.as_ref())?;
        let results = tasks.run(None)?;
        let is_saved = certifier.save(&results)?;
        let verdicts = verdicts(results)?.remove(0);
        if !is_saved {
            refuse!(
                "no certificate is saved, as not every property was shown to hold\n\n{verdicts}"
            );
        }
        Ok(verdicts)
    }

    /// Gives the verdicts at each value of a parameter or of a fault's count, written as for `--sweep`.
    ///
    /// ```
    /// use hustings::{Algorithm, Verdict, models::Bully};
    ///
    /// let bully = Algorithm::of::<Bully>().check([3]).dead(2).delay(1, 5);
    /// let points = bully.sweep("timeout=10,11")?;
    /// assert_eq!([points[0].overall(), points[1].overall()], [Verdict::Violated, Verdict::Holds]);
    /// # Ok::<(), hustings::Error>(())
    /// ```
    pub fn sweep(&self, values: &str) -> Result<Vec<Verdicts>, Error> {
        verdicts(self.0.swept(values).run()?)
    }

    /// Panics unless a complete search finds that every property holds. It stops at the first
    /// violation, and shows its steps and how to replay it. The trace is saved in `target/traces`,
    /// unless [`traces`](Self::traces) names another folder.
    #[track_caller]
    pub fn assert_holds(self) {
        self.assert(|verdicts| verdicts.overall() == Verdict::Holds);
    }

    /// Like [`assert_holds`](Self::assert_holds), but a search that is complete within its bounds
    /// passes too, as with `--expect bounded`.
    #[track_caller]
    pub fn assert_bounded(self) {
        self.assert(Verdicts::is_bounded);
    }

    #[track_caller]
    fn assert(mut self, passes: fn(&Verdicts) -> bool) {
        self.job().stops_at_first = true;
        self.0.folder.get_or_insert_with(|| "target/traces".into());
        let verdicts = match self.run() {
            Ok(verdicts) if passes(&verdicts) => return,
            Ok(verdicts) => verdicts,
            Err(error) => panic!("{error}"),
        };
        let saved = verdicts
            .0
            .parts
            .iter()
            .flat_map(|part| &part.properties)
            .filter(|judged| judged.verdict == Verdict::Violated)
            .find_map(|judged| judged.trace.as_deref());
        let advice = saved.map_or("An inconclusive search is not a pass.".to_owned(), |file| {
            let command = |words: &[&str]| {
                command_line(["cargo", "run", "--"].iter().chain(words).chain([&file]))
            };
            format!(
                "To replay it in a test: algorithm.assert_replay_passes({file:?})\n\
                 With a main that calls hustings::cli::run:\n  {}\n  {}",
                command(&["replay"]),
                command(&["explore", "--trace"]),
            )
        });
        panic!("\n{verdicts}\n{advice}\n");
    }
}

/// The verdicts at each point of a sweep. A trace that cannot be saved does not hide them.
fn verdicts(results: Results<Part>) -> Result<Vec<Verdicts>, Error> {
    let error = results.error();
    let at_point = |(_, parts)| Verdicts(Checks { lists_reductions: true, ..Checks::plain(parts) });
    let verdicts = Vec::from_iter(results.by_point().map(at_point));
    match error {
        Some(Error::Input(why)) => {
            refuse!("{why}\n\n{}", String::from_iter(verdicts.iter().map(Verdicts::to_string)))
        }
        error => error.map_or(Ok(verdicts), Err),
    }
}

/// What a [`Check`] found. It prints as the command line's table, with the counterexamples.
pub struct Verdicts(Checks);

impl Verdicts {
    /// The worst verdict on any property at any size.
    pub fn overall(&self) -> Verdict {
        self.0.parts.iter().map(|part| part.verdict).max().unwrap_or(Verdict::Inconclusive)
    }

    /// Whether every property either holds, or was tested and has no violation in a search that is
    /// complete within its bounds.
    pub fn is_bounded(&self) -> bool {
        self.0.parts.iter().all(Part::holds_within_bounds)
    }

    /// What [`Check::worst_case`] found at the last size.
    pub fn worst_case(&self) -> Option<&WorstCase> {
        self.0.parts.last()?.worst_case.as_ref()
    }

    /// The worst verdict on one property at any size. Panics if it was not checked.
    #[track_caller]
    pub fn of(&self, property: &str) -> Verdict {
        let judgements = self.0.parts.iter().flat_map(|part| &part.properties);
        match judgements
            .filter(|judged| spelling(&judged.name) == spelling(property))
            .map(|judged| judged.verdict)
            .max()
        {
            Some(verdict) => verdict,
            None => panic!("no property {property:?} was checked:\n{self}"),
        }
    }
}

impl fmt::Display for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        strip_str(&self.0.text()).fmt(f)
    }
}

impl fmt::Debug for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
