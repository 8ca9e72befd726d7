//! The check of a beeping algorithm.
//!
//! Odds with few values are searched as they are. Otherwise they are forgotten, so that any toss
//! may fall either way. That makes the space finite, but it can only clear an algorithm: its runs
//! may have probability zero. A violation counts once a search with the odds has found it too.

use super::confirm::Confirmed;
use super::result::Scope;
use super::tally::Tally;
use super::{Engine, Explored, Note, Search};
use crate::graph::{BreadthFirst, Failure, Findings, Goal, Witness};
use crate::meter::{Limits, Meter};
use crate::network::{Arrangements, Budget, Cause, Scenario, Symmetry};
use crate::protocol::{BeepNode, Beeper, Beepers, Graph, Mask, Medium, Proof, Spread, members};
use crate::system::packed::PackedBeeps;
use crate::system::{BeepMove, BeepSystem, Label, MAX_TRACED_NODES, Plain, Space, Stop, System};
use crate::trace::Trace;
use crate::work::Shard;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::Arc;

/// The sizes of the searches, each begun afresh, for a run that can really happen.
const CONFIRMING: [u64; 3] = [2_000, 50_000, 1_000_000];

struct Beeps<'a> {
    search: &'a Search<'a>,
    beeper: Arc<dyn Beeper>,
    medium: Medium,
    scenario: &'a Scenario,
    /// The nodes by seat, with how many in a row are alike.
    start: Vec<(BeepNode, u64)>,
    spread: Spread,
}

impl Search<'_> {
    pub(super) fn beeps(
        &self,
        beepers: &Beepers,
        shard: Shard,
    ) -> Result<(Scope, Tally<Option<Trace>>), Cause> {
        let all = Arrangements::of(self.rules, self.base.clone(), Symmetry::None);
        let scope =
            Scope { arrangements: all.count(), any_start: all.starts() > 1, ..Scope::default() };
        let mut tally = Tally::default();
        for number in shard.of(all.count()) {
            tally.absorb(self.beeps_on(beepers, &all.get(number))?, self.job.max_states);
            if self.is_over(&tally) {
                break;
            }
        }
        Ok((scope, tally))
    }

    fn beeps_on(
        &self,
        beepers: &Beepers,
        scenario: &Scenario,
    ) -> Result<Tally<Option<Trace>>, Cause> {
        let (beeper, blame) = (self.rules.sized(beepers, self.base.n)?, |breach| {
            self.rules.fails_to_start(self.base.n, breach)
        });
        let start = |(number, count)| Ok((beeper.start(number)?, count));
        let start = scenario.start_runs().into_iter().map(start).collect::<Result<_, _>>();
        let (start, spread) = (start.map_err(blame)?, beeper.spread().map_err(blame)?);
        let beeps = Beeps { search: self, beeper, medium: beepers.medium, scenario, start, spread };
        let tally = beeps.check().map_err(|failure| self.blame(scenario, failure))?;
        let confirm = |witness, is_suspect| match self.base.n {
            ..=MAX_TRACED_NODES => {
                self.confirm(|| beeps.system(true), scenario.clone(), &witness, is_suspect)
            }
            _ => Ok(Confirmed::TooLarge),
        };
        tally.map(confirm).confirmed()
    }
}

