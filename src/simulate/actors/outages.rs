//! Faults that strike at a time, by a rate or by a script, and their ends.

use super::clock::MAX_TIME;
use super::links::Severed;
use super::network::Network;
use crate::network::Life;
use crate::network::faults::Effect;
use crate::protocol::{Fault, Service};
use crate::simulate::rng::Rng;
use crate::simulate::{Event, Incident, Scripted, Target};
use crate::system::Action;
use std::collections::{BTreeMap, BTreeSet};

/// In the order in which they happen within a pip.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Change {
    Recover(u32),
    Heal,
    /// The script's event of this number.
    Scripted(usize),
    /// A fault strikes a node by its rate. A partition names node 0.
    Strike(Fault, u32),
}

/// A node that is to fail or to come up, and when a rate's fault ends.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub node: u32,
    pub life: Life,
    pub until: Option<u64>,
}

pub(super) struct Outages {
    /// Apart from the nodes' own, so that faults come at the same times whatever the nodes do.
    rng: Rng,
    agenda: BTreeSet<(u64, Change)>,
    /// The nodes that are down or paused, each with the time at which a rate's fault ends.
    failed: BTreeMap<u32, Option<u64>>,
    pub severed: Severed,
    /// Whether another leader may serve than did when that was last looked at.
    pub is_stale: bool,
}

impl Outages {
    pub fn new(rng: Rng) -> Self {
        let (agenda, failed, severed) = Default::default();
        Self { rng, agenda, failed, severed, is_stale: true }
    }

    /// The time of the next change.
    #[inline]
    pub fn next(&self) -> u64 {
        self.agenda.first().map_or(u64::MAX, |entry| entry.0)
    }

    /// Whether a node is down or paused, or the nodes are partitioned. No run ends meanwhile.
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.failed.is_empty() || !self.severed.groups.is_empty()
    }

    /// Keeps the list of the nodes that are to recover.
    pub fn record(&mut self, Transition { node, life, until }: Transition) {
        if let Some(Some(time)) = self.failed.remove(&node) {
            self.agenda.remove(&(time, Change::Recover(node)));
        }
        if matches!(life, Life::Down | Life::Paused) {
            self.failed.insert(node, until);
            self.agenda.extend(until.map(|time| (time, Change::Recover(node))));
        }
    }
}

fn transitions(nodes: Vec<u32>, life: Life) -> Vec<Transition> {
    nodes.into_iter().map(|node| Transition { node, life, until: None }).collect()
}

