//! The symmetry of a complete network: which seats are interchangeable, and one state for each orbit.
//!
//! Seats fall into classes, and swaps of neighbours in a class generate the permutations. A state is
//! sorted by colours that no permutation changes, found by colour refinement. Where those leave a
//! tie that is no symmetry of the state, an orbit may keep several states, which costs time alone.

use super::super::step::Layout;
use super::super::store::scramble;
use super::super::tables::{Effect, Tables};
use super::transposition::Transposition;
use crate::network::{Link, Scenario};
use crate::protocol::Seat;
use crate::system::Stop;
use stateright::actor::Id;

/// Two seats whose nodes behave differently.
pub(crate) type Conflict = (u32, u32);

pub(crate) struct Symmetry {
    /// Those with more than one seat, each in rising order.
    pub classes: Vec<Vec<u32>>,
    /// Class by class.
    pub swaps: Vec<Transposition>,
    seats: Vec<Seat>,
    /// At `i * n + j`, where the channel into node i from node j stands in a state.
    places: Vec<usize>,
    /// At `local * n + j`, the orbit of the pair of that local state and seat j: what the state says
    /// of that seat, such as that it has its vote. It is 0 until it is known.
    relations: Vec<u64>,
    /// The orbit of each message.
    kinds: Vec<u64>,
    /// How many of the tables' calls have been learned from, once their starts have.
    learned: Option<usize>,
    pub conflict: Option<Conflict>,
}

/// Memory that one thread uses for one state after another.
#[derive(Clone, Default)]
pub(crate) struct Colouring {
    nodes: Vec<u64>,
    refined: Vec<u64>,
    edges: Vec<u64>,
    /// By seat, what orders the nodes of one colour. It may be empty.
    pub ties: Vec<i64>,
    /// The swaps that sort the state, in order.
    pub swaps: Vec<usize>,
}

#[inline]
fn mix(a: u64, b: u64) -> u64 {
    scramble(a.wrapping_mul(0xff51_afd7_ed55_8ccd).wrapping_add(b))
}

impl Symmetry {
    /// That of the seats which the scenario treats alike, and which are in no known conflict.
    pub fn new(
        tables: &Tables,
        layout: &Layout,
        scenario: &Scenario,
        starts: &[Effect],
        conflicts: &[Conflict],
    ) -> Option<Self> {
        let (wiring, n) = (layout.wiring, layout.n as u32);
        let seats: Vec<_> = scenario.seats(wiring.topology).collect();
        let traits = |node: u32| {
            let (seat, service) =
                (seats[node as usize], tables.brief(starts[node as usize].local).service);
            (seat.identity, seat.initiator, service)
        };
        let are_alike = |a: u32, b: u32| {
            let swapped = |seat| if seat == a || seat == b { seat ^ a ^ b } else { seat };
            traits(a) == traits(b)
                && !conflicts.contains(&(a, b))
                && scenario.is_invariant_under(swapped)
        };
        let mut classes = Vec::<Vec<u32>>::new();
        for node in 0..n {
            match classes
                .iter_mut()
                .find(|class| class.iter().all(|&member| are_alike(member, node)))
            {
                Some(class) => class.push(node),
                None => classes.push(vec![node]),
            }
        }
        classes.retain(|class| class.len() > 1);
        let pairs = classes.iter().flat_map(|class| class.windows(2));
        let swaps: Vec<_> = pairs
            .map(|pair| Transposition::new(layout, (pair[0], pair[1]), scenario.has_clocks()))
            .collect();
        let link =
            |i: u32, j| wiring.link(j, Id::from(i as usize)).expect("the network is complete");
        let links = (0..n).flat_map(|i| (0..n).map(move |j| link(i, j)));
        let places = links.map(|link: Link| layout.place(link)).collect();
        let (relations, kinds, learned, conflict) = Default::default();
        (!swaps.is_empty()).then_some(Self {
            classes,
            swaps,
            seats,
            places,
            relations,
            kinds,
            learned,
            conflict,
        })
    }

    #[inline]
    pub fn is_current(&self, tables: &Tables) -> bool {
        self.learned == Some(tables.calls().len())
    }

    /// Learns from every call that has been made, and from those that this makes.
    pub fn learn(&mut self, tables: &mut Tables, layout: &Layout) -> Result<(), Stop> {
        let mut effects = Vec::new();
        for seat in if self.learned.is_none() { self.seats.clone() } else { Vec::new() } {
            let seats = self.seats.clone();
            self.agree(|swap| {
                swap.learn_start(tables, seat, seats[swap.node(seat.index) as usize])
            })?;
            effects.extend(tables.start(seat).ok());
        }
        let mut learned = self.learned.unwrap_or(0);
        while let Some(&(local, call)) = tables.calls().get(learned) {
            layout.meter.allows(0)?;
            self.agree(|swap| swap.learn(tables, local, call))?;
            effects.extend(tables.known(local, call));
            learned += 1;
        }
        self.learned = Some(learned);
        for effect in effects {
            for local in tables.aborts(effect).iter().chain([&effect]).map(|outcome| outcome.local)
            {
                self.conflict = self.conflict.or_else(|| self.against_permutations(local));
                self.relate(local);
            }
            tables.sends[Tables::sends_of(effect)].iter().for_each(|send| self.classify(send.1));
        }
        self.conflict.map_or(Ok(()), |_| Err(Stop::Irreducible))
    }

