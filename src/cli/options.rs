//! The flags that several commands share.

use super::graph::Layout;
pub(super) use super::output::Output;
use super::output::spare;
use crate::catalog::{Algorithm, Catalog, with_params};
use crate::error::{Error, refuse, spelling};
use crate::experiment::{Experiment, Question, Results, Tasks};
use crate::meter::Limits;
use crate::network::{Aimed, Scenario};
use crate::parse::{self, Cut, Ids, Sizes, StartStates, Timed};
use crate::protocol::MAX_COUNTED_NODES;
use crate::simulate::USUAL_SEED;
use crate::sweep::{Axis, FAULT};
use crate::work::ThreadPool;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

#[derive(clap::Args)]
pub(super) struct Settings {
    /// Set a parameter, for each algorithm that has it; `list ALGORITHM` shows the parameters
    #[arg(long = "param", value_name = "KEY=VALUE", value_parser = parse::setting)]
    pub params: Vec<(String, String)>,
}

impl Settings {
    /// The algorithms in `names`, each once, or else the default ones, with their parameters set.
    pub fn select(&self, catalog: &Catalog, names: &[String]) -> Result<Vec<Algorithm>, Error> {
        let mut chosen =
            names.iter().map(|name| catalog.find(name)).collect::<Result<Vec<_>, _>>()?;
        if names.is_empty() {
            chosen.extend(catalog.algorithms.iter().filter(|algorithm| algorithm.usual));
        }
        let mut seen = std::collections::HashSet::new();
        chosen.retain(|algorithm| seen.insert(algorithm.about.name));
        if chosen.is_empty() {
            refuse!("the catalog is empty; add an algorithm with Catalog::with");
        }
        for (at, (key, value)) in self.params.iter().enumerate() {
            if self.params[..at].iter().any(|(other, was)| other == key && was != value) {
                refuse!("--param {key} is given two values; give one");
            }
        }
        with_params(&Vec::from_iter(chosen.into_iter().cloned()), &self.params)
    }
}

/// The flags about the network that every engine takes.
#[derive(clap::Args)]
pub(super) struct NetworkFlags {
    /// The numbers of nodes to try: 5, 2..6 (inclusive), 10..200:10 (in steps of 10), or 10,100,1e6
    #[arg(short, value_name = "SIZES", value_parser = parse::sizes, allow_negative_numbers = true)]
    n: Option<Sizes>,
    /// Use only these identities, in this order, such as 3,7,1,5,2, or a file with such a list;
    /// this also sets n
    #[arg(long, value_parser = parse::ids)]
    ids: Option<Ids>,
    /// If the model has several start states, give the one for each node, such as 0,1,1; start
    /// states are numbered from 0
    #[arg(long, value_name = "NUMBERS", value_parser = parse::start_states)]
    start_states: Option<StartStates>,
    #[command(flatten)]
    layout: Layout,
    /// Let only this many nodes, in any positions, start the election; the others wait for a
    /// message
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, MAX_COUNTED_NODES), allow_negative_numbers = true)]
    initiators: Option<u64>,
    /// Remove the link between nodes I and J for the whole run; I-to-J removes only one direction.
    /// Nodes are numbered from 0, and one end may be `all`
    #[arg(long = "cut", value_name = "I-J", value_parser = parse::cut, value_delimiter = ',')]
    cuts: Vec<Cut>,
    /// Keep node I down for the whole run; nodes are numbered from 0
    #[arg(long, value_name = "I", value_parser = parse::seat, value_delimiter = ',', allow_negative_numbers = true)]
    dead: Vec<u32>,
}

impl NetworkFlags {
    pub fn sizes(&self) -> Option<&[u64]> {
        self.n.as_ref().map(|Sizes(sizes)| sizes.as_slice())
    }

