//! Runs a task while R's thread, the only one that may call R, polls for an interrupt.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use boolgrow::Observer;
use savvy::{FunctionArgs, FunctionSexp};
use serde::Serialize;

use crate::interface::RInterface;
use crate::values;

/// The time between two calls to R.
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The notices and progress that have not been passed to R yet.
#[derive(Default, Serialize)]
struct PendingEvents {
    notices: Vec<String>,
    stage: String,
    done: u64,
    total: u64,
}

#[derive(Default)]
struct TaskObserver {
    events: Mutex<PendingEvents>,
    is_cancelled: AtomicBool,
}

impl TaskObserver {
    fn lock_events(&self) -> MutexGuard<'_, PendingEvents> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes the pending events to `poll`. Fails if R jumps out of `poll`, as it does on an interrupt.
    fn flush_events(&self, poll: &FunctionSexp) -> savvy::Result<()> {
        let events = serde_json::to_value(std::mem::take(&mut *self.lock_events()))?;
        let mut arguments = savvy::OwnedListSexp::new(1, false)?;
        arguments.set_value(0, values::convert_to_r(&events)?)?;
        poll.call(FunctionArgs::from_list(arguments.as_read_only())?).map(drop)
    }
}

impl Observer for TaskObserver {
    fn on_progress(&self, stage: &str, done: u64, total: u64) {
        let mut events = self.lock_events();
        stage.clone_into(&mut events.stage);
        (events.done, events.total) = (done, total);
    }

    fn on_notice(&self, notice: &boolgrow::Notice) {
        self.lock_events().notices.push(notice.render(&RInterface));
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Runs `task` on a new thread, and calls `poll` until it ends.
///
/// The inner error is the task's failure or panic. The outer one is a jump that R has begun, and that
/// continues once the task has stopped reading R's memory.
pub(crate) fn run_interruptibly<T: Send>(
    poll: &FunctionSexp,
    task: impl FnOnce(&dyn Observer) -> boolgrow::Result<T> + Send,
) -> savvy::Result<Result<T, String>> {
    let (observer, (sender, receiver)) = (&TaskObserver::default(), channel());
    let result = std::thread::scope(|scope| {
        let work = move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| task(observer)))));
        std::thread::Builder::new().spawn_scoped(scope, work)?;
        loop {
            match receiver.recv_timeout(INTERRUPT_POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {
                    observer
                        .flush_events(poll)
                        .inspect_err(|_| observer.is_cancelled.store(true, Ordering::Relaxed))?;
                }
                result => return savvy::Result::Ok(result?),
            }
        }
    })?;
    if !observer.lock_events().notices.is_empty() {
        observer.flush_events(poll)?;
    }
    Ok(match result {
        Ok(result) => result.map_err(|error| error.render(&RInterface)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
            Err(format!("internal error in boolgrow ({text}); please report it"))
        }
    })
}
