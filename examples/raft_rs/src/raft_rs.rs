//! TiKV's raft-rs 0.7.0, driven by the usual Ready loop. Seat i is the server with the id i + 1.

use crate::flaw::Flaw;
use hustings::{About, Io, Key, Machine, Observed, Property, Role, Seat, Synchrony};
use raft::{INVALID_ID, StateRole, prelude::*, storage::MemStorage};
use std::{collections::BTreeMap, collections::HashSet, num::NonZero, time::Duration};

hustings::params! {
    #[derive(Clone)]
    pub struct Settings {
        prevote: bool = "off", "if on, a node asks whether it could win before it raises its term";
        check_quorum: bool = "off", "if on, a leader that cannot reach a majority steps down";
        priority: Vec<i64> = "0", "each node's election priority, as in 0/0/5; 0 if left out";
        terms: NonZero<u64> = "2", "the last term that a search explores";
        first_term: u64 = "0", "the term in which a node starts if it has saved nothing";
        tick: Duration = "75ms", "the time between ticks";
        election_tick: u16 = "3", "the shortest election timeout, in ticks";
        heartbeat_tick: u16 = "1", "the time between heartbeats, in ticks";
        flaw: Flaw = "none", "a bug to add: send-first, no-votes, no-elapsed or no-progress";
    }
    require (1..election_tick).contains(&heartbeat_tick), "give 0 < heartbeat-tick < election-tick";
}

pub struct Server(RawNode<MemStorage>, Settings);

impl Server {
    fn drain(&mut self, io: &mut Io<Self>) {
        let Self(node, settings) = self;
        let send = |messages: Vec<Message>, io: &mut Io<Self>| {
            messages.into_iter().for_each(|message| io.send(message.to as usize - 1, message))
        };
        while node.has_ready() {
            let mut ready = node.ready();
            send(ready.take_messages(), io);
            if settings.flaw == Flaw::SendFirst {
                send(ready.take_persisted_messages(), io);
            }
            if ready.hs().is_some() || !ready.entries().is_empty() {
                node.store().wl().append(ready.entries()).unwrap();
                node.store().wl().set_hardstate(node.raft.hard_state());
                io.save((node.raft.hard_state(), node.raft.raft_log.all_entries()));
            }
            send(ready.take_persisted_messages(), io);
            send(node.advance(ready).take_messages(), io);
            node.advance_apply();
        }
        // raft-rs draws its timeouts itself, from a range that `boot` makes vast. So a vast
        // timeout is a new one, which hustings draws again. A leader has no use for it.
        let least = usize::from(settings.election_tick);
        if node.raft.randomized_election_timeout() >= 2 * least {
            node.raft.set_randomized_election_timeout(least);
            if node.raft.state != StateRole::Leader {
                io.draw(least as u64..2 * least as u64);
            }
        }
    }
}

impl Machine for Server {
    type Params = Settings;
    type Msg = Message;
    type Storage = (HardState, Vec<Entry>);
    /// The term.
    type Facts = u64;
    const ABOUT: About = About::new("raft-rs", "TiKV's raft-rs 0.7.0, unmodified");

    fn boot(given: &Settings, seat: Seat, disk: Option<&Self::Storage>, io: &mut Io<Self>) -> Self {
        let store = MemStorage::new_with_conf_state((1..=seat.n() as u64, []));
        let new = (HardState { term: given.first_term, ..Default::default() }, Vec::new());
        let (hard_state, entries) = disk.unwrap_or(&new);
        store.wl().append(entries).unwrap();
        store.wl().set_hardstate(hard_state.clone());
        let config = Config {
            election_tick: given.election_tick.into(),
            heartbeat_tick: given.heartbeat_tick.into(),
            max_election_tick: usize::MAX,
            pre_vote: given.prevote,
            check_quorum: given.check_quorum,
            priority: given.priority.get(usize::from(seat.id())).copied().unwrap_or(0),
            ..Config::new(usize::from(seat.id()) as u64 + 1)
        };
        let node = RawNode::new(&config, store, &slog::Logger::root(slog::Discard, slog::o!()));
        let mut server = Self(node.unwrap(), given.clone());
        server.drain(io);
        server
    }

    fn receive(&mut self, _: usize, message: Message, io: &mut Io<Self>) {
        self.0.step(message).unwrap();
        self.drain(io);
    }

    fn tick(&mut self, io: &mut Io<Self>) {
        self.0.tick();
        self.drain(io);
    }

    fn drawn(&mut self, timeout: u64, _: &mut Io<Self>) {
        self.0.raft.set_randomized_election_timeout(timeout as usize);
    }

    fn tick_period(settings: &Settings) -> Duration {
        settings.tick
    }

    fn role(&self) -> Role {
        match (self.0.raft.state, self.0.raft.leader_id) {
            (StateRole::Leader, _) => Role::Leader,
            (_, INVALID_ID) => Role::Undecided,
            _ => Role::Subordinate,
        }
    }

    fn facts(&self) -> u64 {
        self.0.raft.term
    }

    fn key(&self) -> Option<impl Key> {
        let (raft, flaw) = (&self.0.raft, self.1.flaw);
        let log = Vec::from_iter(raft.raft_log.all_entries().iter().map(|entry| entry.term));
        let votes = BTreeMap::from_iter(raft.prs().votes().clone());
        let progress = BTreeMap::from_iter(raft.prs().iter().map(|(&id, peer)| {
            let is_active = peer.recent_active && raft.check_quorum && id != raft.id;
            (id, (peer.matched, peer.next_idx, peer.state as u8, peer.paused, is_active))
        }));
        Some((
            (raft.state as u8, raft.vote, raft.raft_log.committed, log),
            (raft.heartbeat_elapsed(), raft.randomized_election_timeout()),
            (flaw != Flaw::NoElapsed).then_some(raft.election_elapsed),
            (flaw != Flaw::NoVotes).then_some(votes),
            (flaw != Flaw::NoProgress && raft.state == StateRole::Leader).then_some(progress),
        ))
    }

    fn properties(_: &Settings) -> Vec<Property<Observed<u64>>> {
        vec![Property::<Observed<u64>>::invariant("one-leader-a-term", |view| {
            let mut terms = HashSet::new();
            view.leaders().all(|leader| terms.insert(**leader.state))
        })]
    }

    fn beyond(settings: &Settings, &term: &u64) -> Option<String> {
        (term > settings.terms.get()).then(|| format!("term {}", settings.terms))
    }

    fn synchrony(_: &Settings) -> Synchrony {
        Synchrony::Unreliable
    }
}
