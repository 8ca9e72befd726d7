//! Turns a path through the reduced space into a run of the unreduced system, in real seats.

use super::super::access::Access;
use super::super::step::Layout;
use super::super::tables::{Call, Tables};
use super::ReducedActors;
use super::successors::{Expander, Scratch};
use super::transposition::Transposition;
use crate::meter::{Limits, Meter};
use crate::network::{Input, Link, Move};
use crate::protocol::Kind;

/// A move by what it handles, and not by where that stands in a channel.
#[derive(Clone, Copy)]
pub(super) struct Act {
    pub step: Move,
    /// The local state of the node that it triggers.
    pub local: u32,
    /// The messages at its positions.
    pub messages: [u32; 2],
    /// Whether saturation made it, so that the run may not need it.
    pub is_optional: bool,
}

/// The channel that a move takes from or tampers with, and the positions that it names.
fn positions(step: Move) -> Option<(Link, [u32; 2])> {
    match (step, step.input()) {
        (Move::Tamper { link, position, to, .. }, _) => Some((link, [position, to])),
        (_, Some((node, Input::Message { port, message: position }))) => {
            Some((Link { node, port }, [position; 2]))
        }
        _ => None,
    }
}

/// The same kind of move as `step`, on another input.
fn retriggered(step: Move, node: u32, input: Input) -> Move {
    if let Move::Abort { fault, point, .. } = step {
        Move::Abort { fault, node, input, point }
    } else {
        Move::Handle { node, input }
    }
}

fn repositioned(step: Move, link: Link, [position, to]: [u32; 2]) -> Move {
    match step {
        Move::Tamper { fault, .. } => Move::Tamper { fault, link, position, to },
        _ => retriggered(step, link.node, Input::Message { port: link.port, message: position }),
    }
}

impl Act {
    fn of(tables: &Tables, layout: &Layout, words: &[u32], step: Move) -> Self {
        let at = |(link, positions): (_, [u32; 2])| {
            positions.map(|it| tables.queues.at(words[layout.place(link)], it))
        };
        let local = step.input().map_or(words[0], |(node, _)| words[node as usize]);
        Self { step, local, messages: positions(step).map_or([0; 2], at), is_optional: false }
    }

    fn swapped(self, swap: &Transposition) -> Self {
        let Self { step, local, mut messages, .. } = self;
        let step = match (step, positions(step), step.input()) {
            (_, Some((link, positions)), _) => {
                messages = messages.map(|message| swap.messages.of(message));
                repositioned(step, swap.link(link), positions)
            }
            (_, _, Some((node, input))) => {
                let call = match input {
                    Input::Coin(option) => Some(Call::Handle(Input::Coin(option))),
                    Input::Timer(timer) => Some(Call::Handle(Input::Timer(timer))),
                    _ => None,
                };
                let input = match call.map(|call| swap.call(local, call)) {
                    Some(Call::Handle(Input::Coin(option))) => Input::Coin(option),
                    Some(Call::Handle(Input::Timer(timer))) => Input::Timer(timer),
                    _ => input,
                };
                retriggered(step, swap.node(node), input)
            }
            (Move::Fail { fault, node }, ..) => Move::Fail { fault, node: swap.node(node) },
            (Move::Split { group }, ..) => Move::Split { group: swap.group(group) },
            _ => step,
        };
        Self { step, local: swap.locals.of(local), messages, ..self }
    }
}

impl Expander<'_> {
    /// Makes an enabled move in the draft, and reduces nothing.
    fn make(&mut self, step: Move, moves: &mut Vec<Move>) -> Option<()> {
        let Scratch { enabled, draft, .. } = self.scratch;
        enabled.list(&self.knowledge.tables, draft);
        let mut listed = enabled.moves.clone();
        if let Move::Abort { node, input, .. } = step
            && listed.contains(&Move::Handle { node, input })
        {
            self.stepper().aborts(Move::Handle { node, input }, &mut listed).ok()?;
        }
        moves.push(listed.contains(&step).then_some(step)?);
        self.stepper().apply(step).ok().map(drop)
    }

    /// The moves that make `acts` from the `start`, with the dead messages that stand in their way.
    fn play<'a>(
        &mut self,
        start: &[u32],
        acts: impl Iterator<Item = &'a Act>,
    ) -> Option<Vec<Move>> {
        let mut moves = Vec::new();
        self.scratch.draft.copy_from_slice(start);
        for act in acts {
            let Some((link, named)) = positions(act.step) else {
                self.make(act.step, &mut moves)?;
                continue;
            };
            // Where the reduced channel has a message at its head, so must the real one.
            let head = (0..2)
                .find(|&at| named[at] == 0)
                .filter(|_| self.knowledge.tables.queues.is_fifo());
            let channel = |this: &Self| {
                Vec::from_iter(
                    this.knowledge
                        .tables
                        .queues
                        .contents(this.scratch.draft[this.layout.place(link)]),
                )
            };
            while let Some(head) = head
                && *channel(self).first()? != act.messages[head]
            {
                self.make(Move::head_of(link), &mut moves)?;
            }
            let find = |at: usize| {
                let skipped = if self.knowledge.tables.queues.is_fifo() { named[at] } else { 0 };
                (0..)
                    .zip(channel(self))
                    .skip(skipped as usize)
                    .find(|it| it.1 == act.messages[at])
                    .map(|it| it.0)
            };
            self.make(repositioned(act.step, link, [find(0)?, find(1)?]), &mut moves)?;
        }
        Some(moves)
    }

    /// Delivers the messages that are left, which are dead, and the replies that they draw.
    fn drain(&mut self, moves: &mut Vec<Move>) -> Option<()> {
        const MAX_DELIVERIES: usize = 100_000;
        for _ in 0..MAX_DELIVERIES {
            let Scratch { enabled, draft, .. } = self.scratch;
            if enabled.list(&self.knowledge.tables, draft) {
                return Some(());
            }
            let step = enabled.moves[0];
            self.make(step, moves)?;
        }
        None
    }
}

