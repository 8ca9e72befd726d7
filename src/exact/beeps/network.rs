//! The ways in which one step of a beeping network can turn out, and the steps without chance that
//! follow it.
//!
//! On a complete network nodes are counted by local state, unless a condition could read their
//! seats. On a ring or a graph they are listed.

use super::binomial::{self, Split, each_count, each_outcome, none_one_many};
use crate::compact::map_of;
use crate::exact::ends::safety;
use crate::exact::number::{Bias, Number};
use crate::exact::process::{FixedRewards, Mark, Reward};
use crate::exact::{ExactJob, Halt, Unfit};
use crate::meter::Meter;
use crate::network::{Census, End, faults, hears, hears_on};
use crate::protocol::conduct::{Doing, Misconduct};
use crate::protocol::{BeepNode, Beeper, Fault, Graph, Medium, Rules};
use crate::system::packed::BeepTable;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A run is stored after this many steps without a toss, so that a loop is seen to close.
const MAX_UNSTORED: u64 = 256;
/// Fractions are given up once the denominators of all the tosses together have this many bits.
const MAX_BITS: u64 = 1 << 13;

/// A local state, and how many nodes are in it.
pub(super) type Group = (u32, u64);

/// Nodes of one group that do and hear the same.
#[derive(Clone, Copy)]
struct Subgroup {
    node: u32,
    count: u64,
    beeped: bool,
    heard: bool,
}

/// Where a run comes to, and at what cost.
pub(super) struct Arrival<N> {
    /// They are empty if the run is cut off.
    pub groups: Vec<Group>,
    pub rewards: FixedRewards,
    /// By measure, the costs of the groups whose number of beepers is left open; or nothing.
    pub lumped: Vec<Reward<N>>,
}

type Visit<'a, 'b, N> = dyn FnMut(&mut Network<'a, N>, N, Arrival<N>) -> Result<(), Halt> + 'b;

pub(super) struct Network<'a, N> {
    pub table: BeepTable,
    rules: &'a Rules,
    medium: Medium,
    graph: Option<&'a Graph>,
    /// The numbers of the start states by seat, with how many in a row have each.
    start: Vec<(u32, u64)>,
    meter: &'a Meter,
    rates: BTreeMap<Fault, (Bias<N>, u64)>,
    /// Whether a condition could read seats.
    reads_seats: bool,
    /// Whether the number of beepers may be left open where it is only a cost.
    lumps: bool,
    /// For each node, what it is charged for silence and for a beep, by measure.
    pub charges: Vec<Option<[Vec<u64>; 2]>>,
    /// The steps of some run to the state that is being expanded.
    pub steps: u64,
    /// How many outcomes of chance have been followed. They count as states.
    pub outcomes: usize,
    bits: u64,
    /// How many roundings bound the error in the chance of an outcome of that state.
    pub roundings: f64,
}

fn bits_of(fraction: &dashu_ratio::RBig) -> u64 {
    fraction.denominator().to_f64().value().log2().ceil() as u64
}

impl<'a, N: Number> Network<'a, N> {
    pub fn new(
        job: &'a ExactJob,
        beeper: &Arc<dyn Beeper>,
        medium: Medium,
        lumps: bool,
        meter: &'a Meter,
    ) -> Self {
        let rates =
            map_of(job.rates.iter().map(|(&fault, rate)| (fault, (Bias::of(rate), bits_of(rate)))));
        let (rules, table) = (&job.rules, BeepTable::new(beeper.clone()));
        let reads_seats = rules.claims.iter().any(|claim| claim.kind.has_condition());
        let (charges, steps, outcomes, bits, roundings) = Default::default();
        Self {
            table,
            rules,
            medium,
            graph: job.scenario.graph(),
            start: job.scenario.start_runs(),
            meter,
            rates,
            reads_seats,
            lumps,
            charges,
            steps,
            outcomes,
            bits,
            roundings,
        }
    }

    pub fn start(&mut self, n: u64) -> Result<Arrival<N>, Halt> {
        let blame = |breach| Halt::Breach(0, Misconduct::new(None, Some(Doing::Starting), breach));
        let mut groups = Vec::new();
        for (number, count) in self.start.clone() {
            let node = self.table.beeper.start(number).map_err(blame)?;
            let node = self.table.intern(node);
            if self.is_counted() {
                groups.push((node, count));
            } else {
                self.meter.has_room(16 * n)?;
                groups.extend((0..count).map(|_| (node, 1)));
            }
        }
        self.join_alike(&mut groups);
        let mut arrival = Arrival { groups, ..self.nowhere() };
        self.judge(&mut arrival);
        Ok(arrival)
    }

