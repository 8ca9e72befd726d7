//! Every check here is made by each engine, with and without reductions, and they must agree.

mod aliases;
mod clock_conditions;
mod closure;
mod conduct;
mod damaged;
mod deadlines;
mod earned;
mod forecasts;
mod graphs;
mod in_flight;
mod lookout;
mod networks;
mod odds;
mod production;
mod published;
mod questions;
mod random_cycles;
pub(crate) mod random_servers;
mod reductions;
mod script;
mod sets;
mod side_conditions;
mod traps;
pub(crate) mod wild_actors;
mod wild_beeps;

use super::{Ending, Engine, Job, Judgement, Note, Part, Replay};
use crate::meter::Limits;
use crate::network::Scenario;
use crate::protocol::{Family, Verdict};
use crate::report::diagram::{Captions, Layout};
use crate::trace::Trace;
use crate::work::{Shard, ThreadPool};
use crate::{Algorithm, Error, Fault, seeded};

thread_local! {
    /// Whether a search has found one of its assumptions false. Until then it may have shown
    /// conditions states that no run reaches.
    pub(super) static HAS_STARTED_AGAIN: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

fn built_in(name: &str) -> Algorithm {
    crate::Catalog::built_in().find(name).unwrap().clone()
}

fn with_fault(fault: Fault) -> Job {
    on(Scenario { faults: [(fault, 1)].into(), ..Scenario::default() })
}

fn with_ids(ids: impl IntoIterator<Item = u32>) -> Job {
    on(Scenario { ids: Some(ids.into_iter().collect()), ..Scenario::default() })
}

fn on(scenario: Scenario) -> Job {
    Job { scenario, ..Job::default() }
}

fn run(algorithm: &Algorithm, n: u64, job: &Job) -> Result<Part, Error> {
    let pool = ThreadPool { threads: Some(1), progress: None };
    Ok(super::run(&algorithm.configure()?.rules, n, job, Shard::WHOLE, Limits::default(), &pool)?)
}

/// The job as the default search, the unreduced one, and stateright's. None continues its runs at
/// random, since each would draw other ones.
fn engines(job: &Job) -> [Job; 3] {
    let job = &Job { skips_sampling: true, ..job.clone() };
    let stateright = Job { engine: Engine::Stateright, ..job.clone() };
    [job.clone(), Job { no_reduce: true, ..job.clone() }, stateright]
}

/// The default search's result, once the others agree with it and every trace replays.
#[track_caller]
fn agreed(algorithm: &Algorithm, n: u64, job: &Job) -> Part {
    let rules = algorithm.configure().unwrap().rules;
    let case = format!("{} {:?} at n = {n}, {job:?}", rules.name, rules.params);
    let [fast, plain, theirs] = engines(job).map(|job| run(algorithm, n, &job).expect(&case));
    assert_eq!(fast.verdicts(), plain.verdicts(), "the reduced search differs: {case}");
    assert_eq!(plain.verdicts(), theirs.verdicts(), "stateright differs: {case}");
    // The two systems keep the clock of a deadline in different ways.
    let has_deadline =
        job.scenario.has_clocks() && rules.claims.iter().any(|claim| claim.kind.is_deadline());
    if matches!(rules.family, Family::Actors(_)) && !has_deadline {
        assert_eq!(plain.states, theirs.states, "{case}");
    }
    assert_eq!([fast.bounded, plain.bounded], [theirs.bounded; 2], "{case}");
    let length =
        |trace: &Trace| (trace.network.clone(), trace.stem.unwrap_or(trace.run.steps.len()));
    assert!(plain.traces().map(length).eq(theirs.traces().map(length)), "{case}");
    for trace in [&fast, &plain, &theirs].into_iter().flat_map(Part::traces) {
        let stored: Trace = serde_json::from_str(&serde_json::to_string(trace).unwrap()).unwrap();
        let replay = Replay::of(&rules, &stored).unwrap();
        assert_eq!((replay.ending, replay.parts_at), (Ending::Violates, None), "{case}: {trace:?}");
        let captions = Captions { title: "", verdict: "", stem: trace.stem, layout: Layout::File };
        roxmltree::Document::parse(&trace.run.diagram(&trace.network, &captions)).unwrap();
    }
    fast
}

impl Part {
    fn verdicts(&self) -> Vec<(&str, Verdict)> {
        self.properties.iter().map(|judged| (judged.name.as_str(), judged.verdict)).collect()
    }

    fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.properties.iter().filter_map(|judged| judged.counterexample.as_ref())
    }

    /// The properties that do not hold, which must all be violated unless no end or leader tests them.
    #[track_caller]
    fn violated(&self) -> Vec<&str> {
        let is_decided = |judged: &Judgement| {
            judged.verdict != Verdict::Inconclusive
                || matches!(judged.note, Some(Note::NoRunEnds | Note::NoLeader))
        };
        assert!(self.properties.iter().all(is_decided), "{self:?}");
        self.traces().map(|trace| trace.property.as_str()).collect()
    }

    /// The steps of the first counterexample.
    fn story(&self) -> Vec<String> {
        self.traces().next().unwrap().run.steps.iter().map(|step| step.words()).collect()
    }
}
