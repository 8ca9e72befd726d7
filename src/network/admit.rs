//! Which scenarios make sense for an algorithm.

use super::ALL_SEATS;
use super::Unit;
use super::faults::{ANY, Effect, MAX_PARTITIONED};
use super::timing::{FOR_EVER, FULL_DRIFT};
use super::{Aimed, GroupDelay};
use super::{
    Cause, Count, Delay, MAX_AIMED, MAX_DELAY, Misfit, Orientation, Refusal, Scenario, Shape,
};
use crate::error::spelling;
use crate::protocol::{Aim, Service};
use crate::protocol::{Claim, Family, Fault, Kind, MAX_NODES, Medium, Rules, Topology};
use std::collections::HashSet;

impl<A> Scenario<A> {
    /// Refuses a network that this algorithm cannot have.
    pub fn admit(&self, rules: &Rules) -> Result<(), Cause> {
        let refusal = self.refusal(rules).or_else(|| self.misfit(rules).map(Refusal::Shape));
        let counts_milliseconds =
            matches!(&rules.family, Family::Actors(actors) if actors.counts_milliseconds);
        let refusal =
            refusal.or((self.unit == Unit::Ms && !counts_milliseconds).then_some(Refusal::NoUnit));
        let refusal = refusal.or_else(|| self.refusal_of_network(rules));
        let refusal = refusal.or_else(|| self.refusal_of_starts(rules));
        refusal.map_or(Ok(()), |refusal| Err(Cause::Refused(rules.name, refusal)))
    }

    fn refusal_of_starts(&self, rules: &Rules) -> Option<Refusal> {
        let (n, given, count) = (self.n, self.start_states.len(), rules.start_states(self.n));
        Some(if count == 0 {
            Refusal::NoStartState
        } else if count > 1 && n > MAX_NODES {
            Refusal::TooManyNodes { n, max: MAX_NODES }
        } else if given == 0 {
            return None;
        } else if count == 1 {
            Refusal::OneStartState
        } else if given as u64 != n {
            Refusal::StartStateCount { given, n }
        } else {
            let &number = self.start_states.iter().find(|&&number| number >= count)?;
            Refusal::NoSuchStartState { number, count }
        })
    }

    fn misfit(&self, rules: &Rules) -> Option<Misfit> {
        let topology = match &rules.family {
            Family::Actors(actors) => actors.topology,
            Family::Beepers(beepers) if beepers.medium == Medium::Ring => Topology::OneWayRing,
            Family::Beepers(_) => Topology::Graph,
        };
        if self.orientation != Orientation::Shared && topology != Topology::TwoWayRing {
            return Some(Misfit::NoSides);
        }
        let shape = self.shape.as_ref()?;
        let names_seats = self.ids.is_some() || !self.start_states.is_empty() || !self.is_uniform();
        match topology {
            Topology::OneWayRing | Topology::TwoWayRing => Some(Misfit::Ring),
            Topology::Complete => Some(Misfit::Complete),
            Topology::Graph if *shape == Shape::All && names_seats => Some(Misfit::NamesSeats),
            Topology::Graph => shape.misfit(self.n).or_else(|| {
                let has_link = self.link_test(topology);
                let is_edge = |&(a, b): &(u32, u32)| a.max(b) == ALL_SEATS || has_link(a, b);
                self.links.cuts().find(|cut| !is_edge(cut)).map(|(a, b)| Misfit::NoEdge(a, b))
            }),
        }
    }

