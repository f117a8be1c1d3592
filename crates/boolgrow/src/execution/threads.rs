//! The thread pool of a call.

use boolgrow_messages::{ExecutionError, OptionError, OptionName};

use crate::{Error, Result};

/// A larger thread count is assumed to be an input error.
const MAX_THREAD_COUNT: usize = 4096;

/// Runs `job` on a pool of `thread_count` threads, or of one thread per core if it is `None`.
///
/// Each call creates its own pool, because the global pool deadlocks in a process that has forked. A call
/// from inside a rayon pool stays on that pool.
pub fn with_threads<T: Send, E: From<Error> + Send>(
    thread_count: Option<usize>,
    job: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    OptionError::check_range(OptionName::Threads, thread_count, 1..=MAX_THREAD_COUNT).map_err(Error::from)?;
    if is_in_thread_pool() {
        return job();
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count.unwrap_or(0))
        .build()
        .map_err(|error| Error::from(ExecutionError::ThreadSpawnFailed { os_error: error.to_string() }))?;
    pool.install(job)
}

/// Whether this thread belongs to a pool, so that a parallel loop would not start the global pool.
pub(crate) fn is_in_thread_pool() -> bool {
    rayon::current_thread_index().is_some()
}
