//! What swapping two seats of a complete network does to local states and messages, as it is learned
//! from the handlers.
//!
//! Every call is made again with the seats swapped, and must do the image of what it did. That says
//! which local states and messages are each other's images. While no two calls disagree, the swap
//! maps each run to a run, whatever the model keeps in its states.

use super::super::channels::EMPTY;
use super::super::step::Layout;
use super::super::tables::{Call, Effect, Tables};
use crate::network::{Environment, Link, Wiring};
use crate::protocol::Seat;
use rustc_hash::FxHashMap;
use stateright::actor::Id;

const UNKNOWN: u32 = u32::MAX;

/// A map that is its own inverse, and is known in part.
#[derive(Default)]
pub(super) struct Involution(Vec<u32>);

impl Involution {
    #[inline]
    pub fn of(&self, item: u32) -> u32 {
        self.0[item as usize]
    }

    pub fn get(&self, item: u32) -> Option<u32> {
        self.0.get(item as usize).copied().filter(|&image| image != UNKNOWN)
    }

    fn allows(&self, a: u32, b: u32) -> bool {
        self.get(a).is_none_or(|it| it == b) && self.get(b).is_none_or(|it| it == a)
    }

    fn bind(&mut self, a: u32, b: u32) -> bool {
        let is_allowed = self.allows(a, b);
        self.0.resize(self.0.len().max(a.max(b) as usize + 1), UNKNOWN);
        (self.0[a as usize], self.0[b as usize]) = (b, a);
        is_allowed
    }
}

pub(super) struct Transposition {
    pub seats: (u32, u32),
    wiring: Wiring,
    pub locals: Involution,
    pub messages: Involution,
    /// Whether some message is not its own image.
    moves_messages: bool,
    /// The image of each call of a timer or a coin, whose places in their lists may differ.
    calls: FxHashMap<(u32, Call), Call>,
    /// The pairs of words that change places.
    places: Vec<(usize, usize)>,
    channels: FxHashMap<u32, u32>,
}

/// What two effects have in common if one is the image of the other.
struct Pairs {
    locals: Vec<(u32, u32)>,
    messages: Vec<(u32, u32)>,
}

impl Transposition {
    pub fn new(layout: &Layout, seats: (u32, u32)) -> Self {
        let (locals, messages, moves_messages, calls, places, channels) = Default::default();
        let mut swap = Self {
            seats,
            wiring: layout.wiring,
            locals,
            messages,
            moves_messages,
            calls,
            places,
            channels,
        };
        let links =
            layout.wiring.links().map(|link| (layout.place(link), layout.place(swap.link(link))));
        swap.places =
            links.filter(|(a, b)| a < b).chain([(seats.0 as usize, seats.1 as usize)]).collect();
        swap
    }

    #[inline]
    pub fn node(&self, node: u32) -> u32 {
        let (a, b) = self.seats;
        if node == a || node == b { node ^ a ^ b } else { node }
    }

    pub fn link(&self, link: Link) -> Link {
        let (sender, to) =
            (self.node(self.wiring.sender(link)), Id::from(self.node(link.node) as usize));
        self.wiring.link(sender, to).expect("the network is complete")
    }

    /// The image of a partition, in which node 0 too is outside the group.
    pub fn group(&self, group: u32) -> u32 {
        let image: u32 =
            (0..self.wiring.n).map(|node| (group >> node & 1) << self.node(node)).sum();
        if image & 1 == 0 { image } else { image ^ ((1 << self.wiring.n) - 1) }
    }

    /// The image of a call of a timer or a coin that has been learned.
    pub fn call(&self, local: u32, call: Call) -> Call {
        self.calls.get(&(local, call)).copied().unwrap_or(call)
    }

    /// Swaps the seats of a tuple of local states.
    #[inline]
    pub fn permute_locals(&self, locals: &mut [u32]) {
        locals.iter_mut().for_each(|local| *local = self.locals.of(*local));
        locals.swap(self.seats.0 as usize, self.seats.1 as usize);
    }

    /// Whether a tuple of local states is its own image.
    pub fn fixes(&self, locals: &[u32]) -> bool {
        (0..).zip(locals).all(|(node, &it)| self.locals.of(it) == locals[self.node(node) as usize])
    }

    /// Swaps the seats of a whole state, unless the image of one of its words has no number yet.
    #[inline]
    pub fn permute(&self, tables: &Tables, words: &mut [u32]) -> bool {
        let (n, last) = (self.wiring.n as usize, words.len() - 1);
        let mut image = words[last];
        if image != 0 && tables.environment(words).split != 0 {
            let Some(number) = tables.environments.get_index_of(&self.environment(tables, words))
            else {
                return false;
            };
            image = number as u32;
        }
        if self.moves_messages {
            if !words[n..last].iter().all(|it| *it == EMPTY || self.channels.contains_key(it)) {
                return false;
            }
            words[n..last]
                .iter_mut()
                .filter(|it| **it != EMPTY)
                .for_each(|it| *it = self.channels[it]);
        }
        words[last] = image;
        words[..n].iter_mut().for_each(|local| *local = self.locals.of(*local));
        self.places.iter().for_each(|&(a, b)| words.swap(a, b));
        true
    }