    fn refusal_of_network(&self, rules: &Rules) -> Option<Refusal> {
        let n = self.n;
        let Family::Actors(actors) = &rules.family else {
            let is_plain = self.is_uniform() && self.aimed.is_empty() && !self.unreliable;
            let is_plain =
                is_plain && self.start.is_none() && self.deadline.is_none() && !self.lasting;
            return (!is_plain || self.drift > 0).then_some(Refusal::LockStep);
        };
        let wiring = self.wiring(actors.topology);
        let joins = self.link_test(actors.topology);
        let has_link = |from: u32, to| from.max(to) == ALL_SEATS || joins(from, to);
        let mut two_way =
            self.links.two_way_cuts().filter(|&(a, b)| !has_link(a, b) && !has_link(b, a));
        let missing =
            two_way.next().or_else(|| self.links.one_way_cuts().find(|&(a, b)| !has_link(a, b)));
        let named = self.dead.iter().map(|&seat| ("--dead", seat));
        let cut_off = self.links.cuts().filter(|&(from, to)| from.max(to) == ALL_SEATS);
        let named = named.chain(cut_off.map(|(from, to)| ("--cut", from.min(to))));
        let named = named.chain(self.aimed_seats().map(|seat| ("--fault", seat)));
        let mut named = named.chain(self.links.grouped_seats().map(|seat| ("--delay", seat)));
        let is_timed = [
            ("--drift", self.drift > 0),
            ("--start", self.start.is_some()),
            ("--deadline", self.deadline.is_some()),
            ("a --delay for particular links", !self.links.by_group.is_empty()),
        ];
        let needs_clocks =
            is_timed.into_iter().find(|&(_, is_given)| is_given && !self.has_clocks());
        let own_deadline = rules.claims.iter().any(|claim| {
            claim.kind != Kind::LeaderInTime
                && spelling(claim.name) == Claim::leader_in_time(0).name
        });
        let joins_nothing = |GroupDelay { between: [one, other], .. }: &GroupDelay| {
            !one.iter().any(|&a| other.iter().any(|&b| has_link(a, b) || has_link(b, a)))
        };
        let cannot_fail = |fault: &&Aimed| {
            let Aim::Seat(seat) = fault.aim else { return false };
            matches!(fault.kind.effect(), Effect::Outage(_))
                && actors.topology == Topology::Complete
                && actors
                    .first_start(wiring.seat(seat))
                    .is_some_and(|start| start.status.service == Some(Service::Reliable))
        };
        Some(if let Some((a, b)) = missing {
            Refusal::NoLink { a, b, n }
        } else if let Some((flag, seat)) = named.find(|&(_, seat)| u64::from(seat) >= n) {
            Refusal::NoSeat { flag, seat, n }
        } else if let Some(fault) =
            self.aimed.keys().find(|fault| matches!(fault.kind, Fault::Partition | Fault::Input))
        {
            Refusal::CannotAim(fault.kind)
        } else if let Some(&fault) = self.aimed.keys().find(cannot_fail) {
            Refusal::CannotFail(fault)
        } else if self.links.by_group.iter().any(joins_nothing) {
            Refusal::DelayWithoutLink
        } else if self.aimed.len() > MAX_AIMED {
            Refusal::TooManyAims
        } else if self.lasting && !self.all_faults().any(|(fault, _)| fault.kind.strikes_links()) {
            Refusal::NothingLasts
        } else if self.start.is_some_and(|(first, last)| first > last || last > MAX_DELAY) {
            Refusal::StartRange
        } else if self.deadline.is_some() && own_deadline {
            Refusal::OwnDeadline
        } else if self.unreliable && self.has_clocks() {
            Refusal::UnreliableWithClocks
        } else if self.drift > FULL_DRIFT {
            Refusal::Drift
        } else if let Some((flag, _)) = needs_clocks {
            Refusal::NeedsClocks(flag)
        } else {
            return None;
        })
    }

    fn refusal(&self, rules: &Rules) -> Option<Refusal> {
        let (n, ids, mut seen) = (self.n, self.ids.as_ref(), HashSet::new());
        let initiators = self.initiators.count();
        let wakes = matches!(&rules.family, Family::Actors(actors) if actors.wakes);
        let known = rules.faults();
        Some(if n == 0 {
            Refusal::NoNodes
        } else if n > MAX_NODES && n > rules.max_nodes() {
            Refusal::TooManyNodes { n, max: rules.max_nodes() }
        } else if let Some(ids) = ids.filter(|_| !rules.is_named()) {
            Refusal::Anonymous { ids: ids.len() }
        } else if let Some(ids) = ids.filter(|ids| ids.len() as u64 != n) {
            Refusal::IdentityCount { ids: ids.len(), n }
        } else if let Some(&twice) = self.identities().iter().find(|&id| !seen.insert(id)) {
            Refusal::RepeatedIdentity(twice)
        } else if initiators.is_some() && !wakes {
            Refusal::AllInitiate
        } else if let Some(count) = initiators.filter(|count| !(1..=n).contains(count)) {
            Refusal::InitiatorCount { count, n }
        } else {
            let fault = self
                .all_faults()
                .map(|(fault, _)| fault.kind)
                .find(|kind| !known.contains(kind))?;
            Refusal::Fault { fault, known }
        })
    }
}

impl Scenario {
    /// Refuses a network that this algorithm cannot have, or whose faults a search cannot list.
    pub fn admit_to_search(&self, rules: &Rules) -> Result<(), Cause> {
        self.admit(rules)?;
        let is_delay = |(least, most): (u64, u64)| {
            (1..=most.min(MAX_DELAY)).contains(&least) && (most <= MAX_DELAY || most == FOR_EVER)
        };
        if let Some((least, most)) =
            self.links.delays().map(Delay::bounds).find(|&bounds| !is_delay(bounds))
        {
            return Err(Cause::Refused(rules.name, Refusal::Delays { least, most }));
        }
        if self.has_unit_schedule() && (self.start.is_some() || !self.links.by_group.is_empty()) {
            return Err(Cause::Refused(rules.name, Refusal::UnevenUnitSchedule));
        }
        let is_beeping = matches!(rules.family, Family::Beepers(_));
        if is_beeping && self.has_clocks() && !self.has_unit_schedule() {
            return Err(Cause::Refused(rules.name, Refusal::LockStep));
        }
        let max = |(&fault, &count): (&Fault, &Count)| match fault.effect() {
            Effect::Split => Some((fault, MAX_PARTITIONED)),
            _ => (is_beeping && count == ANY).then_some((fault, u8::MAX.into())),
        };
        match self.faults.iter().filter_map(max).find(|&(_, max)| self.n > max) {
            Some((fault, max)) => {
                Err(Cause::Refused(rules.name, Refusal::TooManyWays { fault, max }))
            }
            None => Ok(()),
        }
    }
}