impl ReducedActors<'_> {
    /// A real run to an image of the path's last state on which `property` bears. For a property
    /// about ends, it goes on to its end. There is none if a dead message is in the way and cannot be delivered.
    pub fn realise(
        &mut self,
        path: &[(u32, usize)],
        property: usize,
        kind: Kind,
    ) -> Option<Vec<Move>> {
        let (ends, ends_in_one_state) =
            (kind.is_at_end(), kind.is_safety() || kind == Kind::Sometimes);
        // A limit that ended the search must not lose what it found.
        let (mut layout, start) = (self.layout.clone(), self.start.clone());
        layout.meter = Meter::start(Limits::default());
        let mut scratch =
            Scratch { acts: Some(Vec::new()), draft: start.clone(), ..self.scratches[0].clone() };
        let knowledge = Access::Exclusive(&mut self.knowledge);
        let mut expander = Expander { layout: &layout, knowledge, scratch: &mut scratch };
        let mut acts = Vec::<Act>::new();
        let mut extend = |expander: &Expander, more: Vec<Act>, swaps: &[usize]| {
            acts.extend(more);
            let swaps = expander
                .knowledge
                .symmetry
                .iter()
                .flat_map(|it| swaps.iter().map(|&at| &it.swaps[at]));
            swaps.for_each(|swap| acts.iter_mut().for_each(|act| *act = act.swapped(swap)));
        };
        expander.reduce(&[]).ok()?;
        let mut last = expander.scratch.clone();
        extend(&expander, last.acts.take()?, &last.colouring.swaps);
        for &(state, edge) in path {
            let (words, mut count, mut taken) = (self.store.get(state), 0.., None);
            let visit = |step, scratch: &mut Scratch| {
                if count.next() == Some(edge) {
                    (taken, last) = (Some(step), scratch.clone());
                }
                scratch.acts = Some(Vec::new());
            };
            expander.scratch.acts = Some(Vec::new());
            expander
                .expand(words, |tables, step| self.share.takes(tables, &start, words, step), visit)
                .ok()?;
            let act = Act::of(&expander.knowledge.tables, &layout, words, taken?);
            extend(&expander, [vec![act], last.acts.take()?].concat(), &last.colouring.swaps);
        }
        let at_end = ends && expander.scratch.enabled.list(&expander.knowledge.tables, &last.draft);
        let swaps = self.judge.swaps(&expander.knowledge, &layout, &last.draft, at_end, property);
        extend(&expander, Vec::new(), &swaps);
        for at in (0..acts.len()).rev() {
            let others = acts[..at].iter().chain(&acts[at + 1..]);
            if acts[at].is_optional && expander.play(&start, others).is_some() {
                acts.remove(at);
            }
        }
        let mut moves = expander.play(&start, acts.iter())?;
        let locals = &mut last.draft[..layout.n];
        let symmetry = expander.knowledge.symmetry.iter();
        symmetry
            .for_each(|it| swaps.iter().for_each(|&swap| it.swaps[swap].permute_locals(locals)));
        if expander.scratch.draft[..layout.n] != *locals {
            return None;
        } else if at_end {
            expander.drain(&mut moves)?;
        }
        // A search that a limit cut short may rest on an assumption that it had yet to refute.
        let (locals, rest) = expander.scratch.draft.split_at(layout.n);
        let channels = &rest[..rest.len() - 1];
        let seen = self.judge.one(&expander.knowledge, locals, channels, at_end, 1 << property);
        (seen.flagged != 0 || !ends_in_one_state).then_some(moves)
    }
}
