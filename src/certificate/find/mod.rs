//! Searches for a certificate. Nothing here is trusted: a mistake gives one that is rejected.

mod boxes;
mod states;
mod swaps;

use super::Subject;
use super::file::{Certificate, Cover, Evidence, too_large};
use super::pass::judge_cover;
use super::table::Table;
use crate::error::Error;
use crate::graph::Bounds;
use crate::meter::{Limit, Limits, Meter};
use crate::network::Initiators;
use crate::network::faults::ANY;
use crate::protocol::Fault;

/// A file has no room for more states than this.
const MAX_STATES: usize = 10_000_000;

/// The most rows of a complete table. With fewer, the tests are quick and meet incomplete ones too.
const MAX_ROWS: usize = if cfg!(test) { 5_000 } else { 300_000 };

/// A condition on which a reduction rests.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum SideCondition {
    SilentMoveSendsNothingNew,
    LargerBoxHasTheMessages,
}

#[cfg(test)]
thread_local! {
    /// The condition that a test has the search leave out, to see the checker reject the result.
    pub(super) static OMITTED: std::cell::Cell<Option<SideCondition>> = const { std::cell::Cell::new(None) };
}

impl SideCondition {
    fn is_met(self, holds: bool) -> bool {
        #[cfg(test)]
        if OMITTED.get() == Some(self) {
            return true;
        }
        holds
    }
}

/// Why a search gave no certificate.
pub(super) enum Failure {
    Limit(Limit),
    TooLarge,
    Unsafe(String),
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// A certificate for properties that `check` has found to hold, if only `within_boundary`, in a
/// search of so many `states`.
///
/// On the unreliable network it first tries any number of restarts. Those add runs, so the
/// certificate says more. And a node can then undo most of its moves, so it is as a rule far
/// smaller. That attempt is given up once it is much larger than the check was.
pub(crate) fn find(
    subject: &Subject,
    within_boundary: bool,
    states: u64,
    limits: Limits,
) -> Result<Certificate, Error> {
    if subject.has_boxes() {
        let mut coarse = subject.clone();
        coarse.scenario.faults.insert(Fault::Restart, ANY);
        coarse.scenario.aimed.retain(|fault, _| fault.kind != Fault::Restart);
        let found = certify(&coarse, true, &Meter::start(limits.at_most(100 + 10 * states)));
        if let Some(found) = found.ok().filter(|found| within_boundary || found.boundary.is_none())
        {
            return Ok(found);
        }
    }
    let of = format!("{} at n = {}", subject.rules.name, subject.scenario.n);
    certify(subject, false, &Meter::start(limits)).map_err(|failure| match failure {
        Failure::TooLarge => too_large(),
        Failure::Limit(limit) => Error::OutOfReach(format!(
            "{} stopped the search for a certificate of {of}, which uses fewer reductions than \
             the check; raise that limit, or use a smaller n",
            limit.flag()
        )),
        Failure::Unsafe(why) => Error::Misbehaviour(format!(
            "{of} has no certificate, as {why}; see what check says with --no-reduce"
        )),
    })
}

impl Subject {
    /// A box does not count steps or messages, so it cannot end at a bound on them.
    fn has_boxes(&self) -> bool {
        self.scenario.unreliable && self.bounds == Bounds::NONE
    }
}

pub(super) fn certify(
    subject: &Subject,
    needs_complete_table: bool,
    meter: &Meter,
) -> Result<Certificate, Failure> {
    let (all, mut arrangements, mut boundaries) = (subject.arrangements(), Vec::new(), Vec::new());
    let mut room = MAX_STATES;
    for scenario in (0..all.count()).map(|number| all.get(number)) {
        let mut table = Table::new(subject, scenario.clone());
        let cover = if subject.has_boxes() {
            // A machine remembers a history for each key, which must be one that a run can have.
            let is_complete = subject.actors.foreign.is_none() && complete(&mut table, meter)?;
            if !is_complete && needs_complete_table {
                return Err(Failure::TooLarge);
            } else if !is_complete {
                table = Table::new(subject, scenario);
            }
            boxes::search(subject, &mut table, is_complete, meter)?
        } else {
            let states = states::search(&mut table, room, meter)?;
            room = room.saturating_sub(states.len());
            Cover::States(states)
        };
        boundaries.extend(judge_cover(subject, &table, &cover).map_err(Failure::Unsafe)?);
        arrangements.push(Evidence { rows: table.listed(), cover });
    }
    let Subject { rules, claims, scenario, bounds, .. } = subject;
    Ok(Certificate {
        algorithm: rules.name.to_owned(),
        params: rules.params.clone(),
        network: scenario.clone(),
        any_initiators: match scenario.initiators {
            Initiators::Any(count) => Some(count),
            _ => None,
        },
        properties: claims.iter().map(|(_, claim)| claim.name.to_owned()).collect(),
        max_depth: bounds.depth,
        max_in_flight: bounds.in_flight,
        boundary: boundaries.into_iter().min(),
        arrangements,
    })
}

#[cfg(test)]
pub(super) use states::search as list_states;

/// Gives every local state every message for its seat, until nothing new comes of it, and says
/// whether that came to an end. Only such a table shows which messages are dead, and which seats alike.
fn complete(table: &mut Table, meter: &Meter) -> Result<bool, Limit> {
    // For each local state, how many of the messages have been tried on it.
    let mut tried = Vec::new();
    loop {
        let known = table.rows.len();
        tried.resize(table.locals.len(), 0);
        for (state, tried) in (0..).zip(&mut tried) {
            meter.allows(0)?;
            table.row(state, None);
            let sent = table.messages.len() as u32;
            for message in std::mem::replace(tried, sent)..sent {
                if table.link(message).node == table.local(state).seat {
                    table.row(state, Some(message));
                }
            }
            if table.rows.len() > MAX_ROWS {
                return Ok(false);
            }
        }
        if table.rows.len() == known {
            return Ok(true);
        }
    }
}

/// What is left of a budget after some faults, if it allows them.
fn spend(budget: &[u32], faults: &[u32]) -> Option<Vec<u32>> {
    faults.iter().try_fold(budget.to_vec(), |mut left, fault| {
        left.remove(left.iter().position(|entry| entry == fault)?);
        Some(left)
    })
}
