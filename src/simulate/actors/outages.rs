//! When faults strike nodes and links, by a rate or by a count, and what they strike.

use super::agenda::{Broken, Change};
use super::cluster::Cluster;
use crate::network::faults::Effect;
use crate::network::{Aimed, Life, Outage, Victim};
use crate::protocol::{Aim, Fault, Role, Service};
use crate::simulate::script::{Incident, Scripted, Target};

/// One disturbance of a run. `until` is when it ends, if it must.
pub(super) enum Disturbance {
    /// A node fails, or with [`Life::Up`] takes steps again.
    Node {
        node: u32,
        life: Life,
        until: Option<u64>,
    },
    /// A partition, with each node's group.
    Split {
        groups: Vec<bool>,
        until: u64,
    },
    Sever {
        outage: Outage,
        until: Option<u64>,
    },
    /// A fault on links ends.
    Mend(Broken),
    /// A node is given the input with this place among those that it lists.
    Input {
        node: u32,
        index: usize,
    },
}

/// The inputs that a node can be given now, as `Debug` prints them.
pub(super) type Offers<'a> = &'a dyn Fn(u32) -> Vec<String>;

impl Cluster<'_> {
    pub(super) fn plan_outages(&mut self) {
        let (job, n) = (self.job, self.wiring.n);
        for (number, Scripted(pip, _)) in job.script.iter().enumerate() {
            self.agenda.plan(pip * self.ticks, Change::Scripted(number));
        }
        for &fault in job.outages.keys() {
            let nodes = match fault.aim {
                Aim::Seat(seat) => seat..seat + 1,
                _ if fault.kind.effect() == Effect::Split => 0..u32::from(n > 1),
                _ => 0..n,
            };
            nodes.for_each(|node| self.plan_by_rate(fault, node, 0));
        }
        for (&fault, &count) in &job.counts {
            (0..count).for_each(|number| self.plan_by_count(fault, number));
        }
    }

    /// Draws the pip at which a node starts, if nodes do not all start at once.
    pub(super) fn plan_start(&mut self, node: u32, (first, last): (u64, u64)) {
        let pip = self.agenda.rng.between(first, last);
        self.agenda.open(Broken::Node(node), Some(pip * self.ticks));
    }

    /// Draws the first pip `after` a time in which a fault strikes.
    fn plan_by_rate(&mut self, fault: Aimed, node: u32, after: u64) {
        let pips = self.agenda.rng.failures(self.job.rate(fault)).saturating_add(1);
        let time = pips.saturating_mul(self.ticks).saturating_add(after);
        self.agenda.plan(time, Change::ByRate(fault, node));
    }

    /// A fault that is given by count strikes within this many pips of the start, and lasts no longer
    /// than that. So the second half of the run is quiet, and tests whether the nodes recover.
    fn quarter_of_run(&self) -> u64 {
        self.job.duration.unwrap_or(0).div_ceil(4)
    }

    /// Draws a later pip for such a fault, or counts it as skipped if none is left.
    fn plan_by_count(&mut self, fault: Aimed, number: u64) {
        let (first, last) = (self.now / self.ticks + 1, self.quarter_of_run());
        if first <= last {
            let pip = self.agenda.rng.between(first, last);
            self.agenda.plan(pip * self.ticks, Change::ByCount(fault, number));
        } else {
            self.leadership.iter_mut().for_each(|run| run.note_event(&fault, false));
        }
    }

    /// Takes the next change of this pip, if there is one, and tells what it does.
    pub(super) fn next_change(&mut self, offers: Offers) -> Option<Vec<Disturbance>> {
        let change = self.agenda.take(self.now)?;
        self.steps += 1;
        Some(match change {
            Change::End(Broken::Node(node)) => {
                vec![Disturbance::Node { node, life: Life::Up, until: None }]
            }
            Change::End(links) => vec![Disturbance::Mend(links)],
            Change::Scripted(number) => self.enact(number, offers),
            Change::ByRate(fault, node) => Vec::from_iter(self.strike_by_rate(fault, node)),
            Change::ByCount(fault, number) => Vec::from_iter(self.strike_by_count(fault, number)),
        })
    }

    /// Whether a paused node may take another step before the run is over.
    pub(super) fn may_resume(&self, node: u32) -> bool {
        let may_wake_it = |Scripted(pip, incident): &Scripted| {
            let &(Incident::Recover(_, who) | Incident::Fail(Life::Wiped, who)) = incident else {
                return false;
            };
            let names_another = matches!(who, Target::Seat(seat) if seat != node);
            pip * self.ticks > self.now && !names_another
        };
        let may_restart_it = |fault: &Aimed| matches!(fault.kind, Fault::Restart | Fault::Wipe);
        self.agenda.end_of(Broken::Node(node)).is_some_and(|time| time <= self.horizon())
            || self.job.script.iter().any(may_wake_it)
            || self.job.outages.keys().chain(self.job.counts.keys()).any(may_restart_it)
    }

    pub(super) fn can_fail(&self, node: u32, into: Life) -> bool {
        self.life(node).can_become(into) && self.service(node) != Some(Service::Reliable)
    }

    /// A node as an aimed fault sees it.
    pub(super) fn victim(&self, seat: u32) -> Victim {
        let role = if self.leaders.contains_key(&seat) { Role::Leader } else { Role::Undecided };
        Victim { seat, role, life: self.life(seat), service: self.service(seat) }
    }

    fn strike_by_rate(&mut self, fault: Aimed, node: u32) -> Option<Disturbance> {
        let until = self.now + self.job.outages[&fault] * self.ticks;
        let struck = self.can_strike(fault, node).then(|| self.strike(fault, node, until));
        let is_immune = !fault.kind.strikes_links()
            && (self.life(node).is_final() || self.service(node) == Some(Service::Reliable));
        if !is_immune {
            self.plan_by_rate(fault, node, if struck.is_some() { until } else { self.now });
        }
        struck
    }

    fn strike_by_count(&mut self, fault: Aimed, number: u64) -> Option<Disturbance> {
        let Some(&node) =
            self.pick(Target::Random, &|cluster, node| cluster.can_strike(fault, node)).first()
        else {
            self.plan_by_count(fault, number);
            return None;
        };
        self.leadership.iter_mut().for_each(|run| run.note_event(&fault, true));
        let longest = self.quarter_of_run();
        let until = self.now + self.agenda.rng.between(1, longest) * self.ticks;
        Some(self.strike(fault, node, until))
    }

    fn can_strike(&self, fault: Aimed, node: u32) -> bool {
        self.victim(node).is_hit_by(fault.aim)
            && match fault.kind.effect() {
                Effect::Outage(life) => self.can_fail(node, life),
                Effect::Split => self.wiring.n > 1 && !self.agenda.has(Broken::Partition),
                _ if self.life(node).is_final() => false,
                Effect::Isolate => !self.agenda.has(Broken::Links(Outage::Isolation(node))),
                _ => !self.possible_cuts(node).is_empty(),
            }
    }

    /// What a fault that [can strike](Self::can_strike) a node does.
    fn strike(&mut self, fault: Aimed, node: u32, until: u64) -> Disturbance {
        match fault.kind.effect() {
            Effect::Outage(life) => Disturbance::Node { node, life, until: Some(until) },
            Effect::Split => Disturbance::Split { groups: self.draw_groups(), until },
            Effect::Isolate => {
                Disturbance::Sever { outage: Outage::Isolation(node), until: Some(until) }
            }
            _ => {
                let cuts = self.possible_cuts(node);
                let outage = cuts[self.agenda.rng.below(cuts.len() as u64) as usize];
                Disturbance::Sever { outage, until: Some(until) }
            }
        }
    }

    /// Each way in which one link of a node can fail: outward, inward, or in both directions.
    fn possible_cuts(&self, node: u32) -> Vec<Outage> {
        let ways = |other| [(node, other, true), (other, node, true), (node, other, false)];
        let ways = self.neighbours(node).into_iter().flat_map(ways);
        ways.filter_map(|(from, to, is_one_way)| self.cut(from, to, is_one_way)).collect()
    }

    /// Parts the nodes in two groups, each way of doing so being equally likely.
    fn draw_groups(&mut self) -> Vec<bool> {
        let mut groups = Vec::new();
        while !groups.contains(&true) {
            groups =
                (0..self.wiring.n).map(|seat| seat > 0 && self.agenda.rng.below(2) == 1).collect();
        }
        groups
    }
}
