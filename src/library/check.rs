//! `Algorithm::check` and `Algorithm::replay`.

use crate::catalog::Algorithm;
use crate::check::{self, Ending, Job, Part, Replay, Stated, WorstCase};
use crate::cli::{parse, sweep};
use crate::error::{Error, refuse, spelling};
use crate::meter::Limits;
use crate::network::{Aimed, GroupDelay};
use crate::network::{Delay, Orientation, Scenario, Shape, faults, timing};
use crate::protocol::{Aim, Verdict};
use crate::protocol::{Fault, Identity, MAX_SIZES};
use crate::report::trace::Replayed;
use crate::report::{Checks, Expected, Report, command_line};
use crate::sweep::Point;
use crate::trace::Trace;
use crate::work::{Shard, ThreadPool};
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
        // One more than the limit, so that an endless range is refused and not collected.
        let sizes = sizes.into_iter().take(MAX_SIZES + 1).collect();
        Check { algorithm: self.clone(), sizes, job: Job::default(), traces: None }
    }

    /// Runs a saved trace against this algorithm, with the parameters that the trace records, and
    /// panics with its steps if it still violates its property. If the model has changed so that
    /// some step can no longer be taken, the trace's network is checked in full for that property.
    #[track_caller]
    pub fn assert_replay_passes(&self, trace: impl AsRef<Path>) {
        let replay = |saved: Trace| {
            if spelling(&saved.algorithm) != spelling(self.about.name) {
                refuse!(
                    "the trace is of {}, not {}; give one of its own",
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
            Check { job, ..self.clone().with_params(&saved.params).check([n]) }.assert_bounded();
        }
    }
}

/// An exhaustive check, from [`Algorithm::check`].
#[derive(Clone, Debug)]
#[must_use = "call assert_holds or run"]
pub struct Check {
    algorithm: Algorithm,
    sizes: Vec<u64>,
    job: Job,
    traces: Option<PathBuf>,
}

impl Check {
    /// Allows up to `count` faults of one kind in each run.
    pub fn fault(mut self, fault: Fault, count: u8) -> Self {
        self.job.scenario.faults.insert(fault, count.into());
        self
    }

    /// Allows any number of faults of one kind.
    pub fn unlimited(mut self, fault: Fault) -> Self {
        self.job.scenario.faults.insert(fault, faults::ANY);
        self
    }

    /// Allows up to `count` faults of one kind that strike only the nodes of an `aim`.
    pub fn aimed(mut self, fault: Fault, count: u8, aim: Aim) -> Self {
        self.job.scenario.insert_fault(Aimed { kind: fault, aim }, count.into());
        self
    }

    /// Lets a partition, cut or isolation last for good.
    pub fn lasting(mut self) -> Self {
        self.job.scenario.lasting = true;
        self
    }

    /// Allows up to `count` of the model's [inputs](crate::Election::inputs) in each run.
    pub fn inputs(self, count: u8) -> Self {
        self.fault(Fault::Input, count)
    }

    /// Removes the link from one seat to another for the whole run, and leaves the link back.
    pub fn cut_one_way(mut self, from: u32, to: u32) -> Self {
        self.job.scenario.links.cut_one_way(from, to);
        self
    }

    /// Lets a message between two groups of seats take from `least` to `most` pips.
    pub fn delay_between(mut self, one: &[u32], other: &[u32], least: u64, most: u64) -> Self {
        let between = [one, other].map(|seats| seats.iter().copied().collect());
        self.job
            .scenario
            .links
            .by_group
            .push(GroupDelay { between, delay: Delay::Uniform(least, most) });
        self
    }

    /// Lets each node start at a pip of its own, from `first` to `last`.
    pub fn start(mut self, first: u64, last: u64) -> Self {
        self.job.scenario.start = Some((first, last));
        self
    }

    /// Adds the property `leader-in-time`: no more than so many pips pass without exactly one
    /// serving leader.
    pub fn deadline(mut self, pips: u64) -> Self {
        self.job.scenario.deadline = Some(pips);
        self
    }

    /// Also finds the longest time without exactly one serving leader: see [`Verdicts::worst_case`].
    pub fn worst_case(mut self) -> Self {
        self.job.worst_case = true;
        self
    }

    /// Runs on a graph, or on each of [`Shape::All`].
    pub fn graph(mut self, shape: impl Into<Shape>) -> Self {
        self.job.scenario.shape = Some(shape.into());
        self
    }

    /// Lets each node of a two-way ring have its left and right swapped, or not.
    pub fn unoriented(mut self) -> Self {
        self.job.scenario.orientation = Orientation::Any;
        self
    }

    /// Removes the link between two seats for the whole run.
    pub fn cut(mut self, a: u32, b: u32) -> Self {
        self.job.scenario.links.cut(a, b);
        self
    }

    /// Keeps the node in a seat down from the first.
    pub fn dead(mut self, seat: u32) -> Self {
        self.job.scenario.dead.insert(seat);
        self
    }

    /// Lets a message, once sent, arrive any number of times, in any order, or never.
    pub fn unreliable(mut self) -> Self {
        self.job.scenario.unreliable = true;
        self
    }

    /// Keeps clocks: a message takes from `least` to `most` pips, or any longer for `u64::MAX`.
    pub fn delay(mut self, least: u64, most: u64) -> Self {
        (self.job.scenario.links.delay, self.job.stated) =
            (Some(Delay::Uniform(least, most)), Stated::InScenario);
        self
    }

    /// Lets every timer run fast or slow by this share, from 0 to 1.
    pub fn drift(mut self, share: f64) -> Self {
        self.job.scenario.drift = timing::millionths(share);
        self
    }

    /// Lets every message take one pip, with the ties of `exact` and `simulate`.
    pub fn synchronous(mut self) -> Self {
        (self.job.scenario.links.delay, self.job.stated) = (Some(Delay::Unit), Stated::InScenario);
        self
    }

    /// Keeps no clocks, whatever the model assumes.
    pub fn asynchronous(mut self) -> Self {
        (self.job.scenario.links.delay, self.job.stated) = (None, Stated::Asynchronous);
        self
    }

    /// Searches only the runs of up to this many steps.
    pub fn max_depth(mut self, steps: u64) -> Self {
        self.job.bounds.depth = Some(steps);
        self
    }

    /// Searches only the runs in which no channel holds more than this many messages.
    pub fn max_in_flight(mut self, count: u64) -> Self {
        self.job.bounds.in_flight = Some(count);
        self
    }

    /// Checks this property, and any other so named, in place of all.
    pub fn property(mut self, name: &str) -> Self {
        self.job.properties.push(name.to_owned());
        self
    }

    /// Fixes the identities, by seat, in place of trying 1 to n in every order.
    pub fn ids(mut self, ids: impl IntoIterator<Item = Identity>) -> Self {
        self.job.scenario.ids = Some(ids.into_iter().collect());
        self
    }

    /// Lets only `count` nodes start, in every choice of seats.
    pub fn initiators(mut self, count: u64) -> Self {
        self.job.scenario.initiators = Some(count).into();
        self
    }

    /// Gives up, as inconclusive, after this many states for one size.
    pub fn max_states(mut self, states: u64) -> Self {
        self.job.max_states = Some(states);
        self
    }

    /// Saves each counterexample in this folder.
    pub fn traces(mut self, folder: impl Into<PathBuf>) -> Self {
        self.traces = Some(folder.into());
        self
    }

    /// Gives a verdict on every property at every size.
    pub fn run(&self) -> Result<Verdicts, Error> {
        let rules = self.algorithm.configure()?.rules;
        if !(1..=MAX_SIZES).contains(&self.sizes.len()) {
            refuse!("a check takes from 1 to {MAX_SIZES} sizes; give a range such as 1..=5");
        }
        self.sizes.iter().try_for_each(|&n| self.job.admit(&rules, n).map(drop))?;
        let (mut parts, mut saved) = (Vec::new(), Ok(()));
        for &n in &self.sizes {
            let mut part = check::run(
                &rules,
                n,
                &Job { has_larger_size: self.sizes.iter().any(|&m| m > n), ..self.job.clone() },
                Shard::WHOLE,
                Limits::default(),
                &ThreadPool::default(),
            )?;
            let is_violated = part.verdict == Verdict::Violated;
            let has_example =
                !self.job.stops_at_first && part.properties.iter().any(|it| it.example.is_some());
            if let Some(folder) =
                self.traces.as_ref().filter(|_| is_violated || has_example || self.job.worst_case)
            {
                saved = saved.and(Trace::prepare(folder).and_then(|()| part.save_traces(folder)));
            }
            parts.push(part);
            if is_violated && self.job.stops_at_first {
                break;
            }
        }
        let verdicts = Verdicts(Checks { parts, expected: Expected::Holds, program: None });
        if let Err(why) = saved {
            refuse!("{why}\n\n{verdicts}");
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
        let at = |point: &Point| {
            let mut check = self.clone();
            check.algorithm = check.algorithm.at(point);
            for (fault, count) in sweep::faults(point, parse::budget)? {
                check.job.scenario.insert_fault(fault, count);
            }
            check.traces = check.traces.map(|folder| sweep::folder(&folder, point));
            check.run()
        };
        super::points(values)?.iter().map(at).collect()
    }

    /// Panics unless a complete search finds that every property holds. It stops at the first
    /// violation, and shows its steps and how to replay it. The trace is saved in `target/traces`,
    /// unless [`traces`](Self::traces) names another folder.
    #[track_caller]
    pub fn assert_holds(self) {
        self.assert(|verdicts| verdicts.overall() == Verdict::Holds);
    }

    /// The same, but a search that is complete within its bounds passes too: `--expect bounded`.
    #[track_caller]
    pub fn assert_bounded(self) {
        self.assert(Verdicts::is_bounded);
    }

    #[track_caller]
    fn assert(mut self, passes: fn(&Verdicts) -> bool) {
        self.job.stops_at_first = true;
        self.traces.get_or_insert_with(|| "target/traces".into());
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
            .filter(|it| it.verdict == Verdict::Violated)
            .find_map(|it| it.trace.as_deref());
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

/// What a [`Check`] found. It prints as the command line's table, with the counterexamples.
pub struct Verdicts(Checks);

impl Verdicts {
    /// The worst verdict on any property at any size.
    pub fn overall(&self) -> Verdict {
        self.0.parts.iter().map(|part| part.verdict).max().unwrap_or(Verdict::Inconclusive)
    }

    /// Whether every property holds, or was put to the test and is unbroken in a search that is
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
            .filter(|it| spelling(&it.name) == spelling(property))
            .map(|it| it.verdict)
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
