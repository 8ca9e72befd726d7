//! The plan by which one arrangement is searched: a list of attempts, the most reduced first.
//!
//! An attempt looks at the properties that are still open, and decides those that it can. It passes
//! where its condition does not hold, and gives up where the search shows that it does not. The last
//! attempts reduce nothing, and decide whatever is left.
//!
//! To add a reduction, write its attempt in a file of this folder and put it in [`REDUCED`]. Its
//! name in reports is a [`Technique`].

mod clocks;
mod closure;
pub(super) mod coarser;
mod hulls;
mod learned;
pub(super) mod partial_order;
mod unreduced;
mod worst_case;

use super::continuation::Unfinished;
use super::lookout::Lookout;
use super::worker::Worker;
use super::{Applied, Hindrance, Search, Technique};
use crate::graph::{Bounds, Failure, Findings, Goal};
use crate::meter::Meter;
use crate::network::{Order, Scenario, TimedMove};
use crate::protocol::{Actors, Fault, Kind, Mask, mask_where};
use crate::system::packed::{Options, Reduction};
use std::cell::RefCell;
use std::rc::Rc;

/// Searches for the properties of a goal, unless it passes.
type Attempt = fn(&mut Task, Goal) -> Result<Option<Outcome>, Failure>;

/// The plan of a check.
pub(super) const REDUCED: &[Attempt] = &[
    coarser::search,
    hulls::search,
    clocks::zones,
    clocks::plain_zones,
    clocks::integers,
    partial_order::persistent_sets,
    partial_order::singletons,
    closure::search,
    learned::search,
    unreduced::depth_first,
    unreduced::breadth_first,
];

/// How many attempts at its start ask a coarser question.
const COARSER: usize = 2;

/// The plan that finds the shortest violations.
pub(super) const SHORTEST: &[Attempt] =
    &[clocks::shallow_zones, clocks::integers, unreduced::breadth_first];

/// One arrangement that is being searched.
pub(super) struct Task<'a> {
    search: &'a Search<'a>,
    worker: &'a mut Worker,
    scenario: &'a Scenario,
    meter: &'a Meter,
    lookout: Option<Rc<RefCell<Lookout<'a>>>>,
    /// The reductions that were made so far, and those that could not be.
    reductions: Vec<Applied>,
    /// Whether a fault on a message waits until that message is at the head of its channel.
    postpones_faults: bool,
}

/// What an attempt achieved.
pub(super) struct Outcome {
    findings: Findings<TimedMove>,
    /// The properties that have no violation but those in the findings, unless a limit was met.
    decided: Mask,
}

impl Outcome {
    /// The outcome of an attempt that did not pass.
    fn of(
        findings: Findings<impl Into<TimedMove>>,
        decided: Mask,
    ) -> Result<Option<Self>, Failure> {
        Ok(Some(Self { findings: findings.timed(), decided }))
    }
}

/// Makes the attempts of a `plan` in turn, until nothing of the `goal` is left open.
pub(super) fn run(
    plan: &[Attempt],
    search: &Search,
    worker: &mut Worker,
    (scenario, goal): (&Scenario, Goal),
    meter: &Meter,
) -> Result<(Findings<TimedMove>, Vec<Applied>), Failure> {
    let simpler = search.without_idle_faults(scenario);
    let mut task = Task::new(search, worker, simpler.as_ref().unwrap_or(scenario), meter);
    let lookout = Rc::new(RefCell::new(Lookout::new(search, task.actors(), scenario, meter)));
    task.lookout = search.continues.then(|| lookout.clone());
    let before_ends = !mask_where(&search.rules.claims, Kind::is_at_end);
    let (mut total, mut open, mut most_states) = (Findings::default(), goal.wanted, 0);
    let mut attempts = plan.iter();
    while let (again, Some(attempt)) = (attempts.clone(), attempts.next().filter(|_| open != 0)) {
        lookout.borrow_mut().open = open;
        let Some(Outcome { mut findings, mut decided }) =
            attempt(&mut task, Goal { wanted: open, ..goal })?
        else {
            continue;
        };
        if let Some(scouted) = lookout.borrow_mut().take_pause() {
            findings.adopt(scouted);
            (findings.limit, decided, attempts) = (None, 0, again);
            let is_over = goal.is_over(total.broken() | findings.broken());
            for witness in findings.witnesses.iter().filter(|_| !is_over) {
                search.announce(task.actors(), scenario, witness);
            }
            // A run that was found and cannot be made would pause the search again.
            task.lookout.take_if(|_| findings.broken() & !goal.sought == 0);
        }
        // A condition can tell that faults were postponed or left out, and the plan then starts again.
        let sees_postponing =
            task.postpones_faults && findings.seen.read_messages & before_ends != 0;
        let sees_omission =
            findings.seen.read_outages != 0 && !std::ptr::eq(task.scenario, scenario);
        if sees_postponing || sees_omission {
            findings.witnesses.iter_mut().for_each(|witness| witness.is_shortest = false);
            task.postpones_faults &= !sees_postponing;
            task.scenario = if sees_omission { scenario } else { task.scenario };
            (decided, attempts) = (0, plan.iter());
        }
        most_states = findings.states.max(most_states);
        open &= !(decided | findings.broken());
        if decided != 0 || findings.limit.is_some() {
            total.join(findings);
        } else {
            total.adopt(findings.witnesses);
        }
        if total.limit.is_some() || goal.is_over(total.broken()) {
            break;
        }
    }
    if total.limit.is_some() || total.states == 0 {
        total.states = most_states;
    }
    task.reductions.retain(|_| search.job.reduces());
    Ok((total, task.reductions))
}

