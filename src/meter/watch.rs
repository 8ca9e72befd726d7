//! The thread that reads the clock and the memory, and the wait for work that ignores them.

use super::memory::Usage;
use super::{Limit, Limits, Meter};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};
use sysinfo::System;

const TICK: Duration = Duration::from_millis(10);

type Watched = (Limits, Weak<OnceLock<Limit>>);

/// One thread serves every meter, as each would take address space of its own.
pub(super) static WATCH: LazyLock<Sender<Watched>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || watch(&receiver));
    sender
});

fn watch(arrivals: &Receiver<Watched>) {
    let mut system = System::new();
    for first in arrivals {
        let mut all = vec![first];
        while !all.is_empty() {
            std::thread::sleep(TICK);
            all.extend(arrivals.try_iter());
            let usage = Usage::now(&mut system);
            all.retain(|(limits, tripped)| {
                let Some(tripped) = tripped.upgrade() else { return false };
                let reached = limits.expired().or(limits.is_full(usage).then_some(Limit::Memory));
                reached.map(|limit| tripped.set(limit)).is_none()
            });
        }
    }
}

/// Does `work`, which should keep to `limits` by its own meters, on another thread. Work that
/// outlasts them, as a handler that never returns does, is left behind with its thread.
pub(crate) fn supervise<T: Send + 'static>(
    limits: Limits,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Limit> {
    let slot = Arc::new(Mutex::new(None));
    let filled = slot.clone();
    let fill = move || {
        let result = work();
        *filled.lock().expect("no holder panics") = Some(result);
    };
    wait_for(limits, Box::new(fill))?;
    Ok(slot.lock().expect("no holder panics").take().expect("the work is done"))
}

/// Not generic, as a thread and a channel are much code.
fn wait_for(limits: Limits, work: Box<dyn FnOnce() + Send>) -> Result<(), Limit> {
    /// The stack size of a main thread, which a model's handlers may rely on.
    const STACK: usize = 8 << 20;
    let (sender, receiver) = mpsc::channel();
    let work = move || {
        work();
        sender.send(()).ok();
    };
    let worker = std::thread::Builder::new().stack_size(STACK).spawn(work);
    let worker = worker.map_err(|_| Limit::Memory)?;
    let (start, mut since) = (Instant::now(), None);
    loop {
        // A new meter each time, as work may give memory back and go on.
        let meter = Meter::start(limits);
        match receiver.recv_timeout(10 * TICK) {
            Ok(()) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(worker.join().expect_err("it sent nothing"))
            }
        }
        let Err(limit) = meter.allows(0) else {
            since = None;
            continue;
        };
        // The more a search has built, the longer it takes to shut down.
        let grace = match limit {
            Limit::Interrupt => Duration::from_secs(2),
            _ => Duration::from_secs(3) + start.elapsed() / 10,
        };
        if since.get_or_insert_with(Instant::now).elapsed() > grace {
            return Err(limit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_ignores_its_deadline_is_left_behind() {
        let limits = Limits { deadline: Some(Instant::now()), ..Limits::default() };
        assert_eq!(supervise(limits, || 7), Ok(7));
        let (_never, waited) = mpsc::channel::<()>();
        assert_eq!(supervise(limits, move || waited.recv()), Err(Limit::Time));
    }
}
