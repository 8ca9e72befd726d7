//! The packed system for beeping.
//!
//! A state is a list of groups of alike nodes. On a complete network nodes are counted: the control
//! sees no index and all hear the same, so only how many are in each state matters. Otherwise each
//! node is a group of its own, in the order of the seats.

use super::BeepTable;
use crate::meter::Meter;
use crate::network::{Budget, Census, faults, hears, hears_on};
use crate::protocol::conduct::Misconduct;
use crate::protocol::{BeepNode, Beeper, Claim, Fault, Graph, Mask, Medium, Observation, Role};
use crate::system::{BeepMove, Edge, Label, Space, Stop};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// A node's state, and how many nodes are in it.
type Group = (u32, u64);
type State = (Box<[Group]>, Budget);

/// Some nodes of one group that fare alike in a move.
#[derive(Clone, Copy)]
struct Share {
    group: usize,
    count: u64,
    beeped: bool,
    heard: bool,
    fault: Option<Fault>,
}

/// Shown a move and the budget that it leaves. It tells whether to go on.
type Visit<'a> = dyn FnMut(&mut PackedBeeps, &[Share], Budget) -> Result<bool, Stop> + 'a;

pub(crate) struct PackedBeeps {
    table: BeepTable,
    medium: Medium,
    graph: Option<Graph>,
    /// Whether some property asks more of a node than its role.
    tells_apart: bool,
    counted: bool,
    claims: Vec<Claim>,
    meter: Meter,
    states: IndexSet<State, FxBuildHasher>,
}

impl PackedBeeps {
    /// With `reduce`, the nodes of a complete network are counted, unless a property of
    /// the `claims` could tell them apart.
    pub fn new(
        beeper: Arc<dyn Beeper>,
        medium: Medium,
        reduce: bool,
        claims: &[Claim],
        meter: &Meter,
    ) -> Self {
        let tells_apart = claims.iter().any(|claim| claim.kind.tells_nodes_apart());
        Self {
            table: BeepTable::new(beeper),
            medium,
            graph: None,
            tells_apart,
            counted: reduce && medium == Medium::Complete && !tells_apart,
            claims: claims.to_vec(),
            meter: meter.clone(),
            states: IndexSet::default(),
        }
    }

    /// The same on a `graph`, if there is one. Its nodes cannot be counted.
    pub fn on(self, graph: Option<&Graph>) -> Self {
        Self { graph: graph.cloned(), counted: self.counted && graph.is_none(), ..self }
    }

    /// Makes state 0 from runs of alike nodes, in the order of their seats.
    pub fn start(mut self, runs: Vec<(BeepNode, u64)>, budget: Budget) -> Result<Self, Stop> {
        let mut groups = Vec::new();
        for (node, count) in runs {
            let node = self.table.intern(node);
            if self.counted {
                groups.push((node, count));
            } else {
                self.meter.has_room(count.saturating_mul(128))?;
                groups.extend((0..count).map(|_| (node, 1)));
            }
        }
        self.states.insert((self.canonical(groups), budget));
        Ok(self)
    }

    /// Whether a node has drawn its odds at random, of which this space follows one draw alone.
    pub fn drew(&self) -> bool {
        self.table.drew
    }

    /// Refuses a condition that tells apart states which compare equal.
    pub fn test_conditions(&self) -> Result<(), Misconduct> {
        self.table.test_conditions(self.medium)
    }

    /// The state of this space, which has no odds, that is `other`'s `state` without its odds.
    pub fn forgetting(&self, other: &Self, state: u32) -> Option<u32> {
        let (groups, budget) = &other.states[state as usize];
        let forget = |&(node, count): &Group| {
            Some((self.table.find(&other.table.get(node).without_odds())?, count))
        };
        let groups = groups.iter().map(forget).collect::<Option<_>>()?;
        self.states.get_index_of(&(self.canonical(groups), *budget)).map(|state| state as u32)
    }

    fn canonical(&self, mut groups: Vec<Group>) -> Box<[Group]> {
        if self.counted {
            groups.sort_unstable();
            groups.dedup_by(|later, earlier| {
                let alike = later.0 == earlier.0;
                earlier.1 += if alike { later.1 } else { 0 };
                alike
            });
        }
        groups.into()
    }

