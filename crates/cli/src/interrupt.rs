//! The handler of Ctrl-C and `kill`, which clears the progress bar, removes temporary files and exits.
//!
//! The handler needs a thread, so it is installed only once there is something to clean up.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use indicatif::ProgressBar;

/// The status that a shell reports for a process terminated by SIGINT.
const INTERRUPTED_EXIT_CODE: i32 = 130;

/// Locks the progress bar that is on the screen, if any. The signal handler waits for this lock.
pub(crate) fn lock_progress_bar() -> MutexGuard<'static, Option<ProgressBar>> {
    static PROGRESS_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
    PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the progress bar from the screen, until the next report of progress.
pub(crate) fn clear_progress_bar() {
    lock_progress_bar().take().iter().for_each(ProgressBar::finish_and_clear);
}

/// Installs the signal handler. Later calls have no effect.
pub(crate) fn install_handler() {
    static INSTALLATION: Once = Once::new();
    // This fails if the caller already ignores or handles one of the signals, and that takes precedence.
    INSTALLATION.call_once(|| drop(ctrlc::try_set_handler(handle_signal)));
}

fn handle_signal() {
    // Both locks are held until the exit, so that no thread draws a bar or creates a file after the cleanup.
    let progress_bar = lock_progress_bar();
    progress_bar.iter().for_each(ProgressBar::finish_and_clear);
    let _write_lock = boolgrow_io::abort_pending_writes();
    writeln!(std::io::stderr(), "interrupted").ok();
    std::process::exit(INTERRUPTED_EXIT_CODE);
}
