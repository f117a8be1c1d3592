//! [`ExecutionError`] and its messages.

use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// The threads or the shard of a call are invalid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExecutionError {
    /// The operating system did not start the threads of a pool.
    ThreadSpawnFailed { os_error: String },
    /// The number of shards is 0, or above `max_count`.
    InvalidShardCount { count: u64, max_count: u64 },
    /// The one-based index of a shard is 0, or above `count`.
    InvalidShardIndex { index: u64, count: u64 },
    /// `text` is not two integers separated by a slash.
    InvalidShardSyntax { text: String },
}

impl Message for ExecutionError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::ThreadSpawnFailed { os_error } => {
                format!(
                    "cannot start threads ({os_error}); lower {}",
                    interface.format_option(OptionName::Threads)
                )
            }
            Self::InvalidShardCount { count, max_count } => {
                format!("the number of shards must be from 1 to {max_count}, not {count}")
            }
            Self::InvalidShardIndex { index, count } => {
                format!("there is no shard {index}/{count}; the index must be from 1 to {count}")
            }
            Self::InvalidShardSyntax { text } => format!("a shard is written I/N, as in 3/10, not `{text}`"),
        }
    }
}

impl Categorized for ExecutionError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Options
    }
}
