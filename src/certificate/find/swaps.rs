//! Learns from a complete table how exchanging two seats renames local states and messages.

use super::super::file::Swap;
use super::super::table::Table;
use crate::compact::sort_by_key;

/// Every exchange of two seats that keeps the start and the table.
pub(super) fn learn(table: &Table) -> Vec<Swap> {
    let n = table.nodes.len() as u32;
    let pairs = (0..n).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.filter_map(|(a, b)| exchange(table, a, b)).collect()
}

/// Pairs the starts of the two seats, and then what each row gives with what its image gives. A row
/// comes after those that first gave its state and its message, so their images are known by then.
fn exchange(table: &Table, a: u32, b: u32) -> Option<Swap> {
    let mut seats = Vec::from_iter(0..table.nodes.len() as u32);
    seats.swap(a as usize, b as usize);
    let ends = Vec::from_iter(table.messages.iter().map(|(link, _)| {
        let source = table.nodes[link.node as usize].sources()[link.port as usize];
        [usize::from(source) % seats.len(), link.node as usize]
    }));
    let pair_sends = |images: &mut [Option<u32>], own: &[u32], other: &[u32]| {
        let moved = |&sent: &u32| ends[sent as usize].map(|seat| seats[seat] as usize);
        let (mut own, mut other) = (own.to_vec(), other.to_vec());
        sort_by_key(&mut own, moved);
        sort_by_key(&mut other, |&sent| ends[sent as usize]);
        own.iter().map(moved).eq(other.iter().map(|&sent| ends[sent as usize])).then_some(())?;
        own.into_iter().zip(other).try_for_each(|(sent, image)| pair(images, sent, image))
    };
    let (mut states, mut messages) = (vec![None; table.locals.len()], vec![None; ends.len()]);
    let first = &table.first;
    for (&state, &seat) in first.nodes.iter().zip(&seats) {
        pair(&mut states, state, first.nodes[seat as usize])?;
    }
    pair_sends(&mut messages, &first.messages, &first.messages)?;
    for (&(state, message), moves) in &table.rows {
        let message = match message {
            Some(sent) => Some(messages[sent as usize]?),
            None => None,
        };
        let images = table.rows.get(&(states[state as usize]?, message))?;
        let costs = moves.iter().map(|step| &step.faults);
        costs.eq(images.iter().map(|image| &image.faults)).then_some(())?;
        for (step, image) in moves.iter().zip(images.iter()) {
            pair(&mut states, step.target, image.target)?;
            pair_sends(&mut messages, &step.sends, &image.sends)?;
        }
    }
    let [states, messages] = [states, messages].map(Option::<Vec<u32>>::from_iter);
    Some(Swap { seats, states: states?, messages: messages? })
}

/// Makes two numbers each other's images, unless one has another already.
fn pair(images: &mut [Option<u32>], a: u32, b: u32) -> Option<()> {
    (*images[a as usize].get_or_insert(b) == b && *images[b as usize].get_or_insert(a) == a)
        .then_some(())
}