impl Network<'_> {
    pub(super) fn plan_outages(&mut self) {
        let (job, n, ticks) = (self.job, self.wiring.n, self.job.delay().ticks());
        let script = job.script.iter().enumerate();
        self.outages
            .agenda
            .extend(script.map(|(at, event)| (event.0 * ticks, Change::Scripted(at))));
        for &fault in job.outages.keys() {
            let struck = if fault.effect() == Effect::Split { u32::from(n > 1) } else { n };
            (0..struck).for_each(|node| self.plan_strike(fault, node, 0));
        }
    }

    /// Draws the first pip `after` a time in which a fault strikes.
    fn plan_strike(&mut self, fault: Fault, node: u32, after: u64) {
        let pips = self.outages.rng.failures(self.job.rate(fault)).saturating_add(1);
        let time = pips.saturating_mul(self.job.delay().ticks()).saturating_add(after);
        if time <= MAX_TIME {
            self.outages.agenda.insert((time, Change::Strike(fault, node)));
        }
    }

    /// Makes the next change of this pip, if there is one, and tells what it does to nodes.
    pub(super) fn next_change(&mut self) -> Option<Vec<Transition>> {
        let is_due = self.outages.next() <= self.now;
        let (_, change) = is_due.then(|| self.outages.agenda.pop_first())??;
        self.steps += 1;
        self.outages.is_stale = true;
        Some(match change {
            Change::Recover(node) => transitions(vec![node], Life::Up),
            Change::Heal => {
                self.heal();
                Vec::new()
            }
            Change::Scripted(at) => self.enact(at),
            Change::Strike(fault, node) => Vec::from_iter(self.strike(fault, node)),
        })
    }

    /// Whether a paused node may take another step before the run is over.
    pub(super) fn may_resume(&self, node: u32) -> bool {
        let until = self.outages.failed.get(&node).copied().flatten();
        let may_wake_it = |&Scripted(pip, incident): &Scripted| {
            let Incident::Recover(_, who) = incident else { return false };
            let names_another = matches!(who, Target::Seat(seat) if seat != node);
            pip * self.job.delay().ticks() > self.now && !names_another
        };
        until.is_some_and(|time| time <= self.horizon()) || self.job.script.iter().any(may_wake_it)
    }

    pub(super) fn can_fail(&self, node: u32, into: Life) -> bool {
        self.life(node).can_become(into) && self.service(node) != Some(Service::Reliable)
    }

    fn strike(&mut self, fault: Fault, node: u32) -> Option<Transition> {
        let end = self.now + self.job.outages[&fault] * self.job.delay().ticks();
        let transition = match fault.effect() {
            Effect::Outage(life) if self.can_fail(node, life) => {
                Some(Transition { node, life, until: Some(end) })
            }
            Effect::Outage(life) => {
                let may_yet = !self.life(node).is_final() && !self.life(node).can_become(life);
                if may_yet {
                    self.plan_strike(fault, node, self.now);
                }
                return None;
            }
            _ => {
                self.split();
                self.outages.agenda.insert((end, Change::Heal));
                None
            }
        };
        self.plan_strike(fault, node, end);
        transition
    }

    /// Parts the nodes in two groups, each way of doing so being equally likely.
    fn split(&mut self) {
        let Outages { rng, severed: Severed { groups, .. }, .. } = &mut self.outages;
        while !groups.contains(&true) {
            *groups = (0..self.wiring.n).map(|seat| seat > 0 && rng.below(2) == 1).collect();
        }
        let group: Vec<_> = (0..self.wiring.n).filter(|&seat| groups[seat as usize]).collect();
        self.note(true, &|| Event::Happens(Action::Partition { group: group.clone() }));
    }

    fn heal(&mut self) {
        if !std::mem::take(&mut self.outages.severed.groups).is_empty() {
            self.note(true, &|| Event::Happens(Action::Heal));
        }
    }

    /// The nodes that a `target` stands for now, of those that `suit` an event.
    fn pick(&mut self, target: Target, suits: &dyn Fn(&Self, u32) -> bool) -> Vec<u32> {
        self.pick_among(&mut (0..self.wiring.n), target, suits)
    }

    /// The same, where no node suits but the `candidates`.
    fn pick_among(
        &mut self,
        candidates: &mut dyn Iterator<Item = u32>,
        target: Target,
        suits: &dyn Fn(&Self, u32) -> bool,
    ) -> Vec<u32> {
        let mut nodes: Vec<_> = match target {
            Target::Seat(seat) => vec![seat],
            Target::Leader => self.serving().into_iter().collect(),
            Target::Random | Target::All => candidates.collect(),
        };
        nodes.retain(|&node| suits(self, node));
        if target == Target::Random && !nodes.is_empty() {
            return vec![nodes[self.outages.rng.below(nodes.len() as u64) as usize]];
        }
        nodes
    }

    /// Makes a scripted event happen, or counts it as skipped.
    fn enact(&mut self, at: usize) -> Vec<Transition> {
        let (event, mut changed) = (self.job.script[at], Vec::new());
        let is_live = |it: &Self, node| !it.life(node).is_final();
        let happened = match event.1 {
            Incident::Fail(life, who) => {
                changed = transitions(self.pick(who, &|it, node| it.can_fail(node, life)), life);
                !changed.is_empty()
            }
            Incident::Recover(life, who) => {
                changed = transitions(self.pick(who, &|it, node| it.life(node) == life), Life::Up);
                !changed.is_empty()
            }
            Incident::Isolate(who) | Incident::Cut(who @ Target::All, Target::All) => {
                let is_linked = |it: &Self, node| !it.outages.severed.isolated.contains(&node);
                let nodes = self.pick(who, &|it, node| is_live(it, node) && is_linked(it, node));
                nodes.iter().for_each(|&node| self.note(true, &|| Event::Isolated(node)));
                self.outages.severed.isolated.extend(&nodes);
                !nodes.is_empty()
            }
            Incident::Cut(a, b) => {
                // The end that leaves no choice is picked first.
                let (a, b) =
                    if matches!(a, Target::Random | Target::All) { (b, a) } else { (a, b) };
                let before = self.outages.severed.cuts.len();
                for a in self.pick(a, &is_live) {
                    let linked = BTreeSet::from_iter(self.neighbours(a));
                    let is_whole = |it: &Self, b: u32| {
                        linked.contains(&b)
                            && !it.outages.severed.cuts.contains(&(a.min(b), a.max(b)))
                    };
                    let suits = |it: &Self, b| is_live(it, b) && is_whole(it, b);
                    for b in self.pick_among(&mut linked.iter().copied(), b, &suits) {
                        self.outages.severed.cuts.insert((a.min(b), a.max(b)));
                        self.note(true, &|| Event::Cut(a, b));
                    }
                }
                self.outages.severed.cuts.len() > before
            }
            Incident::Heal => {
                self.outages.severed = Severed::default();
                self.note(true, &|| Event::Happens(Action::Heal));
                true
            }
        };
        if !happened {
            self.leadership.iter_mut().for_each(|it| it.skipped += 1);
            self.note(true, &|| Event::Skipped(event));
        }
        changed
    }
}
