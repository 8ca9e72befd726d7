//! One question, put to some algorithms at some sizes, at each point of a sweep.
//!
//! The command line and the library both fill in an [`Experiment`], and both run it here. Each
//! engine has a file that says what its [`Question`] is.

mod certificate;
mod check;
mod estimate;
mod exact;
mod simulate;
mod worst;

pub(crate) use certificate::verify;
pub(crate) use estimate::Fitting;
#[cfg(feature = "cli")]
pub(crate) use exact::Solution;
pub(crate) use exact::Solving;
pub(crate) use simulate::{Sampled, Sampling};
pub(crate) use worst::Maximising;

use crate::catalog::{Algorithm, Configured, with_params};
use crate::error::{Error, refuse};
use crate::meter::{Limits, is_interrupted, supervise};
use crate::network::{MAX_LISTED, Scenario, Shape};
use crate::protocol::{MAX_SIZES, Rules};
use crate::sweep::{Axis, FAULT, Point, grid};
use crate::trace::Trace;
use crate::work::{Progress, Shard, ThreadPool};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// All that a user asked for. The options that every engine takes are here, those about the
/// network are in the question's [`Scenario`], and the rest are fields of the question.
#[derive(Clone, Debug)]
pub(crate) struct Experiment<Q> {
    pub algorithms: Vec<Algorithm>,
    /// Without them, the question picks its usual ones.
    pub sizes: Option<Vec<u64>>,
    pub question: Q,
    /// Their deadline is set from `timeout`, when the work starts.
    pub limits: Limits,
    pub timeout: Option<Duration>,
    pub threads: Option<usize>,
    /// A value of the sweep takes the place of the parameter or fault of its name.
    pub sweep: Vec<Axis>,
    pub shard: Option<Shard>,
    /// Where traces are saved. Each point of a sweep has a folder of its own in it.
    pub folder: Option<PathBuf>,
    /// Why an option could not be read. A builder's setter cannot fail, so the error waits here.
    pub mistake: Option<Error>,
}

/// What one engine is asked.
pub(crate) trait Question: Clone + Send + 'static {
    type Answer: Send + 'static;

    /// What follows when a limit leaves a task with no answer.
    const AFTER_LIMIT: Next = Next::Stop;

    /// Sets a fault, written as this engine's `--fault` takes it.
    fn set_fault(&mut self, text: &str) -> Result<(), String>;

    /// Splits the question into one for each task on this algorithm: as a rule, one for each size.
    /// It refuses whatever makes no sense, so that a mistake is reported before any work.
    fn split(&self, rules: &Rules, sizes: Option<&[u64]>) -> Result<Vec<Self>, Error>;

    /// The size of a task, unless it spans several.
    fn size(&self) -> Option<u64>;

    /// In a sweep, shows a task the answer to the same task at the first point, if it has one yet.
    fn compare_with(&mut self, _first: Option<&Self::Answer>) {}

    fn answer(self, context: Context) -> Result<Attempt<Self::Answer>, Error>;
}

/// What a task runs with.
pub(crate) struct Context {
    pub algorithm: Configured,
    pub limits: Limits,
    pub pool: ThreadPool,
    pub shard: Option<Shard>,
    pub folder: Option<PathBuf>,
}

/// What came of one task.
pub(crate) struct Attempt<A> {
    pub answer: Option<A>,
    /// Why the answer is missing, partial or unsaved.
    pub error: Option<Error>,
    pub next: Next,
}

/// Which of the later tasks are still run.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Next {
    All,
    /// At this point of the sweep, those of other algorithms or of no larger size. The others get the same error.
    Smaller,
    Stop,
}

/// One task, and what came of it.
pub(crate) struct Entry<A> {
    pub rules: Rules,
    pub n: Option<u64>,
    pub attempt: Attempt<A>,
}

/// What an experiment came to, as far as it ran.
pub(crate) struct Results<A> {
    pub points: Vec<(Point, Vec<Entry<A>>)>,
    /// The error that ended it early.
    pub stop: Option<Error>,
    tasks: usize,
}

/// An experiment that makes sense, split into its tasks.
pub(crate) struct Tasks<'a, Q> {
    experiment: &'a Experiment<Q>,
    points: Vec<(Point, Vec<(Configured, Q)>)>,
}

impl<Q: Question> Experiment<Q> {
    pub fn new(algorithms: Vec<Algorithm>, question: Q) -> Self {
        let (sizes, limits, timeout, threads, sweep, shard, folder, mistake) = Default::default();
        Self {
            algorithms,
            sizes,
            question,
            limits,
            timeout,
            threads,
            sweep,
            shard,
            folder,
            mistake,
        }
    }

    /// Lists the tasks, or refuses the experiment, without doing any of it.
    pub fn admit(&self) -> Result<Tasks<'_, Q>, Error> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        } else if self.sizes.as_ref().is_some_and(|sizes| !(1..=MAX_SIZES).contains(&sizes.len())) {
            refuse!(
                "the number of sizes must be from 1 to {MAX_SIZES}; give a range such as 1..=5"
            );
        }
        let mut points = Vec::new();
        for point in grid(&self.sweep)? {
            let (mut question, mut tasks) = (self.question.clone(), Vec::new());
            for (kind, amount) in point.faults() {
                let wrong = |why| Error::Input(format!("--sweep {FAULT}{kind}={amount}: {why}"));
                question.set_fault(&format!("{kind}={amount}")).map_err(wrong)?;
            }
            for algorithm in with_params(&self.algorithms, &Vec::from_iter(point.params()))? {
                let algorithm = algorithm.configure()?;
                for task in question.split(&algorithm.rules, self.sizes.as_deref())? {
                    tasks.push((algorithm.clone(), task));
                }
            }
            points.push((point, tasks));
        }
        Ok(Tasks { experiment: self, points })
    }

    fn folder_of(&self, point: &Point) -> Option<PathBuf> {
        self.folder.as_deref().map(|folder| point.folder_in(folder))
    }
}

