//! Runs a saved trace against today's model.

use super::continuation::Continuations;
use crate::graph::{BreadthFirst, Goal};
use crate::meter::{Limits, Meter};
use crate::network::{Budget, Cause, Damage, Refusal, TimedMove, Whereabouts};
use crate::protocol::{Beepers, Family, Kind, Mask, Rules, Spread};
use crate::system::packed::PackedBeeps;
use crate::system::{Action, BeepSystem, Plain, Reference, Space, Stop, System};
use crate::trace::{Run, Shows, Step, Trace};

/// How a replay ends.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Ending {
    Violates,
    Passes,
    /// What follows the trace is too large, or too random, to tell whether it can go on for ever.
    Unknown,
    /// No random continuation of it recovers.
    Suspect,
    /// A run that is no counterexample still shows what it did.
    Shows,
}

/// What today's model made of a trace.
pub(crate) struct Replay {
    /// The trace with the steps that were really taken, and what they really did.
    pub trace: Trace,
    /// The first step that today's model cannot take or takes differently; 0 is the start.
    pub parts_at: Option<usize>,
    pub ending: Ending,
}

/// One trace that is being replayed.
struct Replaying<'a> {
    rules: &'a Rules,
    saved: &'a Trace,
    property: usize,
    /// The most states to search after its last.
    max_states: u64,
}

impl Replay {
    pub fn of(rules: &Rules, saved: &Trace) -> Result<Self, Cause> {
        Self::within(rules, saved, 1_000_000)
    }

    pub(super) fn within(rules: &Rules, saved: &Trace, max_states: u64) -> Result<Self, Cause> {
        let rules = &rules
            .including(std::slice::from_ref(&saved.property))
            .with_deadline(saved.network.deadline);
        let replaying = Replaying { rules, saved, property: saved.fit(rules)?, max_states };
        match (Reference::new(rules, &saved.network, 1 << replaying.property)?, &rules.family) {
            (Reference::Actors(system), _) => replaying.actors(&system),
            (Reference::Timed(system), _) => replaying.actors(&system),
            (Reference::Beeps(system), Family::Beepers(beepers)) => {
                replaying.beeps(&system, beepers)
            }
            (Reference::Beeps(_), Family::Actors(_)) => {
                unreachable!("a system is of its rules' family")
            }
        }
    }
}

