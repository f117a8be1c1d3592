//! Runs a call of the library without the GIL, and cancels it on Ctrl-C.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use boolgrow::{Notice, Observer, with_threads};
use pyo3::prelude::*;

use crate::messages::{to_exception, warn_of_notices};

/// The interval at which Python's signal handlers run during a call.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
struct CallObserver {
    is_cancelled: AtomicBool,
    notices: Mutex<Vec<Notice>>,
}

impl Observer for CallObserver {
    fn on_notice(&self, notice: &Notice) {
        self.notices.lock().expect("the lock is not poisoned").push(notice.clone());
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// Runs `job` on `thread_count` new threads, without the GIL. The caller's thread meanwhile runs
/// Python's signal handlers, which no other thread can, and cancels the job if one raises.
pub(crate) fn run_interruptibly<T: Send>(
    py: Python,
    thread_count: Option<usize>,
    job: impl FnOnce(&dyn Observer) -> boolgrow::Result<T> + Send,
) -> PyResult<T> {
    let observer = CallObserver::default();
    let result = py.detach(|| {
        std::thread::scope(|scope| {
            let (observer, (sender, receiver)) = (&observer, channel());
            let work = move || sender.send(with_threads(thread_count, || job(observer))).ok();
            let worker = std::thread::Builder::new().spawn_scoped(scope, work)?;
            loop {
                match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
                    Ok(result) => return PyResult::Ok(result),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| observer.is_cancelled.store(true, Relaxed))?,
                    Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(
                        worker.join().expect_err("a job that returns sends its result"),
                    ),
                }
            }
        })
    })?;
    warn_of_notices(py, &observer.notices.into_inner().expect("the lock is not poisoned"))?;
    result.map_err(to_exception)
}
