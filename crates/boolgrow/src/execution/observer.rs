//! Progress, notices and cancellation.

use crate::{Error, Notice, Result};

/// Receives the events of a long call. The library never prints: it calls its observer, from any thread.
pub trait Observer: Sync {
    /// `completed_count` of the `total_count` units of `stage` are finished. A total of 0 means unknown.
    fn on_progress(&self, _stage: &str, _completed_count: u64, _total_count: u64) {}

    /// Receives a `notice` that the user needs before the result, such as the size of a long job.
    fn on_notice(&self, _notice: &Notice) {}

    /// Polled frequently. Once it is true, the call soon returns [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// The observer that ignores all events and never cancels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {}

impl dyn Observer + '_ {
    /// Fails with [`Error::Cancelled`] if the observer has requested cancellation.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Forwards only cancellation, for the many small searches inside a larger job.
pub(crate) struct CancellationOnly<'a>(pub &'a dyn Observer);

impl Observer for CancellationOnly<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