impl Replaying<'_> {
    fn kind(&self) -> Kind {
        self.rules.claims[self.property].kind
    }

    fn actors<S: System<Action: Into<TimedMove>>>(&self, system: &S) -> Result<Replay, Cause> {
        self.follow(system, |last, moves| {
            if self.saved.shows == Shows::Livelock {
                return self.recovery(&Vec::from_iter(moves.into_iter().map(Into::into)));
            }
            self.outlook(
                |meter| Plain::new(system, system.without_faults(last.clone()), meter),
                |_| false,
            )
        })
    }

    /// Whether some random continuation of a run recovers.
    fn recovery(&self, run: &[TimedMove]) -> Ending {
        let Family::Actors(actors) = &self.rules.family else { return Ending::Unknown };
        let (meter, property) =
            (Meter::start(Limits::default()), (&self.rules.claims[..], self.property));
        let continuations = Continuations::new(actors, property, &self.saved.network, &meter).ok();
        match continuations.and_then(|mut continuations| continuations.recovers(run).ok()) {
            Some(true) => Ending::Passes,
            Some(false) => Ending::Suspect,
            None => Ending::Unknown,
        }
    }

    fn beeps(&self, system: &BeepSystem, beepers: &Beepers) -> Result<Replay, Cause> {
        let beeper = self.rules.sized(beepers, self.saved.network.n)?;
        let (spread, is_lasting) = (beeper.spread().ok(), self.kind().is_persistence());
        let claims = if is_lasting { &self.rules.claims[..] } else { &[] };
        self.follow(system, |last, _| {
            let nodes = |odds: bool| {
                let nodes = BeepSystem::nodes(last);
                nodes.map(move |(_, beeper)| {
                    (if odds { beeper.clone() } else { beeper.without_odds() }, 1)
                })
            };
            let from = |odds| {
                self.outlook(
                    |meter| {
                        PackedBeeps::new(beeper.clone(), beepers.medium, true, claims, meter)
                            .on(self.saved.network.graph())
                            .start(nodes(odds).collect(), Budget::default())
                    },
                    |space| odds && (spread.is_some_and(Spread::is_drawn) || space.drew()),
                )
            };
            let is_trap =
                !is_lasting && spread != Some(Spread::Finite) && from(false) == Ending::Violates;
            if is_trap { Ending::Violates } else { from(true) }
        })
    }

    /// Whether state 0 of the space that `open` makes lies in an end component or, for a persistence
    /// property, leads to a bad bottom component. A space that `is_partial` may lack the way out.
    fn outlook<S: Space>(
        &self,
        open: impl Fn(&Meter) -> Result<S, Stop>,
        is_partial: impl Fn(&S) -> bool,
    ) -> Ending {
        let lasting = Mask::from(self.kind().is_persistence()) << self.property;
        let one_leader = if self.kind() == Kind::StableLeader { lasting } else { 0 };
        for size in [1_000, 30_000, 1_000_000].into_iter().filter(|&size| size <= self.max_states) {
            let Ok(mut space) = open(&Meter::start(Limits::default().at_most(size))) else { break };
            let Ok((graph, mut findings)) = BreadthFirst::search(&mut space, Goal::EVERYTHING)
            else {
                break;
            };
            let is_caught = if lasting == 0 {
                graph.end_components()[0].is_some()
            } else {
                graph.persistence(&mut space, lasting, one_leader, &mut findings);
                findings.broken() != 0
            };
            if is_caught {
                return if is_partial(&space) { Ending::Unknown } else { Ending::Violates };
            } else if findings.limit.is_none() {
                return if findings.unsettled == 0 { Ending::Passes } else { Ending::Unknown };
            }
        }
        Ending::Unknown
    }

    /// `outlook` tells whether the runs from the last state break a property that no one state can.
    fn follow<S: System>(
        &self,
        system: &S,
        outlook: impl Fn(&S::State, Vec<S::Action>) -> Ending,
    ) -> Result<Replay, Cause> {
        let (Self { rules, saved, property, .. }, kind) = (self, self.kind());
        let (mut run, mut state) = Run::begin(system);
        let mut parts_at = (run.start != saved.run.start).then_some(0);
        let is_reached = |state: &S::State| {
            system.judge(state).flagged >> property & 1 == 1
                && !kind.is_persistence()
                && !saved.shows.is_cost()
        };
        let holds = |state: &S::State| system.judge(state).flagged >> property & 1 == 0;
        let (mut entry, mut moves, mut relapses) = (None, Vec::new(), false);
        for (number, recorded) in (1..).zip(&saved.run.steps) {
            let Some(step) =
                recorded.find(system, &state).filter(|_| !is_reached(&state) && !relapses)
            else {
                parts_at.get_or_insert(number);
                break;
            };
            let (taken, next) = Step::take(system, &state, &step);
            parts_at = parts_at.or((taken != *recorded).then_some(number));
            relapses = kind == Kind::Goal
                && !saved.shows.is_cost()
                && !(taken.action.is_fault() || S::is_disturbance(&step))
                && holds(&state)
                && !holds(&next);
            run.steps.push(taken);
            moves.push(step);
            let before = std::mem::replace(&mut state, next);
            entry = if saved.stem == Some(number - 1) { Some(before) } else { entry };
        }
        let length = run.steps.len();
        if let Some(what) = system.breach(&state) {
            return Err(Cause::Misbehaves(rules.name, length as u64, Whereabouts::Trace, what));
        }
        // A loop without a coin or a fault can be repeated at will, once it has closed.
        let is_sure = |step: &Step| {
            !step.action.is_fault()
                && !matches!(step.action, Action::Toss { .. } | Action::Step { .. })
        };
        let is_loop = entry.as_ref() == Some(&state)
            && run.steps.iter().skip(saved.stem.unwrap_or(0)).all(is_sure);
        let is_whole = length == saved.run.steps.len();
        let ending = match kind {
            _ if saved.shows.is_cost() && parts_at.is_none() => Ending::Shows,
            _ if saved.shows.is_cost() => Ending::Passes,
            _ if relapses => Ending::Violates,
            _ if saved.shows == Shows::Relapse => Ending::Passes,
            _ if saved.shows == Shows::Boundary && is_whole => Ending::Shows,
            _ if saved.shows == Shows::Livelock && is_whole && !is_reached(&state) => {
                outlook(&state, moves)
            }
            Kind::Sometimes if is_reached(&state) => Ending::Shows,
            Kind::Terminates if is_whole && is_loop => Ending::Violates,
            _ if is_whole && (kind == Kind::Terminates || kind.is_persistence()) => {
                outlook(&state, moves)
            }
            _ if is_reached(&state) => Ending::Violates,
            _ => Ending::Passes,
        };
        if ending == Ending::Passes && saved.length.is_none() && !saved.could_show(kind) {
            return Err(Cause::Refused(rules.name, Refusal::Damaged(Damage::NoViolation)));
        }
        let stem = saved.stem.filter(|_| ending == Ending::Violates && !relapses);
        let shows = if relapses { Shows::Relapse } else { saved.shows };
        let trace =
            Trace { run, stem, shows, length: saved.length.map(|_| length), ..(*saved).clone() };
        Ok(Replay { trace, parts_at, ending })
    }
}
