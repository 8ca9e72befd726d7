//! Lists every reachable state, in the form that `proofs/Hustings/Model/Table.lean` gives it.

use super::super::file::World;
use super::super::table::Table;
use super::{Failure, spend};
use crate::meter::Meter;
use crate::network::Order;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Searches breadth-first, for as long as there is `room`.
pub(in crate::certificate) fn search(
    table: &mut Table,
    room: usize,
    meter: &Meter,
) -> Result<Vec<(World, u32)>, Failure> {
    let mut found = IndexMap::<_, _, FxBuildHasher>::default();
    found.insert(posted(table, table.first.clone()), 0);
    let mut expanded = 0;
    while let Some((world, &steps)) = found.get_index(expanded) {
        meter.allows(found.len())?;
        if found.len() > room {
            return Err(Failure::TooLarge);
        }
        if goes_on(table, world, steps) {
            for next in successors(table, world) {
                found.entry(next).or_insert(steps + u32::from(table.depth.is_some()));
            }
        }
        expanded += 1;
    }
    Ok(found.into_iter().collect())
}

fn goes_on(table: &Table, World { messages, .. }: &World, steps: u32) -> bool {
    let length = |&sent: &u32| {
        messages.iter().filter(|&&other| table.link(other) == table.link(sent)).count() as u64
    };
    table.depth.is_none_or(|most| u64::from(steps) < most)
        && table.capacity.is_none_or(|most| messages.iter().all(|sent| length(sent) <= most))
}

fn successors(table: &mut Table, world: &World) -> Vec<World> {
    let World { nodes, messages, budget } = world;
    let is_next = |&at: &usize| {
        table.order != Order::Fifo
            || at == 0
            || table.link(messages[at - 1]) != table.link(messages[at])
    };
    let arrivals = (0..messages.len()).filter(is_next);
    let arrivals = arrivals.map(|at| (table.link(messages[at]).node as usize, Some(at)));
    let mut all = Vec::new();
    for (seat, at) in Vec::from_iter((0..nodes.len()).map(|seat| (seat, None)).chain(arrivals)) {
        for step in table.row(nodes[seat], at.map(|at| messages[at])).iter() {
            let Some(budget) = spend(budget, &step.faults) else { continue };
            let mut next = World { nodes: nodes.clone(), messages: messages.clone(), budget };
            next.nodes[seat] = step.target;
            if let Some(at) = at.filter(|_| table.order != Order::Set) {
                next.messages.remove(at);
            }
            next.messages.extend(&step.sends);
            all.push(posted(table, next));
        }
    }
    all
}

/// Sorts the messages, and drops those for halted nodes.
fn posted(table: &Table, mut world: World) -> World {
    let World { nodes, messages, .. } = &mut world;
    messages.retain(|&sent| !table.local(nodes[table.link(sent).node as usize]).is_halted());
    match table.order {
        Order::Fifo => messages.sort_by_key(|&sent| table.channel(sent)),
        _ => messages.sort_unstable(),
    }
    if table.order == Order::Set {
        messages.dedup();
    }
    world
}
