//! Dead messages: those whose delivery can never change a node, and which are dropped at once.
//!
//! What a message can still do at a node is the union of what it does in each local state that the
//! node can come to. Those are known only as the search takes their steps, so a message is assumed
//! to do no more than is known. Each assumption is carried along every later step, restarts included.
//! One that the search has relied on and that then proves false is a contradiction, after which the
//! search must start again.

use super::super::step::Layout;
use super::super::tables::{Call, Tables};
use crate::network::{Input, Life, Link, Scenario};
use crate::protocol::{Fault, Service};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A port, and a message that arrives on it.
pub(crate) type Arrival = (u32, u32);

/// What an arrival can do from some local state on: draw the replies of this number, or [`LIVE`].
pub(crate) type Fate = u32;

/// It can change the node.
pub(super) const LIVE: Fate = Fate::MAX;

/// It draws no reply.
const SILENT: Fate = 0;

/// How many of a node's own steps are taken ahead of the search, which saves it most fresh starts.
const LOOKAHEAD: u8 = 3;

#[derive(Clone, Default)]
struct Neighbours {
    next: Vec<u32>,
    previous: Vec<u32>,
    /// The arrivals that have a fate here.
    arrivals: Vec<Arrival>,
    looked_ahead: u8,
}

pub(crate) struct DeadMessages {
    /// Each with whether the search has relied on it.
    fates: FxHashMap<(u32, Arrival), (Fate, bool)>,
    /// Sorted sets of replies.
    replies: IndexSet<Vec<(Link, u32)>, FxBuildHasher>,
    locals: Vec<Neighbours>,
    steps: FxHashSet<(u32, u32)>,
    /// How many of the tables' calls have been taken in.
    absorbed: usize,
    restarts: bool,
    /// With clocks, a message also matters if it sets a timer afresh or draws any reply.
    has_clocks: bool,
    pub is_contradicted: bool,
    /// Whether some reply goes to a node that did not send what drew it. Until then, a move can kill
    /// only the messages to and from its own node.
    pub has_third_parties: bool,
}

impl DeadMessages {
    pub fn new(scenario: &Scenario) -> Self {
        let (fates, locals, steps, is_contradicted, has_third_parties) = Default::default();
        let replies = IndexSet::from_iter([Vec::new()]);
        Self {
            fates,
            replies,
            locals,
            steps,
            absorbed: 0,
            restarts: scenario.budget().left(Fault::Restart) > 0,
            has_clocks: scenario.has_clocks(),
            is_contradicted,
            has_third_parties,
        }
    }

    /// Keeps what is known, for a search that has relied on nothing yet.
    pub fn begin(&mut self) {
        self.fates.values_mut().for_each(|fate| fate.1 = false);
        self.is_contradicted = false;
    }

    #[inline]
    pub fn known(&self, local: u32, arrival: Arrival) -> Option<Fate> {
        self.fates.get(&(local, arrival)).filter(|fate| fate.1).map(|fate| fate.0)
    }

    #[inline]
    pub fn replies(&self, fate: Fate) -> &[(Link, u32)] {
        &self.replies[fate as usize]
    }

    /// A fate that the search will rely on.
    pub fn assume(
        &mut self,
        tables: &mut Tables,
        layout: &Layout,
        local: u32,
        arrival: Arrival,
    ) -> Fate {
        self.look_ahead(tables, local, LOOKAHEAD);
        self.absorb(tables, layout);
        self.carry(tables, layout, local, arrival);
        let fate = self.fates.get_mut(&(local, arrival)).expect("it has just been given one");
        fate.1 = true;
        fate.0
    }

    /// Carries every assumption along the steps that have been taken since the last time.
    pub fn absorb(&mut self, tables: &mut Tables, layout: &Layout) {
        while let Some(&(local, call)) = tables.calls().get(self.absorbed) {
            self.absorbed += 1;
            let effect = tables.known(local, call).expect("it has been made");
            let nexts: Vec<_> = tables
                .aborts(effect)
                .iter()
                .chain([&effect])
                .map(|outcome| outcome.local)
                .collect();
            for next in nexts {
                if next == local || !self.steps.insert((local, next)) {
                    continue;
                }
                self.at(local).next.push(next);
                self.at(next).previous.push(local);
                for arrival in self.at(local).arrivals.clone() {
                    if self.fates[&(local, arrival)].0 != LIVE {
                        self.carry(tables, layout, next, arrival);
                    }
                }
            }
        }
    }