    fn is_counted(&self) -> bool {
        self.medium == Medium::Complete && !self.reads_seats && self.graph.is_none()
    }

    fn join_alike(&self, groups: &mut Vec<Group>) {
        if self.is_counted() {
            groups.sort_unstable();
            groups.dedup_by(|later, earlier| {
                earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
                later.0 == earlier.0
            });
        }
    }

    fn nowhere(&self) -> Arrival<N> {
        let rewards = FixedRewards {
            amounts: vec![0; 2 + self.rules.costs.len()],
            ..FixedRewards::default()
        };
        Arrival { groups: Vec::new(), rewards, lumped: Vec::new() }
    }

    fn nodes<'b>(&'b self, groups: &'b [Group]) -> impl Iterator<Item = &'b BeepNode> {
        groups.iter().map(|group| self.table.get(group.0))
    }

    /// How a run ends with these groups, if it does.
    pub fn ending(&self, groups: &[Group]) -> Option<Mark> {
        let goal = self.rules.goal().filter(|_| !groups.is_empty());
        let nodes = || groups.iter().map(|group| group.0).collect();
        if goal.is_some_and(|goal| self.table.holds(goal, self.medium, nodes()).0) {
            return Some(Mark::Done);
        }
        let end = || End::of(goal.is_none(), self.nodes(groups).any(|node| !node.crashed));
        (!self.nodes(groups).any(BeepNode::is_live)).then(|| match end() {
            _ if groups.is_empty() => Mark::Cut,
            End::Finished => Mark::Done,
            End::Stalled => Mark::Stalled,
        })
    }

    /// Puts a ring in the least of its rotations, which nodes without an index cannot tell apart.
    pub fn normalise(&self, groups: &mut [Group]) {
        if self.medium == Medium::Ring && !self.reads_seats && groups.len() <= 64 {
            let turned = |turn| groups[turn..].iter().chain(&groups[..turn]);
            let least = (0..groups.len()).min_by(|&a, &b| turned(a).cmp(turned(b)));
            groups.rotate_left(least.unwrap_or(0));
        }
    }

    fn judge(&self, Arrival { groups, rewards, .. }: &mut Arrival<N>) {
        let (mut census, mut at_end) = (Census::default(), true);
        for (node, group) in self.nodes(groups).zip(groups.iter()) {
            census.add(node.role, group.1, true, node.life());
            at_end &= !node.is_live();
        }
        if at_end || census.leaders > 1 || self.reads_seats {
            let nodes = || groups.iter().map(|group| group.0).collect();
            let (claims, holds) = (&self.rules.claims, |condition| {
                self.table.holds(condition, self.medium, nodes()).0
            });
            rewards.events.broken |= census.judge(claims, at_end, safety(claims), holds);
        }
    }

    /// Counts the outcomes of tosses that have so many `bits` in their denominators.
    fn spend(&mut self, splits: &[Split<N>], bits: u64) -> Result<(), Halt> {
        self.bits = self.bits.saturating_add(bits);
        (!N::EXACT || self.bits <= MAX_BITS).then_some(()).ok_or(Halt::Inexact)?;
        let outcomes =
            splits.iter().fold(1, |product: usize, split| product.saturating_mul(split.1.len()));
        Ok(self.meter.allows(self.outcomes.saturating_add(outcomes))?)
    }

    /// Counts the roundings in some splits. Each of the three stages of a step has as many at most.
    fn round(&mut self, splits: Vec<Split<N>>) -> Vec<Split<N>> {
        let each = splits.iter().map(|split| binomial::roundings(&split.1));
        self.roundings = self.roundings.max(3.0 * each.sum::<f64>());
        splits
    }

