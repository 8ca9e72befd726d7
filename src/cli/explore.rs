//! `hustings explore`.

use super::options::{NetworkFlags, Settings};
use super::search::SearchFlags;
use crate::catalog::Catalog;
use crate::check::{self, Admitted, Ending, Job, Part, Stated};
use crate::error::{Error, refuse};
use crate::meter::Limits;
use crate::network::Scenario;
use crate::network::{Arrangements, Symmetry};
use crate::protocol::Rules;
use crate::report::explorer::{Explorer, Recorded};
use crate::report::text::bold;
use crate::report::{Checks, Outcome, Report};
use crate::trace::Trace;
use crate::work::{Shard, ThreadPool, Update};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

/// The most states that are searched, until the page asks for more.
const MAX_STATES: u64 = 3_000_000;
/// How long the page waits for the search, so that it can open at a counterexample.
const PATIENCE: Duration = Duration::from_millis(800);

/// Step through the runs of one network in your browser, starting at a counterexample
#[derive(clap::Args)]
#[command(mut_args = unless_traced, after_help = "\
Without -n, the size is 3. The page opens at once. A check runs in the background, and the page links to what it finds.

Examples:
  hustings explore algorithm-p -n 2 --fault duplicate
  hustings explore algorithm-d --ids 3,7,1,5 --port 8080")]
pub(super) struct Explore {
    /// The algorithm to explore
    #[arg(required_unless_present = "trace")]
    algorithm: Option<String>,
    /// Open a trace that `check --traces` saved; the file names the algorithm and the network
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    network: NetworkFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    settings: Settings,
    /// The port to serve the page on, at 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 3000)]
    port: u16,
}

/// With a trace, the only other flag allowed is `--port`.
fn unless_traced(flag: clap::Arg) -> clap::Arg {
    if ["trace", "port"].contains(&flag.get_id().as_str()) {
        flag
    } else {
        flag.conflicts_with("trace")
    }
}

fn admit(rules: &Rules, n: u64) -> Result<(), Error> {
    let most = crate::explore::max_nodes(rules);
    if n > most {
        refuse!("the explorer lists every move, and n = {n} has too many; use -n {most} or less");
    }
    Ok(())
}

/// Set while the page wants the search to stop.
static STOP: AtomicBool = AtomicBool::new(false);

/// What the check behind the page reports.
enum News {
    Counterexample(Box<Trace>),
    Ended(Box<Result<Part, Error>>),
}

/// A check that runs behind the page.
#[derive(Clone)]
struct Search {
    rules: Rules,
    job: Job,
    news: Sender<News>,
}

impl Search {
    fn start(&self, max_states: Option<u64>) {
        let (Self { rules, job, news }, early) = (self.clone(), self.news.clone());
        let watch = move |update: Update| {
            if let Update::Counterexample(trace) = update {
                early.send(News::Counterexample(trace.clone().into())).ok();
            }
        };
        std::thread::spawn(move || {
            let (n, job) = (job.scenario.n, Job { max_states, ..job });
            let pool = ThreadPool { threads: None, progress: Some(Arc::new(watch)) };
            let limits = Limits { stop: Some(&STOP), ..Limits::default() };
            let result = check::run(&rules, n, &job, Shard::WHOLE, limits, &pool);
            news.send(News::Ended(result.map_err(Error::from).into())).ok();
        });
    }
}

/// The first counterexample, or else the first other run that bears on a property.
fn best_run(part: &Part) -> Option<&Trace> {
    let examples = part.properties.iter().filter_map(|judged| judged.example.as_ref());
    part.properties
        .iter()
        .filter_map(|judged| judged.counterexample.as_ref())
        .chain(examples)
        .next()
}

fn print_verdicts(part: &Part) -> Result<(), Error> {
    super::print(&Checks::plain(vec![part.clone()]).text())
}

impl Explore {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).map_err(|why| {
            Error::Input(format!("cannot listen on port {}: {why}; choose another with --port, or --port 0 for any free one", self.port))
        })?;
        let (rules, job, recorded) = self.subject(catalog)?;
        let mut opening = recorded.as_ref().map(|run| run.trace.clone());
        let first = match &opening {
            Some(trace) => trace.network.clone(),
            None => Arrangements::of(&rules, job.scenario.clone(), Symmetry::None).get(0),
        };
        let (news, arrivals) = mpsc::channel();
        let search = Search { rules: rules.clone(), job, news };
        search.start(Some(MAX_STATES));
        let explorer =
            Explorer::start(&rules, &first, recorded, port, &STOP, move || search.start(None))?;

        let deadline = Instant::now() + PATIENCE;
        while self.trace.is_none()
            && let Ok(news) =
                arrivals.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            match news {
                News::Counterexample(trace) => {
                    explorer.add_counterexample(&trace)?;
                    opening.get_or_insert(*trace);
                }
                News::Ended(result) => {
                    explorer.settle(&result)?;
                    let part = (*result)?;
                    print_verdicts(&part)?;
                    opening = best_run(&part).cloned();
                    break;
                }
            }
        }
        let (scenario, place) = match &opening {
            Some(run) => (&run.network, format!("the end of the run for {}", run.property)),
            None => (&first, "the start".to_owned()),
        };
        let link = bold(&explorer.link(opening.as_ref()));
        super::print(&format!(
            "\nExploring {scenario}, from {place}. Stop with Ctrl-C.\n{link}\n"
        ))?;

        for news in arrivals {
            match news {
                News::Counterexample(trace) => explorer.add_counterexample(&trace)?,
                News::Ended(result) => {
                    // The page has not been notified that the search has ended, so it cannot start
                    // another.
                    let was_stopped = STOP.load(Relaxed);
                    explorer.settle(&result)?;
                    match *result {
                        Err(error) => super::complain(&error),
                        Ok(_) if self.trace.is_some() || was_stopped => {}
                        Ok(part) => {
                            let link = best_run(&part).map(|run| explorer.link(Some(run)));
                            super::print("\n").and_then(|()| print_verdicts(&part))?;
                            super::print(&link.map_or(String::new(), |link| bold(&link) + "\n"))?;
                        }
                    }
                }
            }
        }
        refuse!("the explorer has stopped; start it again")
    }

    /// The algorithm, the check of its network, and the run that a file records.
    fn subject(&self, catalog: &Catalog) -> Result<(Rules, Job, Option<Recorded>), Error> {
        if let Some(file) = &self.trace {
            let (rules, replayed) = super::replay::replay(catalog, file)?;
            admit(&rules, replayed.saved.network.n)?;
            super::print(&replayed.text())?;
            let is_current = matches!(replayed.replay.ending, Ending::Violates | Ending::Shows);
            let trace = replayed.replay.trace;
            let is_untimed = !trace.network.has_clocks() && !trace.network.unreliable;
            let stated = if is_untimed { Stated::Asynchronous } else { Stated::InScenario };
            let scenario = Scenario { ignores_boundary: false, ..trace.network.clone() };
            let job = Job { scenario, stated, ..Job::default() };
            return Ok((rules, job, Some(Recorded { trace, is_current })));
        }
        let rules = self.settings.select(catalog, self.algorithm.as_slice())?[0].configure()?.rules;
        let job = self.search.job(&self.network)?;
        let [n] = crate::experiment::sizes(self.network.sizes(), &job.scenario, &[3])[..] else {
            refuse!("the explorer shows one network; give -n a single size");
        };
        let Admitted { job, rules, .. } = job.admit(&rules, n)?;
        admit(&rules, n)?;
        Ok((rules, Job { scenario: job.base(n), ..job }, None))
    }
}
