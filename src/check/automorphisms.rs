//! Of the arrangements that the automorphisms of a graph map to each other, the first is searched.
//! It stands for the others if every handler call that it made does the same in their seats.

use super::arrangements::Located;
use super::tally::Tally;
use super::worker::Worker;
use super::{Applied, Hindrance, Search, Technique};
use crate::compact::sort_by_key;
use crate::meter::Meter;
use crate::network::Cause;
use crate::network::{Initiators, Scenario};
use crate::protocol::{Actors, Graph};

/// A complete graph on this many nodes has 3,628,800 automorphisms.
const MAX_NODES: u64 = 10;

/// The seat to which each seat goes.
pub(super) type Permutation = Vec<u32>;

impl Search<'_> {
    /// Covers an arrangement and its images under its graph's automorphisms, if it is the first of those.
    pub(super) fn orbit(
        &self,
        actors: &Actors,
        worker: &mut Worker,
        scenario: &Scenario,
        meter: &Meter,
    ) -> Result<Tally<Located>, Cause> {
        let Some(automorphisms) = self.automorphisms(scenario) else { return Ok(Tally::default()) };
        let search = |worker: &mut Worker, scenario: &Scenario| {
            worker.learned.clear();
            worker.move_to(scenario, self.rules, meter)?;
            let deeper = self.deepened(&mut worker.space, scenario);
            let found =
                deeper.as_ref().unwrap_or(self).arrangement(actors, worker, scenario, meter)?;
            Ok::<_, Cause>(found.map(|witness, _| (scenario.clone(), witness)))
        };
        let mut tally = search(worker, scenario)?;
        if automorphisms.is_empty() || self.is_over_or_in_doubt(&tally) {
            return Ok(tally);
        }
        let tables = worker.learned.iter_mut().chain([&mut worker.space.tables]);
        let used = tables.filter(|tables| tables.seats().next().is_some());
        let mut conflicts =
            Vec::from_iter(used.flat_map(|tables| tables.conflicts(&automorphisms, meter)));
        sort_by_key(&mut conflicts, |&(seats, _)| seats);
        conflicts.dedup_by_key(|&mut (seats, _)| seats);
        let hindrance = conflicts.first().map(|&(_, (a, b))| Hindrance::Conflict(a, b));
        let applied = Applied::unless(Technique::Automorphisms, hindrance);
        tally.reductions.extend(meter.allows(0).is_ok().then_some(applied));
        for (seats, _) in conflicts {
            if !self.is_over_or_in_doubt(&tally) {
                tally.absorb(search(worker, &image(scenario, seats))?, self.job.max_states);
            }
        }
        Ok(tally)
    }

    /// The graph's automorphisms that keep the scenario, without the identity. It is `None` if one of
    /// them leads to an earlier arrangement, which is one with larger identities in its first seats.
    fn automorphisms(&self, scenario: &Scenario) -> Option<Vec<Permutation>> {
        let Scenario { n, ids, .. } = &self.base;
        // A condition can read seats, and the unit schedule breaks ties by them.
        let serve = || {
            let is_uniform = self.base.is_uniform()
                && self.base.start_states.is_empty()
                && !self.base.has_unit_schedule();
            let is_permuted = self.rules.is_named() && ids.is_none() && *n <= MAX_NODES;
            self.job.reduces() && is_uniform && is_permuted && self.conditions() == 0
        };
        let (Some(graph), Some(ids)) = (scenario.graph().filter(|_| serve()), &scenario.ids) else {
            return Some(Vec::new());
        };
        let mut all = Vec::new();
        let is_first = extend(graph, &mut Vec::new(), &mut |seats| {
            all.extend((!seats.is_sorted()).then(|| seats.to_vec()));
            seats.iter().map(|&seat| &ids[seat as usize]).le(ids)
        });
        is_first.then_some(all)
    }
}

/// Shows `visit` each automorphism that begins with `seats`, for as long as it answers true.
fn extend(graph: &Graph, seats: &mut Permutation, visit: &mut dyn FnMut(&[u32]) -> bool) -> bool {
    if seats.len() == graph.n() {
        return visit(seats);
    }
    let (next, joins) = (seats.len() as u32, |a, b| graph.adjacent(a).contains(&b));
    (0..graph.n() as u32).all(|to| {
        let fits = (0..).zip(&*seats).all(|(a, &b)| b != to && joins(a, next) == joins(b, to));
        seats.push(to);
        let goes_on = !fits || extend(graph, seats, visit);
        seats.pop();
        goes_on
    })
}

/// The arrangement in which every node has moved to its new seat.
fn image(scenario: &Scenario, seats: &[u32]) -> Scenario {
    let mut image = scenario.clone();
    if let Some((moved, ids)) = image.ids.as_mut().zip(scenario.ids.as_ref()) {
        seats.iter().zip(ids).for_each(|(&seat, &id)| moved[seat as usize] = id);
    }
    for (&seat, &start) in seats.iter().zip(&scenario.start_states) {
        image.start_states[seat as usize] = start;
    }
    if let Initiators::At(initiators) = &mut image.initiators {
        initiators.iter_mut().for_each(|seat| *seat = seats[*seat as usize]);
        initiators.sort_unstable();
    }
    image
}
