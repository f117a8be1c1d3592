//! The entry points of a scan.

mod entry_points;
mod scanner;

pub use entry_points::{scan, scan_shard};
pub use scanner::with_scanner;