    /// A swap that does not act on a local state as a permutation would. By Coxeter's relations, two
    /// swaps in turn must come back after three times if they share a seat, and else after two. Only
    /// then has a tuple one image for each permutation, which the judging of orbits counts on.
    fn against_permutations(&self, local: u32) -> Option<Conflict> {
        let comes_back = |a: &Transposition, b: &Transposition| {
            let times = if a.seats.1 == b.seats.0 { 3 } else { 2 };
            (0..times).fold(local, |image, _| a.locals.of(b.locals.of(image))) == local
        };
        let mut swaps = self.swaps.iter().enumerate();
        swaps
            .find(|(at, b)| !self.swaps[..*at].iter().all(|a| comes_back(a, b)))
            .map(|entry| entry.1.seats)
    }

    fn agree(&mut self, mut learn: impl FnMut(&mut Transposition) -> bool) -> Result<(), Stop> {
        self.conflict = self.conflict.or_else(|| {
            self.swaps.iter_mut().find_map(|swap| (!learn(swap)).then_some(swap.seats))
        });
        self.conflict.map_or(Ok(()), |_| Err(Stop::Irreducible))
    }

    fn relate(&mut self, local: u32) {
        let n = self.seats.len();
        let at = |(local, seat): (u32, u32)| local as usize * n + seat as usize;
        for first in (0..n as u32).map(|seat| (local, seat)) {
            let image =
                |swap: &Transposition, (local, seat)| (swap.locals.of(local), swap.node(seat));
            label(&mut self.relations, &self.swaps, first, at, image);
        }
    }

    fn classify(&mut self, message: u32) {
        label(
            &mut self.kinds,
            &self.swaps,
            message,
            |number| number as usize,
            |swap, number| swap.messages.of(number),
        );
    }

    /// Finds the swaps that sort a state.
    pub fn sort(&self, tables: &Tables, words: &[u32], colouring: &mut Colouring) {
        let (n, Colouring { nodes, refined, edges, ties: order, swaps }) =
            (self.seats.len(), colouring);
        let (environment, is_fifo) = (tables.environment(words), tables.queues.is_fifo());
        edges.clear();
        for (i, (&local, places)) in words.iter().zip(self.places.chunks(n)).enumerate() {
            let relations = &self.relations[local as usize * n..][..n];
            edges.extend((0..n).map(|j| {
                let kinds = tables
                    .queues
                    .contents(words[places[j]])
                    .map(|message| self.kinds[message as usize]);
                let channel = kinds
                    .fold(0u64, |sum, kind| sum.rotate_left(is_fifo.into()).wrapping_add(kind));
                relations[j]
                    .wrapping_add(channel.rotate_left(17))
                    .wrapping_add(environment.severs(j as u32, i as u32).into())
            }));
        }
        nodes.clear();
        nodes.extend((0..n).map(|i| edges[i * n + i]));
        let mut ties = usize::MAX;
        loop {
            let (count, least) = self.ties(nodes, edges);
            let Some(least) = least else { break };
            if count >= ties {
                nodes[least] = mix(nodes[least], 1);
            }
            ties = count;
            refined.clear();
            refined.extend((0..n).map(|i| {
                let sides = (0..n)
                    .map(|j| mix(edges[i * n + j] ^ edges[j * n + i].rotate_left(31), nodes[j]));
                mix(nodes[i], sides.fold(0, u64::wrapping_add))
            }));
            std::mem::swap(nodes, refined);
        }
        swaps.clear();
        let mut first = 0;
        for class in &self.classes {
            for at in (1..class.len()).flat_map(|end| (0..end).rev()) {
                let (a, b) = (class[at] as usize, class[at + 1] as usize);
                if (nodes[a], order.get(a)) > (nodes[b], order.get(b)) {
                    nodes.swap(a, b);
                    if !order.is_empty() {
                        order.swap(a, b);
                    }
                    swaps.push(first + at);
                }
            }
            first += class.len() - 1;
        }
    }

    /// How many pairs of seats have one colour, and a seat of the least colour among those pairs that
    /// some third seat tells apart.
    #[inline]
    fn ties(&self, nodes: &[u64], edges: &[u64]) -> (usize, Option<usize>) {
        let (n, mut count, mut least) = (nodes.len(), 0, None);
        let are_twins = |a: usize, b: usize| {
            let other = |seat| if seat == a || seat == b { seat ^ a ^ b } else { seat };
            (0..n).all(|seat| {
                edges[a * n + seat] == edges[b * n + other(seat)]
                    && edges[seat * n + a] == edges[other(seat) * n + b]
            })
        };
        for class in &self.classes {
            for (at, a) in class.iter().map(|&seat| seat as usize).enumerate() {
                for b in class[at + 1..]
                    .iter()
                    .map(|&seat| seat as usize)
                    .filter(|&b| nodes[b] == nodes[a])
                {
                    count += 1;
                    if least.is_none_or(|best: usize| nodes[a] < nodes[best]) && !are_twins(a, b) {
                        least = Some(a);
                    }
                }
            }
        }
        (count, least)
    }
}

/// Gives all of an item's orbit one label, unless it has one.
fn label<T: Copy>(
    labels: &mut Vec<u64>,
    swaps: &[Transposition],
    first: T,
    at: impl Fn(T) -> usize,
    image: impl Fn(&Transposition, T) -> T,
) {
    if labels.get(at(first)).is_some_and(|&label| label != 0) {
        return;
    }
    let (label, mut unseen) = (mix(at(first) as u64, 0x9e37_79b9) | 1 << 63, vec![first]);
    while let Some(item) = unseen.pop() {
        labels.resize(labels.len().max(at(item) + 1), 0);
        if std::mem::replace(&mut labels[at(item)], label) == 0 {
            unseen.extend(swaps.iter().map(|swap| image(swap, item)));
        }
    }
}
