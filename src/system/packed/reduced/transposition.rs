//! What swapping two seats of a complete network does to local states and messages, as it is learned
//! from the handlers.
//!
//! Every call is put to the test of [`Permutation`]. That says
//! which local states and messages are each other's images. While no two calls disagree, the swap
//! maps each run to a run, whatever the model keeps in its states.

use super::super::channels::EMPTY;
use super::super::permutation::{Correspondence, Permutation};
use super::super::step::Layout;
use super::super::tables::{Call, Tables};
use crate::network::{Environment, Input, Link, Outage};
use crate::protocol::Seat;
use rustc_hash::FxHashMap;

const UNKNOWN: u32 = u32::MAX;

/// A map that is its own inverse, and is known in part.
#[derive(Default)]
pub(crate) struct Involution(Vec<u32>);

impl Involution {
    #[inline]
    pub fn of(&self, item: u32) -> u32 {
        self.0[item as usize]
    }

    pub fn get(&self, item: u32) -> Option<u32> {
        self.0.get(item as usize).copied().filter(|&image| image != UNKNOWN)
    }

    fn allows(&self, a: u32, b: u32) -> bool {
        self.get(a).is_none_or(|image| image == b) && self.get(b).is_none_or(|image| image == a)
    }

    fn bind(&mut self, a: u32, b: u32) -> bool {
        let is_allowed = self.allows(a, b);
        self.0.resize(self.0.len().max(a.max(b) as usize + 1), UNKNOWN);
        (self.0[a as usize], self.0[b as usize]) = (b, a);
        is_allowed
    }
}

pub(crate) struct Transposition {
    pub seats: (u32, u32),
    permutation: Permutation,
    /// With clocks, a node and its image must set the very same timers.
    has_clocks: bool,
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

impl Transposition {
    pub fn new(layout: &Layout, seats: (u32, u32), has_clocks: bool) -> Self {
        let (locals, messages, moves_messages, calls, places, channels) = Default::default();
        let mut permutation = Permutation {
            wiring: layout.wiring,
            seats: (0..layout.wiring.n).collect(),
            reflects: false,
        };
        permutation.seats.swap(seats.0 as usize, seats.1 as usize);
        let mut swap = Self {
            seats,
            permutation,
            has_clocks,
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
        self.permutation.node(node)
    }

    pub fn link(&self, link: Link) -> Link {
        self.permutation.link(link)
    }

    pub fn outage(&self, outage: Outage) -> Outage {
        outage.permuted(self.permutation.wiring.n, |seat| self.node(seat))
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
        (0..)
            .zip(locals)
            .all(|(node, &local)| self.locals.of(local) == locals[self.node(node) as usize])
    }

    /// Swaps the seats of a whole state, unless the image of one of its words has no number yet.
    #[inline]
    pub fn permute(&self, tables: &Tables, words: &mut [u32]) -> bool {
        let (n, last) = (self.permutation.wiring.n as usize, words.len() - 1);
        let mut image = words[last];
        if image != 0 && !tables.environment(words).outages.is_empty() {
            let Some(number) = tables.environments.get_index_of(&self.environment(tables, words))
            else {
                return false;
            };
            image = number as u32;
        }
        if self.moves_messages {
            if !words[n..last]
                .iter()
                .all(|channel| *channel == EMPTY || self.channels.contains_key(channel))
            {
                return false;
            }
            words[n..last]
                .iter_mut()
                .filter(|channel| **channel != EMPTY)
                .for_each(|channel| *channel = self.channels[channel]);
        }
        words[last] = image;
        words[..n].iter_mut().for_each(|local| *local = self.locals.of(*local));
        self.places.iter().for_each(|&(a, b)| words.swap(a, b));
        true
    }

    fn environment(&self, tables: &Tables, words: &[u32]) -> Environment {
        let environment = tables.environment(words);
        let mut outages = Vec::from_iter(environment.outages.iter().map(|&open| self.outage(open)));
        outages.sort_unstable();
        Environment { budget: environment.budget, outages }
    }

    /// Numbers the image of each word of a state.
    pub fn prepare(&mut self, tables: &mut Tables, words: &[u32]) {
        tables.environments.insert(self.environment(tables, words));
        for &channel in &words[self.permutation.wiring.n as usize..words.len() - 1] {
            let messages =
                tables.queues.contents(channel).map(|message| self.messages.of(message)).collect();
            self.channels.insert(channel, tables.queues.of(messages));
        }
    }

    /// Learns from `on_start` in a seat. This and the next tell whether the model still seems symmetric.
    pub fn learn_start(&mut self, tables: &mut Tables, seat: Seat, twin: Seat) -> bool {
        let (Ok(own), Ok(other)) = (tables.start(seat), tables.start(twin)) else { return false };
        self.permutation.correspondence(tables, own, other).is_some_and(|found| self.bind(found))
    }

    /// Learns from a call that has been made, in a local state whose image is known.
    pub fn learn(&mut self, tables: &mut Tables, local: u32, call: Call) -> bool {
        let (own, twin) =
            (tables.known(local, call).expect("it has been made"), self.locals.of(local));
        let (node, brief) = (tables.local(local).seat.index, tables.brief(local));
        let weight = |local, option: u32| tables.local(local).coin[option as usize].1;
        let candidates = match call {
            Call::Handle(Input::Message { port, message }) => {
                let port = self.link(Link { node, port }).port;
                vec![Call::Handle(Input::Message { port, message: self.messages.of(message) })]
            }
            Call::START | Call::Become(_) => vec![call],
            Call::Handle(Input::Timer(_)) if self.has_clocks => vec![call],
            _ if self.calls.contains_key(&(local, call)) => vec![self.call(local, call)],
            Call::Handle(Input::Timer(first)) => {
                (first..brief.timers).chain(0..first).map(Input::Timer).map(Call::Handle).collect()
            }
            Call::Handle(Input::Outside(first)) => (first..brief.inputs.into())
                .chain(0..first)
                .map(Input::Outside)
                .map(Call::Handle)
                .collect(),
            Call::Handle(Input::Coin(first)) => {
                let options = (first..brief.options).chain(0..first);
                options
                    .filter(|&option| weight(twin, option) == weight(local, first))
                    .map(Input::Coin)
                    .map(Call::Handle)
                    .collect()
            }
        };
        // Any pairing of timers or options that works to the end is a proof.
        let is_free =
            |image: &Call| self.calls.get(&(twin, *image)).is_none_or(|&back| back == call);
        let is_consistent = |found: &Correspondence| {
            found.locals.iter().all(|&(a, b)| self.locals.allows(a, b))
                && found.messages.iter().all(|&(a, b)| self.messages.allows(a, b))
        };
        let candidates = (twin, candidates.into_iter().filter(is_free));
        let Some((image, found)) =
            self.permutation.find_image(tables, own, candidates, is_consistent)
        else {
            return false;
        };
        if matches!(call, Call::Handle(Input::Timer(_) | Input::Coin(_) | Input::Outside(_))) {
            self.calls.extend([((local, call), image), ((twin, image), call)]);
        }
        self.bind(found)
    }

    fn bind(
        &mut self,
        Correspondence { locals, messages, has_same_timers }: Correspondence,
    ) -> bool {
        self.moves_messages |= messages.iter().any(|(a, b)| a != b);
        (has_same_timers || !self.has_clocks)
            && locals.into_iter().all(|(a, b)| self.locals.bind(a, b))
            && messages.into_iter().all(|(a, b)| self.messages.bind(a, b))
    }
}
