//! What the events of a script do, and to whom.

use super::agenda::Broken;
use super::cluster::Cluster;
use super::outages::{Disturbance, Offers};
use crate::network::{Life, Outage};
use crate::protocol::Aim;
use crate::simulate::log::Event;
use crate::simulate::script::{Incident, Target, names_input, variant};
use indexmap::IndexSet;
use std::collections::BTreeSet;

/// Whether an event can happen to a node.
type Suits<'a> = &'a dyn Fn(&Cluster, u32) -> bool;

fn is_live(cluster: &Cluster, node: u32) -> bool {
    !cluster.life(node).is_final()
}

fn each_becomes(nodes: &[u32], life: Life) -> Vec<Disturbance> {
    nodes.iter().map(|&node| Disturbance::Node { node, life, until: None }).collect()
}

impl Cluster<'_> {
    /// The nodes that a `target` stands for now, of those that an event `suits`.
    pub(super) fn pick(&mut self, target: Target, suits: Suits) -> Vec<u32> {
        self.pick_among(&mut (0..self.wiring.n), target, suits)
    }

    /// The same, where no node suits but the `candidates`.
    fn pick_among(
        &mut self,
        candidates: &mut dyn Iterator<Item = u32>,
        target: Target,
        suits: Suits,
    ) -> Vec<u32> {
        let mut nodes: Vec<_> = match target {
            Target::Seat(seat) => vec![seat],
            Target::Leader => self.serving().into_iter().collect(),
            Target::Follower => {
                candidates.filter(|&node| self.victim(node).is_hit_by(Aim::Follower)).collect()
            }
            Target::Random | Target::All => candidates.collect(),
        };
        nodes.retain(|&node| suits(self, node));
        if matches!(target, Target::Random | Target::Follower) && !nodes.is_empty() {
            return vec![nodes[self.agenda.rng.below(nodes.len() as u64) as usize]];
        }
        nodes
    }

    /// What the script's event of this number does. One that finds no node is counted as skipped.
    pub(super) fn enact(&mut self, number: usize, offers: Offers) -> Vec<Disturbance> {
        let job = self.job;
        let event = &job.script[number];
        let lasting = |outage| Disturbance::Sever { outage, until: None };
        let disturbances = match event.1 {
            Incident::Fail(Life::Wiped, who) => self.wipe(who),
            Incident::Fail(life, who) => {
                each_becomes(&self.pick(who, &|cluster, node| cluster.can_fail(node, life)), life)
            }
            Incident::Recover(life, who) => {
                each_becomes(&self.pick(who, &|cluster, node| cluster.life(node) == life), Life::Up)
            }
            Incident::Isolate(who)
            | Incident::Cut { from: who @ Target::All, to: Target::All, .. } => {
                let suits = |cluster: &Cluster, node| {
                    is_live(cluster, node)
                        && !cluster.agenda.has(Broken::Links(Outage::Isolation(node)))
                };
                self.pick(who, &suits).into_iter().map(Outage::Isolation).map(lasting).collect()
            }
            Incident::Cut { from, to, is_one_way } => {
                self.pick_cuts(from, to, is_one_way).into_iter().map(lasting).collect()
            }
            Incident::Input(ref name, who) => self.give(name, who, offers),
            Incident::Heal => return self.agenda.on_links().map(Disturbance::Mend).collect(),
        };
        self.leadership.iter_mut().for_each(|run| run.note_event(event, !disturbances.is_empty()));
        if disturbances.is_empty() {
            self.note(true, &|| Event::Skipped(event.clone()));
        }
        disturbances
    }

    /// A node that is down stays down without its storage, and any other restarts at once.
    fn wipe(&mut self, who: Target) -> Vec<Disturbance> {
        let suits = |cluster: &Cluster, node| {
            cluster.can_fail(node, Life::Wiped) || cluster.life(node) == Life::Down
        };
        let mut nodes = self.pick(who, &suits);
        let mut disturbances = each_becomes(&nodes, Life::Wiped);
        nodes.retain(|&node| self.life(node) != Life::Down);
        disturbances.extend(each_becomes(&nodes, Life::Up));
        disturbances
    }

    fn pick_cuts(&mut self, from: Target, to: Target, is_one_way: bool) -> IndexSet<Outage> {
        // The end that leaves no choice is picked first.
        let is_turned = !matches!(from, Target::Seat(_) | Target::Leader);
        let (first, second) = if is_turned { (to, from) } else { (from, to) };
        let mut cuts = IndexSet::new();
        for one in self.pick(first, &is_live) {
            let cut = |cluster: &Cluster, other| match is_turned {
                true => cluster.cut(other, one, is_one_way),
                false => cluster.cut(one, other, is_one_way),
            };
            let suits = |cluster: &Cluster, other| {
                is_live(cluster, other)
                    && cut(cluster, other).is_some_and(|cut| !cuts.contains(&cut))
            };
            let linked = BTreeSet::from_iter(self.neighbours(one));
            let others = self.pick_among(&mut linked.into_iter(), second, &suits);
            cuts.extend(others.into_iter().filter_map(|other| cut(self, other)));
        }
        cuts
    }

    /// Where a node lists several inputs of the `name`, it is given one of them at random.
    fn give(&mut self, name: &str, who: Target, offers: Offers) -> Vec<Disturbance> {
        let listed = |cluster: &Cluster, node| {
            if cluster.life(node) == Life::Up { offers(node) } else { Vec::new() }
        };
        let named = |cluster: &Cluster, node| {
            let inputs = listed(cluster, node);
            Vec::from_iter((0..inputs.len()).filter(|&index| names_input(name, &inputs[index])))
        };
        let mut given = Vec::new();
        for node in self.pick(who, &|cluster, node| !named(cluster, node).is_empty()) {
            let indexes = named(self, node);
            let index = indexes[self.agenda.rng.below(indexes.len() as u64) as usize];
            given.push(Disturbance::Input { node, index });
        }
        let others = Vec::from_iter(
            (0..self.wiring.n).filter(|_| given.is_empty()).flat_map(|node| listed(self, node)),
        );
        if let Some(leadership) = &mut self.leadership {
            leadership.inputs.note(
                name,
                !given.is_empty(),
                others.iter().map(|input| variant(input)),
            );
        }
        given
    }
}
