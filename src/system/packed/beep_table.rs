//! Every state of a beeping node met so far, each known by a number.
//!
//! As for [messages](super::aliases), states that `Eq` calls equal are tested to behave alike.

use super::aliases::Classes;
use crate::protocol::conduct::{Breach, Doing, Misconduct, guard};
use crate::protocol::conduct::{Deed, Parting};
use crate::protocol::{BeepNode, Beeper, Medium, Reads, watch};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::cell::RefCell;
use std::fmt::Write;
use std::sync::Arc;

pub(crate) struct BeepTable {
    pub beeper: Arc<dyn Beeper>,
    nodes: IndexSet<BeepNode, FxBuildHasher>,
    /// For each node, where it goes for each of (beeped, heard).
    steps: Vec<[Option<u32>; 4]>,
    aliases: Classes<BeepNode>,
    /// The nodes that each condition has been shown.
    shown: RefCell<IndexSet<(usize, Vec<u32>), FxBuildHasher>>,
    /// Whether some step drew its odds at random, and so stands for one draw among many.
    pub drew: bool,
}

fn print(node: &BeepNode) -> String {
    match &node.odds {
        Some(odds) => format!("{:?} with the odds {odds:?}", node.control),
        None => format!("{:?}", node.control),
    }
}

impl BeepTable {
    pub fn new(beeper: Arc<dyn Beeper>) -> Self {
        let (nodes, steps, aliases, shown) = Default::default();
        Self { beeper, nodes, steps, aliases, shown, drew: false }
    }

    pub fn intern(&mut self, node: BeepNode) -> u32 {
        let (number, new) = self.nodes.insert_full(node);
        self.steps.extend(new.then_some([None; 4]));
        number as u32
    }

    pub fn find(&self, node: &BeepNode) -> Option<u32> {
        self.nodes.get_index_of(node).map(|number| number as u32)
    }

    pub fn get(&self, node: u32) -> &BeepNode {
        &self.nodes[node as usize]
    }

    /// Whether the user's own property holds of these nodes, by seat.
    pub fn holds(&self, property: usize, medium: Medium, nodes: Vec<u32>) -> (bool, Reads) {
        let world = medium.snapshot(&Vec::from_iter(nodes.iter().map(|&number| self.get(number))));
        self.shown.borrow_mut().insert((property, nodes));
        watch(&world, |world| self.beeper.holds(property, world))
    }

    /// Evaluates each condition again, with aliases in place of the nodes that it has been shown.
    pub fn test_conditions(&self, medium: Medium) -> Result<(), Misconduct> {
        for (property, numbers) in self.shown.borrow().iter().filter(|_| self.aliases.differ) {
            let holds = |nodes: &[&BeepNode]| self.beeper.holds(*property, &medium.snapshot(nodes));
            let kept = Vec::from_iter(numbers.iter().map(|&number| self.get(number)));
            let usual = holds(&kept);
            let tried = self.aliases.substitute(numbers, &kept, &|nodes| holds(nodes) != usual);
            tried.map_err(|(seat, breach)| Misconduct::new(Some(seat as u32), None, breach))?;
        }
        Ok(())
    }

    /// A node after a step, or how it misbehaves. One that has stopped stays as it is.
    pub fn step(&mut self, node: u32, beeped: bool, heard: bool) -> Result<u32, Misconduct> {
        let input = usize::from(beeped) * 2 + usize::from(heard);
        if let Some(known) = self.steps[node as usize][input] {
            return Ok(known);
        }
        let state = &self.nodes[node as usize];
        if !state.is_live() {
            return Ok(node);
        }
        let next = self.take(state, input)?;
        self.drew |= self.beeper.draws(state, beeped, heard);
        // An alias of a node, by its place, and a step that it must take as the node does.
        let mut untried = Vec::new();
        let next = match self.find(&next) {
            Some(known) => self.recur(known, next, &mut untried).map(|()| known)?,
            None => self.intern(next),
        };
        self.steps[node as usize][input] = Some(next);
        untried.extend((0..self.aliases.of(node).len()).map(|alias| (node, alias, input)));
        while let Some((node, alias, input)) = untried.pop() {
            let usual = self.steps[node as usize][input].expect("the node has taken the step");
            let other = self.take(&self.aliases.of(node)[alias].1, input)?;
            if other != *self.get(usual) {
                let deeds = [self.get(usual), &other].map(|next| vec![Deed::Becomes(print(next))]);
                let parting = Some(Parting { input: None, deeds });
                return Err(Misconduct::new(
                    None,
                    None,
                    self.aliases.conflated(node, alias, parting),
                ));
            }
            self.recur(usual, other, &mut untried)?;
        }
        Ok(next)
    }

    fn take(&self, state: &BeepNode, input: usize) -> Result<BeepNode, Misconduct> {
        let doing = || Some(Doing::Stepping(format!("{:?}", state.control)));
        let next = self.beeper.step(state, input >= 2, input % 2 == 1);
        next.map_err(|breach| Misconduct::new(None, doing(), breach))
    }

    /// Takes in a state that is equal to that of `node`, and lists the steps to try if it is kept.
    fn recur(
        &mut self,
        node: u32,
        equal: BeepNode,
        untried: &mut Vec<(u32, usize, usize)>,
    ) -> Result<(), Misconduct> {
        let (kept, alias) = (&self.nodes[node as usize], self.aliases.of(node).len());
        let outward = |node: &BeepNode| {
            let charges = || Ok([false, true].map(|beeped| self.beeper.charges(node, beeped)));
            (self.beeper.chance(node), node.is_live().then(|| guard(charges).ok()))
        };
        if outward(kept) != outward(&equal) {
            return Err(Misconduct::new(
                None,
                None,
                Breach::Conflated(print(kept), print(&equal), None),
            ));
        }
        self.aliases.add(node, kept, equal, |value, text| text.write_str(&print(value)));
        let taken = (0..4).filter(|&input| self.steps[node as usize][input].is_some());
        untried.extend(
            taken.filter(|_| alias < self.aliases.of(node).len()).map(|input| (node, alias, input)),
        );
        Ok(())
    }
}