    /// The fewest and most beepers of a group that need trying. Where beepers and listeners that
    /// hear a beep end up alike, more than two make no difference, but for those who miss it.
    fn beepers(&mut self, (node, count): Group, budget: Budget) -> Result<(u64, u64), Misconduct> {
        let BeepNode { may_listen, may_beep, .. } = *self.table.get(node);
        let few = 2 + budget.left(Fault::MissedBeep);
        Ok(match (may_listen, may_beep) {
            (_, false) => (0, 0),
            (false, _) => (count, count),
            _ if count > few
                && self.table.step(node, true, true)? == self.table.step(node, false, true)? =>
            {
                (0, few)
            }
            _ => (0, count),
        })
    }

    /// Shows `visit` each move from a state until it returns false.
    fn each_move(&mut self, state: u32, visit: &mut Visit) -> Result<(), Stop> {
        let (groups, budget) = self.states[state as usize].clone();
        let live: Vec<_> = groups.iter().map(|group| self.table.get(group.0).is_live()).collect();
        let mut going = !live.contains(&true) || self.each_step(&groups, budget, &live, visit)?;
        for (group, &(node, _)) in groups.iter().enumerate() {
            let crash =
                Share { group, count: 1, beeped: false, heard: false, fault: Some(Fault::Crash) };
            if let Some(left) = budget.spend(Fault::Crash, 1)
                && going
                && (live[group] || self.tells_apart && !self.table.get(node).crashed)
            {
                going = visit(self, &[crash], left)?;
            }
        }
        Ok(())
    }

    /// The same for the steps alone. Tells whether to go on.
    fn each_step(
        &mut self,
        groups: &[Group],
        budget: Budget,
        live: &[bool],
        visit: &mut Visit,
    ) -> Result<bool, Stop> {
        let ranges = groups.iter().map(|&group| self.beepers(group, budget));
        let ranges: Vec<_> = ranges.collect::<Result<_, _>>().map_err(Stop::Breach)?;
        let mut beepers: Vec<_> = ranges.iter().map(|range| range.0).collect();
        let mut shares = Vec::new();
        loop {
            let total: u64 = beepers.iter().sum();
            shares.clear();
            for (group, &(_, count)) in groups.iter().enumerate() {
                for (beeped, count) in [(true, beepers[group]), (false, count - beepers[group])] {
                    let left_beeped = beepers[(group + groups.len() - 1) % groups.len()] > 0;
                    let heard = match &self.graph {
                        Some(graph) => hears_on(graph, group, |other| beepers[other] > 0),
                        None => hears(self.medium, beeped, left_beeped, total),
                    };
                    shares.extend((count > 0).then_some(Share {
                        group,
                        count,
                        beeped,
                        heard,
                        fault: None,
                    }));
                }
            }
            if !self.mishear(&mut shares, 0, budget, live, visit)? {
                return Ok(false);
            }
            let Some(group) = (0..groups.len()).find(|&group| beepers[group] < ranges[group].1)
            else {
                return Ok(true);
            };
            beepers[group] += 1;
            (0..group).for_each(|lower| beepers[lower] = ranges[lower].0);
        }
    }

    /// Visits a step, and then each way in which nodes of `shares[from..]` can mishear in it.
    fn mishear(
        &mut self,
        shares: &mut Vec<Share>,
        from: usize,
        budget: Budget,
        live: &[bool],
        visit: &mut Visit,
    ) -> Result<bool, Stop> {
        let mut going = visit(self, shares, budget)?;
        for at in from..shares.len() {
            let share = shares[at];
            let fault = faults::mishearing(share.heard);
            if let Some(left) = budget.spend(fault, 1)
                && going
                && share.count > 0
                && share.fault.is_none()
                && live[share.group]
            {
                shares[at].count -= 1;
                shares.push(Share { count: 1, heard: !share.heard, fault: Some(fault), ..share });
                going = self.mishear(shares, at, left, live, visit)?;
                shares.pop();
                shares[at] = share;
            }
        }
        Ok(going)
    }

    /// The state that a share's nodes move to from `node`.
    fn fate(&mut self, node: u32, share: Share) -> Result<u32, Stop> {
        match share.fault {
            Some(Fault::Crash) => Ok(self.table.intern(self.table.get(node).crash())),
            _ => self.table.step(node, share.beeped, share.heard).map_err(Stop::Breach),
        }
    }