    /// The ways in which a fault with a rate can strike groups of some sizes.
    fn strikes(
        &mut self,
        targets: impl Iterator<Item = (usize, Fault, u64)>,
    ) -> Result<Vec<Split<N>>, Halt> {
        let mut splits = Vec::new();
        for (place, fault, count) in targets {
            if let Some((bias, bits)) = self.rates.get(&fault).cloned() {
                self.spend(&splits, count.saturating_mul(bits))?;
                splits.push((place, each_count(count, &bias, self.meter)?));
            }
        }
        self.spend(&splits, 0).map(|()| self.round(splits))
    }

    /// Shows `visit` each outcome of the next step. Crashes come first, then tosses, then mishearing.
    pub fn each_step(
        &mut self,
        groups: &[Group],
        visit: &mut Visit<'a, '_, N>,
    ) -> Result<(), Halt> {
        let live = groups.iter().enumerate().filter(|group| self.table.get(group.1.0).is_live());
        let targets = Vec::from_iter(live.map(|(place, group)| (place, Fault::Crash, group.1)));
        let crashes = self.strikes(targets.into_iter())?;
        each_outcome(
            &crashes,
            (&mut vec![0; groups.len()], &mut Vec::new()),
            N::ONE,
            &mut |chance, hits| {
                let Some((hits, _)) = hits else { return visit(self, chance, self.nowhere()) };
                let mut left = self.nowhere();
                for (&(node, count), &crashed) in groups.iter().zip(hits) {
                    left.groups.extend((crashed < count).then_some((node, count - crashed)));
                    left.groups.extend(
                        (crashed > 0)
                            .then(|| (self.table.intern(self.table.get(node).crash()), crashed)),
                    );
                }
                if !crashes.is_empty() {
                    self.judge(&mut left);
                }
                // A step that the last live node crashes before is not taken.
                if self.ending(&left.groups).is_some() {
                    visit(self, chance, left)
                } else {
                    self.each_toss(&left, chance, visit)
                }
            },
        )
    }

    fn each_toss(
        &mut self,
        from: &Arrival<N>,
        chance: N,
        visit: &mut Visit<'a, '_, N>,
    ) -> Result<(), Halt> {
        let (groups, tosses) = (&from.groups, self.tosses(&from.groups)?);
        each_outcome(
            &tosses,
            (&mut self.certain_beepers(groups), &mut Vec::new()),
            chance,
            &mut |chance, hits| {
                let Some((beepers, open)) = hits else {
                    return visit(self, chance, self.nowhere());
                };
                let mut acted = Arrival {
                    rewards: from.rewards.clone(),
                    groups: Vec::new(),
                    lumped: Vec::new(),
                };
                self.charge(groups, beepers, open, &mut acted)?;
                let mut subgroups = Vec::with_capacity(groups.len() + 1);
                self.listen(groups, beepers, &mut subgroups);
                if self.rates.is_empty() {
                    self.outcomes += 1;
                    return self
                        .follow(subgroups, acted)
                        .and_then(|arrival| visit(self, chance, arrival));
                }
                self.each_hearing(&subgroups, &acted, chance, visit)
            },
        )
    }

    fn each_hearing(
        &mut self,
        subgroups: &[Subgroup],
        acted: &Arrival<N>,
        chance: N,
        visit: &mut Visit<'a, '_, N>,
    ) -> Result<(), Halt> {
        let mut targets = Vec::new();
        for (place, &subgroup) in subgroups.iter().enumerate() {
            let fault = faults::mishearing(subgroup.heard);
            if self.rates.contains_key(&fault)
                && self.step(subgroup, 0)?
                    != self.step(Subgroup { heard: !subgroup.heard, ..subgroup }, 0)?
            {
                targets.push((place, fault, subgroup.count));
            }
        }
        let errors = self.strikes(targets.into_iter())?;
        each_outcome(
            &errors,
            (&mut vec![0; subgroups.len()], &mut Vec::new()),
            chance,
            &mut |chance, hits| {
                let Some((wrong, _)) = hits else { return visit(self, chance, self.nowhere()) };
                let parts = subgroups.iter().zip(wrong).flat_map(|(&subgroup, &wrong)| {
                    [
                        Subgroup { count: subgroup.count - wrong, ..subgroup },
                        Subgroup { count: wrong, heard: !subgroup.heard, ..subgroup },
                    ]
                });
                let acted = Arrival {
                    groups: Vec::new(),
                    rewards: acted.rewards.clone(),
                    lumped: acted.lumped.clone(),
                };
                self.outcomes += 1;
                let arrival = self.follow(parts.filter(|part| part.count > 0).collect(), acted)?;
                visit(self, chance, arrival)
            },
        )
    }