impl<Q: Question> Tasks<'_, Q> {
    pub fn questions(&self) -> impl Iterator<Item = &Q> {
        self.points.iter().flat_map(|(_, tasks)| tasks).map(|(_, question)| question)
    }

    /// Makes the folders for traces now, so that one that cannot be written costs no work.
    pub fn prepare_folders(&self) -> Result<(), Error> {
        let folders = self.points.iter().map(|(point, _)| self.experiment.folder_of(point));
        folders.flatten().try_for_each(|folder| Trace::prepare(&folder))
    }

    /// Runs the tasks in order. If one stops the rest before any has an answer, that is an error.
    pub fn run(self, progress: Option<Progress>) -> Result<Results<Q::Answer>, Error> {
        let Experiment { limits, timeout, threads, shard, .. } = *self.experiment;
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (limits, pool) = (Limits { deadline, ..limits }, ThreadPool { threads, progress });
        let mut results =
            Results { points: Vec::new(), stop: None, tasks: self.questions().count() };
        let mut is_over = false;
        for (point, tasks) in self.points {
            let mut entries = Vec::<Entry<Q::Answer>>::new();
            for (algorithm, mut question) in tasks {
                let (rules, n) = (algorithm.rules.clone(), question.size());
                if point.is_swept() {
                    question.compare_with(results.at_first_point(rules.name, n));
                }
                let mut own = entries.iter().filter(|earlier| earlier.rules.name == rules.name);
                let smaller =
                    own.find(|earlier| earlier.attempt.next == Next::Smaller && earlier.n < n);
                let folder = self.experiment.folder_of(&point);
                let context = Context { algorithm, limits, pool: pool.clone(), shard, folder };
                let mut attempt = match smaller {
                    Some(Entry { attempt, .. }) => {
                        Attempt { answer: None, error: attempt.error.clone(), next: Next::Smaller }
                    }
                    None => attempt(question, context)?,
                };
                let stops = attempt.next == Next::Stop;
                if stops {
                    results.stop = attempt.error.take();
                }
                if !stops || attempt.answer.is_some() {
                    entries.push(Entry { rules, n, attempt });
                }
                is_over = stops || is_interrupted();
                if is_over {
                    break;
                }
            }
            results.points.extend((!entries.is_empty()).then_some((point, entries)));
            if is_over {
                break;
            }
        }
        match &results.stop {
            Some(stop) if results.answers().next().is_none() => Err(stop.clone()),
            _ => Ok(results),
        }
    }
}

/// Does one task on a thread of its own, which is given up if it outlasts a limit.
fn attempt<Q: Question>(question: Q, context: Context) -> Result<Attempt<Q::Answer>, Error> {
    let (name, n) = (context.algorithm.rules.name, question.size());
    let result = supervise(context.limits, move || question.answer(context));
    match result.unwrap_or_else(|limit| Err(limit.outlasted(name, n))) {
        Err(error @ Error::OutOfReach(_)) => {
            Ok(Attempt { answer: None, error: Some(error), next: Q::AFTER_LIMIT })
        }
        result => result,
    }
}

impl<A> Results<A> {
    fn entries(&self) -> impl Iterator<Item = &Entry<A>> {
        self.points.iter().flat_map(|(_, entries)| entries)
    }

    fn answers(&self) -> impl Iterator<Item = &A> {
        self.entries().filter_map(|entry| entry.attempt.answer.as_ref())
    }

    fn at_first_point(&self, algorithm: &str, n: Option<u64>) -> Option<&A> {
        let (_, entries) = self.points.first()?;
        let same = entries.iter().find(|entry| entry.rules.name == algorithm && entry.n == n)?;
        same.attempt.answer.as_ref()
    }

    /// A file that could not be saved, or else the limit that was met at the smallest size.
    pub fn error(&self) -> Option<Error> {
        let errors =
            self.entries().filter_map(|entry| Some((entry.attempt.error.as_ref()?, entry.n)));
        let errors = errors.chain(self.stop.iter().map(|stop| (stop, None)));
        let first = errors.min_by_key(|&(error, n)| (matches!(error, Error::OutOfReach(_)), n));
        first.map(|(error, _)| error.clone())
    }

    /// Whether every task has an answer, if only a partial one.
    pub fn is_whole(&self) -> bool {
        self.answers().count() == self.tasks
    }

    /// The answers at each point.
    pub fn by_point(self) -> impl Iterator<Item = (Point, Vec<A>)> {
        self.points.into_iter().map(|(point, entries)| {
            (point, entries.into_iter().filter_map(|entry| entry.attempt.answer).collect())
        })
    }
}

/// The sizes that were `given`, or that fixed identities, start states or a fixed graph imply, or else the
/// `usual` ones.
pub(crate) fn sizes<A>(given: Option<&[u64]>, scenario: &Scenario<A>, usual: &[u64]) -> Vec<u64> {
    match (given, &scenario.ids, &scenario.shape) {
        (Some(sizes), ..) => sizes.to_vec(),
        (_, Some(ids), _) => vec![ids.len() as u64],
        _ if !scenario.start_states.is_empty() => vec![scenario.start_states.len() as u64],
        (.., Some(Shape::Given(graph))) => vec![graph.n() as u64],
        (.., Some(Shape::All)) if usual.iter().any(|&n| n > MAX_LISTED) => (2..=6).collect(),
        _ => usual.to_vec(),
    }
}