    fn at(&mut self, local: u32) -> &mut Neighbours {
        if self.locals.len() <= local as usize {
            self.locals.resize(local as usize + 1, Neighbours::default());
        }
        &mut self.locals[local as usize]
    }

    fn look_ahead(&mut self, tables: &mut Tables, local: u32, depth: u8) {
        let brief = tables.brief(local);
        if brief.halted || self.at(local).looked_ahead >= depth {
            return;
        }
        self.at(local).looked_ahead = depth;
        let timers = if brief.options == 0 { brief.timers } else { 0 };
        let restarts =
            self.restarts && depth == LOOKAHEAD && brief.service != Some(Service::Reliable);
        let goes_down = restarts.then_some(Call::Become(Life::Down));
        let outage = if brief.life != Life::Up { Some(Call::START) } else { goes_down };
        let calls = (0..brief.options)
            .map(Input::Coin)
            .chain((0..timers).map(Input::Timer))
            .map(Call::Handle);
        for call in calls.chain(outage) {
            if let Ok(effect) = tables.call(local, call) {
                self.look_ahead(tables, effect.local, depth - 1);
            }
        }
    }

    /// Gives an arrival a fate at `first` and at all that follows it, and lets all that comes before
    /// know of those.
    fn carry(&mut self, tables: &mut Tables, layout: &Layout, first: u32, arrival: Arrival) {
        let (mut unseen, mut news) = (vec![first], Vec::new());
        while let Some(local) = unseen.pop() {
            let fate = match self.fates.get(&(local, arrival)) {
                Some(known) => known.0,
                None => {
                    let fate = self.immediate(tables, layout, local, arrival);
                    self.fates.insert((local, arrival), (fate, false));
                    self.at(local).arrivals.push(arrival);
                    unseen.extend(self.at(local).next.iter().filter(|_| fate != LIVE));
                    fate
                }
            };
            news.extend((fate != SILENT).then_some(local));
        }
        while let Some(local) = news.pop() {
            let later = self.fates[&(local, arrival)].0;
            for at in 0..self.at(local).previous.len() {
                let earlier = self.at(local).previous[at];
                let Some(&(own, is_relied_on)) = self.fates.get(&(earlier, arrival)) else {
                    continue;
                };
                let both = self.union(own, later);
                if both != own {
                    self.fates.insert((earlier, arrival), (both, false));
                    self.is_contradicted |= is_relied_on;
                    news.push(earlier);
                }
            }
        }
    }

    /// What an arrival does in this very local state. A node that is down or tossing handles none.
    fn immediate(
        &mut self,
        tables: &mut Tables,
        layout: &Layout,
        local: u32,
        (port, message): Arrival,
    ) -> Fate {
        let brief = tables.brief(local);
        if brief.halted || brief.life != Life::Up || brief.options > 0 {
            return SILENT;
        }
        let Some(effect) = tables.probe(local, Call::Handle(Input::Message { port, message }))
        else {
            return LIVE;
        };
        let sender = layout.wiring.sender(Link { node: tables.local(local).seat.index, port });
        let replies = tables.sends[Tables::sends_of(effect)].to_vec();
        let sets_timer = || tables.timers_of(effect).iter().any(|(_, pips)| pips.is_some());
        if self.has_clocks && (!replies.is_empty() || sets_timer()) {
            return LIVE;
        } else if replies.iter().any(|reply| reply.0.node != sender) {
            self.is_contradicted |= !std::mem::replace(&mut self.has_third_parties, true);
        }
        self.intern(replies)
    }

    fn union(&mut self, a: Fate, b: Fate) -> Fate {
        match (a, b) {
            (LIVE, _) | (_, LIVE) => LIVE,
            _ if a == b => a,
            _ => self.intern([self.replies(a), self.replies(b)].concat()),
        }
    }

    fn intern(&mut self, mut replies: Vec<(Link, u32)>) -> Fate {
        replies.sort_unstable();
        replies.dedup();
        self.replies.insert_full(replies).0 as Fate
    }
}
