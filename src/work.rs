//! Numbered pieces of work, shared among threads and shards so that neither changes a result.

use crate::meter::usual_threads;
use crate::trace::Trace;
use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub(crate) use crate::shard::Shard;

/// What a job tells its watcher while it works.
pub(crate) enum Update<'a> {
    /// What is being worked on, how many pieces of it are done, and how many there are.
    Pieces(&'a str, u64, u64),
    /// How many states a long search has found so far.
    States(u64),
    /// Something that the user should not have to wait for. Of the remarks on one `topic`, the
    /// first is enough.
    Remark { topic: String, text: String },
    /// A violation that has been confirmed, while the check goes on.
    Counterexample(&'a Trace),
}

pub(crate) type Progress = Arc<dyn Fn(Update) + Send + Sync>;

/// Has so many threads do the same `labour`. It is not generic, as a thread is much code.
fn on_threads(count: u64, labour: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        let others = Vec::from_iter((1..count).map(|_| scope.spawn(labour)));
        labour();
        for other in others {
            other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    })
}

/// The threads that a job may use, and who watches them.
#[derive(Clone, Default)]
pub(crate) struct ThreadPool {
    /// By default, one for each core.
    pub threads: Option<usize>,
    pub progress: Option<Progress>,
}

impl ThreadPool {
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(usual_threads)
    }

    /// The same threads, for work whose findings are not the user's.
    pub fn without_remarks(&self) -> Self {
        let pool = self.clone();
        let progress = move |update: Update| {
            if !matches!(update, Update::Remark { .. } | Update::Counterexample(_)) {
                pool.notify(update);
            }
        };
        Self {
            threads: self.threads,
            progress: self.progress.as_ref().map(|_| Arc::new(progress) as _),
        }
    }

    pub fn notify(&self, update: Update) {
        if let Some(progress) = &self.progress {
            progress(update);
        }
    }

    /// Cuts `pieces` into stretches, has each done by `work` with one of the threads' own
    /// `worker`s, and hands the results to `fold` in order until it breaks. Returns the workers.
    pub fn fold<W: Send, R: Send>(
        &self,
        label: &str,
        pieces: Range<u64>,
        worker: impl Fn() -> W + Sync,
        work: impl Fn(&mut W, Range<u64>) -> R + Sync,
        fold: impl FnMut(R) -> ControlFlow<()> + Send,
    ) -> Vec<W> {
        let total = pieces.end - pieces.start;
        self.notify(Update::Pieces(label, 0, total));
        let threads = (self.threads() as u64).clamp(1, total.max(1));
        let stretch = (total / (threads * 64)).clamp(1, 512);
        let (taken, over) = (AtomicU64::new(0), AtomicBool::new(false));
        // The next stretch to fold, those that came early, and the fold.
        let queue = Mutex::new((0, BTreeMap::new(), fold));
        let workers = Mutex::new(Vec::new());
        on_threads(threads, &|| {
            let mut own = worker();
            while !over.load(Relaxed) {
                let number = taken.fetch_add(1, Relaxed);
                let Some(from) = number.checked_mul(stretch).filter(|&from| from < total) else {
                    break;
                };
                let start = pieces.start + from;
                let result = work(&mut own, start..start + stretch.min(total - from));
                let (next, early, fold) = &mut *queue.lock().expect("a fold does not panic");
                early.insert(number, result);
                while !over.load(Relaxed)
                    && let Some(result) = early.remove(next)
                {
                    *next += 1;
                    over.store(fold(result).is_break(), Relaxed);
                }
                self.notify(Update::Pieces(label, next.saturating_mul(stretch).min(total), total));
            }
            workers.lock().expect("no holder panics").push(own);
        });
        workers.into_inner().expect("no holder panics")
    }
}