impl Search<'_> {
    /// The same arrangement without the faults that add no run, if it has any.
    fn without_idle_faults(&self, scenario: &Scenario) -> Option<Scenario> {
        let is_idle = |kind: Fault| scenario.adds_no_run(kind) && !kind.strikes_messages();
        (self.job.reduces()
            && self.goal.bounds == Bounds::NONE
            && scenario.all_faults().any(|(fault, _)| is_idle(fault.kind)))
        .then(|| {
            let mut simpler = scenario.clone();
            simpler.faults.retain(|&kind, _| !is_idle(kind));
            simpler.aimed.retain(|fault, _| !is_idle(fault.kind));
            simpler
        })
    }
}

impl<'a> Task<'a> {
    fn new(
        search: &'a Search,
        worker: &'a mut Worker,
        scenario: &'a Scenario,
        meter: &'a Meter,
    ) -> Self {
        // Whether an aimed fault can strike depends on the moment.
        let postpones_faults = search.job.reduces()
            && search.goal.bounds == Bounds::NONE
            && scenario.order(worker.space.tables.actors.channels) == Order::Fifo
            && scenario.faults.keys().any(|fault| fault.strikes_messages())
            && !scenario.aimed.keys().any(|fault| fault.kind.strikes_messages());
        Self {
            search,
            worker,
            scenario,
            meter,
            lookout: None,
            reductions: Vec::new(),
            postpones_faults,
        }
    }

    /// What continues the runs that a search of this arrangement leaves unfinished.
    fn unfinished<'b>(&self, actors: &'b Actors) -> Unfinished<'b>
    where
        'a: 'b,
    {
        Unfinished { search: self.search, actors, scenario: self.scenario, meter: self.meter }
    }

    fn actors(&self) -> &Actors {
        &self.worker.space.tables.actors
    }

    /// Notes that a reduction is made, or why it is not.
    fn record(&mut self, technique: Technique, hindrance: Option<Hindrance>) {
        let known = self.reductions.iter().position(|applied| applied.is_of(&technique));
        let applied = Applied::unless(technique, hindrance);
        match known {
            Some(index) => self.reductions[index] = applied,
            None => self.reductions.push(applied),
        }
    }

    /// What was last noted to keep a reduction from being made.
    fn hindrance(&self, technique: &Technique) -> Option<Hindrance> {
        match self.reductions.iter().find(|applied| applied.is_of(technique))? {
            Applied::Unused(_, hindrance) => Some(*hindrance),
            _ => None,
        }
    }

    fn options(&self, reduction: Reduction) -> Options {
        Options { postpones_faults: self.postpones_faults, ..reduction.into() }
    }

    /// Refuses a model whose conditions tell equal values apart in a state of the worker's space.
    fn test_conditions<M>(&mut self, findings: &Findings<M>) -> Result<(), Failure> {
        let conditions = if findings.limit.is_none() { self.search.conditions() } else { 0 };
        self.worker.space.test_conditions(conditions).map_err(Failure::Conflates)
    }
}