    fn successor(&mut self, state: u32, shares: &[Share]) -> Result<Box<[Group]>, Stop> {
        let mut groups = self.states[state as usize].0.to_vec();
        for &share in shares.iter().filter(|share| share.count > 0) {
            let next = (self.fate(groups[share.group].0, share)?, share.count);
            if self.counted {
                groups[share.group].1 -= share.count;
                groups.push(next);
            } else {
                groups[share.group] = next;
            }
        }
        groups.retain(|group| group.1 > 0);
        Ok(self.canonical(groups))
    }

    /// Names the nodes that make a move, given each seat's state, which it brings up to date.
    fn assign(
        &mut self,
        state: u32,
        shares: &[Share],
        seats: &mut [u32],
    ) -> Result<BeepMove, Stop> {
        let groups = self.states[state as usize].0.clone();
        let mut members = vec![Vec::new(); groups.len()];
        for (seat, node) in seats.iter().enumerate().rev() {
            let group = groups.iter().position(|group| group.0 == *node).filter(|_| self.counted);
            members[group.unwrap_or(seat)].push(seat as u32);
        }
        let (mut beep, mut missed, mut phantom) = (Vec::new(), Vec::new(), Vec::new());
        for &share in shares {
            let members = &mut members[share.group];
            for seat in members.split_off(members.len() - share.count as usize) {
                seats[seat as usize] = self.fate(groups[share.group].0, share)?;
                beep.extend(share.beeped.then_some(seat));
                match share.fault {
                    Some(Fault::Crash) => return Ok(BeepMove::Crash { node: seat }),
                    Some(Fault::MissedBeep) => missed.push(seat),
                    Some(_) => phantom.push(seat),
                    None => {}
                }
            }
        }
        [&mut beep, &mut missed, &mut phantom].into_iter().for_each(|seats| seats.sort_unstable());
        Ok(BeepMove::Step { beep, missed, phantom })
    }
}

impl Space for PackedBeeps {
    type Move = BeepMove;

    fn size(&self) -> usize {
        self.states.len()
    }

    fn expand(&mut self, state: u32, edges: &mut Vec<Edge>) -> Result<bool, Stop> {
        let tosses =
            self.states[state as usize].0.iter().any(|group| self.table.get(group.0).tosses);
        let first = edges.len();
        self.each_move(state, &mut |this, shares, budget| {
            let next = (this.successor(state, shares)?, budget);
            let to = this.states.insert_full(next).0 as u32;
            let label = if shares.iter().any(|share| share.fault.is_some()) {
                Label::Fault
            } else {
                Label::of_step(
                    tosses,
                    shares.iter().map(|share| share.count * u64::from(share.beeped)).sum(),
                )
            };
            edges.push(Edge { to, opens: edges.len() == first, weight: label });
            this.meter.allows(this.states.len())?;
            Ok(true)
        })?;
        Ok(!self.states[state as usize].0.iter().any(|group| self.table.get(group.0).is_live()))
    }

    fn judge(&self, state: u32, at_end: bool, wanted: Mask) -> Observation {
        let (groups, mut census) = (&self.states[state as usize].0, Census::default());
        for &(node, count) in groups {
            let node = self.table.get(node);
            census.add(node.role, count, true, node.life());
            census.has_panicked |= node.panic.is_some();
        }
        census.observe(&self.claims, at_end, wanted, |property| {
            self.table.holds(property, self.medium, groups.iter().map(|group| group.0).collect())
        })
    }

    fn leader(&self, state: u32) -> Option<u32> {
        let nodes = self.states[state as usize].0.iter().map(|group| self.table.get(group.0));
        (0..)
            .zip(nodes)
            .find(|(_, node)| node.role == Role::Leader && !node.crashed)
            .map(|node| node.0)
    }

    fn route(&mut self, path: &[(u32, usize)]) -> Vec<BeepMove> {
        let start = self.states[0].0.iter();
        if start.clone().map(|group| group.1).sum::<u64>() > crate::system::MAX_TRACED_NODES {
            return Vec::new();
        }
        let mut seats: Vec<_> =
            start.flat_map(|&(node, count)| (0..count).map(move |_| node)).collect();
        let mut moves = Vec::new();
        for &(state, edge) in path {
            let mut edges = 0..edge;
            let walked = self.each_move(state, &mut |this, shares, _| {
                let passed = edges.next().is_some();
                if !passed {
                    moves.push(this.assign(state, shares, &mut seats)?);
                }
                Ok(passed)
            });
            walked.expect("the path has been walked before");
        }
        moves
    }
}