    fn environment(&self, tables: &Tables, words: &[u32]) -> Environment {
        let environment = tables.environment(words);
        Environment { split: self.group(environment.split), ..environment }
    }

    /// Numbers the image of each word of a state.
    pub fn prepare(&mut self, tables: &mut Tables, words: &[u32]) {
        tables.environments.insert(self.environment(tables, words));
        for &channel in &words[self.wiring.n as usize..words.len() - 1] {
            let messages = tables.queues.contents(channel).map(|it| self.messages.of(it)).collect();
            self.channels.insert(channel, tables.queues.of(messages));
        }
    }

    /// Learns from `on_start` in a seat. This and the next tell whether the model still seems symmetric.
    pub fn learn_start(&mut self, tables: &mut Tables, seat: Seat, twin: Seat) -> bool {
        let (Ok(own), Ok(other)) = (tables.start(seat), tables.start(twin)) else { return false };
        self.pairs(tables, own, other).is_some_and(|pairs| self.bind(pairs))
    }

    /// Learns from a call that has been made, in a local state whose image is known.
    pub fn learn(&mut self, tables: &mut Tables, local: u32, call: Call) -> bool {
        let (own, twin) =
            (tables.known(local, call).expect("it has been made"), self.locals.of(local));
        let (node, brief) = (tables.local(local).seat.index, tables.brief(local));
        let weight = |local, option: u32| tables.local(local).coin[option as usize].1;
        let candidates = match call {
            Call::Message { port, message } => {
                let port = self.link(Link { node, port }).port;
                vec![Call::Message { port, message: self.messages.of(message) }]
            }
            Call::Life(_) => vec![call],
            _ if self.calls.contains_key(&(local, call)) => vec![self.call(local, call)],
            Call::Timer(first) => (first..brief.timers).chain(0..first).map(Call::Timer).collect(),
            Call::Coin(first) => {
                let options = (first..brief.options).chain(0..first);
                options
                    .filter(|&it| weight(twin, it) == weight(local, first))
                    .map(Call::Coin)
                    .collect()
            }
        };
        // Any pairing of timers or options that works to the end is a proof.
        for image in candidates {
            if self.calls.get(&(twin, image)).is_none_or(|&it| it == call)
                && let Ok(other) = tables.call(twin, image)
                && let Some(pairs) = self.pairs(tables, own, other)
            {
                if matches!(call, Call::Timer(_) | Call::Coin(_)) {
                    self.calls.extend([((local, call), image), ((twin, image), call)]);
                }
                return self.bind(pairs);
            }
        }
        false
    }

    /// What must be each other's images for `other` to be the image of `own`, if it can be.
    fn pairs(&self, tables: &Tables, own: Effect, other: Effect) -> Option<Pairs> {
        let outward = |effect: Effect| {
            let (local, sends) = (tables.local(effect.local), Tables::sends_of(effect).len());
            let (status, counts) =
                (&local.status, (local.timers.len(), local.coin.len(), effect.aborts, sends));
            (status.role, status.finished, &status.beyond, status.service, local.life, counts)
        };
        let mut pairs = Pairs { locals: Vec::new(), messages: Vec::new() };
        let aborts = tables.aborts(own).iter().zip(tables.aborts(other));
        for (&own, &other) in [(&own, &other)].into_iter().chain(aborts) {
            let sent = tables.sends[Tables::sends_of(own)].iter().map(|it| (self.link(it.0), it.1));
            let mut both = [Vec::from_iter(sent), tables.sends[Tables::sends_of(other)].to_vec()];
            both.iter_mut().for_each(|sends| sends.sort_by_key(|send| send.0));
            let sends = || both[0].iter().zip(&both[1]);
            let is_image = outward(own) == outward(other)
                && self.locals.allows(own.local, other.local)
                && sends().all(|(a, b)| a.0 == b.0 && self.messages.allows(a.1, b.1));
            pairs.locals.push(is_image.then_some((own.local, other.local))?);
            pairs.messages.extend(sends().map(|(a, b)| (a.1, b.1)));
        }
        Some(pairs)
    }

    fn bind(&mut self, Pairs { locals, messages }: Pairs) -> bool {
        self.moves_messages |= messages.iter().any(|(a, b)| a != b);
        locals.into_iter().all(|(a, b)| self.locals.bind(a, b))
            && messages.into_iter().all(|(a, b)| self.messages.bind(a, b))
    }
}
