//! The Rust pass of `verify`: the table is the model's, and the properties hold in the covered states.

use super::Subject;
use super::checker::{Batch, Checker};
use super::conditions::judge;
use super::file::{Certificate, Cover, Row, Swap};
use super::table::Table;
use crate::check::{Job, Stated};
use crate::error::Error;
use crate::graph::Bounds;
use crate::network::{Initiators, Scenario};
use crate::protocol::Rules;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// What `verify` made of one certificate.
pub(crate) struct Verification {
    pub certificate: Certificate,
    /// The networks and the properties that it speaks of.
    pub scenario: Scenario,
    pub properties: Vec<&'static str>,
    /// Whether nodes have identities.
    pub is_named: bool,
    /// Whether it covers several combinations of start states.
    pub any_start: bool,
    /// Why it is rejected, if it is.
    pub rejection: Option<String>,
}

/// Confirms certificates, each against today's model, with one run of the checker.
pub(crate) fn verify(
    certificates: Vec<(Rules, Certificate)>,
    checker: &Checker,
) -> Result<Vec<Verification>, Error> {
    let (mut batch, mut verifications, mut places) = (Batch::default(), Vec::new(), Vec::new());
    for (rules, certificate) in certificates {
        let (subject, first) = (subject_of(&rules, &certificate)?, batch.len());
        let rejection = pass(&subject, &certificate, &mut batch).err();
        places.push(first..batch.len());
        verifications.push(Verification {
            certificate,
            properties: subject.claims.iter().map(|(_, claim)| claim.name).collect(),
            any_start: subject.arrangements().starts() > 1,
            scenario: subject.scenario,
            is_named: rules.is_named(),
            rejection,
        });
    }
    let accepted = checker.run(&batch)?;
    for (verification, place) in verifications.iter_mut().zip(places) {
        if let Some(at) = accepted[place].iter().position(|&is_accepted| !is_accepted) {
            verification.rejection.get_or_insert(format!(
                "the Lean checker does not find that the states of arrangement {} include the start \
                 and are closed under every step",
                at + 1
            ));
        }
    }
    Ok(verifications)
}

pub(super) fn subject_of(rules: &Rules, certificate: &Certificate) -> Result<Subject, Error> {
    let mut scenario = certificate.network.clone();
    if let Some(count) = certificate.any_initiators {
        scenario.initiators = Initiators::Any(count);
    }
    let bounds = Bounds { depth: certificate.max_depth, in_flight: certificate.max_in_flight };
    let (properties, stated) = (certificate.properties.clone(), Stated::Asynchronous);
    Subject::new(rules, &Job { scenario, properties, bounds, stated, ..Job::default() })
}

/// Does all that needs the model, and adds to the `batch` what is left for the checker.
pub(super) fn pass(
    subject: &Subject,
    certificate: &Certificate,
    batch: &mut Batch,
) -> Result<(), String> {
    let (all, listed) = (subject.arrangements(), certificate.arrangements.len());
    if all.count() != listed as u64 {
        return Err(format!("it has evidence for {listed} of {} arrangements", all.count()));
    }
    let mut boundaries = BTreeSet::new();
    for (number, evidence) in (0..).zip(&certificate.arrangements) {
        let mut table = Table::new(subject, all.get(number));
        call_again(&mut table, &evidence.rows)?;
        boundaries.extend(judge_cover(subject, &table, &evidence.cover)?);
        batch.add(&table, evidence);
    }
    match boundaries.first() == certificate.boundary.as_ref() {
        true => Ok(()),
        false => Err("the bound that it names is not the model's current bound".to_owned()),
    }
}

fn call_again(table: &mut Table, rows: &[Row]) -> Result<(), String> {
    for (line, Row { state, message, moves }) in (1..).zip(rows) {
        let local = table.locals.get_index(*state as usize);
        let receiver = |message: u32| Some(table.messages.get_index(message as usize)?.0.node);
        let is_known = local
            .is_some_and(|local| message.is_none_or(|sent| receiver(sent) == Some(local.seat)));
        if !is_known || *table.row(*state, *message) != **moves {
            return Err(format!(
                "row {line} of its table does not match what the model does, so the file or the model has changed"
            ));
        }
    }
    Ok(())
}

/// Judges every covered state, and returns the least boundary that one lies beyond.
pub(super) fn judge_cover(
    subject: &Subject,
    table: &Table,
    cover: &Cover,
) -> Result<Option<String>, String> {
    let mut boundaries = BTreeSet::new();
    each_product(table, cover, &mut |nodes, messages| {
        let locals = nodes.iter().flatten().map(|&state| table.local(state));
        let beyond = locals.filter(|local| local.is_beyond());
        boundaries.extend(beyond.filter_map(|local| local.status.beyond.as_ref()));
        judge(subject, table, nodes, messages)
    })?;
    Ok(boundaries.pop_first().cloned())
}

/// Is given a set of local states for each seat, and for a single state its messages.
type Visit<'a> = dyn FnMut(&[Vec<u32>], Option<&[u32]>) -> Result<(), String> + 'a;

/// Visits each state, or each box and each renaming of it: a condition may tell the seats apart
/// although the handlers do not.
pub(super) fn each_product(table: &Table, cover: &Cover, visit: &mut Visit) -> Result<(), String> {
    let malformed = || Err("it lists a state or a swap that does not fit its table".to_owned());
    let fits = |nodes: &[Vec<u32>]| {
        let seat_of = |&state: &u32| Some(table.locals.get_index(state as usize)?.seat);
        let is_seated = |(seat, set): (u32, &Vec<u32>)| {
            !set.is_empty() && set.iter().all(|state| seat_of(state) == Some(seat))
        };
        nodes.len() == table.nodes.len() && (0..).zip(nodes).all(is_seated)
    };
    match cover {
        Cover::States(states) => states.iter().try_for_each(|(world, _)| {
            let nodes = Vec::from_iter(world.nodes.iter().map(|&state| vec![state]));
            let are_known = world.messages.iter().all(|&at| (at as usize) < table.messages.len());
            if fits(&nodes) && are_known {
                visit(&nodes, Some(&world.messages))
            } else {
                malformed()
            }
        }),
        Cover::Boxes { .. } if !table.scenario.unreliable => {
            Err("it has boxes (sets of states), which are valid only for an unreliable network"
                .to_owned())
        }
        Cover::Boxes { boxes, swaps, .. } => {
            let is_swap = |Swap { seats, states, .. }: &Swap| {
                is_involution(seats, table.nodes.len()) && is_involution(states, table.locals.len())
            };
            if !swaps.iter().all(is_swap) {
                return malformed();
            }
            let mut pending = Vec::from_iter(boxes.iter().map(|listed| listed.nodes.clone()));
            let mut seen = FxHashSet::from_iter(pending.clone());
            while let Some(nodes) = pending.pop() {
                if fits(&nodes) {
                    visit(&nodes, None)?
                } else {
                    malformed()?
                }
                for Swap { seats, states, .. } in swaps {
                    let renamed = Vec::from_iter(seats.iter().map(|&seat| {
                        let set = nodes[seat as usize].iter().map(|&state| states[state as usize]);
                        let mut set = Vec::from_iter(set);
                        set.sort_unstable();
                        set
                    }));
                    if !seen.contains(&renamed) {
                        seen.insert(renamed.clone());
                        pending.push(renamed);
                    }
                }
            }
            Ok(())
        }
    }
}

fn is_involution(images: &[u32], count: usize) -> bool {
    let returns = |(number, &image): (u32, &u32)| images.get(image as usize) == Some(&number);
    images.len() == count && (0..).zip(images).all(returns)
}
