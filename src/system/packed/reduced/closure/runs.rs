//! Makes a real run to the combination in which a property was flagged.
//!
//! The path to its state is taken again, with every silent move and round trip spelled out. Few of
//! those are needed, and the others are then left out.

use super::super::super::tables::Tables;
use super::super::super::walk::{Act, Moment, Walk};
use super::super::learner::Learner;
use super::Closure;
use super::conditions::Flag;
use super::region::Arc;
use crate::network::TimedMove;
use crate::system::Stop;

impl Closure<'_> {
    /// There is none if a limit kept the search from refuting an assumption.
    pub fn realise(&mut self, property: usize) -> Option<Vec<TimedMove>> {
        let flag = self.products.flags.get(&property)?.clone();
        let acts = self.acts_to(flag).ok()?;
        let Learner { knowledge, scenario, layout, .. } = &mut self.learner;
        let (claims, wanted) = (&knowledge.judge.claims, 1 << property);
        let is_flagged = |walk: &Walk, tables: &Tables, moment: &Moment| {
            walk.judge(tables, claims, moment, false, wanted).flagged != 0
        };
        let mut walk = Walk::new(&mut knowledge.tables, scenario, None, &layout.meter).ok()?;
        walk.shorten(&mut knowledge.tables, acts, is_flagged)
    }

    fn acts_to(&mut self, Flag { state, locals, swaps }: Flag) -> Result<Vec<Act>, Stop> {
        let origin = |state: u32| state.checked_sub(1).map(|index| self.origins[index as usize]);
        let path =
            Vec::from_iter(std::iter::successors(origin(state), |&(parent, _)| origin(parent)));
        let mut acts = Some(Vec::new());
        self.start(&mut acts)?;
        for &(parent, exit) in path.iter().rev() {
            if self.scratch.draft != self.learner.store.get(parent) {
                return Err(Stop::Irreducible);
            }
            self.go_to(exit.from, acts.get_or_insert_default())?;
            let act =
                self.moves.act(&mut self.learner, &mut self.bundles, (exit.from, exit.number))?;
            acts.get_or_insert_default().push(act);
            self.take(exit, &mut acts)?;
        }
        let (mut acts, mut locals) = (acts.unwrap_or_default(), locals);
        // Nothing can follow a move past the boundary.
        locals.sort_by_key(|&local| self.learner.knowledge.tables.is_beyond(local));
        locals.into_iter().try_for_each(|local| self.go_to(local, &mut acts))?;
        self.learner.rename(&mut acts, &swaps);
        Ok(acts)
    }

    /// Adds the moves from a node's entry in the draft to a local state of its silent set.
    fn go_to(&mut self, local: u32, acts: &mut Vec<Act>) -> Result<(), Stop> {
        self.explore(self.learner.knowledge.tables.local(local).seat.index)?;
        let target = self.region.index(local);
        let usable = |arc: &Arc| arc.step.is_free() || arc.step.ends_run && self.affords(arc);
        let path = self.region.path(0, target, usable).ok_or(Stop::Irreducible)?;
        self.spell(&path, acts)
    }

    /// Makes a round trip for each reversible move of a node that sends something new, and then goes
    /// to its new `entry`. Returns a bit for each node that gets a new message.
    pub(super) fn make_round_trips(
        &mut self,
        node: u32,
        entry: u32,
        acts: &mut Vec<Act>,
    ) -> Result<u64, Stop> {
        self.explore(node)?;
        let (mut receivers, entry) = (0, self.region.index(entry));
        let mut trips = Vec::new();
        let way = |closure: &Self, from, to| {
            closure.region.path(from, to, |arc| arc.step.is_free()).ok_or(Stop::Irreducible)
        };
        for arc in self.region.arcs.clone() {
            let reached =
                if self.region.is_reversible(&arc) { self.send(arc.step.sends)? } else { 0 };
            if reached != 0 {
                trips.extend([way(self, 0, arc.from)?, vec![arc], way(self, arc.to, 0)?].concat());
            }
            receivers |= reached;
        }
        trips.extend(way(self, 0, entry)?);
        self.spell(&trips, acts).map(|()| receivers)
    }

    fn spell(&mut self, arcs: &[Arc], acts: &mut Vec<Act>) -> Result<(), Stop> {
        for arc in arcs {
            let from = self.region.members[arc.from as usize];
            acts.push(self.moves.act(&mut self.learner, &mut self.bundles, (from, arc.number))?);
        }
        Ok(())
    }
}
