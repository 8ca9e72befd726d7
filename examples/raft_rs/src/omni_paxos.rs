//! OmniPaxos 0.2.4, with an empty log. Seat i is the server with the id i + 1.
//!
//! Its election keeps its state in private fields, so there is no key to give. A search then takes
//! each history for a state of its own, and needs `--max-depth`.

use hustings::{About, Io, Machine, Observed, Property, Role, Seat, View};
use omnipaxos::ballot_leader_election::Ballot;
use omnipaxos::messages::Message;
use omnipaxos::storage::{Entry, NoSnapshot, Storage};
use omnipaxos::{ClusterConfig, OmniPaxos, ServerConfig};
use omnipaxos_storage::memory_storage::MemoryStorage;
use std::num::NonZero;
use std::time::Duration;

hustings::params! {
    pub struct Settings {
        tick: Duration = "50ms", "the time between ticks";
        election_tick: NonZero<u64> = "1", "the length of a round of heartbeats, in ticks";
    }
}

/// What the log would hold.
#[derive(Clone, Debug)]
pub struct Command;

impl Entry for Command {
    type Snapshot = NoSnapshot;
}

/// The ballot that a server has promised: its round, and the id of its leader.
#[derive(Debug, Eq, Hash, PartialEq, PartialOrd)]
pub struct Promised(u32, u64);

pub struct Server {
    node: OmniPaxos<Command, MemoryStorage<Command>>,
    saved: Ballot,
}

impl Server {
    /// OmniPaxos writes to its storage before it hands out the messages that rely on that.
    fn drain(&mut self, io: &mut Io<Self>) {
        if self.node.get_promise() != self.saved {
            self.saved = self.node.get_promise();
            io.save(self.saved);
        }
        let mut messages = Vec::new();
        self.node.take_outgoing_messages(&mut messages);
        for message in messages {
            io.send(message.get_receiver() as usize - 1, message);
        }
    }
}

impl Machine for Server {
    type Params = Settings;
    type Msg = Message<Command>;
    type Storage = Ballot;
    type Facts = Promised;
    const ABOUT: About =
        About::new("omnipaxos", "OmniPaxos 0.2.4, unmodified").assumes("two servers or more");

    fn boot(settings: &Settings, seat: Seat, saved: Option<&Ballot>, io: &mut Io<Self>) -> Self {
        let mut storage = MemoryStorage::default();
        if let Some(&promise) = saved {
            storage.set_promise(promise).unwrap();
        }
        let nodes = Vec::from_iter(1..=seat.n() as u64);
        let cluster = ClusterConfig { configuration_id: 1, nodes, flexible_quorum: None };
        let config = ServerConfig {
            pid: usize::from(seat.id()) as u64 + 1,
            election_tick_timeout: settings.election_tick.get(),
            resend_message_tick_timeout: 5 * settings.election_tick.get(),
            buffer_size: 1,
            ..ServerConfig::default()
        };
        let node = cluster.build_for_server(config, storage).unwrap();
        let mut server = Self { saved: node.get_promise(), node };
        server.drain(io);
        server
    }

    fn receive(&mut self, _: usize, message: Message<Command>, io: &mut Io<Self>) {
        self.node.handle_incoming(message);
        self.drain(io);
    }

    fn tick(&mut self, io: &mut Io<Self>) {
        self.node.tick();
        self.drain(io);
    }

    fn tick_period(settings: &Settings) -> Duration {
        settings.tick
    }

    fn role(&self) -> Role {
        match self.node.get_current_leader() {
            Some((leader, true)) if leader == self.node.get_pid() => Role::Leader,
            Some((_, true)) => Role::Subordinate,
            _ => Role::Undecided,
        }
    }

    fn facts(&self) -> Promised {
        Promised(self.saved.n, self.saved.pid)
    }

    /// A majority has promised each leader's ballot or a later one, so no earlier ballot can win.
    fn properties(_: &Settings) -> Vec<Property<Observed<Promised>>> {
        vec![Property::invariant("majority-has-promised", |view: &View<Observed<Promised>>| {
            view.leaders().all(|leader| {
                let promised = view.nodes().filter(|node| **node.state >= **leader.state);
                2 * promised.count() > leader.seat.n()
            })
        })]
    }
}