impl Beeps<'_> {
    fn system(&self, keeps_odds: bool) -> BeepSystem {
        BeepSystem::new(
            self.beeper.clone(),
            self.medium,
            &self.search.rules.claims,
            self.scenario,
            keeps_odds,
        )
    }

    fn packed(&self, keeps_odds: bool, meter: &Meter) -> Result<PackedBeeps, Stop> {
        let Search { rules, job, base, .. } = self.search;
        let mut start = self.start.clone();
        start.iter_mut().filter(|_| !keeps_odds).for_each(|(node, _)| *node = node.without_odds());
        PackedBeeps::new(self.beeper.clone(), self.medium, job.reduces(), &rules.claims, meter)
            .on(self.scenario.graph())
            .start(start, base.budget())
    }

    /// The search by the engine that was asked for.
    fn explore(&self, keeps_odds: bool) -> Result<Result<Explored<BeepMove>, Stop>, Failure> {
        let (search, meter) = (self.search, Meter::start(self.search.limits));
        // stateright too takes equal values for one, and only the packed table keeps their aliases.
        let packed = match self.packed(keeps_odds, &meter) {
            Ok(mut space) => {
                let explored = search.explore(&mut space, search.goal, false)?;
                space.test_conditions().map_err(Failure::Conflates)?;
                Ok(explored)
            }
            Err(stop) => Err(stop),
        };
        if search.job.engine == Engine::Packed {
            return Ok(packed);
        }
        let system = self.system(keeps_odds);
        let findings = search.stateright_safety(&system, &meter)?;
        let mut space = match Plain::new(&system, system.start(), &meter) {
            Ok(space) => space,
            Err(stop) => return Ok(Err(stop)),
        };
        // stateright's paths need not be shortest, and it merges states that hash alike.
        let mut explored = search.explore(&mut space, search.goal, false)?;
        let ours = &mut explored.findings;
        ours.adopt(findings.witnesses);
        ours.limit = findings.limit.or(ours.limit);
        ours.states = if findings.states == 0 { ours.states } else { findings.states };
        Ok(Ok(explored))
    }

    fn check(&self) -> Result<Tally<Witness<BeepMove>>, Failure> {
        let keeps_odds = self.spread == Spread::Finite;
        let Explored { graph, mut findings, can_go_on, .. } = match self.explore(keeps_odds)? {
            Ok(explored) => explored,
            Err(stop) => {
                return Ok(Tally::of(Findings::unstarted(stop)?, &self.search.rules.claims));
            }
        };
        if keeps_odds {
            return Ok(Tally::of(findings, &self.search.rules.claims));
        }
        let endless = self.search.endless;
        let is_real = |label| label != Label::Fault;
        // Without an end component, a run that never ends tosses for ever; and if no lone beeper
        // lies on a cycle, it has only finitely many of them.
        let loops = endless != 0 && !can_go_on && graph.has_cycle(is_real, |_| true);
        let has_premise = loops
            && self.beeper.lone_beeper_is_certain()
            // The model says that of its own medium, in which all hear the same.
            && self.scenario.graph().is_none_or(Graph::is_complete)
            && !graph.has_cycle(is_real, |label| label == Label::LoneToss);
        let can_end = findings.ends && findings.limit.is_none();
        drop(graph);
        findings.ends = self.vet_odds()? || can_end && self.ends_with_odds()?;
        // A toss that may fall either way also leaves components that a real run is caught in.
        findings.unsettled = 0;
        let mut open = findings.broken()
            | self.search.goal.lasting
            | if loops && !has_premise { endless } else { 0 };
        let (witnesses, is_complete) = self.confirm(open, can_go_on)?;
        findings.witnesses = witnesses;
        open &= if is_complete { 0 } else { !findings.broken() };
        let mut tally = Tally::of(findings, &self.search.rules.claims);
        for property in members(open) {
            let doubt = match (
                endless >> property & 1 == 1 && !can_go_on,
                self.beeper.lone_beeper_is_certain(),
            ) {
                (false, _) => Note::NotWithRealOdds,
                (true, false) => Note::LoneBeeperUndeclared,
                (true, true) => Note::LoneBeeperNotEnough,
            };
            tally.doubts.insert(property, doubt);
        }
        let assumed = members(endless).filter(|_| has_premise);
        tally.premises.extend(assumed.map(|property| (property, self.premise())));
        Ok(tally)
    }

    /// Why a lone beeper comes. The theorems know of no fault.
    fn premise(&self) -> Note {
        let Search { rules, base, .. } = self.search;
        let is_faultless = *base == Scenario { n: base.n, ..Scenario::default() };
        if is_faultless && rules.proofs.contains(&Proof::Termination) {
            Note::TerminationProved(rules.name)
        } else {
            Note::LoneBeeperAssumed
        }
    }

    /// Follows the real odds a short way, to see that they keep the rules. Tells whether a run ended.
    fn vet_odds(&self) -> Result<bool, Failure> {
        let Search { limits, .. } = self.search;
        let meter = Meter::start(limits.at_most(CONFIRMING[0]));
        let real = PackedBeeps::new(self.beeper.clone(), self.medium, true, &[], &meter)
            .on(self.scenario.graph());
        let Ok(mut real) = real.start(self.start.clone(), Budget::default()) else {
            return Ok(false);
        };
        Ok(BreadthFirst::search(&mut real, Goal::EVERYTHING)?.1.ends)
    }

    /// Whether some run with the real odds is seen to end. This is a best-first search, by the
    /// distance to an end once the odds are forgotten.
    fn ends_with_odds(&self) -> Result<bool, Failure> {
        let meter = |states| Meter::start(Limits { states, ..self.search.limits });
        let (Ok(mut blind), Ok(mut real)) =
            (self.packed(false, &meter(None)), self.packed(true, &meter(Some(CONFIRMING[1]))))
        else {
            return Ok(false);
        };
        let distances = BreadthFirst::search(&mut blind, Goal::EVERYTHING)?.0.distances_to_ends();
        let (mut queue, mut edges) = (BinaryHeap::from([Reverse((0, 0))]), Vec::new());
        while let Some(Reverse((_, state))) = queue.pop() {
            let known = real.size() as u32;
            match real.expand(state, &mut edges) {
                Ok(false) => edges.clear(),
                Ok(true) => return Ok(true),
                Err(stop) => return Failure::sift(stop, 0).map(|_| false),
            }
            for new in known..real.size() as u32 {
                let distance =
                    blind.forgetting(&real, new).and_then(|twin| distances[twin as usize]);
                queue.extend(distance.map(|steps| Reverse((steps, new))));
            }
        }
        Ok(false)
    }

    /// Looks for runs that break the `open` properties with the real odds, and tells whether it
    /// saw every run. `has_trap` tells that the space without odds has an end component.
    fn confirm(
        &self,
        open: Mask,
        has_trap: bool,
    ) -> Result<(Vec<Witness<BeepMove>>, bool), Failure> {
        let (search, mut found) = (self.search, Findings::default());
        let mut traps = None;
        if has_trap && let Ok(mut space) = self.packed(false, &Meter::start(search.limits)) {
            let (graph, _) = BreadthFirst::search(&mut space, Goal::EVERYTHING)?;
            traps = Some((space, graph.end_components()));
        }
        for size in CONFIRMING {
            let wanted = open & !found.broken();
            let meter = Meter::start(search.limits.at_most(size));
            let Some(mut real) = self.packed(true, &meter).ok().filter(|_| wanted != 0) else {
                break;
            };
            let Explored { graph, mut findings, .. } =
                search.explore(&mut real, search.goal.only(wanted), false)?;
            if let Some((blind, components)) = &traps
                && let Some((path, stem)) = trapped(&graph, |state| {
                    blind
                        .forgetting(&real, state)
                        .filter(|&twin| components[twin as usize].is_some())
                })
            {
                let witness = |property| Witness {
                    stem: Some(stem),
                    ..Witness::new(property, real.route(&path), true)
                };
                found.adopt(members(search.endless & wanted).map(witness).collect());
            }
            // Where odds are drawn at random, this search has tried one draw alone. So it has not seen
            // every run, and a loop in it may be left by another draw.
            let drew = self.spread.is_drawn() || real.drew();
            findings.witnesses.retain(|witness| !drew || witness.stem.is_none());
            found.adopt(findings.witnesses);
            if findings.limit.is_none() {
                return Ok((found.witnesses, !drew && !findings.is_bounded));
            }
        }
        Ok((found.witnesses, false))
    }
}

/// A shortest path into a trap, and on until the nodes' control repeats, with the length of its
/// stem. `control` gives a state without its odds, if that lies in a trap. Every outcome stays in
/// the trap, whatever its odds.
fn trapped(
    graph: &BreadthFirst,
    control: impl Fn(u32) -> Option<u32>,
) -> Option<(Vec<(u32, usize)>, usize)> {
    let mut state = (0..graph.expanded as u32).find(|&state| control(state).is_some())?;
    let (mut path, mut seen) = (graph.path_to(state), HashMap::new());
    loop {
        if let Some(stem) = seen.insert(control(state)?, path.len()) {
            return Some((path, stem));
        }
        path.push((state, 0));
        state = graph.edges(state).first()?.to;
    }
}
