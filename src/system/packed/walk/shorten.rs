//! Leaves the needless moves out of a run on an unreliable network.

use super::super::tables::Tables;
use super::{Act, Moment, Walk};
use crate::network::TimedMove;
use rustc_hash::FxHashMap;

/// The most moves of one node that are left out together, beside a loop.
const MAX_STRETCH: usize = 4;

impl Walk {
    /// The moves of some of the `acts`, which still lead to a moment that `is_goal` accepts, if all
    /// the acts do.
    pub fn shorten(
        &mut self,
        tables: &mut Tables,
        mut acts: Vec<Act>,
        is_goal: impl Fn(&Self, &Tables, &Moment) -> bool,
    ) -> Option<Vec<TimedMove>> {
        loop {
            let length = acts.len();
            acts = self.without_loops(tables, acts)?;
            if acts.len() < length {
                continue;
            }
            for first in (0..length).rev() {
                let node = acts.get(first).map(|act| act.step.node());
                let own =
                    (first..acts.len()).filter(|&index| Some(acts[index].step.node()) == node);
                let mut rest = acts.clone();
                for (gone, index) in Vec::from_iter(own.take(MAX_STRETCH)).into_iter().enumerate() {
                    rest.remove(index - gone);
                    let end = self.follow(tables, rest.iter());
                    if end.is_some_and(|(moment, _)| is_goal(self, tables, &moment)) {
                        acts = rest;
                        break;
                    }
                }
            }
            if acts.len() == length {
                let (moment, moves) = self.follow(tables, acts.iter())?;
                return is_goal(self, tables, &moment).then_some(moves);
            }
        }
    }

    /// Leaves out each loop of a node in which it is not the first to send a message that arrives.
    fn without_loops(&mut self, tables: &mut Tables, acts: Vec<Act>) -> Option<Vec<Act>> {
        let (moves, mut moment) = (self.follow(tables, acts.iter())?.1, self.start());
        let (mut first_sent, mut is_needed) = (FxHashMap::default(), vec![false; acts.len()]);
        let mut changes = Vec::new();
        for (index, (act, timed)) in acts.iter().zip(moves).enumerate() {
            if let Some((link, _)) = act.step.arrival()
                && let Some(&sender) = first_sent.get(&(self.layout.place(link), act.messages[0]))
            {
                is_needed[sender] = true;
            }
            self.apply(tables, &mut moment, timed).ok()?;
            let node = act.step.node()? as usize;
            changes.push((node, self.before[node], moment.words[node]));
            for place in self.layout.n..self.layout.width() - 1 {
                let [was, is] = [&self.before, &moment.words].map(|words| words[place]);
                let sent = tables.queues.contents(is).take_while(|_| was != is);
                for message in
                    sent.filter(|&sent| tables.queues.contents(was).all(|old| old != sent))
                {
                    first_sent.insert((place, message), index);
                }
            }
        }
        // For each node, its moves since the last that is needed, each with the state that it left.
        let mut trails = vec![Vec::new(); self.layout.n];
        let mut is_kept = vec![true; acts.len()];
        for (index, (node, from, to)) in changes.into_iter().enumerate() {
            let trail = &mut trails[node];
            trail.push((index, from));
            if is_needed[index] {
                trail.clear();
            } else if let Some(start) = trail.iter().position(|&(_, left)| left == to) {
                trail.drain(start..).for_each(|(index, _)| is_kept[index] = false);
            }
        }
        Some(
            acts.into_iter()
                .zip(is_kept)
                .filter_map(|(act, is_kept)| is_kept.then_some(act))
                .collect(),
        )
    }
}
