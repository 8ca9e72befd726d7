//! Follows a path of a reduced search in the unreduced system, with the dead messages put back.

use super::super::reduced::Transposition;
use super::super::step::Layout;
use super::super::tables::{Call, Tables};
use super::{Moment, Walk};
use crate::network::{Input, Link, Move, TimedMove};

/// A move by what it handles, and not by where that stands in a channel.
#[derive(Clone, Copy)]
pub(crate) struct Act {
    pub step: Move,
    /// The local state of the node that takes it.
    pub local: u32,
    /// The messages at its positions.
    pub messages: [u32; 2],
    /// When it happens, where there are clocks.
    pub pip: u64,
}

/// The channel that a move takes from or tampers with, and the positions that it names.
fn positions(step: Move) -> Option<(Link, [u32; 2])> {
    match step {
        Move::Tamper { link, position, to, .. } => Some((link, [position, to])),
        Move::Delay { link, position, .. } => Some((link, [position; 2])),
        _ => step.arrival().map(|(link, position)| (link, [position; 2])),
    }
}

/// The same kind of move as `step`, on another input.
fn with_input(step: Move, node: u32, input: Input) -> Move {
    match step {
        Move::Abort { fault, point, .. } => Move::Abort { fault, node, input, point },
        _ => Move::Handle { node, input },
    }
}

fn with_positions(step: Move, link: Link, [position, to]: [u32; 2]) -> Move {
    match step {
        Move::Tamper { fault, .. } => Move::Tamper { fault, link, position, to },
        Move::Delay { fault, .. } => Move::Delay { fault, link, position },
        _ => with_input(step, link.node, Input::Message { port: link.port, message: position }),
    }
}

impl Act {
    /// The passing of time.
    pub const WAIT: Self = Self { step: Move::Wait, local: 0, messages: [0; 2], pip: 0 };

    /// That of a move from the state that `words` spell.
    pub fn of(tables: &Tables, layout: &Layout, words: &[u32], step: Move) -> Self {
        let at = |(link, positions): (_, [u32; 2])| {
            positions.map(|position| tables.queues.at(words[layout.place(link)], position))
        };
        let local = step.input().map_or(0, |(node, _)| words[node as usize]);
        Self { step, local, messages: positions(step).map_or([0; 2], at), ..Self::WAIT }
    }

    /// Its image under a swap of two seats.
    pub fn swapped(self, swap: &Transposition) -> Self {
        let Self { step, mut local, mut messages, .. } = self;
        let step = match (step, positions(step), step.input()) {
            (_, Some((link, positions)), _) => {
                messages = messages.map(|message| swap.messages.of(message));
                with_positions(step, swap.link(link), positions)
            }
            (_, _, Some((node, input))) => {
                let Call::Handle(input) = swap.call(local, Call::Handle(input)) else {
                    return self;
                };
                local = swap.locals.of(local);
                with_input(step, swap.node(node), input)
            }
            (Move::Fail { fault, node }, ..) => Move::Fail { fault, node: swap.node(node) },
            (Move::Sever { fault, outage }, ..) => {
                Move::Sever { fault, outage: swap.outage(outage) }
            }
            (Move::Heal { outage, is_optional }, ..) => {
                Move::Heal { outage: swap.outage(outage), is_optional }
            }
            _ => step,
        };
        Self { step, local, messages, ..self }
    }
}

impl Walk {
    /// Makes a move at a pip, which is not read without clocks, and adds it to the `moves`.
    fn make_at(
        &mut self,
        tables: &mut Tables,
        (moment, moves): &mut (Moment, Vec<TimedMove>),
        pip: u64,
        step: Move,
    ) -> Option<()> {
        let wait = if self.timeline.is_some() { pip.checked_sub(moment.now)? } else { 0 };
        moves.extend((step != Move::Wait || wait > 0).then_some(TimedMove { wait, step }));
        self.make(tables, moment, TimedMove { wait, step })
    }

    /// The moves that make some `acts` from the start, and the moment that they lead to. A message
    /// that no act takes is dead. It is delivered once it is in the way, or at its last pip.
    pub fn follow<'a>(
        &mut self,
        tables: &mut Tables,
        acts: impl Iterator<Item = &'a Act>,
    ) -> Option<(Moment, Vec<TimedMove>)> {
        let mut run = (self.start(), Vec::new());
        for act in acts {
            while let Some((pip, step)) =
                self.most_pressing(tables, &run.0).filter(|&(pip, _)| pip < act.pip)
            {
                self.make_at(tables, &mut run, pip, step)?;
            }
            let Some((link, named)) = positions(act.step) else {
                self.make_at(tables, &mut run, act.pip, act.step)?;
                continue;
            };
            let place = self.layout.place(link);
            let is_fifo = tables.queues.is_fifo();
            let find = |tables: &Tables, moment: &Moment, which: usize| {
                let messages = (0..).zip(tables.queues.contents(moment.words[place]));
                let mut candidates = messages.skip(if is_fifo { named[which] as usize } else { 0 });
                candidates
                    .find(|&(_, message)| message == act.messages[which])
                    .map(|(position, _)| position)
            };
            // Where the reduced channel has a message at its head, so must the real one.
            if let Some(head) = (0..2).find(|&which| is_fifo && named[which] == 0) {
                while find(tables, &run.0, head)? > 0 {
                    self.make_at(tables, &mut run, act.pip, Move::head_of(link))?;
                }
            }
            let step = with_positions(
                act.step,
                link,
                [find(tables, &run.0, 0)?, find(tables, &run.0, 1)?],
            );
            self.make_at(tables, &mut run, act.pip, step)?;
        }
        Some(run)
    }

    /// The delivery that has the earliest last pip, with that pip, if there are clocks.
    fn most_pressing(&self, tables: &Tables, moment: &Moment) -> Option<(u64, Move)> {
        let (timeline, Moment { words, clocks, windows, now, .. }) =
            (self.timeline.as_ref()?, moment);
        let arrival = |(index, clock): (usize, &super::Clock)| {
            let link = self.layout.link_at(clock.place as usize)?;
            timeline.bound_node(tables, words, clock)?;
            let ahead = clocks[..index].iter().filter(|ahead| ahead.place == clock.place).count();
            let position = if tables.queues.is_fifo() { 0 } else { ahead as u32 };
            Some((now.saturating_add(windows[index].last), Move::deliver(link, position)))
        };
        clocks.iter().enumerate().filter_map(arrival).min_by_key(|&(pip, _)| pip)
    }

    /// Delivers the messages that are left, which are dead, and the replies that they draw.
    pub fn drain(
        &mut self,
        tables: &mut Tables,
        moment: &mut Moment,
        moves: &mut Vec<TimedMove>,
    ) -> Option<()> {
        const MAX_DELIVERIES: usize = 100_000;
        for _ in 0..MAX_DELIVERIES {
            if self.enabled.list(tables, &moment.words) {
                return Some(());
            }
            let longest = self.longest_wait(tables, moment);
            let soonest = |&step: &Move| {
                Some(TimedMove {
                    wait: *self.waits(tables, moment, step, longest)?.0.start(),
                    step,
                })
            };
            let timed =
                self.enabled.moves.iter().filter(|step| !step.is_optional()).find_map(soonest)?;
            moves.push(timed);
            self.apply(tables, moment, timed).ok()?;
        }
        None
    }
}
