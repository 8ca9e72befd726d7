//! The moves that a packed state offers.

use super::channels::EMPTY;
use super::reduction::{Movers, Reduction};
use super::tables::Tables;
use crate::network::faults::Effect;
use crate::network::{Environment, Input, Life, Link, Move, Order, Scenario, Wiring, reach};
use crate::protocol::{Fault, members};

/// The most channels for which [`EnabledMoves::picks`] is kept.
const MAX_REMEMBERED: usize = 20;

/// Lists the moves of states of one size of network.
#[derive(Clone)]
pub(crate) struct EnabledMoves {
    /// Those of the state that was listed last, with faults at the end.
    pub moves: Vec<Move>,
    pub reduction: Reduction,
    /// See [`Budget::on_channel`](crate::network::Budget::on_channel).
    postpones_faults: bool,
    /// Whether a message can be held back, which leaves a FIFO channel with more than one head.
    has_clocks_and_reorder: bool,
    /// Whether an outage need not heal.
    is_lasting: bool,
    wiring: Wiring,
    n: usize,
    ports: usize,
    /// Each channel, and the node that feeds it: the receiver itself, where a graph has no such edge.
    pub links: Vec<Link>,
    senders: Vec<u32>,
    /// Where channels are FIFO and every node only waits for a message, the persistent set depends on
    /// nothing but which channels hold one. For each such set, as bits, this has the channels that
    /// deliver, or 0 until that is known. It is empty for other networks.
    picks: Vec<u32>,
}

impl EnabledMoves {
    pub fn new(tables: &Tables, wiring: Wiring) -> Self {
        let (n, ports) = (wiring.n as usize, wiring.ports());
        let feeder = |link: Link| {
            let (graph, sender) = (tables.actors.graph.as_ref(), wiring.sender(link));
            reach(graph, sender, link).map_or(link.node, |_| sender)
        };
        let (links, senders) = wiring.links().map(|link| (link, feeder(link))).unzip();
        let remembers = tables.queues.is_fifo() && n * ports <= MAX_REMEMBERED;
        let picks = vec![0; if remembers { 1 << (n * ports) } else { 0 }];
        Self {
            moves: Vec::new(),
            reduction: Reduction::None,
            postpones_faults: false,
            has_clocks_and_reorder: false,
            is_lasting: false,
            wiring,
            n,
            ports,
            links,
            senders,
            picks,
        }
    }

    /// Takes on a scenario of the same size, and the way in which it is searched.
    pub fn configure(&mut self, scenario: &Scenario, reduction: Reduction, postpones_faults: bool) {
        let has_reorder = scenario.all_faults().any(|(fault, _)| fault.kind == Fault::Reorder);
        self.has_clocks_and_reorder = has_reorder && scenario.has_clocks();
        self.postpones_faults = postpones_faults && !self.has_clocks_and_reorder;
        (self.reduction, self.is_lasting) = (reduction, scenario.lasting);
    }

    /// Lists the moves of the state that `words` spell, and tells whether all are faults.
    #[inline]
    pub fn list(&mut self, tables: &Tables, words: &[u32]) -> bool {
        let (locals, rest) = words.split_at(self.n);
        let (channels, number) = (&rest[..rest.len() - 1], rest[rest.len() - 1] as usize);
        self.moves.clear();
        if tables.queues.order == Order::Set && locals.iter().any(|&local| tables.is_beyond(local))
        {
            return true;
        } else if number != 0 {
            // A fault on links bears on many channels, an input can make an idle node send, and a
            // scheduler may choose a fault after seeing a coin.
            let environment = &tables.environments[number];
            let reduces = self.reduction == Reduction::PersistentSets
                && environment.outages.is_empty()
                && !environment
                    .budget
                    .has(|fault| fault.kind.strikes_links() || fault.kind == Fault::Input);
            let reduction = if reduces { self.reduction } else { Reduction::None };
            let movers = self.steps(reduction, environment, tables, locals, channels);
            let is_optional = self.is_lasting;
            let is_still = self.moves.is_empty() && (is_optional || environment.outages.is_empty());
            self.moves.extend(
                environment.outages.iter().map(|&outage| Move::Heal { outage, is_optional }),
            );
            self.faults(
                environment,
                if is_still { Movers::All } else { movers },
                tables,
                locals,
                channels,
            );
            return is_still;
        }
        let heads = self.heads(tables, words);
        self.moves.clear();
        let is_idle =
            || tables.only_wait(locals) && channels.iter().all(|&channel| channel == EMPTY);
        if heads == 0 && !is_idle() {
            self.steps(self.reduction, &tables.environments[0], tables, locals, channels);
        }
        self.moves.extend(members(heads).map(|channel| Move::head_of(self.links[channel])));
        self.moves.is_empty()
    }

    /// A bit for each channel whose head may be delivered, where those are all the moves of a state
    /// and can be told from memory. Otherwise 0.
    #[inline(always)]
    pub fn heads(&mut self, tables: &Tables, words: &[u32]) -> u32 {
        self.heads_given(tables, words, occupied)
    }

    /// The same, where the caller has a quicker way to tell which channels are [`occupied`].
    #[inline(always)]
    pub fn heads_given(
        &mut self,
        tables: &Tables,
        words: &[u32],
        occupied: impl FnOnce(&[u32]) -> usize,
    ) -> u32 {
        let (locals, rest) = words.split_at(self.n);
        let Some((0, channels)) = rest.split_last() else { return 0 };
        if self.reduction != Reduction::PersistentSets
            || self.picks.is_empty()
            || !tables.only_wait(locals)
        {
            return 0;
        }
        let full = occupied(channels);
        if self.picks[full] == 0 && full != 0 {
            self.picks[full] = self.heads_anew(tables, locals, channels);
        }
        // Every search that a test makes holds the memory to the plain way.
        #[cfg(test)]
        {
            self.heads_anew(tables, locals, channels);
            let remembered =
                members(self.picks[full]).map(|index| Move::head_of(self.links[index]));
            assert_eq!(Vec::from_iter(remembered), self.moves);
        }
        self.picks[full]
    }