    /// Refuses an output, given with its flag, that would take the place of a file that these read.
    pub fn spare(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Error> {
        self.layout.spare(outputs)?;
        spare(self.ids.as_ref().and_then(|Ids(_, file)| file.as_deref()), "--ids reads", outputs)
    }

    pub fn apply<A>(&self, mut scenario: Scenario<A>) -> Scenario<A> {
        for &Cut { from, to, is_one_way } in &self.cuts {
            match is_one_way {
                true => scenario.links.cut_one_way(from, to),
                false => scenario.links.cut(from, to),
            }
        }
        Scenario {
            ids: self.ids.clone().map(|Ids(ids, _)| ids),
            start_states: self
                .start_states
                .clone()
                .map_or(Vec::new(), |StartStates(numbers)| numbers),
            initiators: self.initiators.into(),
            dead: self.dead.iter().copied().collect(),
            ..self.layout.apply(scenario)
        }
    }
}

/// The flags that every experiment takes.
#[derive(clap::Args)]
pub(super) struct ExperimentFlags {
    #[command(flatten)]
    pub network: NetworkFlags,
    #[command(flatten)]
    pub settings: Settings,
    /// Give up before using this much memory, such as 500MB or 4GiB [default: half of what the
    /// machine, cgroup or ulimit allows]
    #[arg(long, value_name = "SIZE", value_parser = parse::memory)]
    max_memory: Option<u64>,
    /// Give up once the whole command has run for this long
    #[arg(long, value_name = "SECONDS", value_parser = parse::seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    #[command(flatten)]
    threads: Threads,
}

impl ExperimentFlags {
    /// The experiment that asks `question` of the algorithms in `names`, or else of the default
    /// ones.
    pub fn experiment<Q: Question>(
        &self,
        catalog: &Catalog,
        names: &[String],
        question: Q,
    ) -> Result<Experiment<Q>, Error> {
        Ok(Experiment {
            sizes: self.network.sizes().map(<[_]>::to_vec),
            limits: Limits { memory: self.max_memory, ..Limits::default() },
            timeout: self.timeout,
            threads: self.threads.count(),
            ..Experiment::new(self.settings.select(catalog, names)?, question)
        })
    }
}

/// Runs tasks with a progress bar, once it is known that their traces can be saved.
pub(super) fn run<Q: Question>(tasks: Tasks<Q>) -> Result<Results<Q::Answer>, Error> {
    tasks.prepare_folders()?;
    tasks.run(Some(super::progress::watcher()))
}

#[derive(clap::Args)]
pub(super) struct Sweep {
    /// Repeat the command for each value of a parameter or of fault.KIND, as in timeout=5,10,20 or
    /// timeout=5..20:5. Give it again to try every combination
    #[arg(long = "sweep", value_name = "KEY=VALUES", value_parser = parse::sweep::axis)]
    axes: Vec<Axis>,
}

impl Sweep {
    /// The axes, unless one would override a `--param` or one of the given `faults`.
    pub fn axes(
        &self,
        flags: &ExperimentFlags,
        faults: impl Iterator<Item = Aimed>,
    ) -> Result<Vec<Axis>, Error> {
        let params = flags.settings.params.iter().map(|(key, _)| ("--param", key.clone()));
        for (flag, key) in params.chain(faults.map(|fault| ("--fault", format!("{FAULT}{fault}"))))
        {
            if self.axes.iter().any(|axis| axis.key == key) {
                refuse!("{key} is given twice, by {flag} and by --sweep; leave one out");
            }
        }
        Ok(self.axes.clone())
    }
}

#[derive(clap::Args)]
pub(super) struct MaxStates {
    /// Give up after this many states, for each algorithm and size
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, u64::MAX), allow_negative_numbers = true)]
    pub max_states: Option<u64>,
}

/// The flags about the nodes' clocks, for every engine that keeps time.
#[derive(Clone, clap::Args)]
pub(super) struct ClockFlags {
    /// Let each node start at any time in this range, instead of all together
    #[arg(long, value_name = "A..B", value_parser = parse::timed(parse::start))]
    start: Option<Timed<(u64, u64)>>,
    /// Let every timer run fast or slow by up to this much, such as 10%
    #[arg(long, value_name = "SHARE", value_parser = parse::drift, allow_negative_numbers = true)]
    drift: Option<u32>,
}

impl ClockFlags {
    pub fn apply<A>(&self, scenario: &mut Scenario<A>) {
        scenario.start = self.start.map(|start| start.read_into(scenario));
        scenario.drift = self.drift.unwrap_or(0);
    }
}

#[derive(Clone, clap::Args)]
pub(super) struct Deadline {
    /// Add the property leader-in-time: the nodes are never without exactly one serving leader for
    /// longer than this, such as 500ms. A leader serves while it is up, is not paused and can reach
    /// a quorum
    #[arg(long, value_name = "TIME", value_parser = parse::timed(parse::deadline), allow_negative_numbers = true)]
    deadline: Option<Timed<u64>>,
}

impl Deadline {
    pub fn apply<A>(&self, scenario: &mut Scenario<A>) {
        scenario.deadline = self.deadline.map(|deadline| deadline.read_into(scenario));
    }
}

#[derive(Clone, clap::Args)]
pub(super) struct Properties {
    /// Test only this property: one of the model's own, or any built-in one
    #[arg(long = "property", value_name = "NAME", value_delimiter = ',')]
    properties: Vec<String>,
}

impl Properties {
    pub fn names(&self) -> Vec<String> {
        Vec::from_iter(BTreeSet::from_iter(self.properties.iter().map(|name| spelling(name))))
    }
}

#[derive(clap::Args)]
pub(super) struct Seed {
    /// The random seed; the same seed gives the same results
    #[arg(long, default_value_t = USUAL_SEED, value_parser = parse::whole, allow_negative_numbers = true)]
    pub seed: u64,
}

#[derive(clap::Args)]
pub(super) struct Threads {
    /// How many threads to use; it never changes a result [default: one for each core]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(1, 1024), allow_negative_numbers = true)]
    threads: Option<u64>,
}

impl Threads {
    fn count(&self) -> Option<usize> {
        self.threads.map(|threads| threads as usize)
    }

    /// The threads, with a progress bar.
    pub fn pool(&self) -> ThreadPool {
        ThreadPool { threads: self.count(), progress: Some(super::progress::watcher()) }
    }
}