    fn is_free(&self, node: u32) -> bool {
        let node = self.table.get(node);
        node.may_listen && node.may_beep
    }

    /// For each group, how many of its nodes are sure to beep.
    fn certain_beepers(&self, groups: &[Group]) -> Vec<u64> {
        groups
            .iter()
            .map(|&(node, count)| count * u64::from(!self.table.get(node).may_listen))
            .collect()
    }

    fn tosses(&mut self, groups: &[Group]) -> Result<Vec<Split<N>>, Halt> {
        let mut tosses = Vec::new();
        for (place, &(node, count)) in groups.iter().enumerate() {
            if !self.is_free(node) {
                continue;
            }
            let chance = self.table.beeper.chance(self.table.get(node)).expect("the node tosses");
            let bias = N::bias(chance).ok_or(Halt::Inexact)?;
            let bits = bias
                .hit
                .clone()
                .fraction()
                .filter(|_| N::EXACT)
                .map_or(0, |fraction| bits_of(&fraction));
            self.spend(&tosses, count.saturating_mul(bits))?;
            // Among many beepers there is a beep for everyone to hear. Their number is then only a
            // cost, if those who beeped and those who did not are seen to reach one state.
            let mut is_alike = self.lumps && count > 2;
            for heard in [true]
                .into_iter()
                .chain(self.rates.contains_key(&faults::mishearing(true)).then_some(false))
            {
                let [beeper, listener] =
                    [true, false].map(|beeped| Subgroup { node, count, beeped, heard });
                is_alike = is_alike && self.step(beeper, 0)? == self.step(listener, 0)?;
            }
            tosses.push((
                place,
                if is_alike {
                    none_one_many(count, &bias)
                } else {
                    each_count(count, &bias, self.meter)?
                },
            ));
        }
        self.spend(&tosses, 0).map(|()| self.round(tosses))
    }

    /// Lists what each group's beepers and listeners hear.
    fn listen(&self, groups: &[Group], beepers: &[u64], subgroups: &mut Vec<Subgroup>) {
        let (total, mut on_left) = (beepers.iter().sum(), beepers[beepers.len() - 1]);
        for (seat, (&(node, count), &beeping)) in groups.iter().zip(beepers).enumerate() {
            let on_graph =
                self.graph.map(|graph| hears_on(graph, seat, |other| beepers[other] > 0));
            for (beeped, count) in [(true, beeping), (false, count - beeping)] {
                let heard = on_graph.unwrap_or(hears(self.medium, beeped, on_left > 0, total));
                subgroups.extend((count > 0).then_some(Subgroup { node, count, beeped, heard }));
            }
            on_left = beeping;
        }
    }

    /// The next state of some nodes, `time` steps after the state that is being expanded.
    fn step(
        &mut self,
        Subgroup { node, beeped, heard, .. }: Subgroup,
        time: u64,
    ) -> Result<u32, Halt> {
        let next = self
            .table
            .step(node, beeped, heard)
            .map_err(|breach| Halt::Breach(self.steps + time + 1, breach))?;
        if self.table.drew { Err(Halt::Unfit(Unfit::RandomOdds)) } else { Ok(next) }
    }

    /// Ends a step, and then takes those in which chance has no say.
    fn follow(
        &mut self,
        mut subgroups: Vec<Subgroup>,
        mut run: Arrival<N>,
    ) -> Result<Arrival<N>, Halt> {
        for time in 0.. {
            self.meter.allows(0)?;
            run.groups.clear();
            for part in subgroups.drain(..) {
                run.groups.push((self.step(part, time)?, part.count));
            }
            self.join_alike(&mut run.groups);
            self.judge(&mut run);
            let has_chance =
                !self.rates.is_empty() || run.groups.iter().any(|group| self.is_free(group.0));
            if has_chance || time + 1 == MAX_UNSTORED || self.ending(&run.groups).is_some() {
                break;
            }
            let groups = std::mem::take(&mut run.groups);
            let beepers = self.certain_beepers(&groups);
            self.charge(&groups, &beepers, &[], &mut run)?;
            self.listen(&groups, &beepers, &mut subgroups);
            run.groups = groups;
        }
        Ok(run)
    }
}