    #[cold]
    fn heads_anew(&mut self, tables: &Tables, locals: &[u32], channels: &[u32]) -> u32 {
        self.moves.clear();
        self.steps(Reduction::PersistentSets, &tables.environments[0], tables, locals, channels);
        let delivers = |&channel: &usize| self.moves.contains(&Move::head_of(self.links[channel]));
        (0..self.links.len()).filter(delivers).map(|channel| 1 << channel).sum()
    }

    /// The coins, deliveries and timeouts that `reduction` keeps.
    fn steps(
        &mut self,
        reduction: Reduction,
        environment: &Environment,
        tables: &Tables,
        locals: &[u32],
        channels: &[u32],
    ) -> Movers {
        let (wiring, ports, moves) = (self.wiring, self.ports, &mut self.moves);
        let mut list = |node: u32| {
            let brief = tables.brief(locals[node as usize]);
            if brief.options > 0 {
                return moves.extend(
                    (0..brief.options)
                        .map(|option| Move::Handle { node, input: Input::Coin(option) }),
                );
            }
            let arrives = |&(link, _): &(Link, u32)| match brief.life {
                Life::Up => true,
                Life::Down | Life::Unstarted => tables.queues.order != Order::Set,
                life => life == Life::Paused && environment.parts(wiring, link),
            };
            for (link, channel) in inbound(node, ports, channels).filter(arrives) {
                if tables.queues.is_fifo() && !tables.queues.has_late {
                    moves.push(Move::head_of(link));
                } else {
                    let ready = tables.queues.ready(channel);
                    moves.extend(ready.map(|position| Move::deliver(link, position)));
                }
            }
            (0..brief.timers)
                .for_each(|timer| moves.push(Move::Handle { node, input: Input::Timer(timer) }));
            if brief.life != Life::Up && !brief.halted {
                moves.push(Move::Handle { node, input: Input::Start });
            }
        };
        let fifo = tables.queues.is_fifo() && environment.budget.left(Fault::Reorder) == 0;
        let movers = reduction.movers(tables, locals, channels, &self.senders, fifo);
        match movers {
            Movers::All => (0..self.n as u32).for_each(list),
            Movers::One(node) => list(node),
            Movers::Set(mut set) => {
                while set != 0 {
                    list(set.trailing_zeros());
                    set &= set - 1;
                }
            }
        }
        movers
    }

    /// The faults that strike the `movers` or their channels, but for those inside a handler.
    fn faults(
        &mut self,
        environment: &Environment,
        movers: Movers,
        tables: &Tables,
        locals: &[u32],
        channels: &[u32],
    ) {
        let (budget, moves) = (&environment.budget, &mut self.moves);
        let has_other_faults = budget.has(|fault| !fault.kind.strikes_messages());
        for (node, &local) in (0..).zip(locals).filter(|entry| movers.include(entry.0)) {
            let brief = tables.brief(local);
            let victim = brief.victim(node);
            if brief.halted {
                continue;
            }
            for (link, channel) in inbound(node, self.ports, channels) {
                let queues = &tables.queues;
                let waiting = 1..if queues.is_fifo() { queues.get(channel).length } else { 1 };
                let ready =
                    queues.ready(channel).take(if queues.is_fifo() { 1 } else { usize::MAX });
                let own = self.wiring.is_loopback(link);
                budget.on_channel(
                    (link, own, victim),
                    (ready, waiting),
                    self.postpones_faults,
                    moves,
                );
                if !self.has_clocks_and_reorder {
                    continue;
                }
                for fault in budget.against(victim, |effect| effect == Effect::Reorder) {
                    let is_on_time =
                        |&position: &u32| !queues.is_late(queues.at(channel, position));
                    let on_time = queues.ready(channel).filter(is_on_time);
                    moves.extend(on_time.map(|position| Move::Delay { fault, link, position }));
                }
            }
            if has_other_faults {
                let inputs = 0..if budget.left(Fault::Input) > 0 { brief.inputs.into() } else { 0 };
                moves.extend(
                    inputs.map(|index| Move::Handle { node, input: Input::Outside(index) }),
                );
                moves.extend(budget.stops(victim).map(|fault| Move::Fail { fault, node }));
            }
        }
        let nodes = (0..self.wiring.n).map(|node| tables.brief(locals[node as usize]).victim(node));
        let has_link = |from, to| self.wiring.has_link(tables.actors.graph.as_ref(), from, to);
        environment.on_links(nodes, has_link, moves);
    }
}

/// Bit i is set if channel i holds a message. Channels past the width of a word are left out.
#[inline]
pub(super) fn occupied(channels: &[u32]) -> usize {
    channels.iter().rfold(0, |bits, &channel| bits << 1 | usize::from(channel != EMPTY))
}

/// The channels into a node that hold a message.
#[inline]
fn inbound(node: u32, ports: usize, channels: &[u32]) -> impl Iterator<Item = (Link, u32)> {
    (0..)
        .zip(&channels[node as usize * ports..][..ports])
        .filter(|&(_, &channel)| channel != EMPTY)
        .map(move |(port, &channel)| (Link { node, port }, channel))
}
